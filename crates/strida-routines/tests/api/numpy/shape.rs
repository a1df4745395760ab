use strida::prelude::*;
use strida::*;

use super::{cases, check};

#[test]
fn shape_routines_agree_with_numpy() {
    check(
        "shape",
        true,
        cases! { |a|
            "a.ravel()" => a.ravel(),
            "a.ravel('F')" => a.ravel_in(Order::F),
            "a.ravel('A')" => a.ravel_in(Order::A),
            "a.ravel('K')" => a.ravel_in(Order::K),
            "a.flatten()" => a.flatten(),
            "a.flatten('K')" => a.flatten_in(Order::K),
            "np.roll(a, 5)" => roll(a, 5, ..),
            "np.roll(a, -1, -1)" => roll(a, -1, -1),
            "np.roll(a, (1, 2, 7), (0, 1, 0))" => roll(a, [1, 2, 7], [0, 1, 0]),
            "np.roll(a, (1, 2), 0)" => roll(a, [1, 2], 0),
            "np.roll(a, (1, 2), (0, 0, 0))" => roll(a, [1, 2], [0, 0, 0]),
            "np.rot90(a)" => a.rot90(1, (0, 1)),
            "np.rot90(a, 2, (-1, 0))" => a.rot90(2, (-1, 0)),
            "np.rot90(a, -1, (-1, 0))" => a.rot90(-1, (-1, 0)),
            "np.fliplr(a)" => a.fliplr(),
            "np.flipud(a)" => a.flipud(),
            "a.mT" => a.matrix_transpose(),
            "np.atleast_1d(a)" => a.atleast_1d(),
            "np.atleast_2d(a)" => a.atleast_2d(),
            "np.atleast_3d(a)" => a.atleast_3d(),
            "np.broadcast_arrays(a, np.array([[1], [2], [3]], 'i4'))" => broadcast_arrays(&[a, &array![[1], [2], [3]]]),
            "st.sliding_window_view(a, 2, -1)" => a.sliding_window_view(2, -1),
            "st.sliding_window_view(a, (2, 3))" => a.sliding_window_view([2, 3], ..),
            "a.real" => a.real(),
            "a.imag" => a.imag(),
            "a.byteswap()" => a.byteswap(),
            "np.ascontiguousarray(a)" => ascontiguousarray(a),
            "np.asfortranarray(a)" => asfortranarray(a),
            "np.frombuffer(a.tobytes('A'), 'u1')" => a.to_bytes_in(Order::A).map(Array::from),
            "np.frombuffer(a.tobytes('K'), 'u1')" => a.to_bytes_in(Order::K).map(Array::from),
        },
    );
}

#[test]
fn as_strided_stays_inside_its_array() -> Result<()> {
    let mut a = arange(0, 6, 1)?;
    assert_eq!(a.as_strided([2, 3], [24, 8])?.to_vec::<i64>()?, [0, 1, 2, 3, 4, 5]);
    assert_eq!(a.as_strided([2, 2], [8, 8])?.to_vec::<i64>()?, [0, 1, 1, 2]);
    assert!(a.as_strided(7, 8).is_err() && a.as_strided(2, -8).is_err());
    assert!(a.slice(s![..;2])?.as_strided(2, 8).is_err());
    assert!(a.as_strided_mut([2, 2], [8, 8]).is_err());
    a.as_strided_mut(2, 40)?.assign(-1)?;
    assert_eq!(a.to_vec::<i64>()?, [-1, 1, 2, 3, 4, -1]);
    Ok(())
}

#[test]
fn parts_of_swapped_complex_numbers_can_be_written() -> Result<()> {
    let mut z = zeros(2, ">c8")?;
    z.real_mut()?.assign([1, 2])?;
    z.imag_mut()?.assign(3)?;
    assert_eq!(z.to_vec::<c64>()?, [c64::new(1.0, 3.0), c64::new(2.0, 3.0)]);
    z.byteswap_in_place()?;
    assert_eq!(z.view_as("<f4")?.to_vec::<f32>()?, [1.0, 3.0, 2.0, 3.0]);
    assert_eq!(zeros(2, "f8")?.imag_mut().unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}
