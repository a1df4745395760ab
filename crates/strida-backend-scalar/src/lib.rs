//! Every loop of strida, in portable code.
//!
//! The vector backends replace the loops that they can make faster, and give the same bits.
//!
//! ```
//! use strida_dtype::DType;
//! use strida_kernel::{Key, Loop, Op, find};
//!
//! strida_backend_scalar::install();
//! let double = DType::of::<f64>().class();
//! let add = find::<Loop>(Op::new("add"), Key::Classes(&[double; 3])).unwrap();
//! assert_eq!(add.backend(), strida_backend_scalar::BACKEND);
//! ```

#![no_std]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arg_reduce;
mod bfloat16;
mod groups;
mod long_double;
mod matmul;
mod numeric;
mod promote;
mod record;
mod selection;
mod sort;
mod string;
mod time;
mod truth;

mod generated {
    pub(crate) mod numeric;
}

use strida_dtype::Result;
use strida_kernel::Backend;
use strida_platform::OnceCell;

pub use selection::Selection;

/// This backend. Its priority is 0, so it stays in use whatever `STRIDA_BACKEND` says.
pub const BACKEND: Backend = Backend::new("scalar", 0);

/// Registers the loops. Calls after the first do nothing. For only some, see [`install_only!`].
pub fn install() {
    static ONCE: OnceCell<()> = OnceCell::new();
    groups::once(&ONCE, register);
}

fn register() -> Result<()> {
    numeric::register()?;
    bfloat16::register(generated::numeric::LOOPS.iter().map(numeric::entry::Entry::op))?;
    long_double::register()?;
    arg_reduce::register()?;
    matmul::register()?;
    truth::register()?;
    groups::time();
    groups::sort();
    groups::string();
    groups::record();
    strida_kernel::mark_complete();
    Ok(())
}
