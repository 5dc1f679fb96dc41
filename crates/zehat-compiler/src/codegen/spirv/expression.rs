//! Arithmetic, comparisons and conversions.

use rspirv::dr::Operand;
use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use rspirv::spirv::{
    Capability, Decoration, FPRoundingMode, Op, OpenclStd100Op as Std, PackedVectorFormat, StorageClass, Word,
};
use zehat_ir::{BinaryOp, CompareOp, Constant, Expr, Operator, Type, UnaryOp, Value};

use super::Writer;
use super::module::{Shape, ids};

const HALF: Shape = Shape::Float(16);

/// The choice for a float, a signed integer or an unsigned one.
fn by_kind<T>(ty: Type, [float, signed, unsigned]: [T; 3]) -> T {
    match ty {
        _ if ty.is_float() => float,
        _ if ty.is_signed() => signed,
        _ => unsigned,
    }
}

impl Writer<'_> {
    pub(super) fn expression(&mut self, expr: Expr, ty: Type) -> Word {
        let operands: Vec<Word> = expr.operands().map(|value| self.id(value)).collect();
        match expr {
            Expr::Constant(constant) => self.module.constant(constant),
            Expr::Param(param) => self.params[&param],
            Expr::Builtin(builtin) => {
                let (from, id) = self.builtins[&builtin];
                self.convert_id(id, from, ty)
            }
            Expr::Get(variable) if self.sums.contains_key(&variable) => self.get_row(variable, ty),
            Expr::Get(variable) => self.module.op(Op::Load, ty, &[self.variables[&variable]]),
            Expr::Unary(op, _) => self.unary(op, ty, operands[0]),
            Expr::Binary(op, ..) => self.binary(op, ty, &operands),
            Expr::Compare(op, a, b) => self.compare(op, a, b),
            Expr::MulAdd(..) => self.module.call(Std::fma, ty, ids(&operands)),
            Expr::Dot4 { a, a_signed, b, b_signed, sum } => {
                let product = self.dot4((self.id(a), a_signed), (self.id(b), b_signed));
                self.module.op(Op::IAdd, ty, &[product, self.id(sum)])
            }
            Expr::Select { .. } => self.module.op(Op::Select, ty, &operands),
            Expr::Cast(_, value) => self.convert(value, ty),
            Expr::Bitcast(_, value) if Shape::from(self.type_of(value)) == ty.into() => operands[0],
            Expr::Bitcast(..) => self.module.op(Op::Bitcast, ty, &operands),
            Expr::Len(_) => unreachable!("the overview refuses it"),
        }
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, operand: Word) -> Word {
        match op {
            UnaryOp::Neg => self.module.op(if ty.is_float() { Op::FNegate } else { Op::SNegate }, ty, &[operand]),
            UnaryOp::Not if ty.is_int() => self.module.op(Op::Not, ty, &[operand]),
            // Intel's compiler of 2022 ends the process on `OpLogicalNot`.
            UnaryOp::Not => {
                let truth = self.module.int(Type::Bool, 1);
                self.module.op(Op::LogicalNotEqual, ty, &[operand, truth])
            }
            UnaryOp::HalfToFloat => self.half_to_float(operand),
            UnaryOp::FloatToHalf => self.float_to_half(operand),
            _ => self.module.call(self.function(op.operator(), ty), ty, ids(&[operand])),
        }
    }

    fn function(&self, operator: &Operator, ty: Type) -> Std {
        let name = self.overview.function(operator, ty);
        let entry = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name);
        entry.and_then(|entry| Std::from_u32(entry.opcode.into())).expect("the table names functions of OpenCL.std")
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, operands: &[Word]) -> Word {
        enum How {
            Instruction(Op),
            Function(Std),
        }
        use How::{Function, Instruction};

        let logical = ty == Type::Bool;
        let how = match op {
            BinaryOp::Add => Instruction(if ty.is_float() { Op::FAdd } else { Op::IAdd }),
            BinaryOp::Sub => Instruction(if ty.is_float() { Op::FSub } else { Op::ISub }),
            BinaryOp::Mul => Instruction(if ty.is_float() { Op::FMul } else { Op::IMul }),
            BinaryOp::Div => Instruction(by_kind(ty, [Op::FDiv, Op::SDiv, Op::UDiv])),
            // `fmod` is exact, and `OpFRem` need not be.
            BinaryOp::Rem => by_kind(ty, [Function(Std::fmod), Instruction(Op::SRem), Instruction(Op::UMod)]),
            BinaryOp::Min => Function(by_kind(ty, [Std::fmin, Std::s_min, Std::u_min])),
            BinaryOp::Max => Function(by_kind(ty, [Std::fmax, Std::s_max, Std::u_max])),
            BinaryOp::And => Instruction(if logical { Op::LogicalAnd } else { Op::BitwiseAnd }),
            BinaryOp::Or => Instruction(if logical { Op::LogicalOr } else { Op::BitwiseOr }),
            BinaryOp::Xor => Instruction(if logical { Op::LogicalNotEqual } else { Op::BitwiseXor }),
            BinaryOp::Shl => Instruction(Op::ShiftLeftLogical),
            BinaryOp::Shr => Instruction(if ty.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical }),
            BinaryOp::MulHigh => Function(if ty.is_signed() { Std::s_mul_hi } else { Std::u_mul_hi }),
            _ => Function(self.function(op.operator(), ty)),
        };
        match how {
            Instruction(op) => self.module.op(op, ty, operands),
            Function(function) => self.module.call(function, ty, ids(operands)),
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Word {
        let ty = match (self.type_of(a), op) {
            (Type::Bool, CompareOp::Eq | CompareOp::Ne) => {
                let opcode = if op == CompareOp::Eq { Op::LogicalEqual } else { Op::LogicalNotEqual };
                return self.module.op(opcode, Type::Bool, &[self.id(a), self.id(b)]);
            }
            (Type::Bool, _) => Type::U32,
            (ty, _) => ty,
        };
        let opcodes = match op {
            CompareOp::Eq => [Op::FOrdEqual, Op::IEqual, Op::IEqual],
            CompareOp::Ne => [Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual],
            CompareOp::Lt => [Op::FOrdLessThan, Op::SLessThan, Op::ULessThan],
            CompareOp::Le => [Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual],
            CompareOp::Gt => [Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan],
            CompareOp::Ge => [Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual],
        };
        let operands = [a, b].map(|value| self.convert(value, ty));
        self.module.op(by_kind(ty, opcodes), Type::Bool, &operands)
    }

    /// `value as to`.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Word {
        self.convert_id(self.id(value), self.type_of(value), to)
    }

    fn convert_id(&mut self, id: Word, from: Type, to: Type) -> Word {
        if Shape::from(from) == to.into() {
            return id;
        }
        if from == Type::Bool {
            let [one, zero] = [1, 0].map(|value| self.module.constant(Constant::from_int(to, value)));
            return self.module.op(Op::Select, to, &[id, one, zero]);
        }
        let opcode = match () {
            _ if from.is_float() => by_kind(to, [Op::FConvert, Op::ConvertFToS, Op::ConvertFToU]),
            _ if to.is_float() && from.is_signed() => Op::ConvertSToF,
            _ if to.is_float() => Op::ConvertUToF,
            _ if from.is_signed() => Op::SConvert,
            _ => Op::UConvert,
        };
        self.module.op(opcode, to, &[id])
    }

    fn dot4(&mut self, (a, a_signed): (Word, bool), (b, b_signed): (Word, bool)) -> Word {
        for capability in [Capability::DotProduct, Capability::DotProductInput4x8BitPacked] {
            self.module.extension("SPV_KHR_integer_dot_product", capability);
        }
        let (opcode, factors) = match (a_signed, b_signed) {
            (true, true) => (Op::SDot, [a, b]),
            (false, false) => (Op::UDot, [a, b]),
            (true, false) => (Op::SUDot, [a, b]),
            (false, true) => (Op::SUDot, [b, a]),
        };
        let mut operands = ids(&factors);
        operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit.into());
        self.module.op_with(opcode, Type::I32, operands)
    }

    fn half_to_float(&mut self, bits: Word) -> Word {
        if self.overview.target.f16 {
            self.module.capability(Capability::Float16);
            let half = self.module.op(Op::Bitcast, HALF, &[bits]);
            return self.module.op(Op::FConvert, Type::F32, &[half]);
        }
        let (slot, as_half) = self.half_slot();
        self.module.effect(Op::Store, ids(&[slot, bits]));
        let zero = self.module.int(Type::U64, 0);
        self.module.call(Std::vload_half, Type::F32, ids(&[zero, as_half]))
    }

    fn float_to_half(&mut self, float: Word) -> Word {
        let ties_to_even = Operand::from(FPRoundingMode::RTE);
        if self.overview.target.f16 {
            self.module.capability(Capability::Float16);
            let half = self.module.op(Op::FConvert, HALF, &[float]);
            self.module.decorate(half, Decoration::FPRoundingMode, &[ties_to_even]);
            return self.module.op(Op::Bitcast, Type::U16, &[half]);
        }
        let (slot, as_half) = self.half_slot();
        let mut arguments = ids(&[float, self.module.int(Type::U64, 0), as_half]);
        arguments.push(ties_to_even);
        self.module.call(Std::vstore_half_r, Shape::Void, arguments);
        self.module.op(Op::Load, Type::U16, &[slot])
    }

    /// Pointers to one variable, as a `U16` and as a half.
    fn half_slot(&mut self) -> (Word, Word) {
        let slot = *self.half_slot.get_or_insert_with(|| self.module.variable(StorageClass::Function, Type::U16, None));
        (slot, self.cast_pointer(slot, StorageClass::Function, Type::U16, HALF))
    }
}
