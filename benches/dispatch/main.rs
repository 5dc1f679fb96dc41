//! What the host pays for dispatches, replays and buffers on Level Zero.
//!
//! ```sh
//! scripts/rig run dg2 cargo bench --bench dispatch [-- PART..]
//! ```
//!
//! On a real GPU leave out `scripts/rig run dg2`; the C baseline then needs `cc`, `ocloc` and Level Zero's headers. It
//! exits with 1 if a target is missed.

mod baseline;
mod tracer;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use zehat::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Prints its rows, and tells whether they meet their targets.
type Part = fn(&Accelerator) -> Result<bool>;

/// Tracing slows every call, so the parts that count come last.
const PARTS: [(&str, Part); 5] =
    [("dispatch", dispatch), ("replay", replay), ("scaling", scaling), ("buffers", buffers), ("churn", churn)];

// The C baseline's figures.
const LEN: usize = 1024;
const BATCH: usize = 1000;
const ROUNDS: usize = 21;
/// How often the two sides of a comparison take turns.
const TURNS: usize = 31;

/// `dispatch.cl` in safe Rust. Its bounds checks go because the host proves them at each dispatch.
#[kernel]
fn add(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    let i = kc.global_id().x;
    if i < n as usize {
        c[i] = a[i] + b[i];
    }
}

/// Sets of three buffers, which successive launches take in turn.
struct Operands(Vec<[Buffer<f32>; 3]>);

impl Operands {
    fn new(acc: &Accelerator, sets: usize) -> zehat::Result<Self> {
        let buffer = || acc.buffer_in(LEN, Placement::Device);
        (0..sets).map(|_| Ok([buffer()?, buffer()?, buffer()?])).collect::<zehat::Result<_>>().map(Self)
    }

    /// Every argument differs from that of the launch before.
    fn dispatch(&mut self, cc: &mut ComputeContext<'_>, count: usize) -> zehat::Result<()> {
        let mut set = 0;
        for i in 0..count {
            let [a, b, c] = &mut self.0[set];
            cc.dispatch(NdRange::d1(LEN), add(&*a, &*b, c, (LEN - i % 200) as u32))?;
            set = if set + 1 == self.0.len() { 0 } else { set + 1 };
        }
        Ok(())
    }

    /// The microseconds that queueing takes for each dispatch. As in the baseline, the wait for the device is left out.
    fn cost(&mut self, acc: &Accelerator, count: usize) -> Result<f64> {
        Ok(acc.compute(|cc| microseconds(|| self.dispatch(cc, count)).map(|(time, ())| time / count as f64))?)
    }
}

fn microseconds<T>(work: impl FnOnce() -> zehat::Result<T>) -> zehat::Result<(f64, T)> {
    let start = Instant::now();
    work().map(|result| (start.elapsed().as_secs_f64() * 1e6, result))
}

fn median(count: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = (0..count).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[count / 2])
}

/// Prints each side's median and the median of their ratios, from turns that alternate.
fn compare(work: &str, target: f64, mut turn: impl FnMut() -> Result<[f64; 2]>) -> Result<bool> {
    turn()?;
    let turns = (0..TURNS).map(|_| turn()).collect::<Result<Vec<_>>>()?;
    let median_of = |figure: fn(&[f64; 2]) -> f64| {
        let mut figures = turns.iter().map(figure);
        median(TURNS, || Ok(figures.next().expect("a figure for each turn")))
    };
    let (ours, other, ratio) = (median_of(|t| t[0])?, median_of(|t| t[1])?, median_of(|t| t[0] / t[1])?);
    Ok(row(work, &format!("{ours:.3} us / {other:.3} us: {ratio:.3} (at most {target})"), ratio <= target))
}

fn row(work: &str, figures: &str, met: bool) -> bool {
    println!("{:<6}  {work:<52}  {figures}", if met { "met" } else { "MISSED" });
    met
}

fn dispatch(acc: &Accelerator) -> Result<bool> {
    let baseline = baseline::Baseline::build(acc.device())?;
    let mut operands = Operands::new(acc, 2)?;
    let [a, b, c] = &mut operands.0[0];
    let prepared = acc.prepare_for(NdRange::d1(LEN), add(&*a, &*b, c, LEN as u32))?;
    if let Some(checks) = prepared.remaining_checks().filter(|checks| !checks.is_empty()) {
        return Err(format!("the host's proofs left checks in the kernel:\n{checks}").into());
    }
    compare("warm dispatch / dispatch.c", 1.1, || Ok([median(ROUNDS, || operands.cost(acc, BATCH))?, baseline.run()?]))
}

fn replay(acc: &Accelerator) -> Result<bool> {
    // Buffers that a recording holds are slower to dispatch on, which would flatter the replay.
    let (mut recorded, mut operands) = (Operands::new(acc, 2)?, Operands::new(acc, 2)?);
    let recording = acc.record(|cc| recorded.dispatch(cc, 100))?;
    let queueing = compare("replay of 100 / one by one, queueing", 0.1, || {
        let replayed = median(ROUNDS, || {
            let (time, pending) = microseconds(|| recording.submit())?;
            pending.wait()?;
            Ok(time)
        });
        Ok([replayed?, median(ROUNDS, || Ok(operands.cost(acc, 100)? * 100.0))?])
    })?;
    let waiting = compare("replay of 100 / one by one, with the wait", 0.1, || {
        let replayed = median(ROUNDS, || Ok(microseconds(|| recording.replay())?.0))?;
        Ok([replayed, median(ROUNDS, || Ok(microseconds(|| acc.compute(|cc| operands.dispatch(cc, 100)))?.0))?])
    })?;
    Ok(queueing && waiting)
}

