//! Options for the device's compiler.

use bytemuck::Pod;

/// How [`Module::from_spirv`](super::Module::from_spirv) compiles.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BuildOptions {
    flags: Vec<String>,
    /// Each value is padded with zeros, since the driver reads as many bytes as the module's type has.
    pub(super) constants: Vec<(u32, u64)>,
}

const LARGE_BUFFERS: &str = "-ze-opt-greater-than-4GB-buffer-required";

impl BuildOptions {
    /// The driver's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Addresses buffers with 64 bits. It is slower on older devices, and needed from about 4 GiB.
    pub fn large_buffers(self) -> Self {
        self.flag(LARGE_BUFFERS)
    }

    /// Doubles each thread's registers, and halves the threads.
    pub fn large_register_file(self) -> Self {
        self.flag("-ze-opt-large-register-file")
    }

    /// Rounds `f32` division and square root correctly. By default they may be 2.5 and 3 ulp off.
    pub fn rounded_divide_sqrt(self) -> Self {
        self.flag("-ze-fp32-correctly-rounded-divide-sqrt")
    }

    /// Adds any other flag of the driver's compiler.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Sets a specialisation constant, which is a scalar.
    pub fn constant<T: Pod>(mut self, id: u32, value: T) -> Self {
        const { assert!(size_of::<T>() <= 8, "a specialisation constant has at most 64 bits") };
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        self.constants.retain(|&(other, _)| other != id);
        self.constants.push((id, u64::from_ne_bytes(bytes)));
        self
    }

    pub(super) fn command_line(&self) -> String {
        self.flags.join(" ")
    }

    pub(super) fn has_large_buffers(&self) -> bool {
        self.flags.iter().any(|flags| flags.split_whitespace().any(|flag| flag == LARGE_BUFFERS))
    }
}
