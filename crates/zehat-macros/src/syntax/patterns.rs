//! Patterns.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Pat, RangeLimits, Result, Token};

use super::expressions::literal;
use super::names::is_capitalised;
use super::paths::names_its_type;
use super::scope::{Parser, refuse};
use super::*;

/// The most that `__z::Function` takes.
const MOST_ARGUMENTS: usize = 12;

impl Pattern {
    fn inner(&self) -> Vec<&Self> {
        match self {
            Self::Bind { inner: Some(inner), .. } | Self::Deref { inner, .. } => vec![inner],
            Self::Array { items, middle, .. } => items.iter().chain(middle.as_deref()).collect(),
            Self::Tuple { items, .. } | Self::Construct { items, .. } | Self::Or(items) => items.iter().collect(),
            Self::Struct { fields, .. } => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it, or any pattern in it, passes the test.
    pub fn has(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.inner().into_iter().any(|inner| inner.has(test))
    }

    /// Whether it is of alternatives that bind names.
    pub fn binds_either(&self) -> bool {
        matches!(self, Self::Or(_)) && self.has(|part| matches!(part, Self::Bind { .. }))
    }

    /// Each part that rustc is asked about, with a pattern that leads to that one alone.
    fn parts(&self) -> Vec<(TokenStream, Span, PartKind)> {
        let within = |inner: &Self, wrap: &dyn Fn(TokenStream) -> TokenStream| {
            Vec::from_iter(inner.parts().into_iter().map(|(way, span, kind)| (wrap(way), span, kind)))
        };
        let listed = |items: &[Self], rest: Option<usize>, wrap: &dyn Fn(TokenStream) -> TokenStream| {
            let each = items.iter().enumerate().flat_map(|(position, item)| {
                within(item, &|way| {
                    let mut parts = vec![quote!(_); items.len()];
                    parts[position] = way;
                    rest.into_iter().for_each(|rest| parts.insert(rest, quote!(..)));
                    wrap(quote!(#(#parts,)*))
                })
            });
            Vec::from_iter(each)
        };
        let own = |span: Span, kind| (part_ident(span).into_token_stream(), span, kind);
        match self {
            Self::Bind { inner: Some(inner), .. } => inner.parts(),
            Self::Deref { mutable: false, inner } => within(inner, &|way| quote!(&#way)),
            Self::Deref { mutable: true, inner } => within(inner, &|way| quote!(&mut #way)),
            Self::Tuple { items, rest } => listed(items, *rest, &|parts| quote!((#parts))),
            Self::Array { items, rest, .. } => listed(items, *rest, &|parts| quote!([#parts])),
            Self::Or(cases) => cases.iter().flat_map(Self::parts).collect(),
            Self::Construct { path, found, items, rest } => {
                let own = found.map(|found| own(path.span(), PartKind::Constructor(path.clone(), found)));
                own.into_iter().chain(listed(items, *rest, &|parts| quote!(#path(#parts)))).collect()
            }
            Self::Struct { path, fields } => {
                let inner =
                    fields.iter().flat_map(|(name, field)| within(field, &|way| quote!(#path { #name: #way, .. })));
                (!names_its_type(path)).then(|| own(path.span(), PartKind::Braced)).into_iter().chain(inner).collect()
            }
            Self::Equal(Bound::Constant(id, tokens)) if is_spelled_as_variant(tokens) => {
                vec![own(tokens.span(), PartKind::Constant(*id))]
            }
            _ => Vec::new(),
        }
    }
}

fn is_spelled_as_variant(path: &TokenStream) -> bool {
    let name = path.clone().into_iter().last().map(|last| last.to_string()).unwrap_or_default();
    is_capitalised(&name) && (name.len() == 1 || name.contains(char::is_lowercase))
}

fn is_bare(name: &syn::PatIdent) -> bool {
    name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
}

impl Parser {
    /// A pattern of a `for` or a parameter, where every name is a binding.
    pub fn irrefutable(&mut self, pattern: &Pat, scrutinee: Slot) -> Result<Pattern> {
        self.pattern_of(pattern, scrutinee, false)
    }

    /// A pattern that may fail to match, where a capitalised name is a constant.
    pub fn refutable(&mut self, pattern: &Pat, scrutinee: &mut Expr) -> Result<Pattern> {
        self.pattern_of(pattern, scrutinee.slot(), true).inspect(|pattern| self.mark_matched(pattern, scrutinee))
    }

    /// A `ref mut` borrows the matched place mutably.
    pub fn mark_matched(&mut self, pattern: &Pattern, scrutinee: &mut Expr) {
        if pattern.has(|part| matches!(part, Pattern::Bind { by_ref: true, mutable: true, .. })) {
            self.mark_access(scrutinee, Access::Mutable);
        }
    }

    pub fn pattern_of(&mut self, pattern: &Pat, scrutinee: Slot, refutable: bool) -> Result<Pattern> {
        let pattern = self.pattern(pattern, refutable)?;
        if refutable || pattern.has(|part| matches!(part, Pattern::Or(_) | Pattern::Construct { found: Some(_), .. })) {
            let parts = pattern.parts().into_iter();
            self.body.parts.extend(parts.map(|(way, span, kind)| (self.scope, Part { scrutinee, way, span, kind })));
        }
        Ok(pattern)
    }

    fn pattern(&mut self, pattern: &Pat, refutable: bool) -> Result<Pattern> {
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Wild,
            Pat::Paren(inner) => self.pattern(&inner.pat, refutable)?,
            Pat::Ident(name) if name.ident == "None" => {
                if self.is_new("None".to_owned()) {
                    self.check(Check::None(name.ident.clone()));
                }
                Pattern::None
            }
            Pat::Path(path)
                if path.path.segments.last().is_some_and(|last| last.ident == "None")
                    && path.path.segments.iter().any(|segment| segment.ident == "Option") =>
            {
                Pattern::None
            }
            Pat::Ident(name)
                if refutable && is_bare(name) && name.ident.to_string().starts_with(char::is_uppercase) =>
            {
                Pattern::Equal(self.named_bound(&name.ident))
            }
            Pat::Ident(name) => {
                if refutable && is_bare(name) && self.is_new(format!("binding {}", name.ident)) {
                    self.check(Check::Binding(name.ident.clone()));
                }
                let (by_ref, mutable) = (name.by_ref.is_some(), name.mutability.is_some());
                let inner = name.subpat.as_ref().filter(|(_, inner)| !matches!(**inner, Pat::Rest(_)));
                let inner = inner.map(|(_, inner)| self.pattern(inner, refutable)).transpose()?;
                let local = self.declare(&name.ident, mutable && !by_ref);
                Pattern::Bind { local, by_ref, mutable, inner: inner.map(Box::new) }
            }
            Pat::Path(path) => Pattern::Equal(self.named_bound(path)),
            Pat::Lit(literal) => Pattern::Equal(self.bound(&literal.clone().into())?),
            Pat::Range(range) => Pattern::Range {
                low: range.start.as_deref().map(|low| self.bound(low)).transpose()?,
                high: range.end.as_deref().map(|high| self.bound(high)).transpose()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Pat::Reference(reference) => Pattern::Deref {
                mutable: reference.mutability.is_some(),
                inner: Box::new(self.pattern(&reference.pat, refutable)?),
            },
            Pat::Tuple(tuple) => {
                let (items, rest) = self.pattern_list(&tuple.elems, refutable)?;
                Pattern::Tuple { items, rest }
            }
            Pat::Slice(slice) => {
                let (items, rest) = self.pattern_list(&slice.elems, refutable)?;
                let named = rest.map(|rest| &slice.elems[rest]).filter(|rest| !matches!(rest, Pat::Rest(_)));
                let middle = named.map(|name| self.pattern(name, refutable)).transpose()?.map(Box::new);
                Pattern::Array { items, rest, middle }
            }
            Pat::TupleStruct(node) => {
                let (items, rest) = self.pattern_list(&node.elems, refutable)?;
                let is_asked = refutable && !names_its_type(&node.path) && items.len() <= MOST_ARGUMENTS;
                let found = is_asked.then(|| Found { item: self.slot(), made: self.slot() });
                Pattern::Construct { path: node.path.clone(), found, items, rest }
            }
            Pat::Struct(node) => {
                let fields =
                    node.fields.iter().map(|field| Ok((field.member.clone(), self.pattern(&field.pat, refutable)?)));
                Pattern::Struct { path: node.path.clone(), fields: fields.collect::<Result<_>>()? }
            }
            Pat::Or(node) => {
                let (first, outer) = (self.body.locals.len(), self.alternative.clone());
                let mut cases = Vec::new();
                for case in &node.cases {
                    cases.push(self.pattern(case, true)?);
                    self.alternative = Some(outer.as_ref().map_or(first, |outer| outer.start)..self.body.locals.len());
                }
                self.alternative = outer;
                Pattern::Or(cases)
            }
            _ => return refuse(pattern, "this kind of pattern is not supported in kernels"),
        })
    }

    fn pattern_list(
        &mut self,
        list: &Punctuated<Pat, Token![,]>,
        refutable: bool,
    ) -> Result<(Vec<Pattern>, Option<usize>)> {
        let is_rest = |item: &Pat| match item {
            Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
            _ => matches!(item, Pat::Rest(_)),
        };
        let items = list.iter().filter(|item| !is_rest(item)).map(|item| self.pattern(item, refutable));
        Ok((items.collect::<Result<_>>()?, list.iter().position(is_rest)))
    }

    fn named_bound(&mut self, path: impl ToTokens) -> Bound {
        Bound::Constant(self.hoist(path.to_token_stream()), path.into_token_stream())
    }

    fn bound(&mut self, expr: &syn::Expr) -> Result<Bound> {
        Ok(literal(expr)?.map_or_else(|| self.named_bound(expr), Bound::Literal))
    }
}
