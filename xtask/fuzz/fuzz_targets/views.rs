//! Sequences of view and index operations on one array.
//!
//! After each, the view must lie inside the buffer, have distinct elements if it is writeable, and
//! copy to what its elements read as. The sanitizer checks the rest.

#![no_main]

use std::collections::HashSet;

use strida_dtype::{DType, Result};
use strida_index::{Entry, Mode, Prepared};
use strida_iter::{Items, duplicate};
use strida_layout::{Order, Slice};
use strida_memory::{Operand, OwnedOperand, Transform};

const BYTES: usize = 240;
/// Larger views, which broadcasting makes, are not walked.
const MOST_ELEMENTS: usize = 2000;
const DTYPES: [&str; 9] = ["u1", "?", ">i2", "i4", "c16", "S3", "V0", "(2,3)u1", "(0,)i4"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = (0..BYTES as i16 / 2).collect();
    let mut array = OwnedOperand::from_vec(data, &[4, 5, 6], Order::C).unwrap();
    let (start, mut script) = (array.as_ptr().addr(), Script(bytes.iter()));
    while script.0.len() > 0 {
        let _ = match script.byte() % 4 {
            0 if is_small(array.shape()) => index(&mut array, &mut script),
            _ => transform(&mut array, &mut script),
        };
        check(&array, start);
    }
});

/// Turns the fuzzer's bytes into arguments: small ones mostly, and now and then an extreme.
struct Script<'a>(std::slice::Iter<'a, u8>);

impl Script<'_> {
    fn byte(&mut self) -> usize {
        self.0.next().map_or(0, |&byte| byte.into())
    }

    fn int(&mut self) -> isize {
        const EXTREMES: [isize; 8] =
            [isize::MIN, -isize::MAX, isize::MAX, isize::MAX / 2, 1 << 31, 120, 60, 30];
        let byte = self.byte();
        EXTREMES.get(255 - byte).copied().unwrap_or((byte as isize + 6) % 19 - 6)
    }

    fn ints(&mut self) -> Vec<isize> {
        (0..self.byte() % 5).map(|_| self.int()).collect()
    }

    fn lengths(&mut self) -> Vec<usize> {
        self.ints().iter().map(|len| len.unsigned_abs()).collect()
    }

    fn slice(&mut self) -> Slice {
        let [start, stop] = [(); 2].map(|()| (self.byte() % 2 == 1).then(|| self.int()));
        Slice::new(start, stop, self.int())
    }

    fn dtype(&mut self) -> DType {
        DTYPES[self.byte() % DTYPES.len()].parse().unwrap()
    }

    /// Integers or a mask.
    fn index_array(&mut self) -> Result<OwnedOperand> {
        let shape: Vec<_> = (0..self.byte() % 3).map(|_| self.byte() % 7).collect();
        let is_mask = self.byte() % 3 == 0;
        let values = (0..shape.iter().product()).map(|_: usize| self.int() as i64);
        match is_mask {
            true => OwnedOperand::from_vec(values.map(|n| n > 0).collect(), &shape, Order::C),
            false => OwnedOperand::from_vec(values.collect(), &shape, Order::F),
        }
    }
}

fn transform(array: &mut OwnedOperand, script: &mut Script<'_>) -> Result<()> {
    let mut apply = |transform: Transform<'_>| array.transform_in_place(&transform);
    match script.byte() % 16 {
        0 => apply(Transform::IndexAxis(script.byte() % 5, script.int())),
        1 => apply(Transform::SliceAxis(script.byte() % 5, script.slice())),
        2 => apply(Transform::Transpose),
        3 => apply(Transform::Permute(&script.ints())),
        4 => apply(Transform::MoveAxes(&script.ints(), &script.ints())),
        5 => apply(Transform::ExpandDims(&script.ints())),
        6 => apply(Transform::Squeeze(None)),
        7 => apply(Transform::Flip(&script.lengths())),
        8 => apply(Transform::Diagonal(script.int(), script.int(), script.int())),
        9 => apply(Transform::Broadcast(&script.lengths())),
        10 => apply(Transform::Windows(&script.lengths(), &script.ints())),
        11 => apply(Transform::Reshape(&script.lengths(), Order::C)),
        12 => apply(Transform::Reshape(&script.lengths(), Order::F)),
        13 => apply(Transform::Strided(&script.lengths(), &script.ints())),
        14 => apply(Transform::Reinterpret(&script.dtype())),
        _ => apply(Transform::Part(&script.dtype(), script.int() as usize)),
    }
}

/// Reads by an index, and writes the same values back, which must change nothing.
fn index(array: &mut Operand, script: &mut Script<'_>) -> Result<()> {
    let arrays = [script.index_array()?, script.index_array()?];
    let entry = |_| match script.byte() % 7 {
        0 => Entry::Integer(script.int()),
        1 => Entry::Slice(script.slice()),
        2 => Entry::Ellipsis,
        3 => Entry::NewAxis,
        4 => Entry::Bool(script.byte() % 2 == 1),
        other => Entry::Array(&arrays[other - 5]),
    };
    let entries: Vec<_> = [(); 4].map(entry).into_iter().take(script.byte() % 5).collect();
    let mode = [Mode::Raise, Mode::Wrap, Mode::Clip][script.byte() % 3];
    let _ = strida_index::take(array, &arrays[0], Some(script.int()), mode);
    let _ = strida_index::take(array, &arrays[1], None, mode);

    let prepared = Prepared::new(array.layout(), &entries)?;
    let values = prepared.get(array)?.into_owned()?;
    assert_eq!(values.shape(), &*prepared.shape().unwrap());
    let before = duplicate(array, Order::C).unwrap();
    assert_eq!(prepared.set(array, &values).is_ok(), array.flags().writeable());
    assert_same(array, &before);
    Ok(())
}

fn is_small(shape: &[usize]) -> bool {
    shape.iter().map(|&len| len.max(1)).product::<usize>() <= MOST_ELEMENTS
}

fn assert_same(a: &Operand, b: &Operand) {
    assert!(Items::new(a).map(|item| item.bytes()).eq(Items::new(b).map(|item| item.bytes())));
}

fn check(array: &Operand, start: usize) {
    if array.size() > 0 {
        let offset = array.as_ptr().addr() - start;
        array.layout().check_bounds(array.itemsize(), offset, BYTES).unwrap();
    }
    if array.size() > MOST_ELEMENTS {
        return;
    }
    // An empty view may have lengths whose strides in a copy would overflow.
    match duplicate(array, Order::K) {
        Ok(copy) => assert_same(array, &copy),
        Err(error) => assert_eq!(array.size(), 0, "{error}"),
    }
    if array.flags().writeable() {
        let mut seen = HashSet::new();
        let bytes = |first: usize| first..first + array.itemsize();
        let mut all = Items::new(array).flat_map(|item| bytes(item.as_ptr().addr()));
        assert!(all.all(|address| seen.insert(address)), "{array:?} overlaps itself");
    }
}
