//! Recordings, mistakes, and sizes that only a real GPU has time for.

use zehat::ops::{self, Csr, Fft, Gemm, Gemv};
use zehat::prelude::*;
use zehat::{Complex, ErrorKind, Result};

use crate::products::Case;
use crate::support::{Folder, assert_same_bits, random};
use crate::{matrices, sparse, transforms, vectors};

struct Pipeline {
    input: Buffer<f32>,
    outputs: [Buffer<f32>; 4],
    index: Buffer<usize>,
    /// The offsets and the indices of a sparse matrix.
    pattern: [Buffer<u32>; 2],
}

impl Pipeline {
    const EDGE: usize = 96;

    fn new(acc: &Accelerator) -> Result<Self> {
        let square = || acc.buffer::<f32>(Self::EDGE * Self::EDGE);
        let entries = (Self::EDGE * Self::EDGE) as u32;
        let pattern = [acc.buffer_from(&[0, 1, entries])?, acc.buffer_from(&Vec::from_iter(0..entries))?];
        let outputs = [square()?, square()?, square()?, square()?];
        Ok(Self { input: square()?, outputs, index: acc.buffer(1)?, pattern })
    }

    /// Every operation, at sizes that take scratch memory.
    fn run(&mut self, cc: &mut ComputeContext<'_>) -> Result<()> {
        let (Self { input, outputs: [product, transposed, sums, rest], index, pattern }, n) = (self, Self::EDGE);
        ops::transpose(cc, &*input, transposed, n, n)?;
        ops::matmul(cc, &*input, &*transposed, product, n, n, 3)?;
        ops::inclusive_sum(cc, &*product, sums)?;
        ops::argmax(cc, &*sums, index)?;
        ops::sort(cc, &mut sums.view_mut(..100)?)?;
        ops::gemv(cc, &*input, &*sums, rest, Gemv::new(n, n))?;
        ops::gemv(cc, &*input, &*sums, &mut rest.view_mut(n..)?, Gemv::new(n, n).transpose())?;
        ops::dot(cc, &*sums, &*input, &mut rest.view_mut(2 * n..)?)?;
        ops::spmv(cc, Csr::new(n * n, &pattern[0], &pattern[1], &*input)?, &*sums, &mut rest.view_mut(3 * n..)?)?;
        ops::gemm(cc, &*input, &*sums, &mut rest.view_mut(4 * n..)?, Gemm::new(8, 8, 1024).any_order())?;
        ops::real_fft(cc, &*input, &mut transposed.as_view_mut().cast()?, Fft::new([512]))
    }
}

pub fn everything_replays_in_a_recording(acc: &Accelerator) -> Result<()> {
    let (mut recorded, mut direct) = (Pipeline::new(acc)?, Pipeline::new(acc)?);
    #[allow(unused_mut)]
    let mut recording = acc.record(|cc| recorded.run(cc))?;
    for seed in 0..2 {
        let input = random::<f32>(direct.input.len(), 1.0, seed);
        recorded.input.upload(0, &input)?;
        direct.input.upload(0, &input)?;
        acc.compute(|cc| direct.run(cc))?;
        recording.replay()?;
        assert_eq!(recorded.index.to_vec()?, direct.index.to_vec()?);
        for (i, (recorded, direct)) in recorded.outputs.iter().zip(&direct.outputs).enumerate() {
            assert_ne!(direct.to_vec()?[0], 0.0);
            assert_same_bits(&recorded.to_vec()?, &direct.to_vec()?, (seed, i));
        }
    }
    Ok(())
}

/// The machine code of `matmul` is judged by the tests of `zehat-bench`.
pub fn everything_builds_with_no_spill(acc: &Accelerator) -> Result<()> {
    let folder = Folder::new();
    let acc = Accelerator::builder().device(&acc.device().id()).tuning(&folder.0).dump(&folder.0).build()?;
    let mut pipeline = Pipeline::new(&acc)?;
    acc.compute(|cc| pipeline.run(cc))?;
    let files = std::fs::read_dir(&folder.0).unwrap().map(|file| file.unwrap().path());
    let binaries: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "bin")).collect();
    assert!(binaries.len() >= 10, "{binaries:?}");
    for path in binaries {
        // The driver's binary describes each kernel in plain text.
        assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("spill_size"), "{path:?} spills");
    }
    Ok(())
}

pub fn large_problems_are_right(acc: &Accelerator) -> Result<()> {
    // Three levels of scan, and more groups along y and z than some devices count.
    vectors::check_prefix_sums(acc, 4096 * 4096 + 4097)?;
    vectors::check_pairs(acc, 5_000_003)?;
    sparse::check::<usize>(acc, &[&[7; 100_000][..], &[3_000_000, 0, 1_000_000, 5]].concat(), 1)?;
    sparse::check::<u32>(acc, &[1; 5], 70_000)?;
    transforms::check::<f32, 1>(acc, [1 << 22], 1)?;
    transforms::check::<f32, 2>(acc, [70_000, 4], 1)?;
    matrices::check_transpose(acc, 9, 64 * 70_000)?;
    matrices::check_gemv(acc, 3, 600_000, 1, 0.5)?;
    Case::plain(2051, 2052, 20).check::<f32>(acc, 1.0)?;
    Case { batches: 70_000, ..Case::plain(16, 16, 2) }.check::<f32>(acc, 1.0)
}

