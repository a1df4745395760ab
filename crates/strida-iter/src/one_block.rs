//! The one test for work that needs no plan.
//!
//! On a few elements, planning takes several times as long as computing. But a kernel takes any
//! strides along two axes, so small work is one call of it if the operands have at most two axes, or
//! are C-contiguous. Calls, copies, reductions, searches and products all ask [`OneBlock`], and
//! plan whatever it declines. Both ways give the same bits.
//!
//! In a build with debug assertions, setting `STRIDA_ALWAYS_PLAN` makes it decline everything. The
//! tests run both ways. Without `std` it declines everything too, which saves its code.

use core::mem::MaybeUninit;

use strida_dtype::{DType, Result};
use strida_kernel::{Block, Strided};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};
use strida_platform::{HAS_STD, Lazy};

use crate::buffer_size::{SMALLEST_BUFFER, buffer_size};
use crate::bytes::{copy_bytes, copy_few};
use crate::elements::{PACK_FROM, TILE_FROM};
use crate::schedule::Schedule;
use crate::transfer::Transfer;

/// A larger output is planned, since the plan may write it around the caches.
const MOST_ELEMENTS: usize = 1 << 18;
/// From this length on, packing rows gains too little to pay for a plan, unless they are very many.
const LONG_ROW: usize = 48;
/// Copying this many elements takes less time than finding a kernel that transposes them.
const FEW_TO_TRANSPOSE: usize = 256;
/// Copying this many takes less time than choosing a loop for them.
const FEW_TO_COPY: usize = 16;

/// Work that is one call of a kernel, on the caller's thread.
///
/// ```
/// use strida_iter::raw::OneBlock;
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let matrix = OwnedOperand::from_vec(vec![0.0_f64; 6], &[2, 3], Order::C)?;
/// let row = OwnedOperand::from_vec(vec![0.0_f64; 3], &[3], Order::C)?;
/// let block = OneBlock::elements(&[Some(&*matrix), Some(&*row)]).unwrap();
/// assert_eq!((block.rows(), block.columns()), (2, 3));
/// assert_eq!((block.strides(&row).inner, block.strides(&row).outer), (8, 0));
/// assert!(!OneBlock::admits(block.size(), 1e9));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OneBlock<'a> {
    rows: usize,
    columns: usize,
    form: Form<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Form<'a> {
    /// Each operand is 0-d, or C-contiguous with the shape of this one. Each row is one of its last
    /// axes, or all of them.
    Contiguous(&'a Operand),
    /// The operands broadcast to this many axes. If `transposed`, rows run along the first of two.
    Strided { ndim: usize, transposed: bool },
}

#[inline(always)]
fn always_plans() -> bool {
    static IS_SET: Lazy<bool> =
        Lazy::new(|| strida_platform::variable("STRIDA_ALWAYS_PLAN").is_some());
    !HAS_STD || cfg!(debug_assertions) && *IS_SET
}

/// Calls `each` on the operands that are there. A loop would not be unrolled, and unrolling lets the
/// compiler drop the places that a caller leaves empty.
#[inline(always)]
fn for_each<'a, const N: usize>(
    operands: &[Option<&'a Operand>; N],
    mut each: impl FnMut(&'a Operand),
) {
    const { assert!(N <= 4, "a block has at most four operands") };
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if let Some(Some(operand)) = operands.get($index) {
                each(operand);
            }
        )*};
    }
    unrolled!(0 1 2 3);
}

impl<'a> OneBlock<'a> {
    /// Whether work on `count` elements, of `cost` nanoseconds each, is small enough to skip planning.
    /// Empty work is not.
    #[inline(always)]
    pub fn admits(count: usize, cost: f32) -> bool {
        count.wrapping_sub(1) < MOST_ELEMENTS
            && Schedule::is_short(count as i32 as f32 * cost)
            && !always_plans()
    }

    /// The largest count that [is admitted](Self::admits) at this cost, for a caller that asks often.
    pub fn limit(cost: f32) -> usize {
        let bits = (0..=MOST_ELEMENTS.ilog2()).rev().map(|bit| 1 << bit);
        bits.fold(0, |count, bit| if Self::admits(count + bit, cost) { count + bit } else { count })
    }

