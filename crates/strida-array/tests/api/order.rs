//! Sorting, selecting, searching and sets, against naive models.

use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::{Element, ErrorKind, Result, Side, SortOptions, UniqueOptions};

use crate::order_numpy::exactly;

fn noise(index: usize) -> u64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
}

/// Elements of any bits. Many are the same as another, or differ from it in one byte only.
fn arbitrary(len: usize, dtype: &str) -> Result<Array> {
    let mut array = strida::zeros(len, dtype)?;
    let size = array.itemsize();
    for (index, element) in array.operand_mut().as_bytes_mut()?.chunks_mut(size).enumerate() {
        let seed = if index % 2 == 0 { index } else { index % 11 };
        element.iter_mut().zip(0..).for_each(|(byte, at)| *byte = noise(seed * size + at) as u8);
        element[0] ^= (noise(index) % 3) as u8;
        if index % 13 == 0 {
            element.fill([0, 0xff][index % 2]);
        }
    }
    Ok(array)
}

fn compare(a: &ArrayRef, i: i64, b: &ArrayRef, j: i64) -> Ordering {
    a.item_at(i).unwrap().compare(b.item_at(j).unwrap()).unwrap()
}

fn stable_order(a: &ArrayRef) -> Vec<i64> {
    let mut order: Vec<_> = (0..a.size() as i64).collect();
    order.sort_by(|&i, &j| compare(a, i, a, j));
    order
}

/// The bits of the elements, in an order that depends on nothing else.
fn bag(a: &ArrayRef) -> Vec<Vec<u8>> {
    let mut elements: Vec<_> = exactly(a).2.chunks(a.itemsize()).map(<[u8]>::to_vec).collect();
    elements.sort_unstable();
    elements
}

const DTYPES: [&str; 17] = [
    "?", "i1", "u1", "i2", "f2", "bfloat16", "u4", ">i4", "f4", "int64", "uint64", "f8", ">f8",
    "m8[s]", "c8", "S13", "u1,f8",
];

#[test]
fn every_dtype_sorts_in_the_order_of_its_elements() -> Result<()> {
    for dtype in DTYPES {
        let a = arbitrary(600, dtype)?;
        let order = stable_order(&a);
        assert_eq!(strida::argsort(&a, 0)?.to_vec::<i64>()?, order, "{dtype}");
        let (sorted, stable) = (strida::sort(&a, 0)?, strida::take(&a, &order, 0)?);
        assert!((0..600).all(|at| compare(&sorted, at, &stable, at).is_eq()), "{dtype}");
        assert_eq!(bag(&sorted), bag(&a), "{dtype}");

        let falling = SortOptions::new().descending(true);
        let by_position = strida::take(&a, &strida::argsort_with(&a, 0, &falling)?, 0)?;
        let by_value = strida::sort_with(&a, 0, &falling)?;
        assert!((0..600).all(|at| compare(&by_value, at, &by_position, at).is_eq()), "{dtype}");
    }
    Ok(())
}

#[test]
fn partitions_settle_every_chosen_place() -> Result<()> {
    for dtype in DTYPES {
        let a = arbitrary(900, dtype)?;
        let sorted = strida::sort(&a, 0)?;
        for kth in [&[450_i64][..], &[-1, 0, 301, 300, 300, 700]] {
            let by_position = strida::take(&a, &strida::argpartition(&a, kth, 0)?, 0)?;
            for parted in [strida::partition(&a, kth, 0)?, by_position] {
                assert_eq!(bag(&parted), bag(&a), "{dtype}");
                for k in kth.iter().map(|k| k.rem_euclid(900)) {
                    let fits = |at: i64| {
                        [Ordering::Equal, at.cmp(&k)].contains(&compare(&parted, at, &sorted, k))
                    };
                    assert!((0..900).all(fits), "{dtype} at {k}");
                }
            }
        }
    }
    Ok(())
}

#[test]
fn positions_tell_apart_values_that_differ_only_in_their_last_bits() -> Result<()> {
    let value = |at| [i64::MIN, 0, i64::MAX - 999][at % 3] + (noise(at) % 1000) as i64;
    let a: Array = (0..1200).map(value).collect();
    let sorted = strida::sort(&a, 0)?.to_vec::<i64>()?;
    assert_eq!(strida::argsort(&a, 0)?.to_vec::<i64>()?, stable_order(&a));
    let kth = [5, 390, 410, 1100];
    let parted = strida::take(&a, &strida::argpartition(&a, kth, 0)?, 0)?.to_vec::<i64>()?;
    for k in kth {
        assert_eq!(
            (parted[..=k].iter().max(), parted[k..].iter().min()),
            (Some(&sorted[k]), Some(&sorted[k]))
        );
    }
    Ok(())
}

