//! Slope and hillshade of an elevation model.
//!
//! ```text
//! cargo run --release --example terrain -- [FILE.npy] [--out DIR]
//! ```
//!
//! It writes `slope.npy` and `hillshade.png`. With no file, it makes up a landscape.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use strida::dtype::Kind;
use strida::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: terrain [FILE.npy] [--out DIR]";

/// The height gained per cell, eastward and southward, at each interior cell.
fn gradient(z: &ArrayRef) -> Result<(Array, Array)> {
    let z = z.astype_with("float64", Order::C, Casting::Unsafe)?;
    let east = (z.slice(s![1..-1, 2..])? - z.slice(s![1..-1, ..-2])?) / 2;
    let south = (z.slice(s![2.., 1..-1])? - z.slice(s![..-2, 1..-1])?) / 2;
    Ok((east, south))
}

/// Brightness under a sun that stands 45 degrees high in the north-west.
///
/// A file does not say how wide its cells are, so `cell` is that width, in units of height.
fn hillshade(east: &ArrayRef, south: &ArrayRef, slope: &ArrayRef, cell: f64) -> Result<Array> {
    let facing_sun = (east + south) / 2 + cell * 0.5_f64.sqrt();
    let light = facing_sun / strida::sqrt(slope * slope + cell * cell)?;
    Ok((strida::fmax(light, 0)? * 255 + 0.5).astype("uint8")?)
}

/// Ridges that cross at several scales.
fn landscape() -> Result<Array> {
    let x = strida::linspace(0, 9, 640)?;
    let y = strida::linspace(0, 7, 480)?.into_expand_dims(1)?;
    let mut z = strida::full([480, 640], 600.0)?;
    for octave in 0..9 {
        let (scale, (sin, cos)) = (1.7_f64.powi(octave), (2.4 * f64::from(octave)).sin_cos());
        let along = (&x * cos + &y * sin) * scale;
        let across = (&y * cos - &x * sin) * scale;
        let wave = strida::sin(along + strida::sin(across * 0.7)?)?;
        z += (0.6 - strida::abs(wave)?) * (260.0 / scale);
    }
    Ok(z)
}

fn read_model(path: &Path) -> Result<Array> {
    let z = strida::load(path)?;
    let (shape, dtype) = (z.shape(), z.dtype());
    let fault = if z.ndim() != 2 {
        format!("is not 2-D: its shape is {shape:?}")
    } else if !dtype.kind().is_numeric() || dtype.kind() == Kind::Complex {
        format!("holds {dtype}, but heights must be real numbers")
    } else if shape.iter().any(|&len| len < 3) {
        format!("has no interior cells: its shape is {shape:?}, and 3 x 3 is the least")
    } else {
        return Ok(z);
    };
    Err(format!("{} {fault}", path.display()).into())
}

/// The smallest, mean and largest of the finite values. Models often mark gaps with NaN.
fn summary(values: &ArrayRef) -> Result<[f64; 3]> {
    let known = strida::isfinite(values)?;
    let over = |ufunc: &strida::Ufunc, start: f64| {
        ufunc.reduce(values).axes(..).dtype("float64").mask(&known).initial(start).run()?.item()
    };
    let count = known.sum(..)?.item::<i64>()? as f64;
    let total: f64 = over(&ADD, 0.0)?;
    Ok([over(&FMIN, f64::NAN)?, total / count, over(&FMAX, f64::NAN)?])
}

fn write_png(path: &Path, grey: &ArrayRef) -> Result<()> {
    let file = std::io::BufWriter::new(std::fs::File::create(path)?);
    let (height, width) = (grey.shape()[0].try_into()?, grey.shape()[1].try_into()?);
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(grey.as_slice::<u8>()?)?;
    Ok(writer.finish()?)
}

fn run(file: Option<&Path>, out: &Path) -> Result<()> {
    let backend = strida::backend::active_backend()?;
    let z = file.map_or_else(landscape, read_model)?;
    let [low, mean, high] = summary(&z)?;
    println!("model      {} x {} cells of {}", z.shape()[0], z.shape()[1], z.dtype().name());
    println!("height     {low:.1} to {high:.1}, mean {mean:.1}");

    let start = Instant::now();
    let (east, south) = gradient(&z)?;
    let slope = strida::sqrt(&east * &east + &south * &south)?;
    let [_, typical, steepest] = summary(&slope)?;
    // Any model then shows good relief: a typical slope is drawn at about 18 degrees.
    let cell = if typical > 0.0 { 3.0 * typical } else { 1.0 };
    let shade = hillshade(&east, &south, &slope, cell)?;
    let elapsed = start.elapsed();
    println!("slope      mean {typical:.3}, steepest {steepest:.3} per cell");
    println!("computed   in {elapsed:.2?} on the {backend} backend");

    let (slope_path, shade_path) = (out.join("slope.npy"), out.join("hillshade.png"));
    std::fs::create_dir_all(out).map_err(|error| format!("{}: {error}", out.display()))?;
    strida::save(&slope_path, &slope)?;
    write_png(&shade_path, &shade).map_err(|error| format!("{}: {error}", shade_path.display()))?;
    println!("wrote      {} and {}", slope_path.display(), shade_path.display());
    Ok(())
}

fn parse_and_run() -> Result<()> {
    let (mut file, mut out, mut args) = (None, PathBuf::from("."), std::env::args_os().skip(1));
    while let Some(arg) = args.next() {
        match arg.to_str() {
            Some("-h" | "--help") => {
                println!("{USAGE}");
                return Ok(());
            }
            Some("--out") => out = args.next().ok_or("--out needs a directory")?.into(),
            Some(flag) if flag.starts_with('-') => {
                return Err(format!("unknown option {flag}\n{USAGE}").into());
            }
            _ if file.is_some() => return Err(format!("give at most one file\n{USAGE}").into()),
            _ => file = Some(PathBuf::from(arg)),
        }
    }
    run(file.as_deref(), &out)
}

fn main() -> ExitCode {
    if let Err(error) = parse_and_run() {
        eprintln!("terrain: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_has_its_own_slope_in_any_dtype_and_order() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("z.npy");
        let plane = Array::from_fn([4, 5], |at| 40 - 3 * at[0] as i32 - 4 * at[1] as i32)?;
        for (dtype, order) in [("u1", Order::C), (">i2", Order::F), ("f2", Order::F)] {
            strida::save(&file, &plane.astype_with(dtype, order, Casting::Unsafe)?)?;
            run(Some(&file), folder.path())?;
            assert_eq!(strida::load(folder.path().join("slope.npy"))?.to_vec::<f64>()?, [5.0; 6]);
        }
        Ok(())
    }

    #[test]
    fn a_bad_file_gets_a_message_that_says_why() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("z.npy");
        let complaint = || read_model(&file).unwrap_err().to_string();
        assert!(complaint().contains("z.npy"));
        strida::save(&file, array![1, 2, 3])?;
        assert!(complaint().contains("not 2-D"));
        std::fs::File::options().write(true).open(&file)?.set_len(130)?;
        assert!(complaint().contains("cut short"), "{}", complaint());
        Ok(())
    }
}
