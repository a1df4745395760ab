//! Working memory, whose allocation can fail.

use std::cell::Cell;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::{Index, IndexMut};

use faer::dyn_stack::StackReq;
use faer::{Accum, MatMut, MatRef, Par};

use crate::field::{Field, largest, scale, unit_of};
use crate::{Failure, Result};

const CACHE_LINE: usize = 64;
/// Shorter columns are not padded to whole cache lines.
const WORTH_PADDING: usize = 32;

/// A matrix whose columns are contiguous. It is indexed by `(row, column)`.
#[derive(Debug)]
pub struct Matrix<T> {
    elements: Vec<T>,
    /// The position of the first element, which starts a cache line.
    start: usize,
    stride: usize,
    rows: usize,
    columns: usize,
}

impl<T: Copy + Default> Matrix<T> {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        let line = if rows < WORTH_PADDING { 1 } else { (CACHE_LINE / size_of::<T>()).max(1) };
        let padded = rows.checked_next_multiple_of(line).ok_or(Failure::OutOfMemory)?;
        // With a stride of a large power of two, a row would fall into a few sets of the cache.
        let stride = if padded > 0 && padded % 128 == 0 { padded + line } else { padded };
        let elements: Vec<T> = zeros(stride.saturating_mul(columns).saturating_add(line - 1))?;
        let start = elements.as_ptr().align_offset(CACHE_LINE).min(line - 1);
        Ok(Self { elements, start, stride, rows, columns })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The elements of a column.
    pub fn column(&self, column: usize) -> &[T] {
        &self.elements[self.start + column * self.stride..][..self.rows]
    }

    /// The elements of a column, to be written.
    pub fn column_mut(&mut self, column: usize) -> &mut [T] {
        &mut self.elements[self.start + column * self.stride..][..self.rows]
    }

    pub(crate) fn from_fn(
        (rows, columns): (usize, usize),
        element: impl Fn(usize, usize) -> T,
    ) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns)?;
        for j in 0..columns {
            matrix.column_mut(j).iter_mut().enumerate().for_each(|(i, x)| *x = element(i, j));
        }
        Ok(matrix)
    }

    /// A copy that is cut, or padded with zeros, to another shape.
    pub(crate) fn resized(&self, rows: usize, columns: usize) -> Result<Self> {
        let (mut matrix, kept) = (Self::zeros(rows, columns)?, rows.min(self.rows));
        for j in 0..columns.min(self.columns) {
            matrix.column_mut(j)[..kept].copy_from_slice(&self.column(j)[..kept]);
        }
        Ok(matrix)
    }

    /// All the elements, among zeros that pad them.
    pub(crate) fn padded_mut(&mut self) -> &mut [T] {
        &mut self.elements
    }

    pub(crate) fn view(&self) -> MatRef<'_, T> {
        let elements = &self.elements[self.start..];
        MatRef::from_column_major_slice_with_stride(elements, self.rows, self.columns, self.stride)
    }

    pub(crate) fn view_mut(&mut self) -> MatMut<'_, T> {
        let Self { rows, columns, stride, .. } = *self;
        let elements = &mut self.elements[self.start..];
        MatMut::from_column_major_slice_with_stride_mut(elements, rows, columns, stride)
    }
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.elements[self.start + column * self.stride + row]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.elements[self.start + column * self.stride + row]
    }
}

/// The elements of a column of a view of a [`Matrix`].
#[inline]
pub(crate) fn slice<T>(column: faer::ColMut<'_, T>) -> &mut [T] {
    column.try_as_col_major_mut().expect("columns are contiguous").as_slice_mut()
}

/// The first `N` columns of a view of a [`Matrix`].
#[inline(always)]
pub(crate) fn columns_of<T, const N: usize>(matrix: MatMut<'_, T>) -> [&mut [T]; N] {
    let mut columns = matrix.col_iter_mut();
    std::array::from_fn(|_| slice(columns.next().expect("it has that many columns")))
}

pub(crate) fn identity<T: Field>(rows: usize, columns: usize) -> Result<Matrix<T>> {
    let mut matrix = Matrix::zeros(rows, columns)?;
    (0..rows.min(columns)).for_each(|i| matrix[(i, i)] = T::ONE);
    Ok(matrix)
}

pub(crate) fn adjoint<T: Field>(a: &Matrix<T>) -> Result<Matrix<T>> {
    Matrix::from_fn((a.columns, a.rows), |i, j| a[(j, i)].conjugated())
}

pub(crate) fn clear_above_diagonal<T: Field>(a: &mut Matrix<T>) {
    (0..a.columns).for_each(|j| a.column_mut(j)[..j].fill(T::ZERO));
}

/// Divides `a` by the power of two that brings its largest element near 1, and returns that power.
///
/// faer's iterations have absolute tolerances, and do not end on NaN.
pub(crate) fn normalize<T: Field>(a: &mut Matrix<T>) -> Result<f64> {
    let size = largest(&a.elements);
    if !size.is_finite() {
        return Err(Failure::NotFinite);
    }
    let unit = unit_of(size);
    scale(&mut a.elements, unit.recip());
    Ok(unit)
}

