//! Correct kernels give the right values.

use zehat::ErrorKind;
use zehat::backend::interpret::{Given, Run};
use zehat::model::*;

use crate::{kernel, line, result};

#[test]
fn ids_follow_the_range_and_extra_work_items_do_not_run() {
    let source = kernel(
        "kernel k(out: &mut [[u64; 4]]) {
            let i = (global_id.z * global_size.y + global_id.y) * global_size.x + global_id.x;
            out[i * 4] = local_id.x, local_id.y + local_size.y, group_id.x + group_count.x, group_id.z + len(out);
        }",
    );
    let mut run = Run::new([5, 3, 2], [2, 2, 1], vec![Given::buffer(&[[0u64; 4]; 30])]);
    run.source(&source).unwrap();
    let expected: Vec<_> = (0..30).map(|i| [i % 5 % 2, i / 5 % 3 % 2 + 2, i % 5 / 2 + 3, i / 15 + 30]).collect();
    assert_eq!(run.arguments[0].to_vec::<[u64; 4]>(), expected);
}

#[test]
fn work_items_that_part_ways_each_get_their_own_result() {
    fn oracle(i: u64) -> u64 {
        let mut sum = 0;
        'outer: for a in (i % 3..i).step_by(i as usize % 4 + 1) {
            let mut b = 0;
            loop {
                b += 1;
                if (a + b) % 5 == 0 {
                    continue 'outer;
                } else if a * b == 42 {
                    return 7;
                } else if a + b > 50 {
                    break 'outer;
                }
                sum += if b % 2 == 0 { a } else { a + b };
            }
        }
        sum
    }
    let source = "kernel k(out: &mut [u64]) {
        var sum: u64;
        let i = global_id.x;
        'outer: for a in i % 3..i step i % 4 + 1 {
            var b = 0;
            loop {
                b = b + 1;
                if (a + b) % 5 == 0 { continue 'outer; }
                else if a * b == 42 { out[i] = 7; return; }
                else if a + b > 50 { break 'outer; }
                'even: { if b % 2 == 0 { break 'even; } sum = sum + b; }
                sum = sum + a;
            }
        }
        out[i] = sum;
    }";
    for local in [1, 7, 64] {
        assert_eq!(result(source, 100, local, &[0u64; 100]), (0..100).map(oracle).collect::<Vec<_>>());
    }
}

#[test]
fn a_loop_index_never_wraps() {
    let turns = |range: &str| {
        let source = format!("kernel k(out: &mut [u32]) {{ for i in {range} {{ out[0] = out[0] + 1; }} }}");
        result(&source, 1, 1, &[0u32])[0]
    };
    assert_eq!(turns("250u8..255 step 4"), 2);
    assert_eq!(turns("-128i8..127 step 127"), 3);
    assert_eq!(turns("-3i64..2"), 5);
    assert_eq!(turns("1u64..0xffffffffffffffff step 0xffffffffffffffff"), 1);
    assert_eq!([turns("0i32..9 step 0"), turns("0i32..9 step -1"), turns("9i32..0")], [1, 1, 0]);
}

#[test]
fn each_memory_holds_its_own() {
    let source = "kernel k(out: &mut [i16]) {
        table steps: [i16] = [-1, 300, 5];
        private own: [i16; 2];
        local shared: [i16; 4];
        let i = local_id.x;
        own[0] = steps[i % 3], shared[i];
        shared[i] = 9;
        out[global_id.x] = own[0] + own[1];
    }";
    assert_eq!(result(source, 8, 4, &[0i16; 8]), [-1, 300, 5, -1, -1, 300, 5, -1]);
}

/// The loops that the commonest operations have of their own agree with the definition.
#[test]
fn arithmetic_agrees_with_eval() {
    use BinaryOp::*;
    use CompareOp::*;
    for ty in Type::ALL.into_iter().filter(|&ty| ty != Type::Bool) {
        let top = 1 << (ty.bits() - 1);
        let edges =
            [0, 1, 3, ty.bits().into(), top - 1, top, 0x3fc0_0000, !0].map(|bits| Constant::from_bits(ty, bits));
        for right in edges {
            let mut builder = Builder::new("k");
            let input = builder.memory("in", Storage::Buffer { element: Element::scalar(ty), writable: false });
            let id = builder.builtin(Builtin::GlobalId(Axis::X));
            let (a, b) = (builder.load(ty, input, id), builder.expr(Expr::Constant(right)));
            let mut ops = vec![Add, Sub, Mul];
            ops.extend(if ty.is_int() { &[And, Or, Xor, Shl, Shr][..] } else { &[Div] });
            ops.extend(if ty.is_int() && right.int() > 0 { &[Div, Rem][..] } else { &[] });
            let exprs: Vec<_> = (ops.into_iter().map(|op| Expr::Binary(op, a, b)))
                .chain([Eq, Ne, Lt, Le, Gt, Ge].map(|op| Expr::Compare(op, a, b)))
                .chain(Type::ALL[1..].iter().map(|&to| Expr::Cast(to, a)))
                .chain([if ty.is_int() { Expr::Unary(UnaryOp::Not, a) } else { Expr::MulAdd(a, a, b) }])
                .collect();
            let mut expected = String::new();
            for expr in exprs {
                let value = builder.expr(expr);
                let message = Message(vec![Piece::Value { value, format: "?".into() }, Piece::Text(" ".into())]);
                for left in edges {
                    let result = eval::expr(expr, |value| Some(if value == a { left } else { right }));
                    expected += &message.render(|_| result.unwrap().unwrap());
                }
                builder.push(Op::Print { message, stderr: false });
            }
            let bytes = edges.iter().flat_map(|edge| edge.bits().to_le_bytes().into_iter().take(ty.bytes() as usize));
            let mut run = line(8, 8, vec![Given::Buffer { bytes: bytes.collect(), offset: 0 }]);
            run.source(&Verified::new(builder.finish()).unwrap()).unwrap();
            assert_eq!(run.printed, expected, "{right:?}");
        }
    }
}

#[test]
fn prints_come_in_the_order_of_the_work_items() {
    let mut run = line(3, 2, vec![Given::Scalar(1.5f32.to_bits().into())]);
    run.source(&kernel(r#"kernel k(x: f32) { print(global_id.x:"02", " ", x, "\n"); }"#)).unwrap();
    assert_eq!(run.printed, "00 1.5\n01 1.5\n02 1.5\n");
}

#[test]
fn launches_that_do_not_suit_the_kernel_are_refused() {
    let source = kernel("kernel k(n: u64) { let lane = sub_group.lane; loop {} }");
    let kind = |local, arguments| Run { max_steps: Some(100), ..line(16, local, arguments) }.source(&source);
    for (local, arguments) in [(16, vec![]), (16, vec![Given::Local(4)]), (8, vec![Given::Scalar(0)])] {
        assert_eq!(kind(local, arguments).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    assert_eq!(kind(0, vec![Given::Scalar(0)]).unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert_eq!(kind(16, vec![Given::Scalar(0)]).unwrap_err().kind(), ErrorKind::Timeout);
}
