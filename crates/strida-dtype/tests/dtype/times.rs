use strida_dtype::time::{BaseUnit, CivilTime, NAT, Rescale, TimeUnit, parse_datetime};
use strida_dtype::{DType, ErrorKind, Kind, Scalar};

use crate::{assert_all, dtype, fixture, outcome};

#[test]
fn iso_text_gives_numpys_unit_and_count() {
    let read = |text| match parse_datetime(text)? {
        Some((time, unit)) => Ok(format!("{} {}", DType::datetime(unit), time.to_ticks(unit)?)),
        None => Ok(format!("datetime64 {NAT}")),
    };
    assert_all(
        fixture("parse_datetime").iter().map(|row| (row[0].into(), outcome(read(row[0])), row[1])),
    );
}

#[test]
fn times_print_as_in_numpy_and_dates_read_back() {
    for row in fixture("time_text") {
        let (own, ticks) = (dtype(row[0]), row[1].parse::<i64>().unwrap());
        assert_eq!(Scalar::with_dtype(ticks, own.clone()).unwrap().to_string(), row[2]);
        assert_eq!(dtype("U").complete_for(&own).to_string(), row[3], "{own}");
        if own.kind() == Kind::Datetime {
            assert_eq!(Scalar::parse(row[2], own).unwrap().item::<i64>().unwrap(), ticks);
        }
    }
}

#[test]
fn changes_of_unit_floor_as_in_numpy() {
    assert_all(fixture("rescale").iter().map(|row| {
        let unit = |text| dtype(text).time_unit().unwrap();
        let rescale = Rescale::new(unit(row[1]), unit(row[2]), dtype(row[1]).kind());
        (
            row[..3].join(" "),
            outcome(rescale.and_then(|r| r.apply(row[0].parse().unwrap()))),
            row[3],
        )
    }));
}

#[test]
fn the_calendar_agrees_with_counting_days_over_a_whole_era() {
    let months = (-200..=200).flat_map(|year| (1..=12).map(move |month| (year, month)));
    let days = months.flat_map(|(y, m)| (1..=31).flat_map(move |d| CivilTime::new(y, m, d)));
    let first = CivilTime::new(-200, 1, 1).unwrap().to_ticks(BaseUnit::Day).unwrap();
    for (ticks, day) in (first..).zip(days) {
        assert_eq!(day.to_ticks(BaseUnit::Day).unwrap(), ticks);
        assert_eq!(CivilTime::from_ticks(ticks, BaseUnit::Day).unwrap(), day);
    }
}

#[test]
fn extreme_counts_read_back_or_overflow() {
    for code in "Y M W D h m s ms us ns ps fs as".split(' ') {
        for unit in [code.to_owned(), format!("2147483647{code}")] {
            let unit: TimeUnit = unit.parse().unwrap();
            for ticks in [NAT + 1, i64::MAX] {
                match CivilTime::from_ticks(ticks, unit) {
                    Ok(time) => assert_eq!(time.to_ticks(unit).unwrap(), ticks),
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Overflow),
                }
            }
        }
    }
    assert_eq!(outcome(Scalar::parse("2300-01-01", dtype("M8[ns]"))), "!OverflowError");
    assert!("M8[0s]".parse::<DType>().is_err());
}
