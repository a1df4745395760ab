//! Moves elements between layouts and byte orders without looking at their values.

use core::mem::MaybeUninit;

use strida_dtype::DType;
use strida_kernel::cache::LINE;
use strida_kernel::rows::{copy_row, gathers_by_vectors};
use strida_kernel::{Block, DenseKernel, Key, Op, Strided, Swap, Transpose, find};
use strida_platform::HAS_STD;

use crate::bytes::{copy_bytes, copy_masked, copy_masked_ends, for_each, swap_sized};
use crate::chain::{Links, Slot};

/// Fewer elements than this are not worth looking up a backend's kernel for.
const KERNEL_FROM: usize = 64;

/// Copies elements of one dtype between blocks. Those that own resources are cloned.
#[derive(Clone, Debug)]
pub struct Copier {
    dtype: DType,
    swap: bool,
    /// Whether elements go one by one, and part by part.
    by_parts: bool,
    kernel: Option<unsafe fn(&Block<'_>)>,
}

impl Copier {
    /// A copier for a few elements of `dtype` at a time, which keeps their byte order.
    #[inline]
    pub fn of(dtype: &DType) -> Self {
        Self { dtype: dtype.clone(), swap: false, by_parts: !dtype.is_plain(), kernel: None }
    }

    /// A copier for about `count` elements of `dtype` in all.
    pub(super) fn new(dtype: &DType, swap: bool, count: usize) -> Self {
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

    /// A copier of records that leaves their padding alone.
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
        let whole =
            self.swap && self.dtype.storage().swap_unit() == size && size <= DenseKernel::WIDEST;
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
                self.copy(&block);
            }
        }
    }

    /// Moves the elements that the last of the block's three operands selects, with no branch per
    /// element. It does nothing, and returns false, unless they are short, plain and in one byte order.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and the mask is initialised bytes.
    pub(super) unsafe fn run_masked(&self, block: &Block<'_>) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            match self.dtype.itemsize() {
                _ if self.swap || self.by_parts => return false,
                1 => copy_masked::<1>(block),
                2 => copy_masked::<2>(block),
                4 => copy_masked::<4>(block),
                8 => copy_masked::<8>(block),
                16 => copy_masked::<16>(block),
                _ if !HAS_STD => return false,
                size @ 5..8 => copy_masked_ends::<4>(size, block),
                size @ 9..16 => copy_masked_ends::<8>(size, block),
                size @ 17..=32 => copy_masked_ends::<16>(size, block),
                size @ 33..=64 => copy_masked_ends::<32>(size, block),
                _ => return false,
            }
        }
        true
    }

    unsafe fn copy(&self, block: &Block<'_>) {
        let ([from, to], size) = (block.split(), self.dtype.itemsize());
        let (inner, outer, step) = (block.inner(), block.outer(), size as isize);
        // SAFETY: as in `run`.
        unsafe {
            match self.kernel {
                Some(transpose)
                    if from.outer == step
                        && from.inner != 0
                        && from.inner != step
                        && to.inner == step
                        && inner.min(outer) >= 4 =>
                {
                    transpose(block)
                }
                Some(transpose)
                    if size <= 2
                        && gathers_by_vectors(from.outer, size)
                        && from.inner.unsigned_abs() >= LINE
                        && to.inner == step
                        && inner.min(outer) >= 32 =>
                {
                    transpose_gathered(transpose, size, block)
                }
                _ => copy_bytes(size, block),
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
            if size == unit {
                return swap_sized(unit, block);
            }
            // Each element is a row of units, so that memory is crossed only once.
            for row in 0..block.outer() {
                let operands =
                    [from, to].map(|it| Strided::new(it.at(row, 0), unit as isize, it.inner));
                swap_sized(unit, &Block::new(&operands, size / unit, block.inner()));
            }
        }
    }
}

/// Transposes narrow elements whose columns have gaps, by closing those in a tile at a time.
///
/// # Safety
/// As for [`Copier::run`]. `transpose` is for elements of `size` bytes, and the target's rows are contiguous.
#[inline(never)]
unsafe fn transpose_gathered(transpose: unsafe fn(&Block<'_>), size: usize, block: &Block<'_>) {
    const TALL: usize = 128;
    let ([from, to], mut tile) = (block.split(), MaybeUninit::<[u8; TALL * LINE]>::uninit());
    let tile = Strided::dense(tile.as_mut_ptr().cast(), size, TALL);
    for left in (0..block.inner()).step_by(LINE / size) {
        for top in (0..block.outer()).step_by(TALL) {
            let (columns, rows) =
                ((LINE / size).min(block.inner() - left), TALL.min(block.outer() - top));
            let source = from.offset(top, left).transposed();
            // SAFETY: the caller's promise, and the tile has room for that many columns of that many rows.
            unsafe {
                (0..columns)
                    .for_each(|at| copy_row(source.offset(at, 0), tile.offset(at, 0), size, rows));
                transpose(&Block::new(&[tile.transposed(), to.offset(top, left)], columns, rows));
            }
        }
    }
}
