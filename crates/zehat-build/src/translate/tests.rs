//! LLVM IR that rustc seldom or never writes: tangled branches, loops at the edges of their types, and damaged text.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use zehat::backend::CheckBackend;
use zehat::{Accelerator, NdRange, TextKernel};
use zehat_ir::{Op, Type, Verified, any_op};

use crate::llvm::Module;
use crate::shape::{Argument, Interface, Leaf, Shape};

/// `ZEHAT_TEST_SEEDS=FIRST..END` chooses others.
fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("ZEHAT_TEST_SEEDS") else { return 0..usual };
    let (first, end) = text.split_once("..").expect("ZEHAT_TEST_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// `@f` takes the address of four words.
fn translate(ir: &str) -> Result<Verified, String> {
    let leaves = vec![Leaf { name: "words".to_owned(), ty: Type::U64, count: 4, is_writable: true }];
    let shape = Shape::Scalar(Type::U64, 0).into();
    let arguments = vec![Argument { shape, is_lone: false, is_writable: true, length_from: None }];
    super::function(&Module::new(ir), "f", "f", &Interface { leaves, arguments }, &str::to_owned)
}

/// What the kernel leaves of each input.
fn run(kernel: &Verified, inputs: &[[u64; 4]]) -> Vec<[u64; 4]> {
    let accelerator = Accelerator::with_backend(CheckBackend::new()).unwrap();
    let kernel = TextKernel::parse(&zehat_ir::text::print(kernel)).unwrap();
    let run = |input: &[u64; 4]| {
        let mut words = accelerator.buffer_from(&[*input]).unwrap();
        accelerator.compute(|cc| cc.dispatch(NdRange::d1(1), kernel.launch().buffer_mut(&mut words))).unwrap();
        words.to_vec().unwrap()[0]
    };
    inputs.iter().map(run).collect()
}

/// Each block mixes its number into a state, adds that to a word through a pointer that it may move, and goes on by the
/// state's bits until its fuel is spent. Block 0 only branches, and the last returns.
fn tangle(targets: &[[usize; 2]]) -> String {
    let end = targets.len();
    let mut ir = "define void @f(ptr %words) {\nb0:\n  %s0 = load i64, ptr %words, align 8\n".to_owned();
    ir += "  %f0 = add i32 24, 0\n  %p0 = getelementptr i64, ptr %words, i64 1\n";
    for (block, [then, otherwise]) in targets.iter().enumerate() {
        if block > 0 {
            for (name, ty) in [("s", "i64"), ("f", "i32"), ("p", "ptr")] {
                let from = (0..end).filter(|from| targets[*from].contains(&block));
                let incoming = Vec::from_iter(from.map(|from| format!("[ %{name}{from}, %go{from} ]")));
                writeln!(ir, "  %{name}_in{block} = phi {ty} {}", incoming.join(", ")).unwrap();
            }
            let lines = [
                "%m# = mul i64 %s_in#, 6364136223846793005",
                "%s# = add i64 %m#, #",
                "%f# = add i32 %f_in#, -1",
                "%old# = load i64, ptr %p_in#, align 8",
                "%new# = add i64 %old#, %s#",
                "store i64 %new#, ptr %p_in#, align 8",
                &format!(
                    "%p# = getelementptr i64, ptr {}",
                    ["%p_in#, i64 0", "%words, i64 2", "%words, i64 3"][block % 3]
                ),
            ];
            lines.iter().for_each(|line| writeln!(ir, "  {}", line.replace('#', &block.to_string())).unwrap());
        }
        writeln!(
            ir,
            "  %spent{block} = icmp eq i32 %f{block}, 0\n  br i1 %spent{block}, label %b{end}, label %go{block}"
        )
        .unwrap();
        writeln!(ir, "go{block}:\n  %c{block} = icmp slt i64 %s{block}, 0\n  br i1 %c{block}, label %b{then}, label %b{otherwise}").unwrap();
        writeln!(ir, "b{}:", block + 1).unwrap();
    }
    ir + "  ret void\n}\n"
}

#[test]
fn any_graph_keeps_its_meaning() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let end = rng.usize(2..12);
        let targets = Vec::from_iter((0..end).map(|_| [rng.usize(1..end), rng.usize(1..=end)]));
        let expected = |mut words: [u64; 4]| {
            let (mut state, mut block, mut pointer) = (words[0], 0, 1);
            for _ in 0..24 {
                block = targets[block][usize::from(state >> 63 == 0)];
                if block == end {
                    break;
                }
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(block as u64);
                words[pointer] = words[pointer].wrapping_add(state);
                pointer = [pointer, 2, 3][block % 3];
            }
            words
        };
        let inputs = [(); 4].map(|()| [rng.u64(..), 0, 0, 0]);
        assert_eq!(run(&translate(&tangle(&targets)).unwrap(), &inputs), inputs.map(expected), "seed {seed}");
    }
}

