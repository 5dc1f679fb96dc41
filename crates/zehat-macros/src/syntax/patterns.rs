//! Patterns.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Lit, Pat, RangeLimits, Result, Token, UnOp};

use super::expressions::peel;
use super::scope::{Parser, refuse};
use super::*;

impl Pattern {
    /// Whether it, or any pattern in it, passes the test.
    pub fn has(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Bind { inner: Some(inner), .. } | Self::Deref { inner, .. } => inner.has(test),
                Self::Tuple { items, .. }
                | Self::Array { items, .. }
                | Self::Construct { items, .. }
                | Self::Or(items) => items.iter().any(|item| item.has(test)),
                Self::Struct { fields, .. } => fields.iter().any(|(_, field)| field.has(test)),
                _ => false,
            }
    }

    pub(super) fn tests_value(&self) -> bool {
        matches!(self, Self::Equal(_) | Self::Range { .. })
    }

    /// Whether its parts exist only if it matches.
    pub(super) fn tests_shape(&self) -> bool {
        match self {
            Self::Array { items, .. } => !items.is_empty(),
            Self::Construct { path, .. } => {
                path.segments.last().is_some_and(|last| ["Some", "Ok", "Err"].iter().any(|name| last.ident == name))
            }
            _ => false,
        }
    }
}

impl Parser {
    /// A pattern of a `let`, a `for` or a parameter, where every name is a binding.
    pub fn irrefutable(&mut self, pattern: &Pat) -> Result<Pattern> {
        self.pattern(pattern, false)
    }

    /// A pattern that may fail to match, where a capitalised name is a constant.
    pub fn refutable(&mut self, pattern: &Pat) -> Result<Pattern> {
        self.pattern(pattern, true)
    }

    fn pattern(&mut self, pattern: &Pat, refutable: bool) -> Result<Pattern> {
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Wild,
            Pat::Paren(inner) => self.pattern(&inner.pat, refutable)?,
            Pat::Ident(name) if name.ident == "None" => Pattern::None,
            Pat::Path(path)
                if path.path.segments.last().is_some_and(|last| last.ident == "None")
                    && path.path.segments.iter().any(|segment| segment.ident == "Option") =>
            {
                Pattern::None
            }
            Pat::Ident(name) if refutable && name.ident.to_string().starts_with(char::is_uppercase) => {
                Pattern::Equal(self.named_bound(&name.ident))
            }
            Pat::Ident(name) => {
                let (by_ref, mutable) = (name.by_ref.is_some(), name.mutability.is_some());
                let inner = name.subpat.as_ref().map(|(_, inner)| self.pattern(inner, refutable)).transpose()?;
                let local = self.declare(&name.ident, mutable && !by_ref);
                Pattern::Bind { local, by_ref, mutable, inner: inner.map(Box::new) }
            }
            Pat::Path(path) => Pattern::Equal(self.named_bound(path)),
            Pat::Lit(literal) => Pattern::Equal(self.bound(&literal.clone().into())?),
            Pat::Range(range) => Pattern::Range {
                low: range.start.as_deref().map(|low| self.bound(low)).transpose()?,
                high: range.end.as_deref().map(|high| self.bound(high)).transpose()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Pat::Reference(reference) => Pattern::Deref {
                mutable: reference.mutability.is_some(),
                inner: Box::new(self.pattern(&reference.pat, refutable)?),
            },
            Pat::Tuple(tuple) => {
                let (items, rest) = self.pattern_list(&tuple.elems, refutable)?;
                Pattern::Tuple { items, rest }
            }
            Pat::Slice(slice) => {
                let (items, rest) = self.pattern_list(&slice.elems, refutable)?;
                Pattern::Array { items, rest }
            }
            Pat::TupleStruct(node) => {
                let (items, rest) = self.pattern_list(&node.elems, refutable)?;
                Pattern::Construct { path: node.path.clone(), items, rest }
            }
            Pat::Struct(node) => {
                let fields =
                    node.fields.iter().map(|field| Ok((field.member.clone(), self.pattern(&field.pat, refutable)?)));
                Pattern::Struct { path: node.path.clone(), fields: fields.collect::<Result<_>>()? }
            }
            Pat::Or(node) => {
                let locals = self.body.locals.len();
                let cases = node.cases.iter().map(|case| self.pattern(case, true)).collect::<Result<_>>()?;
                if self.body.locals.len() != locals {
                    return refuse(
                        node,
                        "in kernels, alternatives of a pattern cannot bind names; give each its own arm",
                    );
                }
                Pattern::Or(cases)
            }
            Pat::Rest(_) => {
                return refuse(pattern, "in kernels, `..` cannot be bound to a name; slice the array instead");
            }
            _ => return refuse(pattern, "this kind of pattern is not supported in kernels"),
        })
    }

    fn pattern_list(
        &mut self,
        list: &Punctuated<Pat, Token![,]>,
        refutable: bool,
    ) -> Result<(Vec<Pattern>, Option<usize>)> {
        let is_rest = |item: &Pat| matches!(item, Pat::Rest(_));
        let items = list.iter().filter(|item| !is_rest(item)).map(|item| self.pattern(item, refutable));
        Ok((items.collect::<Result<_>>()?, list.iter().position(is_rest)))
    }

    fn named_bound(&mut self, path: impl ToTokens) -> Bound {
        Bound { tokens: path.to_token_stream(), value: BoundValue::Constant(self.hoist(path.into_token_stream())) }
    }

    fn bound(&mut self, expr: &syn::Expr) -> Result<Bound> {
        let (sign, unsigned) = match peel(expr) {
            syn::Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (-1, peel(&unary.expr)),
            other => (1, other),
        };
        let syn::Expr::Lit(literal) = unsigned else { return Ok(self.named_bound(expr)) };
        let float = |digits: &str| BoundValue::Float(format!("{}{digits}", if sign < 0 { "-" } else { "" }));
        let value = match &literal.lit {
            Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
            Lit::Int(int) => BoundValue::Int(sign * int.base10_parse::<i128>()?),
            Lit::Byte(byte) => BoundValue::Int(byte.value().into()),
            Lit::Bool(flag) => BoundValue::Int(flag.value.into()),
            Lit::Float(number) => float(number.base10_digits()),
            _ => return refuse(expr, "kernels have no strings or `char`s; match on numbers"),
        };
        Ok(Bound { tokens: expr.to_token_stream(), value })
    }
}
