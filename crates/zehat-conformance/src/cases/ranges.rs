//! What a work-item knows of its place in the range.

use zehat::prelude::*;

use crate::harness::{Case, Checked, Harness, UNWRITTEN, expect, expect_columns};

#[device]
fn linear(id: Dim3, size: Dim3) -> usize {
    (id.z * size.y + id.y) * size.x + id.x
}

#[device]
fn packed(Dim3 { x, y, z }: Dim3) -> u64 {
    (x + y * 10_000 + z * 100_000_000) as u64
}

#[device]
fn describe(kc: &KernelContext) -> [u64; 6] {
    [
        packed(kc.global_id()),
        packed(kc.global_size()),
        packed(kc.local_id()),
        packed(kc.local_size()),
        packed(kc.group_id()),
        packed(kc.group_count()),
    ]
}

#[kernel]
fn ids(kc: &KernelContext, out: &mut [[u64; 6]]) {
    out[linear(kc.global_id(), kc.global_size())] = describe(kc);
}

fn check_ids(harness: &Harness<'_>) -> Checked {
    let ranges = [
        (NdRange::d1(1), [1, 1, 1], None),
        (NdRange::d1(1009), [1009, 1, 1], None),
        (NdRange::d2(17, 5), [17, 5, 1], None),
        (NdRange::d3(3, 7, 5), [3, 7, 5], None),
        (NdRange::d1(100).local([32]), [100, 1, 1], Some([32, 1, 1])),
        (NdRange::d3(9, 6, 5).local([4, 3, 2]), [9, 6, 5], Some([4, 3, 2])),
        (NdRange::d2(0, 4), [0, 4, 1], None),
    ];
    for (range, size, asked) in ranges {
        let count = size.iter().product::<usize>();
        let mut out = harness.buffer(&vec![[UNWRITTEN; 6]; count + 1])?;
        harness.run(range, ids(&mut out))?;
        let got = out.to_vec()?;
        expect("the element after the last work-item's", got[count], [UNWRITTEN; 6])?;

        let chosen = [1, 10_000, 100_000_000].map(|unit| (got[0][3] / unit % 10_000).max(1) as usize);
        let group = asked.unwrap_or(chosen);
        let each = |value: &dyn Fn(usize) -> usize| packed(Dim3 { x: value(0), y: value(1), z: value(2) });
        let columns = ["global_id", "global_size", "local_id", "local_size", "group_id", "group_count"];
        expect_columns(columns, &got[..count], |item| {
            let id = [item % size[0], item / size[0] % size[1], item / size[0] / size[1]];
            [
                each(&|axis| id[axis]),
                each(&|axis| size[axis]),
                each(&|axis| id[axis] % group[axis]),
                each(&|axis| group[axis]),
                each(&|axis| id[axis] / group[axis]),
                each(&|axis| size[axis].div_ceil(group[axis])),
            ]
        })?;
    }
    Ok(())
}

pub(super) const CASES: &[Case] = &[Case::new("launch/ids", check_ids)];
