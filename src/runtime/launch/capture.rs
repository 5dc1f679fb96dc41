//! What `closure!` and `launch!` can take from the host.

use super::{Arguments, BindNumber, BindSlice, BindSliceMut, BindValue, Closure, CodeOnce, Variable};
use crate::front::resolve::{BufferElement, ByValue, DeviceType, Type};
use crate::{Grid, GridMut, GridView, GridViewMut, Scalar, Storable, View, ViewMut};

/// # Safety
///
/// It binds each scalar and each slice of its type, in order, and borrows those slices' buffers as they ask. No two of
/// different types have one key.
pub unsafe trait Capture {
    type InKernel;
    type Key: 'static;

    fn ty() -> Type;
    fn bind(self, sink: &mut Arguments<'_>);
}

macro_rules! captures {
    ($([$($generics:tt)*] $host:ty => $kernel:ty, |$this:pat_param, $sink:ident| $bind:expr;)*) => {$(
        // SAFETY: it is bound as a kernel's parameter of that type is.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Capture for $host {
            type InKernel = $kernel;
            type Key = $kernel;

            fn ty() -> Type {
                <$kernel>::describe()
            }

            #[inline]
            fn bind(self, $sink: &mut Arguments<'_>) {
                let $this = self;
                $bind
            }
        }
    )*};
}

pub trait Held: BufferElement<Host = Self> + Storable {}

impl<T: BufferElement<Host = T> + Storable> Held for T {}

captures! {
    [T: ByValue + 'static] T => T, |value, sink| BindNumber::<T>::bind(value, sink);
    [T: Scalar] &Variable<T> => T, |variable, sink| BindNumber::<T>::bind(variable, sink);
    [T: Held] View<'_, T> => &'static [T], |view, sink| BindSlice::<T>::bind(view, sink);
    [T: Held] ViewMut<'_, T> => &'static mut [T], |mut view, sink| BindSliceMut::<T>::bind(&mut view, sink);
    [T: Held, const N: usize] GridView<'_, T, N> => Grid<'static, T, N>,
        |grid, sink| BindValue::<fn(Grid<'_, T, N>)>::bind(grid, sink);
    [T: Held, const N: usize] GridViewMut<'_, T, N> => GridMut<'static, T, N>,
        |grid, sink| BindValue::<fn(GridMut<'_, T, N>)>::bind(grid, sink);
}

// SAFETY: its code promises the same.
unsafe impl<Signature, C: CodeOnce> Capture for Closure<Signature, C> {
    type InKernel = Signature;
    type Key = C::__Key;

    fn ty() -> Type {
        C::__type()
    }

    #[inline]
    fn bind(self, sink: &mut Arguments<'_>) {
        self.__bind(sink);
    }
}

/// Several, as nested pairs.
pub trait Captures {
    type InKernel;
    type Key: 'static;

    fn types() -> Vec<Type>;
    fn bind(self, sink: &mut Arguments<'_>);
}

impl Captures for () {
    type InKernel = ();
    type Key = ();

    fn types() -> Vec<Type> {
        Vec::new()
    }

    #[inline]
    fn bind(self, _: &mut Arguments<'_>) {}
}

impl<First: Capture, Rest: Captures> Captures for (First, Rest) {
    type InKernel = (First::InKernel, Rest::InKernel);
    type Key = (First::Key, Rest::Key);

    fn types() -> Vec<Type> {
        [vec![First::ty()], Rest::types()].concat()
    }

    #[inline]
    fn bind(self, sink: &mut Arguments<'_>) {
        self.0.bind(sink);
        self.1.bind(sink);
    }
}

/// A variable is captured by a call of a method, so that rustc borrows or reborrows it. `__shared` is for reading,
/// `__lent` for writing, and `__as_held` gives what the variable allows with no `&mut` before it.
#[allow(missing_docs, reason = "only generated code names these items")]
pub mod captures {
    use super::{ByValue, Closure, GridView, GridViewMut, Storable, Variable, View, ViewMut};
    use crate::Buffer;

    #[diagnostic::on_unimplemented(
        message = "a closure for a kernel cannot capture `{Self}`",
        note = "it captures buffers, views, grids, other such closures, and values that are `Copy` and `DeviceType`",
        note = "to hand on a function, call it in a closure: `|x| f(x)`"
    )]
    pub trait Copied: Copy {}

    #[diagnostic::do_not_recommend]
    impl<T: ByValue + Copy> Copied for T {}
    impl<T> Copied for &Variable<T> {}
    impl<T> Copied for View<'_, T> {}
    impl<T, const N: usize> Copied for GridView<'_, T, N> {}
    impl<Signature: Copy, C: Copy> Copied for Closure<Signature, C> {}

    pub trait __ByCopy: Sized {
        fn __shared(self) -> Self {
            self
        }

        fn __lent(self) -> Self {
            self
        }

        fn __as_held(self) -> Self {
            self
        }
    }

    impl<T: Copied> __ByCopy for T {}

    pub trait __ByReading {
        type View<'a>
        where
            Self: 'a;

        fn __shared(&self) -> Self::View<'_>;

        fn __as_held(&self) -> Self::View<'_> {
            self.__shared()
        }
    }

    pub trait __ByWriting {
        type View<'a>
        where
            Self: 'a;

        fn __lent(&mut self) -> Self::View<'_>;

        fn __as_held(&mut self) -> Self::View<'_> {
            self.__lent()
        }
    }

    macro_rules! owners {
        ($([$($generics:tt)*] $owner:ty => $shared:ty, $lent:ty;)*) => {$(
            impl<$($generics)*> __ByReading for $owner {
                type View<'a> = $shared where Self: 'a;

                fn __shared(&self) -> Self::View<'_> {
                    self.as_view()
                }
            }

            impl<$($generics)*> __ByWriting for $owner {
                type View<'a> = $lent where Self: 'a;

                fn __lent(&mut self) -> Self::View<'_> {
                    self.as_view_mut()
                }
            }
        )*};
    }

    owners! {
        [T: Storable] Buffer<T> => View<'a, T>, ViewMut<'a, T>;
        [T: Storable] ViewMut<'_, T> => View<'a, T>, ViewMut<'a, T>;
        [T: Storable, const N: usize] GridViewMut<'_, T, N> => GridView<'a, T, N>, GridViewMut<'a, T, N>;
    }
}
