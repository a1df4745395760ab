//! Huge sizes, and elements that own resources.

use std::fmt;
use std::sync::Arc;

use strida::prelude::*;
use strida::*;

#[test]
fn huge_results_are_refused_before_any_work() -> Result<()> {
    let (a, huge) = (array![[1.0, 2.0], [3.0, 4.0]], isize::MAX as i64);
    let long = a.slice(s![0, 0])?.broadcast_to(huge / 8)?;
    for n in [huge, huge / 2, huge >> 12] {
        let results = [
            tile(&a, [n, n]),
            tile(&a, n),
            repeat(&a, n, 0),
            repeat(&a, [n, n], 1),
            resize(&a, n),
            pad(&a, n, PadMode::Wrap),
            tri((n, n), 0, "f8"),
            indices([n, 2], "int64"),
            diag(&array![1], n).and_then(CowArray::into_owned),
            concatenate(vec![&long; 9], 0),
            bincount([n]),
            histogram(&a, n).map(|(counts, _)| counts),
            bincount_with([1], None, n),
            array_split(&a, n, 0).map(|_| a.clone()),
        ];
        for (case, result) in results.into_iter().enumerate() {
            let kind = result.expect_err("it cannot fit").kind();
            assert!(
                matches!(kind, ErrorKind::TooLarge | ErrorKind::OutOfMemory),
                "{case}: {kind:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn extreme_offsets_and_counts_do_not_wrap_or_hang() -> Result<()> {
    let a = array![[1, 2, 3], [4, 5, 6]];
    assert_eq!(roll(&a, isize::MIN, 1)?.to_vec::<i32>()?, [3, 1, 2, 6, 4, 5]);
    assert!(array_equal(tril(&a, isize::MAX)?, &a)? && array_equal(triu(&a, isize::MIN)?, &a)?);
    assert_eq!(Diff::new(&a, 1).n(isize::MAX).run()?.shape(), [2, 0]);
    assert_eq!(tile(zeros(0, "f8")?, isize::MAX)?.shape(), [0]);
    assert_eq!(insert(&a, isize::MIN, 0, 0).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(delete(&a, [u64::MAX], 0).unwrap_err().kind(), ErrorKind::Index);
    Ok(())
}

#[derive(Clone, Default)]
struct Token(Arc<()>);

impl Element for Token {
    const NAME: &'static str = "routine_token";
    const STORAGE: dtype::StorageOf<Self> = dtype::StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str("token")
    }
}

#[test]
fn resources_are_cloned_and_dropped_once() -> Result<()> {
    let token = Token::default();
    let a = Array::from_vec(vec![token.clone(); 6], [2, 3])?;
    let routines: [fn(&ArrayRef) -> Result<Array>; 11] = [
        |a| concatenate([a, a], 1),
        |a| stack([a.t(), a.t()], 1),
        |a| tile(a, [2, 2]),
        |a| repeat(a, [1, 0, 2], 1),
        |a| repeat(a, [300, 1], 0),
        |a| resize(a, 8),
        |a| roll(a, 1, [0, 1]),
        |a| pad(a, 4, PadMode::Reflect),
        |a| insert(a, [0, 2], a.slice(s![0])?, 0),
        |a| delete(a, 1, 1),
        |a| a.t().byteswap(),
    ];
    for routine in routines {
        let result = routine(&a)?;
        assert_eq!(Arc::strong_count(&token.0), 7 + result.size());
    }
    assert!(pad(&a, 1, PadMode::Maximum).is_err() && a.to_bytes().is_err());
    assert_eq!(Arc::strong_count(&token.0), 7);
    Ok(())
}
