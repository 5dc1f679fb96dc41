//! The emitter's state, and the frame of a function.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Type, TypeArray, TypeSlice};

use crate::rewrite::{type_name, ungroup};
use crate::syntax::*;

/// Fills a template at a span, so that rustc takes an error in it for the one that it has already reported there.
macro_rules! emit {
    ($span:expr => $($template:tt)*) => { quote::quote_spanned!($span=> $($template)*) };
}
pub(super) use emit;

pub fn context_ident(span: Span) -> Ident {
    private_ident("__cx", span)
}

pub fn arguments_ident() -> Ident {
    private_ident("__arguments", Span::call_site())
}

pub(super) struct Emitter<'a> {
    pub constants: &'a [TokenStream],
    pub declared: &'a [Local],
    /// Whether a reference could leave the function, in its result or through a parameter.
    pub may_return_references: bool,
    /// The loops and blocks whose value is used.
    pub kept_labels: HashSet<usize>,
    /// Counts the expressions emitted so far that may write to a place.
    pub writes: usize,
    /// Counts those that read what such a write could change.
    pub changeable_reads: usize,
    slot_count: &'a mut usize,
    /// The type of each variable that is used.
    locals: Vec<Option<Slot>>,
    /// Temporaries last for the whole function, which is at least as long as Rust keeps any of them.
    declarations: Vec<TokenStream>,
    names: usize,
    body: Span,
    tracks_caller: bool,
}

impl Emitter<'_> {
    pub fn function(body: &mut Body, tracks_caller: bool) -> TokenStream {
        let is_unit = matches!(ungroup(&body.output), Type::Tuple(tuple) if tuple.elems.is_empty());
        let is_number = is_number(&body.output);
        let mut emitter = Emitter {
            constants: &body.constants,
            declared: &body.locals,
            may_return_references: !is_unit && !is_number
                || body.params.iter().any(|param| may_keep_references(&param.ty)),
            kept_labels: HashSet::new(),
            writes: 0,
            changeable_reads: 0,
            slot_count: &mut body.slot_count,
            locals: vec![None; body.locals.len()],
            declarations: Vec::new(),
            names: 0,
            body: body.value.span,
            tracks_caller,
        };
        let params: Vec<_> = body.params.iter().map(|param| emitter.parameter(param)).collect();
        let value = if is_unit { emitter.unit(&mut body.value) } else { emitter.value(&mut body.value) };

        let anywhere = Span::call_site();
        let locals =
            emitter.locals.iter().enumerate().map(|(id, slot)| match slot.map(|slot| slot.argument(anywhere)) {
                Some(slot) => (LocalId(id).ident(anywhere), quote!(__n::blank(#slot))),
                None => (LocalId(id).ident(anywhere), quote!(__n::nothing::<()>())),
            });
        let locals = locals.map(|(name, room)| quote!(let mut #name = #room;));
        let (cx, arguments, declarations) = (context_ident(anywhere), arguments_ident(), &emitter.declarations);
        let (caller, file) = (caller_ident(), body.value.span.unwrap().file());
        let site = match tracks_caller {
            true => quote!(let (#cx, #caller) = (&#cx, #cx.line());),
            false => quote!(let #cx = &#cx.within(&#file);),
        };
        quote! {
            use __z::native as __n;
            #site
            let #arguments = &mut #arguments;
            #(#locals)*
            #(#declarations)*
            unsafe { #(#params)* #value }
        }
    }

    fn parameter(&mut self, param: &Param) -> TokenStream {
        let (cx, arguments) = (context_ident(Span::call_site()), arguments_ident());
        let (room, bind) = match param.pattern {
            Pattern::Bind { local, by_ref: false, inner: None, .. } => (local.ident(Span::call_site()), None),
            _ => {
                let room = self.temporary(param.slot.argument(Span::call_site()));
                let bind = self.bind(&param.pattern, quote!(__n::variable(&raw mut #room)), Span::call_site());
                (room, Some(bind))
            }
        };
        quote!(let #arguments = #cx.parameter(#arguments, &raw mut #room); #bind)
    }

    /// The type of an expression, which the witness is asked for if nothing has yet.
    pub fn slot(&mut self, node: &mut Expr) -> TokenStream {
        let slot = *node.ty.get_or_insert_with(|| {
            *self.slot_count += 1;
            Slot(*self.slot_count - 1)
        });
        slot.argument(node.span)
    }

    /// The variable that `node` names.
    pub fn local(&mut self, id: LocalId, node: &mut Expr) -> Ident {
        if self.locals[id.0].is_none() {
            self.slot(node);
            self.locals[id.0] = node.ty;
        }
        id.ident(node.span)
    }

    pub fn name(&mut self) -> Ident {
        self.names += 1;
        private_ident(&format!("__t{}", self.names), Span::call_site())
    }

    /// A name for `value`, which is evaluated at the top of the function.
    pub fn declare(&mut self, value: TokenStream) -> Ident {
        let name = self.name();
        self.declarations.push(quote!(let mut #name = #value;));
        name
    }

    pub fn temporary(&mut self, slot: TokenStream) -> Ident {
        self.declare(quote!(__n::blank(#slot)))
    }

    /// The line at which a fault at `span` is reported.
    pub fn line(&self, span: Span) -> TokenStream {
        if self.tracks_caller {
            caller_ident().into_token_stream()
        } else {
            line_within(self.body, span).into_token_stream()
        }
    }
}

fn is_number(ty: &Type) -> bool {
    type_name(ty).is_some_and(|name| is_primitive(&name.to_string()))
}

/// Whether a parameter of this type could lead to a place of the caller's where a reference can be put.
fn may_keep_references(ty: &Type) -> bool {
    match ungroup(ty) {
        Type::Reference(to) => to.mutability.is_some() && may_keep_references_in(&to.elem),
        _ => may_keep_references_in(ty),
    }
}

fn may_keep_references_in(ty: &Type) -> bool {
    match ungroup(ty) {
        Type::Slice(TypeSlice { elem, .. }) | Type::Array(TypeArray { elem, .. }) => may_keep_references_in(elem),
        _ => !is_number(ty),
    }
}

fn caller_ident() -> Ident {
    private_ident("__caller", Span::call_site())
}
