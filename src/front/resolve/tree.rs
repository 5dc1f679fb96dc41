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
        /// Only a kernel's have types.
        pub params: &'static [(Option<Fact>, Pattern)],
        /// What it returns, if that is an `impl Iterator`.
        pub items: Option<Fact>,
        pub body: Expr,
    }

    /// A type that follows the operands is that of the result. A callee comes last.
    pub enum Expr {
        /// The expression is on this line.
        At(u32, Child),
        Literal(Literal, Fact),
        Constant(Fact),
        Local(Local),
        /// The fact of each of these has a route.
        Field(Child, Fact, &'static str),
        Index(Child, Child, Fact),
        Deref(Child, Fact),
        Coerce(Child, Fact),
        /// With whether it is `&mut`.
        Borrow(Child, bool),
        Tuple(List),
        Array(List, Fact),
        Repeat(Child, Fact),
        /// The start, the end, and whether the end is included.
        Range(Option<Child>, Option<Child>, bool),
        /// With the name of the variant, if it is one.
        Struct(&'static str, &'static [(&'static str, Expr)], Option<Child>, Fact),
        Closure(&'static Closure),
        Neg(Child, Fact),
        Not(Child, Fact),
        Binary(Operator, Child, Child, Fact),
        /// Last comes the constant that tells whether the right side is evaluated first, if the place has effects.
        Update(Operator, Child, Child, Fact, Option<Fact>),
        And(Child, Child),
        Or(Child, Child),
        Assign(Child, Child),
        Cast(Child, Fact),
        /// With the receiver, if it is called as a method.
        Call(Option<Child>, List, Fact),
        Apply(Child, List),
        /// With the route to what is cloned.
        Clone(Child, Fact, Fact),
        /// With what converts an error.
        Try(Child, Fact),
        Unwrap(Child, Child),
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
        For(Label, &'static Pattern, Child, Fact, Child, bool),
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
        /// With the `else`.
        Let(Pattern, Child, Option<Child>),
        Declare(Pattern, Fact),
        Expr(Expr),
    }

    pub struct Closure {
        pub is_move: bool,
        /// Each variable from outside, and whether the closure may change it.
        pub captures: &'static [(Local, bool)],
        pub params: &'static [Pattern],
        pub body: Child,
    }

    /// After a list comes the position of the `..` in it.
    pub enum Pattern {
        Wild,
        /// With whether it is `ref`, and what follows the `@`.
        Bind(Local, bool, Option<&'static Pattern>),
        Equal(Bound),
        Range(Option<Bound>, Option<Bound>, bool),
        Deref(&'static Pattern),
        /// A tuple, a tuple struct or a variant.
        Construct(Variant, &'static [Pattern], Option<usize>),
        /// Last comes the name of the `..`.
        Array(&'static [Pattern], Option<usize>, Option<&'static Pattern>),
        Struct(&'static str, &'static [(&'static str, Pattern)]),
        Or(&'static [Pattern]),
    }

    pub enum Variant {
        Named(&'static str),
        Found(Fact),
    }

    pub enum Literal {
        /// An integer, a `char` or a `bool`.
        Int(i128),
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
