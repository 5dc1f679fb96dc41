//! Tables of OpenCL C expressions in `a`, `b` and `c`, each with its value on the host.

use std::fmt::Write;

use half::f16;
use xe_sim::Family;

use crate::gpu::{self, Binary, Gpu};

/// A scalar type of OpenCL C. Its values are kept as their bits.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub bits: u32,
}

pub const INTEGERS: [Scalar; 8] = [
    Scalar { name: "char", bits: 8 },
    Scalar { name: "uchar", bits: 8 },
    Scalar { name: "short", bits: 16 },
    Scalar { name: "ushort", bits: 16 },
    INT,
    Scalar { name: "uint", bits: 32 },
    Scalar { name: "long", bits: 64 },
    Scalar { name: "ulong", bits: 64 },
];
pub const INT: Scalar = Scalar { name: "int", bits: 32 };
pub const HALF: Scalar = Scalar { name: "half", bits: 16 };
pub const FLOAT: Scalar = Scalar { name: "float", bits: 32 };
pub const DOUBLE: Scalar = Scalar { name: "double", bits: 64 };

/// Those that the family has.
pub fn floats() -> &'static [Scalar] {
    if gpu::family() == Family::Dg2 { &[HALF, FLOAT] } else { &[HALF, FLOAT, DOUBLE] }
}

