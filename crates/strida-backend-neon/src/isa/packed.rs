//! A register without a lane type.

use std::arch::aarch64::*;
use std::mem::transmute_copy;

use bytemuck::{Pod, must_cast};
use strida_kernel::Block;
use strida_simd::backend::{Integer, Kernel, Packed, partition_order, read_bits};
use strida_simd::{Float, binary_operators, methods_by_lane_type, register_type, unary_operator};

use super::Neon;

register_type! {
    /// 16 bytes.
    Bytes(uint8x16_t) on Neon
}

/// Calls an intrinsic that touches no memory, with the registers as whatever lanes it takes.
macro_rules! neon {
    ($intrinsic:ident($a:expr $(, $more:expr)*)) => {{
        // SAFETY: the intrinsic needs only NEON, which the token inside a register proves.
        let raw = unsafe { $intrinsic(must_cast($a.raw) $(, must_cast($more.raw))*) };
        Bytes::new($a.isa, must_cast(raw))
    }};
}

binary_operators!(Bytes, |a, b| {
    BitAnd::bitand => neon!(vandq_u8(a, b)),
    BitOr::bitor => neon!(vorrq_u8(a, b)),
    BitXor::bitxor => neon!(veorq_u8(a, b)),
});
unary_operator!(Bytes, Not::not, |x| neon!(vmvnq_u8(x)));

impl Bytes {
    #[inline(always)]
    fn from_lanes<A: Pod>(isa: Neon, lanes: A) -> Self {
        Self::new(isa, must_cast(lanes))
    }

    /// The instructions read only a count's low byte, and as signed.
    #[inline(always)]
    fn capped<T: Integer>(self) -> Self {
        if const { T::SIZE == 4 } {
            self.min::<u32>(self.constant::<u32>(32))
        } else {
            self.min::<u64>(self.constant::<u64>(64))
        }
    }

    #[inline(always)]
    fn negated<T: Integer>(self) -> Self {
        self.constant::<T>(0).sub::<T>(self)
    }

    /// Doubles the size of the lanes in the low half.
    #[inline(always)]
    fn widen<T: Integer>(self) -> Self {
        self.zip::<T>(self.signs::<T>())[0]
    }
}

// SAFETY: the operations are the documented ones, and only detection makes the token.
unsafe impl Packed for Bytes {
    type Isa = Neon;
    /// Each lane has all bits set or none.
    type Mask = Self;

    #[target_feature(enable = "neon")]
    unsafe fn enter<K: Kernel>(block: &Block<'_>) {
        // SAFETY: the caller vouches for the instruction set and for the block (invariant 8).
        unsafe { K::run::<Self>(Neon(pulp::aarch64::Neon::new_unchecked()), block) }
    }

    #[inline(always)]
    fn isa(self) -> Neon {
        self.isa
    }

    #[inline(always)]
    fn splat<T: Integer>(isa: Neon, value: u64) -> Self {
        // SAFETY: the token proves NEON.
        unsafe {
            match const { T::SIZE } {
                1 => Self::from_lanes(isa, vdupq_n_u8(value as u8)),
                2 => Self::from_lanes(isa, vdupq_n_u16(value as u16)),
                4 => Self::from_lanes(isa, vdupq_n_u32(value as u32)),
                _ => Self::from_lanes(isa, vdupq_n_u64(value)),
            }
        }
    }

    #[inline(always)]
    unsafe fn load(isa: Neon, from: *const u8) -> Self {
        // SAFETY: the caller vouches for 16 bytes.
        Self::new(isa, unsafe { from.cast::<uint8x16_t>().read_unaligned() })
    }

    #[inline(always)]
    unsafe fn load_first(self, from: *const u8, bytes: isize) -> Self {
        let old: [u32; 4] = must_cast(self.raw);
        let word = |index: isize| {
            if 4 * index < bytes {
                // SAFETY: the caller vouches for the words below `bytes`.
                unsafe { read_bits::<u32>(from, index, 4) as u32 }
            } else {
                old[index as usize]
            }
        };
        Self::from_lanes(self.isa, [word(0), word(1), word(2), word(3)])
    }

