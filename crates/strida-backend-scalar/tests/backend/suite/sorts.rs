//! Sorts against the one in `std`, and splits against their definition and the scalar backend.

use std::fmt::Debug;

use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use strida_kernel::{Backend, Key, Op, Sort, find_in};

use super::arena::{Arena, Grid, Place};
use super::elements::Random;

const PATTERNS: usize = 13;

fn pattern(which: usize, len: usize) -> Vec<i64> {
    let (mut random, n) = (Random((len + which) as u64), len as i64);
    let key = |at: i64| match (which % PATTERNS, random.bits() as i64) {
        (0, bits) => bits,
        (1, bits) => bits % 3,
        (2, bits) => [i64::MIN, i64::MAX, i32::MIN.into(), i32::MAX.into()][bits as usize % 4],
        (3, _) => at,
        (4, _) => -at,
        (5, _) => at.min(n - at),
        (6, _) => at % 16,
        (7, _) => (at + 1) % n,
        (8, bits) if bits % 50 != 0 => 7,
        // Spread evenly enough for buckets: densely, beside a crowd, and with one far outlier.
        (9, _) => at * 7919 % n - 1000,
        (10, bits) => {
            if bits % 20 == 0 {
                bits >> 50
            } else {
                bits >> 2
            }
        }
        (11, bits) => {
            if at == 3 {
                i64::MIN
            } else {
                bits >> 20
            }
        }
        // Each value is about as common as all greater ones, which makes for lopsided splits.
        (_, bits) => bits.trailing_zeros().into(),
    };
    (0..n).map(key).collect()
}

struct Bench<K> {
    arena: Arena,
    kernel: Sort<K>,
    narrow: fn(i64) -> K,
}

fn kernel<K: Pod>(backend: Backend) -> Sort<K> {
    **find_in::<Sort<K>>(backend, Op::ONLY, Key::Size(size_of::<K>())).unwrap()
}

impl<K: Pod + Ord + Debug> Bench<K> {
    fn keys(&self, which: usize, len: usize) -> Vec<K> {
        pattern(which, len).into_iter().map(self.narrow).collect()
    }

    /// Runs `work` on a copy of `keys` that lies against one guard page or the other.
    fn guarded(&mut self, keys: &[K], turn: usize, work: impl FnOnce(&mut [K])) -> Vec<K> {
        let grid = Grid::row(size_of::<K>(), keys.len(), [Place::Last, Place::After(0)][turn % 2]);
        self.arena.put(grid, cast_slice(keys));
        // SAFETY: the grid is an aligned row of that many keys, in the arena.
        work(unsafe {
            std::slice::from_raw_parts_mut(self.arena.operand(grid).ptr.cast(), keys.len())
        });
        self.arena.take(grid).chunks(size_of::<K>()).map(pod_read_unaligned).collect()
    }

    fn sorts(&mut self, which: usize, rows: usize, len: usize) {
        let (mut keys, sort) = (self.keys(which, rows * len), self.kernel.rows);
        let ours = self.guarded(&keys, which + len, |keys| sort(keys, len.max(1)));
        keys.chunks_mut(len.max(1)).for_each(<[K]>::sort_unstable);
        assert!(ours == keys, "pattern {which}, {rows} rows of {len}: {ours:?}");
    }

    fn splits(&mut self, which: usize, len: usize) {
        let (mut keys, split, mut count) = (self.keys(which, len), self.kernel.split, 0);
        let pivot = keys.get(len / 3).copied().unwrap_or(K::zeroed());
        let mut ours = self.guarded(&keys, which + len, |keys| count = split(keys, pivot));
        assert!(ours.iter().enumerate().all(|(at, key)| (*key < pivot) == (at < count)));

        let mut portable = keys.clone();
        assert_eq!(
            (kernel::<K>(strida_backend_scalar::BACKEND).split)(&mut portable, pivot),
            count
        );
        assert_eq!(ours, portable, "pattern {which}");
        ours.sort_unstable();
        keys.sort_unstable();
        assert_eq!(ours, keys, "pattern {which}");
    }

    fn check(backend: Backend, narrow: fn(i64) -> K) {
        let mut bench = Self { arena: Arena::new(), kernel: kernel(backend), narrow };
        for len in 0..=300 {
            for which in [0, 1 + len % (PATTERNS - 1)] {
                bench.sorts(which, if len <= 20 { 19 } else { 1 }, len);
                bench.splits(which, len);
            }
        }
        for which in 0..PATTERNS {
            for (rows, len) in [(11, 23), (7, 32), (5, 50), (3, 512), (2, 2501), (1, 40_009)] {
                bench.sorts(which, rows, len);
            }
        }
    }
}

#[test]
fn keys_of_32_bits_are_sorted_and_split() {
    crate::backend().into_iter().for_each(|backend| Bench::check(backend, |key| key as i32));
}

#[test]
fn keys_of_64_bits_are_sorted_and_split() {
    crate::backend().into_iter().for_each(|backend| Bench::check(backend, |key| key));
}
