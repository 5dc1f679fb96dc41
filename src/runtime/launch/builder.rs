//! Launches whose arguments are checked when they are dispatched, since rustc does not know the kernel.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use bytemuck::Pod;
use zehat_ir::{Element, ParamInfo, ParamKind, Storage, Type};

use super::foreign::Declared;
use super::{Arguments, ForeignProgram, Launch, Origin, Source, TextModel, Unpack, Variable};
use crate::backend::Parameter;
use crate::runtime::buffer::Extent;
use crate::runtime::memory::Access;
use crate::runtime::{AsView, AsViewMut, Storable, View, invalid};
use crate::{Result, Scalar};

/// A [`Launch`] of a kernel that is not written in Rust, which takes its arguments one by one.
///
/// The dispatch refuses arguments that do not fit the kernel's parameters.
#[must_use = "a launch does nothing until it is given to `cc.dispatch`"]
pub struct LaunchBuilder<'a> {
    origin: Origin,
    arguments: Vec<Given<'a>>,
}

enum Given<'a> {
    Buffer {
        extent: Extent<'a>,
        element: HostType,
        writable: bool,
    },
    Scalar(HostType, u64),
    Variable(HostType, &'a Arc<AtomicU64>),
    /// In 64-bit words, the last filled up with zeros.
    Value(HostType, Vec<u64>),
    Local(usize),
}

#[derive(Clone, Copy)]
struct HostType {
    name: &'static str,
    bytes: usize,
}

impl HostType {
    fn of<T>() -> Self {
        Self { name: type_name::<T>(), bytes: size_of::<T>() }
    }

    /// The model's type for it, if it is a number, a `char` or a `bool`.
    fn scalar(self) -> Option<Type> {
        match self.name.rsplit("::").next() {
            Some("usize") => Some(Type::U64),
            Some("char") => Some(Type::U32),
            Some("isize") => Some(Type::I64),
            Some("f16" | "bf16") => Some(Type::U16),
            _ => Type::ALL.into_iter().find(|ty| ty.name() == self.name),
        }
        .filter(|ty| ty.bytes() as usize == self.bytes)
    }
}

impl<'a> LaunchBuilder<'a> {
    pub(super) fn text(model: Arc<TextModel>) -> Self {
        Self { origin: Origin::Text(model), arguments: Vec::new() }
    }

    /// # Safety
    ///
    /// With the arguments and the range that it will be given, the program stays within its buffers, and writes only
    /// those given to [`Self::buffer_mut`].
    pub(in crate::runtime) unsafe fn foreign(program: Arc<ForeignProgram>) -> Self {
        Self { origin: Origin::Foreign(program), arguments: Vec::new() }
    }

    /// Adds a buffer or a view that the kernel only reads.
    pub fn buffer<T: Storable>(self, buffer: &'a impl AsView<T>) -> Self {
        self.with_view(buffer.as_view(), false)
    }

    /// Adds a buffer or a view that the kernel may write.
    pub fn buffer_mut<T: Storable>(self, buffer: &'a mut impl AsViewMut<T>) -> Self {
        self.with_view(buffer.as_view_mut().0, true)
    }

    /// Adds a number, of just the parameter's type.
    pub fn scalar<T: Scalar>(self, value: T) -> Self {
        self.with(Given::Scalar(HostType::of::<T>(), value.__to_word()))
    }

    /// Adds a vector or a struct, for a kernel that came as SPIR-V. `T` must be laid out as it is in OpenCL C, where a
    /// vector is aligned to its size, and one of three has room for four.
    pub fn value<T: Pod>(self, value: T) -> Self {
        let mut words = vec![0u64; size_of::<T>().div_ceil(8)];
        bytemuck::cast_slice_mut(&mut words)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        self.with(Given::Value(HostType::of::<T>(), words))
    }

    /// Adds a `bool`.
    pub fn flag(self, value: bool) -> Self {
        self.with(Given::Scalar(HostType::of::<bool>(), value.into()))
    }

    /// Adds a number that can change between replays.
    pub fn variable<T: Scalar>(self, variable: &'a Variable<T>) -> Self {
        self.with(Given::Variable(HostType::of::<T>(), &variable.bits))
    }

    /// Adds local memory of `len` elements, or of `len` bytes for a kernel that came as SPIR-V.
    pub fn local(self, len: usize) -> Self {
        self.with(Given::Local(len))
    }

    fn with_view<T: Storable>(self, view: View<'a, T>, writable: bool) -> Self {
        self.with(Given::Buffer { extent: view.extent, element: HostType::of::<T>(), writable })
    }

    fn with(mut self, argument: Given<'a>) -> Self {
        self.arguments.push(argument);
        self
    }

    fn expectations(&self) -> (&str, Vec<Expected>) {
        match &self.origin {
            Origin::Text(model) => {
                let kernel = model.plan.source();
                (&kernel.name, kernel.params.iter().map(|(_, param)| Expected::by_model(kernel, param)).collect())
            }
            Origin::Foreign(program) => (&program.entry, program.declared.iter().map(Expected::by_code).collect()),
            Origin::Rust(definition) | Origin::PanelProduct(definition) => (definition.name(), Vec::new()),
        }
    }
}

