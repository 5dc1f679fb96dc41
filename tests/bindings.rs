//! The bindings checked in to `level-zero-sys` are what bindgen makes of the pinned headers.
//!
//! Run `vendor-headers/unpack`, then `cargo test --features bindgen --test bindings` (needs libclang).

use std::path::Path;

#[test]
fn checked_in_bindings_match_the_pinned_headers() {
    let checked_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/level-zero-sys/src/generated");
    for file in ["types.rs", "functions.rs", "ddi.rs"] {
        let (fresh, kept) = (Path::new(env!("OUT_DIR")).join(file), checked_in.join(file));
        let read = |path: &Path| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(read(&fresh) == read(&kept), "stale bindings; to update: cp {} {}", fresh.display(), kept.display());
    }
}
