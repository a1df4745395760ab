//! Tables of records, against naive models. The Python tests compare them with NumPy's.

use std::error::Error as _;

use strida::prelude::*;
use strida::rec::{self, Fill, Gap, JoinBy, JoinType};
use strida::{ErrorKind, Result};

/// A table of keys, in which each row's value is its position.
fn numbered(keys: &[i64]) -> Result<Array> {
    rec::from_columns(["key", "row"], (keys, strida::arange(0, keys.len(), 1)?))
}

fn nested_loops(left: &[i64], right: &[i64], join_type: JoinType) -> Vec<[i64; 3]> {
    let mut rows = Vec::new();
    for (&key, a) in left.iter().zip(0..) {
        rows.extend(
            right.iter().zip(0..).filter(|(own, _)| **own == key).map(|(_, b)| [key, a, b]),
        );
        rows.extend(
            (join_type != JoinType::Inner && !right.contains(&key)).then_some([key, a, -1]),
        );
    }
    for (&key, b) in right.iter().zip(0..) {
        rows.extend((join_type == JoinType::Outer && !left.contains(&key)).then_some([key, -1, b]));
    }
    rows.sort();
    rows
}

#[test]
fn a_join_has_the_rows_of_nested_loops() -> Result<()> {
    let keys: [&[i64]; 5] = [&[], &[4], &[3, 1, 3, 9, 3], &[9, 3, 0, 3, 4, 4], &[7, 8]];
    for (left, right) in keys.iter().flat_map(|left| keys.map(|right| (*left, right))) {
        let (a, b) = (numbered(left)?, numbered(right)?);
        for join_type in [JoinType::Inner, JoinType::LeftOuter, JoinType::Outer] {
            let joined =
                JoinBy::new(["key"], &a, &b).join_type(join_type).fill(Fill::value(-1)).run()?;
            let rows = rec::structured_to_unstructured(&joined)?.to_vec::<i64>()?;
            assert_eq!(rows, nested_loops(left, right, join_type).concat(), "{left:?} {right:?}");
        }
    }
    Ok(())
}

#[test]
fn keys_match_only_if_they_are_equal() -> Result<()> {
    let floats = rec::from_columns(["key"], ([f64::NAN, 0.0, f64::NAN, -0.0],))?;
    assert_eq!(rec::join_by(["key"], &floats, &floats)?.size(), 4);
    assert_eq!(rec::find_duplicates(&floats)?, array![1, 3]);
    let unsigned = rec::from_columns(["key"], ([(1_u64 << 60) + 1],))?;
    let rounded = rec::join_by(["key"], &numbered(&[1 << 60])?, &unsigned).unwrap_err();
    assert!(rounded.to_string().starts_with("the key 'key'"));
    Ok(())
}

#[test]
fn a_gap_without_a_fill_names_its_field() -> Result<()> {
    let error = rec::append_fields(&numbered(&[1, 2])?, ["short"], [[5]]).unwrap_err();
    assert_eq!(error.source().and_then(|it| it.downcast_ref::<Gap>()).unwrap().field, "short");
    Ok(())
}

#[test]
fn evenly_spaced_fields_are_viewed_and_others_copied() -> Result<()> {
    let rows = strida::arange(0, 12, 1)?.into_reshape([2, 6])?;
    let records = rec::unstructured_to_structured(&rows, "int64,int64,int64,(2,)int64,int64")?;
    assert!(records.is_view());
    let cases: [(&[&str], &[usize], bool); 6] = [
        (&["f1"], &[1], true),
        (&["f2", "f0"], &[2, 0], true),
        (&["f2", "f3", "f4"], &[2, 3, 4, 5], true),
        (&["f1", "f3"], &[1, 3, 4], false),
        (&["f4", "f3"], &[5, 3, 4], false),
        (&["f0", "f1", "f4"], &[0, 1, 5], false),
    ];
    for (names, columns, is_view) in cases {
        let some = records.fields(names)?;
        let plain = rec::structured_to_unstructured(&some)?;
        assert_eq!((plain.copy()?, plain.is_view()), (rows.take(columns, 1)?, is_view));
        assert_eq!(rec::unstructured_to_structured(&plain, some.dtype())?.copy()?, some.copy()?);
    }
    Ok(())
}

#[test]
fn an_assignment_that_cannot_work_writes_nothing() -> Result<()> {
    let mut target = strida::ones(2, "f4,f4,(3,)f4")?;
    for source in [strida::zeros(2, "f4,f4,(2,)f4")?, strida::zeros(3, "f4,f4")?] {
        assert!(rec::assign_fields_by_name(&mut target, &source).is_err());
        assert_eq!(target, strida::ones_like(&target)?);
    }
    Ok(())
}

#[test]
fn a_misspelt_name_is_an_error() -> Result<()> {
    let table = numbered(&[1])?;
    assert_eq!(rec::drop_fields(&table, ["rows"]).unwrap_err().kind(), ErrorKind::Key);
    assert_eq!(rec::rename_fields(&table, [("rows", "n")]).unwrap_err().kind(), ErrorKind::Key);
    Ok(())
}
