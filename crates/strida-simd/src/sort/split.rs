//! Splits keys around a pivot, in place and with no branch per key.
//!
//! A block is set aside at each end, which opens two gaps. Each key that is read then goes to the
//! start of the left gap if it is below the pivot, and otherwise to the end of the right one. The
//! next block is always read beside the smaller gap, so both have room for all of it, and for the
//! spare lanes of a register that is stored whole.
//!
//! Blocks have the same size on every instruction set, and their keys are distributed in order. So the
//! arrangement does not depend on the width of a register.

use core::mem::MaybeUninit;

use super::Sortable;
use super::network::lanes;
use crate::Isa;
use crate::packed::Packed;

/// The bytes in a block.
const BLOCK: usize = 256;

/// Keys that are distributed together: a register of them, or just one.
trait KeyGroup<K>: Copy {
    /// Their number.
    const LANES: usize = size_of::<Self>() / size_of::<K>();

    /// Puts those of the first `count` keys that are below `pivot` first, in order, and the rest
    /// of them last, in reverse order. It also gives the number of that rest.
    fn part(self, pivot: Self, count: usize) -> (Self, usize);
}

impl<K: Sortable> KeyGroup<K> for [K; 1] {
    #[inline(always)]
    fn part(self, pivot: Self, count: usize) -> (Self, usize) {
        (self, usize::from(self[0] >= pivot[0]) & count)
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Register<B>(B);

impl<B: Packed, K: Sortable> KeyGroup<K> for Register<B> {
    #[inline(always)]
    fn part(self, pivot: Self, count: usize) -> (Self, usize) {
        let spare = (1 << lanes::<B, K>()) - (1 << count);
        let low = B::mask_bits::<K>(pivot.0.gt::<K>(self.0)) | spare;
        (Self(self.0.partition::<K>(low)), lanes::<B, K>() - low.count_ones() as usize)
    }
}

/// The vector [`split`](strida_kernel::Sort::split).
#[inline(never)]
pub(super) fn split_registers<B: Packed, K: Sortable>(
    isa: B::Isa,
    keys: &mut [K],
    pivot: K,
) -> usize {
    if keys.len() < 2 * lanes::<B, K>() {
        return split_portably(keys, pivot);
    }
    isa.vectorize(
        #[inline(always)]
        move || split(keys, Register(B::splat::<K>(isa, pivot.bits()))),
    )
}

/// The [`split`](strida_kernel::Sort::split) that every backend must agree with.
#[inline(never)]
pub(super) fn split_portably<K: Sortable>(keys: &mut [K], pivot: K) -> usize {
    split(keys, [pivot])
}

/// Moves the keys below `pivot`, whose lanes are equal, to the front, and counts them. There must
/// be at least two groups of keys, unless a group is one key.
#[inline(always)]
fn split<K: Sortable, H: KeyGroup<K>>(keys: &mut [K], pivot: H) -> usize {
    let (first, len, block) = (keys.as_mut_ptr(), keys.len(), BLOCK / K::SIZE);
    assert!(H::LANES == 1 || len >= 2 * H::LANES);
    let mut aside = MaybeUninit::<[[u8; BLOCK]; 2]>::uninit();
    let aside = aside.as_mut_ptr().cast::<K>();
    // SAFETY: `pivot` proves the instruction set of any group that is read (invariant 8). The gaps
    // always add up to the keys that are set aside or held in registers. While keys remain to be
    // read between them, that is two blocks or more, shared as the head of this file says.
    // Afterwards they are one gap, which is exactly as large as what is left to deal.
    unsafe {
        let mut gaps = Gaps { left: first, right: first.add(len), pivot };
        if len < 2 * block {
            aside.cast::<u8>().copy_from_nonoverlapping(first.cast(), len * K::SIZE);
        } else {
            let (mut next, mut end) = (first.add(block + len % block), first.add(len - block));
            aside.cast::<u8>().copy_from_nonoverlapping(first.cast(), BLOCK);
            aside.add(block).cast::<u8>().copy_from_nonoverlapping(end.cast(), BLOCK);
            gaps.deal_run(first.add(block), len % block);
            while next < end {
                if next.offset_from_unsigned(gaps.left) <= block {
                    gaps.deal_block(next);
                    next = next.add(block);
                } else {
                    end = end.sub(block);
                    gaps.deal_block(end);
                }
            }
        }
        gaps.deal_run(aside, len.min(2 * block));
        gaps.left.offset_from_unsigned(first)
    }
}

/// Where the next keys go.
struct Gaps<K, H> {
    left: *mut K,
    right: *mut K,
    pivot: H,
}

impl<K: Sortable, H: KeyGroup<K>> Gaps<K, H> {
    /// # Safety
    /// Each gap has room for a whole group. Those two places are apart, or the very same.
    #[inline(always)]
    unsafe fn deal(&mut self, group: H, count: usize) {
        let (parted, high) = group.part(self.pivot, count);
        // SAFETY: the caller's promise.
        unsafe {
            self.left.cast::<H>().write_unaligned(parted);
            self.right.sub(H::LANES).cast::<H>().write_unaligned(parted);
            self.left = self.left.add(count).sub(high);
            self.right = self.right.sub(high);
        }
    }

    /// Deals the odd keys first, so that a gap that is being filled up stays a whole number of groups.
    ///
    /// # Safety
    /// `from` has `len` keys, and at least one group. They are not where the gaps are written.
    #[inline(always)]
    unsafe fn deal_run(&mut self, from: *const K, len: usize) {
        let odd = len % H::LANES;
        // SAFETY: the caller's promise.
        unsafe {
            if odd > 0 {
                self.deal(from.cast::<H>().read_unaligned(), odd);
            }
            let whole = from.add(odd).cast::<H>();
            for index in 0..len / H::LANES {
                self.deal(whole.add(index).read_unaligned(), H::LANES);
            }
        }
    }

    /// # Safety
    /// `from` has a block of keys, and each gap has room for a block once that one is read.
    #[inline(always)]
    unsafe fn deal_block(&mut self, from: *const K) {
        let mut groups = [MaybeUninit::<H>::uninit(); BLOCK / 4];
        let groups = &mut groups[..BLOCK / size_of::<H>()];
        // SAFETY: the caller's promise; the first loop fills every group.
        unsafe {
            for (index, group) in groups.iter_mut().enumerate() {
                group.write(from.cast::<H>().add(index).read_unaligned());
            }
            for group in groups {
                self.deal(group.assume_init(), H::LANES);
            }
        }
    }
}
