//! Short expressions, each on operands of its own, on Intel's machine code against the interpreter.
//!
//! A compiler knows an idiom only where nothing else uses its parts, which a large random program seldom allows.
//! `ZEHAT_TEST_SEEDS=FIRST..END` runs other seeds, each of which is a kernel of several expressions.

use fastrand::Rng;
use zehat::model::{Constant, Type, eval};
use zehat::{Accelerator, NdRange, TextKernel};

use crate::random::seeds;

const EDGES: usize = 16;
const ROWS: usize = EDGES * EDGES;
const PER_KERNEL: usize = 12;

/// What Intel's compiler got wrong before its quirk.
const KNOWN: &[(Type, Type, &str)] = &[
    (Type::F32, Type::F32, "select(select(a < 0.0, 0.0, a) > 1.0, 1.0, select(a < 0.0, 0.0, a))"),
    (Type::F32, Type::F32, "max(min(a, 1.0), 0.0) + 1.0"),
    (Type::F32, Type::F32, "select(a < 0.0, -a, a)"),
    (Type::F32, Type::F32, "select(a > 0.0, -a, a)"),
    (Type::F32, Type::F32, "select(a > -a, -a, a)"),
    (Type::F32, Type::F32, "(a as u32 as f32) * -1.0"),
    (Type::F32, Type::F32, "select(a > 1.0, b, -0.0)"),
    (Type::F32, Type::F32, "-select(a > 1.0, b, 0.0)"),
    (Type::F32, Type::F32, "((a > b) as u32 as f32) * -2.0"),
    (Type::F32, Type::F32, "select(a < b, a, b)"),
    (Type::F32, Type::F32, "select(a <= b, b, a)"),
    (Type::F32, Type::F32, "round(a)"),
    (Type::U16, Type::U16, "count_ones((a - 1) & !a)"),
    (Type::U8, Type::Bool, "a + b == 0"),
    (Type::I16, Type::Bool, "a + b == 0"),
    (Type::I32, Type::Bool, "a + b != 0"),
    (Type::U32, Type::U32, "(b - a - b) << c | (b - a - b) >> -c"),
    (Type::U64, Type::U64, "(b - a - b) << c | (b - a - b) >> -c"),
    (Type::I32, Type::I64, "(b - (b + a)) as i64"),
    (Type::I32, Type::I64, "((a ^ (a >> 31)) - (a >> 31)) as i64"),
    (Type::I32, Type::F32, "(b - a - b + a) as f32 - (c as f32)"),
];

#[derive(Clone)]
struct Idiom {
    /// Of `a`, `b` and `c`.
    operands: Type,
    result: Type,
    text: String,
    /// Whether `b` is the same for all work-items.
    is_shared: bool,
}

fn edges(ty: Type) -> [Constant; EDGES] {
    if ty.is_float() {
        let sizes = [0.0, 0.25, 1.0, 1.5, 255.5, 2147483648.0, f64::INFINITY, f64::NAN];
        return std::array::from_fn(|at| Constant::from_float(ty, sizes[at / 2] * [1.0, -1.0][at % 2]));
    }
    let (least, most) = ty.signed().int_range();
    [0, 1, 2, 7, 31, 33, 128, 255, -1, -2, -129, 0x1234_5678_9abc_def1, least, least + 1, most, least / 2]
        .map(|value| Constant::from_int(ty, value))
}

struct Writer {
    rng: Rng,
    operands: Type,
    types: Vec<Type>,
    /// What has been written, so that it can come again.
    parts: Vec<(Type, String)>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn constant(&mut self, ty: Type) -> String {
        if ty.is_float() {
            return format!("({:?}{ty})", self.pick(&[0.0, 0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 255.0]));
        }
        let ((least, most), bits) = (ty.int_range(), i128::from(ty.bits()));
        let value =
            self.pick(&[0, 0, 1, 1, -1, -1, 2, -2, 3, 8, 16, 127, -128, 255, 65535, bits, bits - 1, least, most]);
        format!("({}{ty})", Constant::from_int(ty, value).int())
    }

