//! A scalar of the op model, with Rust's operators. Operations on constants are folded.

use std::ops;

use zehat_ir::{BinaryOp, CompareOp, Constant, Expr, Type, UnaryOp, Value, eval};

use super::Emitter;

#[derive(Clone, Copy)]
pub(super) struct Term<'e> {
    pub(super) emitter: &'e Emitter,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Known(Constant),
    Defined(Value, Type),
}

/// Whether the two are the same symbol, not whether their values are equal.
impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

/// The other operand: a term, or an integer that takes the first one's type.
pub(super) trait Operand<'e> {
    fn like(self, first: Term<'e>) -> Term<'e>;
}

impl<'e> Operand<'e> for Term<'e> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'e> Operand<'e> for i128 {
    fn like(self, first: Term<'e>) -> Term<'e> {
        first.emitter.int(first.ty(), self)
    }
}

impl<'e> Term<'e> {
    pub(super) fn known(emitter: &'e Emitter, constant: Constant) -> Self {
        Self { emitter, form: Form::Known(constant) }
    }

    pub(super) fn defined(emitter: &'e Emitter, value: Value) -> Self {
        let ty = emitter.builder().type_of(value);
        Self { emitter, form: Form::Defined(value, ty) }
    }

    pub(super) fn ty(self) -> Type {
        match self.form {
            Form::Known(constant) => constant.ty(),
            Form::Defined(_, ty) => ty,
        }
    }

    pub(super) fn constant(self) -> Option<Constant> {
        if let Form::Known(constant) = self.form { Some(constant) } else { None }
    }

    pub(super) fn as_flag(self) -> Option<bool> {
        self.constant().map(|constant| constant.bits() != 0)
    }

    pub(super) fn as_size(self) -> Option<usize> {
        self.constant().map(|constant| constant.bits() as usize)
    }

    /// A constant is defined anew at each use, since a definition is visible only in its own block.
    pub(super) fn value(self) -> Value {
        match self.form {
            Form::Known(constant) => self.emitter.builder().expr(Expr::Constant(constant)),
            Form::Defined(value, _) => value,
        }
    }

    /// Gives it the user's name for it, unless it has one.
    pub(super) fn name(self, name: &str) {
        if let Form::Defined(value, _) = self.form {
            self.emitter.builder().kernel_mut().values[value].name.get_or_insert_with(|| name.to_owned());
        }
    }

    /// A constant of its type.
    pub(super) fn with(self, value: i128) -> Self {
        value.like(self)
    }

    pub(super) fn unary(self, op: UnaryOp) -> Self {
        match self.constant().map(|constant| eval::unary(op, constant)) {
            Some(result) if eval::is_certain_unary(op, result) => self.emitter.known(result),
            _ => self.emitter.expr(Expr::Unary(op, self.value())),
        }
    }

    pub(super) fn binary(self, op: BinaryOp, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        let folded = self.constant().zip(other.constant()).and_then(|(a, b)| eval::binary(op, a, b).ok());
        let folded = folded.filter(|result| eval::is_certain_binary(op, *result));
        (folded.map(|constant| self.emitter.known(constant)).or_else(|| self.identity(op, other)))
            .unwrap_or_else(|| self.emitter.expr(Expr::Binary(op, self.value(), other.value())))
    }

    /// The result, if it is one of the operands whatever the other's value.
    fn identity(self, op: BinaryOp, other: Self) -> Option<Self> {
        use BinaryOp::*;
        let bits = |term: Self| term.constant().filter(|constant| !constant.ty().is_float()).map(Constant::bits);
        let ones = Some(self.ty().mask());
        match (op, bits(self), bits(other)) {
            (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) | (Mul | And, Some(0), _) => {
                Some(self)
            }
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) | (Mul | And, _, Some(0)) => Some(other),
            (And, left, _) | (Or, _, left) if left == ones => Some(other),
            (And, _, right) | (Or, right, _) if right == ones => Some(self),
            _ => None,
        }
    }

    pub(super) fn compare(self, op: CompareOp, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        match self.constant().zip(other.constant()) {
            Some((a, b)) => self.emitter.flag(eval::compare(op, a, b)),
            None => self.emitter.expr(Expr::Compare(op, self.value(), other.value())),
        }
    }

    /// `if self { then } else { otherwise }`.
    pub(super) fn select(self, then: Self, otherwise: impl Operand<'e>) -> Self {
        let otherwise = otherwise.like(then);
        match self.as_flag() {
            Some(false) => otherwise,
            None if then != otherwise => {
                let (condition, then, otherwise) = (self.value(), then.value(), otherwise.value());
                self.emitter.expr(Expr::Select { condition, then, otherwise })
            }
            _ => then,
        }
    }

    pub(super) fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.emitter.expr(Expr::MulAdd(self.value(), factor.value(), addend.value()))
    }

    pub(super) fn cast(self, ty: Type) -> Self {
        match self.constant().map(|constant| eval::cast(ty, constant)).filter(|result| eval::is_certain(*result)) {
            _ if self.ty() == ty => self,
            Some(result) => self.emitter.known(result),
            None => self.emitter.expr(Expr::Cast(ty, self.value())),
        }
    }

    pub(super) fn bitcast(self, ty: Type) -> Self {
        match self.constant() {
            _ if self.ty().is_float() == ty.is_float() => self.cast(ty),
            Some(constant) => self.emitter.known(Constant::from_bits(ty, constant.bits())),
            None => self.emitter.expr(Expr::Bitcast(ty, self.value())),
        }
    }

    /// Its bits, as the unsigned integer of its size.
    pub(super) fn bits(self) -> Self {
        self.bitcast(self.ty().unsigned())
    }

    pub(super) fn is_negative(self) -> Self {
        if self.ty().is_int() && !self.ty().is_signed() { self.emitter.flag(false) } else { self.lt(0) }
    }

    pub(super) fn min(self, other: impl Operand<'e>) -> Self {
        self.binary(if self.ty() == Type::Bool { BinaryOp::And } else { BinaryOp::Min }, other)
    }

    pub(super) fn max(self, other: impl Operand<'e>) -> Self {
        self.binary(if self.ty() == Type::Bool { BinaryOp::Or } else { BinaryOp::Max }, other)
    }

    /// For unsigned integers.
    pub(super) fn saturating_sub(self, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        if other.as_size() == Some(0) { self } else { self.max(other) - other }
    }

    /// For unsigned integers.
    pub(super) fn div_ceil(self, divisor: Self) -> Self {
        self / divisor + (self % divisor).differs(0).cast(self.ty())
    }
}

macro_rules! comparisons {
    ($($name:ident $op:ident)*) => {
        impl<'e> Term<'e> {
            $(pub(super) fn $name(self, other: impl Operand<'e>) -> Self {
                self.compare(CompareOp::$op, other)
            })*
        }
    };
}

comparisons!(equals Eq differs Ne lt Lt le Le gt Gt ge Ge);

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'e, Other: Operand<'e>> ops::$trait<Other> for Term<'e> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(UnaryOp::Not)
    }
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Neg)
    }
}
