//! The parser's state: the names in scope, and what it has collected.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, FnArg, Generics, Ident, Lifetime, Result, ReturnType, Signature, Type, parse_quote};

use super::builtins::{HEAP_TYPES, listed};
use super::*;

pub(super) struct Parser {
    pub body: Body,
    /// The type parameters in scope.
    pub generics: Vec<Ident>,
    /// The whole function: its signature, its bounds and its block.
    pub source: TokenStream,
    pub in_unsafe: bool,
    names: Vec<(Ident, LocalId)>,
    labels: Vec<OpenLabel>,
    label_count: usize,
}

struct OpenLabel {
    name: Option<Lifetime>,
    id: LabelId,
    is_loop: bool,
}

/// Parses a function in which `Self` is already spelled out. `generics` includes those of its `impl`.
pub fn parse_body(signature: &Signature, generics: &Generics, block: &syn::Block) -> Result<Body> {
    let output = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => supported_type(ty)?,
    };
    let body = Body {
        params: Vec::new(),
        output,
        output_slot: Slot(0),
        value: unit(signature.ident.span()),
        locals: Vec::new(),
        constants: Vec::new(),
        slot_count: 1,
        items: Vec::new(),
        helpers: Vec::new(),
    };
    let bounds = &generics.where_clause;
    let source = quote::quote!(#generics #bounds #signature #block);
    let generics = generics.type_params().map(|param| param.ident.clone()).collect();
    let mut parser =
        Parser { body, generics, source, in_unsafe: false, names: Vec::new(), labels: Vec::new(), label_count: 0 };
    for input in &signature.inputs {
        let (pattern, ty) = match input {
            FnArg::Typed(typed) => (parser.irrefutable(&typed.pat)?, &typed.ty),
            FnArg::Receiver(receiver) => {
                let mutable = receiver.reference.is_none() && receiver.mutability.is_some();
                let local = parser.declare(&Ident::new("self", receiver.self_token.span), mutable);
                (Pattern::Bind { local, by_ref: false, mutable, inner: None }, &receiver.ty)
            }
        };
        let param = Param { pattern, ty: supported_type(ty)?, slot: parser.slot() };
        parser.body.params.push(param);
    }
    parser.body.value = parser.block(block, None, signature.unsafety.is_some())?;
    Ok(parser.body)
}

pub(super) fn unit(span: Span) -> Expr {
    untyped(ExprKind::Tuple(Vec::new()), span)
}

pub(super) fn untyped(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, span, ty: None }
}

pub(super) fn sequence(statements: Vec<Statement>, tail: Option<Expr>, span: Span) -> Expr {
    untyped(ExprKind::Block(Block { label: None, is_unsafe: false, statements, tail: tail.map(Box::new) }), span)
}

pub(super) fn refuse<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

pub(super) fn heap_message(name: impl std::fmt::Display) -> String {
    format!("`{name}` needs a heap, which kernels do not have; use an array, local memory or a slice parameter")
}

/// Refuses the types that can be told from their spelling. The `DeviceType` bound catches the others.
pub(super) fn supported_type(ty: &Type) -> Result<Type> {
    struct Finder(Option<Error>);
    impl VisitMut for Finder {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            let message = match &*ty {
                Type::TraitObject(_) => "kernels have no `dyn`; use a type parameter, or `match` on an enum".to_owned(),
                Type::ImplTrait(_) => "kernels have no `impl Trait`; name a type parameter, as in `<T: Float>`".into(),
                Type::BareFn(_) => "kernels have no function pointers; `match` on an enum to choose a helper".into(),
                Type::Ptr(_) => "kernels have no raw pointers; use a slice and an index".into(),
                _ => match crate::rewrite::type_name(ty).map(Ident::to_string) {
                    Some(name) if listed(HEAP_TYPES, &name) => heap_message(name),
                    _ => return visit_mut::visit_type_mut(self, ty),
                },
            };
            self.0.get_or_insert(Error::new_spanned(ty, message));
        }
    }
    let (mut ty, mut finder) = (ty.clone(), Finder(None));
    finder.visit_type_mut(&mut ty);
    finder.0.map_or(Ok(ty), Err)
}

