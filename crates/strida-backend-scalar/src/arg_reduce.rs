//! Portable kernels for `argmax` and `argmin`.

use core::cmp::Ordering;

use bytemuck::Pod;
use strida_dtype::{Class, Complex, DType, Element, Result};
use strida_kernel::{ArgReduce, Block, Key, Strided};

use crate::BACKEND;
use crate::numeric::each::Bool;

/// An element with an order, in which some values may be missing.
trait Ranked: Pod {
    type Key: PartialOrd + Copy;

    /// What is compared, or `None` for a missing value.
    fn key(self) -> Option<Self::Key>;
}

/// A date or a duration.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Time(i64);

// SAFETY: it is a transparent `i64`.
unsafe impl bytemuck::Zeroable for Time {}
// SAFETY: it is a transparent `i64`.
unsafe impl Pod for Time {}

/// The parts of a complex number. One comparison dismisses most numbers, where a tuple's takes three.
#[derive(Clone, Copy, PartialEq)]
struct Parts<T>(T, T);

impl<T: PartialOrd> PartialOrd for Parts<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (&self.0, &self.1).partial_cmp(&(&other.0, &other.1))
    }

    #[inline]
    fn gt(&self, other: &Self) -> bool {
        self.0 >= other.0 && (self.0 > other.0 || self.1 > other.1)
    }
}

macro_rules! ranked {
    ($($($type:ty),+ => |$this:ident| -> $key:ty $body:block)+) => {$($(
        impl Ranked for $type {
            type Key = $key;

            #[inline]
            fn key(self) -> Option<$key> {
                let $this = self;
                $body
            }
        }
    )+)+};
}

ranked! {
    i8, u8, i16, u16, i32, u32, i64, u64 => |n| -> Self { Some(n) }
    f32, f64 => |x| -> Self { (!x.is_nan()).then_some(x) }
    Complex<f32> => |z| -> Parts<f32> { (!z.is_nan()).then_some(Parts(z.re, z.im)) }
    Complex<f64> => |z| -> Parts<f64> { (!z.is_nan()).then_some(Parts(z.re, z.im)) }
    Bool => |truth| -> bool { Some(truth.get()) }
    Time => |time| -> i64 { (time.0 != i64::MIN).then_some(time.0) }
}

pub(crate) fn register() -> Result<()> {
    fn own<T: Ranked + Element>() -> Result<()> {
        // SAFETY: the class is that of `T`.
        unsafe { add::<T>(DType::of::<T>().class()) }
    }
    let signed = [own::<i8>, own::<i16>, own::<i32>, own::<i64>];
    let unsigned = [own::<u8>, own::<u16>, own::<u32>, own::<u64>];
    let inexact = [own::<f32>, own::<f64>, own::<Complex<f32>>, own::<Complex<f64>>];
    [signed, unsigned, inexact].as_flattened().iter().try_for_each(|register| register())?;
    // SAFETY: a bool is a byte, and a time is an `i64` whose lowest value is NaT.
    unsafe {
        add::<Bool>(DType::of::<bool>().class())?;
        ["M8", "m8"].iter().try_for_each(|name| add::<Time>(name.parse::<DType>()?.class()))
    }
}

/// # Safety
/// The dtypes of `class` are stored as `T`.
unsafe fn add<T: Ranked>(class: Class) -> Result<()> {
    let most = ArgReduce::new(rows::<T, true>, columns::<T, true>);
    let least = ArgReduce::new(rows::<T, false>, columns::<T, false>);
    // SAFETY: the caller's promise, and the kernels are in portable code.
    unsafe {
        strida_kernel::register(BACKEND, ArgReduce::ARGMAX, Key::Classes(&[class]), most)?;
        strida_kernel::register(BACKEND, ArgReduce::ARGMIN, Key::Classes(&[class]), least)
    }
}

/// # Safety
/// The contract of [`ArgReduce::rows`], but the rows need not be contiguous.
#[inline(never)]
unsafe fn rows<T: Ranked, const MAX: bool>(block: &Block<'_>) {
    let [input, output] = block.split();
    for row in 0..block.outer() {
        // SAFETY: the caller's promise.
        unsafe {
            let found = first_extreme::<T, MAX>(input.offset(row, 0), block.inner());
            output.at(row, 0).cast::<i64>().write(found as i64);
        }
    }
}

/// # Safety
/// The contract of [`ArgReduce::columns`].
unsafe fn columns<T: Ranked, const MAX: bool>(block: &Block<'_>) {
    let turned = block.split::<2>().map(Strided::transposed);
    // SAFETY: the caller's promise, and the columns have become rows.
    unsafe { rows::<T, MAX>(&Block::new(&turned, block.outer(), block.inner())) }
}

/// # Safety
/// `row` has `len` elements, which is at least 1.
#[inline(always)]
unsafe fn first_extreme<T: Ranked, const MAX: bool>(row: Strided, len: usize) -> usize {
    // SAFETY: the caller's promise.
    let key = |place| unsafe { row.at(0, place).cast::<T>().read() }.key();
    let (Some(mut best), mut found) = (key(0), 0) else { return 0 };
    for place in 1..len {
        let Some(next) = key(place) else { return place };
        if if MAX { next > best } else { best > next } {
            (best, found) = (next, place);
        }
    }
    found
}
