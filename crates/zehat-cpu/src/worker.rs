//! One thread's memory for a launch, and its calls into the code.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use zehat_ir::Fault;

use crate::code::Code;
use crate::context::{Context, status};
use crate::layout::Layout;
use crate::program::{Argument, Task};

/// A call for so few strips is soon over, unless they loop. Loops look at the flag that stops them by themselves.
const STRIPS_PER_CALL: u64 = 1 << 14;

/// Takes what a kernel prints, and whether it is for the standard error. It must not panic.
pub type Output<'a> = &'a mut dyn FnMut(&str, bool);

/// Why some units were not run to their end.
#[derive(Debug)]
pub enum Interruption {
    Fault(Fault),
    Stopped,
    /// The system would not give this many bytes for the private and local memory.
    OutOfMemory(u64),
}

pub struct Worker<'a> {
    task: &'a Task<'a>,
    context: Context<'a>,
    /// What the context points to.
    _owned: (Vec<u64>, Vec<u128>),
}

impl<'a> Worker<'a> {
    /// # Safety
    ///
    /// The launch is one that the program's variant was chosen for. Its buffers stay valid for their bytes while the
    /// worker lives, and meanwhile only the task's workers write to them, or read those that the kernel may write.
    pub unsafe fn new(task: &'a Task<'a>, stop: &'a AtomicBool, printer: Output<'a>) -> Result<Self, Interruption> {
        let (launch, mut layout) = (&task.launch, Layout::default());
        let strips = if task.program.cooperates { launch.local.iter().product::<u32>() / task.width } else { 1 };
        let frame_bytes =
            task.tail.iter().map(|tail| tail.needs.frame_bytes).fold(task.code.needs.frame_bytes, u64::max);
        let local = layout.place(task.code.needs.local_bytes);
        let frames = layout.place(frame_bytes * u64::from(strips));
        let mut arguments = Vec::from_iter(launch.arguments.iter().map(|argument| match *argument {
            Argument::Scalar(bits) => bits,
            Argument::Buffer { address, .. } => address.expose_provenance() as u64,
            Argument::Local(bytes) => layout.place(bytes as u64),
        }));

        let mut memory = bytemuck::allocation::try_zeroed_vec::<u128>(layout.bytes() as usize / size_of::<u128>())
            .map_err(|()| Interruption::OutOfMemory(layout.bytes()))?;
        let start = memory.as_mut_ptr().cast::<u8>();
        for (offset, _) in arguments.iter_mut().zip(&launch.arguments).filter(|it| matches!(it.1, Argument::Local(_))) {
            *offset += start.expose_provenance() as u64;
        }
        let context = Context {
            arguments: arguments.as_ptr(),
            local: start.wrapping_add(local as usize),
            frames: start.wrapping_add(frames as usize),
            stop,
            local_size: launch.local.map(u64::from),
            group_count: launch.group_count(),
            fault: Default::default(),
            printer,
        };
        Ok(Self { task, context, _owned: (arguments, memory) })
    }

    /// Runs those of these units that the task has.
    pub fn run(&mut self, Range { mut start, end }: Range<u64>) -> Result<(), Interruption> {
        let task = self.task;
        let (end, [row, rows, _], width) = (end.min(task.units()), task.extent, u64::from(task.width));
        while start < end {
            let [x, y, z] = [start % row, start / row % rows, start / row / rows];
            if task.program.cooperates {
                self.call(&task.code, [x, y, z], 0)?;
                start += 1;
                continue;
            }
            let strips = (end - start).min(row - x).min(STRIPS_PER_CALL);
            let (first, last) = (x * width, (x + strips).saturating_mul(width).min(task.launch.global[0]));
            let whole = last - last % width;
            if first < whole {
                self.call(&task.code, [first, y, z], whole)?;
            }
            if let Some(tail) = task.tail.as_ref().filter(|_| whole < last) {
                self.call(tail, [whole, y, z], last)?;
            }
            start += strips;
        }
        Ok(())
    }

    fn call(&mut self, code: &Code, [x, y, z]: [u64; 3], x_end: u64) -> Result<(), Interruption> {
        if self.context.stop.load(Relaxed) {
            return Err(Interruption::Stopped);
        }
        // SAFETY: the work-items lie in the launch, for which the worker's maker vouches, and the context has the memory
        // that the code needs.
        match unsafe { (code.entry)(&raw mut self.context, x, y, z, x_end) } {
            status::DONE => Ok(()),
            status::STOPPED => Err(Interruption::Stopped),
            fault => {
                let (check, numbers) = ((fault - status::FAULT) as usize, self.context.fault.into_iter());
                Err(Interruption::Fault(self.task.program.lowered.fault_of_check(check, numbers)))
            }
        }
    }
}
