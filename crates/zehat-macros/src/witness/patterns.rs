//! Patterns, with each variable under its unique name.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::syntax::*;

fn spelled(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Literal(Literal { tokens, .. }) | Bound::Constant(_, tokens) => tokens.clone(),
    }
}

pub fn pattern(node: &Pattern) -> TokenStream {
    let list = |items: &[Pattern], rest: &Option<usize>| {
        let mut items: Vec<_> = items.iter().map(pattern).collect();
        if let Some(position) = *rest {
            let middle = if let Pattern::Array { middle, .. } = node { middle.as_deref() } else { None };
            let name = middle.map(pattern).into_iter();
            items.insert(position, quote!(#(#name @)* ..));
        }
        quote!(#(#items,)*)
    };
    let tokens = |bound: &Option<Bound>| bound.as_ref().map(spelled);
    match node {
        Pattern::Wild => quote!(_),
        Pattern::None => quote!(::core::option::Option::None),
        Pattern::Bind { local, by_ref, mutable, inner } => {
            let (name, inner) = (local.ident(Span::call_site()), inner.as_deref().map(pattern).into_iter());
            let (by_ref, mutable) = (by_ref.then(|| quote!(ref)), mutable.then(|| quote!(mut)));
            quote!(#by_ref #mutable #name #(@ #inner)*)
        }
        Pattern::Equal(bound) => spelled(bound),
        Pattern::Range { low, high, inclusive } => {
            let (low, high) = (tokens(low), tokens(high));
            if *inclusive { quote!((#low..=#high)) } else { quote!((#low..#high)) }
        }
        Pattern::Deref { mutable, inner } => {
            let (mutable, inner) = (mutable.then(|| quote!(mut)), pattern(inner));
            quote!(&#mutable (#inner))
        }
        Pattern::Tuple { items, rest } => {
            let items = list(items, rest);
            quote!((#items))
        }
        Pattern::Array { items, rest, .. } => {
            let items = list(items, rest);
            quote!([#items])
        }
        Pattern::Construct { path, items, rest, .. } => {
            let items = list(items, rest);
            quote!(#path(#items))
        }
        Pattern::Struct { path, fields } => {
            let (names, patterns) = (fields.iter().map(|field| &field.0), fields.iter().map(|field| pattern(&field.1)));
            quote!(#path { #(#names: #patterns,)* .. })
        }
        Pattern::Or(cases) => {
            let cases = cases.iter().map(pattern);
            quote!((#(#cases)|*))
        }
    }
}
