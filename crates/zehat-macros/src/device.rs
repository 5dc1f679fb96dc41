//! `#[device]`: the twins through which a witness finds a helper, a method or an operator.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, GenericArgument, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, PathArguments, Result, Type};

use crate::conditional::{Disabled, is_enabled_item};
use crate::function::{Function, generic_arguments};
use crate::rewrite::{replace_self, strip_hints, type_name, ungroup};
use crate::syntax::is_primitive;
use crate::{hidden, twin, witness};

const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[device]` takes no options"));
    }
    let mut item: Item = syn::parse2(item)?;
    if !is_enabled_item(&item) {
        return Ok(TokenStream::new());
    }
    Disabled.visit_item_mut(&mut item);
    let twins = match &mut item {
        Item::Fn(function) => {
            let twins = free_function(function);
            strip_hints(&mut function.block);
            twins
        }
        Item::Impl(block) => {
            let twins = methods(block);
            for member in &mut block.items {
                if let ImplItem::Fn(method) = member {
                    strip_hints(&mut method.block);
                }
            }
            twins
        }
        Item::Struct(_) | Item::Enum(_) => return Err(Error::new(item.span(), "a type takes `#[derive(DeviceType)]`")),
        _ => return Err(Error::new(item.span(), "`#[device]` goes on a function or on an `impl`")),
    };
    Ok(quote!(#item #twins))
}

/// A braced struct may share a function's name, so one `use` imports both.
fn free_function(item: &ItemFn) -> TokenStream {
    let (visibility, name) = (&item.vis, &item.sig.ident);
    let zehat = crate::zehat();
    let function =
        match Function::parse(&item.attrs, &item.sig, &Default::default(), &item.block, false).and_then(no_self_call) {
            Ok(function) => function,
            Err(error) => {
                let error = error.into_compile_error();
                return quote!(#error #[allow(warnings)] #visibility type #name = #zehat::__private::Refused;);
            }
        };
    let (declaration, description) = (function.declaration(), function.description());
    let twin = twin::of_function(&item.sig, &function.marker(), &quote!(#name));

    // rustc refuses constants that depend on each other, which turns mutual recursion into a compile error.
    let acyclic = format_ident!("KERNELS_CANNOT_RECURSE_USE_A_LOOP", span = name.span());
    let callees = witness::by_scope(&function.body, &function.body.helpers, |helpers| {
        let member = |path: &syn::Path| quote_spanned!(path.span()=> KERNELS_CANNOT_RECURSE_USE_A_LOOP);
        let helpers = helpers.into_iter().map(|(_, path)| witness::beside(path, member(path)));
        quote!({ #(#helpers;)* })
    });
    let depends = quote_spanned!(name.span()=> pub const #acyclic: () = { #(#callees;)* };);
    let hidden = hidden(quote! {
        #declaration
        #description
        impl #name { #depends #twin }
        const _: () = #name::#acyclic;
    });
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #visibility struct #name {}
        #hidden
    }
}

fn no_self_call(function: Function) -> Result<Function> {
    match function.body.helpers.iter().find(|(scope, path)| scope.0 == 0 && path.is_ident(&function.name)) {
        Some((_, path)) => {
            Err(Error::new_spanned(path, "kernels cannot recurse; use a loop, with an array as its stack"))
        }
        None => Ok(function),
    }
}

fn methods(block: &ItemImpl) -> TokenStream {
    let associated: Vec<_> = (block.items.iter())
        .filter_map(
            |member| if let ImplItem::Type(ty) = member { Some((ty.ident.clone(), ty.ty.clone())) } else { None },
        )
        .collect();
    let twins = block.items.iter().filter_map(|member| {
        let ImplItem::Fn(method) = member else { return None };
        Some(hidden(method_twins(block, method, &associated).unwrap_or_else(Error::into_compile_error)))
    });
    twins.collect()
}

/// The method and the generics of its `impl`, as they read outside that.
pub fn spelled_out(
    block: &ItemImpl,
    method: &ImplItemFn,
    associated: &[(syn::Ident, Type)],
) -> Result<(ImplItemFn, syn::Generics)> {
    let spell_out = |tokens: TokenStream| replace_self(tokens, &block.self_ty, associated);
    let mut method: ImplItemFn = syn::parse2(spell_out(method.to_token_stream()))?;
    if let Some(FnArg::Receiver(receiver)) = method.sig.inputs.first_mut() {
        receiver.ty = syn::parse2(spell_out(receiver.ty.to_token_stream()))?;
    }
    let mut outer: syn::Generics = syn::parse2(spell_out(block.generics.to_token_stream()))?;
    outer.where_clause = syn::parse2(spell_out(block.generics.where_clause.to_token_stream()))?;
    Ok((method, outer))
}

fn method_twins(block: &ItemImpl, original: &ImplItemFn, associated: &[(syn::Ident, Type)]) -> Result<TokenStream> {
    let (self_type, name) = (&*block.self_ty, &original.sig.ident);
    let implemented = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
    let trait_name = implemented.map(|segment| segment.ident.to_string()).unwrap_or_default();
    let module = match trait_name.as_str() {
        // The host evaluates `default()`.
        "Default" if name == "default" => return Ok(TokenStream::new()),
        "PartialOrd" | "Ord" | "Deref" | "DerefMut" | "Drop" | "Iterator" | "IntoIterator" => {
            let message = format!("kernels cannot use a `{trait_name}` of yours; write an ordinary method instead");
            return Err(Error::new_spanned(implemented, message));
        }
        "PartialEq" => Some(quote!(cmp)),
        "From" => Some(quote!(convert)),
        "Clone" if name == "clone" => Some(quote!(clone)),
        "Neg" | "Not" | "Index" | "IndexMut" => Some(quote!(ops)),
        name => OPERATORS.contains(&name.strip_suffix("Assign").unwrap_or(name)).then(|| quote!(ops)),
    };
    match ungroup(self_type) {
        _ if module.is_some() => {}
        // With no twin, a call of it is an error.
        Type::Reference(_) => return Ok(TokenStream::new()),
        _ if type_name(self_type).is_some_and(|name| !is_primitive(&name.to_string())) => {}
        _ => {
            let message =
                "kernels cannot call methods of yours on a number or an array; write a `#[device] fn` instead";
            return Err(Error::new_spanned(self_type, message));
        }
    }

    let (method, outer) = spelled_out(block, original, associated)?;
    let function = Function::parse(&method.attrs, &method.sig, &outer, &method.block, false)?;
    let (declaration, description, marker) = (function.declaration(), function.description(), function.marker());
    let lookup = match module.zip(implemented) {
        Some((module, segment)) => operator_lookup(block, &function, &module, segment, associated),
        None => {
            let signature = replace_self(original.sig.to_token_stream(), &syn::parse_quote!(Self), associated);
            let twin = twin::of_method(&syn::parse2(signature)?, &marker, &quote!(Self));
            let visibility = if implemented.is_some() { quote!(pub) } else { original.vis.to_token_stream() };
            let (impl_generics, _, bounds) = block.generics.split_for_impl();
            let own = generic_arguments(&method.sig.generics);
            let unshadowed = is_trait_method(
                block,
                &function,
                &quote_spanned!(name.span()=> <#self_type>::#name::<#own>),
                None,
                associated,
            );
            quote! {
                impl #impl_generics #self_type #bounds { #[doc(hidden)] #visibility #twin { __z::never_called() } }
                #unshadowed
            }
        }
    };
    Ok(quote!(#declaration #description #lookup))
}

/// Compiles only if the `impl` is of a trait whose method is what `found` names. `also` is checked with it.
fn is_trait_method(
    block: &ItemImpl,
    function: &Function,
    found: &TokenStream,
    also: Option<TokenStream>,
    associated: &[(syn::Ident, Type)],
) -> Option<TokenStream> {
    let ((_, path, _), self_type, name) = (block.trait_.as_ref()?, &block.self_ty, &function.name);
    let (implemented, mut imported) = (replace_self(path.to_token_stream(), self_type, associated), path.clone());
    imported.segments.last_mut()?.arguments = PathArguments::None;
    let own = function.generics.params.iter().skip(block.generics.params.len()).cloned().collect();
    let own = generic_arguments(&syn::Generics { params: own, ..Default::default() });
    let (impl_generics, _, bounds) = function.generics.split_for_impl();
    let same = quote_spanned!(name.span()=> __z::same(<#self_type as #implemented>::#name::<#own>, #found););
    Some(quote!(fn __confirm #impl_generics(_: &#self_type) #bounds { use #imported as _; return; #same #also }))
}

/// Operators are found by the types of their operands, since a type has at most one `impl` for each.
fn operator_lookup(
    block: &ItemImpl,
    function: &Function,
    module: &TokenStream,
    implemented: &syn::PathSegment,
    associated: &[(syn::Ident, Type)],
) -> TokenStream {
    let (self_type, name, marker) = (&block.self_ty, &function.name, function.marker());
    let right = match &implemented.arguments {
        PathArguments::AngleBracketed(arguments) => match arguments.args.first() {
            Some(GenericArgument::Type(ty)) => Some(replace_self(ty.to_token_stream(), self_type, associated)),
            _ => None,
        },
        _ => None,
    };
    let (operator, given) = (&implemented.ident, right.iter());
    let standard = quote_spanned!(name.span()=> <#self_type as ::core::#module::#operator<#(#given)*>>::#name);
    let right = right.unwrap_or_else(|| self_type.to_token_stream());
    // An inherent `into` would be called in place of this.
    let converts = (operator == "From").then(|| {
        quote_spanned!(name.span()=> __z::same(<#right as ::core::convert::Into<#self_type>>::into, <#right>::into);)
    });
    let confirmation = is_trait_method(block, function, &standard, converts, associated);

    let (impl_generics, _, bounds) = function.generics.split_for_impl();
    let has_ne = block.items.iter().any(|member| matches!(member, ImplItem::Fn(method) if method.sig.ident == "ne"));
    let operators = match name.to_string().as_str() {
        "clone" => {
            return quote! {
                #confirmation
                impl #impl_generics __z::Clones for #self_type #bounds {
                    fn cloning() -> __z::Cloning { __z::Cloning::Call(<#marker as __z::DeviceFn>::describe) }
                }
            };
        }
        "eq" if has_ne => vec![quote!(Eq)],
        "eq" => vec![quote!(Eq), quote!(Ne)],
        "ne" => vec![quote!(Ne)],
        _ => vec![quote!(#operator)],
    };
    let lookups = operators.iter().map(|operator| {
        quote! {
            #[diagnostic::do_not_recommend]
            impl #impl_generics __z::Operator<__z::op::#operator, #right> for #self_type #bounds { type Callee = #marker; }
        }
    });
    quote!(#confirmation #(#lookups)*)
}
