//! Loops from functions of one element.
//!
//! This is the only code that is compiled once for every ufunc and dtype, so it is kept small.

use bytemuck::{Pod, Zeroable};
use strida_dtype::Result;
use strida_kernel::{Block, Context, ElementFn, FpFlags, LoopFn, Strided, fp};
use strida_platform::HAS_STD;

use super::contiguous::Contiguous;
use super::via_float32::one_via_float32;

/// A stored bool: any byte but zero is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Bool(u8);

// SAFETY: it is a transparent `u8`.
unsafe impl Zeroable for Bool {}
// SAFETY: it is a transparent `u8`.
unsafe impl Pod for Bool {}

impl Bool {
    #[inline]
    pub(crate) fn new(value: bool) -> Self {
        Self(value as u8)
    }

    #[inline]
    pub(crate) fn get(self) -> bool {
        self.0 != 0
    }
}

/// Two results.
pub(crate) struct Both<A, B>(pub A, pub B);

/// A result, and the errors on the way to it.
pub(crate) struct Flagged<R>(pub R, pub FpFlags);

/// A result, or the error that ends the call.
pub(crate) struct Fallible<R>(pub Result<R>);

/// `flags` if `condition` holds.
#[inline]
pub(crate) fn flag_if(condition: bool, flags: FpFlags) -> FpFlags {
    if condition { flags } else { FpFlags::NONE }
}

/// What a function of one element may return.
pub(crate) trait Output {
    /// The sizes of the outputs; the second may be 0.
    const SIZES: [usize; 2];

    /// # Safety
    /// The addresses can take elements of those sizes.
    unsafe fn write(self, first: *mut u8, second: *mut u8) -> Result<FpFlags>;
}

impl<R: Pod> Output for R {
    const SIZES: [usize; 2] = [size_of::<R>(), 0];

    #[inline]
    unsafe fn write(self, to: *mut u8, _: *mut u8) -> Result<FpFlags> {
        // SAFETY: the caller's promise.
        unsafe { to.cast::<R>().write_unaligned(self) };
        Ok(FpFlags::NONE)
    }
}

impl<A: Pod, B: Pod> Output for Both<A, B> {
    const SIZES: [usize; 2] = [size_of::<A>(), size_of::<B>()];

    #[inline]
    unsafe fn write(self, first: *mut u8, second: *mut u8) -> Result<FpFlags> {
        // SAFETY: the caller's promise.
        unsafe { self.0.write(first, first).and(self.1.write(second, second)) }
    }
}

impl<R: Output> Output for Flagged<R> {
    const SIZES: [usize; 2] = R::SIZES;

    #[inline]
    unsafe fn write(self, first: *mut u8, second: *mut u8) -> Result<FpFlags> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.0.write(first, second) }? | self.1)
    }
}

impl<R: Output> Output for Fallible<R> {
    const SIZES: [usize; 2] = R::SIZES;

    #[inline]
    unsafe fn write(self, first: *mut u8, second: *mut u8) -> Result<FpFlags> {
        // SAFETY: the caller's promise.
        unsafe { self.0?.write(first, second) }
    }
}

/// A function of one to three plain elements, whose types are the tuple `Inputs`.
pub(crate) trait OfElements<Inputs>: Copy {
    /// The sizes of the operands, inputs first, and then zeros.
    const SIZES: [usize; 4];
    const INPUTS: usize;

    /// # Safety
    /// `at` has the addresses of elements of those sizes.
    unsafe fn apply(self, at: &[*mut u8; 4]) -> Result<FpFlags>;
}

macro_rules! of_elements {
    ($($input:ident $index:tt),+ => $first:tt $second:tt, [$($rest:expr),*]) => {
        impl<F, $($input: Pod,)+ R: Output> OfElements<($($input,)+)> for F
        where
            F: Fn($($input),+) -> R + Copy,
        {
            const SIZES: [usize; 4] = [$(size_of::<$input>(),)+ $($rest),*];
            const INPUTS: usize = $first;

            #[inline(always)]
            unsafe fn apply(self, at: &[*mut u8; 4]) -> Result<FpFlags> {
                // SAFETY: the caller's promise.
                unsafe {
                    self($(read::<$input>(at[$index])),+).write(at[$first], at[$second])
                }
            }
        }
    };
}

