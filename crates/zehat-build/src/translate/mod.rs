//! Turns a function of LLVM IR, with all that it calls, into the op model.
//!
//! It walks the function as an interpreter would, but on symbols, and inlines every call. A pointer is a 64-bit number:
//! each object has an address range of its own, and each number carries the set of objects that it was derived from.
//! An access tries only those, and is checked against the one that it finds.
//!
//! What a loop or a stack slot may hold is known only once all of it has been seen. So the walk is repeated until it
//! learns no new [`Facts`], and the last one gives the kernel.

mod access;
mod bulk;
mod call;
mod counted;
mod emitter;
mod facts;
mod flow;
mod graph;
mod instruction;
mod integer;
mod intrinsics;
mod join;
mod lanes;
mod linear;
mod maths;
mod objects;
mod panic;
mod refusal;
mod term;
#[cfg(test)]
mod tests;
mod tidy;
mod x86;

use std::collections::HashMap;
use std::rc::Rc;

use zehat_ir::{Element, Expr, Location, Memory, Storage, Type, Verified};

use self::emitter::Emitter;
use self::facts::{Facts, Object};
use self::flow::Frame;
use self::objects::Stores;
use self::refusal::Cause;
use self::term::{Term, Val};
use crate::llvm::{Function, Module, Ty};
use crate::shape::Interface;

/// Why an instruction gave no value.
enum Stop {
    /// It faulted, so what follows it in its block is never reached.
    Diverged,
    /// The function cannot be imported. This is the whole message.
    Refused(String),
}

type Flow<T> = Result<T, Stop>;

/// One walk over the function.
struct Translator<'e, 'm> {
    module: &'e Module<'m>,
    e: &'e Emitter<'e>,
    facts: &'e mut Facts<'m>,
    /// Gives the name under which a fault reports a source file.
    rename: &'e dyn Fn(&str) -> String,
    /// The functions being inlined, outermost first, each with the debug metadata of its current instruction.
    calls: Vec<(Rc<Function<'m>>, Option<u32>)>,
    stores: Stores,
    locations: HashMap<u32, Option<Location>>,
    /// How many instructions it has translated.
    steps: usize,
}

/// The kernel `name` for the wrapper `symbol`, or why there can be none.
pub fn function(
    module: &Module<'_>,
    symbol: &str,
    name: &str,
    interface: &Interface,
    rename: &dyn Fn(&str) -> String,
) -> Result<Verified, String> {
    let (mut facts, origins) = (Facts::default(), Default::default());
    loop {
        let (e, before) = (Emitter::new(name, &origins), facts.changes);
        let (calls, stores, locations) = Default::default();
        let mut translator =
            Translator { module, e: &e, facts: &mut facts, rename, calls, stores, locations, steps: 0 };
        if let Err(Stop::Refused(message)) = translator.run(symbol, interface) {
            return Err(message);
        }
        if facts.changes == before {
            return Verified::new(tidy::tidy(e.finish())).map_err(|error| error.to_string());
        }
    }
}

impl<'e, 'm> Translator<'e, 'm> {
    fn run(&mut self, symbol: &str, interface: &Interface) -> Flow<()> {
        for leaf in &interface.leaves {
            let bytes = u32::try_from(leaf.count * u64::from(leaf.ty.bytes())).unwrap_or(u32::MAX);
            let element = Element { ty: Some(leaf.ty), bytes };
            self.e.builder().memory(&leaf.name, Storage::Buffer { element, writable: leaf.is_writable });
        }
        let mut arguments = Vec::new();
        for (position, argument) in interface.arguments.iter().enumerate() {
            let object = self.facts.object(facts::Key::Argument(position), || Object::Argument(argument.clone()));
            arguments.push((Ty::Pointer, vec![self.address(object, 0)?]));
            let len = |leaf| self.e.expr(Expr::Len(Memory::from_index(leaf)));
            arguments.extend(argument.length_from.map(|leaf| (Ty::Int(64), vec![len(leaf).cast(Type::U64)])));
        }
        let Some(function) = self.parsed(self.module.function(symbol))? else {
            return self.refuse(Cause::Unknown(format!("`{symbol}` is missing")));
        };
        let result = self.inline(function, (0, 0, 0), arguments).map(drop);
        self.zero_slots();
        result
    }

    /// Has the next statements, and any refusal, name this place in the source.
    fn go_to(&mut self, debug: Option<u32>) {
        let (Some(debug), Some(call)) = (debug, self.calls.last_mut()) else { return };
        call.1 = Some(debug);
        let around = Vec::from_iter(self.calls.iter().rev().filter_map(|(_, debug)| *debug));
        let found = around.into_iter().find_map(|debug| self.location(debug));
        let mut builder = self.e.builder();
        builder.location = found.or(builder.location);
    }

    /// The innermost line outside the standard library.
    fn location(&mut self, debug: u32) -> Option<Location> {
        *self.locations.entry(debug).or_insert_with(|| {
            let site = self.module.sites(debug).find(|site| !site.is_in_std());
            let site = site.filter(|site| site.line > 0 && !site.function.starts_with(crate::wrappers::PREFIX))?;
            Some(self.e.location(&(self.rename)(&site.file), site.line))
        })
    }
}
