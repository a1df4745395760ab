//! What differs on wasm32: the backend, the error state, and a `usize` of 32 bits.

#![cfg(target_arch = "wasm32")]

use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::ufuncs::ADD;
use strida::{ErrorKind, PadMode, Result};

/// Its low 32 bits are a valid position, count or length.
const WRAPS: i64 = (1 << 32) + 1;

#[test]
fn the_vector_backend_is_in_use_with_no_flag() -> Result<()> {
    assert_eq!(strida::backend::active_backend()?.name(), "wasm");
    let a = strida::arange(0, 1000, 1)?.astype("f4")?;
    assert_eq!(ADD.reduce(&a).explain()?.backend.name(), "wasm");
    let squares: Vec<f32> = (0..1000).map(|x| (x * x + x) as f32).collect();
    assert_eq!((a.lazy() * &a + &a).eval()?.to_vec::<f32>()?, squares);
    Ok(())
}

#[test]
fn the_error_state_sees_what_software_raises_and_not_plain_arithmetic() {
    let strict = ErrorState::current().invalid(Action::Error).divide(Action::Error);
    strict.scope(|| {
        assert!(strida::log(-1.0).is_err() && strida::log(0.0).is_err());
        assert!(strida::floor_divide(1, 0).is_err());
        assert!(array![f64::NAN].astype("int32").is_err());
        assert!(strida::sqrt(-1.0).is_ok() && strida::divide(1.0, 0.0).is_ok());
    });
}

#[test]
fn positions_are_int64() -> Result<()> {
    let a = array![3, 0, 5];
    for positions in [a.argmax(0)?, strida::argsort(&a, 0)?, a.nonzero()?.remove(0)] {
        assert_eq!(positions.dtype().to_string(), "int64");
    }
    assert_eq!(a.argmax(0)?.item::<usize>()?, 2);
    assert!(array![WRAPS].item::<usize>().is_err());
    Ok(())
}

#[test]
fn an_index_beyond_32_bits_does_not_wrap() {
    let (mut a, far) = (array![[1, 2, 3], [4, 5, 6]], array![WRAPS]);
    let errors = [
        a.slice(s![WRAPS]).err(),
        a.get(s![&far]).err(),
        a.get(s![&far, &far]).err(),
        a.set(s![.., &far], 0).err(),
        strida::take(&a, &far, 1).err(),
        strida::delete(&a, &far, 1).err(),
    ];
    assert_eq!(errors.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Index); 6]);
}

#[test]
fn a_length_beyond_32_bits_does_not_wrap() {
    let pair = array![1_u8, 2];
    let results = [
        strida::zeros(WRAPS, "u1"),
        strida::zeros([1 << 16, 1 << 16], "u1"),
        strida::arange(0, WRAPS, 1),
        strida::linspace(0.0, 1.0, WRAPS),
        strida::repeat(&pair, WRAPS, 0),
        strida::repeat(&pair, array![1, WRAPS], 0),
        strida::tile(&pair, WRAPS),
        strida::pad(&pair, WRAPS, PadMode::Edge),
        strida::bincount(array![WRAPS]),
    ];
    assert_eq!(results.map(|result| result.is_err()), [true; 9]);
}

#[test]
fn a_file_is_saved_replaced_and_loaded() -> Result<()> {
    for a in [array![1.5, 2.5], array![[1, 2], [3, 4]]] {
        strida::save("/tmp/a.npy", &a)?;
        assert_eq!(strida::load("/tmp/a.npy")?, a);
    }
    Ok(())
}
