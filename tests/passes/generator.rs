//! Random kernels made of what the proofs reason about: index arithmetic that may wrap, guards, loops and gathers.
//!
//! Each access has a buffer of its own, so that a launch can put every length exactly on its edge.

use fastrand::Rng;

pub const SCALARS: [(&str, &str); 6] =
    [("n", "u64"), ("m", "u64"), ("w", "u32"), ("d", "i32"), ("s", "u64"), ("flag", "bool")];
pub const SITES: usize = 6;
const TYPES: [&str; 10] = ["u64", "u64", "u64", "u64", "u32", "u32", "i32", "i64", "u8", "i16"];
const COMBINES: [&str; 4] = ["add", "min", "max", "xor"];

#[derive(Clone)]
struct Name {
    text: String,
    ty: &'static str,
    /// 0 if it is the same throughout a group, 1 throughout a sub-group, else 2.
    varies: u8,
    mutable: bool,
}

pub struct Generator {
    rng: Rng,
    cooperative: bool,
    lines: Vec<String>,
    names: Vec<Name>,
    /// Each with whether it is a loop.
    labels: Vec<(String, bool)>,
    /// The line of each access, from one.
    sites: Vec<usize>,
    /// How much what is generated now may vary.
    most: u8,
    control: u8,
}

/// The kernel takes [`SCALARS`], a buffer to gather from, a result for each work-item, and then the [`SITES`] buffers.
/// Returns the line of the access to each of those too.
pub fn kernel(seed: u64, cooperative: bool) -> (String, Vec<usize>) {
    let name = |text: &str, ty, varies| Name { text: text.into(), ty, varies, mutable: false };
    let mut names: Vec<_> = SCALARS[..5].iter().map(|(text, ty)| name(text, ty, 0)).collect();
    names.extend(["global_size.x", "local_size.x", "group_id.x", "group_count.x"].map(|it| name(it, "u64", 0)));
    names.extend(
        ["global_id.x", "global_id.x", "global_id.x", "global_id.y", "local_id.x"].map(|it| name(it, "u64", 2)),
    );
    if cooperative {
        names.extend([name("sub_group.id", "u64", 1), name("sub_group.lane", "u64", 2)]);
    }
    let rng = Rng::with_seed(seed);
    let mut this =
        Generator { rng, cooperative, lines: vec![], names, labels: vec![], sites: vec![], most: 2, control: 0 };
    let scalars = SCALARS.map(|(name, ty)| format!("{name}: {ty}{}", if name == "s" { " specialize" } else { "" }));
    let buffers: Vec<_> =
        (0..SITES).map(|site| format!("b{site}: &{}[u32]", if site % 3 == 2 { "mut " } else { "" })).collect();
    let attributes = if cooperative { ["sub_group(4)", "sub_group(4) local(8)"][this.rng.usize(..2)] } else { "" };
    let (scalars, buffers) = (scalars.join(", "), buffers.join(", "));
    this.say(format!("kernel random({scalars}, from: &[u32], out: &mut [u64], {buffers}) {attributes} {{"));
    this.say(format!(
        "var sum: u64; private own: [u64; 4]; {}",
        if cooperative { "local tile: [u64; 8];" } else { "" }
    ));
    this.say("for i in 0..4 { own[i] = i; } 'all: {".into());
    this.labels.push(("all".into(), false));
    this.block(3);
    this.say("} out[global_id.y * global_size.x + global_id.x] = sum; }".into());
    (this.lines.join("\n"), this.sites)
}

