//! The tree itself.

use proc_macro2::{Span, TokenStream};
use syn::{AngleBracketedGenericArguments, BinOp, ExprPath, Ident, Lifetime, Member, Path, Type, UnOp};

/// A zero-sized `__z::Slot<T>` whose `T` the witness makes rustc infer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub usize);

/// An index into [`Body::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantId(pub usize);

/// An index into [`Body::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub usize);

/// A loop or a labelled block. Every `break` and `continue` names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(pub usize);

/// A generated name that the user's code cannot see, and whose errors point at `span`.
pub fn private_ident(name: &str, span: Span) -> Ident {
    Ident::new(name, Span::mixed_site().located_at(span))
}

/// The line of `span` in the file of a function's `body`. What a `macro_rules!` macro was given in another file has no
/// line there, and gets the body's first.
pub fn line_within(body: Span, span: Span) -> u32 {
    let (body, span) = (body.unwrap(), span.unwrap());
    u32::try_from(if span.file() == body.file() { span.line() } else { body.line() }).unwrap_or(0)
}

impl Slot {
    pub fn ident(self, span: Span) -> Ident {
        private_ident(&format!("__s{}", self.0), span)
    }

    /// The slot as an argument. rustc blames an unmet bound on an argument, and would blame a bare name on the macro.
    pub fn argument(self, span: Span) -> TokenStream {
        let name = self.ident(span);
        quote::quote_spanned!(span=> { #name })
    }
}

impl ConstantId {
    pub fn ident(self, span: Span) -> Ident {
        private_ident(&format!("__c{}", self.0), span)
    }
}

impl LocalId {
    /// Unique in its function, so shadowing needs no care.
    pub fn ident(self, span: Span) -> Ident {
        private_ident(&format!("__v{}", self.0), span)
    }
}

impl LabelId {
    pub fn lifetime(self) -> Lifetime {
        Lifetime::new(&format!("'__l{}", self.0), Span::mixed_site())
    }
}

/// A whole function.
pub struct Body {
    pub params: Vec<Param>,
    pub output: Type,
    pub output_slot: Slot,
    pub value: Expr,
    pub locals: Vec<Local>,
    /// Literals, paths and other expressions that the host evaluates. Each is bound to its [`ConstantId::ident`].
    pub constants: Vec<TokenStream>,
    pub slot_count: usize,
    /// The `const`, `type` and `use` items of the body, moved to its top.
    pub items: Vec<syn::Item>,
    /// The free functions that it calls, without their generic arguments.
    pub helpers: Vec<Path>,
}

pub struct Param {
    pub pattern: Pattern,
    pub ty: Type,
    pub slot: Slot,
}

pub struct Local {
    pub name: String,
    pub mutable: bool,
}

pub struct Expr {
    pub kind: ExprKind,
    /// Where a fault or an error in this expression is reported.
    pub span: Span,
    /// Its type. Present on operands, receivers, calls, casts, constructors and whatever joins branches.
    pub ty: Option<Slot>,
}

impl Expr {
    pub fn slot(&self) -> Slot {
        self.ty.expect("the parser gives this kind of expression a slot")
    }

    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Local(_) | Field(..) | Index { .. } | Slice(..) | Deref(_))
    }
}

