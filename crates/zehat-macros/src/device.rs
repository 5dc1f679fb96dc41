//! `#[device]`: the twins through which a witness finds a helper, a method or an operator.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericArgument, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, PathArguments, Result, Type};

use crate::function::{Function, generic_arguments, marker_struct};
use crate::rewrite::{mentions, replace_self, strip_hints, type_name};
use crate::syntax::{is_builtin_method, is_primitive, method_key};
use crate::{hidden, witness};

const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[device]` takes no options"));
    }
    let mut item: Item = syn::parse2(item)?;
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
        match Function::parse(&item.attrs, &item.sig, &Default::default(), &item.block).and_then(no_self_call) {
            Ok(function) => function,
            Err(error) => {
                let error = error.into_compile_error();
                return quote!(#error #[allow(warnings)] #visibility type #name = #zehat::__private::Refused;);
            }
        };
    let twin = witness::twin_name(item.sig.inputs.len(), name.span());
    let (generics, bounds, output) = (&item.sig.generics, &item.sig.generics.where_clause, &item.sig.output);
    let (marker, items, params) =
        (function.marker(), function.items(), function.body.params.iter().map(|param| &param.ty));

    // rustc refuses constants that depend on each other, which turns mutual recursion into a compile error.
    let acyclic = format_ident!("KERNELS_CANNOT_RECURSE_USE_A_LOOP", span = name.span());
    let callees = function.body.helpers.iter().enumerate().map(|(index, path)| {
        let helper = witness::helper_name(index, path.span());
        quote_spanned!(path.span()=> #helper::KERNELS_CANNOT_RECURSE_USE_A_LOOP;)
    });
    let callees = witness::with_helpers(&function.body, quote!(#(#callees)*));
    let depends = quote_spanned!(name.span()=> pub const #acyclic: () = { #callees };);
    let hidden = hidden(quote! {
        #items
        impl #name {
            #depends
            pub fn #twin #generics(_: __z::Slot<#marker>, #(_: #params),*) #output #bounds {
                __z::never_called()
            }
        }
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
    match function.body.helpers.iter().find(|path| path.is_ident(&function.name)) {
        Some(path) => Err(Error::new_spanned(path, "kernels cannot recurse; use a loop, with an array as its stack")),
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
        let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let twins = method_twins(block, method, &associated).unwrap_or_else(Error::into_compile_error);
        let twins = hidden(twins);
        Some(quote!(#(#conditions)* #twins))
    });
    twins.collect()
}

fn method_twins(block: &ItemImpl, method: &ImplItemFn, associated: &[(syn::Ident, Type)]) -> Result<TokenStream> {
    let self_type = &*block.self_ty;
    let spell_out = |tokens: TokenStream| replace_self(tokens, self_type, associated);
    let mut method: ImplItemFn = syn::parse2(spell_out(method.to_token_stream()))?;
    if let Some(FnArg::Receiver(receiver)) = method.sig.inputs.first_mut() {
        receiver.ty = syn::parse2(spell_out(receiver.ty.to_token_stream()))?;
    }
    let mut outer: syn::Generics = syn::parse2(spell_out(block.generics.to_token_stream()))?;
    outer.where_clause = syn::parse2(spell_out(block.generics.where_clause.to_token_stream()))?;

    let implemented = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
    let trait_name = implemented.map(|segment| segment.ident.to_string()).unwrap_or_default();
    let is_operator = match trait_name.as_str() {
        // The host evaluates `default()`.
        "Default" => return Ok(TokenStream::new()),
        "PartialEq" if method.sig.ident == "ne" => return Ok(TokenStream::new()),
        "PartialEq" | "Neg" | "Not" | "From" | "Index" | "IndexMut" => true,
        "PartialOrd" | "Ord" | "Deref" | "DerefMut" | "Drop" | "Iterator" | "IntoIterator" => {
            let message = format!("kernels cannot use a `{trait_name}` of yours; write an ordinary method instead");
            return Err(Error::new_spanned(implemented, message));
        }
        name => OPERATORS.contains(&name.strip_suffix("Assign").unwrap_or(name)),
    };

    if !is_operator && type_name(self_type).is_some_and(|name| is_primitive(&name.to_string())) {
        let message = "kernels cannot call methods of yours on a number; write a `#[device] fn` instead";
        return Err(Error::new_spanned(self_type, message));
    }

    let function = Function::parse(&method.attrs, &method.sig, &outer, &method.block)?;
    let lookup = match implemented.filter(|_| is_operator) {
        Some(segment) => {
            let right = match &segment.arguments {
                PathArguments::AngleBracketed(arguments) => match arguments.args.first() {
                    Some(GenericArgument::Type(ty)) => spell_out(ty.to_token_stream()),
                    _ => self_type.to_token_stream(),
                },
                _ => self_type.to_token_stream(),
            };
            let (operator, marker) = (&segment.ident, function.marker());
            let (impl_generics, _, bounds) = function.generics.split_for_impl();
            quote! {
                #[diagnostic::do_not_recommend]
                impl #impl_generics __z::Operator<__z::op::#operator, #right> for #self_type #bounds {
                    type Callee = #marker;
                }
            }
        }
        None => named_lookups(&function, &method, &outer, self_type)?,
    };
    let items = function.items();
    Ok(quote!(#items #lookup))
}

/// A carrier type whose `function` and `method` have the signature with and without the receiver.
fn named_lookups(
    function: &Function,
    method: &ImplItemFn,
    outer: &syn::Generics,
    self_type: &Type,
) -> Result<TokenStream> {
    let (key, marker) = (method_key(&function.name), function.marker());
    let (declaration, arguments) = (marker_struct(quote!(__Carrier), outer), generic_arguments(outer));
    let (impl_generics, _, outer_bounds) = outer.split_for_impl();
    let (generics, bounds, output) = (&method.sig.generics, &method.sig.generics.where_clause, &method.sig.output);
    let params: Vec<_> = function.body.params.iter().map(|param| &param.ty).collect();
    let twin = |name: TokenStream, params: &[&Type]| quote!(pub fn #name #generics(&self, _: __z::Slot<#marker>, #(_: #params),*) #output #bounds { __z::never_called() });
    let has_receiver = method.sig.receiver().is_some();
    let (as_function, as_method) =
        (twin(quote!(function), &params), has_receiver.then(|| twin(quote!(method), &params[1..])));
    let shares_builtin_name = has_receiver && is_builtin_method(&function.name.to_string());
    let by_output = shares_builtin_name.then(|| builtin_name_lookup(function, method, self_type)).transpose()?;
    Ok(quote! {
        #declaration
        #[diagnostic::do_not_recommend]
        impl #impl_generics __z::UserMethod<#key> for #self_type #outer_bounds {
            type Carrier = __Carrier<#arguments>;
        }
        impl #impl_generics __Carrier<#arguments> #outer_bounds { #as_function #as_method }
        #by_output
    })
}

/// The witness keeps the real call of a method named like a builtin, so only the result can tell its generics.
fn builtin_name_lookup(function: &Function, method: &ImplItemFn, self_type: &Type) -> Result<TokenStream> {
    let own = &method.sig.generics;
    let names: Vec<_> =
        own.type_params().map(|param| &param.ident).chain(own.const_params().map(|param| &param.ident)).collect();
    let (mut generics, mut output) = (function.generics.clone(), function.body.output.to_token_stream());
    if names.is_empty() {
        generics.params.push(syn::parse_quote!(__Output));
        output = quote!(__Output);
    } else if let Some(name) = names.iter().find(|name| !mentions(output.clone(), &name.to_string())) {
        let method = &function.name;
        let message =
            format!("`{method}` is also a builtin method, so `{name}` must appear in its result; rename the method");
        return Err(Error::new(name.span(), message));
    }
    let (key, marker, (impl_generics, _, bounds)) =
        (method_key(&function.name), function.marker(), generics.split_for_impl());
    Ok(quote! {
        #[diagnostic::do_not_recommend]
        impl #impl_generics __z::Method<#key, #output> for #self_type #bounds { type Callee = #marker; }
    })
}
