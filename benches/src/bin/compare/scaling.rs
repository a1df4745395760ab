//! strida against itself: on ten times the elements, and on more threads.

use std::time::Duration;

use anyhow::Result;
use strida::Array;
use strida_benches::row::{Contender, Row};
use strida_benches::rows::growing::{self, LENGTHS};

use crate::measure::interleave;
use crate::report::duration;

/// The filters of the rows that are run on more threads, unless others are given.
pub const SHARED: [&str; 10] = [
    "stream: add, n = 1e5",
    "add, n = 1e6",
    "add, n = 1e7",
    "exp, 1e7",
    "sum, 1e7",
    "a.T.copy(), 2000",
    "a[idx]",
    "sort, 1e6 normal",
    "matmul, 512",
    "fused",
];

/// A table of the time per element at both lengths, on one thread.
pub fn by_length() -> Result<String> {
    strida::set_num_threads(1)?;
    let mut table =
        "| Work | ns per element, n = 1e7 | n = 1e8 | Growth |\n|---|--:|--:|--:|\n".to_owned();
    let [short, long] = LENGTHS.map(growing::rows);
    for (short, long) in short.iter().zip(&long) {
        let times = interleave(&mut [&mut *short.strida()?, &mut *long.strida()?])?;
        let [short_time, long_time] = [0, 1].map(|k| 1e9 * times[k] / LENGTHS[k][0] as f64);
        let (name, growth) = (&short.name, long_time / short_time);
        table += &format!("| {name} | {short_time:.2} | {long_time:.2} | {growth:.2}x |\n");
    }
    Ok(table)
}

/// A table of the time of `rows` on one thread and on several.
pub fn by_threads(rows: &[Row], threads: usize) -> Result<String> {
    let mut table = format!("| Work | 1 thread | {threads} threads | Gain |\n|---|--:|--:|--:|\n");
    for row in rows {
        let (mut one, mut more) = (OnThreads(1, row.strida()?), OnThreads(threads, row.strida()?));
        let times = interleave(&mut [&mut one, &mut more])?;
        let (one, more, gain) = (duration(times[0]), duration(times[1]), times[0] / times[1]);
        table += &format!("| {} | {one} | {more} | {gain:.2}x |\n", row.name);
    }
    Ok(table)
}

struct OnThreads(usize, Box<dyn Contender>);

impl Contender for OnThreads {
    fn time(&mut self, calls: u64) -> Result<Duration> {
        strida::set_num_threads(self.0)?;
        self.1.time(calls)
    }

    fn result(&mut self) -> Result<Array> {
        self.1.result()
    }
}
