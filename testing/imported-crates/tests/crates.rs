//! Unchanged crates give on each backend the bits that they give on the host.

#[macro_use]
#[path = "../../imported/tests/imported/compare.rs"]
mod compare;

use glam::{Mat4, Vec3};
use zehat::Foreign;
use zehat::prelude::*;

use crate::crates::Ray;

zehat::import!(crates);
zehat::import!(more_crates);

fn first_crates(accelerator: &Accelerator) {
    let all = cases!(crates:
        with_glam with_nalgebra with_libm with_num_complex with_rand with_rand_pcg with_rand_chacha with_rand_distr
        with_fastrand with_sha2 with_blake3 with_noise with_palette with_half with_fixed with_crc with_xxhash with_siphasher
    );
    compare::all(accelerator, &all, 64);
}

fn further_crates(accelerator: &Accelerator) {
    let all = cases!(more_crates:
        with_ultraviolet with_cgmath with_micromath with_sha3 with_robust with_num_rational with_itertools with_arrayvec
        with_itoa with_chrono
    );
    compare::all(accelerator, &all, 64);
}

#[kernel]
fn move_points(kc: &KernelContext, points: &mut [Foreign<Vec3>], rays: &mut [Ray], by: Foreign<Mat4>) {
    let i = kc.global_id().x;
    let (end, _) = crates::foreign::end_of(&rays[i]);
    rays[i] = crates::foreign::transform(&mut points[2 * i..][..2], by, end);
}

fn foreign_types(acc: &Accelerator) {
    let mut points = [1.0, 2.0, 3.0, 4.0].map(|x| Vec3::new(x, 0.5, -x));
    let mut rays = [0, 1].map(|at| Ray { origin: points[at], direction: Vec3::Z, length: 3.0 });
    let by = Mat4::from_rotation_y(0.4) * Mat4::from_translation(Vec3::X);
    let (mut moved, mut made) = (acc.buffer_from(Foreign::slice(&points)).unwrap(), acc.buffer_from(&rays).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(2), move_points(&mut moved, &mut made, Foreign(by)))).unwrap();

    for (pair, ray) in points.chunks_mut(2).zip(&mut rays) {
        *ray = crates::transform(pair, by, crates::end_of(ray).0);
    }
    assert_eq!((moved.to_vec().unwrap(), made.to_vec().unwrap()), (points.map(Foreign).to_vec(), rays.to_vec()));
}

mod first_crates {
    on_every_backend!(super::first_crates);
}

mod further_crates {
    on_every_backend!(super::further_crates);
}

mod foreign_types {
    on_every_backend!(super::foreign_types);
}
