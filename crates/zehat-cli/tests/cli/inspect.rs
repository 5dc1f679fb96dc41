use std::fs;

use zehat::prelude::*;

use crate::{Run, folder, zehat};

const TEXT: &str =
    "zehat 1\nkernel scale(x: &mut [f32], k: f32) {\n    let i = global_id.x;\n    x[i] = x[i] * k;\n}\n";

#[test]
fn model_text_is_shown_in_every_form() {
    // As an editor on Windows saves it, under a name with a dot.
    fs::write(folder().join("a.b.zehat"), format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))).unwrap();
    let show = |form: &str, words: &[&str]| zehat("inspect a.b.zehat -d check --show").arg(form).ends(0, words).stdout;
    assert!(show("model", &["// check:0 has no compiler"]).starts_with(TEXT));
    show("spirv", &["OpEntryPoint Kernel", "OpFMul", "; check:0"]);
    show("opencl-c", &["kernel void scale("]);
    show("checks", &["a.b.zehat:4"]);
    zehat::model::text::parse(&show("lowered", &[])).expect("the summary is a comment");
    assert_eq!(zehat("inspect a.b.zehat -d check").json(0)["code"], TEXT);
}

#[test]
fn an_ending_may_be_in_capitals() {
    fs::write(folder().join("LOUD.ZEHAT"), TEXT).unwrap();
    zehat("inspect LOUD.ZEHAT -d check --show checks").ends(0, &["LOUD.ZEHAT:4"]);
}

#[test]
fn bad_files_are_named() {
    let files: [(&str, &[u8], &str); 5] = [
        ("typo.zehat", b"zehat 1\nkernel k() { oops }", "typo.zehat: line 2"),
        ("latin.zehat", b"\xe9t\xe9", "latin.zehat: invalid utf-8"),
        ("empty.spv", b"", "empty.spv is not SPIR-V"),
        ("text.spv", b"this is only some text here.", "text.spv is not SPIR-V"),
        ("notes.txt", b"", "one of .lowered.zehat"),
    ];
    for (name, contents, words) in files {
        fs::write(folder().join(name), contents).unwrap();
        zehat("inspect -d check").arg(name).ends(2, &[words]);
    }
    zehat("inspect missing.spv").ends(2, &["cannot read missing.spv"]);
    zehat("inspect text.spv -d check --show opencl-c").ends(2, &["needs the model text, text.zehat"]);
}

#[kernel(local = [64], sub_group = 16)]
fn reverse(kc: &KernelContext, values: &mut [f32]) {
    let mut tile = kc.local::<f32, 256>();
    tile[kc.local_id().x] = values[kc.global_id().x];
    kc.barrier();
    values[kc.global_id().x] = tile[255 - kc.local_id().x * 4];
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_shows_what_the_compiler_made_of_a_dump() {
    let acc = Accelerator::builder().device("level-zero").dump(folder()).build().unwrap();
    let prepared = acc.prepare_for(NdRange::d1(64), reverse(&mut acc.buffer::<f32>(64).unwrap())).unwrap();
    let mut files = fs::read_dir(folder()).unwrap().map(|file| file.unwrap().path());
    let module = files.find(|path| path.extension().unwrap() == "spv").unwrap();
    let local_bytes = prepared.statistics().local_bytes.unwrap();
    assert!(local_bytes >= 256 * 4);
    let expected = serde_json::json!([{
        "name": "reverse", "simd_width": 16, "spill_bytes": 0, "local_bytes": local_bytes, "private_bytes": 0,
        "max_group_size": prepared.max_group_size(),
    }]);
    zehat("inspect").arg(&module).ends(0, &["OpControlBarrier", ";   SIMD width      16\n"]);
    assert_eq!(zehat("inspect --show opencl-c").arg(module.with_extension("bin")).json(0)["kernels"], expected);

    fs::copy(&module, folder().join("alone.spv")).unwrap();
    assert_eq!(zehat("inspect alone.spv").json(0)["kernels"], expected);
}
