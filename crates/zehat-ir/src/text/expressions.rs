//! Reads expressions. Each part becomes a statement, from left to right; the verifier judges the types.

use super::lexer::Token;
use super::literal::{self, Literal};
use super::parser::{Binding, Parser};
use super::spelling::{self, precedence};
use super::{MAX_EXPRESSION_NESTING, Parsed, Position};
use crate::*;

/// A value, or a number that waits for its type.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Value(Value),
    Untyped(Literal<'a>, Position),
}

impl<'a> Parser<'a> {
    /// An expression. If it is only a number with no suffix, that has the type `hint`.
    pub fn value(&mut self, hint: Option<Type>) -> Parsed<Value> {
        let operand = self.expression()?;
        self.settle(operand, hint)
    }

    pub fn expression(&mut self) -> Parsed<Operand<'a>> {
        self.binding_at_least(precedence::ANY)
    }

    pub fn settle(&mut self, operand: Operand<'a>, hint: Option<Type>) -> Parsed<Value> {
        let (literal, at) = match operand {
            Operand::Value(value) => return Ok(value),
            Operand::Untyped(literal, at) => (literal, at),
        };
        if hint.is_none() && literal.looks_like_float() {
            return Err(at.mistake("nothing gives this number a type; end it with `f32` or `f64`"));
        }
        let constant = literal.to_constant(hint.unwrap_or(Type::U64)).map_err(|message| at.mistake(message))?;
        self.emit_expr(at, Expr::Constant(constant))
    }

    /// Operands that must have one type, which any of them can give to the numbers among them.
    pub fn alike<const N: usize>(&mut self, operands: [Operand<'a>; N]) -> Parsed<[Value; N]> {
        let hint = operands.iter().find_map(|operand| match operand {
            Operand::Value(value) => Some(self.builder.type_of(*value)),
            Operand::Untyped(..) => None,
        });
        self.settle_each(operands, [hint; N])
    }

    pub fn settle_each<const N: usize>(
        &mut self,
        operands: [Operand<'a>; N],
        hints: [Option<Type>; N],
    ) -> Parsed<[Value; N]> {
        let mut values = [Value::from_index(0); N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.settle(operands[index], hints[index])?;
        }
        Ok(values)
    }

    fn binding_at_least(&mut self, least: u8) -> Parsed<Operand<'a>> {
        if self.expression_depth == MAX_EXPRESSION_NESTING {
            let message = format!("an expression is nested more than {MAX_EXPRESSION_NESTING} deep; name its parts");
            return Err(self.at.mistake(message));
        }
        self.expression_depth += 1;
        let (mut left, mut compared) = (self.primary()?, false);
        loop {
            let at = self.at;
            let expr = match self.token {
                Token::Word("as") if least <= precedence::CAST => {
                    let ty = self.advance().and_then(|_| self.ty())?;
                    Expr::Cast(ty, self.settle(left, Some(ty))?)
                }
                Token::Symbol(symbol) => {
                    let Some(level) = precedence::of_infix(symbol).filter(|&level| level >= least) else { break };
                    if level == precedence::COMPARE && std::mem::replace(&mut compared, true) {
                        return Err(at.mistake("comparisons do not chain; put each in parentheses"));
                    }
                    self.advance()?;
                    let right = self.binding_at_least(level + 1)?;
                    let [a, b] = self.alike([left, right])?;
                    let binary = BinaryOp::named(symbol).map(|op| Expr::Binary(op, a, b));
                    binary.or(spelling::compare(symbol).map(|op| Expr::Compare(op, a, b))).expect("it is an operator")
                }
                _ => break,
            };
            left = Operand::Value(self.emit_expr(at, expr)?);
        }
        self.expression_depth -= 1;
        Ok(left)
    }

    fn primary(&mut self) -> Parsed<Operand<'a>> {
        let at = self.at;
        if let Some(literal) = self.literal()? {
            let untyped = Operand::Untyped(literal, at);
            return if literal.suffix.is_some() {
                self.settle(untyped, literal.suffix).map(Operand::Value)
            } else {
                Ok(untyped)
            };
        }
        if let Some(constant) = self.named_constant()? {
            return self.emit_expr(at, Expr::Constant(constant)).map(Operand::Value);
        }
        let value = match (self.token.clone(), self.peek()?) {
            (Token::Symbol("("), _) => {
                let inner = self.advance().and_then(|_| self.expression())?;
                return self.expect(")").map(|()| inner);
            }
            (Token::Symbol(symbol @ ("-" | "!")), _) => {
                let operand = self.advance().and_then(|_| self.binding_at_least(precedence::PREFIX))?;
                let operand = self.settle(operand, None)?;
                self.emit_expr(at, Expr::Unary(UnaryOp::named(symbol).expect("it is an operator"), operand))?
            }
            (Token::Word(word), Token::Symbol("(")) => self.advance().and_then(|_| self.call(at, word))?,
            (Token::Word(word), _) if word.contains('.') => self.builtin(word)?,
            (Token::Word(_) | Token::Name(_), Token::Symbol("[")) => self.load(1)?[0],
            (Token::Word(_) | Token::Name(_), _) => match self.binding()? {
                (_, Binding::Value(value)) => value,
                (_, Binding::Variable(variable)) => self.emit_expr(at, Expr::Get(variable))?,
                (_, Binding::Param(param)) => self.emit_expr(at, Expr::Param(param))?,
                (name, Binding::Memory(_)) => return Err(at.mistake(format!("{name} is a memory; index it"))),
            },
            _ => return Err(self.expected("a value")),
        };
        Ok(Operand::Value(value))
    }

    /// A number with its sign, if one comes next.
    fn literal(&mut self) -> Parsed<Option<Literal<'a>>> {
        let negative = self.is("-") && matches!(self.peek()?, Token::Number(_)) && self.eat("-")?;
        let Token::Number(number) = self.token else { return Ok(None) };
        self.advance().map(|_| Some(Literal::new(negative, number)))
    }

    fn named_constant(&mut self) -> Parsed<Option<Constant>> {
        let Token::Word(word) = self.token else { return Ok(None) };
        if let Some(ty) = word.strip_suffix(".bits").and_then(spelling::ty).filter(|ty| ty.is_float()) {
            self.advance()?;
            self.expect("(")?;
            let bits = self.number(ty.unsigned())?;
            return self.expect(")").map(|()| Some(Constant::from_bits(ty, bits)));
        }
        literal::named(word).map(|constant| self.advance().map(|_| constant)).transpose()
    }

    pub fn table_value(&mut self, ty: Type) -> Parsed<Constant> {
        let at = self.at;
        match self.literal()? {
            Some(literal) => literal.to_constant(literal.suffix.unwrap_or(ty)).map_err(|message| at.mistake(message)),
            None => self.named_constant()?.ok_or_else(|| self.expected("a constant")),
        }
    }

    fn builtin(&mut self, word: &str) -> Parsed<Value> {
        let (name, ty) = word.strip_suffix(".u32").map_or((word, Type::U64), |name| (name, Type::U32));
        let builtin = spelling::builtin(name).ok_or_else(|| self.at.mistake(format!("there is no `{word}`")))?;
        let result = self.builder.value(ty);
        self.emit(self.at, Op::Let { result, expr: Expr::Builtin(builtin) })?;
        self.advance().map(|_| result)
    }

    pub fn memory_name(&mut self) -> Parsed<Memory> {
        let at = self.at;
        match self.binding()? {
            (_, Binding::Memory(memory)) => Ok(memory),
            (name, _) => Err(at.mistake(format!("{name} is not a memory"))),
        }
    }

    /// `memory[index, options]`, with the type of what is there if the options or the memory give one.
    pub fn place(&mut self) -> Parsed<(Access, Option<Type>)> {
        let memory = self.memory_name()?;
        let mut ty = self.builder.kernel().memories[memory].storage.scalar_type();
        self.expect("[")?;
        let mut access = Access { memory, index: self.value(None)?, checked: true, align: 1 };
        while self.eat(",")? {
            if self.eat("unchecked")? {
                access.checked = false;
            } else if self.eat("align")? {
                access.align = self.count()?;
            } else {
                ty = Some(self.ty().map_err(|_| self.expected("`unchecked`, `align` or a type"))?);
            }
        }
        self.expect("]").map(|()| (access, ty))
    }

    pub fn typed_place(&mut self) -> Parsed<(Access, Type)> {
        let at = self.at;
        let (access, ty) = self.place()?;
        Ok((access, ty.ok_or_else(|| at.mistake("this memory holds structs, so give a type, as in `m[i, f32]`"))?))
    }

    pub fn load(&mut self, count: usize) -> Parsed<Vec<Value>> {
        let at = self.at;
        let (access, ty) = self.typed_place()?;
        let results: Vec<_> = (0..count).map(|_| self.builder.value(ty)).collect();
        self.emit(at, Op::Load { results: results.clone(), access }).map(|()| results)
    }
}
