//! A dtype that owns resources: arrays clone and drop its elements, and never copy their bytes.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::ufunc::Loop;
use strida::{Element, Error, Result};

/// Text that is shared, not copied.
#[derive(Clone, Default)]
struct Text(Arc<str>);

impl Element for Text {
    const NAME: &'static str = "text";
    const STORAGE: StorageOf<Self> = StorageOf::owning().on_any_thread();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str(&self.0)
    }

    fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.into()))
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.cmp(&other.0))
    }

    fn order_key(&self) -> Option<&[u8]> {
        Some(self.0.as_bytes())
    }

    fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(self.0.as_bytes());
        Ok(())
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        Self::parse(str::from_utf8(bytes).map_err(Error::other)?)
    }
}

fn main() -> Result<()> {
    strida::register::<Text>()
        .cast_to(Casting::Unsafe, |text| text.0.len() as i64)
        .add_loop(
            &ADD,
            Loop::borrowing_binary(|a: &Text, b: &Text| Text::parse(&[&*a.0, &b.0].concat())),
        )
        .binary(&MULTIPLY, |a: Text, times: u8| Text(a.0.repeat(times.into()).into()))
        .ordered()
        .finish()?;

    let shared: Arc<str> = "na".into();
    let holders = || Arc::strong_count(&shared) - 1;

    let mut a = strida::full(4, Scalar::new(Text(shared.clone())))?;
    assert_eq!(holders(), 4);
    a.set(s![0], Scalar::parse("ba", a.dtype().clone())?)?;
    assert_eq!(holders(), 3);
    let picked = a.get(s![&array![1, 0, 1]])?;
    assert_eq!((picked.to_string(), holders()), ("[na ba na]".into(), 5));

    // A loop that is not declared reorderable folds from the left.
    assert_eq!(a.sum(0)?.to_string(), "bananana");
    assert_eq!(ADD.accumulate(&picked).run()?.to_string(), "[na naba nabana]");
    assert_eq!((&picked * array![1_u8, 2, 3]).astype("int64")?.to_vec::<i64>()?, [2, 4, 6]);
    assert_eq!((picked.lazy() + &picked).min(0)?.to_string(), "baba");
    assert_eq!(strida::unique(&a)?.to_string(), "[ba na]");

    // Its bytes are never exposed. A file has its encoding instead.
    assert!(a.to_bytes().is_err());
    let mut file = Vec::new();
    strida::io::write_npy(&mut file, &a)?;
    assert_eq!(strida::io::read_npy(&file[..])?.to_string(), "[ba na na na]");

    println!("{a}\n{}", strida::check_dtype(&a)?);
    drop((a, picked));
    assert_eq!(holders(), 0);
    Ok(())
}
