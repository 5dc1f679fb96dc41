//! CLBlast, if it is installed.

use std::ffi::c_int;
use std::ptr::null_mut;

use opencl_sys::{cl_command_queue, cl_event, cl_mem};
use zehat::Result;

use super::opencl::{Memory, OpenCl, check};

const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

/// Layout, two transposes; m, n, k; alpha, a, b, beta, c, each matrix with an offset and a stride; queue, event.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    f32, cl_mem, usize, usize, cl_mem, usize, usize, f32, cl_mem, usize, usize,
    *mut cl_command_queue, *mut cl_event,
) -> c_int;

pub struct ClBlast(Sgemm);

impl ClBlast {
    pub fn load() -> Option<Self> {
        // SAFETY: the library of this name is CLBlast, and the type is the one in its C header.
        unsafe { Some(Self(*super::open("libclblast.so.1", "clblast.dll")?.get(b"CLBlastSgemm").ok()?)) }
    }

    pub fn multiply(&self, peer: &OpenCl, matrices: &[Memory<'_>; 3], n: usize, times: usize) -> Result<()> {
        let ([a, b, c], mut queue) = (matrices.each_ref().map(|matrix| matrix.buffer.raw), peer.queue.raw);
        let (rows, plain) = (ROW_MAJOR, NOT_TRANSPOSED);
        for _ in 0..times {
            // SAFETY: live objects. CLBlast checks the sizes against the buffers.
            let status = unsafe {
                (self.0)(rows, plain, plain, n, n, n, 1.0, a, 0, n, b, 0, n, 0.0, c, 0, n, &mut queue, null_mut())
            };
            check("CLBlastSgemm", status)?;
        }
        peer.finish()
    }
}
