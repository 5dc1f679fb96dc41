//! Hygiene, kept in names, since a macro cannot make spans with new contexts.
//!
//! Each expansion appends a mark to the names that its rules hold. Once a name is resolved, it loses its marks, and a
//! variable or a label gets a number instead.

use proc_macro2::{Ident, Literal, Span};

use crate::syntax::listed;

const MARK: &str = "__zehat_mark";
const NUMBER: &str = "__zehat_number";

pub fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str =
        "_ $crate as async await break const continue crate dyn else enum extern false fn for if impl
        in let loop macro_rules match mod move mut pub ref return self Self static struct super trait true type unsafe
        use where while";
    listed(KEYWORDS, word)
}

fn ident(text: &str, span: Span) -> Ident {
    text.strip_prefix("r#").map_or_else(|| Ident::new(text, span), |raw| Ident::new_raw(raw, span))
}

pub fn marked(name: &Ident, expansion: usize) -> Ident {
    let text = name.to_string();
    if is_keyword(&text) { name.clone() } else { ident(&format!("{text}{MARK}{expansion}"), name.span()) }
}

/// A format string names variables too. It takes the mark as a suffix.
pub fn marked_literal(literal: &Literal, expansion: usize) -> Literal {
    let text = literal.to_string();
    let is_format = text.starts_with(['"', 'r']) && text.contains('{');
    if is_format { respelled(literal, &format!("{text}{MARK}{expansion}")) } else { literal.clone() }
}

pub fn written_literal(literal: &Literal) -> Literal {
    literal.to_string().split_once(MARK).map_or_else(|| literal.clone(), |(text, _)| respelled(literal, text))
}

fn respelled(literal: &Literal, text: &str) -> Literal {
    let mut new = text.parse().unwrap_or_else(|_| literal.clone());
    new.set_span(literal.span());
    new
}

/// The name before its latest mark, and the expansion that made that.
pub fn latest(name: &str) -> Option<(&str, usize)> {
    let (before, expansion) = name.rsplit_once(MARK)?;
    Some((before, expansion.parse().ok()?))
}

pub fn numbered(name: &Ident, number: usize) -> Ident {
    ident(&format!("{}{NUMBER}{number}", written(name)), name.span())
}

pub fn unmarked(name: &Ident) -> Ident {
    name.to_string().split_once(MARK).map_or_else(|| name.clone(), |(text, _)| ident(text, name.span()))
}

/// The name as the user wrote it.
pub fn written(name: &Ident) -> Ident {
    let text = name.to_string();
    let plain = written_text(&text);
    if plain == text { name.clone() } else { ident(&plain, name.span()) }
}

/// Source text without its marks and numbers.
pub fn written_text(text: &str) -> String {
    [MARK, NUMBER].iter().fold(text.to_owned(), |text, suffix| {
        let mut parts = text.split(suffix);
        let first = parts.next().into_iter();
        first.chain(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()))).collect()
    })
}
