//! Intel's own disassembler, which comes with its compiler.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use crate::Family;
use crate::stop::{Result, stop};

const LIBRARY: &str = "libiga64.so.2";
const NUMERIC_LABELS: u32 = 0x1;
const FLOATS_AS_BITS: u32 = 0x4;

/// `iga_context_options_t`.
#[repr(C)]
struct ContextOptions {
    size: usize,
    platform: u32,
}

/// `iga_disassemble_options_t`.
#[repr(C)]
struct DisassembleOptions {
    size: u32,
    formatting: u32,
    rest: [u32; 4],
}

struct Api {
    create: unsafe extern "C" fn(*const ContextOptions, *mut *mut c_void) -> u32,
    release: unsafe extern "C" fn(*mut c_void) -> u32,
    disassemble: unsafe extern "C" fn(
        *mut c_void,
        *const DisassembleOptions,
        *const c_void,
        *const c_void,
        *mut c_void,
        *mut *mut c_char,
    ) -> u32,
    _library: Library,
}

static API: LazyLock<std::result::Result<Api, libloading::Error>> = LazyLock::new(|| {
    // SAFETY: the library with that name is IGA, and the types are those of `iga.h`. `Api` keeps it loaded.
    unsafe {
        let library = Library::new(LIBRARY)?;
        Ok(Api {
            create: *library.get(b"iga_context_create")?,
            release: *library.get(b"iga_context_release")?,
            disassemble: *library.get(b"iga_context_disassemble_instruction")?,
            _library: library,
        })
    }
});

struct Context {
    api: &'static Api,
    family: Family,
    raw: *mut c_void,
}

impl Context {
    fn new(family: Family) -> Result<Self> {
        let api = match &*API {
            Ok(api) => api,
            Err(error) => stop!("cannot load {LIBRARY} ({error}); run under `scripts/rig run`"),
        };
        let options = ContextOptions { size: size_of::<ContextOptions>(), platform: family.iga_platform() };
        let mut raw = null_mut();
        // SAFETY: both pointers are to live values.
        match unsafe { (api.create)(&options, &mut raw) } {
            0 => Ok(Self { api, family, raw }),
            status => stop!("{LIBRARY} does not know {family:?} (status {status})"),
        }
    }

    fn disassemble(&mut self, bits: &[u8; 16]) -> Result<String> {
        let size = size_of::<DisassembleOptions>() as u32;
        let options = DisassembleOptions { size, formatting: NUMERIC_LABELS | FLOATS_AS_BITS, rest: [0; 4] };
        let mut text = null_mut();
        // SAFETY: a live context that only this thread has, and an instruction is at most 16 bytes long.
        let status =
            unsafe { (self.api.disassemble)(self.raw, &options, bits.as_ptr().cast(), null(), null_mut(), &mut text) };
        if status != 0 || text.is_null() {
            stop!("IGA cannot decode {:#034x}", u128::from_le_bytes(*bits));
        }
        // SAFETY: the context keeps the terminated text until its next call.
        Ok(unsafe { CStr::from_ptr(text) }.to_string_lossy().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { (self.api.release)(self.raw) };
    }
}

/// The text of the instruction that starts `bits`. Its labels are distances from that instruction.
pub(super) fn disassemble(family: Family, bits: &[u8; 16]) -> Result<String> {
    thread_local!(static CONTEXT: RefCell<Option<Context>> = const { RefCell::new(None) });
    CONTEXT.with_borrow_mut(|kept| match kept {
        Some(context) if context.family == family => context.disassemble(bits),
        _ => kept.insert(Context::new(family)?).disassemble(bits),
    })
}
