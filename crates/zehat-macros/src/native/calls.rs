//! Calls of helpers, methods and builtins.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::emitter::{Emitter, context_ident, emit};
use super::places::Root;
use crate::syntax::*;

/// Whether the builtin method of this name writes to its receiver, or lends it for that.
pub(super) fn writes_receiver(name: &str) -> bool {
    name.contains("_mut")
        || name.starts_with("fetch_")
        || matches!(name, "swap" | "fill" | "copy_from_slice" | "store" | "compare_exchange")
}

impl Emitter<'_> {
    pub fn call(&mut self, node: &mut Expr) -> TokenStream {
        let (span, cx, line) = (node.span, context_ident(node.span), self.line(node.span));
        let own = node.slot().argument(span);
        let call = match &mut node.kind {
            ExprKind::Call { callee, args, marker, .. } => {
                let (marker, before) = (marker.argument(span), self.writes);
                let mut arguments = self.arguments(args, true);
                if let Callee::Method { receiver, .. } = callee {
                    let passing = emit!(span=> __n::receiver(#marker));
                    arguments = self.receiver(receiver, passing, self.writes != before, arguments);
                }
                emit!(span=> #cx.call(#line, #marker, #arguments))
            }
            ExprKind::Method { receiver, name, args, .. } => {
                let (key, ty, before) = (method_key(name), receiver.slot().argument(span), self.writes);
                let arguments = self.arguments(args, false);
                let passing = match writes_receiver(&name.to_string()) {
                    true => quote!(__n::Receiver::Mutable),
                    false => emit!(span=> __n::builtin_receiver::<#key, _, _>(#ty, #own)),
                };
                let arguments = self.receiver(receiver, passing, self.writes != before, arguments);
                emit!(span=> #cx.method::<#key, __n::builtin::#name, _, _, _, _>(#line, #ty, #own, #arguments))
            }
            ExprKind::Builtin { name, args, .. } => {
                let (name, arguments) = (format_ident!("{}", name.replace("::", "_")), self.arguments(args, false));
                emit!(span=> #cx.builtin::<__n::builtin::#name, _, _, _>(#line, #own, #arguments))
            }
            _ => unreachable!("only these are calls"),
        };
        self.writes += 1;
        call
    }

    /// With `lend`, what is borrowed goes as a place, and the callee makes the reference.
    fn arguments(&mut self, args: &mut [Expr], lend: bool) -> TokenStream {
        args.iter_mut().rfold(quote!(()), |rest, node| {
            if lend && matches!(node.kind, ExprKind::Borrow { .. }) {
                let place = self.referent(node);
                emit!(node.span=> __n::Lent(#place, #rest))
            } else {
                self.given(node, rest)
            }
        })
    }

    pub fn given(&mut self, node: &mut Expr, rest: TokenStream) -> TokenStream {
        let (ty, value) = (self.slot(node), self.value(node));
        emit!(node.span=> __n::Given(#ty, #value, #rest))
    }

    /// `passing` gives the method's `Receiver`. It `may_change` while the `rest` of the arguments are evaluated.
    fn receiver(&mut self, node: &mut Expr, passing: TokenStream, may_change: bool, rest: TokenStream) -> TokenStream {
        let place = self.place(node, &Root::Receiver(passing.clone()));
        let place = if may_change && node.is_place() { self.hold(place, &passing) } else { place };
        emit!(node.span=> __n::Lent(#place, #rest))
    }
}
