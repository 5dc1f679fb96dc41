//! Programs of closures, iterator chains with side effects, enums with fields and marked traits, over `u32`.
//!
//! What a chain calls is noted only where the standard library fixes that: it may leave out calls of `map` around `zip`,
//! `take` and `skip`, and never one of `inspect`.

use std::fmt::Write;
use std::ops::Range;

use crate::types::Type;
use crate::writer::Writer;

/// An iterator's text, with the traits that it has.
struct Chain {
    text: String,
    has_back: bool,
    is_exact: bool,
    has_hint: bool,
}

pub fn file(seeds: Range<u64>) -> String {
    let (mut source, mut programs) = ("use crate::parts::*;\n\n".to_owned(), String::new());
    for seed in seeds {
        source += &program(seed);
        source += &format!(
            "#[kernel]
fn kernel_{seed}(kc: &KernelContext, inputs: &[[u32; 2]], out: &mut [u32]) {{
    let [x, y] = inputs[kc.global_id().x];
    out[kc.global_id().x] = chains_{seed}(x, y);
}}

"
        );
        let launch = format!("|cc, range, inputs, out| cc.dispatch(range, kernel_{seed}(inputs, out))");
        writeln!(programs, "    ({seed}, chains_{seed}, {launch}),").unwrap();
    }
    format!("{source}pub const PROGRAMS: &[crate::Program] = &[\n{programs}];\n")
}

fn program(seed: u64) -> String {
    let mut writer = Writer::new(seed, &format!("fn chains_{seed}(x: u32, y: u32) -> u32"), 1..=3);
    writer.line("let (mut digest, mut logs, mut held) = (0u32, [0u32; 2], Token::of(x));");
    writer.line("let (data, mut cells) = ([x, 3, y, 0, 5, x ^ y], [y, 1, x, 2]);");
    ["x", "y"].into_iter().for_each(|name| writer.declare(name, Type::U32, None, false));
    for _ in 0..writer.budget {
        writer.passage();
    }
    writer.finish("total(logs).joined(total(cells)).joined(held.weight()).joined(digest)")
}

impl Writer {
    fn word(&mut self) -> String {
        let name = self.variable(|_| true).expect("the inputs are variables").name;
        match self.rng.u8(..8) {
            0 => format!("{}u32", self.rng.u8(..6)),
            1 => format!("({name} {} {})", self.pick(&["+", "^", "*"]), self.word()),
            2 => format!("Token::of({name}).{}()", self.pick(&["weight", "doubled"])),
            _ => name,
        }
    }

    fn few(&mut self) -> String {
        if self.one_in(3) { format!("{}usize", self.rng.u8(..4)) } else { format!("({} as usize % 5)", self.word()) }
    }

    /// What `write` makes of a new variable.
    fn with_item(&mut self, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = self.fresh("v");
        self.declare(&name, Type::U32, None, false);
        let text = write(self, &name);
        self.variables.pop();
        text
    }

    fn test(&mut self, by_reference: bool) -> String {
        let pattern = if by_reference { "&" } else { "" };
        self.with_item(|w, v| format!("move |{pattern}{v}| ({v} + {}) % 4 {} 1", w.word(), w.comparison()))
    }

    fn source(&mut self) -> Chain {
        let (few, word) = (self.few(), self.word());
        let (text, has_back, is_exact) = match self.rng.u8(..13) {
            0 | 1 => (format!("({word} % 3..{few} as u32 + 2)"), true, true),
            2 => (format!("({word} % 3..={few} as u32 + 1)"), true, false),
            3 => (format!("data[{few}..].iter().copied()"), true, true),
            4 => (format!("[{word}, 2, {}].into_iter()", self.word()), true, true),
            5 | 6 => {
                let runs = self.pick(&["windows", "chunks", "rchunks", "chunks_exact", "rchunks_exact"]);
                (format!("data.{runs}({few} + 1).map(|run| total(run.iter().copied()))"), true, true)
            }
            7 => (format!("Token::of({word}).value().into_iter()"), true, true),
            8 => (format!("Stairs({word} % 3, {few} as u32 + 2)"), true, true),
            9 => (format!("Flicker({word} % 4)"), false, false),
            10 => (format!("iter::successors(Some({word} % 50), |v| (*v > 1).then(|| v / 2))"), false, false),
            11 => (format!("({word} % 9..).take({few})"), false, false),
            _ => (format!("iter::repeat_n({word}, {few})"), true, true),
        };
        Chain { text, has_back, is_exact, has_hint: true }
    }

