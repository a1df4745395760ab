//! Files against NumPy's recorded ones, and against damage.

#[cfg(feature = "text")]
mod genfromtxt;
#[cfg(all(feature = "mmap", any(unix, windows)))]
mod maps;
mod npy;
#[cfg(feature = "npz")]
mod npz;
mod paths;
mod raw;
mod stored;
#[cfg(feature = "text")]
mod text_in;
#[cfg(feature = "text")]
mod text_out;
#[cfg(feature = "text")]
mod text_streams;
mod user_dtypes;

use std::fmt::Debug;

use strida_dtype::{DType, ErrorKind, Result};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};

fn dtype(text: &str) -> DType {
    text.parse().unwrap()
}

/// An array whose bytes count up, modulo 251.
fn patterned(shape: &[usize], dtype: DType, order: Order) -> OwnedOperand {
    let mut array = OwnedOperand::zeroed(shape, dtype, order).unwrap();
    array.as_bytes_mut().unwrap().iter_mut().zip((0..251).cycle()).for_each(|(to, n)| *to = n);
    array
}

fn to_npy(array: &Operand) -> Vec<u8> {
    let mut file = Vec::new();
    strida_io::write_npy(&mut file, array).unwrap();
    file
}

/// A version 2 file with any text for a header.
fn with_header(text: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x02\x00", &(text.len() as u32).to_le_bytes()[..], text.as_bytes(), data].concat()
}

fn unhex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

#[track_caller]
fn assert_same(a: &Operand, b: &Operand) {
    assert_eq!((a.dtype(), a.layout()), (b.dtype(), b.layout()));
    assert!(a.as_bytes().unwrap() == b.as_bytes().unwrap(), "the bytes of {a:?} differ");
}

#[track_caller]
fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} lacks {words:?}");
}
