//! Dead code that asks rustc what it dereferences, and what the parts of patterns are.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{Gate, by_scope};
use crate::describe::member_key;
use crate::syntax::*;

pub fn all(body: &Body, gate: &Gate) -> TokenStream {
    let parts = by_scope(body, &body.parts, |parts| {
        let parts = parts.into_iter().map(|(_, own)| part(own, gate));
        quote!({ #(#parts)* })
    });
    let routes = body.routes.iter().map(|own| route(own, gate));
    quote!(#(#parts;)* #(#routes)*)
}

fn route(Route { from, goal, slot, span }: &Route, gate: &Gate) -> TokenStream {
    let (span, slot) = (*span, slot.ident(*span));
    let (way, found) = match goal {
        Goal::Field(member) => {
            let key = member_key(member);
            (quote_spanned!(span=> __z::to_field::<#key, _>(#from)), "__field")
        }
        Goal::Index(index) => {
            let index = index.ident(span);
            (quote_spanned!(span=> __z::to_index(#from, #index)), "indexed")
        }
        Goal::Receiver(call) => (quote_spanned!(span=> __z::to_receiver(#from, #call)), "receiver"),
        Goal::Coercion(to) => (quote_spanned!(span=> __z::Coerced(#from, #to)), "coerced"),
    };
    let (way, found) = (gate.pass(way, span), syn::Ident::new(found, span));
    quote_spanned!(span=> __z::is(#slot, #way.#found());)
}

fn part(Part { scrutinee, way, span, kind }: &Part, gate: &Gate) -> TokenStream {
    let (span, scrutinee, part) = (*span, scrutinee.ident(*span), part_ident(*span));
    // An assignment coerces away the references that the pattern looks through.
    let is_of = |other: TokenStream| {
        let same = private_ident("__same", span);
        quote_spanned!(span=> let #same = #other; #same = &#part;)
    };
    let check = match kind {
        PartKind::Braced => quote_spanned!(span=> __z::require::braced(__z::slot_of(&#part));),
        PartKind::Constructor(path, found) => {
            let [item, made] = [found.item, found.made].map(|slot| slot.ident(span));
            is_of(quote_spanned!(span=> &__z::made_by(#item, #made, #path)))
        }
        PartKind::Constant(id) => is_of(quote::ToTokens::into_token_stream(id.ident(span))),
    };
    let matched = gate.pass(quote_spanned!(span=> __z::place(#scrutinee)), span);
    quote_spanned!(span=> if let #way = *#matched { #check })
}
