//! `#[cfg]` and `#[cfg_attr]`.

use zehat::prelude::*;

#[derive(Clone, Copy, Default, DeviceType)]
struct Options {
    scale: u32,
    bias: u32,
}

#[device]
impl Options {
    #[cfg(test)]
    fn sum(self, #[cfg(any())] absent: u32) -> u64 {
        (self.scale * 10 + self.bias) as u64
    }

    #[cfg(not(test))]
    fn sum(self) -> String {}
}

cases! {
    fn on_fields_and_items_of_lists(a, b) {
        let off = Options { scale: a, #[cfg(any())] bias: 9, ..Options::default() };
        let on = Options { scale: a, #[cfg(all())] bias: 9, ..Options::default() };
        let Options { #[cfg(any())] scale: b, bias, .. } = on;
        let (tuple, array) = ((#[cfg(any())] 1, a, b), [#[cfg(any())] 1, a, b]);
        off.sum() + 100 * on.sum() + (tuple.0 + array[0] + b + bias + a.max(#[cfg(any())] 1, b)) as u64
    }

    fn on_statements_arms_and_blocks(a, b) {
        let mut n = a as u64;
        #[cfg(any())]
        let mut n = String::new();
        #[cfg_attr(all(), cfg(any()))]
        { n += 100; }
        #[cfg_attr(any(), cfg(any()))]
        { n += 1000; }
        {
            #![cfg(any())]
            n += 10_000;
        }
        #[cfg(any())]
        assert!(false);
        n += match b { #[cfg(any())] 1 => 50, #[cfg(test)] 2 => 60, _ => 70 };
        #[cfg(test)]
        { n }
        #[cfg(not(test))]
        { 0 }
    }
}
