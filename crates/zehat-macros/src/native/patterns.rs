//! Patterns, as tests of places and copies out of them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Member;

use super::emitter::{Emitter, context_ident, emit};
use super::values::variant;
use crate::syntax::*;

enum Step {
    Test(TokenStream),
    Bind(TokenStream),
}

impl Emitter<'_> {
    /// Statements that bind a pattern which is known to match.
    pub fn bind(&mut self, pattern: &Pattern, place: TokenStream, span: Span) -> TokenStream {
        let name = self.name();
        let binds = self.steps(pattern, &quote!(#name), span).into_iter().filter_map(|step| match step {
            Step::Bind(bind) => Some(bind),
            Step::Test(_) => None,
        });
        quote!(let #name = #place; #(#binds)*)
    }

    /// A `bool` that tells whether the pattern matches. If so, it is bound.
    pub fn test(&mut self, pattern: &Pattern, place: TokenStream, span: Span) -> TokenStream {
        let name = self.name();
        let test = all(self.steps(pattern, &quote!(#name), span));
        quote!(({ let #name = #place; #test }))
    }

    fn steps(&mut self, pattern: &Pattern, place: &TokenStream, span: Span) -> Vec<Step> {
        let cx = context_ident(span);
        let matching = |values| Step::Test(emit!(span=> (match #cx.matched(#place) { #values => true, _ => false })));
        let mut steps = Vec::new();
        let parts: Vec<(&Pattern, TokenStream)> = match pattern {
            Pattern::Wild => Vec::new(),
            Pattern::Bind { local, inner, .. } => {
                let variable = local.ident(span);
                steps.extend(inner.iter().flat_map(|inner| self.steps(inner, place, span)));
                steps.push(Step::Bind(emit!(span=> #variable = #cx.get(#place);)));
                Vec::new()
            }
            Pattern::Equal(bound) => return vec![matching(bound.tokens.clone())],
            Pattern::Range { low, high, inclusive } => {
                let [low, high] = [low, high].map(|bound| bound.as_ref().map(|bound| &bound.tokens));
                return vec![matching(if *inclusive { quote!(#low..=#high) } else { quote!(#low..#high) })];
            }
            Pattern::None => return vec![Step::Test(emit!(span=> !__n::Place::succeeded(#place)))],
            Pattern::Or(cases) => {
                let cases = cases.iter().map(|case| all(self.steps(case, place, span)));
                return vec![Step::Test(quote!((#(#cases)||*)))];
            }
            Pattern::Deref { inner, .. } => vec![(inner, emit!(span=> __n::Place::target(#place)))],
            Pattern::Construct { path, items, .. } if variant(path).is_some() => {
                let variant = variant(path).expect("it was just found");
                let not = (variant == "failure").then(|| quote!(!));
                steps.push(Step::Test(emit!(span=> #not __n::Place::succeeded(#place))));
                items.iter().map(|item| (item, emit!(span=> __n::Place::#variant(#place)))).collect()
            }
            Pattern::Construct { path, items, rest } => self.positional(Some(path), items, *rest, place, span),
            Pattern::Tuple { items, rest } => self.positional(None, items, *rest, place, span),
            Pattern::Struct { fields, .. } => {
                fields.iter().map(|(member, part)| (part, field(place, member, span))).collect()
            }
            Pattern::Array { items, rest } => {
                let (count, relation) = (items.len(), if rest.is_some() { quote!(>=) } else { quote!(==) });
                steps.push(Step::Test(emit!(span=> __n::Place::length(#place) #relation #count)));
                let element = |position: usize| match (rest, count - position) {
                    (Some(rest), from_end) if position >= *rest => {
                        emit!(span=> __n::Place::element(#place, __n::Place::length(#place) - #from_end))
                    }
                    _ => emit!(span=> __n::Place::element(#place, #position)),
                };
                items.iter().enumerate().map(|(position, item)| (item, element(position))).collect()
            }
        };
        steps.extend(parts.iter().flat_map(|(part, place)| self.steps(part, place, span)));
        steps
    }

    /// The fields of a tuple or a tuple struct. Only rustc can count to those after a `..`, so it is shown a model.
    fn positional<'p>(
        &mut self,
        path: Option<&syn::Path>,
        items: &'p [Pattern],
        rest: Option<usize>,
        place: &TokenStream,
        span: Span,
    ) -> Vec<(&'p Pattern, TokenStream)> {
        let (model, found) = (self.name(), self.name());
        let part = |position: usize| {
            if rest.is_none_or(|rest| position < rest) {
                return field(place, &Member::Unnamed(syn::Index { index: position as u32, span }), span);
            }
            let later = items[position + 1..].iter().map(|_| quote!(_));
            emit!(span=> ({
                let #model = __n::Place::model(#place);
                let #path(.., ref #found #(, #later)*) = *#model.as_ptr();
                __n::same_field(__n::Place::record(#place), #model.as_ptr(), #found)
            }))
        };
        items.iter().enumerate().map(|(position, item)| (item, part(position))).collect()
    }
}

fn field(place: &TokenStream, member: &Member, span: Span) -> TokenStream {
    emit!(span=> __n::Place::new(&raw mut (*__n::Place::record(#place)).#member))
}

/// A `bool` that takes the steps for as long as the tests hold.
fn all(steps: Vec<Step>) -> TokenStream {
    let steps = steps.into_iter().map(|step| match step {
        Step::Test(test) => test,
        Step::Bind(bind) => quote!(({ #bind true })),
    });
    quote!((true #(&& #steps)*))
}
