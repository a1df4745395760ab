//! A family of dtypes: floats that carry a unit, which is checked once per call and not stored.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use strida::dtype::{Descriptor, Item, Storage, StorageOf};
use strida::prelude::*;
use strida::{Element, Error, ErrorKind, Result};

/// The powers of the metre and of the second.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
struct Unit(i32, i32);

impl Descriptor for Unit {
    fn class_name() -> &'static str {
        "quantity"
    }

    fn name(&self) -> String {
        format!("m^{} s^{}", self.0, self.1)
    }

    fn storage(&self) -> Storage {
        StorageOf::<f64>::numbers::<f64>().into()
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(write!(out, "{}", item.get::<f64>()?)?)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        Ok(a.get::<f64>()?.compare(&b.get()?).unwrap_or(Ordering::Equal))
    }
}

impl FromStr for Unit {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let (metre, second) =
            name.strip_prefix("m^").and_then(|rest| rest.split_once(" s^")).ok_or(())?;
        metre.parse().and_then(|metre| Ok(Self(metre, second.parse()?))).map_err(drop)
    }
}

fn root(unit: &Unit) -> Result<Unit> {
    match unit {
        Unit(m, s) if m % 2 == 0 && s % 2 == 0 => Ok(Unit(m / 2, s / 2)),
        _ => Err(Error::new(ErrorKind::DType, format!("{} has no square root", unit.name()))),
    }
}

fn register() -> Result<()> {
    strida::register_family::<Unit, f64>()
        .parse_names()
        .cast_from(Casting::Unsafe, |x: f64| x)
        .cast_to(Casting::Unsafe, |x| x)
        .plain_numbers_as(Unit(0, 0))
        .reorderable(&ADD, |a, b| a + b)
        .alike(&SUBTRACT, |a, b| a - b)
        .binary(&MULTIPLY, |a, b| a * b, |a, b| Ok(Unit(a.0 + b.0, a.1 + b.1)))
        .binary(&DIVIDE, |a, b| a / b, |a, b| Ok(Unit(a.0 - b.0, a.1 - b.1)))
        .unary(&SQRT, f64::sqrt, root)
        .ordered()
        .finish()
}

/// The elements and the unit.
fn show(array: Array) -> String {
    format!("{array} {}", array.dtype())
}

fn main() -> Result<()> {
    register()?;
    let metres = array![100.0, 400.0, 40.0].astype(DType::new(Unit(1, 0)))?;
    let seconds = array![10.0, 50.0, 5.0].astype("m^0 s^1")?;

    let speed = &metres / &seconds;
    assert_eq!(show(speed.clone()), "[10 8 8] m^1 s^-1");
    assert_eq!(show(&metres * 2.0), "[200 800 80] m^1 s^0");
    assert_eq!(show(array![20, 100, 5] / &seconds), "[2 2 1] m^0 s^-1");
    assert_eq!(show(&speed * &seconds / &metres + 1), "[2 2 2] m^0 s^0");

    assert_eq!(show(metres.sum(0)?), "540 m^1 s^0");
    assert_eq!(show(metres.mean(0)?), "180 m^1 s^0");
    assert_eq!(show(speed.max(0)?), "10 m^1 s^-1");
    assert_eq!(show(strida::sort(&seconds, 0)?), "[5 10 50] m^0 s^1");
    assert_eq!(show(ADD.accumulate(&seconds).run()?), "[10 60 65] m^0 s^1");
    assert_eq!(show((metres.lazy() * &metres).sqrt().mean(0)?), "180 m^1 s^0");

    let mistake = strida::add(&metres, &seconds).expect_err("lengths and times do not add");
    assert_eq!(mistake.to_string(), "add: m^1 s^0 and m^0 s^1 have no common dtype");
    assert!(strida::add(&metres, 1).is_err());
    assert!(strida::less(&metres, &seconds).is_err());
    assert!(strida::sqrt(&metres).is_err());
    assert!(strida::concatenate((&metres, &seconds), 0).is_err());

    let mut file = Vec::new();
    strida::io::write_npy(&mut file, &speed)?;
    assert_eq!(strida::io::read_npy(&file[..])?.dtype(), speed.dtype());

    println!("{}\n{}", show(speed), strida::check_dtype(&metres)?);
    Ok(())
}
