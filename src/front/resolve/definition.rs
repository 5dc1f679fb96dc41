//! One instantiation of a kernel, as the runtime sees it.

use std::any::TypeId;

use zehat_ir::Verified;

use super::{Describe, DeviceFn};
use crate::Result;
use crate::front::translate;

pub trait KernelFn: 'static {
    type Body: DeviceFn;
    const NAME: &'static str;
    const OPTIONS: KernelOptions;
}

/// What `#[kernel(..)]` was given.
pub struct KernelOptions {
    /// No entry, or one for each dimension.
    pub local: &'static [usize],
    /// No entry, or one.
    pub sub_group: &'static [usize],
    pub fast_math: bool,
    pub large_registers: bool,
    /// One for each parameter.
    pub specialized: &'static [bool],
}

struct Parts {
    id: fn() -> TypeId,
    name: &'static str,
    options: KernelOptions,
    body: Describe,
}

#[derive(Clone, Copy)]
pub struct Definition(&'static Parts);

#[inline(always)]
pub fn definition<K: KernelFn>() -> Definition {
    Definition(&const { Parts { id: TypeId::of::<K>, name: K::NAME, options: K::OPTIONS, body: K::Body::describe } })
}

impl Definition {
    /// Tells instantiations apart.
    #[inline]
    pub fn id(self) -> TypeId {
        (self.0.id)()
    }

    /// No other instantiation has it, though this one may have others too.
    #[inline]
    pub(crate) fn address(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Builds the op model.
    pub fn model(self) -> Result<Verified> {
        translate::kernel(self.0.name, &self.0.options, self.0.body)
    }
}
