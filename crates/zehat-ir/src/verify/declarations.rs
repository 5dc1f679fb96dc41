//! The rules for what a kernel declares.

use super::{Site, Verdict, VerifyError, declared, limits};
use crate::*;

pub(super) fn verify(kernel: &Kernel) -> Result<(), VerifyError> {
    sizes(kernel)
        .and_then(|()| attributes(kernel.attributes))
        .map_err(|complaint| VerifyError::new(kernel, Site::Kernel, "", complaint))?;

    let mut given = vec![false; kernel.memories.len()];
    for (handle, info) in kernel.params.iter() {
        param(kernel, info.kind, &mut given).map_err(|complaint| {
            VerifyError::new(kernel, Site::Param(handle), &format!(", parameter `{}`", info.name), complaint)
        })?;
    }
    for (handle, info) in kernel.memories.iter() {
        memory(&info.storage, given[handle.index()]).map_err(|complaint| {
            VerifyError::new(kernel, Site::Memory(handle), &format!(", memory `{}`", info.name), complaint)
        })?;
    }
    Ok(())
}

fn sizes(kernel: &Kernel) -> Verdict {
    for (what, count, limit) in [
        ("parameters", kernel.params.len(), limits::PARAMS),
        ("memories", kernel.memories.len(), limits::MEMORIES),
        ("variables", kernel.variables.len(), limits::VARIABLES),
        ("values", kernel.values.len(), limits::VALUES),
        ("labels", kernel.labels.len(), limits::VALUES),
        ("source files", kernel.files.len(), limits::MEMORIES),
    ] {
        require!(count <= limit, "there are {count} {what}, and the limit is {limit}; split the kernel");
    }
    let names = std::iter::once(&kernel.name)
        .chain(kernel.params.iter().map(|(_, info)| &info.name))
        .chain(kernel.memories.iter().map(|(_, info)| &info.name))
        .chain(kernel.variables.iter().filter_map(|(_, info)| info.name.as_ref()))
        .chain(kernel.values.iter().filter_map(|(_, info)| info.name.as_ref()))
        .chain(kernel.labels.iter().filter_map(|(_, info)| info.name.as_ref()))
        .chain(kernel.files.iter().map(|(_, path)| path));
    for name in names {
        require!(name.len() <= limits::NAME_BYTES, "the name `{name:.40}…` is over {} bytes", limits::NAME_BYTES);
    }
    Ok(())
}

fn attributes(attributes: Attributes) -> Verdict {
    if let Some(local) = attributes.local {
        let items: u128 = local.into_iter().map(u128::from).product();
        let limit = limits::GROUP_SIZE as u128;
        require!((1..=limit).contains(&items), "a group of {local:?} has {items} work-items; it needs 1 to {limit}");
    }
    if let Some(size) = attributes.sub_group {
        require!(size.is_power_of_two() && size <= 64, "a sub-group size is a power of two up to 64, not {size}");
    }
    Ok(())
}

fn param(kernel: &Kernel, kind: ParamKind, given: &mut [bool]) -> Verdict {
    let ParamKind::Memory(memory) = kind else { return Ok(()) };
    let MemoryInfo { name, storage } = declared(&kernel.memories, memory, "memory")?;
    let at_launch = matches!(storage, Storage::Buffer { .. } | Storage::LaunchLocal { .. });
    require!(at_launch, "`{name}` has a fixed size, so it takes no parameter");
    require!(!std::mem::replace(&mut given[memory.index()], true), "`{name}` already has a parameter");
    Ok(())
}

fn memory(storage: &Storage, given: bool) -> Verdict {
    let limit = limits::ARRAY_LEN;
    match storage {
        Storage::Buffer { element, .. } | Storage::LaunchLocal { element } => {
            let Element { ty, bytes } = *element;
            require!(given, "it is given at launch, but has no parameter");
            require!((1..=limit).contains(&(bytes as usize)), "an element has 1 to {limit} bytes, not {bytes}");
            if let Some(ty) = ty {
                require!(ty != Type::Bool, "memory that is given at launch cannot hold bool; use u8");
                require!(bytes % ty.bytes() == 0, "an element of {bytes} bytes does not hold whole values of {ty}");
            }
        }
        Storage::Local { len, .. } | Storage::Private { len, .. } => {
            require!(*len as usize <= limit, "an array has at most {limit} scalars, not {len}; use a buffer");
        }
        Storage::Table { ty, values } => {
            require!((1..=limit).contains(&values.len()), "a table has 1 to {limit} values, not {}", values.len());
            for value in values {
                require!(value.ty() == *ty, "a table of {ty} holds a value of {}", value.ty());
            }
        }
    }
    Ok(())
}
