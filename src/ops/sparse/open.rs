//! A group's scan that restarts at the end of each row.

use crate::ops::GROUP;
use crate::prelude::*;

const MOST_SUB_GROUPS: usize = GROUP / 8;

/// What some consecutive entries leave for the row that is open after them.
#[derive(Clone, Copy, DeviceType)]
pub(super) struct Open<S> {
    pub sum: S,
    /// Not zero if a row ends among them.
    pub ends: u32,
}

#[device]
impl<S: Scalar> Open<S> {
    pub fn then(self, later: Self) -> Self {
        Self { sum: if later.ends == 0 { self.sum + later.sum } else { later.sum }, ends: self.ends | later.ends }
    }

    fn of_earlier_lane(self, kc: &KernelContext, distance: usize) -> Self {
        let lane = kc.lane().wrapping_sub(distance);
        let other = Self { sum: kc.sub_group_shuffle(self.sum, lane), ends: kc.sub_group_shuffle(self.ends, lane) };
        if kc.lane() >= distance { other } else { Self { sum: S::ZERO, ends: 0 } }
    }

    /// That of all the work-items before this one.
    pub fn before(self, kc: &KernelContext) -> Self {
        let (mut sums, mut ends) = (kc.local::<S, MOST_SUB_GROUPS>(), kc.local::<u32, MOST_SUB_GROUPS>());
        let (id, width, mut through) = (kc.local_id().x, kc.sub_group_size(), self);
        #[unroll]
        for step in 0..width.ilog2() {
            through = through.of_earlier_lane(kc, 1 << step).then(through);
        }
        if id % width == width - 1 {
            (sums[id / width], ends[id / width]) = (through.sum, through.ends);
        }
        kc.barrier();
        let mut earlier = Self { sum: S::ZERO, ends: 0 };
        #[unroll]
        for other in 0..GROUP / width - 1 {
            let both = earlier.then(Self { sum: sums[other], ends: ends[other] });
            earlier = if other < id / width { both } else { earlier };
        }
        earlier.then(through.of_earlier_lane(kc, 1))
    }
}
