//! A host of `libzehat_plugin.so`, at the level of the C interface.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::LazyLock;

use zehat::backend::plugin::abi::*;

/// The status of a call. The tests pass pointers that are valid or null, and keep the rules that the plugin cannot see.
macro_rules! status {
    ($entry:ident($($argument:expr),*)) => {{
        let entry = $crate::client::table().$entry.unwrap();
        // SAFETY: see above.
        unsafe { entry($($argument),*) }
    }};
}

/// Asserts a status, and a part of its error text.
macro_rules! call {
    ($entry:ident $arguments:tt) => {
        assert_eq!($crate::client::status!($entry $arguments), ZEHAT_OK, "{}", $crate::client::error_text())
    };
    ($entry:ident $arguments:tt, $status:expr, $text:expr) => {{
        assert_eq!($crate::client::status!($entry $arguments), $status, "{}", $crate::client::error_text());
        $crate::assert_mentions($crate::client::error_text(), &[$text]);
    }};
}

pub(crate) use {call, status};

pub fn table() -> &'static zehat_plugin_t {
    // SAFETY: it is our own library.
    static LIBRARY: LazyLock<libloading::Library> =
        LazyLock::new(|| unsafe { libloading::Library::new(crate::our_plugin()) }.unwrap());
    // SAFETY: the symbol has this type, and its table is a constant.
    unsafe { &*LIBRARY.get::<zehat_plugin_entry_t>(b"zehat_plugin_entry").unwrap().unwrap()(1, 1) }
}

pub fn error_text() -> String {
    let text = status!(error_text());
    // SAFETY: it is a C string until the next call.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

pub fn scalar(value: u64) -> zehat_argument_t {
    zehat_argument_t { kind: ZEHAT_ARGUMENT_SCALAR, reserved: 0, value, offset: 0, bytes: 0 }
}

/// Elements of four bytes.
pub fn buffer(memory: zehat_memory_t, range: std::ops::Range<u64>) -> zehat_argument_t {
    let (offset, bytes) = (4 * range.start, 4 * (range.end - range.start));
    zehat_argument_t { kind: ZEHAT_ARGUMENT_BUFFER, offset, bytes, ..scalar(memory) }
}

pub fn program(format: u32, code: &[u8]) -> zehat_program_t {
    zehat_program_t { format, code: code.as_ptr().cast(), code_bytes: code.len() as u64, ..Growing::blank() }
}

pub fn launch(kernel: zehat_kernel_t, items: u64, arguments: &[zehat_argument_t]) -> zehat_launch_t {
    let (argument_count, arguments) = (arguments.len() as u32, arguments.as_ptr());
    zehat_launch_t { argument_count, arguments, kernel, global_size: [items, 1, 1], ..Growing::blank() }
}

/// An open device with a queue.
pub struct Client {
    pub device: zehat_device_t,
    pub queue: zehat_queue_t,
}

impl Client {
    pub fn open() -> Self {
        let (mut device, mut queue) = (0, 0);
        call!(open_device(0, &mut device));
        call!(create_queue(device, 0, &mut queue));
        Self { device, queue }
    }

    /// Shared memory that holds `values`, and a way to read it while the queue is idle.
    pub fn allocate(&self, values: &[u32]) -> (zehat_memory_t, impl Fn() -> Vec<u32> + use<>) {
        let (mut memory, mut host, len) = (0, null_mut(), values.len());
        call!(allocate_memory(self.device, ZEHAT_MEMORY_SHARED, 4 * len as u64, &mut memory, &mut host));
        // SAFETY: it has that size, and no command uses it.
        unsafe { host.cast::<u32>().copy_from(values.as_ptr(), len) };
        // SAFETY: as above.
        (memory, move || unsafe { std::slice::from_raw_parts(host.cast::<u32>(), len) }.to_vec())
    }

    pub fn compile(&self, program: &zehat_program_t) -> zehat_kernel_t {
        let mut info = zehat_kernel_info_t::blank();
        call!(compile(self.device, program, &mut info));
        info.kernel
    }

    pub fn signal(&self) -> zehat_event_t {
        let mut event = 0;
        call!(signal_event(self.queue, &mut event));
        event
    }

    pub fn finish(&self) {
        let event = self.signal();
        call!(host_wait(self.device, event, u64::MAX));
        call!(release_event(self.device, event));
    }
}

/// `matmul.zehat` without its checks, as SPIR-V.
pub fn matmul_spirv() -> Vec<u8> {
    use zehat::model::{Target, Verified, text};
    let unchecked = crate::MATMUL.replace("k]", "k, unchecked]").replace("col]", "col, unchecked]");
    let target = Target { spirv_version: (1, 2), ..Target::default() };
    zehat::codegen::spirv::generate(&Verified::new(text::parse(&unchecked).unwrap()).unwrap(), &target).unwrap().code
}
