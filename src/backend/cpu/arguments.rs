//! A launch's arguments as a kernel's parameters, and the local memory of a group.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ptr::NonNull;
use std::slice;

use zehat_compiler::ArgumentFact;
use zehat_ir::{Kernel, ParamKind, Storage};

use crate::backend::host::HostArgument;
use crate::kernel::native::Binder;

pub(super) fn facts(kernel: &Kernel, arguments: &[HostArgument]) -> Vec<ArgumentFact> {
    let fact = |kind: ParamKind, argument: &HostArgument| {
        let element_bytes = match kind {
            ParamKind::Memory(memory) => match kernel.memories[memory].storage {
                Storage::Buffer { element, .. } | Storage::LaunchLocal { element } => element.bytes as usize,
                _ => 1,
            },
            ParamKind::Scalar { .. } => 1,
        };
        let (bytes, offset) = match *argument {
            HostArgument::Scalar(bits) => return ArgumentFact::Scalar(bits),
            HostArgument::Buffer { address, bytes } => (bytes, address.addr() % 64),
            HostArgument::Local(bytes) => (bytes, 0),
        };
        ArgumentFact::Memory { len: (bytes / element_bytes) as u64, offset: offset as u64 }
    };
    kernel.params.iter().zip(arguments).map(|((_, param), argument)| fact(param.kind, argument)).collect()
}

pub(super) struct Arguments<'a> {
    rest: slice::Iter<'a, HostArgument>,
    local: &'a LocalMemory,
}

impl<'a> Arguments<'a> {
    /// # Safety
    ///
    /// The buffers are valid for their bytes.
    pub(super) unsafe fn new(arguments: &'a [HostArgument], local: &'a LocalMemory) -> Self {
        Self { rest: arguments.iter(), local }
    }
}

impl Binder for Arguments<'_> {
    fn scalar(&mut self) -> u64 {
        match self.rest.next() {
            Some(&HostArgument::Scalar(bits)) => bits,
            // A scalar that changes between replays.
            // SAFETY: the buffer is valid, and aligned for its one element.
            Some(&HostArgument::Buffer { address, bytes }) => unsafe {
                match bytes {
                    1 => address.read().into(),
                    2 => address.cast::<u16>().read().into(),
                    4 => address.cast::<u32>().read().into(),
                    8 => address.cast::<u64>().read(),
                    _ => unreachable!("a scalar has {bytes} bytes"),
                }
            },
            other => unreachable!("a scalar parameter was given {other:?}"),
        }
    }

    fn memory(&mut self, element: Layout) -> (*mut u8, usize) {
        let (address, bytes) = match self.rest.next() {
            Some(&HostArgument::Buffer { address, bytes }) => (address, bytes),
            Some(&HostArgument::Local(bytes)) => {
                let layout = Layout::from_size_align(bytes, element.align()).expect("local memory is small");
                (self.local.allocate(None, layout), bytes)
            }
            other => unreachable!("a slice parameter was given {other:?}"),
        };
        assert!(bytes == 0 || address.addr() % element.align() == 0, "a buffer is not aligned for its elements");
        (address, bytes.checked_div(element.size()).unwrap_or(0))
    }
}

/// One thread's local memory, which serves one group after another.
#[derive(Default)]
pub(super) struct LocalMemory(RefCell<Vec<Block>>);

struct Block {
    /// Which of a work-item's calls of `kc.local()` it answers, unless it is a parameter's.
    position: Option<usize>,
    layout: Layout,
    address: NonNull<u8>,
}

impl LocalMemory {
    pub(super) fn declared(&self, position: usize, layout: Layout) -> *mut u8 {
        let is_it = |block: &&Block| block.position == Some(position) && block.layout == padded(layout);
        let known = self.0.borrow().iter().find(is_it).map(|block| block.address.as_ptr());
        known.unwrap_or_else(|| self.allocate(Some(position), layout))
    }

    fn allocate(&self, position: Option<usize>, layout: Layout) -> *mut u8 {
        let layout = padded(layout);
        // SAFETY: the layout is not empty.
        let address = NonNull::new(unsafe { alloc::alloc_zeroed(layout) });
        let address = address.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        self.0.borrow_mut().push(Block { position, layout, address });
        address.as_ptr()
    }

    pub(super) fn zero(&self) {
        for block in self.0.borrow().iter() {
            // SAFETY: the block has this size, and work-items hold only raw pointers to it.
            unsafe { block.address.write_bytes(0, block.layout.size()) }
        }
    }
}

fn padded(layout: Layout) -> Layout {
    Layout::from_size_align(layout.size().max(1), layout.align().max(64)).unwrap_or(layout)
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.address.as_ptr(), self.layout) }
    }
}
