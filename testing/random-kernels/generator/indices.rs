//! Index programs: accesses built from ids, loop counters and scalar arguments, which the host tries to prove in range.
//!
//! They lean on what a proof can get wrong: guards that are off by one or no longer hold, arithmetic that wraps in a
//! narrow type, signs, empty loops, and indices that would be in range if they were cut to 32 bits.

use std::ops::RangeInclusive;

use crate::types::Type;
use crate::writer::Writer;

const STATEMENTS: RangeInclusive<u32> = 1..=5;

pub fn program(seed: u64) -> String {
    let parameters = "at: Place, n: usize, m: u32, k: i32, a: &[u32], hits: &[Atomic<u32>]";
    let signature = format!("fn indices_{seed}<const METERED: bool>({parameters}) -> u32");
    let mut writer = Writer::new(seed, &signature, STATEMENTS);
    writer.line("let (mut sum, mut rounds) = (0u32, 0u32);");
    for name in ["at.size", "at.group", "at.width", "at.local", "at.y"] {
        writer.declare(name, Type::USIZE, None, false);
    }
    for (name, ty) in [("k", Type::I32), ("m", Type::U32), ("n", Type::USIZE), ("at.x", Type::USIZE)] {
        writer.declare(name, ty, None, false);
    }
    while writer.budget > 0 {
        writer.step();
    }
    let index = writer.offset();
    writer.access(&index);
    writer.finish("sum")
}

impl Writer {
    fn index_type(&mut self) -> Type {
        let others = [Type::U32, Type::U32, Type::I32, Type::I32, Type::I64, Type::U8, Type::I16];
        if self.one_in(3) { self.pick(&others) } else { Type::USIZE }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let variable = self.variable(|_| true).expect("the ids are variables");
        match self.rng.u8(..16) {
            0..3 => format!("{}{ty}", self.pick(&[0, 1, 1, 2, 3, 4, 4, 7, 16, 100])),
            3 if self.one_in(3) => format!("(a.len() as {ty})"),
            _ if variable.ty == ty => variable.name,
            _ => format!("({} as {ty})", variable.name),
        }
    }

    fn term(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (left, small) = (self.term(ty, depth), self.rng.u8(1..6));
        match self.rng.u8(..32) {
            0..4 => left,
            4..12 => format!("({left} + {})", self.term(ty, depth)),
            12..14 => format!("({left} - {})", self.leaf(ty)),
            14..17 => format!("({left} * {})", self.leaf(ty)),
            17 | 18 => format!("({left} * {})", self.pick(&[2, 4, 4, 8])),
            19 | 20 => format!("({left} {} {small})", self.pick(&["/", "%"])),
            21 => format!("({left} {} {})", self.pick(&["/", "%"]), self.leaf(ty)),
            22 | 23 => format!("({left} {} {small})", self.pick(&["<<", ">>", "&", "|", "^"])),
            24 => format!("({left} {} {})", self.pick(&["<<", ">>", "&", "|", "^"]), self.leaf(ty)),
            25..28 => format!("{left}.{}({})", self.pick(&["min", "max", "saturating_sub"]), self.term(ty, depth)),
            28 => format!("(if {} {{ {left} }} else {{ {} }})", self.guard(), self.leaf(ty)),
            29 if ty.is_signed() => format!("({}{left})", self.pick(&["-", "!"])),
            _ => {
                let narrow = self.pick(&[Type::U8, Type::I16, Type::U32, Type::I32]);
                format!("({left} as {narrow} as {ty})")
            }
        }
    }

    fn offset(&mut self) -> String {
        let (ty, depth) = (self.index_type(), self.rng.u32(1..3));
        let term = self.term(ty, depth);
        if ty == Type::USIZE { term } else { format!("({term} as usize)") }
    }

    fn guard(&mut self) -> String {
        let ty = self.index_type();
        match self.rng.u8(..8) {
            0 => format!("({} {} {})", self.guard(), self.pick(&["&&", "||"]), self.guard()),
            1 => format!("(!{})", self.guard()),
            _ => format!("({} {} {})", self.term(ty, 1), self.comparison(), self.leaf(ty)),
        }
    }

    fn access(&mut self, index: &str) {
        let value = match self.rng.u8(..16) {
            0 | 1 => return self.line(format!("hits[{index}].fetch_add(1);")),
            2 | 3 => format!("Vector::<u32, {}>::load(a, {index}).sum()", self.pick(&[2, 3, 4, 4])),
            4 => format!("a[{}..][{index}]", self.leaf(Type::USIZE)),
            5 => format!("a[{index}..{index} + {}][1]", self.leaf(Type::USIZE)),
            6 => format!("a[a[{index}] as usize % 8]"),
            7 if self.one_in(2) => format!("TABLE[{index}]"),
            _ => format!("a[{index}]"),
        };
        self.line(format!("sum = sum * 31 + {value};"));
    }

