//! Families of dtypes, whose loops see plain values while a rule sees the parameters.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::marker::PhantomData;
use core::str::FromStr;

use strida_dtype::{Class, Descriptor, err};

use super::lift::{Rule, ValueLoop};
use super::{Pending, Registration};
use crate::ufunc::Loop;
use crate::{Casting, DType, Element, Result, Ufunc};

/// Marks the [`Registration`] of the dtypes that `D` describes.
#[derive(Debug)]
pub struct Family<D>(PhantomData<D>);

/// Starts the registration of a family of dtypes with parameters, each of them stored as a `V`.
///
/// A loop is given in two parts: a function of values, which runs per element, and a rule on the
/// parameters, which runs once per call and may refuse it. The `try_` forms take a function that
/// may fail, and the `parametric_` forms one that also sees the parameters.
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
    ///
    /// Where a loop needs them as another member, [`cast_within`](Self::cast_within) converts them.
    /// The two together also give the cast from `V`, unless you add one.
    pub fn plain_numbers_as(mut self, member: D) -> Self {
        let member = DType::new(member);
        match member.holds::<V>() && self.pending.stored.holds::<V>() {
            true => self.pending.plain = Some(member),
            false => self.pending.fail(err!(DType, "{member} is not stored as {}", V::NAME)),
        }
        self
    }

    /// Adds the casts between members. `safety` gives the level that allows one, or `None` if none
    /// does. Both functions take the source's parameters before the target's.
    pub fn cast_within(
        self,
        safety: impl Fn(&D, &D) -> Option<Casting> + Send + Sync + 'static,
        convert: impl Fn(V, &D, &D) -> V + Send + Sync + 'static,
    ) -> Self {
        self.try_cast_within(safety, move |value, from, to| Ok(convert(value, from, to)))
    }

    /// As [`cast_within`](Self::cast_within), for a conversion that may fail.
    pub fn try_cast_within(
        mut self,
        safety: impl Fn(&D, &D) -> Option<Casting> + Send + Sync + 'static,
        convert: impl Fn(V, &D, &D) -> Result<V> + Send + Sync + 'static,
    ) -> Self {
        let f = Arc::new(convert);
        let make = move |plain: Option<&DType>| {
            let f = Arc::clone(&f);
            Loop::parametric(plain.cloned(), move |(value,), [from, to]: [&D; 2]| {
                f(value, from, to)
            })
        };
        let safety = move |from: &DType, to: &DType| safety(from.descriptor()?, to.descriptor()?);
        self.pending.within.push((Box::new(make), Arc::new(safety)));
        self
    }

    /// As [`try_cast_to`](Self::try_cast_to), for a conversion that sees the source's parameters.
    pub fn parametric_cast_to<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(V, &D) -> Result<U> + Send + Sync + 'static,
    ) -> Self {
        let classes = [self.pending.class, U::dtype().class()];
        let kernel =
            Loop::parametric(None, move |(value,), [from, _]: [&D; 2]| convert(value, from));
        self.cast::<V, U>(level, classes, kernel)
    }

    /// As [`try_cast_from`](Self::try_cast_from), for a conversion that sees the target's parameters.
    pub fn parametric_cast_from<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(U, &D) -> Result<V> + Send + Sync + 'static,
    ) -> Self {
        let classes = [U::dtype().class(), self.pending.class];
        let kernel = Loop::parametric(None, move |(value,), [_, to]: [&D; 2]| convert(value, to));
        self.cast::<U, V>(level, classes, kernel)
    }

    /// Adds a loop to a ufunc with one input. `rule` gives the result's parameters.
    pub fn unary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V) -> V + Send + Sync + 'static,
        rule: impl Fn(&D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        self.try_unary(ufunc, move |a| Ok(f(a)), rule)
    }

    /// As `unary`, for a function that may fail, which ends the call.
    pub fn try_unary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V) -> Result<V> + Send + Sync + 'static,
        rule: impl Fn(&D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        self.parametric_unary(ufunc, move |a, _| f(a), rule)
    }

    /// As `try_unary`, for a function that sees the parameters of the input and of the result.
    pub fn parametric_unary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, [&D; 2]) -> Result<V> + Send + Sync + 'static,
        rule: impl Fn(&D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let f = Arc::new(f);
        let make = move |plain: Option<&DType>| {
            let f = Arc::clone(&f);
            Loop::parametric(plain.cloned(), move |(a,), members: [&D; 2]| f(a, members))
        };
        let rule = move |given: &[DType]| rule(member(&given[0])?).map(DType::new);
        self.value_loop(ValueLoop::new(ufunc, make, Rule::Derived(Arc::new(rule))))
    }

    /// Adds a loop to a ufunc with two inputs. `rule` gives the result's parameters.
    pub fn binary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> V + Send + Sync + 'static,
        rule: impl Fn(&D, &D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        self.try_binary(ufunc, move |a, b| Ok(f(a, b)), rule)
    }

    /// As `binary`, for a function that may fail, which ends the call.
    pub fn try_binary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> Result<V> + Send + Sync + 'static,
        rule: impl Fn(&D, &D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let make = binary(f);
        self.value_loop(ValueLoop::new(ufunc, move |_| make(), binary_rule(rule)))
    }

    /// As `try_binary`, for a function that sees the parameters of both inputs and of the result.
    pub fn parametric_binary(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, V, [&D; 3]) -> Result<V> + Send + Sync + 'static,
        rule: impl Fn(&D, &D) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let f = Arc::new(f);
        let make = move |plain: Option<&DType>| {
            let f = Arc::clone(&f);
            Loop::parametric(plain.cloned(), move |(a, b), members: [&D; 3]| f(a, b, members))
        };
        self.value_loop(ValueLoop::new(ufunc, make, binary_rule(rule)))
    }

    /// Adds a loop whose inputs and output all have the [common](Descriptor::common) dtype of the
    /// inputs, as in subtraction. By default, different members have none, and the call fails.
    pub fn alike(self, ufunc: &Ufunc, f: impl Fn(V, V) -> V + Send + Sync + 'static) -> Self {
        self.try_alike(ufunc, move |a, b| Ok(f(a, b)))
    }

    /// As [`alike`](Self::alike), for a function that may fail, which ends the call.
    pub fn try_alike(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> Result<V> + Send + Sync + 'static,
    ) -> Self {
        self.value_loop(ValueLoop::alike(ufunc, binary(f)))
    }

    /// As [`alike`](Self::alike), for a function whose operands may be regrouped and swapped.
    /// Reductions then use a pairwise tree, and threads.
    pub fn reorderable(self, ufunc: &Ufunc, f: impl Fn(V, V) -> V + Send + Sync + 'static) -> Self {
        self.try_reorderable(ufunc, move |a, b| Ok(f(a, b)))
    }

    /// As `reorderable`, for a function that may fail. A reduction fails if any partial result does.
    pub fn try_reorderable(
        self,
        ufunc: &Ufunc,
        f: impl Fn(V, V) -> Result<V> + Send + Sync + 'static,
    ) -> Self {
        let make = binary(f);
        self.value_loop(ValueLoop::alike(ufunc, move || make().reorderable()))
    }

    fn value_loop(mut self, each: ValueLoop) -> Self {
        self.pending.value_loops.push(each);
        self
    }
}

fn member<D: Descriptor>(dtype: &DType) -> Result<&D> {
    dtype
        .descriptor()
        .ok_or_else(|| err!(DType, "{dtype} is no {} dtype; cast it to one", D::class_name()))
}

fn binary_rule<D: Descriptor>(rule: impl Fn(&D, &D) -> Result<D> + Send + Sync + 'static) -> Rule {
    Rule::Derived(Arc::new(move |given| {
        rule(member(&given[0])?, member(&given[1])?).map(DType::new)
    }))
}

/// Makes any number of loops that share `f`.
fn binary<V: Element>(f: impl Fn(V, V) -> Result<V> + Send + Sync + 'static) -> impl Fn() -> Loop {
    let f = Arc::new(f);
    move || {
        let f = Arc::clone(&f);
        Loop::try_map(move |(a, b)| f(a, b))
    }
}
