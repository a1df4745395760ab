//! Typed arrays and `zip`, against the untyped arrays and naive loops.

mod access;
mod iterators;
mod operators;
mod zip;

use std::fmt;

use strida::Element;
use strida::dtype::StorageOf;
use strida::prelude::*;

/// An element that owns memory, with an operator of its own and no registered loop.
#[derive(Clone, Debug, Default, PartialEq)]
struct Word(String);

impl Element for Word {
    const NAME: &'static str = "word";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::ops::Add for Word {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(format!("{}{}", self.0, other.0))
    }
}

fn words<const LEN: usize>(texts: [&str; LEN]) -> TypedArray<Word, 1> {
    texts.map(|text| Word(text.into())).into()
}

/// The same values, counted from `start` in C order, in each of five layouts.
fn layouts(shape: [usize; 3], start: i32) -> Vec<Array> {
    let [a, b, c] = shape;
    let values = Array::from_vec((start..).take(a * b * c).collect(), shape).unwrap();
    let zeros = |shape: [usize; 3]| strida::zeros(shape, "i4").unwrap();
    let mut all = vec![
        zeros(shape),
        zeros([c, b, a]).into_t(),
        zeros([a, c, b]).into_swapaxes(1, 2).unwrap(),
        zeros([a, b + 1, 2 * c]).into_slice(s![.., 1.., ..;2]).unwrap(),
        zeros(shape).into_flip(..).unwrap(),
    ];
    all.iter_mut().for_each(|array| array.assign(&values).unwrap());
    all
}

/// The message that `work` panics with.
fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err().expect("no panic");
    payload
        .downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
}
