//! What kernels, helpers and methods share: a marker type that stands for one instantiation.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, GenericParam, Generics, Ident, Result, Signature};

use crate::syntax::{Body, parse_body};
use crate::{bounds, describe, witness};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Kernel,
    Helper,
    /// A `closure!`, which may be in generic code.
    Closure,
    /// The library's own code, which has no untouched form and is in no scope of the user's.
    Builtin,
}

pub struct Function {
    pub name: Ident,
    /// Those of its `impl`, then its own, with all bounds.
    pub generics: Generics,
    pub body: Body,
    /// Whether it is `#[track_caller]`, so that its faults are reported at its call.
    pub tracks_caller: bool,
    pub role: Role,
    pub marker_name: Ident,
}

impl Function {
    /// `Self` must already be spelled out.
    pub fn parse(
        attributes: &[syn::Attribute],
        signature: &Signature,
        outer: &Generics,
        block: &syn::Block,
        role: Role,
    ) -> Result<Self> {
        if let Some(keyword) = &signature.asyncness {
            return Err(Error::new_spanned(keyword, "kernels have no `async`; work-items wait with `kc.barrier()`"));
        }
        let ((signature, _), is_builtin) = (bounds::with_named_parameters(signature), role == Role::Builtin);
        let generics = all_generics(outer, &signature.generics);
        let tracks_caller = is_builtin || attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let body = parse_body(&signature, &generics, block, is_builtin)?;
        let marker_name = Ident::new("__Marker", Span::call_site());
        Ok(Self { name: signature.ident, body, generics, tracks_caller, role, marker_name })
    }

    /// The marker of this instantiation.
    pub fn marker(&self) -> TokenStream {
        let (name, arguments) = (&self.marker_name, generic_arguments(&self.generics));
        quote!(#name<#arguments>)
    }

    pub fn declaration(&self) -> TokenStream {
        marker_struct(self.marker_name.to_token_stream(), &self.generics)
    }

    /// Implements `DeviceFn` for the marker.
    pub fn description(&self) -> TokenStream {
        let generics = bounds::outliving(&self.generics);
        let (impl_generics, _, bounds) = generics.split_for_impl();
        let marker = self.marker();
        let (facts, description) = (describe::facts_ident(self.name.span()), describe::function(self));
        let statements = witness::around(&self.body, &self.generics, &TokenStream::new(), description);
        quote! {
            impl #impl_generics __z::DeviceFn for #marker #bounds {
                fn describe(#facts: &__z::Facts) -> &'static __z::Tree {
                    #statements
                }
            }
        }
    }
}

/// The generics of an `impl` and of a function in it together, with the bounds that kernels need.
pub fn all_generics(outer: &Generics, own: &Generics) -> Generics {
    let mut generics = outer.clone();
    generics.params.extend(own.params.iter().cloned());
    if let Some(own) = &own.where_clause {
        generics.make_where_clause().predicates.extend(own.predicates.iter().cloned());
    }
    bounds::add_to(&mut generics);
    generics
}

/// The names of the type and const parameters.
pub fn generic_names(generics: &Generics) -> impl Iterator<Item = &Ident> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    })
}

pub fn generic_arguments(generics: &Generics) -> TokenStream {
    let names = generic_names(generics);
    quote!(#(#names),*)
}

/// A zero-sized struct with the type and const parameters of `generics`, and none of their bounds.
pub fn marker_struct(name: TokenStream, generics: &Generics) -> TokenStream {
    let params = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?::core::marker::Sized)),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    let types = generics.type_params().map(|param| &param.ident);
    quote!(pub struct #name<#(#params),*>(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>);)
}
