//! The kernels that gain from registers of 64 bytes, for a backend that sits above a narrower one.
//!
//! Most kernels wait on memory or on the start and end of short rows, and are no faster for the
//! width. Those are not compiled again. A reduction along rows has the wide kernel for long rows
//! only, and hands the others to the narrower backend.

use strida_dtype::{Class, DType, Element, Result, c64, c128, err};
use strida_kernel::{
    ArgReduce, Backend, Block, KernelKind, Key, Op, Reduce, Sort, Stream, WideningReduce, find_in,
    register,
};
use strida_platform::OnceCell;

use super::arg_reduce::{ArgOfLongRows, Floating, Whole};
use super::compress::Shuffles;
use super::reduce::{Few, Groups, LongRows, Onto};
use super::stored::Bool;
use super::widening::Sum;
use super::{compress, entry, interpreter, products};
use crate::generated::kernels::Lists;
use crate::ops::{integer, real};
use crate::packed::Packed;
use crate::sort;

/// The bytes of the shortest row that wide registers reduce faster.
const LONG: usize = 2048;
/// The same for a search.
const LONG_SEARCH: usize = 512;
/// The same for a sum of floats.
const LONG_TREE: usize = 8192;
/// The same for a widening sum, in elements.
const LONG_SUM: usize = 64;
/// The same for a sort of 32-bit keys.
const LONG_SORT: usize = 65;

/// Registers the kernels that gain from wide registers as `backend`'s. They leave short rows to the
/// kernels that [`register_all`](super::register_all) has given to `narrower`, and what vectors
/// cannot speed up to the loops of `portable`.
pub fn register_wide<B: Packed<Isa: Shuffles>>(
    isa: B::Isa,
    backend: Backend,
    narrower: Backend,
    portable: Backend,
) -> Result<()> {
    compress::register_all(isa, backend)?;
    sort::register_for::<B, i64>(isa, backend)?;
    let (shared, pair) = (entry::shared::<B>(), Pair { backend, narrower });
    // SAFETY: the token proves the instruction set (invariant 8).
    unsafe {
        for entry in Lists::<B>::WIDE_LOOPS {
            entry.register(backend, Some(narrower), portable, shared)?;
        }
        register(backend, Op::ONLY, Stream::KEY, shared.stream)?;
        pair.replace(Op::ONLY, Key::Size(4), sort_of_words::<B>)?;
        products::register_all::<B>(backend, portable)?;
        interpreter::register_all::<B>(backend)?;
        register_reductions::<B>(pair)?;
        register_widening_sums::<B>(pair)?;
        register_arg_reductions::<B>(pair)
    }
}

#[derive(Clone, Copy)]
struct Pair {
    backend: Backend,
    narrower: Backend,
}

impl Pair {
    /// Registers the kernel that `widen` makes of the narrower backend's.
    ///
    /// # Safety
    /// As for [`register`], for that kernel.
    unsafe fn replace<K: KernelKind + Copy>(
        self,
        op: Op,
        key: Key<'_>,
        widen: fn(K) -> K,
    ) -> Result<()> {
        let Self { backend, narrower } = self;
        let narrow = find_in::<K>(narrower, op, key).ok_or_else(|| {
            err!(NoLoop, "the backend '{narrower}' lacks the {} kernel '{op}' for {key:?}", K::NAME)
        })?;
        // SAFETY: the caller's promise.
        unsafe { register(backend, op, key, widen(**narrow)) }
    }
}

fn class<T: Element>() -> Class {
    DType::of::<T>().class()
}

fn sort_of_words<B: Packed>(narrow: Sort<i32>) -> Sort<i32> {
    static SHORT: OnceCell<Sort<i32>> = OnceCell::new();
    SHORT.get_or_init(|| narrow);
    let rows = |keys: &mut [i32], len| match len {
        ..LONG_SORT => (SHORT.get().expect("it is set first").rows)(keys, len),
        _ => sort::rows::<B, i32>(keys, len),
    };
    Sort::new(rows, sort::split::<B, i32>)
}

