//! `check_dtype` passes the built-in dtypes, and catches each kind of mistake in a user's.

use std::cmp::Ordering;
use std::fmt;

use strida::dtype::{Kind, StorageOf, numeric_dtypes};
use strida::prelude::*;
use strida::{Element, Number, Result, check_dtype};

/// Fails unless the sample passes, and `routines` are among those that were checked.
fn passes(sample: &ArrayRef, routines: &[&str]) {
    let report = check_dtype(sample).unwrap_or_else(|error| panic!("{error}"));
    for routine in routines {
        assert!(report.passed().any(|name| name == *routine), "{routine} was not run: {report}");
    }
}

#[test]
fn the_built_in_numbers_conform() -> Result<()> {
    let others =
        ["bfloat16", "longdouble", "clongdouble", ">i4", ">f8"].map(|name| name.parse().unwrap());
    for dtype in numeric_dtypes().into_iter().chain(others) {
        let sample = array![3, 1, 0, 2, 3].astype(&dtype)?;
        passes(&sample, &["sort", "sum", "var", "median", "matmul", "any", "save and load"]);
        if dtype.kind().is_inexact() {
            let sample = array![1.5, f64::NAN, -0.3, 2.0, 0.0].astype(&dtype)?;
            passes(&sample, &["nanmean", "nanvar", "nanargmax", "nanmedian", "isclose"]);
        }
    }
    Ok(())
}

#[test]
fn the_other_built_in_dtypes_conform() -> Result<()> {
    let read = |texts: &[&str], dtype: &str| Array::from_strs(texts, -1)?.astype(dtype);
    for dtype in ["U", "S"] {
        passes(&read(&["pear", "", "fig", "pear"], dtype)?, &["unique", "max", "any"]);
    }
    for last in ["1999-12-31", "NaT"] {
        passes(
            &read(&["2020-02-29", "1970-01-01", "2020-02-29", last], "M8[D]")?,
            &["diff", "nanmax"],
        );
    }
    for last in ["-40", "NaT"] {
        passes(&read(&["12", "0", "400", last], "m8[s]")?, &["mean", "median"]);
    }
    passes(&array![3, 1, 0, 3].astype("i2,f4")?, &["sort", "save and load"]);
    passes(&array![3, 1, 0, 3].into_view_as("V4")?, &["take", "save and load"]);
    Ok(())
}

#[test]
fn a_sample_must_have_three_elements() {
    assert!(check_dtype([1, 2]).unwrap_err().to_string().contains("at least 3"));
}

const SOUND: usize = 0;
const CIRCULAR_ORDER: usize = 1;
const SLOPPY_TEXT: usize = 2;
const NOT_ASSOCIATIVE: usize = 3;
const LOSSY_CAST: usize = 4;
const SWAPPED_SUBTRACT: usize = 5;
const LOOSE_LESS: usize = 6;
const RESTLESS: usize = 7;

/// An integer with one mistake.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Flawed<const FLAW: usize>(i32);

impl<const FLAW: usize> Element for Flawed<FLAW> {
    const NAME: &'static str =
        ["sound", "flawed1", "flawed2", "flawed3", "flawed4", "flawed5", "flawed6", "flawed7"]
            [FLAW];
    const STORAGE: StorageOf<Self> = StorageOf::plain();
    const KIND: Kind = Kind::Int;

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", self.0)
    }

    fn parse(text: &str) -> Result<Self> {
        i32::parse(text).map(|n| Self(if FLAW == SLOPPY_TEXT { n.abs() } else { n }))
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        let is_far = (self.0 - other.0).abs() > 8;
        Some(if FLAW == CIRCULAR_ORDER && is_far {
            other.0.cmp(&self.0)
        } else {
            self.0.cmp(&other.0)
        })
    }

    fn from_number(number: Number) -> Result<Self> {
        i32::from_number(number).map(Self)
    }
}

fn check<const FLAW: usize>() -> Result<strida::Conformance> {
    let calls = std::sync::atomic::AtomicI32::new(0);
    strida::register::<Flawed<FLAW>>()
        .cast_to(
            Casting::Safe,
            |x| if FLAW == LOSSY_CAST { f64::from(x.0 / 4) } else { x.0.into() },
        )
        .reorderable(&ADD, |a, b| Flawed(a.0 + b.0))
        .reorderable(&HYPOT, |a, b| {
            Flawed(if FLAW == NOT_ASSOCIATIVE { a.0 - b.0 } else { a.0 | b.0 })
        })
        .binary(&SUBTRACT, |a: Flawed<FLAW>, b: Flawed<FLAW>| {
            Flawed::<FLAW>(if FLAW == SWAPPED_SUBTRACT { b.0 - a.0 } else { a.0 - b.0 })
        })
        .binary(&LESS, |a: Flawed<FLAW>, b: Flawed<FLAW>| a.0 < b.0 + i32::from(FLAW == LOOSE_LESS))
        .unary(&INVERT, move |x| {
            let drift =
                calls.fetch_add(i32::from(FLAW == RESTLESS), std::sync::atomic::Ordering::Relaxed);
            Flawed::<FLAW>(!x.0 + drift)
        })
        .finish()?;
    check_dtype(Array::from([7, -3, 0, 2, 7].map(Flawed::<FLAW>).to_vec()))
}

#[test]
fn each_mistake_is_caught_and_named() {
    check::<SOUND>().unwrap();
    let outcomes = [
        (check::<CIRCULAR_ORDER>(), "compare is a total order fails"),
        (check::<SLOPPY_TEXT>(), "parse reads what format writes fails: element 0 is 3, not -3"),
        (check::<NOT_ASSOCIATIVE>(), "hypot.reduce fails"),
        (check::<LOSSY_CAST>(), "the safe cast to float64 keeps values fails"),
        (check::<SWAPPED_SUBTRACT>(), "a + b - b is a fails: for a = 7 and b = -3"),
        (check::<LOOSE_LESS>(), "less follows compare fails"),
        (check::<RESTLESS>(), "invert(flawed7) fails"),
    ];
    for (outcome, line) in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(line), "{message}");
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Grade(u8);

impl Element for Grade {
    const NAME: &'static str = "grade";
    const STORAGE: StorageOf<Self> = StorageOf::plain();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", self.0)
    }
}

#[test]
fn the_loop_that_a_report_names_unlocks_the_routine() -> Result<()> {
    let sample = Array::from(vec![Grade(2), Grade(5), Grade(1)]);
    let before = check_dtype(&sample)?;
    for locked in
        [("sort", "compare"), ("diff", "subtract"), ("save and load", "a registered name")]
    {
        assert!(before.locked().any(|entry| entry == locked), "{before}");
    }
    assert!(before.to_string().contains("\n  subtract would unlock: diff"), "{before}");
    assert_eq!(sample, sample.copy()?);
    strida::register::<Grade>()
        .binary(&SUBTRACT, |a: Grade, b: Grade| Grade(a.0.wrapping_sub(b.0)))
        .finish()?;
    passes(&sample, &["diff", "subtract.accumulate", "save and load"]);
    Ok(())
}
