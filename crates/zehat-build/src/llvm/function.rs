//! A function's blocks.

use std::collections::HashMap;

use super::lexer::{self, Parser, Token};
use super::{Instruction, Kind, Local, Module, Parsed, Ty, Typed};

/// A position among a function's blocks. The first is its entry.
pub type BlockId = usize;

pub struct Function<'m> {
    pub name: &'m str,
    pub params: Vec<(Local, Ty)>,
    pub output: Ty,
    pub blocks: Vec<Block<'m>>,
    /// For each local, its block unless it is a parameter, and its position there unless it is a phi.
    homes: Vec<Option<(BlockId, Option<usize>)>>,
}

pub struct Block<'m> {
    pub phis: Vec<Phi<'m>>,
    pub instructions: Vec<Instruction<'m>>,
    pub terminator: Terminator<'m>,
    /// That of the terminator.
    pub debug: Option<u32>,
}

pub struct Phi<'m> {
    pub result: Local,
    pub ty: Ty,
    pub incoming: Vec<(BlockId, Typed<'m>)>,
}

pub enum Terminator<'m> {
    Jump(BlockId),
    Branch(Typed<'m>, [BlockId; 2]),
    /// With the default.
    Switch(Typed<'m>, Vec<(Typed<'m>, BlockId)>, BlockId),
    Return(Option<Typed<'m>>),
    Unreachable,
}

impl Terminator<'_> {
    /// A block is named once for each branch to it, and once for all the cases of a switch.
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(to) => vec![*to],
            Self::Branch(_, targets) => targets.to_vec(),
            Self::Switch(_, cases, default) => {
                let mut targets = Vec::from_iter(cases.iter().map(|(_, to)| *to).filter(|to| to != default));
                targets.sort_unstable();
                targets.dedup();
                targets.push(*default);
                targets
            }
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}

impl<'m> Phi<'m> {
    pub fn from(&self, block: BlockId) -> Option<&Typed<'m>> {
        self.incoming.iter().find(|(from, _)| *from == block).map(|(_, value)| value)
    }
}

impl<'m> Function<'m> {
    pub(super) fn parse(module: &Module<'m>, name: &'m str, text: &'m str) -> Parsed<Self> {
        let (header, body) = text.split_once('\n').unwrap_or((text, ""));
        let mut parser = Parser::new(module, header);
        parser.skip_to_type()?;
        let output = parser.ty()?;
        parser.next()?;
        parser.expect('(')?;
        let params = parser.list(')', |parser| {
            let ty = parser.ty()?;
            loop {
                match parser.token {
                    Token::Local(name) => break parser.next().map(|_| (parser.local(name), ty)),
                    _ => parser.attribute()?,
                };
            }
        })?;

        // An entry with no label takes the number after those of the parameters.
        let entry = parser.locals.keys().filter(|name| name.parse::<u32>().is_ok()).count().to_string();
        let texts = split(body);
        let labels = texts.iter().enumerate().map(|(at, (label, _))| (label.unwrap_or(&entry), at)).collect();
        let mut reader = Reader { parser, labels };
        let blocks = Vec::from_iter(texts.iter().map(|(_, lines)| reader.block(lines)));
        if blocks.is_empty() {
            return Err("a function has no blocks".to_owned());
        }

        let mut homes = vec![None; reader.parser.locals.len()];
        for (id, block) in blocks.iter().enumerate() {
            block.phis.iter().for_each(|phi| homes[phi.result] = Some((id, None)));
            for (position, instruction) in block.instructions.iter().enumerate() {
                instruction.result.into_iter().for_each(|result| homes[result] = Some((id, Some(position))));
            }
        }
        Ok(Self { name, params, output, blocks, homes })
    }

    pub fn locals(&self) -> usize {
        self.homes.len()
    }

    pub fn block_of(&self, local: Local) -> Option<BlockId> {
        self.homes[local].map(|(block, _)| block)
    }

    pub fn definition(&self, local: Local) -> Option<&Instruction<'m>> {
        let (block, position) = self.homes[local]?;
        Some(&self.blocks[block].instructions[position?])
    }
}

