//! Code that zehat did not generate.

mod adapter;
mod types;

use std::borrow::Cow;
use std::iter::repeat_n;

use rspirv::spirv::{Capability, Op};
use zehat_compiler::FloatAtomics;
use zehat_ir::limits;
use zehat_level_zero::__private::Interface;

use self::types::Types;
use crate::backend::{DeviceInfo, Parameter};
use crate::runtime::invalid;
use crate::{Error, ErrorKind, Result};

/// A parameter as the module declares it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declared {
    /// What every backend can pass.
    Plain(Parameter),
    /// A struct or a vector of this many bytes, which a launch gives as 64-bit words.
    Words(usize),
}

/// Nothing masks its extra work-items, so it runs whole groups only. Its local memory is given in bytes.
pub(in crate::runtime) struct ForeignProgram {
    pub(in crate::runtime) id: u64,
    pub(in crate::runtime) entry: String,
    pub(super) declared: Vec<Declared>,
    words: Vec<u32>,
    interface: Interface,
}

impl ForeignProgram {
    /// # Safety
    ///
    /// If the words are SPIR-V at all, they are valid.
    pub(super) unsafe fn new(words: Vec<u32>, name: &str) -> Result<Self> {
        let interface = Interface::read(&words)?;
        let types = Types::read(&words);
        let Some(entry) = types.entry(name) else {
            let mut names: Vec<_> = interface.kernels.keys().collect();
            names.sort();
            return Err(invalid(format!("the module has no kernel {name:?}; choose one of {names:?}")));
        };
        let declare = |(number, &ty): (u32, &u32)| {
            types.declared(ty).ok_or_else(|| {
                let message = format!(
                    "parameter {number} of kernel `{name}` is not a pointer, a number, a vector or a struct of those; \
                     launch the kernel with `zehat::level_zero`"
                );
                Error::new(ErrorKind::Unsupported, message)
            })
        };
        let declared: Vec<_> = (1..).zip(entry.parameters).map(declare).collect::<Result<_>>()?;
        // A buffer may need its offset beside it.
        let passed = declared.iter().map(|declared| match *declared {
            Declared::Plain(parameter) => 1 + usize::from(parameter == Parameter::Buffer),
            Declared::Words(bytes) => bytes.div_ceil(8),
        });
        let passed = passed.fold(0, usize::saturating_add);
        if passed > limits::PARAMS && declared.iter().any(|declared| matches!(declared, Declared::Words(_))) {
            let message = format!(
                "the arguments of kernel `{name}` take {passed} words of 8 bytes, over the limit of {}; put some in a \
                 buffer",
                limits::PARAMS
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Self { id: super::next_kernel_id(), entry: name.into(), declared, words, interface })
    }

    /// The group size that the code requires.
    pub(in crate::runtime) fn local(&self) -> Option<[u32; 3]> {
        self.interface.group_sizes.get(&self.entry).copied()
    }

    /// What a backend is given at each launch.
    pub(in crate::runtime) fn parameters(&self) -> Vec<Parameter> {
        let spread = |declared: &Declared| match *declared {
            Declared::Plain(parameter) => repeat_n(parameter, 1),
            Declared::Words(bytes) => repeat_n(Parameter::Scalar(8), bytes.div_ceil(8)),
        };
        self.declared.iter().flat_map(spread).collect()
    }

    /// A module and its entry point that take [`Self::parameters`] on `device`, or why that cannot run it.
    pub(in crate::runtime) fn code_for(&self, device: &DeviceInfo) -> Result<(Cow<'_, [u32]>, String), String> {
        self.require_support(device).map_err(|why| format!("kernel `{}` cannot run, since {why}", self.entry))?;
        let offsets = device.target.explicit_offsets;
        let needs_adapter = |declared: &Declared| match *declared {
            Declared::Plain(parameter) => offsets && parameter == Parameter::Buffer,
            Declared::Words(_) => true,
        };
        if !self.declared.iter().any(needs_adapter) {
            return Ok((Cow::Borrowed(&self.words), self.entry.clone()));
        }
        // Drivers take a function that has the name of an entry point for that entry point.
        let name = format!("{}_through_zehat", self.entry);
        Ok((Cow::Owned(adapter::add(self, &name, offsets)), name))
    }

    /// A driver's compiler can end the process on what its device lacks.
    fn require_support(&self, device: &DeviceInfo) -> Result<(), String> {
        if !device.takes_spirv {
            return Err("it comes as SPIR-V; use the `level-zero` backend, or an OpenCL device that takes that".into());
        }
        let (target, (major, minor)) = (&device.target, self.interface.version);
        let (newest_major, newest_minor) = target.spirv_version;
        if (major, minor) > (newest_major.into(), newest_minor.into()) {
            return Err(format!(
                "it is SPIR-V {major}.{minor}, and the device takes up to {newest_major}.{newest_minor}; target that"
            ));
        }
        let adds = |atomics: FloatAtomics| atomics.global_add || atomics.local_add;
        let compares = |atomics: FloatAtomics| atomics.global_min_max || atomics.local_min_max;
        let optional = [
            (Capability::Float64, target.f64),
            (Capability::Float16, target.f16),
            (Capability::Int64Atomics, target.atomics64),
            (Capability::AtomicFloat32AddEXT, adds(target.f32_atomics)),
            (Capability::AtomicFloat64AddEXT, adds(target.f64_atomics)),
            (Capability::AtomicFloat32MinMaxEXT, compares(target.f32_atomics)),
            (Capability::AtomicFloat64MinMaxEXT, compares(target.f64_atomics)),
        ];
        match optional.into_iter().find(|&(capability, has)| !has && self.interface.declares(capability)) {
            Some((capability, _)) => Err(format!("the device lacks {capability:?}; remove its uses from the module")),
            None => Ok(()),
        }
    }
}

const HEADER_WORDS: usize = 5;

/// The instructions of a module that [`Interface::read`] has taken, each with its first word.
fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first >> 16) as usize)?))
    })
}
