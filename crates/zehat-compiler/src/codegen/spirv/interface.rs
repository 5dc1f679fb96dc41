//! The entry point and its first block: parameters, built-ins, memories and variables.

use std::collections::HashMap;

use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, FunctionParameterAttribute, Op, StorageClass, Word,
};
use zehat_ir::{Axis, Builtin, Constant, Memory, ParamKind, Storage, Type};

use super::Writer;
use super::module::{Shape, ids};

/// An instruction holds fewer than 2^16 words, so a longer table is an array of rows.
const TABLE_ROW: usize = 1 << 15;

impl Writer<'_> {
    pub(super) fn begin_kernel(&mut self, entry: &str) {
        let first_block = self.module.id();
        self.module.begin_block(first_block);
        self.declare_parameters();
        let inputs = self.load_builtins();
        self.declare_memories();
        self.declare_sums();
        // Their order becomes that of a loop's phis. Last first, as from clang, Intel's compiler needs fewer registers.
        for &variable in self.overview.variables.iter().rev() {
            if self.sums.contains_key(&variable) {
                continue;
            }
            let info = &self.overview.kernel.variables[variable];
            let pointer = self.module.variable(StorageClass::Function, info.ty, None);
            let zero = self.module.int(info.ty, 0);
            self.module.effect(Op::Store, ids(&[pointer, zero]));
            self.variables.insert(variable, pointer);
            if let Some(name) = &info.name {
                self.name(pointer, name);
            }
        }

        let kernel = self.module.entry_point(entry, &inputs);
        let attributes = self.overview.kernel.attributes;
        if !attributes.fast_math {
            self.module.execution_mode(kernel, ExecutionMode::ContractionOff, &[]);
        }
        if let Some(size) = attributes.local {
            self.module.execution_mode(kernel, ExecutionMode::LocalSize, &size);
        }
        if let Some(size) = self.overview.native_sub_group() {
            self.module.capability(Capability::SubgroupDispatch);
            self.module.execution_mode(kernel, ExecutionMode::SubgroupSize, &[size]);
        }
    }

    fn declare_parameters(&mut self) {
        for (param, info) in self.overview.kernel.params.iter() {
            let id = match info.kind {
                ParamKind::Scalar { ty, .. } => self.module.parameter(ty),
                ParamKind::Memory(memory) => self.declare_pointer(memory),
            };
            self.params.insert(param, id);
            self.name(id, &info.name);
        }
    }

    fn declare_pointer(&mut self, memory: Memory) -> Word {
        let class = self.storage_class(memory);
        let shape = self.module.pointer(class, self.overview.declared_type(memory));
        let param = self.module.parameter(shape.clone());
        let mut mark = |attribute: FunctionParameterAttribute| {
            self.module.decorate(param, Decoration::FuncParamAttr, &[attribute.into()]);
        };
        if self.overview.is_unaliased(memory) {
            mark(FunctionParameterAttribute::NoAlias);
        }
        if !self.overview.is_written(memory) {
            mark(FunctionParameterAttribute::NoWrite);
        }

        let mut start = param;
        if self.overview.takes_offset(memory) {
            let offset = self.module.parameter(Type::U64);
            let bytes = self.cast_pointer(param, class, self.overview.declared_type(memory), Type::U8);
            let byte_pointer = self.module.pointer(class, Type::U8);
            let moved = self.module.op(Op::InBoundsPtrAccessChain, byte_pointer, &[bytes, offset]);
            start = self.cast_pointer(moved, class, Type::U8, self.overview.declared_type(memory));
        }
        self.memories.insert(memory, start);
        param
    }

    /// Returns their variables. They are read here once, because Intel's compiler fails on a phi of their pointers.
    fn load_builtins(&mut self) -> Vec<Word> {
        let (mut inputs, mut loaded) = (Vec::new(), HashMap::new());
        for &builtin in &self.overview.builtins {
            let (source, axis) = source(builtin);
            let shape = if axis.is_some() { Shape::Vector(self.module.ty(Type::U64), 3) } else { Type::U32.into() };
            let whole = *loaded.entry(source).or_insert_with(|| {
                let input = self.module.variable(StorageClass::Input, shape.clone(), None);
                self.module.decorate(input, Decoration::BuiltIn, &[source.into()]);
                self.module.decorate(input, Decoration::Constant, &[]);
                self.module.name(input, || format!("__spirv_BuiltIn{source:?}"));
                inputs.push(input);
                self.module.op(Op::Load, shape, &[input])
            });
            let value = axis.map_or((Type::U32, whole), |axis| (Type::U64, self.lane(Type::U64, whole, axis as usize)));
            self.builtins.insert(builtin, value);
        }
        inputs
    }

    fn declare_memories(&mut self) {
        let overview = self.overview;
        for (memory, info) in overview.kernel.memories.iter().filter(|(memory, _)| overview.is_accessed(*memory)) {
            let (class, ty) = (self.storage_class(memory), overview.declared_type(memory));
            let (shape, initial, dimensions) = match &info.storage {
                Storage::Buffer { .. } | Storage::LaunchLocal { .. } => continue,
                Storage::Local { len, .. } | Storage::Private { len, .. } => {
                    (Shape::Array(self.module.ty(ty), (*len).max(1)), None, 1)
                }
                Storage::Table { values, .. } => {
                    let (shape, table) = self.table(ty, values);
                    (shape, Some(table), if values.len() > TABLE_ROW { 2 } else { 1 })
                }
            };
            let array = self.module.variable(class, shape, initial);
            let alignment = Operand::LiteralBit32(overview.declared_alignment(memory));
            self.module.decorate(array, Decoration::Alignment, &[alignment]);
            if initial.is_some() {
                self.module.decorate(array, Decoration::Constant, &[]);
            }
            self.name(array, &info.name);

            let mut path = vec![self.module.int(Type::U64, 0); 2 + dimensions];
            path[0] = array;
            let pointer = self.module.pointer(class, ty);
            let start = self.module.op(Op::InBoundsPtrAccessChain, pointer, &path);
            self.memories.insert(memory, start);
        }
    }

    fn table(&mut self, ty: Type, values: &[Constant]) -> (Shape, Word) {
        let mut items: Vec<Word> = values.iter().map(|value| self.module.constant(*value)).collect();
        if items.len() <= TABLE_ROW {
            return self.array_constant(ty.into(), &items);
        }
        items.resize(items.len().next_multiple_of(TABLE_ROW), items[0]);
        let rows: Vec<Word> = items.chunks(TABLE_ROW).map(|row| self.array_constant(ty.into(), row).1).collect();
        let row = Shape::Array(self.module.ty(ty), TABLE_ROW as u32);
        self.array_constant(row, &rows)
    }

    fn array_constant(&mut self, item: Shape, items: &[Word]) -> (Shape, Word) {
        let shape = Shape::Array(self.module.ty(item), items.len() as u32);
        let ty = self.module.ty(shape.clone());
        (shape, self.module.global(Op::ConstantComposite, Some(ty), ids(items)))
    }
}

fn source(builtin: Builtin) -> (BuiltIn, Option<Axis>) {
    match builtin {
        Builtin::GlobalId(axis) => (BuiltIn::GlobalInvocationId, Some(axis)),
        Builtin::GlobalSize(axis) => (BuiltIn::GlobalSize, Some(axis)),
        Builtin::LocalId(axis) => (BuiltIn::LocalInvocationId, Some(axis)),
        Builtin::LocalSize(axis) => (BuiltIn::WorkgroupSize, Some(axis)),
        Builtin::GroupId(axis) => (BuiltIn::WorkgroupId, Some(axis)),
        Builtin::GroupCount(axis) => (BuiltIn::NumWorkgroups, Some(axis)),
        Builtin::Lane => (BuiltIn::SubgroupLocalInvocationId, None),
        Builtin::SubGroupId => (BuiltIn::SubgroupId, None),
        Builtin::SubGroupSize => (BuiltIn::SubgroupSize, None),
        Builtin::SubGroupCount => (BuiltIn::NumSubgroups, None),
    }
}
