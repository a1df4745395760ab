//! What threads share: plans, caches, registries, dtypes and the pool. `cargo xtask sanitize` runs
//! these under ThreadSanitizer.

use std::collections::HashSet;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use strida_dtype::{DType, ErrorKind, Result, err, registry};
use strida_kernel::fp::{FpFlags, Watch};
use strida_kernel::{Backend, Loop, Op, register_loop};
use strida_layout::{AxisSet, Order};
use strida_memory::{OwnedOperand, Transform, pool};
use strida_ufunc::{Input, ReduceOptions, Spec, Ufunc};

use crate::ufunc_of;

const THREADS: usize = 4;

/// Runs `work` on several threads that start together.
fn together<T: Send>(work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (work, start) = (&work, &Barrier::new(THREADS));
    thread::scope(|scope| {
        let spawn = |number| {
            scope.spawn(move || {
                start.wait();
                work(number)
            })
        };
        let threads: Vec<_> = (0..THREADS).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn counting(shape: &[usize]) -> Result<OwnedOperand> {
    let size = shape.iter().product::<usize>() as i64;
    OwnedOperand::from_vec((0..size).collect(), shape, Order::C)
}

/// A loop that claims to be slow enough to be split.
fn slow(kernel: Loop) -> Result<Ufunc> {
    strida_iter::threads::set_num_threads(THREADS)?;
    ufunc_of(kernel.with_cost(100.0).reorderable())
}

#[test]
fn split_calls_and_reductions_are_right_from_many_callers() -> Result<()> {
    let add = slow(Loop::binary(|a: i64, b: i64| a + b))?;
    let (n, square) = (150, counting(&[150, 150])?);
    let turned = square.view().transform(&Transform::Transpose)?;
    let outcomes = together(|_| {
        let sum = add.apply(&[Input::Operand(&square), Input::Operand(&turned)])?;
        let wanted = (0..n * n).map(|at| (at / n + at % n) * (n + 1));
        assert!(strida_iter::Iter::<i64>::new(&sum)?.eq(wanted));
        let options = ReduceOptions::default();
        let total = add.reduce(&square, AxisSet::all(2), &options)?;
        assert_eq!(total.as_slice::<i64>()?, [n * n * (n * n - 1) / 2]);
        let rows = add.reduce(&square, AxisSet::single(1), &options)?;
        let wanted = (0..n).map(|row| row * n * n + n * (n - 1) / 2);
        assert!(strida_iter::Iter::<i64>::new(&rows)?.eq(wanted));
        Ok(())
    });
    outcomes.into_iter().collect()
}

#[test]
fn a_split_call_uses_other_threads() -> Result<()> {
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let noted = seen.clone();
    let note = slow(Loop::unary(move |x: i64| {
        noted.lock().unwrap().insert(thread::current().id());
        x
    }))?;
    let values = counting(&[20_000])?;
    // The caller may finish before a helper wakes, so one call proves nothing.
    for _ in 0..10_000 {
        note.apply(&[Input::Operand(&values)])?;
        if seen.lock().unwrap().len() > 1 {
            return Ok(());
        }
    }
    panic!("every call ran on one thread");
}

/// Splits work until a thread other than the caller has run `task`, and gives the caller's flags.
fn on_a_worker(task: impl Fn() + Sync) -> Result<FpFlags> {
    strida_iter::threads::set_num_threads(THREADS)?;
    let (caller, ran) = (thread::current().id(), AtomicBool::new(false));
    for _ in 0..100_000 {
        let watch = Watch::start(true);
        strida_iter::Schedule::new(f32::MAX).run(64, &|_| {
            if thread::current().id() == caller {
                thread::yield_now();
            } else {
                task();
                ran.store(true, Relaxed);
            }
            Ok(())
        })?;
        let flags = watch.finish();
        if ran.load(Relaxed) {
            return Ok(flags);
        }
    }
    panic!("every split ran on one thread");
}

#[test]
fn a_workers_flags_reach_the_caller() -> Result<()> {
    assert_eq!(on_a_worker(|| ())?, FpFlags::NONE);
    assert_eq!(on_a_worker(|| _ = black_box(1.0 / black_box(0.0_f64)))?, FpFlags::DIVIDE);
    Ok(())
}

#[test]
fn work_stays_in_the_callers_pool() -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
    pool.install(|| on_a_worker(|| assert!(pool.current_thread_index().is_some()))).map(drop)
}

#[test]
fn a_split_call_reports_its_first_error() -> Result<()> {
    let picky = slow(Loop::try_map(|(x,): (i64,)| match x % 5000 {
        4999 => Err(err!(Value, "refused {x}")),
        _ => Ok(x),
    }))?;
    let error = picky.apply(&[Input::Operand(&counting(&[30_000])?)]).unwrap_err();
    assert!(error.to_string().ends_with("refused 4999"), "{error}");
    Ok(())
}

#[test]
fn calls_see_better_loops_as_they_are_registered() -> Result<()> {
    const OP: Op = Op::new("rising");
    const NAMES: [&str; THREADS] = ["a", "b", "c", "d"];
    let constant = |value: i64| Loop::unary(move |_: i64| value);
    register_loop(Backend::USER, OP, constant(-1))?;
    let (ufunc, input) = (Ufunc::new(Spec::for_op(OP, 1, 1)), counting(&[3])?);
    let call = || ufunc.apply(&[Input::Operand(&input)])?.item(&[2])?.get::<i64>();
    let outcomes = together(|number| {
        (0..50).try_for_each(|_| call().map(drop))?;
        let backend = Backend::new(NAMES[number], number as i32);
        register_loop(backend, OP, constant(number as i64))?;
        (0..50).try_for_each(|_| call().map(|value| assert!(value >= number as i64)))
    });
    outcomes.into_iter().collect::<Result<()>>()?;
    assert_eq!(call()?, THREADS as i64 - 1);
    Ok(())
}

#[test]
fn one_of_racing_registrations_wins() {
    let ufunc = Ufunc::new(Spec::new("raced", 1, 1));
    let names = together(|_| registry().add_name("raced", DType::bytes(3)?));
    let loops = together(|_| ufunc.add_loop(Loop::unary(|x: u8| x)));
    for outcomes in [names, loops] {
        let errors: Vec<_> = outcomes.iter().filter_map(|it| it.as_ref().err()).collect();
        assert_eq!(errors.len(), THREADS - 1);
        assert!(errors.iter().all(|error| error.kind() == ErrorKind::Duplicate));
    }
}

#[test]
fn recycled_buffers_go_to_one_thread_at_a_time() -> Result<()> {
    let dtype = DType::bytes(1024)?;
    let outcomes = together(|number| {
        for round in 0..40 {
            let mut array = OwnedOperand::zeroed(&[128], dtype.clone(), Order::C)?;
            let bytes = array.as_bytes_mut()?;
            assert!(bytes.iter().step_by(509).all(|&byte| byte == 0));
            bytes.fill(number as u8 + 1);
            thread::yield_now();
            assert!(bytes.iter().step_by(509).all(|&byte| byte == number as u8 + 1));
            if round % 16 == number {
                pool::clear();
            }
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}
