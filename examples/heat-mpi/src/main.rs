//! Heat spreads over a plate that is cut into bands of rows, one for each MPI rank and its device.
//!
//! While a device updates the inside of its band, the host trades the band's edge rows with its neighbours. Any number
//! of ranks gives the same bits.
//!
//!     cargo build --release --manifest-path examples/heat-mpi/Cargo.toml
//!     mpiexec -n 3 examples/heat-mpi/target/release/heat-mpi

use std::hash::{DefaultHasher, Hash, Hasher};

use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use zehat::prelude::*;

const WIDTH: usize = 128;
const HEIGHT: usize = 100;
const STEPS: usize = 50;

/// The next temperature at `x` in `row`. The plate's sides are kept at zero.
#[device]
fn relaxed(above: &[f32], row: &[f32], below: &[f32], x: usize) -> f32 {
    if x == 0 || x == WIDTH - 1 {
        return 0.0;
    }
    row[x] + 0.2 * (above[x] + below[x] + row[x - 1] + row[x + 1] - 4.0 * row[x])
}

#[device]
fn row(band: &[f32], y: usize) -> &[f32] {
    &band[y * WIDTH..][..WIDTH]
}

#[kernel]
fn step_inside(kc: &KernelContext, now: &[f32], next: &mut [f32]) {
    let (x, y) = (kc.global_id().x, kc.global_id().y + 1);
    next[y * WIDTH + x] = relaxed(row(now, y - 1), row(now, y), row(now, y + 1), x);
}

/// Updates the first and the last row from the neighbours' rows in `halos`, and leaves copies of both in `edges`.
#[kernel]
fn step_edges(kc: &KernelContext, now: &[f32], halos: &[f32], next: &mut [f32], edges: &mut [f32]) {
    let (x, last) = (kc.global_id().x, now.len() / WIDTH - 1);
    let top = relaxed(row(halos, 0), row(now, 0), row(now, 1), x);
    let bottom = relaxed(row(now, last - 1), row(now, last), row(halos, 1), x);
    (next[x], next[last * WIDTH + x]) = (top, bottom);
    (edges[x], edges[WIDTH + x]) = (top, bottom);
}

/// The ranks of a machine take turns at the devices that are like its best one.
fn accelerator(world: &SimpleCommunicator) -> zehat::Result<Accelerator> {
    let (best, local_rank) = (Accelerator::new()?, world.split_shared(0).rank() as usize);
    let mut alike = zehat::devices()?;
    alike.retain(|device| device.backend() == best.device().backend() && device.kind() == best.device().kind());
    Accelerator::builder().device(&alike[local_rank % alike.len()].id()).build()
}

fn simulate(world: &SimpleCommunicator, band: &[f32]) -> zehat::Result<Vec<f32>> {
    let (acc, rows) = (accelerator(world)?, band.len() / WIDTH);
    let (mut now, mut next) = (acc.buffer_from(band)?, acc.buffer::<f32>(band.len())?);
    // Buffers of their own, so that moving them need not wait for the work on the band.
    let mut edges = acc.buffer_from(&[row(band, 0), row(band, rows - 1)].concat())?;
    let mut halos = acc.buffer::<f32>(2 * WIDTH)?;
    for _ in 0..STEPS {
        let inside = acc.submit(|cc| cc.dispatch(NdRange::d2(WIDTH, rows - 2), step_inside(&now, &mut next)))?;
        for (side, rank) in [world.rank() - 1, world.rank() + 1].into_iter().enumerate() {
            if (0..world.size()).contains(&rank) {
                let (neighbour, part) = (world.process_at_rank(rank), side * WIDTH..(side + 1) * WIDTH);
                send_receive_into(&edges.read()?[part.clone()], &neighbour, &mut halos.write()?[part], &neighbour);
            }
        }
        acc.compute(|cc| cc.dispatch(NdRange::d1(WIDTH), step_edges(&now, &halos, &mut next, &mut edges)))?;
        inside.wait()?;
        std::mem::swap(&mut now, &mut next);
    }
    now.to_vec()
}

fn simulate_on_host(mut plate: Vec<f32>) -> Vec<f32> {
    for _ in 0..STEPS {
        let framed = [&[0.0; WIDTH][..], &plate, &[0.0; WIDTH]].concat();
        for (at, cell) in plate.iter_mut().enumerate() {
            let y = at / WIDTH;
            *cell = relaxed(row(&framed, y), row(&framed, y + 1), row(&framed, y + 2), at % WIDTH);
        }
    }
    plate
}

fn run(world: &SimpleCommunicator) -> zehat::Result<()> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    if ranks > HEIGHT / 2 {
        return Err(zehat::Error::other(format!("a band needs two rows; start at most {} ranks", HEIGHT / 2)));
    }
    let plate = Vec::from_iter((0..WIDTH * HEIGHT).map(|at| ((at % WIDTH / 9 + at / WIDTH / 7) % 4 * 30) as f32));
    let start = |rank: usize| rank * HEIGHT / ranks * WIDTH;
    let mut result = simulate(world, &plate[start(rank)..start(rank + 1)])?;
    if rank > 0 {
        world.process_at_rank(0).send(&result[..]);
        return Ok(());
    }

    (1..world.size()).for_each(|rank| result.extend(world.process_at_rank(rank).receive_vec::<f32>().0));
    let bits = |plate: Vec<f32>| Vec::from_iter(plate.into_iter().map(f32::to_bits));
    let (result, mut digest) = (bits(result), DefaultHasher::new());
    if result != bits(simulate_on_host(plate)) {
        return Err(zehat::Error::other("the ranks' plate differs from the host's"));
    }
    result.hash(&mut digest);
    println!("After {STEPS} steps the plate has the host's bits, with the digest {:016x}", digest.finish());
    Ok(())
}

fn main() {
    let universe = mpi::initialize().expect("MPI is started only here");
    let world = universe.world();
    if let Err(error) = run(&world) {
        eprintln!("rank {}: {error}", world.rank());
        // The other ranks would wait for this one for ever.
        world.abort(1);
    }
}
