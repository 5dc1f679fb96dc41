//! A group's barriers. A thread signals one, and may work on before it waits for the others.

use crate::stop::{Result, stop};

#[derive(Default)]
pub(crate) struct Barriers {
    /// Those that some thread has signalled and others have not.
    open: Vec<Barrier>,
}

struct Barrier {
    number: u8,
    /// A bit for each thread.
    arrived: u128,
    expected: u32,
    /// Whether a thread that has ended counts as having arrived.
    excuses_ended: bool,
}

impl Barriers {
    pub fn signal(&mut self, number: u8, thread: usize, expected: u32, excuses_ended: bool) -> Result<()> {
        match self.open.iter_mut().find(|barrier| barrier.number == number) {
            None => self.open.push(Barrier { number, arrived: 1 << thread, expected, excuses_ended }),
            Some(barrier) if barrier.arrived >> thread & 1 != 0 => stop!("the thread signals barrier {number} twice"),
            Some(barrier) => barrier.arrived |= 1 << thread,
        }
        self.close(0);
        Ok(())
    }

    /// Closes the barriers that all have reached, given a bit for each thread that has ended.
    pub(super) fn close(&mut self, ended: u128) {
        self.open.retain(|barrier| {
            (barrier.arrived | if barrier.excuses_ended { ended } else { 0 }).count_ones() < barrier.expected
        });
    }

    pub(super) fn holds_up(&self, number: u8, thread: usize) -> bool {
        self.open.iter().any(|barrier| barrier.number == number && barrier.arrived >> thread & 1 != 0)
    }
}
