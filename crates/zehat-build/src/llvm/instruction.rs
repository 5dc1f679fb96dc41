//! The instructions that do not end a block.

use super::lexer::{Parser, Token};
use super::operand::Offsets;
use super::{Local, Parsed, Ty, Typed};

#[derive(Debug)]
pub struct Instruction<'m> {
    pub result: Option<Local>,
    /// That of the result.
    pub ty: Ty,
    pub kind: Kind<'m>,
    /// The metadata that tells where it is in the source.
    pub debug: Option<u32>,
}

/// An operation that treats each lane alike, by its name in the text.
pub type Opcode<'m> = &'m str;

/// What an instruction promises.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub no_unsigned_wrap: bool,
    pub no_signed_wrap: bool,
    pub exact: bool,
    pub disjoint: bool,
}

#[derive(Debug)]
pub enum Kind<'m> {
    Binary(Opcode<'m>, Flags, [Typed<'m>; 2]),
    /// With its predicate.
    Compare(Opcode<'m>, [Typed<'m>; 2]),
    /// A cast, `fneg` or `freeze`.
    Unary(Opcode<'m>, Typed<'m>),
    Select([Typed<'m>; 3]),
    /// The bytes of a stack slot.
    Alloca(u64),
    Load(Argument<'m>),
    Store(Typed<'m>, Argument<'m>),
    Offset(Typed<'m>, Offsets<'m>),
    Extract(Typed<'m>, Vec<u64>),
    Insert([Typed<'m>; 2], Vec<u64>),
    ExtractLane([Typed<'m>; 2]),
    InsertLane([Typed<'m>; 3]),
    Shuffle([Typed<'m>; 3]),
    Call(Callee<'m>, Vec<Argument<'m>>),
    Atomic,
    /// With what is wrong.
    Unknown(String),
}

impl<'m> Kind<'m> {
    pub fn operands(&self) -> impl Iterator<Item = &Typed<'m>> {
        let operands = match self {
            Self::Binary(.., all) | Self::Compare(_, all) | Self::Insert(all, _) | Self::ExtractLane(all) => {
                all.iter().collect()
            }
            Self::Select(all) | Self::InsertLane(all) | Self::Shuffle(all) => all.iter().collect(),
            Self::Unary(_, only) | Self::Extract(only, _) | Self::Load(Argument { value: only, .. }) => vec![only],
            Self::Store(value, address) => vec![value, &address.value],
            Self::Offset(base, offsets) => offsets.scaled.iter().map(|(index, _)| index).chain([base]).collect(),
            Self::Call(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
            Self::Alloca(_) | Self::Atomic | Self::Unknown(_) => Vec::new(),
        };
        operands.into_iter()
    }
}

#[derive(Debug)]
pub enum Callee<'m> {
    Named(&'m str),
    Pointer(Typed<'m>),
    Assembly(&'m str),
}

/// A value, and if it is an address, what that is a multiple of.
#[derive(Debug)]
pub struct Argument<'m> {
    pub value: Typed<'m>,
    pub alignment: u64,
}

const FLAGS: &str =
    "nuw nsw nusw exact disjoint nneg samesign inbounds volatile fast nnan ninf nsz arcp contract afn reassoc";

impl<'m> Parser<'_, 'm> {
    pub fn flags(&mut self) -> Parsed<Flags> {
        let mut flags = Flags::default();
        while let Token::Word(word) = self.token
            && FLAGS.split(' ').any(|flag| flag == word)
        {
            self.next()?;
            flags.no_unsigned_wrap |= word == "nuw";
            flags.no_signed_wrap |= word == "nsw";
            flags.exact |= word == "exact";
            flags.disjoint |= word == "disjoint";
        }
        Ok(flags)
    }

    /// What follows `opcode`, and the type of the result.
    pub fn instruction(&mut self, opcode: &'m str) -> Parsed<(Ty, Kind<'m>)> {
        let flags = self.flags()?;
        Ok(match opcode {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => {
                let operands = self.pair()?;
                (operands[0].ty.clone(), Kind::Binary(opcode, flags, operands))
            }
            "icmp" | "fcmp" => {
                let (predicate, operands) = (self.word()?, self.pair()?);
                (operands[0].ty.with_lane(Ty::Int(1)), Kind::Compare(predicate, operands))
            }
            "fneg" | "freeze" => self.typed().map(|operand| (operand.ty.clone(), Kind::Unary(opcode, operand)))?,
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "bitcast"
            | "ptrtoint" | "ptrtoaddr" | "inttoptr" => {
                let operand = self.typed()?;
                self.expect_word("to")?;
                (self.ty()?, Kind::Unary(opcode, operand))
            }
            "select" => self.several().map(|it: [_; 3]| (it[1].ty.clone(), Kind::Select(it)))?,
            "alloca" => {
                let size = self.ty()?.size();
                self.alignment().map(|_| (Ty::Pointer, Kind::Alloca(size)))?
            }
            "load" | "store" if self.eat_word("atomic") => (Ty::Void, Kind::Atomic),
            "atomicrmw" | "cmpxchg" | "fence" => (Ty::Void, Kind::Atomic),
            "load" => (self.ty()?, Kind::Load(self.address()?)),
            "store" => (Ty::Void, Kind::Store(self.typed()?, self.address()?)),
            "getelementptr" => self.offsets().map(|(base, offsets)| (Ty::Pointer, Kind::Offset(base, offsets)))?,
            "extractvalue" => {
                let (whole, path) = (self.typed()?, self.path()?);
                let ty = path.iter().try_fold(&whole.ty, |ty, position| Some(ty.member(*position)?.1));
                (ty.ok_or("an index does not suit its type")?.clone(), Kind::Extract(whole, path))
            }
            "insertvalue" => {
                let operands: [_; 2] = self.several()?;
                (operands[0].ty.clone(), Kind::Insert(operands, self.path()?))
            }
            "extractelement" => self.several().map(|it: [_; 2]| (it[0].ty.lane().clone(), Kind::ExtractLane(it)))?,
            "insertelement" => self.several().map(|it: [_; 3]| (it[0].ty.clone(), Kind::InsertLane(it)))?,
            "shufflevector" => {
                self.several().map(|it: [_; 3]| (it[2].ty.with_lane(it[0].ty.lane().clone()), Kind::Shuffle(it)))?
            }
            "tail" | "musttail" | "notail" => self.expect_word("call").and_then(|()| self.call())?,
            "call" | "invoke" => self.call()?,
            _ => return Err(format!("the instruction `{opcode:.80}` is not known")),
        })
    }

    /// Two operands, whose type is given once.
    fn pair(&mut self) -> Parsed<[Typed<'m>; 2]> {
        let first = self.typed()?;
        self.expect(',')?;
        self.operand(first.ty.clone()).map(|second| [first, second])
    }

    fn several<const N: usize>(&mut self) -> Parsed<[Typed<'m>; N]> {
        let mut operands = vec![self.typed()?];
        while operands.len() < N {
            self.expect(',')?;
            operands.push(self.typed()?);
        }
        Ok(operands.try_into().expect("there are that many"))
    }

    fn path(&mut self) -> Parsed<Vec<u64>> {
        let mut path = Vec::new();
        while matches!(self.second(), Token::Word(_)) && self.eat(',') {
            path.push(self.number()?);
        }
        Ok(path)
    }

    fn alignment(&mut self) -> Parsed<u64> {
        self.expect(',')?;
        self.expect_word("align")?;
        self.number()
    }

    fn address(&mut self) -> Parsed<Argument<'m>> {
        self.expect(',')?;
        Ok(Argument { value: self.typed()?, alignment: self.alignment()? })
    }

    pub fn skip_to_type(&mut self) -> Parsed<()> {
        while !self.is_at_type() {
            self.attribute()?;
        }
        Ok(())
    }

    fn call(&mut self) -> Parsed<(Ty, Kind<'m>)> {
        self.skip_to_type()?;
        let ty = self.ty()?;
        // The parameters of a function that takes any number.
        if self.eat('(') {
            while self.next()? != Token::Mark(')') {}
        }
        let callee = match self.token {
            Token::Global(name) => self.next().map(|_| Callee::Named(name))?,
            Token::Word("asm") => loop {
                if let Token::Text(template) = self.next()? {
                    self.expect(',')?;
                    break self.next().map(|_| Callee::Assembly(template))?;
                }
            },
            _ => Callee::Pointer(self.operand(Ty::Pointer)?),
        };
        self.expect('(')?;
        // These take metadata, and compute nothing.
        if matches!(callee, Callee::Named(name) if name.starts_with("llvm.experimental.noalias") || name.starts_with("llvm.dbg"))
        {
            return Ok((ty, Kind::Call(callee, Vec::new())));
        }
        Ok((ty, Kind::Call(callee, self.list(')', Self::argument)?)))
    }

    fn argument(&mut self) -> Parsed<Argument<'m>> {
        let (ty, mut alignment) = (self.ty()?, 1);
        while self.is_at_attribute() {
            if self.token == Token::Word("byval") {
                return Err("a struct that is passed as in C is not known".to_owned());
            }
            alignment = self.attribute()?.unwrap_or(alignment);
        }
        Ok(Argument { value: self.operand(ty)?, alignment })
    }
}
