use zehat::prelude::*;

#[derive(DeviceType)]
struct Count<'a>(&'a mut u32); // error: do that work in a method

impl Drop for Count<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}

fn main() {}
