//! The kernels behind the ufuncs, and how to add or replace them.
//!
//! The built-in backends install themselves before the first lookup. The best one that the CPU
//! supports wins, loop by loop, unless the environment variable `STRIDA_BACKEND` names a lower one.
//! That is the cargo feature `install-all`. A program that turns it off calls [`install`] or
//! [`install_only!`] itself.

use alloc::vec::Vec;

use strida_platform::OnceCell;

pub use strida_backend_scalar::install_only;
pub use strida_kernel::{
    ArgReduce, At, Backend, Block, Cast, Compress, Context, CoreDimension, CoreFn, CoreOperand,
    CoreSignature, DenseKernel, ElementFn, Expand, Fence, FpFlags, Fusable, Instruction,
    Interpreter, KernelKind, Key, Loop, LoopFn, MatMul, Nonzero, Op, Opcode, Prepare, Product,
    Promoter, Reduce, Registered, Routine, Scan, Segments, Sort, SortKey, State, Stream, Strided,
    Swap, Transpose, WideningReduce, ahead, cache, find, find_all, find_cast, find_in, fp,
    register, register_cast, register_cast_loop, register_loop, register_open_cast,
    register_open_cast_loop, register_promoter, rows, vectorized,
};

use crate::Result;

/// Installs the built-in backends, if that has not happened yet.
///
/// Only code that uses the kernel table directly, or is built without `install-all`, needs to call this.
///
/// ```
/// # use strida::backend::{Key, Loop, Op};
/// # use strida::{backend, prelude::*};
/// backend::install();
/// let doubles = [DType::of::<f64>().class(); 3];
/// let add = backend::find::<Loop>(Op::new("add"), Key::Classes(&doubles)).unwrap();
/// assert_eq!(add.to_string(), "float64, float64 -> float64");
/// ```
#[inline]
pub fn install() {
    static INSTALL: OnceCell<()> = OnceCell::new();
    INSTALL.get_or_init(|| {
        strida_backend_scalar::install();
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        strida_backend_avx2::install();
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        strida_backend_avx512::install();
        #[cfg(all(feature = "std", target_arch = "aarch64"))]
        strida_backend_neon::install();
        #[cfg(all(feature = "std", target_arch = "wasm32"))]
        strida_backend_wasm::install();
    });
}

/// Runs before any look-up.
#[inline]
pub(crate) fn prepare() {
    static NOTHING: OnceCell<()> = OnceCell::new();
    if cfg!(feature = "install-all") {
        install();
    } else {
        // Even if the program installs nothing, a missing loop must read as left out.
        NOTHING.get_or_init(|| install_only!(dtypes: [], ufuncs: []));
    }
}

/// The best backend in use. It is an error if `STRIDA_BACKEND` names one that this CPU lacks.
///
/// ```
/// # use strida::backend;
/// let active = backend::active_backend()?;
/// assert!(active.is_enabled() && backend::backends().contains(&active));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn active_backend() -> Result<Backend> {
    prepare();
    strida_kernel::active_backend()
}

/// The backends that have kernels for this CPU, best first.
///
/// ```
/// # use strida::backend;
/// assert_eq!(backend::backends().last().unwrap().name(), "scalar");
/// ```
pub fn backends() -> Vec<Backend> {
    prepare();
    strida_kernel::backends()
}
