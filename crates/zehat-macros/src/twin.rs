//! Twins: functions with the signature of one that kernels may call, which a witness calls in its place. So rustc
//! dereferences the receiver and infers the generics, and the twin's last parameter hands over what it found.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ReturnType, Signature, Type};

use crate::rewrite::ungroup;
use crate::witness::{function_twin_name, twin_name};

fn parameters(signature: &Signature) -> Vec<&Type> {
    let inputs = signature.inputs.iter();
    inputs.filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None }).collect()
}

/// Only in a function pointer can a parameter have a type whose lifetimes are elided, as the result's may be.
fn call_slot(marker: &TokenStream, subject: &TokenStream, output: &ReturnType) -> TokenStream {
    quote!(__z::Slot<__z::Call<#marker, #subject, fn(&()) #output>>)
}

/// The signature of a method's twin. `own` is the type that the method is of.
pub fn of_method(signature: &Signature, marker: &TokenStream, own: &TokenStream) -> TokenStream {
    let Signature { ident, generics, output, .. } = signature;
    let (receiver, takes) = match signature.receiver().map(|receiver| ungroup(&receiver.ty)) {
        None => (None, quote!(__z::takes::Nothing)),
        Some(Type::Reference(syn::TypeReference { lifetime, mutability: None, .. })) => {
            (Some(quote!(&#lifetime self,)), quote!(__z::takes::Shared<#own>))
        }
        Some(Type::Reference(syn::TypeReference { lifetime, .. })) => {
            (Some(quote!(&#lifetime mut self,)), quote!(__z::takes::Mutable<#own>))
        }
        Some(_) => (Some(quote!(self,)), quote!(__z::takes::Value<#own>)),
    };
    let (name, params, bounds) = (twin_name(ident, ident.span()), parameters(signature), &generics.where_clause);
    let call = call_slot(marker, &takes, output);
    quote!(fn #name #generics(#receiver #(_: #params,)* _: #call) #output #bounds)
}

/// A free function's twin. It also takes the function itself, which then gets the same generics.
pub fn of_function(signature: &Signature, marker: &TokenStream, subject: &TokenStream) -> TokenStream {
    let Signature { ident, generics, output, abi, .. } = signature;
    let (params, bounds) = (parameters(signature), generics.where_clause.to_token_stream());
    let (name, call) = (function_twin_name(params.len(), ident.span()), call_slot(marker, subject, output));
    quote! {
        pub fn #name #generics(#(_: #params,)* _: unsafe #abi fn(#(#params),*) #output, _: #call) #output #bounds {
            __z::never_called()
        }
    }
}
