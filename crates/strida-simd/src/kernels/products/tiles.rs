//! Sums of multiples of the right factor's rows.
//!
//! A tile of the result, a few rows of a few registers, stays in registers while the depth is walked.
//! Each step loads a piece of one row of the right factor, and adds it to each row of the tile, times
//! an element of the left factor. So the left factor may have any strides.
//!
//! A tile that passes the last row repeats that row, and its last register moves back to fit. Rows
//! that are narrower than a register are padded with NaN, which raises no flag whatever it meets.

use core::mem::MaybeUninit;

use strida_kernel::cache::{LINE, prefetch};
use strida_kernel::{Product, Strided};

use super::{FEW_ROWS, Lanes, Number, exchanged, load_padded};
use crate::packed::Packed;
use crate::{Float, Isa, Real, Vector};

/// The bytes of the right factor that are worked on at a time, which stay in the first-level cache.
const RESIDENT_BYTES: usize = 32 << 10;
/// Longer rows than this are read along their length, and not down a tile.
const WIDE_BYTES: usize = 2 << 10;
/// The fewest rows of the right factor that are read side by side. With many more, and far apart,
/// the processor would not prefetch them.
const STREAMS: usize = 8;
/// The registers of each of those rows that one step takes. With more, its prefetches come in bursts.
const SWEPT: usize = 2;
/// How far along those rows it prefetches, in bytes.
const AHEAD: usize = 512;
/// A factor of fewer bytes may come from the last-level cache, and prefetching then only hinders.
const UNCACHED_BYTES: usize = 32 << 20;

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`. The rows of the right factor and of the
/// result are contiguous.
#[inline(never)]
pub(super) unsafe fn multiply<B: Packed, T: Number>(isa: B::Isa, product: &Product) {
    let Product { rows, columns, .. } = *product;
    // SAFETY: the caller's promise, and each arm is for the width that it has.
    unsafe {
        match (rows == 1 || T::IS_COMPLEX, columns * T::SIZE < B::BYTES) {
            (true, true) => in_tiles::<B, T, 1, 0>(isa, product),
            _ if const { T::IS_COMPLEX } => in_tiles::<B, T, 1, 4>(isa, product),
            (true, false) => in_tiles::<B, T, 1, 8>(isa, product),
            (false, true) if rows > 4 => in_tiles::<B, T, 8, 0>(isa, product),
            (false, true) => in_tiles::<B, T, 4, 0>(isa, product),
            // With registers of 32 bytes there are only sixteen.
            (false, false) if const { B::BYTES == 32 } => in_tiles::<B, T, 4, 2>(isa, product),
            (false, false) => in_tiles::<B, T, 4, 4>(isa, product),
        }
    }
}

/// Covers the results with tiles of `ROWS` rows and at most `MOST` registers.
///
/// # Safety
/// As for [`multiply`]. `MOST` is 0 if, and only if, a row is narrower than a register.
#[inline(never)]
unsafe fn in_tiles<B: Packed, T: Number, const ROWS: usize, const MOST: usize>(
    isa: B::Isa,
    product: &Product,
) {
    let Product { count, rows, depth, columns, conjugate, .. } = *product;
    let spacing = product.matrices[1].outer.unsigned_abs();
    let block = match spacing.saturating_mul(depth) {
        ..=RESIDENT_BYTES => depth,
        _ if columns * T::SIZE > WIDE_BYTES && spacing > WIDE_BYTES => STREAMS,
        _ => (RESIDENT_BYTES / spacing).max(STREAMS),
    };
    let bytes = columns * T::SIZE;
    let sweeps = rows <= FEW_ROWS && (bytes > WIDE_BYTES || rows == 1);
    let prefetches = spacing.saturating_mul(depth) >= UNCACHED_BYTES;
    isa.vectorize(
        #[inline(always)]
        || {
            for index in 0..count {
                let [left, right, result] = product.at(index);
                let mut term = 0;
                while term < depth {
                    let mut all = Tile {
                        left: left.offset(0, term),
                        right: right.offset(term, 0),
                        result,
                        rows,
                        depth: block.min(depth - term),
                        bytes,
                        resumes: term > 0,
                        conjugate,
                    };
                    // SAFETY: the caller's promise, and the first block has written the result.
                    unsafe {
                        if const { MOST > 0 } && sweeps && all.depth == STREAMS {
                            all.sweep::<B, T, ROWS, SWEPT>(isa, prefetches);
                        }
                        let mut row = 0;
                        while row < rows {
                            all.band(row, ROWS).split::<B, T, ROWS, MOST>(isa);
                            row += ROWS;
                        }
                    }
                    term += block;
                }
            }
        },
    );
}

/// A part of a product.
#[derive(Clone, Copy)]
struct Tile {
    left: Strided,
    right: Strided,
    result: Strided,
    rows: usize,
    depth: usize,
    /// The width of the right factor and of the result.
    bytes: usize,
    /// Whether the result holds the sums of earlier terms.
    resumes: bool,
    conjugate: bool,
}

impl Tile {
    /// At most `count` rows, from `first` on.
    #[inline(always)]
    fn band(self, first: usize, count: usize) -> Self {
        let (left, result) = (self.left.offset(first, 0), self.result.offset(first, 0));
        Self { left, result, rows: count.min(self.rows - first), ..self }
    }

    /// Computes all but the last few registers of a wide product, and leaves `self` at those. Every band
    /// takes its turn at a tile before the next, so that the reads from memory never pause. Unrolled,
    /// each load follows one row, which is a pattern that processors prefetch.
    ///
    /// # Safety
    /// As for [`in_tiles`]. It has at most [`FEW_ROWS`] rows and a depth of [`STREAMS`].
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the loops are unrolled over registers")]
    unsafe fn sweep<B: Packed, T: Number, const ROWS: usize, const WIDE: usize>(
        &mut self,
        isa: B::Isa,
        prefetches: bool,
    ) {
        // Copied, the left factor is at constant offsets.
        let mut factors = [const { [const { MaybeUninit::<T>::uninit() }; STREAMS] }; FEW_ROWS];
        let (width, mut rest) = (WIDE * B::BYTES, self.bytes);
        // SAFETY: the caller's promise, and each tile leaves a register to its right.
        unsafe {
            for row in 0..self.rows {
                for term in 0..STREAMS {
                    factors[row][term].write(self.left.at(row, term).cast::<T>().read());
                }
            }
            let left = Strided::dense(factors.as_ptr().cast(), T::SIZE, STREAMS);
            let mut tile = Self { left, depth: STREAMS, bytes: width, ..*self };
            while rest >= width + B::BYTES {
                if prefetches {
                    for term in 0..STREAMS {
                        for line in 0..width.div_ceil(LINE) {
                            prefetch(tile.right.at(term, 0).wrapping_add(AHEAD + line * LINE));
                        }
                    }
                }
                let mut row = 0;
                while row + ROWS <= self.rows {
                    Self { rows: ROWS, ..tile.band(row, ROWS) }
                        .run::<B, T, ROWS, WIDE, 1, false>(isa);
                    row += ROWS;
                }
                if row < self.rows {
                    tile.band(row, ROWS).run::<B, T, ROWS, WIDE, 1, false>(isa);
                }
                rest -= tile.advance();
            }
            (self.right, self.result, self.bytes) = (tile.right, tile.result, rest);
        }
    }

    /// Computes a band of any width.
    ///
    /// # Safety
    /// As for [`in_tiles`], and the band is in the product.
    #[inline(always)]
    unsafe fn split<B: Packed, T: Number, const ROWS: usize, const MOST: usize>(
        mut self,
        isa: B::Isa,
    ) {
        // SAFETY: the caller's promise, and each tile has more than all but one of its registers.
        unsafe {
            if const { MOST == 0 && ROWS == 1 } {
                return self.run::<B, T, 1, 1, 4, true>(isa);
            } else if const { MOST == 0 } {
                return self.run::<B, T, ROWS, 1, 1, true>(isa);
            }
            let mut rest = self.bytes;
            while rest > 0 {
                let mut registers = rest.div_ceil(B::BYTES).min(MOST);
                // A last register that moves back must overlap its own tile, and no other.
                if (1..B::BYTES).contains(&rest.saturating_sub(registers * B::BYTES)) {
                    registers -= 1;
                }
                registers = if (5..8).contains(&registers) { 3 } else { registers };
                self.bytes = rest.min(registers * B::BYTES);
                match registers {
                    8 if const { MOST >= 8 } => self.run::<B, T, ROWS, 8, 1, false>(isa),
                    // A complex term is two additions in a row, so it needs twice the sums.
                    4 if const { MOST >= 4 && T::IS_COMPLEX } => {
                        self.run::<B, T, ROWS, 4, 2, false>(isa)
                    }
                    4 if const { MOST >= 4 && !T::IS_COMPLEX } => {
                        self.run::<B, T, ROWS, 4, 1, false>(isa)
                    }
                    3 if const { MOST >= 3 } => self.run::<B, T, ROWS, 3, 1, false>(isa),
                    2 => self.run::<B, T, ROWS, 2, 1, false>(isa),
                    _ => self.run::<B, T, ROWS, 1, 1, false>(isa),
                }
                rest -= self.advance();
            }
        }
    }

    /// Moves to the right by the tile's width, and returns that.
    #[inline(always)]
    fn advance(&mut self) -> usize {
        self.right.ptr = self.right.ptr.wrapping_add(self.bytes);
        self.result.ptr = self.result.ptr.wrapping_add(self.bytes);
        self.bytes
    }

    /// Computes a tile of `WIDE` registers. With several `CHAINS`, the terms go to that many sums in
    /// turn, so that an addition does not wait for the one before.
    ///
    /// # Safety
    /// The tile is in a product that keeps the contract of [`multiply`], and has at most `ROWS` rows.
    /// They are `NARROW`er than one register, or else end within the last and fill at least one.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the loops are unrolled over registers")]
    unsafe fn run<
        B: Packed,
        T: Number,
        const ROWS: usize,
        const WIDE: usize,
        const CHAINS: usize,
        const NARROW: bool,
    >(
        self,
        isa: B::Isa,
    ) {
        let zero = Lanes::<B, T>::splat(isa, Real::from_f64(0.0));
        let mut chains = [[[zero; WIDE]; ROWS]; CHAINS];
        // SAFETY: the caller's promise; every access is to one of the tile's rows and terms.
        unsafe {
            if self.resumes {
                for row in 0..ROWS {
                    let from = self.result.at(row.min(self.rows - 1), 0);
                    chains[0][row] = self.load::<B, T, WIDE, NARROW>(isa, from);
                }
            }
            let whole = self.depth - self.depth % CHAINS;
            for group in 0..whole / CHAINS {
                for chain in 0..CHAINS {
                    let term = group * CHAINS + chain;
                    self.add::<B, T, ROWS, WIDE, NARROW>(isa, term, &mut chains[chain]);
                }
            }
            let mut sums = chains[0];
            for term in whole..self.depth {
                self.add::<B, T, ROWS, WIDE, NARROW>(isa, term, &mut sums);
            }
            for row in 0..ROWS {
                let to = self.result.at(row.min(self.rows - 1), 0);
                for register in 0..WIDE {
                    let mut sum = sums[row][register];
                    for chain in 1..CHAINS {
                        sum = sum + chains[chain][row][register];
                    }
                    if NARROW {
                        store_first::<B, T>(sum, to, self.bytes);
                    } else {
                        sum.store(to.add(self.offset::<B, WIDE>(register)).cast());
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn offset<B: Packed, const WIDE: usize>(&self, register: usize) -> usize {
        if register + 1 < WIDE { register * B::BYTES } else { self.bytes - B::BYTES }
    }

    /// # Safety
    /// As for [`run`](Self::run), and a row of the tile's width starts at `from`.
    #[inline(always)]
    unsafe fn load<B: Packed, T: Number, const WIDE: usize, const NARROW: bool>(
        &self,
        isa: B::Isa,
        from: *const u8,
    ) -> [Lanes<B, T>; WIDE] {
        // SAFETY: the caller's promise.
        unsafe {
            if NARROW {
                return [load_padded::<B, T>(isa, from, self.bytes, f64::NAN); WIDE];
            }
            let mut row = [Lanes::<B, T>::load(isa, from.cast()); WIDE];
            for (register, lanes) in row.iter_mut().enumerate().skip(1) {
                *lanes = Vector::load(isa, from.add(self.offset::<B, WIDE>(register)).cast());
            }
            row
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), and the tile has that term.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the loops are unrolled over registers")]
    unsafe fn add<
        B: Packed,
        T: Number,
        const ROWS: usize,
        const WIDE: usize,
        const NARROW: bool,
    >(
        &self,
        isa: B::Isa,
        term: usize,
        sums: &mut [[Lanes<B, T>; WIDE]; ROWS],
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            let values = self.load::<B, T, WIDE, NARROW>(isa, self.right.at(term, 0));
            for row in 0..ROWS {
                let factor = self.left.at(row.min(self.rows - 1), term).cast::<T::Lane>();
                let real = Lanes::<B, T>::splat(isa, factor.read());
                for register in 0..WIDE {
                    sums[row][register] = real.mul_add_fast(values[register], sums[row][register]);
                }
                if const { T::IS_COMPLEX } {
                    let imaginary = Lanes::<B, T>::splat(isa, factor.add(1).read())
                        * signs::<B, T>(isa, self.conjugate);
                    for register in 0..WIDE {
                        let turned = exchanged::<B, T>(values[register]);
                        sums[row][register] = imaginary.mul_add_fast(turned, sums[row][register]);
                    }
                }
            }
        }
    }
}

/// What turns a complex number with exchanged parts into its product with `i`, or with `-i`.
#[inline(always)]
fn signs<B: Packed, T: Number>(isa: B::Isa, conjugate: bool) -> Lanes<B, T> {
    let mut lanes = Lanes::<B, T>::splat(isa, Real::from_f64(1.0)).to_array();
    for pair in 0..Lanes::<B, T>::LANES / 2 {
        lanes.as_mut()[2 * pair] = Real::from_f64(-1.0);
    }
    let signs = Lanes::<B, T>::from_array(isa, lanes);
    if conjugate { -signs } else { signs }
}

/// # Safety
/// `bytes` bytes at `to` are valid for writing, and are fewer than a register has.
#[inline(always)]
unsafe fn store_first<B: Packed, T: Number>(lanes: Lanes<B, T>, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if B::MASKED_MOVES {
            return B::of(lanes).store_first(to, bytes);
        }
        // One branch per lane is cheaper than a call of `memcpy`.
        let lanes = lanes.to_array();
        for lane in 0..Lanes::<B, T>::LANES - 1 {
            if lane * size_of::<T::Lane>() >= bytes {
                break;
            }
            to.cast::<T::Lane>().add(lane).write_volatile(lanes.as_ref()[lane]);
        }
    }
}
