//! The text of `println!` and of a panic.

use std::io::{self, Write};

use zehat_ir::Constant;
use zehat_ir::format::Spec;

use super::Cx;
use super::number::Number;
use super::operator::number_at;
use super::place::{Place, Raw};
use super::shape::*;
use super::transfer::{Guarded, Mode};
use crate::FaultKind;
use crate::kernel::DeviceType;

type Show = unsafe fn(Raw, &str, &mut String);

pub enum Piece {
    Text(&'static str),
    /// With what follows the colon in its placeholder.
    Value(Raw, Show, &'static str),
}

impl<T: DeviceType + ?Sized> Place<T> {
    #[inline]
    pub fn shown(self, format: &'static str) -> Piece {
        Piece::Value(self.0, show::<T>, format)
    }
}

impl<M: Mode> Cx<M> {
    #[inline]
    pub unsafe fn panic(&self, line: u32, message: &[Piece]) -> ! {
        self.at(line).fault(FaultKind::Panic(render(message)))
    }

    #[inline]
    pub unsafe fn print(&self, stderr: bool, message: &[Piece]) {
        print(stderr, message);
    }
}

unsafe fn print(stderr: bool, message: &[Piece]) {
    let text = render(message);
    // A closed pipe is no reason to stop a kernel.
    let _ = if stderr { io::stderr().write_all(text.as_bytes()) } else { io::stdout().write_all(text.as_bytes()) };
}

unsafe fn render(message: &[Piece]) -> String {
    let mut text = String::new();
    for piece in message {
        match *piece {
            Piece::Text(literal) => text += literal,
            Piece::Value(place, show, format) => show(place, format, &mut text),
        }
    }
    text
}

/// Shows a value as a derived `Debug` would, without making a reference to it.
unsafe fn show<T: DeviceType + ?Sized>(place: Raw, format: &str, text: &mut String) {
    let place = ShapeOf::<T>::peel(place, 0);
    if const { ShapeOf::<T>::DEPTH > 0 } {
        show::<BaseOf<T>>(place, format, text);
    } else if is!(T: Number | Atomic) {
        show_number(number_at::<Guarded, T>(place).constant(), format, text);
    } else if is!(T: Bool) {
        show_number(Constant::from_bool(*place.address.cast()), format, text);
    } else if is!(T: Enum) {
        for (variant, name) in ShapeOf::<T>::variants() {
            if ShapeOf::<T>::number((&raw const *variant).cast_mut().cast()) == ShapeOf::<T>::number(place.address) {
                *text += name;
            }
        }
    } else if is!(T: Array | Slice) {
        show_elements(place, size_of::<ElementOf<T>>(), show::<ElementOf<T>>, format, text);
    } else if is!(T: Option | Result) {
        let (succeeded, address) = ShapeOf::<T>::variant(place.address);
        let (name, show): (_, Show) = match (succeeded, is!(T: Option)) {
            (true, true) => ("Some", show::<ElementOf<T>>),
            (false, true) => return *text += "None",
            (true, false) => ("Ok", show::<ElementOf<T>>),
            (false, false) => ("Err", show::<FailureOf<T>>),
        };
        show_fields(name, &[("", 0, show)], address, format, text);
    } else {
        let mut fields = Vec::new();
        ShapeOf::<T>::fields(&mut fields);
        show_fields(ShapeOf::<T>::NAME, &fields, place.address, format, text);
    }
}

type Field = (&'static str, usize, Show);

impl FieldVisitor for Vec<Field> {
    unsafe fn field<F: DeviceType>(&mut self, name: &'static str, offset: usize) {
        self.push((name, offset, show::<F>));
    }
}

fn show_number(value: Constant, format: &str, text: &mut String) {
    // The verifier has refused the formats that do not parse.
    *text += &Spec::parse(format, value.ty()).unwrap_or_default().render(value);
}

unsafe fn show_elements(items: Raw, size: usize, show: Show, format: &str, text: &mut String) {
    *text += "[";
    for index in 0..items.len {
        *text += if index == 0 { "" } else { ", " };
        show(Raw::at(items.address.add(index * size)), format, text);
    }
    *text += "]";
}

unsafe fn show_fields(name: &str, fields: &[Field], address: *mut u8, format: &str, text: &mut String) {
    let (open, close) = match fields {
        [] if !name.is_empty() => ("", ""),
        [_] if name.is_empty() => ("(", ",)"),
        [] | [("", ..), ..] => ("(", ")"),
        _ => (" { ", " }"),
    };
    text.extend([name, open]);
    for (position, &(name, offset, show)) in fields.iter().enumerate() {
        text.extend([if position == 0 { "" } else { ", " }, name, if name.is_empty() { "" } else { ": " }]);
        show(Raw::at(address.add(offset)), format, text);
    }
    *text += close;
}
