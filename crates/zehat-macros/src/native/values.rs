//! Expressions that compute a value.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{BinOp, Member, UnOp};

use super::emitter::{Emitter, context_ident, emit};
use super::places::Root;
use crate::describe::{operator_name, operator_trait};
use crate::syntax::*;

fn is_comparison(op: &BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

fn is_arithmetic(op: &BinOp) -> bool {
    !is_comparison(op) && !is_compound_assignment(op)
}

pub(super) fn operator(name: &str, span: Span) -> TokenStream {
    let name = format_ident!("{name}", span = span);
    emit!(span=> __z::op::#name)
}

impl Emitter<'_> {
    pub fn value(&mut self, node: &mut Expr) -> TokenStream {
        use ExprKind::*;
        let (span, cx, line) = (node.span, context_ident(node.span), self.line(node.span));
        let own = node.ty.map(|slot| slot.argument(span));
        match &mut node.kind {
            Constant(id) => {
                let constant = id.ident(span);
                emit!(span=> __n::constant(&raw const #constant))
            }
            &mut Local(id) => {
                self.changeable_reads += usize::from(self.declared[id.0].mutable);
                let variable = self.local(id, node);
                emit!(span=> __n::copy(&raw const #variable))
            }
            Field(..) | Index { .. } | Slice(..) | Deref(_) | Borrow { .. } => {
                self.changeable_reads += 1;
                let place = self.referent(node);
                emit!(span=> #cx.get(#place))
            }
            Tuple(items) if items.is_empty() => emit!(span=> __n::nothing()),
            Tuple(_) | Struct { .. } | Construct { .. } => self.record(node),
            Array(items) => {
                let items: Vec<_> = items.iter_mut().map(|item| self.value(item)).collect();
                emit!(span=> __n::array(#own, [#(#items),*]))
            }
            Repeat { value, .. } => {
                let value = self.value(value);
                emit!(span=> __n::repeat(#own, #value))
            }
            Unary(op, operand) => {
                let op = operator(if matches!(op, UnOp::Neg(_)) { "Neg" } else { "Not" }, span);
                let (ty, operand) = (operand.slot().argument(span), self.value(operand));
                emit!(span=> #cx.unary(#line, #op, #ty, #operand))
            }
            Binary(op, left, right) if is_arithmetic(op) => {
                let (op, types) = (operator(&operator_trait(op), span), [left.slot(), right.slot()]);
                let (types, left, right) = (types.map(|slot| slot.argument(span)), self.value(left), self.value(right));
                emit!(span=> #cx.binary(#line, #op, #(#types,)* #left, #right))
            }
            Binary(op, ..) if is_compound_assignment(op) => self.unit(node),
            Binary(..) | And(..) | Or(..) | Let(..) => {
                let condition = self.condition(node);
                emit!(span=> __n::flag(#condition))
            }
            Cast(value, _) => {
                let (from, value) = (value.slot().argument(span), self.value(value));
                emit!(span=> #cx.cast(#from, #own, #value))
            }
            Convert { value, .. } => {
                let (from, value) = (value.slot().argument(span), self.value(value));
                emit!(span=> #cx.convert(#line, #own, #from, #value))
            }
            Call { .. } | Method { .. } | Builtin { .. } => self.call(node),
            Block(_) | If { otherwise: Some(_), .. } | Match(..) | Loop(..) => self.control(node, true),
            Assign { .. } | If { .. } | While { .. } | For { .. } | Assert { .. } | Print { .. } => self.unit(node),
            Break(..) | Continue(_) | Return(_) => self.unit(node),
        }
    }

    /// The value of an expression that gives `()` or never ends.
    pub fn unit(&mut self, node: &mut Expr) -> TokenStream {
        let effects = self.effects(node);
        quote!({ #effects __n::nothing() })
    }

    /// Statements that evaluate an expression and keep nothing.
    pub fn effects(&mut self, node: &mut Expr) -> TokenStream {
        use ExprKind::*;
        let (span, cx, line) = (node.span, context_ident(node.span), self.line(node.span));
        match &mut node.kind {
            Constant(_) | Local(_) => TokenStream::new(),
            Field(..) | Index { .. } | Slice(..) | Deref(_) | Borrow { .. } => {
                let place = self.referent(node);
                quote!(#place;)
            }
            Assign { place, value } => {
                self.writes += 1;
                let value = self.value(value);
                if let Local(id) = place.kind {
                    let variable = self.local(id, place);
                    return emit!(span=> #variable = #value;);
                }
                let place = self.place(place, &Root::Written);
                emit!(span=> #cx.set(#value, #place);)
            }
            Binary(op, left, right) if is_compound_assignment(op) => self.update(op, left, right, span),
            Assert { condition, message } => {
                let condition = condition.as_deref_mut().map(|condition| self.condition(condition));
                let (shown, message) = self.message(message);
                let fault = emit!(span=> #shown #cx.panic(#line, #message););
                condition.map_or(fault.clone(), |condition| quote!(if !#condition { #fault }))
            }
            Print { message, stderr } => {
                let (shown, message) = self.message(message);
                emit!(span=> #shown #cx.print(#stderr, #message);)
            }
            Block(_)
            | If { .. }
            | Match(..)
            | Loop(..)
            | While { .. }
            | For { .. }
            | Break(..)
            | Continue(_)
            | Return(_) => {
                let control = self.control(node, false);
                quote!(#control;)
            }
            _ => {
                let value = self.value(node);
                quote!(let _: __n::Val<()> = #value;)
            }
        }
    }

    /// A compound assignment. Rust evaluates its right side first for numbers, and its left side for other types.
    fn update(&mut self, op: &BinOp, left: &mut Expr, right: &mut Expr, span: Span) -> TokenStream {
        let (cx, line, op) = (context_ident(span), self.line(span), operator(&operator_trait(op), span));
        let (types, writes) = ([left.slot(), right.slot()].map(|slot| slot.argument(span)), self.writes);
        let right = self.value(right);
        let right_writes = self.writes != writes;
        self.writes += 1;
        if let ExprKind::Local(id) = left.kind {
            let variable = self.local(id, left);
            return emit!(span=> #cx.update_variable(#line, #op, #(#types,)* #right, &raw mut #variable););
        }
        let (writes, reads) = (self.writes, self.changeable_reads);
        let left = self.place(left, &Root::Written);
        if self.writes == writes && !(right_writes && self.changeable_reads != reads) {
            return emit!(span=> #cx.update(#line, #op, #(#types,)* #right, #left););
        }
        let (early, some) = (self.name(), quote!(::core::option::Option::Some));
        emit! {span=>
            let #early = if __n::is_intrinsic(#op, #(#types),*) { ::core::option::Option::None } else { #some(#left) };
            #cx.update(#line, #op, #(#types,)* #right, if let #some(#early) = #early { #early } else { #left });
        }
    }

    /// A real `bool`, which needs no parentheses.
    pub fn condition(&mut self, node: &mut Expr) -> TokenStream {
        let (span, cx, line) = (node.span, context_ident(node.span), self.line(node.span));
        match &mut node.kind {
            ExprKind::And(left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!((#left && #right))
            }
            ExprKind::Or(left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!((#left || #right))
            }
            ExprKind::Let(pattern, value) => {
                let place = self.place(value, &Root::matched_by(pattern));
                self.test(pattern, place, span)
            }
            ExprKind::Binary(op, left, right) if is_comparison(op) => {
                let (relation, op) = (format_ident!("{}", operator_name(op)), operator(&operator_trait(op), span));
                let types = [left.slot(), right.slot()].map(|slot| slot.argument(span));
                let before = self.writes;
                let right = self.operand(right, false, quote!(()));
                let operands = self.operand(left, self.writes != before, right);
                emit!(span=> #cx.compare(#line, #op, #(#types,)* __n::Relation::#relation, #operands))
            }
            _ => {
                let value = self.value(node);
                emit!(span=> __n::truth(#value))
            }
        }
    }

    /// One side of a comparison before the `rest` of the arguments. A slice can only be lent.
    fn operand(&mut self, node: &mut Expr, may_change: bool, rest: TokenStream) -> TokenStream {
        if !matches!(node.kind, ExprKind::Slice(..) | ExprKind::Deref(_)) {
            return self.given(node, rest);
        }
        let place = self.place(node, &Root::Read);
        let place = if may_change { self.hold(place, &quote!(__n::Receiver::Value)) } else { place };
        quote!(__n::Lent(#place, #rest))
    }

    /// A tuple, a struct, or a variant of `Option` or `Result`.
    fn record(&mut self, node: &mut Expr) -> TokenStream {
        let (span, ty) = (node.span, self.slot(node));
        let (fields, base): (Vec<(Member, &mut Expr)>, _) = match &mut node.kind {
            ExprKind::Construct { path, args } if args.len() == 1 && variant(&path.path).is_some() => {
                let (variant, value) = (variant(&path.path), self.value(&mut args[0]));
                return emit!(span=> __n::variant::#variant(#ty, #value));
            }
            ExprKind::Tuple(items) | ExprKind::Construct { args: items, .. } => {
                (items.iter_mut().enumerate().map(|(position, item)| (position.into(), item)).collect(), None)
            }
            ExprKind::Struct { fields, base, .. } => {
                (fields.iter_mut().map(|(member, value)| (member.clone(), value)).collect(), base.as_deref_mut())
            }
            _ => unreachable!("only these build a record"),
        };
        let (room, mut evaluated, mut stored) = (self.temporary(ty), Vec::new(), Vec::new());
        for (member, value) in fields {
            let (name, value) = (self.name(), self.value(value));
            evaluated.push(quote!(let #name = #value;));
            stored.push(emit!(span=> __n::put(&raw mut (*#room.as_mut_ptr()).#member, #name);));
        }
        let base = base.map(|base| self.value(base)).into_iter();
        emit!(span=> { #(#evaluated)* #(#room = #base;)* #(#stored)* __n::copy(&raw const #room) })
    }

    /// Statements that evaluate the arguments, and then the pieces.
    fn message(&mut self, Format { pieces, args }: &mut Format) -> (TokenStream, TokenStream) {
        let names: Vec<_> = args.iter().map(|_| self.name()).collect();
        let places: Vec<_> = args.iter_mut().map(|value| self.place(value, &Root::Read)).collect();
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(__n::Piece::Text(#text)),
            Piece::Value(index, format) => {
                let name = &names[*index];
                quote!(__n::Place::shown(#name, #format))
            }
        });
        (quote!(#(let #names = #places;)*), quote!(&[#(#pieces),*]))
    }
}

/// Which of the library's two variants `Some`, `Ok` or `Err` is.
pub(super) fn variant(path: &syn::Path) -> Option<syn::Ident> {
    match path.segments.last()?.ident.to_string().as_str() {
        "Some" | "Ok" => Some(format_ident!("success")),
        "Err" => Some(format_ident!("failure")),
        _ => None,
    }
}