/// The function that runs `$kernel` on rows of at least `$least` elements, and `$short` on others.
/// A kernel has no data, so each use keeps `$short` in a static of its own.
macro_rules! by_length {
    ($kernel:ty, $least:expr, $short:expr) => {{
        static SHORT: OnceCell<unsafe fn(&Block<'_>)> = OnceCell::new();
        unsafe fn rows<B: Packed>(block: &Block<'_>) {
            // SAFETY: both keep the contract that the caller does, and `$least` elements fill a
            // register (invariant 8).
            unsafe {
                if block.inner() < $least {
                    SHORT.get().expect("it is set first")(block)
                } else {
                    B::enter::<$kernel>(block)
                }
            }
        }
        SHORT.get_or_init(|| $short);
        rows::<B>
    }};
}

/// # Safety
/// The processor has the instruction set.
unsafe fn register_reductions<B: Packed>(pair: Pair) -> Result<()> {
    macro_rules! reductions {
        ($($name:literal, $tree:literal, $long:ident: $($element:ty as $lane:ty => $op:ty),+;)+) => {$($(
            let widen: fn(Reduce) -> Reduce = |narrow| {
                let rows = narrow.rows.map(|short| -> unsafe fn(&Block<'_>) {
                    by_length!(LongRows<$lane, $op, $tree>, $long / size_of::<$lane>(), short)
                });
                let mut wide = narrow;
                (wide.rows, wide.groups) = (rows, B::enter::<Groups<$lane, $op>>);
                wide.with_few(B::enter::<Few<$lane, $op>>)
                    .with_onto(B::enter::<Onto<$lane, $op>>)
            };
            // SAFETY: the caller's promise, and the kernels are for that element (invariant 8).
            unsafe { pair.replace(Op::new($name), Key::Classes(&[class::<$element>()]), widen) }?;
        )+)+};
    }
    use integer::{Add, Maximum, Minimum, Multiply};
    reductions! {
        "add", false, LONG: i64 as u64 => Add<u64>, u64 as u64 => Add<u64>;
        "add", true, LONG_TREE: f32 as f32 => real::Add<f32>, f64 as f64 => real::Add<f64>,
            c64 as c64 => real::Add<f32>, c128 as c128 => real::Add<f64>;
        "multiply", false, LONG: i64 as u64 => Multiply<u64>, u64 as u64 => Multiply<u64>;
        "maximum", false, LONG: i32 as i32 => Maximum<i32>, i64 as i64 => Maximum<i64>;
        "minimum", false, LONG: i32 as i32 => Minimum<i32>, i64 as i64 => Minimum<i64>;
        "maximum", true, LONG: f32 as f32 => real::Maximum<f32>, f64 as f64 => real::Maximum<f64>;
        "minimum", true, LONG: f32 as f32 => real::Minimum<f32>, f64 as f64 => real::Minimum<f64>;
        "fmax", true, LONG: f32 as f32 => real::Fmax<f32>, f64 as f64 => real::Fmax<f64>;
        "fmin", true, LONG: f32 as f32 => real::Fmin<f32>, f64 as f64 => real::Fmin<f64>;
    }
    Ok(())
}

/// The engine takes these from the backend that has the sum of 64-bit integers, so none is left out.
///
/// # Safety
/// The processor has the instruction set.
unsafe fn register_widening_sums<B: Packed>(pair: Pair) -> Result<()> {
    macro_rules! sums {
        ($($element:ty as $lane:ty => $wide:ty),+) => {$(
            let widen: fn(WideningReduce) -> WideningReduce =
                |narrow| WideningReduce(by_length!(Sum<$lane>, LONG_SUM, narrow.0));
            // SAFETY: the caller's promise, and the kernel is for those elements (invariant 8).
            unsafe { pair.replace(Op::new("add"), Key::Classes(&[class::<$element>(), class::<$wide>()]), widen) }?;
        )+};
    }
    sums!(bool as Bool => i64, i8 as i8 => i64, i16 as i16 => i64, i32 as i32 => i64);
    sums!(u8 as u8 => u64, u16 as u16 => u64, u32 as u32 => u64);
    Ok(())
}

/// # Safety
/// The processor has the instruction set.
unsafe fn register_arg_reductions<B: Packed>(pair: Pair) -> Result<()> {
    macro_rules! searches {
        ($($op:ident: $($element:ty => $goal:ty),+;)+) => {$($(
            let widen: fn(ArgReduce) -> ArgReduce = |narrow| {
                let rows = by_length!(ArgOfLongRows<$goal>, LONG_SEARCH / size_of::<$element>(), narrow.rows);
                ArgReduce::new(rows, narrow.columns)
            };
            // SAFETY: the caller's promise, and the kernels are for that element (invariant 8).
            unsafe { pair.replace(ArgReduce::$op, Key::Classes(&[class::<$element>()]), widen) }?;
        )+)+};
    }
    searches! {
        ARGMAX: i32 => Whole<i32, true>, i64 => Whole<i64, true>,
            f32 => Floating<f32, u32, true>, f64 => Floating<f64, u64, true>;
        ARGMIN: i32 => Whole<i32, false>, i64 => Whole<i64, false>,
            f32 => Floating<f32, u32, false>, f64 => Floating<f64, u64, false>;
    }
    Ok(())
}
