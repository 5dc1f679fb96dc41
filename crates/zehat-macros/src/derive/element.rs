//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Fields, Result, parse_quote};

use super::device_type::with_derived;
use super::{bounded, device_type, holds_atomics, struct_fields, twin_struct};
use crate::rewrite::mentions;
use crate::{hidden, zehat};

pub fn element(input: &DeriveInput) -> Result<TokenStream> {
    let fields = struct_fields(input, "Element")?;
    let representations: Vec<_> = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")).collect();
    let has = |word| representations.iter().any(|attribute| mentions(quote!(#attribute), word));
    if !(has("C") || has("transparent")) || has("packed") {
        let message =
            "a buffer element needs `#[repr(C)]`, not packed, so that the host and the device agree on its layout";
        return Err(Error::new(input.ident.span(), message));
    }
    let described = device_type(input)?;
    if !fields.iter().any(holds_atomics) {
        let plain = plain(input, fields)?;
        return Ok(quote!(#described #plain));
    }

    let (zehat, name, twin_name) = (zehat(), &input.ident, format_ident!("{}Data", input.ident));
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "an element with atomic fields cannot be generic"));
    }
    let twin = twin_struct(input, &twin_name, |syn::Field { ty, .. }| parse_quote!(<#ty as #zehat::Element>::Data));
    // Deriving `Element` for the twin would find the word `Atomic` in its fields again, and never end.
    let (twin_described, twin_plain) =
        (with_derived(&twin, &["Clone".to_owned()])?, plain(&twin, struct_fields(&twin, "Element")?)?);
    let documentation = format!("The host's form of [`{name}`], with plain numbers for its atomics.");
    // SAFETY (of the generated `impl`): each field of the twin has the layout of the original's, under the same `repr`.
    let link = hidden(quote! {
        unsafe impl __z::Element for #name {
            type Data = #twin_name;
            const HOLDS_ATOMICS: bool = true;
        }
    });
    Ok(quote! {
        #described
        #[doc = #documentation]
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #(#representations)*
        #twin
        #twin_described
        #twin_plain
        #link
    })
}

/// Implements `Pod` and `Element`, which is sound since every field is `Pod` and there is no padding.
fn plain(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    let (name, types) = (&input.ident, fields.iter().map(|field| &field.ty).collect::<Vec<_>>());
    let no_padding = if input.generics.params.is_empty() {
        let message =
            format!("`{name}` has padding; reorder its fields, or fill each gap with a field such as `_pad: u32`");
        quote_spanned! {name.span()=>
            const _: () = ::core::assert!(::core::mem::size_of::<#name>() == 0 #(+ ::core::mem::size_of::<#types>())*, #message);
        }
    } else {
        // The size of a generic struct cannot be asserted here, but fields of one type leave no gaps.
        let aligned = input
            .attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("repr") && mentions(quote!(#attribute), "align"));
        let spelling = |ty: &syn::Type| quote!(#ty).to_string();
        if aligned || types.iter().any(|ty| spelling(innermost(ty)) != spelling(innermost(types[0]))) {
            let message = "a generic element cannot be checked for padding; give its fields one type, and no `align`";
            return Err(Error::new_spanned(&input.generics, message));
        }
        TokenStream::new()
    };
    let generics =
        bounded(&input.generics, quote!(__z::Element + __z::Pod + ::core::marker::Send + ::core::marker::Sync));
    let (impl_generics, type_generics, bounds) = generics.split_for_impl();
    let checks = types.iter().map(|ty| quote_spanned!(ty.span()=> __z::require_plain_element::<#ty>();));
    Ok(hidden(quote! {
        #no_padding
        fn check_fields #impl_generics() #bounds { #(#checks)* }
        unsafe impl #impl_generics __z::Zeroable for #name #type_generics #bounds {}
        unsafe impl #impl_generics __z::Pod for #name #type_generics #bounds {}
        unsafe impl #impl_generics __z::Element for #name #type_generics #bounds {
            type Data = Self;
            const HOLDS_ATOMICS: bool = false;
        }
    }))
}

fn innermost(ty: &syn::Type) -> &syn::Type {
    if let syn::Type::Array(array) = ty { innermost(&array.elem) } else { ty }
}
