//! The tree as constant data for the library, with the calls that hand over what rustc inferred.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Ident, Member, Path, UnOp};

use crate::function::Function;
use crate::syntax::*;

/// Statements after the witness that append to [`facts_ident`], and end in a reference to the tree.
pub fn function(Function { name, body, tracks_caller, .. }: &Function) -> TokenStream {
    let mut describer = Describer { facts: Vec::new(), body: body.value.span, line: 0 };
    let params: Vec<_> = (body.params.iter())
        .map(|param| {
            let (ty, pattern) = (describer.ty(param.slot, param.ty.span()), describer.pattern(&param.pattern));
            quote!((#ty, #pattern))
        })
        .collect();
    let output = describer.ty(body.output_slot, body.output.span());
    let value = describer.expr(&body.value);
    let locals = body.locals.iter().map(|Local { name, mutable }| quote!((#name, #mutable)));
    let (name, file, facts) = (name.unraw().to_string(), body.value.span.unwrap().file(), describer.facts);
    quote! {
        #(#facts)*
        use __z::tree::{Bound as __B, Expr as __E, Items as __I, Pattern as __P, Piece as __M, Statement as __S};
        const __TREE: __z::tree::Function = __z::tree::Function {
            name: #name,
            file: #file,
            tracks_caller: #tracks_caller,
            locals: &[#(#locals),*],
            params: &[#(#params),*],
            output: #output,
            body: #value,
        };
        &__TREE
    }
}

pub fn facts_ident(span: Span) -> Ident {
    private_ident("__facts", span)
}

/// The name of the `core::ops` trait behind an operator, which is also its marker in `__z::op`.
pub fn operator_trait(op: &BinOp) -> String {
    let assign = if is_compound_assignment(op) { "Assign" } else { "" };
    match operator_name(op) {
        "Eq" | "Ne" => "PartialEq".to_owned(),
        "Lt" | "Le" | "Gt" | "Ge" => "PartialOrd".to_owned(),
        name => format!("{name}{assign}"),
    }
}

pub fn operator_name(op: &BinOp) -> &'static str {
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

fn last_name(path: &Path) -> String {
    path.segments.last().expect("a path is not empty").ident.to_string()
}

fn optional(tokens: Option<TokenStream>) -> TokenStream {
    tokens.map_or_else(|| quote!(::core::option::Option::None), |tokens| quote!(::core::option::Option::Some(#tokens)))
}

struct Describer {
    facts: Vec<TokenStream>,
    body: Span,
    /// The line that the enclosing expression has set.
    line: u32,
}

impl Describer {
    /// Adds a call on `__z::Facts`, and gives the index of the fact that it records.
    fn fact(&mut self, span: Span, call: TokenStream) -> usize {
        let facts = facts_ident(span);
        self.facts.push(quote_spanned!(span=> #facts.#call;));
        self.facts.len() - 1
    }

    fn ty(&mut self, slot: Slot, span: Span) -> usize {
        let slot = slot.argument(span);
        self.fact(span, quote_spanned!(span=> ty(#slot)))
    }

    fn constant(&mut self, id: ConstantId, span: Span) -> usize {
        let constant = id.ident(span);
        self.fact(span, quote_spanned!(span=> constant(&(#constant))))
    }

    fn operator(&mut self, name: &str, left: Slot, right: Slot, span: Span) -> usize {
        let (marker, left, right) = (format_ident!("{name}", span = span), left.argument(span), right.argument(span));
        let method = match name {
            "PartialEq" | "PartialOrd" => quote_spanned!(span=> comparison),
            "Index" | "IndexMut" => quote_spanned!(span=> indexing),
            _ => quote_spanned!(span=> operator),
        };
        self.fact(span, quote_spanned!(span=> #method(__z::op::#marker, #left, #right)))
    }

    fn list(&mut self, nodes: &[Expr]) -> TokenStream {
        let nodes = nodes.iter().map(|node| self.expr(node));
        quote!(&[#(#nodes),*])
    }

    fn child(&mut self, node: &Expr) -> TokenStream {
        let node = self.expr(node);
        quote!(&#node)
    }

    fn optional(&mut self, node: Option<&Expr>) -> TokenStream {
        optional(node.map(|node| self.child(node)))
    }

    fn range(&mut self, Range { start, end, inclusive }: &Range) -> TokenStream {
        let (start, end) = (self.optional(start.as_deref()), self.optional(end.as_deref()));
        quote!(__z::tree::Range(#start, #end, #inclusive))
    }

    fn expr(&mut self, node: &Expr) -> TokenStream {
        let line = line_within(self.body, node.span);
        // The library looks for these by their shape, and they cannot fault.
        let is_plain =
            matches!(node.kind, ExprKind::Local(_) | ExprKind::Constant(_) | ExprKind::And(..) | ExprKind::Let(..));
        if is_plain || line == self.line {
            return self.unlocated(node);
        }
        let outer = std::mem::replace(&mut self.line, line);
        let inner = self.unlocated(node);
        self.line = outer;
        quote!(__E::At(#line, &#inner))
    }

    fn unlocated(&mut self, node: &Expr) -> TokenStream {
        let span = node.span;
        macro_rules! node {
            ($variant:ident $(, $field:expr)*) => {{
                let fields = [$(quote::ToTokens::to_token_stream(&$field)),*];
                quote!(__E::$variant(#(#fields),*))
            }};
        }
        match &node.kind {
            ExprKind::Constant(id) => node!(Constant, self.constant(*id, span)),
            ExprKind::Local(id) => node!(Local, id.0),
            ExprKind::Field(base, member) => node!(Field, self.child(base), member_name(member)),
            ExprKind::Index { base, index, mutable } => {
                let name = if *mutable { "IndexMut" } else { "Index" };
                node!(Index, self.child(base), self.child(index), self.operator(name, base.slot(), index.slot(), span))
            }
            ExprKind::Slice(base, range) => node!(Slice, self.child(base), self.range(range)),
            ExprKind::Deref(pointer) => node!(Deref, self.child(pointer)),
            ExprKind::Borrow { place, mutable } => node!(Borrow, self.child(place), mutable),
            ExprKind::Tuple(items) => node!(Tuple, self.list(items)),
            ExprKind::Array(items) => node!(Array, self.list(items), self.ty(node.slot(), span)),
            ExprKind::Repeat { value, .. } => node!(Repeat, self.child(value), self.ty(node.slot(), span)),
            ExprKind::Struct { fields, base, .. } => {
                let fields = fields.iter().map(|(member, value)| {
                    let (name, value) = (member_name(member), self.expr(value));
                    quote!((#name, #value))
                });
                let fields = quote!(&[#(#fields),*]);
                node!(Struct, fields, self.optional(base.as_deref()), self.ty(node.slot(), span))
            }
            ExprKind::Construct { path, args } => {
                node!(Construct, last_name(&path.path), self.list(args), self.ty(node.slot(), span))
            }
            ExprKind::Unary(UnOp::Neg(_), operand) => {
                node!(Neg, self.child(operand), self.operator("Neg", operand.slot(), operand.slot(), span))
            }
            ExprKind::Unary(_, operand) => {
                node!(Not, self.child(operand), self.operator("Not", operand.slot(), operand.slot(), span))
            }
            ExprKind::Binary(op, left, right) => {
                let name = format_ident!("{}", operator_name(op));
                let operands = [self.child(left), self.child(right)];
                let callee = self.operator(&operator_trait(op), left.slot(), right.slot(), span);
                let variant = if is_compound_assignment(op) { quote!(Update) } else { quote!(Binary) };
                quote!(__E::#variant(__z::tree::Operator::#name, #(#operands,)* #callee))
            }
            ExprKind::And(left, right) => node!(And, self.child(left), self.child(right)),
            ExprKind::Or(left, right) => node!(Or, self.child(left), self.child(right)),
            ExprKind::Assign { place, value } => node!(Assign, self.child(place), self.child(value)),
            ExprKind::Cast(value, _) => node!(Cast, self.child(value), self.ty(node.slot(), span)),
            ExprKind::Convert { value, .. } => {
                node!(
                    Convert,
                    self.child(value),
                    self.ty(node.slot(), span),
                    self.operator("From", node.slot(), value.slot(), span)
                )
            }
            ExprKind::Call { callee, args, marker, .. } => {
                let receiver = if let Callee::Method { receiver, .. } = callee { Some(&**receiver) } else { None };
                let marker = marker.argument(span);
                node!(
                    Call,
                    self.optional(receiver),
                    self.list(args),
                    self.fact(span, quote_spanned!(span=> callee(#marker)))
                )
            }
            ExprKind::Method { receiver, name, args, .. } => {
                let (key, from, to) = (method_key(name), receiver.slot().argument(span), node.slot().argument(span));
                let lookup = quote_spanned!(span=> method::<#key, _, _>(#from, #to));
                let (receiver, args) = (self.child(receiver), self.list(args));
                node!(Method, receiver, name.to_string(), args, self.ty(node.slot(), span), self.fact(span, lookup))
            }
            ExprKind::Builtin { name, args, .. } => node!(Builtin, name, self.list(args), self.ty(node.slot(), span)),
            ExprKind::Block(Block { label, statements, tail, .. }) => {
                let statements = statements.iter().map(|statement| self.statement(statement));
                let statements = quote!(&[#(#statements),*]);
                let block = node!(Block, statements, self.optional(tail.as_deref()));
                label.map_or(block.clone(), |LabelId(label)| quote!(__E::Labelled(#label, &#block)))
            }
            ExprKind::If { condition, then, otherwise } => {
                node!(If, self.child(condition), self.child(then), self.optional(otherwise.as_deref()))
            }
            ExprKind::Let(pattern, value) => node!(Let, self.pattern_ref(pattern), self.child(value)),
            ExprKind::Match(scrutinee, arms) => {
                let arms = arms.iter().map(|Arm { pattern, guard, value }| {
                    let (pattern, guard, value) =
                        (self.pattern(pattern), self.optional(guard.as_ref()), self.expr(value));
                    quote!((#pattern, #guard, #value))
                });
                let arms = quote!(&[#(#arms),*]);
                node!(Match, self.child(scrutinee), arms)
            }
            ExprKind::Loop(label, body) => node!(Loop, label.0, optional(None), self.child(body)),
            ExprKind::While { label, condition, body } => {
                node!(Loop, label.0, self.optional(Some(condition)), self.child(body))
            }
            ExprKind::For { label, pattern, items, body, unroll } => {
                node!(For, label.0, self.pattern_ref(pattern), self.items(items), self.child(body), unroll)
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

    fn message(&mut self, Format { pieces, args }: &Format) -> TokenStream {
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(__M::Text(#text)),
            Piece::Value(index, spec) => quote!(__M::Value(#index, #spec)),
        });
        let args = self.list(args);
        quote!(__z::tree::Format(&[#(#pieces),*], #args))
    }

    fn statement(&mut self, node: &Statement) -> TokenStream {
        match node {
            Statement::Expr(value) => {
                let value = self.expr(value);
                quote!(__S::Expr(#value))
            }
            Statement::Let { pattern, ty, slot, value, otherwise } => {
                let span = ty.as_ref().map_or_else(Span::call_site, Spanned::span);
                let ty = optional(slot.map(|slot| self.ty(slot, span)).map(|fact| quote!(#fact)));
                let (pattern, value) = (self.pattern(pattern), self.optional(value.as_ref()));
                let otherwise = self.optional(otherwise.as_ref());
                quote!(__S::Let(#pattern, #ty, #value, #otherwise))
            }
        }
    }

    fn items(&mut self, node: &Items) -> TokenStream {
        let (variant, fields) = match node {
            Items::Range(range) => (quote!(Range), vec![self.range(range)]),
            Items::Value(value) => {
                self.ty(value.slot(), value.span);
                (quote!(Value), vec![self.child(value)])
            }
            Items::Of { source, name, size } => {
                let (name, slot, span) = (name.to_string(), source.slot().argument(name.span()), name.span());
                self.fact(span, quote_spanned!(span=> sequence(#slot)));
                (quote!(Of), vec![self.child(source), quote!(#name), self.optional(size.as_deref())])
            }
            Items::Adapt { inner, name, count } => {
                let name = name.to_string();
                (quote!(Adapt), vec![self.items(inner), quote!(#name), self.optional(count.as_deref())])
            }
            Items::Zip(left, right) => (quote!(Zip), vec![self.items(left), self.items(right)]),
        };
        quote!(&__I::#variant(#(#fields),*))
    }

    fn bound(&mut self, bound: &Bound) -> TokenStream {
        match &bound.value {
            BoundValue::Int(value) => quote!(__B::Int(#value)),
            BoundValue::Float(digits) => quote!(__B::Float(#digits)),
            BoundValue::Constant(id) => {
                let fact = self.constant(*id, bound.tokens.span());
                quote!(__B::Constant(#fact))
            }
        }
    }

    fn pattern_ref(&mut self, node: &Pattern) -> TokenStream {
        let node = self.pattern(node);
        quote!(&#node)
    }

    fn patterns(&mut self, items: &[Pattern], rest: Option<usize>) -> TokenStream {
        let (items, rest) = (items.iter().map(|item| self.pattern(item)), optional(rest.map(|at| quote!(#at))));
        quote!(&[#(#items),*], #rest)
    }

    fn pattern(&mut self, node: &Pattern) -> TokenStream {
        let (variant, fields) = match node {
            Pattern::Wild => return quote!(__P::Wild),
            Pattern::None => return quote!(__P::None),
            Pattern::Bind { local: LocalId(local), by_ref, inner, .. } => {
                let inner = optional(inner.as_deref().map(|inner| self.pattern_ref(inner)));
                (quote!(Bind), vec![quote!(#local), quote!(#by_ref), inner])
            }
            Pattern::Equal(bound) => (quote!(Equal), vec![self.bound(bound)]),
            Pattern::Range { low, high, inclusive } => {
                let [low, high] = [low, high].map(|bound| optional(bound.as_ref().map(|bound| self.bound(bound))));
                (quote!(Range), vec![low, high, quote!(#inclusive)])
            }
            Pattern::Deref { inner, .. } => (quote!(Deref), vec![self.pattern_ref(inner)]),
            Pattern::Tuple { items, rest } => (quote!(Construct), vec![quote!(""), self.patterns(items, *rest)]),
            Pattern::Array { items, rest } => (quote!(Array), vec![self.patterns(items, *rest)]),
            Pattern::Construct { path, items, rest } => {
                let name = last_name(path);
                (quote!(Construct), vec![quote!(#name), self.patterns(items, *rest)])
            }
            Pattern::Struct { fields, .. } => {
                let fields = fields.iter().map(|(member, pattern)| {
                    let (name, pattern) = (member_name(member), self.pattern(pattern));
                    quote!((#name, #pattern))
                });
                (quote!(Struct), vec![quote!(&[#(#fields),*])])
            }
            Pattern::Or(cases) => {
                let cases = cases.iter().map(|case| self.pattern(case));
                (quote!(Or), vec![quote!(&[#(#cases),*])])
            }
        };
        quote!(__P::#variant(#(#fields),*))
    }
}
