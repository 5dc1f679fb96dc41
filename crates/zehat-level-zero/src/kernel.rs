//! Kernels and their arguments.

use super::call::Handle;
use super::spirv_interface::Parameter;
use super::{Context, Error, KernelProperties, Memory, Module, Result};
use crate::process::exit_gate::Inside;
use bytemuck::NoUninit;
use level_zero_sys::*;
use std::ffi::{CString, c_void};
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// An entry point of a [`Module`], with its group size and its last arguments.
pub struct Kernel {
    pub(super) object: Arc<KernelObject>,
    name: String,
    properties: KernelProperties,
    parameters: Box<[Parameter]>,
    bound: Box<[Bound]>,
    group_size: Option<[u32; 3]>,
}

pub(super) struct KernelObject {
    module: Module,
    handle: Handle<_ze_kernel_handle_t>,
}

/// What the handle holds for a parameter, so that only changes are sent.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Unknown,
    /// By id, not address: the driver keeps a reference to the allocation that an address had when it was set.
    Memory {
        id: u64,
        offset: usize,
    },
    Scalar(u64),
    Local(usize),
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(Given<'a>);

#[derive(Clone, Copy, Debug)]
enum Given<'a> {
    Memory(&'a Memory, usize),
    Value(&'a [u8]),
    Local(usize),
}

impl<'a> Arg<'a> {
    /// A pointer to the start of `memory`.
    pub fn memory(memory: &'a Memory) -> Self {
        Self::memory_at(memory, 0)
    }

    /// A pointer `offset` bytes into `memory`.
    pub fn memory_at(memory: &'a Memory, offset: usize) -> Self {
        Self(Given::Memory(memory, offset))
    }

    /// A scalar, vector or struct. The driver does not see pointers inside it; see [`Kernel::allow_indirect_access`].
    pub fn value<T: NoUninit>(value: &'a T) -> Self {
        Self(Given::Value(bytemuck::bytes_of(value)))
    }

    /// A pointer to `bytes` of local memory for each group.
    pub fn local(bytes: usize) -> Self {
        Self(Given::Local(bytes))
    }

    pub(super) fn as_memory(&self) -> Option<&'a Memory> {
        if let Given::Memory(memory, _) = self.0 { Some(memory) } else { None }
    }
}

impl Kernel {
    pub(super) fn new(module: &Module, name: &str) -> Result<Self> {
        let context = module.context();
        let c_name = CString::new(name).map_err(|_| Error::invalid("a kernel's name cannot contain NUL"))?;
        let description = tagged!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: c_name.as_ptr());
        let mut handle = null_mut();
        // SAFETY: the module is alive, and the name outlives the call.
        if let Err(error) = unsafe { call!(context, zeKernelCreate(module.as_raw(), &description, &mut handle)) } {
            if error.code() != Some(ze_result_t::ZE_RESULT_ERROR_INVALID_KERNEL_NAME) {
                return Err(error);
            }
            let (kind, names) = (error.kind(), module.kernel_names()?);
            return Err(error.explained(kind, format!("the module has no kernel {name:?}. Choose one of {names:?}")));
        }
        let object = Arc::new(KernelObject { module: module.clone(), handle: Handle(handle) });
        // SAFETY: the kernel is new, so no other thread has it.
        let properties = unsafe { KernelProperties::query(context, handle)? };
        let count = properties.argument_count() as usize;
        let known = module.0.interface.kernels.get(name).filter(|parameters| parameters.len() == count);
        let parameters = known.cloned().unwrap_or_else(|| vec![Parameter::Unchecked; count]).into();
        let bound = vec![Bound::Unknown; count].into();
        Ok(Self { object, name: name.into(), properties, parameters, bound, group_size: None })
    }

    /// The entry point's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the device's compiler made of the kernel.
    pub fn properties(&self) -> &KernelProperties {
        &self.properties
    }

    /// Sets the work-items of each group for later launches. Needed unless the module fixes the size.
    #[inline]
    pub fn set_group_size(&mut self, size: [u32; 3]) -> Result<()> {
        if self.group_size == Some(size) { Ok(()) } else { self.change_group_size(size) }
    }

    fn change_group_size(&mut self, size @ [x, y, z]: [u32; 3]) -> Result<()> {
        // Checked here because Intel's driver stores a size that it refuses, and accepts it the second time.
        let (name, limit) = (&self.name, self.properties.max_group_size());
        let shape = self.context().device().properties().max_group_shape();
        if let Some(required) = self.properties.required_group_size().filter(|&required| required != size) {
            return Err(Error::invalid(format!("kernel {name} needs groups of {required:?}, not {size:?}")));
        }
        let items = u128::from(x) * u128::from(y) * u128::from(z);
        if items == 0 || items > limit.into() || size.iter().zip(shape).any(|(&size, most)| size > most) {
            return Err(Error::invalid(format!(
                "a group of {size:?} does not fit kernel {name}. Use 1 to {limit} work-items, within {shape:?}"
            )));
        }
        self.group_size = None;
        // SAFETY: `&mut self` keeps other threads off the handle.
        unsafe { call!(self.context(), zeKernelSetGroupSize(self.handle(), x, y, z))? };
        self.group_size = Some(size);
        Ok(())
    }

    /// Lets the kernel follow pointers that it finds in memory or in values, to any allocation of its context.
    ///
    /// Launches get slower, and a list keeps alive only the memory that is among the arguments.
    pub fn allow_indirect_access(&mut self) -> Result<()> {
        use ze_kernel_indirect_access_flag_t as Flag;
        let all = Flag::ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST.0
            | Flag::ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE.0
            | Flag::ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED.0;
        // SAFETY: `&mut self` keeps other threads off the handle.
        unsafe { call!(self.context(), zeKernelSetIndirectAccess(self.handle(), all)) }
    }

    /// The handle, valid while the kernel lives. Its arguments and group size may be changed through it until the next
    /// call on this kernel, after which the group size must be set again.
    pub fn as_raw(&mut self) -> ze_kernel_handle_t {
        self.bound.fill(Bound::Unknown);
        self.group_size = None;
        self.handle()
    }

    #[inline]
    pub(super) fn handle(&self) -> ze_kernel_handle_t {
        self.object.handle.0
    }

    #[inline]
    pub(super) fn context(&self) -> &Context {
        self.object.module.context()
    }

    /// Refuses a signature that is not the kernel's, for callers that bind its arguments themselves.
    #[doc(hidden)]
    pub fn require_parameters(&self, given: impl ExactSizeIterator<Item = Parameter>) -> Result<()> {
        let refuse = |why: String| Err(Error::invalid(format!("kernel {} takes {why}", self.name)));
        if given.len() != self.parameters.len() {
            return refuse(format!("{} arguments, not {}", self.parameters.len(), given.len()));
        }
        for (index, (given, &parameter)) in given.zip(&self.parameters).enumerate() {
            if parameter != given && parameter != Parameter::Unchecked {
                return refuse(format!("{parameter} as argument {index}, not {given}"));
            }
        }
        Ok(())
    }

    /// Checks all that can be checked about a launch, and sets it up.
    #[doc(hidden)]
    pub fn prepare(&mut self, groups: [u32; 3], arguments: &[Arg<'_>]) -> Result<()> {
        self.require_parameters(arguments.iter().map(|argument| match argument.0 {
            Given::Memory(..) => Parameter::Memory,
            Given::Value(bytes) => Parameter::Value(bytes.len()),
            Given::Local(_) => Parameter::Local,
        }))?;
        self.check(groups, arguments).map_err(|why| Error::invalid(format!("kernel {} {why}", self.name)))?;
        if let Some(required) = self.properties.required_group_size() {
            self.set_group_size(required)?;
        }
        let inside = self.context().enter()?;
        for (index, argument) in arguments.iter().enumerate() {
            // SAFETY: each argument is of its parameter's kind and size, and the size of a value is its own.
            unsafe {
                match argument.0 {
                    Given::Memory(memory, offset) => self.bind_memory(&inside, index, memory, offset)?,
                    Given::Local(bytes) => self.bind_local(&inside, index, bytes)?,
                    Given::Value(bytes) if bytes.len() <= 8 && self.parameters[index] != Parameter::Unchecked => {
                        let mut bits = [0; 8];
                        bits[..bytes.len()].copy_from_slice(bytes);
                        self.bind_scalar(&inside, index, u64::from_le_bytes(bits), bytes.len())?;
                    }
                    Given::Value(bytes) => {
                        self.bind(&inside, index, Bound::Unknown, bytes.len(), bytes.as_ptr().cast())?
                    }
                }
            }
        }
        Ok(())
    }

    fn check(&self, groups: [u32; 3], arguments: &[Arg<'_>]) -> Result<(), String> {
        let device = self.context().device().properties();
        if self.group_size.or(self.properties.required_group_size()).is_none() {
            return Err("has no group size. Call set_group_size first".into());
        }
        if groups.iter().zip(device.max_group_count()).any(|(&count, most)| count > most) {
            return Err(format!("cannot run {groups:?} groups. Use at most {:?}", device.max_group_count()));
        }
        for (index, argument) in arguments.iter().enumerate() {
            if let Given::Memory(memory, offset) = argument.0 {
                self.check_memory(memory, offset).map_err(|why| format!("cannot take argument {index}: {why}"))?;
            }
        }
        let sized =
            arguments.iter().filter_map(|it| if let Given::Local(bytes) = it.0 { Some(bytes as u64) } else { None });
        let local_memory = launch_local_bytes(sized).saturating_add(self.properties.local_memory().into());
        if local_memory > device.max_local_memory().into() {
            return Err(format!(
                "cannot have {local_memory} bytes of local memory, its arguments' counted in whole KiB. Use at most {}",
                device.max_local_memory()
            ));
        }
        Ok(())
    }

    fn check_memory(&self, memory: &Memory, offset: usize) -> Result<(), &'static str> {
        if memory.context() != self.context() {
            Err("the memory belongs to another context")
        } else if offset >= memory.size() {
            Err("the offset is past the end of the memory")
        } else if memory.is_wide() && !self.object.module.0.large_buffers {
            Err("an allocation of 4 GiB or more needs a module built with BuildOptions::large_buffers")
        } else {
            Ok(())
        }
    }

    /// # Safety
    /// The parameter takes memory.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn bind_memory(&mut self, inside: &Inside, index: usize, memory: &Memory, offset: usize) -> Result<()> {
        let (bound, address) = (Bound::Memory { id: memory.id(), offset }, memory.as_raw().wrapping_byte_add(offset));
        if self.bound[index] == bound {
            return Ok(());
        }
        // SAFETY: the size is that of the value.
        unsafe { self.bind(inside, index, bound, size_of_val(&address), (&raw const address).cast()) }
    }

    /// # Safety
    /// The parameter takes a value of `size` bytes.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn bind_scalar(&mut self, inside: &Inside, index: usize, bits: u64, size: usize) -> Result<()> {
        if self.bound[index] == Bound::Scalar(bits) {
            return Ok(());
        }
        let bytes = bits.to_le_bytes();
        // SAFETY: the size is at most that of the value.
        unsafe { self.bind(inside, index, Bound::Scalar(bits), size.min(bytes.len()), bytes.as_ptr().cast()) }
    }

    /// # Safety
    /// The parameter takes local memory.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn bind_local(&mut self, inside: &Inside, index: usize, bytes: usize) -> Result<()> {
        if self.bound[index] == Bound::Local(bytes) {
            return Ok(());
        }
        // SAFETY: local memory is a size with no value. Drivers refuse a size of zero.
        unsafe { self.bind(inside, index, Bound::Local(bytes), bytes.max(1), null()) }
    }

    /// # Safety
    /// `value` is null or points to `size` bytes.
    #[inline]
    unsafe fn bind(
        &mut self,
        inside: &Inside,
        index: usize,
        bound: Bound,
        size: usize,
        value: *const c_void,
    ) -> Result<()> {
        self.bound[index] = bound;
        // SAFETY: the index is in range, and `&mut self` keeps other threads off the handle.
        let set = unsafe {
            call!(in inside, self.context(), zeKernelSetArgumentValue(self.handle(), index as u32, size, value))
        };
        set.inspect_err(|_| self.bound[index] = Bound::Unknown)
    }
}

/// The local memory that Intel's driver takes for arguments of these sizes: it aligns each, and rounds the sum up to KiB.
pub fn launch_local_bytes(sizes: impl Iterator<Item = u64>) -> u64 {
    let round = |bytes: u64, unit| bytes.checked_next_multiple_of(unit).unwrap_or(u64::MAX);
    round(sizes.map(|bytes| round(bytes.max(1), 16)).fold(0, u64::saturating_add), 1024)
}

impl Drop for KernelObject {
    fn drop(&mut self) {
        // SAFETY: a list holds a reference until its work has ended.
        unsafe { destroy!(self.module.context().driver(), zeKernelDestroy(self.handle.0)) }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.name).field("properties", &self.properties).finish()
    }
}
