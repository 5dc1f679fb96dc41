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
    pub value: Expr,
    pub locals: Vec<Local>,
    /// Paths and other expressions that the host evaluates. [`ConstantId::ident`] refers to each.
    pub constants: Vec<(ScopeId, TokenStream)>,
    pub slot_count: usize,
    /// The slots that turned out to be needless, for which rustc could infer nothing.
    pub idle: std::collections::HashSet<Slot>,
    pub scopes: Vec<Scope>,
    /// The free functions that it calls, without their generic arguments.
    pub helpers: Vec<(ScopeId, Path)>,
    /// The names of the methods and associated functions that it calls.
    pub methods: Vec<Ident>,
    pub checks: Vec<(ScopeId, Check)>,
    pub parts: Vec<(ScopeId, Part)>,
    pub routes: Vec<Route>,
}

/// A block with items, which change what the names in it mean.
#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub items: Vec<syn::Item>,
    /// The same, with the twins of its functions.
    pub marked: TokenStream,
    /// Whether they stand once around the whole witness, as types must, and not wherever their names are needed.
    pub is_outermost: bool,
}

/// The dereferences that rustc inserts on its way from a value to a goal. `slot` gets them, as a type.
pub struct Route {
    pub from: TokenStream,
    pub goal: Goal,
    pub slot: Slot,
    pub span: Span,
}

/// Like [`Route::from`], the tokens are of an expression that gives a slot.
pub enum Goal {
    Field(Member),
    /// Whatever takes this index.
    Index(Slot),
    /// The type of the method that this call is of.
    Receiver(TokenStream),
    Coercion(TokenStream),
}

/// Something that the parser took for granted, and that rustc must confirm.
pub enum Check {
    /// No method of this name stands between the receiver and the callee. `passed` gets the types on that way.
    Method { name: Ident, receiver: Slot, call: Slot, passed: Slot },
    /// The function of this name in `__z::require` accepts this slot.
    Type { requirement: &'static str, slot: Slot, span: Span },
    /// Kernels know the type of this parameter.
    Usable(Slot, Span),
    /// This call of `local()` is in a loop, so it must not be the context's.
    Repeated(Slot, Span),
    /// This call has a bitwise `Combine`, so it must not be the context's on floats.
    Bitwise(Slot, Span),
    /// The type of this new value is one that kernels know, and has no `Drop`.
    Undropped(Slot, Span),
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

/// A part of a pattern whose type rustc is asked for. The other parts are left out of `way`, which binds
/// [`part_ident`] in this one's place.
pub struct Part {
    pub scrutinee: Slot,
    pub way: TokenStream,
    pub span: Span,
    pub kind: PartKind,
}

pub enum PartKind {
    /// It has braces, and no enum's name to tell which variant it would be.
    Braced,
    Constructor(Path, Found),
    /// It may be a variant of a generic enum.
    Constant(ConstantId),
}

/// The types of a constructor as a function, and of what it makes.
#[derive(Clone, Copy)]
pub struct Found {
    pub item: Slot,
    pub made: Slot,
}

pub fn part_ident(span: Span) -> Ident {
    private_ident("__part", span)
}

pub struct Param {
    pub pattern: Pattern,
    pub ty: Type,
    pub slot: Slot,
}

/// The type of what a function returns.
pub const OUTPUT: Slot = Slot(0);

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
        matches!(self.kind, Local(_) | Field { .. } | Index { .. } | Deref(..))
    }
}

pub enum ExprKind {
    Literal(Literal),
    Constant(ConstantId),
    /// A name in lower case, which is a function or else a constant. The slot gets what its twin tells.
    Named(ConstantId, Twin, Option<AngleBracketedGenericArguments>, Slot),
    Local(LocalId),
    Field {
        base: Box<Expr>,
        member: Member,
        route: Slot,
        access: Access,
    },
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
        route: Slot,
        access: Access,
    },
    Deref(Box<Expr>, Access),
    Borrow {
        mutable: bool,
        place: Box<Expr>,
    },

    /// A value that may be a reference, where Rust coerces one, with an index into [`Body::routes`].
    Coerce(Box<Expr>, usize),

    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat {
        value: Box<Expr>,
        len: Box<syn::Expr>,
    },
    Range(Range),
    Struct {
        path: Path,
        fields: Vec<(Member, Expr)>,
        base: Option<Box<Expr>>,
    },
    /// A tuple struct or a tuple variant. `item` gets the type of the constructor.
    Construct {
        path: ExprPath,
        args: Vec<Expr>,
        item: Slot,
    },
    Closure(Box<Closure>),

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
    /// A call of a closure, or of a function that is a value.
    Apply(Box<Expr>, Vec<Expr>),
    /// `value.clone()`, with the route from the value to what is cloned.
    Clone(Box<Expr>, Slot),
    /// `value?`. `errors` get the types of the error before and after it is converted.
    Try {
        value: Box<Expr>,
        errors: [Slot; 2],
    },
    /// What is in a `Some` or an `Ok`, or else the second expression, which diverges.
    Unwrap(Box<Expr>, Box<Expr>),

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
        items: Box<Expr>,
        item: Slot,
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

/// Which of `Index` and `IndexMut` an indexing means, and which of `Deref` and `DerefMut`.
#[derive(Clone, Copy)]
pub enum Access {
    Shared,
    Mutable,
    /// As this call takes its receiver.
    Receiver(Slot),
}

pub enum Callee {
    /// `item` gets the type of a free function, since its twin is found in another namespace.
    Path { twin: Twin, item: Option<Slot> },
    /// `receiver.name(..)`, which borrows or dereferences the receiver as the callee needs.
    Method { receiver: Box<Expr>, name: Ident, route: Slot },
}

/// Where the twin of the function at a path is.
pub enum Twin {
    Beside(Path),
    /// It must be the function of this name in this module of `core`, for which `__z::standard` has one.
    Standard {
        path: ExprPath,
        module: TokenStream,
        name: Ident,
    },
    /// `Type::name`. `owner` is the path up to the last `::`.
    Associated {
        path: ExprPath,
        owner: TokenStream,
        name: Ident,
    },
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
    pub items: TokenStream,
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

pub struct Closure {
    pub params: Vec<(Pattern, Option<Type>, Slot)>,
    pub output: Option<Type>,
    pub body: Expr,
    pub is_move: bool,
    /// Each variable from outside, and whether the closure may change it.
    pub captures: Vec<(LocalId, bool)>,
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
        /// The name that is given to the `..`.
        middle: Option<Box<Pattern>>,
    },
    /// A tuple struct or a tuple variant. If its name may be an alias, rustc is asked which.
    Construct {
        path: Path,
        found: Option<Found>,
        items: Vec<Pattern>,
        rest: Option<usize>,
    },
    None,
    /// Fields that are not named are ignored.
    Struct {
        path: Path,
        fields: Vec<(Member, Pattern)>,
    },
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
    /// An integer, a byte, a `char` or a `bool`.
    Int(i128),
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
