//! The text form of a kernel, which `docs/model-text.md` defines.
//!
//! Parsing what was printed gives the same statements, names and locations. Only the numbering of handles can differ,
//! and arena entries that nothing uses are dropped.
//!
//! No word but `true` and `false` is reserved, so a new operation cannot break an existing file. An operator has its
//! name in its row of the table. Any other operation needs an arm in `calls` or `statements`, and one in `printer`.

mod calls;
mod declarations;
mod expressions;
mod lexer;
mod literal;
mod names;
mod parser;
mod printer;
mod spelling;
mod statements;

use std::fmt;

pub use printer::print;

use super::{Expr, Kernel};

/// The version that is printed, and the newest that is parsed.
pub const VERSION: u32 = 1;
/// The longest text. The verifier's limits apply too.
pub const MAX_BYTES: usize = 64 << 20;
/// How deeply the parts of one expression may nest.
pub const MAX_EXPRESSION_NESTING: usize = 64;

/// Reads a kernel and verifies it. Statements with no location of their own get their line in `<model text>`.
pub fn parse(text: &str) -> Result<Kernel, ParseError> {
    parse_named(text, "<model text>")
}

/// As [`parse`], for text that faults should call `file`.
pub fn parse_named(text: &str, file: &str) -> Result<Kernel, ParseError> {
    if text.len() > MAX_BYTES {
        let message = format!("the text has {} bytes, and the limit is {MAX_BYTES}", text.len());
        return Err(ParseError { line: 1, column: 1, message });
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    parser::parse(text, file).map_err(|Mistake { at, message }| {
        let line_so_far = text[..at.offset].rsplit(['\n', '\r']).next().unwrap_or_default();
        ParseError { line: at.line, column: line_so_far.chars().count() as u32 + 1, message }
    })
}

/// How the text spells the arithmetic of `expr`, for messages.
pub fn operation_name(expr: Expr) -> &'static str {
    match expr {
        Expr::Unary(op, _) => op.operator().name,
        Expr::Binary(op, ..) => op.operator().name,
        Expr::MulAdd(..) => "mul_add",
        Expr::Cast(..) => "as",
        _ => "an operation",
    }
}

/// What is wrong with a text, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// From one.
    pub line: u32,
    /// In characters, from one.
    pub column: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}

#[derive(Clone, Copy, Debug)]
struct Position {
    offset: usize,
    line: u32,
}

/// An error whose column is not yet counted.
struct Mistake {
    at: Position,
    message: String,
}

type Parsed<T = ()> = Result<T, Mistake>;

impl Position {
    fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { at: self, message: message.into() }
    }
}
