//! longdouble from Rust. The Python tests compare it with NumPy's.

use strida::dtype::finfo;
use strida::prelude::*;
use strida::{Complex, ErrorKind, LongDouble, Result};

fn read(texts: &[&str]) -> Result<Array> {
    Array::from_strs(texts, -1)?.astype("longdouble")
}

#[test]
fn it_has_the_precision_that_finfo_states() -> Result<()> {
    let dtype = DType::of::<LongDouble>();
    let (one, eps) = (strida::ones((), &dtype)?, finfo(&dtype)?.eps());
    assert_eq!(&one + eps - &one, strida::full((), eps)?);
    assert_eq!(&one + eps / 2.0, one);
    let limits = array![LongDouble::MAX, LongDouble::MIN_POSITIVE];
    let (fractions, powers) = strida::frexp(&limits)?;
    assert_eq!(fractions, strida::stack([&one - eps / 2.0, &one / 2], 0)?);
    assert_eq!(powers, array![finfo(&dtype)?.maxexp(), finfo(&dtype)?.minexp() + 1]);
    assert_eq!(limits.astype("U")?.astype(&dtype)?, limits);
    assert_eq!("G".parse::<DType>()?, DType::of::<Complex<LongDouble>>());
    Ok(())
}

#[test]
fn square_roots_undo_squares() -> Result<()> {
    let values = strida::arange(1, 300, 1)?.astype("longdouble")? / 7;
    assert_eq!(strida::sqrt(&values * &values)?, values);
    Ok(())
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[test]
fn nothing_goes_through_float64() -> Result<()> {
    let odd = array![u64::MAX, (1 << 53) + 1];
    assert_eq!(odd.astype("longdouble")?.astype("uint64")?, odd);
    let far = read(&["1e4000", "-1e-4000", "nan", "2"])?;
    assert_eq!(strida::sort(&far, 0)?.to_string(), "[-1.e-4000  2.e+0000  1.e+4000       nan]");
    assert_eq!(far.astype("bool")?, array![true, true, true, true]);
    // Just above a tie between two float32s, which float64 would round down to.
    assert_eq!(read(&["16777217.0000000001"])?.astype("f32")?, array![16_777_218_f32]);
    assert_eq!(strida::round(read(&["1.26e-24", "1e4931"])?, 25)?, read(&["1.3e-24", "1e4931"])?);
    assert_eq!(strida::sin(&far).unwrap_err().kind(), ErrorKind::NoLoop);
    Ok(())
}

#[cfg(all(
    feature = "text",
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[test]
fn tables_are_written_with_every_digit() -> Result<()> {
    let row = read(&["18446744073709551615", "-1e4000", "0.5", "-9007199254740992.75", "3"])?;
    let options = strida::io::SaveTxtOptions::new().format("%.0f %.3e %g %d %.0e");
    let mut file = Vec::new();
    strida::io::write_txt(&mut file, row.reshape([1, 5])?, &options)?;
    assert_eq!(file, b"18446744073709551615 -1.000e+4000 0.5 -9007199254740992 3e+00\n");
    Ok(())
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_padding_of_x87_is_ignored_and_never_made_up() -> Result<()> {
    let mut bytes = [0xab; 48];
    bytes[..10].copy_from_slice(&[0, 0, 0, 0, 0, 0, 0, 0xc0, 0xff, 0x3f]);
    bytes.copy_within(..10, 16);
    bytes[26..42].fill(0);
    let padded = View::from_bytes(&bytes, "<f16", 3)?;
    assert_eq!(padded.to_string(), "[1.5 1.5 0. ]");
    assert_eq!(strida::unique(&padded)?, read(&["0", "1.5"])?);
    assert_eq!(strida::flatnonzero(&padded)?, array![0, 1]);
    assert_eq!(strida::positive(&padded)?.item_at(0)?.bytes(), Some(&bytes[16..32]));
    Ok(())
}
