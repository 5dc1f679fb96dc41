//! Expressions of mixed types. Each is an atom or comes in parentheses, and has exactly one right value.

use crate::types::Type;
use crate::writer::{Variable, Writer};

/// One in this many divisions and indices is left free to fault.
const RISK: u32 = 8;

impl Writer {
    pub fn expr(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.atom(ty) };
        match self.rng.u8(..24) {
            0 | 1 => self.atom(ty),
            2 => format!("(if {} {{ {} }} else {{ {} }})", self.condition(), self.expr(ty, depth), self.atom(ty)),
            3 => match self.place(|other| other == ty) {
                // A side effect in the middle of an expression shows the order of evaluation.
                Some((place, _)) => format!("({{ {place} = {}; {} }})", self.expr(ty, depth), self.atom(ty)),
                None => self.atom(ty),
            },
            _ if ty == Type::BOOL => self.boolean(depth),
            4..7 => {
                let from = self.number_type();
                format!("({} as {ty})", self.expr(from, depth))
            }
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        }
    }

    pub fn condition(&mut self) -> String {
        self.boolean(0)
    }

    pub fn atom(&mut self, ty: Type) -> String {
        let choice = self.rng.u8(..16);
        let (variable, value) = match choice {
            0..3 => return ty.literal(&mut self.rng),
            3 if self.may_fault => (Type::I32, format!("data[{}]", self.index("data.len()"))),
            _ => {
                let exact = self.variable(|variable| variable.ty == ty).filter(|_| choice > 5);
                let variable = exact.or_else(|| self.variable(|_| true)).expect("the inputs are variables");
                (variable.ty, self.element(&variable))
            }
        };
        match variable {
            from if from == ty => value,
            from if ty == Type::BOOL => format!("({value} > {})", from.literal(&mut self.rng)),
            Type::BOOL => format!("({value} as u8 as {ty})"),
            _ => format!("({value} as {ty})"),
        }
    }

    pub fn index(&mut self, len: &str) -> String {
        let variable = self.variable(|variable| variable.ty.is_int() && variable.len.is_none());
        let value = format!("{} as usize", variable.map_or("scalar".to_owned(), |variable| variable.name));
        match self.rng.u32(..RISK) {
            0 if self.may_fault => format!("{value} % ({len} + 1)"),
            1 | 2 => format!("{} % {len}", self.rng.u8(..9)),
            3 | 4 => format!("({value}).min({len} - 1)"),
            _ => format!("{value} % {len}"),
        }
    }

    /// A variable or an element that can be assigned to.
    pub fn place(&mut self, wanted: impl Fn(Type) -> bool) -> Option<(String, Type)> {
        let variable = self.variable(|variable| variable.mutable && wanted(variable.ty))?;
        Some((self.element(&variable), variable.ty))
    }

    fn element(&mut self, variable: &Variable) -> String {
        match variable.len {
            Some(len) => format!("{}[{}]{}", variable.name, self.index(&len.to_string()), variable.field),
            None => variable.name.clone(),
        }
    }

    /// An operator that gives a `ty`, and its right operand.
    pub fn operation(&mut self, ty: Type, depth: u32) -> (&'static str, String) {
        let operator = match ty {
            Type::BOOL => self.pick(&["&", "|", "^"]),
            _ if ty.is_float() => self.pick(&["+", "+", "-", "-", "*", "*", "/", "%"]),
            _ => self.pick(&["+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"]),
        };
        let count = Type::int(&mut self.rng);
        let right = match operator {
            "<<" | ">>" => self.expr(count, depth.min(1)),
            "/" | "%" if ty.is_int() => self.divisor(ty, depth),
            _ => self.expr(ty, depth),
        };
        (operator, right)
    }

    fn divisor(&mut self, ty: Type, depth: u32) -> String {
        match self.rng.u32(..RISK) {
            0 if self.may_fault => self.expr(ty, depth),
            1..5 => format!("{}{ty}", self.rng.u8(1..18)),
            _ if !self.may_fault => format!("({} & 127 | 1)", self.expr(ty, depth)),
            _ => format!("({} | 1)", self.expr(ty, depth)),
        }
    }

    pub fn checked(&mut self, ty: Type, depth: u32) -> String {
        let method = self.pick(&["add", "sub", "mul", "div", "rem"]);
        format!("{}.checked_{method}({})", self.expr(ty, depth), self.expr(ty, depth))
    }

    fn boolean(&mut self, depth: u32) -> String {
        let (ty, int) = (self.number_type(), Type::int(&mut self.rng));
        match self.rng.u8(..12) {
            0..3 => {
                let operator = self.pick(&["&&", "&&", "||", "||", "^", "=="]);
                format!("({} {operator} {})", self.boolean(0), self.expr(Type::BOOL, depth))
            }
            3 => format!("(!{})", self.boolean(depth)),
            4..7 => format!("({} & {} != 0)", self.expr(int, depth), 1 << self.rng.u8(..3)),
            _ => format!("({} {} {})", self.expr(ty, depth), self.comparison(), self.expr(ty, depth)),
        }
    }

    fn integer(&mut self, ty: Type, depth: u32) -> String {
        if self.one_in(16) {
            return format!("{}.unwrap_or({})", self.checked(ty, depth), self.atom(ty));
        }
        let left = self.expr(ty, depth);
        match self.rng.u8(..28) {
            0 => format!("(!{left})"),
            1 if ty.is_signed() => format!("(-{left})"),
            24 => format!("{left}.wrapping_neg()"),
            25 => format!("(byte_products({left} as u32, {}) as {ty})", self.atom(Type::U32)),
            26 => {
                let [second, third, fourth] = [(); 3].map(|()| self.atom(Type::U8));
                format!("(u32::from_le_bytes([{left} as u8, {second}, {third}, {fourth}]) as {ty})")
            }
            2 if ty.is_signed() => format!("{left}.{}()", self.pick(&["abs", "signum", "saturating_neg"])),
            3 => {
                let method =
                    self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes", "reverse_bits"]);
                format!("({left}.{method}() as {ty})")
            }
            4..8 => {
                let methods = ["min", "max", "min", "max", "saturating_add", "saturating_sub", "saturating_mul"];
                format!("{left}.{}({})", self.pick(&methods), self.expr(ty, depth))
            }
            8 => format!("({left}.abs_diff({}) as {ty})", self.expr(ty, depth)),
            9 => format!("{left}.{}({})", self.pick(&["div_euclid", "rem_euclid"]), self.divisor(ty, depth)),
            10 | 27 => {
                format!(
                    "{left}.{}({})",
                    self.pick(&["rotate_left", "rotate_right"]),
                    self.expr(Type::U32, depth.min(1))
                )
            }
            11 => format!("{left}.pow({} % 5)", self.atom(Type::U32)),
            _ => {
                let (operator, right) = self.operation(ty, depth);
                format!("({left} {operator} {right})")
            }
        }
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        let left = self.expr(ty, depth);
        match self.rng.u8(..14) {
            0 => format!("(-{left})"),
            12 => {
                let (zero, operator) = (self.pick(&["0.0", "-0.0"]), self.pick(&["+", "-", "*"]));
                if self.rng.bool() {
                    format!("({zero} {operator} {left})")
                } else {
                    format!("({left} {operator} {zero})")
                }
            }
            // Zeros of both signs, which random values seldom are.
            13 => {
                format!("(0.0{ty}.copysign({} as {ty}) {} {left})", self.atom(Type::I16), self.pick(&["+", "-", "*"]))
            }
            1 | 2 => {
                let methods = ["abs", "sqrt", "floor", "ceil", "trunc", "fract", "round", "round_ties_even"];
                format!("{left}.{}()", self.pick(&methods))
            }
            // Adding zero hides which zero won a tie.
            3 => format!("({left}.{}({}) + 0.0)", self.pick(&["min", "max"]), self.expr(ty, depth)),
            4 => format!("{left}.mul_add({}, {})", self.expr(ty, depth), self.atom(ty)),
            _ => {
                let (operator, right) = self.operation(ty, depth);
                format!("({left} {operator} {right})")
            }
        }
    }
}
