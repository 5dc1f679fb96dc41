//! Kernels that come as SPIR-V.

use std::fmt;
use std::sync::Arc;

use super::{ForeignProgram, LaunchBuilder};
use crate::Result;
use crate::runtime::invalid;

/// A kernel in someone else's SPIR-V, such as what `ocloc` or Clang make of OpenCL C, to launch on buffers through
/// Level Zero, or through OpenCL where the device takes SPIR-V.
///
/// Each accelerator compiles it at its first dispatch, so make it once. Clones share that. It is freed as a
/// [`TextKernel`](crate::TextKernel) is.
///
/// ```no_run
/// # use zehat::prelude::*;
/// # let (acc, spirv) = (Accelerator::new()?, Vec::<u8>::new());
/// // SAFETY: this is `kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`.
/// let scale = unsafe { zehat::SpirvKernel::new(&spirv, "scale")? };
/// let mut x = acc.buffer_from(&[1.0f32; 1024])?;
/// // SAFETY: there is an element for each work-item.
/// let launch = unsafe { scale.launch() }.buffer_mut(&mut x).scalar(2.0f32);
/// acc.compute(|cc| cc.dispatch(NdRange::d1(1024), launch))?;
/// # Ok::<(), zehat::Error>(())
/// ```
#[derive(Clone)]
pub struct SpirvKernel(Arc<ForeignProgram>);

impl SpirvKernel {
    /// The entry point `name` of a module, as the bytes of its file.
    ///
    /// # Errors
    ///
    /// If the bytes are not SPIR-V for OpenCL, if there is no such entry point, or if it takes anything but pointers,
    /// numbers, vectors and structs.
    ///
    /// # Safety
    ///
    /// As for [`Module::from_spirv`](crate::level_zero::Module::from_spirv).
    pub unsafe fn new(spirv: &[u8], name: &str) -> Result<Self> {
        let (words, []) = spirv.as_chunks() else {
            return Err(invalid("the module is not SPIR-V: it is not made of 32-bit words. Check it with spirv-val"));
        };
        let words = words.iter().copied().map(u32::from_ne_bytes).collect();
        // SAFETY: the caller vouches for the code.
        Ok(Self(Arc::new(unsafe { ForeignProgram::new(words, name) }?)))
    }

    /// Starts a launch. Add one argument for each parameter, in order; the dispatch checks their kinds and sizes.
    ///
    /// Nothing masks extra work-items, so the range must be a whole number of groups.
    ///
    /// # Safety
    ///
    /// Over the range and the arguments that it will be given, the kernel stays within its buffers, writes only those
    /// given to [`LaunchBuilder::buffer_mut`], and does nothing that SPIR-V leaves undefined. Unlike a Rust kernel, it
    /// runs even after an earlier kernel of its compute has faulted and left buffers with unspecified values.
    pub unsafe fn launch<'a>(&self) -> LaunchBuilder<'a> {
        // SAFETY: the caller's promise is the same.
        unsafe { LaunchBuilder::foreign(self.0.clone()) }
    }
}

impl fmt::Debug for SpirvKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpirvKernel").field(&self.0.entry).finish()
    }
}
