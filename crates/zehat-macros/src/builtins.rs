//! The twins of the builtins. A builtin with a body is kernel code like any other; one without is a *primitive*, which
//! the translator knows by its name.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, GenericParam, Ident, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, Result, TraitItem, TraitItemFn};
use syn::{Signature, Visibility, parse_quote};

use crate::device::spelled_out;
use crate::function::{Function, generic_arguments};
use crate::{hidden, twin};

/// `#[builtins(Name)] impl` makes a trait of twins, and `#[builtins] fn` a struct with one. The item itself is not
/// emitted, since the standard library has it, so its body may call what only kernels have.
pub fn standard(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    match syn::parse2(item)? {
        Item::Impl(block) => methods(&syn::parse2(options)?, &block),
        Item::Fn(function) => free_function(&function),
        other => Err(Error::new_spanned(other, "`#[builtins]` goes on a function or on an `impl`")),
    }
}

fn primitive(marker: &Ident, signature: &Signature) -> TokenStream {
    let name = signature.ident.to_string();
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, missing_debug_implementations)]
        pub struct #marker;
        impl __z::DeviceFn for #marker {
            const PRIMITIVE: ::core::option::Option<&'static str> = ::core::option::Option::Some(#name);
        }
    }
}

fn free_function(item: &ItemFn) -> Result<TokenStream> {
    let function = Function::parse(&[], &item.sig, &Default::default(), &item.block, true)?;
    let (name, declaration, description) = (&function.name, function.declaration(), function.description());
    let twin = twin::of_function(&item.sig, &function.marker(), &quote!(__z::takes::Nothing));
    let hidden = hidden(quote!(#declaration #description impl #name { #twin }));
    Ok(quote!(#[allow(non_camel_case_types)] pub struct #name {} #hidden))
}

fn methods(name: &Ident, block: &ItemImpl) -> Result<TokenStream> {
    // The trait's parameters have no bounds, so that a bound may have it as a supertrait. Each twin has them instead.
    let params = Vec::from_iter(block.generics.params.iter().map(|param| match param {
        GenericParam::Type(param) => param.ident.to_token_stream(),
        other => other.to_token_stream(),
    }));
    let (self_type, mut items, mut twins) = (&block.self_ty, TokenStream::new(), Vec::new());
    for member in &block.items {
        let TraitItemFn { sig, default: body, .. } = syn::parse2(member.to_token_stream())?;
        let is_primitive = body.is_none();
        let body = body.unwrap_or_else(|| parse_quote!({}));
        let method = ImplItemFn { attrs: Vec::new(), vis: Visibility::Inherited, defaultness: None, sig, block: body };
        let (mut spelled, outer) = spelled_out(block, &method, &[])?;
        let marker_name = format_ident!("{name}_{}", method.sig.ident);
        let marker = if is_primitive {
            items.extend(primitive(&marker_name, &method.sig));
            marker_name.into_token_stream()
        } else {
            let function =
                Function { marker_name, ..Function::parse(&[], &spelled.sig, &outer, &spelled.block, true)? };
            let (declaration, description) = (function.declaration(), hidden(function.description()));
            items.extend(quote!(#[allow(non_camel_case_types)] #declaration #description));
            function.marker()
        };
        let bounds = outer
            .type_params()
            .map(|syn::TypeParam { ident, bounds, .. }| -> syn::WherePredicate { parse_quote!(#ident: #bounds) });
        spelled.sig.generics.make_where_clause().predicates.extend(bounds);
        twins.push(twin::of_method(&spelled.sig, &marker, &quote!(#self_type)));
    }
    let ((impl_generics, _, bounds), arguments) = (block.generics.split_for_impl(), generic_arguments(&block.generics));
    let implementation = hidden(quote! {
        pub struct Class;
        impl #impl_generics __z::InKernels<Class> for #self_type #bounds {}
        impl<#(#params),*> #name<#arguments> for #self_type where Self: __z::InKernels<Class> {
            #(#twins { __z::never_called() })*
        }
    });
    Ok(quote! {
        #items
        #[allow(non_snake_case, clippy::all)]
        pub trait #name<#(#params),*> { #(#twins;)* }
        #implementation
    })
}

/// `#[primitives]`, on the library's own `impl` or trait. In an `impl`, it takes the methods of `&self` that are `pub`
/// or start with two underscores. In a trait, a twin is in scope just where its method is.
pub fn own(item: TokenStream) -> Result<TokenStream> {
    let (mut item, mut markers) = (syn::parse2::<Item>(item)?, TokenStream::new());
    let mut twin = |signature: &Signature| {
        let marker = format_ident!("Primitive_{}", signature.ident);
        markers.extend(primitive(&marker, signature));
        twin::of_method(signature, &quote!(#marker), &quote!(Self))
    };
    match &mut item {
        Item::Impl(block) => {
            for member in block.items.clone() {
                let ImplItem::Fn(ImplItemFn { vis, sig, .. }) = member else { continue };
                let is_offered = matches!(vis, Visibility::Public(_)) || sig.ident.to_string().starts_with("__");
                if is_offered && sig.receiver().is_some_and(|receiver| receiver.reference.is_some()) {
                    let twin = twin(&sig);
                    block
                        .items
                        .push(parse_quote!(#[doc(hidden)] #[allow(non_snake_case, clippy::all)] #vis #twin { __z::never_called() }));
                }
            }
        }
        Item::Trait(block) => {
            for member in block.items.clone() {
                let TraitItem::Fn(TraitItemFn { mut sig, .. }) = member else { continue };
                if sig.receiver().is_some_and(|receiver| receiver.reference.is_none()) {
                    sig.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
                }
                let twin = twin(&sig);
                block.items.push(
                    parse_quote!(#[doc(hidden)] #[allow(non_snake_case, clippy::all)] #twin { __z::never_called() }),
                );
            }
        }
        other => return Err(Error::new_spanned(other, "`#[primitives]` goes on an `impl` or on a trait")),
    }
    Ok(quote!(#item #markers))
}
