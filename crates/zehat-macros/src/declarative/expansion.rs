//! The walk that expands the macros of a function, and resolves its variables and labels by Rust's hygiene.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, Ident, Item, ItemUse, Lit, Macro, Pat, Path, Signature, Stmt, Token, Type};
use syn::{parse_quote, parse_quote_spanned};

use super::fragments::Fragments;
use super::marks::{self, numbered, unmarked};
use super::rules::{Rules, is_punct, quoted};
use super::{Stop, Wanted};
use crate::conditional::{Disabled, first_predicate};
use crate::rewrite::{mentions, regrouped};
use crate::syntax::{hygiene, is_mark, is_standard_macro, listed, matches_arguments, peel};

/// rustc stops at 128 unless it is told otherwise.
const DEEPEST: usize = 1024;

/// Something that is in scope.
enum Rib {
    /// A variable or a label: its name with its marks, and what it is called from now on.
    Name(String, Ident),
    Macro(String, Rc<Rules>),
    /// With whether the function's outermost block has it.
    Use(ItemUse, bool),
}

#[derive(Default)]
pub struct Expander {
    /// The rules that have been handed over, by [`key`].
    handed: Vec<(String, Rc<Rules>)>,
    fragments: Fragments,
    /// The macro of each expansion.
    expansions: Vec<Rc<Rules>>,
    ribs: Vec<Rib>,
    names: usize,
    blocks: usize,
    /// The invocations that are being expanded, outermost first.
    open: Vec<Span>,
    /// Whether only the host runs this code, so that rustc can expand what is defined elsewhere.
    is_on_host: bool,
    /// Where the ribs of the pattern start, and whether it may fail to match.
    pattern: Option<(usize, bool)>,
    stop: Option<Stop>,
}

/// `$crate` is one crate throughout a file.
fn key(path: &Path) -> String {
    let first = &path.segments[0].ident;
    let file = if first == "$crate" { first.span().unwrap().file() } else { String::new() };
    file + &path.to_token_stream().to_string()
}

fn name_of(name: &Ident, is_label: bool) -> String {
    format!("{}{}", if is_label { "'" } else { "" }, name.unraw())
}

impl Expander {
    /// Nothing, if there was nothing to expand.
    pub fn run(
        signature: &Signature,
        block: &Block,
        handed: &[(String, TokenStream)],
    ) -> Result<Option<(Signature, Block)>, Stop> {
        let parse = |(key, rules): &(String, TokenStream)| Some((key.clone(), Rc::new(Rules::parse(rules.clone())?)));
        let handed = handed.iter().map(parse).collect::<Option<_>>().ok_or(Stop::Failed(signature.ident.span()))?;
        let (mut expander, mut signature, mut expanded) =
            (Self { handed, ..Self::default() }, signature.clone(), block.clone());
        expander.visit_signature_mut(&mut signature);
        expander.visit_block_mut(&mut expanded);
        let is_changed = !expander.expansions.is_empty() || mentions(block.to_token_stream(), "macro_rules");
        expander.stop.map_or(Ok(is_changed.then_some((signature, expanded))), Err)
    }

    fn fail<T>(&mut self, stop: Stop) -> Option<T> {
        self.stop.get_or_insert(stop);
        None
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let depth = self.ribs.len();
        visit(self);
        self.ribs.truncate(depth);
    }

    fn on_host(&mut self, visit: impl FnOnce(&mut Self)) {
        let (outer, pattern) = (std::mem::replace(&mut self.is_on_host, true), self.pattern.take());
        visit(self);
        (self.is_on_host, self.pattern) = (outer, pattern);
    }

    /// The alternatives of a pattern share the names from `first` on.
    fn declare(&mut self, name: &mut Ident, is_label: bool, first: usize) {
        let text = name_of(name, is_label);
        let known = self.ribs[first..].iter().find_map(|rib| match rib {
            Rib::Name(own, new) if *own == text && hygiene(new) == hygiene(name) => Some(new.clone()),
            _ => None,
        });
        self.names += 1;
        *name = known.unwrap_or_else(|| numbered(name, self.names));
        self.ribs.push(Rib::Name(text, name.clone()));
    }

