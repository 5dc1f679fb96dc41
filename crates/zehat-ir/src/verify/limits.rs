//! The largest kernel that the verifier accepts. A device may take less.

/// Blocks inside blocks, the body among them. It bounds the recursion of everything that reads a kernel.
pub const NESTING: usize = 256;
pub const STATEMENTS: usize = 1 << 20;
/// Also the most labels.
pub const VALUES: usize = 1 << 24;
pub const VARIABLES: usize = 1 << 18;
/// SPIR-V allows a function no more.
pub const PARAMS: usize = 255;
/// Also the most source files.
pub const MEMORIES: usize = 1 << 14;
/// The scalars of a local or private array or of a table, and the bytes of a buffer's element.
pub const ARRAY_LEN: usize = 1 << 20;
/// The work-items of a fixed group.
pub const GROUP_SIZE: usize = 1 << 16;
/// The bytes of a name or of a file's path.
pub const NAME_BYTES: usize = 4096;
