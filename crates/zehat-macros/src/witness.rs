//! The body once more, in dead code, where it makes rustc infer what we cannot.
//!
//! rustc checks the types of dead code, but neither borrow-checks nor compiles it. So the witness may move and borrow
//! at will to pass each expression of interest through its slot. Live code after it can then use the slots and the
//! hoisted constants, which have exactly the types that the untouched body gave them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Lifetime};

use crate::syntax::*;

/// The statements of a function body in which `live` can use the slots and constants of `body`.
pub fn around(body: &Body, live: TokenStream) -> TokenStream {
    let anywhere = Span::call_site();
    let slots = (0..body.slot_count).map(|slot| Slot(slot).ident(anywhere));
    let constants = body.constants.iter().enumerate().map(|(id, tokens)| {
        let name = ConstantId(id).ident(tokens.span());
        quote!(let #name = #tokens;)
    });
    let params = body.params.iter().map(|Param { pattern: bound, ty, slot }| {
        let (bound, slot) = (pattern(bound), slot.ident(ty.span()));
        quote!(let #bound: #ty = #slot.any();)
    });
    let (output, output_slot, value) = (&body.output, body.output_slot.ident(anywhere), expr(&body.value));
    let (dead, exit) = (Lifetime::new("'__dead", Span::mixed_site()), exit_label());
    let scoped = with_helpers(
        body,
        quote! {
            use __z::TypeOf as _;
            #(#constants)*
            #dead: {
                break #dead;
                #(#params)*
                let _: #output = #output_slot.any();
                let _: #output = #exit: { #value };
            }
            #live
        },
    );
    // A glob in the body could give the names in the signature another meaning than the caller's.
    let imports = body.items.iter().any(|item| matches!(item, syn::Item::Use(_)));
    let signature = body.params.iter().map(|param| (&param.ty, param.slot)).chain([(output, body.output_slot)]);
    let signature = signature.filter(|_| imports).map(|(ty, slot)| {
        let slot = slot.argument(ty.span());
        quote!(let _: __z::Slot<#ty> = #slot;)
    });
    quote!(#(let #slots = __z::Slot::new();)* #(#signature)* { #scoped })
}

/// Statements in which [`helper_name`] names the struct that `#[device]` put beside each called function.
///
/// A `use` imports only the namespaces in which a name exists, so for an unmarked function the outer alias stays
/// visible, and its error says what to do.
pub fn with_helpers(body: &Body, inside: TokenStream) -> TokenStream {
    let (items, paths) = (&body.items, &body.helpers);
    let names: Vec<_> = paths.iter().enumerate().map(|(index, path)| helper_name(index, path.span())).collect();
    quote! {
        #(#items)*
        #(type #names = __z::Unmarked;)*
        { #(use #paths as #names;)* #inside }
    }
}

pub fn helper_name(index: usize, span: Span) -> Ident {
    format_ident!("__f{index}", span = span)
}

/// The twin of a free function. Its arity is in its name, so that `Unmarked` can have one of each.
pub fn twin_name(arity: usize, span: Span) -> Ident {
    format_ident!("call_with_{arity}_arguments", span = span)
}

fn exit_label() -> Lifetime {
    Lifetime::new("'__return", Span::mixed_site())
}

fn expr(node: &Expr) -> TokenStream {
    let inner = bare(node);
    let Some(slot) = node.ty.map(|slot| slot.ident(node.span)) else { return inner };
    if node.is_place() {
        quote_spanned!(node.span=> (*#slot.at(&#inner)))
    } else {
        quote_spanned!(node.span=> #slot.is(#inner))
    }
}

fn list(nodes: &[Expr]) -> TokenStream {
    let nodes = nodes.iter().map(expr);
    quote!(#(#nodes,)*)
}

/// Parentheses may not enclose a `let`, nor a chain with one in it.
fn condition(node: &Expr) -> TokenStream {
    match &node.kind {
        ExprKind::And(left, right) => {
            let (left, right) = (condition(left), condition(right));
            quote_spanned!(node.span=> #left && #right)
        }
        ExprKind::Let(bound, value) => {
            let (bound, value) = (pattern(bound), expr(value));
            quote_spanned!(node.span=> let #bound = #value)
        }
        _ => expr(node),
    }
}

fn range(range: &Range) -> TokenStream {
    let (start, end) = (range.start.as_deref().map(expr), range.end.as_deref().map(expr));
    if range.inclusive { quote!((#start..=#end)) } else { quote!((#start..#end)) }
}

/// Whatever is not an atom comes in parentheses, so precedence needs no care.
fn bare(node: &Expr) -> TokenStream {
    let span = node.span;
    // Each name is replaced by the tokens of its expression before the template is filled.
    macro_rules! emit {
        ($($name:ident $(= $value:expr)?),* => $($template:tt)*) => {{
            $(let $name = emit!(@value $name $($value)?);)*
            quote_spanned!(span=> $($template)*)
        }};
        (@value $name:ident) => { expr($name) };
        (@value $name:ident $value:expr) => { $value };
    }
    match &node.kind {
        ExprKind::Constant(id) => emit!(id = id.ident(span) => #id),
        ExprKind::Local(id) => emit!(id = id.ident(span) => #id),
        ExprKind::Field(base, member) => emit!(base => #base.#member),
        ExprKind::Index { base, index, .. } => emit!(base, index => #base[#index]),
        ExprKind::Slice(base, bounds) => emit!(base, bounds = range(bounds) => #base[#bounds]),
        ExprKind::Deref(pointer) => emit!(pointer => (*#pointer)),
        ExprKind::Borrow { mutable: true, place } => emit!(place => (&mut #place)),
        ExprKind::Borrow { mutable: false, place } => emit!(place => (&#place)),
        ExprKind::Tuple(items) => emit!(items = list(items) => (#items)),
        ExprKind::Array(items) => emit!(items = list(items) => [#items]),
        ExprKind::Repeat { value, len } => emit!(value => __z::repeat::<_, { #len }>(#value)),
        ExprKind::Struct { path, fields, base } => {
            let (names, values) = (fields.iter().map(|field| &field.0), fields.iter().map(|field| expr(&field.1)));
            emit!(base = base.as_deref().map(expr).into_iter() => (#path { #(#names: #values,)* #(..#base)* }))
        }
        // The pattern refuses a function that is only spelled like a constructor.
        ExprKind::Construct { path, args } => {
            emit!(own = node.slot().ident(span), args = list(args) => ({ if let #path(..) = #own.any() {} #path(#args) }))
        }
        ExprKind::Builtin { path, args, .. } => match standard_function(&path.path) {
            Some(standard) => emit!(args = list(args) => __z::same(#standard, #path)(#args)),
            None => emit!(args = list(args) => #path(#args)),
        },
        ExprKind::Unary(op, operand) => emit!(operand => (#op #operand)),
        ExprKind::Binary(op, left, right) => emit!(left, right => (#left #op #right)),
        ExprKind::And(left, right) => emit!(left, right => (#left && #right)),
        ExprKind::Or(left, right) => emit!(left, right => (#left || #right)),
        ExprKind::Assign { place, value } => emit!(place, value => (#place = #value)),
        ExprKind::Cast(value, ty) => emit!(value => (#value as #ty)),
        ExprKind::Convert { path: Some(path), value } => emit!(value => #path(#value)),
        ExprKind::Convert { path: None, value } => emit!(value => #value.into()),
        ExprKind::Method { receiver, name, generics, args } => {
            emit!(receiver, args = list(args) => #receiver.#name #generics(#args))
        }
        ExprKind::Call { callee, generics, args, marker } => {
            let twin = match callee {
                Callee::Function(index) => {
                    emit!(helper = helper_name(*index, span), twin = twin_name(args.len(), span) => #helper::#twin)
                }
                Callee::Associated { owner, name } => {
                    emit!(key = method_key(name) => __z::associated::<#key, _>(#owner::__zehat_type()).function)
                }
                Callee::Method { receiver, name } => {
                    emit!(receiver, key = method_key(name) => __z::method::<#key, _>({ &#receiver }).method)
                }
            };
            emit!(marker = marker.ident(span), args = list(args) => #twin #generics(#marker, #args))
        }
        ExprKind::Block(Block { label, is_unsafe, statements, tail }) => {
            let (statements, tail) = (statements.iter().map(statement), tail.as_deref().map(expr));
            let label = label.map(LabelId::lifetime).into_iter();
            let keyword = is_unsafe.then(|| quote!(unsafe));
            emit!(=> (#(#label:)* #keyword { #(#statements)* #tail }))
        }
        ExprKind::If { condition: test, then, otherwise } => {
            let otherwise = otherwise.as_deref().map(expr).into_iter();
            emit!(test = condition(test), then => (if #test { #then } #(else { #otherwise })*))
        }
        ExprKind::Let(..) => condition(node),
        ExprKind::Match(scrutinee, arms) => {
            let arms = arms.iter().map(|Arm { pattern: bound, guard, value }| {
                emit!(bound = pattern(bound), guard = guard.iter().map(condition), value => #bound #(if #guard)* => #value,)
            });
            emit!(scrutinee => (match #scrutinee { #(#arms)* }))
        }
        ExprKind::Loop(label, body) => emit!(label = label.lifetime(), body => (#label: loop { #body })),
        ExprKind::While { label, condition: test, body } => {
            emit!(label = label.lifetime(), test = condition(test), body => (#label: while #test { #body }))
        }
        ExprKind::For { label, pattern: bound, items: source, body, .. } => {
            emit!(label = label.lifetime(), bound = pattern(bound), source = items(source), body => (#label: for #bound in #source { #body }))
        }
        ExprKind::Break(label, value) => {
            emit!(label = label.lifetime(), value = value.as_deref().map(expr) => (break #label #value))
        }
        ExprKind::Continue(label) => emit!(label = label.lifetime() => (continue #label)),
        ExprKind::Return(value) => {
            emit!(label = exit_label(), value = value.as_deref().map(expr) => (break #label #value))
        }
        ExprKind::Assert { condition: Some(test), message } => {
            emit!(test, shown = shown(message) => (if !#test { #shown }))
        }
        ExprKind::Assert { condition: None, message } => emit!(shown = shown(message) => ({ #shown loop {} })),
        ExprKind::Print { message, .. } => emit!(shown = shown(message) => ({ #shown })),
    }
}

/// The function that a builtin in `mem` or `cmp` must be, since a module of the user's may have those names too.
fn standard_function(path: &syn::Path) -> Option<TokenStream> {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, module) = (names.next()?, names.next()?);
    (module == "mem" || module == "cmp").then(|| quote!(::core::#module::#name))
}

fn shown(message: &Format) -> TokenStream {
    let values = message.args.iter().map(expr);
    quote!(#(let _ = &#values;)*)
}

fn statement(node: &Statement) -> TokenStream {
    let Statement::Let { pattern: bound, ty, slot, value, otherwise } = node else {
        let Statement::Expr(value) = node else { unreachable!("there are two kinds of statement") };
        let value = expr(value);
        return quote!(#value;);
    };
    let (bound, otherwise) = (pattern(bound), otherwise.iter().map(expr));
    let slot = slot.map(|slot| slot.ident(ty.as_ref().map_or_else(Span::call_site, Spanned::span)));
    let annotation = ty.as_ref().map(|ty| quote!(: #ty));
    match (value.as_ref().map(expr), slot) {
        (None, slot) => quote!(let #bound #annotation = #slot.any();),
        (Some(value), None) => quote!(let #bound = (#value) #(else { #otherwise })*;),
        (Some(value), Some(slot)) => {
            // The annotation may have holes, which only the value fills.
            let typed = Ident::new("typed", Span::mixed_site());
            quote!(let #typed #annotation = #value; let #bound = #slot.is(#typed) #(else { #otherwise })*;)
        }
    }
}

fn items(node: &Items) -> TokenStream {
    let argument = |value: &Option<Box<Expr>>| value.as_deref().map(expr);
    match node {
        Items::Range(bounds) => range(bounds),
        Items::Value(value) => {
            let value = expr(value);
            quote!(::core::iter::IntoIterator::into_iter(#value))
        }
        Items::Of { source, name, size } => {
            let (source, size) = (expr(source), argument(size));
            quote!(#source.#name(#size))
        }
        Items::Adapt { inner, name, count } => {
            let (inner, count) = (items(inner), argument(count));
            quote!(#inner.#name(#count))
        }
        Items::Zip(left, right) => {
            let (left, right) = (items(left), items(right));
            quote!(#left.zip(#right))
        }
    }
}

fn pattern(node: &Pattern) -> TokenStream {
    let list = |items: &[Pattern], rest: &Option<usize>| {
        let mut items: Vec<_> = items.iter().map(pattern).collect();
        if let Some(position) = *rest {
            items.insert(position, quote!(..));
        }
        quote!(#(#items,)*)
    };
    let tokens = |bound: &Option<Bound>| bound.as_ref().map(|bound| bound.tokens.clone());
    match node {
        Pattern::Wild => quote!(_),
        Pattern::None => quote!(::core::option::Option::None),
        Pattern::Bind { local, by_ref, mutable, inner } => {
            let (name, inner) = (local.ident(Span::call_site()), inner.as_deref().map(pattern).into_iter());
            let (by_ref, mutable) = (by_ref.then(|| quote!(ref)), mutable.then(|| quote!(mut)));
            quote!(#by_ref #mutable #name #(@ #inner)*)
        }
        Pattern::Equal(bound) => bound.tokens.clone(),
        Pattern::Range { low, high, inclusive } => {
            let (low, high) = (tokens(low), tokens(high));
            if *inclusive { quote!((#low..=#high)) } else { quote!((#low..#high)) }
        }
        Pattern::Deref { mutable, inner } => {
            let (mutable, inner) = (mutable.then(|| quote!(mut)), pattern(inner));
            quote!(&#mutable (#inner))
        }
        Pattern::Tuple { items, rest } => {
            let items = list(items, rest);
            quote!((#items))
        }
        Pattern::Array { items, rest } => {
            let items = list(items, rest);
            quote!([#items])
        }
        Pattern::Construct { path, items, rest } => {
            let items = list(items, rest);
            quote!(#path(#items))
        }
        Pattern::Struct { path, fields } => {
            let (names, patterns) = (fields.iter().map(|field| &field.0), fields.iter().map(|field| pattern(&field.1)));
            quote!(#path { #(#names: #patterns,)* .. })
        }
        Pattern::Or(cases) => {
            let cases = cases.iter().map(pattern);
            quote!((#(#cases)|*))
        }
    }
}
