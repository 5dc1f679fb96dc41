//! Data races: every one is found, and nothing else.

use zehat::FaultKind;
use zehat::backend::interpret::Given;

use crate::{fault, kernel, line, result};

#[test]
fn a_race_names_both_accesses() {
    let source = "kernel k(out: &mut [u32]) {
        local tile: [u32; 8];
        tile[local_id.x] = 1;
        out[global_id.x] = tile[7 - local_id.x];
    }";
    assert_eq!(
        fault(source, 8, 8).to_string(),
        "kernel `k` faulted at k:4 in work-item (0, 0, 0): data race: it reads `tile[7]`, which work-item (7, 0, 0) \
         wrote at k:3; put a barrier between them, or use atomics"
    );
    assert_eq!(result(&source.replace("= 1;", "= 1; barrier();"), 16, 8, &[0u32; 16]), [1; 16]);
}

#[test]
fn no_barrier_orders_two_groups() {
    let source = "kernel k(out: &mut [u32]) {
        if global_id.x == 9 { let seen = out[5]; }
        barrier();
        if global_id.x == 30 { out[5] = 1; }
    }";
    let fault = fault(source, 32, 4);
    assert_eq!((fault.line(), fault.work_item()), (4, [30, 0, 0]));
    assert!(fault.to_string().contains("work-item (9, 0, 0) of another group read at k:2"), "{fault}");
}

#[test]
fn fields_of_a_struct_race_only_where_they_overlap() {
    let source = |byte| {
        format!(
            "kernel k(s: &mut [struct(8)]) {{
                if local_id.x == 0 {{ s[2, u32] = 1; }} else {{ s[{byte}, u8] = 1; }}
            }}"
        )
    };
    assert_eq!(result(&source(12), 2, 2, &[0u32; 4]), [0, 0, 1, 1]);
    assert!(fault(&source(11), 2, 2).to_string().contains("`s[1]`"));
}

/// Against the definition, tried on every pair of accesses.
#[test]
fn random_accesses_race_exactly_when_two_of_them_are_unordered() {
    const KINDS: [&str; 4] = ["m[#] = 1;", "let a = m[#];", "atomic.add(m[#], 1);", "atomic.load(m[#]);"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut racy = 0;
    for _ in 0..1500 {
        let local = random.bool();
        let mut source = format!("kernel k(out: &mut [u32]) {{ {}", if local { "local m: [u32; 2];" } else { "" });
        let (mut accesses, mut barriers) = (Vec::new(), 0);
        for _ in 0..random.usize(2..8) {
            if random.u8(..3) == 0 {
                source += "barrier();";
                barriers += 1;
            }
            let (item, kind, index) = (random.usize(..4), [0, 1, 1, 1, 2, 3][random.usize(..6)], random.usize(..2));
            let access = KINDS[kind].replace("m[#]", &format!("{}[{index}]", if local { "m" } else { "out" }));
            source += &format!("if global_id.x == {item} {{ {access} }}\n");
            accesses.push((item, kind, index, barriers));
        }
        let expected = accesses.iter().any(|a| {
            accesses.iter().any(|b| {
                let conflict = a.0 != b.0 && a.2 == b.2 && (a.1 == 0 || (a.1, b.1) == (1, 2));
                conflict && if a.0 / 2 == b.0 / 2 { a.3 == b.3 } else { !local }
            })
        });
        let outcome = line(4, 2, vec![Given::buffer(&[0u32; 2])]).source(&kernel(&format!("{source} }}")));
        let found = outcome.err().map(|error| matches!(error.fault().unwrap().kind(), FaultKind::Race(_)));
        assert_eq!(found, expected.then_some(true), "{source}");
        racy += usize::from(expected);
    }
    assert!((300..1200).contains(&racy), "{racy}");
}
