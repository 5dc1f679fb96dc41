//! Runs hand-assembled SPIR-V through `zehat::level_zero`, with no macro and no runtime.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, MemoryModel, StorageClass,
};
use std::error::Error;
use zehat::level_zero::{
    Arg, BuildOptions, CommandList, Context, Device, Engine, EventPool, Memory, MemoryKind, Module,
};

/// `kernel void scale(global float *data, float factor) { data[get_global_id(0)] *= factor; }`
fn assemble() -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut b = Builder::new();
    // The default is 1.6, which is newer than Intel's drivers take.
    b.set_version(1, 2);
    for capability in [Capability::Addresses, Capability::Kernel, Capability::Int64] {
        b.capability(capability);
    }
    b.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);

    let (void, float, long) = (b.type_void(), b.type_float(32, None), b.type_int(64, 0));
    let long3 = b.type_vector(long, 3);
    let id_pointer = b.type_pointer(None, StorageClass::Input, long3);
    let global_id = b.variable(id_pointer, None, StorageClass::Input, None);
    b.decorate(global_id, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);

    let float_pointer = b.type_pointer(None, StorageClass::CrossWorkgroup, float);
    let signature = b.type_function(void, [float_pointer, float]);
    let scale = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    let (data, factor) = (b.function_parameter(float_pointer)?, b.function_parameter(float)?);
    b.begin_block(None)?;
    let id = b.load(long3, None, global_id, None, [])?;
    let x = b.composite_extract(long, None, id, [0])?;
    let element = b.in_bounds_ptr_access_chain(float_pointer, None, data, x, [])?;
    let old = b.load(float, None, element, None, [])?;
    let new = b.f_mul(float, None, old, factor)?;
    b.store(element, new, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::Kernel, scale, "scale", [global_id]);
    Ok(b.module().assemble())
}

fn main() -> Result<(), Box<dyn Error>> {
    const GROUPS: u32 = 64;
    const GROUP_SIZE: u32 = 256;
    const BYTES: usize = (GROUPS * GROUP_SIZE) as usize * size_of::<f32>();

    let context = Context::new(&Device::all()?[0])?;
    // SAFETY: the module is valid SPIR-V and declares no extension.
    let module = unsafe { Module::from_spirv(&context, &assemble()?, &BuildOptions::new())? };
    let mut kernel = module.kernel("scale")?;
    kernel.set_group_size([GROUP_SIZE, 1, 1])?;

    let mut host = Memory::new(&context, MemoryKind::Host, BYTES)?;
    let device = Memory::new(&context, MemoryKind::Device, BYTES)?;
    host.as_mut_slice::<f32>()?.iter_mut().zip(0u16..).for_each(|(value, index)| *value = index.into());

    let mut list = CommandList::immediate(&context, Engine::Compute)?;
    let mut timer = EventPool::with_timestamps(&context, 1)?.event()?;
    let arguments = [Arg::memory(&device), Arg::value(&3.0f32)];
    list.copy(&host, 0..BYTES, &device, 0)?;
    // SAFETY: there is one work-item for each element of `device`, and it touches nothing else.
    list.timed(&mut timer, |list| unsafe { list.launch(&mut kernel, [GROUPS, 1, 1], &arguments) })?;
    list.copy(&device, 0..BYTES, &host, 0)?;
    list.synchronize(None)?;

    if !host.as_mut_slice::<f32>()?.iter().zip(0u16..).all(|(&value, index)| value == 3.0 * f32::from(index)) {
        return Err("the device returned wrong values".into());
    }
    let time = timer.timestamps()?.ok_or("the kernel left no timestamps")?.duration();
    println!("{}: correct, in {time:?}", context.device().properties().name());
    Ok(())
}
