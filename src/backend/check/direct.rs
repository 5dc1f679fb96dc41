//! Runs a kernel on byte vectors, with no runtime. Like the op model's types, this may change in any release.

use zehat_compiler::Target;
use zehat_compiler::{Lowered, Plan, Variant};
use zehat_ir::Verified;

use super::interpreter::{Bound, Output, Rules, Shape};
use super::launch::Launch;
use crate::backend::host::refused;
use crate::{Pod, Result};

/// The value of one parameter of a kernel as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Given {
    /// The bits, zero-extended.
    Scalar(u64),
    /// Global memory.
    Buffer {
        /// The contents.
        bytes: Vec<u8>,
        /// How far into its allocation it is taken to start, which decides its alignment.
        offset: usize,
    },
    /// Local memory of this many bytes.
    Local(usize),
}

impl Given {
    /// A whole buffer that holds `values`.
    pub fn buffer<T: Pod>(values: &[T]) -> Self {
        Self::Buffer { bytes: bytemuck::cast_slice(values).to_vec(), offset: 0 }
    }

    /// The elements of a buffer. Anything else has none.
    pub fn to_vec<T: Pod>(&self) -> Vec<T> {
        let Self::Buffer { bytes, .. } = self else { return Vec::new() };
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

/// A launch and its memory.
#[derive(Clone, Debug)]
pub struct Run {
    /// The size asked for.
    pub global: [u64; 3],
    /// The size of a group.
    pub local: [u32; 3],
    /// One for each parameter of the kernel as written.
    pub arguments: Vec<Given>,
    /// The sub-group size, for a kernel as written that does not fix one.
    pub sub_group: u32,
    /// Whether the first NaN is a fault.
    pub trap_nan: bool,
    /// After this many statements, each counted once for a group, the run ends in a timeout.
    pub max_steps: Option<u64>,
    /// What the kernel has printed.
    pub printed: String,
}

impl Run {
    /// A launch with sub-groups of 16, no trap and no limit.
    pub fn new(global: [u64; 3], local: [u32; 3], arguments: Vec<Given>) -> Self {
        Self { global, local, arguments, sub_group: 16, trap_nan: false, max_steps: None, printed: String::new() }
    }

    /// Runs a kernel as written.
    pub fn source(&mut self, source: &Verified) -> Result<()> {
        self.printing(source, |launch, output| launch.run(output))
    }

    fn printing(&mut self, source: &Verified, run: impl FnOnce(Launch<'_>, Output<'_>) -> Result<()>) -> Result<()> {
        let mut printed = String::new();
        let outcome = run(self.launch(source), &mut |text, _| printed += text);
        self.printed += &printed;
        outcome
    }

    /// The variant that `plan` chooses for this launch.
    pub fn variant(&mut self, plan: &Plan) -> Result<Variant> {
        self.launch(plan.source()).variant(plan)
    }

    /// Runs a lowered form of `source`. A fault that it records is the error; whatever breaks the promises of a lowered
    /// kernel, such as an access out of range, is a [`FaultKind::Undefined`](crate::FaultKind::Undefined).
    pub fn lowered(&mut self, source: &Verified, lowered: &Lowered) -> Result<()> {
        self.printing(source, |launch, output| launch.run_lowered(lowered, output))
    }

    /// Chooses the variant, lowers it for `target` and runs it.
    pub fn chosen(&mut self, plan: &Plan, target: &Target) -> Result<()> {
        let lowered = plan.lower(&self.variant(plan)?, target).map_err(refused)?;
        self.lowered(plan.source(), &lowered)
    }

    fn launch<'a>(&'a mut self, source: &'a Verified) -> Launch<'a> {
        let bind = |given: &'a mut Given| match given {
            Given::Scalar(bits) => Bound::Scalar(*bits),
            Given::Buffer { bytes, offset } => Bound::Write { bytes, offset: *offset },
            Given::Local(bytes) => Bound::Local { bytes: *bytes },
        };
        let sub_group = source.attributes.sub_group.unwrap_or(self.sub_group);
        Launch {
            source,
            shape: Shape { global: self.global, local: self.local, sub_group },
            rules: Rules { trap_nan: self.trap_nan, lowered: false, max_steps: self.max_steps },
            arguments: self.arguments.iter_mut().map(bind).collect(),
        }
    }
}