impl Launch for LaunchBuilder<'_> {}

impl Unpack for LaunchBuilder<'_> {
    fn __unpack(self, sink: &mut Arguments<'_>) -> Result<Source> {
        let (name, expected) = self.expectations();
        if expected.len() != self.arguments.len() {
            let (wanted, given) = (expected.len(), self.arguments.len());
            return Err(invalid(format!(
                "kernel `{name}` takes {wanted} arguments and was given {given}; give one for each parameter"
            )));
        }
        for (position, (expected, given)) in expected.iter().zip(&self.arguments).enumerate() {
            if !expected.admits(given) {
                let number = position + 1;
                return Err(invalid(format!("argument {number} of kernel `{name}` is {given}; give {expected}")));
            }
            match *given {
                Given::Buffer { extent, element, writable } => {
                    let size = if let Expected::Buffer(element, _) = expected {
                        element.bytes as usize
                    } else {
                        element.bytes
                    };
                    let access = if writable { Access::Write } else { Access::Read };
                    // SAFETY: this launch borrows the extent, mutably if it is writable.
                    unsafe { sink.buffer(extent, extent.bytes / size.max(1), access) };
                }
                Given::Scalar(_, bits) => sink.scalar(bits),
                Given::Variable(_, cell) => sink.variable(cell),
                Given::Value(_, ref words) => words.iter().for_each(|&word| sink.scalar(word)),
                Given::Local(len) => sink.local(len),
            }
        }
        Ok(Source(self.origin))
    }
}

/// What a parameter takes.
enum Expected {
    /// With whether the kernel may write it.
    Buffer(Element, bool),
    AnyBuffer,
    Scalar(Type),
    AnyScalar(u8),
    Value(usize),
    Local,
}

impl Expected {
    fn by_model(kernel: &zehat_ir::Kernel, param: &ParamInfo) -> Self {
        match param.kind {
            ParamKind::Scalar { ty, .. } => Self::Scalar(ty),
            ParamKind::Memory(memory) => match kernel.memories[memory].storage {
                Storage::Buffer { element, writable } => Self::Buffer(element, writable),
                _ => Self::Local,
            },
        }
    }

    fn by_code(declared: &Declared) -> Self {
        match *declared {
            Declared::Plain(Parameter::Buffer) => Self::AnyBuffer,
            Declared::Plain(Parameter::Scalar(bytes)) => Self::AnyScalar(bytes),
            Declared::Plain(Parameter::Local) => Self::Local,
            Declared::Words(bytes) => Self::Value(bytes),
        }
    }

    fn admits(&self, given: &Given<'_>) -> bool {
        match (self, given) {
            (Self::Buffer(wanted, writes), Given::Buffer { extent, element, writable }) => {
                let held = element.scalar().map(|ty| if ty == Type::Bool { Type::U8 } else { ty });
                let same_type = wanted.ty.zip(held).is_none_or(|(wanted, given)| wanted == given);
                // A struct of several types may be accessed as any scalar whose size divides its own.
                let align = wanted.ty.map_or(1 << wanted.bytes.trailing_zeros().min(3), Type::bytes);
                let aligned = extent.offset % align as usize == 0;
                same_type && aligned && element.bytes == wanted.bytes as usize && (*writable || !writes)
            }
            (Self::Scalar(wanted), Given::Scalar(ty, _) | Given::Variable(ty, _)) => ty.scalar() == Some(*wanted),
            (Self::AnyScalar(bytes), Given::Scalar(ty, _) | Given::Variable(ty, _) | Given::Value(ty, _)) => {
                ty.bytes == usize::from(*bytes)
            }
            (Self::Value(bytes), Given::Value(ty, _)) => ty.bytes == *bytes,
            (Self::AnyBuffer, Given::Buffer { .. }) | (Self::Local, Given::Local(_)) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Buffer(Element { ty, bytes }, writes) => {
                write!(f, "`{}` an aligned buffer of ", if writes { "buffer_mut" } else { "buffer" })?;
                match ty {
                    Some(ty) if ty.bytes() == bytes => write!(f, "`{ty}`"),
                    _ => write!(f, "elements of {bytes} bytes"),
                }
            }
            Self::AnyBuffer => f.write_str("a buffer"),
            Self::Scalar(ty) => write!(f, "a scalar of type `{ty}`"),
            Self::AnyScalar(bytes) => write!(f, "a scalar of {bytes} bytes"),
            Self::Value(bytes) => write!(f, "`value` a vector or a struct of {bytes} bytes"),
            Self::Local => f.write_str("`local` the size of its local memory"),
        }
    }
}

impl fmt::Display for Given<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer { element, writable, .. } => {
                write!(f, "a {} buffer of `{}`", if *writable { "writable" } else { "read-only" }, element.name)
            }
            Self::Scalar(ty, _) | Self::Variable(ty, _) => write!(f, "a scalar of type `{}`", ty.name),
            Self::Value(ty, _) => write!(f, "a value of type `{}`, of {} bytes", ty.name, ty.bytes),
            Self::Local(_) => f.write_str("local memory"),
        }
    }
}

impl fmt::Debug for LaunchBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LaunchBuilder").field("kernel", &self.expectations().0).finish_non_exhaustive()
    }
}
