//! The functions that the generated code calls.

use std::slice;

use zehat_ir::{BinaryOp, Constant, Message, Type, UnaryOp, eval};

use crate::context::Context;

/// What a call refers to. It must live as long as the code.
pub(crate) enum Request {
    Unary(UnaryOp, Type),
    Binary(BinaryOp, Type),
    Print { message: Message, types: Vec<Type>, stderr: bool },
}

/// Does what no instruction can, to operands that are given as their bits.
///
/// # Safety
///
/// `operands` holds one for each of the request's, and `context` is the caller's.
pub(crate) unsafe extern "C" fn serve(context: *mut Context<'_>, request: &Request, operands: *const u64) -> u64 {
    // SAFETY: the caller's promise.
    let operands = |count| unsafe { slice::from_raw_parts(operands, count) };
    match *request {
        Request::Unary(op, ty) => eval::unary(op, Constant::from_bits(ty, operands(1)[0])).bits(),
        Request::Binary(op, ty) => {
            let [a, b] = [0, 1].map(|at| Constant::from_bits(ty, operands(2)[at]));
            eval::binary(op, a, b).map_or(0, Constant::bits)
        }
        Request::Print { ref message, ref types, stderr } => {
            let mut values = types.iter().zip(operands(types.len())).map(|(&ty, &bits)| Constant::from_bits(ty, bits));
            let text = message.render(|_| values.next().unwrap_or(Constant::from_bool(false)));
            // SAFETY: the code that called is the context's only user, and it waits.
            unsafe { ((*context).printer)(&text, stderr) };
            0
        }
    }
}

/// Lists the operators that Rust leaves to the C library. Calling that directly is as quick in a debug build.
macro_rules! c_library {
    ($name:ident($op:ident) $operands:tt: $($variant:ident $single:ident $double:ident,)*) => {
        pub(crate) fn $name(op: $op, ty: Type) -> Option<*const ()> {
            match op {
                $($op::$variant => {
                    c_library!(@declare $single f32 $operands);
                    c_library!(@declare $double f64 $operands);
                    Some(if ty == Type::F32 { $single as *const () } else { $double as *const () })
                })*
                _ => None,
            }
        }
    };
    (@declare $function:ident $float:ident ($($operand:ident),*)) => {
        unsafe extern "C" {
            fn $function($($operand: $float),*) -> $float;
        }
    };
}

c_library!(unary_function(UnaryOp) (x):
    Exp expf exp, Exp2 exp2f exp2, ExpM1 expm1f expm1, Ln logf log, Ln1p log1pf log1p, Log2 log2f log2,
    Log10 log10f log10, Sin sinf sin, Cos cosf cos, Tan tanf tan, Asin asinf asin, Acos acosf acos, Atan atanf atan,
    Sinh sinhf sinh, Cosh coshf cosh, Tanh tanhf tanh,
);
c_library!(binary_function(BinaryOp) (x, y): Pow powf pow, Atan2 atan2f atan2,);
