//! Loops from safe functions of borrowed strings. All the crate's unsafe code is here.
//!
//! A loop takes `K` strings of one form and `M` 64-bit integers, and has one output. The function
//! builds its result aside, and that is stored once the inputs are done with, so the output may be one
//! of them.

use strida_array::backend::{Block, Context, FpFlags, Strided};
use strida_array::dtype::text::unpadded;
use strida_array::dtype::{Class, Kind, assign_element, err};
use strida_array::ufunc::Loop;
use strida_array::{DType, Result};

use crate::dtype::unsupported_missing;
use crate::scratch::{Scratch, copy_short};
use crate::text::Text;
use crate::{StringDType, Utf8};

/// The rough time per element, in nanoseconds.
const COST: f32 = 15.0;
/// Fixed-width strings lose their padding this many at a time, in a loop of its own.
const BATCH: usize = 128;

/// How a form of string lies in an element.
pub(crate) trait Stored: Text {
    /// # Safety
    /// `at` points to an aligned element of this form, which is not written while the result is in
    /// use. If it has a fixed width, `len` is what [`measure`] gave.
    unsafe fn read<'a>(at: *const u8, len: usize) -> Option<&'a Self>;

    /// # Safety
    /// `at` points to a writable, aligned element of this form and of `size` bytes. `units` come
    /// from a [`Scratch`] with just the room of that element.
    unsafe fn write(units: Option<&[Self::Unit]>, at: *mut u8, size: usize) -> Result<()>;
}

impl Stored for str {
    #[inline(always)]
    unsafe fn read<'a>(at: *const u8, _: usize) -> Option<&'a Self> {
        // SAFETY: the caller's promise; every `StringDType` is stored as a `Utf8`.
        unsafe { &*at.cast::<Utf8>() }.as_str()
    }

    #[inline(always)]
    unsafe fn write(units: Option<&[u8]>, at: *mut u8, _: usize) -> Result<()> {
        // SAFETY: the room was unlimited, so the bytes are UTF-8. An output that owns resources is
        // initialised.
        unsafe {
            let text = units.map(|bytes| str::from_utf8_unchecked(bytes));
            assign_element(at, text.map_or(Ok(Utf8::MISSING), Utf8::new)?);
        }
        Ok(())
    }
}

impl<U: bytemuck::Pod + Eq> Stored for [U]
where
    [U]: Text<Unit = U>,
{
    #[inline(always)]
    unsafe fn read<'a>(at: *const u8, len: usize) -> Option<&'a Self> {
        // SAFETY: the caller's promise.
        Some(unsafe {
            std::hint::assert_unchecked(!at.is_null());
            std::slice::from_raw_parts(
                at.cast(),
                (len + size_of::<U>() - 1) >> size_of::<U>().ilog2(),
            )
        })
    }

    #[inline(always)]
    unsafe fn write(units: Option<&[U]>, at: *mut u8, size: usize) -> Result<()> {
        let units = units.ok_or_else(unsupported_missing)?;
        // SAFETY: the caller's promise, by which the units fit.
        unsafe {
            at.write_bytes(0, size);
            copy_short(std::slice::from_raw_parts_mut(at.cast(), size / size_of::<U>()), units);
        }
        Ok(())
    }
}

/// Gives `lens` the bytes that fixed-width strings take without their padding.
///
/// # Safety
/// The first row of `text` has that many initialised elements of `size` bytes.
#[inline(never)]
unsafe fn measure(text: Strided, size: usize, lens: &mut [usize]) {
    // SAFETY: the caller's promise.
    let len =
        |at, size| unpadded(unsafe { std::slice::from_raw_parts(text.at(0, at), size) }).len();
    // Each range of sizes gets a loop that does not ask for the size again.
    macro_rules! each {
        ($($sizes:pat),+) => {
            match size {
                _ if text.inner == 0 => lens.fill(len(0, size)),
                $($sizes => lens.iter_mut().zip(0..).for_each(|(slot, at)| *slot = len(at, size)),)+
            }
        };
    }
    each!(8..16, 16..=32, 33..=64, _);
}

