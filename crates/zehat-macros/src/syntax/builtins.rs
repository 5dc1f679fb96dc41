//! The names that the library implements itself.

const INT_METHODS: &str = "
    wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem wrapping_neg wrapping_abs wrapping_shl
    wrapping_shr wrapping_pow wrapping_div_euclid wrapping_rem_euclid wrapping_add_signed
    saturating_add saturating_sub saturating_mul saturating_div saturating_neg saturating_abs saturating_pow
    saturating_add_signed
    checked_add checked_sub checked_mul checked_div checked_rem checked_neg checked_abs checked_shl checked_shr
    checked_pow checked_div_euclid checked_rem_euclid checked_add_signed checked_ilog2 checked_next_power_of_two
    overflowing_add overflowing_sub overflowing_mul overflowing_neg
    count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones rotate_left rotate_right
    swap_bytes reverse_bits pow isqrt ilog2 abs_diff unsigned_abs is_positive is_negative is_power_of_two
    next_power_of_two div_ceil next_multiple_of is_multiple_of cast_signed cast_unsigned";

const NUMBER_METHODS: &str = "
    min max clamp abs signum div_euclid rem_euclid mul_add cast to_le_bytes to_be_bytes to_ne_bytes";

const FLOAT_METHODS: &str = "
    sqrt cbrt floor ceil trunc round round_ties_even fract recip copysign powi powf exp exp2 exp_m1 ln ln_1p log log2
    log10 sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh hypot to_degrees to_radians
    is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative to_bits to_f32 to_f64";

const SLICE_METHODS: &str = "
    len is_empty get get_mut get_unchecked get_unchecked_mut first first_mut last last_mut swap fill copy_from_slice
    split_at split_at_mut as_slice as_mut_slice array_at array_at_mut dot4";

const OTHER_METHODS: &str = "clone then_some is_some is_none is_ok is_err ok unwrap unwrap_or copied";

const ATOMIC_METHODS: &str = "
    load store fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or fetch_xor compare_exchange";

const CONTEXT_METHODS: &str = "
    global_id global_size local_id local_size group_id group_count local barrier lane sub_group_id sub_group_size
    sub_group_count sub_group_broadcast sub_group_shuffle sub_group_ballot sub_group_reduce sub_group_scan_inclusive
    sub_group_scan_exclusive group_reduce group_scan_inclusive group_scan_exclusive
    __tile_bits __tile_mul_add __tile_load";

/// Associated functions of numbers that take no `self`.
pub const CONSTRUCTORS: &str = "from_bits from_f32 from_f64 from_le_bytes from_be_bytes from_ne_bytes";

pub const HEAP_TYPES: &str = "Vec Box String Rc Arc HashMap HashSet BTreeMap BTreeSet VecDeque";

pub const ITERATOR_SOURCES: &str = "iter iter_mut chunks chunks_mut chunks_exact chunks_exact_mut windows";

pub const ITERATOR_ADAPTERS: &str = "rev enumerate copied cloned step_by skip take";

pub fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

pub fn is_builtin_method(name: &str) -> bool {
    [INT_METHODS, NUMBER_METHODS, FLOAT_METHODS, SLICE_METHODS, OTHER_METHODS, ATOMIC_METHODS, CONTEXT_METHODS]
        .iter()
        .any(|list| listed(list, name))
}

pub fn is_primitive(name: &str) -> bool {
    listed("bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64", name)
}

/// A method's name as a const generic argument (FNV-1a), since strings cannot be one.
pub fn method_key(name: &syn::Ident) -> u64 {
    let name = syn::ext::IdentExt::unraw(name).to_string();
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
