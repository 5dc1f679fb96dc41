//! Blocks, statements, assignments and control flow.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Item, Pat, Result, Stmt};

use super::expressions::peel;
use super::scope::{Parser, refuse, sequence, supported_type, untyped};
use super::*;

impl Parser {
    pub fn block(&mut self, block: &syn::Block, label: Option<LabelId>, is_unsafe: bool) -> Result<Expr> {
        let items = items_of(block)?;
        if let Some(item) = items.iter().find(|item| declares_a_type(item)) {
            return refuse(item, "in kernels, only a function's outermost block can declare this; move it there");
        }
        self.with_items(
            block,
            Scope { parent: Some(self.scope), marked: marked(&items), items, is_outermost: false },
            label,
            is_unsafe,
        )
    }

    pub fn outermost_block(&mut self, block: &syn::Block, is_unsafe: bool) -> Result<Expr> {
        let items = items_of(block)?;
        let is_outermost = items.iter().any(|item| declares_a_type(item) || matches!(item, Item::Fn(_)));
        self.with_items(
            block,
            Scope { parent: Some(self.scope), marked: marked(&items), items, is_outermost },
            None,
            is_unsafe,
        )
    }

    fn with_items(
        &mut self,
        block: &syn::Block,
        scope: Scope,
        label: Option<LabelId>,
        is_unsafe: bool,
    ) -> Result<Expr> {
        let (outer, items) = (self.scope, if scope.is_outermost { TokenStream::new() } else { scope.marked.clone() });
        if !scope.items.is_empty() {
            self.scope = ScopeId(self.body.scopes.len());
            self.body.scopes.push(scope);
        }
        let parsed = self.statements(block, Block { label, is_unsafe, items, statements: Vec::new(), tail: None });
        self.scope = outer;
        parsed
    }

    fn statements(&mut self, block: &syn::Block, mut parsed: Block) -> Result<Expr> {
        self.scoped(|parser| {
            for (position, statement) in block.stmts.iter().enumerate() {
                let borrows = parser.usage.borrows();
                let (expr, ends_open) = match statement {
                    Stmt::Local(local) => {
                        parsed.statements.push(parser.let_statement(local)?);
                        continue;
                    }
                    Stmt::Item(_) => continue,
                    Stmt::Expr(expr, semicolon) => (parser.expr(expr)?, semicolon.is_none()),
                    Stmt::Macro(call) => (parser.macro_call(&call.mac)?, call.semi_token.is_none()),
                };
                if ends_open && position + 1 == block.stmts.len() {
                    parsed.tail = Some(Box::new(parser.coerce(expr)));
                } else {
                    if matches!(expr.kind, ExprKind::Call { .. } | ExprKind::Update(..)) {
                        parser.usage.end_borrows(borrows);
                    }
                    parsed.statements.push(Statement::Expr(expr));
                }
            }
            Ok(untyped(ExprKind::Block(parsed), block.brace_token.span.open()))
        })
    }

