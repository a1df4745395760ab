//! Work on the parts of one matrix, on the caller's threads.
//!
//! faer's own parallel code would need a rayon pool, and its sums depend on the number of threads.
//! So faer always runs serially, on tiles whose bounds follow from the shape alone.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use faer::MatMut;

use crate::Result;

/// The most columns in a tile. Each tile packs the left factor of its product again.
const TILE: usize = 192;
/// The rough time of a multiplication and an addition in a large product, in nanoseconds.
const MULTIPLY_ADD: f32 = 0.04;

type Tasks<'a> = &'a (dyn Fn(Range<usize>) + Sync);

/// Who runs the independent tasks of a decomposition. The results do not depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Threads(fn(f32, usize, Tasks<'_>));

impl Threads {
    /// Everything runs on the caller.
    pub const SERIAL: Self = Self(|_, count, work| work(0..count));

    /// `run` gets the rough time of all the tasks in nanoseconds, their number, and a function to
    /// call on ranges that cover them.
    pub const fn new(run: fn(f32, usize, Tasks<'_>)) -> Self {
        Self(run)
    }

    /// Calls `work` on tiles of whole columns of `matrix`, each with the index of its first column.
    /// An element takes about `depth` multiplications.
    pub(crate) fn for_columns<T: Send + Sync>(
        self,
        matrix: MatMut<'_, T>,
        depth: usize,
        work: &(dyn Fn(usize, MatMut<'_, T>) -> Result<()> + Sync),
    ) -> Result<()> {
        let (rows, columns) = matrix.shape();
        if columns <= TILE {
            return if columns == 0 { Ok(()) } else { work(0, matrix) };
        }
        let width = columns.div_ceil(columns.div_ceil(TILE)).next_multiple_of(24);
        let (count, failure) = (columns.div_ceil(width), OnceLock::new());
        let tiles = Mutex::new(tiles(matrix, width));
        let time = MULTIPLY_ADD * rows as f32 * columns as f32 * depth as f32;
        self.0(time, count, &|tasks| {
            for _ in tasks {
                let next = tiles.lock().unwrap_or_else(PoisonError::into_inner).next();
                if let Some(Err(error)) = next.map(|(first, tile)| work(first, tile)) {
                    failure.get_or_init(|| error);
                }
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

fn tiles<T>(matrix: MatMut<'_, T>, width: usize) -> impl Iterator<Item = (usize, MatMut<'_, T>)> {
    let (columns, mut rest) = (matrix.ncols(), Some(matrix));
    (0..columns).step_by(width).filter_map(move |first| {
        let (tile, others) = rest.take()?.split_at_col_mut(width.min(columns - first));
        rest = Some(others);
        Some((first, tile))
    })
}
