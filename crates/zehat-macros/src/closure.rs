//! `closure!` and `launch!`.
//!
//! The description stands in a closure that captures nothing. So it has the generics of the function around it, and its
//! type tells one instantiation from another.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, ExprClosure, Ident, Result, parse_quote};

use crate::function::{Content, Function, Role};
use crate::rewrite::{Ungrouped, strip_hints};
use crate::syntax::{Capture, OUTPUT, parse_closure, private_ident};
use crate::witness::Gate;
use crate::{describe, quiet, witness, zehat};

pub fn expand(input: TokenStream, is_launch: bool) -> Result<TokenStream> {
    let mut closure: ExprClosure =
        syn::parse2(input).map_err(|error| Error::new(error.span(), "write a closure here, as in `|x| x + 1`"))?;
    Ungrouped.visit_expr_closure_mut(&mut closure);
    if let Some(attribute) = crate::conditional::first_predicate(quote!(#closure)) {
        return Err(Error::new_spanned(attribute, "`#[cfg]` does not work in here; use `cfg!`, or a `#[device] fn`"));
    }
    let ((body, captures), zehat) = (parse_closure(&closure)?, zehat());
    let [signature, captured] = ["__signature", "__captured"].map(|name| private_ident(name, closure.span()));

    let taken = captures.iter().map(|Capture { name, is_written }| {
        let how = if !is_launch {
            "__shared"
        } else if *is_written {
            "__lent"
        } else {
            "__as_held"
        };
        let how = Ident::new(how, name.span());
        quote_spanned!(name.span()=> #name.#how())
    });
    let taken = taken.rfold(quote!(()), |rest, own| quote!((#own, #rest)));
    let names = captures.iter().rfold(quote!(()), |rest, Capture { name, .. }| quote!((#name, #rest)));

    let anywhere = Span::call_site();
    let slots = Vec::from_iter(body.params.iter().map(|param| param.slot.ident(anywhere)));
    let ((own, given), output) = (slots.split_at(closure.inputs.len()), OUTPUT.ident(anywhere));
    let given = given.iter().rfold(quote!(()), |rest, slot| quote!((__z::any(#slot), #rest)));
    let given = quote!(__z::is(#captured, #given); __z::is(#output, __z::any(#signature)(#(__z::any(#own)),*)););
    let name = Ident::new("closure", closure.span());
    let function = Function {
        marker_name: name.clone(),
        name,
        generics: Default::default(),
        content: Content::Body(Gate::None),
        body,
        tracks_caller: false,
        role: Role::Closure,
    };
    let gate = if Gate::is_too_dear(&function.body) { Gate::None } else { Gate::Open };
    let described = witness::around(&function.body, &function.generics, &gate, &given, describe::function(&function));

    // rustc checks the borrows of this copy, and gives its own errors for it.
    closure.capture = Some(Default::default());
    let mut plain: syn::Item = parse_quote!(const _: () = #closure;);
    strip_hints(&mut plain);
    let syn::Item::Const(syn::ItemConst { expr: plain, .. }) = plain else { unreachable!("it was made one") };
    let params = Vec::from_iter((0..own.len()).map(|position| format_ident!("A{position}")));
    let (kind, open) = (if is_launch { quote!(FnOnce) } else { quote!(Fn) }, own.iter().map(|_| quote!(_)));
    let (facts, check, quiet) = (describe::facts_ident(anywhere), private_ident("__check", anywhere), quiet());
    let made = quote! {
        #zehat::__private::closure(
            [] as #zehat::__private::Slot<fn(#(#open),*) -> _>,
            { #[allow(unused_imports)] use #zehat::__private::captures::*; ::core::convert::identity(#taken) },
            |#facts, #signature, #captured| {
                use #zehat::__private as __z;
                fn #check<#(#params,)* R>(_: __z::Slot<fn(#(#params),*) -> R>, _: impl #kind(#(#params),*) -> R) {}
                let _ = || { let #names = __z::any(#captured); #check(#signature, #plain) };
                #quiet
                { #described }
            },
        )
    };
    Ok(if is_launch { quote!(#zehat::__private::in_place(#made)) } else { made })
}
