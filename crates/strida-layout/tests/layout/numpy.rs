//! Strides that no model fixes, such as those of empty arrays and unit axes. These are NumPy 2.5's.

use strida_layout::Layout;
use strida_layout::Order::{self, *};

/// The shape and strides of two-byte items.
type Source = (&'static [usize], &'static [isize]);

#[test]
fn like_matches_empty_like() {
    let cases: &[(Source, Order, &[isize])] = &[
        ((&[2, 0, 3], &[6, 6, 2]), C, &[0, 0, 0]),
        ((&[2, 3], &[2, 4]), A, &[4, 8]),
        ((&[2, 3], &[4, 8]), A, &[12, 4]),
        ((&[3, 1], &[2, 6]), A, &[4, 4]),
        ((&[3, 1], &[2, 6]), K, &[4, 4]),
        ((&[2, 1, 3], &[2, 99, 4]), K, &[4, 8, 8]),
        ((&[2, 3, 4], &[-8, 40, 2]), K, &[16, 32, 4]),
        ((&[2, 3, 4], &[0, 2, 0]), K, &[16, 32, 4]),
    ];
    for &((shape, strides), order, expected) in cases {
        let source = Layout::new(shape, strides).unwrap();
        assert_eq!(source.like(2, 4, order).unwrap().strides(), expected, "{source} in {order}");
    }
}

#[test]
fn reshape_gives_numpys_strides() {
    let cases: &[(Source, Order, Source)] = &[
        ((&[0], &[0]), C, (&[2, 0, 3], &[6, 6, 2])),
        ((&[0], &[0]), F, (&[2, 0, 3], &[2, 4, 4])),
        ((&[1, 3], &[99, 2]), C, (&[1, 3], &[99, 2])),
        ((&[1], &[99]), C, (&[1, 1], &[2, 2])),
        ((&[2, 3], &[40, 4]), C, (&[1, 2, 1, 3, 1], &[80, 40, 12, 4, 4])),
        ((&[2, 3], &[40, 4]), F, (&[1, 2, 1, 3, 1], &[40, 40, 4, 4, 12])),
        ((&[2, 3], &[2, 4]), A, (&[3, 2], &[2, 6])),
        ((&[6], &[-2]), A, (&[2, 3], &[-6, -2])),
        ((&[2, 3], &[0, 0]), C, (&[6, 1], &[0, 0])),
    ];
    for &((shape, strides), order, (new_shape, expected)) in cases {
        let source = Layout::new(shape, strides).unwrap();
        let view = source.reshape(new_shape, 2, order).unwrap().unwrap();
        assert_eq!(view.strides(), expected, "{source} in {order}");
    }
}
