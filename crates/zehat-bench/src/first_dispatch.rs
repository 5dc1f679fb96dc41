//! The time until a kernel's first result, which is that of compiling it, beside `cube.cl`.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use zehat::Result;
use zehat::prelude::*;

use crate::data::require;
use crate::peers::{self, Launch};
use crate::twins::{self, Matrix};
use crate::{Baseline, Row, Setting};

const MATRICES: usize = 16;

pub fn cube(setting: &Setting<'_>) -> Result<Vec<Row>> {
    // The first build of each side also loads the driver's compiler.
    measure::<2>(setting)?;
    if setting.quick {
        return Ok(vec![measure::<3>(setting)?]);
    }
    Ok(vec![measure::<8>(setting)?, measure::<16>(setting)?, measure::<24>(setting)?])
}

fn measure<const N: usize>(setting: &Setting<'_>) -> Result<Row> {
    let entry = |matrix, row, column| ((matrix + 3 * row + column) % 5) as f32;
    let input: [Matrix<N>; MATRICES] =
        std::array::from_fn(|at| std::array::from_fn(|row| std::array::from_fn(|column| entry(at, row, column))));
    let expected = input.map(|m| twins::product(&twins::product(&m, &m), &m));
    let never = MATRICES + (RandomState::new().hash_one(N) >> 34) as usize;
    let a_minute = |start: Instant| 60.0 / start.elapsed().as_secs_f64();

    let (from, mut to) = (setting.acc.buffer_from(&input)?, setting.acc.buffer(MATRICES)?);
    let (range, start) = (NdRange::d1(MATRICES).local([MATRICES]), Instant::now());
    setting.acc.compute(|cc| cc.dispatch(range, twins::cube(&from, &mut to, never)))?;
    let figure = a_minute(start);

    let (mut baseline, mut runs_kernels) = (None, true);
    if let Some(peer) = &setting.peer {
        let buffers = vec![peer.upload(&input)?, peer.upload(&input)?];
        let (source, start) = (format!("#define N {N}\n#define NEVER {never}\n{}", peers::CUBE), Instant::now());
        // SAFETY: the signature that the source states, and one work-item for each matrix.
        let launch = unsafe { Launch::new(peer, &source, "cube", buffers, &[], [MATRICES, 1], [MATRICES, 1]) }?;
        launch.repeat(1)?;
        baseline = Some(Baseline { name: "cube.cl".into(), figure: a_minute(start) });
        runs_kernels = launch.buffers()[1].to_vec()? == expected.as_flattened().as_flattened();
    }
    // A driver with no hardware behind it still compiles, and the row says that it did no more.
    require("the safe twin", !runs_kernels || to.to_vec()? == expected)?;
    let work = format!("{} cube {N}x{N}", if runs_kernels { "first dispatch" } else { "only building" });
    Ok(Row { work, figure, unit: "a minute", baseline })
}
