//! Small work skips planning, and gives the bits that a plan does. An output to reduce or multiply
//! into, and a dtype for a call, each make the work planned.

use strida::prelude::*;
use strida::{Result, Ufunc};

/// Numbers of many magnitudes, so that any change in the order of a sum shows.
fn noise(len: usize, dtype: &str) -> Result<Array> {
    let value = |at: usize| (at as f64 * 12.9898).sin() * 3.1_f64.powi((at * 7 % 13) as i32 - 6);
    Array::from_vec((1..=len).map(value).collect(), [len])?.astype(dtype)
}

/// Calls `check` with matrices of this shape in many layouts.
fn each_layout(
    [rows, columns]: [usize; 2],
    dtype: &str,
    check: &dyn Fn(&ArrayRef) -> Result<()>,
) -> Result<()> {
    let (rows_, columns_) = (rows as isize, columns as isize);
    let base = noise(4 * rows * columns, dtype)?;
    let dense = base.slice(s![..rows_ * columns_])?;
    let (wide, tall) =
        (base.reshape([2 * rows, 2 * columns])?, base.reshape([2 * columns, 2 * rows])?);
    let even = base.slice(s![..2 * rows_ * columns_;2])?;
    check(&dense.reshape([rows, columns])?)?;
    check(&dense.reshape([columns, rows])?.t())?;
    check(&dense.reshape([rows, columns])?.slice(s![..;-1, ..;-1])?)?;
    check(&dense.reshape([columns, rows])?.t().slice(s![..;-1])?)?;
    check(&even.reshape([rows, columns])?)?;
    check(&wide.slice(s![..;2, ..columns_])?)?;
    check(&wide.slice(s![..rows_, ..;-2])?)?;
    check(&tall.t().slice(s![..;-2, ..;2])?)?;
    check(&base.slice(s![..columns_])?.broadcast_to([rows, columns])?)?;
    check(&base.slice(s![..rows_, NewAxis])?.broadcast_to([rows, columns])?)
}

fn assert_same_bits(block: &ArrayRef, planned: &ArrayRef, input: &ArrayRef) -> Result<()> {
    let case = format!("shape {:?}, strides {:?}", input.shape(), input.strides());
    assert_eq!((block.shape(), block.dtype()), (planned.shape(), planned.dtype()), "{case}");
    let bits = |array: &ArrayRef| -> Result<Vec<u64>> {
        Ok(array.astype("float64")?.to_vec::<f64>()?.into_iter().map(f64::to_bits).collect())
    };
    assert_eq!(bits(block)?, bits(planned)?, "{case}");
    Ok(())
}

const SHAPES: [[usize; 2]; 9] =
    [[1, 1], [1, 37], [37, 1], [2, 4], [5, 5], [3, 40], [40, 3], [16, 16], [17, 15]];

#[test]
fn reductions_build_the_same_tree() -> Result<()> {
    for (shape, dtype) in SHAPES
        .into_iter()
        .flat_map(|shape| ["float64", "float32", ">f8"].map(|dtype| (shape, dtype)))
    {
        each_layout(shape, dtype, &|a| {
            for axes in [&[0][..], &[1], &[0, 1]] {
                let block = a.sum(axes)?;
                let mut planned = strida::zeros_like(&block)?;
                ADD.reduce(a).axes(axes).run_into(&mut planned)?;
                assert_same_bits(&block, &planned, a)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn calls_have_the_same_values_and_memory_order() -> Result<()> {
    for shape in SHAPES {
        each_layout(shape, "float64", &|a| {
            each_layout(shape, "float32", &|b| {
                for b in [b.view(), b.slice(s![0])?, b.slice(s![.., ..1])?] {
                    let (block, planned) = (a - &b, SUBTRACT.call((a, &b)).dtype("float64").run()?);
                    assert_same_bits(&block, &planned, a)?;
                    let order = |array: &Array| {
                        (array.flags().c_contiguous(), array.flags().f_contiguous())
                    };
                    assert_eq!(order(&block), order(&planned));
                }
                Ok(())
            })
        })?;
    }
    Ok(())
}

#[test]
fn products_sum_in_the_same_order() -> Result<()> {
    let check = |ufunc: &Ufunc, a: &ArrayRef, b: &ArrayRef| {
        let block = ufunc.call((a, b)).run()?;
        assert_same_bits(&block, &ufunc.call((a, b)).dtype("float64").run()?, a)
    };
    for shape in SHAPES {
        each_layout(shape, "float64", &|a| {
            let (row, column) = (a.slice(s![0])?, a.slice(s![.., 0])?);
            check(&MATMUL, a, &a.t())?;
            check(&MATMUL, a, &row)?;
            check(&MATMUL, &column, a)?;
            check(&MATMUL, &column, &column)?;
            check(&MATVEC, a, &row)?;
            check(&VECMAT, &column, a)?;
            check(&VECDOT, &row, &row)
        })?;
    }
    Ok(())
}
