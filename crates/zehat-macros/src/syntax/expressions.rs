//! Expressions, apart from calls, macros and control flow.

use syn::spanned::Spanned;
use syn::{BinOp, Lit, RangeLimits, Result, Stmt, UnOp};

use super::scope::{Parser, refuse, supported_type, untyped};
use super::*;

/// The expression inside parentheses, or inside the invisible group of a `macro_rules!` fragment.
pub(super) fn peel(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Paren(paren) => peel(&paren.expr),
        syn::Expr::Group(group) => peel(&group.expr),
        other => other,
    }
}

/// Whether rustc would give this literal the type of a cast around it, which the two must be hoisted together to keep.
fn takes_type_from_cast(expr: &syn::Expr) -> bool {
    match peel(expr) {
        syn::Expr::Lit(_) => true,
        syn::Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && takes_type_from_cast(&unary.expr),
        syn::Expr::Block(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(tail, None)] if takes_type_from_cast(tail))
        }
        _ => false,
    }
}

pub(super) fn mark_mutable(place: &mut Expr) {
    match &mut place.kind {
        ExprKind::Index { base, mutable, .. } => {
            *mutable = true;
            mark_mutable(base);
        }
        ExprKind::Field(base, _) | ExprKind::Slice(base, _) | ExprKind::Deref(base) => mark_mutable(base),
        _ => {}
    }
}

