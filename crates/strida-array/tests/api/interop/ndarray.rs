use ndarray::{Array3, Ix1, Ix2, Ix3, IxDyn, ShapeBuilder};
use strida::prelude::*;
use strida::{ErrorKind, Result};

/// Arrays in C and Fortran order: whole, cut, reversed, permuted and emptied.
fn samples() -> Vec<Array3<i32>> {
    let whole = |f| Array3::from_shape_vec((2, 3, 4).set_f(f), (0..24).collect()).unwrap();
    let variants = |f| {
        [
            whole(f),
            whole(f).slice_move(ndarray::s![1.., ..;-2, 1..;2]),
            whole(f).slice_move(ndarray::s![..;-1, .., ..;-1]).permuted_axes([1, 2, 0]),
            whole(f).slice_move(ndarray::s![.., 1..1, ..]),
        ]
    };
    [false, true].into_iter().flat_map(variants).collect()
}

#[test]
fn every_layout_crosses_both_ways_without_a_copy() -> Result<()> {
    for mut theirs in samples() {
        let (model, address) = (theirs.clone(), theirs.as_ptr());
        let view = View::try_from(theirs.view())?;
        assert_eq!(view.to_vec::<i32>()?, Vec::from_iter(model.iter().copied()));
        assert_eq!(view.as_ndarray::<i32, Ix3>()?, model);
        *ViewMut::try_from(theirs.view_mut())? += 1;
        let mut ours = Array::try_from(theirs)?;
        ours.as_ndarray_mut::<i32, IxDyn>()?.map_inplace(|x| *x *= 2);
        assert!(ours.is_empty() || ours.as_ndarray::<i32, Ix3>()?.as_ptr() == address);
        let dense =
            ours.size() == 24 && (ours.flags().c_contiguous() || ours.flags().f_contiguous());
        let back = ours.into_ndarray::<i32, Ix3>()?;
        assert_eq!(back, (model + 1) * 2);
        assert_eq!(back.as_ptr() == address, dense);
    }
    Ok(())
}

#[test]
fn a_broadcast_view_can_be_read_but_not_written() -> Result<()> {
    let mut row = array![1, 2];
    assert_eq!(
        row.broadcast_to([2, 2])?.as_ndarray::<i32, Ix2>()?,
        ndarray::array![[1, 2], [1, 2]]
    );
    row.set_writeable(false)?;
    assert_eq!(row.as_ndarray_mut::<i32, Ix1>().unwrap_err().kind(), ErrorKind::ReadOnly);
    Ok(())
}

#[test]
fn what_ndarray_cannot_hold_is_refused() -> Result<()> {
    let kind = |view: View<'_>| view.into_ndarray::<i16, Ix1>().unwrap_err().kind();
    assert_eq!(kind(array![1.0].view()), ErrorKind::DType);
    assert_eq!(kind(array![[1_i16]].view()), ErrorKind::Shape);
    assert_eq!(kind(strida::zeros(2, DType::of::<i16>().swapped())?.view()), ErrorKind::DType);
    let bytes: &[u8] = bytemuck::cast_slice(&[0x0202_u16; 4]);
    assert_eq!(kind(View::from_bytes(&bytes[1..5], "i2", 2)?), ErrorKind::Value);
    let three_apart = strida::raw::Layout::new(&[2], &[3])?;
    let uneven = strida::raw::OperandView::from_bytes(bytes, DType::of::<i16>(), three_apart, 0)?;
    assert_eq!(kind(uneven.into()), ErrorKind::Value);
    assert!(View::from_bytes(bytes, "?", 8)?.as_ndarray::<bool, Ix1>().is_err());
    assert!(ViewMut::try_from(ndarray::array![true].view_mut()).is_err());
    Ok(())
}