#[test]
fn a_counted_loop_turns_as_often_as_its_test_says() {
    let holds = |predicate, a: u8, b: u8| match predicate {
        "ne" => a != b,
        "ult" => a < b,
        "ugt" => a > b,
        "slt" => (a as i8) < b as i8,
        _ => a as i8 > b as i8,
    };
    const PREDICATES: [&str; 5] = ["ne", "ult", "ugt", "slt", "sgt"];
    let (edges, mut counted) = ([0_u8, 1, 6, 127, 128, 254, 255], 0);
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let (guard, test) = (PREDICATES[rng.usize(..5)], PREDICATES[rng.usize(..5)]);
        let (guard, step, is_on_next) =
            (if rng.bool() { test } else { guard }, [1_i8, -1, 3, -2][rng.usize(..4)], rng.u8(..4) > 0);
        let constants = [(); 2].map(|()| rng.bool().then(|| edges[rng.usize(..7)]));
        let [first, bound] = [0, 1].map(|at| constants[at].map_or(format!("%v{at}"), |it| (it as i8).to_string()));
        let ir = format!(
            "define void @f(ptr %w) {{\nstart:\n  %v0 = load i8, ptr %w, align 8\n  %q = getelementptr i8, ptr %w, i64 8
  %v1 = load i8, ptr %q, align 8\n  %go = icmp {guard} i8 {first}, {bound}\n  br i1 %go, label %head, label %end
head:\n  %i = phi i8 [ {first}, %start ], [ %next, %latch ]\n  %n = phi i64 [ 1, %start ], [ %more, %latch ]
  %wide = zext i8 %i to i64\n  store i64 %wide, ptr %q, align 8\n  store i64 %n, ptr %w, align 8
  %enough = icmp eq i64 %n, 300\n  br i1 %enough, label %end, label %latch
latch:\n  %more = add i64 %n, 1\n  %next = add i8 %i, {step}\n  %again = icmp {test} i8 {}, {bound}
  br i1 %again, label %head, label %end\nend:\n  ret void\n}}\n",
            if is_on_next { "%next" } else { "%i" }
        );
        let expected = |input: [u64; 4]| {
            let [mut i, bound] = [0, 1].map(|at| constants[at].unwrap_or(input[at] as u8));
            let (mut turns, is_entered) = (1, holds(guard, i, bound));
            while turns < 300 && holds(test, if is_on_next { i.wrapping_add_signed(step) } else { i }, bound) {
                (i, turns) = (i.wrapping_add_signed(step), turns + 1);
            }
            if is_entered { [turns, i.into(), 0, 0] } else { input }
        };
        let inputs = [(); 6].map(|()| [edges[rng.usize(..7)].into(), edges[rng.usize(..7)].into(), 0, 0]);
        let kernel = translate(&ir).unwrap();
        counted += usize::from(any_op(&kernel.body, &mut |op| matches!(op, Op::For { .. })));
        assert_eq!(run(&kernel, &inputs), inputs.map(expected), "seed {seed}:\n{ir}");
    }
    assert!(counted > 0);
}

const SAMPLE: &str = r#"%"a b" = type <{ i8, [2 x { i16, ptr }] }>
@text = private unnamed_addr constant [4 x i8] c"a\\\00\FF", align 1
@table = internal constant <{ ptr, [2 x float] }> <{ ptr getelementptr inbounds nuw (i8, ptr @text, i64 1), [2 x float] [float 1.5e+00, float 0x7FF8000000000000] }>
@g = unnamed_addr alias i32 (i32), ptr @h

