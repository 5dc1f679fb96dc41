//! Operands, and the instructions that do not end a block.

use zehat_ir::{Constant, Type, limits};

use super::facts::{CallSite, Key, Object};
use super::integer::{Integer, scalar_types};
use super::join::{Part, select_pointer};
use super::lanes::{self, float_type, lanes};
use super::linear::Linear;
use super::objects::Place;
use super::term::container;
use super::{Cause, Flow, Frame, Term, Translator, Val};
use crate::llvm::{Argument, Flags, Instruction, Kind, Operand, Ty, Typed};

/// LLVM keeps anything larger in memory.
const LARGEST_VALUE: u64 = 4096;

/// Each integer, float or pointer in a value, with its offset.
fn scalars(ty: &Ty) -> Vec<(u64, &Ty)> {
    match ty {
        Ty::Int(_) | Ty::F32 | Ty::F64 | Ty::Pointer => vec![(0, ty)],
        _ => {
            ty.members().flat_map(|(start, ty)| scalars(ty).into_iter().map(move |(at, ty)| (start + at, ty))).collect()
        }
    }
}

/// The offset, the bytes and the type of each term of a value in memory.
fn stored(ty: &Ty) -> Vec<(u64, u32, Type)> {
    let terms = scalars(ty).into_iter().flat_map(|(offset, scalar)| {
        let (bytes, types) =
            (scalar.bits().div_ceil(8), float_type(scalar).map_or_else(|| scalar_types(scalar.bits()), |ty| vec![ty]));
        (0..).zip(types).map(move |(at, ty)| (offset + u64::from(8 * at), (bytes - 8 * at).min(8), ty))
    });
    terms.collect()
}

impl<'e, 'm> Translator<'e, 'm> {
    pub(super) fn parts(&self, ty: &Ty) -> Flow<Vec<Part>> {
        if ty.size() > LARGEST_VALUE {
            return self.unknown("a value this large");
        }
        let parts = |(_, scalar): (u64, &Ty)| {
            let is_pointer = *scalar == Ty::Pointer;
            stored(scalar).into_iter().map(move |(.., ty)| Part { ty, is_pointer })
        };
        Ok(scalars(ty).into_iter().flat_map(parts).collect())
    }

