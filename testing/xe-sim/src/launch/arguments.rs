//! The data that all threads of a launch get, laid out as `.ze_info` says.

use std::ops::Range;

use super::{Argument, Launch};
use crate::Memory;
use crate::binary::{Addressing, Item};
use crate::message::{PRIVATE_BASE, Surfaces};
use crate::stop::{Result, stop};

pub(super) struct Arguments {
    pub bytes: Vec<u8>,
    pub surfaces: Surfaces,
    pub local_bytes: usize,
}

struct Writer<'a> {
    launch: &'a Launch,
    memory: &'a Memory,
    surfaces: Surfaces,
    /// The end of the local memory given out so far, as the arguments count it.
    local_bytes: usize,
}

impl Arguments {
    pub fn new(launch: &Launch, memory: &Memory) -> Result<Self> {
        let info = &launch.kernel.info;
        if info.execution_env.require_implicit_arg_buffer {
            stop!("a buffer of implicit arguments is not simulated");
        }
        let end = info.payload_arguments.iter().map(|item| item.offset + item.size).max().unwrap_or(0);
        let mut bytes = vec![0; end.max(info.execution_env.inline_data_payload_size).next_multiple_of(32)];
        let fixed = info.execution_env.slm_size;
        let added_by_code = if info.execution_env.slm_alloc_mode == 1 { 0 } else { fixed };
        let mut writer = Writer { launch, memory, surfaces: Surfaces::default(), local_bytes: fixed - added_by_code };
        // Local memory is given out in the order of the arguments.
        let mut items: Vec<&Item> = info.payload_arguments.iter().collect();
        items.sort_by_key(|item| item.arg_index);
        for item in items {
            let value = writer.value(item)?;
            let length = item.size.min(value.len());
            bytes[item.offset..][..length].copy_from_slice(&value[..length]);
        }
        for binding in &info.binding_table_indices {
            let surface = writer.surface(Some(binding.arg_index))?;
            writer.surfaces.bound.insert(binding.bti_value, surface);
        }
        Ok(Self { bytes, surfaces: writer.surfaces, local_bytes: added_by_code + writer.local_bytes })
    }
}

impl Writer<'_> {
    fn argument(&self, index: Option<usize>) -> Result<&Argument> {
        let Some(Some(argument)) = index.and_then(|index| self.launch.arguments.get(index)) else {
            stop!("argument {} was never set", index.unwrap_or(0))
        };
        Ok(argument)
    }

    fn address(&self, index: Option<usize>) -> Result<u64> {
        match self.argument(index)? {
            Argument::Bytes(bytes) if bytes.len() == 8 => Ok(u64::from_le_bytes(bytes.as_chunks().0[0])),
            // A size with no value is how Level Zero passes a null pointer too.
            Argument::Local(_) => Ok(0),
            Argument::Bytes(_) => stop!("argument {} is not an address", index.unwrap_or(0)),
        }
    }

    /// As Intel's driver does, it starts at the allocation if the code can be told an offset, and else at the pointer.
    fn surface(&self, index: Option<usize>) -> Result<Range<u64>> {
        let address = self.address(index)?;
        let allocation = self.memory.allocation(address).unwrap_or(address..address);
        let items = &self.launch.kernel.info.payload_arguments;
        let takes_offset = items.iter().any(|item| item.arg_type == "buffer_offset" && item.arg_index == index);
        Ok(if takes_offset { allocation } else { address..allocation.end })
    }

    fn value(&mut self, item: &Item) -> Result<Vec<u8>> {
        let Launch { kernel, groups, group_size, offset, .. } = self.launch;
        let triple = |values: &[u32; 3]| values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let number = |value: u64| value.to_le_bytes().to_vec();
        let index = item.arg_index;
        Ok(match (item.arg_type.as_str(), item.addrmode) {
            ("global_id_offset", _) => triple(offset),
            ("local_size" | "enqueued_local_size", _) => triple(group_size),
            ("group_count", _) => triple(groups),
            ("global_size", _) => triple(&std::array::from_fn(|axis| groups[axis].wrapping_mul(group_size[axis]))),
            ("work_dimensions", _) => {
                number((1..3).rfind(|&axis| groups[axis].max(group_size[axis]) > 1).unwrap_or(0) as u64 + 1)
            }
            ("private_base_stateless", _) => number(PRIVATE_BASE),
            (kind @ ("const_base" | "global_base"), addressing) => {
                let address = if kind == "const_base" { kernel.constants } else { kernel.variables };
                let surface = self.memory.allocation(address).unwrap_or(0..0);
                if let Some(index) = item.bti_value {
                    self.surfaces.bound.insert(index, surface.clone());
                }
                number(if addressing == Some(Addressing::Bindless) {
                    self.surfaces.bindless(surface).into()
                } else {
                    address
                })
            }
            ("arg_byvalue", _) => match self.argument(index)? {
                Argument::Bytes(bytes) => bytes.get(item.source_offset..).unwrap_or(&[]).to_vec(),
                // Intel's driver takes a missing value for zeros.
                Argument::Local(_) => Vec::new(),
            },
            ("arg_bypointer", Some(Addressing::Slm)) => {
                let &Argument::Local(length) = self.argument(index)? else {
                    stop!("argument {} must be a size", index.unwrap_or(0))
                };
                let start = self.local_bytes.next_multiple_of(item.slm_alignment.unwrap_or(16).max(1));
                self.local_bytes = start + length;
                number(start as u64)
            }
            ("arg_bypointer", Some(Addressing::Bindless)) => {
                number(self.surfaces.bindless(self.surface(index)?).into())
            }
            ("arg_bypointer" | "buffer_address", _) => number(self.address(index)?),
            ("buffer_offset", _) => number(self.address(index)? - self.surface(index)?.start),
            ("buffer_size", _) => number(self.surface(index)?.end - self.address(index)?),
            (kind, _) => stop!("arguments of the kind `{kind}` are not simulated"),
        })
    }
}
