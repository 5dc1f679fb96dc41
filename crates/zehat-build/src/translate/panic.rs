//! Makes a check of a branch to a panic. Its message and its line come from the constants that the panic is given.

use std::rc::Rc;

use zehat_ir::{Condition, Message, Piece};

use super::facts::Object;
use super::objects::base;
use super::{Flow, Frame, Term, Translator};
use crate::llvm::{Argument, Block, BlockId, Callee, Global, Image, Kind, Operand, Terminator, Ty, Typed, demangle};

pub const UNREACHABLE: &str = "code was reached that `unsafe` had promised would not be";

/// The panics whose integer arguments can be shown, each at the `{n}` of its position.
const WITH_NUMBERS: [(&str, &str); 5] = [
    ("panic_bounds_check", "index out of bounds: the len is {1} but the index is {0}"),
    ("slice_index_fail", "range {0}..{1} is out of range for a slice of length {2}"),
    ("slice_start_index_len_fail", "range start index {0} out of range for slice of length {1}"),
    ("slice_end_index_len_fail", "range end index {0} out of range for slice of length {1}"),
    ("slice_index_order_fail", "slice index starts at {0} but ends at {1}"),
];

fn last_call<'b, 'm>(block: &'b Block<'m>) -> Option<(&'m str, &'b [Argument<'m>])> {
    match &block.instructions.last()?.kind {
        Kind::Call(Callee::Named(name), arguments) => Some((name, arguments)),
        _ => None,
    }
}

/// Whether the block ends in a panic of the standard library's, or is never to be reached. What it does before that
/// only prepares the message.
pub fn only_panics(block: &Block<'_>) -> bool {
    let panics = |(symbol, _)| {
        let name = demangle(symbol);
        ["core::", "alloc::", "std::panicking::"].iter().any(|root| name.trim_start_matches('<').starts_with(root))
    };
    matches!(block.terminator, Terminator::Unreachable)
        && (block.instructions.is_empty() || last_call(block).is_some_and(panics))
}

/// The text of a format in the bytes that newer versions of Rust encode it in, with `{}` for each value.
fn template(mut bytes: &[u8]) -> Option<String> {
    let mut text = Vec::new();
    loop {
        let (literal, skipped) = match *bytes {
            [0] => return String::from_utf8(text).ok(),
            [len @ 1..0x80, ref rest @ ..] => (rest.get(..len.into())?, 1 + usize::from(len)),
            [0x80, low, high, ref rest @ ..] => {
                let len = u16::from_le_bytes([low, high]).into();
                (rest.get(..len)?, 3 + len)
            }
            [options @ 0xc0..=0xff, ..] => {
                (&b"{}"[..], 1 + 4 * usize::from(options & 1) + 2 * (options & 0b1110).count_ones() as usize)
            }
            _ => return None,
        };
        text.extend(literal);
        bytes = bytes.get(skipped..)?;
    }
}

impl<'e, 'm> Translator<'e, 'm> {
    /// Faults if `fails`, as the block would. Its phis have their values.
    pub(super) fn panic(&mut self, frame: &mut Frame<'e, 'm>, id: BlockId, fails: Term<'e>) -> Flow<()> {
        let (e, function) = (self.e, frame.function.clone());
        let block = &function.blocks[id];
        let Some((symbol, arguments)) = last_call(block) else { return e.require(!fails, Message::text(UNREACHABLE)) };
        let before = e.builder().location;
        for instruction in &block.instructions {
            let is_harmless = match instruction.kind {
                Kind::Binary(opcode, ..) => !opcode.ends_with("div") && !opcode.ends_with("rem"),
                Kind::Unary(..) | Kind::Compare(..) | Kind::Select(_) | Kind::Offset(..) => true,
                _ => false,
            };
            if is_harmless && instruction.kind.operands().all(|operand| is_at_hand(frame, operand)) {
                self.instruction(frame, instruction, (frame.context, id, 0))?;
            }
        }
        self.go_to(block.debug);

        let (mut numbers, mut constants) = (Vec::new(), Vec::new());
        for Argument { value, .. } in arguments.iter().filter(|it| is_at_hand(frame, &it.value)) {
            numbers.extend(matches!(value.ty, Ty::Int(..=64)).then(|| self.scalar(frame, value)).transpose()?);
        }
        for operand in block.instructions.iter().flat_map(|instruction| instruction.kind.operands()) {
            if operand.ty == Ty::Pointer && is_at_hand(frame, operand) {
                let pointer = self.scalar(frame, operand)?;
                constants.extend(self.constant_at(pointer));
            }
        }
        if let Some((file, line)) = constants.iter().find_map(|constant| self.as_location(constant)) {
            let location = e.location(&(self.rename)(&file), line);
            e.builder().location = Some(location);
        }

        let name = demangle(symbol);
        let result = match numbers[..] {
            [index, len] if name.ends_with("panic_bounds_check") && is_bounds_test(fails, index, len) => {
                e.check(!fails, Condition::Index { index: index.value, len: len.value })
            }
            _ => e.require(!fails, self.message(symbol, &name, &numbers, &constants)),
        };
        e.builder().location = before;
        result
    }

    fn message(&self, symbol: &str, name: &str, numbers: &[Term<'e>], constants: &[Rc<Image<'m>>]) -> Message {
        let is_it = |(end, text): &&(&str, &str)| name.ends_with(end) && text.matches('{').count() == numbers.len();
        if let Some((_, text)) = WITH_NUMBERS.iter().find(is_it) {
            let piece = |part: &str| match part.parse::<usize>() {
                Ok(position) => Piece::Value { value: numbers[position].value, format: String::new() },
                Err(_) => Piece::Text(part.to_owned()),
            };
            return Message(text.split(['{', '}']).filter(|part| !part.is_empty()).map(piece).collect());
        }
        if name.contains("str::slice_error_fail") {
            return Message::text("a `str` was sliced out of its range, or inside a character");
        }
        let given = constants.iter().find_map(|constant| self.as_text(constant));
        if name.contains("panicking::assert_failed") {
            let kind = self.own_kind(symbol).or_else(|| numbers.first()?.bits().map(i128::from));
            return Message::text(format!(
                "assertion `left {} right` failed",
                if kind == Some(1) { "!=" } else { "==" }
            ));
        }
        Message::text(given.or_else(|| self.own_text(symbol, 2)).unwrap_or_else(|| format!("`{name}` panicked")))
    }

    /// The kind of comparison that an `assert_failed` passes on, if it is always the same.
    fn own_kind(&self, symbol: &str) -> Option<i128> {
        let function = self.module.function(symbol).ok()??;
        last_call(&function.blocks[0])?.1.first()?.value.signed()
    }

    /// The first text that a function names, or that the panics do which it calls.
    fn own_text(&self, symbol: &str, depth: usize) -> Option<String> {
        let function = self.module.function(symbol).ok()??;
        function.blocks.iter().filter(|block| only_panics(block)).find_map(|block| {
            let mut operands = block.instructions.iter().flat_map(|instruction| instruction.kind.operands());
            let text = operands.find_map(|operand| match operand.value {
                Operand::Address(name, 0) => self.as_text(&self.image(name)?),
                _ => None,
            });
            text.or_else(|| self.own_text(last_call(block)?.0, depth.checked_sub(1)?))
        })
    }

    fn image(&self, name: &str) -> Option<Image<'m>> {
        if let Ok(Global::Constant(image)) = self.module.global(name) { Some(image) } else { None }
    }

    fn constant_at(&self, pointer: Term<'e>) -> Option<Rc<Image<'m>>> {
        let is_it = |object: &usize| pointer.bits().map(i128::from) == Some(base(*object));
        let object = self.members(pointer.origins).into_iter().find(is_it)?;
        if let Object::Table(image) = &self.facts.objects[object] { Some(image.clone()) } else { None }
    }

    /// The `&str` at the start of `image.pointers[position]`.
    fn string(&self, image: &Image<'m>, position: usize) -> Option<String> {
        let (at, name) = *image.pointers.get(position)?;
        let (start, len) = (image.number(at, 8)? as usize, image.number(at + 8, 8)? as usize);
        String::from_utf8(self.image(name)?.bytes.get(start..)?.get(..len)?.to_vec()).ok()
    }

    /// A `panic::Location` is a file's name, a line and a column.
    fn as_location(&self, image: &Image<'m>) -> Option<(String, u32)> {
        let is_one = image.bytes.len() == 24 && matches!(image.pointers[..], [(0, _)]);
        Some((self.string(image, 0).filter(|_| is_one)?, image.number(16, 4)? as u32))
    }

    /// A string, an encoded format, or the pieces of a format.
    fn as_text(&self, image: &Image<'m>) -> Option<String> {
        if image.pointers.is_empty() {
            let plain = || String::from_utf8(image.bytes.clone()).ok().filter(|text| !text.contains('\0'));
            return template(&image.bytes).or_else(plain).filter(|text| !text.is_empty());
        }
        let pieces = (0..image.pointers.len()).map(|position| self.string(image, position));
        pieces
            .collect::<Option<Vec<_>>>()
            .filter(|_| image.bytes.len().is_multiple_of(16))
            .map(|pieces| pieces.join("{}"))
    }
}

fn is_at_hand(frame: &Frame<'_, '_>, operand: &Typed<'_>) -> bool {
    !matches!(operand.value, Operand::Local(local) if frame.values[local].is_none())
}

/// Whether a check of the index would fail just when `fails`. LLVM may have rewritten the test.
fn is_bounds_test<'e>(fails: Term<'e>, index: Term<'e>, len: Term<'e>) -> bool {
    let passes = index.lt(len);
    (!fails).value == passes.value
        || index.bits() == Some(0) && fails.value == len.equals(0).value
        || fails.truth() == Some(true) && passes.truth() == Some(false)
}
