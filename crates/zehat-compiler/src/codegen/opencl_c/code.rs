//! The text of a C expression, with just enough parentheses, and literals.

use std::fmt;

use zehat_ir::{Constant, Type};

/// How loosely an expression binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Postfix,
    Prefix,
    Product,
    Sum,
    Comparison,
    Conjunction,
    /// Operators whose precedence few readers know, so that they always get parentheses.
    Loose,
}

#[derive(Clone, Debug)]
pub(super) struct Code {
    text: String,
    binding: Binding,
}

pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::U8 => "uchar",
        Type::U16 => "ushort",
        Type::U32 => "uint",
        Type::U64 => "ulong",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

impl Code {
    /// A name, a call or an indexing.
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), binding: Binding::Postfix }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Vec<String> = arguments.into_iter().map(|argument| argument.text).collect();
        Self::atom(format!("{function}({})", arguments.join(", ")))
    }

    fn within(self, loosest: Binding) -> String {
        if self.binding <= loosest { self.text } else { format!("({})", self.text) }
    }

    pub fn index(self, index: impl fmt::Display) -> Self {
        Self::atom(format!("{}[{index}]", self.within(Binding::Postfix)))
    }

    pub fn prefix(self, operator: &str) -> Self {
        // Two minus signs would be a decrement.
        let loosest = if operator == "-" { Binding::Postfix } else { Binding::Prefix };
        Self { text: format!("{operator}{}", self.within(loosest)), binding: Binding::Prefix }
    }

    pub fn cast(self, ty: Type) -> Self {
        self.prefix(&format!("({})", type_name(ty)))
    }

    /// The same bits as a `ty`.
    pub fn reinterpret(self, ty: Type) -> Self {
        Self::call(&format!("as_{}", type_name(ty)), [self])
    }

    pub fn infix(self, operator: &str, right: Self) -> Self {
        use Binding::*;
        let (binding, loosest_left, loosest_right) = match operator {
            "*" | "/" | "%" => (Product, Product, Prefix),
            "+" | "-" => (Sum, Sum, Product),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (Comparison, Sum, Sum),
            "&&" => (Conjunction, Conjunction, Comparison),
            "||" => (Loose, Comparison, Comparison),
            _ => (Loose, Prefix, Prefix),
        };
        Self { text: format!("{} {operator} {}", self.within(loosest_left), right.within(loosest_right)), binding }
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        let [condition, then, otherwise] = [self, then, otherwise].map(|code| code.within(Binding::Conjunction));
        Self { text: format!("{condition} ? {then} : {otherwise}"), binding: Binding::Loose }
    }

    /// A literal of exactly the constant's type and bits.
    pub fn literal(constant: Constant) -> Self {
        let (ty, value) = (constant.ty(), constant.int());
        let suffix = match ty {
            Type::Bool => return Self::atom(if value == 0 { "false" } else { "true" }),
            Type::F32 | Type::F64 => return float_literal(constant),
            Type::U32 => "u",
            Type::U64 => "ul",
            Type::I64 => "l",
            _ => "",
        };
        let digits = |magnitude: i128| Self::atom(format!("{magnitude}{suffix}"));
        let code = match value {
            0.. => digits(value),
            // The magnitude of the minimum does not fit the type.
            _ if ty.bytes() >= 4 && value == ty.int_range().0 => digits(-value - 1).prefix("-").infix("-", digits(1)),
            _ => digits(-value).prefix("-"),
        };
        if ty.bytes() < 4 { code.cast(ty) } else { code }
    }
}

/// C lets a compiler round a decimal literal either way, so only exact ones are decimal.
fn float_literal(constant: Constant) -> Code {
    let (ty, value) = (constant.ty(), constant.float());
    if !value.is_finite() {
        let bits = format!("{:#x}{}", constant.bits(), if ty == Type::F32 { "u" } else { "ul" });
        return Code::atom(bits).reinterpret(ty);
    }
    let (magnitude, suffix) = (value.abs(), if ty == Type::F32 { "f" } else { "" });
    let is_short =
        (magnitude < 16384.0 && (magnitude * 1024.0).fract() == 0.0) || (magnitude < 1e15 && magnitude.fract() == 0.0);
    let text = if is_short {
        format!("{magnitude:?}{suffix}")
    } else {
        let (exponent, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() & ((1 << 52) - 1));
        let (lead, exponent) = if exponent == 0 { (0, -1022) } else { (1, exponent - 1023) };
        let fraction = format!("{fraction:013x}");
        let decimal = if ty == Type::F32 { format!("{:?}", magnitude as f32) } else { format!("{magnitude:?}") };
        format!("0x{lead}.{}p{exponent}{suffix} /* {decimal} */", fraction.trim_end_matches('0'))
    };
    if value.is_sign_negative() { Code::atom(text).prefix("-") } else { Code::atom(text) }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_exact() {
        let cases = [
            (Constant::from_int(Type::I32, i32::MIN.into()), "-2147483647 - 1"),
            (Constant::from_int(Type::I64, i64::MIN.into()), "-9223372036854775807l - 1l"),
            (Constant::from_int(Type::U64, -1), "18446744073709551615ul"),
            (Constant::from_int(Type::I8, -128), "(char)-128"),
            (Constant::from_float(Type::F32, -0.0), "-0.0f"),
            (Constant::from_float(Type::F32, 0.25), "0.25f"),
            (Constant::from_float(Type::F32, 4294967296.0), "4294967296.0f"),
            (Constant::from_float(Type::F32, 0.1), "0x1.99999ap-4f /* 0.1 */"),
            (Constant::from_bits(Type::F32, 1), "0x1.p-149f /* 1e-45 */"),
            (Constant::from_bits(Type::F64, 1), "0x0.0000000000001p-1022 /* 5e-324 */"),
            (Constant::from_bits(Type::F32, 0xffc0_0001), "as_float(0xffc00001u)"),
            (Constant::from_float(Type::F64, f64::INFINITY), "as_double(0x7ff0000000000000ul)"),
        ];
        for (constant, text) in cases {
            assert_eq!(Code::literal(constant).to_string(), text);
        }
    }
}
