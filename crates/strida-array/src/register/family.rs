//! Families of dtypes, whose loops see plain values while a rule sees the parameters.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::str::FromStr;

use strida_dtype::{Class, Descriptor, ensure, err};

use super::{Pending, Registration};
use crate::ufunc::{Loop, Promoter};
use crate::{Casting, DType, Element, Result, Ufunc};

/// Marks the [`Registration`] of the dtypes that `D` describes.
#[derive(Debug)]
pub struct Family<D>(PhantomData<D>);

/// Starts the registration of a family of dtypes with parameters, each of them stored as a `V`.
///
/// A loop is given in two parts: a function of values, which runs per element, and a rule on the
/// parameters, which runs once per call and may refuse it.
///
/// ```
/// use std::fmt;
/// use strida::dtype::{Descriptor, Item, Storage, StorageOf};
/// use strida::prelude::*;
///
/// /// A power of the metre.
/// #[derive(Debug, PartialEq, Hash)]
/// struct Metre(i32);
///
/// impl Descriptor for Metre {
///     fn class_name() -> &'static str { "metre" }
///     fn name(&self) -> String { format!("m^{}", self.0) }
///     fn storage(&self) -> Storage { StorageOf::<f64>::plain().into() }
///     fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> strida::Result<()> {
///         Ok(write!(out, "{}", item.get::<f64>()?)?)
///     }
/// }
///
/// strida::register_family::<Metre, f64>()
///     .cast_from(Casting::Unsafe, |x: f64| x)
///     .plain_numbers_as(Metre(0))
///     .reorderable(&ADD, |a, b| a + b)
///     .binary(&MULTIPLY, |a, b| a * b, |a, b| Ok(Metre(a.0 + b.0)))
///     .finish()?;
///
/// let side = array![1.0, 2.0].astype(DType::new(Metre(1)))?;
/// let area = &side * &side * 6;
/// assert_eq!((area.dtype().name(), area.sum(0)?.item::<f64>()?), ("m^2".into(), 30.0));
/// assert!(strida::add(&area, &side).is_err());
/// # Ok::<(), strida::Error>(())
/// ```
pub fn register_family<D: Descriptor, V: Element>() -> Registration<V, Family<D>> {
    Registration { pending: Pending::new(Class::of::<D>(), V::dtype()), form: PhantomData }
}

impl<V: Element, D: Descriptor> Registration<V, Family<D>> {
    /// Lets a [`DType`] be parsed from any text that parses as a `D`. If that parser reads what
    /// [`Descriptor::name`] writes, arrays of the family survive `save` and `load`.
    pub fn parse_names(mut self) -> Self
    where
        D: FromStr,
    {
        self.pending.parser =
            Some(|text| text.parse::<D>().ok().map(|member| Ok(DType::new(member))));
        self
    }

    /// Lets bare numbers, and arrays that cast safely to `V`, stand beside the family in each of
    /// its loops. They count as `member`: for units, the one with no dimension. `mean` needs this.
    pub fn plain_numbers_as(mut self, member: D) -> Self {
        self.pending.plain = Some(DType::new(member));
        self
    }

    /// Adds the casts between members. `safety` gives the level that allows one, or `None` if none
    /// does. Both functions take the source's parameters before the target's.
    pub fn cast_within(
        mut self,
        safety: impl Fn(&D, &D) -> Option<Casting> + Send + Sync + 'static,
        convert: impl Fn(V, &D, &D) -> V + Send + Sync + 'static,
    ) -> Self {
        let class = [self.pending.class];
        let kernel = Loop::over_items(&class, &class, move |from, to| {
            let (source, target) = (member(from[0].dtype())?, member(to[0].dtype())?);
            to[0].set(convert(from[0].get()?, source, target))
        });
        let safety = move |from: &DType, to: &DType| safety(from.descriptor()?, to.descriptor()?);
        self.pending.casts.push((kernel, Box::new(safety)));
        self
    }

