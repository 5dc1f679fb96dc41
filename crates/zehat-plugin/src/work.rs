//! A host's command, checked and in the driver's terms.

use std::sync::Arc;

use zehat::backend::plugin::abi::*;
use zehat::backend::{
    Argument, Command, CompiledKernel, DeviceInfo, Dispatch, KernelHandle, MemoryKind, Parameter, Span,
};
use zehat::hosted::HostedKernel;

use crate::boundary::{self, Outcome, failure, invalid};
use crate::device::Memory;
use crate::kernel::Kernel;
use crate::objects::Objects;

/// The arguments of a launch are kept apart, so that their room is reused.
pub enum Work {
    Plain(Plain),
    Text { kernel: Arc<HostedKernel>, global_size: [u64; 3], group_size: [u32; 3] },
}

/// What goes to the driver as it is.
pub enum Plain {
    Launch { kernel: KernelHandle, group_size: [u32; 3], group_count: [u32; 3] },
    Copy { from: Span, to: Span },
    Fill { to: Span, pattern: [u8; 16], len: usize },
}

impl Plain {
    #[inline]
    pub fn command<'a>(&'a self, arguments: &'a [Argument]) -> Command<'a> {
        match *self {
            Self::Launch { kernel, group_size, group_count } => {
                Command::Launch(Dispatch::new(kernel, arguments, group_size, group_count))
            }
            Self::Copy { from, to } => Command::Copy { from, to },
            Self::Fill { to, ref pattern, len } => Command::Fill { to, pattern: &pattern[..len] },
        }
    }
}

/// Looks up the handles of commands for one device.
pub struct Resolver<'a> {
    pub objects: &'a Objects,
    pub device: zehat_device_t,
    pub info: &'a DeviceInfo,
    /// If there is one, it gets the handle of each allocation that is used.
    pub used: Option<&'a mut Vec<zehat_memory_t>>,
}

