//! A kernel in hand-written SPIR-V, and what the tests of the wrappers share.

use crate::rig;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::*;
use zehat::level_zero::{
    Arg, BuildOptions, CommandList, Context, Device, Engine, Error, ErrorKind, Kernel, Memory, MemoryKind, Module,
    Result,
};

/// The elements that one launch of [`step`] covers.
pub const LEN: usize = 256;
pub const BYTES: usize = LEN * 4;

/// How to vary the module of `step(data: *u32, add: u32)`, which does `data[id] = 3 * data[id] + add`. Steps do not
/// commute, so the result shows their order.
#[derive(Default)]
pub struct Source {
    pub minor_version: Option<u8>,
    pub declares_f64: bool,
    pub group_size: Option<u32>,
    pub sub_group_size: Option<u32>,
    /// Adds a pointer to local memory as a third parameter.
    pub takes_local: bool,
    /// Makes the 3 a specialisation constant with id 7.
    pub specialises: bool,
    /// Calls `no_such_function`, which nothing defines.
    pub imports: bool,
}

impl Source {
    pub fn assemble(&self) -> Vec<u32> {
        let mut b = Builder::new();
        b.set_version(1, self.minor_version.unwrap_or(2));
        for capability in [Capability::Addresses, Capability::Kernel, Capability::Int64, Capability::Linkage] {
            b.capability(capability);
        }
        if self.declares_f64 {
            b.capability(Capability::Float64);
        }
        b.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
        let (void, int, long) = (b.type_void(), b.type_int(32, 0), b.type_int(64, 0));
        let long3 = b.type_vector(long, 3);
        let id_pointer = b.type_pointer(None, StorageClass::Input, long3);
        let global_id = b.variable(id_pointer, None, StorageClass::Input, None);
        b.decorate(global_id, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);
        let three = if self.specialises { b.spec_constant_bit32(int, 3) } else { b.constant_bit32(int, 3) };
        if self.specialises {
            b.decorate(three, Decoration::SpecId, [Operand::LiteralBit32(7)]);
        }
        let import = self.imports.then(|| {
            let signature = b.type_function(int, []);
            let function = b.begin_function(int, None, FunctionControl::NONE, signature).unwrap();
            b.end_function().unwrap();
            let linkage = ["no_such_function".into(), Operand::LinkageType(LinkageType::Import)];
            b.decorate(function, Decoration::LinkageAttributes, linkage);
            function
        });

        let pointer = b.type_pointer(None, StorageClass::CrossWorkgroup, int);
        let mut types = vec![pointer, int];
        types.extend(self.takes_local.then(|| b.type_pointer(None, StorageClass::Workgroup, int)));
        let signature = b.type_function(void, types.clone());
        let step = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
        let parameters: Vec<_> = types.iter().map(|&ty| b.function_parameter(ty).unwrap()).collect();
        b.begin_block(None).unwrap();
        let id = b.load(long3, None, global_id, None, []).unwrap();
        let x = b.composite_extract(long, None, id, [0]).unwrap();
        let element = b.in_bounds_ptr_access_chain(pointer, None, parameters[0], x, []).unwrap();
        let old = b.load(int, None, element, None, []).unwrap();
        let factor = import.map_or(three, |import| b.function_call(int, None, import, []).unwrap());
        let product = b.i_mul(int, None, old, factor).unwrap();
        let new = b.i_add(int, None, product, parameters[1]).unwrap();
        b.store(element, new, None, []).unwrap();
        b.ret().unwrap();
        b.end_function().unwrap();
        b.entry_point(ExecutionModel::Kernel, step, "step", [global_id]);
        if let Some(size) = self.group_size {
            b.execution_mode(step, ExecutionMode::LocalSize, [size, 1, 1]);
        }
        if let Some(size) = self.sub_group_size {
            b.capability(Capability::SubgroupDispatch);
            b.execution_mode(step, ExecutionMode::SubgroupSize, [size]);
        }
        b.module().assemble()
    }

    pub fn kernel(&self) -> zehat::SpirvKernel {
        // SAFETY: every variant is valid SPIR-V without extensions.
        unsafe { zehat::SpirvKernel::new(bytemuck::cast_slice(&self.assemble()), "step") }.unwrap()
    }

    pub fn build(&self, context: &Context, options: &BuildOptions) -> Result<Module> {
        // SAFETY: every variant is valid SPIR-V without extensions.
        unsafe { Module::from_spirv(context, &self.assemble(), options) }
    }
}

pub fn context() -> Context {
    Context::new(&Device::all().unwrap()[0]).unwrap()
}

pub fn kernel(context: &Context) -> Result<Kernel> {
    let mut kernel = Source::default().build(context, &BuildOptions::new())?.kernel("step")?;
    kernel.set_group_size([64, 1, 1])?;
    Ok(kernel)
}

/// Launches a kernel with groups of 64 over the first [`LEN`] elements of `data`.
pub fn step<Mode>(list: &mut CommandList<Mode>, kernel: &mut Kernel, data: &Memory, add: u32) -> Result<()> {
    assert!(data.size() >= BYTES);
    // SAFETY: each work-item touches its own element, and there are enough.
    unsafe { list.launch(kernel, [LEN as u32 / 64, 1, 1], &[Arg::memory(data), Arg::value(&add)]) }
}

/// The first [`LEN`] elements of `data`, which no unfinished work writes.
pub fn download(data: &Memory) -> Result<Vec<u32>> {
    let mut host = Memory::new(data.context(), MemoryKind::Host, BYTES)?;
    let mut list = CommandList::immediate(data.context(), Engine::Copy)?;
    list.copy(data, 0..BYTES, &host, 0)?;
    list.synchronize(None)?;
    Ok(host.as_mut_slice()?.to_vec())
}

/// Runs `body` in a process of its own for a discrete, an integrated and an API 1.3 device.
#[track_caller]
pub fn in_each_pose(body: impl Fn()) {
    for setting in [("ZE_CPU_POSE", "discrete"), ("ZE_CPU_POSE", "integrated"), ("ZE_CPU_RELEASE", "22.43")] {
        rig::isolate(&[setting, ("ZEHAT_DEVICE", "level-zero")], &body);
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "wanted {kind:?} with {words:?}, got {error:?}");
    error
}
