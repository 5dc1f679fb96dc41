//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Generics, Ident, Result, Type, parse_quote};

use super::{bounded, representation, siblings};
use crate::describe::{member_key, member_name};
use crate::rewrite::mentions;
use crate::{hidden, witness};

pub fn device_type(input: &DeriveInput) -> Result<TokenStream> {
    with_derived(input, &siblings::derived(input))
}

/// `derived` are the standard traits that it derives too.
pub fn with_derived(input: &DeriveInput, derived: &[String]) -> Result<TokenStream> {
    let is_packed =
        |attribute: &&syn::Attribute| attribute.path().is_ident("repr") && mentions(quote!(#attribute), "packed");
    if let Some(attribute) = input.attrs.iter().find(is_packed) {
        return Err(Error::new_spanned(attribute, "kernels cannot use a packed struct; remove `packed`"));
    }
    let items = match &input.data {
        Data::Struct(data) => of_struct(input, &data.fields).implementations(input, derived),
        Data::Enum(data) if data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit)) => {
            of_fieldless_enum(input, data, derived)
        }
        Data::Enum(data) => of_enum(input, data).implementations(input, derived),
        Data::Union(_) => {
            return Err(Error::new(input.ident.span(), "kernels have no unions; use `to_bits` and `from_bits`"));
        }
    };
    let (name, (impl_generics, type_generics, bounds)) = (&input.ident, input.generics.split_for_impl());
    let checks = checks(input);
    Ok(hidden(quote! {
        use __z::fallbacks::*;
        #items
        #checks
        impl #impl_generics __z::NoNumber for #name #type_generics #bounds {}
        #[diagnostic::do_not_recommend]
        impl #impl_generics __z::Operator<__z::op::From, Self> for #name #type_generics #bounds {
            fn __fact() -> __z::Fact { __z::Fact::Identity }
        }
    }))
}

