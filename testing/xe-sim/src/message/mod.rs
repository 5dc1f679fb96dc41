//! Messages: all that a thread does outside its registers. Each is complete before the next instruction.

mod atomic;
mod block;
mod data_cache;
mod load_store;
mod space;

pub(crate) use self::space::{PRIVATE_BASE, Private, Surfaces};
use self::space::{Port, Space};
use crate::instruction::{Descriptor, Request, Send, Unit, file};
use crate::launch::Barriers;
use crate::stop::{Result, stop};
use crate::thread::{Registers, Thread};
use crate::{Counts, Memory};

/// What a thread's messages can reach.
pub(crate) struct Outside<'a> {
    pub global: &'a mut Memory,
    pub local: &'a mut [u8],
    /// The arguments and the local ids, which the kernel's first instructions load.
    pub payload: &'a mut [u8],
    pub surfaces: &'a Surfaces,
    pub barriers: &'a mut Barriers,
    /// The thread's number in its group.
    pub thread: usize,
    pub counts: &'a mut Counts,
    pub buffers: &'a mut Buffers,
}

/// Kept between messages, so that they allocate nothing.
#[derive(Default)]
pub(crate) struct Buffers {
    request: Vec<u8>,
    data: Vec<u8>,
    lines: Vec<u64>,
}

/// One execution of a `send`.
struct Message<'a> {
    descriptor: u32,
    extended: u32,
    offset_bits: u32,
    channels: usize,
    enabled: u32,
    register_bytes: usize,
    /// The addresses, or a header.
    request: &'a [u8],
    /// What is to be stored. If it is empty, that follows the addresses.
    data: &'a [u8],
    /// Empty if nothing is wanted back.
    response: &'a mut [u8],
}

/// The `count` bits of `value` from bit `first` up.
fn bits(value: u32, first: u32, count: u32) -> u32 {
    value >> first & ((1 << count) - 1)
}

fn signed_bits(value: u32, first: u32, count: u32) -> i64 {
    ((value << (32 - first - count)) as i32 >> (32 - count)).into()
}

fn part(bytes: &[u8], at: usize, length: usize) -> Result<&[u8]> {
    let Some(part) = bytes.get(at..at + length) else { stop!("the message is shorter than its descriptor says") };
    Ok(part)
}

fn part_mut(bytes: &mut [u8], at: usize, length: usize) -> Result<&mut [u8]> {
    let Some(part) = bytes.get_mut(at..at + length) else { stop!("the response is longer than its descriptor says") };
    Ok(part)
}

/// A number of up to eight bytes.
#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

impl Message<'_> {
    fn field(&self, first: u32, count: u32) -> u32 {
        bits(self.descriptor, first, count)
    }

    fn header(&self, dword: usize) -> Result<u32> {
        Ok(little_endian(part(self.request, 4 * dword, 4)?) as u32)
    }

    fn lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let enabled = self.enabled;
        (0..self.channels).filter(move |lane| enabled >> lane & 1 != 0)
    }

    /// A barrier's signal. The other messages to the gateway end a thread.
    fn signal(&self, outside: &mut Outside) -> Result<()> {
        let [number, options, producers, consumers] = self.header(2)?.to_le_bytes();
        if options >> 6 != 0 || producers != consumers {
            stop!("barriers with separate producers and consumers are not simulated");
        }
        outside.counts.barriers += 1;
        outside.barriers.signal(number, outside.thread, consumers.into(), options & 1 != 0)
    }
}

/// Copies out what the message carries, since its response may overwrite it.
fn collect(send: &Send, registers: &mut Registers, request_registers: usize, buffers: &mut Buffers) -> Result<()> {
    let size = registers.register_bytes;
    buffers.request.clear();
    buffers.data.clear();
    match send.request {
        Request::None => {}
        Request::At(at) => buffers.request.extend_from_slice(registers.span(at, request_registers * size)?),
        Request::Gathered(list) => {
            for index in list..list + request_registers {
                let number = usize::from(registers.span(index, 1)?[0]);
                buffers.request.extend_from_slice(registers.span(file::GENERAL + number * size, size)?);
            }
        }
    }
    if let Some((at, count)) = send.data {
        buffers.data.extend_from_slice(registers.span(at, count * size)?);
    }
    Ok(())
}

pub(crate) fn send(
    send: &Send,
    channels: usize,
    enabled: u32,
    thread: &mut Thread,
    outside: &mut Outside,
) -> Result<()> {
    outside.counts.messages += 1;
    if enabled == 0 || send.ends_thread {
        return Ok(());
    }
    let Thread { registers, private, .. } = thread;
    let [descriptor, extended] = [send.descriptor, send.extended].map(|descriptor| match descriptor {
        Descriptor::Immediate(value) => value,
        Descriptor::At(at) => registers.dword(at),
    });
    let register_bytes = registers.register_bytes;
    let mut buffers = std::mem::take(outside.buffers);
    collect(send, registers, bits(descriptor, 25, 4) as usize, &mut buffers)?;
    // 31 registers stand for 32, which the field cannot hold.
    let response_registers = match bits(descriptor, 20, 5) as usize {
        31 => 32,
        count => count,
    };
    let response = match send.response {
        Some(at) => registers.span(at, response_registers * register_bytes)?,
        None => &mut [],
    };
    let Buffers { request, data, lines } = &mut buffers;
    let offset_bits = send.offset_bits;
    let mut message =
        Message { descriptor, extended, offset_bits, channels, enabled, register_bytes, request, data, response };
    match send.unit {
        Unit::Gateway if message.field(0, 3) == 4 => message.signal(outside)?,
        Unit::Gateway => stop!("this message to the gateway is not simulated"),
        Unit::DataCache => message.data_cache(Port::new(outside, private, lines))?,
        Unit::SecondDataCache => message.older_atomic(Port::new(outside, private, lines))?,
        Unit::Global | Unit::Local => message.load_store(send.unit, Port::new(outside, private, lines))?,
    }
    *outside.buffers = buffers;
    Ok(())
}
