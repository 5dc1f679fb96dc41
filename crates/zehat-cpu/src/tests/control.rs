//! Random branches, loops, jumps, accesses and barriers must give at every width what they give with one lane.
//!
//! `ZEHAT_TEST_SEEDS=FIRST..END` runs other seeds.

use std::fmt::Write;

use fastrand::Rng;

use super::{Run, WIDTHS, bytes, plan};

const GROUP: [u32; 3] = [16, 2, 1];
const OUTPUTS: usize = 8;

struct Writer {
    rng: Rng,
    text: String,
    /// Each with whether it is a loop's.
    labels: Vec<(String, bool)>,
    values: Vec<String>,
    names: u32,
    may_return: bool,
}

impl Writer {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A `u32`, which may be the same in all lanes, linear or anything.
    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return match self.rng.u8(..6) {
                0 => format!("{}u32", self.pick(&[0, 1, 2, 3, 15, 16, 0xffff_fff8u32])),
                1 | 2 => format!("v{}", self.rng.u8(..4)),
                _ => self.pick(&self.values.clone()),
            };
        }
        let [a, b] = [(); 2].map(|()| self.number(depth - 1));
        match self.rng.u8(..14) {
            0..=3 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*", "^", "&"])),
            4 => format!("({a} {})", self.pick(&["* 4", "<< 1", ">> 2", ">> 4", "& 15", "& 0xfffffff0", "/ 3", "% 8"])),
            5 => format!("data[{a} % 64]"),
            6 => format!("data[x + {a} % 16]"),
            7 => format!("own[{a} % 4]"),
            8 => format!("select({}, {a}, {b})", self.condition()),
            9 => format!("((({a} as u64 + wide) >> 7) as u32)"),
            10 => format!("({a} / ({b} | 1))"),
            11 => format!("(flag as u32 + {a})"),
            12 => format!("(narrow[x + {a} % 2] as u32)"),
            _ => format!("(!{a})"),
        }
    }

    fn condition(&mut self) -> String {
        let a = self.number(1);
        match self.rng.u8(..5) {
            0 => "flag".to_owned(),
            1 => format!("{a} < {}", self.number(0)),
            2 => format!("{a} % 16 != 5"),
            _ => format!("{a} % {} == 0", self.rng.u8(2..5)),
        }
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn block(&mut self, depth: u32, may_jump: bool) {
        let known = self.values.len();
        for _ in 0..self.rng.u8(1..4) {
            self.statement(depth);
        }
        if may_jump && self.rng.u8(..3) == 0 {
            match self.rng.choice(self.labels.clone()) {
                _ if self.may_return && self.rng.u8(..8) == 0 => self.line("return;"),
                Some((label, true)) if self.rng.bool() => self.line(&format!("continue '{label};")),
                Some((label, _)) => self.line(&format!("break '{label};")),
                None => {}
            }
        }
        self.values.truncate(known);
    }

    fn labelled(&mut self, head: &str, index: Option<String>, is_loop: bool, depth: u32) {
        let (label, known) = (self.name("l"), self.values.len());
        self.line(&format!("'{label}: {head}"));
        self.labels.push((label, is_loop));
        self.values.extend(index);
        self.block(depth, false);
        self.values.truncate(known);
        self.labels.pop();
        self.line("}");
    }

    fn statement(&mut self, depth: u32) {
        let (a, b, name) = (self.number(2), self.number(1), self.name("n"));
        let line = match self.rng.u8(..if depth == 0 { 9 } else { 17 }) {
            0..=2 => format!("v{} = {a};", self.rng.u8(..4)),
            3 => format!("flag = {};", self.condition()),
            4 => format!("wide = wide * 3 + {a} as u64;"),
            5 => format!("own[{b} % 4] = {a};"),
            6 => format!("out[{}] = {a};", self.pick(&["id", "items + id", "2 * items + 2 * id + 1"])),
            7 => {
                self.values.push(name.clone());
                format!("let {name} = {a};")
            }
            8 => format!(
                "{{ let p, q, r, s = data[{}]; v0 = v0 + p + q * r - s; }}",
                self.pick(&["x", "x * 4", "v1 % 60"])
            )
            .replacen('{', &format!("'{name}: {{"), 1),
            9..=12 => {
                let condition = self.condition();
                self.line(&format!("if {condition} {{"));
                self.block(depth - 1, true);
                if self.rng.bool() {
                    self.line("} else {");
                    self.block(depth - 1, true);
                }
                "}".to_owned()
            }
            13 => return self.labelled("{", None, false, depth - 1),
            14 => {
                self.line(&format!("var {name} = {b} % 4;"));
                let head = format!("loop {{ if {name} >= 4 {{ break; }} {name} = {name} + 1;");
                return self.labelled(&head, None, true, depth - 1);
            }
            _ => {
                let range = self.pick(&["0u32..few", "x..x + 2", "x..20 step 7", "few..9 step x + 3"]);
                let range = if self.rng.bool() { range.to_owned() } else { format!("{b} % 2..{a} % 5") };
                return self.labelled(&format!("for {name} in {range} {{"), Some(name), true, depth - 1);
            }
        };
        self.line(&line);
    }

    /// Barriers, under control that the whole group shares.
    fn together(&mut self, depth: u32) {
        let known = self.values.len();
        for _ in 0..self.rng.u8(1..4) {
            let (name, value) = (self.name("t"), self.number(1));
            match self.rng.u8(..if depth == 0 { 3 } else { 6 }) {
                0 => self.statement(2),
                1 => {
                    self.line(&format!(
                        "shared[place] = {value}; barrier(); let {name} = shared[31 - place]; barrier();"
                    ));
                    self.values.push(name);
                }
                2 => {
                    let meeting = self.pick(&["sub_group.reduce.add", "group.scan_inclusive.xor", "group.reduce.max"]);
                    self.line(&format!("if sub_group.id % 2 == 0 {{ v3 = sub_group.shuffle(v2, {value} as u64); }}"));
                    self.line(&format!("v2 = {meeting}({value});"));
                }
                kind => {
                    let head =
                        [format!("if few % 2 == {} {{", self.rng.u8(..2)), format!("for {name} in 0u32..few {{")];
                    self.line(&head[usize::from(kind > 3)]);
                    self.together(depth - 1);
                    if kind == 5 {
                        let (condition, value) = (self.condition(), self.number(1));
                        self.line(&format!("if {name} == 1 {{ break; }} if {condition} {{ continue; }} v1 = {value};"));
                    }
                    self.line("}");
                }
            }
        }
        self.values.truncate(known);
    }
}

