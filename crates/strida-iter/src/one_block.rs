//! The one test for work that needs no plan.
//!
//! On a few elements, planning takes several times as long as computing. But a kernel takes any
//! strides along two axes, so small work is one call of it if the operands have at most two axes, or
//! are C-contiguous. Calls, copies, reductions, searches and products all ask [`OneBlock`], and
//! plan whatever it declines. Both ways give the same bits.
//!
//! In a build with debug assertions, setting `STRIDA_ALWAYS_PLAN` makes it decline everything. The
//! tests run both ways.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use strida_dtype::{DType, Result};
use strida_kernel::{Block, Strided};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};

use crate::buffer_size::{SMALLEST_BUFFER, buffer_size};
use crate::bytes::copy_bytes;
use crate::elements::{PACK_FROM, TILE_FROM};
use crate::schedule::Schedule;
use crate::transfer::Transfer;

/// A larger output is planned, since the plan may write it around the caches.
const MOST_ELEMENTS: usize = 1 << 18;
/// Copying this many elements takes less time than finding a kernel that transposes them.
const FEW_TO_COPY: usize = 256;

/// Work that is one call of a kernel, on the caller's thread.
///
/// ```
/// use strida_iter::raw::OneBlock;
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let matrix = OwnedOperand::from_vec(vec![0.0_f64; 6], &[2, 3], Order::C)?;
/// let row = OwnedOperand::from_vec(vec![0.0_f64; 3], &[3], Order::C)?;
/// if let Some(block) = OneBlock::elements(&[Some(&*matrix), Some(&*row)], 0.2) {
///     assert_eq!((block.rows(), block.columns()), (2, 3));
///     assert_eq!((block.strides(&row).inner, block.strides(&row).outer), (8, 0));
/// }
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

/// The lengths and strides of at most two axes, padded in front to two. An axis of length 1 has
/// stride 0.
#[inline(always)]
fn as_matrix(operand: &Operand) -> Option<([usize; 2], [isize; 2])> {
    let (lens, strides) = match (operand.shape(), operand.strides()) {
        ([], _) => ([1, 1], [0, 0]),
        (&[len], &[stride]) => ([1, len], [0, stride]),
        (&[rows, columns], &[down, across]) => ([rows, columns], [down, across]),
        _ => return None,
    };
    Some((lens, [0, 1].map(|axis| if lens[axis] == 1 { 0 } else { strides[axis] })))
}

impl<'a> OneBlock<'a> {
    /// Whether work on `count` elements, of `cost` nanoseconds each, is small enough to skip planning.
    /// Empty work is not.
    #[inline(always)]
    pub fn admits(count: usize, cost: f32) -> bool {
        static ALWAYS_PLAN: LazyLock<bool> =
            LazyLock::new(|| std::env::var_os("STRIDA_ALWAYS_PLAN").is_some());
        count.wrapping_sub(1) < MOST_ELEMENTS
            && Schedule::is_short(count as i32 as f32 * cost)
            && !(cfg!(debug_assertions) && *ALWAYS_PLAN)
    }

