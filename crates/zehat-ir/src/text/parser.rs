//! The parser's state, and the steps that every part of the grammar takes.

use std::collections::HashMap;

use super::lexer::{Lexer, Name, Token};
use super::literal::Literal;
use super::{Mistake, Parsed, Position, spelling};
use crate::verify::{Site, verify};
use crate::*;

pub(super) fn parse(text: &str, file: &str) -> Parsed<Kernel> {
    let mut lexer = Lexer::new(text);
    let (token, at) = lexer.next()?;
    let mut parser = Parser {
        token,
        at,
        previous_end: at,
        lexer,
        builder: Builder::new(""),
        bindings: HashMap::new(),
        bound: Vec::new(),
        enclosing: Vec::new(),
        depth: 0,
        expression_depth: 0,
        origin: Origin::Text(file),
        files: HashMap::new(),
        statement_positions: Vec::new(),
        memory_positions: Vec::new(),
    };
    let header = parser.file()?;
    let kernel = parser.builder.finish();
    verify(&kernel).map_err(|error| {
        let at = match error.site {
            Site::Kernel | Site::Param(_) => header,
            Site::Memory(memory) => parser.memory_positions[memory.index()],
            Site::Statement(ordinal) => parser.statement_positions[ordinal],
        };
        at.mistake(error.complaint)
    })?;
    Ok(kernel)
}

pub(super) struct Parser<'a> {
    pub token: Token<'a>,
    pub at: Position,
    previous_end: Position,
    lexer: Lexer<'a>,
    pub builder: Builder,
    /// What each name has meant, the current meaning last.
    bindings: HashMap<Name<'a>, Vec<Binding>>,
    /// The names in scope, in the order of their binding.
    bound: Vec<Name<'a>>,
    pub enclosing: Vec<Enclosing<'a>>,
    pub depth: usize,
    pub expression_depth: usize,
    pub origin: Origin<'a>,
    files: HashMap<String, File>,
    /// In the order of [`walk`].
    statement_positions: Vec<Position>,
    pub memory_positions: Vec<Position>,
}

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Value(Value),
    Variable(Variable),
    Param(Param),
    Memory(Memory),
}

/// A loop or a labelled block that is being read.
pub(super) struct Enclosing<'a> {
    pub name: Option<Name<'a>>,
    pub label: Label,
    pub is_loop: bool,
}

/// Where statements are said to come from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// Their own lines, in a file of this name.
    Text(&'a str),
    Stated(Option<Location>),
}

impl<'a> Parser<'a> {
    pub fn advance(&mut self) -> Parsed<Token<'a>> {
        self.previous_end = self.lexer.at;
        let (token, at) = self.lexer.next()?;
        self.at = at;
        Ok(std::mem::replace(&mut self.token, token))
    }

    /// The token after the current one.
    pub fn peek(&self) -> Parsed<Token<'a>> {
        Ok(self.lexer.clone().next()?.0)
    }

    /// Whether the current token is this symbol or word.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.token, Token::Symbol(found) | Token::Word(found) if found == text)
    }

    pub fn eat(&mut self, text: &str) -> Parsed<bool> {
        if self.is(text) { self.advance().map(|_| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text)? {
            return Ok(());
        }
        let at = if text == ";" { self.previous_end } else { self.at };
        Err(Mistake { at, ..self.expected(&format!("`{text}`")) })
    }

    pub fn expected(&self, what: &str) -> Mistake {
        self.at.mistake(format!("expected {what}, found {}", self.token))
    }

    /// Items with commas between them, and perhaps after the last, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            if items.len() == limits::ARRAY_LEN {
                return Err(self.at.mistake(format!("a list has at most {} items", limits::ARRAY_LEN)));
            }
            items.push(item(self)?);
            if !self.is(close) && !self.eat(",")? {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    pub fn name(&mut self) -> Parsed<Name<'a>> {
        let name = match &self.token {
            Token::Word(word) if !word.contains('.') && !matches!(*word, "true" | "false") => {
                Name { text: Some((*word).into()), number: "" }
            }
            Token::Name(name) => name.clone(),
            _ => return Err(self.expected("a name")),
        };
        self.advance().map(|_| name)
    }

    pub fn text(&mut self) -> Parsed<Option<String>> {
        let Token::Text(text) = &mut self.token else { return Ok(None) };
        let text = std::mem::take(text);
        self.advance().map(|_| Some(text))
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let ty = if let Token::Word(word) = self.token { spelling::ty(word) } else { None };
        let ty = ty.ok_or_else(|| self.expected("a type (bool, i8 to i64, u8 to u64, f32 or f64)"))?;
        self.advance().map(|_| ty)
    }

    /// A number that is part of the syntax, as a value of `ty`.
    pub fn number(&mut self, ty: Type) -> Parsed<u64> {
        let Token::Number(digits) = self.token else { return Err(self.expected("a number")) };
        let constant = Literal::new(false, digits).to_constant(ty).map_err(|message| self.at.mistake(message))?;
        self.advance().map(|_| constant.bits())
    }

    pub fn count(&mut self) -> Parsed<u32> {
        self.number(Type::U32).map(|count| count as u32)
    }

    pub fn bind(&mut self, name: Name<'a>, binding: Binding) {
        self.bindings.entry(name.clone()).or_default().push(binding);
        self.bound.push(name);
    }

    pub fn is_bound(&self, name: &Name<'a>) -> bool {
        self.bindings.get(name).is_some_and(|meanings| !meanings.is_empty())
    }

    /// Reads a name and gives its meaning.
    pub fn binding(&mut self) -> Parsed<(Name<'a>, Binding)> {
        let at = self.at;
        let name = self.name()?;
        match self.bindings.get(&name).and_then(|meanings| meanings.last()) {
            Some(&binding) => Ok((name, binding)),
            None => Err(at.mistake(format!("{name} is not defined here"))),
        }
    }

    /// Forgets the names that `read` binds.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.bound.len();
        let result = read(self)?;
        for name in self.bound.drain(outer..) {
            self.bindings.get_mut(&name).and_then(Vec::pop);
        }
        Ok(result)
    }

    pub fn file_handle(&mut self, path: &str) -> File {
        if let Some(&file) = self.files.get(path) {
            return file;
        }
        let file = self.builder.kernel_mut().files.push(path.to_owned());
        self.files.insert(path.to_owned(), file);
        file
    }

    /// Must come before each statement is pushed, and before the statements nested in it.
    pub fn begin_statement(&mut self, at: Position) -> Parsed<Option<Location>> {
        if self.statement_positions.len() == limits::STATEMENTS {
            return Err(at.mistake(format!("a kernel has at most {} operations", limits::STATEMENTS)));
        }
        self.statement_positions.push(at);
        self.builder.location = match self.origin {
            Origin::Text(path) => Some(Location { file: self.file_handle(path), line: at.line }),
            Origin::Stated(location) => location,
        };
        Ok(self.builder.location)
    }

    pub fn emit(&mut self, at: Position, op: Op) -> Parsed {
        self.begin_statement(at).map(|_| self.builder.push(op))
    }

    pub fn emit_expr(&mut self, at: Position, expr: Expr) -> Parsed<Value> {
        self.begin_statement(at).map(|_| self.builder.expr(expr))
    }
}
