//! The buffer that a lowered kernel prints into, and how the host makes text of it.
//!
//! Its first word counts the words that entries have asked for. They follow, each with the number of its dispatch, of
//! its statement and of its work-item, and then its values. A zero in place of an entry ends them.

use std::collections::HashMap;

use zehat_ir::{Constant, Message, Type};

/// The size of a print log in `u32` words. Its first word starts as zero.
pub const PRINT_LOG_WORDS: usize = 1 << 18;
/// The words that there are for entries.
pub(super) const ROOM: usize = PRINT_LOG_WORDS - 1;
/// The words of an entry before its values.
pub(super) const HEAD: usize = 3;

/// The statements of one lowered kernel that print.
#[derive(Debug, Default)]
pub struct Prints(pub(super) Vec<Print>);

#[derive(Debug)]
pub(super) struct Print {
    /// Its handles mean nothing any more.
    pub message: Message,
    pub types: Vec<Type>,
    pub stderr: bool,
}

/// The words of a value, of which the low one comes first.
pub(super) fn words_of(ty: Type) -> usize {
    ty.bytes().div_ceil(4) as usize
}

/// How many words from the start of a log hold anything, given the first.
pub fn print_log_len(first: u32) -> usize {
    1 + ROOM.min(first as usize)
}

/// Gives `output` the text of a log, and whether it is for the standard error. The dispatches are numbered from one.
///
/// A line that a work-item prints in parts stays whole, and stands where its first part does.
pub fn read_print_log(log: &[u32], dispatches: &[impl AsRef<Prints>], output: &mut dyn FnMut(&str, bool)) {
    let Some((&wanted, mut entries)) = log[..print_log_len(log[0])].split_first() else { return };
    let (mut lines, mut unfinished) = (Vec::<(String, bool)>::new(), HashMap::new());
    while let Some((&[dispatch, statement, item], rest)) = entries.split_first_chunk::<HEAD>() {
        let prints = dispatches.get((dispatch as usize).wrapping_sub(1));
        let Some(print) = prints.and_then(|prints| prints.as_ref().0.get(statement as usize)) else { break };
        let Some((values, rest)) = rest.split_at_checked(print.types.iter().copied().map(words_of).sum()) else {
            break;
        };
        entries = rest;
        let writer = (dispatch, item, print.stderr);
        let line = unfinished.remove(&writer).unwrap_or_else(|| {
            lines.push((String::new(), print.stderr));
            lines.len() - 1
        });
        lines[line].0 += &print.render(values);
        if !lines[line].0.ends_with('\n') {
            unfinished.insert(writer, line);
        }
    }
    if wanted as usize > ROOM {
        unfinished.into_values().for_each(|line| lines[line].0.push('\n'));
        let notice = format!(
            "zehat: the print buffer of {} KiB overflowed, and the rest of this compute's output is lost; print from \
             fewer work-items, or set ZEHAT_DEVICE=cpu\n",
            PRINT_LOG_WORDS / 256
        );
        lines.push((notice, true));
    }
    lines.iter().for_each(|(line, stderr)| output(line, *stderr));
}

impl Print {
    fn render(&self, words: &[u32]) -> String {
        let (mut types, mut words) = (self.types.iter().copied(), words.iter());
        self.message.render(|_| {
            let ty = types.next().unwrap_or(Type::Bool);
            let halves = words.by_ref().take(words_of(ty)).zip([0, 32]);
            Constant::from_bits(ty, halves.map(|(&word, shift)| u64::from(word) << shift).sum())
        })
    }
}
