//! The standard macros that kernels may use.

use proc_macro2::Span;
use quote::{ToTokens, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Macro, Pat, Result, Token, parse_quote_spanned};

use super::scope::{Parser, heap_message, refuse, sequence, untyped};
use super::*;
use crate::conditional::Disabled;

fn source_text(expr: &syn::Expr) -> String {
    crate::declarative::written_text(&expr.to_token_stream().to_string())
}

const IN_KERNELS: &str =
    "cfg line column matches dbg print println eprint eprintln panic unreachable todo unimplemented
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne";
const OTHER_STANDARD: &str = "vec format format_args write writeln concat stringify env option_env file module_path
    include include_str include_bytes thread_local compile_error addr_of addr_of_mut offset_of pin";

/// Whether it is spelled like one of the standard library's, so that no `#[device]` can be on it.
pub fn is_standard_macro(path: &syn::Path) -> bool {
    let [first, last] = [path.segments.first(), path.segments.last()].map(|end| end.map(|end| end.ident.to_string()));
    let (first, last) = first.zip(last).expect("a path is not empty");
    listed(IN_KERNELS, &last) || listed(OTHER_STANDARD, &first) && first == last || listed("std core alloc", &first)
}

/// The value, the pattern and the guard of a `matches!`.
pub fn matches_arguments(input: ParseStream) -> Result<(syn::Expr, Pat, Option<syn::Expr>)> {
    let (value, _) = (input.parse()?, input.parse::<Token![,]>()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}

impl Parser {
    pub fn macro_call(&mut self, call: &Macro) -> Result<Expr> {
        let name = call.path.segments.last().expect("a path is not empty").ident.to_string();
        let value = self.named_macro(&name, call, call.path.span())?;
        // The host evaluates a constant, whichever macro makes it.
        if !matches!(value.kind, ExprKind::Constant(_)) && self.is_new(format!("{}!", call.path.to_token_stream())) {
            self.check(Check::Macro(call.path.clone()));
        }
        Ok(value)
    }

    fn named_macro(&mut self, name: &str, call: &Macro, span: Span) -> Result<Expr> {
        let arguments = || {
            let mut arguments =
                Vec::from_iter(call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated)?);
            for argument in &mut arguments {
                Disabled.visit_expr_mut(argument);
                crate::rewrite::Ungrouped.visit_expr_mut(argument);
            }
            Ok::<_, syn::Error>(arguments)
        };
        let mut message = Format::default();
        Ok(match name {
            "cfg" | "line" | "column" => self.constant(quote_spanned!(span=> const { #call }), span),
            "vec" | "format" => return refuse(&call.path, heap_message(format_args!("{name}!"))),
            "matches" => self.matches(call, span)?,
            "dbg" => self.dbg(&arguments()?, span)?,
            "print" | "println" | "eprint" | "eprintln" => {
                self.format(&arguments()?, &mut message)?;
                message.push_text(if name.ends_with("ln") { "\n" } else { "" });
                untyped(ExprKind::Print { message, stderr: name.starts_with('e') }, span)
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                let arguments = arguments()?;
                message.push_text(match name {
                    "panic" if arguments.is_empty() => "explicit panic",
                    "panic" => "",
                    "unreachable" => "internal error: entered unreachable code",
                    "todo" => "not yet implemented",
                    _ => "not implemented",
                });
                message.push_text(if name == "panic" || arguments.is_empty() { "" } else { ": " });
                self.format(&arguments, &mut message)?;
                untyped(ExprKind::Assert { condition: None, message }, span)
            }
            "assert" => {
                let arguments = arguments()?;
                let Some((condition, custom)) = arguments.split_first() else {
                    return refuse(call, "give a condition");
                };
                if custom.is_empty() {
                    message.push_text(&format!("assertion failed: {}", source_text(condition)));
                }
                let condition = Some(self.boxed(condition)?);
                self.format(custom, &mut message)?;
                untyped(ExprKind::Assert { condition, message }, span)
            }
            "assert_eq" => self.assert_comparison(call, &arguments()?, parse_quote_spanned!(span=> ==), span)?,
            "assert_ne" => self.assert_comparison(call, &arguments()?, parse_quote_spanned!(span=> !=), span)?,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let condition = self.constant(quote_spanned!(span=> ::core::cfg!(debug_assertions)), span);
                let assertion = self.named_macro(&name["debug_".len()..], call, span)?;
                let then = sequence(vec![Statement::Expr(assertion)], None, span);
                untyped(ExprKind::If(vec![Branch { span, condition, then }], None), span)
            }
            _ if is_standard_macro(&call.path) => {
                let remedy = "to show values use `println!`, and for a number put it in a `const { .. }`";
                return refuse(&call.path, format!("kernels do not have `{name}!`; {remedy}"));
            }
            // Anywhere else, it has been expanded.
            _ => return refuse(&call.path, format!("`{name}!` cannot be expanded here; use it in a `#[device] fn`")),
        })
    }

    fn assert_comparison(&mut self, call: &Macro, arguments: &[syn::Expr], op: syn::BinOp, span: Span) -> Result<Expr> {
        let [left, right, custom @ ..] = arguments else { return refuse(call, "give two values to compare") };
        let mut statements = Vec::new();
        let mut borrowed = |side: &syn::Expr| self.boxed(side).map(|place| ExprKind::Borrow { mutable: false, place });
        let [left, right] = [borrowed(left)?, borrowed(right)?].map(|side| untyped(side, span));
        let left = self.bind_temporary("left", left, &mut statements);
        let right = self.bind_temporary("right", right, &mut statements);
        let local = |id| untyped(ExprKind::Local(id), span);

        let mut message = Format::default();
        message.push_text(&format!("assertion `left {} right` failed", op.to_token_stream()));
        message.push_text(if custom.is_empty() { "" } else { ": " });
        self.format(custom, &mut message)?;
        for (label, id) in [("\n  left: ", left), ("\n right: ", right)] {
            message.push_text(label);
            message.push_debug(self.with_slot(local(id)));
        }
        let [left, right] = [left, right].map(|side| self.dereferenced(local(side), span));
        let condition = Some(Box::new(self.binary(op, left, right)));
        statements.push(Statement::Expr(untyped(ExprKind::Assert { condition, message }, span)));
        Ok(sequence(statements, None, span))
    }

    fn dbg(&mut self, arguments: &[syn::Expr], span: Span) -> Result<Expr> {
        let at = span.unwrap();
        let place = format!("[{}:{}:{}]", at.file(), at.line(), at.column());
        let print = |message| Statement::Expr(untyped(ExprKind::Print { message, stderr: true }, span));
        let (mut statements, mut values) = (Vec::new(), Vec::new());
        for argument in arguments {
            let value = self.expr(argument)?;
            let local = self.bind_temporary("shown", value, &mut statements);
            let mut message = Format::default();
            message.push_text(&format!("{place} {} = ", source_text(argument)));
            message.push_debug(self.typed(ExprKind::Local(local), span));
            message.push_text("\n");
            statements.push(print(message));
            values.push(self.coerce(untyped(ExprKind::Local(local), span)));
        }
        if arguments.is_empty() {
            statements.push(print(Format { pieces: vec![Piece::Text(place + "\n")], args: Vec::new() }));
        }
        let value = if values.len() == 1 { values.remove(0) } else { untyped(ExprKind::Tuple(values), span) };
        Ok(sequence(statements, Some(value), span))
    }

    fn matches(&mut self, call: &Macro, span: Span) -> Result<Expr> {
        let (value, pattern, guard) = call.parse_body_with(matches_arguments)?;
        let guard = guard.iter();
        let mut expanded = parse_quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false });
        Disabled.visit_expr_match_mut(&mut expanded);
        crate::rewrite::Ungrouped.visit_expr_match_mut(&mut expanded);
        self.match_expr(&expanded)
    }
}
