//! The two functions of an [`ArgReduce`].
//!
//! Tracking a position for every lane costs more than finding the extreme. So a long row is reduced
//! a chunk at a time, and only the chunk that won is searched. Unless the row climbs, a comparison
//! with the best so far dismisses most chunks. Short rows and columns give each lane a search of
//! its own.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_dtype::{Class, DType, Element, Result};
use strida_kernel::cache::{LINE, prefetch_near};
use strida_kernel::{ArgReduce, Backend, Block, Key, Strided};

use super::stored::{Bool, Stored};
use super::tree::{fold_lanes, inlined, load_ahead, pairs_of_eight, unordered};
use crate::ops::{Neutral, all_set, combine, integer, real};
use crate::packed::{Integer, Kernel, Packed, WIDEST};
use crate::{Float, Real, Vector};

/// Rows with fewer elements than this get a lane each, as do those that fill no register.
const SHORT: usize = 32;
/// The bytes of a chunk.
const CHUNK: usize = 2048;
/// The rows whose winner is tracked in lanes, which may be bytes, before it is written out.
const GROUP: usize = 16;
/// The rows after which most groups of random elements leave every winner as it is.
const SETTLED: usize = 128;

/// What is searched for, among elements of one type.
pub(super) trait Goal {
    type Element: Stored;
    /// The integer of the element's size.
    type Lane: Integer;
    /// Gives the better of two, or a missing value if there is one.
    type Best: Neutral;

    /// The mask of the lanes where `later` wins against an earlier `best`.
    fn beats<B: Packed>(later: B, best: B) -> B::Mask;

    /// The mask of some of the lanes where `later` does not win: those that one instruction finds.
    #[inline(always)]
    fn loses<B: Packed>(later: B, best: B) -> B::Mask {
        !Self::beats(later, best)
    }

    /// Whether `best`, which is in every lane, is known to be beyond beating.
    #[inline(always)]
    fn is_final<B: Packed>(_best: B) -> bool {
        false
    }
}

pub(super) struct Whole<T, const MAX: bool>(PhantomData<T>);
pub(super) struct Floating<T, Lane, const MAX: bool>(PhantomData<(T, Lane)>);

macro_rules! goals {
    ($($max:literal $best:ident $worst:ident, |$a:ident, $b:ident| $whole:expr, $loses:ident;)+) => {$(
        impl<T: Integer + Stored> Goal for Whole<T, $max> {
            type Element = T;
            type Lane = T;
            type Best = integer::$best<T>;

            #[inline(always)]
            fn beats<B: Packed>($a: B, $b: B) -> B::Mask {
                $whole
            }

            #[inline(always)]
            fn is_final<B: Packed>(best: B) -> bool {
                let ultimate = T::clean(integer::$worst::<T>::neutral::<B>(best.isa()));
                !B::any::<T>(Self::beats(ultimate, best))
            }
        }

        impl<T: Real + Stored, Lane: Integer> Goal for Floating<T, Lane, $max> {
            type Element = T;
            type Lane = Lane;
            type Best = real::$best<T>;

            #[inline(always)]
            fn beats<B: Packed>(later: B, best: B) -> B::Mask {
                let (later, best) = (later.floats::<T>(), best.floats::<T>());
                B::of_mask::<T::Vector<B::Isa>>(!(later.$loses(best) | best.is_nan()))
            }

            #[inline(always)]
            fn loses<B: Packed>(later: B, best: B) -> B::Mask {
                B::of_mask::<T::Vector<B::Isa>>(later.floats::<T>().$loses(best.floats::<T>()))
            }
        }
    )+};
}

goals! {
    true Maximum Minimum, |later, best| later.gt::<T>(best), le;
    false Minimum Maximum, |later, best| best.gt::<T>(later), ge;
}

