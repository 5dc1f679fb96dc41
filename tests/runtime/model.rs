//! Seeded random sequences of every operation, beside plain vectors.

use std::ops::Range;

use fastrand::Rng;
use zehat::prelude::*;
use zehat::{ErrorKind, Result};

use crate::kernels::*;
use crate::refused;

const SLOTS: usize = 5;
/// Large enough to be uploaded on a stream of its own.
const LARGE: usize = 70_000;
const MAX_RUN: usize = 40;

pub fn random_sequences_match_vectors(acc: &Accelerator) {
    let seeds = std::env::var("ZEHAT_TEST_SEEDS").map_or(4, |count| count.parse().unwrap());
    (0..seeds).for_each(|seed| run(acc, seed, 400, true));
}

/// Work on the device, between two different slots.
#[derive(Clone, Debug)]
struct Work {
    kind: u8,
    slots: [usize; 2],
    from: Range<usize>,
    to: Range<usize>,
    k: u32,
}

impl Work {
    fn queue(&self, cc: &mut ComputeContext<'_>, slots: &mut [Slot], k: &Variable<u32>) -> Result<()> {
        let [from, to] = slots.get_disjoint_mut(self.slots).unwrap();
        let (x, mut y) = (from.buffer.view(self.from.clone())?, to.buffer.view_mut(self.to.clone())?);
        match self.kind {
            0 => cc.fill(&mut y, self.k),
            1 => cc.copy(x, &mut y),
            2 => cc.dispatch(NdRange::d1(x.len()), mix(&x, &mut y, k)),
            3 => {
                let (left, mut right) = y.split_at_mut(x.len() / 2)?;
                cc.dispatch(NdRange::d1(left.len()), mix(&left, &mut right, self.k))
            }
            _ => cc.dispatch(NdRange::d1(x.len()), mix(&x, &mut y, self.k)),
        }
    }

    fn apply(&self, vectors: &mut [Vec<u32>], identities: [usize; SLOTS], variable: u32) {
        let [from, to] = vectors.get_disjoint_mut(self.slots.map(|slot| identities[slot])).unwrap();
        let (x, y) = (&from[self.from.clone()], &mut to[self.to.clone()]);
        let mix_all = |x: &[u32], y: &mut [u32], k| x.iter().zip(y).for_each(|(x, y)| *y = mixed(*y, *x, k));
        match self.kind {
            0 => y.fill(self.k),
            1 => y.copy_from_slice(x),
            2 => mix_all(x, y, variable),
            3 => {
                let (left, right) = y.split_at_mut(x.len() / 2);
                mix_all(left, right, self.k);
            }
            _ => mix_all(x, y, self.k),
        }
    }
}

struct Slot {
    buffer: Buffer<u32>,
    /// Which vector stands for it. A recording goes on using the vector of a buffer that has been dropped.
    identity: usize,
}

struct World<'a> {
    acc: &'a Accelerator,
    random: Rng,
    slots: Vec<Slot>,
    vectors: Vec<Vec<u32>>,
    variable: Variable<u32>,
    recordings: Vec<(Recording, Vec<Work>, [usize; SLOTS])>,
    handles: Vec<Pending<()>>,
    /// Whether the device executes anything.
    compares: bool,
}

pub fn run(acc: &Accelerator, seed: u64, steps: usize, compares: bool) {
    let (slots, vectors, variable, recordings, handles) = Default::default();
    let mut world =
        World { acc, random: Rng::with_seed(seed), slots, vectors, variable, recordings, handles, compares };
    world.slots = (0..SLOTS).map(|_| world.new_slot().unwrap()).collect();
    for step in 0..steps {
        let action = world.random.u8(..20);
        let place = format!("seed {seed}, step {step}, action {action}, on {}", acc.device());
        world.act(action, &place).unwrap_or_else(|error| panic!("{place}: {error}"));
    }
    for Slot { buffer, identity } in &world.slots {
        world.compare(&buffer.read().unwrap(), &world.vectors[*identity], &format!("seed {seed}, at the end"));
    }
    world.handles.into_iter().try_for_each(Pending::wait).unwrap();
}

