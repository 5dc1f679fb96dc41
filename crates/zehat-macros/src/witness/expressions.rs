//! Expressions and statements, each passed through its slot.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Ident, Lifetime};

use super::patterns::pattern;
use super::{Gate, beside, exit_label, function_twin_name, named_trait, quietly, twin_name};
use crate::device::by_marking;
use crate::syntax::*;

/// The most operators and methods of one chain that are nested. rustc recurses on them, and each has grown.
const CHAIN: usize = 24;

pub struct Witness<'a> {
    gate: &'a Gate,
    /// The slot of each call that has been emitted.
    pub calls: RefCell<Vec<Slot>>,
    /// The slots whose expression has been emitted. A variable shares one among its uses.
    filled: RefCell<HashSet<Slot>>,
    is_in_closure: Cell<bool>,
}

/// The operand that is evaluated first, if it is a value in a chain of operators and methods.
fn head(node: &Expr) -> Option<&Expr> {
    let head = match &node.kind {
        ExprKind::Binary(_, head, _) | ExprKind::Call { callee: Callee::Method { receiver: head, .. }, .. } => head,
        _ => return None,
    };
    Some(&**head).filter(|head| matches!(head.kind, ExprKind::Binary(..) | ExprKind::Call { .. }))
}

/// Whether it is a shift by a literal that nothing gives a type.
fn is_open_count(op: &BinOp, count: &Expr) -> bool {
    let ExprKind::Literal(Literal { tokens, .. }) = &count.kind else { return false };
    matches!(op, BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_))
        && tokens.to_string().bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Witness<'a> {
    pub fn new(gate: &'a Gate) -> Self {
        Self { gate, calls: RefCell::default(), filled: RefCell::default(), is_in_closure: Cell::default() }
    }

    fn is_filled(&self, node: &Expr) -> bool {
        node.ty.is_some_and(|slot| self.filled.borrow().contains(&slot))
    }

    pub fn expr(&self, node: &Expr) -> TokenStream {
        let chain = std::iter::successors(head(node), |link| head(link)).take_while(|link| !self.is_filled(link));
        let cuts = Vec::from_iter(chain.skip(CHAIN).step_by(CHAIN));
        if cuts.is_empty() {
            return self.through_slot(node, false);
        }
        let earlier = Vec::from_iter(cuts.into_iter().rev().map(|link| self.through_slot(link, false)));
        let last = self.through_slot(node, false);
        quote_spanned!(node.span=> ({ #(#earlier;)* #last }))
    }

    fn through_slot(&self, node: &Expr, is_borrowed: bool) -> TokenStream {
        use ExprKind::{Apply, Clone, Constant, Named, Try, Unwrap};
        let (span, Some(slot)) = (node.span, node.ty) else { return self.bare(node) };
        let (name, gate) = (slot.ident(span), self.gate.owner(span));
        if self.is_filled(node) {
            return if node.is_place() { self.bare(node) } else { quote_spanned!(span=> __z::any(#name)) };
        }
        let inner = self.bare(node);
        self.filled.borrow_mut().insert(slot);
        // Through `at`, no expected type reaches these, so the slot has their own.
        let has_own_type =
            matches!(node.kind, Constant(_) | Named(..) | Apply(..) | Clone(..) | Try { .. } | Unwrap(..));
        if node.is_place() || has_own_type || is_borrowed {
            quote_spanned!(span=> (*#gate at(#name, &#inner)))
        } else {
            quote_spanned!(span=> #gate is(#name, #inner))
        }
    }

    /// A literal takes the type of a cast around it, even through blocks and signs, but not through a call of ours.
    fn cast_operand(&self, node: &Expr) -> TokenStream {
        let span = node.span;
        let inner = match &node.kind {
            ExprKind::Literal(literal) => literal.tokens.clone(),
            ExprKind::Unary(op, operand) => {
                let operand = self.cast_operand(operand);
                quote_spanned!(span=> (#op #operand))
            }
            ExprKind::Block(block) => self.block(block, span, Self::cast_operand),
            _ => return self.expr(node),
        };
        let Some(slot) = node.ty.map(|slot| slot.ident(span)) else { return inner };
        let label = Lifetime::new(&format!("'{slot}_operand"), Span::mixed_site());
        quote_spanned!(span=> (#label: { if false { break #label __z::any(#slot); } #inner }))
    }

    fn list(&self, nodes: &[Expr]) -> TokenStream {
        let nodes = nodes.iter().map(|node| self.expr(node));
        quote!(#(#nodes,)*)
    }

    fn optional(&self, node: &Option<Box<Expr>>) -> Option<TokenStream> {
        node.as_deref().map(|node| self.expr(node))
    }

    /// Parentheses may not enclose a `let`, nor a chain with one in it.
    fn condition(&self, node: &Expr) -> TokenStream {
        match &node.kind {
            ExprKind::And(left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote_spanned!(node.span=> #left && #right)
            }
            ExprKind::Let(bound, value) => {
                let (bound, value) = (pattern(bound), self.expr(value));
                quote_spanned!(node.span=> let #bound = #value)
            }
            _ => self.expr(node),
        }
    }

    fn alternatives(&self, node: &Expr) -> TokenStream {
        let ExprKind::Or(left, right) = &node.kind else { return self.expr(node) };
        let left = if left.ty.is_none() { self.alternatives(left) } else { self.expr(left) };
        let right = self.expr(right);
        quote_spanned!(node.span=> #left || #right)
    }

    fn exit(&self, value: Option<TokenStream>, span: Span) -> TokenStream {
        let label = exit_label();
        if self.is_in_closure.get() {
            quote_spanned!(span=> (return #value))
        } else {
            quote_spanned!(span=> (break #label #value))
        }
    }

    /// Its body is dead code too, and it only looks at what it captures, so it passes for any kind of closure.
    fn closure(&self, Closure { params, output, body, captures, .. }: &Closure, span: Span) -> TokenStream {
        let names = Vec::from_iter((0..params.len()).map(|position| private_ident(&format!("__p{position}"), span)));
        let types = params.iter().map(|(_, ty, _)| ty.as_ref().map(|ty| quote!(: #ty)));
        let patterns = params.iter().map(|(bound, ..)| pattern(bound));
        let slots = params.iter().map(|(.., slot)| slot.ident(span));
        let (captures, output) = (captures.iter().map(|(local, _)| local.ident(span)), output.iter());
        let (outer, gate) = (self.is_in_closure.replace(true), self.gate.owner(span));
        let body = self.expr(body);
        self.is_in_closure.set(outer);
        quote_spanned! {span=> (|#(#names #types),*| #(-> #output)* {
            loop {}
            #(let #captures = __z::like(&#captures);)*
            #(let #patterns = #gate is(#slots, #names);)*
            #body
        })}
    }

    /// The twin of the function at a path. For a free function, it is this `member` of the struct beside it.
    fn twin(twin: &Twin, member: &Ident, generics: &TokenStream, span: Span) -> TokenStream {
        match twin {
            Twin::Beside(path) => beside(path, quote_spanned!(span=> #member #generics)),
            Twin::Standard { module, name, .. } => {
                quote_spanned!(span=> __z::standard::#module::#name::#member #generics)
            }
            Twin::Associated { path, owner, name } => {
                let name = twin_name(name, span);
                let of_type = quote_spanned!(span=> #owner::#name #generics);
                let Some((named, syn::QSelf { ty, .. })) = named_trait(path).zip(path.qself.as_ref()) else {
                    return of_type;
                };
                by_marking(&named, &quote_spanned!(span=> <#ty as #named>::#name #generics), &of_type)
            }
        }
    }

    fn block(&self, block: &Block, span: Span, emit_tail: fn(&Self, &Expr) -> TokenStream) -> TokenStream {
        let Block { label, is_unsafe, items, statements, tail } = block;
        let statements = Vec::from_iter(statements.iter().map(|statement| self.statement(statement)));
        let tail = tail.as_deref().map(|tail| emit_tail(self, tail));
        let (label, keyword) = (label.map(LabelId::lifetime).into_iter(), is_unsafe.then(|| quote!(unsafe)));
        quote_spanned!(span=> (#(#label:)* #keyword { #items #(#statements)* #tail }))
    }

    /// Whatever is not an atom comes in parentheses, so precedence needs no care.
    fn bare(&self, node: &Expr) -> TokenStream {
        let span = node.span;
        // Each name is replaced by the tokens of its expression before the template is filled.
        macro_rules! emit {
            ($($name:ident $(= $value:expr)?),* => $($template:tt)*) => {{
                $(let $name = emit!(@value $name $($value)?);)*
                quote_spanned!(span=> $($template)*)
            }};
            (@value $name:ident) => { self.expr($name) };
            (@value $name:ident $value:expr) => { $value };
        }
        match &node.kind {
            ExprKind::Literal(literal) => literal.tokens.clone(),
            ExprKind::Constant(id) => emit!(id = id.ident(span) => (*#id)),
            ExprKind::Local(id) => emit!(id = id.ident(span) => #id),
            ExprKind::Named(id, twin, generics, call) => {
                let (id, found) =
                    (id.ident(span), Self::twin(twin, &Ident::new("as_value", span), &quote!(#generics), span));
                let standard =
                    if let Twin::Standard { module, name, .. } = twin { Some(quote!(#module::#name)) } else { None };
                emit!(call = call.ident(span), standard = standard.into_iter() =>
                    (*{ #(__z::same(::core::#standard, *#id);)* __z::names(#call, #id, #found); #id }))
            }
            ExprKind::Field { base, member, .. } => emit!(base => #base.#member),
            ExprKind::Index { base, index, .. } => emit!(base, index => #base[#index]),
            ExprKind::Deref(pointer, _) => emit!(pointer => (*#pointer)),
            ExprKind::Borrow { mutable, place } => {
                emit!(mutable = mutable.then(|| quote!(mut)), place = self.through_slot(place, true) => (&#mutable #place))
            }
            ExprKind::Coerce(value, _) => self.expr(value),
            ExprKind::Tuple(items) => emit!(items = self.list(items) => (#items)),
            ExprKind::Array(items) => emit!(items = self.list(items) => [#items]),
            ExprKind::Repeat { value, len } => emit!(value => __z::repeat::<_, { #len }>(#value)),
            ExprKind::Range(Range { start, end, inclusive }) => {
                let (start, end) = (self.optional(start), self.optional(end));
                if *inclusive { emit!(=> (#start..=#end)) } else { emit!(=> (#start..#end)) }
            }
            ExprKind::Closure(closure) => self.closure(closure, span),
            ExprKind::Struct { path, fields, base } => {
                let names = fields.iter().map(|field| &field.0);
                let values = Vec::from_iter(fields.iter().map(|field| self.expr(&field.1)));
                emit!(base = self.optional(base).into_iter() => (#path { #(#names: #values,)* #(..#base)* }))
            }
            // The pattern refuses a function that is only spelled like a constructor.
            ExprKind::Construct { path, args, item } => {
                emit!(own = node.slot().ident(span), item = item.ident(span), args = self.list(args) =>
                    ({ if let #path(..) = __z::any(#own) {} (*__z::at(#item, &#path))(#args) }))
            }
            ExprKind::Unary(op, operand) => emit!(operand => (#op #operand)),
            ExprKind::Binary(op, left, right) | ExprKind::Update(op, left, right) if is_open_count(op, right) => {
                let [of, own] = [left, right].map(|operand| operand.slot().ident(span));
                emit!(left, count = self.bare(right) => (#left #op __z::Operands(#of, #own).shift_count(#count)))
            }
            ExprKind::Binary(op, left, right) | ExprKind::Update(op, left, right) => {
                emit!(left, right => (#left #op #right))
            }
            ExprKind::And(..) => emit!(chain = self.condition(node) => (#chain)),
            ExprKind::Or(..) => emit!(chain = self.alternatives(node) => (#chain)),
            ExprKind::Assign { place, value } => emit!(place, value => (#place = #value)),
            ExprKind::Cast(value, ty) => emit!(value = self.cast_operand(value) => (#value as #ty)),
            ExprKind::Convert { path: Some(path), value } => {
                let is_into = path.path.segments.last().is_some_and(|last| last.ident == "into");
                let standard = if is_into { quote!(Into::into) } else { quote!(From::from) };
                emit!(value => __z::same(::core::convert::#standard, #path)(#value))
            }
            ExprKind::Convert { path: None, value } => emit!(value => #value.into()),
            ExprKind::Call { callee, generics, args, call } => {
                let (twin, item) = match callee {
                    Callee::Path { twin, item } => {
                        let item = match twin {
                            Twin::Beside(path) => {
                                let name =
                                    path.get_ident().filter(|_| generics.is_none() && !matches!(self.gate, Gate::None));
                                let real = name.map_or_else(|| quote!(#path #generics), quietly);
                                emit!(item = item.map(|item| item.ident(span)) => *__z::at(#item, &#real),)
                            }
                            Twin::Standard { path, module, name } => {
                                emit!(=> *&__z::same(::core::#module::#name, #path),)
                            }
                            Twin::Associated { .. } => TokenStream::new(),
                        };
                        let found = Self::twin(twin, &function_twin_name(args.len(), span), &quote!(#generics), span);
                        (emit!(found = self.gate.pass(found, span) => #found.__twin()), Some(item))
                    }
                    Callee::Method { receiver, name, .. } if is_method_of_numbers(&name.to_string()) => (
                        emit!(receiver, twin = twin_name(name, span) => (&#receiver).__own_first().#twin #generics),
                        None,
                    ),
                    Callee::Method { receiver, name, .. } => {
                        (emit!(receiver, twin = twin_name(name, span) => #receiver.#twin #generics), None)
                    }
                };
                self.calls.borrow_mut().push(*call);
                emit!(args = self.list(args), call = call.ident(span) => #twin(#args #item #call))
            }
            ExprKind::Apply(callee, args) => emit!(callee, args = self.list(args) => (#callee)(#args)),
            ExprKind::Clone(value, _) => emit!(value => #value.clone()),
            ExprKind::Try { value, errors } => {
                let ([before, after], left) = (errors.map(|slot| slot.ident(span)), part_ident(span));
                emit!(value, exit = self.exit(Some(emit!(=> __z::residual(#before, #after, #left))), span) =>
                    (match __z::tried(#value) { ::core::result::Result::Ok(#left) => #left, ::core::result::Result::Err(#left) => #exit }))
            }
            ExprKind::Unwrap(value, otherwise) => {
                emit!(value, otherwise, inner = part_ident(span) =>
                    (match __z::tried(#value) { ::core::result::Result::Ok(#inner) => #inner, _ => #otherwise }))
            }
            ExprKind::Block(block) => self.block(block, span, Self::expr),
            ExprKind::If(branches, otherwise) => {
                let branches = Vec::from_iter(branches.iter().map(|Branch { condition, then, .. }| {
                    emit!(condition = self.condition(condition), then => if #condition { #then })
                }));
                emit!(otherwise = self.optional(otherwise).into_iter() => (#(#branches)else* #(else { #otherwise })*))
            }
            ExprKind::Let(..) => self.condition(node),
            ExprKind::Match(scrutinee, arms) => {
                let arms = arms.iter().map(|Arm { pattern: bound, guard, value }| {
                    let guard = guard.as_ref().map(|guard| self.condition(guard)).into_iter();
                    emit!(bound = pattern(bound), value => #bound #(if #guard)* => #value,)
                });
                emit!(scrutinee => (match #scrutinee { #(#arms)* }))
            }
            ExprKind::Loop(label, body) => emit!(label = label.lifetime(), body => (#label: loop { #body })),
            ExprKind::While { label, condition, body } => {
                emit!(label = label.lifetime(), test = self.condition(condition), body => (#label: while #test { #body }))
            }
            ExprKind::For { label, pattern: bound, items, item, body, .. } => {
                emit!(label = label.lifetime(), bound = pattern(bound), items, item = item.ident(span), each = part_ident(span), gate = self.gate.owner(span), body =>
                    (#label: for #each in #items { let #bound = #gate is(#item, #each); #body }))
            }
            ExprKind::Break(label, value) => {
                emit!(label = label.lifetime(), value = self.optional(value) => (break #label #value))
            }
            ExprKind::Continue(label) => emit!(label = label.lifetime() => (continue #label)),
            ExprKind::Return(value) => self.exit(self.optional(value), span),
            ExprKind::Assert { condition: Some(test), message } => {
                emit!(test, shown = self.shown(message) => (if !#test { #shown }))
            }
            ExprKind::Assert { condition: None, message } => emit!(shown = self.shown(message) => ({ #shown loop {} })),
            ExprKind::Print { message, .. } => emit!(shown = self.shown(message) => ({ #shown })),
        }
    }

    fn shown(&self, message: &Format) -> TokenStream {
        let values = message.args.iter().map(|value| self.expr(value));
        quote!(#(let _ = &#values;)*)
    }

    fn statement(&self, node: &Statement) -> TokenStream {
        let (bound, ty, slot, value, otherwise) = match node {
            Statement::Let { pattern: bound, ty, slot, value, otherwise } => {
                (pattern(bound), ty, slot, value, otherwise)
            }
            Statement::Expr(value) => {
                let value = self.expr(value);
                return quote!(#value;);
            }
        };
        let value = value.as_ref().map(|value| self.expr(value));
        let otherwise = otherwise.iter().map(|otherwise| self.expr(otherwise));
        let slot = slot.map(|slot| slot.ident(ty.as_ref().map_or_else(Span::call_site, Spanned::span)));
        let annotation = ty.as_ref().map(|ty| quote!(: #ty));
        match (value, slot) {
            (None, slot) => quote!(let #bound #annotation = __z::any(#slot);),
            (Some(value), None) => quote!(let #bound = (#value) #(else { #otherwise })*;),
            (Some(value), Some(slot)) => {
                // The annotation may have holes, which only the value fills.
                let (typed, gate) = (Ident::new("__typed", Span::mixed_site()), self.gate.owner(Span::call_site()));
                quote!(let #typed #annotation = #value; let #bound = #gate is(#slot, #typed) #(else { #otherwise })*;)
            }
        }
    }
}
