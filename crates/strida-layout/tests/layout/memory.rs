//! Extents, contiguity, alignment and overlap, against lists of bytes.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use strida_layout::{Layout, Order, Region, Slice, may_overlap, overlaps};

use crate::model::*;

/// Few elements far apart, so that extents often meet where bytes do not.
fn sparse() -> impl Strategy<Value = Layout> {
    vec((length(), -150..150_isize), 1..4).prop_map(|axes| {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        Layout::new(&shape, &strides).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_extent_is_tight(layout in layout(), itemsize in 1..5_usize) {
        let all = bytes(0, &layout, itemsize);
        let (low, high) = (*all.iter().min().unwrap_or(&0), all.iter().max().map_or(0, |at| at + 1));
        assert_eq!(layout.extent(itemsize), low..high);
        assert_eq!((layout.size(), layout.is_empty()), (all.len() / itemsize, all.is_empty()));

        let (first, len) = (-low as usize, (high - low) as usize);
        assert!(layout.check_bounds(itemsize, first, len).is_ok());
        assert!(layout.check_bounds(itemsize, first + 1, len).is_err());
        assert!(layout.check_bounds(itemsize, first.wrapping_sub(1), len + 9).is_err());
    }

    #[test]
    fn flags_describe_the_offsets(layout in layout(), address in 0..5_usize, align in 1..5_usize) {
        let consecutive = |layout: &Layout| offsets(layout).into_iter().eq((0..).step_by(2).take(layout.size()));
        assert_eq!(layout.is_c_contiguous(2), consecutive(&layout));
        assert_eq!(layout.is_f_contiguous(2), consecutive(&layout.transposed()));
        let aligned = offsets(&layout).iter().all(|at| (at + address as isize) % align as isize == 0);
        assert_eq!(layout.is_aligned(address, align), aligned);
        for index in indices(layout.shape()) {
            assert_eq!(layout.offset_of(&index), Ok(offset(&layout, &index)));
        }
    }

    #[test]
    fn new_layouts_are_dense((layout, axes) in layout_and_axes()) {
        let permuted = Layout::permuted(layout.shape(), 3, &axes).unwrap();
        let axes: Vec<_> = axes.iter().map(|&axis| axis as isize).collect();
        assert!(permuted.permute(&axes).unwrap().is_c_contiguous(3));
        for order in [Order::C, Order::F, Order::A, Order::K] {
            let mut all = offsets(&layout.like(2, 3, order).unwrap());
            all.sort_unstable();
            assert!(all.into_iter().eq((0..).step_by(3).take(layout.size())));
        }
    }

    #[test]
    fn self_overlap_is_never_missed(layout in prop_oneof![strided(), sparse()], itemsize in 0..9_usize) {
        let all = bytes(0, &layout, itemsize);
        let distinct = all.iter().collect::<HashSet<_>>().len() == all.len();
        assert!(distinct || layout.may_self_overlap(itemsize));
    }

    #[test]
    fn views_of_a_dense_layout_do_not_overlap_themselves(
        steps in vec((0..4, -3..3_isize, -3..3_isize, step(), vec(1..7_usize, 0..4)), 0..8),
    ) {
        let mut layout = Layout::contiguous(&[6, 8, 6, 12], 2, Order::C).unwrap();
        for (kind, a, b, step, wishes) in steps {
            let next = match kind {
                0 => layout.slice_axis(a.unsigned_abs(), Slice::FULL.step_by(step)).ok().map(|view| view.1),
                1 => layout.swap_axes(a, b).ok(),
                2 => layout.diagonal(step / 2, a, b).ok().map(|view| view.1),
                _ => layout.reshape(&factored(layout.size(), &wishes), 2, Order::A).unwrap(),
            };
            layout = next.unwrap_or(layout);
            assert!(!layout.may_self_overlap(2), "{layout}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn overlap_is_exact(
        (a, a_size, a_at) in (prop_oneof![3 => sparse(), 1 => sliced()], 0..5_usize, 0..60_usize),
        (b, b_size, b_at) in (sparse(), 1..3_usize, 0..60_usize),
        max_work in 0..6_usize,
    ) {
        let of_a: HashSet<_> = bytes(a_at as isize, &a, a_size).into_iter().collect();
        let of_b = bytes(b_at as isize, &b, b_size);
        let shared = of_b.iter().any(|byte| of_a.contains(byte));
        let (a, b) = (Region::new(a_at, &a, a_size), Region::new(b_at, &b, b_size));
        assert_eq!((overlaps(a, b, None), overlaps(b, a, None)), (Some(shared), Some(shared)));
        assert_ne!(overlaps(a, b, Some(max_work)), Some(!shared));

        let starts_before_end = of_a.iter().min() <= of_b.iter().max();
        let ends_after_start = of_a.iter().max() >= of_b.iter().min();
        let both = !of_a.is_empty() && !of_b.is_empty();
        assert_eq!(may_overlap(a, b), both && starts_before_end && ends_after_start);
    }
}

#[test]
fn slices_of_a_large_array_take_little_work() {
    let dense = Layout::contiguous(&[1000, 1001, 500], 8, Order::C).unwrap();
    let check = |axis, a: Slice, b: Slice| {
        let (a, b) = (dense.slice_axis(axis, a).unwrap(), dense.slice_axis(axis, b).unwrap());
        overlaps(Region::new(a.0 as usize, &a.1, 8), Region::new(b.0 as usize, &b.1, 8), Some(20))
    };
    for axis in [0, 2] {
        assert_eq!(check(axis, Slice::FULL.step_by(2), Slice::from(1..).step_by(2)), Some(false));
    }
    for axis in 0..3 {
        assert_eq!(check(axis, (..250).into(), (250..).into()), Some(false));
        assert_eq!(check(axis, (..251).into(), (250..).into()), Some(true));
    }
}

#[test]
fn the_search_stops_at_its_work_limit() {
    // Any 19 of these strides sum to less than the target, and any 20 to more.
    let strides: Vec<isize> = (0..30).map(|i| 1_000_000 + i * i).collect();
    let (hard, point) = (Layout::new(&[2; 30], &strides).unwrap(), Layout::scalar());
    let (a, b) = (Region::new(0, &hard, 1), Region::new(19_500_000, &point, 1));
    assert_eq!(overlaps(a, b, Some(1000)), None);
}
