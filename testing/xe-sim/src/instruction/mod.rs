//! Instructions, decoded from the text that IGA makes of them.

mod iga;
mod operand;
mod parse;

use std::sync::OnceLock;

pub(crate) use self::operand::{Layout, Operand, Place, Region, Type, file};
use crate::stop::{Result, stop};

/// Instructions have 16 bytes, or 8 if this bit of their fourth byte is set.
const COMPACTED: u8 = 0x20;

/// A kernel's code. Each instruction is decoded when it is first reached, since hashes and padding follow the last.
pub(crate) struct Code {
    bytes: Vec<u8>,
    pub layout: Layout,
    decoded: Vec<OnceLock<Result<Box<Instruction>>>>,
}

impl Code {
    pub fn new(bytes: Vec<u8>, layout: Layout) -> Self {
        Self { decoded: (0..bytes.len() / 8).map(|_| OnceLock::new()).collect(), bytes, layout }
    }

    #[inline]
    pub fn at(&self, address: u32) -> Result<&Instruction> {
        let Some(slot) = self.decoded.get(address as usize / 8).filter(|_| address.is_multiple_of(8)) else {
            stop!("the thread left the kernel's code")
        };
        let decode = || {
            let length = if self.bytes[address as usize + 3] & COMPACTED == 0 { 16 } else { 8 };
            parse::instruction(&self.text(address)?, length, self.layout).map(Box::new)
        };
        slot.get_or_init(decode).as_deref().map_err(Clone::clone)
    }

    pub fn text(&self, address: u32) -> Result<String> {
        let mut bits = [0; 16];
        bits.iter_mut().zip(self.bytes.iter().skip(address as usize)).for_each(|(bit, byte)| *bit = *byte);
        iga::disassemble(self.layout.family, &bits)
    }
}

pub(crate) struct Instruction {
    pub length: u32,
    /// From 1 to 32.
    pub channels: usize,
    /// The bit of the execution mask, and of a flag, that belongs to channel 0.
    pub first_channel: u32,
    /// `(W)`: it runs whether or not its lanes do.
    pub unmasked: bool,
    pub predicate: Option<Predicate>,
    pub action: Action,
}

impl Instruction {
    /// A bit for each channel.
    pub fn all_channels(&self) -> u32 {
        u32::MAX >> (32 - self.channels)
    }
}

/// Half of a flag register, or the whole from its start.
#[derive(Clone, Copy)]
pub(crate) struct Flag {
    /// Where the register is in the [`file`].
    pub at: usize,
    pub first_bit: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Predicate {
    pub flag: Flag,
    pub inverted: bool,
    pub combine: Combine,
}

/// How the flag's bits make the predicate of a channel.
#[derive(Clone, Copy)]
pub(crate) enum Combine {
    Own,
    /// Of each group of so many bits.
    Any(u32),
    All(u32),
    /// Of the channel's bits in `f0` and `f1`.
    AnyVertical,
    AllVertical,
}

pub(crate) enum Action {
    /// Waits for results, which the simulator has at once.
    Nothing,
    Compute(Compute),
    Branch(Branch),
    Dpas(Dpas),
    Send(Send),
    /// `sync.bar`, with the barrier's number.
    AwaitBarrier(Operand),
}

pub(crate) struct Compute {
    pub operation: Operation,
    pub condition: Option<(Condition, Flag)>,
    pub saturate: bool,
    pub destination: Operand,
    pub sources: Vec<Operand>,
    pub method: Method,
}

/// Which arithmetic gives the exact result soonest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    /// Bits are moved and not interpreted.
    Copy,
    /// Where no bit of the result depends on one above the 32nd.
    NarrowInteger,
    Integer,
    /// Where 64 bits would lose a carry or a sign that matters.
    WideInteger,
    /// All operands are `:f`.
    Single,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Mov,
    Sel,
    Csel,
    Cmp,
    Add,
    Add3,
    Addc,
    Subb,
    Avg,
    Mul,
    Mad,
    /// The second step of a 32-bit product, which gives its high or its low half.
    Mach,
    Macl,
    Dp4a,
    And,
    Or,
    Xor,
    Not,
    /// Any function of three bits, by its table.
    Bfn(u8),
    Shl,
    Shr,
    Asr,
    Rol,
    Ror,
    Lzd,
    Fbl,
    Fbh,
    Cbit,
    Bfrev,
    Bfe,
    Bfi1,
    Bfi2,
    Rndd,
    Rndu,
    Rnde,
    Rndz,
    Frc,
    Inv,
    Sqrt,
    Rsqrt,
    Exp,
    Log,
    Sin,
    Cos,
    /// The first steps of a correctly rounded quotient and root.
    Invm,
    Rsqtm,
    /// Their further steps. They are only ever reached with no channel enabled.
    Madm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Overflow,
    Unordered,
    /// The result of `Invm` or `Rsqtm` needs no further steps.
    EarlyOut,
}

