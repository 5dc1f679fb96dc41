//! The methods of [`KernelContext`](crate::KernelContext). They ignore their receiver: the work-item is in the [`Cx`].

use std::alloc::Layout;

use zehat_ir::{Constant, Scope};

use super::*;
use crate::kernel::native::number::Number;
use crate::kernel::native::{Exchange, Meeting, WorkItem};
use crate::kernel::number::Primitive;
use crate::kernel::{Combine, Dim3};

/// A [`Dim3`] of what `$value` is along each axis.
macro_rules! along_axes {
    ($cx:ident, |$item:ident, $axis:ident| $value:expr) => {{
        let $item = &*$cx.item;
        result(Dim3 {
            x: {
                let $axis = 0;
                $value
            },
            y: {
                let $axis = 1;
                $value
            },
            z: {
                let $axis = 2;
                $value
            },
        })
    }};
}

impl WorkItem {
    #[inline(always)]
    fn group_size(&self, axis: usize) -> usize {
        // Tells rustc that dividing by it cannot panic.
        Ord::max(self.local_size[axis], 1)
    }

    /// Its position in its group, counted along x, then y, then z.
    #[inline]
    fn position(&self) -> usize {
        let along = |axis: usize| self.id[axis] % self.group_size(axis);
        (along(2) * self.local_size[1] + along(1)) * self.local_size[0] + along(0)
    }
}

#[inline(always)]
pub(super) unsafe fn meet<M: Mode>(cx: Cx<M>, exchange: Exchange, value: Constant, lane: usize) -> u64 {
    (*(*cx.item).host).meet(Meeting { exchange, value, lane, site: cx.site })
}

/// A reduction, or a scan that is `inclusive` or not.
#[inline(always)]
unsafe fn combined<M: Mode, O: DeviceType>(
    cx: Cx<M>,
    arguments: &mut impl Arguments,
    scope: Scope,
    inclusive: Option<bool>,
) -> Val<O> {
    let exchange = combination(scope, third::<M, _>(arguments), inclusive);
    result(NumberOf::<O>::from_constant(meet(cx, exchange, second::<M, NumberOf<O>>(arguments).constant(), 0)))
}

#[inline]
fn combination(scope: Scope, combine: Combine, inclusive: Option<bool>) -> Exchange {
    let combine = match combine {
        Combine::Add => zehat_ir::Combine::Add,
        Combine::Min => zehat_ir::Combine::Min,
        Combine::Max => zehat_ir::Combine::Max,
        Combine::And => zehat_ir::Combine::And,
        Combine::Or => zehat_ir::Combine::Or,
        Combine::Xor => zehat_ir::Combine::Xor,
    };
    inclusive.map_or(Exchange::Reduce(scope, combine), |inclusive| Exchange::Scan { scope, combine, inclusive })
}

builtins! {
    global_id(cx, _) { along_axes!(cx, |item, axis| item.id[axis]) }
    global_size(cx, _) { along_axes!(cx, |item, axis| item.global_size[axis]) }
    local_id(cx, _) { along_axes!(cx, |item, axis| item.id[axis] % item.group_size(axis)) }
    local_size(cx, _) { along_axes!(cx, |item, axis| item.local_size[axis]) }
    group_id(cx, _) { along_axes!(cx, |item, axis| item.id[axis] / item.group_size(axis)) }
    group_count(cx, _) { along_axes!(cx, |item, axis| item.global_size[axis].div_ceil(item.group_size(axis))) }

    lane(cx, _) { result((*cx.item).position() % (*cx.item).sub_group_size) }
    sub_group_id(cx, _) { result((*cx.item).position() / (*cx.item).sub_group_size) }
    sub_group_size(cx, _) { result((*cx.item).sub_group_size) }

    sub_group_count(cx, _) {
        let [x, y, z] = (*cx.item).local_size;
        result((x * y * z).div_ceil((*cx.item).sub_group_size))
    }

    local(cx, _) {
        let position = (*cx.item).locals;
        (*cx.item).locals += 1;
        let address = (*(*cx.item).host).local(position, Layout::new::<StoredOf<BaseOf<O>>>());
        adjust::<M, BaseOf<O>, O>(Raw::at(address))
    }

    barrier(cx, _) {
        meet(cx, Exchange::Barrier, Constant::from_bool(false), 0);
        Val::uninit()
    }

    sub_group_broadcast sub_group_shuffle(cx, arguments) {
        let bits = Constant::from_bits(zehat_ir::Type::U64, second::<M, NumberOf<O>>(arguments).__to_word());
        result(NumberOf::<O>::__from_word(meet(cx, Exchange::Shuffle, bits, third::<M, _>(arguments))))
    }

    sub_group_ballot(cx, arguments) {
        result(meet(cx, Exchange::Ballot, Constant::from_bool(second::<M, _>(arguments)), 0))
    }

    sub_group_reduce(cx, arguments) { combined(cx, arguments, Scope::SubGroup, None) }
    sub_group_scan_inclusive(cx, arguments) { combined(cx, arguments, Scope::SubGroup, Some(true)) }
    sub_group_scan_exclusive(cx, arguments) { combined(cx, arguments, Scope::SubGroup, Some(false)) }
    group_reduce(cx, arguments) { combined(cx, arguments, Scope::Group, None) }
    group_scan_inclusive(cx, arguments) { combined(cx, arguments, Scope::Group, Some(true)) }
    group_scan_exclusive(cx, arguments) { combined(cx, arguments, Scope::Group, Some(false)) }
}
