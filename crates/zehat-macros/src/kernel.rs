//! `#[kernel]`: the function that makes a launch.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, GenericParam, Ident, ItemFn, Pat, Result, ReturnType, Type, parse_quote};

use crate::conditional::{Disabled, is_enabled_item};
use crate::function::{Function, Role, generic_arguments};
use crate::rewrite::{anonymous_lifetimes, mentions, slice_element, strip_hints, take_attribute, type_name, ungroup};
use crate::syntax::is_primitive;
use crate::{hidden, zehat};

#[derive(Default)]
struct Options {
    local: Vec<syn::Expr>,
    sub_group: Vec<syn::Expr>,
    fast_math: bool,
    large_registers: bool,
}

impl Options {
    fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            match meta.path.get_ident().map(Ident::to_string).unwrap_or_default().as_str() {
                "local" => match meta.value()?.parse()? {
                    syn::Expr::Array(sizes) if (1..=3).contains(&sizes.elems.len()) => {
                        options.local = Vec::from_iter(sizes.elems)
                    }
                    other => {
                        return Err(Error::new_spanned(other, "give one to three sizes, as in `local = [16, 16]`"));
                    }
                },
                "sub_group" => options.sub_group = vec![meta.value()?.parse()?],
                "fast_math" => options.fast_math = true,
                "large_registers" => options.large_registers = true,
                _ => {
                    return Err(meta
                        .error("the options are `local = [..]`, `sub_group = N`, `fast_math` and `large_registers`"));
                }
            }
            Ok(())
        });
        syn::parse::Parser::parse2(parser, tokens)?;
        Ok(options)
    }
}

/// One parameter of the launch function.
struct Binding {
    declaration: TokenStream,
    bind: TokenStream,
}

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut item: ItemFn =
        syn::parse2(item).map_err(|error| Error::new(error.span(), "`#[kernel]` goes on a function"))?;
    if !is_enabled_item(&item.clone().into()) {
        return Ok(TokenStream::new());
    }
    Disabled.visit_item_fn_mut(&mut item);
    let (mut bindings, mut specialized) = (Vec::new(), Vec::new());
    for (position, input) in item.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(param) = input else {
            return Err(Error::new_spanned(input, "a kernel is a free function; pass `self` as an ordinary parameter"));
        };
        specialized.push(take_attribute(&mut param.attrs, "specialize"));
        let name = match &*param.pat {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument_{position}"),
        };
        bindings.extend(binding(&name, &param.ty, &item.sig.generics));
    }

    let definition = Options::parse(options).and_then(|options| definition(&item, &options, &specialized, &bindings));
    let definition = definition.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error __z::refused_launch())
    });

    let is_for_callers =
        |attribute: &syn::Attribute| ["doc", "deprecated"].iter().any(|name| attribute.path().is_ident(name));
    let public: Vec<_> = item.attrs.extract_if(.., |attribute| is_for_callers(attribute)).collect();
    let (visibility, zehat) = (std::mem::replace(&mut item.vis, syn::Visibility::Inherited), zehat());
    let mut generics = item.sig.generics.clone();
    generics.params = generics.params.into_iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect();
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
    crate::bounds::add_to(&mut generics);
    let (name, unsafety, bounds) = (item.sig.ident.clone(), item.sig.unsafety, &generics.where_clause);
    let declarations = bindings.iter().map(|binding| &binding.declaration);
    let mut item = item.into();
    strip_hints(&mut item);
    Ok(quote! {
        #[allow(dead_code, clippy::too_many_arguments)]
        const _: () = { #item };

        #(#public)*
        #[must_use = "a launch does nothing until it is given to `cc.dispatch`"]
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::multiple_bound_locations)]
        #visibility #unsafety fn #name #generics(#(#declarations),*) -> impl #zehat::Launch #bounds {
            use #zehat::__private as __z;
            #definition
        }
    })
}

