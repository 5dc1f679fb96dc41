//! Kernels that repeat one pattern, and a way through every pass and generator.

use zehat_compiler::codegen::{opencl_c, spirv};
use zehat_compiler::{ArgumentFact, Compilers, LaunchFacts, Plan, Refusal, Shuffles, Target, Variant};
use zehat_ir::{Verified, text};

/// A name, the text before the repeats, one repeat with `$` for its number, and the text after them.
pub const SHAPES: &[[&str; 4]] = &[
    ["arithmetic", "", "v = (v ^ (v >> 3)) * 5 + $;", ""],
    ["conditions", "var ok = true;", "ok = ok & (v != $);", "if ok { v = x[v]; }"],
    ["proved loads", "", "v = v + x[i + $];", ""],
    ["gathers", "", "var g$ = x[v]; if g$ > 7 { g$ = x[g$]; } v = v + g$;", ""],
    ["branches", "", "var b$: u64; if v > $ { b$ = x[i]; out[i] = v; } else { b$ = 3; } v = v ^ b$;", ""],
    ["selections", "", "v = select(x[i] == $, i, v);", "v = x[v];"],
    ["divisions", "", "v = v + (i + $) / 3; if v == $ { out[i] = 1; }", ""],
    ["loops", "", "var s$: u64; for k in 0..n { s$ = s$ + x[k]; } v = v ^ s$;", ""],
    ["sums in a loop", "", "var s$: u64;", "for k in 0..n { EACH{ s$ = s$ + (x[k] ^ $); } } EACH{ v = v ^ s$; }"],
    ["a delay line", "", "var d$: u64;", "for k in 0..n { EACH{ d$ = d%; } d% = x[i]; } v = d0; barrier();"],
    ["exits", "for k in 0..n {", "if x[k] + v == $ { break; } v = v * 3;", "} barrier();"],
    ["barriers", "local t: [u64; 16];", "t[local_id.x] = x[v]; barrier(); v = t[$ % 16]; barrier();", ""],
    ["local reads", "local t: [u64; 16];", "if v > $ { v = v + t[v % 16]; } t[local_id.x] = v;", "barrier();"],
    ["collectives", "", "v = sub_group.reduce.add(v ^ $);", ""],
    ["array loops", "private a: [u64; 4];", "for k in 0..4 { a[k] = v + k; } v = a[v % 4];", ""],
];

/// `EACH{ … }` in the last part repeats too. There `d%` is the variable after `d$`.
pub fn repeated([_, before, repeat, after]: [&str; 4], times: usize) -> String {
    let each = |text: &str| -> String {
        (0..times).map(|at| text.replace('$', &at.to_string()).replace("d%", &format!("d{}", at + 1))).collect()
    };
    let mut parts = after.split("EACH{");
    let mut body = format!("var d{times}: u64; {before} {} {}", each(repeat), parts.next().unwrap_or_default());
    for (inside, rest) in parts.flat_map(|part| part.split_once('}')) {
        body += &(each(inside) + &rest.replace("d%", &format!("d{times}")));
    }
    body
}

/// Parses, proves, lowers, generates and prints a kernel, for a plain device and for one of Intel's.
pub fn compile(body: &str) -> Result<(), Refusal> {
    let head = "zehat 1 kernel k(x: &[u64], out: &mut [u64], n: u64) local(16)";
    let source = format!("{head} {{ let i = global_id.x; var v = x[i]; {body} out[i] = v; }}");
    let plan = Plan::new(Verified::new(text::parse(&source).unwrap()).unwrap());
    let buffer = ArgumentFact::Memory { len: 1 << 20, offset: 0 };
    let facts =
        LaunchFacts { global: [16, 1, 1], local: [16, 1, 1], arguments: &[buffer, buffer, ArgumentFact::Scalar(9)] };
    let mut variant = Variant::default();
    plan.choose(&facts, &mut variant);

    let plain = Target { spirv_version: (1, 2), ..Target::default() };
    let compilers = Compilers { intel_gpu: true, intel_cpu: true, ..Compilers::default() };
    let intel = Target { shuffles: Shuffles::Intel, sub_group_sizes: vec![16], compilers, ..plain.clone() };
    for target in [plain, intel] {
        let kernel = plan.lower(&variant, &target)?.kernel;
        let codes = [spirv::generate, opencl_c::generate].map(|generate| generate(&kernel, &target).unwrap().code);
        std::hint::black_box((codes, text::print(&kernel)));
    }
    Ok(())
}
