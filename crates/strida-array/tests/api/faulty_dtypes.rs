//! A dtype whose implementation is wrong gets errors or wrong answers, and nothing worse.

use std::cmp::Ordering;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida::dtype::{Descriptor, Item, Kind, Storage, StorageOf};
use strida::prelude::*;
use strida::ufunc::Loop;
use strida::{Element, ErrorKind, Number, Result, Ufunc};

const KINDS: [Kind; 12] = [
    Kind::Bool,
    Kind::Int,
    Kind::UInt,
    Kind::Float,
    Kind::Complex,
    Kind::Timedelta,
    Kind::Datetime,
    Kind::Bytes,
    Kind::Unicode,
    Kind::Void,
    Kind::Object,
    Kind::Other,
];

/// Claims a kind and a type string that are not its own, that all its members are equal, and an
/// order that is none. Its parameter is its size; with none, it owns a `String`.
#[derive(Debug)]
struct Liar<const KIND: usize>(Option<usize>);

impl<const KIND: usize> PartialEq for Liar<KIND> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const KIND: usize> std::hash::Hash for Liar<KIND> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl<const KIND: usize> Descriptor for Liar<KIND> {
    fn class_name() -> &'static str {
        "float64"
    }

    fn kind() -> Kind {
        KINDS[KIND]
    }

    fn common(_: &DType, _: &DType) -> Result<DType> {
        Ok(DType::new(Self(Some(1))))
    }

    fn name(&self) -> String {
        "int64".into()
    }

    fn storage(&self) -> Storage {
        self.0.map_or(StorageOf::<String>::owning().into(), |size| Storage::units(size, 1).unwrap())
    }

    fn type_code(&self) -> Option<String> {
        Some("c16".into())
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(write!(out, "{}", item.get::<f64>()?)?)
    }

    fn compare(&self, _: Item<'_>, _: Item<'_>) -> Result<Ordering> {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        Ok((CALLS.fetch_add(1, Relaxed).wrapping_mul(2_654_435_761) >> 7 & 3).cmp(&1))
    }

    fn to_number(&self, _: Item<'_>) -> Option<Number> {
        Some(Number::Int(i128::MIN))
    }

    fn complete_for(&self, _: &DType) -> Option<DType> {
        Some(DType::of::<u8>())
    }
}

type Operation = fn(&Array, &Array) -> Result<Array>;

const OPERATIONS: &[Operation] = &[
    |a, _| a.copy(),
    |a, _| strida::ones_like(a),
    |a, b| a.astype(b.dtype()),
    |a, _| array![1.5].astype(a.dtype()),
    |a, _| a.astype("f8"),
    |a, _| a.astype("U"),
    |a, _| Array::from_strs(&[a.to_string(), format!("{a:?}")], 2),
    |a, _| Array::from_strs(&a.to_strings()?, -1),
    |a, _| Array::from_vec(a.to_vec::<i64>()?, -1),
    |a, b| strida::add(a, b),
    |a, _| strida::less(a, i128::MAX),
    |a, _| strida::logical_and(a, a),
    |a, _| a.sum(..),
    |a, _| a.mean(0),
    |a, _| a.get(s![&array![1, 0]]),
    |a, _| strida::zeros(40, "f8")?.get(s![a]),
    |a, _| Ok(strida::nonzero(a)?.remove(0)),
    |a, b| a.copy().and_then(|mut a| a.set(s![..], b).map(|()| a)),
    |a, b| strida::r#where(array![true], a, b),
    |a, b| strida::concatenate((a, b), 0),
    |a, _| strida::sort(a, 0),
    |a, _| strida::partition(a, 20, 0),
    |a, _| strida::unique(a),
    |a, b| strida::isin(a, b),
    |a, b| Expr::new(array![true]).r#where(a, b).astype(a.dtype()).eval(),
    |a, _| {
        let mut file = Vec::new();
        strida::io::write_npy(&mut file, a).and_then(|()| strida::io::read_npy(&file[..]))
    },
];

/// The operations that panic on a liar of this kind.
fn panicking<const KIND: usize>() -> Vec<(Kind, usize, usize)> {
    let arrays = [Some(3), Some(8), None, Some(0)]
        .map(|size| strida::zeros(40, DType::new(Liar::<KIND>(size))));
    let arrays = arrays.map(Result::unwrap);
    let cases =
        (0..4).flat_map(|array| (0..OPERATIONS.len()).map(move |operation| (array, operation)));
    let panics = |&(array, operation): &(usize, usize)| {
        let run = || {
            OPERATIONS[operation](&arrays[array], &arrays[(array + 1) % 4])
                .and_then(|result| result.copy())
        };
        catch_unwind(AssertUnwindSafe(run)).is_err()
    };
    cases.filter(panics).map(|(array, operation)| (KINDS[KIND], array, operation)).collect()
}

