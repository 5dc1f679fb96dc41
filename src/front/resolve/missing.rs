//! What stands for a callee that kernels cannot call, and words the error.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::require::Kernels;
use super::{DeviceFn, NoTwin, Tree, never_called};

#[diagnostic::on_unimplemented(
    message = "this needs a heap, which kernels do not have",
    label = "it would allocate",
    note = "use an array, local memory or a slice parameter"
)]
pub trait WithoutHeap {}

/// The constructors of the standard types that have a heap.
#[allow(non_upper_case_globals)]
pub trait Allocates {
    const __zehat_new: Missing<Heap> = Missing(PhantomData);
    const __zehat_with_capacity: Missing<Heap> = Missing(PhantomData);
}

impl Allocates for String {}
impl<T> Allocates for Vec<T> {}
impl<T> Allocates for VecDeque<T> {}
impl<T> Allocates for Box<T> {}
impl<T> Allocates for Rc<T> {}
impl<T> Allocates for Arc<T> {}
impl<T> Allocates for BTreeSet<T> {}
impl<T> Allocates for HashSet<T> {}
impl<K, V> Allocates for BTreeMap<K, V> {}
impl<K, V> Allocates for HashMap<K, V> {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot call this function",
    label = "it is neither built in nor marked for kernels",
    note = "if it is yours, put `#[device]` on its definition; the host can still call it",
    note = "if it comes from `std` or another crate, write its work as a `#[device] fn` of your own"
)]
pub trait Marked {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot call this function of another crate",
    label = "it is neither built in nor marked for kernels",
    note = "write its work as a `#[device] fn` of your own"
)]
pub trait Offered {}

/// What stands for a twin that is missing.
pub struct Missing<Function>(PhantomData<Function>);

macro_rules! stand_ins {
    (@each $visibility:tt $ty:ty = $value:expr, [$($twin:ident)*]) => { $(stand_ins!(@one $visibility $twin $ty = $value);)* };
    (@one [$($visibility:tt)?] $twin:ident $ty:ty = $value:expr) => { $($visibility)? const $twin: $ty = $value; };
    ($twins:tt $($(#[$doc:meta])* $name:ident: $lacks:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        #[allow(non_upper_case_globals)]
        impl $name {
            pub const KERNELS_CANNOT_RECURSE_USE_A_LOOP: () = ();
            pub const as_value: NoTwin = NoTwin;
            stand_ins!(@each [pub] Missing<Self> = Missing(PhantomData), $twins);
        }

        impl Missing<$name> {
            pub fn __twin<Unknown>(self) -> Unknown
            where
                for<'any> $name: $lacks,
            {
                never_called()
            }
        })*

        /// A call with too few or too many arguments, of which rustc has told already.
        #[allow(non_upper_case_globals)]
        pub trait Miscounted {
            stand_ins!(@each [] () = (), $twins);
        }
    };
}

stand_ins! {
    [call_with_0_arguments call_with_1_arguments call_with_2_arguments call_with_3_arguments call_with_4_arguments
    call_with_5_arguments call_with_6_arguments call_with_7_arguments call_with_8_arguments call_with_9_arguments
    call_with_10_arguments call_with_11_arguments call_with_12_arguments]
    /// What the name of a function without `#[device]` resolves to.
    Unmarked: Marked;
    /// The same, at a path that starts with another crate.
    Foreign: Offered;
    /// Only its error is used.
    Heap: WithoutHeap;
}

impl<T> Miscounted for T {}

pub trait Present: Sized {
    fn __twin(self) -> Self {
        self
    }
}

impl<Twin> Present for Twin {}

#[diagnostic::on_unimplemented(
    message = "this method calls itself, and kernels cannot recurse",
    label = "it recurses",
    note = "use a loop, with an array as its stack"
)]
pub trait Acyclic {}

/// The callee of a method that calls itself. Only a kernel's call of it is an error.
pub struct Recursive;

impl DeviceFn for Recursive where for<'any> Kernels: Acyclic {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot expand this macro",
    label = "its rules are out of reach",
    note = "put `#[device]` on its definition if it is yours; if not, or if it has that, write its work out"
)]
pub trait Expands {
    fn tree(self) -> &'static Tree;
}

#[diagnostic::do_not_recommend]
impl Expands for &'static Tree {
    fn tree(self) -> &'static Tree {
        self
    }
}

/// Takes what a macro gives when it is asked for its rules. An unmarked one that accepts anything gives something else.
pub fn described(given: impl Expands) -> &'static Tree {
    given.tree()
}