fn definition(item: &ItemFn, options: &Options, specialized: &[bool], bindings: &[Binding]) -> Result<TokenStream> {
    if let ReturnType::Type(_, ty) = &item.sig.output {
        return Err(Error::new_spanned(ty, "a kernel returns nothing; write its results to a `&mut [T]` parameter"));
    }
    let function = Function::parse(&[], &item.sig, &Default::default(), &item.block, Role::Kernel)?;
    let checks = function.body.params.iter().map(|param| check_parameter(&param.ty)).collect::<Result<Vec<_>>>()?;
    let Options { local, sub_group, fast_math, large_registers } = options;
    let (items, marker) = ([function.declaration(), function.description()], function.marker());
    let (impl_generics, _, bounds) = function.generics.split_for_impl();
    let (name, arguments) = (function.name.unraw().to_string(), generic_arguments(&function.generics));
    // The marker is declared in a scope of its own, so the launch reaches it through this trait.
    let hidden = hidden(quote! {
        #(#items)*
        impl #impl_generics __z::KernelFn for __Kernel<#arguments> #bounds {
            type Body = #marker;
            const NAME: &'static str = #name;
            const OPTIONS: __z::KernelOptions = __z::KernelOptions {
                local: &[#(#local),*],
                sub_group: &[#(#sub_group),*],
                fast_math: #fast_math,
                large_registers: #large_registers,
                specialized: &[#(#specialized),*],
            };
        }
    });
    let declaration = crate::function::marker_struct(quote!(__Kernel), &function.generics);
    let (binds, sink) = (bindings.iter().map(|binding| &binding.bind), sink());
    Ok(quote! {
        #declaration
        #hidden
        #(#checks)*
        let bind = move |#sink: &mut __z::Arguments<'_>| { #(#binds)* };
        // SAFETY: the model and the bindings come from one signature.
        unsafe { __z::launch(__z::definition::<__Kernel<#arguments>>(), bind) }
    })
}

fn is_context(ty: &Type) -> bool {
    matches!(ungroup(ty), Type::Reference(to) if type_name(&to.elem).is_some_and(|name| name == "KernelContext"))
}

/// Reports a parameter that no launch could give, at the kernel and not at each attempt to launch it.
fn check_parameter(ty: &Type) -> Result<TokenStream> {
    match (slice_element(ty), ungroup(ty)) {
        (Some((element, _)), _) => {
            let checked = anonymous_lifetimes(element);
            Ok(quote!(__z::require_element::<#checked>();))
        }
        (None, Type::Reference(_)) if !is_context(ty) => {
            let message = "a kernel takes each buffer as a slice, `&[T]` or `&mut [T]`, and all else by value";
            Err(Error::new_spanned(ty, message))
        }
        (None, Type::Reference(to)) => {
            let (zehat, named) = (zehat(), &to.elem);
            Ok(quote_spanned!(named.span()=> let _: __z::Slot<#zehat::KernelContext> = [] as __z::Slot<#named>;))
        }
        _ => Ok(TokenStream::new()),
    }
}

fn sink() -> Ident {
    Ident::new("arguments", Span::mixed_site())
}

/// How the launch takes a parameter. The context is not given by the caller.
fn binding(name: &Ident, ty: &Type, generics: &syn::Generics) -> Option<Binding> {
    if is_context(ty) {
        return None;
    }
    let (zehat, span, ty) = (zehat(), ty.span(), anonymous_lifetimes(ty));
    let is_number =
        |name: &Ident| is_primitive(&name.to_string()) || generics.type_params().any(|param| param.ident == *name);
    let (prefix, bound) = match slice_element(&ty) {
        // A real `&mut`, so that callers who hold one get Rust's automatic reborrow.
        Some((element, true)) => (quote!(&mut), quote_spanned!(span=> BindSliceMut::<#element>)),
        Some((element, false)) => (quote!(), quote_spanned!(span=> BindSlice::<#element>)),
        None if type_name(&ty).is_some_and(is_number) => (quote!(), quote_spanned!(span=> BindNumber::<#ty>)),
        // Only in a function pointer may a bound leave out the lifetime of a type such as `Image<'_>`.
        None => (quote!(), quote_spanned!(span=> BindValue::<fn(#ty)>)),
    };
    // The bound above goes through `Element::Data`, from which rustc cannot infer a type parameter.
    let infers = slice_element(&ty).filter(|&(element, mutable)| {
        let mentions = |word: &str| mentions(quote!(#element), word);
        mutable && !mentions("Atomic") && generics.type_params().any(|param| mentions(&param.ident.to_string()))
    });
    let bound_too = infers.map(|(element, _)| quote_spanned!(span=> + #zehat::AsViewMut<#element>));
    let given = quote!(impl #zehat::__private::#bound #bound_too);
    let (given, sink) = (if bound_too.is_some() { quote!((#given)) } else { given }, sink());
    Some(Binding { declaration: quote!(#name: #prefix #given), bind: quote!(__z::#bound::bind(#name, #sink);) })
}
