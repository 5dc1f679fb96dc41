use super::driver;
use crate::Outcome;
use crate::ffi::{Array, Tagged};
use crate::objects::{Context, Handle, STATE};
use level_zero_sys::*;

pub fn create(driver: Handle, desc: &ze_context_desc_t, context: &mut ze_context_handle_t) -> Outcome {
    create_on(driver, desc, Vec::new(), context)
}

pub fn create_ex(
    driver: Handle,
    desc: &ze_context_desc_t,
    count: u32,
    devices: Array<ze_device_handle_t>,
    context: &mut ze_context_handle_t,
) -> Outcome {
    create_on(driver, desc, devices.handles(count)?, context)
}

fn create_on(driver: Handle, desc: &ze_context_desc_t, devices: Vec<Handle>, out: &mut ze_context_handle_t) -> Outcome {
    driver::check(driver)?;
    desc.check_tag()?;
    devices.iter().try_for_each(|device| device.device_index().map(drop))?;
    let devices = if devices.is_empty() { Handle::devices().collect() } else { devices };
    let mut state = STATE.lock();
    let lost = state.lost;
    *out = state.contexts.insert(Context { devices, lost }).raw();
    Ok(())
}

pub fn destroy(context: Handle) -> Outcome {
    let mut state = STATE.lock();
    let busy = state.streams.iter().any(|(_, stream)| stream.engine.context == context && !stream.is_idle());
    require!(!busy, "the context has work in flight");
    state.contexts.remove(context).map(drop)
}

pub fn status(context: Handle) -> Outcome {
    STATE.lock().usable(context, None)
}
