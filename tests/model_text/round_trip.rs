//! Printing and parsing lose nothing, and damaged text never panics.

use std::collections::HashMap;

use zehat::model::*;

use crate::{VERSION_1, random};

/// The kernel with its values, labels, memories and files numbered in the order of their first appearance.
fn renumbered(old: &Kernel) -> Kernel {
    let mut new = Kernel { memories: Arena::default(), values: Arena::default(), ..old.clone() };
    (new.labels, new.files) = (Arena::default(), Arena::default());
    let mut order: Vec<_> = old.memories.iter().collect();
    order.sort_by_key(|(_, info)| !matches!(info.storage, Storage::Buffer { .. } | Storage::LaunchLocal { .. }));
    let memories: HashMap<_, _> = order.into_iter().map(|(old, info)| (old, new.memories.push(info.clone()))).collect();
    for (param, info) in old.params.iter() {
        if let ParamKind::Memory(memory) = info.kind {
            new.params[param].kind = ParamKind::Memory(memories[&memory]);
        }
    }
    let (mut values, mut labels, mut files) = (HashMap::new(), HashMap::new(), HashMap::new());
    walk_mut(&mut new.body, &mut |Statement { op, location }| {
        op.map_operands(|value| values[&value]);
        for result in op.results_mut() {
            *result = *values.entry(*result).or_insert(new.values.push(old.values[*result].clone()));
        }
        match op {
            Op::Let { expr: Expr::Len(memory), .. } => *memory = memories[memory],
            Op::Block { label, .. } | Op::Loop { label, .. } | Op::For { label, .. } => {
                *label = *labels.entry(*label).or_insert(new.labels.push(old.labels[*label].clone()));
            }
            Op::Break(label) | Op::Continue(label) => *label = labels[label],
            _ => op.access_mut().into_iter().for_each(|access| access.memory = memories[&access.memory]),
        }
        if let Some(Location { file, .. }) = location {
            *file = *files.entry(*file).or_insert_with(|| new.files.push(old.files[*file].clone()));
        }
    });
    new
}

#[track_caller]
fn survives(kernel: &Kernel) {
    let printed = text::print(kernel);
    let parsed = text::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert!(renumbered(&parsed) == renumbered(kernel), "{printed}\n{}", text::print(&parsed));
}

#[test]
fn random_kernels_come_back_the_same() {
    survives(&text::parse(VERSION_1).unwrap());
    for seed in 0..400 {
        survives(&Verified::new(random::kernel(seed)).unwrap());
    }
}

#[test]
fn damaged_text_is_refused_or_comes_back_the_same() {
    let mut random = fastrand::Rng::with_seed(2);
    let words: Vec<_> = VERSION_1.split_inclusive([' ', '(', ')', '[', ']', ',', ';', '\n']).collect();
    let mut accepted = 0;
    for _ in 0..400 {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] = words[random.usize(..words.len())];
        match text::parse(&damaged.concat()) {
            Ok(kernel) => {
                survives(&kernel);
                accepted += 1;
            }
            Err(error) => assert!((1..=VERSION_1.lines().count() as u32 + 2).contains(&error.line), "{error}"),
        }
    }
    assert!((10..390).contains(&accepted), "{accepted}");
}
