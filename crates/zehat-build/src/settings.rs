//! The `cfg`s and environment variables that the file asks for. Host and kernels must get the same answers.

use std::collections::BTreeSet;
use std::env;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// Those that the nested build has too, or that tell a release build from the host's.
const KNOWN: &str = "all any not true false feature test doc doctest clippy miri debug_assertions overflow_checks";

#[derive(Default)]
pub struct Settings {
    /// Each with the value that it is compared to.
    cfgs: BTreeSet<(String, Option<String>)>,
    variables: BTreeSet<String>,
}

impl Settings {
    /// `tokens` are what the macro or the attribute `name` is given.
    pub fn note(&mut self, name: &str, tokens: TokenStream) {
        let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        let tokens = Vec::from_iter(tokens);
        let count = if ["all", "any"].contains(&name) { usize::MAX } else { 1 };
        for argument in tokens.split(is_comma).take(count) {
            match (name, argument) {
                ("env" | "option_env", [TokenTree::Literal(text)]) => {
                    self.variables.insert(text.to_string().trim_matches('"').to_owned());
                }
                ("env" | "option_env", _) => {}
                (_, [TokenTree::Ident(joint), TokenTree::Group(inner)]) => {
                    self.note(&joint.to_string(), inner.stream());
                }
                (_, [TokenTree::Ident(cfg), value @ ..]) => {
                    self.cfgs.insert((cfg.to_string(), value.get(1).map(ToString::to_string)));
                }
                _ => {}
            }
        }
    }

    /// A build script for the nested crate, if it would otherwise get what cargo says of itself.
    pub fn nested_script(&self) -> Option<String> {
        let own = Vec::from_iter(self.variables.iter().map(String::as_str).filter(|name| name.starts_with("CARGO_")));
        let line = |name: &&str| Some(format!("cargo::rustc-env={name}={}\n", env::var(name).ok()?.replace('\n', " ")));
        let lines = String::from_iter(own.iter().chain(&["OUT_DIR"]).filter_map(line));
        (!own.is_empty()).then(|| format!("fn main() {{ print!(\"{{}}\", {lines:?}); }}\n"))
    }

    /// Items that fail on the host if it has a setting that a build script cannot see, as those that one prints.
    pub fn checks(&self, given: &[String]) -> TokenStream {
        let is_passed_on = |name: &str| {
            KNOWN.split(' ').any(|known| known == name)
                || env::var_os(format!("CARGO_CFG_{}", name.to_uppercase())).is_some()
                || given.iter().any(|cfg| cfg.split('=').next() == Some(name))
        };
        let cfgs = self.cfgs.iter().filter(|(name, _)| !is_passed_on(name)).filter_map(|(name, value)| {
            let cfg = value.as_ref().map_or_else(|| name.clone(), |value| format!("{name}={value}"));
            let message = format!("the host has the cfg `{cfg}` and kernels do not; give it to `Import::cfg` too");
            let cfg = cfg.parse::<TokenStream>().ok()?;
            Some(quote!(#[cfg(#cfg)] ::core::compile_error!(#message);))
        });
        self.variables.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
        let variables = self.variables.iter().filter(|name| env::var_os(name).is_none()).map(|name| {
            let message = format!("the host has the variable `{name}` and kernels do not; pass it as an argument");
            quote!(::core::assert!(::core::option_env!(#name).is_none(), #message);)
        });
        quote!(#[allow(unexpected_cfgs)] const _: () = { #(#cfgs)* #(#variables)* };)
    }
}
