//! Blocks, branches and loops.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::calls::writes_receiver;
use super::emitter::{Emitter, context_ident, emit};
use super::places::Root;
use crate::syntax::*;

impl Emitter<'_> {
    /// A value if it is to be `kept`, or else an expression of type `()`.
    pub fn control(&mut self, node: &mut Expr, kept: bool) -> TokenStream {
        let span = node.span;
        match &mut node.kind {
            ExprKind::Block(Block { label, statements, tail, .. }) => {
                let label = label.map(|label| self.open(label, kept)).into_iter();
                let statements: Vec<_> = statements.iter_mut().map(|node| self.statement(node, span)).collect();
                let tail = self.result(tail.as_deref_mut(), kept);
                quote!((#(#label:)* { #(#statements)* #tail }))
            }
            ExprKind::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition), self.result(Some(then), kept));
                let otherwise = self.result(otherwise.as_deref_mut(), kept);
                quote!((if #condition { #then } else { #otherwise }))
            }
            ExprKind::Match(scrutinee, arms) => self.arms(scrutinee, arms, kept, span),
            ExprKind::Loop(label, body) => {
                let (label, body) = (self.open(*label, kept), self.effects(body));
                quote!((#label: loop { #body }))
            }
            ExprKind::While { label, condition, body } => {
                let (label, condition, body) = (label.lifetime(), self.condition(condition), self.effects(body));
                quote!(#label: while #condition { #body })
            }
            ExprKind::For { label, pattern, items, body, .. } => {
                let (cx, label, cursor) = (context_ident(span), label.lifetime(), self.name());
                let start = self.cursor(items, span);
                let bind = match pattern {
                    Pattern::Bind { local, by_ref: false, inner: None, .. } => {
                        let variable = local.ident(span);
                        emit!(span=> #variable = __n::copy(&raw const #cursor.item);)
                    }
                    _ => self.bind(pattern, emit!(span=> __n::variable(&raw mut #cursor.item)), span),
                };
                let body = self.effects(body);
                emit!(span=> { let mut #cursor = #start; #label: while #cursor.advance(#cx) { #bind #body } })
            }
            ExprKind::Break(label, value) => {
                let is_kept = self.kept_labels.contains(&label.0);
                let (label, value) = (label.lifetime(), self.result(value.as_deref_mut(), is_kept));
                if is_kept { quote!(break #label (#value)) } else { quote!({ #value break #label }) }
            }
            ExprKind::Continue(label) => {
                let label = label.lifetime();
                quote!(continue #label)
            }
            ExprKind::Return(value) => {
                let value = self.result(value.as_deref_mut(), true);
                quote!(return #value)
            }
            _ => unreachable!("only these are control flow"),
        }
    }

    fn open(&mut self, label: LabelId, kept: bool) -> syn::Lifetime {
        self.kept_labels.extend(kept.then_some(label.0));
        label.lifetime()
    }

    /// The end of a block.
    fn result(&mut self, node: Option<&mut Expr>, kept: bool) -> TokenStream {
        match (node, kept) {
            (Some(node), true) => self.value(node),
            (Some(node), false) => self.effects(node),
            (None, true) => quote!(__n::nothing()),
            (None, false) => TokenStream::new(),
        }
    }

    fn statement(&mut self, node: &mut Statement, span: Span) -> TokenStream {
        let (pattern, slot, value, otherwise) = match node {
            Statement::Expr(node) => return self.effects(node),
            Statement::Let { value: None, .. } => return TokenStream::new(),
            Statement::Let { pattern, slot, value: Some(value), otherwise, .. } => (pattern, slot, value, otherwise),
        };
        let place = match (&*pattern, slot) {
            (Pattern::Wild, _) => return self.effects(value),
            (Pattern::Bind { local, by_ref: false, inner: None, .. }, _) => {
                let (variable, value) = (local.ident(value.span), self.value(value));
                return quote!(#variable = #value;);
            }
            // Only a reference can be coerced to the annotation, and that leaves no place to bind into.
            (_, Some(slot)) if matches!(value.kind, ExprKind::Borrow { .. }) => {
                let (room, value) = (self.temporary(slot.argument(span)), self.value(value));
                quote!(({ #room = #value; __n::variable(&raw mut #room) }))
            }
            _ => self.place(value, &Root::matched_by(pattern)),
        };
        match otherwise {
            Some(otherwise) => {
                let (test, otherwise) = (self.test(pattern, place, value.span), self.effects(otherwise));
                quote!(if !#test { #otherwise })
            }
            None => self.bind(pattern, place, value.span),
        }
    }

    fn arms(&mut self, scrutinee: &mut Expr, arms: &mut [Arm], kept: bool, span: Span) -> TokenStream {
        let root = arms.iter().map(|arm| Root::matched_by(&arm.pattern)).fold(Root::Read, |most, root| match root {
            Root::Written => root,
            Root::Borrowed if matches!(most, Root::Read) => root,
            _ => most,
        });
        let place = self.place(scrutinee, &root);
        let (name, count) = (self.name(), arms.len());
        let (mut tested, mut last) = (Vec::new(), quote!(::core::unreachable!()));
        for (position, Arm { pattern, guard, value }) in arms.iter_mut().enumerate() {
            let guard = guard.as_mut().map(|guard| self.condition(guard));
            let value = self.result(Some(value), kept);
            // The last arm is not tested, so one is taken even if another work-item changes the value meanwhile.
            if position + 1 == count && guard.is_none() {
                let bind = self.bind(pattern, quote!(#name), span);
                last = quote!(#bind #value);
            } else {
                let (test, guard) = (self.test(pattern, quote!(#name), span), guard.into_iter());
                tested.push(quote!(if #test #(&& #guard)* { #value } else));
            }
        }
        quote!(({ let #name = #place; #(#tested)* { #last } }))
    }

    fn cursor(&mut self, node: &mut Items, span: Span) -> TokenStream {
        if let Items::Range(Range { start: Some(start), end: Some(end), inclusive: false }) = node {
            let (ty, start, end) = (start.slot().argument(span), self.value(start), self.value(end));
            return emit!(span=> __n::count(#ty, #start, #end));
        }
        let items = self.items(node, span);
        emit!(span=> __n::cursor(#items))
    }

    fn items(&mut self, node: &mut Items, span: Span) -> TokenStream {
        let (cx, line) = (context_ident(span), self.line(span));
        match node {
            Items::Range(Range { start, end, inclusive }) => {
                let start = start.as_deref_mut().expect("the parser refuses a loop with no start");
                let (ty, start, end) =
                    (start.slot().argument(span), self.value(start), self.optional(end.as_deref_mut()));
                emit!(span=> __n::range(#ty, #start, #end, #inclusive))
            }
            // The loop has its own copy, whatever its body does to the original.
            Items::Value(source) => {
                let (span, room) = (source.span, self.temporary(source.slot().argument(span)));
                let value = self.value(source);
                emit!(span=> __n::elements({ #room = #value; __n::variable(&raw mut #room) }))
            }
            Items::Of { source, name, size } => {
                let root = if writes_receiver(&name.to_string()) { Root::Written } else { Root::Borrowed };
                let source = self.place(source, &root);
                match size.as_deref_mut().map(|size| self.value(size)) {
                    Some(size) => emit!(span=> #cx.#name(#line, #source, #size)),
                    None => emit!(span=> __n::#name(#source)),
                }
            }
            Items::Adapt { inner, name, count } => {
                let (inner, count) = (self.items(inner, span), count.as_deref_mut().map(|count| self.value(count)));
                let site = (name == "step_by").then(|| quote!(#cx, #line,));
                let name = if name == "cloned" { format_ident!("copied") } else { name.clone() };
                emit!(span=> __n::Items::#name(#inner, #site #count))
            }
            Items::Zip(left, right) => {
                let (left, right) = (self.items(left, span), self.items(right, span));
                emit!(span=> __n::Items::zip(#left, #right))
            }
        }
    }
}
