//! How the time of the passes and the generators grows when a kernel is ten times as long. Linear growth gives 10.
//!
//! `cargo bench -p zehat-compiler --bench growth [-- PART_OF_A_NAME]`

mod shapes;

use std::time::Instant;

const REPEATS: usize = 400;

/// Too little for anything that recurses along a kernel.
const STACK_BYTES: usize = 256 << 10;

fn main() {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(measure).unwrap().join().unwrap();
}

fn measure() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    println!("{:<16}{REPEATS:>10}{:>10}{:>8}", "repeats", 10 * REPEATS, "ratio");
    for &shape in shapes::SHAPES.iter().filter(|shape| shape[0].contains(&wanted)) {
        let [short, long] = [REPEATS, 10 * REPEATS].map(|times| {
            let (body, start) = (shapes::repeated(shape, times), Instant::now());
            shapes::compile(&body).unwrap();
            start.elapsed()
        });
        println!("{:<16}{short:>10.0?}{long:>10.0?}{:>8.1}", shape[0], long.div_duration_f64(short));
    }
}
