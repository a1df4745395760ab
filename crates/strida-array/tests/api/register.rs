//! The registration of users' dtypes.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use strida::dtype::{Descriptor, Item, Kind, Storage, StorageOf};
use strida::prelude::*;
use strida::{Element, ErrorKind, Number, Result};

/// A different dtype for each `N`, since a registration lasts as long as the process. The smallest
/// value is missing.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Own<const N: usize>(i16);

impl<const N: usize> Element for Own<N> {
    const NAME: &'static str =
        ["own0", "own1", "own2", "own3", "own4", "own5", "own6", "float64", "own8"][N];
    const STORAGE: StorageOf<Self> = StorageOf::plain();
    const KIND: Kind = match N {
        5 => Kind::Float,
        8 => Kind::Int,
        _ => Kind::Other,
    };

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        if self.is_missing() { out.write_str("NA") } else { write!(out, "{}", self.0) }
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some((self.is_missing(), self.0).cmp(&(other.is_missing(), other.0)))
    }

    fn is_missing(&self) -> bool {
        self.0 == i16::MIN
    }

    fn from_number(number: Number) -> Result<Self> {
        Ok(Self(number.to_f64().unwrap() as i16))
    }
}

fn add<const N: usize>(a: Own<N>, b: Own<N>) -> Own<N> {
    Own(a.0 + b.0)
}

fn own<const N: usize>(values: &[i16]) -> Array {
    Array::from_vec(values.iter().map(|&value| Own::<N>(value)).collect(), -1).unwrap()
}

#[test]
fn a_refused_registration_leaves_nothing_behind() -> Result<()> {
    let start =
        || strida::register::<Own<0>>().cast_to(Casting::Safe, |x| x.0).binary(&ADD, add::<0>);
    let refused = [
        (start().alias("int8"), ErrorKind::Duplicate),
        (start().alias("U7"), ErrorKind::Duplicate),
        (start().alias("own0"), ErrorKind::Duplicate),
        (start().cast_to(Casting::Unsafe, |x| x.0), ErrorKind::Duplicate),
        (start().promote("f4", "f8").promote("f4", "c16"), ErrorKind::Duplicate),
        (start().reorderable(&ADD, add), ErrorKind::Duplicate),
        (start().binary(&ADD, |a: f64, b: f64| a - b), ErrorKind::Duplicate),
        (start().unary(&ADD, |x| x), ErrorKind::Value),
        (start().cast_from(Casting::No, Own), ErrorKind::Value),
        (start().promote("nonsense", "f8"), ErrorKind::DType),
    ];
    let a = own::<0>(&[1, 2]);
    for (registration, kind) in refused {
        assert_eq!(registration.finish().unwrap_err().kind(), kind);
        assert!("own0".parse::<DType>().is_err() && a.astype("i2").is_err());
        assert_eq!(strida::add(&a, &a).unwrap_err().kind(), ErrorKind::NoLoop);
    }
    start().alias("own_zero").finish()?;
    assert_eq!((&a + &a).dtype(), &"own_zero".parse::<DType>()?);
    assert_eq!(start().finish().unwrap_err().kind(), ErrorKind::Duplicate);
    assert_eq!(strida::register::<Own<7>>().finish().unwrap_err().kind(), ErrorKind::Duplicate);
    Ok(())
}

#[test]
fn of_racing_registrations_exactly_one_wins_whole() -> Result<()> {
    let barrier = Barrier::new(4);
    let race = |mark: i16| {
        let registration = strida::register::<Own<1>>()
            .unary(&NEGATIVE, move |_| mark)
            .cast_to(Casting::Unsafe, move |_| mark);
        barrier.wait();
        registration.finish().is_ok().then_some(mark)
    };
    let winners: Vec<_> = std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|mark| scope.spawn(move || race(mark)));
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    let a = own::<1>(&[9]);
    assert_eq!((-&a).to_vec::<i16>()?, winners);
    assert_eq!(a.astype("i2")?.to_vec::<i16>()?, winners);
    Ok(())
}

