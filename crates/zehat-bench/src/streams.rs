//! The kernels of `streams.cl` beside their safe twins. Both must match the host bit for bit.

use zehat::Result;
use zehat::ops::Philox;
use zehat::prelude::*;

use crate::data::require;
use crate::peers::{self, Launch, Memory, OpenCl};
use crate::race::Side;
use crate::{Row, Setting, twins};

/// What the two sides share.
struct Stream<'a> {
    name: &'a str,
    size: String,
    bytes: usize,
    output: Buffer<f32>,
    expected: Vec<f32>,
}

impl Stream<'_> {
    /// The output is the last buffer of the C kernel.
    fn race<'a>(
        self,
        setting: &'a Setting<'a>,
        ours: impl Fn(&mut ComputeContext<'_>, &mut Buffer<f32>) -> Result<()>,
        theirs: impl FnOnce(&'a OpenCl, Memory<'a>) -> Result<Launch<'a>>,
    ) -> Result<Vec<Row>> {
        let Self { name, size, bytes, mut output, expected } = self;
        let launch = setting.peer.as_ref().map(|peer| theirs(peer, peer.upload(&output.to_vec()?)?)).transpose()?;
        setting.acc.compute(|cc| ours(cc, &mut output))?;
        require("the safe twin", output.to_vec()? == expected)?;
        let mut sides = vec![setting.side(format!("safe {name} {size}"), bytes, |cc| ours(cc, &mut output))];
        if let Some(launch) = launch {
            launch.repeat(1)?;
            require("the C kernel", launch.buffers().last().map(Memory::to_vec).transpose()? == Some(expected))?;
            sides.push(Side::new(format!("streams.cl {name}"), bytes, move |repeats| launch.repeat(repeats)));
        }
        setting.race("GB/s", sides)
    }
}

fn edge(setting: &Setting<'_>) -> usize {
    setting.streaming_edge().min(8192)
}

pub fn saxpy(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (n, a) = (edge(setting).pow(2), 0.3f32);
    let ((x, host_x), (output, y)) = (setting.random(n, 1)?, setting.random(n, 2)?);
    let expected = host_x.iter().zip(&y).map(|(&x, &y)| a.mul_add(x, y)).collect();
    Stream { name: "saxpy", size: format!("{n}"), bytes: 12 * n, output, expected }.race(
        setting,
        |cc, y| cc.dispatch(NdRange::d1(n).local([256]), twins::saxpy(&x, y, a)),
        |peer, y| {
            let buffers = vec![peer.upload(&host_x)?, y];
            // SAFETY: the signature that the source states, and one work-item for each element.
            unsafe { Launch::new(peer, peers::STREAMS, "saxpy", buffers, &[a.to_bits()], [n, 1], [256, 1]) }
        },
    )
}

pub fn stencil(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let n = edge(setting);
    let ((from, grid), mut expected) = (setting.random(n * n, 1)?, vec![0.0; n * n]);
    for i in (1..n - 1).flat_map(|y| y * n + 1..y * n + n - 1) {
        expected[i] = 0.25 * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
    }
    let output = setting.acc.buffer(n * n)?;
    Stream { name: "stencil", size: format!("{n}x{n}"), bytes: 8 * n * n, output, expected }.race(
        setting,
        |cc, to| cc.dispatch(NdRange::d2(n, n).local([32, 8]), twins::stencil(&from, to, n, n)),
        |peer, to| {
            let buffers = vec![peer.upload(&grid)?, to];
            // SAFETY: the signature that the source states, and one work-item for each element.
            unsafe { Launch::new(peer, peers::STREAMS, "stencil", buffers, &[n as u32; 2], [n, n], [32, 8]) }
        },
    )
}

/// Rows of 8 to 24 entries, scattered over a band of 4096 columns.
pub fn spmv(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (rows, mut random) = (edge(setting).pow(2) / 16, Philox::new(3, 0));
    let (mut starts, mut columns) = (vec![0u32], Vec::new());
    for row in 0..rows as u32 {
        columns.extend((0..8 + random.next_u32() % 17).map(|_| (row + random.next_u32() % 4096) % rows as u32));
        starts.push(columns.len() as u32);
    }
    let (values, x) = (setting.random(columns.len(), 1)?, setting.random(rows, 2)?);
    let term = |sum, j: u32| values.1[j as usize].mul_add(x.1[columns[j as usize] as usize], sum);
    let expected = starts.windows(2).map(|row| (row[0]..row[1]).fold(0.0, term)).collect();
    let acc = setting.acc;
    let (our_starts, our_columns, output) = (acc.buffer_from(&starts)?, acc.buffer_from(&columns)?, acc.buffer(rows)?);
    Stream { name: "spmv", size: format!("{rows} rows"), bytes: 8 * columns.len() + 12 * rows, output, expected }.race(
        setting,
        |cc, y| cc.dispatch(NdRange::d1(rows).local([256]), twins::spmv(&our_starts, &our_columns, &values.0, &x.0, y)),
        |peer, y| {
            let buffers =
                vec![peer.upload(&starts)?, peer.upload(&columns)?, peer.upload(&values.1)?, peer.upload(&x.1)?, y];
            // SAFETY: the signature that the source states, and the host has just followed the same indices.
            unsafe { Launch::new(peer, peers::STREAMS, "spmv", buffers, &[], [rows, 1], [256, 1]) }
        },
    )
}
