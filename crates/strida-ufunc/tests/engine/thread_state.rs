//! What belongs to a thread: its floating-point mode, its flags and its error state.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use strida_dtype::Result;
use strida_iter::Schedule;
use strida_iter::threads::set_num_threads;
use strida_kernel::fp::{FpFlags, Watch};
use strida_ufunc::{Action, ErrorState, FpException};

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Splits two tasks so that the caller runs `own` while a helper runs `helpers`.
fn beside_a_helper(own: impl Fn() + Sync, helpers: impl Fn() + Sync) -> Result<()> {
    let (caller, began) = (thread::current().id(), [(); 2].map(|()| AtomicBool::new(false)));
    set_num_threads(4)?;
    Schedule::new(f32::MAX).run(2, &|_| {
        let is_helper = thread::current().id() != caller;
        began[usize::from(is_helper)].store(true, SeqCst);
        while !began[usize::from(!is_helper)].load(SeqCst) {
            thread::yield_now();
        }
        if is_helper {
            helpers()
        } else {
            own()
        }
        Ok(())
    })
}

#[test]
fn another_job_of_the_pool_shares_nothing_with_a_waiting_call() -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    let ran = std::sync::Arc::new(AtomicBool::new(false));
    let start_other_job = || {
        let (sender, ran) = (sender.clone(), ran.clone());
        rayon::spawn(move || {
            black_box(1.0 / black_box(0.0_f64));
            sender.send(ErrorState::current()).unwrap();
            ran.store(true, SeqCst);
        });
    };
    // The helper keeps the caller waiting, long enough for it to take the other job if it would.
    let linger = || {
        (0..100)
            .take_while(|_| !ran.load(SeqCst))
            .for_each(|_| thread::sleep(Duration::from_millis(2)))
    };
    let flags = pool(2).install(|| {
        ErrorState::all(Action::Error).scope(|| {
            let watch = Watch::start(true);
            beside_a_helper(start_other_job, linger).map(|()| watch.finish())
        })
    })?;
    assert!(matches!(receiver.recv().unwrap().action(FpException::Divide), Action::Ignore));
    assert_eq!(flags, FpFlags::NONE);
    Ok(())
}

#[test]
fn a_helpers_panic_reaches_the_caller() {
    let call = || beside_a_helper(|| (), || std::panic::resume_unwind(Box::new(7_u8)));
    let payload = pool(2).install(|| std::panic::catch_unwind(call)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7_u8));
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[test]
fn helpers_take_the_callers_mode_and_restore_their_own() -> Result<()> {
    /// Sets flush-to-zero, as a library built with `-ffast-math` does when it is loaded.
    fn flush(on: bool) {
        // SAFETY: these are the default modes, with and without that bit, on a thread of the test.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("ldmxcsr [{}]", in(reg) &(0x1f80 | u32::from(on) << 15));
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("msr fpcr, {}", in(reg) u64::from(on) << 24);
        }
    }
    fn flushes() -> bool {
        black_box(black_box(f64::MIN_POSITIVE) / black_box(3.0)).to_bits() == 0
    }

    for callers in [true, false] {
        let pool = pool(2);
        pool.broadcast(|_| flush(!callers));
        pool.install(|| {
            flush(callers);
            let same = || assert_eq!(flushes(), callers);
            let outcome = beside_a_helper(same, same);
            flush(!callers);
            outcome
        })?;
        assert_eq!(pool.broadcast(|_| flushes()), [!callers; 2]);
    }
    Ok(())
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn a_watch_that_counts_no_hardware_flag_keeps_those_of_software_and_of_its_outer_watch() {
    let divide = || _ = black_box(1.0 / black_box(0.0_f64));
    let outer = Watch::start(true);
    _ = black_box(black_box(f64::MAX) * 2.0);
    let inner = Watch::counting(true, FpFlags::NONE);
    divide();
    assert!(strida_kernel::fp::is_watching());
    strida_kernel::fp::raise(FpFlags::INVALID);
    assert_eq!(Watch::start(true).finish(), FpFlags::NONE);
    divide();
    assert_eq!(inner.finish(), FpFlags::INVALID);
    assert_eq!(outer.finish(), FpFlags::OVERFLOW);
}
