//! Constants that operations compute once and keep on the device.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Buffer;
use crate::Result;

/// More than the transforms of a few shapes in three dimensions need.
const MOST_KEPT: usize = 64;

/// What a table holds, and the numbers that decide its contents.
pub(crate) type TableKey = (&'static str, [usize; 4]);

/// The one that was used last is at the front.
#[derive(Default)]
pub(crate) struct Tables(Mutex<VecDeque<(TableKey, Arc<Buffer<u8>>)>>);

impl Tables {
    pub fn get(&self, key: TableKey, make: &dyn Fn() -> Result<Buffer<u8>>) -> Result<Arc<Buffer<u8>>> {
        let known = self.0.lock().iter().find(|(known, _)| *known == key).map(|(_, table)| table.clone());
        // Other threads need not wait while it is made.
        let table = known.map_or_else(|| make().map(Arc::new), Ok)?;
        let mut kept = self.0.lock();
        kept.retain(|(known, _)| *known != key);
        kept.truncate(MOST_KEPT - 1);
        kept.push_front((key, table.clone()));
        Ok(table)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
