//! The macros of `zehat`. Use them through that crate.
//!
//! They infer no types. Each function is emitted untouched, for rustc's own errors and for host calls, and is parsed
//! into a small tree (`syntax`). From the tree come a `witness`, which makes rustc resolve every type, constant and
//! callee, and a description (`describe`) that the library compiles into the op model.

mod derive;
mod describe;
mod device;
mod function;
mod kernel;
mod rewrite;
mod syntax;
mod witness;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};

/// Turns a function into a kernel: calling it gives a launch for `cc.dispatch`.
///
/// | Option | Meaning |
/// |---|---|
/// | `local = [x, y]` | The group size that the code depends on, one entry per dimension |
/// | `sub_group = n` | The sub-group size that the code depends on |
/// | `fast_math` | Floats may be fused, reordered and approximated |
/// | `large_registers` | Asks for Intel's large register file |
///
/// Sizes are `usize` constants and may use the kernel's generics. `#[specialize]` on a scalar parameter compiles a
/// variant for each value. `#[unroll]` on a `for` loop with constant bounds writes it out.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = kernel::expand(options.into(), item.into());
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets kernels call a function, or the methods and operators of an `impl`. The host can still call them.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    let original = Tokens::from(item);
    let expanded = device::expand(options.into(), original.clone());
    expanded.unwrap_or_else(|error| error.into_compile_error().into_iter().chain(original).collect()).into()
}

/// Lets kernels use a struct or a fieldless enum as a local value, and take it by value if it holds no reference.
#[proc_macro_derive(DeviceType)]
pub fn derive_device_type(item: TokenStream) -> TokenStream {
    derive::run(item.into(), derive::device_type).into()
}

/// Makes a `#[repr(C)]` struct without padding a buffer element. It implies `DeviceType`.
///
/// It also implements `Pod`, which needs `Clone` and `Copy`. A struct `Name` with `Atomic` fields cannot be `Pod`, so
/// it gets a twin `NameData` with plain fields, and `&[Name]` takes a `&mut Buffer<NameData>`. Mark a field
/// `#[atomic]` if its type holds atomics without naming `Atomic`.
#[proc_macro_derive(Element, attributes(atomic))]
pub fn derive_element(item: TokenStream) -> TokenStream {
    derive::run(item.into(), derive::element).into()
}

/// Makes a struct of values and slices a kernel parameter. It implies `DeviceType`.
///
/// The launch takes a twin `NameArgs`, which has a `View` for each `&[T]`, and a `ViewMut` for each `&mut [T]` and
/// each slice of atomics. Mark a slice `#[atomic]` if its element holds atomics without naming `Atomic`.
#[proc_macro_derive(Argument, attributes(atomic))]
pub fn derive_argument(item: TokenStream) -> TokenStream {
    derive::run(item.into(), derive::argument).into()
}

/// The path of the `zehat` crate, under whatever name the user's manifest gives it.
fn zehat() -> Tokens {
    let name = match crate_name("zehat") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        _ => format_ident!("zehat"),
    };
    quote!(::#name)
}

/// Puts generated items in a scope of their own, where `__z` is the library's hidden module and no lint fires.
fn hidden(items: Tokens) -> Tokens {
    let zehat = zehat();
    quote! {
        #[allow(warnings, unused, nonstandard_style, private_interfaces, private_bounds, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = {
            use #zehat::__private as __z;
            #items
        };
    }
}
