//! Where the true elements are, and the way between coordinates and flat positions.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida_dtype::{Casting, DType, Error, ErrorKind, Result, ensure};
use strida_iter::Job;
use strida_iter::Schedule;
use strida_iter::raw::OneBlock;
use strida_iter::raw::Traversal;
use strida_kernel::Strided;
use strida_kernel::rows::copy_row;
use strida_layout::{Dims, Layout, Order, Shape, broadcast_shapes};
use strida_memory::{Operand, OwnedOperand, Transform};
use strida_platform::HAS_STD;

use crate::Mode;
use crate::advanced::IndexArrays;
use crate::counted::{CountedMask, fresh_positions};
use crate::cow::CowOperand;
use crate::flatten::{Divisor, Flattened};
use crate::index_array::IndexArray;
use crate::offsets::Offsets;

/// The bools of up to this many elements are made at once, and those of more a batch at a time.
const CAST_WHOLE: usize = 1 << 16;

/// The bytes of a strided row that are gathered and counted at a time.
const BUFFER: usize = 2048;

/// The rough time to count an element, in nanoseconds.
const COUNT_COST: f32 = 0.05;

/// The function that counts the numbers of `dtype` in some bytes that are not zero, if their bits tell.
fn nonzero_counter(dtype: &DType) -> Option<fn(&[u8]) -> usize> {
    // A counter is as wide as a word, so that both fill the same lanes. `$bits` leaves out a sign.
    macro_rules! counter {
        ($word:ty, $bits:expr) => {{
            #[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
            fn count(bytes: &[u8]) -> usize {
                let mut total = 0;
                for run in bytes.as_chunks().0.chunks(1 << 15) {
                    let mut count: $word = 0;
                    for &word in run {
                        count += <$word>::from(<$word>::from_ne_bytes(word) & $bits != 0);
                    }
                    total += count as usize;
                }
                total
            }
            Some(count)
        }};
    }
    let holds = |all: [fn(&DType) -> bool; 2]| HAS_STD && all.iter().any(|holds| holds(dtype));
    match dtype.itemsize() {
        2 if holds([DType::holds::<i16>, DType::holds::<u16>]) => counter!(u16, u16::MAX),
        4 if holds([DType::holds::<i32>, DType::holds::<u32>]) => counter!(u32, u32::MAX),
        8 if holds([DType::holds::<i64>, DType::holds::<u64>]) => counter!(u64, u64::MAX),
        4 if HAS_STD && dtype.holds::<f32>() => counter!(u32, u32::MAX >> 1),
        8 if HAS_STD && dtype.holds::<f64>() => counter!(u64, u64::MAX >> 1),
        _ => None,
    }
}

/// The number of elements that cast to true.
pub fn count_true(source: &Operand) -> Result<usize> {
    if source.flags().f_contiguous() && !source.flags().c_contiguous() {
        return count_true(&source.view().transform(&Transform::Transpose)?);
    }
    let (dtype, total) = (source.dtype(), AtomicUsize::new(0));
    if dtype.holds::<u8>() || dtype.holds::<i8>() {
        return count_true(
            &source.view().transform(&Transform::Reinterpret(&DType::of::<bool>()))?,
        );
    }
    if let Some(count) = nonzero_counter(dtype) {
        if source.flags().c_contiguous() && OneBlock::admits(source.size(), COUNT_COST) {
            return Ok(count(source.as_bytes()?));
        }
        let mut loops = Traversal::broadcast(source.shape(), &[source.into()]);
        loops.sort_by(0);
        loops.coalesce();
        let (size, len, step) = (dtype.itemsize(), loops.len(0), loops.stride(0, 0));
        if loops.depth() == 1 && step != size as isize {
            // A buffer of a job is too large to fill while the next elements are on their way.
            let piece = BUFFER / size;
            Schedule::new(4.0 * COUNT_COST * len as f32).run(len.div_ceil(piece), &|pieces| {
                let (mut buffer, mut found) = ([0_u8; BUFFER], 0);
                for start in pieces.map(|index| index * piece) {
                    let (from, taken) =
                        (Strided::new(loops.first(0), step, 0), piece.min(len - start));
                    let to = Strided::dense(buffer.as_mut_ptr(), size, 0);
                    // SAFETY: these are elements of the source, and fit the buffer (invariants 1 and 2).
                    unsafe { copy_row(from.offset(0, start), to, size, taken) };
                    found += count(&buffer[..taken * size]);
                }
                total.fetch_add(found, Relaxed);
                Ok(())
            })?;
            return Ok(total.into_inner());
        }
        Job::new().read(source).cost(COUNT_COST).elements(|batch| {
            total.fetch_add(count(batch.input(0).as_bytes()?), Relaxed);
            Ok(())
        })?;
        return Ok(total.into_inner());
    }
    let is_ready = dtype.holds::<bool>() && source.flags().c_contiguous();
    if is_ready || dtype.has_parts() || source.size() <= CAST_WHOLE {
        return CountedMask::new(source).map(|truths| truths.total());
    }
    let job = Job::new().read_as(source, DType::of::<bool>()).casting(Casting::Unsafe);
    job.cost(COUNT_COST).elements(|batch| {
        total.fetch_add(CountedMask::new(batch.input(0))?.total(), Relaxed);
        Ok(())
    })?;
    Ok(total.into_inner())
}

/// The positions, in C order, of the elements that cast to true.
pub fn flatnonzero(source: &Operand) -> Result<OwnedOperand> {
    CountedMask::new(source)?.positions()
}

