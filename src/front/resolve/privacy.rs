//! Where a struct's fields are visible. Rust passes over a private one for that of what the struct dereferences to.

#[derive(Debug)]
pub struct Privacy {
    /// Where the struct is declared.
    pub module: &'static str,
    /// Each field that is not `pub`, with the path in its visibility.
    pub fields: &'static [(&'static str, &'static [&'static str])],
}

impl Privacy {
    pub(crate) const PUBLIC: Self = Self { module: "", fields: &[] };

    pub(crate) fn hides(&self, field: &str, from: &str) -> bool {
        let restricted = self.fields.iter().find(|(name, _)| *name == field && from != self.module);
        restricted.is_some_and(|(_, path)| {
            let mut scope = Vec::from_iter(self.module.split("::"));
            for segment in *path {
                match *segment {
                    "self" => {}
                    "super" => scope.truncate(scope.len() - 1),
                    "crate" | "$crate" => scope.truncate(1),
                    name => scope.push(name),
                }
            }
            !from.split("::").take(scope.len()).eq(scope)
        })
    }
}
