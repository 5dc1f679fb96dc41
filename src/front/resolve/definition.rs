//! One instantiation of a kernel, as the runtime sees it.

use std::any::TypeId;

use zehat_ir::Verified;

use super::{Describe, DeviceFn, Type};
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
    closures: fn() -> Vec<Type>,
}

#[derive(Clone, Copy)]
pub struct Definition(&'static Parts);

/// The closures that a launch gives, as nested pairs.
pub trait Closures {
    type Key: 'static;

    fn types() -> Vec<Type>;
}

impl Closures for () {
    type Key = ();

    fn types() -> Vec<Type> {
        Vec::new()
    }
}

#[inline(always)]
pub fn definition<K: KernelFn, C: Closures>(_: &C) -> Definition {
    Definition(
        &const {
            Parts {
                id: TypeId::of::<(K, C::Key)>,
                name: K::NAME,
                options: K::OPTIONS,
                body: K::Body::describe,
                closures: C::types,
            }
        },
    )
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
        translate::kernel(self.0.name, &self.0.options, self.0.body, self.0.closures)
    }
}
