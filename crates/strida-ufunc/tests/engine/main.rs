//! Tests of the engine under hard use, through loops made from closures.

mod faulty;
mod thread_state;
mod threads;

use strida_dtype::Result;
use strida_kernel::Loop;
use strida_ufunc::{Spec, Ufunc};

/// A ufunc with just this loop, which may reduce if it has two inputs.
fn ufunc_of(kernel: Loop) -> Result<Ufunc> {
    let spec = Spec::new("test", kernel.inputs().len(), kernel.outputs().len());
    let ufunc = Ufunc::new(spec.reorderable());
    ufunc.add_loop(kernel).map(|()| ufunc)
}
