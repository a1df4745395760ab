//! [`Compress`], [`Expand`] and [`Nonzero`], with no branch on each element.
//!
//! A mask is read 64 bytes at a time, as the bits of a word. A few bits at a time move their
//! elements to the front of a register. All of the register is stored, and the destination moves on
//! by the number of bits set. Such stores overshoot, so where the room left is less than a word's
//! worth, the set bits are visited one by one. A word with all bits set is one run.

use strida_dtype::Result;
use strida_kernel::{Backend, Compress, Expand, Key, Nonzero, Op, register};

use crate::Isa;

/// So few true elements of a word are visited one by one, which leaves the other cache lines unread.
const FEW: u32 = 1;

/// What an instruction set adds to [`Isa`] for the [`Compress`] and [`Nonzero`] kernels.
///
/// # Safety
/// The kernels compute addresses from what the operations return, so each must be as documented.
pub unsafe trait Shuffles: Isa {
    /// The bytes in a group of [`compress_store`](Self::compress_store), for elements of 1, 2, 4, 8
    /// and 16 bytes. The elements in a group are a power of two, up to 64.
    const GROUP_BYTES: [usize; 5];

    /// The token.
    ///
    /// # Safety
    /// The processor has the instruction set.
    unsafe fn assume() -> Self;

    /// A word whose bit `i` says whether byte `i` is not zero.
    fn true_bits(self, mask: [u8; 64]) -> u64;

    /// Writes the `chosen` ones of a group of elements of `SIZE` bytes, in order. It may write
    /// anything after them, up to the size of a group. `chosen` has a bit for each element.
    ///
    /// # Safety
    /// `from` is valid for reading a [group](Self::GROUP_BYTES), and `to` for writing one.
    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8);

    /// `first` plus the number of each bit that is set in `chosen`, in order, and then anything.
    fn positions(self, first: i64, chosen: u8) -> [i64; 8];
}

/// Registers the kernels as `backend`'s.
pub(super) fn register_all<I: Shuffles>(_proof: I, backend: Backend) -> Result<()> {
    fn of<I: Shuffles, const SIZE: usize>() -> (usize, Compress, Expand) {
        (SIZE, Compress(compress::<I, SIZE>), Expand(expand::<I, SIZE>))
    }
    let sized = [of::<I, 1>(), of::<I, 2>(), of::<I, 4>(), of::<I, 8>(), of::<I, 16>()];
    // SAFETY: the token proves the instruction set, and each kernel is for its size (invariant 8).
    unsafe {
        for (size, compress, expand) in sized {
            register(backend, Op::ONLY, Key::Size(size), compress)?;
            register(backend, Op::ONLY, Key::Size(size), expand)?;
        }
        register(backend, Op::ONLY, Key::Size(8), Nonzero(nonzero::<I>))
    }
}

/// Walks a mask, and returns how many of its true elements fit in `room`.
///
/// `group(isa, position, bits, slot)` writes `lanes` slots, starting with the elements that
/// `bits` chooses; with no lanes it is not used. `single(position, slot)` writes one, and `run` does so
/// for 64 in a row. None is called for a position past `len`, or a slot past `room`.
///
/// # Safety
/// `mask` is valid for reading `len` bytes.
#[inline(always)]
unsafe fn select<I: Shuffles>(
    isa: I,
    lanes: usize,
    (mask, len): (*const u8, usize),
    room: usize,
    group: impl Fn(I, usize, u64, usize),
    single: impl Fn(usize, usize),
    run: impl Fn(usize, usize),
) -> usize {
    let (mut start, mut found) = (0, 0);
    while start < len && found < room {
        let whole = len - start >= 64;
        // SAFETY: either arm reads only bytes before `len` (invariant 1).
        let mut bits = isa.true_bits(unsafe {
            if whole {
                mask.add(start).cast::<[u8; 64]>().read()
            } else {
                let mut padded = [0; 64];
                mask.add(start).copy_to_nonoverlapping(padded.as_mut_ptr(), len - start);
                padded
            }
        });
        if bits == !0 && room - found >= 64 {
            run(start, found);
            found += 64;
        } else if lanes > 0 && whole && bits.count_ones() > FEW && room - found >= 64 {
            for number in 0..64 / lanes {
                let choice = bits >> (number * lanes) & !0 >> (64 - lanes);
                group(isa, start + number * lanes, choice, found);
                found += choice.count_ones() as usize;
            }
        } else {
            while bits != 0 && found < room {
                single(start + bits.trailing_zeros() as usize, found);
                (bits, found) = (bits & (bits - 1), found + 1);
            }
        }
        start += 64;
    }
    found
}

