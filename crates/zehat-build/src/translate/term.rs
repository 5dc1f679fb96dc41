//! A scalar of the kernel being built. Operations on it fold what is constant, and pass its origins on.

use std::ops;

use zehat_ir::{BinaryOp, CompareOp, Constant, Expr, Type, UnaryOp, Value, eval};

use super::emitter::{Emitter, Known};
use super::facts::Origins;

/// Integers are unsigned between instructions, whatever they mean.
#[derive(Clone, Copy)]
pub struct Term<'e> {
    pub e: &'e Emitter<'e>,
    pub value: Value,
    /// The objects that it may point into.
    pub origins: Origins,
}

/// The scalars of any value, in order.
pub type Val<'e> = Vec<Term<'e>>;

/// A second operand: a term, or a number that takes the type of the first.
pub trait Other<'e> {
    fn beside(self, first: Term<'e>) -> Term<'e>;
}

impl<'e> Other<'e> for Term<'e> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'e> Other<'e> for i128 {
    fn beside(self, first: Term<'e>) -> Term<'e> {
        first.e.int(first.ty(), self)
    }
}

/// The unsigned integer that holds so many bits, up to 64.
pub fn container(bits: u32) -> Type {
    [Type::U8, Type::U16, Type::U32].into_iter().find(|ty| bits <= ty.bits()).unwrap_or(Type::U64)
}

/// What some bits of a number are known to be.
enum Bits<'e> {
    Zero,
    All(Term<'e>),
}

impl<'e> Term<'e> {
    pub fn ty(self) -> Type {
        self.e.builder().type_of(self.value)
    }

    pub fn definition(self) -> Option<Expr> {
        self.e.definition(self.value)
    }

    pub fn constant(self) -> Option<Constant> {
        if let Expr::Constant(constant) = self.definition()? { Some(constant) } else { None }
    }

    pub fn bits(self) -> Option<u64> {
        self.constant().map(Constant::bits)
    }

    /// What a `Bool` is known to be here.
    pub fn truth(self) -> Option<bool> {
        self.bits().or_else(|| self.e.recall(&Known::Truth(self.value))?.bits()).map(|bits| bits != 0)
    }

