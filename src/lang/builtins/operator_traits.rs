//! The methods of the operator traits, where they are written with their trait, as in `Add::add`.
#![allow(non_snake_case, reason = "each module stands for a trait")]

macro_rules! operators {
    ($($trait:ident $method:ident($($right:ident)?) $op:tt;)*) => { $(operators!(@one $trait $method $op $($right)?);)* };
    (@one $trait:ident $method:ident $op:tt) => {
        pub mod $trait {
            #[zehat_macros::builtins]
            fn $method<A: std::ops::$trait>(a: A) -> A::Output {
                $op a
            }
        }
    };
    (@one $trait:ident $method:ident $op:tt $right:ident) => {
        pub mod $trait {
            #[zehat_macros::builtins]
            fn $method<A: std::ops::$trait<$right>, $right>(a: A, b: $right) -> A::Output {
                a $op b
            }
        }
    };
}

operators! {
    Add add(B) +; Sub sub(B) -; Mul mul(B) *; Div div(B) /; Rem rem(B) %;
    BitAnd bitand(B) &; BitOr bitor(B) |; BitXor bitxor(B) ^; Shl shl(B) <<; Shr shr(B) >>;
    Neg neg() -; Not not() !;
}
