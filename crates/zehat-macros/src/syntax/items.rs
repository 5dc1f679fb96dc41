//! The `const`, `type` and `use` items of a body, which the generated code moves to its top.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Ident, Item, Result, UseTree};

use super::scope::refuse;

/// Refuses an item whose name the `function` also has outside the item's `block`, where it means something else.
pub(super) fn require_own_names(item: &Item, block: &Block, function: &TokenStream) -> Result<()> {
    let names = match item {
        Item::Const(item) => vec![&item.ident],
        Item::Type(item) => vec![&item.ident],
        Item::Use(item) => imported(&item.tree, None),
        _ => Vec::new(),
    };
    let is_shared = |name: &&Ident| count(function.clone(), name) > count(block.to_token_stream(), name);
    match names.into_iter().filter(|name| *name != "_").find(is_shared) {
        Some(name) => refuse(name, format!("the function also has a `{name}` outside this block; rename this one")),
        None => Ok(()),
    }
}

fn imported<'a>(tree: &'a UseTree, parent: Option<&'a Ident>) -> Vec<&'a Ident> {
    match tree {
        UseTree::Path(path) => imported(&path.tree, Some(&path.ident)),
        UseTree::Name(name) if name.ident == "self" => Vec::from_iter(parent),
        UseTree::Name(name) => vec![&name.ident],
        UseTree::Rename(rename) => vec![&rename.rename],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| imported(tree, parent)).collect(),
        UseTree::Glob(_) => Vec::new(),
    }
}

fn count(tokens: TokenStream, name: &Ident) -> usize {
    let within = |token| match token {
        TokenTree::Ident(ident) => usize::from(ident == *name),
        TokenTree::Group(group) => count(group.stream(), name),
        _ => 0,
    };
    tokens.into_iter().map(within).sum()
}

#[cfg(test)]
mod tests {
    use quote::quote;
    use syn::parse_quote;

    use super::*;

    #[test]
    fn an_item_may_not_shadow_a_name_that_is_used_outside_its_block() {
        let accepts = |item: Item| {
            let block: Block = parse_quote!({ #item });
            require_own_names(&item, &block, &quote!(fn f(a: &[T]) { #block N })).is_ok()
        };
        assert!(
            accepts(parse_quote!(
                const M: u8 = 1;
            )) && accepts(parse_quote!(
                use T::{A, N as _};
            ))
        );
        assert!(
            !accepts(parse_quote!(
                const N: u8 = 1;
            )) && !accepts(parse_quote!(
                type T = u64;
            ))
        );
        assert!(
            !accepts(parse_quote!(
                use m::{A, B as N};
            )) && !accepts(parse_quote!(
                use m::T::{self};
            ))
        );
    }
}
