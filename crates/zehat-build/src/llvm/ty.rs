//! LLVM's types, and their layout on a 64-bit target.

use std::rc::Rc;

use super::Parsed;
use super::lexer::{Parser, Token};

/// No kernel has room for a larger type, and below this no size overflows.
const MOST_BYTES: u64 = 1 << 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Void,
    /// Of 1 to 128 bits.
    Int(u32),
    F32,
    F64,
    Pointer,
    /// Of up to 256 scalars.
    Vector(u64, Rc<Ty>),
    Array(u64, Rc<Ty>),
    Struct(Rc<Fields>),
}

#[derive(Debug, PartialEq)]
pub struct Fields {
    /// Each with its offset.
    pub fields: Vec<(u64, Ty)>,
    size: u64,
    alignment: u64,
}

impl Ty {
    fn structure(types: Vec<Self>, is_packed: bool) -> Self {
        let (mut end, mut alignment) = (0_u64, 1);
        let place = |ty: Self| {
            let own = if is_packed { 1 } else { ty.alignment() };
            let offset = end.next_multiple_of(own);
            (end, alignment) = (offset + ty.size(), alignment.max(own));
            (offset, ty)
        };
        let fields = types.into_iter().map(place).collect();
        Self::Struct(Rc::new(Fields { fields, size: end.next_multiple_of(alignment), alignment }))
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn lane(&self) -> &Self {
        if let Self::Vector(_, lane) = self { lane } else { self }
    }

    /// The same number of lanes, of another type.
    pub fn with_lane(&self, lane: Self) -> Self {
        if let Self::Vector(count, _) = self { Self::Vector(*count, Rc::new(lane)) } else { lane }
    }

    /// Those of a scalar or a vector.
    pub fn bits(&self) -> u32 {
        match self {
            Self::Int(bits) => *bits,
            Self::F32 => 32,
            Self::F64 | Self::Pointer => 64,
            Self::Vector(count, lane) => *count as u32 * lane.bits(),
            Self::Void | Self::Array(..) | Self::Struct(_) => 0,
        }
    }

    /// The distance between two in an array.
    pub fn size(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Array(count, item) => count.saturating_mul(item.size()),
            Self::Struct(it) => it.size,
            _ => u64::from(self.bits().div_ceil(8)).next_multiple_of(self.alignment()),
        }
    }

    fn alignment(&self) -> u64 {
        match self {
            Self::Array(_, item) => item.alignment(),
            Self::Struct(it) => it.alignment,
            _ => u64::from(self.bits().div_ceil(8)).next_power_of_two(),
        }
    }

    /// The offset and the type of a field, an element or a lane.
    pub fn member(&self, position: u64) -> Option<(u64, &Self)> {
        match self {
            Self::Vector(count, item) | Self::Array(count, item) if position < *count => {
                Some((position * item.size(), item))
            }
            Self::Struct(it) => it.fields.get(usize::try_from(position).ok()?).map(|(offset, ty)| (*offset, ty)),
            _ => None,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (u64, &Self)> {
        (0..).map_while(|position| self.member(position))
    }
}

impl Parser<'_, '_> {
    pub fn is_at_type(&self) -> bool {
        match self.token {
            Token::Word(word) => {
                matches!(word, "void" | "float" | "double" | "ptr" | "half" | "bfloat" | "fp128" | "x86_fp80")
                    || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
            }
            Token::Mark('<' | '[' | '{') | Token::Local(_) => true,
            _ => false,
        }
    }

    pub fn ty(&mut self) -> Parsed<Ty> {
        let ty = self.nested(Self::any_type)?;
        if ty.size() > MOST_BYTES { Err(format!("a type has over {MOST_BYTES} bytes")) } else { Ok(ty) }
    }

    fn any_type(&mut self) -> Parsed<Ty> {
        Ok(match self.next()? {
            Token::Word("void") => Ty::Void,
            Token::Word("float") => Ty::F32,
            Token::Word("double") => Ty::F64,
            Token::Word("ptr") => Ty::Pointer,
            Token::Word(word) => match word.strip_prefix('i').map(str::parse) {
                Some(Ok(bits @ 1..=128)) => Ty::Int(bits),
                _ => return Err(format!("kernels have no type `{word:.80}`")),
            },
            Token::Local(name) => {
                let text = self.module.types.get(name).ok_or_else(|| format!("`%{name:.80}` is not a type"))?;
                self.elsewhere(text, |this| {
                    this.expect('=')?;
                    this.expect_word("type")?;
                    this.ty()
                })?
            }
            Token::Mark('{') => Ty::structure(self.list('}', Self::ty)?, false),
            Token::Mark('<') if self.eat('{') => {
                let fields = self.list('}', Self::ty)?;
                self.expect('>')?;
                Ty::structure(fields, true)
            }
            Token::Mark('[') => self.repeated(']').map(|(count, item)| Ty::Array(count, item))?,
            Token::Mark('<') => match self.repeated('>')? {
                (count @ 1..=256, lane) if matches!(*lane, Ty::Int(_) | Ty::F32 | Ty::F64 | Ty::Pointer) => {
                    Ty::Vector(count, lane)
                }
                _ => return Err("a vector has 1 to 256 scalars".to_owned()),
            },
            _ => return Err("a type is missing".to_owned()),
        })
    }

    fn repeated(&mut self, close: char) -> Parsed<(u64, Rc<Ty>)> {
        let count = self.number()?;
        self.expect_word("x")?;
        let item = self.ty()?;
        self.expect(close)?;
        Ok((if item.size() == 0 { 0 } else { count }, Rc::new(item)))
    }
}
