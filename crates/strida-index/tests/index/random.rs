//! Random indices, read, assigned and walked on random layouts, against the model.

use std::collections::HashMap;

use strida_dtype::{DType, ErrorKind};
use strida_index::{Entry, Path, Prepared};
use strida_layout::{Layout, Slice};
use strida_memory::{Operand, OperandView, OperandViewMut};

use crate::model::{Part, broadcast_position, coordinates, select};

const DTYPES: [&str; 12] =
    ["u1", "<i2", ">i2", "V3", ">f4", "V5", "<i8", ">i8", "V12", "V16", "V33", "V70"];
const INDEX_DTYPES: [&str; 14] = [
    "i1", "u1", "<i2", ">i2", "<u2", ">u2", "<i4", ">i4", "<u4", ">u4", "<i8", ">i8", "<u8", ">u8",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// An index that is now and then out of bounds.
    fn index(&mut self, len: usize, signed: bool) -> i64 {
        let index = if self.below(400) == 0 { len } else { self.below(len) } as i64;
        if signed && self.below(3) == 0 { -1 - index } else { index }
    }
}

/// Random bytes, and an array in them that may be permuted, strided, reversed and unaligned.
#[derive(Clone)]
struct Stored {
    bytes: Vec<u8>,
    dtype: DType,
    layout: Layout,
    first: usize,
}

impl Stored {
    fn new(random: &mut Random, shape: &[usize], dtype: DType) -> Self {
        let (mut axes, tidy) = ((0..shape.len()).collect::<Vec<_>>(), random.below(2) == 0);
        let (mut strides, mut span) = (vec![0; shape.len()], dtype.itemsize() as isize);
        while !axes.is_empty() {
            let axis = axes.remove(if tidy { axes.len() - 1 } else { random.below(axes.len()) });
            strides[axis] = span * if tidy { 1 } else { random.pick(&[1, 1, -1, 2, -2]) };
            span = strides[axis].abs() * shape[axis].max(1) as isize;
        }
        let layout = Layout::new(shape, &strides).unwrap();
        let first = layout.extent(dtype.itemsize()).start.unsigned_abs() + random.below(2);
        let seed = random.below(251);
        let bytes = (0..=span as usize).map(|i| ((seed + i * 7) % 251) as u8).collect();
        Self { bytes, dtype, layout, first }
    }

    fn of_integers(random: &mut Random, shape: &[usize], dtype: &str, values: &[i64]) -> Self {
        let mut stored = Self::new(random, shape, dtype.parse().unwrap());
        for (at, value) in coordinates(shape).iter().zip(values) {
            let element = stored.element(at);
            element.copy_from_slice(&value.to_le_bytes()[..element.len()]);
            if dtype.starts_with('>') {
                element.reverse();
            }
        }
        stored
    }

    fn element(&mut self, at: &[usize]) -> &mut [u8] {
        let start = self.first.strict_add_signed(self.layout.offset_of(at).unwrap());
        &mut self.bytes[start..][..self.dtype.itemsize()]
    }

    fn view(&self) -> OperandView<'_> {
        let (dtype, layout) = (self.dtype.clone(), self.layout.clone());
        OperandView::from_bytes(&self.bytes, dtype, layout, self.first).unwrap()
    }

    fn view_mut(&mut self) -> OperandViewMut<'_> {
        let (dtype, layout) = (self.dtype.clone(), self.layout.clone());
        OperandViewMut::from_bytes(&mut self.bytes, dtype, layout, self.first).unwrap()
    }
}

