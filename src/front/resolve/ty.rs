//! The types of the kernel language, as values.

use std::rc::Rc;

use super::{Cloning, Describe, Own, tree};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Also a `bool`.
    Number(Number),
    Atomic(Number),
    Array(Rc<Type>, usize),
    Slice(Rc<Type>),
    /// A reference, or a handle to local memory.
    Pointer(Rc<Type>, Pointing),
    Compound(Rc<Compound>),
    /// Generic code knows no types but those of the values that it is given, and a `None` gives none.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Plain(zehat_ir::Type),
    F16,
    BF16,
    /// A fieldless enum, or the tag of any other of the user's.
    Enum(zehat_ir::Type, &'static Variants),
}

/// Their names, their discriminants, and the size of one on the host.
#[derive(Debug, PartialEq, Eq)]
pub struct Variants(pub &'static [&'static str], pub &'static [i128], pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointing {
    Shared,
    Mutable,
    Local,
}

#[derive(Clone, Debug)]
pub struct Compound {
    pub(crate) kind: CompoundKind,
    /// The size and the offsets mean something only in a buffer's element.
    pub(crate) size: usize,
    pub(crate) fields: Vec<Field>,
    /// For generic code, which cannot ask the type.
    pub(crate) cloning: fn() -> Cloning,
    /// Whether it is known to be `Copy` if its fields are.
    pub(crate) is_copy: bool,
    pub(crate) privacy: &'static super::Privacy,
    /// Whether any part of it is unknown.
    pub(crate) is_partial: bool,
}

impl PartialEq for Compound {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.fields == other.fields
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CompoundKind {
    Struct(&'static str),
    Tuple,
    /// A tag, and then the fields of every variant.
    Enum(&'static [Variant]),
    /// With whether its end is included. It has the ends that its type has, by name.
    Range(bool),
    /// A closure with what it captures, or a function.
    Function(Code),
    Iterator(Form),
    Context,
    /// An integer of 128 bits as two `u64`s, the low one first. With whether it is signed.
    Wide(bool),
    /// A `char`, as its code.
    Character,
}

/// A variant of an enum with fields.
#[derive(Debug, PartialEq, Eq)]
pub struct Variant {
    pub(crate) name: &'static str,
    pub(crate) tag: i128,
    pub(crate) fields: &'static [&'static str],
}

impl Variant {
    pub const fn new(name: &'static str, tag: i128, fields: &'static [&'static str]) -> Self {
        Self { name, tag, fields }
    }
}

/// What a value that can be called runs, within an instantiation.
#[derive(Clone, Copy)]
pub enum Code {
    Closure(Describe, &'static tree::Closure),
    /// With the fact that tells the callee.
    Named(Describe, usize),
    /// A `closure!`, which takes what it captures after its own parameters.
    Given(Describe),
}

impl Code {
    fn identity(self) -> (usize, usize) {
        match self {
            Self::Closure(within, closure) => (within as usize, std::ptr::from_ref(closure).addr()),
            Self::Named(within, fact) => (within as usize, fact),
            Self::Given(code) => (code as usize, usize::MAX),
        }
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl std::fmt::Debug for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.identity().fmt(formatter)
    }
}

/// What an iterator of the standard library is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// It knows its length, and can give any of its items. After its operands come how many have been taken from its
    /// front and from its back.
    Counted(&'static str),
    /// Its state, and a closure that hands on each item that is left.
    Generator,
    /// Another, from its back.
    Backwards,
    /// One of the user's.
    Own(Own),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Empty where fields go by position.
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) ty: Type,
}

impl Number {
    /// The type that holds it in the op model.
    pub(crate) fn stored(self) -> zehat_ir::Type {
        match self {
            Self::Plain(ty) | Self::Enum(ty, _) => ty,
            Self::F16 | Self::BF16 => zehat_ir::Type::U16,
        }
    }

    /// The type that holds it in a buffer.
    pub(crate) fn packed(self) -> zehat_ir::Type {
        use zehat_ir::Type::{Bool, U8, U16, U32, U64};
        match self {
            Self::Plain(Bool) => U8,
            Self::Enum(_, Variants(_, discriminants, size)) => {
                let ty = [U8, U16, U32].into_iter().find(|ty| ty.bytes() as usize >= *size).unwrap_or(U64);
                if discriminants.iter().any(|value| *value < 0) { ty.signed() } else { ty }
            }
            _ => self.stored(),
        }
    }
}

impl Compound {
    pub(crate) fn new(kind: CompoundKind, fields: impl IntoIterator<Item = (&'static str, Type)>) -> Self {
        let fields = Vec::from_iter(fields.into_iter().map(|(name, ty)| Field { name, offset: 0, ty }));
        let is_partial = fields.iter().any(|field| field.ty.is_partial());
        let is_copy = matches!(kind, CompoundKind::Struct(_) | CompoundKind::Tuple | CompoundKind::Enum(_));
        Self {
            kind,
            size: 0,
            fields,
            cloning: || Cloning::ByValue,
            is_copy,
            privacy: &super::Privacy::PUBLIC,
            is_partial,
        }
    }

    pub(crate) fn positional(kind: CompoundKind, types: impl IntoIterator<Item = Type>) -> Rc<Self> {
        Rc::new(Self::new(kind, types.into_iter().map(|ty| ("", ty))))
    }

    /// The same, knowing what these types of its fields add.
    pub(crate) fn refined(self: &Rc<Self>, types: impl IntoIterator<Item = Type>) -> Rc<Self> {
        if !self.is_partial {
            return self.clone();
        }
        let mut refined = Self::clone(self);
        refined.fields.iter_mut().zip(types).for_each(|(field, ty)| field.ty = field.ty.merged(&ty));
        refined.is_partial = refined.fields.iter().any(|field| field.ty.is_partial());
        Rc::new(refined)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name).or_else(|| name.parse().ok())
    }

    /// Whether a value of either fits a place of the other. Two closures of one type may not, once coerced.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let has_same_fields =
            || self.fields.iter().map(|field| field.name).eq(other.fields.iter().map(|field| field.name));
        self.kind == other.kind && (!matches!(self.kind, CompoundKind::Function(_)) || has_same_fields())
    }

    pub(crate) fn variants(&self) -> &'static [Variant] {
        if let CompoundKind::Enum(variants) = self.kind { variants } else { &[] }
    }

    /// The positions of a variant's fields. A struct is its own one variant.
    pub(crate) fn fields_of(&self, variant: usize) -> std::ops::Range<usize> {
        let CompoundKind::Enum(variants) = self.kind else { return 0..self.fields.len() };
        let first = 1 + variants[..variant].iter().map(|earlier| earlier.fields.len()).sum::<usize>();
        first..first + variants[variant].fields.len()
    }
}

/// The narrowest of the types that GPUs handle best which holds every discriminant.
pub(super) fn discriminant_type(discriminants: &[i128]) -> zehat_ir::Type {
    let holds_all = |ty: &zehat_ir::Type| {
        let (least, greatest) = ty.int_range();
        discriminants.iter().all(|value| (least..=greatest).contains(value))
    };
    [zehat_ir::Type::I32, zehat_ir::Type::I64].into_iter().find(holds_all).unwrap_or(zehat_ir::Type::U64)
}

impl Type {
    pub(crate) const BOOL: Self = Self::plain(zehat_ir::Type::Bool);

