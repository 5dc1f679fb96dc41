//! Puts what the interpreter finds into words.

use zehat_ir::format::Spec;
use zehat_ir::*;

use super::races::{Race, Touch};
use super::{Machine, unflatten};
use crate::{Error, Fault, FaultKind};

/// The same mistake where nothing tests for it on a device.
pub(super) fn unchecked(kind: FaultKind) -> FaultKind {
    FaultKind::Undefined(format!("unchecked {kind}"))
}

impl Machine<'_> {
    /// A fault of a work-item of this group, at the current statement.
    pub(super) fn fault(&self, item: usize, kind: FaultKind) -> Error {
        let (file, line) = self.location.map_or(("<unknown>", 0), |at| (&self.kernel.files[at.file], at.line));
        let work_item = self.shape.global_id(self.group, item).map(|id| id as usize);
        Fault::new(self.kernel.name.clone(), file.to_owned(), line, work_item, kind).into()
    }

    pub(super) fn undefined(&self, item: usize, what: impl Into<String>) -> Error {
        self.fault(item, FaultKind::Undefined(what.into()))
    }

    pub(super) fn name_item(&self, group: [u64; 3], item: usize) -> String {
        let [x, y, z] = self.shape.global_id(group, item);
        format!("work-item ({x}, {y}, {z})")
    }

    pub(super) fn race(&self, item: usize, memory: Memory, touch: Touch, race: Race) -> Error {
        let (group, other, location) = self.clock.origin(&race);
        let group = unflatten(group, self.shape.group_count());
        let verbs = |touch| match touch {
            Touch::Write => ("writes", "wrote"),
            Touch::Read => ("reads", "read"),
            Touch::AtomicWrite => ("atomically updates", "atomically updated"),
            Touch::AtomicRead => ("atomically reads", "atomically read"),
        };
        let (whose, remedy) = match group == self.group {
            true => ("", "put a barrier between them"),
            false => (" of another group", "no barrier orders groups, so use two dispatches"),
        };
        let atomics = if touch.is_atomic() || race.touch.is_atomic() { "make both atomic" } else { "use atomics" };
        let text = format!(
            "it {} `{}[{}]`, which {}{whose} {} at {}; {remedy}, or {atomics}",
            verbs(touch).0,
            self.kernel.memories[memory].name,
            self.regions[memory.index()].element_at(race.byte),
            self.name_item(group, other),
            verbs(race.touch).1,
            self.kernel.describe(location),
        );
        self.fault(item, FaultKind::Race(text))
    }

    pub(super) fn first_nan(&self, value: Value, items: &[usize]) -> Option<usize> {
        let float = self.register(value).ty.is_float();
        items.iter().copied().take_while(|_| float).find(|&item| self.constant(value, item).float().is_nan())
    }

    pub(super) fn nan(&self, item: usize, operation: &str, operands: &[Constant]) -> Error {
        let show = |operand: &Constant| Spec::parse("?", operand.ty()).unwrap_or_default().render(*operand);
        let operands: Vec<_> = operands.iter().map(show).collect();
        self.fault(item, FaultKind::NotANumber(format!("`{operation}` of {}", operands.join(" and "))))
    }
}