fn random_parts(random: &mut Random, shape: &[usize]) -> Vec<Part> {
    let outers: [&[usize]; 7] = [&[1], &[2], &[3], &[14], &[2, 3], &[3, 2, 2], &[0]];
    let long: [&[usize]; 3] = [&[600], &[180, 3], &[2, 520]];
    let small = shape.iter().product::<usize>() < 8;
    let outer =
        if small && random.below(15) == 0 { random.pick(&long) } else { random.pick(&outers) };
    let (mut parts, mut axis, mut ellipsis) = (Vec::new(), 0, false);
    while random.below(10) < if axis < shape.len() { 9 } else { 1 } {
        let len = shape.get(axis).copied().unwrap_or(1);
        let part = match random.below(13) {
            0 | 1 => Part::Integer(random.index(len, true) as isize),
            2..5 => {
                let bounds = [None, None, None, None, Some(1), Some(-1), Some(3)];
                let step = random.pick(&[1, 1, -1, 2]);
                Part::Slice(Slice::new(random.pick(&bounds), random.pick(&bounds), step))
            }
            5 if !ellipsis => {
                (ellipsis, axis) = (true, axis + random.below(shape.len().saturating_sub(axis)));
                Part::Ellipsis
            }
            5 | 6 => Part::NewAxis,
            7 | 8 => {
                let mut own = shape[axis.min(shape.len())..].to_vec();
                own.truncate(random.below(4));
                let truths = coordinates(&own).iter().map(|_| random.below(3) > 0).collect();
                Part::Mask(own, truths)
            }
            _ => {
                let own = outer[random.below(outer.len() + 1) * random.below(2)..].iter();
                let own: Vec<_> = own.map(|&len| random.pick(&[len, len, len, 1])).collect();
                let signed = random.below(2) == 0;
                let indices = coordinates(&own).iter().map(|_| random.index(len, signed)).collect();
                Part::Array(own, indices)
            }
        };
        axis += part.axes();
        parts.push(part);
    }
    parts
}

fn store(random: &mut Random, part: &Part) -> Option<Stored> {
    match part {
        Part::Array(shape, indices) => {
            let signed = indices.iter().any(|&index| index < 0);
            let fitting = INDEX_DTYPES.into_iter().filter(|dtype| !signed || dtype.contains('i'));
            // Two arrays of the usual dtypes have a loop of their own.
            let other = random.pick(&fitting.collect::<Vec<_>>());
            let dtype = random.pick(&[other, other, "<i8", "<i4"]);
            Some(Stored::of_integers(random, shape, dtype, indices))
        }
        Part::Mask(shape, truths) => {
            let bytes: Vec<_> = truths.iter().map(|&is| i64::from(is) << random.below(8)).collect();
            Some(Stored::of_integers(random, shape, "b1", &bytes))
        }
        _ => None,
    }
}

fn entry<'a>(part: &Part, array: Option<&'a Operand>) -> Entry<'a> {
    match *part {
        Part::Integer(index) => Entry::Integer(index),
        Part::Slice(slice) => Entry::Slice(slice),
        Part::Ellipsis => Entry::Ellipsis,
        Part::NewAxis => Entry::NewAxis,
        _ => Entry::Array(array.unwrap()),
    }
}

/// The offset of each element that a walk leads to, in the C order of the result.
fn walked(prepared: &Prepared<'_>, array: &Operand) -> Vec<isize> {
    let (walk, mut starts) = (prepared.walk(array).unwrap(), Vec::new());
    let mut collect = |start, offsets: &[isize]| {
        assert_eq!(start, starts.len());
        starts.extend_from_slice(offsets);
        Ok(())
    };
    walk.for_each_block(&mut collect).unwrap();
    let offset = |mut at: Vec<usize>| {
        let outer: Vec<_> = at.drain(walk.outer_axes()).collect();
        let start = starts[broadcast_position(&walk.shape()[walk.outer_axes()], &outer)];
        start + walk.sub_array().offset_of(&at).unwrap()
    };
    coordinates(walk.shape()).into_iter().map(offset).collect()
}