#[test]
fn long_rows_of_two_bytes_are_counted_in_either_direction() -> Result<()> {
    let a = arbitrary(70_000, "f2")?;
    for descending in [false, true] {
        let sorted = strida::sort_with(&a, 0, &SortOptions::new().descending(descending))?;
        assert_eq!(bag(&sorted), bag(&a));
        let values = sorted.astype("f4")?.to_vec::<f32>()?;
        assert!(values.is_sorted_by(|a, b| b.is_nan() || if descending { a >= b } else { a <= b }));
    }
    Ok(())
}

#[test]
fn lanes_are_sorted_wherever_they_lie_and_nothing_between_them_changes() -> Result<()> {
    let before = arbitrary(6 * 40, "u1,>i4")?.into_reshape([6, 40])?;
    let mut a = before.clone();
    a.field_mut("f1")?.into_slice(s![..;-1, ..;2])?.sort(0)?;
    for column in 0..40 {
        let mut expected = before.field("f1")?.slice(s![.., column])?.to_vec::<i32>()?;
        if column % 2 == 0 {
            expected.sort_by(|a, b| b.cmp(a));
        }
        assert_eq!(a.field("f1")?.slice(s![.., column])?.to_vec::<i32>()?, expected);
    }
    assert_eq!(exactly(&a.field("f0")?), exactly(&before.field("f0")?));
    Ok(())
}

#[test]
fn large_sorts_are_the_same_on_any_number_of_threads() -> Result<()> {
    let mut values: Vec<_> = (0..270_000).map(|at| noise(at) as i64).collect();
    let a = Array::from(values.clone());
    let across = a.reshape([3, -1])?;
    let mut expected = values.clone();
    for column in 0..90_000 {
        let mut lane = [0, 1, 2].map(|row| values[row * 90_000 + column]);
        lane.sort_unstable();
        (0..3).for_each(|row| expected[row * 90_000 + column] = lane[row]);
    }
    values.truncate(60_000);
    values.sort_unstable();
    let long = a.slice(s![..60_000])?;
    for threads in [1, 3] {
        strida::set_num_threads(threads)?;
        assert!(strida::sort(&long, 0)?.as_slice::<i64>()? == values);
        assert!(strida::take(&long, &strida::argsort(&long, 0)?, 0)?.as_slice::<i64>()? == values);
        assert!(strida::sort(&across, 0)?.as_slice::<i64>()? == expected);
    }
    Ok(())
}

#[test]
fn searches_count_the_elements_before_a_value() -> Result<()> {
    for (dtype, count) in DTYPES.into_iter().zip([3, 70].into_iter().cycle()) {
        let (a, values) = (arbitrary(101, dtype)?, arbitrary(count, dtype)?);
        for (side, limit) in [(Side::Left, Ordering::Less), (Side::Right, Ordering::Equal)] {
            let before = |value| {
                (0..101).filter(|&at| compare(&a, at, &values, value) <= limit).count() as i64
            };
            let expected: Vec<_> = (0..count as i64).map(before).collect();
            let direct = strida::searchsorted(strida::sort(&a, 0)?, &values, side)?;
            let through = strida::searchsorted_with(&a, &values, side, stable_order(&a))?;
            assert_eq!([&direct.to_vec::<i64>()?, &through.to_vec()?], [&expected; 2], "{dtype}");
        }
    }
    Ok(())
}

#[test]
fn unique_values_and_counts_do_not_depend_on_asking_for_positions() -> Result<()> {
    for dtype in DTYPES {
        let (a, options) = (arbitrary(200, dtype)?, UniqueOptions::new().counts(true));
        let (plain, full) =
            (strida::unique_with(&a, &options)?, strida::unique_with(&a, &options.index(true))?);
        assert_eq!(exactly(&strida::unique(&a)?), exactly(&plain.values), "{dtype}");
        assert_eq!(exactly(&plain.counts.unwrap()), exactly(&full.counts.unwrap()), "{dtype}");
        assert!(
            (0..full.values.size() as i64)
                .all(|at| compare(&plain.values, at, &full.values, at).is_eq())
        );
    }
    Ok(())
}

