//! Square products of `f32`.

use zehat::prelude::*;
use zehat::{Result, ops};

use crate::data::{require, rounding, times_vector};
use crate::peers::{self, ClBlast, CuBlas, Launch, Memory, OpenCl};
use crate::race::Side;
use crate::{Row, Setting, twins};

struct Product<'a> {
    setting: &'a Setting<'a>,
    n: usize,
    a: (Buffer<f32>, Vec<f32>),
    b: (Buffer<f32>, Vec<f32>),
    /// Random signs, and the exact product times them (Freivalds' check), which vouches for every element.
    probe: Vec<f64>,
    expected: Vec<f64>,
}

impl<'a> Product<'a> {
    fn new(setting: &'a Setting<'a>, n: usize) -> Result<Self> {
        let (a, b) = (setting.random(n * n, 1)?, setting.random(n * n, 2)?);
        let probe: Vec<_> = setting.random(n, 3)?.1.iter().map(|x| f64::from(x.signum())).collect();
        let expected = times_vector(&a.1, &times_vector(&b.1, &probe));
        Ok(Self { setting, n, a, b, probe, expected })
    }

    fn operations(&self) -> usize {
        2 * self.n.pow(3)
    }

    fn verify(&self, who: &str, c: &[f32]) -> Result<()> {
        let tolerance = rounding(self.n) * (self.n as f64).sqrt();
        require(who, times_vector(c, &self.probe).iter().zip(&self.expected).all(|(x, y)| (x - y).abs() <= tolerance))
    }

    fn ours(
        &'a self,
        name: &str,
        multiply: impl Fn(&mut ComputeContext<'_>, &Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>) -> Result<()> + 'a,
    ) -> Result<Side<'a>> {
        let mut c = self.setting.acc.buffer(self.n * self.n)?;
        self.setting.acc.compute(|cc| multiply(cc, &self.a.0, &self.b.0, &mut c))?;
        self.verify(name, &c.to_vec()?)?;
        let work = move |cc: &mut ComputeContext<'_>| multiply(cc, &self.a.0, &self.b.0, &mut c);
        Ok(self.setting.side(format!("{name} f32 {}", self.n), self.operations(), work))
    }

    /// Uploads the matrices, with rows and columns of zeros up to `edge`.
    fn upload(&self, peer: &'a OpenCl, edge: usize) -> Result<[Memory<'a>; 3]> {
        let padded = |matrix: &[f32]| {
            let mut padded = vec![0.0f32; edge * edge];
            padded.chunks_mut(edge).zip(matrix.chunks(self.n)).for_each(|(to, row)| to[..self.n].copy_from_slice(row));
            peer.upload(&padded)
        };
        Ok([padded(&self.a.1)?, padded(&self.b.1)?, padded(&[])?])
    }

    /// A kernel of `sgemm.cl`. `blocked` takes only multiples of 128, so it gets padded matrices at no cost.
    fn hand_written(&self, name: &str) -> Result<Option<Side<'a>>> {
        let Some(peer) = &self.setting.peer else { return Ok(None) };
        let edge = self.n.next_multiple_of(128);
        let [a, b, c] = self.upload(peer, edge)?;
        let (global, local) =
            if name == "naive" { ([edge, edge], [32, 8]) } else { ([2 * edge, edge / 128], [256, 1]) };
        // SAFETY: the signature and the range that the source states, on three whole matrices.
        let launch = unsafe { Launch::new(peer, peers::SGEMM, name, vec![a, b, c], &[edge as u32], global, local)? };
        launch.repeat(1)?;
        let c = launch.buffers()[2].to_vec()?;
        let c: Vec<f32> = c.chunks(edge).take(self.n).flat_map(|row| &row[..self.n]).copied().collect();
        let name = format!("sgemm.cl {name}{}", if edge == self.n { "" } else { ", padded" });
        self.verify(&name, &c)?;
        Ok(Some(Side::new(name, self.operations(), move |repeats| launch.repeat(repeats))))
    }

    fn clblast(&self) -> Result<Option<Side<'a>>> {
        let Some((peer, library)) = self.setting.peer.as_ref().zip(ClBlast::load()) else { return Ok(None) };
        let (n, matrices) = (self.n, self.upload(peer, self.n)?);
        library.multiply(peer, &matrices, n, 1)?;
        self.verify("CLBlast", &matrices[2].to_vec()?)?;
        Ok(Some(Side::new("CLBlast", self.operations(), move |repeats| library.multiply(peer, &matrices, n, repeats))))
    }

    fn cublas(&self) -> Option<Side<'a>> {
        let mut cublas = CuBlas::start(self.setting.acc.device(), self.n)?;
        Some(Side::new("cuBLAS without TF32", self.operations(), move |repeats| cublas.multiply(repeats)))
    }
}

pub fn tuned(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &n in setting.size::<&[usize]>(&[120], &[1000, 1024], &[1000, 1024, 4096]) {
        let product = Product::new(setting, n)?;
        let mut sides = vec![product.ours("ops::matmul", move |cc, a, b, c| ops::matmul(cc, a, b, c, n, n, n))?];
        sides.extend([product.cublas(), product.clblast()?, product.hand_written("blocked")?].into_iter().flatten());
        rows.extend(setting.race("GFLOP/s", sides)?);
    }
    Ok(rows)
}

pub fn naive(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let n = setting.size(128, 512, 2048);
    let (product, range) = (Product::new(setting, n)?, NdRange::d2(n, n).local([32, 8]));
    let ours = product.ours("safe naive", move |cc, a, b, c| cc.dispatch(range, twins::naive(a, b, c, n)))?;
    setting.race("GFLOP/s", [ours].into_iter().chain(product.hand_written("naive")?).collect())
}

pub fn blocked(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let n = setting.size(128, 1024, 4096);
    let (product, range) = (Product::new(setting, n)?, NdRange::d2(2 * n, n / 128));
    let ours = product.ours("safe blocked", move |cc, a, b, c| cc.dispatch(range, twins::blocked(a, b, c, n)))?;
    setting.race("GFLOP/s", [ours].into_iter().chain(product.hand_written("blocked")?).collect())
}
