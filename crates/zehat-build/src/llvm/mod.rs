//! Reads the text of LLVM IR, as rustc writes it.
//!
//! A module holds much of `std`, so it is only indexed, and each item is parsed when it is asked for. Attributes that
//! tell nothing of a value are skipped. An instruction that is not known is kept as such, and is refused if it is reached.

mod debug;
mod function;
mod instruction;
mod lexer;
mod operand;
mod ty;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub use debug::{Site, demangle};
pub use function::{Block, BlockId, Function, Terminator};
pub use instruction::{Argument, Callee, Flags, Instruction, Kind};
use lexer::{Parser, Token};
pub use operand::{Image, Local, Operand, Typed};
pub use ty::Ty;

/// A value, or what is wrong with the text.
pub type Parsed<T> = Result<T, String>;

#[derive(Default)]
pub struct Module<'m> {
    /// From `define` to the closing brace.
    functions: HashMap<&'m str, &'m str>,
    /// What follows the name in each declaration.
    declarations: HashMap<&'m str, &'m str>,
    globals: HashMap<&'m str, &'m str>,
    types: HashMap<&'m str, &'m str>,
    /// In the order of their numbers.
    metadata: Vec<(u32, &'m str)>,
    parsed: RefCell<HashMap<&'m str, Rc<Function<'m>>>>,
}

/// What a name with an `@` stands for.
pub enum Global<'m> {
    Function,
    Constant(Image<'m>),
    Alias(&'m str),
    Mutable,
    ThreadLocal,
    External,
}

impl<'m> Module<'m> {
    pub fn new(text: &'m str) -> Self {
        let mut module = Self::default();
        let mut rest = text;
        while !rest.is_empty() {
            let is_function = rest.starts_with("define ");
            let end = if is_function { rest.find("\n}") } else { rest.find('\n') };
            let (item, after) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            rest = after;
            module.index(item, is_function);
        }
        module.metadata.sort_by_key(|(number, _)| *number);
        module
    }

    fn index(&mut self, item: &'m str, is_function: bool) {
        let named = |item: &'m str| Some(lexer::name(&item[1..])).filter(|(name, _)| !name.is_empty());
        let function = || item.find('@').and_then(|at| named(&item[at..]));
        match item.as_bytes()[0] {
            b'!' => {
                let node = item[1..].split_once(' ').and_then(|(number, rest)| Some((number.parse().ok()?, rest)));
                self.metadata.extend(node);
            }
            b'@' => self.globals.extend(named(item)),
            b'%' => self.types.extend(named(item)),
            _ if is_function => self.functions.extend(function().map(|(name, _)| (name, item))),
            _ if item.starts_with("declare ") => self.declarations.extend(function()),
            _ => {}
        }
    }

    /// The function, if the module has its body.
    pub fn function(&self, name: &str) -> Parsed<Option<Rc<Function<'m>>>> {
        let name = match self.globals.contains_key(name).then(|| self.global(name)).transpose()? {
            Some(Global::Alias(of)) => of,
            _ => name,
        };
        let Some((&name, text)) = self.functions.get_key_value(name) else { return Ok(None) };
        if !self.parsed.borrow().contains_key(name) {
            let function = Function::parse(self, name, text)?;
            self.parsed.borrow_mut().insert(name, Rc::new(function));
        }
        Ok(self.parsed.borrow().get(name).cloned())
    }

    pub fn global(&self, name: &str) -> Parsed<Global<'m>> {
        if self.functions.contains_key(name) || self.declarations.contains_key(name) {
            return Ok(Global::Function);
        }
        let text = self.globals.get(name).ok_or_else(|| format!("`@{name:.80}` is not declared"))?;
        let mut parser = Parser::new(self, text);
        loop {
            match parser.next()? {
                Token::Word("thread_local") => return Ok(Global::ThreadLocal),
                Token::Word("external" | "extern_weak") => return Ok(Global::External),
                Token::Word("global") => return Ok(Global::Mutable),
                Token::Word("constant") => return Image::of(&parser.typed()?).map(Global::Constant),
                Token::Word("alias") => loop {
                    if let Token::Global(of) = parser.next()? {
                        return Ok(Global::Alias(of));
                    }
                },
                _ => {}
            }
        }
    }
}
