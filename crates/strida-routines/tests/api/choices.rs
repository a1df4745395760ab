//! Sets, `choose`, `select` and `kron`.

use strida::{ErrorKind, Mode, Result, array};

#[test]
fn sets_are_sorted_and_distinct() -> Result<()> {
    let (a, b) = (array![[3_u8, 1], [3, 4]], array![4.0, 0.5, 1.0]);
    assert_eq!(strida::union1d(&a, &b)?.to_vec::<f64>()?, [0.5, 1.0, 3.0, 4.0]);
    assert_eq!(strida::intersect1d(&a, &b)?.to_vec::<f64>()?, [1.0, 4.0]);
    assert_eq!(strida::setdiff1d(&a, &b)?.to_vec::<u8>()?, [3]);
    assert_eq!(strida::setxor1d(&a, &b)?.to_vec::<f64>()?, [0.5, 3.0]);
    Ok(())
}

#[test]
fn choose_broadcasts_and_keeps_numbers_weak() -> Result<()> {
    let row = array![1_i8, 2, 3];
    let chosen = strida::choose(array![[0], [3]], (&row, 9), Mode::Wrap)?;
    assert_eq!(chosen.to_vec::<i8>()?, [1, 2, 3, 9, 9, 9]);
    assert_eq!(strida::choose(2, (&row, 9), Mode::Raise).unwrap_err().kind(), ErrorKind::Value);
    Ok(())
}

#[test]
fn select_takes_the_first_true_condition() -> Result<()> {
    let conditions = [array![true, false, false], array![true, true, false]];
    assert_eq!(strida::select(&conditions, [1, 2], 0.5)?.to_vec::<f64>()?, [1.0, 2.0, 0.5]);
    assert_eq!(strida::select(&conditions, [1], 0).unwrap_err().kind(), ErrorKind::Value);
    assert_eq!(strida::select([1], [1], 0).unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn kron_makes_a_block_for_each_element() -> Result<()> {
    let product = strida::kron(array![[1, 10], [0, -1]], [1, 2])?;
    assert_eq!(product.shape(), [2, 4]);
    assert_eq!(product.to_vec::<i32>()?, [1, 2, 10, 20, 0, 0, -1, -2]);
    Ok(())
}
