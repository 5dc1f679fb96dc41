//! What the file's text says of a bare name.

use syn::Ident;

use super::names::{STANDARD_FUNCTIONS, is_capitalised, listed};

/// The module that a `use` seems to take this function from. The witness makes rustc confirm it.
pub(super) fn standard_module(function: &Ident) -> Option<&'static str> {
    let name = function.to_string();
    if !STANDARD_FUNCTIONS.iter().any(|(_, names)| listed(names, &name)) {
        return None;
    }
    module_in(&source_of(function)?, &name)
}

/// Whether the file imports variants straight from an enum, and gives nothing this name with `as`.
pub(super) fn is_never_an_alias(variant: &Ident) -> bool {
    source_of(variant).is_some_and(|source| imports_variant(&source, &variant.to_string()))
}

fn source_of(name: &Ident) -> Option<String> {
    std::fs::read_to_string(proc_macro::is_available().then(|| name.span().unwrap().local_file())??).ok()
}

/// The words and the `*`s up to each `;`.
fn statements(source: &str) -> Vec<Vec<&str>> {
    let mut statements = vec![Vec::new()];
    let is_apart = |mark: char| !mark.is_alphanumeric() && !"_*".contains(mark);
    for piece in source.lines().filter_map(|line| line.split("//").next()).flat_map(|line| line.split_inclusive(';')) {
        statements
            .last_mut()
            .into_iter()
            .for_each(|last| last.extend(piece.split(is_apart).filter(|word| !word.is_empty())));
        statements.extend(piece.ends_with(';').then(Vec::new));
    }
    statements
}

fn imported<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    words.iter().rposition(|word| *word == "use").map(|start| &words[start + 1..])
}

fn imports_variant(source: &str, name: &str) -> bool {
    let statements = statements(source);
    let pairs = || statements.iter().filter_map(|words| imported(words)).flat_map(|path| path.windows(2));
    pairs().any(|pair| is_capitalised(pair[0]) && ["*", name].contains(&pair[1]))
        && !pairs().any(|pair| pair == ["as", name])
}

/// Nothing, if the file also declares a function of the name or imports one from elsewhere.
fn module_in(source: &str, name: &str) -> Option<&'static str> {
    let mut found = None;
    for words in statements(source) {
        let is_free = |rest: &[&str]| !rest.iter().take(3).any(|word| *word == "self");
        if (0..words.len()).any(|at| words[at..].starts_with(&["fn", name]) && is_free(&words[at + 2..])) {
            return None;
        }
        let Some(path) = imported(&words) else { continue };
        for (at, word) in path.iter().enumerate().filter(|(_, word)| **word == name || **word == "*") {
            let has_it = |(module, names): &(&str, &str)| !is_capitalised(module) && listed(names, name);
            let modules = || STANDARD_FUNCTIONS.into_iter().filter(has_it).map(|(module, _)| module);
            let nearest = path[..at].iter().rev().find_map(|word| modules().find(|module| module == word));
            match nearest.filter(|_| listed("std core", path[0])) {
                Some(module) => found = Some(module),
                None if *word == name => return None,
                None => {}
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::{imports_variant, module_in};

    #[test]
    fn a_bare_variant_must_come_straight_from_an_enum() {
        assert!(imports_variant("fn f() { use Source::*; }", "Sine"));
        assert!(imports_variant("use a::Source::{\n Ramp, Sine };", "Sine"));
        assert!(!imports_variant("use Source::*; use Source::Ramp as Sine;", "Sine"));
        assert!(!imports_variant("use shapes::*;", "Sine"));
    }

    #[test]
    fn a_name_is_standard_only_if_nothing_else_in_the_file_claims_it() {
        assert_eq!(module_in("use std::{array::from_ref, iter::{from_fn, once}};", "from_fn"), Some("iter"));
        assert_eq!(module_in("use core::cmp::*; impl A { fn min(&self) {} }", "min"), Some("cmp"));
        assert_eq!(module_in("mod a { use std::cmp::min; } fn min(a: f32) {}", "min"), None);
        assert_eq!(module_in("mod a { use std::cmp::min; } use helpers::min;", "min"), None);
        assert_eq!(module_in("// use std::cmp::min;", "min"), None);
    }
}
