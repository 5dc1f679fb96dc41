//! Spells the model's names, which may be any text and need not be unique.

use std::collections::HashMap;

/// Gives each thing a spelling of its own.
#[derive(Default)]
pub(super) struct Namer<'a> {
    uses: HashMap<Option<&'a str>, usize>,
}

impl<'a> Namer<'a> {
    pub fn fresh(&mut self, name: Option<&'a str>) -> String {
        let uses = self.uses.entry(name).or_default();
        *uses += 1;
        match name {
            Some(name) if *uses == 1 => spell(name),
            _ => format!("{}#{uses}", name.map(spell).unwrap_or_default()),
        }
    }
}

pub(super) fn spell(name: &str) -> String {
    let plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !matches!(name, "true" | "false");
    if plain { name.to_owned() } else { quote(name, '`') }
}

pub(super) fn quote(text: &str, mark: char) -> String {
    let mut quoted = String::from(mark);
    for letter in text.chars() {
        match letter {
            _ if letter == mark => quoted.extend(['\\', mark]),
            '"' | '\'' => quoted.push(letter),
            _ => quoted.extend(letter.escape_debug()),
        }
    }
    quoted.push(mark);
    quoted
}
