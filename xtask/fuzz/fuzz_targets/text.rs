//! Delimited text, after three bytes that choose the options.

#![no_main]

use std::io::Read;

use strida_io::{LoadTxtOptions, read_txt};
use strida_iter::Items;

const DTYPES: [&str; 12] =
    ["f8", "f4", "i1", "uint64", "?", "c16", "U", "S3", "M8", "m8[s]", "i4,U2,f8", "(2,)i2,S"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [dtype, low, high, text @ ..] = bytes else { return };
    let options = options(*dtype, u16::from_le_bytes([*low, *high]));
    let whole = read_txt(text, &options).ok();
    // Where the reads end must make no difference.
    let (head, tail) = text.split_at(text.len() / 2);
    let pieces = read_txt(head.chain(tail), &options).ok();
    let [whole, pieces] = [whole, pieces].map(|array| {
        let array = array?;
        let items: Vec<_> = Items::new(&array).map(|item| item.to_string()).collect();
        Some((array.dtype().clone(), array.shape().to_vec(), items))
    });
    assert_eq!(whole, pieces);
});

fn options(dtype: u8, chosen: u16) -> LoadTxtOptions {
    let choices: [fn(LoadTxtOptions) -> LoadTxtOptions; 15] = [
        |options| options.delimiter(','),
        |options| options.delimiter('§'),
        |options| options.quote('"'),
        |options| options.comments(["//", "%"]),
        |options| options.skip_rows(1),
        |options| options.skip_footer(1),
        |options| options.max_rows(2),
        |options| options.header(true),
        |options| options.columns([1, -1, 0]),
        |options| options.columns_named(["a"]),
        |options| options.ragged(true),
        |options| options.decimal(';').thousands('.'),
        |options| options.fill("0").missing(["NA"]),
        |options| options.latin1(true),
        |options| options.ndmin(2),
    ];
    let mut options = LoadTxtOptions::new();
    if let Some(name) = DTYPES.get(usize::from(dtype % 16)) {
        options = options.dtype(name.parse().unwrap());
    }
    let chosen = choices.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1);
    chosen.fold(options, |options, (_, choice)| choice(options))
}