    /// Beyond the definition of the macro that marked it, a name means what it did without that mark. The contexts
    /// of spans come from macros around the function, and the parser has rustc confirm any that differ.
    fn resolve(&self, name: &Ident, is_label: bool) -> Option<Ident> {
        let (text, context) = (name_of(name, is_label), hygiene(name));
        let (mut text, mut likeliest) = (text.as_str(), None);
        for rib in self.ribs.iter().rev() {
            match (rib, marks::latest(text)) {
                (Rib::Name(own, new), _) if own == text && hygiene(new) == context => {
                    likeliest = Some(new);
                    break;
                }
                (Rib::Name(own, new), _) if own == text => likeliest = likeliest.or(Some(new)),
                (Rib::Macro(_, rules), Some((before, mark))) if Rc::ptr_eq(rules, &self.expansions[mark]) => {
                    text = before
                }
                _ => {}
            }
        }
        let mut found = likeliest?.clone();
        found.set_span(name.span());
        Some(found)
    }

    fn rename(&self, name: &mut Ident, is_label: bool) {
        *name = self.resolve(name, is_label).unwrap_or_else(|| unmarked(name));
    }

    fn refutable(&mut self, pattern: &mut Pat, is_refutable: bool) {
        let outer = self.pattern.replace((self.ribs.len(), is_refutable));
        self.visit_pat_mut(pattern);
        self.pattern = outer;
    }

    /// Nothing for a macro that is left to the parser or to rustc.
    fn rules_of(&mut self, Macro { path, tokens, .. }: &Macro) -> Option<Rc<Rules>> {
        let local = self.ribs.iter().rev().find_map(|rib| match rib {
            Rib::Macro(name, rules) if path.is_ident(name) => Some(rules.clone()),
            _ => None,
        });
        // rustc will not see the local ones.
        let names_a_local = || {
            let input = marks::written_text(&self.fragments.spelled_out(tokens.clone()).to_string()).replace(" !", "!");
            let words = input.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
            let is_local = |name: &str| self.ribs.iter().any(|rib| matches!(rib, Rib::Macro(own, _) if own == name));
            words.into_iter().any(|word| word.strip_suffix('!').is_some_and(is_local))
        };
        if local.is_some() || is_standard_macro(path) || self.is_on_host && !names_a_local() {
            return local;
        }
        let (first, mut uses) = (path.segments[0].ident.to_string(), Vec::new());
        for rib in &self.ribs {
            let Rib::Use(item, is_outermost) = rib else { continue };
            let tree = item.tree.to_token_stream();
            let is_rooted = listed("crate $crate self super", &first) || path.leading_colon.is_some();
            match (!is_rooted && (mentions(tree.clone(), &first) || tree.to_string().contains('*')), is_outermost) {
                (true, true) => uses.push(item.clone()),
                (true, false) => {
                    let message =
                        format!("`{first}` may come from this `use`; move it to the function's outermost block");
                    return self.fail(Stop::Refused(Error::new_spanned(item, message)));
                }
                (false, _) => {}
            }
        }
        let key = key(path);
        let handed = self.handed.iter().find(|(own, _)| *own == key).map(|(_, rules)| rules.clone());
        handed.or_else(|| self.fail(Stop::Wants(Wanted { key, path: path.clone(), uses })))
    }

    /// Hands what a macro gives to `visit`, and tells whether it did.
    fn expand<T>(
        &mut self,
        call: &mut Macro,
        parse: impl FnOnce(ParseStream) -> syn::Result<T>,
        visit: impl FnOnce(&mut Self, T),
    ) -> bool {
        self.visit_path_mut(&mut call.path);
        let Some(rules) = self.stop.is_none().then(|| self.rules_of(call)).flatten() else { return false };
        let (span, mark) = (call.path.span(), self.expansions.len());
        self.expansions.push(rules.clone());
        let tokens = rules.apply(call.tokens.clone(), mark, &mut self.fragments).filter(|_| self.open.len() < DEEPEST);
        let tokens = tokens.map(|tokens| self.fragments.spelled_out(tokens));
        if let Some(predicate) = tokens.clone().and_then(first_predicate) {
            let message = "kernels cannot follow a `#[cfg]` in this macro; put it on the macro, or write `if cfg!(..)`";
            return self.fail::<()>(Stop::Refused(Error::new_spanned(predicate, message))).is_some();
        }
        let Some(parsed) = tokens.and_then(|tokens| parse.parse2(tokens).ok()) else {
            return self.fail::<()>(Stop::Failed(*self.open.first().unwrap_or(&span))).is_some();
        };
        self.open.push(span);
        visit(self, parsed);
        self.open.pop();
        true
    }

