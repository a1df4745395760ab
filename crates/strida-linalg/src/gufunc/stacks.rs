//! The operands of a loop, behind checked methods. All the raw pointers of the crate are here.

use std::ops::Range;

use strida_array::backend::{Context, CoreOperand, Loop, fp};
use strida_array::dtype::{Class, err};
use strida_array::iter::Schedule;
use strida_array::ufunc::CoreSignature;
use strida_array::{DType, Element, Result, c64, c128};
use strida_decompose::{Decompose, Matrix};

use crate::error::from_failure;

/// The rows in a band of a copy. A band of a few columns then stays in the first-level cache,
/// whichever way the operand is laid out.
const BAND: usize = 32;
/// Threads get whole groups of this many positions, where there are enough, to fill the vectors.
const GROUP: usize = 64;

/// The work of a loop on some positions of the stack.
pub(super) type Body = fn(&Stacks<'_>) -> strida_decompose::Result<()>;

/// A number that is computed with, and its form in single precision.
pub(super) trait Value: Element + Copy + Default {
    type Single: Element + Copy;

    fn widen(single: Self::Single) -> Self;
    fn narrow(self) -> Self::Single;
}

impl Value for f64 {
    type Single = f32;

    fn widen(single: f32) -> Self {
        single.into()
    }

    fn narrow(self) -> f32 {
        self as f32
    }
}

impl Value for c128 {
    type Single = c64;

    fn widen(single: c64) -> Self {
        Self::new(single.re.into(), single.im.into())
    }

    fn narrow(self) -> c64 {
        c64::new(self.re as f32, self.im as f32)
    }
}

impl Value for i32 {
    type Single = Self;

    fn widen(single: Self) -> Self {
        single
    }

    fn narrow(self) -> Self {
        self
    }
}

/// The operands of a loop, at positions of the stack that no other thread has.
pub(super) struct Stacks<'a> {
    operands: &'a [CoreOperand<'a>],
    dtypes: &'a [DType],
    nin: usize,
    positions: Range<usize>,
}

// SAFETY: the elements are plain numbers. Inputs are only read, and each thread writes through a
// copy with positions of its own, whose elements are distinct by the contract of `CoreFn`.
unsafe impl Sync for Stacks<'_> {}

impl Stacks<'_> {
    pub(super) fn positions(&self) -> Range<usize> {
        self.positions.clone()
    }

    /// The number of operands, inputs and outputs together.
    pub(super) fn count(&self) -> usize {
        self.operands.len()
    }

    /// The rows and columns of an operand. A vector counts as a column.
    pub(super) fn shape(&self, operand: usize) -> (usize, usize) {
        let len = |axis| self.operands[operand].shape.get(axis).copied().unwrap_or(1);
        (len(0), len(1))
    }

    /// An operand, whose dtype must be `T` in one of the precisions.
    pub(super) fn operand<T: Value>(&self, index: usize) -> Stack<'_, T> {
        let (operand, dtype) = (&self.operands[index], &self.dtypes[index]);
        let is_single = !dtype.holds::<T>();
        assert!(!is_single || dtype.holds::<T::Single>());
        let stride = |axis| operand.strides.get(axis).copied().unwrap_or(0);
        Stack {
            first: operand.ptr.cast(),
            strides: [operand.step, stride(0), stride(1)],
            shape: self.shape(index),
            positions: &self.positions,
            is_single,
            is_output: index >= self.nin,
        }
    }
}

/// One operand of [`Stacks`].
pub(super) struct Stack<'a, T> {
    first: *mut T,
    /// The bytes to the next position, row and column.
    strides: [isize; 3],
    shape: (usize, usize),
    positions: &'a Range<usize>,
    is_single: bool,
    is_output: bool,
}

