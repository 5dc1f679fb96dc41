//! Matrix tiles, through every layer.

mod model;
