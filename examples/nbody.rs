//! Steps a cloud of bodies under gravity. Buffers hold structs, and each group shares the bodies in local memory.

use zehat::prelude::*;

type Vec3 = Vector<f32, 3>;

const GROUP: usize = 64;
/// Keeps the force finite when two bodies meet, and makes a body's pull on itself zero.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Body {
    position: Vec3,
    mass: f32,
    velocity: Vec3,
}

#[device]
impl Body {
    fn acceleration_towards(&self, other: &Body) -> Vec3 {
        let offset = other.position - self.position;
        let squared = offset.dot(offset) + SOFTENING;
        offset * (other.mass / (squared * squared.sqrt()))
    }

    fn pulled_by(&self, others: &[Body], so_far: Vec3) -> Vec3 {
        others.iter().fold(so_far, |sum, other| sum + self.acceleration_towards(other))
    }

    fn advanced(self, acceleration: Vec3, time: f32) -> Body {
        let velocity = self.velocity + acceleration * time;
        Body { position: self.position + velocity * time, velocity, ..self }
    }
}

#[kernel(local = [GROUP])]
fn step(kc: &KernelContext, bodies: &[Body], next: &mut [Body], time: f32) {
    let mut shared = kc.local::<Body, GROUP>();
    let (own, lane) = (bodies[kc.global_id().x], kc.local_id().x);
    let mut acceleration = Vec3::splat(0.0);
    for batch in bodies.chunks_exact(GROUP) {
        shared[lane] = batch[lane];
        kc.barrier();
        acceleration = own.pulled_by(&*shared, acceleration);
        kc.barrier();
    }
    next[kc.global_id().x] = own.advanced(acceleration, time);
}

fn main() -> zehat::Result<()> {
    let (count, steps, time) = (16 * GROUP, 10, 0.01);
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = |scale: f32| Vector([(); 3].map(|()| (random.f32() - 0.5) * scale));
    let body = |_| Body { position: vector(2.0), mass: 1.0 / count as f32, velocity: vector(0.2) };
    let mut expected = Vec::from_iter((0..count).map(body));

    let acc = Accelerator::new()?;
    let (mut bodies, mut next) = (acc.buffer_from(&expected)?, acc.buffer::<Body>(count)?);
    acc.compute(|cc| {
        for _ in 0..steps {
            cc.dispatch(NdRange::d1(count), step(&bodies, &mut next, time))?;
            std::mem::swap(&mut bodies, &mut next);
        }
        Ok(())
    })?;

    for _ in 0..steps {
        expected = expected.iter().map(|own| own.advanced(own.pulled_by(&expected, Vec3::default()), time)).collect();
    }
    for (at, (got, expected)) in bodies.read()?.iter().zip(&expected).enumerate() {
        let errors = [got.position - expected.position, got.velocity - expected.velocity];
        assert!(errors.iter().all(|error| error.dot(*error) < 1e-10), "body {at} is off by {errors:?}");
    }
    println!("{count} bodies took {steps} steps on {}, as on the host", acc.device());
    Ok(())
}
