//! A kernel and the things that it declares.

use super::{Arena, Block, Constant, Handle, Type};

pub type Value = Handle<ValueInfo>;
pub type Variable = Handle<VariableInfo>;
pub type Memory = Handle<MemoryInfo>;
pub type Label = Handle<LabelInfo>;
pub type Param = Handle<ParamInfo>;
pub type File = Handle<String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    /// Any text. Generators make an identifier of it, as of every other name; names need not be unique.
    pub name: String,
    pub attributes: Attributes,
    /// In the order in which a launch gives its arguments.
    pub params: Arena<ParamInfo>,
    pub memories: Arena<MemoryInfo>,
    pub variables: Arena<VariableInfo>,
    /// Entries that no statement defines are allowed, and ignored.
    pub values: Arena<ValueInfo>,
    pub labels: Arena<LabelInfo>,
    pub files: Arena<String>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The group size that the code depends on.
    pub local: Option<[u32; 3]>,
    /// The sub-group size that the code depends on: a power of two up to 64.
    pub sub_group: Option<u32>,
    /// Floats may be fused, reassociated and approximated.
    pub fast_math: bool,
    /// Asks for Intel's large register file, where the device has one.
    pub large_registers: bool,
}

impl Attributes {
    /// The size that is fixed, or else the first of the `offered` ones that divides the group, if the kernel or
    /// `group` tells that. Failing that, it is 16, which every Intel GPU has, or the largest smaller one that does.
    pub fn sub_group_size(&self, group: Option<[u32; 3]>, offered: &[u32]) -> u32 {
        let group = self.local.or(group);
        let fits = |size: &u32| group.is_none_or(|local| local.iter().product::<u32>().is_multiple_of(*size));
        self.sub_group.or_else(|| offered.iter().copied().chain([16, 8, 4, 2]).find(fits)).unwrap_or(1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParamInfo {
    pub name: String,
    pub kind: ParamKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// With `specialize`, each value gets a compiled variant of its own, in which it is a constant.
    Scalar { ty: Type, specialize: bool },
    /// The one parameter that gives a [`Storage::Buffer`] or a [`Storage::LaunchLocal`] its elements.
    Memory(Memory),
}

#[derive(Clone, Debug, PartialEq)]
pub struct MemoryInfo {
    pub name: String,
    pub storage: Storage,
}

/// Memories never overlap, unless both are read-only.
#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// Global memory, given at launch.
    Buffer { element: Element, writable: bool },
    /// Work-group memory whose length is given at launch. It starts zeroed.
    LaunchLocal { element: Element },
    /// Work-group memory. It starts zeroed and is aligned to 16 bytes.
    Local { ty: Type, len: u32 },
    /// An array of each work-item's own. What it holds before a store is unspecified.
    Private { ty: Type, len: u32 },
    /// A read-only table of `ty`. It is not empty.
    Table { ty: Type, values: Vec<Constant> },
}

impl Storage {
    /// The type of all its scalars, unless it holds structs of several.
    pub const fn scalar_type(&self) -> Option<Type> {
        match *self {
            Self::Buffer { element, .. } | Self::LaunchLocal { element } => element.ty,
            Self::Local { ty, .. } | Self::Private { ty, .. } | Self::Table { ty, .. } => Some(ty),
        }
    }
}

/// The element of a memory that is given at launch. Never `Bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// The type of every scalar in the element, or `None` for a struct of several types, which any access may use.
    pub ty: Option<Type>,
    /// The size of an element, which is what [`Expr::Len`](super::Expr::Len) counts: a non-zero multiple of the size
    /// of every type accessed.
    pub bytes: u32,
}

impl Element {
    pub const fn scalar(ty: Type) -> Self {
        Self { ty: Some(ty), bytes: ty.bytes() }
    }
}

/// A value is defined once, and is visible in the rest of its block and in the blocks nested there.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueInfo {
    pub ty: Type,
    pub name: Option<String>,
}

/// A mutable scalar of each work-item's own, visible everywhere. It starts as zero.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableInfo {
    pub ty: Type,
    pub name: Option<String>,
}

/// Names one loop or block for the `Break` and `Continue` inside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelInfo {
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: File,
    pub line: u32,
}

impl Kernel {
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// `file:line`, for messages.
    pub fn describe(&self, location: Option<Location>) -> String {
        location.map_or_else(|| "an unknown line".to_owned(), |at| format!("{}:{}", self.files[at.file], at.line))
    }
}
