//! Arrays of more than 2^32 elements. These take 9 GiB, so they run only on request:
//! `cargo test --release --test huge -- --ignored --test-threads 1`.

#![cfg(target_pointer_width = "64")]

use strida::Result;
use strida::prelude::*;

const LEN: usize = (1 << 32) + 1000;
const FAR: usize = (1 << 32) + 7;

/// Zeros, but for a 3 at position 7 and a 9 at the position that 32 bits would take for it.
fn marked() -> Result<Array> {
    let mut a = strida::zeros(LEN, "u1")?;
    a.set_at(7, 3_u8)?;
    a.set_at(FAR, 9_u8)?;
    Ok(a)
}

#[test]
#[ignore = "needs 9 GiB"]
fn add_and_sum_reach_every_element() -> Result<()> {
    let more = strida::add(&marked()?, 1)?;
    assert_eq!([7, FAR, LEN - 1].map(|at| more.at::<u8>(at).unwrap()), [4, 10, 1]);
    assert_eq!(more.sum(..)?.item::<u64>()?, LEN as u64 + 12);
    Ok(())
}

#[test]
#[ignore = "needs 9 GiB"]
fn indices_reach_every_element() -> Result<()> {
    let mut a = marked()?;
    assert_eq!(a.get(s![[FAR as i64, 7, -993]])?.to_vec::<u8>()?, [9, 3, 9]);
    assert_eq!(a.slice(s![7..;1_isize << 32])?.to_vec::<u8>()?, [3, 9]);
    a.set(s![[FAR as i64 + 1]], 5)?;
    let mask = strida::greater(&a, 0)?;
    assert_eq!(a.get(s![&mask])?.to_vec::<u8>()?, [3, 9, 5]);
    assert_eq!(strida::flatnonzero(&mask)?.to_vec::<i64>()?, [7, FAR as i64, FAR as i64 + 1]);
    Ok(())
}

#[test]
#[ignore = "needs 9 GiB"]
fn argmax_reaches_every_element() -> Result<()> {
    assert_eq!(marked()?.argmax(..)?.item::<i64>()?, FAR as i64);
    Ok(())
}