/// The label of each block, and the text of each of its instructions, which may take several lines.
fn split(body: &str) -> Vec<(Option<&str>, Vec<&str>)> {
    let mut blocks: Vec<(Option<&str>, Vec<&str>)> = Vec::new();
    let (mut start, mut end) = (0, 0);
    for line in body.split_inclusive('\n') {
        end += line.len();
        let words = line.trim_ascii_start();
        let indent = line.len() - words.len();
        if words.is_empty() || words.starts_with([';', '#']) {
            continue;
        }
        if indent == 0 || blocks.is_empty() {
            blocks.push(((indent == 0).then(|| lexer::name(line).0), Vec::new()));
        }
        let lines = &mut blocks.last_mut().expect("one was added").1;
        if indent == 2 && !words.starts_with(']') {
            start = end - line.len();
            lines.push(line);
        } else if let Some(last) = lines.last_mut() {
            *last = &body[start..end];
        }
    }
    blocks
}

struct Reader<'p, 'm, 'l> {
    parser: Parser<'p, 'm>,
    labels: HashMap<&'l str, BlockId>,
}

impl<'m> Reader<'_, 'm, '_> {
    fn block(&mut self, lines: &[&'m str]) -> Block<'m> {
        let mut block =
            Block { phis: Vec::new(), instructions: Vec::new(), terminator: Terminator::Unreachable, debug: None };
        for line in lines {
            block.debug = line.rsplit_once("!dbg !").and_then(|(_, rest)| lexer::name(rest).0.parse().ok());
            if let Err(complaint) = self.line(line, &mut block) {
                let kind = Kind::Unknown(format!("{complaint}, in `{:.200}`", line.trim()));
                block.instructions.push(Instruction { result: None, ty: Ty::Void, kind, debug: block.debug });
            }
        }
        block
    }

    fn line(&mut self, line: &'m str, block: &mut Block<'m>) -> Parsed<()> {
        self.parser.restart(line);
        let mut result = None;
        if let Token::Local(name) = self.parser.token {
            result = Some(self.parser.local(name));
            self.parser.next()?;
            self.parser.expect('=')?;
        }
        match (self.parser.word()?, result) {
            ("phi", Some(result)) => block.phis.push(self.phi(result)?),
            ("unreachable", _) => {}
            ("ret", _) if self.parser.eat_word("void") => block.terminator = Terminator::Return(None),
            ("ret", _) => block.terminator = Terminator::Return(Some(self.parser.typed()?)),
            ("br", _) if self.parser.token == Token::Word("label") => {
                block.terminator = Terminator::Jump(self.target()?)
            }
            ("br", _) => block.terminator = Terminator::Branch(self.parser.typed()?, [self.target()?, self.target()?]),
            ("switch", _) => {
                let (value, default, mut cases) = (self.parser.typed()?, self.target()?, Vec::new());
                self.parser.expect('[')?;
                while !self.parser.eat(']') {
                    cases.push((self.parser.typed()?, self.target()?));
                }
                block.terminator = Terminator::Switch(value, cases, default);
            }
            (opcode, _) => {
                let (ty, kind) = self.parser.instruction(opcode)?;
                block.instructions.push(Instruction { result, ty, kind, debug: block.debug });
                // A panic is a fault, so nothing unwinds.
                if opcode == "invoke" {
                    while self.parser.next()? != Token::Word("to") {}
                    block.terminator = Terminator::Jump(self.target()?);
                }
            }
        }
        Ok(())
    }

    fn phi(&mut self, result: Local) -> Parsed<Phi<'m>> {
        self.parser.flags()?;
        let (ty, mut incoming) = (self.parser.ty()?, Vec::new());
        while self.parser.eat('[') {
            let value = self.parser.operand(ty.clone())?;
            self.parser.expect(',')?;
            incoming.push((self.label()?, value));
            self.parser.expect(']')?;
            self.parser.eat(',');
        }
        Ok(Phi { result, ty, incoming })
    }

    fn target(&mut self) -> Parsed<BlockId> {
        self.parser.eat(',');
        self.parser.expect_word("label")?;
        self.label().and_then(|to| if to == 0 { Err("a branch leads to the entry".to_owned()) } else { Ok(to) })
    }

    fn label(&mut self) -> Parsed<BlockId> {
        match self.parser.next()? {
            Token::Local(name) => self.labels.get(name).copied().ok_or_else(|| format!("`%{name:.80}` is not a block")),
            _ => Err("a label is missing".to_owned()),
        }
    }
}
