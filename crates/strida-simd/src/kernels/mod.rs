//! The vector backends' kernels, for any instruction set.
//!
//! An elementwise kernel here only walks whole registers along one contiguous row. That is all
//! that is compiled for each ufunc and dtype; [`drive`](crate::drive) adds strides, scalars,
//! tails and streaming, once for all of them.
//!
//! A kernel sees no operand, only addresses. The engine turns the numbered invariants of
//! `strida-memory` into the contract of each kind of kernel, and the kernels rely on that contract.

mod arg_reduce;
mod binding;
pub(crate) mod by_scalar;
pub(crate) mod cast;
pub mod compress;
pub(crate) mod dense;
pub(crate) mod entry;
mod fusable;
pub(crate) mod gathered;
mod interpreter;
pub(crate) mod map;
mod moves;
mod powers;
mod products;
pub(crate) mod reduce;
pub(crate) mod short_rows;
pub(crate) mod stored;
mod tree;
pub(crate) mod wide;
mod widening;

use strida_dtype::Result;
use strida_kernel::{Backend, Key, Op, Stream, Swap, Transpose, register};

use self::moves::{Reverse, Turn, TurnAndStream};
use crate::generated::kernels::Lists;
use crate::packed::{Integer, Packed};
use crate::sort;

/// Registers every kernel as `backend`'s. They leave what vectors cannot speed up to the loops of
/// `portable`, which must be installed.
pub fn register_all<B: Packed<Isa: compress::Shuffles>>(
    isa: B::Isa,
    backend: Backend,
    portable: Backend,
) -> Result<()> {
    register_chosen::<B>(isa, backend, portable, |_, _| true)?;
    // SAFETY: the token proves the instruction set (invariant 8).
    unsafe { interpreter::register_all::<B>(backend) }
}

/// As [`register_all`], but without the interpreter of fused code, and with only those loops, casts and
/// reductions that `is_wanted` accepts. It is given the ufunc's name, which is empty for a cast, and the
/// operands' type codes, inputs first. A reduction has one code.
pub fn register_chosen<B: Packed<Isa: compress::Shuffles>>(
    isa: B::Isa,
    backend: Backend,
    portable: Backend,
    is_wanted: fn(&str, &[u8]) -> bool,
) -> Result<()> {
    compress::register_all(isa, backend)?;
    let shared = entry::shared::<B>();
    sort::register_for::<B, i32>(isa, backend)?;
    sort::register_for::<B, i64>(isa, backend)?;
    // SAFETY: the token proves the instruction set (invariant 8).
    unsafe {
        let loops = Lists::<B>::WIDE_LOOPS.iter().chain(Lists::<B>::OTHER_LOOPS);
        for entry in loops.filter(|entry| entry.passes(is_wanted)) {
            entry.register(backend, None, portable, shared)?;
        }
        Lists::<B>::REDUCTIONS
            .iter()
            .filter(|entry| entry.passes(is_wanted))
            .try_for_each(|entry| entry.register(backend))?;
        arg_reduce::register::<B>(backend)?;
        widening::register::<B>(backend)?;
        products::register_all::<B>(backend, portable)?;
        register(backend, Op::ONLY, Stream::KEY, shared.stream)?;
        register_moves::<B, u8>(backend)?;
        register_moves::<B, u16>(backend)?;
        register_moves::<B, u32>(backend)?;
        register_moves::<B, u64>(backend)
    }
}

/// # Safety
/// The processor has the instruction set.
unsafe fn register_moves<B: Packed, T: Integer>(backend: Backend) -> Result<()> {
    let key = Key::Size(T::SIZE);
    // SAFETY: the caller's promise, and the kernels move elements of that size (invariant 8).
    unsafe {
        if const { T::SIZE > 1 } {
            register(backend, Op::ONLY, key, Swap(B::enter::<Reverse<T>>))?;
        }
        register(backend, Transpose::STREAMING, key, Transpose(B::enter::<TurnAndStream<T>>))?;
        register(backend, Op::ONLY, key, Transpose(B::enter::<Turn<T>>))
    }
}
