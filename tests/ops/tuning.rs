//! The tuner and its files.

use std::fs;
use std::sync::{Mutex, Once};

use zehat::ops::{self, Candidates, Tuner};
use zehat::prelude::*;

use crate::products::{Case, KERNELS};
use crate::support::{Folder, force_kernel, tuning_text};

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        WARNINGS.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// Multiplies twice, and returns whether a tiled kernel did it, which no CPU does untuned, and the file's warnings.
fn multiply(acc: &Accelerator) -> (bool, Vec<String>) {
    static COLLECTING: Once = Once::new();
    COLLECTING.call_once(|| log::set_logger(&Collector).map(|()| log::set_max_level(log::LevelFilter::Warn)).unwrap());
    (0..2).for_each(|_| Case::plain(32, 32, 4).check::<f32>(acc, 1.0).unwrap());
    let is_tiled = acc.take_profile().unwrap().entries().iter().any(|entry| entry.name().contains("gemm_tiled"));
    let path = ops::tuning_file(acc).unwrap().display().to_string();
    (is_tiled, WARNINGS.lock().unwrap().extract_if(.., |warning| warning.contains(&path)).collect())
}

#[test]
fn nothing_is_tuned_or_written_unasked() {
    let folder = Folder::new();
    assert_eq!(multiply(&folder.open("cpu")), (false, vec![]));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[test]
fn winners_are_saved_beside_earlier_ones() {
    let folder = Folder::new();
    let acc = folder.open("cpu");
    let (path, kept) = (ops::tuning_file(&acc).unwrap(), "later-operation f32 1..2 later-kernel\n");
    fs::write(path, tuning_text(&acc, "tiled-64-4x4") + kept).unwrap();
    let mut steps = Vec::new();
    let winners = Tuner::new(&acc).sizes(&[32]).run::<f32>(|done, total, _| steps.push((done, total))).unwrap();
    assert_eq!(steps, Vec::from_iter((0..=KERNELS.len()).map(|done| (done, KERNELS.len()))));
    let text = fs::read_to_string(path).unwrap();
    assert!(text.ends_with(&format!("{kept}gemm f32 16..64 {}\n", winners[0].kernel())), "{text}");
    assert!(!text.contains("0.. "), "{text}");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
    assert_eq!(multiply(&folder.open("cpu")), (winners[0].kernel().starts_with("tiled"), vec![]));
}

#[test]
fn a_good_file_is_obeyed_and_a_bad_one_ignored_with_one_warning() {
    let folder = Folder::new();
    let acc = folder.open("cpu");
    force_kernel(&acc, "tiled-64-4x4");
    assert_eq!(multiply(&acc), (true, vec![]));

    let good = tuning_text(&acc, "tiled-64-4x4");
    let damaged: [(Vec<u8>, &str); 7] = [
        (Vec::new(), "no `zehat-tuning` line"),
        (good[..good.len() - 16].into(), "line 4"),
        (vec![0xff; 100], "UTF-8"),
        (vec![b'\n'; 2 << 20], "at most 1 MiB"),
        (good.replace("tuning 1", "tuning 2").into(), "version 2"),
        (good.replace("driver ", "driver other").into(), "with the driver \"other"),
        (good.replace("4x4", "5x5").into(), "no kernel \"tiled-64-5x5\""),
    ];
    for (bytes, reason) in damaged {
        fs::write(ops::tuning_file(&acc).unwrap(), bytes).unwrap();
        let (is_tiled, warnings) = multiply(&folder.open("cpu"));
        assert!(!is_tiled && warnings.len() == 1 && warnings[0].contains(reason), "{reason}: {warnings:?}");
    }
}

#[test]
fn the_tuner_fails_early_and_keeps_a_later_releases_file() {
    let folder = Folder::new();
    let refusal = |acc: &Accelerator, size| {
        Tuner::new(acc).sizes(&[size]).run::<f32>(|_, _, _| panic!("it began to measure")).unwrap_err().to_string()
    };
    let acc = folder.open("cpu");
    assert!(refusal(&acc, 0).contains("from 16 to 16384"));
    let path = ops::tuning_file(&acc).unwrap();
    fs::write(path, "zehat-tuning 2\n").unwrap();
    assert!(refusal(&acc, 32).contains("version 2"));
    let under_a_file = Accelerator::builder().device("cpu").tuning(path).build().unwrap();
    assert!(refusal(&under_a_file, 32).contains("Set ZEHAT_TUNING"));
    assert_eq!(fs::read_to_string(path).unwrap(), "zehat-tuning 2\n");
}

#[test]
#[ignore = "builds every candidate, which takes half a minute; needs a GPU target of the rig"]
fn rig_tuner_finds_no_winner_on_a_device_that_computes_nothing() {
    let folder = Folder::new();
    let error = Tuner::new(&folder.open("level-zero")).sizes(&[64]).run::<f32>(|_, _, _| {}).unwrap_err().to_string();
    assert!(error.contains("nothing was saved") && error.contains("is wrong"), "{error}");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[kernel]
fn count_up(kc: &KernelContext, x: &mut [u32]) {
    x[kc.global_id().x] += 1;
}

#[test]
fn a_users_candidates_are_raced_saved_and_found_by_the_nearest_size() -> zehat::Result<()> {
    let folder = Folder::new();
    let acc = folder.open("cpu");
    let lengths = Candidates::new("count-up", [("first", 1), ("faulting", 9), ("second", 2)])?;
    assert_eq!(*lengths.best(&acc, 100), 1);
    let mut x = acc.buffer::<u32>(2)?;
    for (size, refused) in [(100, 1), (5000, 2)] {
        let winner = lengths.tune(&acc, size, |cc, &len| {
            let range = if len == refused { NdRange::d1(len).local([0]) } else { NdRange::d1(len) };
            cc.dispatch(range, count_up(&mut x))
        })?;
        assert_eq!(*winner, 3 - refused);
    }
    let text = fs::read_to_string(ops::tuning_file(&acc).unwrap()).unwrap();
    assert!(text.ends_with("own count-up 64..128 second\nown count-up 4096..8192 first\n"), "{text}");
    let later = folder.open("cpu");
    assert_eq!([0, 100, 300, 2000, usize::MAX].map(|size| *lengths.best(&later, size)), [2, 2, 2, 1, 1]);
    assert_eq!(*Candidates::new("count-up", [("renamed", 7)])?.best(&later, 100), 7);

    let error = lengths.tune(&acc, 1, |cc, _| cc.dispatch(NdRange::d1(3), count_up(&mut x))).unwrap_err().to_string();
    assert!(error.contains("no candidate of `count-up` works") && error.contains("out of range"), "{error}");
    Ok(())
}

#[test]
fn names_that_the_file_cannot_hold_are_refused() {
    let cases: [(&str, &[&str], &str); 5] = [
        ("blur", &[], "has no candidates"),
        ("blur", &["a", "b", "a"], "two candidates are named \"a\""),
        ("blur", &["8 by 8"], "\"8 by 8\" does not suit"),
        ("Blur", &["a"], "\"Blur\" does not suit"),
        ("blur", &[""], "\"\" does not suit"),
    ];
    for (work, names, wanted) in cases {
        let error = Candidates::new(work, names.iter().map(|&name| (name, ()))).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}
