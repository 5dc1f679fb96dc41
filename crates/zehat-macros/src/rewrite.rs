//! Small edits to the user's syntax.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprForLoop, Ident, Item, Lifetime, PathArguments, Type, parse_quote};

/// Spells out `Self` and its associated types, so that code from an `impl` can stand outside it.
pub fn replace_self(tokens: TokenStream, self_type: &Type, associated: &[(Ident, Type)]) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut output = TokenStream::new();
    let mut rest = tokens.as_slice();
    while let [token, after @ ..] = rest {
        rest = after;
        match token {
            TokenTree::Group(group) => {
                regrouped(group, replace_self(group.stream(), self_type, associated)).to_tokens(&mut output);
            }
            TokenTree::Ident(ident) if ident == "Self" => {
                let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(colon) if colon.as_char() == ':');
                let is_owner = matches!(after, [first, second, ..] if is_colon(first) && is_colon(second));
                let member = match after {
                    [_, _, TokenTree::Ident(member), ..] if is_owner => {
                        associated.iter().find(|(name, _)| name == member)
                    }
                    _ => None,
                };
                match member {
                    Some((_, ty)) => {
                        rest = &after[3..];
                        let others =
                            Vec::from_iter(associated.iter().filter(|(_, other)| !std::ptr::eq(other, ty)).cloned());
                        let spelled = replace_self(with_turbofish(ty), self_type, &others);
                        let needs_brackets =
                            rest.first().is_some_and(is_colon) && !matches!(ungroup(ty), Type::Path(_));
                        output.extend(if needs_brackets { quote!(<#spelled>) } else { spelled });
                    }
                    None if is_owner && !matches!(ungroup(self_type), Type::Path(_)) => {
                        output.extend(quote!(<#self_type>))
                    }
                    None => output.extend(with_turbofish(self_type)),
                }
            }
            other => other.to_tokens(&mut output),
        }
    }
    output
}

/// `Name::<T>` is valid as a type, as an expression and as a pattern.
pub fn with_turbofish(ty: &Type) -> TokenStream {
    let Type::Path(path) = ungroup(ty) else { return quote!(#ty) };
    let mut path = path.clone();
    for segment in &mut path.path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token = Some(Default::default());
        }
    }
    path.into_token_stream()
}

/// The type inside parentheses, or inside the invisible group of a `macro_rules!` fragment.
pub fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        Type::Paren(paren) => ungroup(&paren.elem),
        other => other,
    }
}

/// The last name of a path type.
pub fn type_name(ty: &Type) -> Option<&Ident> {
    let Type::Path(path) = ungroup(ty) else { return None };
    path.path.segments.last().map(|segment| &segment.ident)
}

/// The element of `&[T]` or `&mut [T]`, and whether it is the second.
pub fn slice_element(ty: &Type) -> Option<(&Type, bool)> {
    let Type::Reference(reference) = ungroup(ty) else { return None };
    let Type::Slice(slice) = ungroup(&reference.elem) else { return None };
    Some((&slice.elem, reference.mutability.is_some()))
}

pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// The type with `'_` for each named lifetime.
pub fn anonymous_lifetimes(ty: &Type) -> Type {
    struct Anonymous;
    impl VisitMut for Anonymous {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = parse_quote!('_);
        }
    }
    let mut ty = ty.clone();
    Anonymous.visit_type_mut(&mut ty);
    ty
}

/// The type with this lifetime wherever one is left out, but for the signatures of `Fn` bounds.
pub fn with_lifetime(ty: &Type, lifetime: &Lifetime) -> Type {
    struct Unelided<'a>(&'a Lifetime);
    impl VisitMut for Unelided<'_> {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| self.0.clone());
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                lifetime.clone_from(self.0);
            }
        }

        fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}
    }
    let mut ty = ty.clone();
    Unelided(lifetime).visit_type_mut(&mut ty);
    ty
}

/// Removes the attribute `name`, and tells whether it was there.
pub fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> bool {
    let before = attributes.len();
    attributes.retain(|attribute| !attribute.path().is_ident(name));
    attributes.len() != before
}

/// [`strip_hints`] for the tokens of a macro. What has none is left whole, with its invisible groups.
pub fn without_hints(tokens: TokenStream) -> TokenStream {
    if !mentions(tokens.clone(), "unroll") {
        return tokens;
    }
    let mut output = Vec::new();
    for token in tokens {
        match (output.last(), token) {
            (Some(TokenTree::Punct(hash)), TokenTree::Group(group))
                if hash.as_char() == '#' && group.stream().to_string() == "unroll" =>
            {
                output.pop();
            }
            (_, TokenTree::Group(group)) => output.push(regrouped(&group, without_hints(group.stream()))),
            (_, other) => output.push(other),
        }
    }
    output.into_iter().collect()
}

/// A group like this one, with other tokens in it.
pub fn regrouped(group: &Group, inside: TokenStream) -> TokenTree {
    let mut copy = Group::new(group.delimiter(), inside);
    copy.set_span(group.span());
    copy.into()
}

/// Takes each expression out of the invisible group of a `macro_rules!` fragment. rustc ignores such a group in what a
/// procedural macro gives, whereas `syn` prints the parentheses that the bare expression needs.
pub struct Ungrouped;

impl VisitMut for Ungrouped {
    fn visit_expr_mut(&mut self, node: &mut Expr) {
        while let Expr::Group(group) = node
            && group.attrs.is_empty()
        {
            *node = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, node);
    }
}

/// Removes the attributes that only we understand.
pub fn strip_hints(item: &mut Item) {
    struct Strip;
    impl VisitMut for Strip {
        fn visit_expr_for_loop_mut(&mut self, node: &mut ExprForLoop) {
            take_attribute(&mut node.attrs, "unroll");
            visit_mut::visit_expr_for_loop_mut(self, node);
        }

        fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
            call.tokens = without_hints(std::mem::take(&mut call.tokens));
        }
    }
    Strip.visit_item_mut(item);
}
