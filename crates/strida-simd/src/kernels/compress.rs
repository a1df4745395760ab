//! [`Compress`] and [`Nonzero`], with no branch per element.
//!
//! A mask is read 64 bytes at a time, as the bits of a word. A few bits at a time look up the
//! shuffle that moves their elements to the front of a register. All of the register is stored, and
//! the destination moves on by the number of bits set. Such stores overshoot, so where the room
//! left is less than a word's worth, the set bits are visited one by one.

use strida_dtype::Result;
use strida_kernel::{Backend, Compress, Key, Nonzero, Op, register};

use crate::Isa;

/// What an instruction set adds to [`Isa`] for the [`Compress`] and [`Nonzero`] kernels.
///
/// # Safety
/// The kernels compute addresses from what the operations return, so each must be as documented.
pub unsafe trait Shuffles: Isa {
    /// The token.
    ///
    /// # Safety
    /// The processor has the instruction set.
    unsafe fn assume() -> Self;

    /// A word whose bit `i` says whether byte `i` is not zero.
    fn true_bits(self, mask: [u8; 64]) -> u64;

    /// `first` plus each of `bytes`.
    fn add_bytes(self, first: i64, bytes: [u8; 8]) -> [i64; 8];

    /// Writes `N` bytes, of which byte `i` is byte `order[i]` of those read. `N` is 8, 16 or 32, and
    /// if it is 32, the order keeps aligned groups of four together.
    ///
    /// # Safety
    /// `from` is valid for reading `N` bytes, and `to` for writing as many.
    unsafe fn shuffle<const N: usize>(self, from: *const u8, order: &[u8; N], to: *mut u8);
}

/// Registers the kernels as `backend`'s.
pub(super) fn register_all<I: Shuffles>(_proof: I, backend: Backend) -> Result<()> {
    let sized: [(usize, Compress); 5] = [
        (1, Compress(compress::<I, 1, 8, 256>)),
        (2, Compress(compress::<I, 2, 16, 256>)),
        (4, Compress(compress::<I, 4, 32, 256>)),
        (8, Compress(compress::<I, 8, 32, 16>)),
        (16, Compress(compress::<I, 16, 32, 4>)),
    ];
    // SAFETY: the token proves the instruction set, and each kernel is for its size (invariant 8).
    unsafe {
        for (size, kernel) in sized {
            register(backend, Op::ONLY, Key::Size(size), kernel)?;
        }
        register(backend, Op::ONLY, Key::Size(8), Nonzero(nonzero::<I>))
    }
}

/// For each choice among the elements of `size` that fill `N` bytes, the bytes of those chosen.
const fn orders<const N: usize, const CHOICES: usize>(size: usize) -> [[u8; N]; CHOICES] {
    assert!(CHOICES == 1 << (N / size));
    let (mut table, mut choice) = ([[0; N]; CHOICES], 0);
    while choice < CHOICES {
        let (mut byte, mut filled) = (0, 0);
        while byte < N {
            if choice >> (byte / size) & 1 == 1 {
                table[choice][filled] = byte as u8;
                filled += 1;
            }
            byte += 1;
        }
        choice += 1;
    }
    table
}

/// Walks a mask, and returns how many of its true elements fit in `room`.
///
/// `group(isa, position, bits, slot)` writes `N / SIZE` slots, starting with the elements that
/// `bits` chooses. `single(position, slot)` writes one. Neither is called for a position past
/// `len`, or a slot past `room`.
///
/// # Safety
/// `mask` is valid for reading `len` bytes.
#[inline(always)]
unsafe fn select<I: Shuffles, const SIZE: usize, const N: usize>(
    isa: I,
    (mask, len): (*const u8, usize),
    room: usize,
    group: impl Fn(I, usize, usize, usize),
    single: impl Fn(usize, usize),
) -> usize {
    let (lanes, mut start, mut found) = (N / SIZE, 0, 0);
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
        if whole && bits != 0 && room - found >= 64 {
            for number in 0..64 / lanes {
                let choice = (bits >> (number * lanes)) as usize % (1 << lanes);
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

/// Runs [`select`] with the instruction set enabled.
///
/// # Safety
/// As for `select`, and the processor has the instruction set.
#[inline(always)]
unsafe fn enter<I: Shuffles, const SIZE: usize, const N: usize>(
    mask: (*const u8, usize),
    room: usize,
    group: impl Fn(I, usize, usize, usize),
    single: impl Fn(usize, usize),
) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        let isa = I::assume();
        isa.vectorize(
            #[inline(always)]
            move || select::<I, SIZE, N>(isa, mask, room, group, single),
        )
    }
}

/// Packs elements of `SIZE` bytes, `N` bytes at a time.
unsafe fn compress<I: Shuffles, const SIZE: usize, const N: usize, const CHOICES: usize>(
    mask: *const u8,
    len: usize,
    from: *const u8,
    to: *mut u8,
    room: usize,
) -> usize {
    let orders = &const { orders::<N, CHOICES>(SIZE) };
    // SAFETY: the kernel was registered with a token (invariant 8), and `select` keeps within the
    // lengths that the contract of `Compress` gives.
    unsafe {
        enter::<I, SIZE, N>(
            (mask, len),
            room,
            #[inline(always)]
            move |isa, at, choice, slot| {
                isa.shuffle(from.add(at * SIZE), &orders[choice], to.add(slot * SIZE));
            },
            #[inline(always)]
            move |at, slot| from.add(at * SIZE).copy_to_nonoverlapping(to.add(slot * SIZE), SIZE),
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
    static CHOSEN: [[u8; 8]; 256] = orders(1);
    // SAFETY: as in `compress`, by the contract of `Nonzero`.
    unsafe {
        enter::<I, 1, 8>(
            (mask, len),
            room,
            #[inline(always)]
            move |isa, at, choice, slot| {
                let positions = isa.add_bytes(first + at as i64, CHOSEN[choice]);
                to.add(slot).cast::<[i64; 8]>().write(positions);
            },
            #[inline(always)]
            move |at, slot| to.add(slot).write(first + at as i64),
        )
    }
}
