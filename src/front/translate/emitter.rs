//! The kernel being built.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use zehat_ir::{Block, Builder, Builtin, Condition, Constant, Expr, Kernel, Memory, Message, Op, Variable};

use super::address::Home;
use super::constant::Frozen;
use super::frame::Instance;
use super::lazy::Loops;
use super::term::{Form, Term};

/// The size of the largest kernel, with every call and every `#[unroll]` loop written out.
const MOST_EXPRESSIONS: usize = 1 << 21;
/// The shortest loop whose size is worth a sample.
const SAMPLED_TURNS: usize = 16;

/// Why an expression gave no value.
pub(super) enum Stop {
    /// It jumped or faulted, so what follows it in its block is never reached.
    Diverged,
    /// The kernel cannot be compiled, for this reason.
    Refused(String),
}

pub(super) type Flow<T> = Result<T, Stop>;

/// Its methods take `&self`, so that formulas can nest.
pub(super) struct Emitter {
    builder: RefCell<Builder>,
    /// How many blocks are open.
    pub(super) depth: Cell<usize>,
    /// How many loops and branches are open.
    pub(super) guards: Cell<usize>,
    /// How many helpers are being inlined.
    pub(super) calls: Cell<usize>,
    pub(super) loops: Loops,
    pub(super) tables: RefCell<HashMap<Vec<Constant>, Memory>>,
    /// The table of each long constant, by the address of its words.
    pub(super) constant_tables: RefCell<HashMap<usize, Home>>,
    pub(super) frozen: RefCell<Vec<Frozen>>,
    /// Those of the last grid among the parameters.
    pub(super) strides: RefCell<Vec<Form>>,
    /// How many expressions have been translated.
    expressions: Cell<usize>,
    /// By the address of their `describe`.
    pub(super) instances: RefCell<HashMap<usize, Rc<Instance>>>,
}

impl Emitter {
    pub(super) fn new(name: &str) -> Self {
        Self {
            builder: RefCell::new(Builder::new(name)),
            depth: Cell::new(0),
            guards: Cell::new(0),
            calls: Cell::new(0),
            loops: Loops::default(),
            tables: RefCell::default(),
            constant_tables: RefCell::default(),
            frozen: RefCell::default(),
            strides: RefCell::default(),
            expressions: Cell::new(0),
            instances: RefCell::default(),
        }
    }

    pub(super) fn finish(self) -> Kernel {
        self.builder.into_inner().finish()
    }

    pub(super) fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    pub(super) fn push(&self, op: Op) {
        self.builder().push(op);
    }

    pub(super) fn refuse<T>(&self, cause: impl Display) -> Flow<T> {
        let builder = self.builder();
        Err(Stop::Refused(format!("at {}, {cause}", builder.kernel().describe(builder.location))))
    }

    /// Counts an expression. Unrolled loops and recursion can make any number of them from a short function.
    pub(super) fn count_expression(&self) -> Flow<()> {
        self.expressions.set(self.expressions.get() + 1);
        self.require_size(self.expressions.get().max(self.builder().kernel().values.len()))
    }

    /// Writes out the turns of a loop. If the first is too large for so many, and so are one in the middle and the last,
    /// the rest are not waited for.
    pub(super) fn in_turns(&self, turns: usize, turn: impl Fn(usize) -> Flow<()>) -> Flow<()> {
        let before = self.expressions.get();
        let size_of = |position| {
            let start = self.expressions.get();
            let (_, goes_on) = self.capture(|| turn(position))?;
            Ok(goes_on.map_or(0, |()| self.expressions.get() - start))
        };
        for position in 0..turns {
            turn(position)?;
            let first = self.expressions.get() - before;
            if position == 0 && turns >= SAMPLED_TURNS && before + first * turns > MOST_EXPRESSIONS {
                self.require_size(before + first.min(size_of(turns / 2)?).min(size_of(turns - 1)?) * turns)?;
                self.expressions.set(before + first);
            }
        }
        Ok(())
    }

    pub(super) fn require_size(&self, size: usize) -> Flow<()> {
        if size <= MOST_EXPRESSIONS {
            return Ok(());
        }
        let cause = format!("it has over {MOST_EXPRESSIONS} expressions with its calls and unrolled loops written out");
        Err(Stop::Refused(cause + "; repeat the work in a loop that is not unrolled, or split the kernel"))
    }

    /// For what rustc's type check should have ruled out.
    pub(super) fn unsupported<T>(&self, what: impl Display) -> Flow<T> {
        self.refuse(format_args!("{what} is not supported in kernels; spell it out with simpler operations"))
    }

