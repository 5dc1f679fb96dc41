//! Closures, and what they capture.
//!
//! What a closure only reads cannot change while it lives, so it gets a copy. What it changes, it borrows whole, where
//! Rust may capture a part of it, or move it. That shows only if the variable is assigned while the closure lives.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{ExprClosure, Ident, Pat, Result, ReturnType};

use super::scope::{Parser, hygiene, parser, refuse, supported_type, untyped};
use super::*;

/// What has been done to variables so far, in order.
#[derive(Default)]
pub(super) struct Usage {
    pub used: Vec<LocalId>,
    /// Each that is assigned, borrowed mutably or given to a method, or that leads to such a place.
    pub changed: Vec<LocalId>,
    /// Those of them that are known to be changed.
    pub written: Vec<LocalId>,
    /// Each that is assigned, or has a field assigned.
    assigned: Vec<(LocalId, Span)>,
    /// Each that a closure borrows, with where the closure's own assignments are among those.
    borrowed: Vec<(LocalId, std::ops::Range<usize>)>,
}

impl Usage {
    pub fn assign(&mut self, place: &Expr) {
        match &place.kind {
            ExprKind::Local(local) => self.assigned.push((*local, place.span)),
            ExprKind::Field { base, .. } => self.assign(base),
            _ => {}
        }
    }

    /// How many variables closures have borrowed.
    pub fn borrows(&self) -> usize {
        self.borrowed.len()
    }

    /// The closures that came after that many borrows no longer live.
    pub fn end_borrows(&mut self, kept: usize) {
        self.borrowed.truncate(kept);
    }
}

/// What a `closure!` takes from the host.
pub struct Capture {
    pub name: Ident,
    pub is_written: bool,
}

/// The body of a `closure!`, whose parameters are followed by what it captures.
pub fn parse_closure(node: &ExprClosure) -> Result<(Body, Vec<Capture>)> {
    let inferred = || syn::parse_quote!(_);
    let output = if let ReturnType::Type(_, ty) = &node.output { supported_type(ty)? } else { inferred() };
    let mut parser = parser(output, node.span(), false);
    parser.captured = Some(Vec::new());
    for (pattern, ty, slot) in parser.closure_params(node)? {
        parser.body.params.push(Param { pattern, ty: ty.unwrap_or_else(inferred), slot });
    }
    parser.body.value = parser.coerced(&node.body)?;
    parser.require_settled_captures();
    let mut captures = Vec::new();
    for (name, local) in parser.captured.take().unwrap_or_default() {
        if name == "self" {
            return refuse(name, "`self` cannot be captured; give the fields that are needed names of their own first");
        }
        let (pattern, slot) = (Pattern::Bind { local, by_ref: false, mutable: false, inner: None }, parser.slot());
        parser.body.params.push(Param { pattern, ty: inferred(), slot });
        captures.push(Capture { name, is_written: parser.usage.written.contains(&local) });
    }
    Ok((parser.body, captures))
}

impl Parser {
    /// In a `closure!`, the variable for a name of the host's.
    pub fn capture(&mut self, name: &Ident) -> Option<LocalId> {
        let is_it = |(known, _): &&(Ident, LocalId)| known == name && hygiene(known) == hygiene(name);
        let known = self.captured.as_ref()?.iter().find(is_it).map(|(_, local)| *local);
        let local = known.unwrap_or_else(|| self.new_local(name.to_string(), false));
        self.captured.as_mut()?.extend(known.is_none().then(|| (name.clone(), local)));
        self.usage.used.push(local);
        Some(local)
    }

    fn closure_params(&mut self, node: &ExprClosure) -> Result<Vec<(Pattern, Option<syn::Type>, Slot)>> {
        let each = node.inputs.iter().map(|input| {
            let (pattern, ty) = match input {
                Pat::Type(typed) => (&*typed.pat, Some(supported_type(&typed.ty)?)),
                pattern => (pattern, None),
            };
            let slot = self.slot();
            Ok((self.irrefutable(pattern, slot)?, ty, slot))
        });
        each.collect()
    }

    pub fn closure(&mut self, node: &ExprClosure) -> Result<Expr> {
        if node.asyncness.is_some() {
            return refuse(node, "kernels have no `async`; work-items wait with `kc.barrier()`");
        }
        let Usage { used, changed, assigned, .. } = &self.usage;
        let (own, used, changed, assigned) = (self.body.locals.len(), used.len(), changed.len(), assigned.len());
        let labels = std::mem::take(&mut self.labels);
        let parsed = self.scoped(|parser| Ok((parser.closure_params(node)?, parser.coerced(&node.body)?)));
        self.labels = labels;
        let (params, body) = parsed?;

        let is_outer =
            |local: &usize| *local < own || self.captured.iter().flatten().any(|(_, given)| given.0 == *local);
        let outer = BTreeSet::from_iter(self.usage.used[used..].iter().map(|local| local.0).filter(is_outer));
        let changes =
            |local: usize| self.body.locals[local].mutable && self.usage.changed[changed..].contains(&LocalId(local));
        let captures = Vec::from_iter(outer.into_iter().map(|local| (LocalId(local), changes(local))));
        let is_move = node.capture.is_some();
        for (local, _) in captures.iter().filter(|(_, changes)| *changes && !is_move) {
            self.usage.borrowed.push((*local, assigned..self.usage.assigned.len()));
        }
        let output = if let ReturnType::Type(_, ty) = &node.output { Some(supported_type(ty)?) } else { None };
        let closure = Closure { params, output, body, is_move, captures };
        Ok(untyped(ExprKind::Closure(Box::new(closure)), node.or1_token.span()))
    }

    /// Refuses to assign a variable that a closure changes, unless Rust is bound to borrow it as well.
    pub fn require_settled_captures(&mut self) {
        for (local, own) in std::mem::take(&mut self.usage.borrowed) {
            let later = self.usage.assigned[own.end..].iter().find(|(assigned, _)| *assigned == local);
            if let Some(((_, span), slot)) = later.zip(self.body.locals[local.0].slot) {
                self.require("reassignable", slot, *span);
            }
        }
    }
}
