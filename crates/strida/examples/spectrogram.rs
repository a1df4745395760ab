//! The spectrogram of a chirp and a steady tone, saved as a picture.
//!
//! `cargo run --example spectrogram --features fft [PICTURE.png]`

use std::error::Error;
use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

use strida::fft;
use strida::prelude::*;

/// Samples per second, in a window, and from one window to the next.
const RATE: f64 = 8000.0;
const WINDOW: usize = 256;
const HOP: isize = 64;

fn main() -> Result<(), Box<dyn Error>> {
    // One second, in which the chirp rises from 200 Hz to 3000 Hz.
    let t = strida::arange(0.0, RATE, 1.0)? / RATE;
    let chirp = strida::sin(TAU * (200 * &t + 1400 * &t * &t))?;
    let sound = chirp + 0.1 * strida::sin(TAU * 3500.0 * &t)?;

    // frames = sliding_window_view(sound, 256)[::64] * np.hanning(256)
    let frames =
        sound.sliding_window_view(WINDOW, 0)?.slice(s![..;HOP])? * strida::hanning(WINDOW)?;
    // level = np.abs(np.fft.rfft(frames))
    let level = fft::rfft(&frames, -1)?.abs()?;
    // decibels = 20 * np.log10(np.maximum(level / level.max(), 1e-4))
    let decibels = 20 * strida::log10(strida::maximum(&level / level.max(..)?, 1e-4)?)?;
    // grey = (255 * (1 + decibels / 80)).T[::-1].astype("uint8")
    let grey = (255 * (1 + decibels / 80)).t().flip(0)?.astype("uint8")?.copy_in(Order::C)?;

    let folder = tempfile::tempdir()?;
    let path = std::env::args().nth(1).filter(|name| name.ends_with(".png")).map(PathBuf::from);
    let path = path.unwrap_or_else(|| folder.path().join("spectrogram.png"));
    write_png(&path, &grey)?;
    println!("{} frequencies by {} windows", grey.shape()[0], grey.shape()[1]);

    // In the picture, the brightest row of each column is the chirp's frequency at that time.
    let (picture, hertz) = (read_png(&path)?, fft::rfftfreq(WINDOW, 1.0 / RATE)?.flip(0)?.copy()?);
    let middles = t.sliding_window_view(WINDOW, 0)?.slice(s![..;HOP])?.mean(1)?;
    let error = hertz.get(s![&picture.argmax(0)?])? - (200 + 2800 * middles);
    assert!(error.abs()?.max(..)?.item::<f64>()? < RATE / WINDOW as f64);
    // The tone is 20 dB weaker, which is three quarters of white.
    let tone = picture.get(s![&hertz.equal(3500.0)?])?.astype("f8")?;
    assert!((tone - 0.75 * 255.0).abs()?.max(..)?.item::<f64>()? < 3.0);
    Ok(())
}

fn write_png(path: &Path, grey: &ArrayRef) -> Result<(), Box<dyn Error>> {
    let (height, width) = (grey.shape()[0].try_into()?, grey.shape()[1].try_into()?);
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(grey.as_slice::<u8>()?)?;
    Ok(writer.finish()?)
}

fn read_png(path: &Path) -> Result<Array, Box<dyn Error>> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let (width, height) = reader.info().size();
    let mut grey = strida::zeros([height as usize, width as usize], "uint8")?;
    reader.next_frame(grey.as_slice_mut()?)?;
    Ok(grey)
}