    pub(super) fn on_line<T>(&self, file: &str, line: u32, build: impl FnOnce() -> T) -> T {
        let outer = self.builder().location;
        self.builder().set_location(file, line);
        let result = build();
        self.builder().location = outer;
        result
    }

    /// The statements that `build` appends, as a block of their own, and its result unless it diverged.
    pub(super) fn capture<T>(&self, build: impl FnOnce() -> Flow<T>) -> Flow<(Block, Option<T>)> {
        self.builder().open();
        let result = counted(&self.depth, build);
        let block = self.builder().close();
        match result {
            Ok(value) => Ok((block, Some(value))),
            Err(Stop::Diverged) => Ok((block, None)),
            Err(refusal) => Err(refusal),
        }
    }

    pub(super) fn splice(&self, block: Block) {
        let mut builder = self.builder();
        let location = builder.location;
        for statement in block {
            builder.location = statement.location;
            builder.push(statement.op);
        }
        builder.location = location;
    }

    pub(super) fn known(&self, constant: Constant) -> Term<'_> {
        Term::known(self, constant)
    }

    /// The constant `value as ty`.
    pub(super) fn int(&self, ty: zehat_ir::Type, value: i128) -> Term<'_> {
        self.known(Constant::from_int(ty, value))
    }

    pub(super) fn size(&self, value: usize) -> Term<'_> {
        self.int(zehat_ir::Type::U64, value as i128)
    }

    pub(super) fn flag(&self, value: bool) -> Term<'_> {
        self.known(Constant::from_bool(value))
    }

    pub(super) fn expr(&self, expr: Expr) -> Term<'_> {
        let value = self.builder().expr(expr);
        Term::defined(self, value)
    }

    pub(super) fn builtin(&self, builtin: Builtin) -> Term<'_> {
        self.expr(Expr::Builtin(builtin))
    }

    /// A term that the caller goes on to define.
    pub(super) fn fresh(&self, ty: zehat_ir::Type) -> Term<'_> {
        let value = self.builder().value(ty);
        Term::defined(self, value)
    }

    pub(super) fn variable(&self, ty: zehat_ir::Type, name: &str) -> Variable {
        self.builder().variable(ty, Some(name).filter(|name| !name.is_empty()))
    }

    pub(super) fn get(&self, variable: Variable) -> Term<'_> {
        self.expr(Expr::Get(variable))
    }

    pub(super) fn set(&self, variable: Variable, term: Term<'_>) {
        self.push(Op::Set { variable, value: term.value() });
    }

    /// Faults with the message unless `holds`.
    pub(super) fn require(&self, holds: Term<'_>, message: Message) -> Flow<()> {
        self.check(holds.as_flag(), false, || Condition::Holds { value: holds.value(), message })
    }

    pub(super) fn require_that(&self, holds: Term<'_>, otherwise: &str) -> Flow<()> {
        self.require(holds, Message::text(otherwise))
    }

    /// An `assumed` check is the promise of an `unsafe` call.
    pub(super) fn check_index(&self, index: Term<'_>, len: Term<'_>, assumed: bool) -> Flow<()> {
        let outcome = index.as_size().zip(len.as_size()).map(|(index, len)| index < len);
        self.check(outcome, assumed, || Condition::Index { index: index.value(), len: len.value() })
    }

    pub(super) fn check_range(&self, start: Term<'_>, end: Term<'_>, len: Term<'_>) -> Flow<()> {
        let outcome = match [start, end, len].map(Term::as_size) {
            [Some(start), Some(end), Some(len)] => Some(start <= end && end <= len),
            [Some(0), ..] if end == len => Some(true),
            _ => None,
        };
        self.check(outcome, false, || Condition::Range { start: start.value(), end: end.value(), len: len.value() })
    }

    fn check(&self, outcome: Option<bool>, assumed: bool, condition: impl FnOnce() -> Condition) -> Flow<()> {
        if outcome != Some(true) {
            self.push(Op::Check { condition: condition(), assumed });
        }
        // No jump follows a certain fault: one would make the barriers after it look divergent.
        if outcome == Some(false) { Err(Stop::Diverged) } else { Ok(()) }
    }
}

/// Runs `body` with the counter one higher.
pub(super) fn counted<T>(counter: &Cell<usize>, body: impl FnOnce() -> T) -> T {
    counter.set(counter.get() + 1);
    let result = body();
    counter.set(counter.get() - 1);
    result
}
