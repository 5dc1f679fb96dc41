//! The module that `zehat::import!` includes.

use quote::{format_ident, quote};

use crate::Texts;
use crate::nested::Package;
use crate::source::{Function, Source};

pub fn write_module(package: &Package, source: &Source, texts: &Texts, cfgs: &[String]) -> Result<(), String> {
    let (folder, mut functions) = (package.out.join(&source.name), Vec::new());
    for (name, text) in texts {
        let path = folder.join(format!("{name}.zehat"));
        crate::write(&path, text)?;
        let path = path.display().to_string();
        for Function { signature, cfgs, .. } in source.functions.iter().filter(|function| function.name == *name) {
            functions.push(quote!(#(#cfgs)* #signature { ::core::include_str!(#path) }));
        }
    }
    functions.dedup_by_key(|function| function.to_string());
    let (zehat, structs) = (format_ident!("{}", package.name_of_zehat()), &source.structs);
    let checks = source.settings.checks(cfgs);
    let items = quote!(#checks ::#zehat::__private::imported! { #(#structs)* #(#functions)* });
    crate::write(&folder.with_extension("rs"), &source.module_with(&items.to_string()))
}