impl Condition {
    /// A bit for each pair that meets the condition.
    #[inline]
    pub fn test<T: PartialOrd + Copy>(self, left: &[T], right: &[T]) -> u32 {
        fn bits<T: Copy>(left: &[T], right: &[T], holds: impl Fn(T, T) -> bool) -> u32 {
            left.iter().zip(right).enumerate().fold(0, |bits, (index, (&a, &b))| bits | u32::from(holds(a, b)) << index)
        }
        match self {
            Self::Equal => bits(left, right, |a, b| a == b),
            Self::NotEqual | Self::Overflow => bits(left, right, |a, b| a != b),
            Self::Less => bits(left, right, |a, b| a < b),
            Self::LessOrEqual => bits(left, right, |a, b| a <= b),
            Self::Greater => bits(left, right, |a, b| a > b),
            Self::GreaterOrEqual => bits(left, right, |a, b| a >= b),
            Self::Unordered => bits(left, right, |a, b| a.partial_cmp(&b).is_none()),
            Self::EarlyOut => u32::MAX,
        }
    }
}

/// Distances are in bytes from the instruction.
pub(crate) enum Branch {
    /// The lanes that take it go to `target`. If none is left running, the thread looks for lanes at `rejoin`.
    Goto {
        rejoin: i32,
        target: i32,
    },
    /// The lanes that do not take it go to `otherwise`.
    If {
        otherwise: i32,
    },
    Join {
        rejoin: i32,
    },
    /// `jmpi`: the whole thread.
    Jump(Operand),
    /// `link` is where the return address is kept, followed by the caller's lanes.
    Call {
        link: usize,
        target: i32,
    },
    Return {
        link: usize,
    },
}

/// `sum = addend + left * right` on the matrix engine.
pub(crate) struct Dpas {
    pub rows: usize,
    /// `dpasw`: two threads each give half of `left`.
    pub paired: bool,
    pub sum: Matrix,
    pub addend: Option<Matrix>,
    pub right: Matrix,
    pub left: Matrix,
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub at: usize,
    pub ty: Type,
}

/// A message to a unit outside the thread. Its registers are given by their place in the [`file`].
pub(crate) struct Send {
    pub unit: Unit,
    pub response: Option<usize>,
    pub request: Request,
    /// With the number of its registers.
    pub data: Option<(usize, usize)>,
    pub descriptor: Descriptor,
    pub extended: Descriptor,
    /// The bits of the extended descriptor that hold an offset, even when the rest is in a register.
    pub offset_bits: u32,
    pub ends_thread: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Request {
    None,
    At(usize),
    /// The bytes here are the numbers of the registers that hold the addresses, and then the data.
    Gathered(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// `ugm`.
    Global,
    /// `slm`.
    Local,
    Gateway,
    /// `dc0`, the older data port.
    DataCache,
    /// `dc1`, its second half.
    SecondDataCache,
}

#[derive(Clone, Copy)]
pub(crate) enum Descriptor {
    Immediate(u32),
    At(usize),
}
