//! Reads the version, the kernel's header, and its memories and variables.

use super::lexer::{Name, Token};
use super::parser::{Binding, Parser};
use super::{Parsed, Position, VERSION};
use crate::*;

impl<'a> Parser<'a> {
    /// Reads the whole text, and gives the position of the kernel's header.
    pub fn file(&mut self) -> Parsed<Position> {
        if !self.eat("zehat")? {
            return Err(self.expected(&format!("the version line `zehat {VERSION}`")));
        }
        let at = self.at;
        // Before the next token is read, for a later version may have other tokens.
        match self.token {
            Token::Number(number) if number.parse().is_ok_and(|version| (1..=VERSION).contains(&version)) => {}
            Token::Number(number) => {
                return Err(at.mistake(format!("this zehat reads version {VERSION}, not {number}; update zehat")));
            }
            _ => return Err(self.expected("a version number")),
        }
        self.advance()?;

        let header = self.at;
        self.expect("kernel")?;
        self.builder.kernel_mut().name = self.name()?.in_model().unwrap_or_default();
        self.expect("(")?;
        self.list(")", Self::param)?;
        self.builder.kernel_mut().attributes = self.attributes()?;
        self.builder = {
            let body = self.block()?;
            Builder::extend(Kernel { body, ..std::mem::take(self.builder.kernel_mut()) })
        };
        if self.token != Token::End {
            return Err(self.expected("the end of the text, which holds one kernel"));
        }
        Ok(header)
    }

    fn param(&mut self) -> Parsed {
        let at = self.at;
        self.make_room(at, self.builder.kernel().params.len(), limits::PARAMS, "parameters")?;
        let name = self.name()?;
        let alias = if self.eat("as")? { Some(self.name()?) } else { None };
        let in_body = alias.clone().unwrap_or_else(|| name.clone());
        if self.is_bound(&in_body) {
            return Err(at.mistake(format!("there is already a parameter {in_body}")));
        }
        self.expect(":")?;
        let kind = if self.eat("&")? {
            let (writable, element) = (self.eat("mut")?, self.element()?);
            ParamKind::Memory(self.declare_memory(at, in_body.clone(), Storage::Buffer { element, writable })?)
        } else if self.eat("local")? {
            let element = self.element()?;
            ParamKind::Memory(self.declare_memory(at, in_body.clone(), Storage::LaunchLocal { element })?)
        } else if alias.is_some() {
            return Err(at.mistake("only a memory can have a second name"));
        } else {
            ParamKind::Scalar { ty: self.ty()?, specialize: self.eat("specialize")? }
        };
        let param =
            self.builder.kernel_mut().params.push(ParamInfo { name: name.in_model().unwrap_or_default(), kind });
        if let ParamKind::Scalar { .. } = kind {
            self.bind(in_body, Binding::Param(param));
        }
        Ok(())
    }

    /// `[f32]`, `[[f32; 3]]` or `[struct(12)]`.
    fn element(&mut self) -> Parsed<Element> {
        self.expect("[")?;
        let element = if self.eat("struct")? {
            Element { ty: None, bytes: self.count_in_parentheses()? }
        } else if self.is("[") {
            let (ty, len) = self.array_type()?;
            Element { ty: Some(ty), bytes: len.saturating_mul(ty.bytes()) }
        } else {
            Element::scalar(self.ty()?)
        };
        self.expect("]").map(|()| element)
    }

    fn array_type(&mut self) -> Parsed<(Type, u32)> {
        self.expect("[")?;
        let ty = self.ty()?;
        self.expect(";")?;
        let len = self.count()?;
        self.expect("]").map(|()| (ty, len))
    }

    fn count_in_parentheses(&mut self) -> Parsed<u32> {
        self.expect("(")?;
        let count = self.count()?;
        self.expect(")").map(|()| count)
    }

    fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while !self.is("{") {
            let at = self.at;
            let repeated = if self.eat("local")? {
                self.expect("(")?;
                let sides = self.list(")", Self::count)?;
                if !(1..=3).contains(&sides.len()) {
                    return Err(at.mistake("`local` takes one to three sizes"));
                }
                attributes.local.replace([0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1))).is_some()
            } else if self.eat("sub_group")? {
                attributes.sub_group.replace(self.count_in_parentheses()?).is_some()
            } else if self.eat("fast_math")? {
                std::mem::replace(&mut attributes.fast_math, true)
            } else if self.eat("large_registers")? {
                std::mem::replace(&mut attributes.large_registers, true)
            } else {
                return Err(self.expected("`{`, `local`, `sub_group`, `fast_math` or `large_registers`"));
            };
            if repeated {
                return Err(at.mistake("this attribute is given twice"));
            }
        }
        Ok(attributes)
    }

    /// What follows `local`, `private` or `table`.
    pub fn memory(&mut self, at: Position, keyword: &str) -> Parsed {
        if self.depth > 1 {
            return Err(at.mistake("a memory lasts for the whole kernel, so declare it in the outermost block"));
        }
        let name = self.name()?;
        self.expect(":")?;
        let storage = if keyword == "table" {
            self.expect("[")?;
            let ty = self.ty()?;
            ["]", "=", "["].into_iter().try_for_each(|symbol| self.expect(symbol))?;
            Storage::Table { ty, values: self.list("]", |parser| parser.table_value(ty))? }
        } else {
            let (ty, len) = self.array_type()?;
            if keyword == "local" { Storage::Local { ty, len } } else { Storage::Private { ty, len } }
        };
        self.declare_memory(at, name, storage).map(drop)
    }

    fn declare_memory(&mut self, at: Position, name: Name<'a>, storage: Storage) -> Parsed<Memory> {
        self.make_room(at, self.memory_positions.len(), limits::MEMORIES, "memories")?;
        let info = MemoryInfo { name: name.in_model().unwrap_or_default(), storage };
        let memory = self.builder.kernel_mut().memories.push(info);
        self.memory_positions.push(at);
        self.bind(name, Binding::Memory(memory));
        Ok(memory)
    }

    /// What follows `var`.
    pub fn variable(&mut self, at: Position) -> Parsed {
        self.make_room(at, self.builder.kernel().variables.len(), limits::VARIABLES, "variables")?;
        let name = self.name()?;
        let stated = if self.eat(":")? { Some(self.ty()?) } else { None };
        let first = if self.eat("=")? { Some(self.value(stated)?) } else { None };
        if first.is_none() && self.depth > 1 {
            return Err(at.mistake("a variable in a nested block needs a first value"));
        }
        let ty = stated.or(first.map(|value| self.builder.type_of(value)));
        let ty = ty.ok_or_else(|| self.expected("`:` and a type, or `=` and a value"))?;
        let variable = self.builder.variable(ty, name.text.as_deref());
        self.bind(name, Binding::Variable(variable));
        first.map_or(Ok(()), |value| self.emit(at, Op::Set { variable, value }))
    }

    pub fn make_room(&self, at: Position, count: usize, limit: usize, what: &str) -> Parsed {
        if count < limit { Ok(()) } else { Err(at.mistake(format!("a kernel has at most {limit} {what}"))) }
    }
}
