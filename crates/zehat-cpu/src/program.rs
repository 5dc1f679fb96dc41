//! A lowered kernel, and the code for each width of strip that its launches call for.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use zehat_compiler::Lowered;
use zehat_ir::{Axis, Builtin, Expr, Op, any_op};

use crate::analysis::{self, VECTOR_LANES};
use crate::code::{Code, CompileError};
use crate::emit::Options;

pub struct Program {
    pub(crate) lowered: Lowered,
    /// Whether it has barriers or local memory, and so runs group by group.
    pub(crate) cooperates: bool,
    /// Whether a strip must lie within one group.
    follows_groups: bool,
    best_width: u32,
    codes: Mutex<HashMap<Options, Arc<Code>>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// The bits, zero-extended.
    Scalar(u64),
    Buffer {
        address: *mut u8,
        bytes: usize,
    },
    /// Local memory of this many bytes.
    Local(usize),
}

// SAFETY: it only carries the address; whoever makes a `Worker` answers for the access.
unsafe impl Send for Argument {}
// SAFETY: as for `Send`.
unsafe impl Sync for Argument {}

#[derive(Clone, Debug)]
pub struct Launch {
    /// One for each parameter of the lowered kernel.
    pub arguments: Vec<Argument>,
    /// No side of either is zero.
    pub global: [u64; 3],
    pub local: [u32; 3],
    /// How many will share the work.
    pub threads: usize,
}

/// A launch with its code. Its units are groups if they cooperate, or else strips, counted along x, then y, then z.
pub struct Task<'a> {
    pub(crate) program: &'a Program,
    pub(crate) launch: Launch,
    pub(crate) width: u32,
    pub(crate) code: Arc<Code>,
    /// For the end of a row that is not a whole strip: code for one lane.
    pub(crate) tail: Option<Arc<Code>>,
    /// The units along each axis.
    pub(crate) extent: [u64; 3],
}

impl Program {
    /// Takes what [`Plan::lower_for_host`](zehat_compiler::Plan::lower_for_host) gives.
    pub fn new(lowered: Lowered) -> Self {
        let kernel = &lowered.kernel;
        let cooperates = analysis::cooperates(kernel);
        let follows_groups = cooperates
            || any_op(&kernel.body, &mut |op| {
                matches!(op, Op::Let { expr: Expr::Builtin(Builtin::LocalId(Axis::X) | Builtin::GroupId(Axis::X)), .. })
            });
        Self { cooperates, follows_groups, best_width: analysis::best_width(kernel), codes: Mutex::default(), lowered }
    }

    /// Overrides the width that the kernel seems to run best at, unless it needs a single lane to be right.
    #[must_use]
    pub fn with_width(self, width: u32) -> Self {
        let width = if analysis::needs_one_lane(&self.lowered.kernel) { 1 } else { width };
        Self { best_width: 1 << width.clamp(1, analysis::MOST_LANES).ilog2(), ..self }
    }

    pub fn lowered(&self) -> &Lowered {
        &self.lowered
    }

    /// Compiles what the launch needs, unless an earlier one has.
    pub fn task(&self, launch: Launch) -> Result<Task<'_>, CompileError> {
        let (width, [x, y, z]) = (self.width(&launch), launch.global);
        let is_huge = |argument: &Argument| matches!(*argument, Argument::Buffer { bytes, .. } if bytes >> 31 != 0);
        let code = self.code(Options { width, huge_buffers: width > 1 && launch.arguments.iter().any(is_huge) })?;
        let (tail, extent) = if self.cooperates {
            (None, launch.group_count())
        } else {
            let tail = (x % u64::from(width) != 0).then(|| self.code(Options { width: 1, huge_buffers: false }));
            (tail.transpose()?, [x.div_ceil(width.into()), y, z])
        };
        Ok(Task { program: self, launch, width, code, tail, extent })
    }

    fn width(&self, launch: &Launch) -> u32 {
        let mut most = launch.global[0].min(self.best_width.into());
        if self.follows_groups {
            most = most.min(1 << launch.local[0].trailing_zeros());
        }
        if !self.cooperates {
            // A few work-items may each be long, and then every core matters more than every lane.
            most = most.min(launch.global.into_iter().fold(1, u64::saturating_mul) / launch.threads as u64);
        }
        if most < VECTOR_LANES.into() { 1 } else { 1 << most.ilog2() }
    }

    fn code(&self, options: Options) -> Result<Arc<Code>, CompileError> {
        let mut codes = self.codes.lock();
        if let Some(code) = codes.get(&options) {
            return Ok(code.clone());
        }
        let code = Arc::new(Code::compile(&self.lowered.kernel, options)?);
        Ok(codes.entry(options).or_insert(code).clone())
    }
}

impl Launch {
    pub(crate) fn group_count(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.global[axis].div_ceil(self.local[axis].into()))
    }
}

impl Task<'_> {
    pub fn units(&self) -> u64 {
        self.extent.into_iter().fold(1, u64::saturating_mul)
    }

    /// The work-items of a strip.
    pub fn width(&self) -> u32 {
        self.width
    }
}
