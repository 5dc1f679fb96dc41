//! Lazy sequences, beside a copy, the operations with `+` built in, and PyTorch.

use zehat::prelude::*;
use zehat::{Result, ops};

use crate::data::{require, require_close, rounding};
use crate::peers::Nvidia;
use crate::{Row, Setting};

pub fn fused(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (acc, edge, mut rows) = (setting.acc, setting.streaming_edge(), Vec::new());
    let (len, bytes, tolerance) = (edge * edge, edge * edge * 4, rounding(edge) * 16.0);
    let (x, values) = setting.random(len, 1)?;
    let (mut ours, mut theirs, mut count) = (acc.buffer::<f32>(len)?, acc.buffer::<f32>(len)?, acc.buffer(1)?);
    let (all, (left, right)) = (ops::items(&x), x.as_view().split_at(len / 2)?);
    let running_sums = || {
        values.iter().scan(0.0, |sum, &x| {
            *sum += f64::from(x);
            Some(*sum)
        })
    };

    let products = ops::items(&left).zip(ops::items(&right)).map(closure!(|(p, q)| p * q));
    acc.compute(|cc| products.sum(cc, &mut ours))?;
    let exact = values.iter().zip(&values[len / 2..]).map(|(&p, &q)| f64::from(p) * f64::from(q)).sum();
    require_close("the fused sum", &ours.view(..1)?.to_vec()?, [exact].into_iter(), tolerance)?;
    let fused = setting.side("zip, map, sum", bytes, |cc| products.sum(cc, &mut ours));
    rows.extend(
        setting.race("GB/s", vec![fused, setting.side("a device copy", 2 * bytes, |cc| cc.copy(&x, &mut theirs))])?,
    );

    let add = closure!(|a: f32, b: f32| a + b);
    acc.compute(|cc| all.reduce(cc, &mut ours, 0.0, add))?;
    require_close("reduce", &ours.view(..1)?.to_vec()?, running_sums().last().into_iter(), tolerance)?;
    let reduce = setting.side("reduce with a closure", bytes, |cc| all.reduce(cc, &mut ours, 0.0, add));
    rows.extend(
        setting.race("GB/s", vec![reduce, setting.side("ops::sum", bytes, |cc| ops::sum(cc, &x, &mut theirs))])?,
    );

    acc.compute(|cc| all.inclusive_scan(cc, &mut ours, 0.0, add))?;
    require_close("inclusive_scan", &ours.to_vec()?, running_sums(), tolerance)?;
    let scan = setting.side("scan with a closure", 2 * bytes, |cc| all.inclusive_scan(cc, &mut ours, 0.0, add));
    let built_in = setting.side("ops::inclusive_sum", 2 * bytes, |cc| ops::inclusive_sum(cc, &x, &mut theirs));
    rows.extend(setting.race("GB/s", vec![scan, built_in])?);

    let (positive, mut nvidia) = (all.filter(closure!(|v| v > 0.0)), Nvidia::beside(acc.device()));
    acc.compute(|cc| positive.compact(cc, &mut ours, &mut count))?;
    require("compact", ours.view(..count.read()?[0])?.to_vec()?.iter().eq(values.iter().filter(|v| **v > 0.0)))?;
    let mut sides =
        vec![setting.side("compact, half kept", bytes / 2 * 3, |cc| positive.compact(cc, &mut ours, &mut count))];
    sides.extend(nvidia.side("PyTorch", bytes / 2 * 3, &format!("compact {len}"), &[]));
    rows.extend(setting.race("GB/s", sides)?);
    Ok(rows)
}
