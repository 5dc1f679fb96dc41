//! Random control flow, with values that are used long after the variables and memory behind them have changed.

use zehat::model::*;

use crate::program::*;

const AWKWARD_NAMES: &[&str] = &[
    "local",
    "half",
    "M_PI",
    "sin",
    "min",
    "größe",
    "行",
    "",
    "t",
    "t_2",
    "done",
    "x",
    "x",
    "1st",
    "__kernel",
    "uint",
    "float4",
    "barrier",
    "CLK_LOCAL_MEM_FENCE",
    "get_global_id",
    "zehat_any_uint",
    "a b",
    "*/ #error\n\"",
    "\0",
    "cl_khr_fp64",
    "linux",
    "true",
    "size_t",
    "NULL",
    "main",
    "lanes",
    "output",
    "vec_step",
    "defined",
    "printf",
];

struct Generator {
    program: Program,
    random: fastrand::Rng,
    variables: [Variable; 3],
    array: Memory,
    visible: Vec<Value>,
    /// Each with whether it is a loop.
    labels: Vec<(Label, bool)>,
}

pub fn control_flow(seed: u64, pieces: usize) -> Case {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut program = Program::new(random.choice(AWKWARD_NAMES).unwrap(), GROUP_SIZE);
    let variables = [(); 3].map(|()| program.variable(Type::U32, random.choice(AWKWARD_NAMES).copied()));
    let array = program.memory(random.choice(AWKWARD_NAMES).unwrap(), Storage::Private { ty: Type::U32, len: 4 });
    let visible = [(); 4].map(|()| program.input(Type::U32, |_| random.u64(..))).to_vec();
    let start = program.index(0, 0);
    program.push(Op::Store { access: unchecked(array, start), values: visible.clone() });

    let mut generator = Generator { program, random, variables, array, visible, labels: Vec::new() };
    for piece in 0..pieces {
        let label = generator.label();
        let body = generator.block(4, Some((label, false)), |_| {});
        let program = &mut generator.program;
        program.push(Op::Block { label, body });
        let variables = variables.map(|variable| program.get(variable));
        for value in variables.into_iter().chain(program.read(Type::U32, 4, unchecked(array, start))) {
            program.output(format!("seed {seed}, piece {piece}"), value, 0);
        }
    }
    generator.program.finish()
}

impl Generator {
    fn name(&mut self) -> Option<String> {
        self.random.choice(AWKWARD_NAMES).filter(|_| self.random.u8(..5) == 0).map(|name| name.to_string())
    }

    fn label(&mut self) -> Label {
        let name = self.name();
        self.program.kernel_mut().labels.push(LabelInfo { name })
    }

    /// Mostly takes a value for good, so that many have one use.
    fn pick(&mut self) -> Value {
        let position = self.visible.len() - 1 - self.random.usize(..4);
        if position >= 4 && self.random.u8(..3) > 0 { self.visible.remove(position) } else { self.visible[position] }
    }

    fn below(&mut self, limit: i128) -> Value {
        let (value, limit) = (self.pick(), self.program.int(Type::U32, limit));
        self.program.binary(BinaryOp::Rem, value, limit)
    }

    fn block(&mut self, depth: u32, label: Option<(Label, bool)>, head: impl FnOnce(&mut Self)) -> Block {
        let (visible, labels) = (self.visible.clone(), self.labels.clone());
        self.labels.extend(label);
        self.program.open();
        head(self);
        (0..self.random.u32(..2 + 3 * depth)).for_each(|_| self.statement(depth));
        if self.random.u8(..3) == 0 {
            let (label, is_loop) = self.random.choice(&self.labels).copied().unwrap();
            self.program.push(if is_loop && self.random.bool() { Op::Continue(label) } else { Op::Break(label) });
        }
        (self.visible, self.labels) = (visible, labels);
        self.program.close()
    }

    fn statement(&mut self, depth: u32) {
        let variable = self.random.choice(self.variables).unwrap();
        let value = match self.random.u8(..if depth == 0 { 10 } else { 14 }) {
            0..=2 => self.program.get(variable),
            3 | 4 => {
                let op = self.random.choice([BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Xor]).unwrap();
                let (a, b) = (self.pick(), self.pick());
                self.program.binary(op, a, b)
            }
            5 => {
                let access = unchecked(self.array, self.below(4));
                self.program.read(Type::U32, 1, access)[0]
            }
            6 => {
                let (access, values) = (unchecked(self.array, self.below(3)), vec![self.pick(), self.pick()]);
                return self.program.push(Op::Store { access, values });
            }
            7..=9 => {
                let (a, b) = (self.pick(), self.program.int(Type::U32, self.random.u32(..).into()));
                let value = self.program.binary(BinaryOp::Add, a, b);
                return self.program.set(variable, value);
            }
            kind => {
                let op = self.nested(kind, depth - 1);
                return self.program.push(op);
            }
        };
        self.program.kernel_mut().values[value].name = self.name();
        self.visible.push(value);
    }

    fn nested(&mut self, kind: u8, depth: u32) -> Op {
        let label = self.label();
        match kind {
            10 => {
                let (a, b) = (self.below(7), self.below(8));
                let condition = self.program.compare(CompareOp::Lt, a, b);
                Op::If { condition, then: self.block(depth, None, |_| {}), otherwise: self.block(depth, None, |_| {}) }
            }
            11 => Op::Block { label, body: self.block(depth, Some((label, false)), |_| {}) },
            12 => {
                let (start, end, step) =
                    (self.below(2), self.below(5), self.program.int(Type::U32, self.random.i128(1..3)));
                let index = self.program.value(Type::U32);
                let body = self.block(depth, Some((label, true)), |this| this.visible.push(index));
                Op::For { label, index, start, end, step, unroll: false, body }
            }
            _ => {
                let (left, turns) = (self.program.variable(Type::U32, None), self.below(4));
                self.program.set(left, turns);
                let body = self.block(depth, Some((label, true)), |Self { program, .. }| {
                    let (turns, zero, one) = (program.get(left), program.int(Type::U32, 0), program.int(Type::U32, 1));
                    let done = program.compare(CompareOp::Eq, turns, zero);
                    program.when(done, |builder| builder.push(Op::Break(label)));
                    let fewer = program.binary(BinaryOp::Sub, turns, one);
                    program.set(left, fewer);
                });
                Op::Loop { label, body }
            }
        }
    }
}
