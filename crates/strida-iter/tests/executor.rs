//! The executor, as an outside algorithm uses it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida_dtype::{Casting, DType, ErrorKind, Result, err};
use strida_iter::raw::OneBlock;
use strida_iter::{Iter, Job, Schedule, cast, threads};
use strida_layout::{Order, Slice};
use strida_memory::{Operand, OperandView, OperandViewMut, OwnedOperand, Transform};

fn counting(shape: &[usize]) -> Result<OwnedOperand> {
    strida_backend_scalar::install();
    OwnedOperand::from_vec((0..shape.iter().product::<usize>() as i32).collect(), shape, Order::C)
}

fn zeros(shape: &[usize], dtype: DType) -> Result<OwnedOperand> {
    OwnedOperand::zeroed(shape, dtype, Order::C)
}

fn values(operand: &Operand) -> Result<Vec<i64>> {
    Ok(Iter::<i64>::new(&cast(operand, &DType::of::<i64>(), Order::C, Casting::Unsafe)?)?.collect())
}

/// Operands of one shape that each need something else of the executor.
fn layouts(shape: &[usize]) -> Result<Vec<OwnedOperand>> {
    let (plain, int) = (counting(shape)?, DType::of::<i32>());
    let doubled: Vec<_> = shape.iter().map(|len| 2 * len).collect();
    let spread = (0..shape.len()).try_fold(counting(&doubled)?, |operand, axis| {
        operand.transform(&Transform::SliceAxis(
            axis,
            Slice::FULL.step_by(if axis == 0 { -2 } else { 2 }),
        ))
    })?;
    Ok(vec![
        cast(&plain, &int, Order::F, Casting::No)?,
        cast(&plain, &int.swapped(), Order::C, Casting::Equiv)?,
        cast(&plain, &DType::of::<i64>(), Order::F, Casting::Safe)?,
        spread,
        plain,
    ])
}

#[test]
fn lanes_are_the_same_in_any_layout_and_on_any_threads() -> Result<()> {
    threads::set_num_threads(3)?;
    let shape = [7, 300, 5];
    for (input, axis) in
        layouts(&shape)?.iter().flat_map(|input| [0, 1, 2].map(|axis| (input, axis)))
    {
        let (len, step) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
        let mut wanted = values(input)?;
        (0..wanted.len())
            .filter(|at| at / step % len > 0)
            .for_each(|at| wanted[at] += wanted[at - step]);
        for (mut output, cost) in layouts(&shape)?.into_iter().zip([0.0, 1e4].into_iter().cycle()) {
            let job = Job::new()
                .read_as(input, DType::of::<i64>())
                .write_as(&mut output, DType::of::<i64>());
            job.cost(cost).lanes(axis as isize, |batch| {
                assert_eq!(batch.input(0).shape(), [batch.count(), len]);
                let lanes = batch.input(0).as_slice::<i64>()?.chunks(len);
                for (lane, totals) in
                    lanes.zip(batch.output(0).as_slice_mut::<i64>()?.chunks_mut(len))
                {
                    totals.copy_from_slice(lane);
                    (1..len).for_each(|at| totals[at] += totals[at - 1]);
                }
                Ok(())
            })?;
            assert_eq!(values(&output)?, wanted, "{input:?} along {axis}");
        }
    }
    Ok(())
}

#[test]
fn elements_broadcast_and_update_in_place() -> Result<()> {
    let row = counting(&[4])?;
    for mut target in layouts(&[3, 4])? {
        let wanted: Vec<_> =
            values(&target)?.iter().zip((0..4).cycle()).map(|(old, new)| old + new).collect();
        let wide = target.dtype().native().holds::<i64>();
        Job::new().read(&row).update(&mut target).elements(|batch| {
            let added = batch.input(0).as_slice::<i32>()?;
            if wide {
                batch
                    .output(0)
                    .as_slice_mut::<i64>()?
                    .iter_mut()
                    .zip(added)
                    .for_each(|(x, &y)| *x += i64::from(y));
            } else {
                batch
                    .output(0)
                    .as_slice_mut::<i32>()?
                    .iter_mut()
                    .zip(added)
                    .for_each(|(x, y)| *x += y);
            }
            Ok(())
        })?;
        assert_eq!(values(&target)?, wanted);
    }
    Ok(())
}

