//! Buffers to and from `ndarray`.

use ndarray::{Array, Array2, ArrayViewD, IxDyn, ShapeBuilder, arr0, array, s};
use zehat::ErrorKind::InvalidArgument;

use crate::{on, refused};

#[test]
fn arrays_of_every_layout_go_row_by_row_and_come_back() {
    let (acc, whole) = (on("cpu"), Array::from_shape_fn((3, 4, 5), |(x, y, z)| (100 * x + 10 * y + z) as u32));
    let (row, single) = (array![1, 2, 3], arr0(7));
    let views: [ArrayViewD<'_, u32>; 7] = [
        whole.view().into_dyn(),
        whole.t().into_dyn(),
        whole.view().permuted_axes([1, 0, 2]).into_dyn(),
        whole.slice(s![..;-1, 1, ..;2]).into_dyn(),
        whole.slice(s![.., ..0, ..]).into_dyn(),
        row.broadcast((2, 3)).unwrap().into_dyn(),
        single.view().into_dyn(),
    ];
    for view in views {
        let buffer = acc.buffer_from_array(&view).unwrap();
        assert_eq!(buffer.to_vec().unwrap(), Vec::from_iter(view.iter().copied()));
        assert_eq!(buffer.to_array(view.raw_dim()).unwrap(), view);

        let mut other = acc.buffer::<u32>(view.len() + 1).unwrap();
        other.view_mut(1..).unwrap().upload_array(&view).unwrap();
        for by_columns in [false, true] {
            let mut out = Array::zeros(view.raw_dim().set_f(by_columns));
            other.view(1..).unwrap().download_array(&mut out).unwrap();
            assert_eq!(out, view);
        }
    }
}

#[test]
fn a_shape_gives_the_order_and_must_fit() {
    let mut buffer = on("cpu").buffer_from(&[true, true, false, true, false, false]).unwrap();
    assert_eq!(buffer.to_array((2, 3).f()).unwrap(), array![[true, false, false], [true, true, false]]);
    refused(buffer.to_array((2, 2)), InvalidArgument, &["[2, 2]", "6 elements"]);
    refused(buffer.to_array([usize::MAX, 2]), InvalidArgument, &["6 elements"]);
    refused(buffer.view(..0).unwrap().to_array(IxDyn(&[0, usize::MAX])), InvalidArgument, &["smaller"]);
    let mut small = Array2::from_elem((1, 5), false);
    refused(buffer.as_view().download_array(&mut small), InvalidArgument, &["[1, 5]"]);
    refused(buffer.as_view_mut().upload_array(&small), InvalidArgument, &["[1, 5]"]);
}
