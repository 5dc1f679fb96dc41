//! The range of each integer that holds in every dispatch.

use zehat_ir::*;

use crate::edit::fixed_len;

/// Both ends are included. Arithmetic saturates, and a saturated end stands for no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

/// Far past every type, and far enough from overflow to add two.
const ENDLESS: i128 = 1 << 120;

impl Interval {
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// `None` is an end that overflowed.
    fn saturated(low: Option<i128>, high: Option<i128>) -> Self {
        Self::new(
            low.map_or(-ENDLESS, |low| low.clamp(-ENDLESS, ENDLESS / 2)),
            high.map_or(ENDLESS, |high| high.clamp(-ENDLESS / 2, ENDLESS)),
        )
    }

    fn ends(self) -> [Option<i128>; 2] {
        [Some(self.low).filter(|low| *low > -ENDLESS), Some(self.high).filter(|high| *high < ENDLESS)]
    }

    pub const fn of(ty: Type) -> Self {
        let (low, high) = ty.int_range();
        Self::new(low, high)
    }

    pub fn within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn plus(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        Self::saturated(a.zip(c).map(|(a, c)| a.saturating_add(c)), b.zip(d).map(|(b, d)| b.saturating_add(d)))
    }

    pub fn times(self, other: Self) -> Self {
        // An endless end times anything but zero is endless again.
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        let corners = corners.as_flattened().iter().copied();
        Self::saturated(corners.clone().min(), corners.max())
    }

    pub fn negated(self) -> Self {
        self.times(Self::point(-1))
    }

    /// Rounded down, for a divisor that is at least one.
    pub fn over(self, divisor: Self) -> Self {
        let (least, most) = (divisor.low.max(1), divisor.high.max(1));
        let [low, high] = self.ends();
        let low = low.map(|low| if low < 0 { low.div_euclid(least) } else { low / most });
        Self::saturated(low, high.map(|high| if high < 0 { -1 } else { high / least }))
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.max(other.high))
    }
}

/// Rounds after which a variable that still grows is given up on.
const PATIENCE: usize = 3;

/// One interval for each value. Those of floats mean nothing.
pub(crate) fn of_values(kernel: &Kernel) -> Vec<Interval> {
    let mut values: Vec<_> = kernel.values.iter().map(|(_, info)| Interval::of(info.ty)).collect();
    let mut variables = vec![Interval::point(0); kernel.variables.len()];
    let tables: Vec<_> = kernel.memories.iter().map(|(_, memory)| of_table(&memory.storage)).collect();
    for round in 0.. {
        if round == 2 * PATIENCE {
            variables = kernel.variables.iter().map(|(_, info)| Interval::of(info.ty)).collect();
        }
        let mut grew = false;
        walk(&kernel.body, &mut |Statement { op, .. }| {
            let range = match *op {
                Op::Set { variable, value } => {
                    let (known, ty) = (&mut variables[variable.index()], kernel.type_of(value));
                    if !ty.is_float() && !values[value.index()].within(*known) {
                        *known = if round < PATIENCE { known.hull(values[value.index()]) } else { Interval::of(ty) };
                        grew = true;
                    }
                    return;
                }
                Op::Let { expr: Expr::Get(variable), .. } => Some(variables[variable.index()]),
                Op::Let { expr, .. } if expr.operands().any(|it| kernel.type_of(it).is_float()) => None,
                Op::Let { expr, .. } => of_expr(kernel, expr, &values),
                Op::Load { access, .. } => tables[access.memory.index()],
                Op::For { start, end, .. } => {
                    let low = values[start.index()].low;
                    Some(Interval::new(low, low.max(values[end.index()].high - 1)))
                }
                _ => None,
            };
            for result in op.results() {
                let whole = Interval::of(kernel.type_of(*result));
                values[result.index()] = range.filter(|range| range.within(whole)).unwrap_or(whole);
            }
        });
        if !grew {
            break;
        }
    }
    values
}

fn of_table(storage: &Storage) -> Option<Interval> {
    let Storage::Table { values, .. } = storage else { return None };
    values.iter().map(|value| Interval::point(value.int())).reduce(Interval::hull)
}

/// The range before any wrapping.
fn of_expr(kernel: &Kernel, expr: Expr, values: &[Interval]) -> Option<Interval> {
    let of = |value: Value| values[value.index()];
    Some(match expr {
        Expr::Constant(constant) => Interval::point(constant.int()),
        Expr::Len(memory) => Interval::point(fixed_len(&kernel.memories[memory].storage)?.into()),
        Expr::Builtin(builtin) => of_builtin(kernel.attributes, builtin),
        Expr::Cast(_, operand) => of(operand),
        Expr::Select { then, otherwise, .. } => of(then).hull(of(otherwise)),
        Expr::Unary(UnaryOp::Neg, operand) => of(operand).negated(),
        Expr::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros, operand) => {
            Interval::new(0, kernel.type_of(operand).bits().into())
        }
        Expr::Binary(op, a, b) => of_binary(op, of(a), of(b), kernel.type_of(a).bits().into())?,
        _ => return None,
    })
}

pub(super) fn of_builtin(attributes: Attributes, builtin: Builtin) -> Interval {
    let below = |size: Interval| Interval::new(0, size.high - 1);
    let free = |most: u64| Interval::new(1, most.into());
    let local =
        |axis| attributes.local.map_or(free(u32::MAX.into()), |local| Interval::point(local[axis as usize].into()));
    let sub_group = attributes.sub_group.map_or(free(64), |size| Interval::point(size.into()));
    let sub_groups = || {
        let items = Axis::ALL.into_iter().map(local).fold(Interval::point(1), Interval::times);
        Interval::new(1, (items.high + sub_group.low - 1) / sub_group.low)
    };
    match builtin {
        Builtin::GlobalSize(_) | Builtin::GroupCount(_) => free(u64::MAX),
        Builtin::GlobalId(_) | Builtin::GroupId(_) => below(free(u64::MAX)),
        Builtin::LocalSize(axis) => local(axis),
        Builtin::LocalId(axis) => below(local(axis)),
        Builtin::SubGroupSize => sub_group,
        Builtin::Lane => below(sub_group),
        Builtin::SubGroupCount => sub_groups(),
        Builtin::SubGroupId => below(sub_groups()),
    }
}

fn of_binary(op: BinaryOp, a: Interval, b: Interval, bits: i128) -> Option<Interval> {
    use BinaryOp::*;
    let natural = a.low >= 0 && b.low >= 0;
    let counts = if b.within(Interval::new(0, bits - 1)) { b } else { Interval::new(0, bits - 1) };
    let powers = Interval::new(1 << counts.low, 1 << counts.high);
    Some(match op {
        Add => a.plus(b),
        Sub => a.plus(b.negated()),
        Mul => a.times(b),
        Min => a.min(b),
        Max => a.max(b),
        Shl => a.times(powers),
        Shr => a.over(powers),
        Div if natural => a.over(b),
        Rem if natural => Interval::new(0, a.high.min(b.high - 1).max(0)),
        And => Interval::new(0, [a, b].into_iter().filter(|side| side.low >= 0).map(|side| side.high).min()?),
        Or | Xor if natural => Interval::new(0, (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1),
        MulHigh if natural => Interval::new(0, (a.high.min(b.high) - 1).max(0)),
        _ => return None,
    })
}
