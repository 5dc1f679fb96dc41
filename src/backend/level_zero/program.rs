//! A compiled kernel, from which each list makes a handle of its own.
//!
//! A handle holds its arguments and its private memory. With one per list, a launch takes no lock, and the arguments
//! that one stream left in place are not disturbed by another.

use parking_lot::Mutex;

use crate::backend::{Format, KernelStatistics, Parameter, Program};
use crate::level_zero::{BuildOptions, Context, Kernel, KernelProperties, Module};
use crate::{Error, ErrorKind, Result};

pub(super) struct Compiled {
    /// Its place among the driver's kernels.
    pub index: usize,
    pub module: Module,
    pub max_group_size: u32,
    pub statistics: KernelStatistics,
    /// The size of each scalar parameter, and zero for the others.
    pub scalar_sizes: Box<[u8]>,
    entry: String,
    /// The handle that gave the figures above, until a list takes it.
    spare: Mutex<Option<Kernel>>,
    wide: Mutex<Wide>,
}

/// The build with 64-bit addressing.
enum Wide {
    Built(Module),
    Source(Vec<u32>, BuildOptions),
}

impl Compiled {
    pub(super) fn new(context: &Context, program: &Program<'_>) -> Result<Self> {
        let (words, rest) = program.code().as_chunks();
        if program.format() != Format::SpirV || !rest.is_empty() {
            return Err(Error::new(ErrorKind::InvalidArgument, "Level Zero takes only SPIR-V, in whole 32-bit words"));
        }
        let spirv: Vec<u32> = words.iter().copied().map(u32::from_ne_bytes).collect();
        let mut options = BuildOptions::new();
        if !program.fast_math() {
            options = options.rounded_divide_sqrt();
        }
        if program.large_registers() {
            options = options.large_register_file();
        }
        if program.large_buffers() {
            options = options.large_buffers();
        }
        // SAFETY: a program's code comes from our generator, or from an `unsafe` call that vouches for it.
        let module = unsafe { Module::from_spirv(context, &spirv, &options)? };
        if !module.build_log().is_empty() {
            log::debug!("building {}: {}", program.entry(), module.build_log());
        }
        let kernel = module.kernel(program.entry())?;
        kernel.require_parameters(program.parameters().iter().map(|parameter| match *parameter {
            Parameter::Buffer => zehat_level_zero::__private::Parameter::Memory,
            Parameter::Scalar(size) => zehat_level_zero::__private::Parameter::Value(size.into()),
            Parameter::Local => zehat_level_zero::__private::Parameter::Local,
        }))?;

        let properties = kernel.properties();
        let size = |parameter: &Parameter| if let Parameter::Scalar(size) = *parameter { size } else { 0 };
        Ok(Self {
            index: 0,
            max_group_size: properties.max_group_size(),
            statistics: properties.into(),
            scalar_sizes: program.parameters().iter().map(size).collect(),
            entry: program.entry().into(),
            spare: Mutex::new(Some(kernel)),
            wide: Mutex::new(match program.large_buffers() {
                true => Wide::Built(module.clone()),
                false => Wide::Source(spirv, options.large_buffers()),
            }),
            module,
        })
    }

    #[cold]
    pub(super) fn instantiate(&self, wide: bool) -> Result<Kernel> {
        if !wide {
            let spare = self.spare.lock().take();
            return Ok(spare.map_or_else(|| self.module.kernel(&self.entry), Ok)?);
        }
        let mut wide = self.wide.lock();
        let module = match &*wide {
            Wide::Built(module) => module.clone(),
            // SAFETY: it is the code that has been built once already.
            Wide::Source(spirv, options) => unsafe { Module::from_spirv(self.module.context(), spirv, options)? },
        };
        *wide = Wide::Built(module.clone());
        Ok(module.kernel(&self.entry)?)
    }
}

impl From<&KernelProperties> for KernelStatistics {
    fn from(properties: &KernelProperties) -> Self {
        Self {
            simd_width: Some(properties.simd_width()).filter(|&width| width != 0),
            spill_bytes: Some(properties.spill_memory().into()),
            local_bytes: Some(properties.local_memory().into()),
            private_bytes: Some(properties.private_memory().into()),
        }
    }
}
