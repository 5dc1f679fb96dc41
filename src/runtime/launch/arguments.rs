//! The arguments of one launch, in lists that are reused from one to the next.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use zehat_compiler::{ArgumentFact, IndirectSizes};

use super::{Launch, Origin, RangeSize, bind_scalars};
use crate::Result;
use crate::backend::Argument;
use crate::lang::grid::Layout;
use crate::runtime::buffer::Extent;
use crate::runtime::memory::{Access, Claim};

#[derive(Default)]
pub(in crate::runtime) struct ArgumentList {
    /// One for each parameter. Local memory has no size yet.
    pub(in crate::runtime) values: Vec<Argument>,
    pub(in crate::runtime) facts: Vec<ArgumentFact>,
    /// One for each buffer. They are not really static: see [`Self::bind`].
    pub(in crate::runtime) claims: Vec<Claim<'static>>,
    /// Those of the last grid.
    strides: Vec<usize>,
    /// In a recording, the scalars that change between replays, each with its position.
    pub(in crate::runtime) variables: Option<Vec<(usize, Arc<AtomicU64>)>>,
    /// What the last argument is, if it gives the sizes of the range.
    pub(in crate::runtime) sizes: Option<IndirectSizes>,
}

impl ArgumentList {
    /// Replaces the arguments with those of `launch`.
    ///
    /// # Safety
    ///
    /// The claims are used only within the function that was given `launch`, which its borrows outlive.
    #[inline]
    pub(in crate::runtime) unsafe fn bind(&mut self, launch: impl Launch) -> Result<Origin> {
        self.values.clear();
        self.facts.clear();
        self.claims.clear();
        self.strides.clear();
        self.variables.iter_mut().for_each(Vec::clear);
        self.sizes = None;
        launch.__unpack(&mut Arguments(self)).map(|source| source.0)
    }

    /// Adds the sizes of the range to the arguments of a launch.
    ///
    /// # Safety
    ///
    /// As for [`Self::bind`].
    pub(in crate::runtime) unsafe fn bind_sizes(&mut self, sizes: impl RangeSize) -> IndirectSizes {
        let sizes = sizes.__bind(&mut Arguments(self));
        *self.sizes.insert(sizes)
    }

    /// Whether the kernel as written takes other arguments than these.
    #[inline]
    pub(in crate::runtime) fn need_twin(&self) -> bool {
        self.sizes.is_some() || self.variables.as_ref().is_some_and(|variables| !variables.is_empty())
    }
}

/// Takes a launch's arguments, in the order of the kernel's parameters.
pub struct Arguments<'a>(&'a mut ArgumentList);

impl Arguments<'_> {
    #[inline]
    pub(super) fn scalar(&mut self, bits: u64) {
        self.0.values.push(Argument::Scalar(bits));
        self.0.facts.push(ArgumentFact::Scalar(bits));
    }

    #[inline]
    pub(super) fn variable(&mut self, cell: &Arc<AtomicU64>) {
        if let Some(variables) = &mut self.0.variables {
            variables.push((self.0.values.len(), cell.clone()));
        }
        self.scalar(cell.load(std::sync::atomic::Ordering::Relaxed));
    }

    /// Adds the layout of a grid, and whether its strides are those of the one before.
    #[inline]
    pub(in crate::runtime) fn layout<const N: usize>(&mut self, layout: Layout<N>) {
        bind_scalars(&layout, self);
        self.scalar((self.0.strides == layout.strides).into());
        self.0.strides.clear();
        self.0.strides.extend(layout.strides);
    }

    #[inline]
    pub(super) fn local(&mut self, len: usize) {
        self.0.values.push(Argument::Local(0));
        self.0.facts.push(ArgumentFact::Memory { len: len as u64, offset: 0 });
    }

    /// # Safety
    ///
    /// The launch borrows the extent, mutably if `access` writes.
    #[inline]
    pub(super) unsafe fn buffer(&mut self, extent: Extent<'_>, len: usize, access: Access) {
        let span = extent.span();
        self.0.values.push(Argument::Buffer(span));
        self.0.facts.push(ArgumentFact::Memory { len: len as u64, offset: span.offset as u64 });
        // SAFETY: the claim is used only while the launch's borrows last.
        self.0.claims.push(Claim { storage: unsafe { &*std::ptr::from_ref(extent.storage) }, access });
    }
}
