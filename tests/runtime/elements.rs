//! Buffers of types that have padding, or bytes that are no value.

use std::mem::{MaybeUninit, forget, offset_of};
use std::num::NonZeroU32;

use zehat::ErrorKind::InvalidArgument;
use zehat::prelude::*;
use zehat::{Storable, TextKernel};

use crate::{on, refused};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Cell {
    alive: bool,
    age: u32,
}

// SAFETY: only the flag can be invalid.
unsafe impl Storable for Cell {
    fn is_valid(bytes: &[u8]) -> bool {
        bool::is_valid(&bytes[..1])
    }

    fn write_bytes(&self, bytes: &mut [u8]) {
        self.alive.write_bytes(&mut bytes[..1]);
        self.age.write_bytes(&mut bytes[offset_of!(Self, age)..]);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum Token {
    End = 1,
    Letter(char),
}

// SAFETY: under this `repr`, each variant is a C struct that starts with the tag.
unsafe impl Storable for Token {
    fn is_valid(bytes: &[u8]) -> bool {
        bytes[0] == 1 || (bytes[0] == 2 && char::is_valid(&bytes[4..]))
    }

    fn write_bytes(&self, bytes: &mut [u8]) {
        bytes[0] = if *self == Self::End { 1 } else { 2 };
        if let Self::Letter(letter) = self {
            letter.write_bytes(&mut bytes[4..]);
        }
    }
}

/// Calls `with` on a cell whose padding is likely not to be zero.
fn dirty_cell<R>(age: u32, with: impl FnOnce(&Cell) -> R) -> R {
    let mut cell = MaybeUninit::<Cell>::uninit();
    // SAFETY: both fields are written.
    with(unsafe {
        cell.as_mut_ptr().write_bytes(0xee, 1);
        ((*cell.as_mut_ptr()).alive, (*cell.as_mut_ptr()).age) = (true, age);
        cell.assume_init_ref()
    })
}

fn text(kernel: &str) -> TextKernel {
    TextKernel::parse(&format!("zehat 1 {kernel}")).unwrap()
}

fn words<T: Storable>(buffer: &Buffer<T>) -> Vec<u32> {
    buffer.as_view().cast().unwrap().to_vec().unwrap()
}

pub fn flags_and_letters_cross_by_every_route(acc: &Accelerator) {
    let raise =
        text("kernel k(when: &[u8], x: &mut [u32]) { let i = global_id.x; if when[i] != 0 { x[i] = x[i] - 32; } }");
    let (mut when, mut letters) = (acc.buffer::<bool>(4).unwrap(), acc.buffer_from(&['a', 'é', 'c', '🦀']).unwrap());
    when.write().unwrap()[0] = true;
    when.upload(1, &[true]).unwrap();
    let copy = acc.compute(|cc| {
        cc.dispatch(NdRange::d1(4), raise.launch().buffer(&when).buffer_mut(&mut letters))?;
        let mut copy = cc.scratch_zeroed::<char>(6)?;
        cc.copy(&letters, &mut copy.view_mut(..4)?)?;
        cc.fill(&mut copy.view_mut(5..)?, '!').map(|()| copy)
    });
    let mut elsewhere = on("cpu").buffer::<char>(6).unwrap();
    elsewhere.copy_from(copy.unwrap()).unwrap();
    assert_eq!(String::from_iter(&*elsewhere.read().unwrap()), "AÉc🦀\0!");
    let mut two = [false; 2];
    when.download(1, &mut two).unwrap();
    assert_eq!(two, [true, false]);
}

pub fn padding_arrives_as_zeros(acc: &Accelerator) {
    let mut cells = acc.buffer::<Cell>(5).unwrap();
    let first = dirty_cell(10, |cell| acc.buffer_from(std::slice::from_ref(cell))).unwrap();
    cells.view_mut(..1).unwrap().copy_from(&first).unwrap();
    dirty_cell(11, |cell| cells.upload(1, std::slice::from_ref(cell))).unwrap();
    dirty_cell(12, |cell| acc.compute(|cc| cc.fill(&mut cells.view_mut(2..3)?, *cell))).unwrap();
    assert_eq!(words(&cells), [1, 10, 1, 11, 1, 12, 0, 0, 0, 0]);
    dirty_cell(13, |cell| cells.write().unwrap()[3..4].copy_from_slice(std::slice::from_ref(cell)));
    let mut forgotten = cells.write().unwrap();
    dirty_cell(14, |cell| forgotten[4..].copy_from_slice(std::slice::from_ref(cell)));
    forget(forgotten);

    let sum = text("kernel k(x: &mut [u32]) { let i = global_id.x * 2; x[i + 1] = x[i + 1] + x[i]; }");
    acc.compute(|cc| cc.dispatch(NdRange::d1(5), sum.launch().buffer_mut(&mut cells.as_view_mut().cast::<u32>()?)))
        .unwrap();
    let expected = [11, 12, 13, 14, 0].map(|age| Cell { alive: age > 0, age });
    assert_eq!(cells.to_vec().unwrap(), expected);

    let mut tokens = acc.buffer_from(&[Token::Letter('x'); 2]).unwrap();
    tokens.write().unwrap()[0] = Token::End;
    assert_eq!(words(&tokens), [1, 0, 2, 'x' as u32]);
}

/// Has a kernel write `byte` into the element at index 2 of 4.
fn spoil<T: Storable + PartialEq + std::fmt::Debug>(acc: &Accelerator, good: T, offset: usize, byte: u8) {
    let poke = text("kernel k(x: &mut [u8], at: u64, byte: u8) { x[at] = byte; }");
    let (mut buffer, at) = (acc.buffer_from(&[good; 4]).unwrap(), 2 * size_of::<T>() + offset);
    let mut bytes = buffer.as_view_mut().cast::<u8>().unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), poke.launch().buffer_mut(&mut bytes).scalar(at).scalar(byte)))
        .unwrap();

    let (says, mut out) = (&["element 2 is no valid", std::any::type_name::<T>(), "upload"], [good; 3]);
    refused(buffer.read(), InvalidArgument, says);
    refused(buffer.write(), InvalidArgument, says);
    refused(buffer.to_vec(), InvalidArgument, says);
    refused(buffer.as_view_mut().to_vec(), InvalidArgument, says);
    refused(buffer.download(1, &mut out), InvalidArgument, says);
    refused(buffer.view(1..).unwrap().to_vec(), InvalidArgument, &["element 1 is"]);
    refused(buffer.as_view().cast::<u8>().unwrap().cast::<T>().unwrap().to_vec(), InvalidArgument, says);
    assert_eq!((out, buffer.view(..2).unwrap().to_vec().unwrap()), ([good; 3], vec![good; 2]));

    // A replay would be refused if a failed read had left its guard behind.
    let mut copy = acc.buffer_from(&[good; 4]).unwrap();
    refused(buffer.read(), InvalidArgument, says);
    acc.record(|cc| cc.copy(&buffer, &mut copy)).unwrap().replay().unwrap();
    refused(copy.read(), InvalidArgument, says);
    buffer.upload(2, &[good]).unwrap();
    assert_eq!(*buffer.read().unwrap(), [good; 4]);
}

