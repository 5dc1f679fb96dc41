//! A group's threads, from their first state to their end.

use super::arguments::Arguments;
use super::local_ids::LocalIds;
use super::{Barriers, Launch, Settings};
use crate::instruction::file;
use crate::message::{Buffers, Outside, Private, Surfaces};
use crate::stop::{Result, stop};
use crate::thread::{Registers, State, Thread};
use crate::{Counts, Memory, Stop, junk};

const MOST_THREADS: usize = 128;

/// What is the same for all groups of a launch.
pub(super) struct Plan<'a> {
    pub launch: &'a Launch,
    pub settings: Settings,
    arguments: Arguments,
    /// For each thread of a group: its lanes, and what its registers hold from `r1` on.
    starts: Vec<(u32, Vec<u8>)>,
    entry: u32,
    pub payload: Vec<u8>,
}

impl<'a> Plan<'a> {
    pub fn new(launch: &'a Launch, memory: &Memory, settings: Settings) -> Result<Self> {
        let (info, layout) = (&launch.kernel.info, launch.kernel.code.layout);
        let environment = &info.execution_env;
        let ids = LocalIds::new(info, launch.group_size, layout.register_bytes());
        if !(1..=32).contains(&environment.simd_size) || !(1..=MOST_THREADS).contains(&ids.threads()) {
            stop!("no GPU runs groups of {:?} in threads of {} lanes", launch.group_size, environment.simd_size);
        }
        let arguments = Arguments::new(launch, memory)?;
        let (inline, indirect) = arguments.bytes.split_at(environment.inline_data_payload_size);
        let mut payload = indirect.to_vec();
        let mut starts = Vec::new();
        for thread in 0..ids.threads() {
            let rows = ids.rows(thread);
            starts.push((
                ids.lanes(thread),
                if ids.made_by_hardware { [&rows, inline].concat() } else { inline.to_vec() },
            ));
            payload.extend(if ids.made_by_hardware { junk::bytes(rows.len(), 0) } else { rows });
        }
        // The code loads whole registers.
        payload.extend(junk::bytes(256, 1));
        let entry = if ids.made_by_hardware { environment.offset_to_skip_per_thread_data_load as u32 } else { 0 };
        Ok(Self { launch, settings, arguments, starts, entry, payload })
    }

    pub fn threads(&self) -> usize {
        self.starts.len()
    }

    fn thread(&self, id: [u32; 3], number: usize, seed: u64) -> Result<Thread> {
        let (info, layout) = (&self.launch.kernel.info, self.launch.kernel.code.layout);
        let (lanes, start) = &self.starts[number];
        let mut registers = Registers::new(layout, *lanes, seed);
        let header = [0, id[0], (self.threads() << 24 | number) as u32, 0, 0, Surfaces::SCRATCH, id[1], id[2]];
        registers.span(file::GENERAL, 32)?.copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
        registers.span(file::GENERAL + layout.register_bytes(), start.len())?.copy_from_slice(start);
        let private = Private {
            scratch: [0, 1].map(|slot| junk::bytes(info.scratch_bytes(slot), seed)),
            stateless: junk::bytes(info.private_bytes(), seed),
        };
        Ok(Thread::new(registers, private, self.entry, self.settings.negation))
    }
}

/// What the groups of a launch share while they run.
pub(super) struct Machine<'a> {
    pub plan: &'a Plan<'a>,
    pub memory: &'a mut Memory,
    pub payload: Vec<u8>,
    pub counts: Counts,
    pub buffers: Buffers,
}

pub(super) struct Group {
    id: [u32; 3],
    threads: Vec<Thread>,
    /// A bit for each thread.
    ended: u128,
    local: Vec<u8>,
    barriers: Barriers,
}

impl Group {
    pub fn new(index: u64, machine: &mut Machine) -> Result<Self> {
        let plan = machine.plan;
        let [x, y, _] = plan.launch.groups.map(u64::from);
        let id = [index % x, index / x % y, index / x / y].map(|id| id as u32);
        let seed = machine.counts.threads;
        machine.counts.threads += plan.threads() as u64;
        let threads =
            (0..plan.threads()).map(|number| plan.thread(id, number, seed + number as u64)).collect::<Result<_>>()?;
        Ok(Self {
            id,
            threads,
            ended: 0,
            local: junk::bytes(plan.arguments.local_bytes, seed),
            barriers: Barriers::default(),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.ended.count_ones() as usize == self.threads.len()
    }

    fn can_run(&self, number: usize) -> bool {
        match self.threads[number].state {
            State::Running => true,
            State::AtBarrier(barrier) => !self.barriers.holds_up(barrier, number),
            State::AtPairedProduct | State::Ended => false,
        }
    }

    /// Runs the first thread from `wanted` on that can, for at most `budget` instructions, and returns its number.
    pub fn take_turn(&mut self, wanted: usize, budget: u64, machine: &mut Machine) -> Result<usize> {
        let count = self.threads.len();
        let Some(number) = (wanted..wanted + count).map(|number| number % count).find(|&number| self.can_run(number))
        else {
            let cause = "the group's threads wait for one that has ended or waits elsewhere".to_owned();
            return Err(self.locate(cause.into(), self.ended.trailing_ones() as usize, machine.plan));
        };
        self.run(number, budget, machine).map_err(|stop| self.locate(stop, number, machine.plan))?;
        Ok(number)
    }

    fn run(&mut self, number: usize, budget: u64, machine: &mut Machine) -> Result<()> {
        let Machine { plan, memory, payload, counts, buffers } = machine;
        let (code, surfaces) = (&plan.launch.kernel.code, &plan.arguments.surfaces);
        let (local, barriers) = (&mut self.local, &mut self.barriers);
        let thread = &mut self.threads[number];
        thread.run(
            code,
            &mut Outside { global: memory, local, payload, surfaces, barriers, thread: number, counts, buffers },
            budget,
        )?;
        self.ended |= u128::from(thread.state == State::Ended) << number;
        if counts.instructions > plan.settings.instruction_limit {
            stop!("the launch has not ended after {} instructions", plan.settings.instruction_limit);
        }
        self.barriers.close(self.ended);
        match self.threads.as_chunks_mut().0.get_mut(number / 2) {
            Some(pair) if pair.iter().all(|thread| thread.state == State::AtPairedProduct) => {
                Thread::paired_product(pair, code)
            }
            _ => Ok(()),
        }
    }

    fn locate(&self, stop: Stop, number: usize, plan: &Plan) -> Stop {
        let address = self.threads[number].address;
        let text = plan.launch.kernel.code.text(address).unwrap_or_default();
        stop.at(format_args!("at {address:#x}: {text}")).at(format_args!("in thread {number} of group {:?}", self.id))
    }
}
