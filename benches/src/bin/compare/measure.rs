//! Checks and times one row.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use strida::{Array, ArrayRef, c128, pool};
use strida_benches::row::{Contender, Row};

use crate::memory;
use crate::python::Python;

/// Each library gets this many turns, and its best counts. They are many and short, so that on a
/// shared machine every library meets some of the quiet moments.
const ROUNDS: usize = 120;
/// A turn repeats the call until it lasts about this long.
const TURN: Duration = Duration::from_millis(4);
/// Slow rows stop early, after at least five rounds.
const BUDGET: Duration = Duration::from_secs(6);

/// Seconds per call, and bytes.
#[derive(Debug)]
pub struct Measured {
    pub strida: f64,
    /// Only for rows that put something in the pool.
    pub without_pool: Option<f64>,
    /// NumPy first.
    pub peers: Vec<(&'static str, f64)>,
    pub peak: usize,
    pub numpy_peak: usize,
}

pub fn measure(row: &Row, pythons: &mut [Python]) -> Result<Measured> {
    let (inputs, folder) = (row.inputs()?, tempfile::tempdir()?);
    for (name, input) in ('a'..).zip(&inputs) {
        strida::save(folder.path().join(format!("{name}.npy")), input)?;
    }
    let (mut ours, mut ndarray) = (row.strida()?, row.ndarray.map(|make| make(&inputs)));
    let mut peers: Vec<(&'static str, &mut dyn Contender)> = Vec::new();
    for python in pythons.iter_mut() {
        if let Some((_, code)) = row.code.iter().find(|(module, _)| *module == python.module) {
            python.load(folder.path(), code)?;
            peers.push((python.label, python));
        }
    }
    peers.extend(
        ndarray.as_mut().map(|contender| ("ndarray", &mut **contender as &mut dyn Contender)),
    );
    let result = ours.result()?;
    for (place, (label, peer)) in peers.iter_mut().enumerate() {
        // Other libraries fuse and approximate as they like, so only NumPy is held to the last bits.
        let rounding = if result.itemsize() < 8 { 1e-5 } else { 1e-13 };
        let loose = if place > 0 && result.dtype().kind().is_inexact() { rounding } else { 0.0 };
        check(&result, &peer.result()?, row.tolerance.max(loose), place == 0)
            .with_context(|| format!("strida and {label} disagree"))?;
    }
    drop(result);

    pool::clear();
    ours.time(1)?;
    let pooled = pool::held() > 0;
    let mut unpooled = Unpooled(row.strida()?);
    let (outcome, peak) = Unpooled::scope(|| memory::peak(|| ours.time(1)));
    outcome?;
    let mut contenders: Vec<&mut dyn Contender> = vec![&mut *ours];
    contenders.extend(peers.iter_mut().map(|(_, peer)| &mut **peer as &mut dyn Contender));
    contenders.extend(pooled.then_some(&mut unpooled as &mut dyn Contender));
    let times = interleave(&mut contenders)?;
    let peers = peers.iter().map(|(label, _)| *label).zip(times[1..].iter().copied()).collect();
    let without_pool = times.last().copied().filter(|_| pooled);
    let numpy_peak = pythons[0].ask(&["peak"])?.parse()?;
    Ok(Measured { strida: times[0], without_pool, peers, peak, numpy_peak })
}

/// strida with its pool turned off.
struct Unpooled(Box<dyn Contender>);

impl Unpooled {
    fn scope<R>(work: impl FnOnce() -> R) -> R {
        let limit = pool::limit();
        pool::set_limit(0);
        let result = work();
        pool::set_limit(limit);
        result
    }
}

impl Contender for Unpooled {
    fn time(&mut self, calls: u64) -> Result<Duration> {
        Self::scope(|| self.0.time(calls))
    }

    fn result(&mut self) -> Result<Array> {
        self.0.result()
    }
}

/// Each contender's least time per call, over rounds in which they take turns.
pub fn interleave(contenders: &mut [&mut dyn Contender]) -> Result<Vec<f64>> {
    let calls: Vec<u64> =
        contenders.iter_mut().map(|contender| calls_per_turn(*contender)).collect::<Result<_>>()?;
    let (mut best, start) = (vec![f64::INFINITY; contenders.len()], Instant::now());
    for _ in (0..ROUNDS).take_while(|&round| round < 5 || start.elapsed() < BUDGET) {
        for ((contender, &calls), best) in contenders.iter_mut().zip(&calls).zip(&mut best) {
            // The others have just had the caches, and perhaps emptied the pool.
            contender.time(1)?;
            *best = best.min(contender.time(calls)?.as_secs_f64() / calls as f64);
        }
    }
    Ok(best)
}

fn calls_per_turn(contender: &mut dyn Contender) -> Result<u64> {
    contender.time(1)?;
    let mut calls = 1;
    while contender.time(calls)? < TURN / 2 {
        calls *= 2;
    }
    Ok(calls)
}

/// Compares element by element, in plain Rust. Only NumPy is held to the same dtype and shape.
fn check(ours: &ArrayRef, theirs: &ArrayRef, tolerance: f64, strict: bool) -> Result<()> {
    let alike = if strict {
        (ours.dtype(), ours.shape()) == (theirs.dtype(), theirs.shape())
    } else {
        ours.size() == theirs.size()
    };
    ensure!(
        alike,
        "{} {:?} against {} {:?}",
        ours.dtype(),
        ours.shape(),
        theirs.dtype(),
        theirs.shape()
    );
    if ours.dtype().kind().is_text() {
        ensure!(ours == theirs, "the strings differ");
        return Ok(());
    }
    let (ours, theirs): (Array, Array) = (ours.astype("c16")?, theirs.astype("c16")?);
    let allowed = tolerance * theirs.iter::<c128>()?.map(|z| z.l1_norm()).fold(0.0, f64::max);
    for (place, (a, b)) in ours.iter::<c128>()?.zip(theirs.iter::<c128>()?).enumerate() {
        ensure!(a == b || (a - b).l1_norm() <= allowed, "element {place} is {a} against {b}");
    }
    Ok(())
}

/// The bytes per second, read and written together, of a plain copy that no cache can hold.
pub fn copy_bandwidth() -> Result<f64> {
    const LEN: usize = 256 << 20;
    let (source, mut target) = (strida::ones(LEN, "u1")?, strida::ones(LEN, "u1")?);
    let (source, target) = (source.as_slice::<u8>()?, target.as_slice_mut::<u8>()?);
    let mut copy = || {
        let start = Instant::now();
        std::hint::black_box(&mut *target).copy_from_slice(source);
        start.elapsed().as_secs_f64()
    };
    Ok(2.0 * LEN as f64 / (0..5).map(|_| copy()).fold(f64::INFINITY, f64::min))
}

#[cfg(test)]
mod tests {
    use strida::array;

    use super::check;

    #[test]
    fn results_that_differ_are_refused() {
        assert!(check(&array![1.0, 2.0], &array![1.0, 2.001], 1e-3, true).is_ok());
        assert!(check(&array![1.0, 2.0], &array![1.0, 2.01], 1e-3, true).is_err());
        assert!(check(&array![1.0, f64::NAN], &array![1.0, 2.0], 1e-3, true).is_err());
        assert!(check(&array![1.0_f32], &array![1.0], 1e-3, true).is_err());
    }
}