pub fn is_compound_assignment(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

impl Parser {
    pub fn boxed(&mut self, expr: &syn::Expr) -> Result<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    /// An expression whose type is captured.
    pub fn operand(&mut self, expr: &syn::Expr) -> Result<Box<Expr>> {
        let expr = self.expr(expr)?;
        Ok(Box::new(self.with_slot(expr)))
    }

    pub fn each<'a>(&mut self, exprs: impl IntoIterator<Item = &'a syn::Expr>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub fn range(&mut self, range: &syn::ExprRange) -> Result<Range> {
        Ok(Range {
            start: range.start.as_deref().map(|start| self.operand(start)).transpose()?,
            end: range.end.as_deref().map(|end| self.operand(end)).transpose()?,
            inclusive: matches!(range.limits, RangeLimits::Closed(_)),
        })
    }

    pub fn binary(&mut self, op: BinOp, left: Expr, right: Expr) -> Expr {
        let (mut left, right) = (self.with_slot(left), self.with_slot(right));
        if is_compound_assignment(&op) {
            mark_mutable(&mut left);
        }
        untyped(ExprKind::Binary(op, Box::new(left), Box::new(right)), op.span())
    }

    pub fn expr(&mut self, expr: &syn::Expr) -> Result<Expr> {
        use syn::Expr as E;
        let expr = peel(expr);
        Ok(match expr {
            E::Lit(literal) => match literal.lit {
                Lit::Str(_) | Lit::CStr(_) => {
                    return refuse(expr, "kernels have no strings, except in `println!`, `panic!` and `assert!`");
                }
                Lit::Char(_) => return refuse(expr, "kernels have no `char`; use a byte, as in `b'a'`"),
                _ => self.constant(expr, expr.span()),
            },
            E::Const(_) => self.constant(expr, expr.span()),
            E::Path(path) => match path.path.get_ident().and_then(|name| self.resolve(name)) {
                Some(local) if path.qself.is_none() => untyped(ExprKind::Local(local), expr.span()),
                _ => self.constant(expr, expr.span()),
            },
            E::Field(field) => {
                untyped(ExprKind::Field(self.operand(&field.base)?, field.member.clone()), field.member.span())
            }
            E::Index(node) => {
                let base = self.operand(&node.expr)?;
                let kind = match peel(&node.index) {
                    E::Range(range) => ExprKind::Slice(base, self.range(range)?),
                    index => ExprKind::Index { base, index: self.operand(index)?, mutable: false },
                };
                untyped(kind, node.bracket_token.span.join())
            }
            E::Reference(node) => {
                let (mutable, mut place) = (node.mutability.is_some(), self.boxed(&node.expr)?);
                if mutable {
                    mark_mutable(&mut place);
                }
                untyped(ExprKind::Borrow { mutable, place }, node.and_token.span)
            }
            E::Unary(node) => match node.op {
                UnOp::Deref(star) => untyped(ExprKind::Deref(self.operand(&node.expr)?), star.span),
                // `-128i8` is one literal: 128 alone is no `i8`.
                UnOp::Neg(minus) if matches!(peel(&node.expr), E::Lit(_)) => self.constant(expr, minus.span),
                op => untyped(ExprKind::Unary(op, self.operand(&node.expr)?), op.span()),
            },
            E::Binary(node) => {
                let (left, right) = (self.expr(&node.left)?, self.expr(&node.right)?);
                match node.op {
                    BinOp::And(_) => untyped(ExprKind::And(Box::new(left), Box::new(right)), node.op.span()),
                    BinOp::Or(_) => untyped(ExprKind::Or(Box::new(left), Box::new(right)), node.op.span()),
                    op => self.binary(op, left, right),
                }
            }
            E::Cast(node) if takes_type_from_cast(&node.expr) => self.constant(expr, node.as_token.span),
            E::Cast(node) => {
                let kind = ExprKind::Cast(self.operand(&node.expr)?, Box::new(supported_type(&node.ty)?));
                self.typed(kind, node.as_token.span)
            }
            E::Tuple(node) => untyped(ExprKind::Tuple(self.each(&node.elems)?), node.paren_token.span.join()),
            E::Array(node) => {
                let kind = ExprKind::Array(self.each(&node.elems)?);
                self.typed(kind, node.bracket_token.span.join())
            }
            E::Repeat(node) => {
                let kind = ExprKind::Repeat { value: self.boxed(&node.expr)?, len: node.len.clone() };
                self.typed(kind, node.bracket_token.span.join())
            }
            E::Struct(node) => {
                let fields = node.fields.iter().map(|field| Ok((field.member.clone(), self.expr(&field.expr)?)));
                let fields = fields.collect::<Result<_>>()?;
                let base = node.rest.as_deref().map(|base| self.boxed(base)).transpose()?;
                self.typed(ExprKind::Struct { path: node.path.clone(), fields, base }, node.path.span())
            }
            E::Assign(node) => self.assignment(node)?,
            E::Call(node) => self.call(node)?,
            E::MethodCall(node) => self.method_call(node)?,
            E::Macro(node) => self.macro_call(&node.mac)?,
            E::Unsafe(node) => self.block(&node.block, None, true)?,
            E::Block(node) if node.label.is_none() => self.block(&node.block, None, false)?,
            E::Block(node) => {
                let block = self.labelled(node.label.as_ref(), false, |parser, label| {
                    parser.block(&node.block, Some(label), false)
                })?;
                self.with_slot(block)
            }
            E::If(node) => self.if_expr(node)?,
            E::Let(node) => {
                let value = self.operand(&node.expr)?;
                untyped(ExprKind::Let(self.refutable(&node.pat)?, value), node.let_token.span)
            }
            E::Match(node) => self.match_expr(node)?,
            E::ForLoop(node) => self.for_expr(node)?,
            E::Loop(node) => self.labelled(node.label.as_ref(), true, |parser, label| {
                let body = Box::new(parser.block(&node.body, None, false)?);
                Ok(parser.typed(ExprKind::Loop(label, body), node.loop_token.span))
            })?,
            E::While(node) => self.labelled(node.label.as_ref(), true, |parser, label| {
                let (condition, body) = (parser.boxed(&node.cond)?, Box::new(parser.block(&node.body, None, false)?));
                Ok(untyped(ExprKind::While { label, condition, body }, node.while_token.span))
            })?,
            E::Break(node) => {
                let label = self.jump_target(node.label.as_ref(), node.break_token.span)?;
                let value = node.expr.as_deref().map(|value| self.boxed(value)).transpose()?;
                untyped(ExprKind::Break(label, value), node.break_token.span)
            }
            E::Continue(node) => {
                let span = node.continue_token.span;
                untyped(ExprKind::Continue(self.jump_target(node.label.as_ref(), span)?), span)
            }
            E::Return(node) => {
                let value = node.expr.as_deref().map(|value| self.boxed(value)).transpose()?;
                untyped(ExprKind::Return(value), node.return_token.span)
            }
            E::Try(node) => self.try_expr(node)?,
            E::Closure(_) => return refuse(expr, "kernels have no closures; write a `#[device] fn` or a `for` loop"),
            E::Range(_) => {
                return refuse(expr, "a range can only be looped over or used to slice; keep its two ends instead");
            }
            E::RawAddr(_) => return refuse(expr, "kernels have no raw pointers; use a slice and an index"),
            E::Async(_) | E::Await(_) => {
                return refuse(expr, "kernels have no `async`; work-items wait with `kc.barrier()`");
            }
            _ => return refuse(expr, "this kind of expression is not supported in kernels"),
        })
    }
}
