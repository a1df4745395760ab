//! The register without a lane type, straight from the definitions of its operations.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, cast};
use strida_kernel::Block;
use strida_simd::backend::{Integer, Kernel, Packed, Shuffles};
use strida_simd::{Float, Mask};

use crate::vectors::Wide;

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Bytes([u8; 64]);

/// A lane's size in bytes, and whether it has a sign.
type Lane = (usize, bool);

const fn lane<T: Integer>() -> Lane {
    (T::SIZE, T::SIGNED)
}

impl Bytes {
    #[inline(never)]
    fn get(&self, (size, signed): Lane, at: usize) -> i128 {
        let (mut value, mut byte) = (0_i128, (at + 1) * size);
        if signed && self.0[byte - 1] > 127 {
            value = -1;
        }
        while byte > at * size {
            byte -= 1;
            value = value << 8 | self.0[byte] as i128;
        }
        value
    }

    /// The register whose lanes of `size` bytes are the low bits of what `value` gives.
    #[inline(never)]
    fn build(size: usize, value: &dyn Fn(usize) -> i128) -> Self {
        let (mut bytes, mut byte, mut bits) = ([0; 64], 0, 0);
        while byte < 64 {
            bits = if byte % size == 0 { value(byte / size) } else { bits >> 8 };
            bytes[byte] = bits as u8;
            byte += 1;
        }
        Self(bytes)
    }

    #[inline(never)]
    fn combine(self, other: Self, lane: Lane, operation: fn(i128, i128) -> i128) -> Self {
        Self::build(lane.0, &|at| operation(self.get(lane, at), other.get(lane, at)))
    }

    /// The bits past the last lane mean nothing, so they are made as misleading as they can be.
    #[inline(never)]
    fn compare(self, other: Self, lane: Lane, test: fn(i128, i128) -> bool) -> u64 {
        let set = |at: usize| u64::from(test(self.get(lane, at), other.get(lane, at))) << at;
        (0..64 / lane.0).map(set).sum::<u64>() | !first(64 / lane.0) & 0x5555_5555_5555_5555
    }

    /// The register whose lane `i`, of `size` bytes, is lane `source(i)` of `self` and then `next`.
    #[inline(never)]
    fn pick(self, next: Self, size: usize, source: &dyn Fn(usize) -> usize) -> Self {
        let both: [u8; 128] = cast([self.0, next.0]);
        let mut bytes = [0; 64];
        for at in 0..64 / size {
            bytes[at * size..][..size].copy_from_slice(&both[source(at) * size..][..size]);
        }
        Self(bytes)
    }
}

/// The mask of the first `count` lanes, at least one.
fn first(count: usize) -> u64 {
    !0 >> (64 - count)
}

fn set_bits(bits: u64) -> impl DoubleEndedIterator<Item = usize> {
    (0..64).filter(move |at| bits >> at & 1 == 1)
}

macro_rules! operators {
    ($($trait:ident::$method:ident),+) => {$(
        impl $trait for Bytes {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let (a, b): ([u128; 4], [u128; 4]) = (cast(self.0), cast(other.0));
                Self(cast::<[u128; 4], _>(from_fn(|at| a[at].$method(b[at]))))
            }
        }
    )+};
}

operators!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Not for Bytes {
    type Output = Self;

    fn not(self) -> Self {
        self ^ Self([!0; 64])
    }
}

macro_rules! lanewise {
    ($how:ident -> $output:ty: $($method:ident => $operation:expr,)+) => {$(
        fn $method<T: Integer>(self, other: Self) -> $output {
            self.$how(other, lane::<T>(), $operation)
        }
    )+};
}

/// A count has no sign, and none beyond 64 differs from that.
fn count(count: i128) -> i128 {
    if count < 0 { 64 } else { count.min(64) }
}

// SAFETY: the operations are the documented ones, and need nothing of the processor.
unsafe impl Packed for Bytes {
    type Isa = Wide;
    type Mask = u64;

    const MASKED_MOVES: bool = true;

    unsafe fn enter<K: Kernel>(block: &Block<'_>) {
        // SAFETY: the caller's promise.
        unsafe { K::run::<Self>(Wide, block) }
    }

    fn isa(self) -> Wide {
        Wide
    }

    fn splat<T: Integer>(_: Wide, value: u64) -> Self {
        let bits = first(8 * T::SIZE);
        Self(cast([(value & bits) * (u64::MAX / bits); 8]))
    }

