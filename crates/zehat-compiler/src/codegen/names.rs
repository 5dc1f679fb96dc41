//! Makes unique identifiers of users' names.
//!
//! SPIR-V gets the same ones as OpenCL C, because drivers turn its names into symbols beside their own.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Some drivers make file names of kernel names.
const MAX_LENGTH: usize = 48;

/// Keywords, types, built-in functions, predefined macros, and functions of the C library that compilers call by
/// themselves. Each also stands for its forms with a width (`float4`, `log10`) or with an `f` (`sinf`).
const RESERVED: &str = "
    addrspace_cast alignas alignof asm auto bool break case char complex const constant constexpr continue default
    defined do double else enum extern false float for generic global goto half if imaginary inline int kernel local
    long main nullptr pipe private quad read_only read_write register restrict return short signed sizeof static
    static_assert struct switch thread_local true typedef typeof typeof_unqual uchar uint ulong ulonglong uniform union
    unsigned ushort vec_step void volatile while write_only
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2pi atanh atanpi barrier bit_reverse
    bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp expm fabs
    fast_distance fast_length fast_normalize fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite
    isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered
    kernel_exec ldexp length lgamma lgamma_r log log1p logb mad mad_hi mad_sat max maxmag mem_fence min minmag mix modf
    mul24 mul_hi nan nextafter normalize popcount pow pown powr prefetch printf radians read_mem_fence read_pipe
    remainder remquo rhadd rint rootn rotate round rsqrt select shuffle sign signbit sin sincos sinh sinpi smoothstep
    sqrt step sub_sat tan tanh tanpi tgamma to_global to_local to_private trunc upsample wait_group_events
    write_mem_fence write_pipe capture_event_profiling_info create_user_event enqueue_kernel enqueue_marker
    release_event retain_event set_user_event_status
    abort bcmp calloc exit free i386 linux malloc memcmp memcpy memmove memset putchar puts unix vprintf";

/// Families of built-ins and of vendors' extensions, and the generators' own helpers.
const RESERVED_PREFIXES: &str = "
    amd_ arm_ as_ async_ atom_ atomic_ bitfield_ cl_ cles_ clk_ commit_ convert_ dot_4x8 dot_acc_ get_ half_ img_ intel_
    is_valid_ memory_order memory_scope native_ ndrange_ pocl_ qcom_ read_image reserve_ sub_group_ vload vstore
    work_group_ write_image zehat_";

/// The identifiers given out in one module.
#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    /// How many candidates each stem has used up.
    tried: HashMap<String, u32>,
}

impl Names {
    /// An identifier as close to `name` as it can be, or to `fallback` if `name` has no ASCII letter or digit.
    pub(super) fn fresh(&mut self, name: &str, fallback: &str) -> String {
        let stem = stem(name).unwrap_or_else(|| fallback.to_owned());
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            *tried += 1;
            let mut candidate = if *tried == 1 { stem.clone() } else { format!("{stem}_{tried}") };
            // Only the guards of headers end in an underscore, and they end in `_H_`.
            if candidate.ends_with("_H") {
                candidate.push_str("_v");
            }
            if is_reserved(&candidate) {
                candidate.push('_');
            }
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }
}

/// The runs of ASCII letters and digits, joined by underscores.
fn stem(name: &str) -> Option<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.take(MAX_LENGTH).collect::<Vec<_>>().join("_");
    if stem.chars().next()?.is_ascii_digit() {
        stem.insert(0, 'v');
    }
    stem.truncate(MAX_LENGTH);
    Some(stem.trim_end_matches('_').to_owned())
}

fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());
    let without_width = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let without_f = name.strip_suffix('f').map(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
    // Any name with a capital may be some vendor's macro.
    name.bytes().any(|byte| byte.is_ascii_uppercase())
        || name.ends_with("_t")
        || [name, without_width].into_iter().chain(without_f).any(|word| WORDS.contains(word))
        || RESERVED_PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_as_close_as_they_can() {
        let mut names = Names::default();
        let cases = [
            ("row", "row"),
            ("row", "row_2"),
            ("row_2", "row_2_2"),
            ("local", "local_"),
            ("local_", "local_2"),
            ("float16", "float16_"),
            ("exp2f", "exp2f_"),
            ("M_PI", "M_PI_"),
            ("KERNEL_H", "KERNEL_H_v_"),
            ("size_t", "size_t_"),
            ("__kernel", "kernel_"),
            ("get_global_id", "get_global_id_"),
            ("matmul<f32, 16>", "matmul_f32_16"),
            ("x; } /* \n#error", "x_error"),
            ("7up", "v7up"),
            ("行", "t"),
            ("", "t_2"),
        ];
        for (name, identifier) in cases {
            assert_eq!(names.fresh(name, "t"), identifier);
        }
        assert_eq!(names.fresh(&"long_name".repeat(9999), "t").len(), MAX_LENGTH);
    }
}
