//! The methods of `Option` and `Result`, and the functions that take any type.

use super::slices::exchange;
use super::*;
use crate::kernel::native::transfer::store;

type Held<A> = ElementOf<<A as Arguments>::First>;

/// What the receiver's `Some` or `Ok` holds.
#[inline(always)]
unsafe fn held<A: Arguments>(arguments: &mut A) -> Option<Raw> {
    let (succeeded, address) = ShapeOf::<BaseOf<A::First>>::variant(arguments.first().peeled().address);
    if succeeded { Some(Raw::at(address)) } else { None }
}

builtins! {
    clone(_, arguments) { arguments.take::<M, O>() }
    is_some is_ok(_, arguments) { result(held(arguments).is_some()) }
    is_none is_err(_, arguments) { result(held(arguments).is_none()) }
    ok copied(_, arguments) { optional::<M, Held<A>, O>(held(arguments)) }

    then_some(_, arguments) {
        let value = arguments.take::<M, bool>().assume_init().then_some(arguments.rest().first().0);
        optional::<M, <A::Rest as Arguments>::First, O>(value)
    }

    unwrap(cx, arguments) {
        match held(arguments) {
            Some(value) => adjust::<M, Held<A>, O>(value),
            None if is!(A::First: Option) => cx.fail("called `Option::unwrap()` on a `None` value"),
            None => cx.fail("called `Result::unwrap()` on an `Err` value"),
        }
    }

    unwrap_or(_, arguments) {
        match held(arguments) {
            Some(value) => adjust::<M, Held<A>, O>(value),
            None => arguments.rest().take::<M, O>(),
        }
    }

    mem_swap(_, arguments) {
        exchange::<M, StoredOf<TargetOf<A::First>>>(arguments.first().target().0, arguments.rest().first().target().0);
        Val::uninit()
    }

    mem_replace(_, arguments) {
        let place = arguments.first().target().0;
        let old = adjust::<M, TargetOf<A::First>, O>(place);
        store::<M, StoredOf<TargetOf<A::First>>>(place.address, arguments.rest().take::<M, _>());
        old
    }
}
