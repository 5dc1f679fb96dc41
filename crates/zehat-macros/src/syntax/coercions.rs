//! The places where Rust coerces a reference. The translator follows only the built-in pointers, so each coercion is
//! checked not to go through a `Deref` of the user's.

use proc_macro2::Span;
use syn::Result;

use super::scope::Parser;
use super::*;

impl Expr {
    /// The types of the references that it may end in, before its own value is coerced.
    pub(super) fn references(&self) -> Vec<(Slot, Span)> {
        match &self.kind {
            ExprKind::Coerce(_) => vec![(self.slot(), self.span)],
            ExprKind::Block(block) => block.tail.iter().flat_map(|tail| tail.references()).collect(),
            ExprKind::If(branches, Some(otherwise)) => {
                branches.iter().map(|branch| &branch.then).chain([&**otherwise]).flat_map(Self::references).collect()
            }
            ExprKind::Match(_, arms) => arms.iter().flat_map(|arm| arm.value.references()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Parser {
    pub fn coerced(&mut self, expr: &syn::Expr) -> Result<Expr> {
        self.expr(expr).map(|expr| self.coerce(expr))
    }

    pub fn each_coerced<'a>(&mut self, exprs: impl IntoIterator<Item = &'a syn::Expr>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.coerced(expr)).collect()
    }

    /// The value where a type is expected of it.
    pub fn coerce(&mut self, mut value: Expr) -> Expr {
        let Some((requirement, from)) = self.origin(&mut value) else { return value };
        let span = value.span;
        let coerced = self.typed(ExprKind::Coerce(Box::new(value)), span);
        self.require(requirement, &[from, coerced.slot()], span);
        coerced
    }

    /// What tells the type that a value has or refers to, and the requirement that reads it. A block coerces its own
    /// tail, and a literal or an operator gives no reference.
    fn origin(&mut self, value: &mut Expr) -> Option<(&'static str, Slot)> {
        match &mut value.kind {
            _ if self.is_builtin => None,
            ExprKind::Call { call, .. } => Some(("result", *call)),
            ExprKind::Borrow { place, .. } => self.origin(place),
            ExprKind::Local(LocalId(local)) => {
                let local = *local;
                let slot = self.body.locals[local].slot.unwrap_or_else(|| self.slot());
                (self.body.locals[local].slot, value.ty) = (Some(slot), Some(slot));
                Some(("coercion", slot))
            }
            ExprKind::Constant(_) | ExprKind::Field(..) | ExprKind::Index { .. } | ExprKind::Deref(_) => {
                Some(("coercion", *value.ty.get_or_insert_with(|| self.slot())))
            }
            _ => None,
        }
    }

    /// The values of several branches are coerced to one type.
    pub fn join(&mut self, references: Vec<(Slot, Span)>, joined: Option<Slot>) {
        for ((from, span), to) in references.into_iter().zip(joined.into_iter().cycle()) {
            self.require("coercion", &[from, to], span);
        }
    }
}