    /// The block for elementwise work on up to four operands that broadcast together. `None` among
    /// them stands for a constant. It remains to ask whether its size [is admitted](Self::admits).
    #[inline(always)]
    pub fn elements<const N: usize>(operands: &[Option<&'a Operand>; N]) -> Option<Self> {
        Self::contiguous(operands).or_else(
            #[inline(always)]
            || Self::strided(operands),
        )
    }

    /// The first half of [`elements`](Self::elements): each operand is 0-d or C-contiguous, and none
    /// is broadcast otherwise. A caller that asks for each half in turn gets code of its own for each.
    #[inline(always)]
    pub fn contiguous<const N: usize>(operands: &[Option<&'a Operand>; N]) -> Option<Self> {
        let (mut model, mut alike) = (None::<&Operand>, true);
        for_each(
            operands,
            #[inline(always)]
            |operand| {
                alike &= operand.flags().c_contiguous();
                match model {
                    Some(model)
                        if operand.layout().has_shape_of(model.layout()) || operand.ndim() == 0 => {
                    }
                    Some(model) if model.ndim() > 0 => alike = false,
                    _ => model = Some(operand),
                }
            },
        );
        let model = model.filter(|_| alike)?;
        Some(Self { rows: 1, columns: model.size(), form: Form::Contiguous(model) })
    }

    /// The second half of [`elements`](Self::elements): the operands have at most two axes.
    #[inline(always)]
    pub fn strided<const N: usize>(operands: &[Option<&Operand>; N]) -> Option<Self> {
        let (mut rows, mut columns, mut ndim, mut agree) = (1, 1, 0, true);
        // As in `result_layout`: the order is Fortran's if all that move along both axes agree.
        let (mut by_column, mut by_row) = (false, false);
        for_each(
            operands,
            #[inline(always)]
            |operand| {
                let Some(([height, width], [down, across])) = operand.layout().as_matrix() else {
                    return agree = false;
                };
                if width != 1 {
                    agree &= columns == 1 || columns == width;
                    columns = width;
                }
                if height != 1 {
                    agree &= rows == 1 || rows == height;
                    rows = height;
                    if down != 0 && across != 0 {
                        by_column |= down.unsigned_abs() < across.unsigned_abs();
                        by_row |= down.unsigned_abs() >= across.unsigned_abs();
                    }
                }
                ndim = ndim.max(operand.ndim());
            },
        );
        let transposed = ndim == 2 && (by_column && !by_row || columns == 1);
        let (rows, columns) = if transposed { (columns, rows) } else { (rows, columns) };
        // A plan would pack many rows, and tile many elements whose orders clash.
        let most_rows = if columns < LONG_ROW { 2 * PACK_FROM } else { 8 * PACK_FROM };
        let fits_cache = columns < TILE_FROM && rows.wrapping_mul(columns) < TILE_FROM;
        let small = rows == 1
            || rows < most_rows
                && columns <= MOST_ELEMENTS
                && (fits_cache || !(by_column && by_row));
        (agree && ndim > 0 && small).then_some(Self {
            rows,
            columns,
            form: Form::Strided { ndim, transposed },
        })
    }

    /// The block whose rows are the lanes of `operand` along `axes`, in the C order of the others.
    /// Several axes must be the last ones of a C-contiguous operand. It remains to ask whether its
    /// size [is admitted](Self::admits).
    #[inline(always)]
    pub fn lanes(operand: &'a Operand, axes: core::ops::Range<usize>) -> Option<Self> {
        let (ndim, size) = (operand.ndim(), operand.size());
        if operand.flags().c_contiguous() && axes.end == ndim {
            let (outer, inner) = operand.shape().split_at_checked(axes.start)?;
            let (rows, columns) = if outer.is_empty() {
                (1, size)
            } else {
                (outer.iter().product(), inner.iter().product())
            };
            return Some(Self { rows, columns, form: Form::Contiguous(operand) });
        }
        let (shape, _) =
            operand.layout().as_matrix().filter(|_| axes.len() == 1 && axes.end <= ndim)?;
        let transposed = axes.end < ndim;
        let [rows, columns] = if transposed { [shape[1], shape[0]] } else { shape };
        Some(Self { rows, columns, form: Form::Strided { ndim, transposed } })
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of elements in a row.
    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of elements.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.rows.wrapping_mul(self.columns)
    }

    /// Whether one of the operands has the whole shape of the work, as an output must.
    #[inline(always)]
    pub fn has_shape_of(&self, operand: &Operand) -> bool {
        match self.form {
            Form::Contiguous(model) => operand.ndim() == model.ndim(),
            Form::Strided { ndim, .. } => operand.ndim() == ndim && operand.size() == self.size(),
        }
    }

    /// How a kernel steps through one of the operands.
    #[inline(always)]
    pub fn strides(&self, operand: &Operand) -> Strided {
        match self.form {
            Form::Contiguous(_) => {
                let itemsize = if operand.size() < self.columns { 0 } else { operand.itemsize() };
                Strided::dense(operand.as_ptr(), itemsize, self.columns)
            }
            Form::Strided { transposed, .. } => {
                let (_, [down, across]) = operand.layout().as_matrix().unwrap_or_default();
                let strides = Strided::new(operand.as_ptr(), across, down);
                if transposed { strides.transposed() } else { strides }
            }
        }
    }

    /// The result of elementwise work, in the memory order that NumPy gives it. `fill` writes it.
    ///
    /// # Safety
    /// `fill` writes every element of the block that it is given, or fails (invariant 2).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn allocate(
        &self,
        dtype: &DType,
        fill: impl FnOnce(Strided) -> Result<()>,
    ) -> Result<OwnedOperand> {
        let (Self { rows, columns, .. }, size) = (*self, dtype.itemsize());
        let (shape, order) = match self.form {
            // SAFETY: the caller's promise. The result is dense, and so is the model.
            Form::Contiguous(model) => unsafe {
                return OwnedOperand::filled_like(
                    model,
                    dtype,
                    #[inline(always)]
                    |first| fill(Strided::dense(first, size, columns)),
                );
            },
            Form::Strided { ndim: 2, transposed: true } => {
                (&[columns, rows][..], if rows > 1 { Order::F } else { Order::C })
            }
            Form::Strided { ndim: 2, .. } => (&[rows, columns][..], Order::C),
            Form::Strided { .. } => (&[columns][..], Order::C),
        };
        // SAFETY: the caller's promise. The result is dense, with the block's rows one after another.
        unsafe {
            OwnedOperand::filled(
                shape,
                dtype,
                order,
                #[inline(always)]
                |first| fill(Strided::dense(first, size, columns)),
            )
        }
    }

    /// Copies or casts the elements of `source` at `from` to a block of some dtype and alignment.
    ///
    /// # Safety
    /// `from` has the block's rows and columns within `source`. `to` is as the destination of
    /// [`RunningTransfer::run`](crate::raw::RunningTransfer::run).
    #[inline(always)]
    pub(crate) unsafe fn transfer(
        &self,
        (from, source): (Strided, &Operand),
        to: (Strided, &DType, bool),
    ) -> Result<()> {
        #[inline(never)]
        unsafe fn by_transfer(
            (from, source): (Strided, &Operand),
            (to, dtype, aligned): (Strided, &DType, bool),
            [columns, rows]: [usize; 2],
        ) -> Result<()> {
            let own = (source.dtype(), source.flags().aligned());
            let transfer = Transfer::new(own, (dtype, aligned), columns * rows)?;
            // SAFETY: the caller's promise.
            unsafe { transfer.start()?.run(from, to, columns, rows) }
        }
        let (Self { rows, columns, .. }, dtype) = (*self, to.1);
        // SAFETY: the caller's promise.
        unsafe {
            match source.dtype().is(dtype) && is_bytes(dtype) {
                true if self.size() <= FEW_TO_COPY => {
                    copy_few(dtype.itemsize(), [from, to.0], columns, rows)
                }
                true if rows == 1 || self.size() <= FEW_TO_TRANSPOSE => {
                    copy_bytes(dtype.itemsize(), &Block::new(&[from, to.0], columns, rows));
                }
                _ => return by_transfer((from, source), to, [columns, rows]),
            }
            Ok(())
        }
    }

    /// Whether [`fetch`](Self::fetch) has room for the block's elements as `dtype`.
    #[inline(always)]
    pub fn fits_buffer(&self, dtype: &DType) -> bool {
        self.size().saturating_mul(dtype.itemsize()) <= size_of::<StackBuffer>()
            && (self.size() <= SMALLEST_BUFFER || self.size() <= buffer_size())
            && dtype.alignment() <= align_of::<StackBuffer>()
            && is_bytes(dtype)
    }

    /// The elements of `operand` at `from` as dense rows of `dtype`, in `buffer`. They are valid while
    /// the buffer stays where it is.
    ///
    /// # Safety
    /// `from` has the block's rows and columns within `operand`, as its [strides](Self::strides) do,
    /// and the block [fits the buffer](Self::fits_buffer).
    #[inline(always)]
    pub unsafe fn fetch(
        &self,
        operand: &Operand,
        from: Strided,
        dtype: &DType,
        buffer: &mut StackBuffer,
    ) -> Result<Strided> {
        let to = Strided::dense(buffer.as_mut_ptr(), dtype.itemsize(), self.columns);
        // SAFETY: the caller's promise.
        unsafe { self.transfer((from, operand), (to, dtype, true)) }.map(|()| to)
    }
}

/// Whether copying the bytes copies an element. A record's padding may belong to other fields.
#[inline(always)]
fn is_bytes(dtype: &DType) -> bool {
    dtype.is_plain() && !dtype.has_parts()
}

/// Uninitialised room on the stack for one operand of a [`OneBlock`].
#[derive(Debug)]
#[repr(align(16))]
pub struct StackBuffer(MaybeUninit<[u8; 2048]>);

impl StackBuffer {
    /// An empty buffer.
    #[inline(always)]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// The first byte.
    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

impl Default for StackBuffer {
    fn default() -> Self {
        Self::new()
    }
}
