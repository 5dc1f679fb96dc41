#![allow(clippy::too_many_arguments, reason = "the signatures are those of the API")]

use super::{device, kernel, list};
use crate::command::{Action, Command, Direction};
use crate::ffi::{Address, Array};
use crate::objects::{Engine, Handle, List, ListMode, STATE, State};
use crate::pages::Kind;
use crate::schedule::{self, After};
use crate::{Outcome, call, release, settings::SETTINGS};
use level_zero_sys::*;
use std::sync::Arc;

type Events = Array<ze_event_handle_t>;

fn check_events(state: &mut State, engine: Engine, command: &Command) -> Outcome {
    for event in command.events() {
        require!(state.events.get(event)?.context == engine.context, "the event {event} belongs to another context");
    }
    Ok(())
}

fn append(
    list: Handle,
    signal: Handle,
    waits: Vec<Handle>,
    make: impl FnOnce(&mut State, Engine) -> Outcome<Command>,
) -> Outcome {
    let _list = call::claim(list)?;
    let mut state = STATE.lock();
    let List { engine, in_order, .. } = *state.lists.get(list)?;
    state.usable(engine.context, None)?;
    let command = Arc::new(Command { waits, signal: signal.unless_null(), ..make(&mut state, engine)? });
    check_events(&mut state, engine, &command)?;
    match state.lists.get(list)?.mode {
        ListMode::Recorded { ref mut commands, closed } => {
            require!(!closed, "the list is closed");
            commands.push(command);
            Ok(())
        }
        ListMode::Immediate { stream } => {
            let is_dependency = is_dependency(&mut state, &command);
            state.streams.get(stream)?.has_dependencies |= is_dependency;
            let blocks = in_order && !state.streams.get(stream)?.has_dependencies && is_small_transfer(&command.action);
            state.submit(stream, list, command, if in_order { After::Everything } else { After::Nothing });
            drop(state);
            if blocks { schedule::drain(list, stream, u64::MAX) } else { schedule::settle(list, stream) }
        }
    }
}

/// Intel's in-order lists may skip any other barrier or wait.
fn is_dependency(state: &mut State, command: &Command) -> bool {
    match command.action {
        Action::Barrier => command.signal.and_then(|event| state.events.find(event)).is_some_and(|event| !event.used),
        Action::Nothing => command.waits.iter().any(|&event| state.events.find(event).is_some_and(|it| !it.signalled)),
        _ => false,
    }
}

/// Until a list has a dependency, Intel's driver makes these on the host, after waiting for the list without limit. The
/// sizes are those of Battlemage.
fn is_small_transfer(action: &Action) -> bool {
    match *action {
        _ if SETTINGS.integrated => false,
        Action::Copy { size, direction: Direction::Upload, .. } => size <= 64 << 10,
        Action::Copy { size, direction: Direction::Download, .. } => size <= 4 << 10,
        _ => false,
    }
}

/// The allocation that a transfer touches and whether it is device memory, or `None` for plain host memory.
fn operand(state: &mut State, engine: Engine, address: usize, size: usize) -> Outcome<Option<(Handle, bool)>> {
    require!(address != 0, "the pointer is null");
    let Some((handle, allocation)) = state.locate(address, size)? else { return Ok(None) };
    // Another context's host memory is plain host memory to this one.
    if allocation.block.kind != Kind::Host {
        allocation.require_reachable(engine.context, engine.device)?;
    }
    Ok(Some((handle, allocation.block.kind == Kind::Device)))
}

fn transfer(action: Action, operands: &[Option<(Handle, bool)>]) -> Command {
    Command { allocations: operands.iter().flatten().map(|(handle, _)| *handle).collect(), ..Command::new(action) }
}

pub fn barrier(list: Handle, signal: Handle, wait_count: u32, waits: Events) -> Outcome {
    // With wait events, a barrier waits for those alone.
    let action = if wait_count == 0 { Action::Barrier } else { Action::Nothing };
    append(list, signal, waits.handles(wait_count)?, |_, _| Ok(Command::new(action)))
}

pub fn signal_event(list: Handle, event: Handle) -> Outcome {
    require!(event.unless_null().is_some(), "the event is null");
    append(list, event, Vec::new(), |_, _| Ok(Command::new(Action::Nothing)))
}

pub fn wait_on_events(list: Handle, count: u32, events: Events) -> Outcome {
    append(list, Handle::default(), events.handles(count)?, |_, _| Ok(Command::new(Action::Nothing)))
}

