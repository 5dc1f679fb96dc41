//! Why there is no device. The loader answers every set-up problem with one code, so this looks at the system.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

const INTEL: &str = "0x8086";
const PACKAGES: &str = "libze1, libze-intel-gpu1 and intel-opencl-icd on Ubuntu, oneapi-level-zero and intel-level-zero \
                        on Fedora; Debian 13 has only libze1, so take the driver from Intel's compute-runtime releases";

/// What the system shows of Intel's GPUs.
#[derive(Debug, Default, PartialEq)]
pub(super) struct System {
    windows: bool,
    wsl: bool,
    has_wsl_node: bool,
    has_driver_library: bool,
    gpus: Vec<Gpu>,
}

#[derive(Debug, PartialEq)]
struct Gpu {
    kernel_driver: Option<String>,
    /// The render node's path, and how opening it failed.
    node: Option<(String, Option<ErrorKind>)>,
}

impl System {
    pub(super) fn inspect() -> Self {
        if cfg!(windows) {
            return Self { windows: true, ..Self::default() };
        }
        let extra = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let mut system = Self::under(Path::new("/"));
        system.has_driver_library |= std::env::split_paths(&extra).any(|folder| has_driver_library(&folder));
        system
    }

    fn under(root: &Path) -> Self {
        let read = |path: &Path| fs::read_to_string(path).unwrap_or_default().trim().to_lowercase();
        let names = |path: &Path| -> Vec<String> {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
        };
        let pci = root.join("sys/bus/pci/devices");
        let gpus = names(&pci)
            .into_iter()
            .map(|name| pci.join(name))
            .filter(|device| read(&device.join("vendor")) == INTEL && read(&device.join("class")).starts_with("0x03"))
            .map(|device| Gpu {
                kernel_driver: read(&device.join("uevent"))
                    .lines()
                    .find_map(|line| Some(line.strip_prefix("driver=")?.to_owned())),
                node: names(&device.join("drm")).into_iter().find(|name| name.starts_with("renderD")).map(|name| {
                    let opened = fs::File::options().read(true).write(true).open(root.join("dev/dri").join(&name));
                    (format!("/dev/dri/{name}"), opened.err().map(|error| error.kind()))
                }),
            })
            .collect();
        let folders = ["usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", "usr/local/lib", "usr/local/lib64"];
        Self {
            windows: false,
            wsl: read(&root.join("proc/sys/kernel/osrelease")).contains("microsoft"),
            has_wsl_node: root.join("dev/dxg").exists(),
            has_driver_library: folders.iter().any(|folder| has_driver_library(&root.join(folder))),
            gpus,
        }
    }

    pub(super) fn remedy_for_no_loader(&self) -> String {
        if self.windows {
            return "Install it with Intel's graphics driver, or name its file in ZEHAT_LEVEL_ZERO_LOADER".into();
        }
        let no_gpu = if self.gpus.is_empty() && !self.wsl { ". This machine shows no Intel GPU" } else { "" };
        format!("Install it with Intel's GPU driver ({PACKAGES}), or name its file in ZEHAT_LEVEL_ZERO_LOADER{no_gpu}")
    }

    pub(super) fn remedy_for_no_device(&self) -> String {
        if self.windows {
            return "Install or update Intel's graphics driver, and check that Device Manager shows the GPU".into();
        }
        let mut causes: Vec<String> = self.gpus.iter().filter_map(Gpu::problem).collect();
        if self.wsl && !self.has_wsl_node {
            causes.push(
                "/dev/dxg is missing: use WSL 2 on Windows 11 with Intel's Windows driver, and give a container \
                 /dev/dxg and /usr/lib/wsl"
                    .into(),
            );
        } else if !self.wsl && self.gpus.is_empty() {
            causes.push("This machine shows no Intel GPU: check that it is enabled, or passed to this VM".into());
        }
        if !self.has_driver_library {
            causes.push(format!("Intel's GPU driver, libze_intel_gpu.so.1, was not found: install it ({PACKAGES})"));
        }
        if causes.is_empty() {
            causes.push(
                "The driver refused the GPU. It may be too old for it, or too new (Gen8 to Gen11 need the legacy1 \
                 packages), or its gmmlib and IGC libraries may be of another release"
                    .into(),
            );
            if self.wsl {
                causes.push("Under WSL, update Intel's Windows driver too".into());
            }
            if self.gpus.iter().any(|gpu| gpu.kernel_driver.as_deref() == Some("xe")) {
                causes.push("Under the xe kernel driver, turn on resizable BAR; an Arc A card needs i915".into());
            }
        }
        causes.join(". ")
    }
}

