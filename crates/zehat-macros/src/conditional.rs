//! `#[cfg]` and `#[cfg_attr]` inside an item. rustc applies them only after an attribute macro has run, so the item is
//! handed back in two copies, one for each value of a predicate, and the macro runs again on the one that is left.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, FnArg, GenericParam, ImplItem, Item, Meta, Stmt, Token, TraitItem};

use crate::declarative::{written, written_text};

/// The predicate of a `#[cfg]` that does not hold, until [`Disabled`] removes what it is on. In a macro, rustc does.
const NEVER: &str = "any()";

fn is_never(predicate: &TokenStream) -> bool {
    written_text(&predicate.to_string()).replace(' ', "") == NEVER
}

/// The two copies of an item with a predicate in it, each under `attribute` again.
pub fn split(attribute: &TokenStream, item: &TokenStream) -> Option<TokenStream> {
    let predicate = first_predicate(item.clone())?;
    // The copies pass through rustc again, which may lose an invisible group.
    let mut item: Item = syn::parse2(item.clone()).ok()?;
    crate::rewrite::Ungrouped.visit_item_mut(&mut item);
    let [holds, fails] = [true, false].map(|holds| settle(quote!(#item), &predicate.to_string(), holds));
    Some(quote!(#[cfg(#predicate)] #attribute #holds #[cfg(not(#predicate))] #attribute #fails))
}

/// The predicate of the attribute in these brackets, with the attributes that follow it in a `cfg_attr`.
fn condition(brackets: &Group) -> Option<(TokenStream, Option<TokenStream>)> {
    let parse = |input: ParseStream| {
        let list = input.parse::<Meta>()?.require_list()?.clone();
        let mut tokens = list.tokens.into_iter();
        let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        let predicate = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
        let attributes = is_named(&list.path, "cfg_attr").then(|| tokens.collect());
        let is_open = attributes.is_some() || is_named(&list.path, "cfg") && !is_never(&predicate);
        Ok(is_open.then_some((predicate, attributes)))
    };
    parse.parse2(brackets.stream()).ok().flatten()
}

fn is_named(path: &syn::Path, name: &str) -> bool {
    path.get_ident().is_some_and(|own| written(own) == name)
}

/// How many of the last tokens are the `#` or the `#!` that makes this group an attribute.
fn attribute_marks(before: &[TokenTree], group: &Group) -> Option<usize> {
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark);
    match before {
        _ if group.delimiter() != Delimiter::Bracket => None,
        [.., hash] if is(hash, '#') => Some(1),
        [.., hash, bang] if is(hash, '#') && is(bang, '!') => Some(2),
        _ => None,
    }
}

pub fn first_predicate(tokens: TokenStream) -> Option<TokenStream> {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().find_map(|(position, token)| match token {
        TokenTree::Group(group) if attribute_marks(&tokens[..position], group).is_some() => Some(condition(group)?.0),
        TokenTree::Group(group) => first_predicate(group.stream()),
        _ => None,
    })
}

fn settle(tokens: TokenStream, predicate: &str, holds: bool) -> TokenStream {
    let mut output = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            output.push(token);
            continue;
        };
        let Some(marks) = attribute_marks(&output, &group) else {
            // A macro's arguments keep their invisible groups only if they are left whole.
            output.push(match first_predicate(group.stream()) {
                Some(_) => crate::rewrite::regrouped(&group, settle(group.stream(), predicate, holds)),
                None => group.into(),
            });
            continue;
        };
        let Some((_, attributes)) = condition(&group).filter(|(own, _)| own.to_string() == predicate) else {
            output.push(group.into());
            continue;
        };
        let marks = TokenStream::from_iter(output.split_off(output.len() - marks));
        let left = match attributes {
            Some(attributes) if holds => Punctuated::<Meta, Token![,]>::parse_terminated.parse2(attributes).ok(),
            None if !holds => {
                syn::parse_str::<Meta>(&format!("cfg({NEVER})")).ok().map(|mark| Punctuated::from_iter([mark]))
            }
            _ => None,
        };
        output.extend(left.into_iter().flatten().flat_map(|attribute| quote!(#marks [#attribute])));
    }
    output.into_iter().collect()
}

/// Removes whatever a `#[cfg]` has disabled.
pub struct Disabled;

fn is_enabled(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    !lists.into_iter().any(|list| is_named(&list.path, "cfg") && is_never(&list.tokens))
}

fn is_enabled_expr(expr: &Expr) -> bool {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                Expr::Group(node) => is_enabled(&node.attrs) && is_enabled_expr(&node.expr),
                // In a statement, syn gives the attributes to the leftmost operand.
                Expr::Assign(node) => is_enabled(&node.attrs) && is_enabled_expr(&node.left),
                Expr::Binary(node) => is_enabled(&node.attrs) && is_enabled_expr(&node.left),
                Expr::Cast(node) => is_enabled(&node.attrs) && is_enabled_expr(&node.expr),
                $(Expr::$kind(node) => is_enabled(&node.attrs),)*
                _ => true,
            }
        };
    }
    of!(Array Async Await Block Break Call Closure Const Continue Field ForLoop If Index Infer Let Lit Loop Macro Match
        MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

pub fn is_enabled_item(item: &Item) -> bool {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(Item::$kind(node) => is_enabled(&node.attrs),)* _ => true } };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

/// Each item keeps its comma, since `(a,)` is not `(a)`.
fn retain<T, P>(list: &mut Punctuated<T, P>, keep: impl Fn(&T) -> bool) {
    *list = std::mem::take(list).into_pairs().filter(|pair| keep(pair.value())).collect();
}

macro_rules! visits {
    ($($visit:ident($node:ident: $ty:ident) $action:expr;)*) => {
        impl VisitMut for Disabled {
            $(fn $visit(&mut self, $node: &mut syn::$ty) {
                $action;
                visit_mut::$visit(self, $node);
            })*
        }
    };
}

visits! {
    visit_expr_array_mut(node: ExprArray) retain(&mut node.elems, is_enabled_expr);
    visit_expr_tuple_mut(node: ExprTuple) retain(&mut node.elems, is_enabled_expr);
    visit_expr_call_mut(node: ExprCall) retain(&mut node.args, is_enabled_expr);
    visit_expr_method_call_mut(node: ExprMethodCall) retain(&mut node.args, is_enabled_expr);
    visit_expr_struct_mut(node: ExprStruct) retain(&mut node.fields, |field| is_enabled(&field.attrs));
    visit_pat_struct_mut(node: PatStruct) retain(&mut node.fields, |field| is_enabled(&field.attrs));
    visit_expr_match_mut(node: ExprMatch) node.arms.retain(|arm| is_enabled(&arm.attrs));
    visit_block_mut(node: Block) node.stmts.retain(|statement| match statement {
        Stmt::Local(local) => is_enabled(&local.attrs),
        Stmt::Item(item) => is_enabled_item(item),
        Stmt::Expr(expr, _) => is_enabled_expr(expr),
        Stmt::Macro(call) => is_enabled(&call.attrs),
    });
    visit_signature_mut(node: Signature) retain(&mut node.inputs, |input| match input {
        FnArg::Typed(typed) => is_enabled(&typed.attrs),
        FnArg::Receiver(receiver) => is_enabled(&receiver.attrs),
    });
    visit_generics_mut(node: Generics) retain(&mut node.params, |param| match param {
        GenericParam::Lifetime(param) => is_enabled(&param.attrs),
        GenericParam::Type(param) => is_enabled(&param.attrs),
        GenericParam::Const(param) => is_enabled(&param.attrs),
    });
    visit_item_trait_mut(node: ItemTrait) node.items.retain(|member| match member {
        TraitItem::Const(member) => is_enabled(&member.attrs),
        TraitItem::Fn(member) => is_enabled(&member.attrs),
        TraitItem::Type(member) => is_enabled(&member.attrs),
        TraitItem::Macro(member) => is_enabled(&member.attrs),
        _ => true,
    });
    visit_item_impl_mut(node: ItemImpl) node.items.retain(|member| match member {
        ImplItem::Const(member) => is_enabled(&member.attrs),
        ImplItem::Fn(member) => is_enabled(&member.attrs),
        ImplItem::Type(member) => is_enabled(&member.attrs),
        ImplItem::Macro(member) => is_enabled(&member.attrs),
        _ => true,
    });
}
