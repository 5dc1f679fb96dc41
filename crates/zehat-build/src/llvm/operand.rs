//! Operands, and the bytes of constants.

use super::lexer::{Parser, Token, unescape};
use super::{Parsed, Ty};

/// The largest constant, which is what a table of the widest scalars can hold.
const MOST_BYTES: u64 = 8 * zehat_ir::limits::ARRAY_LEN as u64;

/// The number of a parameter, or of an instruction's result.
pub type Local = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'m> {
    Local(Local),
    /// Those of a scalar.
    Bits(u128),
    /// Also what is undefined.
    Zero,
    /// The address of a global, plus some bytes.
    Address(&'m str, i64),
    /// A cast or an operator, on constants among which is an address.
    Computed(&'m str, Vec<Typed<'m>>),
    Members(Vec<Typed<'m>>),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Typed<'m> {
    pub ty: Ty,
    pub value: Operand<'m>,
}

impl Typed<'_> {
    /// The value of a constant integer, taken as signed.
    pub fn signed(&self) -> Option<i128> {
        let unused = 128 - self.ty.bits().clamp(1, 128);
        match (&self.value, &self.ty) {
            (Operand::Bits(bits), Ty::Int(_)) => Some((bits << unused) as i128 >> unused),
            (Operand::Zero, Ty::Int(_)) => Some(0),
            _ => None,
        }
    }
}

/// A constant as it lies in memory.
#[derive(Default)]
pub struct Image<'m> {
    pub bytes: Vec<u8>,
    /// Where each pointer is, and what it points to. Its bytes hold the offset into that.
    pub pointers: Vec<(u64, &'m str)>,
}

impl<'m> Image<'m> {
    pub fn of(constant: &Typed<'m>) -> Parsed<Self> {
        if constant.ty.size() > MOST_BYTES {
            return Err(format!("a constant has over {MOST_BYTES} bytes"));
        }
        let mut image = Self { bytes: vec![0; constant.ty.size() as usize], pointers: Vec::new() };
        image.put(0, constant).map(|()| image)
    }

    fn put(&mut self, offset: u64, Typed { ty, value }: &Typed<'m>) -> Parsed<()> {
        let bytes = match value {
            Operand::Zero => Vec::new(),
            Operand::Bits(bits) => bits.to_le_bytes().to_vec(),
            Operand::Bytes(bytes) => bytes.clone(),
            Operand::Address(name, beyond) => {
                self.pointers.push((offset, name));
                beyond.to_le_bytes().to_vec()
            }
            Operand::Members(members) if ty.lane() != &Ty::Int(1) => {
                return ty.members().zip(members).try_for_each(|((at, _), member)| self.put(offset + at, member));
            }
            _ => return Err("a global is not a plain constant".to_owned()),
        };
        let room = &mut self.bytes[offset as usize..][..ty.size() as usize];
        room.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
        Ok(())
    }

    /// The little-endian number of `len` bytes at `offset`.
    pub fn number(&self, offset: u64, len: usize) -> Option<u64> {
        let bytes = self.bytes.get(usize::try_from(offset).ok()?..)?.get(..len)?;
        Some(bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)))
    }
}

/// An address, as bytes from its base: a constant, and indices that are each multiplied by a size.
#[derive(Clone, Debug, Default)]
pub struct Offsets<'m> {
    pub constant: i64,
    pub scaled: Vec<(Typed<'m>, u64)>,
}

const CONSTANT_WORDS: &str =
    "true false null undef poison zeroinitializer splat c getelementptr inttoptr ptrtoint trunc add sub xor nan snan";

