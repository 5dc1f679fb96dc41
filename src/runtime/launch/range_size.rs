//! The sizes of a range that the host does not know.

use zehat_compiler::IndirectSizes;
use zehat_ir::Type;

use super::{Arguments, Variable};
use crate::runtime::memory::Access;
use crate::runtime::{Buffer, View};

/// Where [`dispatch_indirect`](crate::ComputeContext::dispatch_indirect) finds the sizes of its range: a `&Buffer`, a
/// `View` or a `&Variable`, of `usize`, `u64` or `u32`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot give the size of a range",
    note = "give a `&Buffer`, a `View` or a `&Variable`, of `usize`, `u64` or `u32`; for a plain number, use `dispatch`"
)]
pub trait RangeSize: BindSizes {}

/// Seals [`RangeSize`]. The buffer that it binds stays borrowed for as long as its type is valid.
pub trait BindSizes {
    #[doc(hidden)]
    fn __bind(self, sink: &mut Arguments<'_>) -> IndirectSizes;
}

macro_rules! sizes {
    ($($number:ty: $ty:ident)*) => {$(
        impl RangeSize for View<'_, $number> {}
        impl RangeSize for &Buffer<$number> {}
        impl RangeSize for &Variable<$number> {}

        impl BindSizes for View<'_, $number> {
            fn __bind(self, sink: &mut Arguments<'_>) -> IndirectSizes {
                // SAFETY: a view is a borrow.
                unsafe { sink.buffer(self.extent, self.len(), Access::Read) };
                IndirectSizes::Buffer { ty: Type::$ty, axes: self.len() }
            }
        }

        impl BindSizes for &Buffer<$number> {
            fn __bind(self, sink: &mut Arguments<'_>) -> IndirectSizes {
                self.as_view().__bind(sink)
            }
        }

        impl BindSizes for &Variable<$number> {
            fn __bind(self, sink: &mut Arguments<'_>) -> IndirectSizes {
                sink.variable(&self.bits);
                IndirectSizes::Scalar
            }
        }
    )*};
}

sizes!(usize: U64 u64: U64 u32: U32);
