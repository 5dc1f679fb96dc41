//! The body that rustc compiles for the `cpu` backend.

use proc_macro2::TokenStream;
use quote::quote;

use crate::function::Function;

/// Items beside a function's `__Marker`, in a scope where `__z` is the library's hidden module.
pub fn function(_function: &Function) -> TokenStream {
    TokenStream::new()
}

/// The `__z::NativeEntry` of a kernel, as an expression in the scope of its marker and its generics.
pub fn kernel(_function: &Function) -> TokenStream {
    quote!(__z::NativeEntry {})
}

/// Items beside a derived `DeviceType`. `generics` has the bounds of that `impl`.
pub fn derive(_input: &syn::DeriveInput, _generics: &syn::Generics) -> TokenStream {
    TokenStream::new()
}
