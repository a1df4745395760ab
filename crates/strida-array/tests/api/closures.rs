//! A closure's loop gives the same on each of its ways: in groups, singly, and streamed.

use strida::backend::{self, Block, Context, Loop, Strided};
use strida::prelude::*;
use strida::{Result, Ufunc};

#[test]
fn groups_and_their_rest_agree_with_the_built_in_loop() -> Result<()> {
    let minus = Ufunc::binary("minus", i32::wrapping_sub);
    let below = Ufunc::binary("below", |a: i32, b: i32| a < b);
    for len in [0, 15, 16, 17, 31, 32, 33, 100] {
        let a = strida::arange(0, 3 * len, 1)?.astype("int32")?.into_reshape([3, len])?;
        let (b, column) = (&a * &a % 97, array![[5], [50], [500]]);
        for other in [b.view(), b.flip(1)?, column.view(), column.slice(s![1, 0])?] {
            assert_eq!(minus.call((&a, &other)).run()?, &a - &other);
            assert_eq!(minus.call((&other, &a)).run()?, &other - &a);
            assert_eq!(below.call((&a, &other)).run()?, a.less(&other)?);
            let mut in_place = a.copy()?;
            minus.update(&mut in_place, &other)?;
            assert_eq!(in_place, &a - &other);
        }
    }
    Ok(())
}

#[test]
fn a_streamed_row_is_written_whole_from_any_start_and_nothing_beside_it() -> Result<()> {
    backend::install();
    let (kernel, dtypes) = (Loop::unary(|n: u32| !n), [DType::of::<u32>(), DType::of::<u32>()]);
    let context = Context::new(&kernel, &dtypes, &[])?.streaming(true);
    let input: Vec<u32> = (0..1000).collect();
    for (start, len) in (0..17).flat_map(|start| [16, 47, 256, 1000].map(|len| (start, len))) {
        let mut output = vec![7; 1020];
        let ends = [input.as_ptr(), output[start..].as_mut_ptr().cast_const()];
        let operands = ends.map(|first| Strided::dense(first.cast(), size_of::<u32>(), len));
        // SAFETY: both vectors have `len` elements of the loop's dtype from there on.
        unsafe { context.run(&Block::new(&operands, len, 1))? };
        let expected =
            |at: usize| if (start..start + len).contains(&at) { !input[at - start] } else { 7 };
        assert!(output.iter().enumerate().all(|(at, &n)| n == expected(at)), "{start}, {len}");
    }
    Ok(())
}