/// A value that broadcasts to `shape`, in either byte order.
fn random_value(random: &mut Random, shape: &[usize], dtype: &DType, path: Path) -> Stored {
    let own = shape[random.below(shape.len() + 1) * random.below(2)..].iter();
    let mut own: Vec<_> = own.map(|&len| random.pick(&[len, len, len, 1])).collect();
    if !matches!(path, Path::Scalar | Path::Mask) && random.below(8) == 0 {
        own.insert(0, 1);
    }
    let dtype = random.pick(&[dtype.clone(), dtype.swapped()]);
    Stored::new(random, &own, dtype)
}

/// Checks one index, and returns its path if it was good and selected something.
fn check(random: &mut Random, mut array: Stored, parts: &[Part]) -> Option<Path> {
    let stored: Vec<_> = parts.iter().map(|part| store(random, part)).collect();
    let views: Vec<_> = stored.iter().map(|stored| stored.as_ref().map(Stored::view)).collect();
    let index: Vec<_> = parts.iter().zip(&views).map(|(p, v)| entry(p, v.as_deref())).collect();
    let case = format!("{} of {}, {parts:?}", array.layout, array.dtype);
    let mut expected = array.clone();

    let Some((shape, sources)) = select(array.layout.shape(), parts) else {
        let value = Stored::new(random, &[], array.dtype.clone());
        let read = strida_index::get(&array.view(), &index).map(drop);
        let written = strida_index::set(&mut array.view_mut(), &index, &value.view());
        assert_eq!(
            [read, written].map(|r| r.map_err(|e| e.kind())),
            [Err(ErrorKind::Index); 2],
            "{case}"
        );
        assert_eq!(array.bytes, expected.bytes, "{case}");
        return None;
    };

    let prepared = Prepared::new(&array.layout, &index).expect(&case);
    let picked = prepared.get(&array.view()).expect(&case).into_owned().unwrap();
    assert_eq!((picked.shape(), &*prepared.shape().unwrap()), (&shape[..], &shape[..]), "{case}");
    assert_eq!(picked.dtype(), &array.dtype);
    let places = coordinates(&shape);
    for (at, source) in places.iter().zip(&sources) {
        assert_eq!(picked.item(at).unwrap().bytes().unwrap(), array.element(source), "{case}");
    }
    let offsets: Vec<_> = sources.iter().map(|at| array.layout.offset_of(at).unwrap()).collect();
    assert_eq!(walked(&prepared, &array.view()), offsets, "{case}");

    let mut value = random_value(random, &shape, &array.dtype, prepared.path());
    let own = value.layout.shape().to_vec();
    let value_places = coordinates(&own);
    for (at, source) in places.iter().zip(&sources) {
        let element = expected.element(source);
        element.copy_from_slice(value.element(&value_places[broadcast_position(&own, at)]));
        if value.dtype != array.dtype {
            element.reverse();
        }
    }
    prepared.set(&mut array.view_mut(), &value.view()).expect(&case);
    assert!(array.bytes == expected.bytes, "{case} = {}", value.layout);
    (!sources.is_empty()).then(|| prepared.path())
}

#[test]
fn every_path_agrees_with_the_model() {
    let (mut random, mut taken) = (Random(2025), HashMap::new());
    for _ in 0..6000 {
        let shape = loop {
            let ndim = random.pick(&[0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5]);
            let len = |_| if random.below(30) == 0 { 0 } else { random.pick(&[1, 2, 2, 3, 4, 13]) };
            let shape: Vec<usize> = (0..ndim).map(len).collect();
            if shape.iter().map(|&len| len.max(1)).product::<usize>() <= 110 {
                break shape;
            }
        };
        let dtype = random.pick(&DTYPES).parse().unwrap();
        let array = Stored::new(&mut random, &shape, dtype);
        let parts = random_parts(&mut random, &shape);
        *taken.entry(check(&mut random, array, &parts)).or_insert(0) += 1;
    }
    use Path::*;
    for path in [Scalar, View, Mask, OneArray, Arrays, Subarrays] {
        assert!(taken[&Some(path)] >= 100, "{path:?} was seldom taken: {taken:?}");
    }
}
