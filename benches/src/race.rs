//! Timing closures of one process against each other.

use std::time::{Duration, Instant};

/// The least time of a call of each, in microseconds, when they take turns for a second. A call works on
/// about so many `elements`.
pub fn race<const N: usize>(elements: usize, mut all: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (calls, start, mut best) =
        (1_000_000 / (elements + 1000) + 1, Instant::now(), [f64::MAX; N]);
    while start.elapsed() < Duration::from_secs(1) {
        for (work, best) in all.iter_mut().zip(&mut best) {
            work();
            let turn = Instant::now();
            (0..calls).for_each(|_| work());
            *best = best.min(turn.elapsed().as_secs_f64() * 1e6 / calls as f64);
        }
    }
    best
}

/// The name of this processor, for a table of times.
pub fn processor() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        info.lines()
            .find_map(|line| line.split_once(':').filter(|(key, _)| key.trim() == name))
            .map(|(_, value)| value.trim())
    };
    match (field("model name"), field("cpu family")) {
        (Some(name), Some(family)) => format!("{name} (family {family})"),
        _ => std::env::consts::ARCH.to_owned(),
    }
}