fn scaling(acc: &Accelerator) -> Result<bool> {
    let mut operands = Operands::new(acc, 2)?;
    let dispatches = compare("10,000 / 1,000 dispatches in a compute", 1.2, || {
        // Equal work on both sides, so that other processes disturb them alike.
        let short = (0..10).map(|_| operands.cost(acc, BATCH)).sum::<Result<f64>>()? / 10.0;
        Ok([operands.cost(acc, 10 * BATCH)?, short])
    })?;
    // Each side is alone in the process while it is timed, since the driver looks addresses up in one table.
    let with_live = |sets, all_in_use| {
        let mut used = Operands::new(acc, sets)?;
        used.cost(acc, sets)?;
        let idle = used.0.split_off(if all_in_use { sets } else { 2 });
        let cost = median(5, || used.cost(acc, BATCH));
        drop((used, idle));
        acc.trim()?;
        cost
    };
    let live =
        |work, all_in_use| compare(work, 1.2, || Ok([with_live(1000, all_in_use)?, with_live(100, all_in_use)?]));
    let few_in_use = live("3,000 / 300 live buffers, six of them in use", false)?;
    let all_in_use = live("3,000 / 300 live buffers, all used in turn", true)?;
    Ok(dispatches && few_in_use && all_in_use)
}

fn buffers(acc: &Accelerator) -> Result<bool> {
    tracer::start()?;
    let operands = Operands::new(acc, 1)?;
    let [a, b, _] = &operands.0[0];
    // The dispatch makes sure that memory which is allocated at first use counts too.
    let make_use_and_drop = |count| {
        acc.compute(|cc| {
            (0..count).try_for_each(|_| {
                let mut buffer = acc.buffer::<f32>((1 << 20) / 4)?;
                cc.dispatch(NdRange::d1(LEN), add(a, b, &mut buffer, LEN as u32))
            })
        })
    };
    let cold = tracer::allocation_calls();
    make_use_and_drop(1)?;
    let warm = tracer::allocation_calls();
    make_use_and_drop(10_000)?;
    let calls = tracer::allocation_calls() - warm;
    let figures = format!("{calls} allocation calls in 10,000 (the first made {})", warm - cold);
    Ok(row("making, using and dropping a 1 MiB buffer", &figures, calls == 0 && warm > cold))
}

fn churn(acc: &Accelerator) -> Result<bool> {
    /// A leak of one byte for each dispatch would pass this.
    const ALLOWED_GROWTH: i64 = 512 << 10;
    tracer::start()?;
    let mut operands = Operands::new(acc, 8)?;
    let mut run = |dispatches: usize| {
        for compute in 0..dispatches / BATCH {
            // The pool keeps as many blocks of a size as were ever live together, so the warm-up must see every mix.
            let mut random = fastrand::Rng::with_seed(compute as u64 % 20);
            acc.compute(|cc| {
                (0..BATCH / 10).try_for_each(|_| {
                    let replaced = &mut operands.0[random.usize(..8)][random.usize(..3)];
                    *replaced = acc.buffer(LEN << random.u32(..9))?;
                    cc.fill(replaced, 1.5)?;
                    operands.dispatch(cc, 10)
                })
            })?;
        }
        Result::Ok((resident_bytes()?, tracer::live_objects()))
    };
    let ((warm_bytes, warm_objects), (bytes, objects)) = (run(100_000)?, run(1_000_000)?);
    let figures =
        format!("resident {} to {} KiB; live objects {warm_objects} to {objects}", warm_bytes >> 10, bytes >> 10);
    let flat = bytes - warm_bytes <= ALLOWED_GROWTH && objects <= warm_objects;
    Ok(row("a million dispatches with buffer churn", &figures, flat))
}

fn resident_bytes() -> Result<i64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    Ok(kib.ok_or("/proc/self/status has no VmRSS")?.parse::<i64>()? << 10)
}

/// The baseline inherits this. Cores differ in speed from one moment to the next, by more than the two sides do.
fn stay_on_this_core() -> Result<()> {
    // SAFETY: zeros are an empty set, the core's number is checked against it, and its size is given.
    let status = unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu().try_into()?, &mut cores);
        libc::sched_setaffinity(0, size_of_val(&cores), &cores)
    };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error().into()) }
}

fn main() -> Result<ExitCode> {
    stay_on_this_core()?;
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|wanted| PARTS.iter().all(|(name, _)| name != wanted)) {
        return Err(format!("there is no part `{unknown}`; the parts are {:?}", PARTS.map(|(name, _)| name)).into());
    }
    let acc = Accelerator::builder().device("level-zero").build()?;
    match std::env::var("ZEHAT_RIG_TARGET") {
        Ok(target) => println!("{} (the rig's {target}: no GPU)", acc.device()),
        Err(_) => println!("{}", acc.device()),
    }
    let mut all_met = true;
    for (name, part) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            all_met &= part(&acc)?;
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