    pub fn from(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    pub fn also_from(self, origins: Origins) -> Self {
        self.from(self.e.origins.borrow_mut().union(self.origins, origins))
    }

    fn part(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// An expression on this term. Arithmetic on floats is left to the passes, which know what may be folded.
    fn apply(self, expr: Expr) -> Self {
        let is_safe = !self.ty().is_float() || matches!(expr, Expr::Bitcast(..));
        let folded = eval::expr(expr, |value| self.part(value).constant().filter(|_| is_safe)).and_then(Result::ok);
        folded.map_or_else(|| self.e.expr(expr), |constant| self.e.constant(constant)).from(self.origins)
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        self.apply(Expr::Unary(op, self.value))
    }

    pub fn binary(self, op: BinaryOp, other: impl Other<'e>) -> Self {
        use BinaryOp::*;
        let (ty, other) = (self.ty(), other.beside(self));
        if !ty.is_float() && op.operator().commutes && self.bits().is_some() && other.bits().is_none() {
            return other.binary(op, self);
        }
        let result = match (op, other.bits().filter(|_| !ty.is_float())) {
            (Add | Sub | Or | Xor | Shl | Shr, Some(0)) | (Mul | Div, Some(1)) => self,
            (Mul | And | MulHigh, Some(0)) => other,
            (And, Some(ones)) if ones == ty.mask() => self,
            (Xor, Some(ones)) if ones == ty.mask() => !self,
            (Shl | Shr, _) if self.bits() == Some(0) => self,
            _ => self.apply(Expr::Binary(op, self.value, other.value)),
        };
        result.also_from(self.origins).also_from(other.origins)
    }

    /// Each comparison is spelled in one way, so that it is recognised when it comes again.
    pub fn compare(self, op: CompareOp, other: impl Other<'e>) -> Self {
        use CompareOp::*;
        let other = other.beside(self);
        let rank = |term: Self| (term.bits().is_some(), term.value);
        match (op, self.definition()) {
            (Gt, _) => other.compare(Lt, self),
            (Ge, _) => other.compare(Le, self),
            (Eq | Ne, _) if rank(other) < rank(self) => other.compare(op, self),
            (Ne, Some(Expr::Cast(_, flag))) if self.part(flag).ty() == Type::Bool && other.bits() == Some(0) => {
                self.e.term(flag)
            }
            _ => self.apply(Expr::Compare(op, self.value, other.value)).from(Origins::NONE),
        }
    }

    pub fn lt(self, other: impl Other<'e>) -> Self {
        self.compare(CompareOp::Lt, other)
    }

    pub fn equals(self, other: impl Other<'e>) -> Self {
        self.compare(CompareOp::Eq, other)
    }

    pub fn differs(self, other: impl Other<'e>) -> Self {
        self.compare(CompareOp::Ne, other)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    /// `if self { then } else { otherwise }`.
    pub fn select(self, then: Self, otherwise: impl Other<'e>) -> Self {
        let otherwise = otherwise.beside(then);
        let chosen = match (self.truth(), then.ty(), then.bits(), otherwise.bits()) {
            (Some(truth), ..) => return if truth { then } else { otherwise },
            _ if then.value == otherwise.value => then,
            (_, Type::Bool, _, Some(0)) => self & then,
            (_, Type::Bool, Some(1), _) => self | otherwise,
            _ => self.e.expr(Expr::Select { condition: self.value, then: then.value, otherwise: otherwise.value }),
        };
        chosen.from(then.origins).also_from(otherwise.origins)
    }

    /// Rust's `as`.
    pub fn cast(self, ty: Type) -> Self {
        let own = self.ty();
        match self.definition() {
            _ if own == ty => self,
            Some(Expr::Cast(_, inner)) if own.is_int() && ty.is_int() && ty.bits() <= own.bits() => {
                match self.part(inner) {
                    inner if inner.ty().is_float() => self.apply(Expr::Cast(ty, self.value)),
                    inner => inner.cast(ty),
                }
            }
            _ if own.is_float() || ty.is_float() => self.apply(Expr::Cast(ty, self.value)).from(Origins::NONE),
            _ => self.apply(Expr::Cast(ty, self.value)),
        }
    }

    pub fn bitcast(self, ty: Type) -> Self {
        match self.definition() {
            _ if self.ty() == ty || self.ty().is_int() && ty.is_int() => self.cast(ty),
            Some(Expr::Bitcast(_, inner)) => self.part(inner).bitcast(ty),
            _ => self.apply(Expr::Bitcast(ty, self.value)),
        }
    }

    pub fn unsigned(self) -> Self {
        self.bitcast(self.ty().unsigned())
    }

    pub fn signed(self) -> Self {
        self.bitcast(self.ty().signed())
    }

    /// `(self >> low) as ty`, of unsigned integers. LLVM packs small values into one, which this undoes.
    pub fn extract(self, low: u32, ty: Type) -> Self {
        match self.known_bits(low, ty.bits(), 12) {
            Some(Bits::Zero) => self.e.int(ty, 0),
            Some(Bits::All(term)) => term,
            None => (self >> i128::from(low)).cast(ty),
        }
    }

    fn known_bits(self, low: u32, count: u32, depth: u32) -> Option<Bits<'e>> {
        let (ty, depth) = (self.ty(), depth.checked_sub(1)?);
        let of = |value, low| self.part(value).known_bits(low, count, depth);
        let amount = |value| self.part(value).bits().filter(|it| *it < ty.bits().into()).map(|it| it as u32);
        let window = |bits: u64| bits >> low & container(count).mask();
        match self.definition() {
            _ if ty != ty.unsigned() => None,
            _ if low >= ty.bits() => Some(Bits::Zero),
            _ if low + count > ty.bits() => None,
            Some(Expr::Constant(constant)) if window(constant.bits()) == 0 => Some(Bits::Zero),
            _ if count == ty.bits() => Some(Bits::All(self)),
            Some(Expr::Cast(_, inner)) => of(inner, low),
            Some(Expr::Binary(BinaryOp::Shr, inner, by)) => of(inner, low + amount(by)?),
            Some(Expr::Binary(BinaryOp::Shl, _, by)) if low + count <= amount(by)? => Some(Bits::Zero),
            Some(Expr::Binary(BinaryOp::Shl, inner, by)) => of(inner, low.checked_sub(amount(by)?)?),
            Some(Expr::Binary(BinaryOp::And, inner, mask)) => match window(self.part(mask).bits()?) {
                0 => Some(Bits::Zero),
                ones => of(inner, low).filter(|_| ones == container(count).mask()),
            },
            Some(Expr::Binary(BinaryOp::Or, a, b)) => match (of(b, low)?, of(a, low)?) {
                (Bits::Zero, other) | (other, Bits::Zero) => Some(other),
                _ => None,
            },
            _ => None,
        }
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.definition() {
            Some(Expr::Unary(UnaryOp::Not, inner)) => self.part(inner),
            Some(Expr::Compare(op, a, b)) if !self.part(a).ty().is_float() => {
                self.part(a).compare(op.negated(), self.part(b))
            }
            _ => self.unary(UnaryOp::Not),
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'e, T: Other<'e>> ops::$name<T> for Term<'e> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}
