//! A register without a lane type: what the loops over integers and the moves of bytes work on.

use core::fmt::Debug;
use core::mem::transmute_copy;
use core::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::Pod;
use strida_kernel::Block;

use super::{Float, Isa, Mask, Real, Vector};

/// The most bytes in a register.
pub(crate) const WIDEST: usize = 64;

/// An integer type, as the lanes of a [`Packed`].
pub trait Integer: Pod {
    /// Its size in bytes.
    const SIZE: usize = size_of::<Self>();
    /// Whether it has a sign.
    const SIGNED: bool;
    /// The type of the same sign with at least 32 bits.
    type Wide: Integer;
}

macro_rules! integers {
    ($($type:ty => $wide:ty),+) => {$(
        impl Integer for $type {
            const SIGNED: bool = <$type>::MIN != 0;
            type Wide = $wide;
        }
    )+};
}

integers!(i8 => i32, i16 => i32, i32 => i32, i64 => i64, u8 => u32, u16 => u32, u32 => u32, u64 => u64);

/// A loop over a block, for any instruction set.
pub trait Kernel {
    /// Runs the loop. An implementation is `#[inline(always)]`.
    ///
    /// # Safety
    /// The block keeps the contract that the implementing type states.
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>);
}

/// A register of the size of [`Isa::F32`], in one, two or four *parts* of 16 bytes. Each operation
/// says what its lanes are. Arithmetic wraps.
///
/// # Safety
/// Kernels compute addresses from `BYTES` and from what the operations return, so each must be as
/// documented. A value of [`Isa`](Self::Isa) exists only on a processor that has the instructions.
pub unsafe trait Packed:
    Copy
    + Debug
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + 'static
{
    /// The instruction set.
    type Isa: Isa;

    /// One truth value for each lane. It may be a register or a set of bits, so a mask has a meaning
    /// only beside lanes of the size that it was made for.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + BitXor<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// The size: 16, 32 or 64.
    const BYTES: usize = size_of::<Self>();

    /// Whether [`load_first`](Self::load_first) and [`store_first`](Self::store_first) take any
    /// number of bytes, and cost about what whole moves do. A register of 64 bytes needs this, since
    /// it is wider than the narrowest rows that kernels are given.
    const MASKED_MOVES: bool = false;
    /// Whether [`gather`](Self::gather) reads every other element of four or eight bytes with whole
    /// loads. Those must be masked, since another thread may be writing the elements in between.
    const GATHERS_ALTERNATE: bool = false;

    /// Runs `K` in a function that has the instruction set enabled.
    ///
    /// # Safety
    /// The processor has the instruction set, and the block keeps the contract of `K`.
    unsafe fn enter<K: Kernel>(block: &Block<'_>);

    /// The token of the instruction set.
    fn isa(self) -> Self::Isa;

    /// The low bits of `value` in every lane.
    fn splat<T: Integer>(isa: Self::Isa, value: u64) -> Self;

    /// Reads a register from any address.
    ///
    /// # Safety
    /// `from` is valid for reading `BYTES` bytes.
    unsafe fn load(isa: Self::Isa, from: *const u8) -> Self;

    /// Reads `N` registers in a row, for a caller that is bound by its loads. If a register is a cache
    /// line, each plain load from inside a line costs two.
    ///
    /// # Safety
    /// `from` is valid for reading those registers, and is a multiple of four. `N` is not zero.
    #[inline(always)]
    unsafe fn load_run<const N: usize>(isa: Self::Isa, from: *const u8) -> [Self; N] {
        let mut run = [Self::splat::<u8>(isa, 0); N];
        for (index, register) in run.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *register = unsafe { Self::load(isa, from.add(index * Self::BYTES)) };
        }
        run
    }

    /// Reads the first `bytes` bytes, and takes the others from `self`. That number may be negative
    /// or pass the register's end. Without [`MASKED_MOVES`](Self::MASKED_MOVES) it is a multiple of
    /// four.
    ///
    /// # Safety
    /// `from` is valid for reading those of the bytes that a register has.
    unsafe fn load_first(self, from: *const u8, bytes: isize) -> Self;

    /// Reads lanes of the larger type `W` from as many elements of `T`.
    ///
    /// # Safety
    /// `from` is valid for reading those elements.
    unsafe fn load_widened<T: Integer, W: Integer>(isa: Self::Isa, from: *const u8) -> Self;

    /// Reads elements that are `step` bytes apart. `T` has up to 16 bytes; if it has fewer than
    /// four, each goes to the start of a lane of four.
    ///
    /// # Safety
    /// All of those elements are valid for reading.
    unsafe fn gather<T: Pod>(isa: Self::Isa, from: *const u8, step: isize) -> Self;

    /// Writes the register to any address.
    ///
    /// # Safety
    /// `to` is valid for writing `BYTES` bytes.
    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// Writes the first `bytes` bytes, and touches no others.
    ///
    /// # Safety
    /// The register has that many, and `to` is valid for writing them.
    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from_nonoverlapping((&raw const self).cast(), bytes) }
    }

    /// The sums.
    fn add<T: Integer>(self, other: Self) -> Self;
    /// The differences.
    fn sub<T: Integer>(self, other: Self) -> Self;
    /// The products.
    fn mul<T: Integer>(self, other: Self) -> Self;
    /// The 64-bit products of the low halves of 64-bit lanes, without sign.
    fn mul_halves(self, other: Self) -> Self;
    /// The upper halves of the products of 16-bit lanes, without sign.
    fn mul_high16(self, other: Self) -> Self;
    /// The larger lanes.
    fn max<T: Integer>(self, other: Self) -> Self;
    /// The smaller lanes.
    fn min<T: Integer>(self, other: Self) -> Self;
    /// The mask of equal lanes.
    fn eq<T: Integer>(self, other: Self) -> Self::Mask;
    /// The mask of the lanes where `self` is greater.
    fn gt<T: Integer>(self, other: Self) -> Self::Mask;
    /// Shifts lanes of 32 or 64 bits left. Counts have no sign, and may pass the width.
    fn shl<T: Integer>(self, counts: Self) -> Self;
    /// As [`shl`](Self::shl), to the right. The sign of a signed `T` is copied.
    fn shr<T: Integer>(self, counts: Self) -> Self;

    /// Lanes of `T`'s size: from `yes` where `mask` is set, and from `no` elsewhere.
    fn select<T>(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Lanes of `T`'s size, with all bits set where `mask` is, and none elsewhere.
    fn from_mask<T>(isa: Self::Isa, mask: Self::Mask) -> Self;
    /// The result of comparing vectors, as a mask of lanes of their size.
    fn of_mask<V: Float<Isa = Self::Isa>>(mask: V::Mask) -> Self::Mask;
    /// Bit `i` says whether lane `i`, of `T`'s size, is set. The higher bits are zero.
    fn mask_bits<T>(mask: Self::Mask) -> u64;
    /// Joins two masks of lanes of `size` bytes into one of lanes half as large.
    fn narrow_masks(first: Self::Mask, next: Self::Mask, size: usize) -> Self::Mask;

    /// Whether some lane of `T`'s size is set.
    #[inline(always)]
    fn any<T>(mask: Self::Mask) -> bool {
        Self::mask_bits::<T>(mask) != 0
    }

    /// Whether every lane of `T`'s size is set.
    #[inline(always)]
    fn all<T>(mask: Self::Mask) -> bool {
        !Self::any::<T>(!mask)
    }

    /// The low half of every lane of `SIZE` bytes, from `self` and then from `next`.
    fn narrow<const SIZE: usize>(self, next: Self) -> Self;

    /// In each part, byte `i` becomes the one at `pattern[i]`, which is below 16.
    fn shuffle(self, pattern: [u8; 16]) -> Self;
    /// Puts the lanes of 32 or 64 bits whose bit is set in `chosen` first, in order, and the others
    /// last, in reverse order. `chosen` has no higher bits. An instruction set with no compression
    /// builds this from [`partition_order`](crate::backend::partition_order).
    fn partition<T: Integer>(self, chosen: u64) -> Self;
    /// Exchanges neighbouring pieces of `SPAN` bytes, which is 16 or 32 and less than a register.
    fn swap_parts<const SPAN: usize>(self) -> Self;
    /// In each part, lanes from `self` and `other` in turn: the first halves, and the second.
    fn zip<T: Integer>(self, other: Self) -> [Self; 2];

    /// As [`splat`](Self::splat), on the instruction set of `self`.
    #[inline(always)]
    fn constant<T: Integer>(self, value: u64) -> Self {
        Self::splat::<T>(self.isa(), value)
    }

    /// The mask of the lanes that are zero.
    #[inline(always)]
    fn is_zero<T: Integer>(self) -> Self::Mask {
        self.eq::<T>(self.constant::<u8>(0))
    }

    /// Whether all bits are zero.
    #[inline(always)]
    fn is_clear(self) -> bool {
        self.as_vector::<<Self::Isa as Isa>::I32>().eq(0).all()
    }

    /// All bits set in the lanes below zero, and none in the others.
    #[inline(always)]
    fn signs<T: Integer>(self) -> Self {
        let zero = self.constant::<u8>(0);
        if T::SIGNED { Self::from_mask::<T>(self.isa(), zero.gt::<T>(self)) } else { zero }
    }

    /// The mask of the last `count` bytes, which are at most a register's.
    #[inline(always)]
    fn last_bytes(isa: Self::Isa, count: usize) -> Self::Mask {
        static EDGE: [[u8; WIDEST]; 2] = [[0; WIDEST], [!0; WIDEST]];
        let start = WIDEST - Self::BYTES + count.min(Self::BYTES);
        // SAFETY: a register from `start` on ends inside the table.
        let edge = unsafe { Self::load(isa, EDGE.as_ptr().cast::<u8>().add(start)) };
        edge.constant::<u8>(0).gt::<i8>(edge)
    }

    /// Moves the byte at each position `i` of a part to `i ^ BITS`.
    #[inline(always)]
    fn exchange<const BITS: u8>(self) -> Self {
        self.shuffle(const { byte_pattern(15, BITS) })
    }

    /// The same bits as floats.
    #[inline(always)]
    fn floats<T: Real>(self) -> T::Vector<Self::Isa> {
        self.as_vector()
    }

    /// The same bits as any vector.
    #[inline(always)]
    fn as_vector<V: Vector<Isa = Self::Isa>>(self) -> V {
        const { assert!(size_of::<V>() == Self::BYTES) };
        // SAFETY: by the contracts of both traits, each is one register and the same token.
        unsafe { transmute_copy(&self) }
    }

    /// The bits of a vector.
    #[inline(always)]
    fn of<V: Vector<Isa = Self::Isa>>(vector: V) -> Self {
        const { assert!(size_of::<V>() == Self::BYTES) };
        // SAFETY: as in `as_vector`.
        unsafe { transmute_copy(&vector) }
    }
}

/// The [shuffle](Packed::shuffle) that takes byte `i` from `i & keep ^ flip`.
pub(crate) const fn byte_pattern(keep: u8, flip: u8) -> [u8; 16] {
    let (mut pattern, mut i) = ([0; 16], 0);
    while i < 16 {
        pattern[i] = (i as u8 & keep ^ flip) & 15;
        i += 1;
    }
    pattern
}

/// Reads the element at `from + index * step` into the low bytes of a number. An instruction set
/// with no gather builds [`Packed::gather`] from this.
///
/// # Safety
/// That element is valid for reading, and has at most eight bytes.
#[inline(always)]
pub unsafe fn read_bits<T: Pod>(from: *const u8, index: isize, step: isize) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        let at = from.offset(index * step);
        match const { size_of::<T>() } {
            1 => at.read().into(),
            2 => at.cast::<u16>().read_unaligned().into(),
            4 => at.cast::<u32>().read_unaligned().into(),
            _ => at.cast::<u64>().read_unaligned(),
        }
    }
}
