//! Why a run ended early.

use std::fmt;

/// What the simulator refused, and where.
#[derive(Clone, Debug)]
pub struct Stop(Box<str>);

pub(crate) type Result<T> = std::result::Result<T, Stop>;

/// Returns a [`Stop`] with a formatted cause.
macro_rules! stop {
    ($($cause:tt)*) => {
        return Err($crate::Stop::from(format!($($cause)*)))
    };
}
pub(crate) use stop;

impl Stop {
    /// Adds a line that says where it happened.
    pub(crate) fn at(self, place: fmt::Arguments) -> Self {
        format!("{self}\n  {place}").into()
    }
}

impl From<String> for Stop {
    #[cold]
    fn from(cause: String) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Stop {}
