//! The `cpu` backend: the op model, run on the host.

#[allow(dead_code, reason = "the interpreter runs on one thread")]
mod helpers;

use std::fs::File;
use std::io::{BufRead, BufReader};

use super::check::executor::Checker;
use super::host::{self, HostDriver};
use super::{Backend, DeviceInfo, Driver};
use crate::{Error, ErrorKind, Result};

pub(crate) struct CpuBackend;

fn processor_name() -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    let line = lines.map_while(|line| line.ok()).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

// SAFETY: its driver runs any verified op model, within the limits that are stated.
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
        let interpreter = Checker { device: host::device_info("interpreter"), trap_nan: false, lowered: false };
        Ok(Box::new(HostDriver::new(interpreter)))
    }
}
