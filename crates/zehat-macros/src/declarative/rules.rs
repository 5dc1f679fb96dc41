//! The rules of a `macro_rules!`: how they match, and what they give.
//!
//! rustc has expanded the untouched function too, and refuses whatever is ambiguous. On the rest, backtracking finds
//! the match that it does.

use std::collections::HashMap;

use proc_macro2::{Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

use super::fragments::{Fragment, Fragments};
use super::marks::{marked, marked_literal, written_text};
use crate::rewrite::regrouped;
use crate::syntax::listed;

/// Stands for `$` in rules that another rule hands over.
const DOLLAR: &str = "__zehat_dollar";

enum Piece {
    /// One of rustc's tokens.
    Token(Vec<TokenTree>),
    Group(Group, Vec<Piece>),
    /// With its kind, in a matcher.
    Variable(Ident, String),
    Repetition {
        pieces: Vec<Piece>,
        separator: Vec<TokenTree>,
        operator: char,
    },
}

pub struct Rules(Vec<(Vec<Piece>, Vec<Piece>)>);

pub fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// How many of the first tokens are one to rustc: a lifetime, or an operator of several marks.
pub fn width(tokens: &[TokenTree]) -> usize {
    const OPERATORS: &str = "<< >> <= >= == != && || .. ... ..= :: -> <- => += -= *= /= %= ^= &= |= <<= >>=";
    let mut text = String::new();
    for (count, token) in tokens.iter().enumerate() {
        let TokenTree::Punct(punct) = token else { return if text == "'" { 2 } else { count.max(1) } };
        text.push(punct.as_char());
        if count > 0 && !listed(OPERATORS, &text) {
            return count;
        }
        if punct.spacing() == Spacing::Alone {
            return count + 1;
        }
    }
    tokens.len()
}

/// The tokens, such that the last joins nothing that is put after it.
fn ended(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let mut tokens = tokens.to_vec();
    if let Some(TokenTree::Punct(last)) = tokens.last_mut() {
        let span = last.span();
        *last = Punct::new(last.as_char(), Spacing::Alone);
        last.set_span(span);
    }
    tokens
}

/// The rules as another rule can give them, and with the kinds that they have in the crate that is being compiled.
pub fn quoted(rules: TokenStream) -> TokenStream {
    let arguments =
        Vec::from_iter(std::env::args_os().map(|argument| argument.to_string_lossy().into_owned())).join("=");
    let is_edition = |years: &str| years.split(' ').any(|year| arguments.contains(&format!("--edition={year}")));
    let renamed = [("expr", "expr_2021", "2015 2018 2021"), ("pat", "pat_param", "2015 2018")];
    quote_with(rules, &Vec::from_iter(renamed.into_iter().filter(|row| is_edition(row.2)).map(|row| (row.0, row.1))))
}

fn quote_with(rules: TokenStream, kinds: &[(&str, &str)]) -> TokenStream {
    let tokens = Vec::from_iter(rules);
    let each = tokens.iter().enumerate().map(|(at, token)| match (&tokens[..at], token, &tokens[at + 1..]) {
        (_, TokenTree::Group(group), _) => regrouped(group, quote_with(group.stream(), kinds)),
        (_, _, [TokenTree::Ident(next), ..]) if next == "crate" => token.clone(),
        _ if is_punct(token, '$') => Ident::new(DOLLAR, token.span()).into(),
        ([.., dollar, _, colon], TokenTree::Ident(kind), _) if is_punct(dollar, '$') && is_punct(colon, ':') => {
            let old = kinds.iter().find(|(new, _)| written_text(&kind.to_string()) == *new);
            old.map_or_else(|| token.clone(), |(_, old)| Ident::new(old, kind.span()).into())
        }
        _ => token.clone(),
    });
    each.collect()
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Option<Vec<Piece>> {
    let (tokens, mut parsed) = (Vec::from_iter(tokens), Vec::new());
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        let is_dollar = is_punct(first, '$') || matches!(first, TokenTree::Ident(word) if word == DOLLAR);
        let (piece, taken) = match (first, after) {
            (_, [name @ TokenTree::Ident(word), ..]) if is_dollar && word == "crate" => {
                (Piece::Token(vec![name.clone()]), 2)
            }
            (_, [TokenTree::Ident(name), _, kind, ..]) if is_dollar && is_matcher => {
                (Piece::Variable(name.clone(), written_text(&kind.to_string())), 4)
            }
            (_, [TokenTree::Ident(name), ..]) if is_dollar => (Piece::Variable(name.clone(), String::new()), 2),
            (_, [TokenTree::Group(group), ending @ ..]) if is_dollar => {
                let operator = |token: &TokenTree| "*+?".chars().find(|mark| is_punct(token, *mark));
                let has_none = width(ending) == 1 && operator(ending.first()?).is_some();
                let separator = ended(&ending[..if has_none { 0 } else { width(ending) }]);
                let (operator, taken) = (operator(ending.get(separator.len())?)?, separator.len() + 3);
                (Piece::Repetition { pieces: pieces(group.stream(), is_matcher)?, separator, operator }, taken)
            }
            _ if is_dollar => (Piece::Token(vec![Punct::new('$', Spacing::Alone).into()]), 1),
            (TokenTree::Group(group), _) => (Piece::Group(group.clone(), pieces(group.stream(), is_matcher)?), 1),
            _ => (Piece::Token(ended(&rest[..width(rest)])), width(rest)),
        };
        parsed.push(piece);
        rest = &rest[taken..];
    }
    Some(parsed)
}

fn variables(pieces: &[Piece]) -> Vec<String> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name.to_string()],
        Piece::Group(_, pieces) | Piece::Repetition { pieces, .. } => variables(pieces),
    });
    each.collect()
}

