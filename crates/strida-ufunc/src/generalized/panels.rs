//! Turns a stack of products into calls of a [`MatMul`] kernel, and shares them among threads.
//!
//! Three kinds of product are rearranged first, for every dtype and backend:
//!
//! - A stack whose products share one factor is one larger product.
//! - A strided vector is gathered, if it meets many contiguous rows.
//! - A matrix times its own transpose is symmetric, so only half of it is computed.
//!
//! Every choice follows from shapes and strides, so the bits do not depend on the number of threads.

use alloc::vec::Vec;

use strida_dtype::{DType, Result};
use strida_iter::Schedule;
use strida_iter::raw::{Copier, Scratch};
use strida_kernel::{MatMul, Product, Strided};

/// The fewest rows or columns of the result in a panel. Each panel reads all of the other factor.
const PANEL: usize = 256;
/// The fewest multiplications in a panel.
const PANEL_WORK: usize = 1 << 18;
/// The fewest bytes that a panel takes of each contiguous row of a matrix that it reads only once.
/// Shorter pieces end before the processor has begun to prefetch them.
const PANEL_RUN_BYTES: usize = 8 << 10;
/// A block on the diagonal of a symmetric result is computed in full up to this side.
const DIAGONAL: usize = 64;
/// With a shorter sum, copying an element of a symmetric result takes as long as computing it.
const WORTH_MIRRORING: usize = 32;
/// The fewest multiplications that earn back the gathering of a vector.
const WORTH_GATHERING: usize = 1 << 12;

/// The rough time of one multiplication, in nanoseconds. Products with a `short` side are bound by
/// memory, and the others by arithmetic.
#[inline(always)]
pub(super) fn cost(short: usize, itemsize: usize) -> f32 {
    itemsize as i32 as f32 * if short < 8 { 0.03 } else { 0.006 }
}

/// # Safety
/// The product keeps the contract of [`MatMul`] for `dtype`, which is that of `kernel`.
pub(super) unsafe fn multiply(kernel: MatMul, product: &Product, dtype: &DType) -> Result<()> {
    let (mut product, itemsize) = (merged(product), dtype.itemsize());
    // SAFETY: the caller's promise. Each rearrangement has the same terms and results, and the
    // scratch holds the whole vector for as long as it is read.
    unsafe {
        if product.rows * product.columns * product.count == 1 {
            kernel.0(&product);
            Ok(())
        } else if is_symmetric(&product) {
            (0..product.count).try_for_each(|index| in_triangle(kernel, &product, index, dtype))
        } else if gathers_vector(&product, itemsize) {
            let (depth, side) = (product.depth, usize::from(product.columns == 1));
            let (scratch, vector) = (Scratch::new(dtype, depth)?, &mut product.matrices[side]);
            let as_row = |matrix: Strided| [matrix, matrix.transposed()][side];
            Copier::of(dtype).run(as_row(*vector), scratch.rows(depth), depth, 1);
            *vector = as_row(scratch.rows(depth));
            in_panels(kernel, &product, itemsize)
        } else {
            in_panels(kernel, &product, itemsize)
        }
    }
}

/// A stack as one product, if its products share a factor and the rows of the other are evenly spaced.
fn merged(product: &Product) -> Product {
    let taller = |mut product: Product| {
        let Product { count, rows, steps, matrices, .. } = product;
        let spacing = |at: usize| if rows == 1 { steps[at] } else { matrices[at].outer };
        let follows = |at: usize| spacing(at).checked_mul(rows as isize) == Some(steps[at]);
        (count > 1 && steps[1] == 0 && follows(0) && follows(2)).then(|| {
            (product.matrices[0].outer, product.matrices[2].outer) = (spacing(0), spacing(2));
            (product.count, product.rows) = (1, count * rows);
            product
        })
    };
    let wider = || taller(product.transposed()).map(|turned| turned.transposed());
    taller(*product).or_else(wider).unwrap_or(*product)
}

/// Whether the product is of a strided vector and a matrix that is contiguous along their sums.
#[inline(always)]
pub(super) fn gathers_vector(product: &Product, itemsize: usize) -> bool {
    let Product { matrices: [left, right, _], count, rows, depth, columns, .. } = *product;
    let (lanes, vector, matrix) = match (rows, columns) {
        (4.., 1) => (rows, right.outer, left.inner),
        (1, 4..) => (columns, left.inner, right.outer),
        _ => return false,
    };
    count == 1
        && depth > 4
        && lanes.saturating_mul(depth) >= WORTH_GATHERING
        && matrix == itemsize as isize
        && vector != matrix
}

