//! What the simulator keeps about the driver's modules, kernels and lists.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use xe_sim::{Launch, Module, Stop};

use super::streams::{self, Command, Handle};

pub static OBJECTS: LazyLock<Mutex<Objects>> = LazyLock::new(Mutex::default);

/// What cannot be simulated stops the process only when it is launched, since a program may only look at it.
#[derive(Default)]
pub struct Objects {
    pub modules: HashMap<Handle, Result<Module, Stop>>,
    /// Each with the arguments and the group size that were last set.
    pub kernels: HashMap<Handle, Result<Launch, Stop>>,
    /// The lists that are not immediate.
    pub recorded: HashMap<Handle, Vec<Command>>,
}

pub fn change_kernel(kernel: Handle, change: impl FnOnce(&mut Launch)) {
    if let Some(Ok(launch)) = OBJECTS.lock().kernels.get_mut(&kernel) {
        change(launch);
    }
}

pub fn launch(kernel: Handle, groups: [u32; 3]) -> Command {
    match OBJECTS.lock().kernels.get(&kernel) {
        Some(Ok(launch)) => Command::Launch(Launch { groups, ..launch.clone() }),
        Some(Err(cause)) => crate::stop(cause),
        None => crate::stop("a launch names a kernel that does not exist"),
    }
}

/// The commands of closed lists, one list after the other.
pub fn replay(lists: impl Iterator<Item = Handle>) -> Vec<Command> {
    let objects = OBJECTS.lock();
    lists.flat_map(|list| objects.recorded.get(&list)).flatten().cloned().collect()
}

/// Records the commands, or submits them if `list` is immediate or a queue.
pub fn append(list: Handle, commands: impl Iterator<Item = Command>) {
    if let Some(recorded) = OBJECTS.lock().recorded.get_mut(&list) {
        return recorded.extend(commands);
    }
    streams::submit(list, commands);
}
