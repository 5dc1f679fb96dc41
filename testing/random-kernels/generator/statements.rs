//! Value programs: nested control flow over mixed types and arrays, which ends in a digest or in a fault.

use std::ops::RangeInclusive;

use crate::types::Type;
use crate::writer::{Variable, Writer};

const STATEMENTS: RangeInclusive<u32> = 3..=8;
const MAX_DEPTH: usize = 5;

pub fn program(seed: u64) -> String {
    let signature = format!("fn values_{seed}([x, y, z]: [u64; 3], scalar: u64, data: &[i32]) -> u64");
    let mut writer = Writer::new(seed, &signature, STATEMENTS);
    writer.line("let mut digest = 0u64;");
    writer.declare("scalar", Type::U64, None, false);
    writer.inputs();
    while writer.budget > 0 {
        writer.statement();
    }
    writer.observe(1);
    writer.finish("digest")
}

impl Writer {
    /// Gives each of `x`, `y` and `z` a type of its own.
    pub fn inputs(&mut self) {
        for input in ["x", "y", "z"] {
            let ty = self.number_type();
            let value =
                if ty.is_float() { format!("{input} as i16 as {ty} / 4.0") } else { format!("{input} as {ty}") };
            self.line(format!("let mut {input} = {value};"));
            self.declare(input, ty, None, true);
        }
    }

    /// Adds the variables from `first` on to the digest, so that nothing computed goes unseen.
    fn observe(&mut self, first: usize) {
        for at in first..self.variables.len() {
            if self.variables[at + 1..].iter().all(|later| !later.hides(&self.variables[at])) {
                let Variable { name, ty, len, field, .. } = self.variables[at].clone();
                match len {
                    Some(_) => self.line(format!("for item in {name} {{ {} }}", note(&format!("item{field}"), ty))),
                    None => self.line(note(&name, ty)),
                }
            }
        }
    }

    /// Statements, the first of which is written even if the budget is spent.
    fn body(&mut self) {
        let first = self.variables.len();
        self.statement();
        while self.budget > 0 && self.rng.bool() {
            self.statement();
        }
        self.observe(first);
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = self.budget > 0 && self.depth < MAX_DEPTH;
        match self.rng.u8(..if may_nest { 24 } else { 13 }) {
            0..3 => self.binding(),
            3 => self.records(),
            4..10 => self.assignment(),
            10 | 11 if self.depth > 1 => {
                let (condition, jump) = (self.condition(), self.jump("!digest"));
                self.line(format!("if {condition} {{ {jump} }}"));
            }
            12 if self.one_in(3) => {
                let value = self.expr(Type::I32, 1);
                self.line(format!("assert!({value} % 16 != 3, \"at {{}}\", digest);"));
            }
            10..13 => self.array(),
            13..16 => self.branch(),
            16 => self.matching(),
            17..20 => self.range_loop(),
            20 => self.counted_loop(),
            21 => self.loop_with_value(),
            _ => self.array_loop(),
        }
    }

    /// A new name, or one that shadows a scalar of an outer scope.
    fn name(&mut self) -> String {
        let shadowed = self.variable(|variable| variable.name.starts_with('v'));
        shadowed.filter(|_| self.depth > 1 && self.one_in(3)).map_or_else(|| self.fresh("v"), |variable| variable.name)
    }

    fn binding(&mut self) {
        let (ty, name, mutable) = (self.any_type(), self.name(), self.rng.bool());
        let value = self.expr(ty, 3);
        self.line(format!("let {}{name} = {value};", if mutable { "mut " } else { "" }));
        self.declare(&name, ty, None, mutable);
    }

    fn array(&mut self) {
        let (name, copied) = (self.fresh("a"), self.variable(Variable::is_plain_array));
        let (ty, len) = (self.any_type(), self.rng.usize(1..5));
        let (value, ty, len) = match copied.filter(|_| self.one_in(4)) {
            Some(other) => (other.name, other.ty, other.len),
            None if self.rng.bool() => (format!("[{}; {}]", self.expr(ty, 1), 3 * len), ty, Some(3 * len)),
            None => (format!("[{}]", Vec::from_iter((0..len).map(|_| self.atom(ty))).join(", ")), ty, Some(len)),
        };
        self.line(format!("let mut {name} = {value};"));
        self.declare(&name, ty, len, true);
    }

    /// An array of structs, whose fields differ in size.
    fn records(&mut self) {
        let (name, len, types) = (self.fresh("r"), self.rng.usize(1..6), [self.any_type(), self.any_type()]);
        let [first, second] = types.map(|ty| self.atom(ty));
        self.line(format!("let mut {name} = [Record {{ first: {first}, second: {second} }}; {len}];"));
        for (field, ty) in [".first", ".second"].into_iter().zip(types) {
            self.variables.push(Variable { name: name.clone(), ty, len: Some(len), field, mutable: true });
        }
        self.assignment();
    }