    /// Adds a loop to a ufunc with one input. `rule` gives the result's parameters.
    pub fn unary(
        mut self,
        ufunc: &Ufunc,
        f: impl Fn(V) -> V + Send + Sync + 'static,
        rule: impl Fn(&D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let f = Arc::new(f);
        let make = move || Loop::unary(shared(&f, |f, a| f(a)));
        let rule = move |given: &[DType]| rule(member(&given[0])?).map(DType::new);
        self.pending.value_loops.push(ValueLoop::new(ufunc, make, Rule::Derived(Arc::new(rule))));
        self
    }

    /// Adds a loop to a ufunc with two inputs. `rule` gives the result's parameters.
    pub fn binary(
        mut self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> V + Send + Sync + 'static,
        rule: impl Fn(&D, &D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let rule =
            move |given: &[DType]| rule(member(&given[0])?, member(&given[1])?).map(DType::new);
        self.pending.value_loops.push(ValueLoop::new(
            ufunc,
            binary(f),
            Rule::Derived(Arc::new(rule)),
        ));
        self
    }

    /// Adds a loop whose inputs and output all have the [common](Descriptor::common) dtype of the
    /// inputs, as in subtraction. By default, different members have none, and the call fails.
    pub fn alike(mut self, ufunc: &Ufunc, f: impl Fn(V, V) -> V + Send + Sync + 'static) -> Self {
        self.pending.value_loops.push(ValueLoop::alike(ufunc, binary(f)));
        self
    }

    /// As [`alike`](Self::alike), for a function whose operands may be regrouped and swapped.
    /// Reductions then use a pairwise tree, and threads.
    pub fn reorderable(
        mut self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> V + Send + Sync + 'static,
    ) -> Self {
        let make = binary(f);
        self.pending.value_loops.push(ValueLoop::alike(ufunc, move || make().reorderable()));
        self
    }
}

fn member<D: Descriptor>(dtype: &DType) -> Result<&D> {
    dtype
        .descriptor()
        .ok_or_else(|| err!(DType, "{dtype} is no {} dtype; cast it to one", D::class_name()))
}

/// A closure that owns a clone of `f`, and passes it to `call` with the arguments.
fn shared<F, A, R, C: Fn(&F, A) -> R>(f: &Arc<F>, call: C) -> impl Fn(A) -> R + use<F, A, R, C> {
    let f = Arc::clone(f);
    move |arguments| call(&f, arguments)
}

fn binary<V: Element>(f: impl Fn(V, V) -> V + Send + Sync + 'static) -> impl Fn() -> Loop {
    let f = Arc::new(f);
    move || Loop::try_map(shared(&f, |f, (a, b)| Ok(f(a, b))))
}

/// A loop over the stored type, and the rule that makes it one over a class.
pub(super) struct ValueLoop {
    ufunc: Ufunc,
    make: Box<dyn Fn() -> Loop>,
    rule: Rule,
}

type DeriveOutput = dyn Fn(&[DType]) -> Result<DType> + Send + Sync;

#[derive(Clone)]
enum Rule {
    /// The inputs and the output have the inputs' common dtype.
    Common,
    /// The inputs have their common dtype, and the output is a bool.
    Comparison,
    /// The inputs stay as they are, and this gives the output's dtype.
    Derived(Arc<DeriveOutput>),
}

impl ValueLoop {
    fn new(ufunc: &Ufunc, make: impl Fn() -> Loop + 'static, rule: Rule) -> Self {
        Self { ufunc: ufunc.clone(), make: Box::new(make), rule }
    }

    pub(super) fn alike(ufunc: &Ufunc, make: impl Fn() -> Loop + 'static) -> Self {
        Self::new(ufunc, make, Rule::Common)
    }

    pub(super) fn comparison(ufunc: &Ufunc, make: impl Fn() -> Loop + 'static) -> Self {
        Self::new(ufunc, make, Rule::Comparison)
    }

    /// Adds the loop over the class and, if plain numbers are allowed, one for each combination of
    /// inputs that are plain.
    pub(super) fn lift(self, pending: &mut Pending) -> Result<()> {
        let (class, stored) = (pending.class, pending.stored.class());
        if class == stored {
            pending.loops.push((self.ufunc, (self.make)()));
            return Ok(());
        }
        let nin = (self.make)().inputs().len();
        let combinations = if pending.plain.is_some() { (1 << nin) - 1 } else { 1 };
        for combination in 0..combinations {
            let plain: Vec<_> = (0..nin)
                .map(|i| pending.plain.clone().filter(|_| combination >> i & 1 == 1))
                .collect();
            let inputs = plain.iter().map(|plain| if plain.is_some() { stored } else { class });
            let output =
                if let Rule::Comparison = self.rule { DType::of::<bool>().class() } else { class };
            let kernel = (self.make)().for_classes(&inputs.chain([output]).collect::<Vec<_>>())?;
            let resolver =
                Resolver { class, stored: pending.stored.clone(), plain, rule: self.rule.clone() };
            pending.loops.push((
                self.ufunc.clone(),
                kernel.with_resolver(move |given, _| resolver.resolve(given)),
            ));
        }
        if combinations > 1 {
            pending.promoters.push((self.ufunc, numbers_as(stored, class)));
        }
        Ok(())
    }
}

/// Beside `family`, a bare number becomes the stored type, even a narrow one.
fn numbers_as(stored: Class, family: Class) -> Promoter {
    Promoter::new(move |inputs| {
        let strong = inputs.iter().map(|&class| if class.is_weak() { stored } else { class });
        Ok(inputs.contains(&family).then(|| strong.collect()))
    })
}

/// The resolver of one loop.
struct Resolver {
    class: Class,
    stored: DType,
    /// For each input that is a plain number, the member that it counts as.
    plain: Vec<Option<DType>>,
    rule: Rule,
}

impl Resolver {
    fn resolve(&self, given: &[DType]) -> Result<Vec<DType>> {
        let member =
            |(plain, given): (&Option<DType>, &DType)| plain.as_ref().unwrap_or(given).clone();
        let mut dtypes: Vec<_> = self.plain.iter().zip(given).map(member).collect();
        ensure!(
            dtypes.len() == self.plain.len(),
            Value,
            "the loop takes {} inputs",
            self.plain.len()
        );
        let output = match &self.rule {
            Rule::Derived(derive) => derive(&dtypes)?,
            rule => {
                let common = dtypes[1..]
                    .iter()
                    .try_fold(dtypes[0].clone(), |a, b| self.class.common(&a, b))?;
                dtypes.fill(common.clone());
                if let Rule::Comparison = rule { DType::of::<bool>() } else { common }
            }
        };
        for (dtype, plain) in dtypes.iter_mut().zip(&self.plain) {
            if let Some(plain) = plain {
                ensure!(
                    dtype == plain,
                    DType,
                    "a plain number counts as {plain}; cast it to {dtype}"
                );
                *dtype = self.stored.clone();
            }
        }
        dtypes.push(output);
        Ok(dtypes)
    }
}
