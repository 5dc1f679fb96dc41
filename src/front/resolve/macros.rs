//! The standard macros that kernels have, each in a module of its own for a witness to import by a glob.

macro_rules! standard {
    ($($name:ident)*) => {$(
        pub mod $name {
            pub use std::$name as kernels_know_only_the_standard_macro_of_this_name;
        }
    )*};
}

standard!(assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne unreachable todo unimplemented);
standard!(print println eprint eprintln dbg matches);

/// What stands for the macro that a marked trait shares its name with.
#[doc(hidden)]
#[macro_export]
macro_rules! __zehat_unmarked {
    ($marked:tt { $($unmarked:tt)* }) => { $($unmarked)* };
}

pub use __zehat_unmarked as unmarked;
