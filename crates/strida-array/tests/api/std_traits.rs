//! The standard traits that users count on.

use strida::prelude::*;
use strida::{Histogram, Index, NanToNum, Pad, Quantile, Result, Statistic, Tolerance, ufunc};

#[test]
fn arrays_expressions_and_builders_cross_threads() -> Result<()> {
    fn shared<T: Clone + Send + Sync>(value: T) -> T {
        value
    }
    let a = shared(array![3.0, 4.0]);
    let squares = shared(a.lazy() * &a);
    let total = std::thread::scope(|scope| scope.spawn(|| squares.sum(..)).join().unwrap())?;
    assert_eq!(total.item::<f64>()?, 25.0);
    let _ = shared((a.view(), Index::from(&a), Statistic::new(&a, 0), Quantile::new(&a, 0)));
    let _ = shared((Pad::new(&a, 1), Histogram::new(&a, 2), NanToNum::new(), Tolerance::new()));
    let _: ufunc::Reduce<'_> = shared(ADD.reduce(&a));
    Ok(())
}

#[test]
fn equality_takes_shapes_and_values_of_any_array_type() -> Result<()> {
    let mut a = array![[1, 2], [3, 4]];
    assert_eq!(a.reshape(4)?, Array::from([1.0, 2.0, 3.0, 4.0]));
    assert_eq!(a.slice_mut(s![.., 0])?, array![1_u8, 3]);
    assert_eq!(&*a, &a.t().t());
    assert_ne!(a, a.t());
    assert_ne!(array![7, 7], array![7]);
    assert_ne!(array![f64::NAN], array![f64::NAN]);
    assert_ne!(array![1], Array::from_strs(&["1"], -1)?);
    assert_eq!(std::mem::take(&mut a).size(), 4);
    assert_eq!(format!("{a:?}"), "array([], dtype=float64)");
    Ok(())
}

#[test]
fn a_cloned_error_keeps_its_cause() {
    let error = strida::load("no such file.npy").unwrap_err();
    let copy = error.clone();
    assert_eq!((copy.kind(), copy.to_string()), (error.kind(), error.to_string()));
    assert!(std::error::Error::source(&copy).unwrap().is::<std::io::Error>());
}

#[test]
fn options_serve_many_calls() -> Result<()> {
    let (loose, tame) = (Tolerance::new().atol(0.5), NanToNum::new().nan(-1));
    assert!(loose.allclose(1.0, 1.4)? && !loose.allclose(1.0, 1.6)?);
    let mut frozen = array![f64::NAN];
    frozen.set_writeable(false)?;
    assert_eq!((tame.apply(&frozen)?, tame.apply(frozen)?), (array![-1], array![-1]));
    Ok(())
}

#[test]
fn a_descending_partition_has_the_greatest_first() -> Result<()> {
    let options = strida::SortOptions::new().descending(true);
    let parted = strida::partition_with([1, 9, 4, 7], 1, 0, &options)?;
    assert_eq!(parted.slice(s![..2])?, array![9, 7]);
    Ok(())
}
