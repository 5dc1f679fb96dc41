//! With the `bindgen` feature, generates the Level Zero bindings into `OUT_DIR`, where `tests/bindings.rs` compares
//! them with the copy in `crates/level-zero-sys`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bindgen")]
    if let Err(error) = bindings::generate() {
        println!("cargo::error=cannot generate the Level Zero bindings: {error}");
    }
}

#[cfg(feature = "bindgen")]
mod bindings {
    use bindgen::callbacks::{DeriveInfo, ItemInfo, ParseCallbacks, TypeKind};
    use bindgen::{Builder, CodegenConfig, EnumVariation, Formatter, RustEdition, RustTarget};
    use std::error::Error;
    use std::fmt::Write;
    use std::path::{Path, PathBuf};

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    const HEADER: &str =
        "// Generated from Intel's Level Zero headers (MIT) by the `bindgen` feature of zehat. Do not edit.\n\n";

    /// The core functions added after API 1.3. The headers do not record this.
    const NEWER_THAN_1_3: &[&str] = &[
        "zeCommandListGetContextHandle",
        "zeCommandListGetDeviceHandle",
        "zeCommandListGetOrdinal",
        "zeCommandListHostSynchronize",
        "zeCommandListImmediateGetIndex",
        "zeCommandListIsImmediate",
        "zeCommandQueueGetIndex",
        "zeCommandQueueGetOrdinal",
        "zeDeviceGetRootDevice",
        "zeDriverGetLastErrorDescription",
        "zeEventGetEventPool",
        "zeEventGetSignalScope",
        "zeEventGetWaitScope",
        "zeEventPoolGetContextHandle",
        "zeEventPoolGetFlags",
        "zeEventPoolPutIpcHandle",
        "zeInitDrivers",
        "zeMemGetPitchFor2dImage",
        "zeMemPutIpcHandle",
    ];

    pub fn generate() -> Result<()> {
        println!("cargo::rerun-if-changed=vendor-headers");
        if !Path::new("vendor-headers/level_zero/ze_api.h").exists() {
            return Err("the headers are missing; run vendor-headers/unpack".into());
        }
        let types = builder("ze_api")?
            .with_codegen_config(CodegenConfig::TYPES | CodegenConfig::VARS)
            // The tracing layer's callbacks are no part of the core API. Those of ray tracing (`ze_rtas_`) are.
            .blocklist_type("_?ze_[a-qs-z].*_params_t|ze_pfn.*Cb_t|_?ze_(.*_)?callbacks_t")
            .generate()?
            .to_string();
        let functions = builder("ze_api")?.with_codegen_config(CodegenConfig::FUNCTIONS).generate()?.to_string();
        let ddi = builder("ze_ddi")?.with_codegen_config(CodegenConfig::TYPES).generate()?.to_string();

        let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
        std::fs::write(out.join("types.rs"), format!("{HEADER}{types}{}", result_names(&types)?))?;
        std::fs::write(out.join("functions.rs"), format!("{HEADER}{}", function_table(&functions)?))?;
        std::fs::write(out.join("ddi.rs"), format!("{HEADER}{ddi}"))?;
        Ok(())
    }

    fn builder(header: &str) -> Result<Builder> {
        Ok(Builder::default()
            .header("vendor-headers/wrapper.h")
            .clang_args(["-Ivendor-headers", "-ffreestanding", "--target=x86_64-unknown-linux-gnu"])
            .allowlist_file(format!(".*/{header}\\.h"))
            .allowlist_recursively(false)
            .rust_target(RustTarget::stable(85, 0).map_err(|error| error.to_string())?)
            .rust_edition(RustEdition::Edition2024)
            .default_enum_style(EnumVariation::NewType { is_bitfield: false, is_global: false })
            .parse_callbacks(Box::new(Style))
            .use_core()
            .derive_debug(false)
            .derive_default(true)
            .generate_comments(false)
            .layout_tests(false)
            .disable_header_comment()
            .formatter(Formatter::Prettyplease))
    }

    #[derive(Debug)]
    struct Style;

    impl ParseCallbacks for Style {
        /// Folds `typedef struct _x {..} x` into one item. A handle keeps its tag, as `x` is a pointer to `_x`.
        fn item_name(&self, item: ItemInfo) -> Option<String> {
            (item.name.starts_with("_ze_") && !item.name.ends_with("_handle_t")).then(|| item.name[1..].to_owned())
        }

        fn add_derives(&self, info: &DeriveInfo) -> Vec<String> {
            if info.kind == TypeKind::Enum { vec!["Debug".into()] } else { Vec::new() }
        }
    }

    fn result_names(types: &str) -> Result<String> {
        let mut out = String::from("result_names! {\n");
        for name in types.lines().filter_map(|line| line.trim().strip_prefix("pub const ")?.split(':').next()) {
            if name.starts_with("ZE_RESULT_") && !name.ends_with("FORCE_UINT32") {
                writeln!(out, "    {name}")?;
            }
        }
        Ok(out + "}\n")
    }

    /// Rewrites bindgen's `extern` declarations as the input of `function_table!`. bindgen's own dynamic loading
    /// would panic on a missing symbol.
    fn function_table(declarations: &str) -> Result<String> {
        let (mut required, mut optional) = (String::new(), String::new());
        for declaration in declarations.split("pub fn ").skip(1) {
            let (name, rest) = declaration.split_once('(').ok_or("a function has no parameter list")?;
            let (parameters, _) = rest.split_once(") -> ze_result_t;").ok_or("a function returns no result code")?;
            let parameters = parameters.split_whitespace().collect::<Vec<_>>().join(" ");
            let is_optional = name.ends_with("Ext") || name.ends_with("Exp") || NEWER_THAN_1_3.contains(&name);
            let list = if is_optional { &mut optional } else { &mut required };
            writeln!(list, "        {name}({});", parameters.trim_end_matches(','))?;
        }
        Ok(format!("function_table! {{\n    required {{\n{required}    }}\n    optional {{\n{optional}    }}\n}}\n"))
    }
}
