//! The loops that the built-in ufuncs get for variable-width strings.

use std::cmp::Ordering;

use strida_array::dtype::{Class, Kind};
use strida_array::ufunc::Promoter;
use strida_array::ufuncs::{
    ADD, EQUAL, GREATER, GREATER_EQUAL, ISNAN, LESS, LESS_EQUAL, MAXIMUM, MINIMUM, MULTIPLY,
    NOT_EQUAL,
};
use strida_array::{DType, Result, Ufunc};

use crate::StringDType;
use crate::edit::repeated;
use crate::kernel::{Variant, kernel, nullable_kernel};
use crate::scratch::Scratch;
use crate::text::order_of;

pub(crate) fn register() -> Result<()> {
    let usual = Variant::default();
    ADD.add_loop(kernel(usual, |[a, b]: [&str; 2], [], out: &mut Scratch<str>| {
        out.push(a);
        out.push(b);
        Ok(())
    }))?;
    ISNAN.add_loop(nullable_kernel(
        usual,
        |[a]: [Option<&str>; 1], [], dtypes, out: &mut bool| {
            *out = a.is_none() && StringDType::of(&dtypes[0]).is_nan_like();
            Ok(())
        },
    ))?;
    add_equality::<true>(&EQUAL)?;
    add_equality::<false>(&NOT_EQUAL)?;
    add_comparison(&LESS, Ordering::is_lt)?;
    add_comparison(&LESS_EQUAL, Ordering::is_le)?;
    add_comparison(&GREATER, Ordering::is_gt)?;
    add_comparison(&GREATER_EQUAL, Ordering::is_ge)?;
    add_extreme(&MINIMUM, Ordering::Greater)?;
    add_extreme(&MAXIMUM, Ordering::Less)?;
    for ufunc in
        [&ADD, &EQUAL, &NOT_EQUAL, &LESS, &LESS_EQUAL, &GREATER, &GREATER_EQUAL, &MINIMUM, &MAXIMUM]
    {
        ufunc.add_promoter(Promoter::new(|given| {
            let kinds = [given[0].kind(), given[1].kind()];
            let is_mixed = kinds.contains(&Kind::String) && kinds.contains(&Kind::Unicode);
            Ok(is_mixed.then(|| vec![StringDType::class(); 2]))
        }));
    }
    add_repetition()
}

fn add_equality<const EQUALS: bool>(ufunc: &Ufunc) -> Result<()> {
    ufunc.add_loop(nullable_kernel(
        Variant::default(),
        |[a, b]: [Option<&str>; 2], [], dtypes, out: &mut bool| {
            let is_nan =
                |text: Option<&str>, dtype| text.is_none() && StringDType::of(dtype).is_nan_like();
            *out = (a == b) == EQUALS && !is_nan(a, &dtypes[0]) && !is_nan(b, &dtypes[1]);
            Ok(())
        },
    ))
}

fn add_comparison(
    ufunc: &Ufunc,
    holds: impl Fn(Ordering) -> bool + Send + Sync + 'static,
) -> Result<()> {
    ufunc.add_loop(kernel(Variant::default(), move |[a, b]: [&str; 2], [], out: &mut bool| {
        *out = holds(order_of(a, b));
        Ok(())
    }))
}

/// The second operand is chosen if the first has the order `worse` against it.
fn add_extreme(ufunc: &Ufunc, worse: Ordering) -> Result<()> {
    let choose =
        move |texts: [Option<&str>; 2], []: [i64; 0], dtypes: &[DType], out: &mut Scratch<str>| {
            match texts[usize::from(StringDType::order(texts, [&dtypes[0], &dtypes[1]])? == worse)]
            {
                Some(text) => out.push(text),
                None => out.set_missing(),
            }
            Ok(())
        };
    ufunc.add_loop(nullable_kernel(Variant::default(), choose))
}

/// Strings of any form times integers, in either order.
fn add_repetition() -> Result<()> {
    for (integers_first, unsigned) in [(false, false), (false, true), (true, false), (true, true)] {
        let variant = Variant { integers_first, unsigned, measuring: false };
        MULTIPLY.add_loop(kernel(variant, repeated::<str>))?;
        MULTIPLY.add_loop(kernel(variant, repeated::<[u32]>))?;
        MULTIPLY.add_loop(kernel(variant, repeated::<[u8]>))?;
    }
    MULTIPLY.add_promoter(Promoter::new(|given| {
        let widened = |class: &Class| {
            if class.kind().is_text() { *class } else { DType::of::<i64>().class() }
        };
        let has = |test: fn(Kind) -> bool| given.iter().any(|class| test(class.kind()));
        Ok((has(Kind::is_text) && has(Kind::is_integer))
            .then(|| given.iter().map(widened).collect()))
    }));
    Ok(())
}
