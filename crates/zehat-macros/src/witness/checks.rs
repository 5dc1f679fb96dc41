//! Dead code that compiles only if the parser took each name and each coercion as rustc does.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Item};

use super::{Gate, by_scope, distinct, named_trait};
use crate::declarative::written;
use crate::syntax::*;

/// Those of the parameters. They come first, since the witness could make nothing of a type that fails them.
pub fn parameters(body: &Body, gate: &Gate) -> TokenStream {
    let each = body.checks.iter().filter_map(|(_, check)| match check {
        Check::Usable(slot, span) => Some(gate.require("parameter", *slot, *span)),
        _ => None,
    });
    each.collect()
}

/// Those of the structs and variants that are made, which come before any use of their fields is looked at.
pub fn made(body: &Body, gate: &Gate) -> TokenStream {
    let each = body.checks.iter().filter_map(|(_, check)| match check {
        Check::Undropped(slot, span) if !matches!(gate, Gate::None) => Some(gate.require("made", *slot, *span)),
        _ => None,
    });
    each.collect()
}

pub fn all(body: &Body, gate: &Gate) -> TokenStream {
    let groups = by_scope(body, &body.checks, |checks| {
        let (methods, others) = (methods(&checks, gate), checks.iter().map(|(_, check)| single(body, check, gate)));
        quote!({ #(#others)* #methods })
    });
    quote!(#(#groups;)*)
}

/// Rust calls the first method of a name that it meets on its way from the receiver, and that may be one with no twin.
/// So each type that is passed on the way to the twin is asked for the name, while a trait offers it on every type. If
/// anything else has it there, the call is ambiguous or has the wrong type.
fn methods(checks: &[(usize, &Check)], gate: &Gate) -> TokenStream {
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
        let search = gate.pass(quote_spanned!(span=> __z::search::<__Nothing, _, _, _, _>(#receiver, #call)), span);
        let (found, gate) = (gate.pass(quote_spanned!(span=> __z::any(#passed)), span), gate.owner(span));
        on_levels.extend(quote_spanned! {span=> {
            let #way = #gate is(#passed, #search.passed());
            __z::vacant((#way.0.#name(), #way.1.#name(), #way.2.#name()));
        }});
        on_steps.extend(quote_spanned! {span=> {
            let #way = #found;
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

fn single(body: &Body, check: &Check, gate: &Gate) -> TokenStream {
    match check {
        Check::Method { .. } | Check::Usable(..) => TokenStream::new(),
        Check::Type { requirement, slot, span } => {
            let (requirement, slot) = (Ident::new(requirement, *span), slot.argument(*span));
            let requirement = gate.pass(quote_spanned!(*span=> __z::require::#requirement), *span);
            quote_spanned!(*span=> #requirement(#slot);)
        }
        Check::Repeated(call, span) => {
            let call = call.ident(*span);
            let asked = gate.pass(quote_spanned!(*span=> __z::require::InLoop(#call)), *span);
            quote_spanned!(*span=> #asked.local();)
        }
        Check::Bitwise(call, span) => {
            let call = call.argument(*span);
            let asked = gate.pass(quote_spanned!(*span=> __z::require::Combined(#call, __z::result_of(#call))), *span);
            quote_spanned!(*span=> #asked.bitwise();)
        }
        Check::Undropped(slot, span) => {
            let slot = slot.ident(*span);
            let asked = gate.pass(quote_spanned!(*span=> __z::Dropped(#slot)), *span);
            quote_spanned!(*span=> #asked.refuse();)
        }
        // With `@`, a name that is a constant's or a variant's is an error, and not a test for that value.
        Check::Binding(name) => {
            let name = written(name);
            quote_spanned!(name.span()=> { let #name @ _ = (); })
        }
        Check::None(name) => quote_spanned!(name.span()=> let _: ::core::option::Option<__z::Vacant> = #name;),
        Check::Variable { declared, position, between, name } => {
            let (positions, name, declared) = (0..declared.len(), written(name), declared.iter().map(written));
            let inner = quote_spanned!(name.span()=> let _: __z::Declaration<#position> = #name;);
            let has_names = |item: &&syn::Item| !matches!(item, Item::Impl(_) | Item::Trait(_) | Item::Enum(_));
            let scopes =
                between.iter().map(|scope| Vec::from_iter(body.scopes[scope.0].items.iter().filter(has_names)));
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
            let check = quote!({ [__z::any(#output), unsafe { #call }]; });
            let check = named_trait(named).map(|path| crate::device::by_marking(&path, &quote!(()), &check));
            quote!(#check;)
        }
    }
}
