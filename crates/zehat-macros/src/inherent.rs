//! Whether a type has an inherent method that Rust would call in place of a comparison trait's.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Generics;

/// The methods that each operation of `Compares` answers for.
const METHODS: [(&str, &str); 3] =
    [("Eq", "eq ne"), ("Order", "partial_cmp lt le gt ge"), ("Cmp", "cmp min max clamp")];

fn has_a_lifetime(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '&' | '\''),
        TokenTree::Group(group) => has_a_lifetime(group.stream()),
        _ => false,
    })
}

/// `Compares::may_hide` for these operations.
///
/// In a module that sees no trait but its own, a path finds an inherent item or else that trait's constant, which its
/// size tells apart. A generic type may have a method for some of its arguments only, so nothing is known of it.
pub fn may_hide(ty: &TokenStream, generics: &Generics, operations: &[&str]) -> TokenStream {
    let rows = METHODS.into_iter().filter(|(operation, _)| operations.contains(operation));
    let names = Vec::from_iter(rows.flat_map(|(_, names)| names.split(' ')));
    let items = Vec::from_iter(names.iter().map(|name| format_ident!("{name}")));
    let body = match &names[..] {
        [] => return TokenStream::new(),
        _ if !generics.params.is_empty() || has_a_lifetime(ty.clone()) => quote!(true),
        _ => quote! {
            #[no_implicit_prelude]
            mod __probe {
                pub(super) trait Names { type Type: ?::core::marker::Sized; }
                trait Absent { #(const #items: [u8; 251] = [0; 251];)* }
                impl<T: ?::core::marker::Sized> Absent for T {}
                pub(super) const FOUND: &[(&str, bool)] =
                    &[#((#names, ::core::mem::size_of_val(&<<() as Names>::Type>::#items) != 251)),*];
            }
            impl __probe::Names for () { type Type = #ty; }
            __probe::FOUND.contains(&(__name, true))
        },
    };
    quote! {
        #[allow(non_upper_case_globals, dead_code, deprecated, non_local_definitions)]
        fn may_hide(__name: &::core::primitive::str) -> ::core::primitive::bool { #body }
    }
}
