//! Fields, elements and dereferences, and how each is used.

use proc_macro2::Span;
use quote::ToTokens;
use syn::Result;
use syn::spanned::Spanned;

use super::scope::{Parser, untyped};
use super::*;

impl Parser {
    pub fn field(&mut self, node: &syn::ExprField) -> Result<Expr> {
        let (base, member, span) = (self.operand(&node.base)?, node.member.clone(), node.member.span());
        let route =
            self.route(base.slot(), format!(".{}", member.to_token_stream()), Goal::Field(member.clone()), span);
        Ok(untyped(ExprKind::Field { base, member, route, access: Access::Shared }, span))
    }

    pub fn index(&mut self, node: &syn::ExprIndex) -> Result<Expr> {
        let (base, index, span) = (self.operand(&node.expr)?, self.expr(&node.index)?, node.bracket_token.span.join());
        let index = if matches!(index.kind, ExprKind::Borrow { .. }) { self.coerce(index) } else { index };
        let index = Box::new(self.with_slot(index));
        let route = self.route(base.slot(), "[]", Goal::Index(index.slot()), span);
        Ok(untyped(ExprKind::Index { base, index, route, access: Access::Shared }, span))
    }

    pub fn dereferenced(&mut self, pointer: Expr, span: Span) -> Expr {
        untyped(ExprKind::Deref(Box::new(self.with_slot(pointer)), Access::Shared), span)
    }

    /// Tells each step on the way to a place that it may be changed.
    pub fn mark_access(&mut self, place: &mut Expr, how: Access) {
        match &mut place.kind {
            ExprKind::Field { base, access, .. }
            | ExprKind::Index { base, access, .. }
            | ExprKind::Deref(base, access) => {
                *access = how;
                self.mark_access(base, how);
            }
            ExprKind::Local(local) => {
                self.usage.changed.push(*local);
                self.usage.written.extend(matches!(how, Access::Mutable).then_some(*local));
            }
            _ => {}
        }
    }
}
