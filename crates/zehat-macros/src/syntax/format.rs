//! Format strings.

use syn::{Ident, Lit, LitStr, Result};

use super::expressions::peel;
use super::scope::{Parser, refuse};
use super::*;

impl Format {
    pub(super) fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    pub(super) fn push_debug(&mut self, value: Expr) {
        self.pieces.push(Piece::Value(self.args.len(), "?".to_owned()));
        self.args.push(value);
    }
}

impl Parser {
    /// Appends what `format_args!(arguments)` would give.
    pub fn format(&mut self, arguments: &[syn::Expr], format: &mut Format) -> Result<()> {
        let Some((template, arguments)) = arguments.split_first() else { return Ok(()) };
        let syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(template), .. }) = peel(template) else {
            return refuse(template, "in kernels, the format must be a string literal");
        };
        let first = format.args.len();
        let mut names = Vec::new();
        for argument in arguments {
            let (name, value) = match argument {
                syn::Expr::Assign(named) => (quote::ToTokens::to_token_stream(&named.left).to_string(), &*named.right),
                value => (String::new(), value),
            };
            names.push(name);
            format.args.push(*self.operand(value)?);
        }

        let (text, mut next_position) = (template.value(), 0..);
        let mut rest = text.as_str();
        while let Some(brace) = rest.find(['{', '}']) {
            format.push_text(&rest[..brace]);
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                format.push_text(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let Some((placeholder, after)) = rest.strip_prefix('{').and_then(|open| open.split_once('}')) else {
                return refuse(template, "this format has an unmatched brace; write `{{` or `}}` for a plain one");
            };
            rest = after;
            let (name, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            if spec.get(1..).is_some_and(|after_fill| after_fill.contains('$')) || spec.contains(".*") {
                return refuse(template, "in kernels, a width or precision must be written in the format itself");
            }
            let position = match name.trim() {
                "" => next_position.next(),
                name => name.parse().ok().or_else(|| names.iter().position(|known| known == name)),
            };
            let index = match position {
                Some(position) if position < arguments.len() => first + position,
                Some(_) => return refuse(template, "this format has more placeholders than arguments"),
                None => {
                    format.args.push(self.captured(name.trim(), template)?);
                    format.args.len() - 1
                }
            };
            format.pieces.push(Piece::Value(index, spec.to_owned()));
        }
        format.push_text(rest);
        Ok(())
    }

    fn captured(&mut self, name: &str, template: &LitStr) -> Result<Expr> {
        let Ok(mut ident) = syn::parse::Parser::parse_str(<Ident as syn::ext::IdentExt>::parse_any, name) else {
            return refuse(template, format!("`{name}` in this format is not a name"));
        };
        ident.set_span(template.span());
        let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: ident.into() };
        Ok(*self.operand(&path.into())?)
    }
}