    fn let_statement(&mut self, local: &syn::Local) -> Result<Statement> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(Box::new(supported_type(&typed.ty)?))),
            pattern => (pattern, None),
        };
        let init = local.init.as_ref();
        let mut value = init.map(|init| self.expr(&init.expr)).transpose()?;
        let otherwise = init.and_then(|init| init.diverge.as_ref()).map(|(_, expr)| self.expr(expr)).transpose()?;
        let slot = (ty.is_some() || value.is_none()).then(|| self.slot());
        let own = value.as_ref().and_then(|value| value.ty);
        let scrutinee = slot.or(own).unwrap_or_else(|| self.slot());
        let parts = self.body.parts.len();
        let pattern = self.pattern_of(pattern, scrutinee, otherwise.is_some())?;
        if let Some(value) = &mut value {
            self.mark_matched(&pattern, value);
            match slot.or(own) {
                None if self.body.parts.len() > parts => value.ty = Some(scrutinee),
                None => drop(self.body.idle.insert(scrutinee)),
                Some(_) => {}
            }
        }
        let value = value.map(|value| if ty.is_some() { self.coerce(value) } else { value });
        Ok(Statement::Let { pattern, ty, slot, value, otherwise })
    }

    /// `(a, b) = value` becomes `{ let (x, y) = value; a = x; b = y; }`.
    pub fn assignment(&mut self, assign: &syn::ExprAssign) -> Result<Expr> {
        let (value, span) = (self.expr(&assign.right)?, assign.eq_token.span);
        if !matches!(peel(&assign.left), syn::Expr::Tuple(_) | syn::Expr::Array(_) | syn::Expr::Infer(_)) {
            return self.assign(&assign.left, value, span);
        }
        let mut statements = Vec::new();
        let pattern = self.assignee(&assign.left, &mut statements, span)?;
        statements.insert(0, Statement::Let { pattern, ty: None, slot: None, value: Some(value), otherwise: None });
        Ok(sequence(statements, None, span))
    }

    fn assign(&mut self, place: &syn::Expr, value: Expr, span: Span) -> Result<Expr> {
        let mut place = self.operand(place)?;
        if !place.is_place() {
            return Err(syn::Error::new(place.span, "assign to a variable, a field, an element or a tuple of those"));
        }
        self.mark_access(&mut place, Access::Mutable);
        self.usage.assign(&place);
        Ok(untyped(ExprKind::Assign { place, value: Box::new(self.coerce(value)) }, span))
    }

    fn assignee(&mut self, target: &syn::Expr, assignments: &mut Vec<Statement>, span: Span) -> Result<Pattern> {
        let mut each = |parser: &mut Self, targets: &syn::punctuated::Punctuated<syn::Expr, _>| -> Result<Vec<_>> {
            targets.iter().map(|target| parser.assignee(target, assignments, span)).collect()
        };
        Ok(match peel(target) {
            syn::Expr::Infer(_) => Pattern::Wild,
            syn::Expr::Tuple(tuple) => Pattern::Tuple { items: each(self, &tuple.elems)?, rest: None },
            syn::Expr::Array(array) => Pattern::Array { items: each(self, &array.elems)?, rest: None, middle: None },
            place => {
                let (local, pattern) = self.temporary("assigned");
                assignments.push(Statement::Expr(self.assign(place, untyped(ExprKind::Local(local), span), span)?));
                pattern
            }
        })
    }

    pub fn if_expr(&mut self, first: &syn::ExprIf) -> Result<Expr> {
        let (mut node, mut branches) = (first, Vec::new());
        let otherwise = loop {
            branches.push(self.scoped(|parser| {
                let (condition, then) = (parser.expr(&node.cond)?, parser.block(&node.then_branch, None, false)?);
                Ok(Branch { span: node.if_token.span, condition, then })
            })?);
            match node.else_branch.as_ref().map(|(_, branch)| &**branch) {
                Some(syn::Expr::If(next)) => node = next,
                last => break last.map(|last| self.boxed(last)).transpose()?,
            }
        };
        let ty = otherwise.is_some().then(|| self.slot());
        let value = Expr { kind: ExprKind::If(branches, otherwise), span: first.if_token.span, ty };
        self.join(value.coercions(), &value);
        with_one_closure(value)
    }

    pub fn match_expr(&mut self, node: &syn::ExprMatch) -> Result<Expr> {
        let mut scrutinee = self.operand(&node.expr)?;
        let mut arms = Vec::new();
        for arm in &node.arms {
            arms.push(self.scoped(|parser| {
                let pattern = parser.refutable(&arm.pat, &mut scrutinee)?;
                let guard = arm.guard.as_ref().map(|(_, guard)| parser.expr(guard)).transpose()?;
                Ok(Arm { pattern, guard, value: parser.coerced(&arm.body)? })
            })?);
        }
        let value = self.typed(ExprKind::Match(scrutinee, arms), node.match_token.span);
        self.join(value.coercions(), &value);
        with_one_closure(value)
    }

    pub fn for_expr(&mut self, node: &syn::ExprForLoop) -> Result<Expr> {
        let (items, item) = (self.operand(&node.expr)?, self.slot());
        let unroll = node.attrs.iter().any(|attribute| attribute.path().is_ident("unroll"));
        self.labelled(node.label.as_ref(), true, |parser, label| {
            let pattern = parser.irrefutable(&node.pat, item)?;
            let body = Box::new(parser.block(&node.body, None, false)?);
            Ok(untyped(ExprKind::For { label, pattern, items, item, body, unroll }, node.for_token.span))
        })
    }

    pub fn try_expr(&mut self, node: &syn::ExprTry) -> Result<Expr> {
        let (value, errors) = (self.operand(&node.expr)?, [self.slot(), self.slot()]);
        Ok(untyped(ExprKind::Try { value, errors }, node.question_token.span()))
    }
}

/// Rust joins two closures as a function pointer.
fn with_one_closure(branching: Expr) -> Result<Expr> {
    fn closures(value: &Expr) -> Vec<Span> {
        match &value.kind {
            ExprKind::Closure(_) => vec![value.span],
            ExprKind::Block(block) => block.tail.iter().flat_map(|tail| closures(tail)).collect(),
            ExprKind::If(branches, last) => {
                branches.iter().map(|branch| &branch.then).chain(last.as_deref()).flat_map(closures).collect()
            }
            ExprKind::Match(_, arms) => arms.iter().flat_map(|arm| closures(&arm.value)).collect(),
            _ => Vec::new(),
        }
    }
    match closures(&branching)[..] {
        [_, second, ..] => {
            Err(syn::Error::new(second, "kernels cannot choose between closures; branch inside one closure"))
        }
        _ => Ok(branching),
    }
}

fn declares_a_type(item: &Item) -> bool {
    matches!(item, Item::Struct(_) | Item::Enum(_) | Item::Trait(_) | Item::Impl(_))
}

pub fn is_mark(attribute: &syn::Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "device")
}

fn items_of(block: &syn::Block) -> Result<Vec<Item>> {
    let each = block.stmts.iter().filter_map(|statement| match statement {
        Stmt::Item(Item::Fn(function)) => {
            let attrs = function.attrs.iter().filter(|attribute| !is_mark(attribute)).cloned().collect();
            Some(Ok(Item::Fn(syn::ItemFn { attrs, ..function.clone() })))
        }
        Stmt::Item(item @ (Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_))) => Some(Ok(item.clone())),
        Stmt::Item(item) if declares_a_type(item) => Some(Ok(item.clone())),
        Stmt::Item(item) => Some(refuse(item, "move this item out of the function's body")),
        _ => None,
    });
    each.collect()
}

/// A nested function needs no `#[device]` of its own. One from a later expansion could not shadow any other.
fn marked(items: &[Item]) -> TokenStream {
    let each = items.iter().map(|item| match item {
        Item::Fn(_) => crate::device::expand(TokenStream::new(), item.to_token_stream())
            .unwrap_or_else(syn::Error::into_compile_error),
        _ => item.to_token_stream(),
    });
    each.collect()
}