/// What a loop's function writes its result to.
pub(crate) trait Output: 'static {
    /// The dtype of the result, which for a string is left open.
    fn dtype() -> DType;

    fn new(dtype: &DType) -> Self;

    /// Sets the result for an input that is missing, and behaves as NaN.
    fn propagate(&mut self) -> Result<()>;

    /// # Safety
    /// `at` points to a writable, aligned element of `dtype`, which was given to [`new`](Self::new).
    /// That has the class of [`dtype`](Self::dtype) or, for a fixed-width buffer, may be int64.
    unsafe fn store(&mut self, at: *mut u8, dtype: (Kind, usize)) -> Result<()>;
}

impl Output for bool {
    fn dtype() -> DType {
        DType::of::<Self>()
    }

    fn new(_: &DType) -> Self {
        false
    }

    fn propagate(&mut self) -> Result<()> {
        *self = false;
        Ok(())
    }

    #[inline(always)]
    unsafe fn store(&mut self, at: *mut u8, _: (Kind, usize)) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { assign_element(at, *self) };
        Ok(())
    }
}

impl Output for i64 {
    fn dtype() -> DType {
        DType::of::<Self>()
    }

    fn new(_: &DType) -> Self {
        0
    }

    fn propagate(&mut self) -> Result<()> {
        Err(unsupported_missing())
    }

    #[inline(always)]
    unsafe fn store(&mut self, at: *mut u8, _: (Kind, usize)) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { assign_element(at, *self) };
        Ok(())
    }
}

impl<T: Stored + ?Sized> Output for Scratch<T> {
    fn dtype() -> DType {
        T::open_dtype()
    }

    fn new(dtype: &DType) -> Self {
        Self::with_room(if T::IS_PADDED { dtype.string_len().unwrap_or(0) } else { usize::MAX })
    }

    fn propagate(&mut self) -> Result<()> {
        self.set_missing();
        Ok(())
    }

    #[inline(always)]
    unsafe fn store(&mut self, at: *mut u8, (kind, size): (Kind, usize)) -> Result<()> {
        // SAFETY: the caller's promise, and `new` gave the buffer the element's room.
        self.finish(|units, len| unsafe {
            if T::IS_PADDED && kind == Kind::Int {
                return (len as i64).store(at, (kind, size));
            }
            T::write(units, at, size)
        })
    }
}

/// The ways in which a loop may differ from the usual one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variant {
    /// The integers come before the strings.
    pub(crate) integers_first: bool,
    /// The integers are unsigned. Those too large for an `i64` are read as its greatest.
    pub(crate) unsigned: bool,
    /// The output is the length that a fixed-width result would have.
    pub(crate) measuring: bool,
}

/// A loop whose function never sees a missing value: the result then follows from the dtype.
pub(crate) fn kernel<T: Stored + ?Sized, O: Output, const K: usize, const M: usize>(
    variant: Variant,
    each: impl Fn([&T; K], [i64; M], &mut O) -> Result<()> + Send + Sync + 'static,
) -> Loop {
    nullable_kernel(
        variant,
        #[inline(always)]
        move |texts: [Option<&T>; K], integers, dtypes: &[DType], out: &mut O| {
            if texts.iter().all(Option::is_some) {
                return each(std::array::from_fn(|index| texts[index].unwrap()), integers, out);
            }
            let dtypes = &dtypes[if variant.integers_first { M } else { 0 }..];
            let is_nan = |(text, dtype): (&Option<&T>, _)| {
                text.is_some() || StringDType::of(dtype).is_nan_like()
            };
            if texts.iter().zip(dtypes).all(is_nan) {
                out.propagate()
            } else {
                Err(unsupported_missing())
            }
        },
    )
}

