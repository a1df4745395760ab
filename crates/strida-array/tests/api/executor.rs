//! What the methods and generalised ufuncs get from the executor: buffers, and explanations.

use strida::backend::{Backend, Op, register_loop};
use strida::prelude::*;
use strida::ufunc::{BufferReason, Spec, core_loop};
use strida::{ErrorKind, Result, Ufunc};

#[test]
fn every_method_explains_itself() -> Result<()> {
    let a = strida::ones([40, 30], "int16")?;
    let totals = ADD.accumulate(&a).explain()?;
    assert_eq!(
        (&*totals.operation, &*totals.method),
        ("add.accumulate", "in sequence, row by row")
    );
    assert_eq!(totals.operands[0].buffered, Some(BufferReason::Cast));
    assert_eq!(totals.axes[0].strides, [60, 240]);
    assert!(ADD.accumulate(&a).axis(1).explain()?.method.ends_with("lane by lane"));

    let runs = MAXIMUM.reduceat(&a, [0, 7, 9]).axis(1).explain()?;
    assert_eq!(runs.method, "3 runs in batches, lane by lane");
    assert_eq!((&runs.operands[1].shape[..], runs.operands[0].buffered), (&[40, 3][..], None));
    assert!(ADD.reduceat(&a, [40]).explain().is_err());

    let update = ADD.explain_at(&a, s![&array![1, 1]], 0.5)?;
    assert_eq!(update.kernel, "float64, float64 -> float64");
    assert_eq!(
        update.method,
        "in sequence, sub-array by sub-array, over a selection of shape (2, 30)"
    );
    assert_eq!(update.operands[2].buffered, Some(BufferReason::Cast));
    Ok(())
}

#[test]
fn a_large_stack_is_cast_in_chunks() -> Result<()> {
    let stack =
        (strida::arange(0, 400_000, 1)? % 7).astype("int8")?.into_reshape([100_000, 2, 2])?;
    let turn = array![[0.0, 1.0], [1.0, 0.0]];
    assert!(MATMUL.call((&stack, &turn)).explain()?.method.contains(" chunks"));
    let mut out = strida::zeros([100_000, 2, 2], "float32")?;
    MATMUL.call((&stack, &turn)).out(&mut out).run()?;
    assert_eq!(out, stack.slice(s![.., .., ..;-1])?);
    Ok(())
}

#[test]
fn reduceat_writes_a_large_output_of_another_dtype_in_parts() -> Result<()> {
    let a = (strida::arange(0, 1_200_000, 1)? % 11).into_reshape([1200, 1000])?;
    let (starts, mut out) = (strida::arange(0, 1200, 2)?, strida::zeros([600, 1000], ">i8")?);
    ADD.reduceat(&a, &starts).run_into(&mut out)?;
    assert_eq!(out, a.slice(s![..;2])? + a.slice(s![1..;2])?);
    Ok(())
}

#[test]
fn argmax_over_axes_that_do_not_merge_finds_the_first_in_c_order() -> Result<()> {
    let mut a = strida::zeros([500, 700], "float64")?;
    for (place, value, wanted) in
        [([3, 690], 1.0, 690 * 500 + 3), ([499, 2], 1.0, 1499), ([7, 400], f64::NAN, 200_007)]
    {
        a.set_at(place, value)?;
        assert_eq!(a.t().argmax(..)?.item::<i64>()?, wanted);
    }
    Ok(())
}

#[test]
fn a_generalised_ufunc_computes_its_dimensions_and_takes_loops_from_the_table() -> Result<()> {
    const STEPS: Op = Op::new("steps");
    let signature = "(n)->(m)".parse()?;
    let kernel = core_loop(&signature, &[DType::of::<i64>().class(); 2], |x, steps| {
        steps[0].assign(x[0].slice(s![1..])? - x[0].slice(s![..-1])?)
    })?;
    let spec = Spec::generalized_for_op(STEPS, signature);
    let steps = Ufunc::new(
        spec.computed_dimensions(|lens| lens.set("m", lens.get("n")?.saturating_sub(1))),
    );
    let a = array![[1, 4, 9], [2, 2, 0]];
    assert_eq!(steps.call(&a).run().unwrap_err().kind(), ErrorKind::NoLoop);

    register_loop(Backend::USER, STEPS, kernel)?;
    assert_eq!(steps.call(&a).run()?, array![[3, 5], [0, -2]]);
    let error = steps.call(&a).out(&mut strida::zeros([2, 3], "int64")?).run().unwrap_err();
    assert!(
        error.to_string().ends_with("the core dimension m has length 3, but must have 2"),
        "{error}"
    );
    Ok(())
}
