//! Elements that own resources are read where they lie.

use std::cmp::Ordering;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::ufunc::Loop;
use strida::{Element, ErrorKind, Result, Ufunc};

static CLONES: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
struct Counted(Vec<u8>);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.fetch_add(1, Relaxed);
        Self(self.0.clone())
    }
}

impl Element for Counted {
    const NAME: &'static str = "counted_bytes";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{:?}", self.0)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.cmp(&other.0))
    }
}

#[test]
fn reading_clones_nothing() -> Result<()> {
    let join =
        Loop::borrowing_binary(|a: &Counted, b: &Counted| Ok(Counted([&*a.0, &b.0].concat())));
    strida::register::<Counted>().add_loop(&ADD, join).ordered().finish()?;
    let len = Ufunc::from_loop("len", Loop::borrowing_unary(|a: &Counted| Ok(a.0.len() as u8)))?;
    let mut a = Array::from_vec([vec![3], vec![1, 2], vec![]].map(Counted).into(), [3])?;

    assert_eq!(a.less(a.flip(0)?)?, array![false, false, true]);
    assert_eq!(strida::argsort(&a, 0)?, array![2, 1, 0]);
    let doubled = &a + &a;
    a += &doubled;
    assert_eq!(len.call(&a).run()?, array![3, 6, 0]);
    assert_eq!(a.item_at(0)?.to_string(), "[3, 3, 3]");
    assert_eq!(CLONES.load(Relaxed), 0);

    // It has no encoding.
    assert_eq!(strida::io::write_npy(Vec::new(), &a).unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}
