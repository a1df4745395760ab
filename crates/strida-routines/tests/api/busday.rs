//! Business days, against a walk through the calendar one day at a time.

use strida::dtype::time::{BaseUnit, CivilTime, NAT};
use strida::prelude::*;
use strida::{BusdayCalendar, ErrorKind, Result, Roll, Weekmask};

const HOLIDAYS: [i64; 11] = [31, -3, 0, 1, 1, NAT, 4, 5, 6, 30, -31];

fn dates(days: &[i64]) -> Result<Array> {
    strida::asarray(days)?.astype("M8[D]")
}

struct Walk([bool; 7]);

impl Walk {
    fn has(&self, day: i64) -> bool {
        self.0[(day + 3).rem_euclid(7) as usize] && !HOLIDAYS.contains(&day)
    }

    fn next(&self, day: i64, step: i64) -> i64 {
        (1..).map(|n| day + n * step).find(|&day| self.has(day)).unwrap()
    }

    fn offset(&self, day: i64, offset: i64, roll: Roll) -> i64 {
        let month = |day| CivilTime::from_ticks(day, BaseUnit::Day).unwrap().month();
        let step = if matches!(roll, Roll::Following | Roll::ModifiedFollowing) { 1 } else { -1 };
        let is_modified = matches!(roll, Roll::ModifiedFollowing | Roll::ModifiedPreceding);
        let start = match self.next(day, step) {
            _ if self.has(day) => day,
            _ if roll == Roll::Nat => return NAT,
            far if is_modified && month(far) != month(day) => self.next(day, -step),
            near => near,
        };
        (0..offset.abs()).fold(start, |day, _| self.next(day, offset.signum()))
    }

    fn count(&self, begin: i64, end: i64) -> i64 {
        let step = (end - begin).signum();
        step * (0..(end - begin).abs()).filter(|n| self.has(begin + n * step)).count() as i64
    }
}

#[test]
fn every_week_agrees_with_a_walk() -> Result<()> {
    let (days, steps): (Vec<i64>, _) = ((-35..35).collect(), [-9, -1, 0, 1, 12_i64]);
    let (column, ends) = (dates(&days)?.into_reshape([-1, 1])?, dates(&steps)?);
    let table = |f: &dyn Fn(i64, i64) -> i64| -> Vec<i64> {
        days.iter().flat_map(|&day| steps.map(|step| f(day, step))).collect()
    };
    for bits in 1..128 {
        let walk = Walk(std::array::from_fn(|day| bits >> day & 1 == 1));
        let calendar = BusdayCalendar::new(Weekmask::new(walk.0)?, dates(&HOLIDAYS)?)?;
        let worked: Vec<_> = days.iter().map(|&day| walk.has(day)).collect();
        assert_eq!(calendar.is_busday(&column)?.to_vec::<bool>()?, worked);
        assert_eq!(
            calendar.count(&column, &ends)?.to_vec::<i64>()?,
            table(&|a, b| walk.count(a, b))
        );
        for name in ["nat", "forward", "backward", "modifiedfollowing", "modifiedpreceding"] {
            let roll = name.parse()?;
            let moved = calendar.offset(&column, steps, roll)?.to_vec::<i64>()?;
            assert_eq!(moved, table(&|day, step| walk.offset(day, step, roll)), "{bits} {name}");
        }
    }
    Ok(())
}

#[test]
fn far_dates_are_exact_or_refused() -> Result<()> {
    let weeks = 1 << 59;
    let far = strida::busday_offset(dates(&[0])?, 5_i64 * weeks, Roll::Raise)?;
    assert_eq!(far.to_vec::<i64>()?, [7 * weeks]);
    assert_eq!(strida::busday_count(dates(&[0])?, &far)?.to_vec::<i64>()?, [5 * weeks]);
    let beyond = strida::busday_offset(&far, i64::MAX, Roll::Raise);
    let too_many = strida::busday_count(dates(&[-i64::MAX])?, dates(&[i64::MAX])?);
    assert_eq!([beyond, too_many].map(|it| it.unwrap_err().kind()), [ErrorKind::Overflow; 2]);
    Ok(())
}

#[test]
fn bad_input_is_named() -> Result<()> {
    let saturday = strida::busday_offset("2024-06-01", 1, Roll::Raise).unwrap_err();
    assert!(saturday.to_string().starts_with("2024-06-01 is no business day"));
    assert_eq!(strida::busday_count("NaT", "2024").unwrap_err().kind(), ErrorKind::Value);
    assert!(strida::is_busday(strida::zeros(1, "M8[h]")?).is_err());
    assert!(strida::busday_offset("2024-06-03", 1.5, Roll::Raise).is_err());
    for text in ["", "0000000", "111110", "Monday", "Mo n", "Mön"] {
        assert!(text.parse::<Weekmask>().is_err(), "{text}");
    }
    Ok(())
}