impl Generator {
    fn say(&mut self, line: String) {
        self.lines.push(line);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn declare(&mut self, ty: &'static str, mutable: bool) -> String {
        let text = format!("v{}", self.lines.len());
        self.names.push(Name { text: text.clone(), ty, varies: self.most, mutable });
        text
    }

    fn constant(&mut self, ty: &str) -> String {
        match self.rng.u8(..24) {
            0 => format!("(-{}i64 as {ty})", self.rng.u8(1..4)),
            1 => format!("({}u64 as {ty})", self.pick(&[127u64, 255, 1 << 31, u32::MAX.into(), 1 << 32, 1 << 63])),
            _ => format!("{}{ty}", self.pick(&[0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 7, 8])),
        }
    }

    fn leaf(&mut self, ty: &str) -> String {
        if self.rng.u8(..4) == 0 {
            return self.constant(ty);
        }
        // Recent names are the likeliest, so that guards are about what is then used.
        let allowed: Vec<_> = self.names.iter().filter(|name| name.varies <= self.most).cloned().collect();
        let from = if self.rng.bool() { allowed.len().saturating_sub(3) } else { 0 };
        let name = self.pick(&allowed[from..]);
        if name.ty == ty { name.text } else { format!("({} as {ty})", name.text) }
    }

    fn expr(&mut self, ty: &str, depth: u8) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return self.leaf(ty);
        }
        let (a, b, small) = (self.expr(ty, depth - 1), self.expr(ty, depth - 1), self.rng.u8(1..5));
        match self.rng.u8(..32) {
            0..=6 => format!("({a} + {b})"),
            7..=8 => format!("({a} - {})", if self.rng.bool() { b } else { format!("{small}{ty}") }),
            9..=11 => format!("({a} * {})", self.leaf(ty)),
            12..=13 => format!("({a} * {} + {b})", self.leaf(ty)),
            14..=16 => format!("({a} {} {small}{ty})", self.pick(&["/", "%", ">>", "<<", "*"])),
            17..=19 => {
                let divisor = self.leaf(ty);
                format!(
                    "({a} {} {})",
                    self.pick(&["/", "%"]),
                    if small == 1 { divisor } else { format!("max({divisor}, 1)") }
                )
            }
            20..=22 => format!("{}({a}, {b})", self.pick(&["min", "min", "max"])),
            23 => format!("({a} & {}{}{ty})", self.pick(&["", "!"]), self.pick(&[1, 3, 6, 7])),
            24 => format!("({a} {} {b})", self.pick(&["&", "|", "^", ">>", "<<"])),
            25..=26 => format!("select({}, {a}, {b})", self.condition(depth - 1)),
            27 => format!("({} as {ty})", self.condition(0)),
            28 => format!("(from[{} & 7] as {ty})", self.leaf("u64")),
            29 => format!("({}({a}))", self.pick(&["-", "!"])),
            _ => {
                let other = self.pick(&TYPES);
                format!("({} as {ty})", self.expr(other, depth))
            }
        }
    }

    fn condition(&mut self, depth: u8) -> String {
        let ty = self.pick(&TYPES);
        match self.rng.u8(..12) {
            0 => self.pick(&["flag", "(!flag)"]).into(),
            1..=3 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&", "&", "|"]), self.condition(depth - 1))
            }
            _ => {
                let op = self.pick(&["<", "<", "<", "<=", ">", ">=", "==", "!=", "!="]);
                format!("({} {op} {})", self.expr(ty, depth.min(1)), self.expr(ty, depth.min(1)))
            }
        }
    }

    fn block(&mut self, depth: u8) {
        let (names, control) = (self.names.len(), self.control);
        for _ in 0..self.rng.u8(1..3) + depth {
            // Only cooperative kernels need much that is uniform.
            self.most =
                if self.cooperative { self.pick(&[0, 0, 1, 2, 2]).max(self.control) } else { self.pick(&[0, 2, 2, 2]) };
            self.statement(depth);
        }
        self.names.truncate(names);
        self.control = control;
    }

    fn nested(&mut self, head: String, label: Option<bool>, depth: u8) {
        let (name, control) = (format!("l{}", self.lines.len()), self.control);
        self.say(if label.is_some() { format!("'{name}: {head} {{") } else { format!("{head} {{") });
        self.labels.extend(label.map(|is_loop| (name, is_loop)));
        self.control = control.max(self.most);
        self.block(depth - 1);
        self.control = control;
        self.labels.truncate(self.labels.len() - usize::from(label.is_some()));
    }

    fn statement(&mut self, depth: u8) {
        let ty = self.pick(&TYPES);
        let line = match self.rng.u8(..if self.cooperative { 32 } else { 24 }) {
            0..=3 => {
                let value = self.expr(ty, 2);
                let mutable = self.rng.u8(..3) == 0;
                format!("{} {} = {value};", if mutable { "var" } else { "let" }, self.declare(ty, mutable))
            }
            4..=6 if depth > 0 => {
                let (condition, most) = (self.condition(2), self.most);
                self.nested(format!("if {condition}"), None, depth);
                if self.rng.u8(..3) == 0 {
                    self.most = most;
                    self.nested("} else".into(), None, depth);
                }
                "}".into()
            }
            7..=9 if depth > 0 => {
                let start = if self.rng.bool() { format!("0{ty}") } else { self.expr(ty, 1) };
                let (end, step) = (self.expr(ty, 1), if self.rng.bool() { format!("1{ty}") } else { self.leaf(ty) });
                let unroll = if start.starts_with('0') && end.len() < 5 && end.starts_with(char::is_numeric) {
                    "unroll"
                } else {
                    ""
                };
                let index = self.declare(ty, false);
                self.nested(format!("for {index} in {start}..{end} step {step} {unroll}"), Some(true), depth);
                self.names.pop();
                "}".into()
            }
            10 if depth > 0 => self.while_loop(ty, depth),
            11 if depth > 0 => {
                self.nested(String::new(), Some(false), depth);
                "}".into()
            }
            12..=13 => {
                let (label, is_loop) = self.pick(&self.labels.clone());
                let jumps = [format!("break '{label}"), "return".into(), format!("continue '{label}")];
                if self.rng.bool() {
                    self.control = self.control.max(self.most);
                }
                format!("if {} {{ {}; }}", self.condition(1), jumps[self.rng.usize(..2 + usize::from(is_loop))])
            }
            14..=15 => {
                match self.rng.choice(self.names.iter().filter(|name| name.mutable).cloned().collect::<Vec<_>>()) {
                    Some(Name { text, ty, varies, .. }) => {
                        self.most = varies;
                        format!("{text} = {text} {} {};", self.pick(&["+", "+", "-", "^", "* 0 +"]), self.expr(ty, 1))
                    }
                    None => format!("sum = sum * 3 + ({} as u64);", self.expr(ty, 2)),
                }
            }
            16 => match self.rng.u8(..4) {
                0 => format!("check({} | (global_id.x != 2), \"it is \", {});", self.condition(1), self.leaf(ty)),
                1 => format!("if {} & (global_id.x == 1) {{ check(false, \"no\"); return; }}", self.condition(0)),
                _ => format!(
                    "own[min({} % 5, 4 - (flag as u64))] = sum; sum = sum + own[{} & 3];",
                    self.leaf("u64"),
                    self.leaf("u64")
                ),
            },
            24.. => self.meeting(),
            _ => {
                // A guard far out keeps wild indices from ending every launch in a fault.
                let (access, index) = self.access(ty);
                if self.rng.bool() { format!("if {index} < 500 {{ {access} }}") } else { access }
            }
        };
        self.say(line);
    }

    fn while_loop(&mut self, ty: &'static str, depth: u8) -> String {
        let (start, limit, step) = (self.expr(ty, 1), self.leaf(ty), self.leaf(ty));
        let counter = self.declare(ty, true);
        self.say(format!("var {counter} = {start};"));
        let (stop, next) = match self.rng.u8(..4) {
            0 => (format!("{counter} <= 0"), "/ 2".into()),
            1 => (format!("{counter} <= {limit}"), "- 1".into()),
            _ => (format!("{counter} >= {limit}"), format!("+ max({step}, 1)")),
        };
        self.nested(format!("loop {{ if {stop} {{ break; }} if true"), Some(true), depth);
        format!("}} {counter} = {counter} {next}; }}")
    }

    /// The statements, and their main index.
    fn access(&mut self, ty: &'static str) -> (String, String) {
        self.most = 2;
        let (site, index) = (self.sites.len(), format!("({} as u64)", self.expr(ty, 2)));
        if site == SITES {
            return (format!("sum = sum * 5 + {index};"), index);
        }
        self.sites.push(self.lines.len() + 1);
        let (b, other) = (format!("b{site}"), self.expr("u64", 1));
        let access = match (site % 3, self.rng.u8(..10)) {
            (2, 0..=4) => format!("atomic.add({b}[{index}], 1u32);"),
            (2, 5..=6) => format!("{b}[global_id.x * {} + {other}] = sum as u32;", self.leaf("u64")),
            (2, 7) => format!("{b}[global_id.y * {} + global_id.x] = sum as u32;", self.leaf("u64")),
            (2, _) => format!("{b}[{index}] = sum as u32;"),
            (_, 0) => format!("let x, y = {b}[{index}]; sum = sum * 7 + ((x ^ y) as u64);"),
            (_, 1) => format!("let x, y, z, t = {b}[{index} * 4 + {other}]; sum = sum * 7 + ((x ^ t) as u64);"),
            (_, 2) => format!("if {index} < len({b}) + {} {{ sum = sum + ({b}[{index}] as u64); }}", self.rng.u8(..2)),
            (_, 3) => format!(
                "check.range({index}, len({b}), len({b})); check.index({other}, len({b}) - {index}); \
                 sum = sum + ({b}[{index} + {other}, unchecked] as u64);"
            ),
            (_, 4) => format!("for j in {other} & 7..8 {{ sum = sum * 3 + ({b}[from[j] as {ty} as u64] as u64); }}"),
            (_, 5) => format!(
                "for j in {}..{} {{ sum = sum * 3 + ({b}[{other} + (j as u64)] as u64); }}",
                self.leaf(ty),
                self.leaf(ty)
            ),
            _ => format!("sum = sum * 7 + ({b}[{index}] as u64);"),
        };
        (access, index)
    }

    fn meeting(&mut self) -> String {
        self.most = 2;
        let (value, combine) = (format!("sum + {}", self.leaf("u64")), self.pick(&COMBINES));
        let scope = if self.control == 0 && self.rng.bool() { "group" } else { "sub_group" };
        let (call, varies) = match self.rng.u8(..if self.control == 0 { 10 } else { 5 }) {
            _ if self.control == 2 => return String::new(),
            0 => (format!("sub_group.shuffle({value}, {})", self.leaf("u64")), 2),
            1 => (format!("sub_group.ballot({})", self.condition(0)), 1),
            2..=3 => (format!("{scope}.reduce.{combine}({value})"), u8::from(scope != "group")),
            4 => (format!("{scope}.scan_{}clusive.{combine}({value})", self.pick(&["in", "ex"])), 2),
            5 => return "barrier();".into(),
            _ => {
                let store = format!("tile[local_id.x {}] = {value};", self.pick(&["", "", "^ 1", "+ 1"]));
                let store = if self.rng.bool() { store } else { format!("if {} {{ {store} }}", self.condition(0)) };
                self.say(format!("{store} barrier();"));
                self.most = self.pick(&[0, 2]);
                (format!("tile[{} & 7] & 7; barrier()", self.leaf("u64")), self.most)
            }
        };
        self.most = varies;
        let name = self.declare("u64", false);
        format!("let {name} = {call}; sum = sum * 3 + {name};")
    }
}
