//! The methods of arrays and slices.

use std::mem::offset_of;

use super::*;
use crate::FaultKind;
use crate::kernel::native::operator::number_at;
use crate::kernel::native::transfer::{load, store};
use crate::kernel::number::Primitive;

type Item<A> = ElementOf<<A as Arguments>::First>;

#[inline(always)]
unsafe fn element_at<M: Mode, A: Arguments, O: DeviceType>(items: Raw, index: usize) -> Val<O> {
    optional::<M, Item<A>, O>(if index < items.len { Some(items.element::<Item<A>>(index)) } else { None })
}

#[inline(always)]
pub(super) unsafe fn exchange<M: Mode, T: DeviceType>(left: Raw, right: Raw) {
    let (from_left, from_right) = (load::<M, T>(left.address), load::<M, T>(right.address));
    store::<M, T>(left.address, from_right);
    store::<M, T>(right.address, from_left);
}

/// The two parts of a slice, as a pair of `P`s.
#[inline(always)]
unsafe fn split<M: Mode, A: Arguments, P: DeviceType, O>(cx: Cx<M>, arguments: &mut A) -> Val<O> {
    let (items, middle) = (arguments.first().peeled(), second::<M, usize>(arguments));
    if middle > items.len {
        cx.fail("mid > len")
    }
    let mut pair = Val::<(P, P)>::uninit();
    let mut set = |offset: usize, start, end| {
        *pair.as_mut_ptr().byte_add(offset).cast() = adjust::<M, [Item<A>], P>(items.part::<Item<A>>(start, end));
    };
    set(offset_of!((P, P), 0), 0, middle);
    set(offset_of!((P, P), 1), middle, items.len);
    reinterpret(pair)
}

builtins! {
    len(_, arguments) { result(arguments.first().peeled().len) }
    is_empty(_, arguments) { result(arguments.first().peeled().len == 0) }
    as_slice as_mut_slice(_, arguments) { adjust::<M, [Item<A>], O>(arguments.first().peeled()) }
    get get_mut(_, arguments) { element_at::<M, A, O>(arguments.first().peeled(), second::<M, _>(arguments)) }
    first first_mut(_, arguments) { element_at::<M, A, O>(arguments.first().peeled(), 0) }
    split_at(cx, arguments) { split::<M, A, &[Item<A>], O>(cx, arguments) }
    split_at_mut(cx, arguments) { split::<M, A, &mut [Item<A>], O>(cx, arguments) }

    last last_mut(_, arguments) {
        let items = arguments.first().peeled();
        element_at::<M, A, O>(items, items.len.wrapping_sub(1))
    }

    get_unchecked get_unchecked_mut(_, arguments) {
        adjust::<M, Item<A>, O>(arguments.first().peeled().element::<Item<A>>(second::<M, _>(arguments)))
    }

    array_at array_at_mut(cx, arguments) {
        let (items, start) = (arguments.first().peeled(), second::<M, usize>(arguments));
        let end = start.wrapping_add(ShapeOf::<BaseOf<O>>::LEN);
        cx.require_range(start, end, items.len);
        adjust::<M, BaseOf<O>, O>(items.part::<Item<A>>(start, end))
    }

    swap(cx, arguments) {
        if is!(A::First: Atomic) {
            atomic_swap::call::<M, A, O>(cx, arguments)
        } else {
            let (items, left, right) = (arguments.first().peeled(), second::<M, _>(arguments), third::<M, _>(arguments));
            cx.require_index(left, items.len);
            cx.require_index(right, items.len);
            exchange::<M, Item<A>>(items.element::<Item<A>>(left), items.element::<Item<A>>(right));
            Val::uninit()
        }
    }

    fill(_, arguments) {
        let items = arguments.first().peeled();
        for index in 0..items.len {
            store::<M, Item<A>>(items.element::<Item<A>>(index).address, arguments.rest().take::<M, _>());
        }
        Val::uninit()
    }

    copy_from_slice(cx, arguments) {
        let (to, from) = (arguments.first().peeled(), arguments.rest().first().peeled());
        if from.len != to.len {
            cx.fault(lengths_differ(from.len, to.len))
        }
        for index in 0..to.len {
            let item = load::<M, Item<A>>(from.element::<Item<A>>(index).address);
            store::<M, Item<A>>(to.element::<Item<A>>(index).address, item);
        }
        Val::uninit()
    }

    dot4(_, arguments) {
        let (left, right) = (arguments.first().peeled(), arguments.rest().first().peeled());
        let mut sum = third::<M, i32>(arguments);
        for index in 0..4 {
            let left = number_at::<M, Item<A>>(left.element::<u8>(index)).__cast::<i32>();
            let right = number_at::<M, Item<A::Rest>>(right.element::<u8>(index)).__cast::<i32>();
            sum = sum.wrapping_add(left * right);
        }
        result(sum)
    }
}

#[cold]
fn lengths_differ(from: usize, to: usize) -> FaultKind {
    let complaint = format!("source slice length ({from}) does not match destination slice length ({to})");
    FaultKind::Panic(format!("copy_from_slice: {complaint}"))
}
