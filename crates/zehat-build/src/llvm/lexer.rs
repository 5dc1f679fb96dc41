//! The tokens of one item or instruction.

use std::collections::HashMap;

use super::{Local, Module, Parsed};

/// How deeply types and constants may nest.
const DEEPEST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'m> {
    /// A keyword or a number.
    Word(&'m str),
    Local(&'m str),
    Global(&'m str),
    Metadata(&'m str),
    /// Without its quotes, and with its escapes.
    Text(&'m str),
    Mark(char),
    End,
}

/// Splits off a name, which may be in quotes.
pub fn name(text: &str) -> (&str, &str) {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').unwrap_or((quoted, ""));
    }
    let (bytes, mut end) = (text.as_bytes(), 0);
    while end < bytes.len()
        && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' | b'+')
    {
        end += 1;
    }
    text.split_at(end)
}

fn token(text: &str) -> (Token<'_>, &str) {
    let text = text.trim_ascii_start();
    let Some(first) = text.chars().next().filter(|first| *first != ';') else { return (Token::End, "") };
    let (word, rest) = name(if matches!(first, '%' | '@' | '!') { &text[1..] } else { text });
    match first {
        '%' => (Token::Local(word), rest),
        '@' => (Token::Global(word), rest),
        '!' => (Token::Metadata(word), rest),
        '"' => (Token::Text(word), rest),
        _ if word.is_empty() => (Token::Mark(first), &text[first.len_utf8()..]),
        _ => (Token::Word(word), rest),
    }
}

/// The bytes that a [`Token::Text`] stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let text = text.replace("\\\\", "\\5C");
    let mut pieces = text.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        bytes.extend(piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()));
        bytes.extend(piece.bytes().skip(2));
    }
    bytes
}

pub struct Parser<'p, 'm> {
    pub module: &'p Module<'m>,
    pub token: Token<'m>,
    rest: &'m str,
    depth: usize,
    /// The number of each value that has been named.
    pub locals: HashMap<&'m str, Local>,
}

impl<'p, 'm> Parser<'p, 'm> {
    pub fn new(module: &'p Module<'m>, text: &'m str) -> Self {
        let (token, rest) = token(text);
        Self { module, token, rest, depth: 0, locals: HashMap::new() }
    }

    pub fn restart(&mut self, text: &'m str) {
        (self.token, self.rest) = token(text);
    }

    pub fn unexpected<T>(&self) -> Parsed<T> {
        Err(format!("unexpected {:.80}", format!("{:?}", self.token)))
    }

    pub fn next(&mut self) -> Parsed<Token<'m>> {
        let current = self.token;
        self.restart(self.rest);
        if current == Token::End { self.unexpected() } else { Ok(current) }
    }

    pub fn second(&self) -> Token<'m> {
        token(self.rest).0
    }

    fn eat_token(&mut self, token: Token<'_>) -> bool {
        self.token == token && self.next().is_ok()
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Mark(mark))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat_token(Token::Word(word))
    }

    pub fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.unexpected() }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected() }
    }

    pub fn word(&mut self) -> Parsed<&'m str> {
        let Token::Word(word) = self.token else { return self.unexpected() };
        self.next().map(|_| word)
    }

    pub fn number(&mut self) -> Parsed<u64> {
        self.word().and_then(|word| word.parse().map_err(|_| format!("`{word:.80}` is not a count")))
    }

    /// Skips an attribute, with what it has in parentheses. Gives the alignment that it states.
    pub fn attribute(&mut self) -> Parsed<Option<u64>> {
        if self.next()? == Token::Word("align") {
            return self.number().map(Some);
        }
        let mut open = usize::from(self.eat('('));
        while open > 0 {
            match self.next()? {
                Token::Mark('(') => open += 1,
                Token::Mark(')') => open -= 1,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Items with commas between, up to `close`.
    pub fn list<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST {
            return Err(format!("a type or a constant nests more than {DEEPEST} deep"));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Parses another text, and then goes on with this one.
    pub fn elsewhere<T>(&mut self, text: &'m str, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let here = (self.token, self.rest);
        self.restart(text);
        let result = inside(self);
        (self.token, self.rest) = here;
        result
    }

    pub fn local(&mut self, name: &'m str) -> Local {
        let next = self.locals.len();
        *self.locals.entry(name).or_insert(next)
    }
}