/// `target = a * b`, with the conjugate transpose of `a` if `is_adjoint`.
pub(crate) fn multiply<T: Field>(
    target: MatMut<'_, T>,
    (a, is_adjoint): (MatRef<'_, T>, bool),
    b: MatRef<'_, T>,
) {
    use faer::Conj::{No, Yes};
    let (a, conj) = if is_adjoint { (a.transpose(), Yes) } else { (a, No) };
    if is_tiny(a, b) {
        let left = |i, k| if is_adjoint { a[(i, k)].conjugated() } else { a[(i, k)] };
        return each_product(target, a.ncols(), |i, k, j| left(i, k) * b[(k, j)], |_, sum| sum);
    }
    faer::linalg::matmul::matmul_with_conj(
        target,
        Accum::Replace,
        a,
        conj,
        b,
        No,
        T::ONE,
        Par::Seq,
    );
}

/// `target -= a * b`, with the conjugate transpose of `b` if `is_adjoint`.
pub(crate) fn subtract_product<T: Field>(
    target: MatMut<'_, T>,
    a: MatRef<'_, T>,
    (b, is_adjoint): (MatRef<'_, T>, bool),
) {
    use faer::Conj::{No, Yes};
    let (b, conj) = if is_adjoint { (b.transpose(), Yes) } else { (b, No) };
    if is_tiny(a, b) {
        let right = |k, j| if is_adjoint { b[(k, j)].conjugated() } else { b[(k, j)] };
        let term = |i, k, j| a[(i, k)] * right(k, j);
        return each_product(target, a.ncols(), term, |old, sum| old - sum);
    }
    faer::linalg::matmul::matmul_with_conj(target, Accum::Add, a, No, b, conj, -T::ONE, Par::Seq);
}

/// Whether plain loops finish a product before faer has chosen its kernel.
fn is_tiny<T>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> bool {
    (a.nrows() * a.ncols()).saturating_mul(b.ncols()) <= 32
}

/// Gives each element of `target` what `join` makes of it and of the sum of its `depth` terms.
#[inline]
fn each_product<T: Field>(
    mut target: MatMut<'_, T>,
    depth: usize,
    term: impl Fn(usize, usize, usize) -> T,
    join: impl Fn(T, T) -> T,
) {
    for j in 0..target.ncols() {
        for i in 0..target.nrows() {
            let sum = (0..depth).fold(T::ZERO, |sum, k| sum + term(i, k, j));
            target[(i, j)] = join(target[(i, j)], sum);
        }
    }
}

pub(crate) fn zeros<T: Copy + Default>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| Failure::OutOfMemory)?;
    values.resize(len, T::default());
    Ok(values)
}

/// The numbers below `len`, in order.
pub(crate) fn indices(len: usize) -> Result<Vec<usize>> {
    let mut indices = zeros(len)?;
    indices.iter_mut().enumerate().for_each(|(i, index)| *index = i);
    Ok(indices)
}

/// The scratch memory that faer asks for to work on a matrix of this shape.
///
/// The stack aligns itself within it. Many small aligned allocations would fragment glibc's heap.
pub(crate) fn scratch(needed: StackReq, shape: (usize, usize)) -> Result<Vec<MaybeUninit<u8>>> {
    let len = needed.layout().map_err(|_| Failure::OutOfMemory)?.size() + needed.align_bytes();
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(len).map_err(|_| Failure::OutOfMemory)?;
    buffer.resize(len, MaybeUninit::uninit());
    check_room(shape).map(|()| buffer)
}

/// Fails if there is no memory for `gemm` to pack parts of a matrix of this shape in, since it would
/// abort the process.
pub(crate) fn check_room((rows, columns): (usize, usize)) -> Result<()> {
    /// faer multiplies smaller matrices without packing them.
    const PACKED_FROM: usize = 16 * 16;
    /// Upper bounds on the depth of the packed panels, and on the bytes that each thread keeps.
    const PANEL_DEPTH: usize = 2048;
    const KEPT_BYTES: usize = 16 << 20;
    thread_local!(static HAS_RUN: Cell<bool> = const { Cell::new(false) });

    if rows.saturating_mul(columns) <= PACKED_FROM {
        return Ok(());
    }
    let panels = rows.min(columns).saturating_mul(rows.max(columns).min(PANEL_DEPTH) * 32);
    let mut room = Vec::<u8>::new();
    let kept = if HAS_RUN.get() { 0 } else { KEPT_BYTES };
    room.try_reserve_exact(panels.saturating_add(kept)).map_err(|_| Failure::OutOfMemory)?;
    black_box(&mut room);
    HAS_RUN.set(HAS_RUN.get() || rows.min(columns) >= 64);
    Ok(())
}
