//! Runs submitted commands as late, and as far out of order, as the specification allows.
//!
//! Nothing runs until the host waits, and then only what that wait depends on, on the waiting thread. The commands of
//! a stream *start* in order, which is all that Level Zero promises, but take effect only when they *finish*, and
//! those that may overlap finish last first.

use crate::Outcome;
use crate::command::{Action, Command};
use crate::objects::{Engine, Handle, PROGRESS, STATE, State};
use crate::pages::{self, Kind};
use level_zero_sys::ze_result_t;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Past this many waiting commands an append runs the oldest, as a full ring buffer would.
const BACKLOG: usize = 1 << 16;
/// How long the host may wait in all for something that no submitted work brings about.
const PATIENCE: Duration = Duration::from_secs(10);
const POLLING_PAUSE: Duration = Duration::from_millis(10);
/// How long a wait lasts before it looks for a hang, as in Intel's driver.
const HANG_CHECK: Duration = Duration::from_millis(500);

/// A command's position in its stream.
pub type Ticket = u64;

/// What must have finished before a command starts.
#[derive(Clone, Copy)]
pub enum After {
    Nothing,
    Previous,
    Everything,
}

struct Submitted {
    ticket: Ticket,
    command: Arc<Command>,
    after: After,
    list: Handle,
}

/// The commands of one queue or immediate list.
pub struct Stream {
    pub engine: Engine,
    /// The ordinal and the index. In Intel's driver, streams with the same are one stream to the hardware.
    queue: [u32; 2],
    pub synchronous: bool,
    /// Whether it has been given a wait or a barrier that the driver could not skip.
    pub has_dependencies: bool,
    pub next: Ticket,
    queued: VecDeque<Submitted>,
    started: BTreeMap<Ticket, Submitted>,
    /// Set while its first queued command waits for events, so that a cycle ends the search.
    waiting: bool,
}

impl Stream {
    pub fn new(engine: Engine, queue: [u32; 2], synchronous: bool) -> Self {
        let (queued, started) = Default::default();
        Self { engine, queue, synchronous, has_dependencies: false, next: 0, queued, started, waiting: false }
    }

    pub fn has_finished(&self, tickets: Range<Ticket>) -> bool {
        let first_queued = self.queued.front().map_or(self.next, |first| first.ticket);
        tickets.is_empty() || (tickets.end <= first_queued && self.started.range(tickets).next().is_none())
    }

    pub fn is_idle(&self) -> bool {
        self.has_finished(0..self.next)
    }
}

/// What the host waits for.
#[derive(Clone)]
pub enum Goal {
    Event(Handle),
    Commands(Handle, Range<Ticket>),
    /// A fence that was never submitted.
    Never,
}

/// The goal depends on an event that no submitted command can signal now.
struct Blocked;

impl State {
    fn stream(&mut self, handle: Handle) -> &mut Stream {
        self.streams.find(handle).expect("a stream outlives its commands")
    }

    /// `list` is the one that the command came from.
    pub fn submit(&mut self, stream: Handle, list: Handle, command: Arc<Command>, after: After) {
        let ticket = self.stream(stream).next;
        for object in command.objects().chain([list]) {
            *self.in_flight.entry(object).or_default() += 1;
            self.guard_if_shared(object, true);
        }
        if let Some(event) = command.signal.and_then(|event| self.events.find(event)) {
            event.signallers.push((stream, ticket));
            event.used = true;
            event.unseen_on = self.lists.find(list).is_some_and(|list| list.is_immediate()).then_some(stream);
        }
        let after = if matches!(command.action, Action::Barrier) { After::Everything } else { after };
        self.work.pending += 1;
        self.work.held_up += u64::from(self.shares_a_busy_queue(stream));
        let into = self.stream(stream);
        into.next += 1;
        into.queued.push_back(Submitted { ticket, command, after, list });
        if into.queued.len() > BACKLOG && !self.stalled {
            let _ = self.finish(stream, 0..ticket + 1 - BACKLOG as u64);
            pages::close_opened();
        }
        PROGRESS.notify_all();
    }

    fn shares_a_busy_queue(&mut self, stream: Handle) -> bool {
        let place = |stream: &Stream| (stream.engine.device, stream.queue);
        let own = place(self.stream(stream));
        self.streams.iter().any(|(handle, other)| handle != stream && place(other) == own && !other.is_idle())
    }

    /// The device reports no concurrent access, so the host may not touch shared memory that is in flight.
    fn guard_if_shared(&mut self, object: Handle, in_flight: bool) {
        if let Some(allocation) = self.allocations.find(object).filter(|found| found.block.kind == Kind::Shared) {
            allocation.block.set_closed(in_flight);
        }
    }

    fn retire(&mut self, stream: Handle, submitted: &Submitted) {
        for object in submitted.command.objects().chain([submitted.list]) {
            let users = self.in_flight.get_mut(&object).expect("counted at submission");
            *users -= 1;
            if *users == 0 {
                self.in_flight.remove(&object);
                self.guard_if_shared(object, false);
            }
        }
        if let Some(event) = submitted.command.signal.and_then(|event| self.events.find(event)) {
            event.signallers.retain(|&signaller| signaller != (stream, submitted.ticket));
        }
        self.work.pending -= 1;
    }

