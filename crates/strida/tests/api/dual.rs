//! Dual numbers, as an outside author writes them: with only the loops that their mathematics has.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Once;

use strida::dtype::{Kind, StorageOf};
use strida::prelude::*;
use strida::{Element, Error, ErrorKind, Number, Result, Statistic};

/// A value and its derivative. The three forms take numbers in different ways.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Dual<const FORM: usize>([f64; 2]);

/// A float with `from_number` and a safe cast from float64.
const FULL: usize = 0;
/// Of no kind, with the cast alone.
const CAST: usize = 1;
/// A float with `from_number` alone.
const BARE: usize = 2;

impl<const FORM: usize> Element for Dual<FORM> {
    const NAME: &'static str = ["dual", "cast_dual", "bare_dual"][FORM];
    const STORAGE: StorageOf<Self> = StorageOf::numbers::<f64>();
    const KIND: Kind = if FORM == CAST { Kind::Other } else { Kind::Float };

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}{:+}ε", self.0[0], self.0[1])
    }

    fn format_rounded(&self, decimals: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{:.decimals$}{:+.decimals$}ε", self.0[0], self.0[1])
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        self.0[0].compare(&other.0[0])
    }

    fn is_missing(&self) -> bool {
        self.0[0].is_nan()
    }

    fn from_number(number: Number) -> Result<Self> {
        let value = number.to_f64().filter(|_| FORM != CAST);
        value.map(|x| Self([x, 0.0])).ok_or_else(|| Error::new(ErrorKind::DType, "no dual"))
    }
}

fn register<const FORM: usize>() -> Result<()> {
    let mut start = strida::register::<Dual<FORM>>();
    if FORM != BARE {
        start = start.cast_from(Casting::Safe, |x: f64| Dual([x, 0.0]));
    }
    let lift = |f: fn([f64; 2], [f64; 2]) -> [f64; 2]| {
        move |a: Dual<FORM>, b: Dual<FORM>| Dual::<FORM>(f(a.0, b.0))
    };
    start
        .reorderable(&ADD, lift(|[a, da], [b, db]| [a + b, da + db]))
        .binary(&SUBTRACT, lift(|[a, da], [b, db]| [a - b, da - db]))
        .reorderable(&MULTIPLY, lift(|[a, da], [b, db]| [a * b, a * db + da * b]))
        .binary(&DIVIDE, lift(|[a, da], [b, db]| [a / b, (da * b - a * db) / (b * b)]))
        .unary(&SQRT, |Dual([a, da])| Dual::<FORM>([a.sqrt(), da / (2.0 * a.sqrt())]))
        .ordered()
        .finish()
}

/// The values, with a derivative of 1 for the first, in each form.
fn duals(values: &[f64]) -> [Array; 3] {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| register::<FULL>().and(register::<CAST>()).and(register::<BARE>()).unwrap());
    let parts = || values.iter().enumerate().map(|(at, &x)| [x, f64::from(at == 0)]);
    [
        parts().map(Dual::<FULL>).collect(),
        parts().map(Dual::<CAST>).collect(),
        parts().map(Dual::<BARE>).collect(),
    ]
}

#[test]
fn the_variance_carries_its_derivative() -> Result<()> {
    for a in duals(&[1.0, 5.0]) {
        assert_eq!(a.var(0)?.to_string(), "4-2ε");
        assert_eq!(a.std(0)?.to_string(), "2-0.5ε");
        assert_eq!(Statistic::new(&a, 0).ddof(1).var()?.to_string(), "8-4ε");
    }
    Ok(())
}

