//! What Intel's driver does right only from some release on. Its API version does not tell: it stayed at 1.3 until 24.26,
//! and at 1.6 from 24.39 to 25.35.

/// Each has the number of the first build that zehat trusts with it.
#[derive(Clone, Copy)]
pub enum Ability {
    /// 23.30: the device's status tells of a hang. Before, only a wait of half a second does.
    HangInStatus = 26918,
    /// 24.09: its compiler has every group walked row by row.
    RowWalk = 28717,
    /// 24.22: transfers keep more than 32 bits of the distance to the allocation's end.
    WideTransfers = 29735,
    /// 24.52: in-order lists, as Intel's own SYCL runtime draws the line.
    InOrderLists = 32149,
    /// 25.13: a closed list that an in-order list runs takes its place in the order.
    OrderedReplay = 33276,
}

impl Ability {
    pub fn is_in(self, build: u32) -> bool {
        build >= self as u32
    }
}