    fn assignment(&mut self) {
        let Some((place, ty)) = self.place(|_| true) else { return self.binding() };
        let statement = match (self.rng.u8(..8), self.place(|other| other == ty)) {
            (0, Some((other, _))) => format!("({place}, {other}) = ({}, {place});", self.expr(ty, 1)),
            (1..4, _) => format!("{place} = {};", self.expr(ty, 2)),
            _ => {
                let (operator, right) = self.operation(ty, 2);
                format!("{place} {operator}= {right};")
            }
        };
        self.line(statement);
    }

    fn branch(&mut self) {
        if self.one_in(5) {
            let (ty, name) = (Type::int(&mut self.rng), self.fresh("v"));
            let option = self.checked(ty, 0);
            self.block(format!("if let Some({name}) = {option}"), |writer| {
                writer.declare(&name, ty, None, false);
                writer.body();
            });
        } else {
            let condition = self.condition();
            self.block(format!("if {condition}"), Self::body);
        }
        if self.rng.bool() {
            self.block("else", Self::body);
        }
    }

    fn matching(&mut self) {
        let ty = Type::int(&mut self.rng);
        let (value, guard) = (self.expr(ty, 1), self.condition());
        self.block(format!("match {value} % 8"), |writer| {
            let first = writer.pick(&["0", "1 | 4", "..2", "2..=5"]);
            writer.block(format!("{first} =>"), Self::body);
            if writer.rng.bool() {
                writer.block(format!("1.. if {guard} =>"), Self::body);
            }
            writer.block("_ =>", Self::body);
        });
    }

    fn range_loop(&mut self) {
        let (ty, name, start) = (Type::int(&mut self.rng), self.fresh("v"), self.fresh("start"));
        let (first, count) = (if self.rng.bool() { format!("0{ty}") } else { self.atom(ty) }, self.atom(ty));
        let count = if self.one_in(3) { self.rng.u8(..6).to_string() } else { format!("({count} & 7)") };
        // An end that wraps leaves the range empty.
        let range = format!("({start}{}{start} + {count})", self.pick(&["..", "..", "..="]));
        let adapters = self.pick(&["", "", "", ".rev()", ".step_by(2)", ".rev().step_by(3)", ".skip(1)", ".take(3)"]);
        self.line(format!("let {start} = {first};"));
        self.looped(format!("for {name} in {range}{adapters}"), |writer| {
            writer.declare(&name, ty, None, false);
            writer.body();
        });
    }

    fn counted_loop(&mut self) {
        let (counter, condition, limit) = (self.fresh("n"), self.condition(), self.rng.u8(1..6));
        self.line(format!("let mut {counter} = 0u8;"));
        self.declare(&counter, Type::U8, None, false);
        self.looped(format!("while {counter} < {limit} && ({counter} < 2 || {condition})"), |writer| {
            writer.line(format!("{counter} += 1;"));
            writer.body();
        });
    }

    fn loop_with_value(&mut self) {
        let (ty, name, counter) = (self.any_type(), self.fresh("v"), self.fresh("n"));
        self.line(format!("let mut {counter} = 0u8;"));
        self.declare(&counter, Type::U8, None, false);
        // It has no label among `loops`, whose `break`s carry no value.
        self.line(format!("let {name} = loop {{"));
        self.scope(|writer| {
            let (condition, value) = (writer.condition(), writer.expr(ty, 1));
            writer.line(format!("{counter} += 1;"));
            writer.line(format!("if {counter} > 3 || {condition} {{ break {value}; }}"));
            writer.body();
        });
        self.line("};");
        self.declare(&name, ty, None, false);
    }

    fn array_loop(&mut self) {
        let (index, item) = (self.fresh("i"), self.fresh("v"));
        let array = self.variable(Variable::is_plain_array).filter(|_| !self.one_in(3));
        let (items, ty) = match array {
            Some(array) => (format!("{}.into_iter()", array.name), array.ty),
            None => {
                let (start, len) = (self.index("4"), self.index("4"));
                (format!("data[{start}..][..{len}].iter().copied()"), Type::I32)
            }
        };
        let adapters = self.pick(&[".enumerate()", ".rev().enumerate()", ".enumerate().rev()"]);
        self.looped(format!("for ({index}, {item}) in {items}{adapters}"), |writer| {
            writer.declare(&index, Type::USIZE, None, false);
            writer.declare(&item, ty, None, false);
            writer.body();
        });
    }
}

pub fn note(value: &str, ty: Type) -> String {
    if ty.is_float() {
        format!("digest = mix(digest, float_bits({value}));")
    } else {
        format!("digest = mix(digest, {value} as u64);")
    }
}