    unsafe fn load(_: Wide, from: *const u8) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { from.cast::<[u8; 64]>().read() })
    }

    unsafe fn load_first(mut self, from: *const u8, bytes: isize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { from.copy_to(self.0.as_mut_ptr(), bytes.clamp(0, 64) as usize) };
        self
    }

    unsafe fn load_widened<T: Integer, W: Integer>(_: Wide, from: *const u8) -> Self {
        // SAFETY: the caller's promise.
        let narrow = unsafe { Self([0; 64]).load_first(from, (64 / W::SIZE * T::SIZE) as isize) };
        Self::build(W::SIZE, &|at| narrow.get(lane::<T>(), at))
    }

    unsafe fn gather<T: Pod>(_: Wide, from: *const u8, step: isize) -> Self {
        let mut bytes = [0; 64];
        for (slot, at) in bytes.chunks_mut(size_of::<T>().max(4)).zip(0..) {
            // SAFETY: the caller's promise.
            unsafe { from.offset(at * step).copy_to(slot.as_mut_ptr(), size_of::<T>()) };
        }
        Self(bytes)
    }

    lanewise! { combine -> Self:
        add => i128::wrapping_add,
        sub => i128::wrapping_sub,
        mul => i128::wrapping_mul,
        max => Ord::max,
        min => Ord::min,
        shl => |x, by| x << count(by),
        shr => |x, by| x >> count(by),
    }

    lanewise! { compare -> u64:
        eq => |a, b| a == b,
        gt => |a, b| a > b,
    }

    fn mul_halves(self, other: Self) -> Self {
        self.combine(other, lane::<u64>(), |a, b| (a & 0xffff_ffff) * (b & 0xffff_ffff))
    }

    fn mul_high16(self, other: Self) -> Self {
        self.combine(other, lane::<u16>(), |a, b| (a * b) >> 16)
    }

    fn select<T>(mask: u64, yes: Self, no: Self) -> Self {
        let chosen = Self::from_mask::<T>(Wide, mask);
        yes & chosen | no & !chosen
    }

    fn from_mask<T>(_: Wide, mask: u64) -> Self {
        Self::build(size_of::<T>(), &|at| -((mask >> at & 1) as i128))
    }

    fn of_mask<V: Float<Isa = Wide>>(mask: V::Mask) -> u64 {
        mask.bitmask().into()
    }

    fn mask_bits<T>(mask: u64) -> u64 {
        mask & first(64 / size_of::<T>())
    }

    fn narrow_masks(low: u64, high: u64, size: usize) -> u64 {
        low & first(64 / size) | high << (64 / size)
    }

    fn narrow<const SIZE: usize>(self, next: Self) -> Self {
        self.pick(next, SIZE / 2, &|at| 2 * at)
    }

    fn shuffle(self, pattern: [u8; 16]) -> Self {
        Self::build(1, &|at| self.0[at / 16 * 16 + pattern[at % 16] as usize] as i128)
    }

    fn partition<T: Integer>(self, chosen: u64) -> Self {
        let others = chosen ^ first(64 / T::SIZE);
        let order: Vec<_> = set_bits(chosen).chain(set_bits(others).rev()).collect();
        assert_eq!(order.len(), 64 / T::SIZE);
        self.pick(self, T::SIZE, &|at| order[at])
    }

    fn swap_parts<const SPAN: usize>(self) -> Self {
        self.pick(self, SPAN, &|at| at ^ 1)
    }

    fn zip<T: Integer>(self, other: Self) -> [Self; 2] {
        let (part, all) = (16 / T::SIZE, 64 / T::SIZE);
        [0, part / 2].map(|half| {
            self.pick(other, T::SIZE, &|at| at % 2 * all + at / part * part + half + at % part / 2)
        })
    }
}

// SAFETY: the operations are the documented ones.
unsafe impl Shuffles for Wide {
    const GROUP_BYTES: [usize; 5] = [64; 5];

    unsafe fn assume() -> Self {
        Self
    }

    fn true_bits(self, mask: [u8; 64]) -> u64 {
        !Bytes(mask).is_zero::<u8>()
    }

    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8) {
        let order: Vec<_> = set_bits(chosen).collect();
        // SAFETY: the caller's promise.
        unsafe {
            let group = Bytes::load(self, from);
            group.pick(group, SIZE, &|at| order.get(at).copied().unwrap_or(0)).store(to);
        }
    }

    fn positions(self, first: i64, chosen: u8) -> [i64; 8] {
        let mut numbers = set_bits(chosen.into());
        from_fn(|_| numbers.next().map_or(-1, |number| first + number as i64))
    }
}
