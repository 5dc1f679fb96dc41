//! What kernels, helpers and methods share: a marker type that stands for one instantiation.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, GenericParam, Generics, Ident, Result, Signature, TypeParamBound, WherePredicate};

use crate::rewrite::mentions;
use crate::syntax::{Body, parse_body};
use crate::{describe, witness};

pub struct Function {
    pub name: Ident,
    /// Those of its `impl`, then its own, with all bounds.
    pub generics: Generics,
    pub body: Body,
    /// Whether it is `#[track_caller]`, so that its faults are reported at its call.
    pub tracks_caller: bool,
    pub is_builtin: bool,
    pub marker_name: Ident,
}

impl Function {
    /// `Self` must already be spelled out.
    pub fn parse(
        attributes: &[syn::Attribute],
        signature: &Signature,
        outer: &Generics,
        block: &syn::Block,
        is_builtin: bool,
    ) -> Result<Self> {
        if let Some(keyword) = &signature.asyncness {
            return Err(Error::new_spanned(keyword, "kernels have no `async`; work-items wait with `kc.barrier()`"));
        }
        let mut generics = outer.clone();
        generics.params.extend(signature.generics.params.iter().cloned());
        if let Some(own) = &signature.generics.where_clause {
            generics.make_where_clause().predicates.extend(own.predicates.iter().cloned());
        }
        if !is_builtin {
            require_bounds(&generics, signature)?;
        }
        let tracks_caller = is_builtin || attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let body = parse_body(signature, block, is_builtin)?;
        let marker_name = Ident::new("__Marker", Span::call_site());
        Ok(Self { name: signature.ident.clone(), body, generics, tracks_caller, is_builtin, marker_name })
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
        let (impl_generics, _, bounds) = self.generics.split_for_impl();
        let marker = self.marker();
        let (facts, description) = (describe::facts_ident(self.name.span()), describe::function(self));
        let statements = witness::around(&self.body, description);
        quote! {
            impl #impl_generics __z::DeviceFn for #marker #bounds {
                fn describe(#facts: &__z::Facts) -> &'static __z::Tree {
                    #statements
                }
            }
        }
    }
}

/// Refuses a type parameter of a value that has only the standard library's bounds. rustc would find it too, but with
/// an error for each use, and with advice to add a trait that is not the one to add.
fn require_bounds(generics: &Generics, signature: &Signature) -> Result<()> {
    const STANDARD: &str = "Copy Clone Sized Send Sync Default Debug PartialEq Eq PartialOrd Ord From Into Neg Not
        Add Sub Mul Div Rem AddAssign SubAssign MulAssign DivAssign RemAssign";
    let is_standard = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            bound.path.segments.last().is_some_and(|last| STANDARD.split_whitespace().any(|name| last.ident == name))
        }
        _ => true,
    };
    for param in generics.type_params() {
        let name = param.ident.to_string();
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let later = predicates.flat_map(|predicate| match predicate {
            WherePredicate::Type(on) if mentions(on.bounded_ty.to_token_stream(), &name) => Some(&on.bounds),
            _ => None,
        });
        let is_of_a_value = signature.inputs.iter().any(|input| mentions(input.to_token_stream(), &name));
        if is_of_a_value && param.bounds.iter().chain(later.flatten()).all(is_standard) {
            let remedy = "bound it by `Scalar`, `Int` or `Float`, or by `DeviceType` if it need not be a number";
            return Err(Error::new_spanned(param, format!("`{name}` may be a type that kernels cannot use; {remedy}")));
        }
    }
    Ok(())
}

/// The names of the type and const parameters.
pub fn generic_arguments(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    quote!(#(#names),*)
}

/// A zero-sized struct with the type and const parameters of `generics`, and none of their bounds.
pub fn marker_struct(name: TokenStream, generics: &Generics) -> TokenStream {
    let params = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(param.ident.to_token_stream()),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    let types = generics.type_params().map(|param| &param.ident);
    quote!(pub struct #name<#(#params),*>(::core::marker::PhantomData<fn() -> (#(#types,)*)>);)
}
