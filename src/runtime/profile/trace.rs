//! Traces in the JSON form of the Trace Event Format, with a process for each accelerator and a thread for each stream.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Event;
use crate::{Error, ErrorKind, Result};

const END: &str = "\n]}\n";

/// A file that is valid JSON after each addition, so that it survives any end of the process.
struct Output {
    file: File,
    processes: u32,
}

/// One accelerator's part of a trace.
pub(super) struct TraceFile {
    output: Arc<Mutex<Output>>,
    process: u32,
    /// A bit for each stream that has been named.
    named: u32,
}

impl TraceFile {
    /// Starts the file, or joins the other accelerators of this process that write to it.
    pub(super) fn join(path: &Path, device: &str) -> Result<Self> {
        static OPEN: Mutex<BTreeMap<PathBuf, Arc<Mutex<Output>>>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock();
        let output = open.get(path).cloned().map_or_else(|| create(path), Ok);
        let trace = output.and_then(|output| Self::start(output, device)).map_err(|error| cannot_write(path, error))?;
        open.insert(path.to_owned(), trace.output.clone());
        Ok(trace)
    }

    fn start(output: Arc<Mutex<Output>>, device: &str) -> io::Result<Self> {
        let mut locked = output.lock();
        locked.processes += 1;
        let (process, name) = (locked.processes, quoted(device));
        let comma = if process == 1 { "" } else { "," };
        locked.add(format!(
            "{comma}\n{{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":{process},\"args\":{{\"name\":{name}}}}}"
        ))?;
        drop(locked);
        Ok(Self { output, process, named: 0 })
    }

    pub(super) fn append(&mut self, events: &[Event]) -> io::Result<()> {
        let mut text = String::new();
        let microseconds = |nanoseconds: u64| format!("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
        for Event { name, stream, bytes, time } in events {
            let track = format!("\"pid\":{},\"tid\":{}", self.process, stream.index() + 1);
            if self.named & 1 << stream.index() == 0 {
                self.named |= 1 << stream.index();
                let name = quoted(&stream.name());
                let _ =
                    write!(text, ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",{track},\"args\":{{\"name\":{name}}}}}");
            }
            let (name, start, length) = (quoted(name), microseconds(time.start), microseconds(time.end - time.start));
            let details = if *bytes == 0 { String::new() } else { format!(",\"args\":{{\"bytes\":{bytes}}}") };
            let _ =
                write!(text, ",\n{{\"ph\":\"X\",\"name\":{name},{track},\"ts\":{start},\"dur\":{length}{details}}}");
        }
        self.output.lock().add(text)
    }
}

impl Output {
    fn add(&mut self, text: String) -> io::Result<()> {
        self.file.seek(SeekFrom::End(-(END.len() as i64)))?;
        self.file.write_all((text + END).as_bytes())
    }
}

fn create(path: &Path) -> io::Result<Arc<Mutex<Output>>> {
    let mut file = File::create(path)?;
    write!(file, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[{END}")?;
    Ok(Arc::new(Mutex::new(Output { file, processes: 0 })))
}

pub(super) fn write(path: &Path, device: &str, events: &[Event]) -> Result<()> {
    let written = create(path).and_then(|output| TraceFile::start(output, device)?.append(events));
    written.map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::new(
        ErrorKind::Config,
        format!("cannot write a trace to {path:?}: {error}; name a file in a folder that exists"),
    )
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            ..' ' => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
