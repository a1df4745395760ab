use strida_dtype::text::{FloatStyle, Trim};
use strida_dtype::{Element, FloatInfo, Number, Scalar, c128, f16, finfo};

use crate::{assert_all, dtype, fixture, outcome};

#[test]
fn scalars_print_as_in_numpy() {
    assert_all(fixture("scalar_text").iter().map(|row| {
        let z = c128::new(row[1].parse().unwrap(), row[2].parse().unwrap());
        let number = if row[0].starts_with('c') { Number::from(z) } else { z.re.into() };
        (row[..3].join(" "), outcome(Scalar::from_number(number, dtype(row[0]))), row[3])
    }));
}

#[test]
fn text_is_read_as_numpy_casts_it() {
    let rows = fixture("parse_number");
    assert_all(rows[1..].iter().flat_map(|row| {
        rows[0].iter().zip(row).skip(1).map(|(code, numpy)| {
            (format!("{:?} as {code}", row[0]), outcome(Scalar::parse(row[0], dtype(code))), *numpy)
        })
    }));
}

#[test]
fn float_styles_match_numpy() {
    assert_all(fixture("float_styles").iter().flat_map(|row| {
        let trims = [Trim::Keep, Trim::Zeros, Trim::LeaveOneZero, Trim::Point];
        let mut style = FloatStyle::default();
        style.precision = row[2].parse().ok();
        style.unique = row[3] == "True";
        style.min_digits = row[4].parse().ok();
        style.trim = trims["k.0-".find(row[5]).unwrap()];
        style.sign = row[6] == "True";
        style.pad_left = row[7].parse().unwrap();
        style.fractional = row[8] == "True";
        style.pad_right = row[9].parse().ok();
        style.exp_digits = row[10].parse().unwrap();
        let (x, format) = (row[1].parse::<f64>().unwrap().into(), finfo(&dtype(row[0])).unwrap());
        [(style.positional(x, format), row[11]), (style.scientific(x, format), row[12])]
            .map(|(ours, numpy)| (row[..11].join(" "), ours, numpy))
    }));
}

#[test]
fn every_float16_survives_text() {
    for x in (0..=f16::INFINITY.to_bits()).map(f16::from_bits) {
        assert_eq!(f16::parse(&Scalar::new(x).to_string()).unwrap(), x);
    }
}

#[test]
fn long_precisions_give_the_exact_value() {
    for x in [5e-324, f64::MIN_POSITIVE, 0.1, f64::MAX] {
        let [mut exact, mut padded] = [FloatStyle::default(); 2];
        (exact.precision, exact.unique, padded.min_digits) = (Some(1100), false, Some(1100));
        for style in [exact, padded] {
            assert_eq!(style.positional(x.into(), FloatInfo::DOUBLE), format!("{x:.1100}"));
        }
    }
}
