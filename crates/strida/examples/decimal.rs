//! A decimal with a scale: `decimal[2]` counts hundredths in an `i64`. Overflow is an error.

use std::{cmp::Ordering, fmt, str::FromStr};

use strida::dtype::{Descriptor, Item, ItemMut, Storage, StorageOf, ensure, err};
use strida::{Casting::*, Result, prelude::*};

/// The number of digits after the point, at most 18.
#[derive(Debug, PartialEq, Hash)]
struct Decimal(u32);

impl Descriptor for Decimal {
    fn class_name() -> &'static str {
        "decimal"
    }
    fn name(&self) -> String {
        format!("decimal[{}]", self.0)
    }
    fn storage(&self) -> Storage {
        StorageOf::<i64>::numbers::<i64>().into()
    }
    fn common(a: &DType, b: &DType) -> Result<DType> {
        let scale = |dtype: &DType| dtype.descriptor::<Self>().map_or(0, |own| own.0);
        Ok(DType::new(Self(scale(a).max(scale(b)))))
    }
    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        Ok(a.get::<i64>()?.cmp(&b.get()?))
    }
    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        let (units, scale) = (item.get::<i64>()?, self.0 as usize);
        let mut text = format!("{units:0width$}", width = scale + 1 + usize::from(units < 0));
        text.insert(text.len() - scale, '.');
        Ok(out.write_str(text.trim_end_matches('.'))?)
    }
    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        let (whole, places) = text.split_once('.').unwrap_or((text, ""));
        let is_valid = places.len() <= 18 && places.bytes().all(|byte| byte.is_ascii_digit());
        let units = [whole, places].concat().parse().ok().filter(|_| is_valid);
        let units = units.ok_or_else(|| err!(Value, "cannot read {text:?} as a decimal"))?;
        out.set(ratio(units, self.0, 1, places.len() as u32)?)
    }
}

impl FromStr for Decimal {
    type Err = ();
    fn from_str(name: &str) -> Result<Self, ()> {
        (0..=18).map(Self).find(|decimal| decimal.name() == name).ok_or(())
    }
}

fn fits<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| err!(Overflow, "the result does not fit a decimal"))
}

/// `a * 10^up / (b * 10^down)`, with a half rounded away from zero.
fn ratio(a: i64, up: u32, b: i64, down: u32) -> Result<i64> {
    ensure!(b != 0, Value, "division by zero");
    let (a, b) = (i128::from(a), i128::from(b) * 10_i128.pow(down));
    let twice = fits(a.checked_mul(2 * 10_i128.pow(up)))? / b;
    fits((twice / 2 + twice % 2).try_into().ok())
}

pub(crate) fn register() -> Result<()> {
    let level = |from: &Decimal, to: &Decimal| Some(if to.0 < from.0 { SameKind } else { Safe });
    let product = |a: &Decimal, b: &Decimal| fits((a.0 + b.0 <= 18).then_some(Decimal(a.0 + b.0)));
    let divide = |a, b, [x, y, out]: [&Decimal; 3]| ratio(a, out.0 + y.0 - x.0, b, 0);
    let one = |decimal: &Decimal| 10_i64.pow(decimal.0) as f64;
    strida::register_family::<Decimal, i64>()
        .parse_names()
        .plain_numbers_as(Decimal(0))
        .try_cast_within(level, |units, from, to| ratio(units, to.0, 1, from.0))
        .parametric_cast_to(Safe, move |units, from| Ok(units as f64 / one(from)))
        .parametric_cast_from(SameKind, move |x: f64, to| {
            fits(Some((x * one(to)).round()).filter(|x| x.abs() < 9.2e18).map(|x| x as i64))
        })
        .try_reorderable(&ADD, |a, b| fits(a.checked_add(b)))
        .try_alike(&SUBTRACT, |a, b| fits(a.checked_sub(b)))
        .try_binary(&MULTIPLY, |a, b| fits(a.checked_mul(b)), product)
        .parametric_binary(&DIVIDE, divide, |a, b| Ok(Decimal(a.0.max(b.0))))
        .ordered()
        .finish()
}

fn main() -> Result<()> {
    register()?;
    let prices = array![19.99, -0.5, 0.0, 5.0].astype("decimal[2]")?;
    assert_eq!((&prices * 2 + 1).to_string(), "[40.98 0.00 1.00 11.00]");
    assert_eq!((&prices / 3).to_string(), "[6.66 -0.17 0.00 1.67]");
    assert_eq!((&prices * &prices).sum(0)?.to_string(), "424.8501");
    assert_eq!(prices.greater(0)?, array![true, false, false, true]);
    assert!(strida::multiply(&prices, i64::MAX).is_err() && strida::divide(1, &prices).is_err());
    println!("{}", strida::check_dtype(&prices)?);
    Ok(())
}