    /// The block for elementwise work on operands that broadcast together. `None` among them stands
    /// for a constant.
    #[inline(always)]
    pub fn elements<const N: usize>(
        operands: &[Option<&'a Operand>; N],
        cost: f32,
    ) -> Option<Self> {
        let mut model: Option<&Operand> = None;
        let mut contiguous = true;
        for operand in operands {
            match (*operand, model) {
                (Some(operand), Some(model)) if model.ndim() > 0 => {
                    contiguous &= operand.flags().c_contiguous()
                        & (operand.layout().has_shape_of(model.layout()) | (operand.ndim() == 0));
                }
                (Some(operand), _) => {
                    (model, contiguous) = (Some(operand), operand.flags().c_contiguous())
                }
                (None, _) => {}
            }
        }
        let block = match contiguous {
            true => Self { rows: 1, columns: model?.size(), form: Form::Contiguous(model?) },
            false => Self::strided(operands)?,
        };
        Self::admits(block.size(), cost).then_some(block)
    }

    #[inline(always)]
    fn strided<const N: usize>(operands: &[Option<&Operand>; N]) -> Option<Self> {
        let (mut shape, mut ndim) = ([1, 1], 0);
        // As in `result_layout`: the order is Fortran's if all that move along both axes agree.
        let (mut by_column, mut by_row) = (false, false);
        for operand in operands {
            let Some(operand) = operand else { continue };
            let (lens, [down, across]) = as_matrix(operand)?;
            for axis in 0..2 {
                if shape[axis] == 1 {
                    shape[axis] = lens[axis];
                } else if lens[axis] != 1 && lens[axis] != shape[axis] {
                    return None;
                }
            }
            if down != 0 && across != 0 {
                by_column |= down.unsigned_abs() < across.unsigned_abs();
                by_row |= down.unsigned_abs() >= across.unsigned_abs();
            }
            ndim = ndim.max(operand.ndim());
        }
        let transposed = by_column && !by_row || ndim == 2 && shape[1] == 1;
        let [rows, columns] = if transposed { [shape[1], shape[0]] } else { shape };
        // A plan would pack many rows, and tile many elements.
        (rows == 1 || rows < PACK_FROM && rows.saturating_mul(columns) < TILE_FROM)
            .then_some(Self { rows, columns, form: Form::Strided { ndim, transposed } })
    }

    /// The block whose rows are the lanes of `operand` along `axes`, in the C order of the others.
    /// Several axes must be the last ones of a C-contiguous operand.
    #[inline(always)]
    pub fn lanes(operand: &'a Operand, axes: std::ops::Range<usize>, cost: f32) -> Option<Self> {
        let (ndim, size) = (operand.ndim(), operand.size());
        if !Self::admits(size, cost) {
            return None;
        }
        if operand.flags().c_contiguous() && axes.end == ndim {
            let (outer, inner) = operand.shape().split_at_checked(axes.start)?;
            let (rows, columns) = (outer.iter().product(), inner.iter().product());
            return Some(Self { rows, columns, form: Form::Contiguous(operand) });
        }
        let (shape, _) = as_matrix(operand).filter(|_| axes.len() == 1 && axes.end <= ndim)?;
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
                let itemsize = if operand.ndim() == 0 { 0 } else { operand.itemsize() };
                Strided::dense(operand.as_ptr(), itemsize, self.columns)
            }
            Form::Strided { transposed, .. } => {
                let (_, [down, across]) = as_matrix(operand).unwrap_or_default();
                let strides = Strided::new(operand.as_ptr(), across, down);
                if transposed { strides.transposed() } else { strides }
            }
        }
    }

    /// The result of elementwise work, in the memory order that NumPy gives it. `fill` writes it.
    ///
    /// # Safety
    /// `fill` writes every element of the block that it is given, or fails (invariant 2).
    #[inline(always)]
    pub unsafe fn allocate(
        &self,
        dtype: &DType,
        fill: impl FnOnce(Strided) -> Result<()>,
    ) -> Result<OwnedOperand> {
        let (Self { rows, columns, .. }, size) = (*self, dtype.itemsize());
        // SAFETY: the caller's promise. The result is dense, with the block's rows one after another.
        unsafe {
            let fill = |first: *mut u8| fill(Strided::dense(first, size, columns));
            match self.form {
                Form::Contiguous(model) => OwnedOperand::filled_like(model, dtype, fill),
                Form::Strided { ndim: 2, transposed } => {
                    let shape = if transposed { [columns, rows] } else { [rows, columns] };
                    let order = if transposed && rows > 1 { Order::F } else { Order::C };
                    OwnedOperand::filled(&shape, dtype, order, fill)
                }
                Form::Strided { .. } => OwnedOperand::filled(&[columns], dtype, Order::C, fill),
            }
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
            if (rows == 1 || self.size() <= FEW_TO_COPY)
                && source.dtype().is(dtype)
                && is_bytes(dtype)
            {
                copy_bytes(dtype.itemsize(), &Block::new(&[from, to.0], columns, rows));
                return Ok(());
            }
            by_transfer((from, source), to, [columns, rows])
        }
    }

    /// Whether [`fetch`](Self::fetch) has room for the block's elements as `dtype`.
    #[inline]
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
