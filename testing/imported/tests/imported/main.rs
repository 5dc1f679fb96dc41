//! Imported functions give on each backend what they give on the host.

#[macro_use]
mod compare;
mod places;

use zehat::Accelerator;

zehat::import!(cases);
zehat::import!(random);

fn language(accelerator: &Accelerator) {
    let all = cases!(cases:
        narrow_integers integers wide_integers floats libm_functions iterators sorting tables_with_pointers
        pointers_in_memory calls_through_pointers enums unaligned panics
    );
    assert_eq!(compare::all(accelerator, &all, 400).1, 8, "each panic is reached");
}

fn random_programs(accelerator: &Accelerator) {
    let (results, faults) = compare::all(accelerator, &include!(concat!(env!("OUT_DIR"), "/units.rs")), 240);
    assert!(results > 0 && faults > 0, "too tame a run");
}

mod language {
    on_every_backend!(super::language);
}

/// The random kernels try the devices' compilers already.
mod random_programs {
    on_every_backend!(super::random_programs;
        cpu: zehat::Accelerator::builder().device("cpu").build(),
        check: zehat::Accelerator::with_backend(zehat::backend::CheckBackend::new()),
        check_lowered: zehat::Accelerator::with_backend(zehat::backend::CheckBackend::new().lowered(true)),
    );
}
