//! Each kernel runs at every width, under Cranelift's verifier. The tests of `zehat` compare the backend with the
//! interpreter and with the host.

mod control;
mod launches;
mod operators;

use std::sync::atomic::AtomicBool;

use zehat_compiler::{ArgumentFact, ArgumentSource, LaunchFacts, Plan, Variant};
use zehat_ir::{ParamKind, Storage, Verified, text};

use crate::{Argument, Interruption, Launch, Program, Worker};

const WIDTHS: [u32; 4] = [1, 4, 8, 16];

#[derive(Clone)]
struct Run {
    global: [u64; 3],
    local: [u32; 3],
    /// One for each parameter.
    buffers: Vec<Vec<u8>>,
}

fn plan(kernel: &str) -> Plan {
    let parsed = text::parse(&format!("zehat 1\n{kernel}")).unwrap_or_else(|error| panic!("{error}\n{kernel}"));
    Plan::new(Verified::new(parsed).unwrap())
}

fn bytes<T: bytemuck::Pod>(items: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(items).to_vec()
}

fn element_bytes(kernel: &Verified) -> impl Iterator<Item = usize> {
    kernel.params.iter().map(|(_, param)| match param.kind {
        ParamKind::Memory(memory) => match kernel.memories[memory].storage {
            Storage::Buffer { element, .. } => element.bytes as usize,
            _ => panic!("only buffers are given"),
        },
        ParamKind::Scalar { .. } => panic!("only buffers are given"),
    })
}

impl Run {
    fn row(items: u64, buffers: Vec<Vec<u8>>) -> Self {
        Self { global: [items, 1, 1], local: [16, 1, 1], buffers }
    }

    fn lengths(&self, plan: &Plan) -> Vec<u64> {
        self.buffers
            .iter()
            .zip(element_bytes(plan.source()))
            .map(|(buffer, size)| (buffer.len() / size) as u64)
            .collect()
    }

    fn program(&self, plan: &Plan) -> Program {
        let arguments =
            Vec::from_iter(self.lengths(plan).into_iter().map(|len| ArgumentFact::Memory { len, offset: 0 }));
        let mut variant = Variant::default();
        plan.choose(&LaunchFacts { global: self.global, local: self.local, arguments: &arguments }, &mut variant);
        Program::new(plan.lower_for_host(&variant).unwrap())
    }

    fn launch(&mut self, plan: &Plan, program: &Program) -> Launch {
        let lengths = self.lengths(plan);
        let argument = |source: &ArgumentSource| match *source {
            ArgumentSource::Given(param) => {
                let buffer = &mut self.buffers[param.index()];
                Argument::Buffer { address: buffer.as_mut_ptr(), bytes: buffer.len() }
            }
            ArgumentSource::Len(param) => Argument::Scalar(lengths[param.index()]),
            ArgumentSource::GlobalSize(axis) => Argument::Scalar(self.global[axis as usize]),
            other => panic!("no test has {other:?}"),
        };
        let arguments = program.lowered().arguments.iter().map(argument).collect();
        Launch { arguments, global: self.global, local: self.local, threads: 1 }
    }

    fn until(&mut self, plan: &Plan, width: u32, stop: &AtomicBool) -> Result<(), Interruption> {
        let (program, mut printer) = (self.program(plan).with_width(width), |_: &str, _| {});
        let task = program.task(self.launch(plan, &program)).unwrap();
        // SAFETY: the variant was chosen for this launch, whose buffers are borrowed.
        unsafe { Worker::new(&task, stop, &mut printer) }?.run(0..task.units())
    }

    /// The buffers afterwards.
    fn at(&self, plan: &Plan, width: u32) -> Result<Vec<Vec<u8>>, Interruption> {
        let mut run = self.clone();
        run.until(plan, width, &AtomicBool::new(false)).map(|()| run.buffers)
    }
}
