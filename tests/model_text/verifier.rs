//! The rules that text cannot break, because it has no way to say the broken thing.

use zehat::model::*;

#[track_caller]
fn refused(complaint: &str, damage: impl FnOnce(&mut Kernel)) {
    let source = "zehat 1 kernel k(x: &[u8]) { if true { let a = x[0]; } loop { break; } }";
    let mut kernel = text::parse(source).unwrap();
    damage(&mut kernel);
    let error = Verified::new(kernel).unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}

fn append(op: Op) -> impl FnOnce(&mut Kernel) {
    |kernel| kernel.body.push(Statement { op, location: None })
}

#[test]
fn handles_must_point_at_what_is_in_scope() {
    let (condition, inner) = (Value::from_index(0), Value::from_index(2));
    let branch = |condition| Op::If { condition, then: vec![], otherwise: vec![] };
    refused("not defined", append(branch(inner)));
    refused("not defined", append(branch(Value::from_index(99))));
    refused("defined twice", append(Op::Let { result: condition, expr: Expr::Constant(Constant::from_bool(true)) }));
    refused("variable #0 is not declared", append(Op::Set { variable: Variable::from_index(0), value: condition }));
    refused("not inside", append(Op::Break(Label::from_index(0))));
    refused("defined twice", append(Op::Block { label: Label::from_index(0), body: vec![] }));
    refused("file #0 is not declared", |kernel| kernel.files = Arena::default());
    refused("memory #0 is not declared", |kernel| kernel.memories = Arena::default());
    refused("has no parameter", |kernel| kernel.params = Arena::default());
    refused("already has a parameter", |kernel| _ = kernel.params.push(kernel.params[Param::from_index(0)].clone()));
    refused("holds u8, not i8", |kernel| kernel.values[inner].ty = Type::I8);
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    refused("nested", |kernel| {
        let nest = |then, _| {
            vec![Statement { op: Op::If { condition: Value::from_index(0), then, otherwise: vec![] }, location: None }]
        };
        kernel.body.extend((0..100_000).fold(Block::new(), nest));
    });
}