/// # Safety
/// The processor has the instruction set.
pub(super) unsafe fn register<B: Packed>(backend: Backend) -> Result<()> {
    fn class<T: Element>() -> Class {
        DType::of::<T>().class()
    }
    fn kernel<B: Packed, G: Goal>() -> ArgReduce {
        ArgReduce::new(B::enter::<ArgOfRows<G>>, B::enter::<Columns<G>>)
    }
    macro_rules! both {
        ($goal:ident<$($type:ty),+>) => {
            [kernel::<B, $goal<$($type,)+ true>>(), kernel::<B, $goal<$($type,)+ false>>()]
        };
    }
    let all = [
        (class::<bool>(), both!(Whole<Bool>)),
        (class::<i8>(), both!(Whole<i8>)),
        (class::<u8>(), both!(Whole<u8>)),
        (class::<i16>(), both!(Whole<i16>)),
        (class::<u16>(), both!(Whole<u16>)),
        (class::<i32>(), both!(Whole<i32>)),
        (class::<u32>(), both!(Whole<u32>)),
        (class::<i64>(), both!(Whole<i64>)),
        (class::<u64>(), both!(Whole<u64>)),
        (class::<f32>(), both!(Floating<f32, u32>)),
        (class::<f64>(), both!(Floating<f64, u64>)),
    ];
    // SAFETY: the caller's promise, and each pair of kernels is for the class beside it (invariant
    // 8).
    all.into_iter().try_for_each(|(class, [most, least])| unsafe {
        strida_kernel::register(backend, ArgReduce::ARGMAX, Key::Classes(&[class]), most)?;
        strida_kernel::register(backend, ArgReduce::ARGMIN, Key::Classes(&[class]), least)
    })
}

/// The byte at `offset` of a register, which is the low one of a lane that starts there.
#[inline(always)]
fn byte_of<B: Packed>(register: &B, offset: usize) -> u8 {
    // SAFETY: the offset is brought inside the register, all of whose bytes are initialised.
    unsafe { core::ptr::from_ref(register).cast::<u8>().add(offset % B::BYTES).read() }
}

/// The best of `count` registers in each lane, starting from `best`, and the number of the
/// register that it came from, counted from 1; 0 if none won.
#[inline(always)]
fn contest<G: Goal, B: Packed>(mut best: B, count: usize, next: impl Fn(usize) -> B) -> (B, B) {
    let (mut winner, mut number) = (best.constant::<u8>(0), best.constant::<u8>(0));
    for index in 0..count {
        let (later, one) = (next(index), best.constant::<G::Lane>(1));
        let wins = G::beats(later, best);
        number = number.add::<G::Lane>(one);
        best = B::select::<G::Lane>(wins, later, best);
        winner = B::select::<G::Lane>(wins, number, winner);
    }
    (best, winner)
}

/// The [`contest`] of a whole group, as two whose comparisons do not wait for each other.
#[inline(always)]
fn contest_in_halves<G: Goal, B: Packed>(best: B, next: impl Copy + Fn(usize) -> B) -> (B, B) {
    const HALF: usize = GROUP / 2;
    let (best, winner) = contest::<G, B>(best, HALF, next);
    let (later, number) = contest::<G, B>(
        next(HALF),
        HALF - 1,
        #[inline(always)]
        |index| next(HALF + 1 + index),
    );
    let (wins, first) = (G::beats(later, best), best.constant::<G::Lane>(HALF as u64 + 1));
    let number = number.add::<G::Lane>(first);
    (B::select::<G::Lane>(wins, later, best), B::select::<G::Lane>(wins, number, winner))
}

/// [`ArgReduce::rows`].
struct ArgOfRows<G>(PhantomData<G>);

impl<G: Goal> Kernel for ArgOfRows<G> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], count) = (block.split(), block.inner());
        // SAFETY: the contract of `ArgReduce::rows`, and the other rows fill a register (invariants
        // 1, 2 and 8).
        unsafe {
            if count < SHORT.max(B::BYTES / G::Lane::SIZE) {
                return short_rows::<G, B>(isa, input, output, count, block.outer());
            }
            ArgOfLongRows::<G>::run::<B>(isa, block);
        }
    }
}

/// [`ArgReduce::rows`], for rows that fill a register.
pub(super) struct ArgOfLongRows<G>(PhantomData<G>);