#[test]
fn mistakes_are_errors_that_name_the_cause() {
    let acc = crate::open("cpu");
    let (six, empty) = (acc.buffer::<f32>(6).unwrap(), acc.buffer::<f32>(0).unwrap());
    let refusal = |len, call: &dyn Fn(&mut ComputeContext<'_>, &mut Buffer<f32>) -> Result<()>| {
        let error = acc.compute(|cc| call(cc, &mut acc.buffer(len)?)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{error}");
        error.to_string()
    };
    let (square, points) = (Gemm::new(2, 2, 2), six.as_view().cast::<Complex<f32>>().unwrap());
    let (no_indices, offsets) = (acc.buffer::<u32>(0).unwrap(), acc.buffer::<u32>(4).unwrap());
    let sparse = Csr::new(7, &offsets, &no_indices, &empty).unwrap();
    let cases = [
        (
            refusal(9, &|cc, c| ops::matmul(cc, &six, &six, c, 3, 3, 3)),
            "ops::matmul: `a` has 6 elements, but 3 by 3 needs 9",
        ),
        (refusal(3, &|cc, c| ops::matmul(cc, &six, &six, c, 2, 2, 3)), "`c` has 3 elements"),
        (refusal(4, &|cc, c| ops::matmul(cc, &six, &six, c, usize::MAX, usize::MAX, 2)), "`a` has 6 elements"),
        (refusal(4, &|cc, c| ops::gemm(cc, &six, &six, c, square.row_strides(2, 1, 2))), "row stride of `b` is 1"),
        (refusal(8, &|cc, c| ops::gemm(cc, &six, &six, c, square.batches(2))), "in 2 batches 4 apart, needs 8"),
        (refusal(8, &|cc, c| ops::gemm(cc, &six, &six, c, square.batches(2).batch_strides(0, 0, 3))), "overlap"),
        (refusal(2, &|cc, y| ops::gemv(cc, &six, &six, y, Gemv::new(2, 3).transpose())), "`y` has 2 elements"),
        (refusal(5, &|cc, to| ops::transpose(cc, &six, to, 2, 3)), "`to` has 5 elements, but 3 by 2 needs 6"),
        (refusal(0, &|cc, total| ops::sum(cc, &six, total)), "ops::sum: the result's buffer is empty"),
        (refusal(1, &|cc, total| ops::dot(cc, &six, &empty, total)), "`x` has 6 elements and `y` has 0"),
        (refusal(7, &|cc, sums| ops::exclusive_sum(cc, &six, sums)), "`x` has 6 elements and `sums` has 7"),
        (refusal(1, &|cc, _| ops::argmax(cc, &empty, &mut acc.buffer(1)?)), "`x` is empty"),
        (refusal(2, &|cc, keys| ops::sort_pairs(cc, keys, &mut acc.buffer::<u32>(3)?)), "`values` has 3"),
        (
            refusal(22, &|cc, x| ops::fft::<f32>(cc, &mut x.as_view_mut().cast()?, Fft::new([2, 3]).batches(2))),
            "ops::fft: `x` has 11 elements, but the shape [2, 3] in 2 batches needs 12",
        ),
        (
            refusal(2, &|cc, x| ops::fft::<f32>(cc, &mut x.as_view_mut().cast()?, Fft::new([usize::MAX; 3]))),
            "`x` has 1",
        ),
        (
            refusal(6, &|cc, to| ops::real_fft(cc, &six, &mut to.as_view_mut().cast()?, Fft::new([6]))),
            "`spectrum` has 3 elements, but the shape [4] needs 4",
        ),
        (
            refusal(8, &|cc, to| ops::real_fft(cc, &six, &mut to.as_view_mut().cast()?, Fft::new([6]).inverse())),
            "call `inverse_real_fft`",
        ),
        (refusal(4, &|cc, x| ops::inverse_real_fft(cc, points, x, Fft::new([5]))), "`x` has 4 elements"),
        (refusal(3, &|cc, y| ops::spmv(cc, sparse, &six, y)), "ops::spmv: `x` has 6 elements, but 7 by 1 needs 7"),
        (refusal(3, &|cc, c| ops::spmm(cc, sparse, &six, c, usize::MAX)), "ops::spmm: `b` has 6 elements"),
        (refusal(0, &|_, _| Csr::new(1, &no_indices, &no_indices, &empty).map(drop)), "`offsets` is empty"),
        (refusal(0, &|_, _| Csr::new(1, &offsets, &offsets, &six).map(drop)), "`indices` has 4 elements"),
    ];
    for (message, wanted) in cases {
        assert!(message.contains(wanted), "{message}");
    }
}
