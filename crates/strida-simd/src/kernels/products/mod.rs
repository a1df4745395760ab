//! Products of floats that read their factors where they are.
//!
//! A general matrix product first packs its factors, which pays only if each element is then used
//! many times and would not stay in the cache otherwise. The other products are computed here: those
//! with a vector, a thin factor or a small one. The rest go to the portable backend.
//!
//! There are two loops. [`tiles`] runs along contiguous rows of the right factor and of the result,
//! and [`dots`] along contiguous runs of the depth. Transposing all three matrices gives each of them
//! a second layout. A complex number is two neighbouring lanes.

mod dots;
mod tiles;

use strida_dtype::{DType, Element, Result, c64, c128, err};
use strida_kernel::{Backend, Key, MatMul, Op, Product, find_in, register};
use strida_platform::OnceCell;

use crate::packed::Packed;
use crate::{Isa, Real, Vector};

/// The most registers that a right factor may fill for which packing does not pay.
const SMALL: usize = 256;
/// The most rows of a left factor for which packing the right one does not pay.
const FEW_ROWS: usize = 8;
/// The most elements of a complex one.
const FEW_TERMS: usize = 16;
/// A shorter sum is not worth adding up the lanes of a register.
const LONG: usize = 8;
/// The same for a sum whose terms are gathered.
const LONG_STRIDED: usize = 64;

/// The portable kernels, in the order of [`Number::INDEX`].
static PORTABLE: [OnceCell<MatMul>; 4] = [const { OnceCell::new() }; 4];

/// A real or complex float.
trait Number: Element {
    type Lane: Real;
    const SIZE: usize = size_of::<Self>();
    const IS_COMPLEX: bool = Self::SIZE > size_of::<Self::Lane>();
    const INDEX: usize = 2 * Self::IS_COMPLEX as usize + size_of::<Self::Lane>() / 8;
}

macro_rules! numbers {
    ($($number:ty => $lane:ty),+) => {$(
        impl Number for $number {
            type Lane = $lane;
        }
    )+};
}

numbers!(f32 => f32, f64 => f64, c64 => f32, c128 => f64);

/// A register of `B` with the lanes of `T`.
type Lanes<B, T> = <<T as Number>::Lane as Real>::Vector<<B as Packed>::Isa>;

/// Registers the kernels as `backend`'s. They leave large matrices to those of `portable`.
///
/// # Safety
/// The processor has the instruction set.
pub(super) unsafe fn register_all<B: Packed>(backend: Backend, portable: Backend) -> Result<()> {
    let kernels = [kernel::<B, f32>(), kernel::<B, f64>(), kernel::<B, c64>(), kernel::<B, c128>()];
    for (dtype, index, kernel) in kernels {
        let key = Key::Classes(&[dtype.class()]);
        let general = find_in::<MatMul>(portable, Op::ONLY, key)
            .ok_or_else(|| err!(NoLoop, "the backend '{portable}' cannot multiply {dtype}"))?;
        PORTABLE[index].get_or_init(|| **general);
        // SAFETY: the caller's promise, and the kernel is for that dtype (invariant 8).
        unsafe { register(backend, Op::ONLY, key, kernel) }?;
    }
    Ok(())
}

fn kernel<B: Packed, T: Number>() -> (DType, usize, MatMul) {
    (DType::of::<T>(), T::INDEX, MatMul(multiply::<B, T>))
}

/// # Safety
/// The contract of [`MatMul`] for `T`, and the processor has the instruction set.
unsafe fn multiply<B: Packed, T: Number>(product: &Product) {
    let chosen = Method::of(product, T::SIZE, T::IS_COMPLEX, B::BYTES);
    let Some(((method, turned), isa)) = chosen.and_then(|it| Some((it, B::Isa::detect()?))) else {
        // SAFETY: the caller's promise.
        return unsafe { PORTABLE[T::INDEX].get().expect("it is set first").0(product) };
    };
    let product = if turned { &product.transposed() } else { product };
    // SAFETY: the caller's promise, and each method was chosen for the strides that it needs.
    unsafe {
        match method {
            Method::Tiles => tiles::multiply::<B, T>(isa, product),
            Method::Dots => dots::multiply::<B, T>(isa, product),
            Method::StridedDots => dots::multiply_strided::<B, T>(isa, product),
        }
    }
}