    /// Never a constant alone.
    fn value(&mut self, ty: Type, depth: u32) -> String {
        let again = self.rng.choice(Vec::from_iter(self.parts.iter().filter(|part| part.0 == ty)));
        if let Some((_, part)) = again.filter(|_| self.rng.u8(..5) == 0) {
            return part.clone();
        }
        let text = match ty {
            Type::Bool => self.condition(depth.max(1) - 1),
            _ if depth == 0 => format!("({} as {ty})", self.pick(&["a", "a", "a", "b", "b", "c"])),
            _ if self.rng.u8(..if ty == self.operands { 9 } else { 2 }) == 0 => {
                let other = self.pick(&[&self.types[..], &[self.operands; 6]].concat());
                let from = if ty.is_int() && self.rng.u8(..8) == 0 { Type::Bool } else { other };
                format!("({} as {ty})", self.value(from, depth - 1))
            }
            _ if self.rng.u8(..4) == 0 => self.choice(ty, depth - 1),
            _ if ty.is_float() => self.float(ty, depth - 1),
            _ => self.integer(ty, depth - 1),
        };
        self.parts.push((ty, text.clone()));
        text
    }

    fn pair(&mut self, ty: Type, depth: u32) -> [String; 2] {
        let (first, shorter) = (self.value(ty, depth), self.rng.u32(..=depth));
        let second = if self.rng.u8(..5) < 2 { self.constant(ty) } else { self.value(ty, shorter) };
        if self.rng.u8(..4) == 0 { [second, first] } else { [first, second] }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["<", "<", ">", ">", "<=", ">=", "==", "!="])
    }

    fn condition(&mut self, depth: u32) -> String {
        let [x, y] = self.pair(self.operands, depth);
        format!("({x} {} {y})", self.comparison())
    }

    fn choice(&mut self, ty: Type, depth: u32) -> String {
        let ([x, y], is) = (self.pair(ty, depth), self.comparison());
        match self.rng.u8(..6) {
            0 | 1 => format!("select({x} {is} {y}, {x}, {y})"),
            2 => format!("select({x} {is} {y}, {y}, {x})"),
            3 => format!("select({x} {is} 0{ty}, -{x}, {x})"),
            4 => format!("select({x} {is} 0{ty}, {x}, -{x})"),
            _ => format!("select({}, {x}, {y})", self.condition(0)),
        }
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        let [x, y] = self.pair(ty, depth);
        match self.rng.u8(..12) {
            0..=4 => format!("({x} {} {y})", self.pick(&["+", "-", "-", "*", "*", "/"])),
            5 | 6 => format!("(-{})", self.value(ty, depth)),
            7 | 8 => {
                format!("{}({})", self.pick(&["abs", "abs", "floor", "ceil", "trunc", "round"]), self.value(ty, depth))
            }
            9 => format!("mul_add({x}, {y}, {})", self.pair(ty, 0)[1]),
            // The sum settles which zero wins a tie.
            _ => format!(
                "({}({}({x}, {y}), {}) + 0.0)",
                self.pick(&["min", "max"]),
                self.pick(&["min", "max"]),
                self.constant(ty)
            ),
        }
    }

    fn integer(&mut self, ty: Type, depth: u32) -> String {
        let [x, y] = self.pair(ty, depth);
        match self.rng.u8(..16) {
            0..=7 => format!(
                "({x} {} {y})",
                self.pick(&["+", "+", "+", "-", "-", "-", "*", "&", "|", "^", "<<", ">>", ">>"])
            ),
            8 | 9 => format!("({}{})", self.pick(&["-", "!"]), self.value(ty, depth)),
            10 | 11 => format!("{}({x}, {y})", self.pick(&["min", "min", "max", "max", "mul_high"])),
            12 => format!("({x} {} ({y} & 127 | 1))", self.pick(&["/", "%"])),
            13 => format!("{}({})", self.pick(&["count_ones", "leading_zeros"]), self.value(ty, depth)),
            _ => {
                let (bits, [x, y]) = (ty.unsigned(), [x, y].map(|it| format!("({it} as {})", ty.unsigned())));
                format!("(({x} << {y} | {x} >> -{y}) as {bits} as {ty})")
            }
        }
    }
}

