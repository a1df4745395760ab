//! Turns a seed of any quality into well-mixed states, for one generator or a tree of them.
//!
//! This is O'Neill's `seed_seq_fe`. The entropy, followed by the path from the root of the tree, is
//! hashed into a small pool in which every bit depends on every other. States are hashes of the pool.

use strida_array::Result;
use strida_dtype::ensure;
use strida_memory::{try_collect, try_vec};

const LEAST_POOL: usize = 4;

/// A seed, from which any number of independent seeds can be [spawned](Self::spawn).
///
/// A `u64` converts into one, and so does an array or a slice of `u32`.
///
/// ```
/// use strida::random::{SeedSequence, default_rng};
///
/// let mut workers: Vec<_> = SeedSequence::new(12345).spawn(4)?.into_iter().map(default_rng).collect();
/// assert_ne!(workers[0].random(3)?, workers[1].random(3)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeedSequence {
    entropy: Vec<u32>,
    spawn_key: Vec<u32>,
    pool: Vec<u32>,
    n_children_spawned: u32,
}

/// A hash whose multiplier changes with each use.
fn hasher(mut multiplier: u32, factor: u32) -> impl FnMut(u32) -> u32 {
    move |word| {
        let word = word ^ multiplier;
        multiplier = multiplier.wrapping_mul(factor);
        fold(word.wrapping_mul(multiplier))
    }
}

fn fold(word: u32) -> u32 {
    word ^ (word >> 16)
}

fn stir(slot: &mut u32, hash: u32) {
    *slot = fold(slot.wrapping_mul(0xca01_f9dd).wrapping_sub(hash.wrapping_mul(0x4973_f715)));
}

impl SeedSequence {
    /// The sequence that NumPy makes of this integer.
    pub fn new(entropy: u128) -> Self {
        let words = (u128::BITS - entropy.leading_zeros()).div_ceil(32).max(1);
        Self::root((0..words).map(|place| (entropy >> (32 * place)) as u32).collect())
    }

    /// An unpredictable sequence. Log its [`entropy`](Self::entropy) to repeat the run.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn from_os() -> Result<Self> {
        let word = |_| {
            getrandom::u32()
                .map_err(|error| strida_dtype::err!(Io, "the system gave no entropy: {error}"))
        };
        Ok(Self::root((0..LEAST_POOL).map(word).collect::<Result<_>>()?))
    }

    /// A sequence from all that describes one. NumPy's default pool has 4 words, which is the least.
    pub fn from_parts(
        entropy: Vec<u32>,
        spawn_key: Vec<u32>,
        pool_size: usize,
        n_children_spawned: u32,
    ) -> Result<Self> {
        ensure!(
            pool_size >= LEAST_POOL,
            Value,
            "the pool must have at least {LEAST_POOL} words, not {pool_size}"
        );
        let mut pool = try_vec(pool_size)?;
        pool.resize(pool_size, 0);
        Ok(Self { entropy, spawn_key, pool, n_children_spawned }.mixed())
    }

    fn root(entropy: Vec<u32>) -> Self {
        let pool = vec![0; LEAST_POOL];
        Self { entropy, spawn_key: Vec::new(), pool, n_children_spawned: 0 }.mixed()
    }

    fn mixed(mut self) -> Self {
        let (pool, mut hash) = (&mut self.pool, hasher(0x43b0_d7e5, 0x931e_8875));
        let mut entropy = self.entropy.iter().copied();
        pool.fill_with(|| hash(entropy.next().unwrap_or(0)));
        for from in 0..pool.len() {
            for to in (0..pool.len()).filter(|&to| to != from) {
                let hashed = hash(pool[from]);
                stir(&mut pool[to], hashed);
            }
        }
        for word in entropy.chain(self.spawn_key.iter().copied()) {
            pool.iter_mut().for_each(|slot| stir(slot, hash(word)));
        }
        self
    }

    /// The endless run of words that states are made of: NumPy's `generate_state`.
    pub fn words(&self) -> impl Iterator<Item = u32> + '_ {
        self.pool.iter().copied().cycle().map(hasher(0x8b51_f9dd, 0x58f3_8ded))
    }

    /// Sequences that are independent of this one, of each other, and of those spawned before.
    pub fn spawn(&mut self, n_children: usize) -> Result<Vec<Self>> {
        let first = self.n_children_spawned;
        let end = u32::try_from(n_children).ok().and_then(|count| first.checked_add(count));
        ensure!(end.is_some(), Value, "a seed has under 2^32 children, not {first} + {n_children}");
        let numbers = first..end.unwrap_or(first);
        let children = try_collect(numbers.clone().map(|number| {
            let key = [&self.spawn_key[..], &[number]].concat();
            Self::from_parts(self.entropy.clone(), key, self.pool.len(), 0)
        }))?;
        self.n_children_spawned = numbers.end;
        Ok(children)
    }

    /// The seed at the root of the tree, lowest word first.
    pub fn entropy(&self) -> &[u32] {
        &self.entropy
    }

    /// The way from the root to this sequence: which child it is, in each generation.
    pub fn spawn_key(&self) -> &[u32] {
        &self.spawn_key
    }

    /// The mixed entropy.
    pub fn pool(&self) -> &[u32] {
        &self.pool
    }

    /// How many sequences have been spawned from this one.
    pub fn n_children_spawned(&self) -> u32 {
        self.n_children_spawned
    }
}

impl From<u64> for SeedSequence {
    fn from(entropy: u64) -> Self {
        Self::new(entropy.into())
    }
}

impl From<&[u32]> for SeedSequence {
    fn from(entropy: &[u32]) -> Self {
        Self::root(entropy.to_vec())
    }
}

impl<const N: usize> From<[u32; N]> for SeedSequence {
    fn from(entropy: [u32; N]) -> Self {
        Self::root(entropy.to_vec())
    }
}
