//! Expressions, apart from calls, macros and control flow.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Lit, RangeLimits, Result, UnOp};

use super::scope::{Parser, refuse, supported_type, untyped};
use super::*;
use crate::rewrite::ungroup;

/// The expression inside parentheses, or inside the invisible group of a `macro_rules!` fragment.
pub(super) fn peel(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Paren(paren) => peel(&paren.expr),
        syn::Expr::Group(group) => peel(&group.expr),
        other => other,
    }
}

/// A number, with its sign, or a `bool`.
pub(super) fn literal(expr: &syn::Expr) -> Result<Option<Literal>> {
    let (is_negative, unsigned) = match peel(expr) {
        syn::Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (true, peel(&unary.expr)),
        other => (false, other),
    };
    let syn::Expr::Lit(literal) = unsigned else { return Ok(None) };
    let float = |digits: &str| LiteralValue::Float(format!("{}{digits}", if is_negative { "-" } else { "" }));
    let value = match &literal.lit {
        Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
        Lit::Int(int) => {
            let digits = int.base10_digits();
            let magnitude = digits.trim_start_matches('-').parse::<u128>().or_else(|error| refuse(int, error))? as u64;
            LiteralValue::Int(if is_negative ^ digits.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
        }
        Lit::Byte(byte) => LiteralValue::Int(byte.value().into()),
        Lit::Bool(flag) => LiteralValue::Int(flag.value.into()),
        Lit::Float(number) => float(number.base10_digits()),
        Lit::Char(_) => return refuse(expr, "kernels have no `char`; use a byte, as in `b'a'`"),
        Lit::ByteStr(_) => return Ok(None),
        _ => return refuse(expr, "kernels have no strings, except in `println!`, `panic!` and `assert!`"),
    };
    Ok(Some(Literal { tokens: expr.to_token_stream(), value }))
}

/// Tells each indexing on the way to a place how that place is used.
pub(super) fn mark_access(place: &mut Expr, how: Access) {
    match &mut place.kind {
        ExprKind::Index { base, access, .. } => {
            *access = how;
            mark_access(base, how);
        }
        ExprKind::Field(base, _) | ExprKind::Slice(base, _) | ExprKind::Deref(base) => mark_access(base, how),
        _ => {}
    }
}

fn is_compound_assignment(op: &BinOp) -> bool {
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

    pub fn range(&mut self, range: &syn::ExprRange) -> Result<Range> {
        Ok(Range {
            start: range.start.as_deref().map(|start| self.operand(start)).transpose()?,
            end: range.end.as_deref().map(|end| self.operand(end)).transpose()?,
            inclusive: matches!(range.limits, RangeLimits::Closed(_)),
        })
    }

    pub fn binary(&mut self, op: BinOp, left: Expr, right: Expr) -> Expr {
        let right = if matches!(right.kind, ExprKind::Borrow { .. }) { self.coerce(right) } else { right };
        let (mut left, right) = (Box::new(self.with_slot(left)), Box::new(self.with_slot(right)));
        if !is_compound_assignment(&op) {
            return untyped(ExprKind::Binary(op, left, right), op.span());
        }
        mark_access(&mut left, Access::Mutable);
        untyped(ExprKind::Update(op, left, right), op.span())
    }

    pub fn expr(&mut self, expr: &syn::Expr) -> Result<Expr> {
        use syn::Expr as E;
        let expr = peel(expr);
        if let Some(literal) = literal(expr)? {
            return Ok(self.typed(ExprKind::Literal(literal), expr.span()));
        }
        Ok(match expr {
            E::Lit(_) | E::Const(_) => self.constant(expr, expr.span()),
            E::Path(path) => match path.path.get_ident().and_then(|name| self.resolve(name)) {
                Some(local) if path.qself.is_none() => untyped(ExprKind::Local(local), expr.span()),
                _ => self.constant(expr, expr.span()),
            },
            E::Field(field) => {
                let (base, member) = (self.operand(&field.base)?, &field.member);
                if self.is_new(format!("field {:?} {}", base.slot(), member.to_token_stream())) {
                    self.check(Check::Field(base.slot(), member.clone()));
                }
                untyped(ExprKind::Field(base, member.clone()), member.span())
            }
            E::Index(node) => {
                let (base, span) = (self.operand(&node.expr)?, node.bracket_token.span.join());
                let kind = match peel(&node.index) {
                    E::Range(range) => {
                        self.require("sequence", &[base.slot()], span);
                        ExprKind::Slice(base, self.range(range)?)
                    }
                    index => {
                        let index = self.expr(index)?;
                        let index =
                            if matches!(index.kind, ExprKind::Borrow { .. }) { self.coerce(index) } else { index };
                        ExprKind::Index { base, index: Box::new(self.with_slot(index)), access: Access::Shared }
                    }
                };
                untyped(kind, span)
            }
            E::Reference(node) => {
                let (mutable, mut place) = (node.mutability.is_some(), self.boxed(&node.expr)?);
                if mutable {
                    mark_access(&mut place, Access::Mutable);
                }
                untyped(ExprKind::Borrow { mutable, place }, node.and_token.span)
            }
            E::Unary(node) => match node.op {
                UnOp::Deref(star) => {
                    let pointer = self.operand(&node.expr)?;
                    self.require("pointer", &[pointer.slot()], star.span);
                    untyped(ExprKind::Deref(pointer), star.span)
                }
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
            E::Cast(node) => {
                let (value, span) = (self.operand(&node.expr)?, node.as_token.span);
                let (from, is_borrow) = (value.slot(), matches!(value.kind, ExprKind::Borrow { .. }));
                let cast = self.typed(ExprKind::Cast(value, Box::new(supported_type(&node.ty)?)), span);
                if is_borrow || matches!(ungroup(&node.ty), syn::Type::Reference(_)) {
                    self.require("coercion", &[from, cast.slot()], span);
                }
                cast
            }
            E::Tuple(node) => untyped(ExprKind::Tuple(self.each_coerced(&node.elems)?), node.paren_token.span.join()),
            E::Array(node) => {
                let items = self.each_coerced(&node.elems)?;
                let references = Vec::from_iter(items.iter().flat_map(Expr::references));
                let array = self.typed(ExprKind::Array(items), node.bracket_token.span.join());
                references.into_iter().for_each(|(item, span)| self.require("item", &[item, array.slot()], span));
                array
            }
            E::Repeat(node) => {
                let kind = ExprKind::Repeat { value: Box::new(self.coerced(&node.expr)?), len: node.len.clone() };
                self.typed(kind, node.bracket_token.span.join())
            }
            E::Struct(node) => {
                let fields = node.fields.iter().map(|field| Ok((field.member.clone(), self.coerced(&field.expr)?)));
                let (fields, span) = (fields.collect::<Result<_>>()?, node.path.span());
                let base = node.rest.as_deref().map(|base| self.boxed(base)).transpose()?;
                let value = self.typed(ExprKind::Struct { path: node.path.clone(), fields, base }, span);
                self.check(Check::Constructor(value.slot(), Constructor { path: node.path.clone(), is_braced: true }));
                value
            }
            E::Assign(node) => self.assignment(node)?,
            E::Call(node) => self.call(node)?,
            E::MethodCall(node) => self.method_call(node)?,
            E::Macro(node) => self.macro_call(&node.mac)?,
            E::Unsafe(node) => self.block(&node.block, None, true)?,
            E::Block(node) if node.label.is_none() => self.block(&node.block, None, false)?,
            E::Block(node) => self.labelled(node.label.as_ref(), false, |parser, label| {
                let block = parser.block(&node.block, Some(label), false)?;
                let block = parser.with_slot(block);
                parser.join(block.references(), block.ty);
                Ok(block)
            })?,
            E::If(node) => self.if_expr(node)?,
            E::Let(node) => {
                let mut value = self.operand(&node.expr)?;
                untyped(ExprKind::Let(self.refutable(&node.pat, &mut value)?, value), node.let_token.span)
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
                let value = node.expr.as_deref().map(|value| self.coerced(value).map(Box::new)).transpose()?;
                let label = self.jump_target(node.label.as_ref(), value.as_deref(), node.break_token.span)?;
                untyped(ExprKind::Break(label, value), node.break_token.span)
            }
            E::Continue(node) => {
                let span = node.continue_token.span;
                untyped(ExprKind::Continue(self.jump_target(node.label.as_ref(), None, span)?), span)
            }
            E::Return(node) => {
                let value = node.expr.as_deref().map(|value| self.coerced(value).map(Box::new)).transpose()?;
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