impl Resolver<'_> {
    /// # Safety
    /// The host vouches for the pointers in `command`.
    #[inline]
    pub unsafe fn resolve(&mut self, command: &zehat_command_t, arguments: &mut Vec<Argument>) -> Outcome<Work> {
        let description = command.description;
        // SAFETY: passed on to the caller.
        unsafe {
            match command.kind {
                ZEHAT_COMMAND_LAUNCH => self.launch(&boundary::read(description.cast(), "launch")?, arguments),
                ZEHAT_COMMAND_COPY => self.copy(&boundary::read(description.cast(), "copy")?).map(Work::Plain),
                ZEHAT_COMMAND_FILL => self.fill(&boundary::read(description.cast(), "fill")?).map(Work::Plain),
                kind => Err(invalid(format!("{kind} is no kind of command; give a ZEHAT_COMMAND_*"))),
            }
        }
    }

    #[inline]
    fn span(&mut self, handle: zehat_memory_t, offset: u64, bytes: u64) -> Outcome<Span> {
        let memory: &Memory = self.objects.get(self.device, handle)?;
        if offset.checked_add(bytes).is_none_or(|end| end > memory.bytes) {
            let size = memory.bytes;
            return Err(invalid(format!("{bytes} bytes at {offset} leave an allocation of {size}; stay within it")));
        }
        if let Some(used) = &mut self.used {
            used.push(handle);
        }
        Ok(Span::new(memory.handle, offset as usize, bytes as usize))
    }

    fn copy(&mut self, copy: &zehat_copy_t) -> Outcome<Plain> {
        let from = self.span(copy.from, copy.from_offset, copy.bytes)?;
        let to = self.span(copy.to, copy.to_offset, copy.bytes)?;
        if copy.bytes == 0 || from.overlaps(&to) {
            return Err(invalid("a copy is empty or overlaps itself; copy some bytes to another place"));
        }
        Ok(Plain::Copy { from, to })
    }

    fn fill(&mut self, fill: &zehat_fill_t) -> Outcome<Plain> {
        let &zehat_fill_t { pattern, pattern_bytes, to, to_offset, bytes, .. } = fill;
        let to = self.span(to, to_offset, bytes)?;
        if !matches!(pattern_bytes, 1 | 2 | 4 | 8 | 16)
            || bytes == 0
            || (to_offset | bytes) % u64::from(pattern_bytes) != 0
        {
            return Err(invalid(format!(
                "a pattern of {pattern_bytes} bytes cannot fill {bytes} bytes at {to_offset}; give 1, 2, 4, 8 or 16 \
                 bytes, and fill whole patterns from a multiple of that"
            )));
        }
        Ok(Plain::Fill { to, pattern, len: pattern_bytes as usize })
    }

    #[inline]
    unsafe fn launch(&mut self, launch: &zehat_launch_t, arguments: &mut Vec<Argument>) -> Outcome<Work> {
        let kernel: &Kernel = self.objects.get(self.device, launch.kernel)?;
        let (given, wanted) = (launch.argument_count, kernel.parameters.len());
        if given as usize != wanted {
            return Err(invalid(format!("the kernel takes {wanted} arguments, not {given}; give one for each")));
        }
        // SAFETY: passed on to the caller of `resolve`.
        let given = unsafe { boundary::items(launch.arguments, given.into(), "arguments") }?;
        arguments.clear();
        for (index, (argument, parameter)) in given.iter().zip(&kernel.parameters).enumerate() {
            arguments.push(match (*parameter, argument.kind) {
                (Parameter::Buffer, ZEHAT_ARGUMENT_BUFFER) => {
                    if kernel.text.as_ref().is_some_and(|text| text.avoids_host_memory(index))
                        && self.objects.get::<Memory>(self.device, argument.value)?.kind == MemoryKind::Host
                    {
                        let text =
                            format!("argument {index} needs atomics, which host memory lacks here; use another kind");
                        return Err(failure(ZEHAT_ERROR_UNSUPPORTED, text));
                    }
                    Argument::Buffer(self.span(argument.value, argument.offset, argument.bytes)?)
                }
                (Parameter::Scalar(bytes), ZEHAT_ARGUMENT_SCALAR) => {
                    Argument::Scalar(argument.value & u64::MAX >> (64 - 8 * bytes))
                }
                (Parameter::Local, ZEHAT_ARGUMENT_LOCAL) => Argument::Local(argument.bytes as usize),
                (parameter, kind) => {
                    let wanted = match parameter {
                        Parameter::Buffer => "BUFFER",
                        Parameter::Local => "LOCAL",
                        _ => "SCALAR",
                    };
                    return Err(invalid(format!("argument {index} has the kind {kind}; give ZEHAT_ARGUMENT_{wanted}")));
                }
            });
        }
        let &zehat_launch_t { global_size, group_size, .. } = launch;
        if let Some(text) = &kernel.text {
            return Ok(Work::Text { kernel: text.clone(), global_size, group_size });
        }
        let sized = given.iter().filter(|it| it.kind == ZEHAT_ARGUMENT_LOCAL).map(|it| it.bytes);
        let declared = kernel.compiled.statistics().local_bytes.unwrap_or(0);
        let (local_bytes, limit) =
            (self.info.launch_local_bytes(sized).saturating_add(declared), self.info.local_memory_bytes());
        if local_bytes > limit {
            return Err(invalid(format!("a group needs {local_bytes} bytes of local memory; use at most {limit}")));
        }
        let group_count = whole_groups(self.info, &kernel.compiled, global_size, group_size)?;
        Ok(Work::Plain(Plain::Launch { kernel: kernel.compiled.handle(), group_size, group_count }))
    }
}

#[inline]
fn whole_groups(info: &DeviceInfo, kernel: &CompiledKernel, global: [u64; 3], group: [u32; 3]) -> Outcome<[u32; 3]> {
    let (sides, most) = (info.max_group_dimensions(), kernel.max_group_size());
    let items = group.iter().fold(1u32, |items, side| items.saturating_mul(*side));
    if items == 0 || items > most || (0..3).any(|axis| group[axis] > sides[axis]) {
        return Err(invalid(format!("a group cannot be {group:?}; give 1 to {most} work-items, within {sides:?}")));
    }
    let (mut counts, limits) = ([0; 3], info.max_group_count());
    for axis in 0..3 {
        let (size, side) = (global[axis], u64::from(group[axis]));
        // Dividing is slow enough to show in a launch.
        let count = if side.is_power_of_two() { size >> side.trailing_zeros() } else { size / side };
        if count == 0 || count * side != size || count > limits[axis].into() {
            return Err(invalid(format!(
                "{global:?} work-items cannot run in groups of {group:?}; give whole groups, from 1 to {limits:?}"
            )));
        }
        counts[axis] = count as u32;
    }
    Ok(counts)
}