fn random_idioms(seed: u64, has_f64: bool) -> Vec<Idiom> {
    let types = Vec::from_iter(Type::ALL.into_iter().filter(|&ty| ty != Type::Bool && (has_f64 || ty != Type::F64)));
    let mut writer = Writer { rng: Rng::with_seed(seed), operands: Type::F32, types, parts: Vec::new() };
    let idiom = |_| {
        let any = writer.pick(&writer.types.clone());
        let (operands, other) = (writer.pick(&[Type::F32, Type::I32, any, any]), writer.pick(&writer.types.clone()));
        (writer.operands, writer.parts) = (operands, Vec::new());
        let (result, depth) = (writer.pick(&[operands, operands, other, Type::Bool]), writer.rng.u32(2..5));
        Idiom { operands, result, text: writer.value(result, depth), is_shared: writer.rng.u8(..4) == 0 }
    };
    (0..PER_KERNEL).map(idiom).collect()
}

/// The operands of a row. A shared one is that of the first work-item of each run of [`EDGES`].
fn operands(ty: Type, row: usize) -> [Constant; 3] {
    [row % EDGES, row / EDGES, (row * 7 + row / EDGES) % EDGES].map(|at| edges(ty)[at])
}

/// Each value is the low bytes of a word, and is accessed in its own type: a float that came from an integer's bits
/// would not look like one to the compiler.
fn source(idioms: &[Idiom]) -> String {
    let mut text = "zehat 1 kernel idioms(given: &[struct(8)], out: &mut [struct(8)]) local(16) {\n".to_owned();
    for (at, Idiom { operands: ty, result, text: idiom, is_shared }) in idioms.iter().enumerate() {
        let [own, first] = ["global_id.x", "group_id.x * 16"].map(|row| format!("({row} + {})", at * ROWS));
        for (column, (name, row)) in
            [("a", &own), ("b", if *is_shared { &first } else { &own }), ("c", &own)].into_iter().enumerate()
        {
            text += &format!("let {name} = given[({row} * 3 + {column}) * {}, {ty}];\n", 8 / ty.bytes());
        }
        let stored = if *result == Type::Bool { Type::U8 } else { *result };
        text += &format!("out[{own} * {}, {stored}] = ({idiom}) as {stored};\n", 8 / stored.bytes());
    }
    text + "}"
}

fn results(acc: &Accelerator, idioms: &[Idiom]) -> Vec<u64> {
    let kernel = TextKernel::parse(&source(idioms)).unwrap_or_else(|error| panic!("{error} in\n{}", source(idioms)));
    let given =
        idioms.iter().flat_map(|idiom| (0..ROWS).flat_map(|row| operands(idiom.operands, row).map(Constant::bits)));
    let (given, mut out) = (acc.buffer_from(&Vec::from_iter(given)).unwrap(), acc.buffer(idioms.len() * ROWS).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(ROWS), kernel.launch().buffer(&given).buffer_mut(&mut out))).unwrap();
    out.to_vec().unwrap()
}

/// A line for each idiom that gives a wrong value.
fn mismatches([device, check]: &[Accelerator; 2], idioms: &[Idiom]) -> Vec<String> {
    let [found, wanted] = [device, check].map(|acc| results(acc, idioms));
    let mismatch = |(at, idiom): (usize, &Idiom)| {
        let [found, wanted] =
            [&found, &wanted].map(|all| move |row: usize| Constant::from_bits(idiom.result, all[at * ROWS + row]));
        let row = (0..ROWS).find(|&row| {
            found(row) != wanted(row) && (eval::is_certain(found(row)) || eval::is_certain(wanted(row)))
        })?;
        let (given, [found, wanted]) =
            (operands(idiom.operands, row).map(Constant::bits), [found(row), wanted(row)].map(Constant::bits));
        let shared = if idiom.is_shared { ", b shared" } else { "" };
        Some(format!("{} of {} {given:x?}{shared}: {found:#x}, not {wanted:#x}", idiom.text, idiom.operands))
    };
    idioms.iter().enumerate().filter_map(mismatch).collect()
}

#[test]
#[ignore = "needs a simulator target of the rig"]
fn rig_sim_idioms_keep_their_meaning() {
    let both = ["level-zero", "check"].map(|device| Accelerator::builder().device(device).build().unwrap());
    let known =
        KNOWN.iter().map(|&(operands, result, text)| Idiom { operands, result, text: text.into(), is_shared: false });
    let mut wrong = mismatches(&both, &Vec::from_iter(known));
    for seed in seeds(0..25) {
        let lines = mismatches(&both, &random_idioms(seed, both[0].device().supports_f64()));
        wrong.extend(lines.into_iter().map(|line| format!("seed {seed}: {line}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
