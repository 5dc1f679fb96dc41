//! Blocks, statements, assignments and control flow.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Item, Pat, Result, Stmt, parse_quote};

use super::expressions::{mark_access, peel};
use super::scope::{Parser, refuse, sequence, supported_type, untyped};
use super::*;

impl Parser {
    pub fn block(&mut self, block: &syn::Block, label: Option<LabelId>, is_unsafe: bool) -> Result<Expr> {
        let mut items = Vec::new();
        for statement in &block.stmts {
            match statement {
                Stmt::Item(item @ (Item::Const(_) | Item::Use(_) | Item::Type(_))) => items.push(item.clone()),
                Stmt::Item(item) => return refuse(item, "move this item out of the function's body"),
                _ => {}
            }
        }
        let outer = self.scope;
        if !items.is_empty() {
            self.scope = ScopeId(self.body.scopes.len());
            self.body.scopes.push(Scope { parent: Some(outer), items: items.clone() });
        }
        let parsed = self.statements(block, Block { label, is_unsafe, items, statements: Vec::new(), tail: None });
        self.scope = outer;
        parsed
    }

    fn statements(&mut self, block: &syn::Block, mut parsed: Block) -> Result<Expr> {
        self.scoped(|parser| {
            for (position, statement) in block.stmts.iter().enumerate() {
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
        if otherwise.is_some() && slot.is_none() {
            value = value.map(|value| self.with_slot(value));
        }
        let pattern = match slot.or(value.as_ref().and_then(|value| value.ty)).filter(|_| otherwise.is_some()) {
            Some(scrutinee) => self.refutable_of(pattern, scrutinee)?,
            None => self.irrefutable(pattern)?,
        };
        if let Some(value) = &mut value {
            pattern.mark_access(value);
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
        mark_access(&mut place, Access::Mutable);
        Ok(untyped(ExprKind::Assign { place, value: Box::new(self.coerce(value)) }, span))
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
        let values = branches.iter().map(|branch| &branch.then).chain(otherwise.as_deref());
        self.join(values.flat_map(Expr::references).collect(), ty);
        Ok(Expr { kind: ExprKind::If(branches, otherwise), span: first.if_token.span, ty })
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
        let references = arms.iter().flat_map(|arm| arm.value.references()).collect();
        let value = self.typed(ExprKind::Match(scrutinee, arms), node.match_token.span);
        self.join(references, value.ty);
        Ok(value)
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
            Arm { pattern: some, guard: None, value: self.coerce(untyped(ExprKind::Local(local), span)) },
            Arm { pattern: Pattern::Wild, guard: None, value: otherwise },
        ];
        self.typed(ExprKind::Match(option, arms), span)
    }
}
