//! Reads the text that the macros write a tree as.
//!
//! Words are separated by one space. A variant is its name and then its fields, a list is in `[ ]`, a missing value is
//! `_`, and a string is its length in bytes, a colon and itself.

use std::sync::OnceLock;

use super::tree::Function;

/// A function's syntax, which is read when it is first needed and then kept.
pub struct Tree {
    pub(crate) module: &'static str,
    text: &'static str,
    function: OnceLock<Function>,
}

impl Tree {
    pub const fn new(module: &'static str, text: &'static str) -> Self {
        Self { module, text, function: OnceLock::new() }
    }

    pub(crate) fn function(&self) -> &Function {
        self.function.get_or_init(|| Function::read(&mut Reader(self.text)))
    }
}

pub(super) struct Reader(&'static str);

impl Reader {
    pub(super) fn word(&mut self) -> &'static str {
        let word;
        (word, self.0) = self.0.split_once(' ').unwrap_or((self.0, ""));
        word
    }

    fn skip(&mut self, mark: char) -> bool {
        self.0.starts_with(mark) && !self.word().is_empty()
    }
}

/// The macros and the library are of one version, so a text that cannot be read is a bug in them.
pub(super) trait Read {
    fn read(reader: &mut Reader) -> Self;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Read for $ty {
            fn read(reader: &mut Reader) -> Self {
                reader.word().parse().expect("the macros write a number or a flag here")
            }
        }
    )*};
}

words!(bool i128 u32 u64 usize);

impl Read for &'static str {
    fn read(reader: &mut Reader) -> Self {
        let (len, rest) = reader.0.split_once(':').expect("a string has a length");
        let (text, rest) = rest.split_at(len.parse().expect("a length is a number"));
        reader.0 = rest.get(1..).unwrap_or_default();
        text
    }
}

impl<T: Read> Read for &'static T {
    fn read(reader: &mut Reader) -> Self {
        Box::leak(Box::new(T::read(reader)))
    }
}

impl<T: Read> Read for &'static [T] {
    fn read(reader: &mut Reader) -> Self {
        reader.skip('[');
        Vec::from_iter(std::iter::from_fn(|| (!reader.skip(']')).then(|| T::read(reader)))).leak()
    }
}

impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader) -> Self {
        (!reader.skip('_')).then(|| T::read(reader))
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader))
    }
}

impl<A: Read, B: Read, C: Read> Read for (A, B, C) {
    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader), C::read(reader))
    }
}

/// Declares types, and reads each by its fields in order.
macro_rules! readable {
    () => {};
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$doc:meta])* $variant:ident $(($($field:ty),*))?,)*
    } $($rest:tt)*) => {
        $(#[$meta])* pub enum $name { $($(#[$doc])* $variant $(($($field),*))?,)* }

        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                match reader.word() {
                    $(stringify!($variant) => Self::$variant $(($(<$field>::read(reader)),*))?,)*
                    other => unreachable!("the macros write no `{other}` here"),
                }
            }
        }
        readable!($($rest)*);
    };
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $ty:ty,)* } $($rest:tt)*) => {
        $(#[$meta])* pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                Self { $($field: Read::read(reader)),* }
            }
        }
        readable!($($rest)*);
    };
    ($(#[$meta:meta])* pub struct $name:ident($(pub $ty:ty),*); $($rest:tt)*) => {
        $(#[$meta])* pub struct $name($(pub $ty),*);

        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                Self($(<$ty>::read(reader)),*)
            }
        }
        readable!($($rest)*);
    };
}
pub(super) use readable;