of_elements!(A 0 => 1 2, [R::SIZES[0], R::SIZES[1], 0]);
of_elements!(A 0, B 1 => 2 3, [R::SIZES[0], R::SIZES[1]]);
of_elements!(A 0, B 1, C 2 => 3 3, [R::SIZES[0]]);

/// # Safety
/// `from` points to an element of the size of `T`.
#[inline]
unsafe fn read<T: Pod>(from: *mut u8) -> T {
    // SAFETY: the caller's promise.
    unsafe { from.cast::<T>().read_unaligned() }
}

/// A loop, and the sizes of its elements.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(super) run: LoopFn,
    pub(super) element: Option<ElementFn>,
    /// As `element`, if each operand is a float16 and the function's own a float32.
    pub(super) half_element: Option<ElementFn>,
    pub(super) sizes: [usize; 4],
    /// Whether it is a float32 loop that stands in for a float16 one.
    pub(super) halved: bool,
}

/// The loop that applies a function item to each element.
pub(crate) const fn each<I, F: OfElements<I>>(_: F) -> Function {
    assert!(size_of::<F>() == 0);
    Function {
        run: strided::<I, F, 1>,
        element: Some(element::<I, F>),
        half_element: Some(half_element::<I, F>),
        sizes: F::SIZES,
        halved: false,
    }
}

/// The elements that an unrolled loop takes at a time. Without `std`, code size matters more.
const UNROLLED: usize = if HAS_STD { 4 } else { 1 };

/// As [`each`], for a function so quick that moving the pointers would take as long.
pub(crate) const fn unrolled<I, F: OfElements<I>>(function: F) -> Function {
    Function { run: strided::<I, F, UNROLLED>, ..each(function) }
}

/// As [`each`], for a test whose answer does not depend on the element.
pub(crate) const fn constant<T: Pod, F: Copy + Fn(T) -> Bool>(function: F) -> Function {
    Function { run: filling::<T, F>, ..each(function) }
}

/// As [`each`], with a second loop for contiguous rows that the compiler vectorises.
pub(crate) const fn cloned<I, F: OfElements<I>>(function: F) -> Function {
    Function { run: contiguous_or_strided::<I, F, false>, ..each(function) }
}

/// As [`cloned`], for a function that is worth copying strided inputs for.
pub(crate) const fn buffered<I, F: OfElements<I>>(function: F) -> Function {
    Function { run: contiguous_or_strided::<I, F, true>, ..each(function) }
}

/// As [`unrolled`], with a second loop that keeps the running value of a sequential reduction or an
/// accumulation in a register.
pub(crate) const fn running<T: Pod, F: Copy + Fn(T, T) -> T>(function: F) -> Function {
    Function { run: running_or_strided::<T, F>, ..each(function) }
}

/// The float16 loop that goes through a float32 one.
pub(crate) const fn halved(function: Function) -> Function {
    Function { halved: true, ..function }
}

/// A block with exactly four operands, and a single column turned into a single row.
///
/// These loops finish each element before they read the next, so the rows of that column may
/// still depend on each other.
#[inline]
fn lengthwise(block: &Block<'_>) -> ([Strided; 4], usize, usize) {
    let given = block.operands();
    let last = given.len() - 1;
    let [a, b, c, d] = [given[0], given[1], given[last.min(2)], given[last]];
    if block.inner() == 1 {
        ([a.transposed(), b.transposed(), c.transposed(), d.transposed()], block.outer(), 1)
    } else {
        ([a, b, c, d], block.inner(), block.outer())
    }
}