#[derive(Clone, Copy)]
enum Method {
    Tiles,
    Dots,
    StridedDots,
}

impl Method {
    /// The loop for elements of `size` bytes and registers of `width`, and whether it takes the
    /// transposed product.
    #[inline(always)]
    fn of(product: &Product, size: usize, is_complex: bool, width: usize) -> Option<(Self, bool)> {
        let Product { matrices: [left, right, result], rows, depth, columns, conjugate, .. } =
            *product;
        let dense = |stride: isize| stride == size as isize;
        let across = columns == 1 || dense(right.inner) && dense(result.inner);
        let down = dense(left.outer) && dense(result.outer) && !conjugate;
        let along = dense(left.inner) && dense(right.outer) && depth >= LONG;
        // The other factor of a thin product is read once, so it need not fit the cache.
        let suits_tiles = |rows: usize, columns: usize| {
            let bytes = columns.saturating_mul(size);
            let is_thin = rows <= FEW_ROWS || bytes <= width;
            // Complex rows go one at a time, so each reads the right factor again.
            let is_tiny = rows.saturating_mul(depth) <= FEW_TERMS;
            rows == 1
                || is_tiny
                || !is_complex && (is_thin || bytes.saturating_mul(depth) <= SMALL * width)
        };
        let (is_wide, is_tall) = (columns > 1 && across, rows > 1 && down);
        // Where rows overlap, as sliding windows do, both loops apply.
        let fills = |len: usize| !along || len.saturating_mul(size) >= width;
        if depth <= 4 && (columns == depth || columns == 1) && !is_tall {
            // The portable loop keeps so small a factor in registers.
            None
        } else if is_wide && suits_tiles(rows, columns) && fills(columns) {
            Some((Self::Tiles, false))
        } else if is_tall && suits_tiles(columns, rows) && fills(rows) {
            Some((Self::Tiles, true))
        } else if along && (rows.min(columns) == 1 || !is_complex && rows.min(columns) <= 4) {
            Some((Self::Dots, columns < rows && !conjugate))
        } else if is_complex && rows.min(columns) == 1 {
            // The portable loop takes a contiguous stack together.
            let is_stack = rows == columns && product.steps.into_iter().all(dense);
            (depth >= LONG_STRIDED && !is_stack).then_some((Self::StridedDots, false))
        } else {
            // Tiles of one column take a left factor of any layout.
            (columns == 1 && rows > 1 && !is_complex).then_some((Self::Tiles, false))
        }
    }
}

/// Exchanges the two parts of each complex number.
#[inline(always)]
fn exchanged<B: Packed, T: Number>(numbers: Lanes<B, T>) -> Lanes<B, T> {
    match const { size_of::<T::Lane>() } {
        4 => B::of(numbers).exchange::<4>().as_vector(),
        _ => B::of(numbers).exchange::<8>().as_vector(),
    }
}

/// Reads the first `bytes` bytes of a register, and fills the other lanes with `padding`.
///
/// # Safety
/// Those bytes are valid for reading.
#[inline(always)]
unsafe fn load_padded<B: Packed, T: Number>(
    isa: B::Isa,
    from: *const u8,
    bytes: usize,
    padding: f64,
) -> Lanes<B, T> {
    let padding = Lanes::<B, T>::splat(isa, Real::from_f64(padding));
    // SAFETY: the caller's promise.
    unsafe { B::of(padding).load_first(from, bytes as isize).as_vector() }
}
