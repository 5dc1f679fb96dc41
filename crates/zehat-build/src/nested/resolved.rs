//! The features that cargo has given each dependency, which others in the build may have added to.

use std::collections::{BTreeMap, BTreeSet};

use super::Package;

/// Each package, by what `cargo tree` calls it: `name v1.2.3`, and its source unless that is the default registry.
#[derive(Default)]
pub struct Resolved {
    root: String,
    packages: BTreeMap<String, Node>,
}

#[derive(Default)]
struct Node {
    features: Vec<String>,
    dependencies: BTreeSet<String>,
}

impl Resolved {
    /// It is empty if cargo cannot tell without a change to the package's own lock file, as for a published crate.
    pub fn of(package: &Package) -> Self {
        let mut command = super::cargo(package, "tree", &package.folder);
        command.args([
            "--frozen",
            "--color=never",
            "--edges=normal,no-proc-macro",
            "--prefix=depth",
            "--format= {f} {p}",
        ]);
        command.args(["--no-default-features", "--features", &package.features.join(",")]);
        command.args([
            "--package",
            &format!("{}@{}", package.field("name").unwrap_or(""), package.field("version").unwrap_or("0.0.0")),
        ]);
        command
            .output()
            .map_or_else(|_| Self::default(), |output| Self::parse(&String::from_utf8_lossy(&output.stdout)))
    }

    fn parse(tree: &str) -> Self {
        let (mut resolved, mut path) = (Self::default(), Vec::<String>::new());
        for line in tree.lines() {
            let mut words = line.trim_end_matches(" (*)").splitn(3, ' ');
            let (Some(Ok(depth)), Some(features), Some(id)) =
                (words.next().map(str::parse), words.next(), words.next())
            else {
                continue;
            };
            path.truncate(depth);
            match path.last() {
                Some(user) => _ = resolved.packages.entry(user.clone()).or_default().dependencies.insert(id.to_owned()),
                None => resolved.root = id.to_owned(),
            }
            resolved.packages.entry(id.to_owned()).or_default().features =
                features.split_terminator(',').map(str::to_owned).collect();
            path.push(id.to_owned());
        }
        resolved
    }

    /// The package's own dependency of this name, unless it has two.
    pub fn direct(&self, name: &str) -> Option<&str> {
        let mut found =
            self.packages.get(&self.root)?.dependencies.iter().filter(|id| id.split(' ').next() == Some(name));
        found.next().filter(|_| found.next().is_none()).map(String::as_str)
    }

    pub fn features(&self, id: &str) -> &[String] {
        self.packages.get(id).map_or(&[], |node| &node.features)
    }

    /// All that these depend on, at any depth, and that is not among them.
    pub fn below<'r>(&'r self, roots: &[&'r str]) -> BTreeSet<&'r str> {
        let (mut found, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(id) = pending.pop() {
            let dependencies =
                self.packages.get(id).into_iter().flat_map(|node| &node.dependencies).map(String::as_str);
            pending.extend(dependencies.filter(|id| !roots.contains(id) && found.insert(*id)));
        }
        found
    }
}
