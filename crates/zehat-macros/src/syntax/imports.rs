//! Guesses from the file's text whether a bare name is a standard function. The witness makes rustc confirm it.

use syn::Ident;

use super::names::{STANDARD_FUNCTIONS, is_capitalised, listed};

/// The module that a `use` takes this function from.
pub(super) fn standard_module(function: &Ident) -> Option<&'static str> {
    let name = function.to_string();
    if !STANDARD_FUNCTIONS.iter().any(|(_, names)| listed(names, &name)) || !proc_macro::is_available() {
        return None;
    }
    module_in(&std::fs::read_to_string(function.span().unwrap().local_file()?).ok()?, &name)
}

/// Nothing, if the file also declares a function of the name or imports one from elsewhere.
fn module_in(source: &str, name: &str) -> Option<&'static str> {
    let code = Vec::from_iter(source.lines().filter_map(|line| line.split("//").next())).join("\n");
    let mut found = None;
    for statement in code.split(';') {
        let is_apart = |mark: char| !mark.is_alphanumeric() && !"_*".contains(mark);
        let words = Vec::from_iter(statement.split(is_apart).filter(|word| !word.is_empty()));
        let is_free = |rest: &[&str]| !rest.iter().take(3).any(|word| *word == "self");
        if (0..words.len()).any(|at| words[at..].starts_with(&["fn", name]) && is_free(&words[at + 2..])) {
            return None;
        }
        let Some(start) = words.iter().rposition(|word| *word == "use") else { continue };
        let path = &words[start + 1..];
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
    use super::module_in;

    #[test]
    fn a_name_is_standard_only_if_nothing_else_in_the_file_claims_it() {
        assert_eq!(module_in("use std::{array::from_ref, iter::{from_fn, once}};", "from_fn"), Some("iter"));
        assert_eq!(module_in("use core::cmp::*; impl A { fn min(&self) {} }", "min"), Some("cmp"));
        assert_eq!(module_in("mod a { use std::cmp::min; } fn min(a: f32) {}", "min"), None);
        assert_eq!(module_in("mod a { use std::cmp::min; } use helpers::min;", "min"), None);
        assert_eq!(module_in("// use std::cmp::min;", "min"), None);
    }
}