impl Gpu {
    fn problem(&self) -> Option<String> {
        Some(match (&self.node, self.kernel_driver.as_deref()) {
            (Some((_, None)), _) => return None,
            (Some((node, Some(ErrorKind::PermissionDenied))), _) => {
                format!("No permission to open {node}: run `sudo usermod -aG render $USER` and log in again")
            }
            (Some((node, Some(ErrorKind::NotFound))), _) => {
                format!("{node} is missing: give the container the device (`--device /dev/dri`)")
            }
            (Some((node, Some(other))), _) => format!("{node} cannot be opened: {other}"),
            (None, driver) => format!(
                "An Intel GPU has no render node (kernel driver: {}): it needs i915 or xe, from a kernel and firmware \
                 new enough for it",
                driver.unwrap_or("none")
            ),
        })
    }
}

fn has_driver_library(folder: &Path) -> bool {
    ["libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1"].iter().any(|name| folder.join(name).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_gpu(kernel_driver: &str, node: Option<Option<ErrorKind>>) -> System {
        let node = node.map(|error| ("/dev/dri/renderD128".into(), error));
        let gpus = vec![Gpu { kernel_driver: Some(kernel_driver.into()), node }];
        System { has_driver_library: true, gpus, ..System::default() }
    }

    #[test]
    fn each_cause_has_its_own_remedy() {
        let cases = [
            (System { has_driver_library: true, ..System::default() }, "shows no Intel GPU"),
            (System { has_driver_library: false, ..with_gpu("i915", Some(None)) }, "libze_intel_gpu.so.1"),
            (with_gpu("i915", Some(Some(ErrorKind::PermissionDenied))), "usermod -aG render"),
            (with_gpu("i915", Some(Some(ErrorKind::NotFound))), "--device /dev/dri"),
            (with_gpu("vfio-pci", None), "kernel driver: vfio-pci"),
            (with_gpu("xe", Some(None)), "resizable BAR"),
            (System { wsl: true, has_driver_library: true, ..System::default() }, "/dev/dxg is missing"),
            (System { windows: true, ..System::default() }, "Device Manager"),
        ];
        for (index, (system, _)) in cases.iter().enumerate() {
            let remedy = system.remedy_for_no_device();
            for (other, (_, words)) in cases.iter().enumerate() {
                assert_eq!(remedy.contains(words), index == other, "{words:?} in {remedy:?}");
            }
        }
    }

    #[test]
    fn reads_intel_gpus_from_sysfs() {
        let root = std::env::temp_dir().join(format!("zehat-diagnosis-{}", std::process::id()));
        for (name, vendor, class) in [("gpu", INTEL, "0x030000"), ("nic", INTEL, "0x020000"), ("amd", "0x1002", "0x03")]
        {
            let device = root.join("sys/bus/pci/devices").join(name);
            fs::create_dir_all(device.join("drm/renderD128")).unwrap();
            fs::write(device.join("vendor"), format!("{vendor}\n")).unwrap();
            fs::write(device.join("class"), class).unwrap();
            fs::write(device.join("uevent"), "DRIVER=i915\nPCI_CLASS=30000\n").unwrap();
        }
        let system = System::under(&root);
        fs::remove_dir_all(&root).unwrap();
        assert_eq!(system, System { has_driver_library: false, ..with_gpu("i915", Some(Some(ErrorKind::NotFound))) });
    }
}
