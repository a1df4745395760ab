//! Work on the elements that a mask selects. The others are neither computed nor cast, so they can
//! raise no error.

use core::mem::MaybeUninit;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_kernel::Strided;

use crate::tiles::Visitor;

/// The columns whose selected elements are brought together at a time.
const PIECE: usize = 256;
/// Bringing this many elements together takes about as long as visiting one run.
const WORTH_A_RUN: usize = 16;
const MOST_OPERANDS: usize = 4;

/// Calls `each` for every run of elements that the mask, which is the last operand, selects. It
/// gets the other operands at the start of the run, its length, and 1 for the number of rows.
///
/// # Safety
/// The mask has an initialised byte at each of these columns and rows.
pub unsafe fn selected_runs(
    operands: &[Strided],
    columns: usize,
    rows: usize,
    each: &mut Visitor<'_>,
) -> Result<()> {
    let (mask, operands) = operands.split_last().expect("a masked plan has a mask");
    let mut run = SmallVec::<[Strided; 4]>::from_slice(operands);
    for row in 0..rows {
        // SAFETY: the caller's promise.
        let selected = |at| unsafe { mask.at(row, at).read() } != 0;
        let next = |mut from: usize, wanted: bool| {
            // SAFETY: the caller's promise, and these eight are within the row.
            let word = |at| unsafe { mask.at(row, at).cast::<[u8; 8]>().read() };
            while mask.inner == 1 && from + 8 <= columns && word(from) == [u8::from(!wanted); 8] {
                from += 8;
            }
            (from..columns).find(|&at| selected(at) == wanted)
        };
        let mut end = 0;
        while let Some(start) = next(end, true) {
            end = next(start + 1, false).unwrap_or(columns);
            for (part, whole) in run.iter_mut().zip(operands) {
                *part = whole.offset(row, start);
            }
            each(&run, end - start, 1)?;
        }
    }
    Ok(())
}

/// Does what [`selected_runs`] does, but where the runs are short it copies them side by side, has
/// them visited as one, and copies the results back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compactor {
    sizes: [usize; MOST_OPERANDS],
    inputs: usize,
}

impl Compactor {
    /// For operands of `dtypes`, inputs first, if they are few and small and move as bytes.
    pub(crate) fn new(dtypes: &[DType], inputs: usize) -> Option<Self> {
        let mut sizes = [0; MOST_OPERANDS];
        for (size, dtype) in sizes.get_mut(..dtypes.len())?.iter_mut().zip(dtypes) {
            let simple =
                dtype.is_plain() && !dtype.has_parts() && dtype.alignment() <= align_of::<u128>();
            *size = Some(dtype.itemsize())
                .filter(|size| simple && matches!(size, 1 | 2 | 4 | 8 | 16))?;
        }
        Some(Self { sizes, inputs })
    }

    /// # Safety
    /// The operands are of the dtypes that it was made for, and then the mask. The inputs and the
    /// mask are initialised; the outputs are writable, and `each` writes all that it is given of them.
    pub(crate) unsafe fn run(
        &self,
        operands: &[Strided],
        columns: usize,
        rows: usize,
        each: &mut Visitor<'_>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if columns < WORTH_A_RUN {
                return selected_runs(operands, columns, rows, each);
            }
            let mut piece = SmallVec::<[Strided; MOST_OPERANDS + 1]>::from_slice(operands);
            for row in 0..rows {
                for start in (0..columns).step_by(PIECE) {
                    for (part, whole) in piece.iter_mut().zip(operands) {
                        *part = whole.offset(row, start);
                    }
                    self.piece(&piece, PIECE.min(columns - start), each)?;
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`run`](Self::run), with one row of at most [`PIECE`] elements.
    unsafe fn piece(&self, given: &[Strided], len: usize, each: &mut Visitor<'_>) -> Result<()> {
        let (mask, operands) = given.split_last().expect("a masked plan has a mask");
        // SAFETY: the caller's promise.
        let selected = |at| unsafe { mask.at(0, at).read() } != 0;
        let is_uniform = match mask.inner {
            // With no early exit, the compiler uses vectors.
            1 => {
                // SAFETY: the caller's promise.
                let bytes = unsafe { core::slice::from_raw_parts(mask.ptr, len) };
                bytes.iter().fold(true, |all, &byte| all & ((byte != 0) == (bytes[0] != 0)))
            }
            _ => (1..len).all(|at| selected(at) == selected(0)),
        };
        if is_uniform {
            return if selected(0) { each(operands, len, 1) } else { Ok(()) };
        }
        let (mut places, mut count) = ([0_u8; PIECE], 0);
        for at in 0..len {
            places[count % PIECE] = at as u8;
            count += usize::from(selected(at));
        }
        let places = &places[..count];
        let gaps = places.windows(2).filter(|pair| pair[1] - pair[0] > 1).count();
        let mut rooms = [const { MaybeUninit::<[u128; PIECE]>::uninit() }; MOST_OPERANDS];
        let mut staged = SmallVec::<[Strided; MOST_OPERANDS]>::from_slice(operands);
        // SAFETY: the caller's promise. The places are within the row, and a room is aligned and
        // large enough for that many elements, which are written before they are read.
        unsafe {
            if gaps * WORTH_A_RUN <= count {
                return selected_runs(given, len, 1, each);
            }
            for (index, (stage, room)) in staged.iter_mut().zip(&mut rooms).enumerate() {
                let (input, size) = (index < self.inputs, self.sizes[index]);
                if !input || stage.inner != 0 {
                    *stage = Strided::dense(room.as_mut_ptr().cast(), size, 0);
                    if input {
                        exchange::<true>(size, operands[index], places, stage.ptr);
                    }
                }
            }
            each(&staged, count, 1)?;
            for index in self.inputs..operands.len() {
                exchange::<false>(self.sizes[index], operands[index], places, staged[index].ptr);
            }
        }
        Ok(())
    }
}

/// Copies between some `places` of a row and adjacent elements at `room`: to there if `GATHER`.
///
/// # Safety
/// Both have those elements, of a `size` that [`Compactor::new`] accepts.
unsafe fn exchange<const GATHER: bool>(size: usize, row: Strided, places: &[u8], room: *mut u8) {
    #[inline(always)]
    unsafe fn sized<const GATHER: bool, const N: usize>(
        row: Strided,
        places: &[u8],
        room: *mut u8,
    ) {
        for (index, &place) in places.iter().enumerate() {
            let (spread, close) = (row.at(0, place.into()), room.wrapping_add(index * N));
            let (from, to) = if GATHER { (spread, close) } else { (close, spread) };
            // SAFETY: as for `exchange`.
            unsafe { from.copy_to_nonoverlapping(to, N) };
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => sized::<GATHER, 1>(row, places, room),
            2 => sized::<GATHER, 2>(row, places, room),
            4 => sized::<GATHER, 4>(row, places, room),
            8 => sized::<GATHER, 8>(row, places, room),
            _ => sized::<GATHER, 16>(row, places, room),
        }
    }
}