impl<G: Goal> Kernel for ArgOfLongRows<G> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], bytes) = (block.split(), block.inner() * G::Lane::SIZE);
        for row in 0..block.outer() {
            // SAFETY: the contract of `ArgReduce::rows` (invariants 1, 2 and 8), and the rows are
            // that long.
            unsafe {
                let found = long_row::<G, B>(isa, input.at(row, 0), bytes);
                output.at(row, 0).cast::<i64>().write((found / G::Lane::SIZE) as i64);
            }
        }
    }
}

/// # Safety
/// The contract of [`ArgReduce::rows`], and `width` fits in a byte.
#[inline(always)]
unsafe fn short_rows<G: Goal, B: Packed>(
    isa: B::Isa,
    input: Strided,
    output: Strided,
    width: usize,
    rows: usize,
) {
    let (size, slot) = (G::Lane::SIZE, G::Lane::SIZE.max(4));
    // With too few rows, every lane takes the same one.
    let (step, taken) =
        if rows < B::BYTES / slot { (0, 1) } else { (input.outer, B::BYTES / slot) };
    for next in (0..rows).step_by(taken) {
        // The last rows move back to fit, and some are done again.
        let row = next.min(rows - taken);
        let start = input.at(row, 0);
        // SAFETY: the `taken` rows from `row` on are in the block, and have `width` elements
        // (invariant 1).
        unsafe {
            let (_, winner) = contest::<G, B>(
                G::Element::clean(B::gather::<G::Element>(isa, start, step)),
                width - 1,
                #[inline(always)]
                |index| {
                    G::Element::clean(B::gather::<G::Element>(
                        isa,
                        start.add((index + 1) * size),
                        step,
                    ))
                },
            );
            for lane in (0..B::BYTES / slot).filter(|&lane| lane < taken) {
                output.at(row + lane, 0).cast::<i64>().write(byte_of(&winner, lane * slot).into());
            }
        }
    }
}

/// The offset of the winner, in bytes.
///
/// # Safety
/// `row` has `bytes` bytes, which is at least a register.
#[inline(always)]
unsafe fn long_row<G: Goal, B: Packed>(isa: B::Isa, row: *const u8, bytes: usize) -> usize {
    let (mut best, mut start, mut at) = (G::Best::neutral::<B>(isa), 0, 0);
    let mut climbs = true;
    // SAFETY: every chunk has at least a register, and every load is moved back to fit the row
    // (invariant 1).
    unsafe {
        while at < bytes {
            let len = if bytes - at < CHUNK + B::BYTES { bytes - at } else { CHUNK };
            let register = inlined(
                #[inline(always)]
                |index| G::Element::load::<B>(isa, row.add(at), index),
            );
            let dismissed = len == CHUNK
                && !climbs
                && all_set::<G::Lane, B>(
                    0..CHUNK / B::BYTES,
                    #[inline(always)]
                    |index| G::loses(load_ahead::<G::Element, B>(isa, row.add(at), index), best),
                );
            if !dismissed {
                // A long chunk may be read twice more, and memory would be idle meanwhile.
                (len..if bytes > CHUNK / 2 { 2 * len } else { 0 })
                    .step_by(LINE)
                    .for_each(|ahead| prefetch_near(row.wrapping_add(at + ahead)));
                let last = G::Element::load(isa, row.add(at + len - B::BYTES), 0);
                let quick = match len / B::BYTES {
                    0..4 => None,
                    count => G::Best::shortcut(register, (count, last), |lanes| lanes),
                };
                let lanes = match quick {
                    Some(lanes) => lanes,
                    None => {
                        unordered::<G::Element, G::Best, B>(isa, row.add(at), len / G::Lane::SIZE)
                    }
                };
                climbs = at == 0 || B::any::<G::Lane>(G::beats(lanes, best));
                if climbs {
                    (best, start) = (fold_lanes::<G::Element, G::Best, B>(lanes), at);
                    if G::is_final(best) {
                        break;
                    }
                }
            }
            at += len;
        }
        // Unless the winner is missing, no element is, and one comparison tells them from it.
        let is_present = B::any::<G::Lane>(G::loses(best, best));
        while is_present
            && start + 4 * B::BYTES <= bytes
            && all_set::<G::Lane, B>(
                0..4,
                #[inline(always)]
                |index| !G::loses(best, G::Element::load(isa, row.add(start), index)),
            )
        {
            start += 4 * B::BYTES;
        }
        loop {
            let at = start.min(bytes - B::BYTES);
            let equal = !G::beats(best, G::Element::load(isa, row.add(at), 0));
            if B::any::<G::Lane>(equal) {
                return at
                    + G::Lane::SIZE * B::mask_bits::<G::Lane>(equal).trailing_zeros() as usize;
            }
            // Only a row that changed meanwhile can lack its own extreme.
            if at == bytes - B::BYTES {
                return at;
            }
            start += B::BYTES;
        }
    }
}

