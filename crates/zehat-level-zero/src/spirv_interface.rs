//! What a SPIR-V module needs and what its kernels take.
//!
//! Drivers end the process on some modules that they cannot take, and accept arguments of the wrong size or kind in
//! silence, so both are checked here. This is not a validator.

use super::{Error, Result};
use rspirv::spirv::{AddressingModel, Capability, ExecutionMode, MAGIC_NUMBER, MemoryModel, Op, StorageClass};
use std::collections::HashMap;
use std::fmt;

/// What a kernel's parameter must be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Memory,
    Local,
    Value(usize),
    /// A struct, image or sampler, or any parameter of a native binary.
    Unchecked,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("memory"),
            Self::Local => f.write_str("local memory"),
            Self::Value(size) => write!(f, "a value of {size} bytes"),
            Self::Unchecked => f.write_str("anything"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Interface {
    pub version: (u16, u16),
    capabilities: Vec<u32>,
    pub kernels: HashMap<String, Vec<Parameter>>,
    /// Of the kernels that fix one.
    pub group_sizes: HashMap<String, [u32; 3]>,
}

impl Interface {
    pub fn read(words: &[u32]) -> Result<Self> {
        let malformed = |why| Error::invalid(format!("the module is not SPIR-V: {why}. Check it with spirv-val"));
        let [MAGIC_NUMBER, version, _, _, _, instructions @ ..] = words else {
            return Err(malformed("it has no header in the host's byte order"));
        };
        let [_, major, minor, _] = version.to_be_bytes();
        let mut interface = Self { version: (major.into(), minor.into()), ..Self::default() };
        let (mut types, mut signatures, mut entries) = (HashMap::new(), HashMap::new(), Vec::new());

        let mut rest = instructions;
        while let [first, ..] = rest {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize) else {
                return Err(malformed("an instruction has a wrong length"));
            };
            rest = after;
            match (Op::from_u32(first & 0xffff), operands) {
                (Some(Op::Capability), &[capability]) => interface.capabilities.push(capability),
                (Some(Op::MemoryModel), &[addressing, memory])
                    if (addressing, memory) != (AddressingModel::Physical64 as u32, MemoryModel::OpenCL as u32) =>
                {
                    return Err(Error::invalid(
                        "the module is for Vulkan, OpenGL or a 32-bit device. Compile it for OpenCL with 64-bit \
                         addresses (the target spirv64)",
                    ));
                }
                (Some(Op::EntryPoint), [_, function, name @ ..]) => {
                    entries.push((*function, super::call::text(bytemuck::cast_slice(name))));
                }
                (Some(Op::ExecutionMode), &[id, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                    let named = entries.iter().filter(|(function, _)| *function == id);
                    interface.group_sizes.extend(named.map(|(_, name): &(u32, String)| (name.clone(), [x, y, z])));
                }
                (Some(Op::TypeInt | Op::TypeFloat), &[id, bits, ..]) => {
                    types.insert(id, Parameter::Value(bits as usize / 8));
                }
                // Drivers differ on whether a vector of three is padded to four.
                (Some(Op::TypeVector), &[id, lane, lanes @ (2 | 4 | 8 | 16)]) => {
                    if let Some(&Parameter::Value(size)) = types.get(&lane) {
                        types.insert(id, Parameter::Value(size.saturating_mul(lanes as usize)));
                    }
                }
                (Some(Op::TypePointer), &[id, class, _]) => {
                    let parameter = match StorageClass::from_u32(class) {
                        Some(StorageClass::CrossWorkgroup | StorageClass::UniformConstant) => Parameter::Memory,
                        Some(StorageClass::Workgroup) => Parameter::Local,
                        _ => Parameter::Unchecked,
                    };
                    types.insert(id, parameter);
                }
                (Some(Op::TypeFunction), [id, _, parameters @ ..]) => {
                    signatures.insert(*id, parameters);
                }
                (Some(Op::Function), [_, id, _, signature]) => {
                    let Some(parameters) = signatures.get(signature) else { continue };
                    for (_, name) in entries.iter().filter(|(function, _)| function == id) {
                        let kinds = parameters.iter().map(|id| types.get(id).copied().unwrap_or(Parameter::Unchecked));
                        interface.kernels.insert(name.clone(), kinds.collect());
                    }
                }
                _ => {}
            }
        }
        Ok(interface)
    }

    pub fn declares(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rspirv::binary::Assemble;
    use rspirv::spirv::{ExecutionModel, FunctionControl};

    fn module() -> Vec<u32> {
        let mut b = rspirv::dr::Builder::new();
        b.set_version(1, 2);
        b.capability(Capability::Float64);
        let (void, int) = (b.type_void(), b.type_int(16, 0));
        let parameters = [
            b.type_pointer(None, StorageClass::CrossWorkgroup, int),
            b.type_pointer(None, StorageClass::Workgroup, int),
            int,
            b.type_vector(int, 4),
            b.type_struct([int]),
        ];
        let signature = b.type_function(void, parameters);
        let function = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
        b.end_function().unwrap();
        b.entry_point(ExecutionModel::Kernel, function, "four", [int]);
        b.module().assemble()
    }

    #[test]
    fn reads_version_capabilities_and_parameters() {
        use Parameter::*;
        let interface = Interface::read(&module()).unwrap();
        assert_eq!(interface.version, (1, 2));
        assert!(interface.declares(Capability::Float64) && !interface.declares(Capability::Float16));
        assert_eq!(interface.kernels["four"], [Memory, Local, Value(2), Value(8), Unchecked]);
    }

    #[test]
    fn modules_for_other_environments_are_refused() {
        let read = |addressing, memory| {
            let mut b = rspirv::dr::Builder::new();
            b.memory_model(addressing, memory);
            Interface::read(&b.module().assemble())
        };
        read(AddressingModel::Physical64, MemoryModel::OpenCL).unwrap();
        for refused in [
            read(AddressingModel::Logical, MemoryModel::GLSL450),
            read(AddressingModel::Physical32, MemoryModel::OpenCL),
        ] {
            assert!(refused.unwrap_err().to_string().contains("spirv64"));
        }
    }

    #[test]
    fn damaged_modules_end_in_a_result() {
        let (good, mut random) = (module(), fastrand::Rng::with_seed(1));
        let refused = (0..2000).filter(|_| {
            let mut words = good.clone();
            words[random.usize(..good.len())] = random.u32(..) >> random.u32(..32);
            Interface::read(&words[..random.usize(..=good.len())]).is_err()
        });
        assert!(refused.count() > 1000);
    }
}