    pub(crate) const fn plain(ty: zehat_ir::Type) -> Self {
        Self::Number(Number::Plain(ty))
    }

    pub fn enumeration(variants: &'static Variants) -> Self {
        Self::Number(Number::Enum(discriminant_type(variants.1), variants))
    }

    pub(crate) fn pointer(to: Self, pointing: Pointing) -> Self {
        Self::Pointer(Rc::new(to), pointing)
    }

    /// Whether it, or anything that it holds by value, passes the test.
    pub(crate) fn contains(&self, test: impl Fn(&Self) -> bool + Copy) -> bool {
        test(self)
            || match self {
                Self::Array(element, _) | Self::Slice(element) => element.contains(test),
                Self::Compound(compound) => compound.fields.iter().any(|field| field.ty.contains(test)),
                _ => false,
            }
    }

    pub(crate) fn is_partial(&self) -> bool {
        match self {
            Self::Array(inner, _) | Self::Slice(inner) => inner.is_partial(),
            Self::Compound(compound) => compound.is_partial,
            _ => *self == Self::Unknown,
        }
    }

    /// What the two tell of one type together.
    pub(crate) fn merged(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) => other.clone(),
            (Self::Slice(element), Self::Array(other, _) | Self::Slice(other)) if element.is_partial() => {
                Self::Slice(Rc::new(element.merged(other)))
            }
            (Self::Array(element, len), Self::Array(other, _) | Self::Slice(other)) if element.is_partial() => {
                Self::Array(Rc::new(element.merged(other)), *len)
            }
            (Self::Compound(compound), Self::Compound(other)) => {
                Self::Compound(compound.refined(other.fields.iter().map(|field| field.ty.clone())))
            }
            _ => self.clone(),
        }
    }

    pub(crate) fn holds_pointers(&self) -> bool {
        self.contains(|ty| matches!(ty, Self::Pointer(..)))
    }

    /// Each field that is a number, at any depth, with how many of it the arrays on the way there make.
    pub(crate) fn leaves(&self) -> Vec<(zehat_ir::Type, usize)> {
        self.leaves_as(Number::stored)
    }

    pub(crate) fn leaves_as(&self, ty: fn(Number) -> zehat_ir::Type) -> Vec<(zehat_ir::Type, usize)> {
        match self {
            Self::Number(number) | Self::Atomic(number) => vec![(ty(*number), 1)],
            Self::Array(element, len) => {
                element.leaves_as(ty).into_iter().map(|(ty, count)| (ty, count.saturating_mul(*len))).collect()
            }
            Self::Compound(compound) => compound.fields.iter().flat_map(|field| field.ty.leaves_as(ty)).collect(),
            Self::Slice(_) | Self::Pointer(..) | Self::Unknown => Vec::new(),
        }
    }

    pub(crate) fn scalar_count(&self) -> usize {
        self.leaves().iter().fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }

    /// The type of every number in it, if they share one.
    pub(crate) fn uniform(&self) -> Option<zehat_ir::Type> {
        let leaves = self.leaves();
        let (first, _) = *leaves.first()?;
        leaves.iter().all(|(ty, _)| *ty == first).then_some(first)
    }

    /// The bytes that it takes in a buffer.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Number(number) | Self::Atomic(number) => number.packed().bytes() as usize,
            Self::Array(element, len) => element.size() * len,
            Self::Compound(compound) => compound.size,
            Self::Slice(_) | Self::Pointer(..) | Self::Unknown => 0,
        }
    }

    /// The size of its largest number, which its address in a buffer is a multiple of.
    pub(crate) fn alignment(&self) -> usize {
        self.leaves_as(Number::packed).iter().map(|(ty, _)| ty.bytes() as usize).max().unwrap_or(1)
    }

    /// Whether in a buffer it is just its numbers, as they are in the op model, one after another.
    pub(crate) fn is_dense(&self) -> bool {
        !self.contains(|ty| match ty {
            Self::Number(number) => number.packed() != number.stored(),
            Self::Compound(compound) => {
                !compound.variants().is_empty()
                    || compound.size != compound.fields.iter().map(|field| field.ty.size()).sum()
            }
            _ => false,
        })
    }
}