    /// Each of `logs` can be lent to one closure.
    fn chain(&mut self, depth: u8, logs: &mut Vec<&str>) -> Chain {
        let mut chain = self.source();
        for _ in 0..self.rng.u8(..2 + 2 * depth) {
            let Chain { has_back, is_exact, .. } = chain;
            let mut keep =
                |back: bool, exact: bool| (chain.has_back, chain.is_exact) = (has_back && back, is_exact && exact);
            // Rust leaves open whether these ask their sources again after their end, once they are fused, and whether
            // `take` counts a `None`.
            let lacks = |names: [&str; 2]| names.iter().all(|name| !chain.text.contains(name));
            let (may_fuse, may_take) = (lacks([".zip(", ".skip("]), lacks(["Flicker", ".scan("]));
            let adaptor = match self.rng.u8(..24) {
                0..5 if !logs.is_empty() => {
                    let log = logs.remove(0);
                    format!("inspect(|v| *{log} = {log}.joined(*v))")
                }
                5 | 6 if has_back => "rev()".to_owned(),
                7..12 => {
                    keep(is_exact, true);
                    let few = self.few();
                    match self.rng.u8(..4) {
                        0 => format!("skip({few})"),
                        1 if may_take => format!("take({few} + 1)"),
                        2 => format!("step_by({few} + 1)"),
                        _ => "enumerate().map(|(at, v)| v.joined(at as u32))".to_owned(),
                    }
                }
                12 => {
                    keep(true, false);
                    format!("filter({})", self.test(true))
                }
                13 => {
                    keep(true, false);
                    "map(Token::of).filter_map(|token| token.value())".to_owned()
                }
                14 => {
                    keep(false, false);
                    format!("{}({})", self.pick(&["take_while", "skip_while"]), self.test(true))
                }
                15 => {
                    keep(false, false);
                    format!("scan({}, |sum, v| {{ *sum += v; Token::of(*sum).value() }})", self.word())
                }
                16 if may_fuse => "fuse()".to_owned(),
                22 => "peekable()".to_owned(),
                17 | 18 if depth > 0 => {
                    let other = self.chain(depth - 1, logs);
                    keep(other.has_back, false);
                    chain.has_hint &= other.has_hint;
                    format!("chain({})", other.text)
                }
                19 | 20 if depth > 0 => {
                    let other = self.chain(depth - 1, logs);
                    keep(is_exact && other.has_back && other.is_exact, other.is_exact);
                    chain.has_hint &= other.has_hint;
                    format!("zip({}).map(|(p, q)| p.joined(q))", other.text)
                }
                21 if depth > 0 && may_fuse => {
                    chain.has_hint = false;
                    self.with_item(|w, v| {
                        let inner = w.chain(0, &mut Vec::new());
                        keep(inner.has_back, false);
                        format!("flat_map(|{v}| {})", inner.text)
                    })
                }
                _ => self.with_item(|w, v| format!("map(move |{v}| {})", w.word())),
            };
            write!(chain.text, ".{adaptor}").unwrap();
        }
        chain
    }

    fn passage(&mut self) {
        let (word, test) = (self.word(), self.test(false));
        match self.rng.u8(..10) {
            0 => {
                let capture = self.pick(&["", "move "]);
                self.line(format!("let mut sum = {word};"));
                self.line(format!(
                    "let mut add = {capture}|v: u32| {{ sum += v; if sum % 3 == 0 {{ return 1; }} sum }};"
                ));
                let (few, other) = (self.few(), self.word());
                self.line(format!(
                    "digest = digest.joined(repeated({few}, &mut add)).joined(add({other})).joined(sum);"
                ));
            }
            1 => self.block("match &mut held", |w| {
                w.line(format!("Token::One(v) | Token::Two {{ left: v, .. }} if *v > {word} => *v += 1,"));
                w.line(format!("Token::Two {{ right: Some(v), .. }} => *v = {word} as u8,"));
                w.line(format!("other => *other = Token::of({word}),"));
            }),
            2 => {
                let (few, action) = (self.few(), self.pick(&["reverse()", "sort()", "sort_by_key(|v| Token::of(*v))"]));
                self.line(format!("cells[{few}..].{action};"));
                self.line(format!("cells.iter_mut().filter(|v| call({test}, **v)).for_each(|v| *v += {word});"));
            }
            _ => self.block("", |w| {
                w.line("let [first, second] = &mut logs;");
                let chain = w.chain(2, &mut vec!["first", "second"]);
                w.line(format!("let mut items = {};", chain.text));
                for _ in 0..w.rng.u8(..3) {
                    w.draw(&chain);
                }
                w.drain(&chain);
            }),
        }
    }

    /// Takes some of `items`.
    fn draw(&mut self, chain: &Chain) {
        let few = self.few();
        let item = match self.rng.u8(..12) {
            0 | 1 if chain.has_back => "items.next_back()".to_owned(),
            2 if chain.has_back => format!("items.nth_back({few})"),
            3 if chain.is_exact => "Some(items.len() as u32)".to_owned(),
            4 if chain.has_hint => "items.size_hint().1.map(|len| len as u32)".to_owned(),
            5 => format!("items.nth({few})"),
            6 => format!("items.find({})", self.test(true)),
            7 => format!("Some(total(items.by_ref().take({few})))"),
            8 => format!("if {} % 2 == 0 {{ items.next() }} else {{ None }}", self.word()),
            _ => "items.next()".to_owned(),
        };
        self.line(format!("digest = digest.joined({item}.weight());"));
    }

    fn drain(&mut self, chain: &Chain) {
        let item = match self.rng.u8(..10) {
            0 if chain.has_back => "Some(total(items.rev()))".to_owned(),
            1 => format!("items.{}()", self.pick(&["last", "min", "max"])),
            2 => "Some(items.count() as u32)".to_owned(),
            3 => format!("items.{}_by_key(|v| Token::of(v % 5))", self.pick(&["min", "max"])),
            4 => "items.try_fold(1, |sum: u32, v| Token::of(sum + v).value())".to_owned(),
            5..8 => {
                return self.looped("for v in items", |w| {
                    let (test, jump) = (w.test(false), w.jump("digest"));
                    w.line(format!("if call({test}, v) {{ {jump} }}"));
                    w.line("held = held.max(Token::of(v));");
                    w.line("digest = digest.joined(v);");
                });
            }
            _ => "Some(total(items))".to_owned(),
        };
        self.line(format!("digest = digest.joined({item}.weight());"));
    }
}
