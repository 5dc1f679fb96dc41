//! What the generators refuse.

use zehat::codegen::{opencl_c, spirv};
use zehat::model::{Target, Verified, text};

fn kernel(source: &str) -> Verified {
    Verified::new(text::parse(source).unwrap()).unwrap()
}

#[test]
fn what_is_not_lowered_is_refused_with_its_line() {
    let cases = [
        ("x[0] = 1.0;", "a checked access"),
        ("check(true, \"no\");", "a check"),
        ("let n = len(x);", "a length"),
        ("let n = 1.0f64;", "`f64`"),
        ("let n = sub_group.lane;", "an emulated sub-group"),
        ("let n = group.reduce.add(1u32);", "a collective"),
        ("atomic.add(x[0, unchecked], 1.0);", "an atomic"),
    ];
    for (statement, what) in cases {
        let kernel = kernel(&format!("zehat 1\nkernel k(x: &mut [f32]) {{\n{statement}\n}}"));
        for generate in [spirv::generate, opencl_c::generate] {
            let message = generate(&kernel, &Target::default()).unwrap_err().to_string();
            assert!(message.contains(what) && message.contains(":3"), "{message}");
        }
    }
}