/// Refuses what would run on the host with no call to show for it.
fn checks(input: &DeriveInput) -> TokenStream {
    let (name, (impl_generics, type_generics, bounds)) = (&input.ident, input.generics.split_for_impl());
    let mut cloned = input.generics.clone();
    cloned.make_where_clause().predicates.push(parse_quote!(for<'__any> #name #type_generics: ::core::clone::Clone));
    let cloned = cloned.where_clause;
    // Without a reference, a parameter's `Drop` has nothing to change. A value that a kernel makes is checked there.
    let dropped = input.generics.lifetimes().next().map(|_| quote_spanned!(name.span()=> __z::Dropped(slot).refuse();));
    quote_spanned! {name.span()=>
        fn __has_no_drop #impl_generics(slot: __z::Slot<#name #type_generics>) #bounds { #dropped }
        fn __has_one_clone #impl_generics(_: &#name #type_generics) #cloned {
            __z::same(<#name #type_generics as ::core::clone::Clone>::clone, <#name #type_generics>::clone);
        }
    }
}

/// What differs between a struct and an enum with fields.
struct Parts<'a> {
    /// Those of all variants, in order.
    types: Vec<&'a Type>,
    /// The items of `Shape`.
    shape: TokenStream,
    offsets: Vec<TokenStream>,
    scalars: TokenStream,
    is_enum: bool,
    others: TokenStream,
}

impl Parts<'_> {
    fn implementations(self, input: &DeriveInput, derived: &[String]) -> TokenStream {
        let Self { types, shape, offsets, scalars, is_enum, others } = self;
        let (name, (plain_generics, type_generics, plain_bounds)) = (&input.ident, input.generics.split_for_impl());
        let mut generics = bounded(&input.generics, quote!(__z::DeviceType));
        let is_projection = |ty: &&&Type| {
            input.generics.type_params().any(|param| quote!(#ty).to_string().contains(&format!("{} ::", param.ident)))
        };
        let projections =
            types.iter().filter(is_projection).map(|ty| -> syn::WherePredicate { parse_quote!(#ty: __z::DeviceType) });
        generics.make_where_clause().predicates.extend(projections);
        let (impl_generics, _, bounds) = generics.split_for_impl();

        // Under a binder, a bound that does not hold leaves the `impl` unusable instead of being an error.
        let of_fields = |generics: &Generics, bound: &dyn Fn(&Type) -> TokenStream| {
            let mut generics = generics.clone();
            let each = types
                .iter()
                .map(|ty| (ty, bound(ty)))
                .map(|(ty, bound)| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #bound) });
            generics.make_where_clause().predicates.extend(each);
            generics.where_clause
        };
        let derives = |name: &str| derived.iter().any(|own| own == name);
        let comparisons = [
            ("PartialEq", "Eq", "Eq"),
            ("PartialEq", "Ne", "Eq"),
            ("PartialOrd", "Order", "Order"),
            ("Ord", "Cmp", "Cmp"),
        ];
        let comparisons = comparisons.into_iter().filter(|(name, ..)| derives(name)).map(|(_, own, inner)| {
            let may_hide = crate::inherent::may_hide(&quote!(#name), &input.generics, &[own]);
            let (own, inner) = (format_ident!("{own}"), format_ident!("{inner}"));
            let bounds = of_fields(&input.generics, &|ty| quote!(__z::Compares<__z::op::#inner, #ty>));
            let tag = is_enum.then(|| quote!(__z::Comparison::Plain,));
            quote! {
                #[diagnostic::do_not_recommend]
                impl #plain_generics __z::Compares<__z::op::#own, Self> for #name #type_generics #bounds {
                    fn __comparison() -> __z::Comparison {
                        __z::Comparison::of_parts([#tag #(<#types as __z::Compares<__z::op::#inner, #types>>::__comparison()),*])
                    }
                    #may_hide
                }
            }
        });
        let clones = derives("Clone").then(|| {
            let (bounds, tag) = (of_fields(&input.generics, &|_| quote!(__z::Clones)), is_enum.then(|| quote!(__z::Cloning::Copy,)));
            quote! {
                impl #plain_generics __z::Clones for #name #type_generics #bounds {
                    fn __cloning() -> __z::Cloning { __z::Cloning::of_parts([#tag #(<#types as __z::Clones>::__cloning()),*]) }
                }
            }
        });
        let is_copy = derives("Copy");
        let cloning = if derives("Clone") {
            quote!(__z::Cloning::ByValue)
        } else {
            quote!(__z::Cloned::<Self>([]).how_or_refused())
        };

        let each = |member: TokenStream| {
            Vec::from_iter(types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as __z::DeviceType>::#member)))
        };
        let (counts, atomics, described) =
            (each(quote!(SCALARS)), each(quote!(REACHES_ATOMICS)), each(quote!(describe())));
        let (by_value, tags) = (of_fields(&generics, &|_| quote!(__z::ByValue)), usize::from(is_enum));
        quote! {
            impl #plain_generics __z::Shape for #name #type_generics #plain_bounds {
                #shape
                const IS_COPY: ::core::primitive::bool = #is_copy;
                fn __cloning() -> __z::Cloning { #cloning }
            }
            // SAFETY: the description lists each field with its own type and offset, in the order of `scalars`.
            unsafe impl #impl_generics __z::DeviceType for #name #type_generics #bounds {
                const SCALARS: ::core::primitive::usize = #tags #(+ #counts)*;
                const REACHES_ATOMICS: ::core::primitive::bool = false #(|| #atomics)*;
                fn describe() -> __z::Type {
                    __z::Type::of::<Self>(&[#((#offsets, #described)),*])
                }
                fn scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) { #scalars }
            }
            impl #impl_generics __z::ByValue for #name #type_generics #by_value {}
            #(#comparisons)*
            #clones
            #others
        }
    }
}

fn field_names(fields: &Fields) -> TokenStream {
    let names = fields.members().map(|member| member_name(&member));
    quote!(&[#(#names),*])
}

/// The name of the type of a tuple's constructor, by which a witness's is known.
fn constructor(path: TokenStream, fields: &Fields) -> TokenStream {
    if matches!(fields, Fields::Unnamed(_)) { quote!(::core::any::type_name_of_val(&#path)) } else { quote!("") }
}

fn privacy(fields: &Fields) -> TokenStream {
    let restricted = fields.iter().zip(fields.members()).filter_map(|(field, member)| {
        let path = match &field.vis {
            syn::Visibility::Public(_) => return None,
            syn::Visibility::Inherited => Vec::new(),
            syn::Visibility::Restricted(to) => {
                to.path.segments.iter().map(|segment| segment.ident.to_string()).collect()
            }
        };
        let name = member_name(&member);
        Some(quote!((#name, &[#(#path),*])))
    });
    quote!(__z::Privacy { module: ::core::module_path!(), fields: &[#(#restricted),*] })
}

fn of_struct<'a>(input: &DeriveInput, fields: &'a Fields) -> Parts<'a> {
    let (name, (impl_generics, type_generics, bounds)) = (&input.ident, input.generics.split_for_impl());
    let (label, members) = (name.unraw().to_string(), Vec::from_iter(fields.members()));
    let (names, constructor, keys) =
        (field_names(fields), constructor(quote!(Self), fields), members.iter().map(member_key));
    let values = fields.iter().zip(&members).map(|(field, member)| crate::import::field_value(field, member));
    let has_fields =
        keys.map(|key| quote!(impl #impl_generics __z::HasField<#key> for #name #type_generics #bounds {}));
    let privacy = privacy(fields);
    Parts {
        types: fields.iter().map(|field| &field.ty).collect(),
        shape: quote! {
            const PRIVACY: &'static __z::Privacy = &#privacy;
            const OUTLINE: __z::Outline = __z::Outline::Struct(#label, #names);
            fn constructor(_: ::core::primitive::usize) -> &'static ::core::primitive::str { #constructor }
        },
        offsets: members.iter().map(|member| quote!(::core::mem::offset_of!(Self, #member))).collect(),
        scalars: quote!(#(__z::DeviceType::scalars(#values, sink);)*),
        is_enum: false,
        others: quote!(impl #impl_generics __z::Struct for #name #type_generics #bounds {} #(#has_fields)*),
    }
}

/// What lets a witness take a variant in lower case for a constant.
fn twins_of_variants(input: &DeriveInput, data: &DataEnum) -> TokenStream {
    let (name, (impl_generics, type_generics, bounds)) = (&input.ident, input.generics.split_for_impl());
    let twins = data.variants.iter().filter_map(|variant| witness::twin_of_constant(&variant.ident));
    quote!(impl #impl_generics #name #type_generics #bounds { #(#twins)* })
}

fn are_distinct(name: &Ident) -> TokenStream {
    let message = format!("two discriminants of `{name}` have the same lowest 64 bits, which is all that kernels keep");
    quote_spanned!(name.span()=> const _: () = ::core::assert!(__z::are_distinct(DISCRIMINANTS), #message);)
}

fn of_enum<'a>(input: &DeriveInput, data: &'a DataEnum) -> Parts<'a> {
    // A fieldless enum with the same discriminants has them as numbers.
    let (is_c, integer) = representation(input);
    let integer = integer.or_else(|| is_c.then(|| format_ident!("C"))).into_iter();
    let names = Vec::from_iter(data.variants.iter().map(|variant| &variant.ident));
    let given = data.variants.iter().map(|variant| variant.discriminant.as_ref().map(|(is, value)| quote!(#is #value)));
    let tags = quote! {
        #(#[repr(#integer)])*
        enum __Tags { #(#names #given),* }
        const DISCRIMINANTS: &[::core::primitive::i128] = &[#(__Tags::#names as ::core::primitive::i128),*];
        const TAGS: __z::Variants = __z::Variants(&[], DISCRIMINANTS, ::core::mem::size_of::<__Tags>());
    };

    let variants = data.variants.iter().map(|syn::Variant { ident, fields, .. }| {
        let (label, names) = (ident.unraw().to_string(), field_names(fields));
        quote!(__z::Variant::new(#label, __Tags::#ident as ::core::primitive::i128, #names))
    });
    let constructors =
        data.variants.iter().map(|syn::Variant { ident, fields, .. }| constructor(quote!(Self::#ident), fields));
    let scalars = data.variants.iter().flat_map(|syn::Variant { ident, fields, .. }| {
        fields.members().map(move |member| {
            quote!(__z::scalars_or_zeros(if let Self::#ident { #member: field, .. } = self { ::core::option::Option::Some(field) } else { ::core::option::Option::None }, sink);)
        })
    });
    let (positions, types) = (
        0..names.len(),
        Vec::from_iter(data.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty)),
    );
    let (name, (impl_generics, type_generics, bounds), count) =
        (&input.ident, input.generics.split_for_impl(), types.len());
    let layouts = data.variants.iter().enumerate().flat_map(|(variant, syn::Variant { fields, .. })| {
        fields.iter().map(move |syn::Field { ty, .. }| quote!((#variant, ::core::alloc::Layout::new::<#ty>())))
    });
    let (distinct, twins) = (are_distinct(&input.ident), twins_of_variants(input, data));
    Parts {
        offsets: (0..types.len()).map(|position| quote!(Self::__ZEHAT_OFFSETS[#position])).collect(),
        types,
        shape: quote! {
            const OUTLINE: __z::Outline = __z::Outline::Enum(&[#(#variants),*], ::core::option::Option::Some(&TAGS));
            fn constructor(variant: ::core::primitive::usize) -> &'static ::core::primitive::str { [#(#constructors),*][variant] }
            fn variant(&self) -> ::core::primitive::usize { match self { #(Self::#names { .. } => #positions,)* } }
        },
        scalars: quote! {
            sink(__z::discriminant_bits(DISCRIMINANTS, DISCRIMINANTS[<Self as __z::Shape>::variant(self)]));
            #(#scalars)*
        },
        is_enum: true,
        others: quote! {
            #tags #distinct #twins
            impl #impl_generics #name #type_generics #bounds {
                #[doc(hidden)]
                const __ZEHAT_TAGS: &'static __z::Variants = &TAGS;
                #[doc(hidden)]
                const __ZEHAT_OFFSETS: [::core::primitive::usize; #count] = __z::enum_offsets(TAGS.2, #is_c, [#(#layouts),*]);
            }
        },
    }
}

fn of_fieldless_enum(input: &DeriveInput, data: &DataEnum, derived: &[String]) -> TokenStream {
    let name = &input.ident;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let labels = variants.iter().map(|variant| variant.unraw().to_string());
    let (distinct, twins) = (are_distinct(name), twins_of_variants(input, data));
    let may_hide = crate::inherent::may_hide(&quote!(#name), &input.generics, &["Eq", "Order", "Cmp"]);
    let clones = derived.iter().any(|own| own == "Clone").then(|| quote!(impl __z::Clones for #name {}));
    quote! {
        const DISCRIMINANTS: &[::core::primitive::i128] = &[#(#name::#variants as ::core::primitive::i128),*];
        #distinct
        // SAFETY: the one scalar is the discriminant, in a type that holds every discriminant.
        unsafe impl __z::DeviceType for #name {
            const SCALARS: ::core::primitive::usize = 1;
            fn describe() -> __z::Type {
                __z::Type::enumeration(&__z::Variants(&[#(#labels),*], DISCRIMINANTS, ::core::mem::size_of::<#name>()))
            }
            fn scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                sink(__z::discriminant_bits(DISCRIMINANTS, match *self { #(Self::#variants => Self::#variants as _,)* }));
            }
        }
        impl __z::ByValue for #name {}
        #[diagnostic::do_not_recommend]
        impl<__Op: __z::op::Comparing> __z::Compares<__Op, Self> for #name {
            fn __comparison() -> __z::Comparison {
                __z::Comparison::of_enum(DISCRIMINANTS, |op, left, right| {
                    const VARIANTS: &[#name] = &[#(#name::#variants),*];
                    let pair = __z::Compared(&VARIANTS[left], &VARIANTS[right]);
                    if __Op::IS_TOTAL { pair.total_order(op) } else { pair.equality(op).or(pair.order(op)) }
                })
            }
            #may_hide
        }
        #clones
        #twins
    }
}
