//! The `cpu` backend: the op model, compiled for the host's processor and run on all its cores.

#[cfg(feature = "cranelift")]
mod compiled;
mod cores;
mod helpers;
mod panels;
mod pieces;

use std::fs::File;
use std::io::{BufRead, BufReader};

use cores::Cores;
pub(crate) use panels::has_panel_product;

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
        Ok(Box::new(HostDriver::new(Cores::new())))
    }
}