pub fn invalid_elements_are_errors(acc: &Accelerator) {
    spoil(acc, true, 0, 2);
    spoil(acc, 'a', 1, 0xd8);
    spoil(acc, Cell { alive: true, age: 3 }, 0, 0xff);
    spoil(acc, Token::End, 0, 3);
    spoil(acc, Token::Letter('a'), 6, 0x11);
}

pub fn zeros_that_are_no_value_are_refused(acc: &Accelerator) {
    refused(acc.buffer::<Token>(3), InvalidArgument, &["zeros are no valid", "Token", "buffer_from"]);
    refused(acc.compute(|cc| cc.scratch_zeroed::<NonZeroU32>(3)), InvalidArgument, &["zeros are no valid"]);
    let filled = acc.compute(|cc| {
        let mut tokens = cc.scratch(3)?;
        cc.fill(&mut tokens, Token::Letter('q')).map(|()| tokens)
    });
    assert_eq!(filled.unwrap().to_vec().unwrap(), [Token::Letter('q'); 3]);
}

#[test]
fn a_pod_bound_is_enough_and_gets_the_memory_itself() {
    fn addresses<T: Pod>(data: &[T]) -> [*const T; 2] {
        let mut buffer = on("cpu").buffer_from(data).unwrap();
        let written = buffer.write().unwrap().as_ptr();
        [written, buffer.read().unwrap().as_ptr()]
    }
    let [written, read] = addresses(&[[1u16; 3]; 5]);
    assert_eq!(written, read);
}
