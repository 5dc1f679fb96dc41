use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let mut sums = Vec::new(); // error: use an array
    sums.push(x[i]);
    out[i] = sums[0];
}

#[device]
fn first(values: &Vec<f32>) -> f32 { // also
    values[0] / values.len() as f32
}

/// Only the standard type has a heap.
mod own {
    use zehat::prelude::*;

    #[derive(DeviceType)]
    struct Box(f32);

    #[device]
    impl Box {
        fn new(side: f32) -> Box {
            Box(side)
        }

        fn doubled(&self) -> Box {
            Box::new(self.0 * 2.0)
        }
    }
}

fn main() {}