impl Scalar {
    pub fn is_float(self) -> bool {
        [HALF, FLOAT, DOUBLE].contains(&self)
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    pub fn limits(self) -> (i128, i128) {
        let least = if self.name.starts_with('u') { 0 } else { -i128::from(self.sign()) };
        (least, least + i128::from(self.mask()))
    }

    pub fn integer(self, bits: u64) -> i128 {
        let value = i128::from(bits & self.mask());
        if value > self.limits().1 { value - (1 << self.bits) } else { value }
    }

    pub fn float(self, bits: u64) -> f64 {
        match self.bits {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The float nearest to `value`, and the even one of two.
    pub fn nearest(self, value: f64) -> u64 {
        match self.bits {
            16 if value.is_finite() => {
                let step = (value.abs().log2().floor().max(-14.0) - 10.0).exp2();
                f16::from_f64((value / step).round_ties_even() * step).to_bits().into()
            }
            16 => f16::from_f64(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// A float's place among all floats, where both zeros have 0.
    fn rank(self, bits: u64) -> i128 {
        i128::from(bits & !self.sign()) * if bits & self.sign() == 0 { 1 } else { -1 }
    }

    fn edges(self) -> Vec<u64> {
        if !self.is_float() {
            // Just over halfway between two `float`, by less than a `double` can show.
            let past_a_tie = ((1 << 60) + (1 << 36) + 1) & self.mask() | 2;
            return [0, 1, past_a_tie, 7, self.sign() - 1, self.sign(), self.sign() + 1, self.mask() - 1, self.mask()]
                .into();
        }
        let values = [0.0, 0.5, 1.0, 1.5, 2.5, 255.5, f64::INFINITY].map(|value| self.nearest(value));
        let magnitudes = values.into_iter().chain([1, self.nearest(f64::INFINITY) - 1]);
        magnitudes.flat_map(|bits| [bits, bits | self.sign()]).chain([self.nearest(f64::NAN)]).collect()
    }

    /// Each pair of edge values, and then random ones of all magnitudes.
    fn inputs(self) -> Vec<[u64; 3]> {
        let mut random = fastrand::Rng::with_seed(self.bits.into());
        let edges = self.edges();
        let mut any = || match (self.is_float(), random.u8(..4)) {
            (true, 1..) => self.nearest((random.f64() - 0.5) * 2f64.powi(random.i32(-4..12))),
            (false, 1..) => (random.i64(..) >> random.u32(64 - self.bits..64)) as u64 & self.mask(),
            (true, _) if random.bool() => self.nearest((random.f64() - 0.5) * 2f64.powi(random.i32(12..68))),
            _ => random.u64(..) & self.mask(),
        };
        let mut inputs: Vec<_> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b, 0])).collect();
        inputs.iter_mut().for_each(|input| input[2] = any());
        inputs.resize_with(WORK_ITEMS, || [any(), any(), any()]);
        inputs
    }
}

const WORK_ITEMS: usize = 640;
const GROUP_SIZE: usize = 64;

struct Row {
    expression: String,
    result: Scalar,
    /// With `Some`, the sign of a zero does not count either.
    ulps: Option<u32>,
    /// `None` where OpenCL leaves the result open.
    expected: Box<dyn Fn([u64; 3]) -> Option<u64>>,
}

impl Row {
    fn accepts(&self, expected: u64, found: u64) -> bool {
        let ty = self.result;
        match self.ulps {
            _ if ty.is_float() && (ty.float(expected).is_nan() || ty.float(found).is_nan()) => {
                ty.float(expected).is_nan() && ty.float(found).is_nan()
            }
            Some(ulps) => ty.rank(expected).abs_diff(ty.rank(found)) <= ulps.into(),
            None => expected == found,
        }
    }
}

/// One kernel, whose operands have one type.
pub struct Table {
    operand: Scalar,
    rows: Vec<Row>,
}

impl Table {
    pub fn new(operand: Scalar) -> Self {
        Self { operand, rows: Vec::new() }
    }

    pub fn add(
        &mut self,
        expression: &str,
        result: Scalar,
        ulps: Option<u32>,
        expected: impl Fn([u64; 3]) -> Option<u64> + 'static,
    ) {
        self.rows.push(Row { expression: expression.into(), result, ulps, expected: Box::new(expected) });
    }

    /// Each row loads its operands anew, so that the compiler shares nothing between rows.
    fn source(&self) -> String {
        let ty = self.operand.name;
        let mut text = format!("kernel void of_{ty}(volatile global {ty} *in, global ulong *out) {{\n");
        writeln!(text, "  uint i = get_global_id(0); in += i * 24 / sizeof({ty}); out += i;").unwrap();
        for (index, Row { expression, result, .. }) in self.rows.iter().enumerate() {
            text += "  {";
            for (place, name) in ["a", "b", "c"].into_iter().enumerate() {
                if expression.split(|c: char| !c.is_alphanumeric()).any(|word| word == name) {
                    write!(text, " {ty} {name} = in[{place} * 8 / sizeof({ty})];").unwrap();
                }
            }
            writeln!(text, " *(global {} *)(out + {}) = {expression}; }}", result.name, index * WORK_ITEMS).unwrap();
        }
        text + "}\n"
    }

    fn mismatches(&self, gpu: &mut Gpu) -> Vec<String> {
        let (inputs, ty) = (self.operand.inputs(), self.operand.name);
        let count = self.rows.len() * WORK_ITEMS;
        let arguments = [gpu.buffer(&inputs), gpu.memory.allocate(8 * count)];
        gpu.run(&format!("of_{ty}"), WORK_ITEMS / GROUP_SIZE, GROUP_SIZE, &arguments);
        let results = gpu.read::<u64>(arguments[1], count);
        let mismatch = |(row, results): (&Row, &[u64])| {
            let defined = inputs.iter().zip(results).filter_map(|(&input, found)| {
                Some((input, (row.expected)(input)? & row.result.mask(), found & row.result.mask()))
            });
            let defined: Vec<_> = defined.collect();
            assert!(defined.len() > WORK_ITEMS / 8, "`{}` of {ty} is seldom defined", row.expression);
            let (input, expected, found) =
                defined.iter().find(|&&(_, expected, found)| !row.accepts(expected, found))?;
            Some(format!("`{}` of {ty} {input:x?} is {found:#x}, not {expected:#x}", row.expression))
        };
        self.rows.iter().zip(results.chunks(WORK_ITEMS)).filter_map(mismatch).collect()
    }
}

pub fn check(tables: &[Table]) {
    let kernels: String = tables.iter().map(Table::source).collect();
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n{kernels}");
    let mut gpu = Gpu::new(&Binary::new(&source).bytes);
    let mismatches: Vec<String> = tables.iter().flat_map(|table| table.mismatches(&mut gpu)).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
