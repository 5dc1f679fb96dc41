//! The head of a `for` loop.

use syn::Result;

use super::expressions::{mark_access, peel};
use super::names::{ITERATOR_ADAPTERS, ITERATOR_SOURCES, listed};
use super::scope::{Parser, refuse};
use super::*;

const UNSUPPORTED: &str = "map filter filter_map flat_map flatten chain cycle take_while skip_while";

/// Whether an expression is an iterator, so that a method of it is `Iterator`'s. On an array, `rev` would be the user's.
fn is_iterator(expr: &syn::Expr) -> bool {
    let syn::Expr::MethodCall(call) = peel(expr) else { return matches!(peel(expr), syn::Expr::Range(_)) };
    let name = call.method.to_string();
    let adapts = listed(ITERATOR_ADAPTERS, &name) || listed(UNSUPPORTED, &name);
    name == "into_iter" || listed(ITERATOR_SOURCES, &name) || adapts && is_iterator(&call.receiver)
}

impl Parser {
    fn sequence(&mut self, expr: &syn::Expr) -> Result<Items> {
        let value = self.operand(expr)?;
        self.require("sequence", &[value.slot()], value.span);
        Ok(Items::Value(value))
    }

    pub fn items(&mut self, expr: &syn::Expr) -> Result<Items> {
        let call = match peel(expr) {
            syn::Expr::Range(range) if range.start.is_none() => return refuse(range, "give this range a start"),
            syn::Expr::Range(range) => return Ok(Items::Range(self.range(range)?)),
            syn::Expr::MethodCall(call) if is_iterator(expr) => call,
            value => return self.sequence(value),
        };
        let name = call.method.clone();
        Ok(match (name.to_string().as_str(), call.args.first()) {
            ("into_iter", None) => self.items(&call.receiver)?,
            ("zip", Some(other)) => Items::Zip(Box::new(self.items(&call.receiver)?), Box::new(self.items(other)?)),
            ("cloned", None) => Items::Cloned(Box::new(self.items(&call.receiver)?), name, self.slot()),
            (text, size) if listed(ITERATOR_SOURCES, text) => {
                let (mut source, writes) = (self.operand(&call.receiver)?, text.ends_with("_mut"));
                if writes {
                    mark_access(&mut source, Access::Mutable);
                }
                if !self.is_builtin {
                    let (requirement, slot) = (if writes { "mutable_items" } else { "shared_items" }, self.slot());
                    self.require(requirement, &[source.slot(), slot], name.span());
                    self.guard(&name, source.slot(), slot);
                }
                Items::Of { source, name, size: size.map(|size| self.boxed(size)).transpose()? }
            }
            (text, count) if listed(ITERATOR_ADAPTERS, text) => {
                let inner = Box::new(self.items(&call.receiver)?);
                Items::Adapt { inner, name, count: count.map(|count| self.boxed(count)).transpose()? }
            }
            (text, _) => return refuse(&name, format!("kernels have no `{text}`; do that work in the loop's body")),
        })
    }
}
