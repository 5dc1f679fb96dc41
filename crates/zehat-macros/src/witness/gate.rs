//! The gate that keeps a witness quiet after an error. `front/resolve/gate.rs` tells how.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{FnArg, Generics, Ident, ImplItemFn, Item, ReturnType, parse_quote};

use crate::bounds::{outliving, with_named_parameters};
use crate::function::{all_generics, generic_names};
use crate::rewrite::{mentions, strip_hints};
use crate::syntax::*;

/// A gate costs rustc time, which a larger function cannot spare.
const MOST_SLOTS: usize = 4000;

pub enum Gate {
    None,
    /// Only the witness's own errors close it.
    Open,
    /// This expression gives it, closed if the untouched function has an error.
    After(TokenStream),
}

pub fn gate_ident(span: Span) -> Ident {
    private_ident("__gate", span)
}

impl Gate {
    pub fn is_too_dear(body: &Body) -> bool {
        body.slot_count > MOST_SLOTS
    }

    /// Has rustc check a copy of the function. That repeats its errors word for word, so each is shown once. A receiver
    /// must have its type written.
    pub fn after(function: &ImplItemFn, outer: &Generics) -> Self {
        let ImplItemFn { sig, block, .. } = function;
        // A closure cannot return such a type, and without it rustc may infer less.
        if mentions(sig.output.to_token_stream(), "impl") {
            return Self::Open;
        }
        let (mut generics, statements) = (outliving(&all_generics(outer, &sig.generics)), &block.stmts);
        let names = Vec::from_iter(generic_names(&generics).cloned());
        let (inputs, output) = (&sig.inputs, &sig.output);
        let output = if let ReturnType::Default = output { quote!(-> ()) } else { quote!(#output) };
        let mut copy: Item = parse_quote!(const _: () = || #output { loop {}; #(#statements)* };);
        strip_hints(&mut copy);
        let Item::Const(syn::ItemConst { expr: copy, .. }) = copy else { unreachable!("it was made one") };
        let (ending, unsafety) = (quote!(-> impl ::core::marker::Sized), &sig.unsafety);
        let body = quote!({ return __z::UNSENT; let _ = #copy; });

        let type_of = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => receiver.ty.clone(),
            FnArg::Typed(typed) => typed.ty.clone(),
        };
        let named = with_named_parameters(sig).0;
        // rustc overlooks the error in a hidden type that has nothing left to infer, and `0` leaves something.
        let arguments = named.inputs.iter().map(type_of);
        let arguments = quote!(#(__z::any::<#arguments>([]),)* 0);
        let (items, callee) = match sig.receiver() {
            None => {
                generics.params.push(parse_quote!(__Open));
                let ((params, _, bounds), inputs) = (generics.split_for_impl(), inputs.iter());
                let copy = quote!(#unsafety fn __untouched #params(#(#inputs,)* _: __Open) #ending #bounds #body);
                (copy, quote!(__untouched::<#(#names,)* _>))
            }
            Some(receiver) => {
                let ((params, own, bounds), ty) = (generics.split_for_impl(), &receiver.ty);
                let (this, rest) = (receiver.self_token, Vec::from_iter(inputs.iter().skip(1)));
                let (mutable, types) = (receiver.mutability, rest.iter().copied().map(type_of));
                let items = quote! {
                    trait __Untouched #params #bounds { #unsafety fn __copy<__Open>(self, #(_: #types,)* _: __Open) #ending; }
                    impl #params __Untouched #own for #ty #bounds {
                        #unsafety fn __copy<__Open>(#mutable #this, #(#rest,)* _: __Open) #ending #body
                    }
                };
                (items, quote!(<#ty as __Untouched<#(#names),*>>::__copy))
            }
        };
        Self::After(quote!({ #items __z::Untouched(#unsafety { #callee(#arguments) }).gate().open() }))
    }

    /// What comes before `is` and `at`.
    pub fn owner(&self, span: Span) -> TokenStream {
        let gate = gate_ident(span);
        if let Self::None = self { quote_spanned!(span=> __z::) } else { quote_spanned!(span=> #gate.) }
    }

    pub fn pass(&self, value: TokenStream, span: Span) -> TokenStream {
        let gate = gate_ident(span);
        if let Self::None = self { value } else { quote_spanned!(span=> #gate.pass(#value)) }
    }

    /// The statement that declares it.
    pub fn declaration(&self) -> TokenStream {
        let gate = gate_ident(Span::call_site());
        if let Self::After(found) = self { quote!(let #gate = #found;) } else { quote!(let #gate = __z::Gate;) }
    }

    /// Closes it, with an error, unless `__z::Entering` has this `method` for the slot.
    pub fn require(&self, method: &str, slot: Slot, span: Span) -> TokenStream {
        let (gate, method, slot) = (gate_ident(span), Ident::new(method, span), slot.argument(span));
        match self {
            Self::None => quote_spanned!(span=> let _: __z::Gate = __z::Entering(#slot).#method();),
            _ => quote_spanned!(span=> let #gate = #gate.pass(__z::Entering(#slot)).#method().open();),
        }
    }

    /// Closes it if one of these calls has found no twin.
    pub fn require_twins(&self, calls: &[Slot]) -> Option<TokenStream> {
        let (gate, calls) = (gate_ident(Span::call_site()), calls.iter().map(|call| call.ident(Span::call_site())));
        (!matches!(self, Self::None)).then(|| quote!(let #gate = [#gate, #(__z::any(#calls).gate),*][0];))
    }
}
