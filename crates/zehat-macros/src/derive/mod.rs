//! The derives.

mod argument;
mod device_type;
mod element;
mod siblings;

pub use argument::argument;
pub use device_type::{device_type, with_derived};
pub use element::element;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Data, DeriveInput, Error, Field, Fields, Generics, Result, parse_quote};

use crate::rewrite::mentions;

pub fn run(item: TokenStream, derive: fn(&DeriveInput) -> Result<TokenStream>) -> TokenStream {
    let derived = syn::parse2(item).and_then(|mut input| {
        syn::visit_mut::VisitMut::visit_derive_input_mut(&mut crate::rewrite::Ungrouped, &mut input);
        derive(&input)
    });
    derived.unwrap_or_else(Error::into_compile_error)
}

fn struct_fields<'a>(input: &'a DeriveInput, derive: &str) -> Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new(input.ident.span(), format!("only a struct can derive `{derive}`"))),
    }
}

/// Whether it is `repr(C)`, and the integer that it names.
fn representation(input: &DeriveInput) -> (bool, Option<syn::Ident>) {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let words = lists.filter_map(|list| list.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    let words = Vec::from_iter(words.filter_map(|word| syn::parse2::<syn::Ident>(word.into_token_stream()).ok()));
    (words.iter().any(|word| word == "C"), words.into_iter().find(|word| word.to_string().starts_with(['i', 'u'])))
}

/// The generics, with `bound` on each type parameter.
fn bounded(generics: &Generics, bound: TokenStream) -> Generics {
    let mut generics = generics.clone();
    let names: Vec<_> = generics.type_params().map(|param| param.ident.clone()).collect();
    generics
        .make_where_clause()
        .predicates
        .extend(names.iter().map(|name| -> syn::WherePredicate { parse_quote!(#name: #bound) }));
    generics
}

fn holds_atomics(field: &Field) -> bool {
    mentions(field.ty.to_token_stream(), "Atomic")
        || field.attrs.iter().any(|attribute| attribute.path().is_ident("atomic"))
}

/// A struct like `input` under another name, with the field types that `retype` gives.
fn twin_struct(input: &DeriveInput, name: &syn::Ident, retype: impl Fn(&Field) -> syn::Type) -> DeriveInput {
    let attrs = vec![parse_quote!(#[allow(missing_debug_implementations, missing_copy_implementations)])];
    let mut twin = DeriveInput { ident: name.clone(), attrs, ..input.clone() };
    if let Data::Struct(data) = &mut twin.data {
        for field in &mut data.fields {
            field.ty = retype(field);
            field.attrs.retain(|attribute| attribute.path().is_ident("doc"));
        }
    }
    twin
}
