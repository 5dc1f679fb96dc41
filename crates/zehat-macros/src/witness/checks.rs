//! Dead code that compiles only if the parser took each name and each coercion as rustc does.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::{by_scope, distinct};
use crate::describe::member_key;
use crate::syntax::*;

pub fn all(body: &Body) -> TokenStream {
    let groups = by_scope(body, &body.checks, |checks| {
        let (methods, others) = (methods(&checks), checks.iter().map(|(_, check)| single(body, check)));
        quote!({ #(#others)* #methods })
    });
    quote!(#(#groups;)*)
}

/// Rust calls the first method of a name that it meets on its way from the receiver, and that may be one with no twin.
/// So each type that is passed on the way to the twin is asked for the name, while a trait offers it on every type. If
/// anything else has it there, the call is ambiguous or has the wrong type.
fn methods(checks: &[(usize, &Check)]) -> TokenStream {
    let calls = Vec::from_iter(checks.iter().filter_map(|(_, check)| match check {
        Check::Method { name, receiver, call, passed } => Some((name, *receiver, *call, *passed)),
        _ => None,
    }));
    if calls.is_empty() {
        return TokenStream::new();
    }
    let (mut on_levels, mut on_steps) = (TokenStream::new(), TokenStream::new());
    for &(name, receiver, call, passed) in &calls {
        let (span, way) = (name.span(), private_ident("__way", name.span()));
        let [receiver, call, passed] = [receiver, call, passed].map(|slot| slot.ident(span));
        on_levels.extend(quote_spanned! {span=> {
            let #way = __z::is(#passed, __z::way::<__Nothing, _, _, _, _>(#receiver, #call).passed());
            __z::vacant((#way.0.#name(), #way.1.#name(), #way.2.#name()));
        }});
        on_steps.extend(quote_spanned! {span=> {
            let #way = __z::any(#passed);
            __z::vacant((#way.3.#name(), #way.4.#name()));
        }});
    }
    let names = distinct(calls.iter().map(|call| call.0));
    let names = Vec::from_iter(names.into_iter().map(|mut name| {
        name.set_span(Span::call_site());
        name
    }));
    let offer = |receiver: TokenStream| quote!(#(fn #names(#receiver) -> __z::Vacant { __z::never_called() })*);
    let (by_value, by_mutable) = (offer(quote!(self)), offer(quote!(&mut self)));
    quote! {
        use __z::ThroughDeref as _;
        struct __Nothing;
        impl __Nothing { #by_value }
        {
            trait KernelsCannotCallTheOtherCandidate { #by_mutable }
            impl<__T> KernelsCannotCallTheOtherCandidate for __T {}
            #on_levels
        }
        {
            trait KernelsCannotCallTheOtherCandidate: ::core::marker::Sized { #by_value }
            impl<__T> KernelsCannotCallTheOtherCandidate for __T {}
            #on_steps
        }
    }
}

/// The translator tells the variants of a `Result` apart by their names.
fn constructor(Constructor { path, is_braced }: &Constructor, ty: &TokenStream) -> TokenStream {
    match path.segments.last().map(|last| &last.ident) {
        _ if *is_braced => quote_spanned!(path.span()=> __z::require::braced(#ty);),
        Some(name) if name == "Ok" || name == "Err" => {
            let confirm = Ident::new(&name.to_string().to_lowercase(), path.span());
            quote_spanned! {path.span()=> {
                use __z::require::NoResult as _;
                __z::require::Variant(#ty).#confirm(::core::result::Result::#name, #path);
            }}
        }
        _ => quote_spanned!(path.span()=> __z::require::constructor(#ty);),
    }
}

fn single(body: &Body, check: &Check) -> TokenStream {
    match check {
        Check::Method { .. } => TokenStream::new(),
        Check::Types { requirement, slots, span } => {
            let (requirement, slots) = (Ident::new(requirement, *span), slots.iter().map(|slot| slot.argument(*span)));
            quote_spanned!(*span=> __z::require::#requirement(#(#slots),*);)
        }
        Check::Contains { ends, limits, span } => {
            let [start, end] = ends.map(|end| end.map(|end| end.ident(*span)).map(|end| quote!(__z::any(#end))));
            quote_spanned! {*span=> {
                trait KernelsCannotCallTheOtherCandidate: ::core::marker::Sized {
                    fn contains(self) {}
                }
                impl<__T> KernelsCannotCallTheOtherCandidate for __T {}
                (#start #limits #end).contains();
            }}
        }
        Check::Field(base, member) => {
            let (key, base) = (member_key(member), base.argument(member.span()));
            quote_spanned!(member.span()=> __z::require::field::<#key, _>(#base);)
        }
        Check::Constructor(ty, own) => constructor(own, &ty.argument(own.path.span())),
        Check::InPattern { scrutinee, way, constructor: own } => {
            let span = own.path.span();
            let (scrutinee, part) = (scrutinee.ident(span), part_ident(span));
            let check = constructor(own, &quote_spanned!(span=> __z::slot_of(&#part)));
            quote_spanned!(span=> if let #way = *__z::place(#scrutinee) { #check })
        }
        Check::Repeated(receiver, span) => {
            let receiver = receiver.ident(*span);
            quote_spanned!(*span=> { use __z::require::NoContext as _; __z::require::InLoop(#receiver).local(); })
        }
        // With `@`, a name that is a constant's or a variant's is an error, and not a test for that value.
        Check::Binding(name) => quote_spanned!(name.span()=> { let #name @ _ = (); }),
        Check::None(name) => quote_spanned!(name.span()=> let _: ::core::option::Option<__z::Vacant> = #name;),
        Check::Variable { declared, position, between, name } => {
            let positions = 0..declared.len();
            let inner = quote_spanned!(name.span()=> let _: __z::Declaration<#position> = #name;);
            let scopes = between.iter().map(|scope| &body.scopes[scope.0].items);
            let inner = scopes.fold(inner, |inner, items| quote!({ #(#items)* #inner }));
            quote!({ #(let #declared = __z::Declaration::<#positions>;)* #inner })
        }
        Check::Label { declared, position, name } => {
            let jump = quote_spanned!(name.span()=> break #name __z::Declaration::<#position>;);
            declared.iter().enumerate().rfold(
                jump,
                |inside, (position, label)| quote!(let _: __z::Declaration<#position> = #label: loop { #inside };),
            )
        }
        // `core` and `std` each have one, and any macro that cannot go on or jump out stops the work-item alike.
        Check::Macro(path) if path.segments.last().is_some_and(|last| last.ident == "panic") => {
            quote_spanned!(path.span()=> let _ = || -> __z::Vacant { #path!("") };)
        }
        // A glob may not shadow a macro, unless both are the same one.
        Check::Macro(path) => {
            let name = &path.segments.last().expect("a path is not empty").ident;
            let alias = format_ident!("kernels_know_only_the_standard_macro_of_this_name", span = path.span());
            quote_spanned!(path.span()=> { use #path as #alias; { use __z::macros::#name::*; use #alias as _; } })
        }
        Check::SameFunction { named, found, args, output } => {
            let span = named.span();
            let (args, output) = (args.iter().map(|slot| slot.ident(span)), output.ident(span));
            let call = quote_spanned!(span=> __z::same(#found, #named)(#(__z::any(#args)),*));
            quote!(let _ = [__z::any(#output), unsafe { #call }];)
        }
    }
}
