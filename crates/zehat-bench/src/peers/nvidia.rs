//! NVIDIA's libraries, through a Python process that has PyTorch.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use zehat::{Device, Error, Result};

use crate::race::Side;

const NVIDIA: u32 = 0x10de;

/// It has no process unless the device is NVIDIA's and PyTorch reaches it.
pub struct Nvidia(Option<Script>);

impl Nvidia {
    pub fn beside(device: &Device) -> Self {
        Self((device.vendor_id() == NVIDIA).then(|| Script::start(device)).flatten())
    }

    /// The work that a function of the script makes, if it has verified that. `data` follows the request.
    pub fn side(&mut self, name: &str, amount: usize, request: &str, data: &[u8]) -> Option<Side<'_>> {
        let script = self.0.as_mut()?;
        script.ask(request, data).ok()?;
        let ended = |error| Error::other(format!("the script for NVIDIA's libraries ended: {error}"));
        let repeat = move |times: usize| -> Result<()> { script.ask(&format!("repeat {times}"), &[]).map_err(ended) };
        Some(Side::new(name, amount, repeat))
    }
}

struct Script(Child);

impl Script {
    fn start(device: &Device) -> Option<Self> {
        let mut python = Command::new("python3");
        // `-c` would put the current folder first among Python's modules.
        python.env("PYTHONSAFEPATH", "1");
        python.args(["-c", include_str!("../../baselines/nvidia.py"), device.name()]);
        let mut started = Self(python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?);
        started.await_line().ok().map(|()| started)
    }

    fn ask(&mut self, request: &str, data: &[u8]) -> io::Result<()> {
        let input = self.0.stdin.as_mut().expect("it is piped");
        input.write_all(format!("{request}\n").as_bytes())?;
        input.write_all(data)?;
        self.await_line()
    }

    fn await_line(&mut self) -> io::Result<()> {
        // The script says nothing unasked, so the reader cannot swallow a later line.
        let mut lines = BufReader::new(self.0.stdout.as_mut().expect("it is piped")).lines();
        lines.next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).map(drop)
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
