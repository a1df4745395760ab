//! Floating-point exceptions and what is done about them.

use std::sync::{Arc, Mutex};

use strida::ErrorKind;
use strida::prelude::*;
use strida::ufunc::{Action, ErrorState, FpException};

/// The reports that `work` gives.
fn reports<T>(work: impl FnOnce() -> strida::Result<T>) -> Vec<String> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let record = Action::call(move |report| {
        log.lock().unwrap().push(report.to_string());
        Ok(())
    });
    assert!(ErrorState::all(record).scope(work).is_ok());
    seen.lock().unwrap().clone()
}

#[test]
fn by_default_only_integer_division_by_zero_is_an_error() -> strida::Result<()> {
    assert_eq!(strida::divide(1.0, array![0.0])?.item::<f64>()?, f64::INFINITY);
    assert_eq!(strida::floor_divide(array![1], 0).unwrap_err().kind(), ErrorKind::FloatingPoint);
    let lenient = ErrorState::default().divide(Action::Ignore);
    assert_eq!(lenient.scope(|| strida::floor_divide(array![1], 0))?.item::<i32>()?, 0);
    Ok(())
}

#[test]
fn each_exception_is_reported_once_per_call() -> strida::Result<()> {
    let mixed = Array::from_fn(3000, |at| (at[0] % 2) as i16)?;
    assert_eq!(
        reports(|| strida::divide(&mixed, 0.0)),
        ["divide by zero encountered in divide", "invalid value encountered in divide"]
    );
    assert_eq!(
        reports(|| strida::multiply(array![1e-200], 1e-200)),
        ["underflow encountered in multiply"]
    );
    assert_eq!(reports(|| array![1e60].astype("f4")), ["overflow encountered in cast"]);
    assert_eq!(reports(|| strida::full(2, 1e308)?.sum(..)), ["overflow encountered in reduce"]);
    assert_eq!(reports(|| strida::multiply(strida::ones(1, "f2")?, 70_000)).len(), 1);
    Ok(())
}

#[test]
fn nan_masked_elements_and_earlier_flags_report_nothing() -> strida::Result<()> {
    let odd = array![f64::NAN, 1.0, 0.0, 3.0, 4.0];
    assert!(std::hint::black_box(1.0_f64 / odd.at::<f64>(2)?).is_infinite());
    assert!(reports(|| strida::less(&odd, 1.0)).is_empty());
    assert!(reports(|| odd.max(..)).is_empty());
    assert!(
        reports(|| DIVIDE.call((1.0, &odd)).mask(&strida::not_equal(&odd, 0)?).run()).is_empty()
    );
    Ok(())
}

#[test]
fn an_error_comes_after_the_whole_output_is_written() -> strida::Result<()> {
    let mut out = strida::zeros(3, "f8")?;
    let strict = ErrorState::default().invalid(Action::Error);
    let error = strict.scope(|| SQRT.call(array![-1.0, 4.0, 9.0]).out(&mut out).run()).unwrap_err();
    assert_eq!(error.to_string(), "invalid value encountered in sqrt");
    assert_eq!(out.to_vec::<f64>()?[1..], [2.0, 3.0]);
    Ok(())
}

#[test]
fn a_worker_threads_flags_reach_the_caller() -> strida::Result<()> {
    let mut values = strida::ones(1_000_000, "f4")?;
    for place in [0, 300_000, 600_000, 999_999] {
        values.set_at(place, -1.0_f32)?;
        assert_eq!(reports(|| strida::sqrt(&values)), ["invalid value encountered in sqrt"]);
        values.set_at(place, 1.0_f32)?;
    }
    Ok(())
}

#[test]
fn the_state_is_per_thread_and_restored_on_unwinding() {
    let is_strict = || matches!(ErrorState::current().action(FpException::Overflow), Action::Error);
    let outcome = std::panic::catch_unwind(|| {
        ErrorState::all(Action::Error).scope(|| {
            let elsewhere = std::thread::spawn(is_strict).join().unwrap();
            std::panic::resume_unwind(Box::new((is_strict(), elsewhere)))
        })
    });
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&(true, false)));
    assert!(!is_strict());
}