#[test]
fn stacks_broadcast_and_are_cast_in_small_batches() -> Result<()> {
    let (matrices, weights) = (counting(&[5000, 1, 2, 3])?, counting(&[2, 3])?);
    let (mut sums, largest) = (zeros(&[5000, 2], DType::of::<f64>())?, AtomicUsize::new(0));
    let job = Job::new().read_as(&matrices, DType::of::<f64>()).read(&weights).write(&mut sums);
    job.stacks(&[2, 1, 0], |batch| {
        largest.fetch_max(batch.input(0).size(), Relaxed);
        let pairs = batch
            .input(0)
            .as_slice::<f64>()?
            .chunks(6)
            .zip(batch.input(1).as_slice::<i32>()?.chunks(3));
        for ((matrix, weights), sum) in pairs.zip(batch.output(0).as_slice_mut::<f64>()?) {
            *sum = matrix[5] * f64::from(weights[2]);
        }
        Ok(())
    })?;
    assert!(
        values(&sums)?
            .into_iter()
            .eq((0..5000).flat_map(|at| [2, 5].map(|weight| (6 * at + 5) * weight)))
    );
    assert!(largest.into_inner() <= 8192);
    Ok(())
}

#[test]
fn an_input_that_overlaps_the_output_is_read_as_it_was() -> Result<()> {
    let mut data = counting(&[100_000])?;
    let (first, layout) = (data.as_mut_ptr()?, data.layout().clone());
    // SAFETY: both are the elements of `data`, which is not otherwise used while they live.
    let (input, mut output) = unsafe {
        let input = OperandView::from_raw_parts(first, layout.clone(), DType::of::<i32>());
        (input, OperandViewMut::from_raw_parts(first, layout, DType::of::<i32>(), true))
    };
    let reversed = input.transform(&Transform::SliceAxis(0, Slice::FULL.step_by(-1)))?;
    Job::new().read(&reversed).write(&mut output).elements(|batch| {
        let source = batch.input(0).as_slice::<i32>()?;
        batch.output(0).as_slice_mut::<i32>()?.copy_from_slice(source);
        Ok(())
    })?;
    assert!(values(&data)?.into_iter().eq((0..100_000).rev()));
    Ok(())
}

#[test]
fn a_job_that_cannot_run_says_why_and_calls_nothing() -> Result<()> {
    let (input, int) = (counting(&[2, 3])?, DType::of::<i32>());
    let never = |_: &mut strida_iter::Batch<'_>| -> Result<()> { panic!("the job ran") };
    let kind = |outcome: Result<()>| outcome.unwrap_err().kind();
    assert_eq!(kind(Job::new().read(&input).lanes(2, never)), ErrorKind::Axis);
    assert_eq!(kind(Job::new().read(&input).stacks(&[3], never)), ErrorKind::Shape);
    assert_eq!(kind(Job::new().read(&input).stacks(&[], never)), ErrorKind::Value);
    let mut row = zeros(&[3], int.clone())?;
    assert_eq!(kind(Job::new().read(&input).write(&mut row).elements(never)), ErrorKind::Broadcast);
    assert!(Job::new().write_as(&mut row, DType::of::<f64>()).elements(never).is_err());
    Job::new().read(&zeros(&[0, 3], int)?).lanes(1, never)
}

#[test]
fn a_schedule_runs_each_task_once_on_its_threads_and_gives_the_first_error() -> Result<()> {
    threads::set_num_threads(3)?;
    assert_eq!(Schedule::new(1000.0), Schedule::SERIAL);
    let (schedule, seen) = (Schedule::new(1e9), Mutex::new(Vec::new()));
    assert_eq!(schedule.threads(), if cfg!(feature = "threads") { 3 } else { 1 });
    schedule.run(1000, &|tasks| {
        seen.lock().unwrap().extend(tasks);
        Ok(())
    })?;
    let mut seen = seen.into_inner().unwrap();
    seen.sort_unstable();
    assert!(seen.into_iter().eq(0..1000));
    let refuse =
        |task: usize| if task % 300 == 299 { Err(err!(Value, "task {task}")) } else { Ok(()) };
    assert!(schedule.for_each(0..1000, &refuse).unwrap_err().to_string().ends_with("task 299"));
    Ok(())
}

#[test]
fn small_work_of_two_axes_is_one_block_unless_that_is_switched_off() -> Result<()> {
    let switched_off = cfg!(debug_assertions) && std::env::var_os("STRIDA_ALWAYS_PLAN").is_some();
    let is_block = |a: &Operand, b: &Operand| {
        OneBlock::elements(&[Some(a), Some(b)])
            .is_some_and(|block| OneBlock::admits(block.size(), 0.2))
    };
    for matrix in layouts(&[2, 4])? {
        for other in [counting(&[])?, counting(&[4])?, counting(&[2, 1])?] {
            assert_eq!(is_block(&matrix, &other), !switched_off);
        }
        assert!(!is_block(&matrix, &counting(&[3])?));
        assert!(!is_block(&matrix, &counting(&[2, 2, 4])?));
    }
    let (large, empty) = (counting(&[1 << 19])?, counting(&[0])?);
    assert!(!is_block(&large, &large) && !is_block(&empty, &empty));
    Ok(())
}
