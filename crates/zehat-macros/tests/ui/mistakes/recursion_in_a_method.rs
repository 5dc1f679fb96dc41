use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Tree(u32);

#[device]
impl Tree {
    fn leaves(&self, depth: u32) -> u32 {
        if depth == 0 { 1 } else { self.0 * self.leaves(depth - 1) }
    }
}

#[kernel]
fn run(tree: Tree, out: &mut [u32]) {
    out[0] = tree.leaves(3); // error: use a loop
}

fn main() {}