#[test]
fn a_loop_takes_effect_at_once_on_threads_that_are_computing() -> Result<()> {
    strida::register::<Own<2>>().cast_to(Casting::Safe, |x| x.0).finish()?;
    let (a, numbers) = (own::<2>(&[1, 2]), array![0.5, 1.5]);
    let (registered, warm) = (AtomicBool::new(false), Barrier::new(3));
    let compute = || {
        // The cache now says that int16's loop serves.
        let before = (&a + &a).dtype().name();
        warm.wait();
        assert_eq!(before, "int16");
        loop {
            let must_be_own = registered.load(SeqCst);
            let sum = (a.lazy() + &a).eval().unwrap();
            assert_eq!(sum.to_string(), "[2 4]");
            assert_eq!((&numbers + &numbers).to_vec::<f64>().unwrap(), [1.0, 3.0]);
            if must_be_own {
                return assert_eq!((sum.dtype(), (&a + &a).dtype()), (a.dtype(), a.dtype()));
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(compute);
        scope.spawn(compute);
        warm.wait();
        let others = strida::register::<Own<3>>().ordered().binary(&ADD, add::<3>).finish();
        let added = ADD.add_loop(strida::ufunc::Loop::binary(add::<2>));
        registered.store(true, SeqCst);
        others.and(added)
    })
}

#[test]
fn derived_comparisons_treat_a_missing_value_as_nan() -> Result<()> {
    let float = |x: Own<4>| if x.is_missing() { f64::NAN } else { x.0.into() };
    strida::register::<Own<4>>().cast_to(Casting::Unsafe, float).ordered().finish()?;
    let a = own::<4>(&[-1, 0, 3, i16::MIN]);
    let floats = a.astype("f8")?;
    let outer = |ufunc: &strida::Ufunc, x: &Array| {
        let (column, plane) = (x.reshape([4, 1])?, x.reshape([4, 1, 1])?);
        let result = if ufunc.nin() == 3 {
            ufunc.call((x, column, plane)).run()
        } else {
            ufunc.call((x, column)).run()
        };
        Ok::<_, strida::Error>(result?.astype("f8")?.to_string())
    };
    let comparisons = [&EQUAL, &NOT_EQUAL, &LESS, &LESS_EQUAL, &GREATER, &GREATER_EQUAL];
    for ufunc in comparisons.into_iter().chain([&MINIMUM, &MAXIMUM, &FMIN, &FMAX, &CLIP]) {
        assert_eq!(outer(ufunc, &a)?, outer(ufunc, &floats)?, "{ufunc:?}");
    }
    Ok(())
}

#[test]
fn a_small_real_type_is_summed_by_its_own_loop() -> Result<()> {
    strida::register::<Own<5>>()
        .cast_to(Casting::Safe, |x| f32::from(x.0))
        .cast_to(Casting::Safe, |x| f64::from(x.0))
        .binary(&ADD, add::<5>)
        .finish()?;
    let a = own::<5>(&[1, 2]);
    assert_eq!(a.sum(0)?.item::<Own<5>>()?, Own(3));
    // With no cast back, the mean stays in the dtype that it was divided in.
    assert_eq!(a.mean(0)?.item::<f64>()?, 1.5);
    assert_eq!(strida::nanmean(&a, 0)?.item::<f64>()?, 1.5);
    Ok(())
}

#[test]
fn promotions_and_adopted_numbers_choose_the_loop() -> Result<()> {
    strida::register::<Own<6>>()
        .cast_to(Casting::SameKind, |x| f64::from(x.0))
        .promote("f4", "f8")
        .adopt_numbers()
        .binary(&ADD, add::<6>)
        .binary(&DIVIDE, |a: Own<6>, b: Own<6>| Own::<6>(a.0 / b.0))
        .finish()?;
    let a = own::<6>(&[1, 6]);
    assert_eq!((&a + array![0.5_f32]).to_vec::<f64>()?, [1.5, 6.5]);
    assert_eq!((&a + 2).to_vec::<Own<6>>()?, [Own(3), Own(8)]);
    assert_eq!(a.mean(0)?.item::<Own<6>>()?, Own(3));
    assert_eq!(strida::Statistic::new(&a, 0).mean()?.item::<Own<6>>()?, Own(3));
    Ok(())
}

#[test]
fn a_safe_cast_leads_on_to_other_numbers_and_leaves_the_sum_to_its_own_loop() -> Result<()> {
    let checked = |a: Own<8>, b: Own<8>| {
        a.0.checked_add(b.0).map(Own).ok_or_else(|| strida::Error::new(ErrorKind::Overflow, "full"))
    };
    strida::register::<Own<8>>()
        .cast_to(Casting::Safe, |x| x.0)
        .try_reorderable(&ADD, checked)
        .finish()?;
    let a = own::<8>(&[4, 300]);
    assert!(strida::can_cast(a.dtype(), &DType::of::<f32>(), Casting::Safe));
    assert!(!strida::can_cast(a.dtype(), &DType::of::<u8>(), Casting::SameKind));
    assert_eq!(a.astype("uint8")?.to_vec::<u8>()?, [4, 44]);
    assert_eq!(strida::concatenate((&a, array![1_u16]), 0)?.to_vec::<i32>()?, [4, 300, 1]);
    assert_eq!(a.sum(0)?.item::<Own<8>>()?, Own(304));
    assert_eq!(own::<8>(&[20_000; 2]).sum(0).unwrap_err().kind(), ErrorKind::Overflow);
    Ok(())
}

/// Lengths in units of so many millimetres, or plain ratios for 0.
#[derive(Debug, PartialEq, Hash)]
struct Length(u32);

impl Descriptor for Length {
    fn class_name() -> &'static str {
        "length"
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        let scale = |dtype: &DType| dtype.descriptor::<Self>().map_or(0, |length| length.0);
        Ok(DType::new(Self(scale(a).min(scale(b)))))
    }

    fn name(&self) -> String {
        format!("length[{}]", self.0)
    }

    fn storage(&self) -> Storage {
        StorageOf::<f32>::plain().into()
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(write!(out, "{}", item.get::<f32>()?)?)
    }
}