    fn statements(&mut self, statements: Vec<Stmt>, output: &mut Vec<Stmt>) {
        for statement in &statements {
            if let Stmt::Item(Item::Use(item)) = statement {
                let mut item = item.clone();
                self.visit_item_use_mut(&mut item);
                self.ribs.push(Rib::Use(item, self.blocks == 1));
            }
        }
        for mut statement in statements {
            let (call, semicolon) = match &mut statement {
                Stmt::Item(Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. })) => {
                    let rules =
                        Rules::parse(quoted(mac.tokens.clone())).or_else(|| self.fail(Stop::Failed(name.span())));
                    self.ribs.extend(rules.map(|rules| Rib::Macro(unmarked(name).to_string(), Rc::new(rules))));
                    continue;
                }
                Stmt::Macro(syn::StmtMacro { mac, semi_token, .. })
                | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), semi_token) => (Some(mac), *semi_token),
                _ => (None, None),
            };
            let splice = |expander: &mut Self, stmts| {
                let mut block = Block { brace_token: Default::default(), stmts };
                Disabled.visit_block_mut(&mut block);
                expander.statements(block.stmts, output);
                if let Some(Stmt::Expr(_, end) | Stmt::Macro(syn::StmtMacro { semi_token: end, .. })) =
                    output.last_mut()
                {
                    *end = end.or(semicolon);
                }
            };
            let is_expanded = call.is_some_and(|call| self.expand(call, Block::parse_within, splice));
            if !is_expanded && !matches!(&statement, Stmt::Expr(Expr::Verbatim(empty), _) if empty.is_empty()) {
                self.visit_stmt_mut(&mut statement);
                output.push(statement);
            }
        }
    }

    /// The input of a standard macro that kernels have. A format gets an argument for each variable that it names.
    fn arguments(&mut self, name: &str, tokens: TokenStream) -> syn::Result<TokenStream> {
        if name == "matches" {
            let (mut value, mut pattern, mut guard) = matches_arguments.parse2(tokens)?;
            self.visit_expr_mut(&mut value);
            self.scoped(|expander| {
                expander.refutable(&mut pattern, true);
                guard.iter_mut().for_each(|guard| expander.visit_expr_mut(guard));
            });
            let guard = guard.iter();
            return Ok(quote!(#value, #pattern #(if #guard)*));
        }
        let mut arguments = Vec::from_iter(Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?);
        let (mut format, mut named) = (None, Vec::new());
        for argument in &mut arguments {
            match (peel(argument).clone(), argument) {
                (Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }), argument) if format.is_none() => {
                    format = Some(text);
                    self.visit_expr_mut(argument);
                }
                (_, Expr::Assign(assigned)) if format.is_some() => {
                    let name = marks::written_text(&assigned.left.to_token_stream().to_string());
                    *assigned.left = syn::parse_str(&name)?;
                    named.push(name);
                    self.visit_expr_mut(&mut assigned.right);
                }
                (_, argument) => self.visit_expr_mut(argument),
            }
        }
        let Some(format) = format else { return Ok(quote!(#(#arguments),*)) };
        for placeholder in format.value().replace("{{", "").split('{').skip(1) {
            let name = placeholder.split([':', '}']).next().unwrap_or_default().trim().to_owned();
            let spelled = [name.as_str(), format.suffix()].concat();
            if let (Ok(own), Ok(mut marked)) = (syn::parse_str::<Ident>(&name), syn::parse_str::<Ident>(&spelled))
                && !named.contains(&name)
            {
                marked.set_span(format.span());
                self.rename(&mut marked, false);
                arguments.push(parse_quote!(#own = #marked));
                named.push(name);
            }
        }
        Ok(quote!(#(#arguments),*))
    }

    /// Tokens that rustc will read itself.
    fn plain(&self, tokens: TokenStream) -> TokenStream {
        let tokens = Vec::from_iter(tokens);
        let each = tokens.iter().enumerate().flat_map(|(at, token)| -> TokenStream {
            let is_member = tokens[..at].last().is_some_and(|before| is_punct(before, '.'));
            match (self.fragments.get(token), token) {
                (Some(fragment), _) => {
                    let inside = self.plain(fragment.tokens.clone());
                    let is_compound = fragment.kind == "expr" && inside.clone().into_iter().count() > 1;
                    if is_compound { quote!((#inside)) } else { inside }
                }
                (_, TokenTree::Group(group)) => regrouped(group, self.plain(group.stream())).into(),
                (_, TokenTree::Ident(name)) => self
                    .resolve(name, false)
                    .filter(|_| !is_member)
                    .unwrap_or_else(|| unmarked(name))
                    .into_token_stream(),
                (_, TokenTree::Literal(literal)) => marks::written_literal(literal).into_token_stream(),
                (_, TokenTree::Punct(_)) => token.clone().into(),
            }
        });
        each.collect()
    }
}

impl VisitMut for Expander {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        *name = unmarked(name);
    }

    fn visit_lit_str_mut(&mut self, text: &mut syn::LitStr) {
        if !text.suffix().is_empty() {
            *text = syn::LitStr::new(&text.value(), text.span());
        }
    }

    fn visit_meta_list_mut(&mut self, list: &mut syn::MetaList) {
        self.visit_path_mut(&mut list.path);
        list.tokens = self.plain(list.tokens.clone());
    }

    /// One that has not been expanded.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.visit_path_mut(&mut call.path);
        let name = call.path.segments.last().expect("a path is not empty").ident.to_string();
        if let Some(outermost) = self.open.first().filter(|_| listed("line column", &name)) {
            let name = Ident::new(&name, *outermost);
            *call = parse_quote_spanned!(*outermost=> ::core::#name!());
        }
        let has_operands = is_standard_macro(&call.path) && !self.is_on_host && name != "cfg";
        let operands =
            has_operands.then(|| self.arguments(&name, self.fragments.spelled_out(call.tokens.clone())).ok());
        call.tokens = operands.flatten().unwrap_or_else(|| self.plain(call.tokens.clone()));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.blocks += 1;
        self.scoped(|expander| expander.statements(std::mem::take(&mut block.stmts), &mut block.stmts));
        self.blocks -= 1;
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        let is_for_kernels = match item {
            Item::Impl(syn::ItemImpl { attrs, .. }) | Item::Trait(syn::ItemTrait { attrs, .. }) => {
                attrs.iter_mut().for_each(|attribute| self.visit_attribute_mut(attribute));
                attrs.iter().any(is_mark)
            }
            _ => matches!(item, Item::Fn(_)),
        };
        let mut visit = |expander: &mut Self| expander.scoped(|expander| visit_mut::visit_item_mut(expander, item));
        if is_for_kernels { visit(self) } else { self.on_host(visit) }
    }

    fn visit_impl_item_mut(&mut self, member: &mut syn::ImplItem) {
        self.scoped(|expander| visit_mut::visit_impl_item_mut(expander, member));
    }

    fn visit_trait_item_mut(&mut self, member: &mut syn::TraitItem) {
        self.scoped(|expander| visit_mut::visit_trait_item_mut(expander, member));
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        self.on_host(|expander| visit_mut::visit_generic_argument_mut(expander, argument));
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        self.on_host(|expander| {
            let mut given = None;
            if let Type::Macro(call) = ty {
                expander.expand(
                    &mut call.mac,
                    |input| input.parse::<Type>(),
                    |expander, mut ty| {
                        expander.visit_type_mut(&mut ty);
                        given = Some(ty);
                    },
                );
            }
            match given {
                Some(given) => *ty = given,
                None => visit_mut::visit_type_mut(expander, ty),
            }
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.attrs.iter_mut().for_each(|attribute| self.visit_attribute_mut(attribute));
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.refutable(&mut local.pat, local.init.as_ref().is_some_and(|init| init.diverge.is_some()));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|expander| {
            arm.attrs.iter_mut().for_each(|attribute| expander.visit_attribute_mut(attribute));
            expander.refutable(&mut arm.pat, true);
            arm.guard.iter_mut().for_each(|(_, guard)| expander.visit_expr_mut(guard));
            expander.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_label_mut(&mut self, label: &mut syn::Label) {
        self.declare(&mut label.name.ident, true, self.ribs.len());
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_value_mut(self, field);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let Some((first, is_refutable)) = self.pattern else { return self.refutable(pattern, false) };
        match pattern {
            Pat::Macro(call) => {
                let mut given = None;
                self.expand(&mut call.mac, Pat::parse_multi_with_leading_vert, |expander, mut inner| {
                    expander.visit_pat_mut(&mut inner);
                    let is_loose = matches!(inner, Pat::Or(_) | Pat::Range(_));
                    given = Some(if is_loose {
                        Pat::Paren(syn::PatParen {
                            attrs: Vec::new(),
                            paren_token: Default::default(),
                            pat: inner.into(),
                        })
                    } else {
                        inner
                    });
                });
                match given {
                    Some(given) => *pattern = given,
                    None => self.visit_macro_mut(&mut call.mac),
                }
            }
            // As in the parser, which has rustc confirm it, these are constants.
            Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if unmarked(ident) == "None" || is_refutable && ident.to_string().starts_with(char::is_uppercase) =>
            {
                *ident = unmarked(ident);
            }
            Pat::Ident(binding) => {
                self.declare(&mut binding.ident, false, first);
                binding.subpat.iter_mut().for_each(|(_, inner)| self.visit_pat_mut(inner));
            }
            Pat::Or(_) => {
                self.pattern = Some((first, true));
                visit_mut::visit_pat_mut(self, pattern);
                self.pattern = Some((first, is_refutable));
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call) => {
                let parse = |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<Option<Token![;]>>()?).0);
                let mut given = None;
                self.expand(&mut call.mac, parse, |expander, mut inner| {
                    Disabled.visit_expr_mut(&mut inner);
                    expander.visit_expr_mut(&mut inner);
                    given = Some(inner);
                });
                match given {
                    Some(given) => *expr = given,
                    None => self.visit_macro_mut(&mut call.mac),
                }
            }
            // rustc ignores an invisible group that a macro gives it, and syn prints the parentheses that are needed.
            Expr::Group(group) => {
                self.visit_expr_mut(&mut group.expr);
                *expr = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
            }
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.rename(&mut path.path.segments[0].ident, false);
            }
            Expr::Break(syn::ExprBreak { label: Some(label), .. })
            | Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => {
                self.rename(&mut label.ident, true);
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Let(node) => {
                self.visit_expr_mut(&mut node.expr);
                self.refutable(&mut node.pat, true);
            }
            Expr::If(node) => {
                self.scoped(|expander| {
                    expander.visit_expr_mut(&mut node.cond);
                    expander.visit_block_mut(&mut node.then_branch);
                });
                node.else_branch.iter_mut().for_each(|(_, branch)| self.visit_expr_mut(branch));
            }
            Expr::ForLoop(node) => self.scoped(|expander| {
                node.attrs.iter_mut().for_each(|attribute| expander.visit_attribute_mut(attribute));
                expander.visit_expr_mut(&mut node.expr);
                node.label.iter_mut().for_each(|label| expander.visit_label_mut(label));
                expander.refutable(&mut node.pat, false);
                expander.visit_block_mut(&mut node.body);
            }),
            Expr::Repeat(node) => {
                self.visit_expr_mut(&mut node.expr);
                self.on_host(|expander| expander.visit_expr_mut(&mut node.len));
            }
            Expr::Const(node) => self.on_host(|expander| expander.visit_block_mut(&mut node.block)),
            Expr::Block(_) | Expr::Closure(_) | Expr::Loop(_) | Expr::While(_) => {
                self.scoped(|expander| visit_mut::visit_expr_mut(expander, expr));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