    pub(super) fn value(&mut self, frame: &Frame<'e, 'm>, Typed { ty, value }: &Typed<'m>) -> Flow<Val<'e>> {
        let e = self.e;
        Ok(match value {
            Operand::Local(local) if frame.values[*local].is_some() => frame.values[*local].clone().unwrap_or_default(),
            // Only a path that is never taken can use a value whose definition was not reached.
            Operand::Local(_) | Operand::Zero => self.parts(ty)?.iter().map(|part| e.int(part.ty, 0)).collect(),
            Operand::Bits(bits) => match float_type(ty) {
                Some(ty) => vec![e.constant(Constant::from_bits(ty, *bits as u64))],
                None => Integer::constant(e, ty.bits(), *bits).terms(),
            },
            Operand::Address(name, offset) => {
                let object = self.global(name)?;
                vec![self.address(object, *offset)?]
            }
            Operand::Computed(opcode, operands) => {
                let computed = match &self.values(frame, operands)?[..] {
                    [only] => lanes::unary(opcode, &operands[0].ty, ty, only).map(Ok),
                    [a, b] => lanes::binary(opcode, Flags::default(), ty, a, b),
                    _ => None,
                };
                computed.unwrap_or_else(|| self.unknown(&format!("a constant `{opcode}` of this form")))?
            }
            Operand::Members(members) => self.values(frame, members)?.concat(),
            Operand::Bytes(bytes) => bytes.iter().map(|byte| e.int(Type::U8, (*byte).into())).collect(),
        })
    }

    fn values(&mut self, frame: &Frame<'e, 'm>, operands: &[Typed<'m>]) -> Flow<Vec<Val<'e>>> {
        operands.iter().map(|operand| self.value(frame, operand)).collect()
    }

    pub(super) fn scalar(&mut self, frame: &Frame<'e, 'm>, operand: &Typed<'m>) -> Flow<Term<'e>> {
        if let [term] = self.value(frame, operand)?[..] { Ok(term) } else { self.unknown("an operand of this type") }
    }

    pub(super) fn integer(&mut self, frame: &Frame<'e, 'm>, operand: &Typed<'m>) -> Flow<Integer<'e>> {
        let Ty::Int(bits) = operand.ty else { return self.unknown("an operand of this type") };
        self.value(frame, operand).map(|terms| Integer::of(&terms, bits))
    }

    pub(super) fn instruction(
        &mut self,
        frame: &mut Frame<'e, 'm>,
        instruction: &Instruction<'m>,
        site: CallSite,
    ) -> Flow<()> {
        self.go_to(instruction.debug);
        self.steps += 1;
        if self.steps.max(self.e.builder().kernel().values.len()) > limits::STATEMENTS {
            return self.refuse(Cause::Size);
        }
        let value = self.result(frame, instruction, site)?;
        instruction.result.into_iter().for_each(|result| frame.values[result] = Some(value.clone()));
        Ok(())
    }

    fn result(&mut self, frame: &Frame<'e, 'm>, instruction: &Instruction<'m>, site: CallSite) -> Flow<Val<'e>> {
        let (e, ty) = (self.e, &instruction.ty);
        let unsuited = |this: &Self, opcode: &str| this.unknown(&format!("`{opcode}` of this type"));
        Ok(match &instruction.kind {
            Kind::Binary(opcode, flags, operands) => {
                let values = self.values(frame, operands)?;
                let is_address = |operand: &Typed<'m>| {
                    let Operand::Local(local) = operand.value else { return false };
                    let definition = frame.function.definition(local).map(|it| &it.kind);
                    matches!(definition, Some(Kind::Unary("ptrtoint" | "ptrtoaddr", _)))
                };
                if *opcode == "sub" && operands.iter().all(is_address) {
                    self.require_related([&values[0], &values[1]])?;
                }
                let results = lanes(ty, &values[0]).zip(lanes(ty, &values[1]));
                let results = results.map(|(a, b)| lanes::binary(opcode, *flags, ty.lane(), a, b));
                results.map(|it| it.unwrap_or_else(|| unsuited(self, opcode))).collect::<Flow<Vec<_>>>()?.concat()
            }
            Kind::Compare(predicate, operands) => {
                let (values, ty) = (self.values(frame, operands)?, &operands[0].ty);
                if *ty.lane() == Ty::Pointer {
                    self.require_related([&values[0], &values[1]])?;
                }
                let results = lanes(ty, &values[0]).zip(lanes(ty, &values[1]));
                let results = results.map(|(a, b)| lanes::compare(predicate, ty.lane(), a, b));
                results.collect::<Option<_>>().map_or_else(|| unsuited(self, predicate), Ok)?
            }
            Kind::Unary("freeze", operand) => self.value(frame, operand)?,
            Kind::Unary("bitcast", operand) => lanes::bitcast(&operand.ty, ty, &self.value(frame, operand)?),
            Kind::Unary(opcode, operand) => {
                let value = self.value(frame, operand)?;
                let results =
                    lanes(&operand.ty, &value).map(|it| lanes::unary(opcode, operand.ty.lane(), ty.lane(), it));
                results.collect::<Option<Vec<_>>>().map_or_else(|| unsuited(self, opcode), |it| Ok(it.concat()))?
            }
            Kind::Select(operands) => {
                let (values, parts) = (self.values(frame, operands)?, self.parts(ty)?);
                let choose = |(at, part): (usize, &Part)| {
                    let (condition, then, otherwise) =
                        (values[0][at * values[0].len() / parts.len()], values[1][at], values[2][at]);
                    if part.is_pointer {
                        select_pointer(condition, then, otherwise)
                    } else {
                        condition.select(then, otherwise)
                    }
                };
                parts.iter().enumerate().map(choose).collect()
            }
            Kind::Alloca(bytes) => {
                let key = Key::Slot(frame.function.name, instruction.result.unwrap_or(usize::MAX));
                let slot = self.facts.object(key, || Object::Slot(*bytes));
                vec![self.address(slot, 0)?]
            }
            Kind::Load(address) => self.load(frame, ty, address)?,
            Kind::Store(value, address) => self.store(frame, value, address)?,
            Kind::Offset(base, offsets) => {
                let base = self.scalar(frame, base)?;
                let (mut address, mut others) = (Linear::of(base).offset(offsets.constant.into()), base);
                for (index, size) in &offsets.scaled {
                    let index = self.integer(frame, index)?.resized(64, true).low;
                    let scaled = Linear::of(index).scaled((*size).into());
                    address = address.plus(&scaled.unwrap_or_else(|| Linear::whole(index).times((*size).into())));
                    others = others.also_from(index.origins);
                }
                // An address can be rebuilt as an offset from null.
                let is_rebuilt = self.members(base.origins).is_empty();
                vec![address.term(e).from(if is_rebuilt { others } else { base }.origins)]
            }
            Kind::Extract(whole, path) => self.value(frame, whole)?[self.span(&whole.ty, path)?].to_vec(),
            Kind::Insert([whole, part], path) => {
                let (mut whole, part) = (self.value(frame, whole)?, self.value(frame, part)?);
                whole.splice(self.span(ty, path)?, part);
                whole
            }
            Kind::ExtractLane([vector, index]) => {
                let (terms, index) = (self.value(frame, vector)?, self.scalar(frame, index)?);
                let chosen =
                    (0..).zip(lanes(&vector.ty, &terms).map(<[_]>::to_vec)).reduce(|(_, earlier), (at, lane)| {
                        (
                            at,
                            lane.iter()
                                .zip(earlier)
                                .map(|(term, earlier)| index.equals(at).select(*term, earlier))
                                .collect(),
                        )
                    });
                chosen.map(|(_, lane)| lane).unwrap_or_default()
            }
            Kind::InsertLane(operands) => {
                let (values, index) = (self.values(frame, operands)?, self.scalar(frame, &operands[2])?);
                let put = |(at, lane): (i128, &[Term<'e>])| {
                    Vec::from_iter(values[1].iter().zip(lane).map(|(new, old)| index.equals(at).select(*new, *old)))
                };
                (0..).zip(lanes(ty, &values[0])).flat_map(put).collect()
            }
            Kind::Shuffle(operands) => {
                let values = self.values(frame, operands)?;
                let all = Vec::from_iter(lanes(ty, &values[0]).chain(lanes(ty, &values[1])));
                let chosen = values[2].iter().map(|at| all.get(at.bits()? as usize).copied());
                chosen
                    .collect::<Option<Vec<_>>>()
                    .map_or_else(|| unsuited(self, "shufflevector"), |it| Ok(it.concat()))?
            }
            Kind::Call(callee, arguments) => self.call(frame, callee, arguments, ty, site)?,
            Kind::Atomic => self.refuse(Cause::Atomic)?,
            Kind::Unknown(complaint) => self.refuse(Cause::Unknown(complaint.clone()))?,
        })
    }

    /// Which terms of a value are its member at the end of the path.
    fn span(&self, mut ty: &Ty, path: &[u64]) -> Flow<std::ops::Range<usize>> {
        let mut start = 0;
        for &position in path {
            for (_, before) in ty.members().take(position as usize) {
                start += self.parts(before)?.len();
            }
            ty = ty.member(position).map_or_else(|| self.unknown("a member past the last"), |(_, ty)| Ok(ty))?;
        }
        Ok(start..start + self.parts(ty)?.len())
    }

    /// Gives `action` the place, the bytes and the type of each term of a value in memory, and collects what it gives.
    fn access(
        &mut self,
        frame: &Frame<'e, 'm>,
        ty: &Ty,
        address: &Argument<'m>,
        mut action: impl FnMut(&mut Self, usize, &Place, u32, Type) -> Flow<Option<Term<'e>>>,
    ) -> Flow<Val<'e>> {
        self.parts(ty)?;
        if matches!(ty, Ty::Vector(_, lane) if u64::from(lane.bits()) != 8 * lane.size()) {
            return self.unknown("a vector of bits in memory");
        }
        let pointer = self.scalar(frame, &address.value)?;
        self.at(pointer, address.alignment, &mut |this, place| {
            let mut results = Vec::new();
            for (position, (offset, len, ty)) in stored(ty).into_iter().enumerate() {
                let place = place.beyond(&i128::from(offset).into());
                let granule = if place.offset.stride() == 0 { 8 } else { place.offset.alignment() as u32 };
                let is_whole = ty.is_float() && granule >= len;
                this.note_use(&place, if is_whole { ty } else { container(8 << len.min(granule).ilog2()) });
                results.extend(action(this, position, &place, len, ty)?);
            }
            Ok(results)
        })
    }

    fn load(&mut self, frame: &Frame<'e, 'm>, ty: &Ty, address: &Argument<'m>) -> Flow<Val<'e>> {
        let mut terms = self.access(frame, ty, address, |this, _, place, len, ty| {
            let bits = this.read(place, len)?;
            Ok(Some(match ty {
                Type::Bool => (bits & 1).differs(0),
                Type::F32 | Type::F64 => bits.bitcast(ty).from(Default::default()),
                _ => bits.cast(ty),
            }))
        })?;
        if let Ty::Int(bits @ 2..) = *ty {
            terms = Integer::of(&terms, bits.next_multiple_of(8)).resized(bits, false).terms();
        }
        Ok(terms)
    }

    fn store(&mut self, frame: &Frame<'e, 'm>, value: &Typed<'m>, address: &Argument<'m>) -> Flow<Val<'e>> {
        let terms = self.value(frame, value)?;
        self.access(frame, &value.ty, address, |this, position, place, len, _| {
            this.write(place, len, Integer::of(&terms[position..=position], 64).low).map(|()| None)
        })
    }
}