impl<T: Value> Stack<'_, T> {
    /// The place of an element, and the bytes to the next along `axis`, where there are `len` in all.
    #[inline(always)]
    fn line(&self, start: [usize; 3], axis: usize, len: usize) -> (*mut T, isize) {
        let (ends, mut last) = ([self.positions.end, self.shape.0, self.shape.1], start);
        last[axis] = last[axis].saturating_add(len.saturating_sub(1));
        assert!(start[0] >= self.positions.start && (0..3).all(|i| last[i] < ends[i]));
        let offset = (0..3).map(|i| self.strides[i].wrapping_mul(start[i] as isize)).sum();
        (self.first.wrapping_byte_offset(offset), self.strides[axis])
    }

    /// Reads elements from `start`, a position, row and column, along one of those three axes.
    #[inline(always)]
    pub(super) fn read_line(&self, start: [usize; 3], axis: usize, values: &mut [T]) {
        assert!(!self.is_output);
        let (first, stride) = self.line(start, axis, values.len());
        let places = (0..).map(|i| first.wrapping_byte_offset(i * stride));
        // SAFETY: `line` checked the bounds, and `Stacks::operand` the type. By the contract of
        // `CoreFn`, the elements of an input are aligned and initialised.
        unsafe {
            if self.is_single {
                values.iter_mut().zip(places).for_each(|(x, place)| *x = T::widen(*place.cast()));
            } else {
                values.iter_mut().zip(places).for_each(|(x, place)| *x = *place);
            }
        }
    }

    /// Writes `value(0)` up to `value(len - 1)`, as [`read_line`](Self::read_line) reads.
    #[inline(always)]
    pub(super) fn write_line(
        &self,
        start: [usize; 3],
        (axis, len): (usize, usize),
        mut value: impl FnMut(usize) -> T,
    ) {
        assert!(self.is_output);
        let (first, stride) = self.line(start, axis, len);
        let place = |i: usize| first.wrapping_byte_offset(i as isize * stride);
        // SAFETY: `line` checked the bounds, and `Stacks::operand` the type. By the contract of
        // `CoreFn`, the elements of an output are aligned and overlap nothing, and these positions
        // are this thread's.
        unsafe {
            if self.is_single {
                (0..len).for_each(|i| place(i).cast::<T::Single>().write(value(i).narrow()));
            } else {
                (0..len).for_each(|i| place(i).write(value(i)));
            }
        }
    }

    /// A copy of the matrix at `position`.
    pub(super) fn read(&self, position: usize) -> strida_decompose::Result<Matrix<T>>
    where
        T: Decompose,
    {
        let (rows, columns) = self.shape;
        let mut matrix = Matrix::zeros(rows, columns)?;
        for top in (0..if columns == 0 { 0 } else { rows }).step_by(BAND) {
            for j in 0..columns {
                let band = &mut matrix.column_mut(j)[top..rows.min(top + BAND)];
                self.read_line([position, top, j], 1, band);
            }
        }
        Ok(matrix)
    }

    /// Writes the whole matrix at `position`, from a function of the row and column.
    pub(super) fn write(&self, position: usize, element: impl Fn(usize, usize) -> T) {
        let (rows, columns) = self.shape;
        for left in (0..if rows == 0 { 0 } else { columns }).step_by(BAND) {
            for i in 0..rows {
                let line = (2, BAND.min(columns - left));
                self.write_line([position, i, left], line, |j| element(i, left + j));
            }
        }
    }

    /// Writes a copy of `matrix`, which has this operand's shape, at `position`.
    pub(super) fn copy(&self, position: usize, matrix: &Matrix<T>) {
        self.write(position, |i, j| matrix[(i, j)]);
    }
}

/// A loop that runs `body`, for operands of `classes`. `cost` is that of [`Gufunc`](super::Gufunc).
///
/// # Safety
/// `body` writes every element of the outputs at its positions, or fails.
pub(super) unsafe fn new_loop(
    signature: &CoreSignature,
    classes: &[Class],
    body: Body,
    cost: [f32; 2],
) -> Result<Loop> {
    let (inputs, outputs) = classes.split_at(signature.nin());
    // SAFETY: the caller's promise, and `Stacks` goes by the operands' own dtypes and shapes.
    let kernel = unsafe { Loop::from_raw_core(signature, inputs, outputs, run) }?;
    // The cost of a loop is linear in each dimension, unlike this work. So `run` makes the schedule.
    Ok(kernel.with_data((body, cost)).with_cost(0.0))
}

unsafe fn run(context: &Context<'_>, count: usize, operands: &[CoreOperand<'_>]) -> Result<()> {
    let missing = || err!(Value, "the loop {} has lost its body", context.kernel());
    let &(body, [fixed, cubic]) = context.data::<(Body, [f32; 2])>().ok_or_else(missing)?;
    let (dtypes, nin) = (context.dtypes(), context.kernel().inputs().len());
    let all = &Stacks { operands, dtypes, nin, positions: 0..count };
    let (m, n) = all.shape(0);
    let time = fixed + cubic * m as f32 * n as f32 * m.min(n) as f32;
    let group = if count >= GROUP * GROUP { GROUP } else { 1 };
    Schedule::new(time * count as f32).run(count.div_ceil(group), &|groups| {
        let positions = groups.start * group..count.min(groups.end * group);
        // NumPy reports no exceptions of the arithmetic inside a decomposition, so only those count
        // that `body` raises itself.
        let watch = fp::Watch::start(false);
        let outcome = body(&Stacks { positions, ..*{ all } });
        fp::raise(watch.finish());
        outcome.map_err(from_failure)
    })
}