/// Packs elements of `SIZE` bytes.
unsafe fn compress<I: Shuffles, const SIZE: usize>(
    mask: *const u8,
    len: usize,
    from: *const u8,
    to: *mut u8,
    room: usize,
) -> usize {
    // SAFETY: the kernel was registered with a token (invariant 8), and `select` keeps within the
    // lengths that the contract of `Compress` gives.
    unsafe {
        let isa = I::assume();
        isa.vectorize(
            #[inline(always)]
            move || {
                select(
                    isa,
                    const { I::GROUP_BYTES[SIZE.ilog2() as usize] / SIZE },
                    (mask, len),
                    room,
                    #[inline(always)]
                    |isa, at, chosen, slot| {
                        isa.compress_store::<SIZE>(
                            from.add(at * SIZE),
                            chosen,
                            to.add(slot * SIZE),
                        );
                    },
                    #[inline(always)]
                    |at, slot| {
                        from.add(at * SIZE).copy_to_nonoverlapping(to.add(slot * SIZE), SIZE)
                    },
                    #[inline(always)]
                    |at, slot| copy_run::<SIZE>(from.add(at * SIZE), to.add(slot * SIZE)),
                )
            },
        )
    }
}

/// # Safety
/// Both addresses have 64 elements, which do not overlap.
#[inline(always)]
unsafe fn copy_run<const SIZE: usize>(from: *const u8, to: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { from.copy_to_nonoverlapping(to, 64 * SIZE) }
}

/// Writes elements of `SIZE` bytes to where the mask is true.
unsafe fn expand<I: Shuffles, const SIZE: usize>(
    mask: *const u8,
    len: usize,
    from: *const u8,
    step: isize,
    to: *mut u8,
    room: usize,
) -> usize {
    // SAFETY: as in `compress`, by the contract of `Expand`.
    unsafe {
        let (isa, places) = (I::assume(), to.cast::<[u8; SIZE]>());
        let value =
            move |slot: usize| from.offset(slot as isize * step).cast::<[u8; SIZE]>().read();
        isa.vectorize(
            #[inline(always)]
            move || {
                select(
                    isa,
                    0,
                    (mask, len),
                    room,
                    |_, _, _, _| {},
                    #[inline(always)]
                    |at, slot| places.add(at).write(value(slot)),
                    #[inline(always)]
                    |at, slot| match step {
                        0 => places.add(at).cast::<[[u8; SIZE]; 64]>().write([value(0); 64]),
                        _ if step == SIZE as isize => {
                            copy_run::<SIZE>(from.add(slot * SIZE), to.add(at * SIZE))
                        }
                        _ => (0..64).for_each(|i| places.add(at + i).write(value(slot + i))),
                    },
                )
            },
        )
    }
}

unsafe fn nonzero<I: Shuffles>(
    mask: *const u8,
    len: usize,
    first: i64,
    to: *mut i64,
    room: usize,
) -> usize {
    // SAFETY: as in `compress`, by the contract of `Nonzero`.
    unsafe {
        let isa = I::assume();
        isa.vectorize(
            #[inline(always)]
            move || {
                select(
                    isa,
                    8,
                    (mask, len),
                    room,
                    #[inline(always)]
                    |isa, at, chosen, slot| {
                        let positions = isa.positions(first + at as i64, chosen as u8);
                        to.add(slot).cast::<[i64; 8]>().write(positions);
                    },
                    #[inline(always)]
                    |at, slot| to.add(slot).write(first + at as i64),
                    #[inline(always)]
                    |at, slot| {
                        (0..64).for_each(|i| to.add(slot + i).write(first + (at + i) as i64))
                    },
                )
            },
        )
    }
}