#[inline]
fn row_starts([a, b, c, d]: &[Strided; 4], row: usize) -> [*mut u8; 4] {
    [a.at(row, 0), b.at(row, 0), c.at(row, 0), d.at(row, 0)]
}

#[inline]
fn advanced(at: [*mut u8; 4], [a, b, c, d]: &[Strided; 4], steps: usize) -> [*mut u8; 4] {
    let moved =
        |at: *mut u8, by: &Strided| at.wrapping_offset(by.inner.wrapping_mul(steps as isize));
    [moved(at[0], a), moved(at[1], b), moved(at[2], c), moved(at[3], d)]
}

unsafe fn element<I, F: OfElements<I>>(a: *const u8, b: *const u8, output: *mut u8) -> bool {
    let second = if F::SIZES[2] == 0 { output } else { b.cast_mut() };
    // SAFETY: the caller's side of `ElementFn`; `F` is as in `strided`.
    let outcome =
        unsafe { core::mem::zeroed::<F>().apply(&[a.cast_mut(), second, output, output]) };
    outcome.is_ok_and(FpFlags::is_empty)
}

unsafe fn half_element<I, F: OfElements<I>>(a: *const u8, b: *const u8, output: *mut u8) -> bool {
    // SAFETY: the caller's side of `ElementFn`, and `Entry` has checked the dtypes.
    unsafe { one_via_float32(element::<I, F>, [a, if F::SIZES[2] == 0 { a } else { b }], output) }
}

#[inline(never)]
unsafe fn strided<I, F: OfElements<I>, const GROUP: usize>(
    _: &Context<'_>,
    block: &Block<'_>,
) -> Result<()> {
    // SAFETY: `each` was given a value of this type, which is `Copy` and has no bytes.
    let function: F = unsafe { core::mem::zeroed() };
    let (operands, inner, outer) = lengthwise(block);
    let mut flags = FpFlags::NONE;
    for row in 0..outer {
        let mut at = row_starts(&operands, row);
        // SAFETY: the caller's side of `LoopFn`, for elements of the sizes that `Entry` checked.
        unsafe {
            for _ in 0..inner / GROUP {
                for index in 0..GROUP {
                    flags |= function.apply(&advanced(at, &operands, index))?;
                }
                at = advanced(at, &operands, GROUP);
            }
            for index in 0..inner % GROUP {
                flags |= function.apply(&advanced(at, &operands, index))?;
            }
        }
    }
    fp::raise(flags);
    Ok(())
}

unsafe fn filling<T: Pod, F: Copy + Fn(T) -> Bool>(
    _: &Context<'_>,
    block: &Block<'_>,
) -> Result<()> {
    let ([_, output, ..], inner, outer) = lengthwise(block);
    // SAFETY: the caller's side of `LoopFn`; `F` is as in `strided`.
    unsafe {
        let Bool(answer) = core::mem::zeroed::<F>()(T::zeroed());
        for row in 0..outer {
            match output.inner {
                1 => output.at(row, 0).write_bytes(answer, inner),
                _ => (0..inner).for_each(|column| output.at(row, column).write(answer)),
            }
        }
    }
    Ok(())
}

unsafe fn running_or_strided<T: Pod, F: Copy + Fn(T, T) -> T>(
    context: &Context<'_>,
    block: &Block<'_>,
) -> Result<()> {
    let [left, right, output] = block.split();
    // A lone element, as of a scalar, is a run of one. It should not pay for setting up the loops.
    let feeds_back =
        block.outer() == 1 || left.outer == output.outer && left.at(1, 0) == output.ptr;
    // SAFETY: the caller's side of `LoopFn`; `F` is as in `strided`. Each row's left operand is what
    // the row before has just written.
    unsafe {
        if block.inner() != 1 || block.outer() == 0 || !feeds_back {
            return strided::<(T, T), F, UNROLLED>(context, block);
        }
        fusing::<T, _>(
            #[inline(always)]
            || run_on::<T, F>([left, right, output], block.outer()),
        );
    }
    Ok(())
}

