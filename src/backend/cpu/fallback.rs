//! Model text has no body that rustc compiled, so the checker's interpreter runs it.

use super::executor::{self, Cores};
use crate::Result;
use crate::backend::HostProgram;
use crate::backend::check::executor::{Checker, Compiled};
use crate::backend::host::{self, Executor, HostLaunch};

pub(super) struct CoresOrInterpreter(Checker);

pub(super) enum Kernel {
    Native(executor::Kernel),
    Interpreted(Compiled),
}

impl CoresOrInterpreter {
    pub(super) fn new() -> Self {
        Self(Checker { device: host::device_info("interpreter"), trap_nan: false, lowered: false })
    }
}

impl Executor for CoresOrInterpreter {
    type Kernel = Kernel;

    fn compile(&self, program: &HostProgram) -> Result<Kernel> {
        if program.native.is_some() {
            return Cores.compile(program).map(Kernel::Native);
        }
        log::info!("kernel `{}` is model text, which is interpreted on one thread", program.plan.source().name);
        self.0.compile(program).map(Kernel::Interpreted)
    }

    unsafe fn run(&self, kernel: &Kernel, launch: &HostLaunch) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match kernel {
                Kernel::Native(kernel) => Cores.run(kernel, launch),
                Kernel::Interpreted(kernel) => self.0.run(kernel, launch),
            }
        }
    }
}