/// A loop whose function gets missing values as `None`, and the dtypes of all the operands.
pub(crate) fn nullable_kernel<T, O, F, const K: usize, const M: usize>(
    variant: Variant,
    each: F,
) -> Loop
where
    T: Stored + ?Sized,
    O: Output,
    F: Fn([Option<&T>; K], [i64; M], &[DType], &mut O) -> Result<()> + Send + Sync + 'static,
{
    let integer = if variant.unsigned { DType::of::<u64>() } else { DType::of::<i64>() };
    let mut inputs = [vec![T::open_dtype(); K], vec![integer; M]].concat();
    inputs.rotate_right(if variant.integers_first { M } else { 0 });
    let is_padded = O::dtype().string_len().is_some();
    let output = if variant.measuring && is_padded { DType::of::<i64>() } else { O::dtype() };
    let classes: Vec<Class> = inputs.iter().map(DType::class).collect();
    // SAFETY: these are the classes that `run` reads and writes, and it goes by each operand's size.
    let raw = unsafe { Loop::from_raw(&classes, &[output.class()], run::<T, O, F, K, M>) };
    raw.with_data(each).with_flags(FpFlags::NONE).with_cost(COST).with_resolver(
        move |given, outputs| {
            crate::call::resolve(&inputs, &output, given, outputs.first().and_then(Option::as_ref))
        },
    )
}

unsafe fn run<T, O, F, const K: usize, const M: usize>(
    context: &Context<'_>,
    block: &Block<'_>,
) -> Result<()>
where
    T: Stored + ?Sized,
    O: Output,
    F: Fn([Option<&T>; K], [i64; M], &[DType], &mut O) -> Result<()> + 'static,
{
    let each = context.data::<F>().ok_or_else(|| err!(Value, "a string loop lost its function"))?;
    let (dtypes, operands) = (context.dtypes(), block.operands());
    let (first_text, first_integer) = if dtypes[0].kind().is_text() { (0, K) } else { (M, 0) };
    let texts: [_; K] =
        std::array::from_fn(|i| (operands[first_text + i], dtypes[first_text + i].itemsize()));
    let integers: [_; M] = std::array::from_fn(|i| operands[first_integer + i]);
    let is_unsigned = M > 0 && dtypes[first_integer].kind() == Kind::UInt;
    let most = if is_unsigned { i64::MAX as u64 } else { u64::MAX };
    let (output, dtype) = (operands[K + M], &dtypes[K + M]);
    let (mut result, stored_as) = (O::new(dtype), (dtype.kind(), dtype.itemsize()));
    // Mostly only the first string varies, and then the other inputs are read once for many elements.
    let mut others = texts[1..].iter().map(|(text, _)| text).chain(&integers);
    let run = if others.all(|other| other.inner == 0) { BATCH } else { 1 };
    let mut lens = [[0; BATCH]; K];
    let starts = |row| (0..block.inner()).step_by(BATCH).map(move |start| (row, start));
    for (row, start) in (0..block.outer()).flat_map(starts) {
        let count = BATCH.min(block.inner() - start);
        let texts = texts.map(|(text, size)| (text.offset(row, start), size));
        let (integers, output) =
            (integers.map(|it| it.offset(row, start)), output.offset(row, start));
        for ((text, size), lens) in texts.iter().zip(&mut lens).filter(|_| T::IS_PADDED) {
            // SAFETY: the caller's side of `LoopFn`. No element is written before its own turn.
            unsafe { measure(*text, *size, &mut lens[..count]) };
        }
        for first in (0..count).step_by(run) {
            // SAFETY: the caller's side of `LoopFn`, for the classes that the loop was made with. A
            // string is borrowed past a write only if it stays in place, and so is not the output.
            unsafe {
                let read = |i: usize, at| T::read(texts[i].0.at(0, at), lens[i][at % BATCH]);
                let mut current = std::array::from_fn(|i| read(i, first));
                let values =
                    integers.map(|it| it.at(0, first).cast::<u64>().read().min(most) as i64);
                for at in first..count.min(first + run) {
                    current[0] = read(0, at);
                    each(current, values, dtypes, &mut result)?;
                    result.store(output.at(0, at), stored_as)?;
                }
            }
        }
    }
    Ok(())
}
