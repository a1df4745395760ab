//! Huge and hostile arguments give an error or a valid layout, never a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use strida_layout::LayoutErrorKind::{self, *};
use strida_layout::*;

use crate::model::seeded;

const BIG: usize = isize::MAX as usize;

fn size() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 0..4_usize, 1 => select(&[1 << 31, BIG / 2, BIG, BIG + 1, usize::MAX])]
}

fn integer() -> impl Strategy<Value = isize> {
    prop_oneof![2 => -2..3_isize, 1 => select(&[isize::MIN, -isize::MAX, isize::MAX / 2, isize::MAX])]
}

proptest! {
    #![proptest_config(seeded(4096))]

    #[test]
    fn every_result_keeps_the_invariant(
        axes in vec((size(), integer()), 0..4),
        (i, j, k) in (integer(), integer(), integer()),
        (m, n, shape) in (size(), size(), vec(size(), 0..4)),
    ) {
        let (lengths, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        let Ok(layout) = Layout::new(&lengths, &strides) else { return Ok(()) };
        let slice = Slice::from(i..=j).step_by(k);
        let moved = [
            layout.slice(&[slice.into(), SliceItem::Index(k)]),
            layout.slice_axis(m, slice),
            layout.index_axis(m, i),
            layout.flip(&[m]),
            layout.diagonal(i, 0, j),
        ];
        let unmoved = [
            Layout::contiguous(&shape, m, Order::F),
            Layout::permuted(&shape, m, &lengths),
            layout.like(m, n, Order::K),
            layout.permute(&[i, j]),
            layout.swap_axes(i, j),
            layout.move_axes(&[i], &[j]),
            layout.insert_axes(&[i]),
            layout.squeeze(Some(&[i])),
            layout.broadcast_to(&[&shape[..], &lengths].concat()),
            layout.windows(&[m, n], &[i, j]),
            layout.with_itemsize(m, n),
        ];
        let flat = [1, layout.size(), 1];
        let reshaped = [(&shape[..], Order::C), (&flat, Order::C), (&flat, Order::F)]
            .map(|(shape, order)| layout.reshape(shape, m, order).ok().flatten());
        let moved = moved.into_iter().flatten().map(|view| view.1);
        for view in moved.chain(unmoved.into_iter().flatten()).chain(reshaped.into_iter().flatten()) {
            assert_eq!(Layout::new(view.shape(), view.strides()).as_ref(), Ok(&view));
            let (a, b) = (Region::new(m, &layout, n), Region::new(n, &view, m));
            assert!(may_overlap(a, b) || overlaps(a, b, Some(0)) == Some(false));
            assert!(!(view.is_empty() && overlaps(a, b, Some(50)) != Some(false)));
            assert_ne!(overlaps(b, b, Some(50)), Some(view.is_empty() || m == 0));
            assert!(!(view.may_self_overlap(m) && view.size() < 2));
            assert!(view.extent(m).start <= 0);
            assert!(view.is_empty() || view.offset_of(&vec![0; view.ndim()]) == Ok(0));
        }
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, kind: LayoutErrorKind, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(message), "{error}");
}

#[test]
fn sizes_past_isize_are_refused() {
    assert_eq!(checked_size(&[BIG, 1]), Ok(BIG));
    refused(checked_size(&[BIG, 2]), TooLarge, ", 2)");
    refused(checked_size(&[0, BIG, 2]), TooLarge, "(0, ");
    refused(Layout::contiguous(&[0, BIG / 2], 4, Order::C), TooLarge, "item size 4");
    refused(Layout::new(&[2], &[isize::MIN]), TooLarge, "strides");
    refused(Layout::new(&[2, 2], &[isize::MAX, -1]), TooLarge, "strides");
    refused(broadcast_shapes([&[BIG, 1][..], &[2]]), TooLarge, ", 2)");
    refused(infer_shape(&[isize::MAX, 2, -1], 0), TooLarge, "too large");
    refused(Slice::FULL.resolve(usize::MAX), TooLarge, "length");
    refused(Layout::scalar().check_bounds(2, BIG - 1, usize::MAX), Value, "needs bytes");
    assert_eq!((usize::MAX.to_isize(), i64::MIN.to_isize()), (isize::MAX, isize::MIN));
}

#[test]
fn sixty_four_axes_are_the_most() {
    let full = Layout::contiguous(&[1; MAX_DIMS], 1, Order::C).unwrap();
    assert_eq!(full.squeeze(Some(&[-1])).unwrap().ndim(), 63);
    assert!(AxisSet::all(64).iter().eq(0..64) && !AxisSet::all(64).contains(64));
    assert!(AxisSet::all(0).is_empty());
    refused(Layout::new(&[1; 65], &[0; 65]), LayoutErrorKind::Shape, "not 65");
    refused(full.insert_axes(&[0]), LayoutErrorKind::Shape, "not 65");
    refused(full.windows(&[1], &[0]), LayoutErrorKind::Shape, "not 65");
    refused(full.slice(&[SliceItem::NewAxis]), Index, "65 dimensions");
}

#[test]
fn errors_name_what_was_given() {
    let a = Layout::contiguous(&[2, 3], 8, Order::C).unwrap();
    refused(a.index_axis(0, 7), Index, "index 7 is out of bounds for axis 0 with size 2");
    refused(a.offset_of(&[0, 3]), Index, "index 3 is out of bounds for axis 1 with size 3");
    refused(a.offset_of(&[0]), Index, "(0,)");
    refused(a.swap_axes(0, -3), Axis, "axis -3 is out of bounds for array of dimension 2");
    refused(a.slice(&[SliceItem::Index(0); 3]), Index, "2-dimensional, but 3 were indexed");
    refused(a.slice(&[SliceItem::Ellipsis; 2]), Index, "single ellipsis");
    refused(a.slice_axis(0, Slice::FULL.step_by(0)), Value, "step cannot be zero");
    refused(a.permute(&[1, -1]), Value, "repeated axis in (1, -1)");
    refused(a.diagonal(0, 1, -1), Value, "repeated axis");
    refused(a.move_axes(&[0, 1], &[1]), Value, "(0, 1) to (1,)");
    refused(a.squeeze(Some(&[1])), LayoutErrorKind::Shape, "axis 1 of shape (2, 3)");
    refused(a.broadcast_to(&[3]), Broadcast, "(2, 3) to (3,)");
    refused(a.broadcast_to(&[2, 1]), Broadcast, "axis -1 has lengths 3 and 1");
    refused(
        broadcast_shapes([&[2, 1][..], &[3], &[4, 1]]),
        Broadcast,
        "(2, 1) and (4, 1): axis -2",
    );
    refused(a.reshape(&[4], 8, Order::C), LayoutErrorKind::Shape, "size 6 into shape (4,)");
    refused(a.reshape(&[6], 8, Order::K), Value, "'K'");
    refused(a.with_itemsize(8, 3), Value, "3 must divide the old one, 8");
    refused(a.with_itemsize(8, 0), Value, "0 must divide");
    refused(infer_shape(&[-1, -1], 6), LayoutErrorKind::Shape, "(-1, -1)");
    refused(infer_shape(&[0, -1], 0), LayoutErrorKind::Shape, "size 0 into shape (0, -1)");
    refused("X".parse::<Order>(), Value, "'X'");
}
