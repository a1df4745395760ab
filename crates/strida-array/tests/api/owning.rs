//! Elements that own resources are each dropped exactly once, whatever goes wrong.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Once;

use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::{Element, Error, ErrorKind, Number, Result};

thread_local! {
    // These are per thread, so an element that strayed to a worker would upset the count too.
    static ALIVE: RefCell<HashSet<u64>> = RefCell::default();
    static MADE: Cell<u64> = const { Cell::new(0) };
    static MISUSED: Cell<bool> = const { Cell::new(false) };
    /// The calls of the element's code that succeed before one fails.
    static FUSE: Cell<usize> = const { Cell::new(usize::MAX) };
    static PANICS: Cell<bool> = const { Cell::new(false) };
}

struct Tracked {
    id: u64,
    value: i64,
}

/// Counts a call that can return an error.
fn fallible() -> Result<()> {
    match (FUSE.replace(FUSE.get().wrapping_sub(1)), PANICS.get()) {
        (0, true) => resume_unwind(Box::new("blown")),
        (0, false) => Err(Error::new(ErrorKind::Other, "blown")),
        _ => Ok(()),
    }
}

/// Counts a call that can only panic.
fn infallible() {
    if PANICS.get() {
        fallible().unwrap();
    }
}

impl Tracked {
    fn new(value: i64) -> Self {
        infallible();
        let id = MADE.replace(MADE.get() + 1);
        ALIVE.with_borrow_mut(|alive| alive.insert(id));
        Self { id, value }
    }

    fn value(&self) -> i64 {
        MISUSED.set(MISUSED.get() || !ALIVE.with_borrow(|alive| alive.contains(&self.id)));
        self.value
    }
}

impl Default for Tracked {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        Self::new(self.value())
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        MISUSED.set(MISUSED.get() | !ALIVE.with_borrow_mut(|alive| alive.remove(&self.id)));
    }
}

impl Element for Tracked {
    const NAME: &'static str = "tracked";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", self.value())
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        fallible().ok().map(|()| self.value().cmp(&other.value()))
    }

    fn from_number(number: Number) -> Result<Self> {
        Ok(Self::new(number.to_f64().unwrap() as i64))
    }
}

fn register() {
    static ONCE: Once = Once::new();
    let with = |f: fn(i64, i64) -> i64| {
        move |(a, b): (Tracked, Tracked)| fallible().map(|()| Tracked::new(f(a.value(), b.value())))
    };
    ONCE.call_once(|| {
        strida::register::<Tracked>()
            .adopt_numbers()
            .try_cast_from(Casting::Safe, |n: i64| fallible().map(|()| Tracked::new(n)))
            .try_cast_to(Casting::SameKind, |t| fallible().map(|()| t.value()))
            .add_loop(&ADD, strida::ufunc::Loop::try_map(with(|a, b| a + b)).reorderable())
            .add_loop(&SUBTRACT, strida::ufunc::Loop::try_map(with(|a, b| a - b)))
            .ordered()
            .finish()
            .unwrap();
    });
}

/// Takes a matrix of either dtype, and the same one as int64.
type Operation = fn(&mut Array, &Array) -> Result<Array>;

/// Checks that `operation` gives what it does on int64, and that nothing leaks or is dropped twice
/// if the element's code fails or panics at any point of it.
fn check(operations: &[Operation]) {
    register();
    let plain = Array::from_fn([3, 18], |at| ((at[0] * 18 + at[1]) * 7 % 11) as i64).unwrap();
    for (index, operation) in operations.iter().enumerate() {
        let attempt = |fuse, panics| {
            let mut a = plain.astype("tracked").unwrap();
            FUSE.set(fuse);
            PANICS.set(panics);
            let outcome = catch_unwind(AssertUnwindSafe(|| operation(&mut a, &plain)));
            let calls = fuse.wrapping_sub(FUSE.replace(usize::MAX));
            assert_eq!(a.to_vec::<Tracked>().unwrap().len(), 54);
            drop(a);
            let outcome = outcome.map(|result| result?.astype("int64")?.to_vec::<i64>());
            assert!(!MISUSED.get(), "operation {index} used a dead element, at call {fuse}");
            assert_eq!(
                ALIVE.with_borrow(HashSet::len),
                0,
                "operation {index} leaked, at call {fuse}"
            );
            (outcome, calls)
        };
        let expected = operation(&mut plain.clone(), &plain).unwrap().to_vec::<i64>().unwrap();
        for panics in [false, true] {
            let (outcome, calls) = attempt(usize::MAX, panics);
            assert_eq!(outcome.unwrap().unwrap(), expected, "operation {index}");
            for fuse in (0..calls).step_by(calls / 12 + 1).chain(calls.checked_sub(1)) {
                let failed = attempt(fuse, panics).0.map_or(panics, |result| result.is_err());
                assert!(failed, "operation {index} hid the failure of call {fuse}");
            }
        }
    }
}

