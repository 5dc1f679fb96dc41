//! The methods of [`Atomic`], which may be shared through a reference as it is.

use super::*;
use crate::kernel::Atomic;
use crate::kernel::native::number::Number;

type Cell<A> = <NumberOf<<A as Arguments>::First> as Number>::Cell;

#[inline(always)]
unsafe fn cell<'a, T>(arguments: &mut impl Arguments) -> &'a Atomic<T> {
    &*arguments.first().peeled().address.cast()
}

macro_rules! arithmetic {
    ($($name:ident: $method:ident),*) => {
        builtins! {$(
            $name(_, arguments) { result(cell::<Cell<A>>(arguments).$method(second::<M, _>(arguments))) }
        )*}
    };
}

arithmetic!(store: store, atomic_swap: swap);
arithmetic!(fetch_add: fetch_add, fetch_sub: fetch_sub, fetch_min: fetch_min, fetch_max: fetch_max);

macro_rules! bitwise {
    ($($name:ident)*) => {
        builtins! {$(
            $name(_, arguments) {
                if const { size_of::<O>() == 4 } {
                    result(cell::<u32>(arguments).$name(second::<M, _>(arguments)))
                } else {
                    result(cell::<u64>(arguments).$name(second::<M, _>(arguments)))
                }
            }
        )*}
    };
}

bitwise!(fetch_and fetch_or fetch_xor);

builtins! {
    load(_, arguments) { result(cell::<Cell<A>>(arguments).load()) }

    compare_exchange(_, arguments) {
        result(cell::<Cell<A>>(arguments).compare_exchange(second::<M, _>(arguments), third::<M, _>(arguments)))
    }
}
