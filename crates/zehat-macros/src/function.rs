//! What kernels, helpers and methods share: a marker type that stands for one instantiation.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, GenericParam, Generics, Ident, ImplItemFn, ItemImpl, Result, Signature, parse_quote};

use crate::declarative::{self, Handed, Stop, Wanted};
use crate::device::Implementation;
use crate::syntax::{Body, Check, parse_body};
use crate::witness::Gate;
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
    /// It has only the parameters, unless the content is the body.
    pub body: Body,
    pub content: Content,
    /// Whether it is `#[track_caller]`, so that its faults are reported at its call.
    pub tracks_caller: bool,
    pub role: Role,
    pub marker_name: Ident,
}

/// What a function's `describe` consists of.
pub enum Content {
    Body(Gate),
    /// It asks for the rules of a macro. The `impl` has the function last, and tells what `Self` is.
    Waits(Wanted, Box<ItemImpl>, Handed),
    /// A macro here could not be expanded.
    Unexpanded(Gate, Span),
    /// The rest is made as ever, so that its callers get no error of their own.
    Refused(Error),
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
        Self::with_macros(attributes, signature, outer, block, role, Handed::new())
    }

    pub fn with_macros(
        attributes: &[syn::Attribute],
        written: &Signature,
        outer: &Generics,
        block: &syn::Block,
        role: Role,
        handed: Handed,
    ) -> Result<Self> {
        if let Some(keyword) = &written.asyncness {
            return Err(Error::new_spanned(keyword, "kernels have no `async`; work-items wait with `kc.barrier()`"));
        }
        let ((signature, _), is_builtin) = (bounds::with_named_parameters(written), role == Role::Builtin);
        let generics = all_generics(outer, &signature.generics);
        let tracks_caller = is_builtin || attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let source = || ImplItemFn {
            attrs: attributes.to_vec(),
            vis: syn::Visibility::Inherited,
            defaultness: None,
            sig: with_typed_receiver(written),
            block: block.clone(),
        };
        let gate = || if is_builtin { Gate::None } else { Gate::after(&source(), outer) };
        let parsed = declarative::expand(&signature, block, &handed).and_then(|expanded| {
            let (signature, block) =
                expanded.as_ref().map_or((&signature, block), |(signature, block)| (signature, block));
            parse_body(signature, &generics, block, is_builtin).map_err(Stop::Refused)
        });
        let (body, content) = match parsed {
            Ok(body) => {
                let gate = if Gate::is_too_dear(&body) { Gate::None } else { gate() };
                (body, Content::Body(gate))
            }
            Err(stop) => {
                let content = match stop {
                    Stop::Wants(wanted) => {
                        let (source, bounds) = (source(), &outer.where_clause);
                        Content::Waits(wanted, parse_quote!(impl #outer Self #bounds { #source }), handed)
                    }
                    Stop::Failed(span) => Content::Unexpanded(gate(), span),
                    Stop::Refused(error) => Content::Refused(error),
                };
                let empty = |signature: &Signature| parse_body(signature, &generics, &parse_quote!({}), is_builtin);
                match empty(&signature) {
                    Ok(body) => (body, content),
                    Err(error) if role == Role::Kernel => return Err(error),
                    Err(error) => (empty(&parse_quote!(fn refused()))?, Content::Refused(error)),
                }
            }
        };
        let marker_name = Ident::new("__Marker", Span::call_site());
        Ok(Self { name: signature.ident, body, content, generics, tracks_caller, role, marker_name })
    }

    /// Tells what `Self` is in the macros that it uses.
    pub fn belongs_to(&mut self, implementation: &Implementation<'_>) {
        let Content::Waits(_, source, _) = &mut self.content else { return };
        source.self_ty.clone_from(&implementation.block.self_ty);
        let types = implementation.associated.iter().map(|(name, ty)| parse_quote!(type #name = #ty;));
        source.items.splice(..0, types);
    }

    /// The marker of this instantiation.
    pub fn marker(&self) -> TokenStream {
        let (name, arguments) = (&self.marker_name, generic_arguments(&self.generics));
        quote!(#name<#arguments>)
    }

    pub fn declaration(&self) -> TokenStream {
        marker_struct(self.marker_name.to_token_stream(), &self.generics)
    }

    /// Those of its `describe`.
    pub fn statements(&self) -> TokenStream {
        match &self.content {
            Content::Body(gate) => {
                let buffers = self.body.params.iter().filter(|_| self.role == Role::Kernel).map(|param| {
                    let check = crate::kernel::check_parameter(&param.ty);
                    let is_named = self
                        .body
                        .checks
                        .iter()
                        .any(|(_, check)| matches!(check, Check::Usable(slot, _) if *slot == param.slot));
                    let closing =
                        (is_named && !check.is_empty()).then(|| gate.require("buffer", param.slot, param.ty.span()));
                    quote!(#check #closing)
                });
                witness::around(&self.body, &self.generics, gate, &buffers.collect(), describe::function(self))
            }
            Content::Waits(wanted, source, handed) => declarative::ask(wanted, source, self.role, handed),
            Content::Unexpanded(gate, span) => {
                let (declaration, nothing) = (gate.declaration(), gate.pass(quote!(()), *span));
                quote_spanned!(*span=> use __z::fallbacks::*; #declaration __z::described(#nothing))
            }
            Content::Refused(error) => {
                let error = error.to_compile_error();
                quote!(#error __z::never_called())
            }
        }
    }

    /// Implements `DeviceFn` for the marker.
    pub fn description(&self) -> TokenStream {
        let generics = bounds::outliving(&self.generics);
        let (impl_generics, _, bounds) = generics.split_for_impl();
        let marker = self.marker();
        let (facts, statements) = (describe::facts_ident(self.name.span()), self.statements());
        quote! {
            impl #impl_generics __z::DeviceFn for #marker #bounds {
                fn describe(#facts: &__z::Facts) -> &'static __z::Tree {
                    #statements
                }
            }
        }
    }
}

/// With `self: &Type` for `&self`, since only that can be printed once `Self` is spelled out.
fn with_typed_receiver(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    if let Some(syn::FnArg::Receiver(receiver)) = signature.inputs.first_mut() {
        receiver.colon_token.get_or_insert_default();
        if receiver.reference.take().is_some() {
            receiver.mutability = None;
        }
    }
    signature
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