#[test]
fn through_creation_copies_and_casts() {
    check(&[
        |a, _| strida::ones_like(a),
        |a, _| a.t().copy(),
        |a, _| a.t().reshape(-1)?.into_owned(),
        |a, _| a.astype("int64"),
        |a, n| strida::copyto(a, n.slice(s![0])?).and_then(|()| a.copy()),
        |a, n| strida::concatenate((&*a, n, &*a), 1),
        |a, _| strida::tile(&*a, [2, 1]),
    ]);
}

#[test]
fn through_loops_buffered_masked_and_in_place() {
    check(&[
        |a, _| strida::add(&*a, 1),
        |a, n| strida::subtract(a.t(), n.t()),
        |a, _| strida::add(a.copy()?, &*a),
        |a, n| ADD.update(a, n).and_then(|()| a.copy()),
        |a, n| {
            let (mut out, mask) = (n.clone(), strida::greater(n, 4)?);
            ADD.call((&*a, n)).out(&mut out).mask(&mask).run().map(|()| out)
        },
        |a, n| strida::r#where(strida::less(&*a, 5)?, &*a, n),
    ]);
}

#[test]
fn through_reductions() {
    check(&[
        |a, _| a.sum(..),
        |a, _| a.sum(0),
        |a, _| a.sum(1),
        |a, _| a.slice(s![.., ..;2])?.max(..),
        |a, n| ADD.reduce(n).dtype(a.dtype()).run(),
        |a, n| ADD.reduce(a).mask(&strida::greater(n, 4)?).initial(3).run(),
        |a, _| SUBTRACT.reduce(a).axes(1).run(),
        |a, _| ADD.accumulate(a).axis(1).run(),
        |a, _| ADD.reduceat(a, [0, 5, 2]).axis(1).run(),
        |a, _| ADD.at(a, s![&array![0, 0, 2]], 1).and_then(|()| a.copy()),
    ]);
}

#[test]
fn through_indexing() {
    check(&[
        |a, _| a.get(s![&array![2, 0, 2], 1..]),
        |a, n| a.get(s![&strida::greater(n, 4)?]),
        |a, _| a.set(s![&array![1, 1], &array![3, 3]], array![8_i64, 9]).and_then(|()| a.copy()),
        |a, n| a.set(s![&strida::greater(n, 4)?], 0).and_then(|()| a.copy()),
        |a, n| a.set(s![.., ..;2], n.slice(s![.., ..9])?).and_then(|()| a.copy()),
    ]);
}

#[test]
fn through_sorting() {
    check(&[
        |a, _| strida::sort(&*a, 1),
        |a, _| a.sort(0).and_then(|()| a.copy()),
        |a, _| strida::unique(&*a),
    ]);
}

#[test]
fn through_fused_expressions() {
    check(&[
        |a, n| ((a.lazy() + n) - (a.lazy() + 1)).eval(),
        |a, n| (a.lazy() - (Expr::new(a.slice(s![0])?) + 2)).maximum(n).eval(),
        |a, n| a.lazy().less(5).r#where(a.lazy() + &*a, n).sum(1),
        |a, n| (n.lazy().astype(a.dtype()) + 1).astype("int64").sum(..),
        |a, n| (n.lazy().astype(a.dtype()) + 1).eval_into(a).and_then(|()| a.copy()),
        |a, _| Ok(Expr::eval_many(&[a.lazy() + 1, a.lazy() + 1 + 2])?.remove(1)),
    ]);
}

