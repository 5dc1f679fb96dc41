//! What the native body needs to know of a user's type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Generics};

use crate::rewrite::mentions;

/// Items beside a derived `DeviceType`. `generics` has the bounds of that `impl`.
pub fn derive(input: &DeriveInput, generics: &Generics) -> TokenStream {
    let (name, label) = (&input.ident, input.ident.unraw().to_string());
    let (impl_generics, type_generics, bounds) = generics.split_for_impl();
    let is_packed =
        |attribute: &&syn::Attribute| attribute.path().is_ident("repr") && mentions(quote!(#attribute), "packed");
    let refusal = input.attrs.iter().find(is_packed).map(|attribute| {
        Error::new_spanned(attribute, "kernels cannot use a packed struct; remove `packed`").into_compile_error()
    });
    let (shape, details) = match &input.data {
        Data::Struct(data) => {
            let fields = data.fields.iter().zip(data.fields.members()).map(|(field, member)| {
                let (ty, label) =
                    (&field.ty, field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default());
                quote_spanned! {ty.span()=>
                    __z::native::FieldVisitor::field::<#ty>(__visitor, #label, ::core::mem::offset_of!(Self, #member));
                }
            });
            // SAFETY (of the generated `impl`): it visits the fields in order, each with its own type and offset.
            let details = quote! {
                unsafe impl #impl_generics __z::native::Fields for #name #type_generics #bounds {
                    const NAME: &'static ::core::primitive::str = #label;
                    #[inline]
                    unsafe fn visit(__visitor: &mut impl __z::native::FieldVisitor) {
                        unsafe { #(#fields)* }
                    }
                }
            };
            (quote!(Record), details)
        }
        Data::Enum(data) => {
            let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
            let labels = variants.iter().map(|variant| variant.unraw().to_string());
            let details = quote! {
                impl __z::native::Enumeration for #name {
                    const VARIANTS: &'static [(Self, &'static ::core::primitive::str)] = &[#((Self::#variants, #labels)),*];
                    #[inline]
                    fn discriminant(&self) -> ::core::primitive::i64 {
                        match *self { #(Self::#variants => Self::#variants as _,)* }
                    }
                }
            };
            (quote!(Enum), details)
        }
        Data::Union(_) => return TokenStream::new(),
    };
    quote! {
        #refusal
        #details
        impl #impl_generics __z::native::Native for #name #type_generics #bounds {
            type NativeShape = __z::native::#shape<Self>;
        }
    }
}
