//! Calls that must give an `Err`, after which the program goes on.

use cortex_m_semihosting::hprintln;
use strida_array::{ErrorKind, Result, View, array, array_equal, multiply, subtract};

use crate::board::heap_used;

/// The heap has room for one float32 frame, and not for three.
pub fn run_out_of_memory(frame: &View<'_>) -> Result<()> {
    let convert = || subtract(frame, array![0.0_f32]);
    convert()?;
    let before = heap_used();
    let frames = [convert(), convert(), convert()];
    let error = frames[2].as_ref().expect_err("three frames do not fit");
    assert!(frames[0].is_ok() && error.kind() == ErrorKind::OutOfMemory);
    hprintln!("{}", error);
    drop(frames);
    assert_eq!(heap_used(), before);
    convert().map(drop)
}

/// A ufunc, a dtype of a result, and a ufunc that a routine needs.
pub fn call_what_is_not_installed(frame: &View<'_>) -> Result<()> {
    let outcomes = [multiply(frame, 2).err(), frame.sum(..).err(), array_equal(frame, frame).err()];
    for outcome in outcomes {
        let error = outcome.expect("it is not installed");
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        hprintln!("{}", error);
    }
    Ok(())
}
