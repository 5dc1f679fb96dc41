//! What a metavariable has matched. Most kinds are opaque to a later rule, so one name stands for each until it is parsed.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Item, Pat, Token};

use super::marks::is_keyword;
use super::rules::{is_punct, width};
use crate::rewrite::{regrouped, with_turbofish};
use crate::syntax::listed;

const NAME: &str = "__zehat_fragment";

#[derive(Clone)]
pub struct Fragment {
    pub kind: String,
    pub tokens: TokenStream,
}

#[derive(Default)]
pub struct Fragments(Vec<Fragment>);

/// Whether a group after these tokens holds the input of a macro, or the rules of one.
fn opens_macro(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(name), bang] => is_punct(bang, '!') && !is_keyword(&name.to_string()),
        [.., TokenTree::Ident(keyword), bang, TokenTree::Ident(_)] => keyword == "macro_rules" && is_punct(bang, '!'),
        _ => false,
    }
}

fn is_literal(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word == "true" || word == "false",
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            let inside = Vec::from_iter(group.stream());
            literal_width(&inside) == Some(inside.len())
        }
        _ => matches!(token, TokenTree::Literal(_)),
    }
}

fn literal_width(tokens: &[TokenTree]) -> Option<usize> {
    let sign = usize::from(is_punct(tokens.first()?, '-'));
    is_literal(tokens.get(sign)?).then_some(sign + 1)
}

/// A statement without its semicolon, unless it is an item.
fn statement(input: ParseStream) -> syn::Result<()> {
    if input.fork().parse::<Item>().is_ok_and(|item| !matches!(item, Item::Macro(call) if call.ident.is_none())) {
        return input.parse::<Item>().map(drop);
    }
    input.call(syn::Attribute::parse_outer)?;
    if input.parse::<Option<Token![let]>>()?.is_none() {
        return Expr::parse_with_earlier_boundary_rule(input).map(drop);
    }
    Pat::parse_single(input)?;
    input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<syn::Type>()).transpose()?;
    input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![else]>>()?.map(|_| input.parse::<syn::Block>()).transpose().map(drop)
}

impl Fragments {
    pub fn get(&self, token: &TokenTree) -> Option<&Fragment> {
        let TokenTree::Ident(name) = token else { return None };
        self.0.get(name.to_string().strip_prefix(NAME)?.parse::<usize>().ok()?)
    }

    pub fn add(&mut self, fragment: Fragment, span: Span) -> TokenTree {
        self.0.push(fragment);
        Ident::new(&format!("{NAME}{}", self.0.len() - 1), span).into()
    }

    /// What a metavariable of this kind stands for, once it has matched these tokens.
    pub fn capture(&mut self, kind: &str, tokens: &[TokenTree]) -> TokenStream {
        let kind = kind.split('_').next().unwrap_or(kind).to_owned();
        let is_one_already = matches!(tokens, [only] if self.get(only).is_some_and(|known| known.kind == kind));
        let (span, tokens) = (tokens.first().map_or_else(Span::call_site, TokenTree::span), tokens.iter().cloned());
        if is_one_already || listed("tt ident lifetime", &kind) {
            return tokens.collect();
        }
        self.add(Fragment { kind, tokens: tokens.collect() }, span).into()
    }

