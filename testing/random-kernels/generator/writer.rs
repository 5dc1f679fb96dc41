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
    pub mutable: bool,
}

pub struct Writer {
    pub rng: Rng,
    pub variables: Vec<Variable>,
    /// The labels of the enclosing loops.
    pub loops: Vec<String>,
    /// How many more statements the program may have.
    pub budget: u32,
    pub depth: usize,
    text: String,
    names: u32,
}

impl Writer {
    pub fn new(seed: u64, signature: &str, statements: RangeInclusive<u32>) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let budget = rng.u32(statements);
        let text = format!("#[device]\n{signature} {{\n");
        Self { rng, variables: Vec::new(), loops: Vec::new(), budget, depth: 1, text, names: 0 }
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
        self.variables.push(Variable { name: name.to_owned(), ty, len, mutable });
    }

    pub fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let is_visible = |at: usize| self.variables[at + 1..].iter().all(|later| later.name != self.variables[at].name);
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
