//! `zehat devices`.

use clap::Args;
use serde_json::{Value, json};
use zehat::{Accelerator, Device};

use crate::describe;
use crate::failure::{Failure, Result};
use crate::output::Output;

#[derive(Args)]
pub struct Options {
    /// List only this backend, and fail if it has no device
    backend: Option<String>,
}

pub fn run(options: &Options, output: &Output) -> Result {
    let mut backends = zehat::backends()?;
    if let Some(wanted) = &options.backend {
        let names = backends.iter().map(|backend| backend.name()).collect::<Vec<_>>().join(", ");
        backends.retain(|backend| backend.name().eq_ignore_ascii_case(wanted.trim()));
        let [backend] = &backends[..] else {
            return Err(Failure::usage(format_args!("no backend is named {wanted:?}; choose one of {names}")));
        };
        backend.devices().map_err(Clone::clone)?;
    }

    let mut listed = Vec::new();
    for backend in &backends {
        let devices = backend.devices().unwrap_or_default();
        let problem = backend.devices().err().map(ToString::to_string);
        for device in devices {
            output.line(format_args!("{}\n{}", describe::heading(device), describe::details(device)));
        }
        if let Some(problem) = &problem {
            output.line(format_args!("{}  no device\n  {}\n", backend.name(), problem.replace(". ", ".\n  ")));
        }
        let devices: Value = devices.iter().map(describe::to_json).collect();
        listed.push(json!({ "name": backend.name(), "devices": devices, "problem": problem }));
    }
    output.field("backends", listed);

    if options.backend.is_none() {
        let accelerator = Accelerator::new();
        let chosen: Option<&Device> = accelerator.as_ref().ok().map(Accelerator::device);
        output.field("default", chosen.map(Device::id));
        output.line(format_args!("Programs use {} by default.", accelerator?.device().id()));
    }
    Ok(())
}
