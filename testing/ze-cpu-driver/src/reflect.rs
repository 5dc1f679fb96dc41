//! Reads from SPIR-V what the driver needs to check calls: each kernel's parameters and required sizes.

use spirv::{Decoration, ExecutionMode, FunctionParameterAttribute, Op, StorageClass};
use std::collections::{HashMap, HashSet};
use std::ffi::CString;

#[derive(Clone, Copy)]
pub enum Parameter {
    Value { size: usize },
    Global,
    Local,
}

#[derive(Clone, Default)]
pub struct EntryPoint {
    pub name: CString,
    pub parameters: Vec<Parameter>,
    pub group_size: Option<[u32; 3]>,
    pub sub_group_size: Option<u32>,
    /// Whether its own body exchanges values within a sub-group.
    pub shuffles: bool,
}

#[derive(Default)]
struct Module<'a> {
    /// Types and constants by id, with the operands that follow the id.
    definitions: HashMap<u32, (Op, &'a [u32])>,
    by_value: HashSet<u32>,
    packed: HashSet<u32>,
    entry_points: Vec<(u32, EntryPoint)>,
    function: u32,
}

/// The error is a build log.
pub fn entry_points(bytes: &[u8], newest_minor: u16) -> Result<Vec<EntryPoint>, String> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let ([spirv::MAGIC_NUMBER, version, _, _, _, instructions @ ..], 0) = (&words[..], bytes.len() % 4) else {
        return Err("the input is not SPIR-V".into());
    };
    let [_, major, minor, _] = version.to_be_bytes();
    if major != 1 || u16::from(minor) > newest_minor {
        return Err(format!("SPIR-V {major}.{minor} is not supported; the newest version is 1.{newest_minor}"));
    }
    let (mut module, mut rest, mut has_memory_model) = (Module::default(), instructions, false);
    while let Some(first) = rest.first() {
        let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize) else {
            return Err(format!("the instruction at word {} is cut short", words.len() - rest.len()));
        };
        let op = Op::from_u32(first & 0xffff).ok_or_else(|| format!("unknown opcode {}", first & 0xffff))?;
        has_memory_model |= op == Op::MemoryModel;
        module.read(op, operands)?;
        rest = after;
    }
    if !has_memory_model || module.function != 0 {
        return Err("the module is incomplete".into());
    }
    Ok(module.entry_points.into_iter().map(|(_, entry)| entry).collect())
}

impl<'a> Module<'a> {
    fn entry(&mut self, function: u32) -> Option<&mut EntryPoint> {
        self.entry_points.iter_mut().find(|(id, _)| *id == function).map(|(_, entry)| entry)
    }

    fn read(&mut self, op: Op, operands: &'a [u32]) -> Result<(), String> {
        const BY_VALUE: u32 = FunctionParameterAttribute::ByVal as u32;
        match (op, operands) {
            (Op::EntryPoint, [_, function, name @ ..]) => {
                let name: Vec<u8> =
                    name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
                let name = CString::new(name).expect("no zero is left");
                self.entry_points.push((*function, EntryPoint { name, ..EntryPoint::default() }));
            }
            (Op::ExecutionMode, [function, mode, values @ ..]) => {
                match (self.entry(*function), ExecutionMode::from_u32(*mode), values) {
                    (Some(entry), Some(ExecutionMode::LocalSize), &[x, y, z]) => entry.group_size = Some([x, y, z]),
                    (Some(entry), Some(ExecutionMode::SubgroupSize), &[size]) => entry.sub_group_size = Some(size),
                    _ => {}
                }
            }
            (Op::Decorate, &[id, decoration, BY_VALUE]) if decoration == Decoration::FuncParamAttr as u32 => {
                self.by_value.insert(id);
            }
            (Op::Decorate, &[id, decoration]) if decoration == Decoration::CPacked as u32 => {
                self.packed.insert(id);
            }
            (Op::TypeInt, [_, _, 1]) => return Err("an integer type is signed; kernels need signedness 0".into()),
            (
                Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeArray | Op::TypeStruct | Op::TypePointer,
                [id, rest @ ..],
            )
            | (Op::Constant, [_, id, rest @ ..]) => {
                self.definitions.insert(*id, (op, rest));
            }
            (Op::Function, [_, id, ..]) => self.function = *id,
            (Op::SubgroupShuffleINTEL, _) => self.entry(self.function).into_iter().for_each(|it| it.shuffles = true),
            (Op::FunctionEnd, _) => self.function = 0,
            (Op::FunctionParameter, &[ty, id]) => {
                let parameter = self.parameter(ty, id);
                if let Some(entry) = self.entry(self.function) {
                    let refusal =
                        || format!("parameter {} of {:?} has an illegal type", entry.parameters.len(), entry.name);
                    entry.parameters.push(parameter.ok_or_else(refusal)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn parameter(&self, ty: u32, id: u32) -> Option<Parameter> {
        let value = |ty| self.layout(ty, 0).map(|(size, _)| Parameter::Value { size });
        match *self.definitions.get(&ty)? {
            (Op::TypePointer, &[_, pointee]) if self.by_value.contains(&id) => value(pointee),
            (Op::TypePointer, &[class, _]) => match StorageClass::from_u32(class)? {
                StorageClass::CrossWorkgroup | StorageClass::UniformConstant => Some(Parameter::Global),
                StorageClass::Workgroup => Some(Parameter::Local),
                _ => None,
            },
            (Op::TypeArray, _) => None,
            _ => value(ty),
        }
    }

    /// Size and alignment, as in OpenCL C.
    fn layout(&self, ty: u32, depth: u32) -> Option<(usize, usize)> {
        let inner = |ty| if depth < 64 { self.layout(ty, depth + 1) } else { None };
        let aligned = |size: usize| (size > 0).then_some((size, size));
        match *self.definitions.get(&ty)? {
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => aligned(bits as usize / 8),
            (Op::TypePointer, _) => aligned(8),
            (Op::TypeVector, &[lane, lanes]) => {
                aligned(inner(lane)?.0.checked_mul((lanes as usize).next_power_of_two())?)
            }
            (Op::TypeArray, &[element, length]) => {
                let (size, alignment) = inner(element)?;
                Some((size.checked_mul(*self.definitions.get(&length)?.1.first()? as usize)?, alignment))
            }
            (Op::TypeStruct, members) => {
                let (mut end, mut widest) = (0usize, 1);
                for &member in members {
                    let (size, alignment) = inner(member)?;
                    let alignment = if self.packed.contains(&ty) { 1 } else { alignment };
                    (end, widest) =
                        (end.checked_next_multiple_of(alignment)?.checked_add(size)?, widest.max(alignment));
                }
                Some((end.checked_next_multiple_of(widest)?, widest))
            }
            _ => None,
        }
    }
}
