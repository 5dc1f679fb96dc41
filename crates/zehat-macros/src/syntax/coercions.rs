//! The places where Rust coerces a reference. rustc is asked for the route of each.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Result;

use super::scope::Parser;
use super::*;

impl Expr {
    /// The routes of the coercions that it may end in.
    pub(super) fn coercions(&self) -> Vec<usize> {
        match &self.kind {
            ExprKind::Coerce(_, route) => vec![*route],
            ExprKind::Block(block) => block.tail.iter().flat_map(|tail| tail.coercions()).collect(),
            ExprKind::If(branches, Some(otherwise)) => {
                branches.iter().map(|branch| &branch.then).chain([&**otherwise]).flat_map(Self::coercions).collect()
            }
            ExprKind::Match(_, arms) => arms.iter().flat_map(|arm| arm.value.coercions()).collect(),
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
        let Some(from) = self.origin(&mut value) else { return value };
        let (span, to, slot) = (value.span, self.slot(), self.slot());
        self.body.routes.push(Route { from, goal: Goal::Coercion(to.argument(span)), slot, span });
        Expr { kind: ExprKind::Coerce(Box::new(value), self.body.routes.len() - 1), span, ty: Some(to) }
    }

    /// The slot of a value's own type. A block coerces its own tail, and a literal or an operator gives no reference.
    fn origin(&mut self, value: &mut Expr) -> Option<TokenStream> {
        use ExprKind::*;
        let span = value.span;
        let slot = match &mut value.kind {
            Call { call, .. } => {
                let call = call.ident(span);
                return Some(quote_spanned!(span=> __z::result_of(#call)));
            }
            Borrow { place, mutable } => {
                let borrowed = syn::Ident::new(if *mutable { "lent" } else { "borrowed" }, span);
                let is_made = matches!(place.kind, Struct { .. } | Construct { .. } | Call { .. } | Binary(..));
                let own = is_made.then(|| place.ty.get_or_insert_with(|| self.slot()).argument(span));
                return own.or_else(|| self.origin(place)).map(|to| quote_spanned!(span=> __z::#borrowed(#to)));
            }
            Local(LocalId(local)) => {
                let slot = self.body.locals[*local].slot.unwrap_or_else(|| self.slot());
                *self.body.locals[*local].slot.insert(slot)
            }
            Constant(_) | Named(..) | Field { .. } | Index { .. } | Deref(..) => {
                value.ty.unwrap_or_else(|| self.slot())
            }
            Apply(..) | Clone(..) | Try { .. } | Unwrap(..) => value.ty.unwrap_or_else(|| self.slot()),
            _ => return None,
        };
        Some(value.ty.insert(slot).argument(span))
    }

    /// The values of several branches are coerced to the type of the whole.
    pub fn join(&mut self, coercions: Vec<usize>, whole: &Expr) {
        let Some(slot) = whole.ty else { return };
        for route in coercions {
            let Route { goal, span, .. } = &mut self.body.routes[route];
            let (span, to) = (*span, slot.argument(*span));
            let is_item = matches!(whole.kind, ExprKind::Array(_));
            *goal = Goal::Coercion(if is_item { quote_spanned!(span=> __z::item_of(#to)) } else { to });
        }
    }
}
