//! Many expressions in one kernel, since a device's compiler costs far more than a launch.

use std::fmt::Debug;

use zehat::{Buffer, NdRange, Pod};

use crate::harness::{Checked, Harness, no_complaints};
use crate::judge::Expected;

/// A case that evaluates the same expressions in a kernel and in plain Rust, once for each set of operands.
///
/// - `words` are integers and `bool`s. One that can overflow is followed by `=>` and what it means in a release build,
///   because whoever builds this crate decides whether the host checks overflow.
/// - `floats` may be followed by `=>` and a [`Tolerance`](crate::judge::Tolerance).
/// - A fourth parameter names a slice that holds the first operand of every work-item.
macro_rules! table {
    (
        $name:expr, $operands:expr,
        $(#[$attribute:meta])? fn $kernel:ident($a:ident, $b:ident, $c:ident: $ty:ty $(, $data:ident)?) {
            $(let $binding:pat = $value:expr;)*
            words [$($word:expr $(=> $released:expr)?),* $(,)?]
            $(floats [$($float:expr $(=> $tolerance:expr)?),* $(,)?])?
        }
    ) => {
        table!(
            @expand [$($attribute)? kernel] $name, $operands, $kernel, [$($data)? data], $a, $b, $c, $ty,
            [$($binding = $value;)*], [$($word $(=> $released)?,)*], [$($($float $(=> $tolerance)?,)*)?]
        )
    };
    (
        @expand [$attribute:meta $(kernel)?] $name:expr, $operands:expr, $kernel:ident, [$data:ident $(data)?],
        $a:ident, $b:ident, $c:ident, $ty:ty, [$($binding:pat = $value:expr;)*],
        [$($word:expr $(=> $released:expr)?,)*], [$($float:expr $(=> $tolerance:expr)?,)*]
    ) => {{
        use $crate::judge::{Expected, Word};

        const ROWS: &[&str] = &[$(stringify!($word),)* $(stringify!($float),)*];
        const WIDTH: usize = ROWS.len();

        #[$attribute]
        #[allow(unused)]
        fn $kernel(kc: &KernelContext, $data: &[$ty], seconds: &[$ty], thirds: &[$ty], out: &mut [u64]) {
            let item = kc.global_id().x;
            let ($a, $b, $c, mut at) = ($data[item], seconds[item], thirds[item], item * WIDTH);
            $(let $binding = $value;)*
            $(out[at] = ($word) as u64; at += 1;)*
            $(out[at] = ($float).to_bits() as u64; at += 1;)*
        }

        #[allow(unused)]
        fn oracle([$a, $b, $c]: [$ty; 3], $data: &[$ty]) -> Vec<Expected> {
            $(let $binding = $value;)*
            vec![
                $(table!(@first $($released,)? $word,).expected($crate::judge::Tolerance::Exact),)*
                $(($float).expected(table!(@first $($tolerance,)? $crate::judge::Tolerance::Exact,)),)*
            ]
        }

        $crate::harness::Case::new($name, |harness| {
            let table = $crate::table::Table { rows: ROWS, operands: $operands, oracle };
            table.check(harness, |range, [a, b, c], out| harness.run(range, $kernel(a, b, c, out)))
        })
    }};
    (@first $first:expr, $($others:expr,)*) => { $first };
}

pub(crate) struct Table<T> {
    pub rows: &'static [&'static str],
    pub operands: Vec<[T; 3]>,
    pub oracle: fn([T; 3], &[T]) -> Vec<Expected>,
}

impl<T: Pod + Send + Sync + Debug> Table<T> {
    pub fn check(
        &self,
        harness: &Harness<'_>,
        launch: impl FnOnce(NdRange, &[Buffer<T>; 3], &mut Buffer<u64>) -> Checked,
    ) -> Checked {
        let [a, b, c] = [0, 1, 2].map(|position| Vec::from_iter(self.operands.iter().map(|set| set[position])));
        let mut out = harness.words(a.len() * self.rows.len())?;
        launch(NdRange::d1(a.len()), &[harness.buffer(&a)?, harness.buffer(&b)?, harness.buffer(&c)?], &mut out)?;

        let divides_exactly = harness.accelerator.device().has_exact_divide_sqrt();
        let mut wrong = vec![(0, String::new()); self.rows.len()];
        for (&operands, words) in self.operands.iter().zip(out.to_vec()?.chunks(self.rows.len())) {
            for ((expected, &word), (count, first)) in (self.oracle)(operands, &a).iter().zip(words).zip(&mut wrong) {
                let Some(complaint) = expected.complaint(word, divides_exactly) else { continue };
                if *count == 0 {
                    *first = format!("[a, b, c] = {operands:?}: {complaint}");
                }
                *count += 1;
            }
        }
        let rows = self.rows.iter().zip(wrong).filter(|(_, (count, _))| *count > 0);
        let lines = rows.map(|(row, (count, first))| format!("`{row}` is wrong {count} of {} times; {first}", a.len()));
        no_complaints(lines.collect())
    }
}
