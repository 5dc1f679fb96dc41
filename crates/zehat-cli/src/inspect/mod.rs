//! `zehat inspect`.

mod build;
mod dump;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rspirv::binary::Disassemble;
use serde_json::{Value, json};
use zehat::Device;
use zehat::backend::Format;
use zehat::model::text;

use self::build::Built;
use self::dump::Dump;
use crate::failure::{Failure, Result};
use crate::output::{Output, table};
use crate::{DeviceChoice, describe};

#[derive(Args)]
pub struct Options {
    /// A file that ZEHAT_DUMP wrote, or any model text or SPIR-V module
    file: PathBuf,
    /// What to show [default: the file's own form]
    #[arg(short, long, value_name = "FORM")]
    show: Option<Form>,
    #[command(flatten)]
    choice: DeviceChoice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    /// Model text, as the kernel was written
    Model,
    /// Model text, as it was compiled
    Lowered,
    /// SPIR-V assembly
    Spirv,
    /// OpenCL C
    OpenclC,
    /// The bounds checks that remain
    Checks,
    /// Only what the device's compiler made of it
    Summary,
}

pub fn run(options: &Options, output: &Output) -> Result {
    let (dump, own_form) = Dump::read(&options.file)?;
    let form = options.show.unwrap_or(own_form);
    let accelerator = options.choice.builder().build()?;
    let device = accelerator.device();

    // The code comes first, since it is wanted most when the build fails.
    let code = show(&dump, form, device)?;
    output.text(&code);
    output.field("form", form.to_possible_value().map(|value| value.get_name().to_owned()));
    output.field("code", code);
    output.field("device", describe::to_json(device));

    let built = build::on(device, &dump)?;
    let mut summary: String = built.iter().map(|built| summary(built, device)).collect();
    if built.is_empty() {
        summary = format!("{} has no compiler for this; name a GPU with --device\n", device.id());
    }
    // As comments, so that the whole output is still valid code.
    let comment = match form {
        Form::Summary | Form::Checks => "",
        Form::Spirv => "; ",
        _ => "// ",
    };
    output.text(if form == Form::Summary { "" } else { "\n" });
    summary.lines().for_each(|line| output.line(format_args!("{comment}{line}")));
    output.field("kernels", built.iter().map(to_json).collect::<Value>());
    Ok(())
}

/// What was dumped if there is such a file, and otherwise what zehat would make for `device`.
fn show(dump: &Dump, form: Form, device: &Device) -> Result<String> {
    let generated = |format| build::generate(dump, device, format).map(|(_, output)| output.code);
    let code = match (form, dump.file(form)) {
        (Form::Summary, _) => Vec::new(),
        (_, Some(dumped)) => dumped.to_vec(),
        (Form::Spirv, None) => generated(Format::SpirV)?,
        (Form::OpenclC, None) => generated(Format::OpenClC)?,
        (Form::Lowered, None) => text::print(&build::lower(dump, device)?.kernel).into(),
        (Form::Checks, None) => build::lower(dump, device)?.remaining_checks().into(),
        (Form::Model, None) => return Err(dump.lacks_model()),
    };
    let text = match form {
        Form::Spirv => rspirv::dr::load_bytes(code).map(|module| module.disassemble()).map_err(|error| {
            Failure::usage(format_args!("{} is not SPIR-V that can be read: {error}", dump.path(form).display()))
        })?,
        Form::Checks if code.is_empty() => "No check remains.".into(),
        _ => String::from_utf8_lossy(&code).into_owned(),
    };
    Ok(text.trim_start_matches('\u{feff}').lines().map(|line| format!("{line}\n")).collect())
}

fn summary(Built { name, statistics, max_group_size }: &Built, device: &Device) -> String {
    let bytes = |bytes: Option<u64>| bytes.map(|bytes| format!("{bytes} bytes"));
    let rows = [
        ("SIMD width", statistics.simd_width.map(|width| width.to_string())),
        ("spills", bytes(statistics.spill_bytes)),
        ("local memory", bytes(statistics.local_bytes)),
        ("private memory", bytes(statistics.private_bytes)),
        ("largest group", Some(max_group_size.to_string())),
    ];
    format!("{name} on {device}\n{}", table(&rows.map(|(name, value)| (name, value.unwrap_or("not reported".into())))))
}

fn to_json(Built { name, statistics, max_group_size }: &Built) -> Value {
    json!({
        "name": name,
        "simd_width": statistics.simd_width,
        "spill_bytes": statistics.spill_bytes,
        "local_bytes": statistics.local_bytes,
        "private_bytes": statistics.private_bytes,
        "max_group_size": max_group_size,
    })
}
