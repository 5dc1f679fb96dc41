//! Expressions. [`eval`] defines their values; the commonest also have loops of their own.

use zehat_ir::*;

use super::memory::POISON;
use super::report::unchecked;
use super::{Machine, Register};
use crate::Result;

impl Machine<'_> {
    pub(super) fn define(&mut self, result: Value, expr: Expr, items: &[usize]) -> Result<()> {
        let to = self.register(result);
        let items = if to.is_uniform() { &items[..1] } else { items };
        match expr {
            Expr::Constant(constant) => self.cells[to.start] = constant.bits(),
            Expr::Param(param) => self.cells[to.start] = self.scalars[param.index()] & to.ty.mask(),
            Expr::Len(memory) => self.cells[to.start] = self.regions[memory.index()].len(),
            Expr::Builtin(builtin) => self.builtin(to, builtin, items),
            Expr::Get(variable) => self.copy(to, self.registers.variables[variable.index()], items),
            _ if self.quickly(to, expr, items) => {}
            _ => each!(item in items => at!(self.cells, to, item) = self.evaluate(expr, item)?),
        }
        if self.rules.trap_nan
            && matches!(expr, Expr::Unary(..) | Expr::Binary(..) | Expr::MulAdd(..) | Expr::Cast(..))
            && let Some(item) = self.first_nan(result, items)
        {
            let operands: Vec<_> = expr.operands().map(|value| self.constant(value, item)).collect();
            return Err(self.nan(item, text::operation_name(expr), &operands));
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Register, from: Register, items: &[usize]) {
        let cells = &mut self.cells[..];
        if items.len() == self.local_ids[0].len() && !from.is_uniform() {
            cells.copy_within(from.start..from.start + items.len(), to.start);
        } else {
            each!(item in items => at!(cells, to, item) = at!(cells, from, item));
        }
    }

    fn builtin(&mut self, to: Register, builtin: Builtin, items: &[usize]) {
        let (shape, width) = (self.shape, u64::from(self.shape.sub_group));
        let (cells, mask) = (&mut self.cells[..], to.ty.mask());
        macro_rules! set {
            ($item:ident => $value:expr) => {
                each!($item in items => at!(cells, to, $item) = $value & mask)
            };
        }
        match builtin {
            Builtin::GlobalId(axis) | Builtin::LocalId(axis) => {
                let (ids, side) = (&self.local_ids[axis as usize][..], shape.sides()[axis as usize]);
                let first = if builtin == Builtin::GlobalId(axis) { self.group[axis as usize] * side } else { 0 };
                set!(item => first + ids[item]);
            }
            Builtin::GlobalSize(axis) => set!(item => shape.global[axis as usize]),
            Builtin::LocalSize(axis) => set!(item => shape.sides()[axis as usize]),
            Builtin::GroupId(axis) => set!(item => self.group[axis as usize]),
            Builtin::GroupCount(axis) => set!(item => shape.group_count()[axis as usize]),
            Builtin::Lane => set!(item => item as u64 % width),
            Builtin::SubGroupId => set!(item => item as u64 / width),
            Builtin::SubGroupSize => set!(item => width),
            Builtin::SubGroupCount => set!(item => shape.group_size() as u64 / width),
        }
    }

    fn evaluate(&self, expr: Expr, item: usize) -> Result<u64> {
        let operand = |value| self.constant(value, item);
        let result = match eval::expr(expr, |value| Some(operand(value))).expect("every operand is known") {
            Ok(result) => result,
            Err(fault) if self.rules.lowered => return Err(self.fault(item, unchecked(fault.into()))),
            Err(fault) => return Err(self.fault(item, fault.into())),
        };
        match expr {
            _ if !self.rules.lowered => Ok(result.bits()),
            Expr::Binary(BinaryOp::Shl | BinaryOp::Shr, _, by) if operand(by).bits() >= result.ty().bits().into() => {
                Err(self.undefined(item, format!("a shift of {} by {}", result.ty(), operand(by).int())))
            }
            // A device does not saturate.
            Expr::Cast(ty, from) if ty.is_int() && operand(from).ty().is_float() => {
                let float = operand(from).float();
                let fits = !float.is_nan() && float as i128 == result.int();
                Ok(if fits { result.bits() } else { u64::from_ne_bytes([POISON; 8]) & ty.mask() })
            }
            _ => Ok(result.bits()),
        }
    }

    /// Runs the expression if it has a loop of its own, and tells whether it has.
    fn quickly(&mut self, to: Register, expr: Expr, items: &[usize]) -> bool {
        let (registers, cells, mask) = (&self.registers.values[..], &mut self.cells[..], to.ty.mask());
        macro_rules! bits {
            ($($operand:ident),* => $result:expr) => {{
                $(let $operand = registers[$operand.index()];)*
                each!(item in items => {
                    $(let $operand = at!(cells, $operand, item);)*
                    cells[to.start + (item & to.item_mask)] = $result;
                })
            }};
        }
        macro_rules! floats {
            ($($operand:ident),* => $result:expr) => {
                bits!($($operand),* => {
                    $(let $operand = f32::from_bits($operand as u32);)*
                    f32::to_bits($result) as u64
                })
            };
        }
        let sign_bit = |ty: Type| if ty.is_signed() { ty.mask() / 2 + 1 } else { 0 };
        match expr {
            Expr::Binary(op, a, b) if to.ty == Type::F32 => match op {
                BinaryOp::Add => floats!(a, b => a + b),
                BinaryOp::Sub => floats!(a, b => a - b),
                BinaryOp::Mul => floats!(a, b => a * b),
                BinaryOp::Div => floats!(a, b => a / b),
                _ => return false,
            },
            Expr::MulAdd(a, b, c) if to.ty == Type::F32 => floats!(a, b, c => a.mul_add(b, c)),
            Expr::Binary(op, a, b) if !to.ty.is_float() => {
                // With one right operand for all, one test shows that nothing can go wrong.
                let right = registers[b.index()];
                let shared = (right.is_uniform() && !to.ty.is_signed()).then_some(cells[right.start]);
                let width = u64::from(to.ty.bits());
                match (op, shared) {
                    (BinaryOp::Add, _) => bits!(a, b => a.wrapping_add(b) & mask),
                    (BinaryOp::Sub, _) => bits!(a, b => a.wrapping_sub(b) & mask),
                    (BinaryOp::Mul, _) => bits!(a, b => a.wrapping_mul(b) & mask),
                    (BinaryOp::And, _) => bits!(a, b => a & b),
                    (BinaryOp::Or, _) => bits!(a, b => a | b),
                    (BinaryOp::Xor, _) => bits!(a, b => a ^ b),
                    (BinaryOp::Div, Some(divisor @ 1..)) => bits!(a => a / divisor),
                    (BinaryOp::Rem, Some(divisor @ 1..)) => bits!(a => a % divisor),
                    (BinaryOp::Shl, Some(by)) if by < width => bits!(a => (a << by) & mask),
                    (BinaryOp::Shr, Some(by)) if by < width => bits!(a => a >> by),
                    _ => return false,
                }
            }
            Expr::Compare(op, a, b) if !registers[a.index()].ty.is_float() => {
                let sign = sign_bit(registers[a.index()].ty);
                match op {
                    CompareOp::Eq => bits!(a, b => (a == b) as u64),
                    CompareOp::Ne => bits!(a, b => (a != b) as u64),
                    CompareOp::Lt => bits!(a, b => (a ^ sign < b ^ sign) as u64),
                    CompareOp::Le => bits!(a, b => (a ^ sign <= b ^ sign) as u64),
                    CompareOp::Gt => bits!(a, b => (a ^ sign > b ^ sign) as u64),
                    CompareOp::Ge => bits!(a, b => (a ^ sign >= b ^ sign) as u64),
                }
            }
            Expr::Cast(ty, a) if ty.is_int() && !registers[a.index()].ty.is_float() => {
                let sign = sign_bit(registers[a.index()].ty);
                bits!(a => (a ^ sign).wrapping_sub(sign) & mask);
            }
            Expr::Unary(UnaryOp::Not, a) => bits!(a => a ^ mask),
            Expr::Bitcast(_, a) => bits!(a => a),
            Expr::Select { condition, then, otherwise } => {
                bits!(condition, then, otherwise => if condition != 0 { then } else { otherwise });
            }
            _ => return false,
        }
        true
    }
}
