//! Expressions that name a place.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::emitter::{Emitter, context_ident, emit};
use super::values::operator;
use crate::syntax::*;

/// What happens to a place, which matters if it lies in a constant: Rust lets a shared reference to one outlive the
/// function, and makes a copy for a write.
pub(super) enum Root {
    Read,
    Borrowed,
    Written,
    /// The expression gives the `Receiver` of the method that is called on it.
    Receiver(TokenStream),
}

impl Root {
    pub fn matched_by(pattern: &Pattern) -> Self {
        if pattern.has(|part| matches!(part, Pattern::Bind { by_ref: true, mutable: true, .. })) {
            Self::Written
        } else if pattern.has(|part| matches!(part, Pattern::Bind { by_ref: true, .. })) {
            Self::Borrowed
        } else {
            Self::Read
        }
    }
}

impl Emitter<'_> {
    /// The place of `node`, or the one that it borrows. Whether it is then read or borrowed follows from the types.
    pub fn referent(&mut self, node: &mut Expr) -> TokenStream {
        match &mut node.kind {
            ExprKind::Borrow { mutable: true, place } => self.place(place, &Root::Written),
            ExprKind::Borrow { mutable: false, place } => self.place(place, &Root::Borrowed),
            _ => self.place(node, &Root::Read),
        }
    }

    pub fn place(&mut self, node: &mut Expr, root: &Root) -> TokenStream {
        let (span, cx, line) = (node.span, context_ident(node.span), self.line(node.span));
        let own = matches!(node.kind, ExprKind::Index { .. } | ExprKind::Slice(..)).then(|| self.slot(node));
        match &mut node.kind {
            &mut ExprKind::Local(id) => {
                let variable = self.local(id, node);
                emit!(span=> __n::variable(&raw mut #variable))
            }
            ExprKind::Field(base, member) => {
                let base = self.place(base, root);
                emit!(span=> __n::Place::new(&raw mut (*__n::Place::record(#base)).#member))
            }
            ExprKind::Index { base, index, mutable } => {
                let op = operator(if *mutable { "IndexMut" } else { "Index" }, span);
                let types = [base.slot(), index.slot()].map(|slot| slot.argument(span));
                let (base, index) = (self.place(base, root), self.value(index));
                emit!(span=> #cx.index(#line, #op, #(#types,)* #base, #index, #own))
            }
            ExprKind::Slice(base, Range { start, end, inclusive }) => {
                let base = self.place(base, root);
                let start = start.as_deref_mut().map_or_else(|| quote!(__n::Val::new(0)), |start| self.value(start));
                let end = self.optional(end.as_deref_mut());
                emit!(span=> #cx.slice(#line, #base, #start, #end, #inclusive, #own))
            }
            ExprKind::Deref(pointer) => {
                let pointer = self.place(pointer, &Root::Read);
                emit!(span=> __n::Place::target(#pointer))
            }
            _ => self.spilled(node, root),
        }
    }

    pub fn optional(&mut self, node: Option<&mut Expr>) -> TokenStream {
        match node.map(|node| self.value(node)) {
            Some(value) => quote!(::core::option::Option::Some(#value)),
            None => quote!(::core::option::Option::None),
        }
    }

    /// A place for a value that has none.
    fn spilled(&mut self, node: &mut Expr, root: &Root) -> TokenStream {
        let (span, ty) = (node.span, self.slot(node));
        let room = self.temporary(ty);
        let receiver = match root {
            Root::Read | Root::Borrowed => Some(quote!(__n::Receiver::Shared)),
            Root::Receiver(receiver) => Some(receiver.clone()),
            Root::Written => None,
        };
        // Arithmetic at the top of the function may overflow where the source would not get to it.
        let may_escape = match root {
            Root::Borrowed => true,
            Root::Receiver(_) => !matches!(node.kind, ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Cast(..)),
            Root::Read | Root::Written => false,
        };
        let with_arithmetic = may_escape && self.may_return_references;
        if let (Some(receiver), Some(constant)) = (receiver, self.promotable(node, with_arithmetic)) {
            let constant = self.declare(quote!(&#constant));
            return emit!(span=> __n::promoted(#constant, &raw mut #room, #receiver));
        }
        let value = self.value(node);
        emit!(span=> ({ #room = #value; __n::variable(&raw mut #room) }))
    }

    /// The expression as plain Rust, if it is made of constants, for rustc to promote as it does in the source.
    fn promotable(&self, node: &Expr, with_arithmetic: bool) -> Option<TokenStream> {
        let part = |node: &Expr| self.promotable(node, with_arithmetic);
        let parts = |nodes: &[Expr]| nodes.iter().map(part).collect::<Option<Vec<_>>>();
        macro_rules! plain {
            ($($name:ident = $tokens:expr),* => $($template:tt)*) => {{
                $(let $name = $tokens?;)*
                Some(emit!(node.span=> ($($template)*)))
            }};
        }
        match &node.kind {
            ExprKind::Constant(id) => plain!(tokens = self.constants.get(id.0) => #tokens),
            ExprKind::Tuple(items) => plain!(items = parts(items) => #(#items,)*),
            ExprKind::Array(items) => plain!(items = parts(items) => [#(#items),*]),
            ExprKind::Repeat { value, len } => plain!(value = part(value) => [#value; #len]),
            ExprKind::Construct { path, args } => plain!(args = parts(args) => #path(#(#args),*)),
            ExprKind::Struct { path, fields, base } => {
                let base = match base {
                    Some(base) => Some(part(base)?),
                    None => None,
                };
                let base = base.into_iter();
                let members = fields.iter().map(|field| &field.0);
                let values: Option<Vec<_>> = fields.iter().map(|field| part(&field.1)).collect();
                plain!(values = values => #path { #(#members: #values,)* #(..#base)* })
            }
            ExprKind::Borrow { mutable: false, place } if with_arithmetic => plain!(place = part(place) => &#place),
            ExprKind::Cast(value, ty) if with_arithmetic => plain!(value = part(value) => #value as #ty),
            ExprKind::Unary(op, operand) if with_arithmetic => plain!(operand = part(operand) => #op #operand),
            ExprKind::Field(base, member) if with_arithmetic => plain!(base = part(base) => #base.#member),
            ExprKind::Index { base, index, .. } if with_arithmetic => {
                plain!(base = part(base), index = part(index) => #base[#index])
            }
            ExprKind::Block(Block { statements, tail: Some(tail), .. }) if with_arithmetic => {
                // rustc promotes the tail and still runs the statements, which the native body cannot copy.
                let message = "a kernel cannot borrow the constant that a block of statements ends in; move them out";
                let refusal = || syn::Error::new(node.span, message).into_compile_error();
                part(tail).map(|tail| if statements.is_empty() { tail } else { refusal() })
            }
            ExprKind::Binary(op, left, right) if with_arithmetic && !is_compound_assignment(op) => {
                plain!(left = part(left), right = part(right) => #left #op #right)
            }
            _ => None,
        }
    }

    /// Keeps what is at `place` now, if `receiver` says that it goes by value.
    pub fn hold(&mut self, place: TokenStream, receiver: &TokenStream) -> TokenStream {
        let (cx, spare) = (context_ident(Span::call_site()), self.declare(quote!(__n::nothing())));
        quote!(#cx.hold(#place, &raw mut #spare, #receiver))
    }
}
