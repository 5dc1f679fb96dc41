//! The stack of a CPU driver's threads.

/// What a thread gets that asks for no size, as those of PoCL do not.
#[cfg(unix)]
pub(super) fn default_bytes() -> u64 {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 512 << 10);
    // SAFETY: the attributes are used only between their initialisation and their destruction.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes as u64
}

#[cfg(not(unix))]
pub(super) fn default_bytes() -> u64 {
    1 << 20
}
