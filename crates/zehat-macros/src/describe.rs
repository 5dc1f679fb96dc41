//! The tree as text for the library, with the calls that hand over what rustc inferred.
//!
//! `front/resolve/tree.rs` declares the tree and its text. As a constant expression, it would cost rustc more than the
//! witness does.

use std::collections::HashMap;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Ident, Member, Path, UnOp};

use crate::function::Function;
use crate::syntax::*;

/// A variant and its fields.
macro_rules! node {
    ($variant:ident $(, $field:expr)*) => {
        [stringify!($variant).to_owned() $(, $field.to_string())*].join(" ")
    };
}

/// Statements after the witness that append to [`facts_ident`], and end in a reference to the tree.
pub fn function(Function { name, body, tracks_caller, is_builtin, .. }: &Function) -> TokenStream {
    let mut describer = Describer { facts: Vec::new(), known: HashMap::new(), body: body.value.span, line: 0, size: 0 };
    let params =
        list(body.params.iter().map(|param| {
            format!("{} {}", describer.ty(param.slot, param.ty.span()), describer.pattern(&param.pattern))
        }));
    let (output, value) = (describer.ty(body.output_slot, body.output.span()), describer.expr(&body.value));
    let locals = list(body.locals.iter().map(|local| format!("{} {}", string(&local.name), local.mutable)));
    let (name, file) = (string(name.unraw()), string(body.value.span.unwrap().file()));
    let Describer { facts, size, .. } = describer;
    let text = format!("{name} {file} {tracks_caller} {is_builtin} {size} {locals} {params} {output} {value}");
    quote! {
        #(#facts)*
        static __TREE: __z::Tree = __z::Tree::new(#text);
        &__TREE
    }
}

pub fn facts_ident(span: Span) -> Ident {
    private_ident("__facts", span)
}

fn operator_name(op: &BinOp) -> &'static str {
    use BinOp::*;
    match op {
        Add(_) | AddAssign(_) => "Add",
        Sub(_) | SubAssign(_) => "Sub",
        Mul(_) | MulAssign(_) => "Mul",
        Div(_) | DivAssign(_) => "Div",
        Rem(_) | RemAssign(_) => "Rem",
        BitAnd(_) | BitAndAssign(_) => "BitAnd",
        BitOr(_) | BitOrAssign(_) => "BitOr",
        BitXor(_) | BitXorAssign(_) => "BitXor",
        Shl(_) | ShlAssign(_) => "Shl",
        Shr(_) | ShrAssign(_) => "Shr",
        Eq(_) => "Eq",
        Ne(_) => "Ne",
        Lt(_) => "Lt",
        Le(_) => "Le",
        Gt(_) => "Gt",
        _ => "Ge",
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// A field's name as a const generic argument (FNV-1a), since a string cannot be one.
pub fn member_key(member: &Member) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    member_name(member).bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

fn string(text: impl Display) -> String {
    let text = text.to_string();
    format!("{}:{text}", text.len())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().fold("[".to_owned(), |list, item| list + " " + &item) + " ]"
}

fn optional(item: Option<impl Display>) -> String {
    item.map_or_else(|| "_".to_owned(), |item| item.to_string())
}

fn last_name(path: &Path) -> String {
    string(&path.segments.last().expect("a path is not empty").ident)
}

fn literal(literal: &Literal) -> String {
    match &literal.value {
        LiteralValue::Int(bits) => node!(Int, bits),
        LiteralValue::Float(digits) => node!(Float, string(digits)),
    }
}

struct Describer {
    facts: Vec<TokenStream>,
    /// The facts that several expressions may share, by a description of each.
    known: HashMap<String, usize>,
    body: Span,
    /// The line that the enclosing expression has set.
    line: u32,
    /// How many expressions there are.
    size: usize,
}

impl Describer {
    /// Adds a call on `__z::Facts`, unless it has been made, and gives the index of the fact that it appends.
    fn fact(&mut self, span: Span, method: &str, operator: Option<&str>, slots: &[Slot]) -> usize {
        self.shared(format!("{method} {operator:?} {slots:?}"), span, || {
            let (method, slots) = (Ident::new(method, span), slots.iter().map(|slot| slot.argument(span)));
            let operator = operator.map(|name| format_ident!("{name}", span = span)).into_iter();
            quote_spanned!(span=> #method(#(__z::op::#operator,)* #(#slots),*))
        })
    }

    fn shared(&mut self, description: String, span: Span, call: impl FnOnce() -> TokenStream) -> usize {
        *self.known.entry(description).or_insert_with(|| {
            let (facts, call) = (facts_ident(span), call());
            self.facts.push(quote_spanned!(span=> #facts.#call;));
            self.facts.len() - 1
        })
    }

    fn ty(&mut self, slot: Slot, span: Span) -> usize {
        self.fact(span, "ty", None, &[slot])
    }

    fn constant(&mut self, id: ConstantId, span: Span) -> usize {
        let constant = id.ident(span);
        self.shared(format!("{id:?}"), span, || quote_spanned!(span=> constant({ #constant })))
    }

    fn operator(&mut self, name: &str, left: Slot, right: Slot, span: Span) -> usize {
        let (method, marker) = match name {
            "Eq" | "Ne" => ("comparison", name),
            "Lt" | "Le" | "Gt" | "Ge" => ("comparison", "Order"),
            _ => ("operator", name),
        };
        self.fact(span, method, Some(marker), &[left, right])
    }

    /// Whether Rust evaluates the right side of an update first, where that may matter.
    fn update_order(&mut self, place: &Expr, operand: &Expr, span: Span) -> Option<usize> {
        let (left, right) = (place.slot().ident(span), operand.slot().ident(span));
        let call = || quote!(constant(&__z::Operands(#left, #right).are_primitive()));
        let may_matter = !matches!(place.kind, ExprKind::Local(_)) && !matches!(operand.kind, ExprKind::Literal(_));
        may_matter.then(|| self.shared(format!("order {left} {right}"), span, call))
    }

    fn cloning(&mut self, slot: Slot, span: Span) -> usize {
        let slot = slot.argument(span);
        let call = || quote_spanned!(span=> cloning(__z::Cloned(#slot).how()));
        self.shared(format!("cloning {slot}"), span, call)
    }

    fn list(&mut self, nodes: &[Expr]) -> String {
        list(nodes.iter().map(|node| self.expr(node)))
    }

    fn optional(&mut self, node: Option<&Expr>) -> String {
        optional(node.map(|node| self.expr(node)))
    }

    fn range(&mut self, Range { start, end, inclusive }: &Range) -> String {
        format!("{} {} {inclusive}", self.optional(start.as_deref()), self.optional(end.as_deref()))
    }

    fn expr(&mut self, node: &Expr) -> String {
        use ExprKind::*;
        self.size += 1;
        // The library looks for these by their shape, and they cannot fault.
        if matches!(node.kind, Local(_) | Literal(_) | Constant(_) | And(..) | Let(..) | Coerce(_)) {
            return self.unlocated(node);
        }
        let outer = self.line;
        match self.on_line(node.span, |describer| describer.unlocated(node)) {
            (line, inner) if line == outer => inner,
            (line, inner) => node!(At, line, inner),
        }
    }

    fn on_line(&mut self, span: Span, describe: impl FnOnce(&mut Self) -> String) -> (u32, String) {
        let outer = std::mem::replace(&mut self.line, line_within(self.body, span));
        let inner = describe(self);
        (std::mem::replace(&mut self.line, outer), inner)
    }

    fn unlocated(&mut self, node: &Expr) -> String {
        let span = node.span;
        match &node.kind {
            ExprKind::Literal(value) => node!(Literal, literal(value), self.ty(node.slot(), span)),
            ExprKind::Constant(id) => node!(Constant, self.constant(*id, span)),
            ExprKind::Local(id) => node!(Local, id.0),
            ExprKind::Field(base, member) => node!(Field, self.expr(base), string(member_name(member))),
            ExprKind::Index { base, index, access } => {
                let (operands, slots) = ([self.expr(base), self.expr(index)].join(" "), [base.slot(), index.slot()]);
                let callee = match *access {
                    Access::Shared => self.fact(span, "indexing", Some("Index"), &slots),
                    Access::Mutable => self.fact(span, "indexing", Some("IndexMut"), &slots),
                    Access::Receiver(call) => self.fact(span, "receiver_indexing", None, &[call, slots[0], slots[1]]),
                };
                node!(Index, operands, callee)
            }
            ExprKind::Slice(base, range) => node!(Slice, self.expr(base), self.range(range)),
            ExprKind::Deref(pointer) => node!(Deref, self.expr(pointer)),
            ExprKind::Borrow { place, mutable } => node!(Borrow, self.expr(place), mutable),
            ExprKind::Coerce(value) => {
                self.size -= 1;
                self.expr(value)
            }
            ExprKind::Tuple(items) => node!(Tuple, self.list(items)),
            ExprKind::Array(items) => node!(Array, self.list(items), self.ty(node.slot(), span)),
            ExprKind::Repeat { value, .. } => node!(Repeat, self.expr(value), self.ty(node.slot(), span)),
            ExprKind::Struct { fields, base, .. } => {
                let field = |(member, value): &(_, _)| format!("{} {}", string(member_name(member)), self.expr(value));
                node!(
                    Struct,
                    list(fields.iter().map(field)),
                    self.optional(base.as_deref()),
                    self.ty(node.slot(), span)
                )
            }
            ExprKind::Construct { path, args } => {
                node!(Construct, last_name(&path.path), self.list(args), self.ty(node.slot(), span))
            }
            ExprKind::Unary(UnOp::Neg(_), operand) => {
                node!(Neg, self.expr(operand), self.operator("Neg", operand.slot(), operand.slot(), span))
            }
            ExprKind::Unary(_, operand) => {
                node!(Not, self.expr(operand), self.operator("Not", operand.slot(), operand.slot(), span))
            }
            ExprKind::Binary(op, left, right) => {
                let name = operator_name(op);
                node!(
                    Binary,
                    name,
                    self.expr(left),
                    self.expr(right),
                    self.operator(name, left.slot(), right.slot(), span)
                )
            }
            ExprKind::Update(op, place, operand) => {
                let (name, operands) = (operator_name(op), [self.expr(place), self.expr(operand)].join(" "));
                let callee = self.operator(&format!("{name}Assign"), place.slot(), operand.slot(), span);
                node!(Update, name, operands, callee, optional(self.update_order(place, operand, span)))
            }
            ExprKind::And(left, right) => node!(And, self.expr(left), self.expr(right)),
            ExprKind::Or(left, right) => node!(Or, self.expr(left), self.expr(right)),
            ExprKind::Assign { place, value } => node!(Assign, self.expr(place), self.expr(value)),
            ExprKind::Cast(value, _) => node!(Cast, self.expr(value), self.ty(node.slot(), span)),
            ExprKind::Convert { value, .. } => {
                let (inner, ty) = (self.expr(value), self.ty(node.slot(), span));
                node!(Convert, inner, ty, self.operator("From", node.slot(), value.slot(), span))
            }
            ExprKind::Call { callee, args, call, .. } => {
                let receiver = if let Callee::Method { receiver, .. } = callee { Some(&**receiver) } else { None };
                let operands = [self.optional(receiver), self.list(args)].join(" ");
                match callee {
                    Callee::Function { item, .. } => {
                        node!(Call, operands, self.fact(span, "function", None, &[*call, *item]))
                    }
                    _ => node!(Call, operands, self.fact(span, "call", None, &[*call])),
                }
            }
            ExprKind::Clone(value) => {
                node!(Clone, self.expr(value), self.ty(node.slot(), span), self.cloning(node.slot(), span))
            }
            ExprKind::Block(Block { label, statements, tail, .. }) => {
                let statements = list(statements.iter().map(|statement| self.statement(statement)));
                let block = node!(Block, statements, self.optional(tail.as_deref()));
                if let Some(LabelId(label)) = label { node!(Labelled, label, block) } else { block }
            }
            ExprKind::If(branches, otherwise) => {
                // Any part may be translated on the line of an earlier branch, so each is told its own.
                let outer = self.line;
                let described = list(branches.iter().map(|Branch { span, condition, then }| {
                    let parts = |describer: &mut Self| [describer.expr(condition), describer.expr(then)].join(" ");
                    let (line, parts) = self.on_line(*span, parts);
                    format!("{line} {parts}")
                }));
                self.line = if branches.len() > 1 { 0 } else { outer };
                let otherwise = self.optional(otherwise.as_deref());
                self.line = outer;
                node!(If, described, otherwise)
            }
            ExprKind::Let(pattern, value) => node!(Let, self.pattern(pattern), self.expr(value)),
            ExprKind::Match(scrutinee, arms) => {
                let arm = |Arm { pattern, guard, value }: &Arm| {
                    [self.pattern(pattern), self.optional(guard.as_ref()), self.expr(value)].join(" ")
                };
                let arms = list(arms.iter().map(arm));
                node!(Match, self.expr(scrutinee), arms)
            }
            ExprKind::Loop(label, body) => node!(Loop, label.0, self.optional(None), self.expr(body)),
            ExprKind::While { label, condition, body } => node!(Loop, label.0, self.expr(condition), self.expr(body)),
            ExprKind::For { label, pattern, items, body, unroll } => {
                node!(For, label.0, self.pattern(pattern), self.items(items), self.expr(body), unroll)
            }
            ExprKind::Break(label, value) => node!(Break, label.0, self.optional(value.as_deref())),
            ExprKind::Continue(label) => node!(Continue, label.0),
            ExprKind::Return(value) => node!(Return, self.optional(value.as_deref())),
            ExprKind::Assert { condition, message } => {
                node!(Assert, self.optional(condition.as_deref()), self.message(message))
            }
            ExprKind::Print { message, stderr } => node!(Print, self.message(message), stderr),
        }
    }

    fn message(&mut self, Format { pieces, args }: &Format) -> String {
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => node!(Text, string(text)),
            Piece::Value(index, spec) => node!(Value, index, string(spec)),
        });
        [list(pieces), self.list(args)].join(" ")
    }

    fn statement(&mut self, node: &Statement) -> String {
        match node {
            Statement::Expr(value) => node!(Expr, self.expr(value)),
            Statement::Let { pattern, ty, slot, value, otherwise } => {
                let span = ty.as_ref().map_or_else(Span::call_site, Spanned::span);
                let ty = optional(slot.map(|slot| self.ty(slot, span)));
                node!(Let, self.pattern(pattern), ty, self.optional(value.as_ref()), self.optional(otherwise.as_ref()))
            }
        }
    }

    fn items(&mut self, node: &Items) -> String {
        match node {
            Items::Range(range) => node!(Range, self.range(range)),
            Items::Value(value) => node!(Value, self.expr(value)),
            Items::Of { source, name, size } => {
                node!(Of, self.expr(source), string(name), self.optional(size.as_deref()))
            }
            Items::Adapt { inner, name, count } => {
                node!(Adapt, self.items(inner), string(name), self.optional(count.as_deref()))
            }
            Items::Cloned(inner, name, item) => {
                node!(Cloned, self.items(inner), self.cloning(*item, name.span()))
            }
            Items::Zip(left, right) => node!(Zip, self.items(left), self.items(right)),
        }
    }

    fn bound(&mut self, bound: &Bound) -> String {
        match bound {
            Bound::Literal(value) => node!(Literal, literal(value)),
            Bound::Constant(id, tokens) => node!(Constant, self.constant(*id, tokens.span())),
        }
    }

    fn patterns(&mut self, items: &[Pattern]) -> String {
        list(items.iter().map(|item| self.pattern(item)))
    }

    fn pattern(&mut self, node: &Pattern) -> String {
        match node {
            Pattern::Wild => node!(Wild),
            Pattern::None => node!(None),
            Pattern::Bind { local, by_ref, inner, .. } => {
                node!(Bind, local.0, by_ref, optional(inner.as_deref().map(|inner| self.pattern(inner))))
            }
            Pattern::Equal(bound) => node!(Equal, self.bound(bound)),
            Pattern::Range { low, high, inclusive } => {
                let [low, high] = [low, high].map(|bound| optional(bound.as_ref().map(|bound| self.bound(bound))));
                node!(Range, low, high, inclusive)
            }
            Pattern::Deref { inner, .. } => node!(Deref, self.pattern(inner)),
            Pattern::Tuple { items, rest } => node!(Construct, string(""), self.patterns(items), optional(*rest)),
            Pattern::Array { items, rest } => node!(Array, self.patterns(items), optional(*rest)),
            Pattern::Construct { path, items, rest } => {
                node!(Construct, last_name(path), self.patterns(items), optional(*rest))
            }
            Pattern::Struct { fields, .. } => {
                let field =
                    |(member, inner): &(_, _)| format!("{} {}", string(member_name(member)), self.pattern(inner));
                node!(Struct, list(fields.iter().map(field)))
            }
            Pattern::Or(cases) => node!(Or, self.patterns(cases)),
        }
    }
}