/// # Safety
/// Each of `rows` has one element, and its left operand is what the row before has just written.
#[inline(always)]
unsafe fn run_on<T: Pod, F: Copy + Fn(T, T) -> T>(
    [left, right, output]: [Strided; 3],
    rows: usize,
) {
    // SAFETY: the caller's promise; `F` is as in `strided`.
    unsafe {
        let (function, mut value): (F, T) = (core::mem::zeroed(), read(left.ptr));
        for row in 0..rows {
            value = function(value, read(right.at(row, 0)));
            output.at(row, 0).cast::<T>().write_unaligned(value);
        }
    }
}

/// Does `work`, which is inlined, on elements of `T`. If they are complex, a fused product in it is an
/// instruction and not a call.
#[inline(always)]
pub(super) fn fusing<T, R>(work: impl FnOnce() -> R) -> R {
    #[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
    fn fused<R, W: FnOnce() -> R>(work: W) -> R {
        work()
    }

    // Only complex numbers are larger than their alignment.
    if size_of::<T>() > align_of::<T>() { fused(work) } else { work() }
}

unsafe fn contiguous_or_strided<I, F: OfElements<I>, const BUFFERS: bool>(
    context: &Context<'_>,
    block: &Block<'_>,
) -> Result<()> {
    let run = if const { BUFFERS } { widest::<I, F> } else { vectorised::<I, F> };
    let kernel = Contiguous { run, sizes: F::SIZES, inputs: F::INPUTS };
    // SAFETY: the caller's promise, and the sizes are the function's.
    unsafe {
        match kernel.suits(block, BUFFERS) {
            true => kernel.cover(block),
            false => strided::<I, F, 1>(context, block),
        }
    }
}

/// As [`contiguous`], for AVX2. With AVX-512 the compiler would gather the parts of complex numbers,
/// which is several times slower.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
unsafe fn vectorised<I, F: OfElements<I>>(starts: [*mut u8; 4], count: usize) -> Result<FpFlags> {
    // SAFETY: the caller's promise.
    unsafe { contiguous::<I, F>(starts, count) }
}

/// As [`contiguous`], for AVX-512 too.
#[cfg_attr(
    feature = "std",
    multiversion::multiversion(targets(
        "x86_64+avx512f+avx512bw+avx512dq+avx512vl+popcnt",
        "x86_64+avx2+fma+popcnt"
    ))
)]
unsafe fn widest<I, F: OfElements<I>>(starts: [*mut u8; 4], count: usize) -> Result<FpFlags> {
    // SAFETY: the caller's promise.
    unsafe { contiguous::<I, F>(starts, count) }
}

/// # Safety
/// Each of `starts` has `count` elements of its size with no gaps.
#[inline(always)]
unsafe fn contiguous<I, F: OfElements<I>>(starts: [*mut u8; 4], count: usize) -> Result<FpFlags> {
    // SAFETY: as in `strided`.
    let function: F = unsafe { core::mem::zeroed() };
    let mut flags = FpFlags::NONE;
    for index in 0..count {
        let at = |operand: usize| starts[operand].wrapping_add(index * F::SIZES[operand]);
        // SAFETY: the caller's promise.
        flags |= unsafe { function.apply(&[at(0), at(1), at(2), at(3)]) }?;
    }
    Ok(flags)
}

/// Writes functions of one element that are a single expression each.
macro_rules! functions {
    (<$type:ident: $bound:path> $($name:ident($($argument:ident),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline]
        pub(crate) fn $name<$type: $bound>($($argument: $type),+) -> $output {
            $body
        }
    )+};
    (<$type:ident: $bound:path> on $input:ty; $($name:ident($($argument:ident),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline]
        pub(crate) fn $name<$type: $bound>($($argument: $input),+) -> $output {
            $body
        }
    )+};
    (on $input:ty; $($name:ident($($argument:ident),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline]
        pub(crate) fn $name($($argument: $input),+) -> $output {
            $body
        }
    )+};
}
pub(crate) use functions;
