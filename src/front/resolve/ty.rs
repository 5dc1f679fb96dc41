//! The types of the kernel language, as values.

use std::rc::Rc;

use super::DeviceType;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Plain(zehat_ir::Type),
    F16,
    BF16,
    /// A fieldless enum, with the name and the discriminant of each variant.
    Enum(zehat_ir::Type, &'static Variants),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variants(pub &'static [&'static str], pub &'static [i128]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointing {
    Shared,
    Mutable,
    Local,
}

#[derive(Debug, PartialEq)]
pub struct Compound {
    pub(crate) kind: CompoundKind,
    /// The size and the offsets mean something only in a buffer's element.
    pub(crate) size: usize,
    pub(crate) fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompoundKind {
    Struct(&'static str),
    Tuple,
    /// Whether it is `Some`, then the payload.
    Option,
    /// Whether it is `Ok`, then the two payloads.
    Result,
    Context,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Empty where fields go by position.
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) ty: Type,
}

impl Field {
    pub fn of<T: DeviceType>(name: &'static str, offset: usize) -> Self {
        Self { name, offset, ty: T::describe() }
    }
}

impl Number {
    /// The type that holds it in the op model.
    pub(crate) fn stored(self) -> zehat_ir::Type {
        match self {
            Self::Plain(ty) | Self::Enum(ty, _) => ty,
            Self::F16 | Self::BF16 => zehat_ir::Type::U16,
        }
    }
}

impl Compound {
    pub(crate) fn positional(kind: CompoundKind, types: impl IntoIterator<Item = Type>) -> Rc<Self> {
        let fields = types.into_iter().map(|ty| Field { name: "", offset: 0, ty }).collect();
        Rc::new(Self { kind, size: 0, fields })
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name).or_else(|| name.parse().ok())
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

    pub fn compound(name: &'static str, size: usize, fields: &[Field]) -> Self {
        Self::Compound(Rc::new(Compound { kind: CompoundKind::Struct(name), size, fields: fields.to_vec() }))
    }

    pub fn enumeration(variants: &'static Variants) -> Self {
        Self::Number(Number::Enum(discriminant_type(variants.1), variants))
    }

    pub(crate) fn pointer(to: Self, pointing: Pointing) -> Self {
        Self::Pointer(Rc::new(to), pointing)
    }

    /// How many pointers lead to something that is not one.
    pub(crate) fn indirections(&self) -> usize {
        if let Self::Pointer(to, _) = self { 1 + to.indirections() } else { 0 }
    }

    /// Whether it, or anything that it holds by value, passes the test.
    pub(crate) fn contains(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(element, _) | Self::Slice(element) => element.contains(test),
                Self::Compound(compound) => compound.fields.iter().any(|field| field.ty.contains(test)),
                _ => false,
            }
    }

    pub(crate) fn holds_pointers(&self) -> bool {
        self.contains(|ty| matches!(ty, Self::Pointer(..)))
    }

    /// Each field that is a number, at any depth, with how many of it the arrays on the way there make.
    pub(crate) fn leaves(&self) -> Vec<(zehat_ir::Type, usize)> {
        match self {
            Self::Number(number) | Self::Atomic(number) => vec![(number.stored(), 1)],
            Self::Array(element, len) => {
                element.leaves().into_iter().map(|(ty, count)| (ty, count.saturating_mul(*len))).collect()
            }
            Self::Compound(compound) => compound.fields.iter().flat_map(|field| field.ty.leaves()).collect(),
            Self::Slice(_) | Self::Pointer(..) => Vec::new(),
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
            Self::Number(number) | Self::Atomic(number) => number.stored().bytes() as usize,
            Self::Array(element, len) => element.size() * len,
            Self::Compound(compound) => compound.size,
            Self::Slice(_) | Self::Pointer(..) => 0,
        }
    }

    /// The size of its largest number, which its address in a buffer is a multiple of.
    pub(crate) fn alignment(&self) -> usize {
        self.leaves().iter().map(|(ty, _)| ty.bytes() as usize).max().unwrap_or(1)
    }
}
