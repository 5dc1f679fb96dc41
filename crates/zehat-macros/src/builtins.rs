//! The twins of the builtins. A builtin with a body is kernel code like any other; one without is a *primitive*, which
//! the translator knows by its family and its name.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, GenericParam, Ident, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, Result, Signature};
use syn::{Token, TraitItem, TraitItemFn, Visibility, parse_quote};

use crate::device::{Implementation, standard_twins};
use crate::function::{Function, Role, all_generics, generic_arguments, marker_struct};
use crate::rewrite::type_name;
use crate::{hidden, twin};

/// `#[builtins(Name)] impl` makes a trait of twins, `#[builtins] impl Trait` what a marked one has, and `#[builtins] fn`
/// a struct with a twin. The item itself is not emitted, since the standard library has it, so its body may call what
/// only kernels have.
pub fn standard(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options =
        Vec::from_iter(syn::parse::Parser::parse2(Punctuated::<Ident, Token![,]>::parse_terminated, options)?);
    match (syn::parse2(item)?, &options[..]) {
        (Item::Impl(block), [name]) => methods(name, &block, false),
        (Item::Impl(block), [name, flag]) if flag == "of_numbers" => methods(name, &block, true),
        (Item::Impl(block), []) => standard_twins(&Implementation::new(&block, Role::Builtin))
            .ok_or_else(|| Error::new_spanned(&block.self_ty, "name the trait of these twins")),
        (Item::Fn(function), []) => free_function(&function),
        (other, _) => Err(Error::new_spanned(other, "`#[builtins]` goes on a function or on an `impl`")),
    }
}

/// The name of a primitive, as a type.
fn primitive_name(marker: &Ident, family: &Ident, signature: &Signature) -> TokenStream {
    let (family, name) = (family.to_string(), signature.ident.to_string());
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, missing_debug_implementations)]
        pub struct #marker;
        impl __z::PrimitiveName for #marker {
            const NAME: [&'static str; 2] = [#family, #name];
        }
    }
}