pub fn reset_event(list: Handle, event: Handle) -> Outcome {
    append(list, Handle::default(), Vec::new(), |_, _| Ok(Command::new(Action::ResetEvent(event))))
}

pub fn copy(
    list: Handle,
    Address(to): Address,
    Address(from): Address,
    size: usize,
    signal: Handle,
    wait_count: u32,
    waits: Events,
) -> Outcome {
    append(list, signal, waits.handles(wait_count)?, |state, engine| {
        let operands = [operand(state, engine, to, size)?, operand(state, engine, from, size)?];
        require!(to.abs_diff(from) >= size, "the source and the destination overlap");
        let direction = match operands.map(|operand| operand.is_some_and(|(_, on_device)| on_device)) {
            [true, false] => Direction::Upload,
            [false, true] => Direction::Download,
            _ => Direction::Other,
        };
        Ok(transfer(Action::Copy { to, from, size, direction }, &operands))
    })
}

pub fn fill(
    list: Handle,
    Address(at): Address,
    pattern: Array<u8>,
    pattern_size: usize,
    size: usize,
    signal: Handle,
    wait_count: u32,
    waits: Events,
) -> Outcome {
    append(list, signal, waits.handles(wait_count)?, |state, engine| {
        let most = device::max_fill_pattern(engine.copy_only);
        require!(
            pattern_size.is_power_of_two() && pattern_size <= most,
            "a pattern of {pattern_size} bytes is no power of two up to {most}"
        );
        require!(
            at.is_multiple_of(pattern_size) && size.is_multiple_of(pattern_size),
            "the address or the size is no multiple of the pattern"
        );
        let operand = operand(state, engine, at, size)?;
        let (ranges, groups) = match engine.copy_only {
            true => (Vec::from_iter(Some(0..size)), 0),
            false => (SETTINGS.release.filled(size, pattern_size).into(), release::fill_groups(size, pattern_size)),
        };
        Ok(transfer(Action::Fill { at, pattern: pattern.read(pattern_size)?.to_vec(), ranges, groups }, &[operand]))
    })
}

pub fn write_timestamp(list: Handle, at: *mut u64, signal: Handle, wait_count: u32, waits: Events) -> Outcome {
    append(list, signal, waits.handles(wait_count)?, |state, engine| {
        Ok(transfer(Action::WriteTimestamp { at: at as usize }, &[operand(state, engine, at as usize, 8)?]))
    })
}

/// A hint: it is checked and has no effect.
pub fn prefetch(list: Handle, Address(at): Address, size: usize) -> Outcome {
    append(list, Handle::default(), Vec::new(), |state, engine| {
        operand(state, engine, at, size).map(|_| Command::new(Action::Nothing))
    })
}

pub fn advise(list: Handle, device: Handle, at: Address, size: usize, _: ze_memory_advice_t) -> Outcome {
    device.device_index()?;
    prefetch(list, at, size)
}

pub fn launch(
    list: Handle,
    kernel: Handle,
    count: &ze_group_count_t,
    signal: Handle,
    wait_count: u32,
    waits: Events,
) -> Outcome {
    let _kernel = call::claim(kernel)?;
    append(list, signal, waits.handles(wait_count)?, |state, engine| kernel::launch(state, engine, kernel, count))
}

pub fn closed_lists(
    list: Handle,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    signal: Handle,
    wait_count: u32,
    waits: Events,
) -> Outcome {
    let _list = call::claim(list)?;
    let mut state = STATE.lock();
    let List { engine, in_order, mode: ListMode::Immediate { stream } } = *state.lists.get(list)? else {
        return Err(violation!("only an immediate list can run other lists"));
    };
    state.usable(engine.context, None)?;
    let before = Command { waits: waits.handles(wait_count)?, ..Command::new(Action::Nothing) };
    let end = signal.unless_null().map(|event| Command { signal: Some(event), ..Command::new(Action::Barrier) });
    [&before].into_iter().chain(&end).try_for_each(|command| check_events(&mut state, engine, command))?;
    let commands = list::replay(&mut state, engine, &lists.handles(count)?)?;
    let ordered = in_order && SETTINGS.release.orders_replays();
    state.submit(stream, list, Arc::new(before), if ordered { After::Everything } else { After::Nothing });
    for (from, command, after) in commands.into_iter().chain(end.map(|end| (list, Arc::new(end), After::Everything))) {
        state.submit(stream, from, command, after);
    }
    drop(state);
    schedule::settle(list, stream)
}
