//! cuBLAS, through a Python process that has PyTorch.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use zehat::{Device, Error, Result};

const NVIDIA: u32 = 0x10de;

pub struct CuBlas(Child);

impl CuBlas {
    /// `None` unless the device is NVIDIA's, and the script has verified a product on it.
    pub fn start(device: &Device, n: usize) -> Option<Self> {
        if device.vendor_id() != NVIDIA {
            return None;
        }
        let mut python = Command::new("python3");
        // `-c` would put the current folder first among Python's modules.
        python.env("PYTHONSAFEPATH", "1");
        python.args(["-c", include_str!("../../baselines/cublas.py"), device.name(), &n.to_string()]);
        let mut started = Self(python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?);
        started.await_line().ok().map(|()| started)
    }

    pub fn multiply(&mut self, times: usize) -> Result<()> {
        let asked = writeln!(self.0.stdin.as_mut().expect("it is piped"), "{times}");
        asked
            .and_then(|()| self.await_line())
            .map_err(|error| Error::other(format!("the cuBLAS script ended: {error}")))
    }

    fn await_line(&mut self) -> io::Result<()> {
        // The script says nothing unasked, so the reader cannot swallow a later line.
        let mut lines = BufReader::new(self.0.stdout.as_mut().expect("it is piped")).lines();
        lines.next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).map(drop)
    }
}

impl Drop for CuBlas {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
