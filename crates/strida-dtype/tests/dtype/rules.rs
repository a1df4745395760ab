use strida_dtype::*;

use crate::{assert_all, dtype, fixture, outcome};

/// Checks a square table whose columns are headed as its rows are.
fn check_table(name: &str, answer: impl Fn(&DType, &DType) -> String) {
    let rows = fixture(name);
    let cells = rows.iter().flat_map(|a| rows.iter().zip(&a[1..]).map(|(b, c)| (a[0], b[0], *c)));
    assert_all(cells.map(|(a, b, c)| (format!("{a} {b}"), answer(&dtype(a), &dtype(b)), c)));
}

#[test]
fn pairs_promote_as_in_numpy() {
    for name in ["promote_types", "promote_units", "promote_bfloat16"] {
        check_table(name, |a, b| outcome(promote_types(a, b)));
    }
}

#[test]
fn casts_are_as_safe_as_in_numpy() {
    use Casting::*;
    let answer = |a: &DType, b: &DType| {
        let level = [No, Equiv, Safe, SameKind, Unsafe].into_iter().find(|&l| can_cast(a, b, l));
        level.map_or("never".into(), |level| level.to_string())
    };
    for name in ["can_cast", "can_cast_units", "can_cast_bfloat16"] {
        check_table(name, answer);
    }
}

#[test]
fn result_type_matches_numpy_in_every_order() {
    let weak = |text: &str| match text {
        "True" => Some(Number::from(true)),
        "1" => Some(1.into()),
        "1.0" => Some(1.0.into()),
        "1j" => Some(c128::I.into()),
        _ => None,
    };
    let mut cases = Vec::new();
    for row in fixture("result_type") {
        let mut operands = row[1..].to_vec();
        for turn in 0..6 {
            if turn == 3 {
                operands.reverse()
            } else {
                operands.rotate_left(1)
            }
            let strong = operands.iter().filter(|text| weak(text).is_none());
            let dtypes: Vec<_> = strong.map(|text| dtype(text)).collect();
            let ours = result_type(&dtypes, operands.iter().filter_map(|text| weak(text)));
            cases.push((operands.join(" "), outcome(ours), row[0]));
        }
    }
    assert_all(cases);
}

#[test]
fn spellings_match_numpy() {
    let facts = |d: DType| {
        let (kind, size, align) = (d.kind().code(), d.itemsize(), d.alignment());
        format!("{d}\t{}\t{}\t{}\t{kind}\t{size}\t{align}", d.repr(), d.name(), d.type_str())
    };
    assert_all(fixture("spelling").iter().map(|row| {
        (
            row[0].into(),
            outcome(strida_dtype::DType::parse_numpy(row[0]).map(facts)),
            crate::kept(row[1..].join("\t")),
        )
    }));
}

#[test]
fn limits_match_numpy() {
    for row in fixture("finfo") {
        let f = finfo(&dtype(row[0])).unwrap();
        let counts = [f.bits(), f.nexp(), f.nmant()].map(f64::from);
        let exponents = [f.maxexp().into(), f.minexp().into(), f.precision().into()];
        let small = [f.smallest_normal(), f.smallest_subnormal(), f.resolution()];
        let ours = [&counts[..], &exponents, &[f.eps(), f.epsneg(), f.max(), f.min()], &small];
        let numpy: Vec<f64> = row[1..].iter().map(|text| text.parse().unwrap()).collect();
        assert_eq!(ours.concat(), numpy, "{}", row[0]);
    }
    for row in fixture("iinfo") {
        let info = iinfo(&dtype(row[0])).unwrap();
        assert_eq!([info.bits().into(), info.min(), info.max()].map(|n| n.to_string()), row[1..]);
    }
    assert_eq!(outcome(finfo(&dtype("i4")).map(FloatInfo::bits)), "!ValueError");
    assert_eq!(outcome(iinfo(&dtype("?")).map(IntInfo::bits)), "!ValueError");
}
