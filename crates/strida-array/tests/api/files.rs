//! The ways in and out of files. The formats themselves are tested in `strida-io`.

use strida::prelude::*;

#[test]
fn anything_like_an_array_can_be_saved() -> strida::Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, a) = (folder.path().join("a.npy"), array![[1, 2, 3], [4, 5, 6]]);
    strida::save(&path, a.slice(s![..;-1, ..;2])?)?;
    assert_eq!(strida::load(&path)?.to_string(), "[[4 6]\n [1 3]]");
    strida::save(&path, 2.5)?;
    assert_eq!(format!("{:?}", strida::load(&path)?), "array(2.5)");
    Ok(())
}

#[cfg(feature = "mmap")]
#[test]
fn a_mapped_array_is_never_written_by_an_operator_that_consumes_it() -> strida::Result<()> {
    use strida::io::{MapMode, map_npy};
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a.npy");
    strida::save(&path, array![1, 2, 3])?;
    for mode in [MapMode::ReadOnly, MapMode::ReadWrite] {
        // SAFETY: nothing else writes to this file.
        let mapped = unsafe { map_npy(&path, mode)? };
        assert_eq!((mapped + 1).to_vec::<i32>()?, [2, 3, 4]);
        assert_eq!(strida::load(&path)?.to_vec::<i32>()?, [1, 2, 3]);
    }
    Ok(())
}
