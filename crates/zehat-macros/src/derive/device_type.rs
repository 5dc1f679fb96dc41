//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Result, parse_quote};

use super::bounded;
use crate::describe::{member_key, member_name};
use crate::hidden;
use crate::rewrite::mentions;

pub fn device_type(input: &DeriveInput) -> Result<TokenStream> {
    let is_packed =
        |attribute: &&syn::Attribute| attribute.path().is_ident("repr") && mentions(quote!(#attribute), "packed");
    if let Some(attribute) = input.attrs.iter().find(is_packed) {
        return Err(Error::new_spanned(attribute, "kernels cannot use a packed struct; remove `packed`"));
    }
    let generics = bounded(&input.generics, quote!(__z::DeviceType));
    let items = match &input.data {
        Data::Struct(data) => of_struct(input, &generics, &data.fields),
        Data::Enum(data) => of_enum(input, data)?,
        Data::Union(_) => {
            return Err(Error::new(input.ident.span(), "kernels have no unions; use `to_bits` and `from_bits`"));
        }
    };
    let checks = checks(input);
    Ok(hidden(quote!(#items #checks)))
}

/// Refuses what would run on the host with no call to show for it.
fn checks(input: &DeriveInput) -> TokenStream {
    let (name, (impl_generics, type_generics, bounds)) = (&input.ident, input.generics.split_for_impl());
    let mut cloned = input.generics.clone();
    cloned.make_where_clause().predicates.push(parse_quote!(for<'__any> #name #type_generics: ::core::clone::Clone));
    let cloned = cloned.where_clause;
    quote_spanned! {name.span()=>
        fn __has_no_drop #impl_generics(slot: __z::Slot<#name #type_generics>) #bounds {
            use __z::HasNoDrop as _;
            __z::Dropped(slot).refuse();
        }
        fn __has_one_clone #impl_generics(_: &#name #type_generics) #cloned {
            __z::same(<#name #type_generics as ::core::clone::Clone>::clone, <#name #type_generics>::clone);
        }
    }
}

fn of_struct(input: &DeriveInput, generics: &syn::Generics, fields: &Fields) -> TokenStream {
    let (name, label) = (&input.ident, input.ident.to_string());
    let (impl_generics, type_generics, bounds) = generics.split_for_impl();
    let members: Vec<_> = fields.members().collect();
    let described = fields.iter().zip(&members).map(|(field, member)| {
        let (ty, label) = (&field.ty, member_name(member));
        quote_spanned!(ty.span()=> __z::Field::of::<#ty>(#label, ::core::mem::offset_of!(Self, #member)))
    });
    let types = Vec::from_iter(fields.iter().map(|field| &field.ty));
    let keys = members.iter().map(member_key);
    let has_fields =
        keys.map(|key| quote!(impl #impl_generics __z::HasField<#key> for #name #type_generics #bounds {}));
    let atomics = types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as __z::DeviceType>::REACHES_ATOMICS));
    let counts =
        fields.iter().map(|syn::Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as __z::DeviceType>::SCALARS));

    // Under a binder, a bound that does not hold leaves the `impl` unusable instead of being an error.
    let mut by_value = generics.clone();
    let field_bounds = fields
        .iter()
        .map(|syn::Field { ty, .. }| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: __z::ByValue) });
    by_value.make_where_clause().predicates.extend(field_bounds);
    let by_value = by_value.where_clause;
    quote! {
        // SAFETY: the description lists each field with its own type and offset, in the order of `scalars`.
        unsafe impl #impl_generics __z::DeviceType for #name #type_generics #bounds {
            type Base = Self;
            const SCALARS: ::core::primitive::usize = 0 #(+ #counts)*;
            const REACHES_ATOMICS: ::core::primitive::bool = false #(|| #atomics)*;
            fn describe() -> __z::Type {
                __z::Type::compound(#label, ::core::mem::size_of::<Self>(), &[#(#described),*])
            }
            fn scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                #(__z::DeviceType::scalars(&self.#members, sink);)*
            }
        }
        impl #impl_generics __z::ByValue for #name #type_generics #by_value {}
        impl #impl_generics __z::Struct for #name #type_generics #bounds {}
        #(#has_fields)*
    }
}

fn of_enum(input: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    if let Some(variant) = data.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit)) {
        let message =
            "in kernels, an enum cannot have fields; use `Option`, or a struct with a fieldless enum as its tag";
        return Err(Error::new_spanned(&variant.fields, message));
    }
    let name = &input.ident;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let labels = variants.iter().map(|variant| variant.unraw().to_string());
    let message = format!("two discriminants of `{name}` have the same lowest 64 bits, which is all that kernels keep");
    let distinct =
        quote_spanned!(name.span()=> const _: () = ::core::assert!(__z::are_distinct(DISCRIMINANTS), #message););
    Ok(quote! {
        const DISCRIMINANTS: &[::core::primitive::i128] = &[#(#name::#variants as ::core::primitive::i128),*];
        #distinct
        // SAFETY: the one scalar is the discriminant, in a type that holds every discriminant.
        unsafe impl __z::DeviceType for #name {
            type Base = Self;
            const SCALARS: ::core::primitive::usize = 1;
            fn describe() -> __z::Type {
                __z::Type::enumeration(&__z::Variants(&[#(#labels),*], DISCRIMINANTS))
            }
            fn scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                sink(__z::discriminant_bits(DISCRIMINANTS, match *self { #(Self::#variants => Self::#variants as _,)* }));
            }
        }
        impl __z::ByValue for #name {}
        impl __z::Comparable for #name {
            fn comparison() -> __z::Comparison {
                __z::Comparison::of_enum(DISCRIMINANTS, |op, left, right| {
                    use __z::Incomparable as _;
                    const VARIANTS: &[#name] = &[#(#name::#variants),*];
                    let pair = __z::Compared(&VARIANTS[left], &VARIANTS[right]);
                    pair.equality(op).or(pair.order(op))
                })
            }
        }
    })
}
