//! What differs between the GPUs.

use std::str::FromStr;

use crate::Stop;

/// A family of GPUs, by the name that Intel's tools give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Arc A.
    Dg2,
    /// Meteor Lake.
    Mtl,
    /// Data Center GPU Max.
    Pvc,
    /// Arc B.
    Bmg,
    /// Lunar Lake.
    Lnl,
    /// Panther Lake.
    Ptl,
}

impl Family {
    /// Whether it has the instruction set of Arc A, with narrow registers and fused pairs of threads.
    pub(crate) fn is_xe_hpg(self) -> bool {
        matches!(self, Self::Dg2 | Self::Mtl)
    }

    /// Whether a message's extended descriptor holds an offset.
    pub(crate) fn has_message_offsets(self) -> bool {
        matches!(self, Self::Bmg | Self::Lnl | Self::Ptl)
    }

    pub(crate) fn register_bytes(self) -> usize {
        if self.is_xe_hpg() { 32 } else { 64 }
    }

    pub(crate) fn iga_platform(self) -> u32 {
        let (major, minor) = match self {
            Self::Dg2 | Self::Mtl => (1, 2),
            Self::Pvc => (1, 4),
            Self::Bmg | Self::Lnl => (2, 0),
            Self::Ptl => (3, 0),
        };
        major << 24 | minor
    }
}

impl FromStr for Family {
    type Err = Stop;

    fn from_str(name: &str) -> Result<Self, Stop> {
        Ok(match name {
            "dg2" => Self::Dg2,
            "mtl" => Self::Mtl,
            "pvc" => Self::Pvc,
            "bmg" => Self::Bmg,
            "lnl" => Self::Lnl,
            "ptl" => Self::Ptl,
            _ => return Err(format!("`{name}` is none of the families dg2, mtl, pvc, bmg, lnl and ptl").into()),
        })
    }
}
