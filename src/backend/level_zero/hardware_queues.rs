//! Spreads lists over a device's queues. Lists on one queue are one stream to the hardware, so a wait in one holds up all.

use std::sync::Arc;

use zehat_level_zero::__private::Encoder;

use crate::Result;
use crate::backend::QueueKind;
use crate::level_zero::{Context, Device, Engine, QueueGroup};

/// Each user holds a reference.
pub(super) struct HardwareQueue {
    group: QueueGroup,
    index: u32,
}

impl HardwareQueue {
    pub(super) fn new_list(&self, context: &Context) -> Result<Encoder> {
        Ok(Encoder::immediate(context, &self.group, self.index)?)
    }
}

pub(super) struct HardwareQueues {
    /// Of one group, so that a closed list can run on any.
    compute: Vec<Arc<HardwareQueue>>,
    copy: Vec<Arc<HardwareQueue>>,
}

impl HardwareQueues {
    pub(super) fn of(device: &Device) -> Result<Self> {
        fn queues(group: &QueueGroup) -> impl Iterator<Item = Arc<HardwareQueue>> {
            (0..group.engines()).map(|index| Arc::new(HardwareQueue { group: group.clone(), index }))
        }
        let copy_only = device.properties().queue_groups().iter().filter(|group| group.copies() && !group.computes());
        Ok(Self {
            compute: queues(device.queue_group(Engine::Compute)?).collect(),
            copy: copy_only.flat_map(queues).collect(),
        })
    }

    pub(super) fn least_used(&self, kind: QueueKind) -> Arc<HardwareQueue> {
        let queues = if kind == QueueKind::Copy && !self.copy.is_empty() { &self.copy } else { &self.compute };
        queues.iter().min_by_key(|queue| Arc::strong_count(queue)).expect("a compute group has a queue").clone()
    }
}