define internal fastcc noundef range(i32 0, 9) i32 @h(i32 noundef %0) unnamed_addr #1 !dbg !2 {
  switch i32 %0, label %2 [
    i32 0, label %3
  ], !dbg !1
2:
  br label %3
3:                                                ; preds = %2, %1
  %4 = phi i32 [ 7, %1 ], [ %0, %2 ]
    #dbg_value(i32 %4, !1, !DIExpression(), !1)
  ret i32 %4
}

define void @f(ptr noalias align 8 dereferenceable(32) %w) {
start:
  %slot = alloca [64 x i8], align 8
  %v = load <4 x i32>, ptr %w, align 8, !dbg !1
  %m = shufflevector <4 x i32> %v, <4 x i32> splat (i32 3), <4 x i32> <i32 1, i32 poison, i32 4, i32 0>
  %e = extractelement <4 x i32> %m, i64 3
  %c = tail call fastcc i32 @g(i32 noundef %e) #2
  %o = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %c, i32 -1)
  %b = extractvalue { i32, i1 } %o, 0
  %x = zext nneg i32 %b to i128
  %p = getelementptr inbounds %"a b", ptr %slot, i64 0, i32 1, i64 1
  store i128 %x, ptr %p, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %w, ptr align 1 %p, i64 8, i1 false)
  %u = load ptr, ptr @table, align 8
  %n = ptrtoint ptr %u to i32
  %d = sub i32 %n, add (i32 ptrtoint (ptr @text to i32), i32 1)
  %t = getelementptr i8, ptr %u, i32 %d
  %l = load i24, ptr %t, align 1
  %q = getelementptr i8, ptr %w, i64 8
  store i24 %l, ptr %q, align 8
  ret void
}
!1 = !DILocation(line: 3, column: 1, scope: !2)
!2 = distinct !DISubprogram(name: "h", linkageName: "_ZN1a1hE", scope: !3, file: !3, line: 1)
!3 = !DIFile(filename: "a.rs", directory: "/b")
"#;

#[test]
fn the_sample_is_read_rightly() {
    assert_eq!(
        run(&translate(SAMPLE).unwrap(), &[[0; 4], [5, 1 << 24, 2, 3]]),
        [[6, 0xff_005c, 0, 0], [4, 0x1ff_005c, 2, 3]]
    );
}

#[test]
fn what_is_not_known_is_refused_if_it_is_reached() {
    for (known, unknown) in
        [("zext nneg", "zextend"), ("zext nneg", "zext oddly"), ("uadd.with", "uadd.without"), ("i24", "i240")]
    {
        let refusal = translate(&SAMPLE.replace(known, unknown)).unwrap_err();
        assert!(refusal.contains("does not know") && refusal.contains(unknown), "{refusal}");
    }
    translate(&SAMPLE.replace("  ret void", "  ret void\nnever:\n  %z = zextend i8 0\n  ret void")).unwrap();
}

#[test]
fn damaged_text_never_makes_the_parser_panic() {
    let pieces = Vec::from_iter(SAMPLE.split_inclusive(|it: char| !it.is_alphanumeric()));
    let odd = [
        "é",
        "\"",
        "\\",
        "\n",
        "\n}",
        "[1 x ",
        "<{",
        "18446744073709551615",
        "4294967296",
        "-1",
        "i0",
        "%\"a b\"",
        "void ",
        "!1",
    ];
    for seed in seeds(3000) {
        let (rng, mut damaged) = (&mut Rng::with_seed(seed), pieces.clone());
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..damaged.len());
            match rng.u8(..4) {
                0 => damaged[at] = "",
                1 => damaged[at] = pieces[rng.usize(..pieces.len())],
                2 => damaged[at] = odd[rng.usize(..odd.len())],
                _ => _ = damaged.splice(at..at, vec![odd[rng.usize(..odd.len())]; rng.usize(..100)]),
            }
        }
        let text = damaged.concat();
        let read = std::panic::catch_unwind(|| {
            let module = Module::new(&text);
            for name in ["f", "g", "h", "text", "table"] {
                let _ = (module.function(name), module.global(name), module.sites(1).count());
            }
        });
        assert!(read.is_ok(), "seed {seed}:\n{text}");
    }
}
