//! Free functions. A braced struct may share a function's name, so one `use` imports both.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, Result};

use crate::function::{Content, Function, Role};
use crate::{hidden, twin, witness};

pub fn twins(item: &ItemFn) -> Result<TokenStream> {
    let (visibility, name) = (&item.vis, &item.sig.ident);
    let mut function = Function::parse(&item.attrs, &item.sig, &Default::default(), &item.block, Role::Helper)?;
    refuse_self_call(&mut function);
    let (declaration, description) = (function.declaration(), function.description());
    let twins = twin::of_function(&item.sig, &function.marker(), &quote!(__z::takes::Beside<#name>));

    // rustc refuses constants that depend on each other, which turns mutual recursion into a compile error.
    let acyclic = format_ident!("KERNELS_CANNOT_RECURSE_USE_A_LOOP", span = name.span());
    let callees = witness::by_scope(&function.body, &function.body.helpers, |helpers| {
        let member = |path: &syn::Path| quote_spanned!(path.span()=> KERNELS_CANNOT_RECURSE_USE_A_LOOP);
        let helpers = helpers.into_iter().map(|(_, path)| witness::beside(path, member(path)));
        quote!({ #(#helpers;)* })
    });
    let callees = witness::with_outermost_items(&function.body, quote!(#(#callees;)*));
    let depends = quote_spanned!(name.span()=> pub const #acyclic: () = { #callees };);
    let hidden = hidden(quote! {
        #declaration
        #description
        #twins
        impl #name { #depends }
        const _: () = #name::#acyclic;
    });
    let shape =
        if twin::has_unnamed_types(&item.sig) { quote!(<Unnamed = ()> { _unnamed: Unnamed }) } else { quote!({}) };
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #visibility struct #name #shape
        #hidden
    })
}

fn refuse_self_call(Function { name, body, content, .. }: &mut Function) {
    if let Some((_, path)) = body.helpers.iter().find(|(scope, path)| scope.0 == 0 && path.is_ident(name)) {
        let message = "kernels cannot recurse; use a loop, with an array as its stack";
        *content = Content::Refused(Error::new_spanned(path, message));
        body.helpers.clear();
    }
}
