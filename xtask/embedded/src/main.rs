//! Processes a camera's frame on a Cortex-M4, and checks each result against plain loops.
//!
//! `cargo xtask test-embedded` runs it under QEMU.

#![no_std]
#![no_main]

extern crate alloc;

mod board;
mod failures;
mod interrupts;

use alloc::string::ToString;
use alloc::vec::Vec;

use cortex_m_rt::entry;
use cortex_m_semihosting::{debug, hprintln};
use strida_array::backend::install_only;
use strida_array::{Array, Result, View, greater, s, subtract};

const HEIGHT: usize = 120;
const WIDTH: usize = 160;

#[entry]
fn main() -> ! {
    // SAFETY: nothing has run yet.
    unsafe { board::start_heap() };
    install_only!(dtypes: [bool, u8, f32], ufuncs: [add, subtract, greater]);

    let pixels = cortex_m::singleton!(: [u8; HEIGHT * WIDTH] = [0; HEIGHT * WIDTH]).unwrap();
    pixels.iter_mut().enumerate().for_each(|(at, to)| *to = pixel(at / WIDTH, at % WIDTH));
    run(pixels).unwrap();
    board::report();
    board::exit(debug::EXIT_SUCCESS)
}

fn run(pixels: &[u8]) -> Result<()> {
    let frame = View::from_slice(pixels, [HEIGHT, WIDTH])?;
    assert_eq!(frame.as_ptr(), pixels.as_ptr());
    hprintln!("{}", frame.info());

    transpose_and_slice(&frame)?;
    subtract_and_sum(&frame)?;
    select_by_mask(&frame)?;
    failures::run_out_of_memory(&frame)?;
    failures::call_what_is_not_installed(&frame)?;
    interrupts::during(|| subtract_and_sum(&frame))
}

/// What the camera sees.
fn pixel(row: usize, column: usize) -> u8 {
    (row * 7 + column * 3 + row * column % 11) as u8
}

/// What the camera reads in the dark. These are quarters, so every sum of them is exact.
fn dark(column: usize) -> f32 {
    (column % 13) as f32 / 4.0
}

fn transpose_and_slice(frame: &View<'_>) -> Result<()> {
    let turned = frame.t();
    let corner = turned.slice(s![..6;2, -1..-4;-1])?;
    assert_eq!(corner.strides(), [2, -(WIDTH as isize)]);
    let expected = [0, 2, 4].map(|column| [119, 118, 117].map(|row| pixel(row, column)));
    assert_eq!(corner.to_vec::<u8>()?, expected.as_flattened());
    hprintln!("{}", corner);
    Ok(())
}

fn subtract_and_sum(frame: &View<'_>) -> Result<()> {
    let dark_row = Array::from_vec((0..WIDTH).map(dark).collect(), [WIDTH])?;
    let light = subtract(frame, &dark_row)?;
    let expected = |row, column| f32::from(pixel(row, column)) - dark(column);
    let all = (0..HEIGHT * WIDTH).map(|at| expected(at / WIDTH, at % WIDTH));
    assert!(light.as_slice::<f32>()?.iter().copied().eq(all));

    let column_sum = |column| (0..HEIGHT).map(|row| expected(row, column)).sum();
    let row_sum = |row| (0..WIDTH).map(|column| expected(row, column)).sum();
    assert_eq!(light.sum(0)?.to_vec::<f32>()?, (0..WIDTH).map(column_sum).collect::<Vec<f32>>());
    assert_eq!(light.sum(1)?.to_vec::<f32>()?, (0..HEIGHT).map(row_sum).collect::<Vec<f32>>());
    assert_eq!(light.slice(s![0, ..3])?.to_string(), "[0.   2.75 5.5 ]");
    Ok(())
}

fn select_by_mask(frame: &View<'_>) -> Result<()> {
    let bright = frame.get(s![&greater(frame, 240)?])?;
    let expected: Vec<u8> = frame.as_slice::<u8>()?.iter().copied().filter(|&x| x > 240).collect();
    assert!(!expected.is_empty() && bright.to_vec::<u8>()? == expected);
    hprintln!("{} pixels are bright", bright.shape()[0]);
    Ok(())
}
