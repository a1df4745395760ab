//! An interrupt handler that computes while the main program does.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::exception;
use cortex_m_semihosting::hprintln;
use strida_array::{Result, add, array, set_buffer_size};

/// The cycles between the end of the handler's work and its next run.
const PAUSE: u32 = 200;

static TICKS: AtomicU32 = AtomicU32::new(0);

/// Runs `work` under a stream of interrupts.
pub fn during(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut timer = cortex_m::Peripherals::take().expect("they are taken once").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(PAUSE);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
    let outcome = work();
    timer.disable_counter();
    assert!(TICKS.load(Relaxed) > 100);
    hprintln!("the results held through {} interrupts", TICKS.load(Relaxed));
    outcome
}

#[exception]
fn SysTick() {
    let tick = TICKS.fetch_add(1, Relaxed);
    let sums = add(array![1_u8, 2], array![tick as f32]).and_then(|sums| sums.to_vec::<f32>());
    assert_eq!(sums.unwrap(), [tick as f32 + 1.0, tick as f32 + 2.0]);
    // The interrupted call may be sizing its buffers.
    assert!(set_buffer_size(16).is_err());

    // SAFETY: this only restarts the count, so that the main program gets its turn.
    unsafe { (*cortex_m::peripheral::SYST::PTR).cvr.write(0) };
    cortex_m::peripheral::SCB::clear_pendst();
}
