//! Calls. Their spelling tells only where to look for a twin; the witness makes rustc confirm what is found there.

use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprCall, ExprMethodCall, ExprPath, Lit, PathArguments, Result, parse_quote_spanned};

use super::expressions::{mark_access, peel};
use super::names::{HEAP_TYPES, ITERATOR_SOURCES, listed};
use super::scope::{Parser, heap_message, refuse, sequence, untyped};
use super::*;
use crate::rewrite::type_name;

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl Parser {
    pub fn call(&mut self, call: &ExprCall) -> Result<Expr> {
        let path = match peel(&call.func) {
            syn::Expr::Path(path) if path.path.get_ident().and_then(|name| self.resolve(name)).is_none() => path,
            other => return refuse(other, "kernels cannot call a value; call a `#[device] fn` by its name"),
        };
        let mut segments = path.path.segments.iter().rev();
        let last = segments.next().expect("a path is not empty");
        let owner = match &path.qself {
            Some(qself) => Some(type_name(&qself.ty).map_or_else(|| "Type".to_owned(), ToString::to_string)),
            None => segments.next().map(|segment| segment.ident.to_string()),
        };
        let (name, owner, span) = (last.ident.to_string(), owner.as_deref().unwrap_or(""), last.ident.span());
        if listed(HEAP_TYPES, owner) {
            return refuse(path, heap_message(owner));
        }
        let in_mem = owner.is_empty() || owner == "mem";
        if call.args.is_empty() && in_mem && listed("size_of align_of", &name) {
            return Ok(self.constant(quote_spanned!(span=> const { #call }), span));
        }
        if call.args.is_empty() && name == "default" && (is_capitalised(owner) || is_primitive(owner)) {
            return Ok(self.constant(call, span));
        }

        let mut args = self.each_coerced(&call.args)?;
        if is_capitalised(&name) {
            let value = self.typed(ExprKind::Construct { path: path.clone(), args }, span);
            self.check(Check::Constructor(value.slot(), Constructor { path: path.path.clone(), is_braced: false }));
            return Ok(value);
        }
        let has_type_owner = path.qself.is_some() || is_capitalised(owner) || is_primitive(owner);
        if has_type_owner && name == "from" && args.len() == 1 {
            let value = Box::new(self.with_slot(args.remove(0)));
            return Ok(self.typed(ExprKind::Convert { path: Some(path.clone()), value }, span));
        }

        let generics = match &last.arguments {
            PathArguments::AngleBracketed(generics) => Some(generics.clone()),
            _ => None,
        };
        let (ident, slot) = (last.ident.clone(), self.slot());
        let standard = |standard| Callee::Standard { path: path.clone(), standard, name: ident.clone() };
        let callee = match (owner, name.as_str()) {
            ("mem", "swap" | "replace") => standard(quote!(::core::mem::#ident)),
            ("cmp", "min" | "max") => standard(quote!(::core::cmp::#ident)),
            ("Ord", "min" | "max" | "clamp") => standard(quote!(::core::cmp::Ord::#ident)),
            _ if has_type_owner => {
                self.body.methods.push(ident.clone());
                Callee::Associated { owner: owner_of(path), name: ident }
            }
            _ => {
                let mut helper = path.path.clone();
                helper.segments.last_mut().expect("a path is not empty").arguments = PathArguments::None;
                self.body.helpers.push((self.scope, helper.clone()));
                Callee::Function { path: helper, item: self.slot() }
            }
        };
        if path.qself.as_ref().is_none_or(|qself| qself.as_token.is_none()) {
            return Ok(untyped(ExprKind::Call { callee, generics, args, call: slot }, span));
        }
        let args = Vec::from_iter(args.into_iter().map(|arg| self.with_slot(arg)));
        let (owner, slots) = (owner_of(path), args.iter().map(Expr::slot).collect());
        let value = self.typed(ExprKind::Call { callee, generics, args, call: slot }, span);
        let found = quote!(#owner::#last);
        self.check(Check::SameFunction { named: path.clone(), found, args: slots, output: value.slot() });
        Ok(value)
    }

    /// Has rustc confirm that the call of this name reaches the function whose twin `call` tells of.
    pub fn guard(&mut self, name: &syn::Ident, receiver: Slot, call: Slot) {
        if !self.is_builtin && self.is_new(format!("method {name} {receiver:?}")) {
            let passed = self.slot();
            self.check(Check::Method { name: name.clone(), receiver, call, passed });
        }
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> Result<Expr> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let only_argument = call.args.first().filter(|_| call.args.len() == 1).map(peel);
        match (peel(&call.receiver), name.as_str(), only_argument) {
            (syn::Expr::Range(range), "contains", Some(item)) => return self.range_contains(range, item),
            (syn::Expr::Range(_), ..) => return refuse(&call.method, ONLY_IN_FOR),
            (receiver, "expect", Some(syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }))) => {
                let message = Format { pieces: vec![Piece::Text(text.value())], args: Vec::new() };
                let option = self.operand(receiver)?;
                return Ok(self.unwrap_or_else(
                    option,
                    untyped(ExprKind::Assert { condition: None, message }, span),
                    span,
                ));
            }
            (_, "to_vec" | "to_string" | "to_owned", None) => return refuse(&call.method, heap_message(&name)),
            (_, "iter" | "iter_mut" | "into_iter", None) => return refuse(&call.method, ONLY_IN_FOR),
            (_, name, Some(_)) if listed(ITERATOR_SOURCES, name) => return refuse(&call.method, ONLY_IN_FOR),
            _ => {}
        }

        let mut receiver = self.operand(&call.receiver)?;
        if name == "into" && call.args.is_empty() {
            return Ok(self.typed(ExprKind::Convert { path: None, value: receiver }, span));
        }
        if name == "clone" && call.args.is_empty() {
            let (from, value) = (receiver.slot(), self.typed(ExprKind::Clone(receiver), span));
            self.require("coercion", &[from, value.slot()], span);
            return Ok(value);
        }
        let (args, generics, slot) = (self.each_coerced(&call.args)?, call.turbofish.clone(), self.slot());
        if name == "local" && self.is_in_a_loop() {
            self.check(Check::Repeated(receiver.slot(), span));
        }
        mark_access(&mut receiver, Access::Receiver(slot));
        self.guard(&call.method, receiver.slot(), slot);
        self.body.methods.push(call.method.clone());
        let callee = Callee::Method { receiver, name: call.method.clone() };
        Ok(untyped(ExprKind::Call { callee, generics, args, call: slot }, span))
    }

    /// `(a..b).contains(&x)` becomes `a <= x && x < b`, with each evaluated once.
    fn range_contains(&mut self, range: &syn::ExprRange, item: &syn::Expr) -> Result<Expr> {
        let (span, mut statements) = (range.limits.span(), Vec::new());
        let Range { start, end, inclusive } = self.range(range)?;
        let ends = [&start, &end].map(|end| end.as_ref().map(|end| end.slot()));
        self.check(Check::Contains { ends, limits: range.limits, span });
        let start = start.map(|start| self.bind_temporary("start", *start, &mut statements));
        let end = end.map(|end| self.bind_temporary("end", *end, &mut statements));
        let item = self.expr(&parse_quote_spanned!(span=> *#item))?;
        let item = self.bind_temporary("item", item, &mut statements);

        let local = |id| untyped(ExprKind::Local(id), span);
        let below = if inclusive { parse_quote_spanned!(span=> <=) } else { parse_quote_spanned!(span=> <) };
        let low = start.map(|start| self.binary(parse_quote_spanned!(span=> <=), local(start), local(item)));
        let high = end.map(|end| self.binary(below, local(item), local(end)));
        let inside = match (low, high) {
            (Some(low), Some(high)) => untyped(ExprKind::And(Box::new(low), Box::new(high)), span),
            (low, high) => low.or(high).unwrap_or_else(|| self.constant(true, span)),
        };
        Ok(sequence(statements, Some(inside), span))
    }
}

const ONLY_IN_FOR: &str = "in kernels, iterators work only in the head of a `for`; write this as a loop";

/// The type before the function's name.
fn owner_of(path: &ExprPath) -> proc_macro2::TokenStream {
    if let Some(syn::QSelf { ty, .. }) = &path.qself {
        return quote!(<#ty>);
    }
    let mut owner = path.path.clone();
    owner.segments.pop();
    owner.segments.pop_punct();
    owner.into_token_stream()
}
