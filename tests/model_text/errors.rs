//! Mistakes are reported by line and column, and limits are refused.

use zehat::model::limits;
use zehat::model::text::{self, MAX_BYTES, MAX_EXPRESSION_NESTING};

const HEAD: &str = "zehat 1\nkernel k(x: &mut [f32], y: &[u32], s: &[struct(8)], n: u64) {\n";

/// The text is refused at its `§`, which is taken out first.
#[track_caller]
fn refused(marked: &str, complaint: &str) {
    let (before, _) = marked.split_once('§').expect("a mark");
    let place = (before.split('\n').count() as u32, before.rsplit('\n').next().unwrap().chars().count() as u32 + 1);
    let plain = marked.replace('§', "");
    for saved in [plain.replace('\n', "\r\n"), format!("\u{feff}{plain}"), plain] {
        let error = text::parse(&saved).map(drop).expect_err(marked);
        assert!((error.line, error.column) == place && error.message.contains(complaint), "{marked}\n{error}");
    }
}

#[test]
fn mistakes_in_the_header() {
    for (marked, complaint) in [
        ("§", "expected the version line `zehat 1`"),
        ("// note\n§kernel k() {}", "expected the version line"),
        ("zehat §2 $", "reads version 1, not 2; update zehat"),
        ("zehat 1\nkernel k(a: u8, §a: u8) {}", "already a parameter `a`"),
        ("zehat 1\nkernel k(a: §usize) {}", "expected a type"),
        ("zehat 1\nkernel k(§a: &[bool]) {}", "use u8"),
        ("zehat 1\nkernel k(§a: &[struct(0)]) {}", "an element has 1 to"),
        ("zehat 1\n§kernel k() local(0) {}", "has 0 work-items"),
        ("zehat 1\n§kernel k() sub_group(3) {}", "a power of two"),
        ("zehat 1\nkernel k() fast_math §fast_math {}", "given twice"),
        ("zehat 1\nkernel k() {}\n§kernel l() {}", "holds one kernel"),
        ("zehat 1\nkernel k() {\n§", "found the end of the text"),
    ] {
        refused(marked, complaint);
    }
}

#[test]
fn mistakes_in_the_body() {
    for (marked, complaint) in [
        ("let `é` = 1;\tlet b = §$;", "unexpected character '$'"),
        ("let a = 1§\nlet b = 2;", "expected `;`"),
        ("#§ note", "a comment starts with `//`"),
        ("print(§\"open);", "not closed on its line"),
        (r#"print("a§\q");"#, "the escapes are"),
        ("let a = §b;", "`b` is not defined here"),
        ("if true { let a = 1; } let b = §a;", "`a` is not defined here"),
        ("let a = §256u8;", "`256` is not a value of u8"),
        ("let a = §1.5;", "end it with `f32` or `f64`"),
        ("let a = x[0] §+ y[0];", "one type, not f32 and u32"),
        ("let a = §sqrt(n);", "must be a float, not u64"),
        ("let a = §frobnicate(n);", "no operation `frobnicate`"),
        ("let a = min§(n);", "expected 2 operand(s), found 1"),
        ("let a = 1 < n §< 3;", "do not chain"),
        ("let a: u32 = §n;", "this is u64, not u32"),
        ("let a = §x;", "is a memory"),
        ("let a = §s[0];", "give a type"),
        ("let a = §x[1i32];", "an index must be u64 or u32"),
        ("let a, b, c, d, e = §x[0];", "not 5"),
        ("let a = §x[0, align 3];", "a power of two"),
        ("§n = 1;", "declare it with `var`"),
        ("§y[0] = 1;", "`y` is read-only"),
        ("§x[0] = n;", "holds f32, not u64"),
        ("§atomic.xor(x[0], 1);", "must be an integer"),
        ("private p: [u32; 1]; §atomic.add(p[0], 1);", "global or local memory"),
        ("§table t: [u8] = [];", "a table has 1 to"),
        ("loop { §local t: [u8; 1]; }", "outermost block"),
        ("§if n {}", "must be bool"),
        ("§for i in 0f32..1 {}", "must be an integer"),
        ("§break;", "not inside a loop"),
        ("'a: { §continue 'a; }", "only a loop can be continued"),
        ("return; §barrier();", "nothing can follow"),
        (r#"§print(x[0]:"x");"#, "no such format"),
        ("§check(true, n, n, n, n, n);", "at most 4 values"),
        ("@§12", "a file in quotes"),
    ] {
        refused(&format!("{HEAD}{marked}\n}}"), complaint);
    }
}

#[test]
fn size_and_nesting_are_refused_at_the_limit() {
    let parse = |body: String| text::parse(&format!("{HEAD}{body}}}")).map(drop).map_err(|error| error.message);
    let blocks = |depth: usize| parse("if true {".repeat(depth - 1) + &"}".repeat(depth - 1));
    let chain = |depth: usize| parse("if true {} else ".repeat(depth - 1) + "{}");
    let nested = |open: &str, close: &str, depth: usize| {
        parse(format!("let a = {}n{};", open.repeat(depth - 1), close.repeat(depth - 1)))
    };
    for blocks in [&blocks as &dyn Fn(usize) -> _, &chain] {
        assert_eq!(blocks(limits::NESTING), Ok(()));
        assert!([limits::NESTING + 1, 100_000].map(blocks).iter().all(|it| it.clone().unwrap_err().contains("nested")));
    }
    for (open, close) in [("(", ")"), ("!", ""), ("min(1, ", ")"), ("y[", "]")] {
        assert_eq!(nested(open, close, MAX_EXPRESSION_NESTING), Ok(()));
        assert!(nested(open, close, MAX_EXPRESSION_NESTING + 1).unwrap_err().contains("nested"));
        assert!(nested(open, close, 100_000).unwrap_err().contains("nested"));
    }
    assert!(parse(" ".repeat(MAX_BYTES)).unwrap_err().contains("the limit is"));
    assert!(parse(format!("let {} = 1;", "a".repeat(limits::NAME_BYTES + 1))).unwrap_err().contains("at most 4096"));
    assert!(parse(format!("local a: [u8; {}];", limits::ARRAY_LEN + 1)).unwrap_err().contains("use a buffer"));
    assert!(parse("local a: [u8; 1];".repeat(limits::MEMORIES)).unwrap_err().contains("memories"));

    let params: String = (0..=limits::PARAMS).map(|n| format!("a{n}: u8,")).collect();
    assert!(text::parse(&format!("zehat 1 kernel k({params}) {{}}")).unwrap_err().message.contains("255 parameters"));
}