/// Tells apart equal names from different `macro_rules!` expansions. Only a span's debug form shows its context.
fn hygiene(ident: &Ident) -> String {
    format!("{:?}", ident.span()).chars().take_while(|c| *c != ' ').collect()
}

impl Parser {
    pub fn slot(&mut self) -> Slot {
        self.body.slot_count += 1;
        Slot(self.body.slot_count - 1)
    }

    pub fn with_slot(&mut self, mut expr: Expr) -> Expr {
        if expr.ty.is_none() {
            expr.ty = Some(self.slot());
        }
        expr
    }

    pub fn typed(&mut self, kind: ExprKind, span: Span) -> Expr {
        self.with_slot(untyped(kind, span))
    }

    pub fn hoist(&mut self, tokens: TokenStream) -> ConstantId {
        self.body.constants.push(tokens);
        ConstantId(self.body.constants.len() - 1)
    }

    pub fn constant(&mut self, tokens: impl ToTokens, span: Span) -> Expr {
        untyped(ExprKind::Constant(self.hoist(tokens.into_token_stream())), span)
    }

    fn new_local(&mut self, name: String, mutable: bool) -> LocalId {
        self.body.locals.push(Local { name, mutable });
        LocalId(self.body.locals.len() - 1)
    }

    pub fn declare(&mut self, name: &Ident, mutable: bool) -> LocalId {
        let local = self.new_local(name.unraw().to_string(), mutable);
        self.names.push((name.clone(), local));
        local
    }

    /// A local for desugared code, and the pattern that binds it.
    pub fn temporary(&mut self, name: &str) -> (LocalId, Pattern) {
        let local = self.new_local(name.to_owned(), false);
        (local, Pattern::Bind { local, by_ref: false, mutable: false, inner: None })
    }

    /// Appends `let temporary = value;`.
    pub fn bind_temporary(&mut self, name: &str, value: Expr, statements: &mut Vec<Statement>) -> LocalId {
        let (local, pattern) = self.temporary(name);
        statements.push(Statement::Let { pattern, ty: None, slot: None, value: Some(value), otherwise: None });
        local
    }

    pub fn resolve(&self, name: &Ident) -> Option<LocalId> {
        let mut candidates = self.names.iter().rev().filter(|(known, _)| known.unraw() == name.unraw());
        let same_context = candidates.clone().find(|(known, _)| hygiene(known) == hygiene(name));
        same_context.or_else(|| candidates.next()).map(|(_, local)| *local)
    }

    /// Runs `parse`, then forgets the names that it declared.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.names.len();
        let parsed = parse(self);
        self.names.truncate(depth);
        parsed
    }

    pub fn labelled<T>(
        &mut self,
        label: Option<&syn::Label>,
        is_loop: bool,
        parse: impl FnOnce(&mut Self, LabelId) -> Result<T>,
    ) -> Result<T> {
        let id = LabelId(self.label_count);
        self.label_count += 1;
        self.labels.push(OpenLabel { name: label.map(|label| label.name.clone()), id, is_loop });
        let parsed = self.scoped(|parser| parse(parser, id));
        self.labels.pop();
        parsed
    }

    pub fn jump_target(&self, name: Option<&Lifetime>, span: Span) -> Result<LabelId> {
        let is_target = |open: &&OpenLabel| match name {
            Some(name) => open.name.as_ref().is_some_and(|own| own.ident == name.ident),
            None => open.is_loop,
        };
        let target = self.labels.iter().rev().find(is_target);
        target.map(|open| open.id).ok_or_else(|| Error::new(span, "this is not inside the loop that it would leave"))
    }
}