    fn finish(&mut self, stream: Handle, tickets: Range<Ticket>) -> Result<(), Blocked> {
        while let Some(first) = self.stream(stream).queued.front().filter(|first| first.ticket < tickets.end) {
            let (ticket, command, after) = (first.ticket, first.command.clone(), first.after);
            if std::mem::replace(&mut self.stream(stream).waiting, true) {
                return Err(Blocked);
            }
            let signalled = command.waits.iter().rev().try_for_each(|&event| self.bring_about(event));
            self.stream(stream).waiting = false;
            signalled?;
            match after {
                After::Nothing => {}
                After::Previous => self.finish_started(stream, ticket - 1..ticket),
                After::Everything => self.finish_started(stream, 0..ticket),
            }
            let own = self.stream(stream);
            own.started.extend(own.queued.pop_front().map(|first| (ticket, first)));
            if command.is_instant() {
                self.finish_started(stream, ticket..ticket + 1);
            }
        }
        self.finish_started(stream, tickets);
        Ok(())
    }

    fn finish_started(&mut self, stream: Handle, tickets: Range<Ticket>) {
        while let Some((&last, _)) = self.stream(stream).started.range(tickets.clone()).next_back() {
            let submitted = self.stream(stream).started.remove(&last).expect("just found");
            self.run(&submitted.command);
            self.retire(stream, &submitted);
        }
    }

    /// Runs what it takes for `event` to be signalled.
    fn bring_about(&mut self, event: Handle) -> Result<(), Blocked> {
        let found = self.events.find(event).ok_or(Blocked)?;
        let (signalled, signallers) = (found.signalled, found.signallers.clone());
        let reached = |(stream, ticket)| self.finish(stream, ticket..ticket + 1).is_ok();
        if signalled || signallers.into_iter().any(reached) { Ok(()) } else { Err(Blocked) }
    }

    /// Drops all submitted work, as a reset of the device does.
    pub fn lose_every_context(&mut self) {
        self.lost = true;
        self.contexts.iter().for_each(|(_, context)| context.lost = true);
        let mut dropped = Vec::new();
        for (handle, stream) in self.streams.iter() {
            let commands = std::mem::take(&mut stream.started).into_values().chain(stream.queued.drain(..));
            dropped.extend(commands.map(|submitted| (handle, submitted)));
        }
        dropped.iter().for_each(|(stream, submitted)| self.retire(*stream, submitted));
        PROGRESS.notify_all();
    }

    fn has_reached(&mut self, goal: &Goal) -> Outcome<bool> {
        Ok(match goal {
            Goal::Event(event) => self.events.get(*event)?.signalled,
            Goal::Commands(stream, tickets) => self.streams.get(*stream)?.has_finished(tickets.clone()),
            Goal::Never => false,
        })
    }

    fn note_blocked(&mut self, object: Handle, time: Duration) -> Outcome {
        let blocked = &mut self.waiting.entry(object).or_default().blocked;
        *blocked += time;
        require!(*blocked < PATIENCE, "deadlock: no submitted work has been able to end this wait for {PATIENCE:?}");
        Ok(())
    }

    /// The short pauses in a loop of polls count as waiting.
    fn note_refusal(&mut self, object: Handle) -> Outcome {
        let last = self.waiting.entry(object).or_default().last_refusal.replace(Instant::now());
        let pause = last.map(|last| last.elapsed()).filter(|&pause| pause < POLLING_PAUSE && !self.stalled);
        self.note_blocked(object, pause.unwrap_or_default())
    }

    fn pursue(&mut self, goal: &Goal) -> Result<(), Blocked> {
        let result = match goal {
            _ if self.stalled => Err(Blocked),
            Goal::Event(event) => self.bring_about(*event),
            Goal::Commands(stream, tickets) => self.finish(*stream, tickets.clone()),
            Goal::Never => Err(Blocked),
        };
        pages::close_opened();
        // What ran may be what another thread waits for.
        if result.is_ok() {
            PROGRESS.notify_all();
        }
        result
    }
}

/// The host waits on `object` for up to `timeout` nanoseconds. `goal` gives its context and what it stands for.
///
/// A poll of unfinished work fails the first time and runs the work the second, so polling loops end.
pub fn wait(object: Handle, timeout: u64, goal: impl FnOnce(&mut State) -> Outcome<(Handle, Goal)>) -> Outcome {
    let (began, limit) = (Instant::now(), Duration::from_nanos(timeout));
    let mut state = STATE.lock();
    let (context, goal) = goal(&mut state)?;
    loop {
        state.usable(context, None)?;
        let may_run = timeout > 0 || std::mem::replace(&mut state.waiting.entry(object).or_default().polled, true);
        if state.has_reached(&goal)? || (may_run && state.pursue(&goal).is_ok()) {
            state.waiting.remove(&object);
            return Ok(());
        }
        if state.hung && began.elapsed() >= HANG_CHECK {
            state.lose_every_context();
            continue;
        }
        let Some(left) = limit.checked_sub(began.elapsed()).filter(|left| !left.is_zero()) else {
            state.work.spun += limit;
            state.note_refusal(object)?;
            return Err(ze_result_t::ZE_RESULT_NOT_READY);
        };
        let (asleep, stalled) = (Instant::now(), state.stalled);
        PROGRESS.wait_for(&mut state, left.min(Duration::from_secs(1)));
        state.note_blocked(object, if stalled { Duration::ZERO } else { asleep.elapsed() })?;
    }
}

/// Waits for all that `stream`, which belongs to `owner`, has been given.
pub fn drain(owner: Handle, stream: Handle, timeout: u64) -> Outcome {
    wait(owner, timeout, |state| {
        let found = state.streams.get(stream)?;
        Ok((found.engine.context, Goal::Commands(stream, 0..found.next)))
    })
}

/// Ends a submission: on a stream in synchronous mode, that means running it.
pub fn settle(owner: Handle, stream: Handle) -> Outcome {
    let synchronous = STATE.lock().streams.get(stream)?.synchronous;
    if synchronous { drain(owner, stream, u64::MAX) } else { Ok(()) }
}