/// For each axis, the coordinates of the elements that cast to true, in C order.
pub fn nonzero(source: &Operand) -> Result<Vec<OwnedOperand>> {
    ensure!(source.ndim() > 0, Shape, "nonzero needs at least one axis; reshape the array to (1,)");
    unravel(flatnonzero(source)?, source.shape())
}

/// One row of coordinates for each element that casts to true, in C order.
pub fn argwhere(source: &Operand) -> Result<OwnedOperand> {
    let positions = flatnonzero(source)?;
    let count = positions.size();
    let columns = unravel(positions, source.shape())?;
    // SAFETY: each column is contiguous on both sides, and all are copied (invariant 2).
    unsafe {
        let result = fresh_positions(&[count, columns.len()], Order::F)?;
        for (axis, column) in columns.iter().enumerate() {
            first_of(column).copy_to_nonoverlapping(first_of(&result).add(axis * count), count);
        }
        Ok(result)
    }
}

/// The flat positions of `coordinates`, one array for each axis of `shape`, broadcast together.
///
/// `modes` has one mode, or one for each axis. Under [`Mode::Raise`], negatives are out of bounds.
pub fn ravel_multi_index(
    coordinates: &[&Operand],
    shape: &[usize],
    modes: &[Mode],
    order: Order,
) -> Result<OwnedOperand> {
    let (ndim, given) = (shape.len(), coordinates.len());
    let named = Shape::from(shape);
    ensure!(given == ndim, Value, "shape {named} needs {ndim} coordinate arrays, not {given}");
    let given = modes.len();
    ensure!(given == 1 || given == ndim, Value, "there must be 1 or {ndim} modes, not {given}");
    let counted = counted_in(shape, order)?;
    let term = |(axis, (&indices, &mode))| {
        let along = Flattened::new(&shape[axis..=axis], &counted.strides()[axis..=axis]);
        Ok(IndexArray::new(CowOperand::Borrowed(indices), along, axis)?
            .with_mode(mode)
            .without_negatives())
    };
    let terms = coordinates.iter().zip(modes.iter().cycle()).enumerate().map(term);
    let terms: IndexArrays<'_> = terms.collect::<Result<_>>()?;
    sum_of(&terms, &broadcast_shapes(coordinates.iter().map(|indices| indices.shape()))?)
}

/// For each axis of `shape`, the coordinates of the flat positions `indices`.
pub fn unravel_index(
    indices: &Operand,
    shape: &[usize],
    order: Order,
) -> Result<Vec<OwnedOperand>> {
    let along = Flattened::new(&[counted_in(shape, order)?.size()], &[1]);
    let term = IndexArray::new(CowOperand::Borrowed(indices), along, 0)?.without_negatives();
    ensure!(
        !shape.is_empty() || indices.ndim() == 0,
        Value,
        "a shape with no axes takes one index, not an array of them"
    );
    let positions = sum_of(&[term], indices.shape())?;
    if order == Order::C {
        return unravel(positions, shape);
    }
    let mut coordinates = unravel(positions, &shape.iter().rev().copied().collect::<Dims<_>>())?;
    coordinates.reverse();
    Ok(coordinates)
}

/// A layout whose offsets are flat positions.
fn counted_in(shape: &[usize], order: Order) -> Result<Layout> {
    ensure!(matches!(order, Order::C | Order::F), Value, "the order must be C or F, not {order}");
    Ok(Layout::contiguous(shape, 1, order)?)
}

/// The offsets that `terms`, which broadcast to `shape`, add up to.
fn sum_of(terms: &[IndexArray<'_>], shape: &[usize]) -> Result<OwnedOperand> {
    // SAFETY: the loops visit every position, or the result is dropped unread (invariant 2).
    let result = unsafe { fresh_positions(shape, Order::C) }?;
    let to = first_of(&result);
    let outcome = Offsets::in_c_order(terms, shape).run(0..result.size(), &mut |start, offsets| {
        // SAFETY: the loops have as many positions as the contiguous result (invariant 1).
        (start..).zip(offsets).for_each(|(i, &sum)| unsafe { to.add(i).write(sum as i64) });
        Ok(())
    });
    // These indices index nothing, so NumPy counts a bad one as a bad value.
    outcome.map_err(|error| Error::new(ErrorKind::Value, error.to_string()))?;
    Ok(result)
}

/// Divides fresh `positions` in `shape` down to the first coordinate, and the remainders are the rest.
fn unravel(positions: OwnedOperand, shape: &[usize]) -> Result<Vec<OwnedOperand>> {
    let (size, rests) = (shape.iter().product(), first_of(&positions));
    let mut coordinates = Vec::with_capacity(shape.len());
    for &len in shape.iter().skip(1).rev() {
        let len = Divisor::new(len, size);
        // SAFETY: both are contiguous and of one size, and the loop writes all (invariant 2).
        unsafe {
            let column = fresh_positions(positions.shape(), Order::C)?;
            let to = first_of(&column);
            for i in 0..positions.size() {
                let (rest, coordinate) = len.divide(rests.add(i).read() as u64);
                rests.add(i).write(rest as i64);
                to.add(i).write(coordinate as i64);
            }
            coordinates.push(column);
        }
    }
    coordinates.extend((!shape.is_empty()).then_some(positions));
    coordinates.reverse();
    Ok(coordinates)
}

fn first_of(positions: &OwnedOperand) -> *mut i64 {
    positions.as_ptr().cast_mut().cast()
}