    #[inline(always)]
    unsafe fn load_widened<T: Integer, W: Integer>(isa: Neon, from: *const u8) -> Self {
        // SAFETY: the caller vouches for the 8, 4 or 2 bytes.
        let bits = unsafe {
            match const { W::SIZE / T::SIZE } {
                2 => read_bits::<u64>(from, 0, 0),
                4 => read_bits::<u32>(from, 0, 0),
                _ => read_bits::<u16>(from, 0, 0),
            }
        };
        let mut x = Self::splat::<u64>(isa, bits);
        if const { T::SIZE == 1 } {
            x = if T::SIGNED { x.widen::<i8>() } else { x.widen::<u8>() };
        }
        if const { T::SIZE <= 2 && W::SIZE > 2 } {
            x = if T::SIGNED { x.widen::<i16>() } else { x.widen::<u16>() };
        }
        if const { W::SIZE > 4 } {
            x = if T::SIGNED { x.widen::<i32>() } else { x.widen::<u32>() };
        }
        x
    }

    #[inline(always)]
    unsafe fn gather<T: Pod>(isa: Neon, from: *const u8, step: isize) -> Self {
        // SAFETY: the caller vouches for the elements.
        unsafe {
            let long = |index| read_bits::<T>(from, index, step);
            let word = |index| long(index) as u32;
            match const { size_of::<T>() } {
                16 => Self::load(isa, from),
                8 => Self::from_lanes(isa, [long(0), long(1)]),
                _ => Self::from_lanes(isa, [word(0), word(1), word(2), word(3)]),
            }
        }
    }

