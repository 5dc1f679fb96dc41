//! The table behind the handles. A handle is an index and a generation, so one that has ended is never valid again.

use std::sync::Arc;

use parking_lot::RwLock;
use zehat::backend::plugin::abi::ZEHAT_ERROR_INVALID_HANDLE;

use crate::boundary::{Failure, Outcome, failure};
use crate::device::{Device, Memory};
use crate::event::Event;
use crate::kernel::Kernel;
use crate::list::List;
use crate::queue::Queue;

/// Never held across a call of the driver.
pub static OBJECTS: RwLock<Objects> = RwLock::new(Objects { slots: Vec::new(), vacant: Vec::new() });

pub struct Objects {
    slots: Vec<Slot>,
    vacant: Vec<usize>,
}

struct Slot {
    handle: u64,
    /// The handle of the device that it belongs to, or its own.
    device: u64,
    object: Option<Object>,
}

/// A type of object.
pub trait Kind: Sized {
    const NAME: &str;
    fn wrap(self) -> Object;
    fn peek(object: &Object) -> Option<&Self>;
    fn unwrap(object: Object) -> Option<Self>;
}

macro_rules! kinds {
    ($($variant:ident($ty:ty) $name:literal;)*) => {
        pub enum Object {
            $($variant($ty),)*
        }

        $(impl Kind for $ty {
            const NAME: &str = $name;

            fn wrap(self) -> Object {
                Object::$variant(self)
            }

            #[inline]
            fn peek(object: &Object) -> Option<&Self> {
                if let Object::$variant(inner) = object { Some(inner) } else { None }
            }

            fn unwrap(object: Object) -> Option<Self> {
                if let Object::$variant(inner) = object { Some(inner) } else { None }
            }
        })*
    };
}

kinds! {
    Device(Arc<Device>) "device";
    Memory(Memory) "allocation";
    Kernel(Kernel) "kernel";
    Queue(Arc<Queue>) "queue";
    Event(Arc<Event>) "event";
    List(List) "list";
}

const GENERATION: u64 = 1 << 32;

fn index(handle: u64) -> usize {
    (handle % GENERATION) as usize
}

#[cold]
fn stale(handle: u64, name: &str) -> Box<Failure> {
    let text = format!("{handle:#x} is no live {name}; it has been released, or this plugin gave it to none");
    failure(ZEHAT_ERROR_INVALID_HANDLE, text)
}

#[cold]
fn foreign(handle: u64, name: &str) -> Box<Failure> {
    let text = format!("the {name} {handle:#x} is another device's; use it with the handle that it was made with");
    failure(ZEHAT_ERROR_INVALID_HANDLE, text)
}

impl Objects {
    /// With no `device`, the object is one.
    pub fn insert(&mut self, device: Option<u64>, object: impl Kind) -> u64 {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { handle: self.slots.len() as u64, device: 0, object: None });
            self.slots.len() - 1
        });
        let handle = self.slots[index].handle + GENERATION;
        self.slots[index] = Slot { handle, device: device.unwrap_or(handle), object: Some(object.wrap()) };
        handle
    }

    /// An object and its device's handle.
    #[inline]
    pub fn find<T: Kind>(&self, handle: u64) -> Outcome<(&T, u64)> {
        let slot = self.slots.get(index(handle)).filter(|slot| slot.handle == handle);
        slot.and_then(|slot| Some((T::peek(slot.object.as_ref()?)?, slot.device))).ok_or_else(|| stale(handle, T::NAME))
    }

    #[inline]
    pub fn get<T: Kind>(&self, device: u64, handle: u64) -> Outcome<&T> {
        let (object, owner) = self.find(handle)?;
        if owner == device { Ok(object) } else { Err(foreign(handle, T::NAME)) }
    }

    pub fn remove<T: Kind>(&mut self, device: u64, handle: u64) -> Outcome<T> {
        self.get::<T>(device, handle)?;
        self.vacate(index(handle)).and_then(T::unwrap).ok_or_else(|| stale(handle, T::NAME))
    }

    /// Removes a device and all that it has.
    pub fn remove_all(&mut self, device: u64) -> Vec<Object> {
        let owned: Vec<usize> = (0..self.slots.len()).filter(|&index| self.slots[index].device == device).collect();
        owned.into_iter().filter_map(|index| self.vacate(index)).collect()
    }

    fn vacate(&mut self, index: usize) -> Option<Object> {
        let object = self.slots[index].object.take()?;
        // A slot that has used up its generations stays empty.
        if self.slots[index].handle.checked_add(GENERATION).is_some() {
            self.vacant.push(index);
        }
        Some(object)
    }
}

pub fn device(handle: u64) -> Outcome<Arc<Device>> {
    Ok(OBJECTS.read().find::<Arc<Device>>(handle)?.0.clone())
}

pub fn insert(device: u64, object: impl Kind) -> u64 {
    OBJECTS.write().insert(Some(device), object)
}