#[test]
fn a_large_expression_keeps_its_hidden_objects_on_the_callers_thread() -> Result<()> {
    register();
    let (n, before) = (strida::ones(50_000, "int64")?, MADE.get());
    let through_objects = n.lazy().astype("tracked").astype("int64").sin().exp();
    through_objects.eval()?;
    through_objects.sum(..)?;
    assert!(MADE.get() - before >= 4 * 50_000);
    assert!(!MISUSED.get() && ALIVE.with_borrow(HashSet::is_empty));
    Ok(())
}

/// `a` in the fields of records: alone, in a sub-array, and in a nested record.
fn in_records(a: &Array) -> Result<Array> {
    let (own, byte) = (a.dtype().clone(), DType::of::<u8>());
    let inner = DType::record([("tag", byte.clone()), ("z", own.clone())])?;
    let fields =
        [("tag", byte), ("x", own.clone()), ("y", own.with_shape(&[2])?), ("inner", inner)];
    let mut records = strida::zeros(a.shape(), DType::record(fields)?)?;
    records.field_mut("x")?.assign(a)?;
    records.field_mut("y")?.assign(a.expand_dims(-1)?)?;
    records.field_mut("inner")?.field_mut("z")?.assign(a)?;
    Ok(records)
}

fn total(records: &ArrayRef) -> Result<Array> {
    let last = strida::add(records.field("y")?.sum(-1)?, records.field("inner")?.field("z")?)?;
    strida::add(records.field("x")?, last)
}

#[test]
fn through_the_fields_of_records() {
    check(&[
        |a, _| total(&in_records(a)?.t().copy()?),
        |a, n| total(&in_records(a)?.astype(in_records(n)?.dtype())?),
        |a, n| total(&in_records(n)?.astype(in_records(a)?.dtype())?),
        |a, n| total(&in_records(a)?.get(s![&strida::greater(n, 4)?])?),
        |a, _| {
            let mut records = in_records(a)?;
            let first = records.slice(s![0])?.copy()?;
            records.set(s![&array![2, 1, 2]], &first)?;
            total(&records)
        },
        |a, _| {
            let mut records = in_records(a)?;
            records.fields_mut(&["inner", "tag"])?.assign(9)?;
            records.fields_mut(&["tag"])?.set(s![&array![0, 1]], 7)?;
            total(&records)
        },
        |a, _| total(&strida::sort(in_records(a)?, -1)?),
        |a, _| {
            let records = in_records(a)?;
            strida::equal(&records, records.slice(s![0])?)?.astype("int64")
        },
    ]);
}

#[test]
fn records_keep_their_resources_aligned_apart_and_private() -> Result<()> {
    use strida::dtype::RecordBuilder;
    use strida::raw::Transform;

    let (own, byte) = (DType::of::<Tracked>(), DType::of::<u8>());
    let tagged = || RecordBuilder::new().field("tag", byte.clone());
    let packed = tagged().field("x", own.clone()).field("end", byte.clone()).build()?;
    assert_eq!((packed.field("x")?.offset(), packed.itemsize()), (8, 32));
    for refused in [
        tagged().field_at("x", own.clone(), 1),
        tagged().field_at("x", own.clone(), 0),
        tagged().field("x", own.clone()).field_at("y", own.clone(), 16),
        tagged().field("x", own.clone()).field_at("y", byte.clone(), 23),
        tagged().field("x", own.clone()).itemsize(25),
    ] {
        assert!(refused.build().is_err());
    }

    let records = Array::builder(2).dtype(&packed).empty()?;
    let tags = records.fields(&["tag"])?;
    for private in [records.view(), tags] {
        assert!(private.to_bytes().is_err() && private.view_as("V32").is_err());
    }
    let part = |dtype, at| records.operand().view().transform(&Transform::Part(dtype, at)).is_ok();
    let seen = |dtype| (0..32).filter(|&at| part(dtype, at)).collect::<Vec<_>>();
    assert_eq!((seen(&byte), seen(&own)), (vec![0, 24], vec![8]));
    assert!(records.view_as(packed.rename_fields(["a", "b", "c"])?).is_ok());
    assert!(strida::zeros(2, "V32")?.view_as(&packed).is_err());
    Ok(())
}
