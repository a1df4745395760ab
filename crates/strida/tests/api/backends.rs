//! The built-in backends, working together.

use strida::backend::{Key, Op, Reduce, find};
use strida::ufuncs::{ADD, MAXIMUM};

#[test]
fn a_reduction_takes_the_best_kernel_whichever_backend_has_its_loop() -> strida::Result<()> {
    for (ufunc, name) in [(&ADD, "add"), (&MAXIMUM, "maximum")] {
        for dtype in ["int16", "int64", "uint64", "float64"] {
            let a = strida::ones(1000, dtype)?;
            let used = ufunc.reduce(&a).dtype(dtype).explain()?.backend;
            let best = find::<Reduce>(Op::new(name), Key::Classes(&[a.dtype().class()])).unwrap();
            assert_eq!(used, best.backend(), "{name} of {dtype}");
        }
    }
    Ok(())
}
