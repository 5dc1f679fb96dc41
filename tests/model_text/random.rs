//! Random kernels that verify, with awkward names and constants.

use fastrand::Rng;
use zehat::model::*;

const NAMES: [&str; 20] = [
    "a",
    "a",
    "b",
    "let",
    "if",
    "else",
    "step",
    "as",
    "unroll",
    "none",
    "true",
    "f32",
    "len",
    "",
    "9",
    "größe",
    "a#2",
    "a.b",
    "`\"\\\n",
    "\u{feff}\u{2028}\r",
];

struct Generator {
    random: Rng,
    builder: Builder,
    visible: Vec<Value>,
    /// With whether each is a loop.
    labels: Vec<(Label, bool)>,
}

pub fn kernel(seed: u64) -> Kernel {
    let mut generator =
        Generator { random: Rng::with_seed(seed), builder: Builder::new(""), visible: Vec::new(), labels: Vec::new() };
    generator.declarations();
    let body = generator.block(0);
    Kernel { body, ..generator.builder.finish() }
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> Option<String> {
        (self.random.u8(..3) == 0).then(|| self.pick(&NAMES).to_owned())
    }

    fn constant(&mut self, ty: Type) -> Constant {
        let (any, top) = (self.random.u64(..), 1 << (ty.bits() - 1));
        Constant::from_bits(ty, self.pick(&[0, 1, 1, 3, top, !0, 0x7f80_0000, 0x7fc0_0000, any, any]))
    }

    fn declarations(&mut self) {
        self.builder.kernel_mut().name = self.pick(&NAMES).to_owned();
        self.builder.kernel_mut().attributes = Attributes {
            local: self.pick(&[None, Some([16, 2, 1])]),
            sub_group: self.pick(&[None, Some(8), Some(16)]),
            fast_math: self.random.bool(),
            large_registers: self.random.bool(),
        };
        for _ in 0..4 {
            let (name, ty, len) = (self.pick(&NAMES), self.pick(&Type::ALL[1..]), self.random.u32(1..40));
            let element = self.pick(&[(Some(ty), 1), (Some(ty), 3), (None, 2)]);
            let element = Element { ty: element.0, bytes: element.1 * ty.bytes() };
            let storage = match self.random.u8(..6) {
                0 => Storage::LaunchLocal { element },
                1 => Storage::Local { ty, len },
                2 => Storage::Private { ty: self.pick(&Type::ALL), len },
                3 => Storage::Table { ty, values: (0..len % 4 + 1).map(|_| self.constant(ty)).collect() },
                _ => Storage::Buffer { element, writable: self.random.u8(..4) > 0 },
            };
            self.builder.memory(name, storage);
            let (name, ty) = (self.pick(&NAMES).to_owned(), self.pick(&Type::ALL));
            let kind = ParamKind::Scalar { ty, specialize: self.random.bool() };
            self.builder.kernel_mut().params.push(ParamInfo { name, kind });
            let name = self.name();
            self.builder.variable(ty, name.as_deref());
        }
    }

    fn define(&mut self, value: Value) -> Value {
        self.builder.kernel_mut().values[value].name = self.name();
        self.visible.push(value);
        value
    }

    fn value(&mut self, ty: Type) -> Value {
        let known: Vec<_> = self.visible.iter().copied().filter(|&value| self.builder.type_of(value) == ty).collect();
        if !known.is_empty() && self.random.bool() {
            return self.pick(&known);
        }
        let (other, axis) = (self.pick(&Type::ALL[1..]), self.pick(&Axis::ALL));
        let (variable, memory) = (Variable::from_index(self.random.usize(..4)), self.memory());
        let param = Param::from_index(self.random.usize(..self.builder.kernel().params.len()));
        let kind = self.builder.kernel().params[param].kind;
        use {BinaryOp::*, Builtin::*, CompareOp::*, UnaryOp::*};
        let expr = match self.random.u8(..14) {
            0 | 1 if ty == Type::Bool => {
                Expr::Compare(self.pick(&[Eq, Ne, Lt, Le, Gt, Ge]), self.value(other), self.value(other))
            }
            0 | 1 => Expr::Cast(ty, self.value(other)),
            2..=4 => {
                let op = match ty {
                    Type::Bool => self.pick(&[And, Or, Xor]),
                    Type::F32 | Type::F64 => self.pick(&[Add, Sub, Mul, Div, Rem, Min, Pow, CopySign]),
                    _ => self.pick(&[Add, Sub, Mul, Div, Rem, Max, And, Or, Xor, Shl, Shr, MulHigh]),
                };
                Expr::Binary(op, self.value(ty), self.value(ty))
            }
            5 if ty.is_float() => Expr::Unary(self.pick(&[Neg, Neg, Sqrt, Round]), self.value(ty)),
            5 if ty.is_int() => Expr::Unary(self.pick(&[Neg, Not, CountOnes]), self.value(ty)),
            5 => Expr::Unary(Not, self.value(ty)),
            6 => Expr::Select { condition: self.value(Type::Bool), then: self.value(ty), otherwise: self.value(ty) },
            7 if ty.is_float() => Expr::MulAdd(self.value(ty), self.value(ty), self.value(ty)),
            7 if ty == Type::I32 => {
                let (a, b, sum) = (self.value(Type::U32), self.value(Type::U32), self.value(ty));
                Expr::Dot4 { a, a_signed: self.random.bool(), b, b_signed: self.random.bool(), sum }
            }
            7 | 8 if ty == Type::U64 => {
                Expr::Builtin(self.pick(&[GlobalId(axis), LocalId(axis), GroupCount(axis), Lane]))
            }
            8 if ty != Type::Bool => Expr::Bitcast(ty, self.value(ty.signed())),
            9 if ty == Type::U64 => Expr::Len(memory),
            _ if matches!(kind, ParamKind::Scalar { ty: given, .. } if given == ty) => Expr::Param(param),
            _ if self.builder.kernel().variables[variable].ty == ty => Expr::Get(variable),
            _ => Expr::Constant(self.constant(ty)),
        };
        let value = self.builder.expr(expr);
        self.define(value)
    }

    fn memory(&mut self) -> Memory {
        Memory::from_index(self.random.usize(..4))
    }

    fn access(&mut self) -> Op {
        let (memory, index_type) = (self.memory(), self.pick(&[Type::U64, Type::U32]));
        let (checked, align) = (self.random.u8(..8) > 0, self.pick(&[1, 1, 1, 16]));
        let access = Access { memory, index: self.value(index_type), checked, align };
        let scalar = |element: Element| element.ty.unwrap_or(if element.bytes >= 4 { Type::F32 } else { Type::U8 });
        let (ty, writable, shared) = match self.builder.kernel().memories[memory].storage {
            Storage::Buffer { element, writable } => (scalar(element), writable, true),
            Storage::LaunchLocal { element } => (scalar(element), true, true),
            Storage::Local { ty, .. } => (ty, true, true),
            Storage::Private { ty, .. } => (ty, true, false),
            Storage::Table { ty, .. } => (ty, false, false),
        };
        let count = self.pick(&[1, 1, 1, 2, 3, 8]);
        match self.random.u8(..3) {
            0 if writable => Op::Store { access, values: (0..count).map(|_| self.value(ty)).collect() },
            1 if writable && shared && ty.bytes() >= 4 => {
                let op = match self.random.bool() {
                    true => AtomicOp::CompareExchange(self.value(ty)),
                    false => self.pick(&[AtomicOp::Load, AtomicOp::Swap, AtomicOp::Add, AtomicOp::Min]),
                };
                Op::Atomic { op, access, value: self.value(ty), result: self.builder.value(ty) }
            }
            _ => Op::Load { results: (0..count).map(|_| self.builder.value(ty)).collect(), access },
        }
    }

    fn message(&mut self) -> Message {
        let piece = |_| match (self.random.bool(), self.pick(&Type::ALL)) {
            (true, _) => Piece::Text(self.pick(&NAMES).to_owned()),
            (false, ty) => Piece::Value { value: self.value(ty), format: self.pick(&["", "?", "\">8"]).to_owned() },
        };
        Message((0..3).map(piece).collect())
    }

    fn labelled(&mut self, depth: u32) -> Op {
        let name = self.name();
        let label = self.builder.kernel_mut().labels.push(LabelInfo { name });
        let (kind, ty) = (self.random.u8(..4), self.pick(&Type::ALL[1..9]));
        let range = (kind > 1).then(|| [self.value(ty), self.value(ty), self.value(ty), self.builder.value(ty)]);
        let outer = self.visible.len();
        range.map(|[.., index]| self.define(index));
        self.labels.push((label, kind > 0));
        let body = self.block(depth + 1);
        self.labels.pop();
        self.visible.truncate(outer);
        match range {
            Some([start, end, step, index]) => Op::For { label, index, start, end, step, unroll: kind == 3, body },
            None if kind == 0 => Op::Block { label, body },
            None => Op::Loop { label, body },
        }
    }

    fn statement(&mut self, depth: u32) -> Op {
        match self.random.u8(..if depth < 3 { 14 } else { 10 }) {
            0..=3 => self.access(),
            4 => {
                let variable = Variable::from_index(self.random.usize(..4));
                Op::Set { variable, value: self.value(self.builder.kernel().variables[variable].ty) }
            }
            5 | 6 => {
                let [start, end, len] = [(); 3].map(|()| self.value(Type::U64));
                let condition = match self.random.u8(..3) {
                    0 => Condition::Index { index: end, len },
                    1 => Condition::Range { start, end, len },
                    _ => Condition::Holds { value: self.value(Type::Bool), message: self.message() },
                };
                Op::Check { condition, assumed: self.random.u8(..8) == 0 }
            }
            7 => Op::Print { message: self.message(), stderr: self.random.bool() },
            8 => Op::Barrier,
            9 => {
                let (ty, scope) = (self.pick(&Type::ALL[1..]), self.pick(&[Scope::Group, Scope::SubGroup]));
                let (combine, inclusive) = (self.pick(&[Combine::Add, Combine::Max]), self.random.bool());
                let (value, lane) = (self.value(ty), self.value(Type::U64));
                let scan = Collective::Scan { scope, combine, inclusive };
                let op = self.pick(&[Collective::Shuffle(lane), Collective::Reduce(scope, combine), scan]);
                Op::Collective { result: self.builder.value(ty), op, value }
            }
            10 | 11 => {
                let condition = self.value(Type::Bool);
                Op::If { condition, then: self.block(depth + 1), otherwise: self.block(depth + 1) }
            }
            _ => self.labelled(depth),
        }
    }

    fn block(&mut self, depth: u32) -> Block {
        let outer = self.visible.len();
        self.builder.open();
        for _ in 0..if depth == 0 { 6 } else { self.random.u8(..4) } {
            match (self.random.u8(..6), self.pick(&NAMES)) {
                (0, _) => self.builder.location = None,
                (1, file) => self.builder.set_location(file, self.random.u32(..3)),
                _ => {}
            }
            let op = self.statement(depth);
            if op.label().is_none() {
                op.results().iter().for_each(|&result| _ = self.define(result));
            }
            self.builder.push(op);
        }
        match (self.random.u8(..8), self.random.choice(self.labels.iter().copied())) {
            (0, _) => self.builder.push(Op::Return),
            (1 | 2, Some((label, _))) => self.builder.push(Op::Break(label)),
            (3, Some((label, true))) => self.builder.push(Op::Continue(label)),
            _ => {}
        }
        self.visible.truncate(outer);
        self.builder.close()
    }
}
