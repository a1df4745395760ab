//! Each view holds the elements that its definition says.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use strida_layout::{Layout, LayoutErrorKind, Order, Slice, SliceItem, broadcast_shapes};

use crate::model::*;

/// Names the odd axes from the end.
fn signed(axes: &[usize], ndim: usize) -> Vec<isize> {
    axes.iter().map(|&axis| axis as isize - (axis % 2 * ndim) as isize).collect()
}

/// Asserts that axis `i` of `view` is axis `axes[i]` of `parent`, whose others have length one.
#[track_caller]
fn assert_axes(parent: &Layout, view: Layout, axes: &[usize]) {
    let shape: Vec<_> = axes.iter().map(|&axis| parent.shape()[axis]).collect();
    assert_view(parent, (0, view), &shape, |index| {
        let mut source = vec![0; parent.ndim()];
        axes.iter().zip(index).for_each(|(&axis, &i)| source[axis] = i);
        source
    });
}

/// The only strides that could give `shape` the elements at `wanted`, if they do.
fn fit(shape: &[usize], wanted: &[isize]) -> Option<Layout> {
    let neighbour = |axis: usize| wanted.get(shape[axis + 1..].iter().product::<usize>());
    let strides: Vec<_> = (0..shape.len()).map(|axis| *neighbour(axis).unwrap_or(&0)).collect();
    Some(Layout::new(shape, &strides).unwrap()).filter(|layout| offsets(layout) == wanted)
}

