//! The head of a `for` loop.

use syn::Result;

use super::builtins::{ITERATOR_ADAPTERS, ITERATOR_SOURCES, listed};
use super::expressions::peel;
use super::scope::{Parser, refuse};
use super::*;

impl Parser {
    pub fn items(&mut self, expr: &syn::Expr) -> Result<Items> {
        let call = match peel(expr) {
            syn::Expr::Range(range) if range.start.is_none() => return refuse(range, "give this range a start"),
            syn::Expr::Range(range) => return Ok(Items::Range(self.range(range)?)),
            syn::Expr::MethodCall(call) => call,
            value => return Ok(Items::Value(self.operand(value)?)),
        };
        let name = call.method.clone();
        Ok(match (name.to_string().as_str(), call.args.first()) {
            ("into_iter", None) => self.items(&call.receiver)?,
            ("zip", Some(other)) => Items::Zip(Box::new(self.items(&call.receiver)?), Box::new(self.items(other)?)),
            (text, size) if listed(ITERATOR_SOURCES, text) => {
                let source = self.operand(&call.receiver)?;
                Items::Of { source, name, size: size.map(|size| self.boxed(size)).transpose()? }
            }
            (text, count) if listed(ITERATOR_ADAPTERS, text) => {
                let inner = Box::new(self.items(&call.receiver)?);
                Items::Adapt { inner, name, count: count.map(|count| self.boxed(count)).transpose()? }
            }
            (text, _) if listed("map filter filter_map flat_map flatten chain cycle take_while skip_while", text) => {
                return refuse(&name, format!("kernels have no `{text}`; do that work in the loop's body"));
            }
            _ => Items::Value(self.operand(expr)?),
        })
    }
}
