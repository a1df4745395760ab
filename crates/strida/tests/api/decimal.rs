//! Decimals with a scale: the example's, and one whose cast from integers takes the stored units.

use std::fmt;
use std::sync::Once;

use strida::dtype::{Descriptor, Item, Storage, StorageOf, err};
use strida::prelude::*;
use strida::{ErrorKind, Result, Statistic};

#[path = "../../examples/decimal.rs"]
#[expect(dead_code, reason = "its `main` runs as a test of its own")]
mod example;

fn decimals(values: &[f64], scale: u32) -> Array {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| example::register().unwrap());
    Array::from(values.to_vec()).astype(&*format!("decimal[{scale}]")).unwrap()
}

fn shown(result: Result<Array>) -> String {
    result.map_or_else(|error| error.to_string(), |array| format!("{array} {}", array.dtype()))
}

#[test]
fn integers_stand_beside_decimals_in_every_loop() -> Result<()> {
    let a = decimals(&[1.25, -0.5], 2);
    assert_eq!(shown(strida::multiply(&a, 2)), "[2.50 -1.00] decimal[2]");
    assert_eq!(shown(strida::add(&a, 1)), "[2.25 0.50] decimal[2]");
    assert_eq!(shown(strida::subtract(array![1_u8, 2], &a)), "[-0.25 2.50] decimal[2]");
    assert_eq!(shown(strida::divide(1, &a)), "[0.80 -2.00] decimal[2]");
    assert_eq!(shown(strida::clip(&a, 0, 1)), "[1.00 0.00] decimal[2]");
    assert_eq!(shown(strida::r#where(a.greater(0)?, &a, 7)), "[1.25 7.00] decimal[2]");
    assert_eq!(shown(strida::concatenate((&a, array![3]), 0)), "[1.25 -0.50 3.00] decimal[2]");
    assert_eq!(shown((a.lazy() * 2 + 1).greater(1).eval()), "[ True False] bool");
    Ok(())
}

#[test]
fn a_safe_cast_to_float64_serves_the_whole_family() {
    let a = decimals(&[2.25, 4.0], 2);
    assert_eq!(shown(strida::multiply(&a, 0.5)), "[1.125 2.   ] float64");
    assert_eq!(shown(strida::sqrt(&a)), "[1.5 2. ] float64");
    assert_eq!(shown(a.astype("int8")), "[2 4] int8");
}

#[test]
fn scales_follow_the_rules() {
    let (a, b) = (decimals(&[1.0, 2.5], 1), decimals(&[0.003, -3.0], 3));
    assert_eq!(shown(strida::add(&a, &b)), "[1.003 -0.500] decimal[3]");
    assert_eq!(shown(strida::multiply(&a, &b)), "[0.0030 -7.5000] decimal[4]");
    assert_eq!(shown(strida::divide(&a, &b)), "[333.333 -0.833] decimal[3]");
    assert_eq!(shown(decimals(&[0.25, -0.25], 2).astype(a.dtype())), "[0.3 -0.3] decimal[1]");
    assert_eq!(
        shown(Statistic::new(&decimals(&[1.0, 2.0], 1), 0).ddof(1).var()),
        "0.50 decimal[2]"
    );
}

#[test]
fn text_is_read_exactly() -> Result<()> {
    let dtype = decimals(&[], 2).dtype().clone();
    let read = |text| Array::from_strs(&[text], -1)?.astype(&dtype);
    assert_eq!(shown(read("90071992547409.93")), "[90071992547409.93] decimal[2]");
    assert_eq!(shown(read("-.125")), "[-0.13] decimal[2]");
    assert!(read(".-5").is_err() && read("").is_err());
    Ok(())
}

#[test]
fn overflow_and_division_by_zero_are_errors() {
    let large = decimals(&[5e16, 5e16], 2);
    let overflows = [
        large.sum(0),
        strida::add(&large, i64::MAX),
        strida::multiply(&large, 2),
        large.astype("decimal[3]"),
    ];
    for outcome in overflows {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Overflow);
    }
    assert!(shown(strida::divide(&large, 0)).contains("division by zero"));
}

/// Units of `10^-n`.
#[derive(Debug, PartialEq, Hash)]
struct Units(u32);

impl Descriptor for Units {
    fn class_name() -> &'static str {
        "units"
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        let scale = |dtype: &DType| dtype.descriptor::<Self>().unwrap().0;
        Ok(DType::new(Self(scale(a).max(scale(b)))))
    }

    fn name(&self) -> String {
        format!("units[{}]", self.0)
    }

    fn storage(&self) -> Storage {
        StorageOf::<i64>::plain().into()
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(write!(out, "{}", item.get::<i64>()?)?)
    }
}

#[test]
fn plain_numbers_are_rescaled_whatever_the_cast_from_integers_means() -> Result<()> {
    strida::register_family::<Units, i64>()
        .cast_from(Casting::Unsafe, |units: i64| units)
        .plain_numbers_as(Units(0))
        .cast_within(
            |from, to| (to.0 >= from.0).then_some(Casting::Safe),
            |units, from, to| units * 10_i64.pow(to.0 - from.0),
        )
        .reorderable(&ADD, |a, b| a + b)
        .try_unary(&NEGATIVE, |a| a.checked_neg().ok_or(err!(Overflow, "")), |a| Ok(Units(a.0)))
        .parametric_unary(
            &FLOOR,
            |a, [from, _]| Ok(a.div_euclid(10_i64.pow(from.0))),
            |_| Ok(Units(0)),
        )
        .ordered()
        .finish()?;
    let raw = strida::arange(0, 60_000, 1)?.into_reshape([3, -1])?;
    let a = raw.astype(DType::new(Units(2)))?;
    for other in
        [raw.view(), raw.slice(s![.., ..1])?, raw.slice(s![0, ..;-1])?, raw.slice(s![1, 7])?]
    {
        assert_eq!((&a + &other).to_vec::<i64>()?, (&raw + &other * 100).to_vec::<i64>()?);
        assert_eq!(strida::less(&other, &a)?, strida::less(&other * 100, &raw)?);
    }
    assert_eq!(
        strida::floor(-&a)?.to_vec::<i64>()?,
        strida::floor_divide(-&raw, 100)?.to_vec::<i64>()?
    );
    Ok(())
}
