//! How a function's arguments and its result become the memories of its model text.
//!
//! Each field that is a number, at any depth, has a memory of its own, which holds that field of every element in
//! order. It is named by the argument's position, or by `result`, and the positions of the fields on the way there,
//! as in `1.0.2`. So the text depends on no layout, and fits wherever a kernel keeps the value.

use std::rc::Rc;

use zehat_ir::Type;

use crate::source::{Data, Form, Function, Passing};

/// The bytes of a type, as the imported code sees them.
pub enum Shape {
    /// With the position of its memory.
    Scalar(Type, usize),
    Array(Rc<Shape>, u64),
    /// With its size, and the fields that have any, in the order of their offsets.
    Struct(u64, Vec<(u64, Rc<Shape>)>),
}

impl Shape {
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(ty, _) => ty.bytes().into(),
            Self::Array(item, count) => item.size() * count,
            Self::Struct(size, _) => *size,
        }
    }

    /// The size of its largest scalar.
    pub fn widest(&self) -> u64 {
        match self {
            Self::Scalar(..) => self.size(),
            Self::Array(item, _) => item.widest(),
            Self::Struct(_, fields) => fields.iter().map(|(_, field)| field.widest()).max().unwrap_or(1),
        }
    }

    /// What it is a run of.
    fn innermost(self: Rc<Self>) -> Rc<Self> {
        if let Self::Array(item, _) = &*self { item.clone() } else { self }
    }

    fn array(item: Rc<Self>, size: u64) -> Rc<Self> {
        let item = item.innermost();
        let count = size / item.size();
        Rc::new(Self::Array(item, count))
    }
}

pub struct Leaf {
    pub name: String,
    pub ty: Type,
    /// How many of it one element has.
    pub count: u64,
    pub is_writable: bool,
}

#[derive(Clone)]
pub struct Argument {
    /// It is a run of these.
    pub shape: Rc<Shape>,
    /// Whether the run has just one.
    pub is_lone: bool,
    pub is_writable: bool,
    /// For a slice, a memory that has its length.
    pub length_from: Option<usize>,
}

#[derive(Default)]
pub struct Interface {
    pub leaves: Vec<Leaf>,
    /// The result comes last.
    pub arguments: Vec<Argument>,
}

impl Interface {
    /// `layout` is what rustc made of the words that `wrappers` asked for.
    pub fn of(function: &Function, layout: &[u64]) -> Result<Self, String> {
        let (mut interface, words) = (Self::default(), &mut layout.iter().copied());
        let params = function.params.iter().enumerate().map(|(at, param)| (at.to_string(), &param.data, param.passing));
        let result = ("result".to_owned(), &function.output, Passing::Reference { is_mutable: true, is_slice: false });
        for (name, data, passing) in params.chain([result]) {
            let (is_writable, is_slice) = match passing {
                Passing::Value => (false, false),
                Passing::Reference { is_mutable, is_slice } => (is_mutable, is_slice),
            };
            let first = interface.leaves.len();
            let shape = interface.shape(data, &name, words);
            interface.leaves[first..].iter_mut().for_each(|leaf| leaf.is_writable = is_writable);
            if is_slice && shape.size() == 0 {
                return Err("it takes a slice whose elements have no size; pass a count".to_owned());
            }
            let is_lone = !is_slice && !matches!(*shape, Shape::Array(..));
            let length_from = is_slice.then_some(first);
            interface.arguments.push(Argument { shape: shape.innermost(), is_lone, is_writable, length_from });
        }
        Ok(interface)
    }

    fn shape(&mut self, data: &Data, name: &str, words: &mut dyn Iterator<Item = u64>) -> Rc<Shape> {
        let (size, first) = (words.next().unwrap_or(0), self.leaves.len());
        let shape = match &data.form {
            Form::Named => {
                let number = words.next().and_then(|code| Type::ALL.get(code as usize));
                let word = Type::word(words.next().unwrap_or(1) as usize);
                let ty = number.map_or(word, |&ty| if ty == Type::Bool { Type::U8 } else { ty });
                self.leaves.push(Leaf {
                    name: name.to_owned(),
                    ty,
                    count: size / u64::from(ty.bytes()),
                    is_writable: false,
                });
                Shape::array(Shape::Scalar(ty, first).into(), size)
            }
            Form::Array(item) => match self.shape(item, name, words) {
                item if item.size() == 0 => item,
                item => {
                    self.leaves[first..].iter_mut().for_each(|leaf| leaf.count *= size / item.size());
                    Shape::array(item, size)
                }
            },
            Form::Fields(fields) => {
                let field = |(at, (_, data)): (usize, &(_, Data))| {
                    (words.next().unwrap_or(0), self.shape(data, &format!("{name}.{at}"), words))
                };
                let mut fields =
                    Vec::from_iter(fields.iter().enumerate().map(field).filter(|(_, field)| field.size() > 0));
                fields.sort_by_key(|(offset, _)| *offset);
                match &fields[..] {
                    [(_, only)] if only.size() == size => only.clone(),
                    _ => Rc::new(Shape::Struct(size, fields)),
                }
            }
        };
        if size == 0 {
            self.leaves.truncate(first);
            return Rc::new(Shape::Struct(0, Vec::new()));
        }
        if let Shape::Array(item, 1) = &*shape { item.clone() } else { shape }
    }
}
