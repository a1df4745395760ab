//! A backend from outside strida. It replaces one loop: `gcd` of bytes becomes a table look-up.
//!
//!     cargo run --release --example backend

use std::time::Instant;

use strida::backend::{Backend, Loop, Op, register_loop};
use strida::ufuncs::GCD;
use strida::{Array, Result};

/// The built-in vector backends have priority 100, so this one wins wherever it has a loop.
const TABLES: Backend = Backend::new("tables", 200);

fn euclid(a: u8, b: u8) -> u8 {
    if b == 0 { a } else { euclid(b, a % b) }
}

fn install() -> Result<()> {
    let row = |a: u8| std::array::from_fn(|b| euclid(a, b as u8));
    let table: Vec<[u8; 256]> = (0..=u8::MAX).map(row).collect();
    let kernel = Loop::binary(move |a: u8, b: u8| table[usize::from(a)][usize::from(b)]);
    // A loop brings its own properties: this one lets reductions regroup, as the built-in one does.
    register_loop(TABLES, Op::GCD, kernel.reorderable())
}

/// The divisors of every pair of bytes, by whichever loop is the best now.
fn all_pairs() -> Result<Vec<u8>> {
    let bytes = || (0..=u8::MAX).collect::<Vec<_>>();
    let (column, row) = (Array::from_vec(bytes(), [256, 1])?, Array::from_vec(bytes(), [256])?);
    println!("{}", GCD.call((&column, &row)).explain()?);
    let start = Instant::now();
    let divisors = strida::gcd(&column, &row)?;
    println!("took {:?}\n", start.elapsed());
    divisors.to_vec()
}

fn main() -> Result<()> {
    let built_in = all_pairs()?;
    install()?;
    assert_eq!(all_pairs()?, built_in);
    Ok(())
}