#[test]
fn missing_values_are_skipped_without_an_isnan_loop() -> Result<()> {
    for a in duals(&[1.0, f64::NAN, 5.0]) {
        assert_eq!(strida::nanmean(&a, 0)?.to_string(), "3+0.5ε");
        assert_eq!(strida::nanstd(&a, 0)?.to_string(), "2-0.5ε");
        assert_eq!(strida::nanargmax(&a, 0)?.item::<i64>()?, 2);
        assert_eq!(strida::nanmedian(&a, 0)?.to_string(), "3+0.5ε");
        assert!(strida::median(&a, 0)?.item_at(())?.is_missing());
        assert_eq!(strida::nan_to_num(&a)?.to_string(), "[1+1ε 0+0ε 5+0ε]");
    }
    Ok(())
}

#[test]
fn truth_follows_from_equality_with_zero() -> Result<()> {
    for a in duals(&[0.0, 2.0, f64::NAN, 0.0]) {
        assert!(a.any(0)?.item::<bool>()? && !a.all(0)?.item::<bool>()?);
        assert_eq!(strida::count_nonzero(&a, ..)?.item::<i64>()?, 2);
        assert_eq!(strida::logical_not(&a)?, array![true, false, false, true]);
        assert_eq!(strida::trim_zeros(&a, 0)?.size(), 2);
    }
    Ok(())
}

#[test]
fn closeness_needs_neither_absolute_nor_isfinite() -> Result<()> {
    let near = duals(&[1.0 + 1e-9, -3.0, f64::INFINITY]);
    for (a, b) in duals(&[1.0, -2.0, 7.0]).into_iter().zip(near) {
        assert_eq!(strida::isclose(&a, &b)?, array![true, false, false]);
        assert!(strida::allclose(&a, &a)?);
    }
    Ok(())
}

#[test]
fn what_casts_safely_to_float64_mixes_with_duals() -> Result<()> {
    for a in &duals(&[1.0, 5.0])[..BARE] {
        for dtype in ["bool", "int8", ">i4", "uint64", "float16", "bfloat16", "float32"] {
            let other = array![1, 0].astype(dtype)?;
            assert_eq!((a + &other).to_string(), "[2+1ε 5+0ε]", "{dtype}");
            assert_eq!((other.lazy() * a).eval()?.to_string(), "[1+1ε 0+0ε]");
            assert_eq!(strida::concatenate((&other, a), 0)?.dtype(), a.dtype());
        }
        assert_eq!(strida::add(a, strida::ones(2, "c16")?).unwrap_err().kind(), ErrorKind::NoLoop);
    }
    Ok(())
}

#[test]
fn a_cast_in_two_steps_takes_any_length_and_layout() -> Result<()> {
    let [dual, ..] = duals(&[]);
    let counts = strida::arange(0, 60_000, 1)?.astype(">i4")?.into_reshape([3, -1])?;
    for view in [counts.view(), counts.t(), counts.slice(s![.., ..;-7])?] {
        let expected = view.astype("f8")?.astype(dual.dtype())?.to_vec::<Dual<FULL>>()?;
        assert_eq!(
            view.astype(dual.dtype().swapped())?.astype(dual.dtype())?.to_vec::<Dual<FULL>>()?,
            expected
        );
    }
    Ok(())
}

#[test]
fn a_precision_reaches_the_element() -> Result<()> {
    for a in duals(&[1.26, 5.0]) {
        assert_eq!(format!("{a:.1} {a}"), "[1.3+1.0ε 5.0+0.0ε] [1.26+1ε 5+0ε]");
        assert_eq!(format!("{:.1} {:.0}", a.sum(0)?, a.item_at(0)?), "6.3+1.0ε 1+1ε");
    }
    Ok(())
}

#[test]
fn duals_conform() -> Result<()> {
    for a in duals(&[1.5, -0.3, 0.0, 4.0, 1.5]).into_iter().chain(duals(&[1.5, f64::NAN, 0.0, 4.0]))
    {
        let report = strida::check_dtype(&a)?;
        assert!(report.locked().all(|(_, needs)| needs == "parse"), "{report}");
        assert_eq!(report.unchecked().count(), 0, "{report}");
    }
    Ok(())
}
