//! Random arrays in awkward layouts, and the naive model that they are held against.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use strida::Element;
use strida::prelude::*;
use strida::raw::Layout;

/// A seeded run of `cases` cases.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Every index of `shape`, in C order.
pub fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |prefixes, &len| {
        prefixes
            .iter()
            .flat_map(|prefix| (0..len).map(move |i| [&prefix[..], &[i]].concat()))
            .collect()
    })
}

/// The place in C order, within `shape`, of what a broadcast `index` reads.
pub fn position(index: &[usize], shape: &[usize]) -> usize {
    let own = &index[index.len() - shape.len()..];
    own.iter().zip(shape).fold(0, |flat, (&i, &len)| flat * len + i % len)
}

/// How an array lies in memory.
#[derive(Clone, Debug, Default)]
pub struct Arrangement {
    /// For each axis: its rank in memory, and its step in elements.
    axes: [(u8, i8); 5],
    pub swapped: bool,
    pub misaligned: bool,
}

pub fn arrangements() -> impl Strategy<Value = Arrangement> {
    let step = prop::sample::select(&[1_i8, 1, 1, 1, -1, 2, -3][..]);
    let rare = || prop::bool::weighted(0.2);
    let awkward = (prop::array::uniform5((0..3_u8, step)), rare(), rare())
        .prop_map(|(axes, swapped, misaligned)| Arrangement { axes, swapped, misaligned });
    prop_oneof![1 => Just(Arrangement::default()), 3 => awkward]
}

/// Memory with an array in it.
pub struct Arranged {
    words: Vec<u128>,
    layout: Layout,
    offset: usize,
    dtype: DType,
}

impl Arrangement {
    /// Lays out `values`, given in C order, byte by byte and without the engine's help.
    pub fn arrange<T: Element + bytemuck::Pod>(&self, shape: &[usize], values: &[T]) -> Arranged {
        let size = size_of::<T>();
        let mut order: Vec<usize> = (0..shape.len()).rev().collect();
        order.sort_by_key(|&axis| self.axes[axis].0);
        let (mut strides, mut span, mut offset) =
            (vec![0; shape.len()], size, usize::from(self.misaligned));
        for axis in order {
            let step = if self.axes[axis].1 == 0 { 1 } else { isize::from(self.axes[axis].1) };
            strides[axis] = step * span as isize;
            span *= step.unsigned_abs();
            offset += if step < 0 { span * shape[axis].saturating_sub(1) } else { 0 };
            span *= shape[axis].max(1);
        }
        let mut words = vec![0_u128; span / 16 + 2];
        for (index, value) in indices(shape).iter().zip(values) {
            let at = offset as isize
                + index.iter().zip(&strides).map(|(&i, s)| i as isize * s).sum::<isize>();
            let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut words)[at as usize..][..size];
            bytes.copy_from_slice(bytemuck::bytes_of(value));
            if self.swapped {
                bytes.reverse();
            }
        }
        let dtype = if self.swapped { DType::of::<T>().swapped() } else { DType::of::<T>() };
        Arranged { words, layout: Layout::new(shape, &strides).unwrap(), offset, dtype }
    }
}

impl Arranged {
    pub fn view(&self) -> View<'_> {
        let bytes = bytemuck::cast_slice(&self.words);
        View::from_bytes_with(bytes, &self.dtype, self.layout.clone(), self.offset).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        let bytes = bytemuck::cast_slice_mut(&mut self.words);
        ViewMut::from_bytes_with(bytes, &self.dtype, self.layout.clone(), self.offset).unwrap()
    }
}

/// Shapes of up to four axes: mostly small, but some with an axis long enough to be packed, tiled
/// or cut into blocks.
pub fn shapes() -> impl Strategy<Value = Vec<usize>> {
    let len = prop_oneof![1 => Just(0_usize), 4 => Just(1), 20 => 2..6_usize, 8 => 15..80_usize, 1 => 500..700_usize];
    prop::collection::vec(len, 0..5).prop_filter("small enough", |shape| {
        shape.iter().map(|&len| len.max(1)).product::<usize>() < 6000
    })
}

/// A shape that broadcasts to `shape`: `choice` drops leading axes and sets others to 1.
pub fn narrowed(shape: &[usize], choice: u8) -> Vec<usize> {
    let lens =
        shape.iter().enumerate().map(|(axis, &len)| if choice >> axis & 1 == 1 { 1 } else { len });
    lens.skip(usize::from(choice >> 4 & 1)).collect()
}

/// Reproducible values from -500 to 499.
pub fn numbers(shape: &[usize], seed: u64) -> Vec<i32> {
    let scramble = |i: u64| {
        (i + 1 + (seed << 32))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    (0..shape.iter().product::<usize>() as u64)
        .map(|i| ((scramble(i) >> 40) % 1000) as i32 - 500)
        .collect()
}

/// Runs `work` with this thread's buffer size set.
pub fn with_buffer_size<R>(elements: usize, work: impl FnOnce() -> R) -> R {
    let old = strida::set_buffer_size(elements).unwrap();
    let result = work();
    strida::set_buffer_size(old).unwrap();
    result
}
