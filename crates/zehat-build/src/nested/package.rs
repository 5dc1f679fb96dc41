//! The package whose build script is running.

use std::env;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item};

pub struct Package {
    pub folder: PathBuf,
    /// The root of its workspace, which may be its own folder.
    pub workspace: PathBuf,
    /// Where everything generated goes.
    pub out: PathBuf,
    pub target: String,
    /// Those that are enabled.
    pub features: Vec<String>,
    pub manifest: DocumentMut,
    pub workspace_manifest: DocumentMut,
    /// The paths of those two.
    pub manifests: [PathBuf; 2],
    pub lock: Option<PathBuf>,
}

/// A dependency as a manifest declares it.
pub struct Declared<'p> {
    pub key: &'p str,
    /// The `cfg` or the target that it is for, if it is not for all.
    pub platform: Option<&'p str>,
    pub entry: &'p Item,
    /// What it takes from the workspace.
    pub inherited: Option<&'p Item>,
}

impl Declared<'_> {
    pub fn get(&self, field: &str) -> Option<&Item> {
        self.entry.get(field).or_else(|| self.inherited?.get(field))
    }

    pub fn package(&self) -> &str {
        self.get("package").and_then(Item::as_str).unwrap_or(self.key)
    }

    pub fn identifier(&self) -> String {
        self.key.replace('-', "_")
    }
}

pub fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

fn manifest(folder: &Path) -> Result<DocumentMut, String> {
    let path = folder.join("Cargo.toml");
    crate::read(&path)?.parse().map_err(|error| format!("{} does not parse: {error}", path.display()))
}

impl Package {
    pub fn being_built() -> Result<Self, String> {
        let variable = |name| env::var(name).map_err(|_| format!("{name} is not set; call this from `build.rs`"));
        let (folder, out) = (PathBuf::from(variable("CARGO_MANIFEST_DIR")?), PathBuf::from(variable("OUT_DIR")?));
        if variable("CARGO_CFG_TARGET_POINTER_WIDTH")? != "64" || variable("CARGO_CFG_TARGET_ENDIAN")? != "little" {
            return Err("kernels are little-endian and have a 64-bit `usize`; build for such a target".to_owned());
        }
        let own = manifest(&folder)?;
        let named =
            own.get("package").and_then(|package| package.get("workspace")?.as_str()).map(|path| folder.join(path));
        let is_root = |folder: &&Path| manifest(folder).is_ok_and(|manifest| manifest.contains_key("workspace"));
        let workspace = named.unwrap_or_else(|| folder.ancestors().find(is_root).unwrap_or(&folder).to_owned());

        // A dependency is built with the lock file of the workspace that uses it, which is most often above the output.
        let entry = format!("name = {:?}", variable("CARGO_PKG_NAME")?);
        let locks = out.ancestors().chain([&*folder, &*workspace]).map(|folder| folder.join("Cargo.lock"));
        let lock = { locks }.find(|lock| crate::read(lock).is_ok_and(|text| text.contains(&entry)));
        Ok(Self {
            lock,
            out: out.join("zehat"),
            target: variable("TARGET")?,
            features: variable("CARGO_CFG_FEATURE")
                .unwrap_or_default()
                .split_terminator(',')
                .map(str::to_owned)
                .collect(),
            manifest: own,
            workspace_manifest: manifest(&workspace)?,
            manifests: [folder.join("Cargo.toml"), workspace.join("Cargo.toml")],
            folder,
            workspace,
        })
    }

    /// An entry of one of the workspace's tables.
    fn shared(&self, table: &str, key: &str) -> Option<&Item> {
        self.workspace_manifest.get("workspace")?.get(table)?.get(key)
    }

    /// A field of `[package]`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.manifest.get("package")?.get(name)?.as_str().or_else(|| self.shared("package", name)?.as_str())
    }

    pub fn dependencies(&self) -> impl Iterator<Item = Declared<'_>> {
        let platforms = entries(self.manifest.get("target")).map(|(platform, tables)| (Some(platform), tables));
        [(None, self.manifest.as_item())].into_iter().chain(platforms).flat_map(move |(platform, tables)| {
            entries(tables.get("dependencies")).map(move |(key, entry)| Declared {
                key,
                platform,
                entry,
                inherited: entry.get("workspace").and(self.shared("dependencies", key)),
            })
        })
    }

    pub fn name_of_zehat(&self) -> String {
        self.dependencies().find(|it| it.package() == "zehat").map_or_else(|| "zehat".to_owned(), |it| it.identifier())
    }
}
