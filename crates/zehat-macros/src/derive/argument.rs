//! `#[derive(Argument)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, GenericParam, Result, Type, parse_quote};

use super::{bounded, device_type, holds_atomics, struct_fields, twin_struct};
use crate::rewrite::{anonymous_lifetimes, slice_element, ungroup};
use crate::{hidden, zehat};

pub fn argument(input: &DeriveInput) -> Result<TokenStream> {
    let fields = struct_fields(input, "Argument")?;
    let described = device_type(input)?;
    if !fields.iter().any(|field| slice_element(&field.ty).is_some() || grid_view(&field.ty).is_some()) {
        // It is passed as itself.
        return Ok(described);
    }

    let (zehat, name, twin_name) = (zehat(), &input.ident, format_ident!("{}Args", input.ident));
    let mut twin = twin_struct(input, &twin_name, |field| {
        if let Some(view) = grid_view(&field.ty) {
            return view;
        }
        let (Some((element, mutable)), Type::Reference(reference)) = (slice_element(&field.ty), ungroup(&field.ty))
        else {
            return field.ty.clone();
        };
        let lifetime = &reference.lifetime;
        match (holds_atomics(field), mutable) {
            (true, _) => parse_quote!(#zehat::ViewMut<#lifetime, <#element as #zehat::BufferElement>::Host>),
            (false, true) => parse_quote!(#zehat::ViewMut<#lifetime, #element>),
            (false, false) => parse_quote!(#zehat::View<#lifetime, #element>),
        }
    });
    twin.generics = bounded(&input.generics, quote!(#zehat::Element + #zehat::Pod));

    let binds = fields.iter().zip(fields.members()).map(|(field, member)| {
        let ty = &field.ty;
        match slice_element(ty) {
            Some((element, true)) => {
                quote_spanned!(ty.span()=> __z::BindSliceMut::<#element>::bind(&mut this.#member, sink);)
            }
            Some((element, false)) if holds_atomics(field) => {
                quote_spanned!(ty.span()=> __z::BindSlice::<#element>::bind(&mut this.#member, sink);)
            }
            Some((element, false)) => {
                quote_spanned!(ty.span()=> __z::BindSlice::<#element>::bind(&this.#member, sink);)
            }
            None if grid_view(ty).is_some() => {
                let ty = anonymous_lifetimes(ty);
                quote_spanned!(ty.span()=> __z::BindValue::<fn(#ty)>::bind(this.#member, sink);)
            }
            None => quote_spanned!(ty.span()=> __z::bind_scalars::<#ty>(&this.#member, sink);),
        }
    });
    let (this, sink) = (syn::Ident::new("this", fields.span()), syn::Ident::new("sink", fields.span()));
    let arguments = input.generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('_),
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            quote!(#ident)
        }
    });
    let (impl_generics, type_generics, bounds) = twin.generics.split_for_impl();
    // SAFETY (of the generated `impl`): it binds the fields in their order, each as its type in the original asks.
    let bind = hidden(quote! {
        unsafe impl #impl_generics __z::BindValue<fn(#name<#(#arguments),*>)> for #twin_name #type_generics #bounds {
            fn bind(self, #sink: &mut __z::Arguments<'_>) {
                let mut #this = self;
                #(#binds)*
            }
        }
    });
    let documentation = format!("What a launch takes for a [`{name}`]: views of buffers in place of its slices.");
    Ok(quote!(#described #[doc = #documentation] #twin #bind))
}

/// What the host has for a `Grid` or a `GridMut`. One with no lifetime is the user's own.
fn grid_view(ty: &Type) -> Option<Type> {
    let Type::Path(path) = ungroup(ty) else { return None };
    let (last, zehat) = (path.path.segments.last()?, zehat());
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match (last.ident.to_string().as_str(), arguments.args.first()?) {
        ("Grid", syn::GenericArgument::Lifetime(_)) => Some(parse_quote!(#zehat::GridView #arguments)),
        ("GridMut", syn::GenericArgument::Lifetime(_)) => Some(parse_quote!(#zehat::GridViewMut #arguments)),
        _ => None,
    }
}