impl Rules {
    pub fn parse(tokens: TokenStream) -> Option<Self> {
        let groups = tokens.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        });
        let rule = |pair: &[TokenStream]| Some((pieces(pair[0].clone(), true)?, pieces(pair[1].clone(), false)?));
        Vec::from_iter(groups).chunks_exact(2).map(rule).collect::<Option<_>>().map(Self)
    }

    /// What the first rule that matches gives, with its own names marked by `expansion`.
    pub fn apply(&self, input: TokenStream, expansion: usize, fragments: &mut Fragments) -> Option<TokenStream> {
        let (input, mut matcher) = (Vec::from_iter(input), Matcher { fragments, found: Vec::new() });
        let (_, output) = self.0.iter().find(|(pattern, _)| matcher.whole(pattern, &input, &[]))?;
        let Matcher { fragments, found } = matcher;
        let mut tokens = Vec::new();
        Transcriber { fragments, found: found.into_iter().collect(), expansion }.write(output, &[], &mut tokens)?;
        Some(tokens.into_iter().collect())
    }
}

/// A metavariable, and the turn of each repetition around it.
type Occurrence = (String, Vec<usize>);

enum Found {
    Tokens(TokenStream),
    /// It is in a further repetition, which had this many turns.
    Turns(usize),
}

struct Matcher<'a> {
    fragments: &'a mut Fragments,
    found: Vec<(Occurrence, Found)>,
}

/// Tells whether what remains of a rule matches from this position on.
type Rest<'a, M> = &'a dyn Fn(&mut M, usize) -> bool;

fn starts_with(input: &[TokenTree], token: &[TokenTree]) -> bool {
    let text = |token: &TokenTree| (!matches!(token, TokenTree::Group(_))).then(|| written_text(&token.to_string()));
    width(input) == token.len() && input.iter().zip(token).all(|(given, wanted)| text(given) == text(wanted))
}

