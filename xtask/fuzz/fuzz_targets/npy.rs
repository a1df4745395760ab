//! `.npy` files: whatever is read is written, and read back the same.

#![no_main]

use strida_io::{NpyHeader, read_npy, write_npy};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    // As a header's text, the input gets past the magic and the length at once.
    let length = (bytes.len() as u32).to_le_bytes();
    check(&[b"\x93NUMPY\x03\x00", &length[..], bytes, &[7; 256]].concat());
});

fn check(file: &[u8]) {
    let Ok(header) = NpyHeader::read(file) else { return };
    let mut again = Vec::new();
    header.write(&mut again).unwrap();
    let back = NpyHeader::read(&again[..]).unwrap();
    assert_eq!((back.shape(), back.dtype()), (header.shape(), header.dtype()));

    let Ok(array) = read_npy(file) else { return };
    assert_eq!((array.shape(), array.dtype()), (header.shape(), header.dtype()));
    again.clear();
    write_npy(&mut again, &array).unwrap();
    assert_eq!(read_npy(&again[..]).unwrap().as_bytes().unwrap(), array.as_bytes().unwrap());
}