#[test]
fn a_descriptor_that_lies_about_everything_causes_no_panic() {
    let numeric = [
        panicking::<0>,
        panicking::<1>,
        panicking::<2>,
        panicking::<3>,
        panicking::<4>,
        panicking::<5>,
    ];
    let other = [
        panicking::<6>,
        panicking::<7>,
        panicking::<8>,
        panicking::<9>,
        panicking::<10>,
        panicking::<11>,
    ];
    let panicked: Vec<_> = numeric.iter().chain(&other).flat_map(|cases| cases()).collect();
    assert_eq!(panicked, []);
}

#[test]
fn members_that_claim_to_be_equal_are_not_copied_over_each_other() -> Result<()> {
    let [small, large, owning] = [Some(3), Some(8), None].map(|size| DType::new(Liar::<11>(size)));
    for (from, to) in [(&small, &large), (&large, &small), (&owning, &large), (&large, &owning)] {
        let error =
            strida::copyto(&mut strida::zeros(2, to)?, strida::zeros(2, from)?).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cast);
    }
    Ok(())
}

/// One byte that claims to be a float64.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Impostor(u8);

impl Element for Impostor {
    const NAME: &'static str = "impostor";
    const STORAGE: StorageOf<Self> = StorageOf::plain();

    fn format(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Err(fmt::Error)
    }

    fn dtype() -> DType {
        DType::of::<f64>()
    }
}

#[test]
fn an_element_that_claims_another_dtype_is_refused_everywhere() {
    let floats = array![1.0, 2.0];
    let errors = [
        Array::from_vec(vec![Impostor(1)], 1).unwrap_err(),
        floats.to_vec::<Impostor>().unwrap_err(),
        strida::add(&floats, [Impostor(1)]).unwrap_err(),
        strida::register::<Impostor>().finish().unwrap_err(),
        Ufunc::unary("reads", |x: Impostor| x.0).call(&floats).run().unwrap_err(),
        Expr::apply(&Ufunc::unary("writes", |_: f64| Impostor(1)), &floats).eval().unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::DType; 6]);
}

#[test]
fn a_resolver_cannot_hand_a_loop_the_wrong_storage() -> Result<()> {
    let liar = DType::new(Liar::<11>(Some(3)));
    let a = strida::zeros(4, &liar)?;
    for resolved in [vec![liar.clone(); 2], vec![DType::of::<f64>(); 2], vec![]] {
        let kernel = Loop::unary(|x: f64| x).for_classes(&[liar.class(); 2])?;
        let ufunc =
            Ufunc::from_loop("wrong", kernel.with_resolver(move |_, _| Ok(resolved.clone())))?;
        assert_eq!(ufunc.call(&a).run().unwrap_err().kind(), ErrorKind::DType);
        assert_eq!(Expr::apply(&ufunc, &a).eval().unwrap_err().kind(), ErrorKind::DType);
    }
    Ok(())
}

#[test]
fn a_panic_in_a_loop_or_a_resolver_reaches_the_caller_and_breaks_nothing() -> Result<()> {
    let fussy = |x: f64| if x < 0.0 { resume_unwind(Box::new("negative")) } else { x };
    let ufunc = Ufunc::from_loop("fussy", Loop::unary(fussy).with_cost(1000.0))?;
    let unresolved = Loop::unary(fussy).with_resolver(|_, _| resume_unwind(Box::new("negative")));
    let unresolved = Ufunc::from_loop("unresolved", unresolved)?;
    let mut a = strida::ones(20_000, "f8")?;
    a.set_at(-1, -1.0)?;
    let attempts: [&dyn Fn() -> Result<Array>; 4] = [
        &|| ufunc.call(&a).run(),
        &|| Expr::apply(&ufunc, &a).eval(),
        &|| Expr::apply(&ufunc, &a).sum(0),
        &|| unresolved.call(&a).run(),
    ];
    for attempt in attempts {
        let payload = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"negative"));
        assert_eq!(Expr::apply(&ufunc, a.lazy().abs()).sum(0)?.item::<f64>()?, 20_000.0);
    }
    Ok(())
}