impl Matcher<'_> {
    fn whole(&mut self, pieces: &[Piece], input: &[TokenTree], turns: &[usize]) -> bool {
        self.sequence(pieces, input, 0, turns, &|_, end| end == input.len())
    }

    /// Forgets what a failed attempt found.
    fn attempt(&mut self, matches: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.found.len();
        let holds = matches(self);
        self.found.truncate(if holds { usize::MAX } else { before });
        holds
    }

    fn sequence(
        &mut self,
        pieces: &[Piece],
        input: &[TokenTree],
        at: usize,
        turns: &[usize],
        rest: Rest<Self>,
    ) -> bool {
        let Some((piece, later)) = pieces.split_first() else { return rest(self, at) };
        let then = |matcher: &mut Self, at| matcher.sequence(later, input, at, turns, rest);
        self.attempt(|matcher| match (piece, input.get(at)) {
            (Piece::Token(token), _) => starts_with(&input[at..], token) && then(matcher, at + token.len()),
            (Piece::Group(wanted, inside), Some(TokenTree::Group(given))) => {
                wanted.delimiter() == given.delimiter()
                    && matcher.whole(inside, &Vec::from_iter(given.stream()), turns)
                    && then(matcher, at + 1)
            }
            (Piece::Group(..), _) => false,
            (Piece::Variable(name, kind), _) => matcher.fragments.extent(kind, &input[at..]).is_some_and(|count| {
                let tokens = matcher.fragments.capture(kind, &ended(&input[at..at + count]));
                matcher.found.push(((name.to_string(), turns.to_vec()), Found::Tokens(tokens)));
                then(matcher, at + count)
            }),
            (Piece::Repetition { .. }, _) => matcher.repetition(piece, input, at, (turns, 0), &then),
        })
    }

    /// A repetition that has had `done` turns.
    fn repetition(
        &mut self,
        piece: &Piece,
        input: &[TokenTree],
        at: usize,
        (turns, done): (&[usize], usize),
        rest: Rest<Self>,
    ) -> bool {
        let Piece::Repetition { pieces, separator, operator } = piece else { return false };
        let separator = if done == 0 { &[] } else { &separator[..] };
        let may_go_on =
            (*operator != '?' || done == 0) && (separator.is_empty() || starts_with(&input[at..], separator));
        let again =
            |matcher: &mut Self, end| end > at && matcher.repetition(piece, input, end, (turns, done + 1), rest);
        if may_go_on && self.sequence(pieces, input, at + separator.len(), &[turns, &[done]].concat(), &again) {
            return true;
        }
        (*operator != '+' || done > 0)
            && self.attempt(|matcher| {
                let counts = variables(pieces).into_iter().map(|name| ((name, turns.to_vec()), Found::Turns(done)));
                matcher.found.extend(counts);
                rest(matcher, at)
            })
    }
}

struct Transcriber<'a> {
    fragments: &'a mut Fragments,
    found: HashMap<Occurrence, Found>,
    expansion: usize,
}

impl Transcriber<'_> {
    /// A metavariable may be used in more repetitions than it was matched in.
    fn find(&self, name: &str, turns: &[usize]) -> Option<&Found> {
        (0..=turns.len()).rev().find_map(|depth| self.found.get(&(name.to_owned(), turns[..depth].to_vec())))
    }

    fn mark(&mut self, token: &TokenTree) -> TokenTree {
        if let Some(Fragment { kind, tokens }) = self.fragments.get(token).cloned() {
            let tokens = tokens.into_iter().map(|token| self.mark(&token)).collect();
            return self.fragments.add(Fragment { kind, tokens }, token.span());
        }
        match token {
            TokenTree::Ident(name) => marked(name, self.expansion).into(),
            TokenTree::Literal(literal) => marked_literal(literal, self.expansion).into(),
            TokenTree::Group(group) => {
                regrouped(group, group.stream().into_iter().map(|token| self.mark(&token)).collect())
            }
            TokenTree::Punct(_) => token.clone(),
        }
    }

    fn write(&mut self, pieces: &[Piece], turns: &[usize], output: &mut Vec<TokenTree>) -> Option<()> {
        for piece in pieces {
            match piece {
                Piece::Token(token) => output.extend(token.iter().map(|token| self.mark(token))),
                Piece::Group(group, pieces) => {
                    let mut inside = Vec::new();
                    self.write(pieces, turns, &mut inside)?;
                    output.push(regrouped(group, inside.into_iter().collect()));
                }
                Piece::Variable(name, _) => match self.find(&name.to_string(), turns) {
                    Some(Found::Tokens(tokens)) => output.extend(tokens.clone()),
                    Some(Found::Turns(_)) => return None,
                    // It belongs to a macro that this one defines.
                    None => {
                        output.extend(Punct::new('$', Spacing::Alone).into_token_stream());
                        output.push(self.mark(&name.clone().into()));
                    }
                },
                Piece::Repetition { pieces, separator, .. } => {
                    let count = variables(pieces).iter().find_map(|name| match self.find(name, turns)? {
                        Found::Turns(count) => Some(*count),
                        Found::Tokens(_) => None,
                    });
                    for turn in 0..count? {
                        output.extend(separator.iter().filter(|_| turn > 0).map(|token| self.mark(token)));
                        self.write(pieces, &[turns, &[turn]].concat(), output)?;
                    }
                }
            }
        }
        Some(())
    }
}
