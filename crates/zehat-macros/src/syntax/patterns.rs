//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Pat, Path, RangeLimits, Result, Token};

use super::expressions::{literal, mark_access};
use super::scope::{Parser, refuse};
use super::*;

impl Pattern {
    /// Whether it, or any pattern in it, passes the test.
    pub fn has(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Bind { inner: Some(inner), .. } | Self::Deref { inner, .. } => inner.has(test),
                Self::Tuple { items, .. }
                | Self::Array { items, .. }
                | Self::Construct { items, .. }
                | Self::Or(items) => items.iter().any(|item| item.has(test)),
                Self::Struct { fields, .. } => fields.iter().any(|(_, field)| field.has(test)),
                _ => false,
            }
    }

    pub(super) fn tests_value(&self) -> bool {
        matches!(self, Self::Equal(_) | Self::Range { .. })
    }

    /// Whether its parts exist only if it matches.
    pub(super) fn tests_shape(&self) -> bool {
        match self {
            Self::Array { items, .. } => !items.is_empty(),
            Self::Construct { path, .. } => {
                path.segments.last().is_some_and(|last| ["Some", "Ok", "Err"].iter().any(|name| last.ident == name))
            }
            _ => false,
        }
    }

    /// A `ref mut` borrows the matched place mutably.
    pub(super) fn mark_access(&self, scrutinee: &mut Expr) {
        if self.has(|part| matches!(part, Self::Bind { by_ref: true, mutable: true, .. })) {
            mark_access(scrutinee, Access::Mutable);
        }
    }

    /// Each constructor in it, with a pattern that leads to that one alone.
    fn constructors(&self) -> Vec<(TokenStream, Constructor)> {
        let within = |inner: &Self, wrap: &dyn Fn(TokenStream) -> TokenStream| {
            Vec::from_iter(inner.constructors().into_iter().map(|(way, constructor)| (wrap(way), constructor)))
        };
        let listed = |items: &[Self], rest: Option<usize>, wrap: &dyn Fn(TokenStream) -> TokenStream| {
            let each = items.iter().enumerate().flat_map(|(position, item)| {
                within(item, &|way| {
                    let mut parts = vec![quote!(_); items.len()];
                    parts[position] = way;
                    rest.into_iter().for_each(|rest| parts.insert(rest, quote!(..)));
                    wrap(quote!(#(#parts,)*))
                })
            });
            Vec::from_iter(each)
        };
        let own = |path: &Path, is_braced| {
            (part_ident(path.span()).into_token_stream(), Constructor { path: path.clone(), is_braced })
        };
        match self {
            Self::Bind { inner: Some(inner), .. } => inner.constructors(),
            Self::Deref { mutable: false, inner } => within(inner, &|way| quote!(&#way)),
            Self::Deref { mutable: true, inner } => within(inner, &|way| quote!(&mut #way)),
            Self::Tuple { items, rest } => listed(items, *rest, &|parts| quote!((#parts))),
            Self::Array { items, rest } => listed(items, *rest, &|parts| quote!([#parts])),
            Self::Or(cases) => cases.iter().flat_map(Self::constructors).collect(),
            Self::Construct { path, items, rest } => {
                let inner = listed(items, *rest, &|parts| quote!(#path(#parts)));
                [own(path, false)].into_iter().chain(inner).collect()
            }
            Self::Struct { path, fields } => {
                let inner =
                    fields.iter().flat_map(|(name, field)| within(field, &|way| quote!(#path { #name: #way, .. })));
                [own(path, true)].into_iter().chain(inner).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn is_bare(name: &syn::PatIdent) -> bool {
    name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
}

impl Parser {
    /// A pattern of a `let`, a `for` or a parameter, where every name is a binding.
    pub fn irrefutable(&mut self, pattern: &Pat) -> Result<Pattern> {
        self.pattern(pattern, false)
    }

    /// A pattern that may fail to match, where a capitalised name is a constant.
    pub fn refutable(&mut self, pattern: &Pat, scrutinee: &mut Expr) -> Result<Pattern> {
        self.refutable_of(pattern, scrutinee.slot()).inspect(|pattern| pattern.mark_access(scrutinee))
    }

    pub fn refutable_of(&mut self, pattern: &Pat, scrutinee: Slot) -> Result<Pattern> {
        let pattern = self.pattern(pattern, true)?;
        for (way, constructor) in pattern.constructors() {
            self.check(Check::InPattern { scrutinee, way, constructor });
        }
        Ok(pattern)
    }

    fn pattern(&mut self, pattern: &Pat, refutable: bool) -> Result<Pattern> {
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Wild,
            Pat::Paren(inner) => self.pattern(&inner.pat, refutable)?,
            Pat::Ident(name) if name.ident == "None" => {
                if self.is_new("None".to_owned()) {
                    self.check(Check::None(name.ident.clone()));
                }
                Pattern::None
            }
            Pat::Path(path)
                if path.path.segments.last().is_some_and(|last| last.ident == "None")
                    && path.path.segments.iter().any(|segment| segment.ident == "Option") =>
            {
                Pattern::None
            }
            Pat::Ident(name)
                if refutable && is_bare(name) && name.ident.to_string().starts_with(char::is_uppercase) =>
            {
                Pattern::Equal(self.named_bound(&name.ident))
            }
            Pat::Ident(name) => {
                if refutable && is_bare(name) && self.is_new(format!("binding {}", name.ident)) {
                    self.check(Check::Binding(name.ident.clone()));
                }
                let (by_ref, mutable) = (name.by_ref.is_some(), name.mutability.is_some());
                let inner = name.subpat.as_ref().map(|(_, inner)| self.pattern(inner, refutable)).transpose()?;
                let local = self.declare(&name.ident, mutable && !by_ref);
                Pattern::Bind { local, by_ref, mutable, inner: inner.map(Box::new) }
            }
            Pat::Path(path) => Pattern::Equal(self.named_bound(path)),
            Pat::Lit(literal) => Pattern::Equal(self.bound(&literal.clone().into())?),
            Pat::Range(range) => Pattern::Range {
                low: range.start.as_deref().map(|low| self.bound(low)).transpose()?,
                high: range.end.as_deref().map(|high| self.bound(high)).transpose()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Pat::Reference(reference) => Pattern::Deref {
                mutable: reference.mutability.is_some(),
                inner: Box::new(self.pattern(&reference.pat, refutable)?),
            },
            Pat::Tuple(tuple) => {
                let (items, rest) = self.pattern_list(&tuple.elems, refutable)?;
                Pattern::Tuple { items, rest }
            }
            Pat::Slice(slice) => {
                let (items, rest) = self.pattern_list(&slice.elems, refutable)?;
                Pattern::Array { items, rest }
            }
            Pat::TupleStruct(node) => {
                let (items, rest) = self.pattern_list(&node.elems, refutable)?;
                Pattern::Construct { path: node.path.clone(), items, rest }
            }
            Pat::Struct(node) => {
                let fields =
                    node.fields.iter().map(|field| Ok((field.member.clone(), self.pattern(&field.pat, refutable)?)));
                Pattern::Struct { path: node.path.clone(), fields: fields.collect::<Result<_>>()? }
            }
            Pat::Or(node) => {
                let locals = self.body.locals.len();
                let cases = node.cases.iter().map(|case| self.pattern(case, true)).collect::<Result<_>>()?;
                if self.body.locals.len() != locals {
                    return refuse(
                        node,
                        "in kernels, alternatives of a pattern cannot bind names; give each its own arm",
                    );
                }
                Pattern::Or(cases)
            }
            Pat::Rest(_) => {
                return refuse(pattern, "in kernels, `..` cannot be bound to a name; slice the array instead");
            }
            _ => return refuse(pattern, "this kind of pattern is not supported in kernels"),
        })
    }

    fn pattern_list(
        &mut self,
        list: &Punctuated<Pat, Token![,]>,
        refutable: bool,
    ) -> Result<(Vec<Pattern>, Option<usize>)> {
        let is_rest = |item: &Pat| matches!(item, Pat::Rest(_));
        let items = list.iter().filter(|item| !is_rest(item)).map(|item| self.pattern(item, refutable));
        Ok((items.collect::<Result<_>>()?, list.iter().position(is_rest)))
    }

    fn named_bound(&mut self, path: impl ToTokens) -> Bound {
        Bound::Constant(self.hoist(path.to_token_stream()), path.into_token_stream())
    }

    fn bound(&mut self, expr: &syn::Expr) -> Result<Bound> {
        Ok(literal(expr)?.map_or_else(|| self.named_bound(expr), Bound::Literal))
    }
}
