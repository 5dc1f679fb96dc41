//! An imported function costs the simulator at most a tenth more instructions than the same one marked `#[device]`.

use std::{env, fs};

use zehat::prelude::*;

zehat::import!(plain);

mod marked {
    include!(concat!(env!("OUT_DIR"), "/marked.rs"));
}

const N: usize = 64;

/// Runs a body as a kernel with `functions` standing for each of the two modules, and gives the two counts.
macro_rules! counts {
    ($acc:ident, |$functions:ident, $x:ident, $bodies:ident, $indices:ident, $y:ident, $n:ident, $i:ident| $($name:literal $body:expr;)*) => {[$(
        ($name, counts!(@each $acc, [plain, marked], $functions, $x, $bodies, $indices, $y, $n, $i, $body)),
    )*]};
    (@each $acc:ident, [$($module:ident),*], $functions:ident, $x:ident, $bodies:ident, $indices:ident, $y:ident, $n:ident, $i:ident, $body:expr) => {[$({
        use $module as $functions;
        #[kernel]
        #[allow(unused_variables)]
        fn work(kc: &KernelContext, $x: &[f32], $bodies: &[[f32; 4]], $indices: &[u32], $y: &mut [f32], $n: usize) {
            let $i = kc.global_id().x;
            $body;
        }
        let x = Vec::from_iter((0..4 * N * N).map(|at| (at % 13) as f32));
        let bodies = $acc.buffer_from(&x.as_chunks::<4>().0[..N]).unwrap();
        let indices = $acc.buffer_from(&Vec::from_iter((0..4 * N * N).map(|at| (at * 3 % (4 * N * N)) as u32))).unwrap();
        let (x, mut y) = ($acc.buffer_from(&x).unwrap(), $acc.buffer::<f32>(N * N).unwrap());
        $acc.compute(|cc| cc.dispatch(NdRange::d1(N * N), work(&x, &bodies, &indices, &mut y, N))).unwrap();
        (y.to_vec().unwrap(), last_count())
    }),*]};
}

fn last_count() -> f64 {
    let counts = fs::read_to_string(env::var("XE_SIM_COUNTS").expect("XE_SIM_COUNTS names a file")).unwrap();
    let last = counts.lines().rfind(|line| line.contains("work")).unwrap().split("\"instructions\":").nth(1).unwrap();
    last.split(',').next().unwrap().trim().parse().unwrap()
}

#[test]
#[ignore = "needs a simulator target of the rig"]
fn rig_sim_instructions() {
    let acc = Accelerator::builder().device("level-zero").build().unwrap();
    let all = counts! { acc, |functions, x, bodies, indices, y, n, i|
        "saxpy" functions::saxpy(2.0, x, y, i);
        "product" y[i] = functions::product(x, x, n, i);
        "escape" y[i] = functions::escape(n, i);
        "pull" y[i] = functions::pull(bodies, i);
        "blur" y[i] = functions::blur(x, n, i);
        "sparse_row" y[i] = functions::sparse_row(indices, indices, x, i);
        "hash" y[i] = functions::hash(n, i);
    };
    let mut ratios = Vec::new();
    for (name, [(imported, own), (marked, other)]) in all {
        assert_eq!(imported, marked, "{name}");
        println!("{name}: {own} instructions over {other} is {:.2}", own / other);
        ratios.push(own / other);
    }
    assert!(ratios.iter().all(|ratio| *ratio <= 1.1));
}
