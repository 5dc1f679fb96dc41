//! The functions of the API, one file per object. `tables` gives them their C names.

pub mod append;
pub mod context;
pub mod device;
pub mod driver;
pub mod event;
pub mod kernel;
pub mod list;
pub mod memory;
pub mod module;
pub mod queue;
