//! The few names that the parser knows. No builtin is among them.

/// Only for a better error.
pub const HEAP_TYPES: &str = "Vec Box String Rc Arc HashMap HashSet BTreeMap BTreeSet VecDeque";

pub const ITERATOR_SOURCES: &str = "iter iter_mut chunks chunks_mut chunks_exact chunks_exact_mut windows";

pub const ITERATOR_ADAPTERS: &str = "rev enumerate copied cloned step_by skip take zip";

pub fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

pub fn is_primitive(name: &str) -> bool {
    listed("bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64", name)
}