    methods_by_lane_type! {
        neon, |a, b| -> Self;
        add { (1, _) => vaddq_u8, (2, _) => vaddq_u16, (4, _) => vaddq_u32, (8, _) => vaddq_u64, }
        sub { (1, _) => vsubq_u8, (2, _) => vsubq_u16, (4, _) => vsubq_u32, (8, _) => vsubq_u64, }
        mul {
            (1, _) => vmulq_u8, (2, _) => vmulq_u16, (4, _) => vmulq_u32,
            (8, _) => {
                let (x, y): ([u64; 2], [u64; 2]) = (must_cast(a.raw), must_cast(b.raw));
                Self::from_lanes(a.isa, [x[0].wrapping_mul(y[0]), x[1].wrapping_mul(y[1])])
            },
        }
        max {
            (1, true) => vmaxq_s8, (2, true) => vmaxq_s16, (4, true) => vmaxq_s32,
            (1, false) => vmaxq_u8, (2, false) => vmaxq_u16, (4, false) => vmaxq_u32,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), a, b) },
        }
        min {
            (1, true) => vminq_s8, (2, true) => vminq_s16, (4, true) => vminq_s32,
            (1, false) => vminq_u8, (2, false) => vminq_u16, (4, false) => vminq_u32,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), b, a) },
        }
        eq { (1, _) => vceqq_u8, (2, _) => vceqq_u16, (4, _) => vceqq_u32, (8, _) => vceqq_u64, }
        gt {
            (1, true) => vcgtq_s8, (2, true) => vcgtq_s16, (4, true) => vcgtq_s32, (8, true) => vcgtq_s64,
            (1, false) => vcgtq_u8, (2, false) => vcgtq_u16, (4, false) => vcgtq_u32, (8, false) => vcgtq_u64,
        }
        shl {
            (4, _) => { let counts = b.capped::<T>(); neon!(vshlq_u32(a, counts)) },
            (8, _) => { let counts = b.capped::<T>(); neon!(vshlq_u64(a, counts)) },
        }
        shr {
            (4 | 8, _) => {
                let counts = b.capped::<T>().negated::<T>();
                match (T::SIZE, T::SIGNED) {
                    (4, true) => neon!(vshlq_s32(a, counts)),
                    (4, false) => neon!(vshlq_u32(a, counts)),
                    (_, true) => neon!(vshlq_s64(a, counts)),
                    (_, false) => neon!(vshlq_u64(a, counts)),
                }
            },
        }
    }

    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        // SAFETY: the token inside a register proves NEON.
        let raw =
            unsafe { vmull_u32(vmovn_u64(must_cast(self.raw)), vmovn_u64(must_cast(other.raw))) };
        Self::from_lanes(self.isa, raw)
    }

    #[inline(always)]
    fn mul_high16(self, other: Self) -> Self {
        let (a, b) = (must_cast(self.raw), must_cast(other.raw));
        // SAFETY: the token inside a register proves NEON.
        let (low, high) =
            unsafe { (vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b)) };
        let (low, high) = (Self::from_lanes(self.isa, low), Self::from_lanes(self.isa, high));
        neon!(vuzp2q_u16(low, high))
    }

    #[inline(always)]
    fn select<T>(mask: Self, yes: Self, no: Self) -> Self {
        neon!(vbslq_u8(mask, yes, no))
    }

    #[inline(always)]
    fn from_mask<T>(_: Neon, mask: Self) -> Self {
        mask
    }

    #[inline(always)]
    fn of_mask<V: Float<Isa = Neon>>(mask: V::Mask) -> Self {
        const { assert!(size_of::<V::Mask>() == Self::BYTES) };
        // SAFETY: by the contract of `Vector`, the mask is one register and the token.
        unsafe { transmute_copy(&mask) }
    }

    // Each lane that is set becomes its bit, and the lanes are added up.
    #[inline(always)]
    fn mask_bits<T>(mask: Self) -> u64 {
        let weights: [u32; 4] = match const { size_of::<T>() } {
            1 => must_cast([0x8040_2010_0804_0201_u64; 2]),
            2 => must_cast([1_u16, 2, 4, 8, 16, 32, 64, 128]),
            4 => [1, 2, 4, 8],
            _ => [1, 0, 2, 0],
        };
        let bits = (mask & Self::from_lanes(mask.isa, weights)).raw;
        // SAFETY: the intrinsics need only NEON, which the token inside a register proves.
        unsafe {
            match const { size_of::<T>() } {
                1 => vaddvq_u16(must_cast(vzip1q_u8(bits, vextq_u8::<8>(bits, bits)))).into(),
                2 => vaddvq_u16(must_cast(bits)).into(),
                _ => vaddvq_u32(must_cast(bits)).into(),
            }
        }
    }

    #[inline(always)]
    fn narrow_masks(first: Self, next: Self, _: usize) -> Self {
        first.narrow::<2>(next)
    }

    #[inline(always)]
    fn any<T>(mask: Self) -> bool {
        // SAFETY: the intrinsic needs only NEON, which the token inside a register proves.
        unsafe { vmaxvq_u32(must_cast(mask.raw)) != 0 }
    }

    #[inline(always)]
    fn narrow<const SIZE: usize>(self, next: Self) -> Self {
        match SIZE {
            2 => neon!(vuzp1q_u8(self, next)),
            4 => neon!(vuzp1q_u16(self, next)),
            8 => neon!(vuzp1q_u32(self, next)),
            _ => neon!(vuzp1q_u64(self, next)),
        }
    }

    #[inline(always)]
    fn shuffle(self, pattern: [u8; 16]) -> Self {
        let pattern = Self::from_lanes(self.isa, pattern);
        neon!(vqtbl1q_u8(self, pattern))
    }

    #[inline(always)]
    fn partition<T: Integer>(self, chosen: u64) -> Self {
        let order = partition_order::<Self, T>(self.isa, chosen);
        neon!(vqtbl1q_u8(self, order))
    }

    #[inline(always)]
    fn swap_parts<const SPAN: usize>(self) -> Self {
        unreachable!("the register has one part")
    }

    #[inline(always)]
    fn zip<T: Integer>(self, other: Self) -> [Self; 2] {
        match const { T::SIZE } {
            1 => [neon!(vzip1q_u8(self, other)), neon!(vzip2q_u8(self, other))],
            2 => [neon!(vzip1q_u16(self, other)), neon!(vzip2q_u16(self, other))],
            4 => [neon!(vzip1q_u32(self, other)), neon!(vzip2q_u32(self, other))],
            _ => [neon!(vzip1q_u64(self, other)), neon!(vzip2q_u64(self, other))],
        }
    }
}
