//! Splits text into tokens.

use std::borrow::Cow;
use std::fmt;

use super::{Parsed, Position};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword, a function or a plain name. With dots in it, it is never a name.
    Word(&'a str),
    /// A name that is quoted or numbered.
    Name(Name<'a>),
    Number(&'a str),
    Text(String),
    Symbol(&'static str),
    End,
}

/// The number tells apart things that have the same name, or none. The model does not keep it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name<'a> {
    pub text: Option<Cow<'a, str>>,
    pub number: &'a str,
}

impl Name<'_> {
    pub fn in_model(&self) -> Option<String> {
        self.text.as_deref().map(str::to_owned)
    }
}

/// Longer ones come before their prefixes.
const SYMBOLS: [&str; 30] = [
    "==", "!=", "<=", ">=", "<<", ">>", "..", "(", ")", "[", "]", "{", "}", ",", ";", ":", "=", "<", ">", "+", "-",
    "*", "/", "%", "&", "|", "^", "!", "@", "'",
];

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    pub at: Position,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: Position { offset: 0, line: 1 } }
    }

    pub fn next(&mut self) -> Parsed<(Token<'a>, Position)> {
        self.skip_blanks();
        let start = self.at;
        let token = match self.rest().chars().next() {
            None => Token::End,
            Some('"') => Token::Text(self.quoted('"')?),
            Some('`') => {
                let text = self.quoted('`')?;
                self.numbered(Some(text.into()))?
            }
            Some('#') => self.numbered(None)?,
            Some('0'..='9') => Token::Number(self.number()),
            Some(letter) if starts_word(letter) => self.word()?,
            Some(other) => {
                let symbol = SYMBOLS.into_iter().find(|symbol| self.rest().starts_with(symbol));
                let symbol = symbol.ok_or_else(|| start.mistake(format!("unexpected character {other:?}")))?;
                self.at.offset += symbol.len();
                Token::Symbol(symbol)
            }
        };
        if !matches!(token, Token::Text(_)) && token.name_bytes() > limits::NAME_BYTES {
            return Err(start.mistake(format!("a name or a number has at most {} bytes", limits::NAME_BYTES)));
        }
        Ok((token, start))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at.offset..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at.offset += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let len = rest.find(|letter| !accept(letter)).unwrap_or(rest.len());
        self.at.offset += len;
        &rest[..len]
    }

    /// Steps over a dot if what follows it passes the test.
    fn dot_before(&mut self, test: impl Fn(char) -> bool) -> bool {
        self.rest().strip_prefix('.').is_some_and(|after| after.starts_with(test)) && self.eat(".")
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|letter| letter.is_whitespace() && !ends_line(letter));
            if self.eat("//") {
                self.take_while(|letter| !ends_line(letter));
            }
            if !(self.eat("\r\n") || self.eat("\n") || self.eat("\r")) {
                return;
            }
            self.at.line += 1;
        }
    }

    fn word(&mut self) -> Parsed<Token<'a>> {
        let start = self.at.offset;
        let first = self.take_while(continues_word);
        if self.rest().starts_with('#') {
            return self.numbered(Some(first.into()));
        }
        while self.dot_before(starts_word) {
            self.take_while(continues_word);
        }
        Ok(Token::Word(&self.text[start..self.at.offset]))
    }

    fn numbered(&mut self, text: Option<Cow<'a, str>>) -> Parsed<Token<'a>> {
        let marked = self.eat("#");
        let number = if marked { self.take_while(|letter| letter.is_ascii_digit()) } else { "" };
        if marked && number.is_empty() {
            return Err(self.at.mistake("expected digits after `#`; a comment starts with `//`"));
        }
        Ok(Token::Name(Name { text, number }))
    }

    fn number(&mut self) -> &'a str {
        let start = self.at.offset;
        let mut last = self.take_while(continues_word);
        if self.dot_before(|letter| letter.is_ascii_digit()) {
            last = self.take_while(continues_word);
        }
        if last.ends_with(['e', 'E']) && !last.starts_with("0x") && (self.eat("-") || self.eat("+")) {
            self.take_while(continues_word);
        }
        &self.text[start..self.at.offset]
    }

    fn quoted(&mut self, quote: char) -> Parsed<String> {
        let start = self.at;
        self.at.offset += 1;
        let mut text = String::new();
        loop {
            text += self.take_while(|letter| letter != quote && letter != '\\' && !ends_line(letter));
            if self.rest().starts_with(quote) {
                self.at.offset += 1;
                return Ok(text);
            }
            let backslash = self.at;
            if !self.eat("\\") {
                return Err(start.mistake(format!("this {quote} is not closed on its line")));
            }
            const KNOWN: &str = r#"the escapes are \n \r \t \0 \\ \" \' \` and \u{hex}"#;
            text.push(self.escape().ok_or_else(|| backslash.mistake(KNOWN))?);
        }
    }

    fn escape(&mut self) -> Option<char> {
        if self.eat("u{") {
            let code = u32::from_str_radix(self.take_while(|letter| letter.is_ascii_hexdigit()), 16).ok()?;
            return char::from_u32(code).filter(|_| self.eat("}"));
        }
        let letter = match self.rest().chars().next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            itself @ ('\\' | '"' | '\'' | '`') => itself,
            _ => return None,
        };
        self.at.offset += 1;
        Some(letter)
    }
}

fn starts_word(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

fn continues_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn ends_line(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

impl Token<'_> {
    fn name_bytes(&self) -> usize {
        match self {
            Self::Word(text) | Self::Number(text) => text.len(),
            Self::Name(name) => name.text.as_deref().map_or(0, str::len).max(name.number.len()),
            Self::Text(_) | Self::Symbol(_) | Self::End => 0,
        }
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) | Self::Symbol(text) => write!(f, "`{text}`"),
            Self::Name(name) => name.fmt(f),
            Self::Text(_) => f.write_str("a string"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.number.is_empty() { "" } else { "#" };
        write!(f, "`{}{mark}{}`", self.text.as_deref().unwrap_or_default().escape_debug(), self.number)
    }
}