fn kernel(seed: u64) -> String {
    let (values, cooperates) = (["x", "id", "few"].map(String::from).to_vec(), seed.is_multiple_of(3));
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        text: String::new(),
        labels: Vec::new(),
        values,
        names: 0,
        may_return: !cooperates,
    };
    if cooperates {
        writer.together(2);
    }
    (0..2).for_each(|_| writer.block(3, false));
    format!(
        "kernel random(data: &[u32], narrow: &[i8], out: &mut [u32]) {{
         private own: [u32; 4]; {}
         let x = global_id.x as u32; let id = (global_id.y * global_size.x + global_id.x) as u32; let few = data[0] % 4;
         let items = (global_size.x * global_size.y) as u32;
         var v0: u32; var v1 = x; var v2 = few; var v3 = data[x]; var flag: bool; var wide: u64;
         own[0] = 1, 2, x, few;
         {}
         out[4 * items + 4 * id] = v0 ^ own[v1 % 4], v1 + flag as u32, v2 + (wide >> 20) as u32, v3; }}",
        if cooperates { "local shared: [u32; 32]; let place = local_id.y * 16 + local_id.x;" } else { "" },
        writer.text,
    )
}

#[test]
fn every_width_agrees_with_one_lane() {
    let seeds = std::env::var("ZEHAT_TEST_SEEDS").unwrap_or_else(|_| "0..120".to_owned());
    let (first, end) = seeds.split_once("..").expect("FIRST..END");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (text, mut rng) = (kernel(seed), Rng::with_seed(seed));
        let (plan, row) = (plan(&text), if seed.is_multiple_of(3) { 32 } else { 37 });
        let data = Vec::from_iter((0..160).map(|_| rng.u32(..)));
        let buffers = vec![bytes(&data), bytes(&data[..10]), bytes(&vec![0u32; row * 2 * OUTPUTS])];
        let run = Run { global: [row as u64, 2, 1], local: GROUP, buffers };
        let (expected, width) = (run.at(&plan, 1).unwrap(), WIDTHS[1 + (seed / 3 % 3) as usize]);
        assert!(run.at(&plan, width).unwrap() == expected, "seed {seed} differs at a width of {width}:\n{text}");
    }
}
