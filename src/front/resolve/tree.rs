//! A function's syntax, which the macros emit as text.

use super::text::{Read, Reader, readable};

/// The position of a type, a constant or a callee among the facts of an instantiation.
type Fact = usize;
type Local = usize;
type Label = usize;
pub type Child = &'static Expr;
pub type List = &'static [Expr];

readable! {
    pub struct Function {
        pub name: &'static str,
        pub file: &'static str,
        /// Whether its faults are reported at its call.
        pub tracks_caller: bool,
        /// Whether it is the library's stand-in for a standard function.
        pub is_builtin: bool,
        /// How many expressions it has.
        pub size: usize,
        /// The name of each binding, and whether it is `mut`.
        pub locals: &'static [(&'static str, bool)],
        pub params: &'static [(Fact, Pattern)],
        pub output: Fact,
        pub body: Expr,
    }

    /// A type that follows the operands is that of the result. A callee comes last.
    pub enum Expr {
        /// The expression is on this line.
        At(u32, Child),
        Literal(Literal, Fact),
        Constant(Fact),
        Local(Local),
        Field(Child, &'static str),
        Index(Child, Child, Fact),
        Slice(Child, Range),
        Deref(Child),
        /// With whether it is `&mut`.
        Borrow(Child, bool),
        Tuple(List),
        Array(List, Fact),
        Repeat(Child, Fact),
        Struct(&'static [(&'static str, Expr)], Option<Child>, Fact),
        /// A tuple struct, `Some`, `Ok` or `Err`.
        Construct(&'static str, List, Fact),
        Neg(Child, Fact),
        Not(Child, Fact),
        Binary(Operator, Child, Child, Fact),
        /// Last comes the constant that tells whether the right side is evaluated first, if the place has effects.
        Update(Operator, Child, Child, Fact, Option<Fact>),
        And(Child, Child),
        Or(Child, Child),
        Assign(Child, Child),
        Cast(Child, Fact),
        Convert(Child, Fact, Fact),
        /// With the receiver, if it is called as a method.
        Call(Option<Child>, List, Fact),
        Clone(Child, Fact, Fact),
        Block(&'static [Statement], Option<Child>),
        Labelled(Label, Child),
        /// Each branch has a line, a condition and a value.
        If(&'static [(u32, Expr, Expr)], Option<Child>),
        Let(&'static Pattern, Child),
        /// Each arm has a pattern, a guard and a value.
        Match(Child, &'static [(Pattern, Option<Child>, Expr)]),
        /// With a condition, it is a `while`.
        Loop(Label, Option<Child>, Child),
        /// With whether to unroll it.
        For(Label, &'static Pattern, &'static Items, Child, bool),
        Break(Label, Option<Child>),
        Continue(Label),
        Return(Option<Child>),
        /// With no condition, it is a `panic!`.
        Assert(Option<Child>, Format),
        /// With whether it goes to the standard error.
        Print(Format, bool),
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Operator {
        Add,
        Sub,
        Mul,
        Div,
        Rem,
        BitAnd,
        BitOr,
        BitXor,
        Shl,
        Shr,
        Eq,
        Ne,
        Lt,
        Le,
        Gt,
        Ge,
    }

    pub enum Statement {
        /// The pattern, its type, the value and the `else`.
        Let(Pattern, Option<Fact>, Option<Child>, Option<Child>),
        Expr(Expr),
    }

    /// The start, the end, and whether the end is included.
    pub struct Range(pub Option<Child>, pub Option<Child>, pub bool);

    /// What a `for` runs over.
    pub enum Items {
        Range(Range),
        Value(Child),
        /// `source.name(size)`, such as `iter` or `chunks`.
        Of(Child, &'static str, Option<Child>),
        /// `inner.name(count)`, such as `rev` or `step_by`.
        Adapt(&'static Items, &'static str, Option<Child>),
        Cloned(&'static Items, Fact),
        Zip(&'static Items, &'static Items),
    }

    /// After a list comes the position of the `..` in it.
    pub enum Pattern {
        Wild,
        None,
        /// With whether it is `ref`, and what follows the `@`.
        Bind(Local, bool, Option<&'static Pattern>),
        Equal(Bound),
        Range(Option<Bound>, Option<Bound>, bool),
        Deref(&'static Pattern),
        /// A tuple, a tuple struct, `Some`, `Ok` or `Err`.
        Construct(&'static str, &'static [Pattern], Option<usize>),
        Array(&'static [Pattern], Option<usize>),
        Struct(&'static [(&'static str, Pattern)]),
        Or(&'static [Pattern]),
    }

    pub enum Literal {
        /// The lowest 64 bits of an integer, or a `bool`.
        Int(u64),
        Float(&'static str),
    }

    pub enum Bound {
        Literal(Literal),
        Constant(Fact),
    }

    /// The pieces, and the arguments that they show.
    pub struct Format(pub &'static [Piece], pub List);

    pub enum Piece {
        Text(&'static str),
        /// An argument's position, and what follows the colon in its placeholder.
        Value(usize, &'static str),
    }
}
