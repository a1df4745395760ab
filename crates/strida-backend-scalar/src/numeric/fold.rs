//! The kernels of `accumulate`, `reduceat` and `at`, from a function of two elements.
//!
//! Their order is fixed, and each step waits for the one before, so vectors would not help.

use bytemuck::Pod;
use strida_dtype::Result;
use strida_kernel::ahead::{is_far, looking_ahead};
use strida_kernel::{At, Block, Key, Op, Scan, Segments, Strided, register};
use strida_simd::backend::Signature;

use super::each::fusing;
use crate::BACKEND;

/// A row of the generated list.
pub(crate) struct Fold {
    op: Op,
    signature: Signature,
    kernels: (Scan, Segments, At),
}

trait Binary<T>: Copy + Fn(T, T) -> T {}
impl<T, F: Copy + Fn(T, T) -> T> Binary<T> for F {}

/// A kernel of `T` and `F` that runs inside [`fusing`].
macro_rules! fused {
    ($kernel:ident($($argument:ident),+)) => {
        // SAFETY: this becomes an unsafe function with the contract of the kernel.
        |$($argument),+| fusing::<T, _>(#[inline(always)] || unsafe { $kernel::<T, F>($($argument),+) })
    };
}

impl Fold {
    /// Fails to compile unless `F` has no bytes, and `T` the size of the dtype with this `letter`.
    pub(crate) const fn new<T: Pod, F: Copy + Fn(T, T) -> T>(
        op: &'static str,
        letter: &str,
        _: F,
    ) -> Self {
        let signature = Signature::parse(letter);
        assert!(size_of::<F>() == 0 && signature.has_sizes([size_of::<T>(), 0, 0, 0]));
        let kernels = (
            Scan(fused!(scan(block))),
            Segments(fused!(segments(block, picked, starts))),
            At::new(
                fused!(at_offsets(base, offsets, values)),
                fused!(at_indices(block, target, len)),
            ),
        );
        Self { op: Op::new(op), signature, kernels }
    }

    pub(crate) fn register(&self) -> Result<()> {
        // SAFETY: `new` checked the size, and the kernels are in portable code.
        self.signature.with_classes(|class| unsafe {
            register(BACKEND, self.op, Key::Classes(class), self.kernels.0)?;
            register(BACKEND, self.op, Key::Classes(class), self.kernels.1)?;
            register(BACKEND, self.op, Key::Classes(class), self.kernels.2)
        })
    }
}

/// `F` of a total and the element at `next`.
///
/// # Safety
/// `next` is an element, and [`Fold::new`] was given a value of `F`.
#[inline(always)]
unsafe fn step<T: Pod, F: Binary<T>>(total: T, next: *const u8) -> T {
    // SAFETY: the caller's promise; `F` has no bytes.
    unsafe { core::mem::zeroed::<F>()(total, next.cast::<T>().read()) }
}

/// # Safety
/// The contract of [`Scan`].
#[inline(always)]
unsafe fn scan<T: Pod, F: Binary<T>>(block: &Block<'_>) {
    let ([seed, input, output], rows) = (block.split(), block.outer());
    for column in 0..block.inner() {
        // SAFETY: the caller's promise.
        unsafe {
            let mut total = seed.at(0, column).cast::<T>().read();
            for row in 0..rows {
                total = step::<T, F>(total, input.at(row, column));
                output.at(row, column).cast::<T>().write(total);
            }
        }
    }
}

/// # Safety
/// The contract of [`Segments`].
#[inline(always)]
unsafe fn segments<T: Pod, F: Binary<T>>(block: &Block<'_>, picked: &[u8], starts: &[i64]) {
    let ([input, output], len) = (block.split(), block.outer());
    for column in 0..block.inner() {
        // Four runs go side by side. The last is repeated to make up the number.
        for group in picked.chunks(4) {
            let numbers = [0, 1, 2, 3].map(|i| usize::from(group[i.min(group.len() - 1)]));
            let runs = numbers.map(|run| input.offset(starts[run] as usize, column));
            // SAFETY: the caller's promise.
            unsafe {
                let mut totals = runs.map(|run| run.ptr.cast::<T>().read());
                for row in 1..len {
                    totals = [0, 1, 2, 3].map(|i| step::<T, F>(totals[i], runs[i].at(row, 0)));
                }
                for (run, total) in numbers.into_iter().zip(totals) {
                    output.at(run, column).cast::<T>().write(total);
                }
            }
        }
    }
}

/// # Safety
/// The contract of [`At::offsets`].
#[inline(always)]
unsafe fn at_offsets<T: Pod, F: Binary<T>>(base: *mut u8, offsets: &[isize], values: Strided) {
    for (place, &offset) in offsets.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe {
            let element = base.offset(offset).cast::<T>();
            element.write(step::<T, F>(element.read(), values.at(0, place)));
        }
    }
}

/// # Safety
/// The contract of [`At::indices`].
#[inline(always)]
unsafe fn at_indices<T: Pod, F: Binary<T>>(block: &Block<'_>, target: *mut u8, len: usize) -> bool {
    let [indices, values] = block.split();
    // SAFETY: the caller's promise.
    let index = |place: usize| unsafe { indices.at(0, place).cast::<i64>().read() as u64 };
    let guess = |place: usize| target.cast::<T>().wrapping_add(index(place) as usize).cast();
    let updated = looking_ahead(
        0..block.inner(),
        [indices, values],
        (is_far(&[(len, size_of::<T>() as isize)]), guess),
        #[inline(always)]
        |place| {
            let (index, len) = (index(place), len as u64);
            let position = if index < len { index } else { from_end(index, len).ok_or(())? };
            // SAFETY: the caller's promise, and the position is in bounds.
            unsafe {
                let element = target.cast::<T>().add(position as usize);
                element.write(step::<T, F>(element.read(), values.at(0, place)));
            }
            Ok::<(), ()>(())
        },
    );
    updated.is_ok()
}

/// The position of a negative index, if it is in bounds.
#[cold]
#[inline]
fn from_end(index: u64, len: u64) -> Option<u64> {
    let (position, wrapped) = index.overflowing_add(len);
    wrapped.then_some(position)
}
