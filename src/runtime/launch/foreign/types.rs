//! The types of a module, laid out as in OpenCL C.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::{Declared, instructions};
use crate::backend::Parameter;

#[derive(Clone, Copy)]
struct Layout {
    bytes: usize,
    align: usize,
    /// Whether every driver takes it as it takes an integer of its size. They differ on vectors of three.
    is_plain: bool,
}

impl Layout {
    fn aligned_to_size(bytes: usize, is_plain: bool) -> Self {
        Self { bytes, align: bytes.max(1), is_plain: is_plain && matches!(bytes, 1 | 2 | 4 | 8) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) function: Word,
    /// The global variables that it lists.
    pub(super) interface: &'a [Word],
    pub(super) returns: Word,
    pub(super) parameters: &'a [Word],
}

#[derive(Default)]
pub(super) struct Types<'a> {
    layouts: HashMap<Word, Layout>,
    /// With what each points to.
    pointers: HashMap<Word, (StorageClass, Word)>,
    packed: HashSet<Word>,
    lengths: HashMap<Word, usize>,
    /// The result and then the parameters, by the id of the type and by that of each function.
    signatures: HashMap<Word, &'a [Word]>,
    /// The operands from the function on.
    entries: Vec<&'a [Word]>,
}

impl<'a> Types<'a> {
    pub(super) fn read(module: &'a [u32]) -> Self {
        let mut types = Self::default();
        instructions(module).for_each(|(op, words)| _ = op.and_then(|op| types.note(op, &words[1..])));
        types
    }

    /// Gives nothing for a type that has no layout.
    fn note(&mut self, op: Op, operands: &'a [Word]) -> Option<()> {
        match (op, operands) {
            (Op::EntryPoint, [_, entry @ ..]) => self.entries.push(entry),
            (Op::Decorate, &[id, decoration]) if decoration == Decoration::CPacked as u32 => _ = self.packed.insert(id),
            (Op::GroupDecorate, [group, ids @ ..]) if self.packed.contains(group) => self.packed.extend(ids),
            (Op::Constant, &[_, id, value] | &[_, id, value, 0]) => _ = self.lengths.insert(id, value as usize),
            (Op::TypeFunction, [id, signature @ ..]) => _ = self.signatures.insert(*id, signature),
            (Op::Function, [_, id, _, ty]) => _ = self.signatures.insert(*id, self.signatures.get(ty)?),
            (_, [id, rest @ ..]) => {
                if let (Op::TypePointer, &[class, to]) = (op, rest) {
                    self.pointers.extend(StorageClass::from_u32(class).map(|class| (*id, (class, to))));
                }
                self.layouts.insert(*id, self.lay_out(op, *id, rest)?);
            }
            _ => {}
        }
        Some(())
    }

    fn lay_out(&self, op: Op, id: Word, operands: &[Word]) -> Option<Layout> {
        let of = |ty: &Word| self.layouts.get(ty).copied();
        Some(match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, [bits, ..]) => Layout::aligned_to_size(*bits as usize / 8, true),
            (Op::TypePointer | Op::TypeForwardPointer, _) => Layout::aligned_to_size(8, false),
            (Op::TypeVector, [lane, lanes @ ..=16]) => {
                Layout::aligned_to_size(of(lane)?.bytes.checked_mul(lanes.next_power_of_two() as usize)?, *lanes != 3)
            }
            (Op::TypeArray, [item, length]) => {
                let item = of(item)?;
                Layout { bytes: item.bytes.checked_mul(*self.lengths.get(length)?)?, is_plain: false, ..item }
            }
            (Op::TypeStruct, members) => {
                let (mut bytes, mut align) = (0usize, 1);
                for member in members {
                    let member = of(member)?;
                    let own = if self.packed.contains(&id) { 1 } else { member.align };
                    (bytes, align) = (bytes.checked_next_multiple_of(own)?.checked_add(member.bytes)?, align.max(own));
                }
                Layout { bytes: bytes.checked_next_multiple_of(align)?, align, is_plain: false }
            }
            _ => return None,
        })
    }

    pub(super) fn entry(&self, name: &str) -> Option<Entry<'a>> {
        let name = super::adapter::literal(name);
        self.entries.iter().find_map(|entry| {
            let (&function, rest) = entry.split_first()?;
            let interface = rest.strip_prefix(&name[..])?;
            let (&returns, parameters) = self.signatures.get(&function)?.split_first()?;
            Some(Entry { function, interface, returns, parameters })
        })
    }

    pub(super) fn pointer(&self, ty: Word) -> Option<(StorageClass, Word)> {
        self.pointers.get(&ty).copied()
    }

    /// A parameter of this type, unless no launch can give one.
    pub(super) fn declared(&self, ty: Word) -> Option<Declared> {
        Some(match self.pointer(ty) {
            Some((StorageClass::CrossWorkgroup | StorageClass::UniformConstant, _)) => {
                Declared::Plain(Parameter::Buffer)
            }
            Some((StorageClass::Workgroup, _)) => Declared::Plain(Parameter::Local),
            // That is how compilers pass a struct by value.
            Some((StorageClass::Function, to)) => Declared::Words(self.layouts.get(&to)?.bytes),
            Some(_) => return None,
            None => match *self.layouts.get(&ty)? {
                Layout { bytes, is_plain: true, .. } => Declared::Plain(Parameter::Scalar(bytes as u8)),
                Layout { bytes, .. } => Declared::Words(bytes),
            },
        })
    }
}
