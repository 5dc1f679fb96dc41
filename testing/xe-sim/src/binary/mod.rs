//! A "zebin": the ELF file that Intel's compiler makes of a module.

mod info;

use std::collections::HashMap;
use std::sync::Arc;

use object::read::elf::{ElfFile64, ElfSection64};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex};

pub(crate) use self::info::{Addressing, Item, KernelInfo};
use crate::instruction::{Code, Layout};
use crate::stop::{Result, stop};
use crate::{Family, Memory, Stop};

type File<'a> = ElfFile64<'a, LittleEndian>;
type Section<'a, 'b> = ElfSection64<'a, 'b, LittleEndian>;

/// The size of the implicit arguments, which lie before a thread's data. No supported kernel has any.
const CROSS_THREAD_OFFSET: &str = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0";

/// A module whose constants and variables are in a [`Memory`].
pub struct Module {
    kernels: HashMap<String, Result<Arc<Kernel>>>,
    data: Vec<u64>,
}

/// One kernel's machine code, and how it is started.
pub struct Kernel {
    pub(crate) info: KernelInfo,
    pub(crate) code: Code,
    pub(crate) constants: u64,
    pub(crate) variables: u64,
}

impl Module {
    /// Reads what `zeModuleGetNativeBinary` returns, or `ocloc` writes.
    pub fn load(binary: &[u8], family: Family, memory: &mut Memory) -> Result<Self> {
        let file = File::parse(binary).map_err(malformed)?;
        let Some(info) = file.section_by_name(".ze_info") else {
            stop!("the module is not a zebin: it has no .ze_info")
        };
        let info: info::Info = serde_norway::from_slice(info.data().map_err(malformed)?).map_err(malformed)?;

        let is_data =
            |section: &Section| section.name().is_ok_and(|name| name.starts_with(".data") || name.starts_with(".bss"));
        let data: Vec<Section> = file.sections().filter(is_data).collect();
        let addresses: HashMap<SectionIndex, u64> =
            data.iter().map(|section| (section.index(), memory.allocate(section.size() as usize))).collect();
        for section in &data {
            let mut bytes = relocated(&file, section, &addresses)?;
            bytes.resize(section.size() as usize, 0);
            memory.bytes(addresses[&section.index()], bytes.len())?.copy_from_slice(&bytes);
        }
        let address_of = |name| file.section_by_name(name).map_or(0, |section| addresses[&section.index()]);

        let kernel = |info: KernelInfo| {
            let Some(text) = file.section_by_name(&format!(".text.{}", info.name)) else { stop!("it has no code") };
            let layout = Layout { family, registers: info.execution_env.grf_count };
            let code = Code::new(relocated(&file, &text, &addresses)?, layout);
            Ok(Arc::new(Kernel {
                info,
                code,
                constants: address_of(".data.const"),
                variables: address_of(".data.global"),
            }))
        };
        let kernels = info.kernels.into_iter().map(|info| (info.name.clone(), kernel(info))).collect();
        Ok(Self { kernels, data: addresses.into_values().collect() })
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Result<Arc<Kernel>> {
        let Some(kernel) = self.kernels.get(name) else { stop!("the module has no kernel `{name}`") };
        kernel.clone().map_err(|stop| stop.at(format_args!("in kernel `{name}`")))
    }

    /// Frees the module's constants and variables.
    pub fn unload(self, memory: &mut Memory) {
        self.data.into_iter().for_each(|address| memory.free(address));
    }
}

impl Kernel {
    /// Its name in the module.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// The work-items of a thread.
    pub fn simd_size(&self) -> usize {
        self.info.execution_env.simd_size
    }

    /// The registers of a thread.
    pub fn registers(&self) -> usize {
        self.info.execution_env.grf_count
    }

    /// Whether the code uses this argument as the address of a buffer.
    pub fn takes_buffer(&self, index: usize) -> bool {
        let is_buffer = |item: &Item| item.arg_type == "arg_bypointer" && item.addrmode != Some(Addressing::Slm);
        self.info.payload_arguments.iter().any(|item| item.arg_index == Some(index) && is_buffer(item))
    }
}

fn malformed(error: impl std::fmt::Display) -> Stop {
    format!("the module is not a valid zebin: {error}").into()
}

fn relocated(file: &File, section: &Section, addresses: &HashMap<SectionIndex, u64>) -> Result<Vec<u8>> {
    let mut bytes = section.data().map_err(malformed)?.to_vec();
    for (offset, relocation) in section.relocations() {
        let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
            (relocation.target(), relocation.flags())
        else {
            stop!("a relocation has no symbol")
        };
        let symbol = file.symbol_by_index(symbol).map_err(malformed)?;
        let value =
            match (symbol.section_index().and_then(|index| addresses.get(&index)), symbol.name().map_err(malformed)?) {
                (Some(base), _) => base + symbol.address(),
                (None, CROSS_THREAD_OFFSET) => 0,
                (None, name) => {
                    stop!("the code refers to `{name}`, and calls out of a kernel's own section are not simulated")
                }
            };
        let value = value.wrapping_add_signed(relocation.addend()).to_le_bytes();
        let part = match r_type {
            1 => &value[..],
            2 => &value[..4],
            3 => &value[4..],
            _ => stop!("relocations of type {r_type} are not simulated"),
        };
        let Some(place) = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..part.len())) else {
            return Err(malformed("a relocation lies outside its section"));
        };
        place.copy_from_slice(part);
    }
    Ok(bytes)
}
