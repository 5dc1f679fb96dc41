//! The integer operations that are not polynomials: each is computed by the host, or is an atom with facts.

use zehat_ir::*;

use super::forms::{Forms, always};
use super::host::When;
use super::poly::Poly;
use super::solver::{Case, Claim};

impl Forms<'_> {
    /// The exact form of the result. `None` if it gave the result an atom, or has nothing to say.
    pub fn nonlinear(&mut self, result: Value, op: BinaryOp, a: Value, b: Value) -> Option<Claim> {
        use BinaryOp::*;
        let ty = self.kernel.type_of(result);
        let mask = self.definitions.constant(b).map(|mask| u128::from(mask.bits()));
        let is_low_bits = |mask: u128| (mask + 1).is_power_of_two();
        match (op, mask) {
            (Min | Max, _) => self.extreme(result, op == Max, a, b),
            (Div | Rem, _) => {
                let divisor = self.exact(b);
                self.divide(result, a, divisor, op == Rem)
            }
            (Shr, Some(_)) => self.divide(result, a, always(self.power(b)?), false),
            (And, Some(mask)) if is_low_bits(mask) => self.divide(result, a, always((mask as i128 + 1).into()), true),
            (And | Or | Xor | Shr, _) if !ty.is_signed() => {
                let [a, b] = [a, b].map(|operand| self.exact(operand));
                let (own, both) = (self.opaque(result), self.combine(&a, &b, Poly::plus));
                match op {
                    And => [a.clone(), b].iter().for_each(|side| self.relate(&own, &side.poly, side.when)),
                    Shr => self.relate(&own, &a.poly, a.when),
                    _ => both.iter().for_each(|both| self.relate(&own, &both.poly, both.when)),
                }
                if let Some(cleared) = mask.map(|mask| mask ^ u128::from(ty.mask())).filter(|_| op == And) {
                    self.relate(&a.poly.offset(-(cleared as i128)), &own, a.when);
                }
                None
            }
            _ => None,
        }
    }

    fn extreme(&mut self, result: Value, greatest: bool, a: Value, b: Value) -> Option<Claim> {
        let sides = [a, b].map(|operand| self.exact(operand));
        let flip = |poly: &Poly| if greatest { poly.negated() } else { poly.clone() };
        if sides.iter().all(|side| side.poly.is_host()) {
            let poly = flip(&self.solver.least(&flip(&sides[0].poly), &flip(&sides[1].poly)));
            return Some(Claim { poly, when: self.solver.host.and(sides[0].when, sides[1].when) });
        }
        let own = self.opaque(result);
        // The limit usually comes second, and is what a proof needs.
        sides.iter().rev().for_each(|side| self.relate(&flip(&own), &flip(&side.poly), side.when));
        self.solver.define_cases(&own, sides.map(|value| Case { value, facts: Vec::new() }));
        None
    }

    /// The result is the quotient or the remainder, if neither operand is negative.
    fn divide(&mut self, result: Value, a: Value, divisor: Claim, remainder: bool) -> Option<Claim> {
        let dividend = self.exact(a);
        let signed = self.kernel.type_of(a).is_signed();
        let natural = if signed { self.solver.prove(Some(dividend.poly.clone())) } else { When::ALWAYS };
        let on_host = dividend.poly.is_host() && divisor.poly.is_host();
        // A check has already excluded zero.
        let positive = if signed || on_host { self.solver.prove(Some(divisor.poly.offset(-1))) } else { When::ALWAYS };
        let of_divisor = self.solver.host.and(divisor.when, positive);
        let when = self.solver.host.all([of_divisor, dividend.when, natural]);
        if on_host {
            let quotient = self.solver.quotient(&dividend.poly, &divisor.poly);
            let poly = if remainder { dividend.poly.minus(&quotient.times(&divisor.poly)?)? } else { quotient };
            return Some(Claim { poly, when });
        }
        if signed {
            // The pair means nothing unless the condition holds, so the result needs an atom of its own.
            let pair = self.pair(a, &dividend, &divisor, [when, when])?;
            let own = self.opaque(result);
            let part = &pair[usize::from(remainder)];
            self.relate(part, &own, when);
            self.relate(&own, part, when);
            return None;
        }
        let pair = self.pair(a, &dividend, &divisor, [of_divisor, when])?;
        Some(Claim { poly: pair[usize::from(remainder)].clone(), when: divisor.when })
    }

    /// Atoms for a quotient and a remainder. The first condition is for what needs only the divisor.
    fn pair(
        &mut self,
        a: Value,
        dividend: &Claim,
        divisor: &Claim,
        [of_divisor, when]: [When; 2],
    ) -> Option<[Poly; 2]> {
        let key = (a, divisor.poly.clone());
        if let Some(known) = self.divisions.get(&key) {
            return Some(known.clone());
        }
        let (mut range, divisors) = (self.range(a), self.solver.range(&divisor.poly));
        (range.low, range.high) = (range.low.max(0), range.high.max(0));
        let quotient = self.solver.unknown(range.over(divisors));
        (range.low, range.high) = (0, range.high.min(divisors.high - 1).max(0));
        let rest = self.solver.unknown(range);
        let left = dividend.poly.minus(&quotient.times(&divisor.poly)?)?;
        let (zero, most) = (Poly::default(), divisor.poly.offset(-1));
        self.relate(&zero, &left, when);
        self.relate(&left, &most, when);
        self.relate(&rest, &most, of_divisor);
        self.relate(&rest, &left, when);
        self.relate(&left, &rest, when);
        if divisor.poly.as_constant().is_none() {
            self.relate(&quotient, &dividend.poly, when);
        }
        self.division_order.push(key.clone());
        Some(self.divisions.entry(key).or_insert([quotient, rest]).clone())
    }
}
