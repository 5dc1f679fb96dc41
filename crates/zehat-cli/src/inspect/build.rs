//! Gives a dumped kernel to a device's compiler. Nothing is run.

use zehat::Device;
use zehat::backend::{self, Format, KernelStatistics, Parameter, Program};
use zehat::codegen::{Output, opencl_c, spirv};
use zehat::level_zero::{self as ze, BuildOptions, Context, Module};
use zehat::model::passes::{Lowered, Plan, Refusal, Variant};
use zehat::model::{ParamKind, Storage, Target, Verified};

use super::Form;
use super::dump::Dump;
use crate::failure::{Failure, Result};

pub struct Built {
    pub name: String,
    pub statistics: KernelStatistics,
    pub max_group_size: u32,
}

/// The kernel as written, with all its checks, since no launch is known that could prove them.
pub fn lower(dump: &Dump, device: &Device) -> Result<Lowered> {
    lower_for(dump, &device.lowering_target())
}

fn lower_for(dump: &Dump, target: &Target) -> Result<Lowered> {
    let plan = Plan::new(dump.model(Form::Model)?.ok_or_else(|| dump.lacks_model())?);
    let lowered = plan.require_uniform().and_then(|()| plan.lower(&Variant::default(), target));
    lowered.map_err(|(Refusal::Unsupported(why) | Refusal::Invalid(why))| Failure::failed(why))
}

/// The variant that was dumped, unless it was lowered for features that `device` lacks.
pub fn generate(dump: &Dump, device: &Device, format: Format) -> Result<(Verified, Output)> {
    let generate = if format == Format::SpirV { spirv::generate } else { opencl_c::generate };
    let target = &Target { spirv_version: device.spirv_version().max((1, 2)), ..device.lowering_target() };
    if let Some(kernel) = dump.model(Form::Lowered)? {
        match generate(&kernel, target) {
            Ok(output) => return Ok((kernel, output)),
            Err(error) => {
                log::warn!("the dumped variant does not suit {device} ({error}); using one with all its checks")
            }
        }
    }
    let kernel = lower_for(dump, target)?.kernel;
    let output = generate(&kernel, target).map_err(Failure::failed)?;
    Ok((kernel, output))
}

/// Nothing, if the device has no compiler for any of the files.
pub fn on(device: &Device, dump: &Dump) -> Result<Vec<Built>> {
    let has_model = dump.file(Form::Model).or(dump.file(Form::Lowered)).is_some();
    match (device.format(), dump.file(Form::Spirv)) {
        (Format::SpirV | Format::OpenClC, _) if has_model => Ok(vec![from_model(device, dump)?]),
        (_, Some(module)) if device.backend() == "level-zero" => Ok(from_module(device, module)?),
        _ => Ok(Vec::new()),
    }
}

fn from_model(device: &Device, dump: &Dump) -> Result<Built> {
    let (kernel, Output { code, entry }) = generate(dump, device, device.format())?;
    let parameter = |kind| match kind {
        ParamKind::Scalar { ty, .. } => Parameter::Scalar(ty.bytes() as u8),
        ParamKind::Memory(memory) if matches!(kernel.memories[memory].storage, Storage::Buffer { .. }) => {
            Parameter::Buffer
        }
        ParamKind::Memory(_) => Parameter::Local,
    };
    let parameters: Vec<_> = kernel.params.iter().map(|(_, param)| parameter(param.kind)).collect();
    // SAFETY: the code has just been generated for this device, from a kernel with these parameters.
    let program = unsafe { Program::new(device.format(), &code, &entry, &parameters) }
        .with_fast_math(kernel.attributes.fast_math)
        .with_large_registers(kernel.attributes.large_registers && device.has_large_registers());
    let compiled = backend::named(device.backend())?.open(device.index())?.compile(&program)?;
    Ok(Built { name: entry, statistics: compiled.statistics(), max_group_size: compiled.max_group_size() })
}

fn from_module(device: &Device, module: &[u8]) -> zehat::Result<Vec<Built>> {
    let words: Vec<_> = module.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let context = Context::new(&ze::Device::all()?[device.index()])?;
    // SAFETY: the user vouches for the module by naming it, as for the input of any compiler.
    let module = unsafe { Module::from_spirv(&context, &words, &BuildOptions::new().rounded_divide_sqrt()) }?;
    let describe = |name: String| {
        let kernel = module.kernel(&name)?;
        let properties = kernel.properties();
        Ok(Built { name, statistics: properties.into(), max_group_size: properties.max_group_size() })
    };
    module.kernel_names()?.into_iter().map(describe).collect()
}
