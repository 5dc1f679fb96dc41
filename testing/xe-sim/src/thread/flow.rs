//! Branches. A thread has one address, and lanes that went elsewhere wait until it reaches them.

use super::Thread;
use crate::instruction::{Branch, Instruction};
use crate::stop::{Result, stop};

#[derive(Default)]
pub(super) struct Divergence {
    /// Addresses, and the lanes that wait at each.
    places: Vec<(u32, u32)>,
    waiting: u32,
    /// The lanes that have not returned from the current subroutine.
    called: u32,
}

impl Divergence {
    pub fn waiting(&self) -> u32 {
        self.waiting
    }

    #[inline]
    pub fn wake(&mut self, address: u32) {
        if let Some(index) = self.places.iter().position(|&(place, _)| place == address) {
            self.waiting &= !self.places.swap_remove(index).1;
        }
    }

    fn park(&mut self, lanes: u32, address: u32) {
        self.waiting |= lanes;
        match self.places.iter_mut().find(|(place, _)| *place == address) {
            Some((_, parked)) => *parked |= lanes,
            None if lanes != 0 => self.places.push((address, lanes)),
            None => {}
        }
    }
}

impl Thread {
    /// Returns the address at which the thread goes on.
    pub(super) fn branch(&mut self, instruction: &Instruction, branch: &Branch) -> Result<u32> {
        let (here, running) = (self.address, self.running());
        let next = here + instruction.length;
        let at = |distance| here.wrapping_add_signed(distance);
        let holds = self.predicated(instruction);
        // A branch of one channel decides for all lanes.
        let (concerned, taking) = match instruction.channels {
            1 => (running, if holds & 1 == 0 { 0 } else { running }),
            _ => {
                let concerned = running & instruction.all_channels() << instruction.first_channel;
                (concerned, concerned & holds << instruction.first_channel)
            }
        };
        let mut leave = |lanes, target, rejoin| {
            self.lanes.park(lanes, at(target));
            if lanes == running { at(rejoin) } else { next }
        };
        Ok(match *branch {
            Branch::Goto { rejoin, target: target @ 1.. } => leave(taking, target, rejoin),
            Branch::If { otherwise } => leave(concerned & !taking, otherwise, otherwise),
            Branch::Goto { .. } if taking == 0 => next,
            Branch::Goto { target, .. } => {
                self.lanes.park(running & !taking, next);
                at(target)
            }
            Branch::Join { rejoin } if running == 0 => at(rejoin),
            Branch::Jump(ref distance) if holds & 1 != 0 => at(self.registers.scalar(distance) as i32),
            Branch::Join { .. } | Branch::Jump(_) => next,
            Branch::Call { .. } if taking == 0 => next,
            Branch::Call { link, target } => {
                self.registers.set_dword(link, next);
                self.registers.set_dword(link + 4, std::mem::replace(&mut self.lanes.called, taking));
                self.lanes.park(running & !taking, next);
                at(target)
            }
            Branch::Return { link } => {
                if taking & !self.lanes.called != 0 {
                    stop!("lanes return from a subroutine that they did not call");
                }
                let back = self.registers.dword(link);
                self.lanes.park(taking, back);
                self.lanes.called &= !taking;
                if self.lanes.called != 0 {
                    return Ok(next);
                }
                self.lanes.called = self.registers.dword(link + 4);
                back
            }
        })
    }
}
