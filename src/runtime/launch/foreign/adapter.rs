//! Gives a foreign kernel a new entry point, which takes what backends can pass and calls the old one.
//!
//! Structs and vectors arrive as 64-bit words, and where the API cannot offset a buffer, each is followed by its offset.
//! The rest of the module is copied word for word, so it may use instructions that are unknown here.

use rspirv::spirv::{Capability, Decoration, ExecutionModel, FunctionControl, Op, StorageClass, Word};

use super::types::Types;
use super::{Declared, ForeignProgram, HEADER_WORDS, instructions};
use crate::backend::Parameter;

/// The word of the header that every id is below.
const BOUND: usize = 3;
/// That of `long16`, the widest vector.
const GREATEST_ALIGNMENT: u32 = 128;

pub(super) fn literal(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn emit(section: &mut Vec<Word>, op: Op, parts: &[&[Word]]) {
    let operands = parts.concat();
    section.push((operands.len() as u32 + 1) << 16 | op as u32);
    section.extend(operands);
}

pub(super) fn add(program: &ForeignProgram, name: &str, offsets: bool) -> Vec<Word> {
    let (module, types) = (&program.words[..], Types::read(&program.words));
    let old = types.entry(&program.entry).expect("found when the program was made");
    let mut new = Additions { module, bound: module[BOUND], ..Additions::default() };
    let argument = |(declared, &ty): (&Declared, &Word)| match (*declared, types.pointer(ty)) {
        (Declared::Plain(Parameter::Buffer), Some((class, _))) if offsets => new.offset_pointer(ty, class),
        (Declared::Plain(_), _) => new.parameter(ty),
        (Declared::Words(bytes), Some(_)) => new.gathered(ty, bytes),
        (Declared::Words(bytes), None) => {
            let pointer = new.pointer(StorageClass::Function, ty);
            let place = new.gathered(pointer, bytes);
            new.op(Op::Load, ty, &[place])
        }
    };
    let arguments = Vec::from_iter(program.declared.iter().zip(old.parameters).map(argument));
    new.op(Op::FunctionCall, old.returns, &[&[old.function], &arguments[..]].concat());
    let signature = new.ty(Op::TypeFunction, &[&[old.returns], &new.parameter_types[..]].concat());
    let (function, label) = (new.id(), new.id());

    let mut out = module[..HEADER_WORDS].to_vec();
    out[BOUND] = new.bound;
    for capability in [Capability::Int8, Capability::Int64].into_iter().filter(|it| !program.interface.declares(*it)) {
        emit(&mut out, Op::Capability, &[&[capability as u32]]);
    }
    for (op, words) in instructions(module) {
        let is_type = (Op::TypeVoid as u32..=Op::TypeForwardPointer as u32).contains(&(words[0] & 0xffff));
        if is_type || op == Some(Op::Line) {
            out.append(&mut new.decorations);
        }
        match (op, words) {
            (Some(Op::EntryPoint), &[_, _, id, ..]) if id == old.function => {
                let head = [ExecutionModel::Kernel as u32, function];
                emit(&mut out, Op::EntryPoint, &[&head, &literal(name), old.interface]);
            }
            (Some(op @ (Op::ExecutionMode | Op::ExecutionModeId)), [_, id, mode @ ..]) if *id == old.function => {
                emit(&mut out, op, &[&[function], mode]);
            }
            (Some(Op::Function), _) => out.extend(new.globals.drain(..).chain(words.iter().copied())),
            _ => out.extend(words),
        }
    }
    emit(&mut out, Op::Function, &[&[old.returns, function, FunctionControl::NONE.bits(), signature]]);
    out.extend(new.parameters);
    emit(&mut out, Op::Label, &[&[label]]);
    out.extend(new.variables.into_iter().chain(new.body));
    emit(&mut out, Op::Return, &[]);
    emit(&mut out, Op::FunctionEnd, &[]);
    out
}

#[derive(Default)]
struct Additions<'a> {
    module: &'a [Word],
    bound: Word,
    decorations: Vec<Word>,
    globals: Vec<Word>,
    /// The types among `globals`: the opcode, the operands and the id.
    types: Vec<(Op, Vec<Word>, Word)>,
    parameter_types: Vec<Word>,
    parameters: Vec<Word>,
    variables: Vec<Word>,
    body: Vec<Word>,
}

impl Additions<'_> {
    fn id(&mut self) -> Word {
        self.bound = self.bound.wrapping_add(1);
        self.bound.wrapping_sub(1)
    }

    /// A module may not declare a type twice.
    fn ty(&mut self, op: Op, operands: &[Word]) -> Word {
        let old =
            instructions(self.module).find(|(known, words)| *known == Some(op) && words.get(2..) == Some(operands));
        let new = self.types.iter().find(|(known, own, _)| *known == op && own == operands);
        old.map(|(_, words)| words[1]).or(new.map(|(.., id)| *id)).unwrap_or_else(|| {
            let id = self.id();
            emit(&mut self.globals, op, &[&[id], operands]);
            self.types.push((op, operands.into(), id));
            id
        })
    }

    fn int(&mut self, bits: u32) -> Word {
        self.ty(Op::TypeInt, &[bits, 0])
    }

    fn pointer(&mut self, class: StorageClass, to: Word) -> Word {
        self.ty(Op::TypePointer, &[class as u32, to])
    }

    fn constant(&mut self, value: usize) -> Word {
        let (ty, id) = (self.int(64), self.id());
        emit(&mut self.globals, Op::Constant, &[&[ty, id, value as u32, 0]]);
        id
    }

    fn parameter(&mut self, ty: Word) -> Word {
        let id = self.id();
        self.parameter_types.push(ty);
        emit(&mut self.parameters, Op::FunctionParameter, &[&[ty, id]]);
        id
    }

    fn op(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.id();
        emit(&mut self.body, op, &[&[ty, id], operands]);
        id
    }

    fn cast(&mut self, pointer: Word, from: Word, to: Word) -> Word {
        if from == to { pointer } else { self.op(Op::Bitcast, to, &[pointer]) }
    }

    /// A pointer of type `ty`, from parameters for a buffer and a byte offset.
    fn offset_pointer(&mut self, ty: Word, class: StorageClass) -> Word {
        let (byte, word) = (self.int(8), self.int(64));
        let (bytes, buffer, offset) = (self.pointer(class, byte), self.parameter(ty), self.parameter(word));
        let start = self.cast(buffer, ty, bytes);
        let moved = self.op(Op::InBoundsPtrAccessChain, bytes, &[start, offset]);
        self.cast(moved, bytes, ty)
    }

    /// A pointer of type `ty` to a private copy of a value, from a parameter for each of its words.
    fn gathered(&mut self, ty: Word, bytes: usize) -> Word {
        let (class, count) = (StorageClass::Function, bytes.div_ceil(8));
        let (word, length) = (self.int(64), self.constant(count.max(1)));
        let array = self.ty(Op::TypeArray, &[word, length]);
        let (to_array, to_word, copy) = (self.pointer(class, array), self.pointer(class, word), self.id());
        emit(&mut self.variables, Op::Variable, &[&[to_array, copy, class as u32]]);
        emit(&mut self.decorations, Op::Decorate, &[&[copy, Decoration::Alignment as u32, GREATEST_ALIGNMENT]]);
        let zero = self.constant(0);
        for index in 0..count {
            let (given, index) = (self.parameter(word), self.constant(index));
            let place = self.op(Op::InBoundsPtrAccessChain, to_word, &[copy, zero, index]);
            emit(&mut self.body, Op::Store, &[&[place, given]]);
        }
        self.cast(copy, to_array, ty)
    }
}
