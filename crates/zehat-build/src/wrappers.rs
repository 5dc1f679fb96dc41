//! The crate that the nested build compiles: the module, and for each function a wrapper and the layout of its types.
//!
//! A wrapper takes every argument and its result by address, so nothing here depends on how Rust passes values.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use zehat_ir::Type;

use crate::llvm::{Global, Module};
use crate::source::{Data, Form, Function, Passing, Source};

/// With only one caller, LLVM would move a panic's arguments into its body. This gives each two more, of which it
/// knows nothing.
const SECOND_CALLERS: &str = "
#[unsafe(no_mangle)]
fn zehat_panics(which: u8, run: &[u8], start: usize, end: usize, text: &str, none: Option<u8>, error: Result<u8, u8>) -> usize {
    macro_rules! each { ($($which:literal $panic:expr;)*) => { match which { $($which => ($panic) as usize,)* _ => 0 } } }
    each! {
        0 run[start]; 1 run[start..end].len(); 2 run[start..].len(); 3 none.expect(text); 4 none.unwrap(); 5 error.expect(text);
        6 run[end]; 7 run[end..start].len(); 8 run[end..].len(); 9 none.expect(\"\"); 10 none.unwrap(); 11 error.unwrap();
        12 { assert_eq!(start, end); 0 }; 13 { assert_ne!(text, \"\"); 0 };
    }
}";

/// Starts the name of each wrapper.
pub const PREFIX: &str = "zehat_function_";

pub fn symbol(position: usize) -> String {
    format!("{PREFIX}{position}")
}

fn layout_symbol(position: usize) -> String {
    format!("ZEHAT_LAYOUT_{position}")
}

pub fn crate_root(source: &Source) -> String {
    let wrappers = source.functions.iter().enumerate().map(|(position, function)| wrapper(position, function));
    let (numbers, codes): (Vec<_>, Vec<_>) = (Type::ALL.iter().map(|ty| (ty.name(), *ty)))
        .chain([("usize", Type::U64), ("isize", Type::I64)])
        .map(|(name, ty)| (format_ident!("{name}"), ty as usize))
        .unzip();
    let items = quote! {
        const _: () = {
            // An inherent constant is found before that of a trait.
            struct ZehatProbe<T>(T);
            trait ZehatOther { const NUMBER: usize = usize::MAX; }
            impl<T> ZehatOther for ZehatProbe<T> {}
            #(impl ZehatProbe<#numbers> { const NUMBER: usize = #codes; })*
            #(#wrappers)*
        };
    };
    source.module_with(&items.to_string()) + SECOND_CALLERS
}

fn wrapper(position: usize, Function { signature, cfgs, params, output, .. }: &Function) -> TokenStream {
    let (symbol, layout) = (format_ident!("{}", symbol(position)), format_ident!("{}", layout_symbol(position)));
    let names = Vec::from_iter((0..params.len()).map(|at| format_ident!("zehat_argument_{at}")));
    let (types, arguments): (Vec<_>, Vec<_>) = (params.iter().zip(&names))
        .map(|(param, name)| {
            let ty = &param.data.ty;
            match param.passing {
                Passing::Value => (quote!(&#ty), quote!(::std::ptr::read(#name))),
                Passing::Reference { is_mutable, is_slice } => {
                    let (mutable, ty) =
                        (is_mutable.then(|| quote!(mut)), if is_slice { quote!([#ty]) } else { quote!(#ty) });
                    // The function may ask for any lifetime.
                    (quote!(&'static #mutable #ty), quote!(#name))
                }
            }
        })
        .unzip();
    let mut words = Vec::new();
    params.iter().map(|param| &param.data).chain([output]).for_each(|data| describe(data, &mut words));
    let (function, result, len) = (&signature.ident, &output.ty, words.len());
    quote! {
        #(#cfgs)*
        #[unsafe(no_mangle)]
        fn #symbol(#(#names: #types,)* zehat_result: &mut ::std::mem::MaybeUninit<#result>) {
            zehat_result.write(unsafe { #function(#(#arguments),*) });
        }
        #(#cfgs)*
        #[unsafe(no_mangle)]
        static #layout: [usize; #len] = [#(#words),*];
    }
}

/// Appends the words that `Interface::of` reads.
fn describe(Data { ty, form }: &Data, words: &mut Vec<TokenStream>) {
    words.push(quote!(::std::mem::size_of::<#ty>()));
    match form {
        Form::Named => words.extend([quote!(ZehatProbe::<#ty>::NUMBER), quote!(::std::mem::align_of::<#ty>())]),
        Form::Array(item) => describe(item, words),
        Form::Fields(fields) => {
            for (member, field) in fields {
                words.push(quote!(::std::mem::offset_of!(#ty, #member)));
                describe(field, words);
            }
        }
    }
}

/// The words of a function's layout, if it was compiled.
pub fn layout(module: &Module<'_>, position: usize) -> Option<Vec<u64>> {
    let Ok(Global::Constant(image)) = module.global(&layout_symbol(position)) else { return None };
    Some((0..).map_while(|at| image.number(8 * at, 8)).collect())
}
