//! The body that rustc compiles for the `cpu` backend.
//!
//! It is the syntax tree written out as calls into `__z::native`, which explains how it stays sound. A value is an
//! expression of type `Val<_>` whose type its user names, and a place is one of type `Place<T>`.

mod calls;
mod control;
mod derive;
mod emitter;
mod patterns;
mod places;
mod values;

pub use derive::derive;
use emitter::Emitter;
pub use emitter::{arguments_ident, context_ident};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use crate::function::Function;
use crate::rewrite::ungroup;
use crate::syntax::Body;

/// The statements of `DeviceFn::run` that follow its witness. It adds the slots that it needs to `body`.
pub fn function(body: &mut Body, tracks_caller: bool) -> TokenStream {
    Emitter::function(body, tracks_caller)
}

/// How a function takes its first parameter, as a `__z::native::Receiver`.
pub fn receiver(body: &Body) -> TokenStream {
    match body.params.first().map(|param| ungroup(&param.ty)) {
        Some(Type::Reference(to)) if to.mutability.is_some() => quote!(__z::native::Receiver::Mutable),
        Some(Type::Reference(_)) => quote!(__z::native::Receiver::Shared),
        _ => quote!(__z::native::Receiver::Value),
    }
}

/// The `__z::NativeEntry` of a kernel, as an expression in the scope of its marker and its generics.
pub fn kernel(function: &Function) -> TokenStream {
    let types = function.body.params.iter().map(|param| &param.ty);
    let (marker, types) = (function.marker(), types.rfold(quote!(()), |rest, ty| quote!((#ty, #rest))));
    quote!(__z::native::entry::<#marker, #types>())
}
