//! `ArcArray` shares memory, copies before a write that another owner could see, and frees once.

use std::sync::{Arc, Barrier};

use strida_array::prelude::*;
use strida_array::raw::{self, Layout};
use strida_array::{ArcArray, Result};

/// Four bytes, and a token whose count tells whether they are still alive.
fn watched(writeable: bool) -> Result<(ArcArray, Arc<()>)> {
    let (mut data, token) = (vec![1_u8, 2, 3, 4], Arc::new(()));
    let (first, layout) = (data.as_mut_ptr(), Layout::new(&[4], &[1])?);
    // SAFETY: the owner keeps the bytes alive, and nothing else uses them.
    let array =
        unsafe { raw::adopt((data, token.clone()), first, layout, DType::of::<u8>(), writeable) };
    Ok((array.into_shared(), token))
}

#[test]
fn the_last_owner_frees_the_memory() -> Result<()> {
    let (alone, token) = watched(true)?;
    drop(alone);
    assert_eq!(Arc::strong_count(&token), 1);

    let (whole, token) = watched(true)?;
    let part = whole.clone().into_slice(s![1..;2])?;
    assert_eq!((part.as_ptr(), part.ref_count()), (whole.as_ptr().wrapping_add(1), 2));
    drop(whole);
    assert_eq!((part.to_vec::<u8>()?, Arc::strong_count(&token)), (vec![2, 4], 2));
    drop(part);
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn a_write_copies_only_while_the_memory_is_shared() -> Result<()> {
    let mut first = array![[1, 2], [3, 4]].into_shared();
    let (address, mut second) = (first.as_ptr(), first.clone().into_t());
    assert!(first.get_mut().is_none() && second.get_mut().is_none());
    *second.make_mut()? += 10;
    *first.make_mut()? *= 2;
    assert_eq!(second, array![[11, 13], [12, 14]]);
    assert_eq!(first, array![[2, 4], [6, 8]]);
    assert!(first.as_ptr() == address && second.as_ptr() != address);
    Ok(())
}

#[test]
fn read_only_memory_and_repeated_elements_are_copied_for_a_write() -> Result<()> {
    let (mut read_only, token) = watched(false)?;
    assert!(read_only.get_mut().is_none());
    *read_only.make_mut()? += 1;
    assert_eq!((read_only.to_vec::<u8>()?, Arc::strong_count(&token)), (vec![2, 3, 4, 5], 1));

    let mut repeated = array![1, 2].into_shared().into_broadcast_to([2, 2])?;
    assert!(repeated.ref_count() == 1 && repeated.get_mut().is_none());
    repeated.make_mut()?.slice_mut(s![0])?.assign(0)?;
    assert_eq!(repeated, array![[0, 0], [1, 2]]);
    Ok(())
}

#[test]
fn the_only_owner_gives_back_the_original_vec() -> Result<()> {
    for was_cloned in [false, true] {
        let data = vec![1.0, 2.0_f64];
        let (address, shared) = (data.as_ptr(), Array::from(data).into_shared());
        if was_cloned {
            assert_ne!(shared.clone().into_owned()?.as_ptr(), address.cast());
        }
        let data = shared.into_owned()?.into_vec::<f64>()?;
        assert_eq!((data.as_ptr(), &data[..]), (address, &[1.0, 2.0][..]));
    }
    Ok(())
}

#[test]
fn a_reshape_shares_the_memory_where_it_can() -> Result<()> {
    let matrix = array![[1, 2], [3, 4]].into_shared();
    assert_eq!(matrix.clone().into_reshape(-1)?.as_ptr(), matrix.as_ptr());
    let by_columns = matrix.clone().into_t().into_reshape(4)?;
    assert_eq!((by_columns.to_vec::<i32>()?, matrix.ref_count()), (vec![1, 3, 2, 4], 1));
    assert!(matrix.into_reshape(3).is_err());
    Ok(())
}

#[test]
fn it_is_an_operand_and_an_index() -> Result<()> {
    let (values, at) = (array![5, 6, 7].into_shared(), array![2, 0].into_shared());
    assert_eq!(&values + values.clone(), array![10, 12, 14]);
    assert_eq!(strida_array::take(&values, &at, 0)?, array![7, 5]);
    assert_eq!(values.to_string(), "[5 6 7]");
    Ok(())
}

#[test]
fn threads_that_make_the_first_clones_at_once_share_one_count() -> Result<()> {
    for _ in 0..200 {
        let ((array, token), start) = (watched(true)?, Barrier::new(3));
        let clone = || {
            start.wait();
            array.clone()
        };
        let clones = std::thread::scope(|scope| {
            [(); 3].map(|()| scope.spawn(clone)).map(|thread| thread.join().unwrap())
        });
        assert!(clones.iter().all(|clone| clone.ref_count() == 4));
        drop(array);
        assert_eq!(Arc::strong_count(&token), 2);
        drop(clones);
        assert_eq!(Arc::strong_count(&token), 1);
    }
    Ok(())
}