pub enum ExprKind {
    Constant(ConstantId),
    Local(LocalId),
    Field(Box<Expr>, Member),
    /// `mutable` if it is written or mutably borrowed right here, which for a user's type means `IndexMut`.
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
        mutable: bool,
    },
    Slice(Box<Expr>, Range),
    Deref(Box<Expr>),
    Borrow {
        mutable: bool,
        place: Box<Expr>,
    },

    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat {
        value: Box<Expr>,
        len: Box<syn::Expr>,
    },
    Struct {
        path: Path,
        fields: Vec<(Member, Expr)>,
        base: Option<Box<Expr>>,
    },
    /// A tuple struct, `Some`, `Ok` or `Err`.
    Construct {
        path: ExprPath,
        args: Vec<Expr>,
    },

    /// `-` or `!`.
    Unary(UnOp, Box<Expr>),
    /// Arithmetic, comparison or compound assignment. Not `&&` or `||`.
    Binary(BinOp, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign {
        place: Box<Expr>,
        value: Box<Expr>,
    },
    Cast(Box<Expr>, Box<Type>),
    /// `Type::from(value)`, or `value.into()` if there is no path.
    Convert {
        path: Option<ExprPath>,
        value: Box<Expr>,
    },

    /// A call of something under `#[device]`. `marker` gets its `DeviceFn` type, generics resolved.
    Call {
        callee: Callee,
        generics: Option<AngleBracketedGenericArguments>,
        args: Vec<Expr>,
        marker: Slot,
    },
    /// A method with one of the builtin names. The receiver's type tells whether it is ours or a user's (`__z::Method`).
    Method {
        receiver: Box<Expr>,
        name: Ident,
        generics: Option<AngleBracketedGenericArguments>,
        args: Vec<Expr>,
    },
    /// `f32::from_bits(x)`, `u32::min(a, b)`, `cmp::max(a, b)`, and `mem::swap` and `mem::replace` under those names.
    Builtin {
        name: String,
        path: ExprPath,
        args: Vec<Expr>,
    },

    Block(Block),
    /// The condition is a `bool`, or a chain of `And` with `Let`s in it. So is a `while`'s, and a guard.
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Let(Pattern, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Loop(LabelId, Box<Expr>),
    While {
        label: LabelId,
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    For {
        label: LabelId,
        pattern: Pattern,
        items: Items,
        body: Box<Expr>,
        unroll: bool,
    },
    Break(LabelId, Option<Box<Expr>>),
    Continue(LabelId),
    Return(Option<Box<Expr>>),

    /// Faults unless the condition holds; always, if there is none. The message is evaluated only then.
    Assert {
        condition: Option<Box<Expr>>,
        message: Format,
    },
    Print {
        message: Format,
        stderr: bool,
    },
}

pub enum Callee {
    /// An index into [`Body::helpers`].
    Function(usize),
    /// `Type::name(..)`. `owner` is the path up to the last `::`.
    Associated { owner: TokenStream, name: Ident },
    /// `receiver.name(..)`, which borrows or dereferences the receiver as the callee needs.
    Method { receiver: Box<Expr>, name: Ident },
}

pub struct Block {
    pub label: Option<LabelId>,
    pub is_unsafe: bool,
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
}

#[allow(clippy::large_enum_variant, reason = "most statements are of the large kind")]
pub enum Statement {
    /// `slot` has the type that the pattern is matched against, if there is an annotation or no value.
    Let {
        pattern: Pattern,
        ty: Option<Box<Type>>,
        slot: Option<Slot>,
        value: Option<Expr>,
        otherwise: Option<Expr>,
    },
    Expr(Expr),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

pub struct Range {
    pub start: Option<Box<Expr>>,
    pub end: Option<Box<Expr>>,
    pub inclusive: bool,
}

/// What a `for` runs over.
pub enum Items {
    /// It has a start.
    Range(Range),
    /// An array by value, or a reference to an array or a slice.
    Value(Box<Expr>),
    /// `source.name(size)`: `iter`, `iter_mut`, `chunks`, `chunks_mut`, `chunks_exact`, `chunks_exact_mut`, `windows`.
    Of {
        source: Box<Expr>,
        name: Ident,
        size: Option<Box<Expr>>,
    },
    /// `inner.name(count)`: `rev`, `enumerate`, `copied`, `cloned`, `step_by`, `skip`, `take`.
    Adapt {
        inner: Box<Items>,
        name: Ident,
        count: Option<Box<Expr>>,
    },
    Zip(Box<Items>, Box<Items>),
}

/// As in Rust, a pattern that takes a value apart looks through references, and then binds by reference.
pub enum Pattern {
    Wild,
    Bind {
        local: LocalId,
        by_ref: bool,
        mutable: bool,
        inner: Option<Box<Pattern>>,
    },
    Equal(Bound),
    Range {
        low: Option<Bound>,
        high: Option<Bound>,
        inclusive: bool,
    },
    /// `&inner` or `&mut inner`.
    Deref {
        mutable: bool,
        inner: Box<Pattern>,
    },
    /// `rest` is where `..` stands among the items.
    Tuple {
        items: Vec<Pattern>,
        rest: Option<usize>,
    },
    Array {
        items: Vec<Pattern>,
        rest: Option<usize>,
    },
    /// A tuple struct, `Some`, `Ok` or `Err`.
    Construct {
        path: Path,
        items: Vec<Pattern>,
        rest: Option<usize>,
    },
    None,
    /// Fields that are not named are ignored.
    Struct {
        path: Path,
        fields: Vec<(Member, Pattern)>,
    },
    /// The alternatives bind nothing.
    Or(Vec<Pattern>),
}

/// A value in a pattern, with the tokens that spell it there.
pub struct Bound {
    pub tokens: TokenStream,
    pub value: BoundValue,
}

pub enum BoundValue {
    /// An integer, a byte or a `bool`, of whatever type is matched.
    Int(i128),
    Float(String),
    Constant(ConstantId),
}

/// A format string taken apart.
#[derive(Default)]
pub struct Format {
    pub pieces: Vec<Piece>,
    pub args: Vec<Expr>,
}

pub enum Piece {
    Text(String),
    /// An index into [`Format::args`], and what follows the colon in the placeholder.
    Value(usize, String),
}
