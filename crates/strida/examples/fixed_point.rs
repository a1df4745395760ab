//! A dtype of your own: a fixed-point number with 16 bits on each side of the point.

use std::cmp::Ordering;
use std::fmt;

use strida::dtype::{Kind, StorageOf};
use strida::prelude::*;
use strida::{Element, Error, ErrorKind, Number, Result};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Q16(i32);

impl Element for Q16 {
    const NAME: &'static str = "q16";
    const STORAGE: StorageOf<Self> = StorageOf::numbers::<i32>();
    const KIND: Kind = Kind::Float;

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", f64::from(*self))
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.cmp(&other.0))
    }

    fn from_number(number: Number) -> Result<Self> {
        let fitting = number.to_f64().filter(|x| x.abs() < 32767.0);
        let too_large = || Error::new(ErrorKind::Overflow, format!("{number} does not fit q16"));
        fitting.map(|x| Self((x * 65536.0).round() as i32)).ok_or_else(too_large)
    }
}

impl From<Q16> for f64 {
    fn from(q: Q16) -> f64 {
        f64::from(q.0) / 65536.0
    }
}

fn register() -> Result<()> {
    strida::register::<Q16>()
        .cast_to(Casting::Safe, f64::from)
        .cast_from(Casting::Safe, |n: i16| Q16(i32::from(n) << 16))
        .try_cast_from(Casting::SameKind, |x: f64| Q16::from_number(x.into()))
        .reorderable(&ADD, |a, b| Q16(a.0.wrapping_add(b.0)))
        .binary(&MULTIPLY, |a: Q16, b: Q16| Q16(((i64::from(a.0) * i64::from(b.0)) >> 16) as i32))
        .ordered()
        .finish()
}

/// The dtype and the elements.
fn show(array: impl ArrayLike) -> Result<String> {
    let array = strida::asarray(&array)?;
    Ok(format!("{} {array}", array.dtype()))
}

fn main() -> Result<()> {
    register()?;
    let mut a = array![1.5, -0.25, 3.0, 1.5].astype("q16")?;
    assert_eq!(show(strida::ones(2, "q16")?)?, "q16 [1 1]");
    assert!(array![1e9].astype("q16").is_err());

    // Views, indexing, joining and sorting need no loops.
    assert_eq!(show(a.slice(s![..;-2])?)?, "q16 [1.5 -0.25]");
    assert_eq!(show(a.get(s![&strida::greater(&a, 1)?])?)?, "q16 [1.5 3 1.5]");
    assert_eq!(show(strida::concatenate((&a, array![7_i16]), 0)?)?, "q16 [1.5 -0.25 3 1.5 7]");
    assert_eq!(show(strida::sort(&a, 0)?)?, "q16 [-0.25 1.5 1.5 3]");
    assert_eq!(show(strida::unique(&a)?)?, "q16 [-0.25 1.5 3]");

    // Bare numbers and int16 become q16. Where it has no loop, it becomes float64.
    assert_eq!(show(&a * 2 + 0.5)?, "q16 [3.5 0 6.5 3.5]");
    assert_eq!(show(&a + array![1_i16])?, "q16 [2.5 0.75 4 2.5]");
    assert_eq!(show(&a + array![0.5])?, "float64 [2.   0.25 3.5  2.  ]");
    assert_eq!(show(strida::floor(&a)?)?, "float64 [ 1. -1.  3.  1.]");

    // One loop gives every method of its ufunc, and fusion.
    assert_eq!(show(a.sum(0)?)?, "q16 5.75");
    assert_eq!(show(a.mean(0)?)?, "q16 1.4375");
    assert_eq!(show(a.max(0)?)?, "q16 3");
    assert_eq!(show(ADD.accumulate(&a).run()?)?, "q16 [1.5 1.25 4.25 5.75]");
    assert_eq!(show(ADD.reduceat(&a, [0, 2]).run()?)?, "q16 [1.25 4.5]");
    assert_eq!(show(a.lazy().greater(0).r#where(a.lazy() * &a, 0).sum(0)?)?, "q16 13.5");
    ADD.at(&mut a, s![&array![1, 1]], 0.5)?;
    a.set(s![&array![0, 3]], 2)?;
    assert_eq!(show(&a)?, "q16 [2 0.75 3 2]");

    // The name is what brings it back from a file.
    let mut file = Vec::new();
    strida::io::write_npy(&mut file, &a)?;
    assert_eq!(show(strida::io::read_npy(&file[..])?)?, show(&a)?);

    println!("{}\n{}", show(&a)?, strida::check_dtype(&a)?);
    Ok(())
}
