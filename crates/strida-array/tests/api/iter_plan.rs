//! The order of an iteration. The answers are those of NumPy's `nditer`.

use strida::iter::{IterPlan, map_axes};
use strida::{Array, Order, Result, arange, array, zeros};

fn cube() -> Result<Array> {
    arange(0, 24, 1)?.into_reshape([2, 3, 4])
}

#[test]
fn memory_order_visits_any_permuted_and_flipped_view_in_sequence() -> Result<()> {
    let cube = cube()?;
    for axes in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for flipped in [&[][..], &[0], &[1, 2]] {
            let view = cube.transpose(axes)?.flip(flipped)?;
            let plan = IterPlan::new(&[&view], (), Order::K)?.follow_directions(&[&view])?;
            assert_eq!(plan.views(&[&view])?[0], cube.ravel()?);
            for position in 0..24 {
                let index = plan.index_at(position)?;
                assert_eq!(view.at::<i64>(&index)?, position as i64);
                assert_eq!(plan.position_of(&index)?, position);
            }
            assert!(plan.index_at(24).is_err() && plan.position_of(&[0, 0, 4]).is_err());
        }
    }
    Ok(())
}

#[test]
fn c_order_and_direction_stand_where_arrays_disagree() -> Result<()> {
    let a = array![[1, 2], [3, 4]];
    assert_eq!(IterPlan::new(&[&a.t(), &a], (), Order::K)?.axes(), [0, 1]);
    assert_eq!(IterPlan::new(&[&a.t()], (), Order::A)?.axes(), [1, 0]);
    let flipped = a.flip(1)?;
    let plan = IterPlan::new(&[&flipped, &a], (), Order::K)?.follow_directions(&[&flipped, &a])?;
    let views = plan.views(&[&flipped, &a])?;
    assert_eq!((views[0].shape(), views[0].to_vec::<i32>()?), (&[2, 2][..], vec![2, 1, 4, 3]));
    Ok(())
}

#[test]
fn a_requested_shape_stretches_the_arrays_but_cannot_shrink_them() -> Result<()> {
    let row = array![1, 2, 3];
    let plan = IterPlan::new(&[&row], [2, -1], Order::C)?;
    assert_eq!(plan.views(&[&row])?[0], array![[1, 2, 3], [1, 2, 3]]);
    assert_eq!(plan.clone().without_axis(0)?, IterPlan::new(&[&row], (), Order::C)?);
    assert!(plan.without_axis(2).is_err() && IterPlan::new(&[&row], 1, Order::C).is_err());
    Ok(())
}

#[test]
fn a_new_output_lies_in_the_order_of_the_iteration() -> Result<()> {
    let plan = IterPlan::new(&[&cube()?.t()], (), Order::K)?;
    let output = plan.zeros(&[Some(0), None, Some(1)], "u1")?;
    assert_eq!((output.shape(), output.strides()), (&[4, 2][..], &[1, 4][..]));
    assert!(plan.zeros(&[Some(0), None, Some(2)], "u1").is_err());
    assert!(plan.zeros(&[Some(0)], "u1").is_err());
    Ok(())
}

#[test]
fn mapped_axes_must_be_distinct_axes_of_the_array() -> Result<()> {
    let cube = cube()?;
    let mapped = map_axes(&cube, &[Some(2), None, Some(0)])?;
    assert_eq!(mapped, array![[[0, 12]], [[1, 13]], [[2, 14]], [[3, 15]]]);
    assert!(map_axes(&cube, &[Some(0), Some(0)]).is_err() && map_axes(&cube, &[Some(3)]).is_err());
    assert!(map_axes(&zeros([0, 2], "u1")?, &[Some(1)]).is_err());
    Ok(())
}
