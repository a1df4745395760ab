//! A new algorithm, as an outside crate would write it: the median of a window that slides along an
//! axis.
//!
//! The algorithm itself sees only slices of `f64`. The executor supplies the rest: any axis, strides,
//! byte order and numeric dtype, casts through small buffers, and threads.

use strida::iter::Job;
use strida::prelude::*;
use strida::raw::normalize_axis;
use strida::{AxisInt, Error, ErrorKind, Order, Result};

/// The medians of all runs of `window` neighbours along `axis`. A run with a NaN in it gives NaN.
fn running_median(input: &ArrayRef, window: usize, axis: impl AxisInt) -> Result<Array> {
    let axis = normalize_axis(axis.to_isize(), input.ndim())?;
    let len = input.shape()[axis];
    if !(1..=len).contains(&window) {
        return Err(Error::new(
            ErrorKind::Value,
            format!("the window must be from 1 to {len}, not {window}"),
        ));
    }
    let (count, mut shape) = (len - window + 1, input.shape().to_vec());
    shape[axis] = count;
    let mut medians = strida::zeros(shape, "float64")?;
    Job::new()
        .read_as(input.operand(), DType::of::<f64>())
        .write(medians.operand_mut())
        .cost(10.0 + window as f32 / 8.0)
        .lanes(axis as isize, |batch| {
            let (lanes, mut sorted) =
                (batch.input(0).as_slice::<f64>()?, Vec::with_capacity(window));
            for (lane, medians) in
                lanes.chunks(len).zip(batch.output(0).as_slice_mut()?.chunks_mut(count))
            {
                slide(lane, window, &mut sorted, medians);
            }
            Ok(())
        })?;
    Ok(medians)
}

/// Keeps the window in `sorted`, where a NaN is at one end or the other, by its sign.
fn slide(lane: &[f64], window: usize, sorted: &mut Vec<f64>, medians: &mut [f64]) {
    let place = |sorted: &[f64], value: f64| {
        sorted.partition_point(|other| other.total_cmp(&value).is_lt())
    };
    sorted.clear();
    for (position, &value) in lane.iter().enumerate() {
        sorted.insert(place(sorted, value), value);
        if let Some(first) = (position + 1).checked_sub(window) {
            let has_nan = sorted[0].is_nan() || sorted[window - 1].is_nan();
            medians[first] = if has_nan {
                f64::NAN
            } else {
                sorted[(window - 1) / 2].midpoint(sorted[window / 2])
            };
            sorted.remove(place(sorted, lane[first]));
        }
    }
}

fn main() -> Result<()> {
    let spiky = array![1, 2, 90, 3, 4, 5, -70, 6];
    let smooth = running_median(&spiky, 3, 0)?;
    println!("{spiky} becomes {smooth}");
    assert_eq!(smooth.to_vec::<f64>()?, [2.0, 3.0, 4.0, 4.0, 4.0, 5.0]);
    assert_eq!(running_median(&array![1.0, 3.0, f64::NAN], 2, 0)?.to_string(), "[ 2. nan]");
    assert!(running_median(&spiky, 9, 0).is_err());

    // Big-endian integers in Fortran order, along either axis, agree with the median of each window.
    let table = (strida::arange(0, 6000, 1)? * 7919 % 1009).into_reshape([100, 60])?;
    let table = table.astype(">i2")?.copy_in(Order::F)?;
    assert_eq!(
        running_median(&table, 4, 0)?.slice(s![20])?,
        strida::median(table.slice(s![20..24])?, 0)?
    );
    assert_eq!(
        running_median(&table, 5, -1)?.slice(s![.., 7])?,
        strida::median(table.slice(s![.., 7..12])?, 1)?
    );
    Ok(())
}