#[test]
fn membership_is_exact_by_table_and_by_search() -> Result<()> {
    for scale in [1, 1 << 50] {
        let list = |range: std::ops::Range<usize>| {
            range.map(|at| (noise(at) as i64 % 90) * scale).collect::<Vec<_>>()
        };
        let (a, candidates) = (list(0..200), list(200..240));
        let expected: Vec<_> = a.iter().map(|value| candidates.contains(value)).collect();
        assert_eq!(strida::isin(&a, &candidates)?.to_vec::<bool>()?, expected);
    }
    let unsigned = [1 << 63, (1 << 63) - 1, (1 << 63) - 2, u64::MAX];
    assert_eq!(
        strida::isin(unsigned, [i64::MAX, -1])?.to_vec::<bool>()?,
        [false, true, false, false]
    );
    assert_eq!(strida::isin([1], "1")?.to_vec::<bool>()?, [false]);
    Ok(())
}

#[test]
fn bad_arguments_are_errors_of_numpys_kinds() -> Result<()> {
    let kind = |result: Result<Array>| result.unwrap_err().kind();
    let (a, records) = (array![2, 1], strida::zeros(2, "i4,f8")?);
    let by = |fields: [&str; 2]| SortOptions::new().fields(fields);
    assert_eq!(kind(strida::sort(1, -1)), ErrorKind::Axis);
    assert_eq!(kind(strida::sort(&a, [0, 0])), ErrorKind::DType);
    assert_eq!(kind(strida::sort_with(&a, 0, &by(["f0", "f1"]))), ErrorKind::Value);
    assert_eq!(kind(strida::sort_with(&records, 0, &by(["f0", "f0"]))), ErrorKind::Value);
    assert_eq!(kind(strida::partition(&a, 2, 0)), ErrorKind::Value);
    assert_eq!(kind(strida::argpartition(&a, -3, 0)), ErrorKind::Value);
    assert_eq!(kind(strida::lexsort([&a; 0], 0)), ErrorKind::DType);
    assert_eq!(kind(strida::lexsort([&a, &array![1]], 0)), ErrorKind::Shape);
    assert_eq!(kind(strida::searchsorted(1, 1, Side::Left)), ErrorKind::Value);
    assert_eq!(kind(strida::searchsorted_with(&a, 1, Side::Left, [0, 2])), ErrorKind::Value);
    assert_eq!(kind(strida::searchsorted_with(&a, 1, Side::Left, [0.0, 1.0])), ErrorKind::DType);
    assert_eq!(strida::partition(strida::zeros([0, 3], "f8")?, 5, -1)?.shape(), [0, 3]);
    let mut frozen = a.clone();
    frozen.set_writeable(false)?;
    assert_eq!(frozen.sort(0).unwrap_err().kind(), ErrorKind::ReadOnly);
    Ok(())
}

/// An element that owns a number, and compares as this thread says.
#[derive(Clone, Default)]
struct Fickle(Arc<usize>);

/// Takes the number of comparisons so far, and the true order.
type Judge = fn(usize, Ordering) -> Option<Ordering>;

thread_local! {
    static JUDGE: Cell<(usize, Judge)> = Cell::new((0, |_, order| Some(order)));
}

impl Element for Fickle {
    const NAME: &'static str = "fickle";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", self.0)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        let (calls, judge) = JUDGE.get();
        JUDGE.set((calls + 1, judge));
        judge(calls, self.0.cmp(&other.0))
    }
}

#[test]
fn no_element_is_lost_when_a_comparison_fails_lies_or_panics() -> Result<()> {
    let judges: [(Judge, &str); 4] = [
        (|_, order| Some(order), "sorted"),
        (|calls, _| Some(noise(calls).cmp(&(u64::MAX / 2))), "shuffled"),
        (|calls, order| (calls < 200).then_some(order), "failed"),
        (|calls, order| if calls < 200 { Some(order) } else { panic!("no order") }, "panicked"),
    ];
    let owners: Vec<_> = (0..100).map(|at| Arc::new(at * 37 % 100)).collect();
    for (judge, expected) in judges {
        JUDGE.set((0, judge));
        let mut a: Array = owners.iter().cloned().map(Fickle).collect();
        let outcome = catch_unwind(AssertUnwindSafe(|| a.sort(0)));
        let after: Vec<_> = a.as_slice::<Fickle>()?.iter().map(|element| *element.0).collect();
        let untouched = after.iter().eq(owners.iter().map(|owner| &**owner));
        let seen = match outcome {
            Ok(Ok(())) if after.is_sorted() => "sorted",
            Ok(Ok(())) => "shuffled",
            Ok(Err(_)) if untouched => "failed",
            Err(_) if untouched => "panicked",
            _ => "left half done",
        };
        assert_eq!(seen, expected);
        assert!(owners.iter().all(|owner| Arc::strong_count(owner) == 2), "{expected}");
    }
    Ok(())
}
