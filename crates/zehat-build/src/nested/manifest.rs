//! The manifest of the nested build: those of the package's dependencies that the file names.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use toml_edit::Item;

use super::package::{Declared, Package, entries};
use super::resolved::Resolved;
use crate::source::Source;

/// Whole-program optimisation closes the module. Debug information gives refusals and faults their lines.
const PROFILE: &str = r#"
[profile.import]
inherits = "release"
opt-level = 3
lto = "fat"
codegen-units = 1
panic = "abort"
debug = "limited"
split-debuginfo = "off"
strip = false
debug-assertions = false
overflow-checks = false
incremental = false
"#;

/// The fields of a dependency, as TOML.
type Fields = BTreeMap<String, String>;

/// `extra` has features of the form `dependency/feature`.
pub fn text(package: &Package, source: &Source, extra: &[String]) -> Result<String, String> {
    let (name, edition) = (&source.name, package.field("edition").unwrap_or("2015"));
    let mut text =
        format!("[package]\nname = \"imported_{name}\"\nedition = \"{edition}\"\nresolver = \"2\"\n\n[workspace]\n\n");
    text += "[lib]\npath = \"lib.rs\"\ncrate-type = [\"staticlib\"]\n";
    text += PROFILE;
    let own = Vec::from_iter(package.features.iter().filter(|feature| *feature != "default"));
    let _ = writeln!(text, "\n[features]\ndefault = {own:?}");
    own.iter().for_each(|feature| _ = writeln!(text, "{feature:?} = []"));

    // What the package's own features turn on.
    let lists =
        entries(package.manifest.get("features")).filter(|(name, _)| package.features.iter().any(|it| it == name));
    let turned_on =
        Vec::from_iter(lists.flat_map(|(_, list)| strings(Some(list))).chain(package.features.iter().cloned()));
    let is_active = |it: &Declared<'_>| {
        let names_it = |entry: &String| entry.trim_start_matches("dep:").split('/').next() == Some(it.key);
        it.get("optional").and_then(Item::as_bool) != Some(true) || turned_on.iter().any(names_it)
    };
    let wanted = |owner: &str| {
        let all = turned_on.iter().chain(extra).filter_map(|entry| entry.split_once('/'));
        Vec::from_iter(all.filter(|(of, _)| of.trim_end_matches('?') == owner).map(|(_, feature)| feature.to_owned()))
    };

    let (resolved, mut direct, mut owners) = (Resolved::of(package), Vec::new(), Vec::new());
    let is_used =
        |it: &Declared<'_>| source.words.contains(&it.identifier()) && it.package() != "zehat" && is_active(it);
    for declared in package.dependencies().filter(is_used) {
        let mut fields = declared.inherited.map(|it| fields(it, &package.workspace)).unwrap_or_default();
        fields.extend(self::fields(declared.entry, &package.folder));
        let id = resolved.direct(declared.package());
        let mut features = wanted(declared.key);
        features.extend(
            [Some(declared.entry), declared.inherited].into_iter().flatten().flat_map(|it| strings(it.get("features"))),
        );
        features.extend_from_slice(id.map_or(&[], |id| resolved.features(id)));
        fields.insert("features".to_owned(), format!("{features:?}"));
        let platform = declared.platform.map(|platform| format!("target.{platform:?}.")).unwrap_or_default();
        table(&mut text, &format!("{platform}dependencies.{:?}", declared.key), &fields);
        direct.extend(id);
        owners.push(declared.key);
    }

    // An indirect dependency gets its features by being a direct one too.
    for (position, id) in resolved.below(&direct).into_iter().enumerate() {
        let [name, version] = id.split(' ').collect::<Vec<_>>()[..] else { continue };
        let features = [resolved.features(id), &wanted(name)].concat();
        let version = format!("={}", version.trim_start_matches('v').split('+').next().unwrap_or(""));
        let _ = writeln!(text, "\n[dependencies.indirect_{position}]\npackage = {name:?}\nversion = {version:?}");
        let _ = writeln!(text, "default-features = false\nfeatures = {features:?}");
        owners.push(name);
    }
    if let Some(stray) = extra.iter().find(|it| it.split_once('/').is_none_or(|(owner, _)| !owners.contains(&owner))) {
        return Err(format!(
            "the feature `{stray}` is of no crate that the file uses; write it as `dependency/feature`"
        ));
    }

    for (registry, patches) in entries(package.workspace_manifest.get("patch")) {
        for (key, patch) in entries(Some(patches)) {
            table(&mut text, &format!("patch.{registry:?}.{key:?}"), &fields(patch, &package.workspace));
        }
    }
    Ok(text)
}

fn strings(list: Option<&Item>) -> Vec<String> {
    list.and_then(Item::as_array).into_iter().flatten().filter_map(|it| Some(it.as_str()?.to_owned())).collect()
}

/// Those that tell where it comes from, and whether it has its default features. A path in it starts at `folder`.
fn fields(entry: &Item, folder: &Path) -> Fields {
    let field = |(key, value): (&str, &Item)| {
        let value = match key {
            "workspace" | "optional" | "public" => None,
            "path" => Some(format!("{:?}", folder.join(value.as_str()?))),
            _ => value.as_str().map(|text| format!("{text:?}")).or_else(|| Some(value.as_bool()?.to_string())),
        };
        Some((key.to_owned(), value?))
    };
    entries(Some(entry)).chain(entry.is_str().then_some(("version", entry))).filter_map(field).collect()
}

fn table(text: &mut String, name: &str, fields: &Fields) {
    let _ = writeln!(text, "\n[{name}]");
    fields.iter().for_each(|(key, value)| _ = writeln!(text, "{key} = {value}"));
}
