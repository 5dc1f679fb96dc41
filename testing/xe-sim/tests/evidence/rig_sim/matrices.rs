//! `cl_intel_subgroup_matrix_multiply_accumulate` and its split form, with sums that are exact in any order.

use half::{bf16, f16};
use xe_sim::Family;

use crate::gpu::{self, Binary, Gpu};

/// Each product is added in a loop, where the compiler for `dg2` puts one before it that only flushes the engine.
const ROUNDS: i32 = 3;

#[derive(Clone, Copy)]
struct Product {
    left: &'static str,
    right: &'static str,
    /// An OpenCL type. `short` holds a `bf16`.
    sum: &'static str,
    rows: usize,
    /// Whether each of two sub-groups gives half of the left matrix.
    split: bool,
}

fn encode(ty: &str, values: &[i32]) -> Vec<u8> {
    let bytes = |&value: &i32| match ty {
        "i8" | "u8" => vec![value as u8],
        "f16" | "half" => f16::from_f32(value as f32).to_le_bytes().into(),
        "bf16" | "short" => bf16::from_f32(value as f32).to_le_bytes().into(),
        "float" => (value as f32).to_le_bytes().into(),
        _ => value.to_le_bytes().into(),
    };
    values.iter().flat_map(bytes).collect()
}

/// The elements of a matrix that is given by rows, as work-items hold them: each has `share` columns of every row.
fn by_work_item(matrix: &[i32], columns: usize, share: usize) -> Vec<i32> {
    let own = |first| matrix.chunks(columns).flat_map(move |row| &row[first..first + share]);
    (0..columns).step_by(share).flat_map(own).copied().collect()
}

impl Product {
    fn name(self) -> String {
        format!("{}_{}_{}_{}_{}", self.left, self.right, self.sum, self.rows, self.split)
    }

    fn depth(self) -> usize {
        if self.sum == "int" { 32 } else { 16 }
    }

    fn source(self) -> String {
        let Self { left, right, sum, rows, split } = self;
        let vector = |ty: &str, length: usize| if length == 1 { ty.to_owned() } else { format!("{ty}{length}") };
        let sign = |ty| if ty == "u8" { "u" } else { "" };
        let a = vector(if gpu::narrowest() == 8 { "int" } else { "short" }, rows >> u8::from(split));
        format!(
            "__attribute__((intel_reqd_sub_group_size(NARROWEST)))
            kernel void {}(global {}{a} *a, global {}int8 *b, global {} *c, int rounds) {{
              uint i = get_global_id(0);
              {3} sums = c[i];
              while (rounds-- > 0) sums = intel_sub_group_{left}_{right}{}_matrix_mad_k{}(a[i], b[i], sums);
              c[i] = sums;
            }}\n",
            self.name(),
            sign(left),
            sign(right),
            vector(sum, rows),
            if split { "_split" } else { "" },
            self.depth()
        )
    }

    /// Two sub-groups, each with a right matrix and sums of its own.
    fn check(self, gpu: &mut Gpu) {
        let (m, n, k) = (self.rows, gpu::narrowest(), self.depth());
        let mut random = fastrand::Rng::with_seed(1);
        let mut matrix = |ty, length| -> Vec<i32> {
            let range = match (ty, self.sum) {
                ("u8", _) => 0..256,
                (_, "half" | "short") => -3..4,
                _ => -128..128,
            };
            (0..length).map(|_| random.i32(range.clone())).collect()
        };
        let shared = matrix(self.left, m * k);
        let (mut buffers, mut expected) = ([const { Vec::new() }; 3], Vec::new());
        for half in shared.chunks(m * k / 2) {
            let a = if self.split { shared.clone() } else { matrix(self.left, m * k) };
            let (b, c) = (matrix(self.right, k * n), matrix(self.sum, m * n));
            let dot = |at: usize| (0..k).map(|step| a[at / n * k + step] * b[step * n + at % n]).sum::<i32>();
            let d: Vec<i32> = (0..m * n).map(|at| c[at] + ROUNDS * dot(at)).collect();
            buffers[0].extend(encode(self.left, &by_work_item(if self.split { half } else { &a }, k, k / n)));
            buffers[1].extend(encode(self.right, &by_work_item(&b, n, 1)));
            buffers[2].extend(encode(self.sum, &by_work_item(&c, n, 1)));
            expected.extend(encode(self.sum, &by_work_item(&d, n, 1)));
        }
        let [a, b, c] = buffers.map(|bytes| gpu.buffer(&bytes));
        assert_eq!(
            gpu.run(&self.name(), 1, 2 * n, &[a, b, c, ROUNDS as u64]).dpas,
            2 * ROUNDS as u64,
            "{}",
            self.name()
        );
        assert_eq!(gpu.read::<u8>(c, expected.len()), expected, "{}", self.name());
    }
}

#[test]
#[ignore = "needs the rig"]
fn each_type_and_height_or_a_stop_where_there_is_no_engine() {
    let product = |left, right, sum, rows| Product { left, right, sum, rows, split: false };
    let mut products = vec![
        product("bf16", "bf16", "float", 8),
        product("bf16", "bf16", "float", 1),
        product("f16", "f16", "float", 4),
        product("i8", "i8", "int", 8),
        product("i8", "u8", "int", 2),
        product("u8", "i8", "int", 4),
        product("u8", "u8", "int", 1),
    ];
    products.extend(match gpu::narrowest() {
        8 => [products[0], products[4]].map(|product| Product { split: true, ..product }),
        _ => [product("bf16", "bf16", "short", 8), product("f16", "f16", "half", 2)],
    });
    let kernels: String = products.iter().map(|product| product.source()).collect();
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{kernels}");
    if gpu::family() == Family::Mtl {
        let mut gpu = Gpu::new(&Binary::for_family(Family::Dg2, &source).bytes);
        let buffer = gpu.memory.allocate(1024);
        let stop = gpu.try_run(&gpu.launch(&products[0].name(), 1, 8, &[buffer, buffer, buffer, 1])).unwrap_err();
        return assert!(stop.to_string().contains("no matrix engine"), "{stop}");
    }
    let mut gpu = Gpu::new(&Binary::new(&source).bytes);
    products.into_iter().for_each(|product| product.check(&mut gpu));
}
