//! Moves elements between layouts and byte orders without looking at their values.

use std::mem::MaybeUninit;

use strida_dtype::DType;
use strida_kernel::{Bare, Block, Key, Op, Strided, Swap, Transpose, find};

use crate::chain::{Links, Slot};

/// Rows shorter than this are walked column by column, so that the inner loop is the long one.
const SHORT_ROW: usize = 8;
/// The rows that such a walk covers at a time, so that they stay in the cache between columns.
pub(super) const COLUMN_RUN: usize = 256;
/// Fewer elements than this are not worth looking up a backend's kernel for.
const KERNEL_FROM: usize = 64;

/// A copy within one dtype, which may reverse the byte order.
#[derive(Clone, Debug)]
pub struct Mover {
    dtype: DType,
    swap: bool,
    /// Whether elements go one by one, and part by part.
    by_parts: bool,
    kernel: Option<unsafe fn(&Block<'_>)>,
}

impl Mover {
    /// A mover for about `count` elements of `dtype` in all.
    pub fn new(dtype: &DType, swap: bool, count: usize) -> Self {
        let kernel = match swap {
            _ if count < KERNEL_FROM || !dtype.is_plain() => None,
            true => {
                find::<Swap>(Op::ONLY, Key::Size(dtype.storage().swap_unit())).map(|swap| swap.0)
            }
            false => find::<Transpose>(Op::ONLY, Key::Size(dtype.itemsize()))
                .map(|transpose| transpose.0),
        };
        Self { dtype: dtype.clone(), swap, by_parts: !dtype.is_plain(), kernel }
    }

    /// A mover of records that leaves their padding alone.
    pub(super) fn sparing_padding(dtype: &DType) -> Self {
        Self { dtype: dtype.clone(), swap: false, by_parts: true, kernel: None }
    }

    /// Makes transposes write around the caches, if a backend can, and says whether one can.
    pub(super) fn stream_transposes(&mut self) -> bool {
        let kernel = find::<Transpose>(Transpose::STREAMING, Key::Size(self.dtype.itemsize()))
            .filter(|_| !self.swap && self.dtype.is_plain());
        kernel.map(|transpose| self.kernel = Some(transpose.0)).is_some()
    }

    /// Appends the move to a chain, if it is a byte swap of whole elements that a backend does.
    pub(super) fn link(&self, links: &mut Links, from: Slot, to: Slot) -> Option<()> {
        let size = self.dtype.itemsize();
        let whole = self.swap && self.dtype.storage().swap_unit() == size && size <= Bare::WIDEST;
        let run = self.kernel.filter(|_| whole)?;
        links.push_move(run, 1, [from, to]);
        Some(())
    }

    /// Moves `outer` rows of `inner` elements.
    ///
    /// # Safety
    /// The source is initialised, the destination is writable, and they do not overlap. Elements
    /// that own resources are valid and aligned in both.
    pub unsafe fn run(&self, from: Strided, to: Strided, inner: usize, outer: usize) {
        let operands = [from, to];
        let block = Block::new(&operands, inner, outer);
        let storage = self.dtype.storage();
        // SAFETY: the caller's promise; each arm checks the layout that its kernel asks for.
        unsafe {
            if self.by_parts {
                for_each(&block, |from, to| storage.assign_parts(from, to));
            } else if self.swap {
                self.swap_bytes(&block);
            } else {
                self.copy_bytes(&block);
            }
        }
    }

    /// Moves the elements that the last of the block's three operands selects, with no branch per
    /// element. It does nothing, and returns false, unless they are plain numbers in one byte order.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and the mask is initialised bytes.
    pub(super) unsafe fn run_masked(&self, block: &Block<'_>) -> bool {
        let copy: unsafe fn(&Block<'_>) = match self.dtype.itemsize() {
            _ if self.swap || self.by_parts => return false,
            1 => copy_masked::<1>,
            2 => copy_masked::<2>,
            4 => copy_masked::<4>,
            8 => copy_masked::<8>,
            16 => copy_masked::<16>,
            _ => return false,
        };
        // SAFETY: the caller's promise.
        unsafe { copy(block) };
        true
    }

    unsafe fn copy_bytes(&self, block: &Block<'_>) {
        let ([from, to], size) = (block.split(), self.dtype.itemsize());
        let (inner, outer, step) = (block.inner(), block.outer(), size as isize);
        // SAFETY: as in `run`.
        unsafe {
            if from.inner == step && to.inner == step {
                // Each row is one wide element.
                return copy_sized(
                    inner * size,
                    &Block::new(&[from.transposed(), to.transposed()], outer, 1),
                );
            }
            match self.kernel {
                Some(transpose)
                    if from.outer == step
                        && from.inner != 0
                        && to.inner == step
                        && inner.min(outer) >= 4 =>
                {
                    transpose(block)
                }
                _ => copy_sized(size, block),
            }
        }
    }

