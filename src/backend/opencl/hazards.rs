//! Faults of drivers that the generated code cannot rule out.

use std::sync::Once;

use super::device::Device;
use super::quirks::Quirks;
use crate::settings;

pub(super) fn warn_once(device: &Device) {
    static INTEL: Once = Once::new();
    static POCL: Once = Once::new();
    let (once, hazard) = match device.quirks {
        Quirks { illegal_avx512: true, .. } if targets_avx512() => (
            &INTEL,
            "with AVX-512, Intel's CPU runtime can build a large kernel into an illegal instruction. zehat avoids the \
             known causes; if the process ends with SIGILL, set CL_CONFIG_CPU_TARGET_ARCH=core-avx2",
        ),
        Quirks { aborts: true, .. } => (
            &POCL,
            "before version 7, PoCL aborts the process on some correct kernels; update it, or set ZEHAT_DEVICE=cpu",
        ),
        _ => return,
    };
    once.call_once(|| log::warn!("{hazard}"));
}

fn targets_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx512vl") {
        return false;
    }
    settings::text("CL_CONFIG_CPU_TARGET_ARCH").is_none_or(|arch| !arch.starts_with("core"))
}
