//! Holds each operation of an instruction-set layer to the portable one.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::f16;
use strida_simd::{Float, Int, Isa, Mask, Portable, Real, Vector};

use super::functions::load;
use super::sample::{edges, sample};

/// Every operation's result on `x` and `y`, as floats or as bits.
fn operations<V: Float>(x: V, y: V) -> (Vec<V>, Vec<V::Bits>, Vec<V::Mask>) {
    let (a, b) = (x.to_bits(), y.to_bits());
    let top = 8 * size_of::<V::Lane>() as u32 - 1;
    let [low, high] = x.widen();
    let (less, same) = (x.lt(y), a.le(b));
    let arithmetic = [x + y, x - y, x * y, x / y, x * 0.1, -x, x.mul_add(y, -(x * y)), x.sqrt()];
    let rounding = [x.round_ties_even(), x.floor(), x.ceil(), x.trunc(), x.abs(), x.copysign(y)];
    let moves = [V::select(less, x, y), V::narrow([low / 3.0, high / 3.0])];
    let logic = [a + b, a - b, a & b, a | b, a ^ b, a + -7, Vector::select(less, a, b)];
    let shifts = [0, 9, top].map(|count| [a << count, a >> count, a.shr_logical(count)]);
    let floats = [x.eq(y), x.ne(y), less, x.le(y), x.gt(y), x.ge(y), x.is_nan()];
    let masks = [a.eq(b), a.lt(b), a.gt(b), same, less & same, less | same, less ^ same, !less];
    (
        [&arithmetic[..], &rounding, &moves].concat(),
        [&logic, shifts.as_flattened()].concat(),
        [&floats[..], &masks].concat(),
    )
}

/// Checks the operations that work within registers.
pub fn operations_are_the_portable_ones<I: Isa, T: Real>(isa: I) {
    let lanes = T::Vector::<I>::LANES;
    for (xs, ys) in [edges::<T>("hypot"), sample("hypot", 3, 256)] {
        for (x, y) in xs.chunks_exact(lanes).zip(ys.chunks_exact(lanes)) {
            let got = operations(load::<I, T>(isa, x), load::<I, T>(isa, y));
            for mask in &got.2 {
                assert_eq!(mask.any(), mask.bitmask() != 0);
                assert_eq!(mask.all(), mask.bitmask() == (1 << lanes) - 1);
            }
            for lane in 0..lanes {
                let one = |values: &[T]| load::<Portable, T>(Portable, &values[lane..=lane]);
                let expected = describe(&operations(one(x), one(y)), 0);
                assert_eq!(describe(&got, lane), expected, "{:?} and {:?}", x[lane], y[lane]);
            }
        }
    }
}

/// One lane of every result. All NaNs print alike.
fn describe<V: Float>(results: &(Vec<V>, Vec<V::Bits>, Vec<V::Mask>), lane: usize) -> String {
    let floats: Vec<_> = results.0.iter().map(|x| x.to_array().as_ref()[lane]).collect();
    let bits: Vec<_> = results.1.iter().map(|x| x.to_array().as_ref()[lane]).collect();
    let masks: Vec<_> = results.2.iter().map(|mask| mask.bitmask() >> lane & 1).collect();
    format!("{floats:?} {bits:?} {masks:?}")
}

/// Room for `COUNT` elements of any type, aligned for streaming.
#[repr(align(64))]
struct Memory([u64; COUNT]);

const COUNT: usize = 64;

impl Memory {
    fn of<T: Pod>(element: impl Fn(f64) -> T) -> Self {
        let mut memory = Self([0; COUNT]);
        for (i, slot) in cast_slice_mut(&mut memory.0).iter_mut().enumerate().take(COUNT) {
            *slot = element((i as f64 - 20.0).powi(3) * 1.37);
        }
        memory
    }

    fn at<T>(&mut self, index: usize) -> *mut T {
        self.0.as_mut_ptr().cast::<T>().wrapping_add(index)
    }
}

/// Sends arrays through every load, store and conversion.
fn convert<I: Isa>(isa: I) -> Vec<u8> {
    let (mut halves, mut singles) = (Memory::of(f16::from_f64), Memory::of(|x| x as f32));
    let (mut doubles, mut integers) = (Memory::of(|x| x), Memory::of(|x| x as i32 * 1001));
    for i in (0..COUNT).step_by(I::F32::LANES) {
        // SAFETY: the lanes from `i` end within `COUNT`; `i` keeps the alignment; a fence follows.
        unsafe {
            let (single, integer) =
                (I::F32::load(isa, singles.at(i)), I::I32::load(isa, integers.at(i)));
            (isa.load_f16(halves.at(i)) + isa.i32_to_f32(integer)).store(singles.at(i));
            isa.store_f16(halves.at(i), single);
            isa.f32_to_i32(single).stream(integers.at(i));
        }
    }
    isa.fence();
    for i in (0..COUNT).step_by(I::F64::LANES) {
        // SAFETY: as above.
        unsafe {
            let double = I::F64::load(isa, doubles.at(i));
            let sum = isa.load_f32(singles.at(i)) + isa.load_i32(integers.at(i));
            isa.store_f32(singles.at(i), double);
            isa.store_i32(integers.at(i), double);
            sum.stream(doubles.at(i));
        }
    }
    isa.fence();
    cast_slice(&[halves.0, singles.0, doubles.0, integers.0]).to_vec()
}

/// Checks the operations that go through memory.
pub fn conversions_are_the_portable_ones(isa: impl Isa) {
    assert_eq!(convert(isa), convert(Portable));
}