/// [`ArgReduce::columns`].
struct Columns<G>(PhantomData<G>);

impl<G: Goal> Kernel for Columns<G> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(B::BYTES <= ArgReduce::NARROWEST || B::MASKED_MOVES) };
        let ([input, output], size) = (block.split(), G::Lane::SIZE);
        let (bytes, rows) = (block.inner() * size, block.outer());
        // The bytes of a row that a register holds. Its other lanes stay zero, and never win.
        let width =
            if const { B::BYTES <= ArgReduce::NARROWEST } { B::BYTES } else { B::BYTES.min(bytes) };
        let mut running = MaybeUninit::<[u8; ArgReduce::WIDEST]>::uninit();
        let running = running.as_mut_ptr().cast::<u8>();
        // SAFETY: the contract of `ArgReduce::columns` (invariants 1, 2 and 8). Every register is
        // inside its row, and has a place of its own in `running`, which the first group writes before
        // any other reads it.
        unsafe {
            let load = inlined(
                #[inline(always)]
                |from: *const u8| match const { B::BYTES <= ArgReduce::NARROWEST } {
                    true => G::Element::load::<B>(isa, from, 0),
                    false => G::Element::load_first(B::splat::<u8>(isa, 0), from, width),
                },
            );
            (0..block.inner()).for_each(|column| output.at(0, column).cast::<i64>().write(0));
            for first in (1..rows).step_by(GROUP) {
                for place in (0..bytes).step_by(B::BYTES) {
                    // The last register may overlap the one before, and finds the same winners there.
                    let at = place.min(bytes - width);
                    let before = if first == 1 { input.ptr.add(at) } else { running.add(place) };
                    let (best, count) = (load(before), GROUP.min(rows - first));
                    let next = inlined(
                        #[inline(always)]
                        |row| load(input.at(first + row, 0).add(at)),
                    );
                    // Far down the columns few groups have a winner, and a tree tells that sooner.
                    if first > SETTLED && count == GROUP {
                        let lower = inlined(
                            #[inline(always)]
                            |row: usize| next(8 + row),
                        );
                        let halves = [
                            pairs_of_eight::<G::Best, B>(next),
                            pairs_of_eight::<G::Best, B>(lower),
                        ];
                        let leader = combine::<G::Best, B>(halves[0], halves[1]);
                        if !B::any::<G::Lane>(G::beats(leader, best)) {
                            continue;
                        }
                    }
                    let (best, winner) = match count {
                        GROUP => contest_in_halves::<G, B>(best, next),
                        _ => contest::<G, B>(best, count, next),
                    };
                    best.store(running.add(place));
                    if !winner.is_clear() {
                        let mut numbers = [0; WIDEST];
                        winner.store(numbers.as_mut_ptr());
                        record(&numbers[..width], size, first - 1, output.offset(0, at / size));
                    }
                }
            }
        }
    }
}

/// Writes out the winners of a group that follows row `before`, from lanes of `size` bytes.
///
/// # Safety
/// `output` has an initialised `i64` for each lane.
#[inline(always)]
unsafe fn record(numbers: &[u8], size: usize, before: usize, output: Strided) {
    for lane in 0..numbers.len() / size {
        let (found, number) = (output.at(0, lane).cast::<i64>(), i64::from(numbers[lane * size]));
        // SAFETY: the caller's promise.
        unsafe {
            found.write(core::hint::select_unpredictable(
                number == 0,
                found.read(),
                before as i64 + number,
            ))
        };
    }
}
