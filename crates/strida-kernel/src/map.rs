//! Runs a closure over a block, in a form that the compiler vectorises for each instruction set.
//!
//! A row goes in groups of a fixed length. A group's results are gathered in a local array and then
//! stored, so the compiler need not fear that a store changes an input, and work in place is as fast as
//! any. A scalar input is spread over one group, which is read again and again.

use core::mem::MaybeUninit;
use core::sync::atomic::{Ordering, compiler_fence};

use smallvec::SmallVec;
use strida_dtype::{Element, Result, assign_element};

use crate::cache::LINE;
use crate::closures::Inputs;
use crate::{Block, Context, Stream, Strided, vectorized};

/// The size of the largest element that goes in groups.
const WIDEST: usize = 16;
/// The most elements in a group.
const GROUP: usize = 32;
/// The results that are gathered before they are streamed.
const STREAMED_BYTES: usize = 1024;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Room<const BYTES: usize>([MaybeUninit<u8>; BYTES]);

impl<const BYTES: usize> Room<BYTES> {
    const EMPTY: Self = Self([MaybeUninit::uninit(); BYTES]);

    #[inline(always)]
    fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

/// On other processors, such as microcontrollers, groups would only cost code and stack.
const HAS_VECTORS: bool =
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_family = "wasm"));

/// Whether elements of `T` are plain and fit a vector.
pub(crate) const fn is_lane<T: Element>() -> bool {
    HAS_VECTORS
        && T::STORAGE.is_plain()
        && size_of::<T>().is_power_of_two()
        && size_of::<T>() <= WIDEST
}

/// Stores `f` of the inputs at each position of `block`.
///
/// # Safety
/// The caller's side of [`LoopFn`](crate::LoopFn), for operands that hold `I` and `R`.
pub(crate) unsafe fn map<I: Inputs, R: Element>(
    context: &Context<'_>,
    block: &Block<'_>,
    f: &impl Fn(I) -> Result<R>,
) -> Result<()> {
    // SAFETY: the caller's promise, and each way is taken only where the steps suit it.
    unsafe {
        if const { I::ARE_LANES && is_lane::<R>() }
            && context.is_streaming()
            && suits_groups::<R>(block, I::SIZES)
        {
            return streamed(block, &|block| by_rows(block, f));
        }
        by_rows(block, f)
    }
}

/// Whether rows hold a group, the output is dense, and each input is dense or a scalar.
#[inline]
fn suits_groups<R>(block: &Block<'_>, sizes: &[usize]) -> bool {
    let (inputs, output) = block.operands().split_at(sizes.len());
    block.inner() >= group_len::<R>()
        && output[0].inner == size_of::<R>() as isize
        && inputs.iter().zip(sizes).all(|(input, &size)| [0, size as isize].contains(&input.inner))
}

/// Reductions call a loop on rows of sixteen, so only bytes, which need more to fill a vector, get more.
const fn group_len<R>() -> usize {
    if size_of::<R>() == 1 { GROUP } else { GROUP / 2 }
}

/// # Safety
/// As for [`map`].
#[inline(never)]
unsafe fn by_rows<I: Inputs, R: Element>(
    block: &Block<'_>,
    f: &impl Fn(I) -> Result<R>,
) -> Result<()> {
    let nin = I::SIZES.len();
    let inputs: [Strided; 4] = core::array::from_fn(|i| block.operands()[i.min(nin)]);
    let (output, in_groups) = (block.operands()[nin], suits_groups::<R>(block, I::SIZES));
    for row in 0..block.outer() {
        let mut done = 0;
        // SAFETY: the caller's promise, and groups are taken only where the steps suit them.
        unsafe {
            if const { I::ARE_LANES && is_lane::<R>() } && in_groups {
                let (inputs, count) =
                    (inputs.map(|input| input.offset(row, 0)), block.inner() / group_len::<R>());
                vectorized(
                    f,
                    #[inline(always)]
                    |f| groups(inputs, output.at(row, 0), count, f),
                )?;
                done = count * group_len::<R>();
            }
            for at in done..block.inner() {
                assign_element(output.at(row, at), f(I::read(|i| inputs[i].at(row, at)))?);
            }
        }
    }
    Ok(())
}

