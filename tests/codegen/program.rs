//! Builds kernels that all have one signature: `(input: &[u64], output: &mut [u64], scratch: &mut [mixed])`.

use std::ops::{Deref, DerefMut};

use zehat::model::*;

/// The bytes of scratch memory that each work-item owns.
pub const SCRATCH_BYTES: usize = 512;
pub const GROUP_SIZE: usize = 32;

/// A kernel with its input. Each work-item fills one row of the output.
pub struct Case {
    pub kernel: Verified,
    pub items: usize,
    pub input: Vec<u64>,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub label: String,
    pub ty: Type,
    /// How many units in the last place a float may be off.
    pub ulps: u64,
}

pub struct Program {
    builder: Builder,
    pub item: Value,
    pub scratch: Memory,
    input: Memory,
    output: Memory,
    items: usize,
    values: Vec<u64>,
    columns: Vec<Column>,
}

pub fn unchecked(memory: Memory, index: Value) -> Access {
    Access { memory, index, checked: false, align: 1 }
}

impl Program {
    pub fn new(name: &str, items: usize) -> Self {
        let mut builder = Builder::new(name);
        let words = Element::scalar(Type::U64);
        let input = builder.memory("input", Storage::Buffer { element: words, writable: false });
        let output = builder.memory("output", Storage::Buffer { element: words, writable: true });
        let scratch =
            builder.memory("scratch", Storage::Buffer { element: Element { ty: None, bytes: 8 }, writable: true });
        let item = builder.builtin(Builtin::GlobalId(Axis::X));
        let item = builder.cast(Type::U32, item);
        Self { builder, item, scratch, input, output, items, values: Vec::new(), columns: Vec::new() }
    }

    /// `item * scale + offset`.
    pub fn index(&mut self, scale: usize, offset: usize) -> Value {
        let (scale, offset) = (self.int(Type::U32, scale as i128), self.int(Type::U32, offset as i128));
        let scaled = self.builder.binary(BinaryOp::Mul, self.item, scale);
        self.binary(BinaryOp::Add, scaled, offset)
    }

    pub fn read(&mut self, ty: Type, count: usize, access: Access) -> Vec<Value> {
        let results: Vec<Value> = (0..count).map(|_| self.value(ty)).collect();
        self.push(Op::Load { results: results.clone(), access });
        results
    }

    /// A value that the compiler cannot know, with the bits that `bits` gives for each work-item.
    pub fn input(&mut self, ty: Type, bits: impl FnMut(usize) -> u64) -> Value {
        let index = self.index(1, self.values.len());
        self.values.extend((0..self.items).map(bits));
        let word = self.read(Type::U64, 1, unchecked(self.input, index))[0];
        if ty == Type::Bool {
            let zero = self.int(Type::U64, 0);
            return self.compare(CompareOp::Ne, word, zero);
        }
        let bits = self.cast(ty.unsigned(), word);
        self.bitcast(ty, bits)
    }

    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        if self.type_of(value) == ty { value } else { self.expr(Expr::Bitcast(ty, value)) }
    }

    pub fn output(&mut self, label: impl Into<String>, value: Value, ulps: u64) {
        let (ty, index) = (self.type_of(value), self.index(1, self.columns.len() * self.items));
        self.columns.push(Column { label: format!("{} ({ty})", label.into()), ty, ulps });
        let bits = if ty == Type::Bool { value } else { self.bitcast(ty.unsigned(), value) };
        let values = vec![self.cast(Type::U64, bits)];
        self.builder.push(Op::Store { access: unchecked(self.output, index), values });
    }

    pub fn finish(self) -> Case {
        let kernel = Verified::new(self.builder.finish()).unwrap();
        Case { kernel, items: self.items, input: self.values, columns: self.columns }
    }
}

impl Deref for Program {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Program {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