    /// How many of the first tokens a metavariable of this kind takes.
    pub fn extent(&self, kind: &str, tokens: &[TokenTree]) -> Option<usize> {
        let first = tokens.first()?;
        let (opaque, word) = (self.get(first).map(|fragment| fragment.kind.as_str()), || first.to_string());
        let is_word = matches!(first, TokenTree::Ident(_));
        let parse: fn(ParseStream) -> syn::Result<()> = match (kind, opaque) {
            ("tt", _) => return Some(width(tokens)),
            ("ident", _) => return (is_word && opaque.is_none() && word() != "_").then_some(1),
            ("lifetime", _) => {
                return (!matches!(first, TokenTree::Literal(_)) && word().starts_with('\'')).then(|| width(tokens));
            }
            ("literal", None | Some("literal" | "expr")) => {
                return literal_width(&self.each_grouped(&tokens[..tokens.len().min(2)]));
            }
            ("block" | "item" | "stmt" | "meta" | "vis", Some(given)) if given == kind => return Some(1),
            ("stmt", Some("item")) => return Some(1),
            ("vis", Some(_)) => return Some(0),
            ("expr" | "expr_2021", None) if is_word && word() == "let" => return None,
            ("expr_2021", None) if is_word && listed("_ const", &word()) => return None,
            ("expr" | "expr_2021", None | Some("expr" | "literal" | "path" | "block")) => {
                |input| input.parse::<Expr>().map(drop)
            }
            ("ty", None | Some("ty" | "path")) => |input| input.parse::<syn::Type>().map(drop),
            ("path", None | Some("ty" | "path")) => |input| input.parse::<syn::Path>().map(drop),
            ("pat", None | Some("pat" | "literal" | "expr" | "path")) => {
                |input| Pat::parse_multi_with_leading_vert(input).map(drop)
            }
            ("pat_param", None | Some("pat" | "literal" | "expr" | "path")) => {
                |input| Pat::parse_single(input).map(drop)
            }
            ("meta", None | Some("path")) => |input| input.parse::<syn::Meta>().map(drop),
            ("block", None) => |input| input.parse::<syn::Block>().map(drop),
            ("vis", None) => |input| input.parse::<syn::Visibility>().map(drop),
            ("item", _) => |input| input.parse::<Item>().map(drop),
            ("stmt", _) => statement,
            _ => return None,
        };
        let rest = |input: ParseStream| parse(input).and_then(|()| input.parse::<TokenStream>());
        let rest = rest.parse2(self.each_grouped(tokens).into_iter().collect()).ok()?;
        tokens.len().checked_sub(rest.into_iter().count())
    }

    /// One token for each, with the fragments spelled out.
    fn each_grouped(&self, tokens: &[TokenTree]) -> Vec<TokenTree> {
        let each = tokens.iter().map(|token| match (self.get(token), token) {
            (Some(_), _) => Group::new(Delimiter::None, self.spelled_out(token.clone().into())).into(),
            (None, TokenTree::Group(group)) => regrouped(group, self.spelled_out(group.stream())),
            (None, _) => token.clone(),
        });
        each.collect()
    }

    /// The tokens for syn to parse. The input of a macro keeps its fragments.
    pub fn spelled_out(&self, tokens: TokenStream) -> TokenStream {
        let (mut output, mut tokens) = (Vec::new(), tokens.into_iter().peekable());
        while let Some(token) = tokens.next() {
            match (self.get(&token), token) {
                (Some(fragment), _) => output.extend(self.spelling(fragment, tokens.peek())),
                (None, TokenTree::Group(group)) if !opens_macro(&output) => {
                    output.push(regrouped(&group, self.spelled_out(group.stream())));
                }
                (None, token) => output.push(token),
            }
        }
        output.into_iter().collect()
    }

    /// Tokens that parse as one whole, wherever the fragment may stand.
    pub fn spelling(&self, Fragment { kind, tokens }: &Fragment, next: Option<&TokenTree>) -> TokenStream {
        let tokens = self.spelled_out(tokens.clone());
        let has = |mark| tokens.clone().into_iter().any(|token| is_punct(&token, mark));
        if listed("ty path", kind)
            && let Ok(path @ syn::Type::Path(_)) = syn::parse2(tokens.clone())
        {
            return with_turbofish(&path);
        }
        match kind.as_str() {
            "expr" | "literal" | "ty" => Group::new(Delimiter::None, tokens).into_token_stream(),
            "pat" if has('|') => quote!((#tokens)),
            "stmt" if next.map_or_else(|| is_let(&tokens), |next| !is_punct(next, ';')) => quote!(#tokens;),
            _ => tokens,
        }
    }
}

fn is_let(tokens: &TokenStream) -> bool {
    matches!(tokens.clone().into_iter().next(), Some(TokenTree::Ident(word)) if word == "let")
}
