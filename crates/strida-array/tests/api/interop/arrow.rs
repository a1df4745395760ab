use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Int32Array, StringArray, TimestampSecondArray};
use strida::prelude::*;
use strida::{ErrorKind, Result};

#[test]
fn a_sliced_column_is_shared_and_outlives_its_source() -> Result<()> {
    let column = Int32Array::from(vec![None, Some(1), Some(2), Some(3)]).slice(1, 2);
    let (address, ours) = (column.values().as_ptr(), Array::from_arrow(&column)?);
    drop(column);
    assert!(!ours.flags().writeable());
    let back = ours.into_arrow()?;
    let values = back.as_primitive::<Int32Type>().values();
    assert_eq!((values.as_ptr(), &values[..]), (address, &[1, 2][..]));
    Ok(())
}

#[test]
fn every_dtype_and_layout_makes_the_round_trip() -> Result<()> {
    for dtype in
        "? i1 >i2 i4 int64 u1 u2 u4 uint64 f2 f4 >f8 M8[s] M8[ms] >M8[ns] m8[us]".split(' ')
    {
        for items in [s![..], s![..;-2], s![..0]] {
            let ours = array![0, 1, 2].astype(dtype)?.into_slice(items)?;
            let expected = format!("{:?}", ours.astype(ours.dtype().native())?);
            assert_eq!(format!("{:?}", Array::from_arrow(&ours.into_arrow()?)?), expected);
        }
    }
    Ok(())
}

#[test]
fn nulls_are_nat_or_an_error() -> Result<()> {
    let times = TimestampSecondArray::from(vec![Some(60), None]);
    let ours = Array::from_arrow(&times.clone().with_timezone("+01:00"))?;
    assert_eq!(ours.to_string(), "['1970-01-01T00:01:00'                 'NaT']");
    assert_eq!(*ours.into_arrow()?, times);
    assert_eq!(
        Array::from_arrow(&Int32Array::from(vec![None])).unwrap_err().kind(),
        ErrorKind::Value
    );
    assert_eq!(
        Array::from_arrow(&StringArray::from(vec!["a"])).unwrap_err().kind(),
        ErrorKind::DType
    );
    assert_eq!(array![[1]].into_arrow().unwrap_err().kind(), ErrorKind::Shape);
    Ok(())
}