/// Computes `count` groups of one row.
///
/// # Safety
/// As for [`map`]; the row has that many groups and [suits them](suits_groups), and all types are lanes.
#[inline(always)]
unsafe fn groups<I: Inputs, R: Element>(
    inputs: [Strided; 4],
    output: *mut u8,
    count: usize,
    f: &impl Fn(I) -> Result<R>,
) -> Result<()> {
    let len = group_len::<R>();
    let mut spread = [Room::<{ GROUP * WIDEST }>::EMPTY; 4];
    let mut starts = inputs.map(|input| input.ptr);
    // SAFETY: the caller's promise. A room holds a group of any lane, and lanes are plain.
    unsafe {
        for (i, (room, &size)) in spread.iter_mut().zip(I::SIZES).enumerate() {
            if inputs[i].inner == 0 {
                starts[i] = room.as_mut_ptr();
                (0..len).for_each(|at| starts[i].add(at * size).copy_from(inputs[i].ptr, size));
            }
        }
        for group in 0..count {
            // This emits nothing. Without it the compiler vectorises across groups for AVX-512, with
            // gathers and scatters.
            compiler_fence(Ordering::SeqCst);
            let firsts: [_; 4] = core::array::from_fn(|i| {
                starts[i].wrapping_offset((group * len) as isize * inputs[i].inner)
            });
            let mut results = [const { MaybeUninit::<R>::uninit() }; GROUP];
            for (at, result) in results[..len].iter_mut().enumerate() {
                result.write(f(I::read(|i| firsts[i].add(at * I::SIZES[i])))?);
            }
            let bytes = len * size_of::<R>();
            output.add(group * bytes).copy_from_nonoverlapping(results.as_ptr().cast(), bytes);
        }
    }
    Ok(())
}

/// Has `compute` write the whole cache lines of each row to a buffer, and streams them from there.
///
/// # Safety
/// `block` is valid for `compute`, whose one output is the last operand, dense, and of lanes.
unsafe fn streamed(block: &Block<'_>, compute: &dyn Fn(&Block<'_>) -> Result<()>) -> Result<()> {
    let Some(stream) = Stream::find() else { return compute(block) };
    // SAFETY: a backend registers only what the processor can run.
    let _fence = unsafe { stream.begin() };
    let mut operands = SmallVec::<[Strided; 5]>::from_slice(block.operands());
    let (last, mut room) = (operands.len() - 1, Room::<STREAMED_BYTES>::EMPTY);
    let size = operands[last].inner as usize;
    let buffer = Strided::dense(room.as_mut_ptr(), size, 0);
    for row in 0..block.outer() {
        let mut at = 0;
        while at < block.inner() {
            operands
                .iter_mut()
                .zip(block.operands())
                .for_each(|(to, all)| *to = all.offset(row, at));
            let (output, left) = (operands[last], block.inner() - at);
            let to_line = output.ptr.addr().wrapping_neg() % LINE;
            let bytes = (left * size / LINE * LINE).min(STREAMED_BYTES);
            if to_line > 0 || bytes == 0 {
                // Elements that straddle the start of a line never come into step with the lines.
                let comes_into_step = to_line > 0 && to_line.is_multiple_of(size);
                let len = if comes_into_step { left.min(to_line / size) } else { left };
                compute(&Block::new(&operands, len, 1))?;
                at += len;
                continue;
            }
            operands[last] = buffer;
            compute(&Block::new(&operands, bytes / size, 1))?;
            let ends = [buffer, output].map(|end| Strided::new(end.ptr, 1, 0));
            // SAFETY: these are whole lines that `compute` wrote, and the output starts a line.
            unsafe { (stream.copy)(&Block::new(&ends, bytes, 1)) };
            at += bytes / size;
        }
    }
    Ok(())
}