/// The translator is told the type of the result only if it `is_typed`, which not every type allows.
fn primitive(marker: &Ident, signature: &Signature, is_typed: bool) -> TokenStream {
    let output = is_typed.then_some(&signature.output);
    quote!(__z::Primitive<#marker, fn(&()) #output>)
}

fn free_function(item: &ItemFn) -> Result<TokenStream> {
    let function = Function::parse(&[], &item.sig, &Default::default(), &item.block, Role::Builtin)?;
    let (name, declaration, description) = (&function.name, function.declaration(), function.description());
    let twins = twin::of_function(&item.sig, &function.marker(), &quote!(__z::takes::Nothing));
    let hidden = hidden(quote!(#declaration #description #twins));
    Ok(quote!(#[allow(non_camel_case_types)] pub struct #name {} #hidden))
}

fn attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

fn is_relaxed(bound: &syn::TypeParamBound) -> bool {
    matches!(bound, syn::TypeParamBound::Trait(bound) if matches!(bound.modifier, syn::TraitBoundModifier::Maybe(_)))
}

/// The `where` clause is for what the type itself needs.
///
/// A method with no body may have `#[typed]`, or `#[fact(..)]` with what stands for its callee.
fn methods(name: &Ident, block: &ItemImpl, of_numbers: bool) -> Result<TokenStream> {
    // The trait's parameters have no bounds, so that a bound may have it as a supertrait. Each twin has them instead.
    let (params, arguments): (Vec<_>, Vec<_>) = (block.generics.params.iter())
        .map(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                let relaxed = bounds.iter().filter(|bound| is_relaxed(bound));
                (quote!(#ident: #(#relaxed)*), ident.to_token_stream())
            }
            GenericParam::Const(param) => (param.to_token_stream(), param.ident.to_token_stream()),
            GenericParam::Lifetime(param) => (param.to_token_stream(), param.lifetime.to_token_stream()),
        })
        .unzip();
    let (self_type, mut items, mut twins) = (&block.self_ty, TokenStream::new(), Vec::new());
    for member in &block.items {
        let TraitItemFn { attrs, sig, default: body, .. } = syn::parse2(member.to_token_stream())?;
        let is_primitive = body.is_none();
        let body = body.unwrap_or_else(|| parse_quote!({}));
        let method = ImplItemFn { attrs: Vec::new(), vis: Visibility::Inherited, defaultness: None, sig, block: body };
        let (mut spelled, outer) = Implementation::new(block, Role::Builtin).spelled_out(&method)?;
        let marker_name = format_ident!("{name}_{}", method.sig.ident);
        let marker = if let Some(fact) = attribute(&attrs, "fact") {
            let (fact, generics) = (&fact.meta.require_list()?.tokens, all_generics(&outer, &spelled.sig.generics));
            let (declaration, arguments) =
                (marker_struct(quote!(#marker_name), &generics), generic_arguments(&generics));
            let (impl_generics, _, bounds) = generics.split_for_impl();
            let told = hidden(quote! {
                impl #impl_generics __z::DeviceFn for #marker_name<#arguments> #bounds { fn __fact() -> __z::Fact { #fact } }
            });
            items.extend(quote!(#[allow(non_camel_case_types)] #declaration #told));
            quote!(#marker_name<#arguments>)
        } else if is_primitive {
            items.extend(primitive_name(&marker_name, name, &method.sig));
            primitive(&marker_name, &spelled.sig, attribute(&attrs, "typed").is_some())
        } else {
            let function = Function::parse(&[], &spelled.sig, &outer, &spelled.block, Role::Builtin)?;
            let function = Function { marker_name, ..function };
            let (declaration, description) = (function.declaration(), hidden(function.description()));
            items.extend(quote!(#[allow(non_camel_case_types)] #declaration #description));
            function.marker()
        };
        let bounds = outer.type_params().map(|syn::TypeParam { ident, bounds, .. }| -> syn::WherePredicate {
            let bounds = bounds.iter().filter(|bound| !is_relaxed(bound));
            parse_quote!(#ident: #(#bounds)+*)
        });
        let needed = outer.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned());
        spelled.sig.generics.make_where_clause().predicates.extend(bounds.chain(needed));
        twins.push(twin::of_method(&spelled.sig, &marker, &quote!(#self_type), &quote!(Self)));
    }
    let (impl_generics, _, bounds) = block.generics.split_for_impl();
    let (signatures, bodies): (Vec<_>, Vec<_>) = twins.into_iter().map(|[signature, body]| (signature, body)).unzip();
    let implement = |ty: TokenStream| {
        let needed = bounds.iter().flat_map(|clause| &clause.predicates);
        quote!(impl<#(#params),*> #name<#(#arguments),*> for #ty where #(#needed,)* #self_type: __z::InKernels<Class> { #(#signatures #bodies)* })
    };
    let (own, first) =
        (implement(quote!(#self_type)), of_numbers.then(|| implement(quote!(__z::OwnFirst<#self_type>))));
    let implementation = hidden(quote! {
        pub struct Class;
        impl #impl_generics __z::InKernels<Class> for #self_type #bounds {}
        #own
        #first
    });
    Ok(quote! {
        #items
        #[allow(non_snake_case, clippy::all)]
        pub trait #name<#(#params),*> { #(#signatures;)* }
        #implementation
    })
}

/// `#[primitives]`, on the library's own `impl` or trait. In an `impl`, it takes the methods of `&self` that are `pub`
/// or start with two underscores. In a trait, a twin is in scope just where its method is.
pub fn own(item: TokenStream) -> Result<TokenStream> {
    let (mut item, mut markers) = (syn::parse2::<Item>(item)?, TokenStream::new());
    let mut twin = |family: &Ident, visibility: &Visibility, signature: &Signature| {
        let marker = format_ident!("Primitive_{}", signature.ident);
        markers.extend(primitive_name(&marker, family, signature));
        let [twin, body] =
            twin::of_method(signature, &primitive(&marker, signature, true), &quote!(Self), &quote!(Self));
        quote!(#[doc(hidden)] #[allow(non_snake_case, clippy::all)] #visibility #twin #body)
    };
    match &mut item {
        Item::Impl(block) => {
            let family =
                type_name(&block.self_ty).cloned().ok_or_else(|| Error::new_spanned(&block.self_ty, "name a type"))?;
            for member in block.items.clone() {
                let ImplItem::Fn(ImplItemFn { vis, sig, .. }) = member else { continue };
                let is_offered = matches!(vis, Visibility::Public(_)) || sig.ident.to_string().starts_with("__");
                if is_offered && sig.receiver().is_some_and(|receiver| receiver.reference.is_some()) {
                    block.items.push(ImplItem::Verbatim(twin(&family, &vis, &sig)));
                }
            }
        }
        Item::Trait(block) => {
            for member in block.items.clone() {
                let TraitItem::Fn(TraitItemFn { mut sig, .. }) = member else { continue };
                if sig.receiver().is_some_and(|receiver| receiver.reference.is_none()) {
                    sig.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
                }
                block.items.push(TraitItem::Verbatim(twin(&block.ident, &Visibility::Inherited, &sig)));
            }
        }
        other => return Err(Error::new_spanned(other, "`#[primitives]` goes on an `impl` or on a trait")),
    }
    Ok(quote!(#item #markers))
}
