//! The other traits that an item derives.
//!
//! Only their text tells a derived `impl` from a written one, and rustc shows a derive just the attributes after its
//! own. So those up to there are read from the file. A trait that is missed is one that kernels refuse to use.

use proc_macro::Span;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Path, Token};

/// How far before and after a derive's name its attributes are looked for.
const LINES: usize = 40;

pub fn derived(input: &DeriveInput) -> Vec<String> {
    let attributes = earlier_attributes().unwrap_or_default();
    let lists = attributes.iter().chain(&input.attrs).filter(|attribute| attribute.path().is_ident("derive"));
    let paths = lists.filter_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok());
    paths.flatten().filter_map(|path| path.get_ident().map(ToString::to_string)).collect()
}

/// The longest run of attributes that ends with the one that this derive is named in.
fn earlier_attributes() -> Option<Vec<Attribute>> {
    let name = Span::call_site();
    let source = std::fs::read_to_string(name.local_file()?).ok()?;
    let lines = Vec::from_iter(source.split_inclusive('\n'));
    let (line, above) = (*lines.get(name.line().checked_sub(1)?)?, &lines[..name.line() - 1]);
    let (left, right) = line.split_at(line.char_indices().nth(name.column().checked_sub(1)?)?.0);
    let before = [&above[above.len().saturating_sub(LINES)..], &[left]].concat().concat();
    let after = [right].into_iter().chain(lines[name.line()..].iter().take(LINES).copied()).collect::<String>();
    let own_end = &after[..=after.find(']')?];
    if !name.source_text().is_some_and(|text| own_end.starts_with(&text)) {
        return None;
    }

    // What follows `//` on its line is no attribute, whatever it looks like.
    let is_code = |at: &usize| !before[..*at].rsplit('\n').next().is_some_and(|line| line.contains("//"));
    let parse = |start: usize| {
        let text = [&before[start..], own_end].concat();
        is_balanced(&text).then(|| (|input: ParseStream| Attribute::parse_outer(input)).parse_str(&text).ok())?
    };
    before.rmatch_indices("#[").map(|(at, _)| at).filter(is_code).map_while(parse).last()
}

/// rustc reports an unmatched bracket as an error of its own, so it must not be given one.
fn is_balanced(text: &str) -> bool {
    let code = || text.lines().flat_map(|line| line.split("//").next().unwrap_or_default().chars());
    let mut open = Vec::new();
    let matches = code().all(|mark| match "([{".find(mark).map(|kind| open.push(kind)) {
        None => ")]}".find(mark).is_none_or(|kind| open.pop() == Some(kind)),
        Some(()) => true,
    });
    matches && open.is_empty() && code().filter(|mark| *mark == '"').count() % 2 == 0
}
