//! Calls, sorted by their spelling into constructors, builtins and the user's helpers.

use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprCall, ExprMethodCall, ExprPath, Lit, PathArguments, Result, parse_quote_spanned};

use super::builtins::{CONSTRUCTORS, HEAP_TYPES, ITERATOR_SOURCES, listed};
use super::expressions::peel;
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

        let mut args = self.each(&call.args)?;
        let is_number = is_primitive(owner) || owner == "Ord" || self.generics.iter().any(|generic| generic == owner);
        let builtin = match (owner, name.as_str()) {
            ("mem", "swap" | "replace") => Some(format!("mem::{name}")),
            ("cmp", "min" | "max") => Some(name.clone()),
            _ => (is_number && (is_builtin_method(&name) || listed(CONSTRUCTORS, &name))).then(|| name.clone()),
        };
        let generics = match &last.arguments {
            PathArguments::AngleBracketed(generics) => Some(generics.clone()),
            _ => None,
        };
        let has_type_owner = path.qself.is_some() || is_capitalised(owner) || is_primitive(owner);
        let kind = if is_capitalised(&name) {
            ExprKind::Construct { path: path.clone(), args }
        } else if let Some(name) = builtin {
            let args = args.into_iter().map(|arg| self.with_slot(arg)).collect();
            ExprKind::Builtin { name, path: path.clone(), args }
        } else if has_type_owner && name == "from" && args.len() == 1 {
            ExprKind::Convert { path: Some(path.clone()), value: Box::new(self.with_slot(args.remove(0))) }
        } else {
            let callee = if has_type_owner {
                Callee::Associated { owner: owner_of(path), name: last.ident.clone() }
            } else {
                let mut helper = path.path.clone();
                helper.segments.last_mut().expect("a path is not empty").arguments = PathArguments::None;
                self.body.helpers.push(helper);
                Callee::Function(self.body.helpers.len() - 1)
            };
            ExprKind::Call { callee, generics, args, marker: self.slot() }
        };
        Ok(self.typed(kind, span))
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
            // Only a method of the user's could be called like this, and it would be taken for the builtin one.
            (_, "get_unchecked" | "get_unchecked_mut", _) if !self.in_unsafe => {
                return refuse(&call.method, format!("in kernels, `{name}` needs an `unsafe` block; or use an index"));
            }
            (_, "to_vec" | "to_string" | "to_owned", None) => return refuse(&call.method, heap_message(&name)),
            (_, "iter" | "iter_mut" | "into_iter", None) => return refuse(&call.method, ONLY_IN_FOR),
            (_, name, Some(_)) if listed(ITERATOR_SOURCES, name) => return refuse(&call.method, ONLY_IN_FOR),
            _ => {}
        }

        let receiver = self.operand(&call.receiver)?;
        let (args, generics) = (self.each(&call.args)?, call.turbofish.clone());
        let kind = if name == "into" && args.is_empty() {
            ExprKind::Convert { path: None, value: receiver }
        } else if is_builtin_method(&name) {
            let args = args.into_iter().map(|arg| self.with_slot(arg)).collect();
            ExprKind::Method { receiver, name: call.method.clone(), generics, args }
        } else {
            let callee = Callee::Method { receiver, name: call.method.clone() };
            ExprKind::Call { callee, generics, args, marker: self.slot() }
        };
        Ok(self.typed(kind, span))
    }

    /// `(a..b).contains(&x)` becomes `a <= x && x < b`, with each evaluated once.
    fn range_contains(&mut self, range: &syn::ExprRange, item: &syn::Expr) -> Result<Expr> {
        let (span, mut statements) = (range.limits.span(), Vec::new());
        let Range { start, end, inclusive } = self.range(range)?;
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