    unsafe fn swap_bytes(&self, block: &Block<'_>) {
        let ([from, to], size, unit) =
            (block.split(), self.dtype.itemsize(), self.dtype.storage().swap_unit());
        let units = |operand: Strided| Strided { inner: unit as isize, ..operand };
        let dense = from.inner == size as isize && to.inner == size as isize;
        // SAFETY: as in `run`; an element is a whole number of units.
        unsafe {
            if dense {
                let operands = [units(from), units(to)];
                let block = Block::new(&operands, block.inner() * (size / unit), block.outer());
                return self
                    .kernel
                    .map_or_else(|| swap_sized(unit, &block), |kernel| kernel(&block));
            }
            for part in 0..size / unit {
                let operands = [from, to]
                    .map(|operand| Strided { ptr: units(operand).at(0, part), ..operand });
                swap_sized(unit, &Block::new(&operands, block.inner(), block.outer()));
            }
        }
    }
}

/// Calls `each` with the source and destination of every element, in whatever order is fastest.
#[inline(always)]
fn for_each(block: &Block<'_>, each: impl Fn(*const u8, *mut u8)) {
    let rows = |from: Strided, to: Strided, inner, outer| {
        for row in 0..outer {
            // Moving the pointers takes as long as moving an element, so four share that.
            let one = |column| each(from.at(row, column), to.at(row, column));
            (0..inner / 4).for_each(|group| (0..4).for_each(|at| one(4 * group + at)));
            (inner / 4 * 4..inner).for_each(one);
        }
    };
    let ([from, to], inner, outer) = (block.split(), block.inner(), block.outer());
    let by_column = inner < SHORT_ROW && outer > inner;
    let run = if by_column { COLUMN_RUN } else { outer.max(1) };
    for start in (0..outer).step_by(run) {
        let (from, to, len) = (from.offset(start, 0), to.offset(start, 0), run.min(outer - start));
        let (from, to, inner, outer) = if by_column {
            (from.transposed(), to.transposed(), len, inner)
        } else {
            (from, to, inner, len)
        };
        rows(from, to, inner, outer);
    }
}

/// # Safety
/// As for [`Mover::run`], with elements of `size` bytes.
pub(crate) unsafe fn copy_sized(size: usize, block: &Block<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            0 => {}
            1 => copy_fixed::<1>(block),
            2 => copy_fixed::<2>(block),
            4 => copy_fixed::<4>(block),
            8 => copy_fixed::<8>(block),
            16 => copy_fixed::<16>(block),
            3 => copy_ends::<2>(size, block),
            5..8 => copy_ends::<4>(size, block),
            9..16 => copy_ends::<8>(size, block),
            17..=32 => copy_ends::<16>(size, block),
            33..=64 => copy_ends::<32>(size, block),
            _ => for_each(block, |from, to| from.copy_to_nonoverlapping(to, size)),
        }
    }
}

unsafe fn copy_fixed<const N: usize>(block: &Block<'_>) {
    let [from, to] = block.split();
    // SAFETY: as for `copy_sized`, and a row that is filled has at least one piece.
    unsafe {
        match block.inner() * N {
            bytes if from.inner != 0 || to.inner != N as isize || bytes < 4.max(2 * N) => {
                for_each(block, |from, to| from.copy_to_nonoverlapping(to, N));
            }
            ..8 => fill::<N, 4>(block),
            8..16 => fill::<N, 8>(block),
            16..32 => fill::<N, 16>(block),
            _ => fill::<N, 32>(block),
        }
    }
}

/// Fills each row with its one element of `N` bytes, in pieces of which the last may overlap.
///
/// # Safety
/// As for [`copy_sized`]. The target's rows are contiguous and at least a `PIECE` long, and that is
/// a multiple of `N`.
#[inline(always)]
unsafe fn fill<const N: usize, const PIECE: usize>(block: &Block<'_>) {
    let ([from, to], last) = (block.split(), block.inner() * N - PIECE);
    for row in 0..block.outer() {
        // SAFETY: the caller's promise, and there are more than enough copies for a piece.
        unsafe {
            let copies = [from.at(row, 0).cast::<MaybeUninit<[u8; N]>>().read(); 32];
            let piece = copies.as_ptr().cast::<MaybeUninit<[u8; PIECE]>>().read();
            let put = |at| to.at(row, 0).add(at).cast::<MaybeUninit<[u8; PIECE]>>().write(piece);
            (0..last).step_by(PIECE).for_each(put);
            put(last);
        }
    }
}

/// What is not selected is copied too, but to a local, since a random branch costs more than that.
unsafe fn copy_masked<const N: usize>(block: &Block<'_>) {
    let mut discarded = MaybeUninit::<[u8; N]>::uninit();
    let discard = discarded.as_mut_ptr().cast::<u8>();
    let Ok(()) = block.try_for_each(|[from, to, mask]| {
        // SAFETY: as for `Mover::run_masked`.
        unsafe {
            from.copy_to_nonoverlapping(
                std::hint::select_unpredictable(mask.read() != 0, to, discard),
                N,
            )
        };
        Ok::<(), std::convert::Infallible>(())
    });
}

/// Copies elements of `N` to `2 * N` bytes as their first `N` and their last `N`, with no call.
unsafe fn copy_ends<const N: usize>(size: usize, block: &Block<'_>) {
    // SAFETY: as for `copy_sized`, and `size >= N`.
    for_each(block, |from, to| unsafe {
        from.copy_to_nonoverlapping(to, N);
        from.add(size - N).copy_to_nonoverlapping(to.add(size - N), N);
    });
}

unsafe fn swap_sized(size: usize, block: &Block<'_>) {
    #[inline(always)]
    unsafe fn swap_as<T>(block: &Block<'_>, swap: fn(T) -> T) {
        // SAFETY: as for `copy_sized`.
        for_each(block, |from, to| unsafe {
            to.cast::<T>().write_unaligned(swap(from.cast::<T>().read_unaligned()))
        });
    }
    // SAFETY: as for `copy_sized`.
    unsafe {
        match size {
            2 => swap_as(block, u16::swap_bytes),
            4 => swap_as(block, u32::swap_bytes),
            8 => swap_as(block, u64::swap_bytes),
            _ => for_each(block, |from, to| {
                (0..size).for_each(|i| to.add(i).write(from.add(size - 1 - i).read()))
            }),
        }
    }
}
