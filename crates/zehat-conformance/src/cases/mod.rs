//! The cases, one module for each part of the language.

mod abstractions;
mod adaptors;
mod arguments;
mod atomics;
mod collectives;
mod complex;
mod control;
mod faults;
mod floats;
mod functions;
mod integer_forms;
mod integers;
mod iterators;
mod local_memory;
mod options;
mod patterns;
mod places;
mod quirks;
mod ranges;
mod shown;
mod slices;
mod stopping;
mod structs;
mod tiles;
mod vectors;

use zehat::device;

use crate::harness::Case;

/// The simplest come first, since their failures explain those of the others.
pub(crate) fn all() -> impl Iterator<Item = &'static Case> {
    const GROUPS: &[&[Case]] = &[
        ranges::CASES,
        arguments::CASES,
        integers::CASES,
        floats::CASES,
        integer_forms::CASES,
        integer_forms::RECENT,
        complex::CASES,
        control::CASES,
        patterns::CASES,
        iterators::CASES,
        functions::CASES,
        places::CASES,
        structs::CASES,
        abstractions::CASES,
        options::CASES,
        slices::CASES,
        adaptors::CASES,
        vectors::CASES,
        local_memory::CASES,
        atomics::CASES,
        collectives::CASES,
        tiles::CASES,
        quirks::CASES,
        faults::CASES,
        stopping::CASES,
    ];
    GROUPS.iter().copied().flatten()
}

/// Adds a value to a digest, in which order matters.
#[device]
fn mix(digest: u32, value: u32) -> u32 {
    digest.wrapping_mul(1_000_003).wrapping_add(value).wrapping_add(1)
}
