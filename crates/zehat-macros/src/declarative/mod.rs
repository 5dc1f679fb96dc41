//! The user's `macro_rules!` in a body, which are expanded here before the body is parsed.
//!
//! The rules of a local one are at hand. One that is marked `#[device]` has a hidden first rule, which hands the others
//! to [`resume`], along with the function. So rustc finds the macro, once for each function that uses it.

mod expansion;
mod fragments;
mod marks;
mod rules;

pub use marks::{written, written_text};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Block, Error, Ident, ImplItem, ItemImpl, ItemMacro, ItemUse, LitStr, Path, Result, Signature};

use self::expansion::Expander;
use self::rules::is_punct;
use crate::describe::facts_ident;
use crate::device::Implementation;
use crate::function::{Function, Role};
use crate::rewrite::without_hints;
use crate::syntax::is_standard_macro;

/// The rules of a macro that is defined elsewhere, by what tells its path from others.
pub type Handed = Vec<(String, TokenStream)>;

/// A macro whose rules have not been handed over yet.
pub struct Wanted {
    key: String,
    path: Path,
    /// Those of the body that may bring it into scope.
    uses: Vec<ItemUse>,
}

pub enum Stop {
    Wants(Wanted),
    /// No rule matches, or what it gives does not parse. rustc has most likely said so already.
    Failed(Span),
    Refused(Error),
}

/// The function without the user's macros, unless it has none.
pub fn expand(
    signature: &Signature,
    block: &Block,
    handed: &Handed,
) -> std::result::Result<Option<(Signature, Block)>, Stop> {
    if !has_own_macro(block.to_token_stream()) {
        return Ok(None);
    }
    let mut expanded = Expander::run(signature, block, handed)?;
    if let Some((_, block)) = &mut expanded {
        syn::visit_mut::VisitMut::visit_block_mut(&mut crate::rewrite::Ungrouped, block);
    }
    Ok(expanded)
}

/// Cheaper than the walk, and never wrong when it says no.
fn has_own_macro(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| match (&tokens[..at], token) {
        (_, TokenTree::Ident(word)) => word == "macro_rules",
        ([.., TokenTree::Ident(name), bang], TokenTree::Group(_))
            if is_punct(bang, '!') && !is_standard_macro(&name.clone().into()) =>
        {
            true
        }
        ([.., TokenTree::Group(_), bang], TokenTree::Group(_)) if is_punct(bang, '!') => true,
        (_, TokenTree::Group(group)) => has_own_macro(group.stream()),
        _ => false,
    })
}

/// What only the hidden rule matches. rustc shows the first token that an unmarked macro has no rule for.
fn request(span: Span) -> TokenStream {
    const REMEDY: &str = "for kernels, put #[device] on this macro; if it is not yours, write its work out";
    std::iter::repeat_n(LitStr::new(REMEDY, span).into_token_stream(), 6).collect()
}

/// `#[device] macro_rules!`.
pub fn marked(mut item: ItemMacro) -> TokenStream {
    let (request, quoted) = (request(Span::call_site()), rules::quoted(item.mac.tokens.clone()));
    let rules = without_hints(item.mac.tokens);
    item.mac.tokens = quote!((#request [$($resume:tt)*] $state:tt) => { $($resume)*! { $state { #quoted } } }; #rules);
    item.into_token_stream()
}

/// The body of a `describe` that asks for a macro's rules. `source` has the function, last, and what `Self` is in it.
pub fn ask(Wanted { key, path, uses }: &Wanted, source: &ItemImpl, role: Role, handed: &Handed) -> TokenStream {
    let (span, zehat, facts) = (path.span(), crate::zehat(), facts_ident(Span::call_site()));
    let (request, is_kernel) = (request(span), role == Role::Kernel);
    let handed = handed.iter().map(|(key, rules)| quote!(#key { #rules }));
    let state = quote!({ #facts #is_kernel #source #(#handed)* #key });
    quote_spanned!(span=> #(#uses)* __z::described(#path! { #request [#zehat::__private::resume] #state }))
}

/// Goes on with a `describe`, now that one more macro's rules follow what [`ask`] sent.
pub fn resume(tokens: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream| {
        let state;
        syn::braced!(state in input);
        let (facts, is_kernel, source) =
            (state.parse::<Ident>()?, state.parse::<syn::LitBool>()?, state.parse::<ItemImpl>()?);
        let (role, mut handed) = (if is_kernel.value { Role::Kernel } else { Role::Helper }, Handed::new());
        let implementation = Implementation::new(&source, role);
        while !state.is_empty() {
            let key = state.parse::<LitStr>()?.value();
            let rules = if state.is_empty() { input } else { &state }.parse::<proc_macro2::Group>()?;
            handed.push((key, implementation.spell_out(rules.stream())));
        }
        let Some(ImplItem::Fn(function)) = source.items.last() else { return Err(input.error("expected a function")) };
        let (attributes, generics) = (&function.attrs, &source.generics);
        let mut function = Function::with_macros(attributes, &function.sig, generics, &function.block, role, handed)?;
        function.belongs_to(&implementation);
        let (own, statements) = (facts_ident(Span::call_site()), function.statements());
        Ok(quote!({ let #own = #facts; #statements }))
    };
    parse.parse2(tokens)
}
