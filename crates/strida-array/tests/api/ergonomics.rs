//! What a program that is ported from NumPy or ndarray writes first, and must compile.

use strida::prelude::*;
use strida::{ErrorKind, Result};

#[test]
fn positions_are_read_as_usize_from_any_integer_that_fits() -> Result<()> {
    let a = array![[1, 9], [7, 2]];
    assert_eq!(a.argmax(..)?.item::<usize>()?, 1);
    assert_eq!(a.argmax(1)?.to_vec::<usize>()?, [1, 0]);
    assert_eq!(a.astype(">u2")?.t().at::<isize>([0, 1])?, 7);
    assert_eq!(array![1, -1].to_vec::<usize>().unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(array![u64::MAX].item::<isize>().unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(array![1.0].item::<usize>().unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn lists_of_usize_are_arrays_of_its_width() -> Result<()> {
    let labels = vec![2_usize, 0, usize::MAX];
    let (first, array) = (labels.as_ptr(), Array::from(labels));
    assert_eq!((array.dtype(), array.as_slice::<usize>()?.as_ptr()), (&DType::of::<u64>(), first));
    assert_eq!(array.to_vec::<u64>()?, [2, 0, u64::MAX]);
    assert_eq!(strida::bincount([1_usize, 1])?, array![0, 2]);
    assert_eq!(array![-1_isize].dtype(), &DType::of::<i64>());
    Ok(())
}

#[test]
fn long_shapes_mix_integer_types() -> Result<()> {
    let (a, n) = (strida::zeros(8, "u1")?, 2_usize);
    assert_eq!(a.reshape((n, 1, 1_i64, n, 1, 1, 1, -1))?.shape(), [2, 1, 1, 2, 1, 1, 1, 2]);
    Ok(())
}

#[test]
fn one_element_is_stored_as_set_stores_it() -> Result<()> {
    for dtype in ["f4", "u1", ">i2", "c8", "U3"] {
        let (mut one, mut other) = (strida::zeros([2, 2], dtype)?, strida::zeros([2, 2], dtype)?);
        one.set_at([0, -1], 1.5)?;
        one.set_at([1, 0], 7_usize)?;
        other.set(s![0, -1], 1.5)?;
        other.set(s![1, 0], 7)?;
        assert_eq!(one, other, "{dtype}");
    }
    let mut bytes = array![[1_u8, 2]];
    assert_eq!(bytes.set_at([0, 0], 256).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(bytes.set_at([0], 5).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(bytes, array![[1, 2]]);
    Ok(())
}

#[test]
fn what_a_view_lends_outlives_the_view() -> Result<()> {
    let a = array![[1, 2], [3, 4]];
    let slice = a.slice(s![1])?.as_slice::<i32>()?;
    let (values, rows, lanes) = (a.t().iter::<i32>()?, a.t().axis_iter(0)?, a.t().lanes(0)?);
    let (doubled, diagonal) = (a.t().lazy() * 2, a.t().einsum("ii->i")?);
    assert_eq!(
        (slice, Vec::from_iter(values), rows.len(), lanes.len()),
        (&[3, 4][..], vec![1, 3, 2, 4], 2, 2)
    );
    assert_eq!((doubled.eval()?, diagonal.to_owned()), (array![[2, 6], [4, 8]], array![1, 4]));
    Ok(())
}

#[test]
fn an_owned_form_of_a_view_is_a_copy() {
    let mut copy: Array = array![[1, 2]].t().to_owned();
    copy += 1;
    assert_eq!(copy, array![[2], [3]]);
}

#[cfg(feature = "npz")]
#[test]
fn an_archive_is_read_while_its_names_are_listed() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("two.npz");
    strida::io::savez(&path, &[("b", &array![1]), ("a", &array![2.5])])?;
    let (archive, whole) = (strida::io::NpzReader::open(&path)?, strida::io::load_npz(&path)?);
    for name in archive.names() {
        assert_eq!(archive.read(name)?, whole[name]);
    }
    assert_eq!(Vec::from_iter(whole), [("a".into(), array![2.5]), ("b".into(), array![1])]);
    Ok(())
}
