//! Says what a kernel cannot do, through which calls it is reached, and what to do instead.

use std::fmt::Write;

use super::{Flow, Stop, Translator};
use crate::llvm::{Parsed, Site, demangle};

#[derive(Clone)]
pub enum Cause {
    Heap,
    Recursion,
    Threads,
    Atomic,
    System,
    Detection,
    Size,
    Aliases,
    /// Each of these has its symbol or its text.
    Static(String),
    External(String),
    Assembly(String),
    Simd(String),
    Unknown(String),
}

const PORTABLE: &str = "turn on the crate's portable code, with a feature such as sha2's `force-soft`; \
                        `Import::feature` and `Import::cfg` do that for kernels alone";

impl Cause {
    /// What a function is for, where that tells more than the instruction at which it fails.
    fn of_function(name: &str, file: &str) -> Option<Self> {
        let is_in = |modules: &[&str]| modules.iter().any(|module| name.trim_start_matches('<').starts_with(module));
        if ["std_detect", "cpufeatures", "cpuid"].iter().any(|word| name.contains(word) || file.contains(word)) {
            Some(Self::Detection)
        } else if is_in(&["alloc::alloc::", "alloc::raw_vec::", "__rustc::__rust_alloc", "__rustc::__rdl_alloc"]) {
            Some(Self::Heap)
        } else if is_in(&["std::thread::", "std::sync::"]) {
            Some(Self::Threads)
        } else {
            is_in(&["std::io::", "std::fs::", "std::net::", "std::process::", "std::env::", "std::time::"])
                .then_some(Self::System)
        }
    }

    /// What the function does, and the remedy.
    fn words(&self) -> (String, &str) {
        let plain = |what: &str| what.to_owned();
        match self {
            Self::Heap => (plain("uses the heap"), "use an array, or a slice that the caller gives"),
            Self::Recursion => (plain("recurses"), "use a loop, with an array as its stack"),
            Self::Threads => (plain("uses threads, locks or thread-local state"), "pass the state as an argument"),
            Self::Atomic => (
                plain("uses atomics"),
                "use `zehat::Atomic` in the kernel that calls it, or pass the state as an argument",
            ),
            Self::System => (
                plain("does input or output, or asks the operating system"),
                "do that on the host, or print from the kernel that calls it",
            ),
            Self::Detection => (plain("asks at run time which processor it has"), PORTABLE),
            Self::Size => (plain("is too large with every call written out"), "split it among kernels"),
            Self::Aliases => (
                plain("compares or subtracts the addresses of two arguments, which a kernel cannot relate"),
                "pass one slice, and positions in it",
            ),
            Self::Static(name) => (
                format!("uses the mutable static `{}`", demangle(name)),
                "make that a constant, or pass it as an argument",
            ),
            Self::External(name) => {
                (format!("uses `{name}`, which is not written in Rust"), "use a crate that is, such as `libm`")
            }
            Self::Assembly(text) => (format!("has the inline assembly `{text:.60}`"), PORTABLE),
            Self::Simd(name) => (format!("uses the processor's own instruction `{name}`"), PORTABLE),
            Self::Unknown(what) => (
                format!("became LLVM IR that zehat does not know: {what}"),
                "update `zehat-build`, or build with an earlier Rust",
            ),
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn refuse<T>(&self, mut cause: Cause) -> Flow<T> {
        let mut chain = Vec::new();
        for (function, debug) in &self.calls {
            let inlined = Vec::from_iter(debug.iter().flat_map(|debug| self.module.sites(*debug)));
            let own = inlined.is_empty().then(|| Site { function: function.name.to_owned(), ..Site::default() });
            chain.extend(inlined.into_iter().rev().chain(own));
        }
        chain.iter_mut().for_each(|site| site.function = demangle(&site.function));
        // The first is the wrapper.
        let mut chain = chain.get(1..).unwrap_or_default();
        let known =
            chain.iter().enumerate().find_map(|(at, site)| Some((at, Cause::of_function(&site.function, &site.file)?)));
        match (known, &cause) {
            (_, Cause::Recursion | Cause::Size) => {}
            (Some((at, better)), _) => (chain, cause) = (&chain[..=at], better),
            (_, Cause::External(name))
                if ["malloc", "calloc", "realloc", "free", "posix_memalign"].contains(&&**name) =>
            {
                cause = Cause::Heap
            }
            (_, Cause::Assembly(text)) if text.contains("cpuid") => cause = Cause::Detection,
            _ => {}
        }

        let (what, remedy) = cause.words();
        let mut message = format!("it {what}");
        for (position, site) in chain.iter().enumerate() {
            let _ = write!(message, "\n  {} {}", if position == 0 { "in" } else { "->" }, site.function);
            if site.line > 0 && !site.is_in_std() {
                let _ = write!(message, ", at {}:{}", (self.rename)(&site.file), site.line);
            }
        }
        Err(Stop::Refused(format!("{message}\n  help: {remedy}")))
    }

    pub(super) fn unknown<T>(&self, what: &str) -> Flow<T> {
        self.refuse(Cause::Unknown(what.to_owned()))
    }

    pub(super) fn parsed<T>(&self, parsed: Parsed<T>) -> Flow<T> {
        parsed.or_else(|complaint| self.unknown(&complaint))
    }
}
