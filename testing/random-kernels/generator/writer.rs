//! A function as it is being written: its text, and the variables and loops in scope.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::types::Type;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// The length, if it is an array.
    pub len: Option<usize>,
    /// Such as `.first`, if the array's elements are structs.
    pub field: &'static str,
    pub mutable: bool,
}

impl Variable {
    pub fn hides(&self, earlier: &Self) -> bool {
        (&self.name, self.field) == (&earlier.name, earlier.field)
    }

    pub fn is_plain_array(&self) -> bool {
        self.len.is_some() && self.field.is_empty()
    }
}

pub struct Writer {
    pub rng: Rng,
    pub variables: Vec<Variable>,
    /// The labels of the enclosing loops.
    pub loops: Vec<String>,
    /// How many more statements the program may have.
    pub budget: u32,
    pub depth: usize,
    /// Whether divisions and indices may be left free to fault.
    pub may_fault: bool,
    has_f64: bool,
    text: String,
    names: u32,
}

impl Writer {
    pub fn new(seed: u64, signature: &str, statements: RangeInclusive<u32>) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Self { budget: rng.u32(statements), ..Self::with_rng(seed, rng, signature) }
    }

    /// For one of the functions of the program `seed`.
    pub fn with_rng(seed: u64, rng: Rng, signature: &str) -> Self {
        let text = format!("#[device]\n{signature} {{\n");
        Self {
            rng,
            variables: Vec::new(),
            loops: Vec::new(),
            budget: 0,
            depth: 1,
            may_fault: true,
            has_f64: crate::has_f64(seed),
            text,
            names: 0,
        }
    }

    pub fn number_type(&mut self) -> Type {
        Type::number(&mut self.rng, self.has_f64)
    }

    pub fn any_type(&mut self) -> Type {
        if self.one_in(10) { Type::BOOL } else { self.number_type() }
    }

    pub fn finish(mut self, result: &str) -> String {
        self.line(result);
        self.text + "}\n\n"
    }

    /// Each statement has a line of its own, so that the line of a fault tells them apart.
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.depth), line.as_ref());
    }

    /// Indents what `body` writes, and forgets what it declares.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let variables = self.variables.len();
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.variables.truncate(variables);
    }

    /// Writes `head { body }`.
    pub fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.scope(body);
        self.line("}");
    }

    /// Writes `'label: head { body }`.
    pub fn looped(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        let label = self.fresh("'l");
        self.loops.push(label.clone());
        self.block(format!("{label}: {}", head.as_ref()), body);
        self.loops.pop();
    }

    /// A `break` or `continue` of an enclosing loop, or else a return of `result`.
    pub fn jump(&mut self, result: &str) -> String {
        if self.loops.is_empty() || self.one_in(6) {
            return format!("return {result};");
        }
        let label = self.loops[self.rng.usize(..self.loops.len())].clone();
        format!("{} {label};", self.pick(&["break", "continue"]))
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Brings a variable into scope, in place of any other of its name.
    pub fn declare(&mut self, name: &str, ty: Type, len: Option<usize>, mutable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, len, field: "", mutable });
    }

    pub fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let is_visible = |at: usize| self.variables[at + 1..].iter().all(|later| !later.hides(&self.variables[at]));
        let found: Vec<_> =
            (0..self.variables.len()).filter(|&at| is_visible(at) && wanted(&self.variables[at])).collect();
        // The later of two draws, so that programs use what they have just computed.
        let at = self.rng.choice(&found).max(self.rng.choice(&found))?;
        Some(self.variables[*at].clone())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn comparison(&mut self) -> &'static str {
        self.pick(&["<", "<", "<=", ">", ">=", "==", "!="])
    }
}