fn is_symmetric(product: &Product) -> bool {
    let Product { matrices: [left, right, _], steps, rows, depth, columns, .. } = *product;
    (left.ptr, left.outer, left.inner, steps[0]) == (right.ptr, right.inner, right.outer, steps[1])
        && !product.conjugate
        && rows == columns
        && rows > DIAGONAL
        && depth >= WORTH_MIRRORING
}

/// Computes one symmetric result of the stack. Halving it leaves a square below the diagonal, which
/// is a general product and is copied above it, and two smaller symmetric results.
///
/// # Safety
/// As for [`multiply`], and the product is symmetric.
unsafe fn in_triangle(
    MatMul(kernel): MatMul,
    product: &Product,
    index: usize,
    dtype: &DType,
) -> Result<()> {
    let (side, depth, copier) = (product.rows, product.depth, Copier::of(dtype));
    let (mut triangles, mut blocks) = (Vec::from_iter(Some(0..side)), Vec::new());
    while let Some(triangle) = triangles.pop() {
        if triangle.len() <= DIAGONAL {
            blocks.push((triangle.clone(), triangle));
            continue;
        }
        let middle = triangle.start + (triangle.len() / 2).next_multiple_of(16);
        let (upper, lower) = (triangle.start..middle, middle..triangle.end);
        let len = panel_len(lower.len(), PANEL);
        let panels = lower.clone().step_by(len).map(|first| first..lower.end.min(first + len));
        blocks.extend(panels.map(|rows| (rows, upper.clone())));
        triangles.extend([upper, lower]);
    }
    let time = cost(side, dtype.itemsize()) * side as f32 * side as f32 * depth as f32 / 2.0;
    Schedule::new(time).run(blocks.len(), &|tasks| {
        let [left, right, result] = product.at(index);
        for (rows, columns) in &blocks[tasks] {
            let block = result.offset(rows.start, columns.start);
            let matrices = [left.offset(rows.start, 0), right.offset(0, columns.start), block];
            // SAFETY: the caller's promise. The blocks and their mirror images do not overlap.
            unsafe {
                kernel(&Product::new(matrices, [rows.len(), depth, columns.len()]));
                if rows != columns {
                    let image = result.offset(columns.start, rows.start);
                    copier.run(block.transposed(), image, rows.len(), columns.len());
                }
            }
        }
        Ok(())
    })
}

/// The length of panels that cover `long`, and have at least `least` if it does.
fn panel_len(long: usize, least: usize) -> usize {
    long.div_ceil((long / least).max(1)).next_multiple_of(16)
}

/// Cuts each result into panels along its longer side, and shares them among threads.
///
/// # Safety
/// The product keeps the contract of [`MatMul`].
pub(super) unsafe fn in_panels(
    MatMul(kernel): MatMul,
    product: &Product,
    itemsize: usize,
) -> Result<()> {
    let Product { matrices: [left, right, _], count, rows, depth, columns, .. } = *product;
    let (long, short) = (rows.max(columns), rows.min(columns));
    let cuts_runs = if rows >= columns { left.outer } else { right.inner } == itemsize as isize;
    let least = match short {
        ..=8 if cuts_runs => PANEL_RUN_BYTES / itemsize.max(1) * short.min(2),
        1 => PANEL / 4,
        _ => PANEL,
    };
    let len = panel_len(long, least.max(PANEL_WORK / depth.saturating_mul(short)).max(1));
    let panels = long.div_ceil(len);
    let multiplications = count as f32 * long as f32 * short as f32 * depth as f32;
    Schedule::new(cost(short, itemsize) * multiplications).run(count * panels, &|mut tasks| {
        while !tasks.is_empty() {
            let (mut part, start) = (*product, tasks.start % panels * len);
            part.count = if panels == 1 { tasks.len() } else { 1 };
            // Each element of such a result is summed in order, so the cuts change no bit. The last
            // panel stays apart: if it is narrower than a register, it is summed another way.
            let joinable = if cuts_runs && short == 1 { panels - 1 - start / len } else { 1 };
            let joined = tasks.len().min(joinable).max(1);
            let len = joined * len;
            let [left, right, result] = product.at(tasks.start / panels);
            if rows >= columns {
                part.matrices = [left.offset(start, 0), right, result.offset(start, 0)];
                part.rows = len.min(rows - start);
            } else {
                part.matrices = [left, right.offset(0, start), result.offset(0, start)];
                part.columns = len.min(columns - start);
            }
            // SAFETY: the caller's promise, and each task has its own part of the results.
            unsafe { kernel(&part) };
            tasks.start += part.count * joined;
        }
        Ok(())
    })
}