    fn steps(&mut self) {
        while self.budget > 0 && self.rng.bool() {
            self.step();
        }
        let index = self.offset();
        self.access(&index);
    }

    fn step(&mut self) {
        self.budget -= 1;
        match self.rng.u8(..16) {
            0..3 => {
                let (ty, name, mutable) = (self.index_type(), self.fresh("i"), self.rng.bool());
                let value = self.term(ty, 2);
                self.line(format!("let {}{name} = {value};", if mutable { "mut " } else { "" }));
                self.declare(&name, ty, None, mutable);
            }
            3 | 4 => self.advance(),
            5 | 6 => {
                let guard = self.guard();
                self.block(format!("if {guard}"), Self::steps);
                if self.rng.bool() {
                    self.block("else", Self::steps);
                }
            }
            7 => {
                let (guard, jump) = (self.guard(), self.jump("sum"));
                self.line(format!("if {guard} {{ {jump} }}"));
            }
            8..12 => self.guarded_access(),
            12..15 => self.counting_loop(),
            _ => self.walking_loop(),
        }
    }

    fn advance(&mut self) {
        let Some(variable) = self.variable(|variable| variable.mutable) else { return self.guarded_access() };
        let (operator, by) = (self.pick(&["+=", "+=", "-=", "*=", "^=", "="]), self.leaf(variable.ty));
        self.line(format!("{} {operator} {by};", variable.name));
    }

    /// An access under a guard that covers it, or nearly does.
    fn guarded_access(&mut self) {
        let (ty, name) = (self.index_type(), self.fresh("i"));
        let value = self.term(ty, 2);
        self.line(format!("let mut {name} = {value};"));
        self.declare(&name, ty, None, true);

        let limit = if self.rng.bool() { format!("(a.len() as {ty})") } else { self.leaf(ty) };
        let (slack, reach, below) = (self.pick(&[0, 0, 1, 4]), self.pick(&[0, 0, 1, 3]), self.pick(&["<", "<", "<="]));
        let (guard, index) = match self.rng.u8(..6) {
            0 => (format!("{name} >= {slack} && {name} {below} {limit}"), format!("{name} - {reach}")),
            1 => (format!("{name} {below} {limit} - {slack}"), format!("{name} + {reach}")),
            2 => (format!("{name} {below} {limit}"), format!("{limit} - {name} - {reach}")),
            3 => (format!("{name} != {slack}"), format!("{name} - {reach}")),
            _ => (format!("{name} + {slack} {below} {limit}"), format!("{name} + {reach}")),
        };
        let guarded = |writer: &mut Self| {
            if writer.one_in(5) {
                writer.advance();
            }
            writer.access(&format!("(({index}) as usize)"));
        };
        if self.one_in(3) {
            let jump = self.jump("sum");
            self.line(format!("if !({guard}) {{ {jump} }}"));
            guarded(self);
        } else {
            self.block(format!("if {guard}"), guarded);
        }
    }

    /// Only the host's copy is metered, which lets the test drop arguments that would run for too long.
    fn meter(&mut self) {
        self.line("if METERED { rounds += 1; assert!(rounds < 100, \"too long\"); }");
    }

    fn counting_loop(&mut self) {
        let (ty, name) = (self.index_type(), self.fresh("j"));
        let start = if self.rng.bool() { format!("0{ty}") } else { self.leaf(ty) };
        let range = format!("({start}{}{})", self.pick(&["..", "..", "..="]), self.term(ty, 1));
        let adapters = self.pick(&["", "", "", ".rev()", ".step_by(4)", ".step_by(at.width)", ".rev().step_by(3)"]);
        self.looped(format!("for {name} in {range}{adapters}"), |writer| {
            writer.meter();
            writer.declare(&name, ty, None, false);
            writer.steps();
        });
    }

    fn walking_loop(&mut self) {
        let (ty, name) = (self.index_type(), self.fresh("j"));
        let (start, limit, stride) = (self.term(ty, 1), self.term(ty, 1), self.leaf(ty));
        let (test, step) =
            self.pick(&[("<", "+="), ("<", "+="), ("<=", "+="), (">", "-="), (">", "/= 2 +"), ("<", "*=")]);
        self.line(format!("let mut {name} = {start};"));
        self.declare(&name, ty, None, true);
        self.looped(format!("while {name} {test} {limit}"), |writer| {
            writer.meter();
            writer.steps();
            writer.line(format!("{name} {step} {stride};"));
        });
    }
}