#[test]
fn slices_pick_what_python_picks() {
    let bounds = || (-6..=6).chain([isize::MIN, isize::MAX]).map(Some).chain([None]);
    for len in 0..5 {
        for step in [isize::MIN, -3, -2, -1, 1, 2, 3, isize::MAX] {
            let walk = |slice: Slice| -> Vec<usize> {
                let (start, count, step) = slice.step_by(step).resolve(len).unwrap();
                (0..count as isize).map(|i| (start as isize + i * step) as usize).collect()
            };
            for (start, stop) in bounds().flat_map(|start| bounds().map(move |stop| (start, stop)))
            {
                let (open, closed) = match (start, stop) {
                    (Some(a), Some(b)) => ((a..b).into(), (a..=b).into()),
                    (None, Some(b)) => ((..b).into(), (..=b).into()),
                    (Some(a), None) => ((a..).into(), (a..).into()),
                    (None, None) => ((..).into(), (..).into()),
                };
                assert_eq!(open, Slice::new(start, stop, 1));
                assert_eq!(walk(open), picked(len, start, stop, step, false));
                assert_eq!(walk(closed), picked(len, start, stop, step, true));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_basic_index_picks_along_each_axis(
        layout in layout(),
        choices in vec((0..4, option::of(-4..4_isize), option::of(-5..6_isize), step()), 5),
        (skip_from, skip_count) in (0..6_usize, 0..3_usize),
        new_axis in any::<bool>(),
    ) {
        let skipped = skip_from..skip_from + skip_count;
        let (mut items, mut picks) = (Vec::new(), Vec::new());
        for (axis, (&len, &(kind, start, stop, step))) in layout.shape().iter().zip(&choices).enumerate() {
            if axis == skip_from && (skipped.end < layout.ndim() || new_axis) {
                items.push(SliceItem::Ellipsis);
            }
            if skipped.contains(&axis) {
                picks.push((true, (0..len).collect()));
            } else if kind == 0 && len > 0 {
                let index = start.unwrap_or(0) % len as isize;
                items.push(SliceItem::Index(index));
                picks.push((false, vec![index.rem_euclid(len as isize) as usize]));
            } else {
                let stop = stop.filter(|_| kind == 1);
                items.push(Slice::new(start, stop, step).into());
                picks.push((true, picked(len, start, stop, step, false)));
            }
        }
        items.extend(new_axis.then_some(SliceItem::NewAxis));
        let kept = picks.iter().filter(|pick| pick.0).map(|pick| pick.1.len());
        let shape: Vec<_> = kept.chain(new_axis.then_some(1)).collect();
        assert_view(&layout, layout.slice(&items).unwrap(), &shape, |index| {
            let mut index = index.iter();
            picks.iter().map(|(kept, at)| at[if *kept { *index.next().unwrap() } else { 0 }]).collect()
        });
    }

    #[test]
    fn one_axis_forms_agree_with_a_basic_index(
        layout in layout(), axis in 0..5_usize, index in -5..5_isize, step in step(),
    ) {
        let slice = Slice::from(index..).step_by(step);
        let full = |last| layout.slice(&[vec![(..).into(); axis], vec![last]].concat()).ok();
        assert_eq!(layout.index_axis(axis, index).ok(), full(SliceItem::Index(index)));
        assert_eq!(layout.slice_axis(axis, slice).ok(), full(slice.into()));
    }

    #[test]
    fn axes_are_reordered((layout, axes) in layout_and_axes(), count in 0..6_usize) {
        let ndim = layout.ndim();
        let mut order: Vec<_> = (0..ndim).rev().collect();
        assert_axes(&layout, layout.transposed(), &order);
        assert_axes(&layout, layout.permute(&signed(&axes, ndim)).unwrap(), &axes);

        let (source, places) = (&axes[..count.min(ndim)], &order[..count.min(ndim)]);
        let moved = layout.move_axes(&signed(source, ndim), &signed(places, ndim)).unwrap();
        let others = (0..ndim).filter(|axis| !source.contains(axis));
        let expected: Vec<_> = others.chain(source.iter().rev().copied()).collect();
        assert_axes(&layout, moved.clone(), &expected);
        assert_eq!(moved.move_axes(&signed(places, ndim), &signed(source, ndim)).unwrap(), layout);

        if let [a, b, ..] = signed(&axes, ndim)[..] {
            order.reverse();
            order.swap(axes[0], axes[1]);
            assert_axes(&layout, layout.swap_axes(a, b).unwrap(), &order);
        }
    }

    #[test]
    fn unit_axes_come_and_go(layout in layout(), a in 0..7_usize, b in 0..7_usize) {
        let long: Vec<_> = (0..layout.ndim()).filter(|&axis| layout.shape()[axis] != 1).collect();
        assert_axes(&layout, layout.squeeze(None).unwrap(), &long);

        let ndim = layout.ndim() + 2;
        let places = [a % ndim, (a + 1 + b % (ndim - 1)) % ndim];
        let wider = layout.insert_axes(&signed(&places, ndim)).unwrap();
        let old: Vec<_> = (0..ndim).filter(|axis| !places.contains(axis)).collect();
        assert_axes(&wider, layout.clone(), &old);
        assert_eq!(wider.squeeze(Some(&signed(&places, ndim))).unwrap(), layout);
    }

    #[test]
    fn flipping_reverses((layout, mut axes) in layout_and_axes(), count in 0..4_usize) {
        axes.truncate(count);
        assert_view(&layout, layout.flip(&axes).unwrap(), layout.shape(), |index| {
            let mut source = index.to_vec();
            axes.iter().for_each(|&axis| source[axis] = layout.shape()[axis] - 1 - index[axis]);
            source
        });
    }

    #[test]
    fn a_diagonal_keeps_two_indices_a_fixed_distance_apart(
        (layout, axes) in layout_and_axes(), k in -4..5_isize,
    ) {
        let [a, b, ..] = axes[..] else {
            assert_eq!(layout.diagonal(k, 0, 1).unwrap_err().kind(), LayoutErrorKind::Shape);
            return Ok(());
        };
        let mut pairs = indices(&[layout.shape()[a], layout.shape()[b]]);
        pairs.retain(|pair| pair[1] as isize - pair[0] as isize == k);
        let others: Vec<_> = (0..layout.ndim()).filter(|axis| ![a, b].contains(axis)).collect();
        let shape: Vec<_> = others.iter().map(|&axis| layout.shape()[axis]).chain([pairs.len()]).collect();
        let named = signed(&axes, layout.ndim());
        assert_view(&layout, layout.diagonal(k, named[0], named[1]).unwrap(), &shape, |index| {
            let (mut source, pair) = (vec![0; layout.ndim()], &pairs[index[others.len()]]);
            others.iter().zip(index).for_each(|(&axis, &i)| source[axis] = i);
            (source[a], source[b]) = (pair[0], pair[1]);
            source
        });
    }

    #[test]
    fn windows_add_their_index_to_their_axis(layout in layout(), wishes in vec((0..5_usize, 0..4_usize), 0..3)) {
        let ndim = layout.ndim();
        let (axes, window): (Vec<_>, Vec<_>) = wishes.into_iter().filter(|wish| wish.0 < ndim).unzip();
        let result = layout.windows(&window, &signed(&axes, ndim));
        let mut shape = [layout.shape(), &window].concat();
        for (&axis, &width) in axes.iter().zip(&window) {
            if width > shape[axis] {
                assert!(result.is_err());
                return Ok(());
            }
            shape[axis] = shape[axis] + 1 - width;
        }
        assert_view(&layout, (0, result.unwrap()), &shape, |index| {
            let mut source = index[..ndim].to_vec();
            axes.iter().zip(&index[ndim..]).for_each(|(&axis, i)| source[axis] += i);
            source
        });
    }

    #[test]
    fn broadcasting_repeats_unit_axes(layout in layout(), lead in vec(length(), 0..2), stretch in length()) {
        let stretched = layout.shape().iter().map(|&len| if len == 1 { stretch } else { len });
        let shape: Vec<_> = lead.iter().copied().chain(stretched).collect();
        assert_eq!(*broadcast_shapes([layout.shape(), &shape, &[]]).unwrap(), shape);
        assert_view(&layout, (0, layout.broadcast_to(&shape).unwrap()), &shape, |index| {
            index[lead.len()..].iter().zip(layout.shape()).map(|(i, len)| i % len).collect()
        });
    }

    #[test]
    fn reshape_gives_a_view_whenever_one_exists(layout in layout(), wishes in vec(1..7_usize, 0..6)) {
        let shape = factored(layout.size(), &wishes);
        let view = layout.reshape(&shape, 2, Order::C).unwrap();
        let elements = |layout: &Layout| (layout.shape().to_vec(), offsets(layout));
        let expected = fit(&shape, &offsets(&layout)).as_ref().map(elements);
        assert_eq!(view.as_ref().map(elements), expected);

        let reversed: Vec<_> = shape.iter().rev().copied().collect();
        let view = layout.transposed().reshape(&reversed, 2, Order::F).unwrap();
        assert_eq!(view.map(|view| elements(&view.transposed())), expected);
    }

    #[test]
    fn another_item_size_covers_the_same_bytes(layout in sliced(), new in 1..7_usize) {
        let last = layout.shape().last().zip(layout.strides().last());
        let fits = last.is_some_and(|(&len, &stride)| (len == 1 || stride == 2) && 2 * len % new == 0);
        let view = layout.with_itemsize(2, new);
        assert_eq!(view.is_ok(), fits || new == 2);
        if let Ok(view) = view {
            assert_eq!(bytes(0, &view, new), bytes(0, &layout, 2));
        }
    }
}
