//! The tree itself.

use proc_macro2::{Span, TokenStream};
use syn::{AngleBracketedGenericArguments, BinOp, ExprPath, Ident, Lifetime, Member, Path, Type, UnOp};

/// A zero-sized `__z::Slot<T>` whose `T` the witness makes rustc infer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

/// An index into [`Body::scopes`]. The first is the scope around the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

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
    /// Paths and other expressions that the host evaluates. [`ConstantId::ident`] refers to each.
    pub constants: Vec<(ScopeId, TokenStream)>,
    pub slot_count: usize,
    pub scopes: Vec<Scope>,
    /// The free functions that it calls, without their generic arguments.
    pub helpers: Vec<(ScopeId, Path)>,
    /// The names of the methods and associated functions that it calls.
    pub methods: Vec<Ident>,
    pub checks: Vec<(ScopeId, Check)>,
}

/// A block with `const`, `type` or `use` items, which change what the names in it mean.
#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub items: Vec<syn::Item>,
}

/// Something that the parser took for granted, and that rustc must confirm.
pub enum Check {
    /// No method of this name stands between the receiver and the callee. `passed` gets the types on that way.
    Method { name: Ident, receiver: Slot, call: Slot, passed: Slot },
    /// No trait's `contains` takes the range with these ends by value, and so comes before the range's own.
    Contains { ends: [Option<Slot>; 2], limits: syn::RangeLimits, span: Span },
    /// The function of this name in `__z::require` accepts these slots.
    Types { requirement: &'static str, slots: Vec<Slot>, span: Span },
    /// The field is the type's own, and not behind a `Deref`.
    Field(Slot, Member),
    /// The translator knows which constructor of the type this is.
    Constructor(Slot, Constructor),
    /// The same in a pattern. Its other parts are left out of `way`, which binds [`part_ident`] in this one's place.
    InPattern { scrutinee: Slot, way: TokenStream, constructor: Constructor },
    /// A `local()` of this receiver is in a loop, so it must not be the context's.
    Repeated(Slot, Span),
    /// The name in a pattern is a new variable.
    Binding(Ident),
    /// The name means `Option::None`.
    None(Ident),
    /// Among these declarations, the name refers to the one at `position`. The scopes are innermost first.
    Variable { declared: Vec<Ident>, position: usize, between: Vec<ScopeId>, name: Ident },
    /// Among these labels, the name refers to the one at `position`.
    Label { declared: Vec<Lifetime>, position: usize, name: Lifetime },
    /// The path leads to the standard macro of its last name.
    Macro(Path),
    /// A call by the name of a trait reaches the function that its type's own path does.
    SameFunction { named: ExprPath, found: TokenStream, args: Vec<Slot>, output: Slot },
}

pub struct Constructor {
    pub path: Path,
    pub is_braced: bool,
}

pub fn part_ident(span: Span) -> Ident {
    private_ident("__part", span)
}

pub struct Param {
    pub pattern: Pattern,
    pub ty: Type,
    pub slot: Slot,
}

pub struct Local {
    pub name: String,
    pub mutable: bool,
    /// Its type, once an expression has needed that.
    pub slot: Option<Slot>,
}

pub struct Expr {
    pub kind: ExprKind,
    /// Where a fault or an error in this expression is reported.
    pub span: Span,
    /// Its type. Present on literals, operands, receivers, casts, constructors and whatever joins branches.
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
    Literal(Literal),
    Constant(ConstantId),
    Local(LocalId),
    Field(Box<Expr>, Member),
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
        access: Access,
    },
    Slice(Box<Expr>, Range),
    Deref(Box<Expr>),
    Borrow {
        mutable: bool,
        place: Box<Expr>,
    },

    /// A value that may be a reference, where Rust coerces one. The slot has the type after that.
    Coerce(Box<Expr>),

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
    /// Arithmetic or comparison. Not `&&` or `||`.
    Binary(BinOp, Box<Expr>, Box<Expr>),
    /// A compound assignment.
    Update(BinOp, Box<Expr>, Box<Expr>),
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

    /// A call of a helper or a builtin, through its twin. `call` gets what the twin tells: see `__z::Call`.
    Call {
        callee: Callee,
        generics: Option<AngleBracketedGenericArguments>,
        args: Vec<Expr>,
        call: Slot,
    },
    /// `value.clone()`.
    Clone(Box<Expr>),

    Block(Block),
    /// One branch for the `if`, and one for each `else if`.
    If(Vec<Branch>, Option<Box<Expr>>),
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

/// Which of `Index` and `IndexMut` an indexing means.
#[derive(Clone, Copy)]
pub enum Access {
    Shared,
    Mutable,
    /// As this call takes its receiver.
    Receiver(Slot),
}

pub enum Callee {
    /// `item` gets the type of the function that the path names, since its twin is found in another namespace.
    Function { path: Path, item: Slot },
    /// A function that must be the `standard` one, for which `__z::standard` has a twin.
    Standard { path: ExprPath, standard: TokenStream, name: Ident },
    /// `Type::name(..)`. `owner` is the path up to the last `::`.
    Associated { owner: TokenStream, name: Ident },
    /// `receiver.name(..)`, which borrows or dereferences the receiver as the callee needs.
    Method { receiver: Box<Expr>, name: Ident },
}

pub struct Branch {
    /// Of its `if`.
    pub span: Span,
    /// A `bool`, or a chain of `And` with `Let`s in it. So is a `while`'s, and a guard.
    pub condition: Expr,
    pub then: Expr,
}

pub struct Block {
    pub label: Option<LabelId>,
    pub is_unsafe: bool,
    pub items: Vec<syn::Item>,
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
    /// `inner.name(count)`: `rev`, `enumerate`, `copied`, `step_by`, `skip`, `take`.
    Adapt {
        inner: Box<Items>,
        name: Ident,
        count: Option<Box<Expr>>,
    },
    /// With the type of an item.
    Cloned(Box<Items>, Ident, Slot),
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

/// A value in a pattern.
pub enum Bound {
    Literal(Literal),
    /// With the tokens that spell it there.
    Constant(ConstantId, TokenStream),
}

/// A number or a `bool`, of whatever type rustc gives it.
pub struct Literal {
    pub tokens: TokenStream,
    pub value: LiteralValue,
}

pub enum LiteralValue {
    /// The lowest 64 bits of an integer, a byte or a `bool`.
    Int(u64),
    Float(String),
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
