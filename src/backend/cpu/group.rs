//! The work-items of a group, taking turns from one meeting to the next.

use zehat_ir::{Constant, Scope, eval};

use super::fiber::{Failure, Fiber, Stop};
use super::worker::{Worker, position};
use crate::kernel::native::{Exchange, Meeting};
use crate::{FaultKind, Result};

pub(super) struct Group {
    size: [usize; 3],
    sub_group_size: usize,
    members: Vec<Member>,
    values: Vec<Constant>,
}

struct Member {
    id: [usize; 3],
    /// None before its first turn, so that those who never wait share one stack.
    fiber: Option<Fiber>,
    /// None once it has ended.
    meeting: Option<Meeting>,
    reply: u64,
}

fn scope(exchange: Exchange) -> Scope {
    match exchange {
        Exchange::Barrier => Scope::Group,
        Exchange::Shuffle | Exchange::Ballot => Scope::SubGroup,
        Exchange::Reduce(scope, _) | Exchange::Scan { scope, .. } => scope,
    }
}

impl Group {
    pub(super) fn new(size: [usize; 3], sub_group_size: usize) -> Self {
        Self { size, sub_group_size, members: Vec::new(), values: Vec::new() }
    }

    /// A fault ends the whole group at once, so nobody is left waiting.
    pub(super) fn run(&mut self, worker: &mut Worker<'_>, group_id: [usize; 3]) -> Result<()> {
        let size = self.size;
        self.members.extend((0..size.iter().product()).map(|index| {
            let local_id = position(index, size);
            let id = std::array::from_fn(|axis| group_id[axis] * size[axis] + local_id[axis]);
            Member { id, fiber: None, meeting: None, reply: 0 }
        }));
        let outcome = self.take_turns(worker);
        self.members.drain(..).filter_map(|member| member.fiber).for_each(|mut fiber| fiber.retire(&mut worker.stacks));
        outcome
    }

    fn take_turns(&mut self, worker: &mut Worker<'_>) -> Result<()> {
        loop {
            for sub_group in self.members.chunks_mut(self.sub_group_size) {
                loop {
                    sub_group.iter_mut().try_for_each(|member| member.take_turn(worker))?;
                    if sub_group[0].exchange().map(scope) != Some(Scope::SubGroup) {
                        break;
                    }
                    exchange(sub_group, &mut self.values).map_err(|failure| worker.error(failure))?;
                }
            }
            exchange(&mut self.members, &mut self.values).map_err(|failure| worker.error(failure))?;
            if self.members[0].meeting.is_none() {
                return Ok(());
            }
        }
    }
}

impl Member {
    #[inline]
    fn exchange(&self) -> Option<Exchange> {
        self.meeting.as_ref().map(|meeting| meeting.exchange)
    }

    #[inline]
    fn take_turn(&mut self, worker: &mut Worker<'_>) -> Result<()> {
        let fiber = match &mut self.fiber {
            Some(fiber) => fiber,
            // SAFETY: the group retires its fibers before it gives the worker back, and groups are whole.
            none => none.insert(unsafe { worker.start(self.id) }?),
        };
        self.meeting = match fiber.resume(self.reply, &mut worker.stacks) {
            Stop::Met(meeting) => Some(meeting),
            Stop::Failed(failure) => return Err(worker.error(*failure)),
            Stop::Ended => None,
        };
        Ok(())
    }
}

/// Gives each member its reply, once it is certain that all have come for the same thing.
fn exchange(members: &mut [Member], values: &mut Vec<Constant>) -> Result<(), Failure> {
    let first = members[0].exchange();
    if let Some(other) = members.iter().find(|member| member.exchange() != first) {
        return Err(divergence(&members[0], other));
    }
    let Some(exchange) = first.filter(|exchange| *exchange != Exchange::Barrier) else { return Ok(()) };

    values.clear();
    values.extend(members.iter().filter_map(|member| Some(member.meeting?.value)));
    let mut reply_to_all = |bits| members.iter_mut().for_each(|member| member.reply = bits);
    match exchange {
        Exchange::Barrier => {}
        Exchange::Ballot => reply_to_all(values.iter().rfold(0, |mask, vote| mask << 1 | vote.bits())),
        Exchange::Reduce(_, combine) => {
            let mut distance = 1;
            while distance < values.len() {
                for left in (0..values.len() - distance).step_by(2 * distance) {
                    values[left] = eval::combine(combine, values[left], values[left + distance]);
                }
                distance *= 2;
            }
            reply_to_all(values[0].bits());
        }
        Exchange::Shuffle => {
            for member in members {
                member.reply = values[member.meeting.map_or(0, |meeting| meeting.lane) % values.len()].bits();
            }
        }
        Exchange::Scan { combine, inclusive, .. } => {
            let mut before = None;
            for (member, &value) in members.iter_mut().zip(values.iter()) {
                let through = before.map_or(value, |before| eval::combine(combine, before, value));
                let reply = if inclusive { through } else { before.unwrap_or(eval::identity(combine, value.ty())) };
                (member.reply, before) = (reply.bits(), Some(through));
            }
        }
    }
    Ok(())
}

/// The runtime refuses a kernel that could get here, unless a race changes what it took to be uniform.
fn divergence(one: &Member, other: &Member) -> Failure {
    let (waiting, absent) = if one.meeting.is_some() { (one, other) } else { (other, one) };
    let [x, y, z] = absent.id;
    Failure {
        work_item: waiting.id,
        site: waiting.meeting.expect("members that differ have not both ended").site,
        kind: FaultKind::Divergence(format!(
            "work-item ({x}, {y}, {z}) did not get here; run it on the `check` backend"
        )),
    }
}
