//! What the work-items of a sub-group or a group do together.

use zehat_ir::*;

use super::Machine;
use crate::{FaultKind, Result};

pub(super) fn scope(op: Collective) -> Scope {
    match op {
        Collective::Reduce(scope, _) | Collective::Scan { scope, .. } => scope,
        Collective::Shuffle(_) | Collective::Broadcast(_) | Collective::Ballot => Scope::SubGroup,
    }
}

impl Machine<'_> {
    /// Refuses a group or a sub-group that is only partly among `items`, and gives its size.
    pub(super) fn require_whole(&self, scope: Scope, operation: &str, items: &[usize]) -> Result<usize> {
        let (size, unit) = match scope {
            Scope::Group => (self.shape.group_size(), "group"),
            Scope::SubGroup => (self.shape.sub_group as usize, "sub-group"),
        };
        for team in items.chunks(size) {
            let first = team[0] - team[0] % size;
            if team.get(size - 1) != Some(&(first + size - 1)) {
                let absent = (first..).find(|item| !team.contains(item)).expect("the team has a gap");
                let other = self.name_item(self.group, absent);
                let text = format!(
                    "it reached this {operation} without {other}; move it to where the whole {unit} comes together"
                );
                return Err(self.fault(team[0], FaultKind::Divergence(text)));
            }
        }
        Ok(size)
    }

    pub(super) fn collective(&mut self, result: Value, op: Collective, value: Value, items: &[usize]) -> Result<()> {
        let name = match op {
            Collective::Shuffle(_) => "shuffle",
            Collective::Broadcast(_) => "broadcast",
            Collective::Ballot => "ballot",
            Collective::Reduce(..) => "reduction",
            Collective::Scan { .. } => "scan",
        };
        let (size, to) = (self.require_whole(scope(op), name, items)?, self.register(result));
        for team in items.chunks(size) {
            if let Collective::Shuffle(lane) | Collective::Broadcast(lane) = op {
                self.shuffle(result, value, lane, matches!(op, Collective::Broadcast(_)), team)?;
                continue;
            }
            let mut values: Vec<_> = team.iter().map(|&item| self.constant(value, item)).collect();
            match op {
                Collective::Reduce(_, combine) => reduce(combine, &mut values),
                Collective::Scan { combine, inclusive, .. } => scan(combine, inclusive, &mut values),
                _ => {
                    let votes = values.iter().rfold(0, |votes, vote| votes << 1 | vote.bits());
                    values.fill(Constant::from_bits(Type::U64, votes));
                }
            }
            team.iter().zip(values).for_each(|(&item, value)| at!(self.cells, to, item) = value.bits());
            if let Some(item) = self.rules.trap_nan.then(|| self.first_nan(result, team)).flatten() {
                return Err(self.fault(item, FaultKind::NotANumber(format!("this {name}"))));
            }
        }
        Ok(())
    }

    fn shuffle(&mut self, result: Value, value: Value, lane: Value, same_lane: bool, team: &[usize]) -> Result<()> {
        let (to, from, lanes) = (self.register(result), self.register(value), self.register(lane));
        let size = team.len() as u64;
        let first = at!(self.cells, lanes, team[0]) % size;
        each!(item in team => {
            let lane = at!(self.cells, lanes, item);
            if self.rules.lowered && lane >= size {
                return Err(self.undefined(item, format!("a shuffle names lane {lane} of {size}")));
            }
            if same_lane && lane % size != first {
                let other = self.name_item(self.group, team[0]);
                let text = format!(
                    "it broadcasts lane {}, and {other} lane {first}; name one lane throughout, or use a shuffle",
                    lane % size
                );
                return Err(self.fault(item, FaultKind::Divergence(text)));
            }
            at!(self.cells, to, item) = at!(self.cells, from, team[(lane % size) as usize]);
        });
        Ok(())
    }
}

/// Neighbours first, then neighbouring pairs, and so on.
fn reduce(combine: Combine, values: &mut [Constant]) {
    let mut distance = 1;
    while distance < values.len() {
        for left in (0..values.len() - distance).step_by(2 * distance) {
            values[left] = eval::combine(combine, values[left], values[left + distance]);
        }
        distance *= 2;
    }
    values.fill(values[0]);
}

fn scan(combine: Combine, inclusive: bool, values: &mut [Constant]) {
    for next in 1..values.len() {
        values[next] = eval::combine(combine, values[next - 1], values[next]);
    }
    if !inclusive {
        values.rotate_right(1);
        values[0] = eval::identity(combine, values[0].ty());
    }
}
