//! The `cpu` backend: the kernel as rustc compiled it, on all cores.
//!
//! A group stays on one thread. Its work-items are coroutines, which take turns between barriers. Work-items that
//! never cooperate run as plain loops, on one coroutine, so that a fault can abandon them without unwinding.

mod arguments;
mod executor;
mod fallback;
mod fiber;
mod group;
mod helpers;
mod stacks;
#[cfg(test)]
mod tests;
mod worker;

use std::fs::File;
use std::io::{BufRead, BufReader};

use fallback::CoresOrInterpreter;

use super::host::{self, HostDriver};
use super::{Backend, DeviceInfo, Driver};
use crate::{Error, ErrorKind, Result};

pub(crate) struct CpuBackend;

fn processor_name() -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    let line = lines.map_while(|line| line.ok()).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

// SAFETY: its driver runs whatever rustc has compiled, within the limits that are stated.
unsafe impl Backend for CpuBackend {
    fn name(&self) -> &str {
        "cpu"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let device = host::device_info(processor_name().unwrap_or_else(|| "host processor".to_owned()));
        Ok(vec![device.with_compute_units(helpers::cores() as u32)])
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        if index != 0 {
            return Err(Error::new(ErrorKind::NoDevice, format!("`cpu` has no device {index}; use device 0")));
        }
        Ok(Box::new(HostDriver::new(CoresOrInterpreter::new())))
    }
}
