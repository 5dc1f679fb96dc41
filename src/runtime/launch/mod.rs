//! A kernel together with its arguments.

mod arguments;
mod bind;
mod builder;
mod capture;
mod closure;
mod foreign;
mod range_size;
mod spirv;
mod text;
mod variable;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(super) use arguments::ArgumentList;
pub use arguments::Arguments;
pub use bind::{BindNumber, BindSlice, BindSliceMut, BindValue, bind_scalars};
pub use builder::LaunchBuilder;
pub use capture::captures;
pub use closure::{Closure, Code, CodeOnce, Given, closure, in_place};
pub(super) use foreign::ForeignProgram;
pub use range_size::RangeSize;
pub use spirv::SpirvKernel;
pub use text::TextKernel;
pub(super) use text::TextModel;
pub use variable::Variable;

use crate::front::resolve::Definition;
use crate::{Error, ErrorKind, Result};

/// A kernel with its arguments, for [`ComputeContext::dispatch`](crate::ComputeContext::dispatch) or
/// [`Accelerator::prepare`](crate::Accelerator::prepare). Calling a `#[kernel]` function makes one.
///
/// It borrows its buffers until it is dispatched, and no longer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a launch",
    note = "call a `#[kernel]` function with its arguments, as in `cc.dispatch(range, scale(&mut data, 2.0))`"
)]
pub trait Launch: Unpack {}

/// Seals [`Launch`]. The buffers that it binds stay borrowed for as long as its type is valid.
pub trait Unpack {
    #[doc(hidden)]
    fn __unpack(self, sink: &mut Arguments<'_>) -> Result<Source>;
}

/// Where the code of a launch comes from.
pub struct Source(pub(super) Origin);

#[derive(Clone)]
pub(super) enum Origin {
    Rust(Definition),
    /// See [`PanelProduct`].
    PanelProduct(Definition),
    Text(Arc<TextModel>),
    Foreign(Arc<ForeignProgram>),
}

impl Origin {
    /// What a kernel lives by, unless it is part of the program. It is freed some time after the last of these has gone.
    #[inline]
    pub(super) fn owner(&self) -> Option<Owner> {
        match self {
            Self::Rust(_) | Self::PanelProduct(_) => None,
            Self::Text(model) => Some(model.clone()),
            Self::Foreign(program) => Some(program.clone()),
        }
    }
}

pub(super) type Owner = Arc<dyn Send + Sync>;

/// Tells apart the kernels that have no type of their own.
fn next_kernel_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

struct Call<F>(Definition, F);

impl<F: FnOnce(&mut Arguments<'_>)> Launch for Call<F> {}

impl<F: FnOnce(&mut Arguments<'_>)> Unpack for Call<F> {
    #[inline]
    fn __unpack(self, sink: &mut Arguments<'_>) -> Result<Source> {
        self.1(sink);
        Ok(Source(Origin::Rust(self.0)))
    }
}

/// What a `#[kernel]` function returns.
///
/// # Safety
///
/// `bind` gives one argument of the right kind and type for each parameter of the definition, and every buffer that it
/// binds is one that it borrows, rather than owns.
#[inline]
pub unsafe fn launch<F: FnOnce(&mut Arguments<'_>)>(definition: Definition, bind: F) -> impl Launch {
    Call(definition, bind)
}

/// A launch of `gemm_packed` for blocks of 6 by 16 with one lane, for which the `cpu` backend has code of its own.
pub(crate) struct PanelProduct<L>(pub(crate) L);

impl<L: Launch> Launch for PanelProduct<L> {}

impl<L: Launch> Unpack for PanelProduct<L> {
    fn __unpack(self, sink: &mut Arguments<'_>) -> Result<Source> {
        Ok(match self.0.__unpack(sink)? {
            Source(Origin::Rust(definition)) => Source(Origin::PanelProduct(definition)),
            other => other,
        })
    }
}

struct Refused;

impl Launch for Refused {}

impl Unpack for Refused {
    fn __unpack(self, _: &mut Arguments<'_>) -> Result<Source> {
        Err(Error::new(ErrorKind::Compile, "this kernel did not compile; fix the error that rustc shows for it"))
    }
}

/// Stands in for the launch of a kernel that has a compile error, so that the error is the only one.
pub fn refused_launch() -> impl Launch {
    Refused
}
