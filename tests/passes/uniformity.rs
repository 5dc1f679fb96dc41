//! Which barriers and collectives are accepted.

use zehat::model::passes::Refusal;

fn verdict(body: &str) -> Result<(), Refusal> {
    let head = "kernel k(x: &[u64], y: &mut [u64], n: u64) local(32) sub_group(16)";
    crate::plan(&format!("{head} {{ local t: [u64; 32]; let i = local_id.x; var v: u64; {body} y[i] = v; }}"))
        .require_uniform()
}

#[test]
fn uniform_meetings_are_accepted() {
    for body in [
        "for k in 0..n { if i < k { v = v + 1; } barrier(); }",
        "if group_id.x >= n { return; } barrier();",
        "for k in x[group_id.x]..x[group_id.x + 1] { barrier(); }",
        "for k in 0..n { barrier(); if i < k { continue; } v = v + 1; }",
        "for k in 0..i { if x[k] == 0 { break; } } barrier();",
        "if i > n { check(false, \"no\"); return; } barrier();",
        "loop { if group.reduce.max(x[i + v]) == 0 { break; } v = v + 1; }",
        "loop { if i == 0 { t[0] = atomic.add(y[0], 1); } barrier(); let next = t[0]; barrier(); if next >= n { break; } }",
        "loop { let old = atomic.swap(t[0], i); barrier(); if atomic.load(t[0]) == 0 { break; } barrier(); }",
        "if sub_group.id == 0 { v = sub_group.reduce.add(i); }",
        "if global_id.x / 16 < n { v = sub_group.reduce.add(i); }",
        "loop { if sub_group.ballot(x[i + v] == 0) != 0 { break; } v = v + 1; }",
    ] {
        assert_eq!(verdict(body), Ok(()), "{body}");
    }
}

#[test]
fn others_are_refused_with_their_line_and_the_branch() {
    for body in [
        "if i < n {\n barrier(); }",
        "if global_id.x >= n { return; }\n barrier();",
        "for k in 0..i {\n barrier(); }",
        "for k in 0..n { if i == k { continue; }\n barrier(); }",
        "if i == 0 { v = 1; y[1] = 1; } if v == 1 {\n barrier(); }",
        "if y[0] == 0 {\n barrier(); }",
        "t[i] = i; if t[0] == 0 {\n barrier(); }",
        "if atomic.add(t[0], 1) == 0 {\n barrier(); }",
        "let old = atomic.swap(t[0], i); if atomic.load(t[0]) == 0 {\n barrier(); }",
        "barrier(); v = atomic.load(t[0]); t[0] = i; if v == 0 {\n barrier(); }",
        "t[i] = i; barrier(); if atomic.load(t[i]) == 0 {\n barrier(); }",
        "if atomic.load(y[0]) == 0 {\n barrier(); }",
        "if sub_group.id == 0 {\n v = group.reduce.add(i); }",
        "if i / 8 == 0 {\n v = sub_group.reduce.add(i); }",
    ] {
        let Err(Refusal::Invalid(message)) = verdict(body) else { panic!("accepted {body}") };
        assert!(
            message.contains("at <model text>:2 is not uniform") && message.contains("diverge at <model text>:1"),
            "{message}"
        );
    }
    assert!(verdict("for k in 0..n { barrier(); if i == k { break; } }").is_err());
}
