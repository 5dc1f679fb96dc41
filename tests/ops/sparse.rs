//! Sparse products of whole numbers, which are exact in any order.

use zehat::ops::{self, Csr};
use zehat::prelude::*;
use zehat::{ErrorKind, Result};

use crate::support::{assert_same_bits, random};

const COLUMNS: usize = 301;

pub fn check<I: Int>(acc: &Accelerator, row_lengths: &[usize], n: usize) -> Result<()> {
    let mut offsets = vec![0];
    row_lengths.iter().for_each(|len| offsets.push(offsets[offsets.len() - 1] + len));
    let (entries, mut choice) = (offsets[row_lengths.len()], fastrand::Rng::with_seed(1));
    let indices = Vec::from_iter((0..entries).map(|_| choice.usize(..COLUMNS)));
    let whole = |len, seed| Vec::from_iter(random::<i8>(len, 9.0, seed).into_iter().map(f32::from));
    let (values, dense) = (whole(entries, 2), whole(COLUMNS * n, 3));
    let element = |at: usize| {
        (offsets[at / n]..offsets[at / n + 1]).fold(0.0, |sum, i| sum + values[i] * dense[indices[i] * n + at % n])
    };
    // One more, which must stay as it is.
    let expected = Vec::from_iter((0..row_lengths.len() * n).map(element).chain([0.5]));

    let upload = |numbers: &[usize]| acc.buffer_from(&Vec::from_iter(numbers.iter().map(|number| number.cast::<I>())));
    let (offsets, indices, values) = (upload(&offsets)?, upload(&indices)?, acc.buffer_from(&values)?);
    let (a, b) = (Csr::new(COLUMNS, &offsets, &indices, &values)?, acc.buffer_from(&dense)?);
    let mut c = acc.buffer_from(&vec![0.5; expected.len()])?;
    acc.compute(|cc| if n == 1 { ops::spmv(cc, a, &b, &mut c) } else { ops::spmm(cc, a, &b, &mut c, n) })?;
    // The sign of a zero depends on the order.
    let got = Vec::from_iter(c.to_vec()?.iter().map(|sum| sum + 0.0));
    assert_same_bits(&got, &expected, (row_lengths.len(), entries, n));
    Ok(())
}

pub fn rows_of_any_length_multiply(acc: &Accelerator) -> Result<()> {
    // Rows that end just at a tile's end and just after, a tile of empty rows, and rows of many tiles.
    let ragged = [&[3839, 3840, 0, 9000][..], &[0; 8000], &[1, 2, 3, 40, 700].repeat(3), &[0, 0]].concat();
    for lengths in [&[][..], &[0, 0], &[1], &ragged] {
        check::<u32>(acc, lengths, 1)?;
    }
    check::<u32>(acc, &[255, 256, 0, 70_000, 3], 2)?;
    check::<u32>(acc, &[3, 300, 0], 33)
}

pub fn bad_indices_are_faults(acc: &Accelerator) -> Result<()> {
    let cases: [([i32; 4], [i32; 3], &str); 6] = [
        ([0, 1, 2, 3], [0, 2, 1], "the index 2 names none of the matrix's 2 columns"),
        ([0, 1, 2, 3], [0, 1, -1], "the index -1 names none"),
        ([0, 2, 1, 3], [0, 1, 1], "row 1 ends before it starts"),
        ([0, -1, 2, 3], [0, 1, 1], "row 0 ends before it starts"),
        ([1, 1, 2, 3], [0, 1, 1], "the first offset is 1; it must be 0"),
        ([0, 1, 2, 9], [0, 1, 1], "the last offset is 9; it must be the 3 entries"),
    ];
    let (values, b, mut c) = (acc.buffer::<f32>(3)?, acc.buffer::<f32>(8)?, acc.buffer(6)?);
    for (offsets, indices, wanted) in cases {
        let (offsets, indices) = (acc.buffer_from(&offsets)?, acc.buffer_from(&indices)?);
        let a = Csr::new(2, &offsets, &indices, &values)?;
        for n in [1, 2] {
            let error = acc.compute(|cc| ops::spmm(cc, a, &b, &mut c, n)).unwrap_err();
            assert!(error.kind() == ErrorKind::Fault && error.to_string().contains(wanted), "{error}");
        }
    }
    check::<i32>(acc, &[2, 0, 1], 1)
}
