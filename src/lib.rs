//! Run kernels written in ordinary Rust on Intel GPUs.
