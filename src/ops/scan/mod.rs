//! Prefix sums.

mod alone;
mod look_back;
mod together;

use super::{cooperates, is_half, require_same_len};
use crate::Result;
use crate::prelude::*;

/// Sets `sums[i]` to `x[0] + … + x[i]`. The two have one length. It adds as [`sum`](super::sum) does.
pub fn inclusive_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    sums: &mut impl AsViewMut<T>,
) -> Result<()> {
    prefix_sum(cc, "inclusive_sum", x.as_view(), sums.as_view_mut(), true)
}

/// Sets `sums[i]` to `x[0] + … + x[i - 1]`, so `sums[0]` is zero. Otherwise like [`inclusive_sum`].
pub fn exclusive_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    sums: &mut impl AsViewMut<T>,
) -> Result<()> {
    prefix_sum(cc, "exclusive_sum", x.as_view(), sums.as_view_mut(), false)
}

fn prefix_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    operation: &str,
    x: View<'_, T>,
    sums: ViewMut<'_, T>,
    inclusive: bool,
) -> Result<()> {
    require_same_len(operation, [("x", x.len()), ("sums", sums.len())])?;
    if const { is_half::<T>() } { scan::<T, f32>(cc, x, sums, inclusive) } else { scan::<T, T>(cc, x, sums, inclusive) }
}

/// Works in `A`.
fn scan<T: Scalar, A: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    sums: ViewMut<'_, T>,
    inclusive: bool,
) -> Result<()> {
    if cooperates(cc.device(), 0) {
        together::scan::<T, A>(cc, x, sums, inclusive)
    } else {
        alone::scan::<T, A>(cc, x, sums, inclusive)
    }
}