#[test]
fn members_of_a_family_are_cast_to_their_common_dtype() -> Result<()> {
    strida::register_family::<Length, f32>()
        .cast_from(Casting::Unsafe, |x: f64| x as f32)
        .cast_within(
            |from, to| (from.0 > 0 && to.0 > 0).then_some(Casting::Safe),
            |x, from, to| x * from.0 as f32 / to.0 as f32,
        )
        .plain_numbers_as(Length(0))
        .reorderable(&ADD, |a, b| a + b)
        .binary(&DIVIDE, |a, b| a / b, |a, _| Ok(Length(a.0)))
        .ordered()
        .finish()?;
    let [cm, m] =
        [10, 1000].map(|scale| array![1.0, 2.0].astype(DType::new(Length(scale))).unwrap());
    let sum = &cm + &m;
    assert_eq!((sum.dtype(), sum.to_vec::<f32>()?), (cm.dtype(), vec![101.0, 202.0]));
    assert_eq!((m.lazy() + &cm).less(&m).eval()?.to_vec::<bool>()?, [false, false]);
    assert_eq!(strida::concatenate((&cm, &m), 0)?.to_string(), "[1 2 100 200]");
    assert_eq!((&m / 0.5).to_vec::<f32>()?, [2.0, 4.0]);
    assert_eq!(m.mean(0)?.item::<f32>()?, 1.5);
    assert_eq!(strida::add(&m, 1).unwrap_err().kind(), ErrorKind::Cast);
    Ok(())
}
