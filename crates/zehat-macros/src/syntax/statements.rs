//! Blocks, statements, assignments and control flow.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Item, Pat, Result, Stmt, parse_quote};

use super::expressions::{mark_mutable, peel};
use super::scope::{Parser, refuse, sequence, supported_type, untyped};
use super::*;

impl Parser {
    pub fn block(&mut self, block: &syn::Block, label: Option<LabelId>, is_unsafe: bool) -> Result<Expr> {
        let outer = self.in_unsafe;
        self.in_unsafe |= is_unsafe;
        let parsed = self.statements(block, label, is_unsafe);
        self.in_unsafe = outer;
        parsed
    }

    fn statements(&mut self, block: &syn::Block, label: Option<LabelId>, is_unsafe: bool) -> Result<Expr> {
        self.scoped(|parser| {
            let mut parsed = Block { label, is_unsafe, statements: Vec::new(), tail: None };
            for (position, statement) in block.stmts.iter().enumerate() {
                let (expr, ends_open) = match statement {
                    Stmt::Local(local) => {
                        no_cfg(&local.attrs)?;
                        parsed.statements.push(parser.let_statement(local)?);
                        continue;
                    }
                    Stmt::Item(item @ (Item::Const(_) | Item::Use(_) | Item::Type(_))) => {
                        super::items::require_own_names(item, block, &parser.source)?;
                        parser.body.items.push(item.clone());
                        continue;
                    }
                    Stmt::Item(item) => return refuse(item, "move this item out of the function's body"),
                    Stmt::Expr(expr, semicolon) => {
                        no_cfg(&leading_attributes(expr))?;
                        (parser.expr(expr)?, semicolon.is_none())
                    }
                    Stmt::Macro(call) => {
                        no_cfg(&call.attrs)?;
                        (parser.macro_call(&call.mac)?, call.semi_token.is_none())
                    }
                };
                if ends_open && position + 1 == block.stmts.len() {
                    parsed.tail = Some(Box::new(expr));
                } else {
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
        let value = init.map(|init| self.expr(&init.expr)).transpose()?;
        let otherwise = init.and_then(|init| init.diverge.as_ref()).map(|(_, expr)| self.expr(expr)).transpose()?;
        let slot = (ty.is_some() || value.is_none()).then(|| self.slot());
        let pattern = if otherwise.is_some() { self.refutable(pattern)? } else { self.irrefutable(pattern)? };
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
        mark_mutable(&mut place);
        Ok(untyped(ExprKind::Assign { place, value: Box::new(value) }, span))
    }

    fn assignee(&mut self, target: &syn::Expr, assignments: &mut Vec<Statement>, span: Span) -> Result<Pattern> {
        let mut each = |parser: &mut Self, targets: &syn::punctuated::Punctuated<syn::Expr, _>| -> Result<Vec<_>> {
            targets.iter().map(|target| parser.assignee(target, assignments, span)).collect()
        };
        Ok(match peel(target) {
            syn::Expr::Infer(_) => Pattern::Wild,
            syn::Expr::Tuple(tuple) => Pattern::Tuple { items: each(self, &tuple.elems)?, rest: None },
            syn::Expr::Array(array) => Pattern::Array { items: each(self, &array.elems)?, rest: None },
            place => {
                let (local, pattern) = self.temporary("assigned");
                assignments.push(Statement::Expr(self.assign(place, untyped(ExprKind::Local(local), span), span)?));
                pattern
            }
        })
    }

    pub fn if_expr(&mut self, node: &syn::ExprIf) -> Result<Expr> {
        let (condition, then) = self.scoped(|parser| {
            Ok((parser.boxed(&node.cond)?, Box::new(parser.block(&node.then_branch, None, false)?)))
        })?;
        let otherwise = node.else_branch.as_ref().map(|(_, branch)| self.boxed(branch)).transpose()?;
        let ty = otherwise.is_some().then(|| self.slot());
        Ok(Expr { kind: ExprKind::If { condition, then, otherwise }, span: node.if_token.span, ty })
    }

    pub fn match_expr(&mut self, node: &syn::ExprMatch) -> Result<Expr> {
        let scrutinee = self.operand(&node.expr)?;
        let mut arms = Vec::new();
        for arm in &node.arms {
            no_cfg(&arm.attrs)?;
            arms.push(self.scoped(|parser| {
                let pattern = parser.refutable(&arm.pat)?;
                let guard = arm.guard.as_ref().map(|(_, guard)| parser.expr(guard)).transpose()?;
                Ok(Arm { pattern, guard, value: parser.expr(&arm.body)? })
            })?);
        }
        if let [earlier @ .., Arm { pattern: last, guard: None, .. }] = &arms[..]
            && last.has(Pattern::tests_shape)
            && earlier.iter().any(|arm| arm.pattern.has(Pattern::tests_value))
        {
            // The last arm is taken untested. A race can make every earlier one fail, and it would then bind an
            // element or a variant that is not there.
            let mut message = Format::default();
            message.push_text("no arm matches, since another work-item changed the value meanwhile; copy it first");
            let value = untyped(ExprKind::Assert { condition: None, message }, node.match_token.span);
            arms.push(Arm { pattern: Pattern::Wild, guard: None, value });
        }
        Ok(self.typed(ExprKind::Match(scrutinee, arms), node.match_token.span))
    }

    pub fn for_expr(&mut self, node: &syn::ExprForLoop) -> Result<Expr> {
        let items = self.items(&node.expr)?;
        let unroll = node.attrs.iter().any(|attribute| attribute.path().is_ident("unroll"));
        self.labelled(node.label.as_ref(), true, |parser, label| {
            let pattern = parser.irrefutable(&node.pat)?;
            let body = Box::new(parser.block(&node.body, None, false)?);
            Ok(untyped(ExprKind::For { label, pattern, items, body, unroll }, node.for_token.span))
        })
    }

    /// `option?` returns `None`.
    pub fn try_expr(&mut self, node: &syn::ExprTry) -> Result<Expr> {
        let span = node.question_token.span();
        let none = self.constant(quote_spanned!(span=> ::core::option::Option::None), span);
        let option = self.operand(&node.expr)?;
        Ok(self.unwrap_or_else(option, untyped(ExprKind::Return(Some(Box::new(none))), span), span))
    }

    pub fn unwrap_or_else(&mut self, option: Box<Expr>, otherwise: Expr, span: Span) -> Expr {
        let (local, binding) = self.temporary("value");
        let some =
            Pattern::Construct { path: parse_quote!(::core::option::Option::Some), items: vec![binding], rest: None };
        let arms = vec![
            Arm { pattern: some, guard: None, value: untyped(ExprKind::Local(local), span) },
            Arm { pattern: Pattern::Wild, guard: None, value: otherwise },
        ];
        self.typed(ExprKind::Match(option, arms), span)
    }
}

/// rustc strips `#[cfg]` only after we have run, so the copies of the body would keep what the original drops.
fn no_cfg(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(attribute) => refuse(attribute, "`#[cfg]` is not supported inside a kernel's body; use `if cfg!(..)`"),
        None => Ok(()),
    }
}

fn leading_attributes(expr: &syn::Expr) -> Vec<syn::Attribute> {
    let parse = |input: syn::parse::ParseStream| {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    syn::parse::Parser::parse2(parse, quote::quote!(#expr)).unwrap_or_default()
}
