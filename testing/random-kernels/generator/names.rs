//! Programs in which one name has many meanings: variables, constants, types, helpers, methods and traits that shadow
//! each other. Each is a module with a function `program`.

use std::fmt::Write;

use fastrand::Rng;

/// Each is also the name of a builtin.
const METHODS: [&str; 5] = ["abs", "len", "swap", "pow", "sqrt"];
/// The first is also in the standard prelude.
const HELPERS: [&str; 2] = ["drop", "step"];
const VARIABLES: [&str; 3] = ["x", "y", "z"];
const TYPES: usize = 3;
const MODULES: usize = 2;

struct Writer {
    rng: Rng,
    depth: usize,
    /// How many loops are open.
    labels: usize,
}

/// The file that `tests/names.rs` includes: the programs, and one kernel that runs the one at each position.
pub fn file(seeds: std::ops::Range<u64>) -> String {
    let programs = String::from_iter(seeds.clone().map(program));
    let oracles = String::from_iter(seeds.clone().map(|seed| format!("({seed}, names_{seed}::program), ")));
    let calls = seeds.map(|seed| format!("names_{seed}::program(x, y), "));
    format!(
        "{programs}pub const ORACLES: &[(u64, fn(u32, u32) -> u32)] = &[{oracles}];

#[zehat::kernel]
pub fn run(kc: &zehat::KernelContext, inputs: &[[u32; 2]], out: &mut [[u32; ORACLES.len()]]) {{
    let [x, y] = inputs[kc.global_id().x];
    out[kc.global_id().x] = [{}];
}}
",
        String::from_iter(calls)
    )
}

fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), depth: 0, labels: 0 };
    let mut source = format!("pub mod names_{seed} {{\nuse zehat::prelude::*;\n{}", writer.values());
    for module in 0..MODULES {
        writeln!(source, "mod m{module} {{\nuse super::{{S0, S1, S2}};\n{}}}", writer.values()).unwrap();
    }
    for helper in HELPERS {
        writeln!(source, "#[device]\nfn {helper}(x: u32) -> u32 {{ x.wrapping_mul({}) ^ K }}", writer.odd()).unwrap();
    }
    for index in 0..TYPES {
        source += &writer.structure(index);
    }
    let body = writer.block();
    source + &format!("#[device]\npub fn program(mut x: u32, mut y: u32) -> u32 {{\nlet mut z = K;\n{body}\n}}\n}}\n")
}

impl Writer {
    fn odd(&mut self) -> u32 {
        self.rng.u32(..) | 1
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// The constant, the integer type and the struct that the names `K`, `Word` and `Own` may mean.
    fn values(&mut self) -> String {
        let (word, own) = (self.pick(&["u8", "i8", "u16", "u32"]), self.rng.usize(..TYPES));
        format!("pub const K: u32 = {};\npub type Word = {word};\npub type Own = self::S{own};\n", self.odd())
    }

    /// A struct with each method, which is inherent or of a trait of its own, and takes its receiver in any way.
    fn structure(&mut self, index: usize) -> String {
        let mut source = format!("#[derive(DeviceType)]\npub struct S{index} {{ v: u32 }}\n");
        let step = self.odd();
        writeln!(
            source,
            "#[device]\nimpl Clone for S{index} {{ fn clone(&self) -> Self {{ Self {{ v: self.v ^ {step} }} }} }}"
        )
        .unwrap();
        for method in METHODS {
            let signature = format!("fn {method}({}, by: u32) -> u32", self.pick(&["self", "&self", "&mut self"]));
            let function = format!("{signature} {{ self.v.wrapping_mul({}).wrapping_add(by) }}", self.odd());
            let implemented = self.rng.bool().then(|| format!("T{index}{method}"));
            if let Some(name) = &implemented {
                writeln!(source, "trait {name} {{ {signature}; }}").unwrap();
            }
            let header = implemented.map_or_else(String::new, |name| format!("{name} for "));
            writeln!(source, "#[device]\nimpl {header}S{index} {{ {function} }}").unwrap();
        }
        source
    }

    fn block(&mut self) -> String {
        self.depth += 1;
        let mut source = match self.rng.u8(..4) {
            0 => format!("use m{}::*;\n", self.rng.usize(..MODULES)),
            1 => format!("use m{}::{{K, Own}};\n", self.rng.usize(..MODULES)),
            2 => self.values().replace("pub ", ""),
            _ => String::new(),
        };
        for _ in 0..self.rng.usize(1..4) {
            source += &self.statement();
        }
        source += &format!("x ^ y.rotate_left(9) ^ z.rotate_left(19) ^ {}", self.value());
        self.depth -= 1;
        format!("{{\n{source}\n}}")
    }

    fn statement(&mut self) -> String {
        let (name, value) = (self.pick(&VARIABLES), self.value());
        match self.rng.u8(..5) {
            0 | 1 => format!("let mut {name}: u32 = {value};\n"),
            2 => format!("#[cfg({}())]\nlet mut {name}: u32 = {value};\n", self.pick(&["all", "any"])),
            3 if self.depth < 3 => {
                self.labels += 1;
                let body = self.statement() + &self.statement();
                self.labels -= 1;
                format!("'l{}: for mut {name} in 0..{value} % 3 {{\n{body}}}\n", self.labels)
            }
            4 if self.labels > 0 => {
                let (jump, label) = (self.pick(&["break", "continue"]), self.rng.usize(..self.labels));
                format!("if {value} % 4 == 0 {{ {jump} 'l{label}; }}\n")
            }
            _ => format!("{name} = {value};\n"),
        }
    }

    /// A `u32` that is an atom.
    fn value(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.pick(&VARIABLES));
        let (own, method) = (format!("(Own {{ v: {first} }})"), self.pick(&METHODS));
        match self.rng.u8(..9) {
            0 => format!("({first} ^ K)"),
            1 => format!("({first} as Word as u32)"),
            2 => format!("{}({first})", self.pick(&HELPERS)),
            3 => format!("{own}.{method}({second})"),
            4 => format!("{own}.clone().{method}([{first}, {second}].len() as u32)"),
            5 => format!("Some({own}).clone().unwrap().{method}(({second} as i32).wrapping_abs() as u32)"),
            6 if self.depth < 3 => format!(
                "(match {first} % 8 {{ K => 0, 0..=3 | 2..=5 if {{ {second} ^= 1; {second} % 2 == 0 }} => K, mut {second} => {} }})",
                self.block()
            ),
            7 | 8 if self.depth < 3 => format!("({})", self.block()),
            _ => format!("{first}.wrapping_sub({second})"),
        }
    }
}