impl<'m> Parser<'_, 'm> {
    pub fn typed(&mut self) -> Parsed<Typed<'m>> {
        let ty = self.ty()?;
        self.operand(ty)
    }

    pub fn is_at_attribute(&self) -> bool {
        match self.token {
            Token::Word(word) => {
                word.starts_with(|first: char| first.is_ascii_alphabetic())
                    && !word.starts_with("f0x")
                    && !CONSTANT_WORDS.split(' ').any(|it| it == word)
            }
            _ => false,
        }
    }

    pub fn operand(&mut self, ty: Ty) -> Parsed<Typed<'m>> {
        let value = self.nested(|this| this.value(&ty))?;
        let suits = match &value {
            Operand::Address(..) => matches!(ty, Ty::Pointer | Ty::Int(64)),
            Operand::Bits(_) => matches!(ty, Ty::Int(_) | Ty::F32 | Ty::F64 | Ty::Pointer),
            Operand::Bytes(bytes) => ty == Ty::Array(bytes.len() as u64, Ty::Int(8).into()),
            Operand::Members(members) => ty.members().map(|(_, ty)| ty).eq(members.iter().map(|member| &member.ty)),
            Operand::Local(_) | Operand::Zero | Operand::Computed(..) => true,
        };
        if suits { Ok(Typed { ty, value }) } else { Err("a constant does not suit its type".to_owned()) }
    }

    fn value(&mut self, ty: &Ty) -> Parsed<Operand<'m>> {
        Ok(match self.next()? {
            Token::Local(name) => Operand::Local(self.local(name)),
            Token::Global(name) => Operand::Address(name, 0),
            Token::Mark('[') => Operand::Members(self.list(']', Self::typed)?),
            Token::Mark('{') => Operand::Members(self.list('}', Self::typed)?),
            Token::Mark('<') if self.eat('{') => {
                let members = self.list('}', Self::typed)?;
                self.expect('>').map(|()| Operand::Members(members))?
            }
            Token::Mark('<') => Operand::Members(self.list('>', Self::typed)?),
            Token::Word("true") => Operand::Bits(1),
            Token::Word("false" | "null" | "undef" | "poison" | "zeroinitializer") => Operand::Zero,
            Token::Word("c") => match self.next()? {
                Token::Text(text) => Operand::Bytes(unescape(text)),
                _ => return self.unexpected(),
            },
            Token::Word("splat") if matches!(ty, Ty::Vector(..)) => {
                self.expect('(')?;
                let lane = self.typed()?;
                self.expect(')').map(|()| Operand::Members(ty.members().map(|_| lane.clone()).collect()))?
            }
            Token::Word(word @ ("inttoptr" | "ptrtoint" | "getelementptr" | "trunc" | "add" | "sub" | "xor")) => {
                self.expression(word, ty)?
            }
            Token::Word(word) => {
                Operand::Bits(number(word, ty).ok_or_else(|| format!("the constant `{word:.80}` is not known"))?)
            }
            _ => return Err("an operand is missing".to_owned()),
        })
    }

    fn expression(&mut self, opcode: &'m str, ty: &Ty) -> Parsed<Operand<'m>> {
        self.flags()?;
        self.expect('(')?;
        let (base, beyond) = match opcode {
            "getelementptr" => self.offsets()?,
            "add" | "sub" | "xor" => return Ok(Operand::Computed(opcode, self.list(')', Self::typed)?)),
            _ => {
                let base = self.typed()?;
                self.expect_word("to")?;
                self.ty().map(|_| (base, Offsets::default()))?
            }
        };
        self.expect(')')?;
        let moved = |bits: u64| Operand::Bits(bits.wrapping_add_signed(beyond.constant).into());
        Ok(match base.value {
            _ if !beyond.scaled.is_empty() => return Err("a constant has an index that is not a number".to_owned()),
            Operand::Address(name, offset) if ty.bits() == 64 => {
                Operand::Address(name, offset.wrapping_add(beyond.constant))
            }
            Operand::Bits(bits) if ty.bits() == 64 => moved(bits as u64),
            Operand::Zero => moved(0),
            _ => Operand::Computed(opcode, vec![base]),
        })
    }

    /// The operands of a `getelementptr`.
    pub fn offsets(&mut self) -> Parsed<(Typed<'m>, Offsets<'m>)> {
        let mut ty = Ty::Array(0, self.ty()?.into());
        self.expect(',')?;
        let (base, mut offsets) = (self.typed()?, Offsets::default());
        while !matches!(self.second(), Token::Metadata(_)) && self.eat(',') {
            let index = self.typed()?;
            let (bytes, inner) = match (&ty, index.signed()) {
                (Ty::Array(_, item) | Ty::Vector(_, item), Some(at)) => {
                    ((at as i64).wrapping_mul(item.size() as i64), (**item).clone())
                }
                (Ty::Array(_, item) | Ty::Vector(_, item), None) if matches!(index.ty, Ty::Int(..=64)) => {
                    offsets.scaled.push((index, item.size()));
                    (0, (**item).clone())
                }
                (_, at) => match at.and_then(|at| ty.member(at as u64)) {
                    Some((offset, field)) => (offset as i64, field.clone()),
                    None => return Err("an index does not suit its type".to_owned()),
                },
            };
            (offsets.constant, ty) = (offsets.constant.wrapping_add(bytes), inner);
        }
        if base.ty == Ty::Pointer { Ok((base, offsets)) } else { Err("a vector of addresses is not known".to_owned()) }
    }
}

fn number(word: &str, ty: &Ty) -> Option<u128> {
    let hex = |prefix| word.strip_prefix(prefix).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let decimal = word.replace("qnan", "nan");
    Some(match (ty, hex("f0x"), hex("0x")) {
        (Ty::Int(bits), ..) => word.parse::<i128>().ok()? as u128 & (u128::MAX >> (128 - bits)),
        (Ty::F32 | Ty::F64, Some(bits), _) | (Ty::F64, _, Some(bits)) => bits.into(),
        // It is written as an `f64`. A conversion need not keep the bits of a NaN.
        (Ty::F32, _, Some(bits)) if f64::from_bits(bits).is_nan() => {
            (bits >> 63 << 31 | 0x7f80_0000 | bits >> 29 & 0x7f_ffff).into()
        }
        (Ty::F32, _, Some(bits)) => (f64::from_bits(bits) as f32).to_bits().into(),
        (Ty::F32, ..) => decimal.parse::<f32>().ok()?.to_bits().into(),
        (Ty::F64, ..) => decimal.parse::<f64>().ok()?.to_bits().into(),
        _ => return None,
    })
}
