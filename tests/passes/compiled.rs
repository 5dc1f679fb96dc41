//! The launches of the random kernels on the `cpu` backend, whose machine code relies on the proofs.

use zehat::backend::interpret::{Given, Run};
use zehat::{Accelerator, NdRange, TextKernel};

use crate::generator::SCALARS;

/// What follows each buffer, and must still do so afterwards.
const GUARD: [u32; 64] = [0xdead_beef; 64];

pub fn open(source: &str) -> (Accelerator, TextKernel) {
    let acc = Accelerator::builder().device("cpu").build().unwrap();
    // SAFETY: the generator puts a check before each unchecked access, and only launches that were interpreted are run.
    (acc, unsafe { TextKernel::parse_unchecked(&format!("zehat 1 {source}")) }.unwrap())
}

/// The arguments afterwards.
pub fn run(acc: &Accelerator, kernel: &TextKernel, run: &Run) -> zehat::Result<Vec<Given>> {
    let mut arguments = run.arguments.clone();
    let (scalars, [from, out, sites @ ..]) = arguments.split_at_mut(SCALARS.len()) else { unreachable!() };
    let (from, mut results) = (acc.buffer_from(&from.to_vec::<u32>())?, acc.buffer_from(&out.to_vec::<u64>())?);
    let guarded = |site: &Given| acc.buffer_from(&[site.to_vec(), GUARD.to_vec()].concat()).unwrap();
    let mut buffers = Vec::from_iter(sites.iter().map(guarded));
    let mut views = Vec::from_iter(
        buffers.iter_mut().zip(&*sites).map(|(it, site)| it.view_mut(..site.to_vec::<u32>().len()).unwrap()),
    );

    let launch = scalars.iter().zip(SCALARS).fold(kernel.launch(), |launch, given| match given {
        (&Given::Scalar(bits), (_, "u64")) => launch.scalar(bits),
        (&Given::Scalar(bits), (_, "u32")) => launch.scalar(bits as u32),
        (&Given::Scalar(bits), (_, "i32")) => launch.scalar(bits as i32),
        (given, _) => launch.flag(*given != Given::Scalar(0)),
    });
    let launch =
        views.iter_mut().fold(launch.buffer(&from).buffer_mut(&mut results), |launch, it| launch.buffer_mut(it));
    let ([x, y, _], [across, down, _]) = (run.global.map(|side| side as usize), run.local.map(|side| side as usize));
    let outcome = acc.compute(|cc| cc.dispatch(NdRange::d2(x, y).local([across, down]), launch));

    *out = Given::buffer(&results.to_vec()?);
    for (site, buffer) in sites.iter_mut().zip(&buffers) {
        let (Given::Buffer { bytes, .. }, words) = (site, buffer.to_vec()?) else { unreachable!() };
        *bytes =
            words.strip_suffix(&GUARD).expect("a write past the end").iter().flat_map(|it| it.to_ne_bytes()).collect();
    }
    outcome.map(|()| arguments)
}