impl World<'_> {
    fn compare(&self, found: &[u32], expected: &[u32], place: &str) {
        assert!(
            !self.compares || found == expected,
            "{place}: {:?}",
            found.iter().zip(expected).position(|(a, b)| a != b)
        );
    }

    fn new_slot(&mut self) -> Result<Slot> {
        let len = if self.random.u8(..10) == 0 { LARGE } else { [0, 1, 24, 24, 24, MAX_RUN][self.random.usize(..6)] };
        let placements =
            [Placement::Automatic, Placement::Automatic, Placement::Device, Placement::Shared, Placement::Host];
        let placement = placements[self.random.usize(..if self.acc.device().supports_shared_memory() { 5 } else { 3 })];
        let value = if self.random.bool() { 0 } else { self.random.u32(..) };
        let vector = vec![value; len];
        let buffer =
            if value == 0 { self.acc.buffer_in(len, placement) } else { self.acc.buffer_from_in(&vector, placement) };
        self.vectors.push(vector);
        Ok(Slot { buffer: buffer?, identity: self.vectors.len() - 1 })
    }

    /// Often all that is allowed, since whole buffers take paths of their own.
    fn length(&mut self, most: usize) -> usize {
        if self.random.bool() { most } else { self.random.usize(..=most) }
    }

    fn range(&mut self, slot: usize, len: usize) -> Range<usize> {
        let start = self.random.usize(..=self.slots[slot].buffer.len() - len);
        start..start + len
    }

    fn work(&mut self, from: usize) -> Work {
        let to = (from + self.random.usize(1..SLOTS)) % SLOTS;
        let len = self.length(self.slots[from].buffer.len().min(self.slots[to].buffer.len()).min(MAX_RUN));
        let (kind, k) = (self.random.u8(..6), self.random.u32(..));
        Work { kind, slots: [from, to], from: self.range(from, len), to: self.range(to, len), k }
    }

    fn identities(&self) -> [usize; SLOTS] {
        std::array::from_fn(|slot| self.slots[slot].identity)
    }

    fn act(&mut self, action: u8, place: &str) -> Result<()> {
        let (acc, slot, value) = (self.acc, self.random.usize(..SLOTS), self.random.u32(..));
        let (identity, identities) = (self.slots[slot].identity, self.identities());
        let len = self.length(self.slots[slot].buffer.len());
        let range = self.range(slot, len);
        let works = [slot, (slot + 1) % SLOTS, (slot + 3) % SLOTS].map(|from| self.work(from));
        let works = &works[..self.random.usize(1..=3)];
        match action {
            0 => self.slots[slot] = self.new_slot()?,
            1 | 2 => {
                match action {
                    1 => self.slots[slot].buffer.write()?[range.clone()].fill(value),
                    _ => self.slots[slot].buffer.upload(range.start, &vec![value; len])?,
                }
                self.vectors[identity][range].fill(value);
            }
            3 => self.compare(&self.slots[slot].buffer.read()?, &self.vectors[identity], place),
            4 => self.compare(
                &self.slots[slot].buffer.view(range.clone())?.to_vec()?,
                &self.vectors[identity][range],
                place,
            ),
            5..=10 => {
                let queue = |cc: &mut ComputeContext<'_>| {
                    works.iter().try_for_each(|work| work.queue(cc, &mut self.slots, &self.variable))
                };
                if action == 5 {
                    acc.compute(queue)?
                } else {
                    self.handles.push(acc.submit(queue)?)
                }
                works.iter().for_each(|work| work.apply(&mut self.vectors, identities, self.variable.get()));
            }
            11 => {
                let recording =
                    acc.record(|cc| works.iter().try_for_each(|work| work.queue(cc, &mut self.slots, &self.variable)))?;
                self.recordings.truncate(2);
                self.recordings.insert(0, (recording, works.to_vec(), identities));
            }
            12..=14 if !self.recordings.is_empty() => {
                let (recording, works, identities) = &self.recordings[slot % self.recordings.len()];
                if action == 12 {
                    recording.replay()?
                } else {
                    self.handles.push(recording.submit()?)
                }
                works.iter().for_each(|work| work.apply(&mut self.vectors, *identities, self.variable.get()));
            }
            15 => self.variable.set(value),
            16 => self.read_beside_a_guard(&works[0], place)?,
            17 => {
                let work = Work { kind: 1, ..works[0].clone() };
                let [from, to] = self.slots.get_disjoint_mut(work.slots).unwrap();
                to.buffer.view_mut(work.to.clone())?.copy_from(from.buffer.view(work.from.clone())?)?;
                work.apply(&mut self.vectors, identities, 0);
            }
            18 if self.compares => {
                let (x, mut spoiled) = (self.slots[slot].buffer.view(..0)?, acc.buffer::<u32>(1)?);
                refused(acc.compute(|cc| cc.dispatch(NdRange::d1(1), mix(&x, &mut spoiled, 0))), ErrorKind::Fault, &[]);
            }
            _ => match self.handles.pop() {
                Some(handle) if value % 3 == 0 => handle.wait()?,
                Some(handle) if value % 3 == 1 => _ = handle.is_finished(),
                _ => _ = acc.trim()?,
            },
        }
        Ok(())
    }

    fn read_beside_a_guard(&mut self, work: &Work, place: &str) -> Result<()> {
        let (work, identities) = (Work { kind: 4, ..work.clone() }, self.identities());
        let [from, to] = self.slots.get_disjoint_mut(work.slots).unwrap();
        let (x, mut y) = (from.buffer.view(work.from.clone())?, to.buffer.view_mut(work.to.clone())?);
        let guard = from.buffer.read()?;
        self.handles.push(self.acc.submit(|cc| cc.dispatch(NdRange::d1(x.len()), mix(&x, &mut y, work.k)))?);
        let seen = guard.to_vec();
        drop(guard);
        self.compare(&seen, &self.vectors[identities[work.slots[0]]], place);
        work.apply(&mut self.vectors, identities, 0);
        Ok(())
    }
}
