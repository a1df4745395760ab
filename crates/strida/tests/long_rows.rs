//! Rows that are long enough to be prefetched. This has a binary of its own, since the number of
//! threads is shared by the whole process.

use strida::prelude::*;

#[test]
fn rows_of_a_few_megabytes_are_computed_whole() -> strida::Result<()> {
    // More threads would cut them shorter.
    strida::set_num_threads(1)?;
    for dtype in ["f4", "f8", "c8", "c16"] {
        let len = 2_200_000 / dtype.parse::<DType>()?.itemsize() + 3;
        let of = |value: fn(usize) -> usize| {
            Array::from_fn(len, |at| value(at[0]) as u16)?.astype(dtype)
        };
        let (a, mut b) = (of(|i| i % 101)?, of(|i| i % 103)?);
        assert!(&a * &b == of(|i| i % 101 * (i % 103))?, "{dtype}");
        assert!(200 - &a == of(|i| 200 - i % 101)?, "{dtype}");
        b += &a;
        assert!(b == of(|i| i % 101 + i % 103)?, "{dtype}");
    }
    Ok(())
}
