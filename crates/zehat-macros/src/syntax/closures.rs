//! Closures, and what they capture.
//!
//! What a closure only reads cannot change while it lives, so it gets a copy. What it changes, it borrows whole, where
//! Rust may capture a part of it, or move it. That shows only if the variable is assigned while the closure lives.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{ExprClosure, Pat, Result, ReturnType};

use super::scope::{Parser, refuse, supported_type, untyped};
use super::*;

/// What has been done to variables so far, in order.
#[derive(Default)]
pub(super) struct Usage {
    pub used: Vec<LocalId>,
    /// Each that is assigned, borrowed mutably or given to a method, or that leads to such a place.
    pub changed: Vec<LocalId>,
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

impl Parser {
    pub fn closure(&mut self, node: &ExprClosure) -> Result<Expr> {
        if node.asyncness.is_some() {
            return refuse(node, "kernels have no `async`; work-items wait with `kc.barrier()`");
        }
        let Usage { used, changed, assigned, .. } = &self.usage;
        let (own, used, changed, assigned) = (self.body.locals.len(), used.len(), changed.len(), assigned.len());
        let labels = std::mem::take(&mut self.labels);
        let parsed = self.scoped(|parser| {
            let mut params = Vec::new();
            for input in &node.inputs {
                let (pattern, ty) = match input {
                    Pat::Type(typed) => (&*typed.pat, Some(supported_type(&typed.ty)?)),
                    pattern => (pattern, None),
                };
                let slot = parser.slot();
                params.push((parser.irrefutable(pattern, slot)?, ty, slot));
            }
            Ok((params, parser.coerced(&node.body)?))
        });
        self.labels = labels;
        let (params, body) = parsed?;

        let outer =
            BTreeSet::from_iter(self.usage.used[used..].iter().map(|local| local.0).filter(|local| *local < own));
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
