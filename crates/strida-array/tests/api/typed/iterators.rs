use strida::Result;
use strida::prelude::*;

use super::layouts;

const SHAPES: [[usize; 3]; 7] =
    [[2, 3, 4], [1, 5, 1], [3, 1, 2], [4, 2, 1], [0, 2, 3], [2, 3, 0], [1, 1, 1]];

fn each_array(check: impl Fn(TypedArray<i32, 3>) -> Result<()>) -> Result<()> {
    SHAPES
        .into_iter()
        .flat_map(|shape| layouts(shape, 0))
        .try_for_each(|array| check(array.into_typed()?))
}

/// Takes the items in every way that an iterator offers, and compares each with `wanted`.
fn assert_yields<I, T: PartialEq<U> + std::fmt::Debug, U: std::fmt::Debug>(items: I, wanted: &[U])
where
    I: DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone,
{
    let push = |mut all: Vec<T>, item| {
        all.push(item);
        all
    };
    for skipped in 0..=wanted.len().min(5) {
        let mut rest = items.clone();
        let front: Vec<_> = (0..skipped).map(|_| rest.next().unwrap()).collect();
        assert_eq!(rest.len(), wanted.len() - skipped);
        assert_eq!(rest.clone().fold(front, push), wanted);
        assert!(
            rest.skip(1)
                .step_by(2)
                .zip(wanted.iter().skip(skipped + 1).step_by(2))
                .all(|(a, b)| a == *b)
        );
    }
    let (mut both, mut others) = (items, wanted.iter());
    while let Some(first) = others.next() {
        assert_eq!(both.next().unwrap(), *first);
        assert_eq!(Vec::from_iter(both.next_back()).len(), others.len().min(1));
        others.next_back();
        assert!(both.clone().rev().zip(others.clone().rev()).all(|(a, b)| a == *b));
    }
    assert!(both.next().is_none() && both.next_back().is_none());
}

#[test]
fn elements_come_in_c_order_with_their_indices() -> Result<()> {
    each_array(|mut a| {
        let ([_, rows, columns], values) = (a.shape(), Vec::from_iter(0..a.size() as i32));
        assert_yields(a.iter(), &Vec::from_iter(&values));
        let index = |at: usize| [at / (rows * columns), at / columns % rows, at % columns];
        assert_yields(
            a.indexed_iter(),
            &Vec::from_iter(values.iter().map(|n| (index(*n as usize), n))),
        );
        a.indexed_iter_mut().for_each(|([i, j, k], n)| *n -= ((i * rows + j) * columns + k) as i32);
        (&mut a).into_iter().zip(0..).for_each(|(n, at)| *n += 2 * at);
        assert!(a.untyped().iter::<i32>()?.eq(values.iter().map(|n| 2 * n)));
        Ok(())
    })
}

#[test]
fn lanes_and_sub_arrays_are_the_untyped_ones() -> Result<()> {
    each_array(|a| {
        for axis in -1..3 {
            assert_yields(a.lanes(axis), &Vec::from_iter(a.untyped().lanes(axis)?));
            assert_yields(a.axis_iter(axis), &Vec::from_iter(a.untyped().axis_iter(axis)?));
        }
        assert!(a.rows().eq(a.lanes(2)) && a.columns().eq(a.lanes(0)));
        Ok(())
    })
}

#[test]
fn chunks_and_windows_are_slices() -> Result<()> {
    each_array(|a| {
        let shape = a.shape();
        for (axis, len) in [(0, 1), (1, 2), (2, 3), (2, 2), (1, usize::MAX)] {
            let slice =
                |at: usize| a.untyped().slice_axis(axis, at..at.saturating_add(len)).unwrap();
            assert_yields(
                a.chunks(axis, len),
                &Vec::from_iter((0..shape[axis]).step_by(len).map(slice)),
            );
        }
        for size in [[1, 1, 1], [1, 2, 2], [2, 1, 1], [9, 1, 1]] {
            let boxes = |steps: [usize; 3]| {
                let starts = |axis: usize| {
                    (0..(shape[axis] + 1).saturating_sub(size[axis])).step_by(steps[axis])
                };
                let corners = starts(0)
                    .flat_map(|i| starts(1).flat_map(move |j| starts(2).map(move |k| (i, j, k))));
                let slice = |(i, j, k)| {
                    a.slice(s![i..i + size[0], j..j + size[1], k..k + size[2]]).unwrap()
                };
                corners.map(slice).collect::<Vec<_>>()
            };
            assert_yields(a.windows(size), &boxes([1; 3]));
            assert_yields(a.chunks_exact(size), &boxes(size));
        }
        Ok(())
    })
}

#[test]
fn mutable_parts_cover_each_element_once() -> Result<()> {
    each_array(|mut a| {
        let before = a.clone();
        a.rows_mut().for_each(|mut part| part += 1);
        a.columns_mut().for_each(|mut part| part += 1);
        a.axis_iter_mut(1).for_each(|mut part| part += 1);
        a.chunks_mut(2, 3).for_each(|mut part| part += 1);
        a.chunks_exact_mut([1, 1, 1]).for_each(|mut part| part[[0, 0, 0]] += 1);
        let half = a.shape()[1] / 2;
        let (mut left, mut right) = a.split_at_mut(1, half);
        left += 1;
        right += 1;
        assert_eq!(a, before + 6);
        Ok(())
    })
}

#[cfg(feature = "threads")]
#[test]
fn rayons_threads_share_the_items() -> Result<()> {
    use rayon::prelude::*;

    for array in layouts([5, 7, 9], 0) {
        let mut a = array.into_typed::<i32, 3>()?;
        assert_eq!(a.par_iter().with_max_len(4).copied().collect::<Vec<_>>(), a.to_vec());
        let indexed: Vec<_> = a.indexed_iter().into_par_iter().with_max_len(4).rev().collect();
        assert!(indexed.into_iter().eq(a.indexed_iter().rev()));
        a.par_iter_mut().for_each(|n| *n *= 2);
        a.chunks_mut(1, 2).into_par_iter().for_each(|mut chunk| chunk += 1);
        assert!(a.iter().copied().eq((0..315).map(|n| 2 * n + 1)));
    }
    Ok(())
}
