//! The model, which lists the offset of every element, and strategies for random input.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use strida_layout::{Layout, Order, Slice};

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Every index of `shape`, in C order.
pub fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |heads, &len| {
        heads.iter().flat_map(|head| (0..len).map(move |i| [&head[..], &[i]].concat())).collect()
    })
}

pub fn offset(layout: &Layout, index: &[usize]) -> isize {
    assert_eq!(index.len(), layout.ndim());
    assert!(index.iter().zip(layout.shape()).all(|(i, len)| i < len));
    index.iter().zip(layout.strides()).map(|(&i, stride)| i as isize * stride).sum()
}

pub fn offsets(layout: &Layout) -> Vec<isize> {
    indices(layout.shape()).iter().map(|index| offset(layout, index)).collect()
}

/// Every byte of every element, with repeats.
pub fn bytes(address: isize, layout: &Layout, itemsize: usize) -> Vec<isize> {
    offsets(layout).iter().flat_map(|at| address + at..address + at + itemsize as isize).collect()
}

/// Asserts that `view` has `shape`, and that its element at each index is `parent[source(index)]`.
#[track_caller]
pub fn assert_view(
    parent: &Layout,
    (first, view): (isize, Layout),
    shape: &[usize],
    source: impl Fn(&[usize]) -> Vec<usize>,
) {
    assert_eq!(view.shape(), shape);
    assert!(first == 0 || !view.is_empty());
    for index in indices(shape) {
        assert_eq!(first + offset(&view, &index), offset(parent, &source(&index)), "at {index:?}");
    }
}

/// The positions that a slice picks, found by testing each one against the bounds.
pub fn picked(
    len: usize,
    start: Option<isize>,
    stop: Option<isize>,
    step: isize,
    inclusive: bool,
) -> Vec<usize> {
    let place = |bound: isize| if bound < 0 { bound + len as isize } else { bound };
    let in_order = |a: isize, b: isize| if step > 0 { a <= b } else { a >= b };
    let mut all: Vec<isize> = (0..len as isize).collect();
    if step < 0 {
        all.reverse();
    }
    all.retain(|&i| start.map(place).is_none_or(|start| in_order(start, i)));
    all.retain(|&i| {
        stop.map(place).is_none_or(|stop| in_order(i, stop) && (inclusive || i != stop))
    });
    all.into_iter().step_by(step.unsigned_abs()).map(|i| i as usize).collect()
}

pub fn length() -> impl Strategy<Value = usize> {
    prop_oneof![1 => Just(0), 20 => 1..5_usize]
}

pub fn step() -> impl Strategy<Value = isize> {
    prop_oneof![1..4_isize, -3..0_isize]
}

/// Arbitrary strides, on both sides of the number of axes that is stored inline.
pub fn strided() -> impl Strategy<Value = Layout> {
    vec((length(), -40..40_isize), 0..6).prop_map(|axes| {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        Layout::new(&shape, &strides).unwrap()
    })
}

/// A dense layout of two-byte items, with some axes stepped and then all of them shuffled.
pub fn sliced() -> impl Strategy<Value = Layout> {
    let axis =
        (1..5_usize, prop_oneof![3 => Just(1), 1 => step()], prop_oneof![4 => Just(0), 1 => -2..3]);
    vec(axis, 0..6).prop_map(|axes| {
        let shape: Vec<_> = axes.iter().map(|axis| axis.0).collect();
        let steps: Vec<_> = axes.iter().map(|axis| Slice::FULL.step_by(axis.1).into()).collect();
        let mut order: Vec<_> = (0..axes.len() as isize).collect();
        order.sort_by_key(|&axis| axes[axis as usize].2);
        let dense = Layout::contiguous(&shape, 2, Order::C).unwrap();
        dense.slice(&steps).unwrap().1.permute(&order).unwrap()
    })
}

pub fn layout() -> impl Strategy<Value = Layout> {
    prop_oneof![strided(), sliced()]
}

/// A layout, with its axes in a random order.
pub fn layout_and_axes() -> impl Strategy<Value = (Layout, Vec<usize>)> {
    layout().prop_flat_map(|layout| {
        let axes: Vec<_> = (0..layout.ndim()).collect();
        (Just(layout), Just(axes).prop_shuffle())
    })
}

/// A shape with `size` elements: a length for each of `wishes` that divides it, and the rest.
pub fn factored(mut size: usize, wishes: &[usize]) -> Vec<usize> {
    let mut shape = Vec::new();
    for &len in wishes {
        if size.is_multiple_of(len) {
            shape.push(len);
            size /= len;
        }
    }
    shape.push(size);
    shape
}
