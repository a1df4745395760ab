//! Assignments whose value or index lies in the target.

use strida_dtype::{DType, Element, ErrorKind};
use strida_index::{Entry, Mode, Prepared};
use strida_layout::{Layout, Slice};
use strida_memory::{Operand, OperandView, OperandViewMut};

use crate::list;

/// Longer than a block of offsets or a chunk of a mask, so that a write comes before a read.
const LEN: usize = 70_000;

/// Calls `write` with `data` as a target, and the same memory in reverse.
fn aliased<T: Element>(mut data: Vec<T>, write: impl Fn(&mut Operand, &Operand)) -> Vec<T> {
    let (first, size) = (data.as_mut_ptr(), size_of::<T>() as isize);
    let layout = |step| Layout::new(&[data.len()], &[step]).unwrap();
    // SAFETY: both views cover exactly `data`, which is not otherwise used while they live.
    unsafe {
        let last = first.add(data.len() - 1).cast();
        let reversed = OperandView::from_raw_parts(last, layout(-size), DType::of::<T>());
        let dtype = DType::of::<T>();
        write(
            &mut OperandViewMut::from_raw_parts(first.cast(), layout(size), dtype, true),
            &reversed,
        );
    }
    data
}

#[test]
fn a_value_is_read_as_it_was() {
    let counting: Vec<i64> = (0..LEN as i64).collect();
    let (positions, all) = (list(&counting), list(&vec![true; LEN]));
    let expected: Vec<_> = counting.iter().rev().copied().collect();
    for entry in [Entry::Array(&positions), Entry::Array(&all), Entry::Slice(Slice::FULL)] {
        let set = |a: &mut Operand, value: &Operand| strida_index::set(a, &[entry], value).unwrap();
        assert!(aliased(counting.clone(), set) == expected, "{entry:?}");
    }
    let put =
        |a: &mut Operand, v: &Operand| strida_index::put(a, &positions, v, Mode::Raise).unwrap();
    assert!(aliased(counting.clone(), put) == expected);
    for routine in [strida_index::putmask, strida_index::place] {
        assert!(aliased(counting.clone(), |a, v| routine(a, &all, v).unwrap()) == expected);
    }
}

#[test]
fn an_index_array_is_read_as_it_was() {
    let reversed: Vec<i64> = (0..LEN as i64).rev().collect();
    let set = |a: &mut Operand, index: &Operand| {
        strida_index::set(a, &[Entry::Array(index)], &list(&vec![7_i64; LEN])).unwrap();
    };
    assert!(aliased(reversed, set) == vec![7; LEN]);
}

#[test]
fn a_mask_is_read_as_it_was() {
    let mut bytes = vec![1_u8; LEN + 1];
    let (first, layout) = (bytes.as_mut_ptr(), Layout::new(&[LEN], &[1]).unwrap());
    // SAFETY: both views lie inside `bytes`, which is not otherwise used while they live.
    let (mask, mut target) = unsafe {
        let mask = OperandView::from_raw_parts(first, layout.clone(), DType::of::<bool>());
        (mask, OperandViewMut::from_raw_parts(first.add(1), layout, DType::of::<u8>(), true))
    };
    strida_index::set(&mut target, &[Entry::Array(&mask)], &list(&[0_u8])).unwrap();
    assert!(bytes[1..] == vec![0; LEN]);
}

#[test]
fn an_index_that_changes_during_a_walk_stays_in_bounds() {
    let (array, mut indices) = (list(&[0_u8; 4]), vec![3_i64; LEN]);
    let (first, layout) = (indices.as_mut_ptr(), Layout::new(&[LEN], &[8]).unwrap());
    // SAFETY: the view covers `indices`, and lends no reference to them.
    let index = unsafe { OperandView::from_raw_parts(first.cast(), layout, DType::of::<i64>()) };
    let prepared = Prepared::new(array.layout(), &[Entry::Array(&index)]).unwrap();
    let outcome = prepared.walk(&array).unwrap().for_each_block(&mut |_, offsets| {
        assert!(offsets.iter().all(|&offset| offset == 3));
        // SAFETY: that is the last of the indices.
        unsafe { first.add(LEN - 1).write(4) };
        Ok(())
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Index);
}

#[test]
fn a_prepared_index_refuses_another_layout() {
    let (long, mut short) = (list(&[0_u8; 4]), list(&[0_u8; 2]));
    let prepared = Prepared::new(long.layout(), &[Entry::Integer(3)]).unwrap();
    assert_eq!(prepared.get(&short).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(prepared.set(&mut short, &long).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(prepared.walk(&short).unwrap_err().kind(), ErrorKind::Shape);
}
