//! One builder for all that a dtype of your own registers.

mod family;
mod lift;
mod order;
mod pending;
mod plain;

use alloc::borrow::ToOwned;
use alloc::sync::Arc;
use core::fmt;
use core::marker::PhantomData;

pub use family::{Family, register_family};
use strida_dtype::{Class, err};

use crate::ufunc::Loop;
use crate::{Casting, DType, Element, IntoDType, Result, Ufunc};
use pending::Pending;

/// Starts the registration of `T`: its name, and the casts, promotions and loops that you add.
///
/// Arrays of an [`Element`] can be made, viewed, indexed, joined, sorted and printed without it.
///
/// ```
/// use std::fmt;
/// use strida::dtype::StorageOf;
/// use strida::prelude::*;
///
/// #[derive(Clone, Default)]
/// struct Word(String);
///
/// impl strida::Element for Word {
///     const NAME: &'static str = "word";
///     const STORAGE: StorageOf<Self> = StorageOf::owning();
///     fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result { out.write_str(&self.0) }
/// }
///
/// strida::register::<Word>()
///     .cast_from(Casting::Safe, |n: i32| Word(n.to_string()))
///     .binary(&ADD, |a: Word, b: Word| Word(a.0 + &b.0))
///     .finish()?;
///
/// assert_eq!(array![1, 2, 3].astype("word")?.sum(0)?.to_string(), "123");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn register<T: Element>() -> Registration<T> {
    let dtype = T::dtype();
    let mut pending = Pending::new(dtype.class(), dtype.clone());
    if !dtype.holds::<T>() {
        pending.fail(err!(
            DType,
            "{} claims the dtype {dtype}, which is not stored as it is",
            T::NAME
        ));
    } else if dtype.class().dtype().is_none() {
        pending.fail(err!(DType, "{dtype} is one of a family of dtypes; use register_family"));
    }
    pending.names.push((T::NAME.to_owned(), dtype));
    Registration { pending, form: PhantomData }
}

/// What a dtype is about to register. Start one with [`register`] or [`register_family`].
///
/// `V` is the Rust type of an element. `F` tells a [`Family`] from a single dtype.
#[must_use = "nothing is registered until `finish` is called"]
pub struct Registration<V, F = ()> {
    pending: Pending,
    form: PhantomData<fn() -> (V, F)>,
}

impl<V: Element, F> Registration<V, F> {
    /// Adds a cast to the dtype of `U`, which `level` and looser levels allow.
    ///
    /// With a safe cast, ufuncs can also use the loops of `U`, and `U` becomes the common dtype of
    /// the two. If `U` is a built-in number, the casts from it serve this dtype too.
    pub fn cast_to<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(V) -> U + Send + Sync + 'static,
    ) -> Self {
        self.try_cast_to(level, move |value| Ok(convert(value)))
    }

    /// As [`cast_to`](Self::cast_to), for a conversion that may fail.
    pub fn try_cast_to<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(V) -> Result<U> + Send + Sync + 'static,
    ) -> Self {
        let classes = [self.pending.class, U::dtype().class()];
        self.cast::<V, U>(level, classes, Loop::try_map(move |(value,)| convert(value)))
    }

    /// Adds a cast from the dtype of `U`, which `level` and looser levels allow.
    ///
    /// If `U` is a built-in number, the cast also serves all that casts safely to it.
    pub fn cast_from<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(U) -> V + Send + Sync + 'static,
    ) -> Self {
        self.try_cast_from(level, move |value| Ok(convert(value)))
    }

    /// As [`cast_from`](Self::cast_from), for a conversion that may fail.
    pub fn try_cast_from<U: Element>(
        self,
        level: Casting,
        convert: impl Fn(U) -> Result<V> + Send + Sync + 'static,
    ) -> Self {
        let classes = [U::dtype().class(), self.pending.class];
        self.cast::<U, V>(level, classes, Loop::try_map(move |(value,)| convert(value)))
    }

    fn cast<A: Element, B: Element>(
        mut self,
        level: Casting,
        classes: [Class; 2],
        kernel: Loop,
    ) -> Self {
        let [from, to] = classes;
        if level == Casting::Safe
            && from == self.pending.class
            && from.dtype().is_none()
            && to.dtype().is_some()
        {
            self.pending.safe_targets.push(to);
        }
        if level < Casting::Safe {
            self.pending.fail(err!(
                Value,
                "a cast from {from} to {to} converts values, so it is 'safe' at best, not '{level}'"
            ));
        }
        let safety =
            move |from: &DType, to: &DType| (from.holds::<A>() && to.holds::<B>()).then_some(level);
        match kernel.for_classes(&classes) {
            Ok(kernel) => self.pending.casts.push((kernel, Arc::new(safety))),
            Err(error) => self.pending.fail(error),
        }
        self
    }

    /// Makes `result` the common dtype of this one and `other`. Both need a cast to it.
    ///
    /// There is no need for this if one of the two casts safely to the other.
    pub fn promote(mut self, other: impl IntoDType, result: impl IntoDType) -> Self {
        match (other.into_dtype(), result.into_dtype()) {
            (Ok(other), Ok(result)) => {
                self.pending.promotions.push((other.class(), result.class()))
            }
            (Err(error), _) | (_, Err(error)) => self.pending.fail(error),
        }
        self
    }

    /// Adds any loop to `ufunc`: one with three inputs, two outputs, a resolver or a raw function.
    pub fn add_loop(mut self, ufunc: &Ufunc, kernel: Loop) -> Self {
        self.pending.loops.push((ufunc.clone(), kernel));
        self
    }

    /// Registers it all. It takes effect at once, and is safe while other threads compute.
    ///
    /// It is an error if a name, cast, promotion or loop exists already or was given twice, and
    /// then nothing is registered.
    pub fn finish(self) -> Result<()> {
        self.pending.commit()
    }
}

impl<T: Element> Registration<T> {
    /// Adds another name that [`DType`] is parsed from.
    pub fn alias(mut self, name: &str) -> Self {
        self.pending.names.push((name.to_owned(), T::dtype()));
        self
    }

    /// Makes bare integers and floats next to this dtype take it on, through
    /// [`Element::from_number`]. A numeric [`Element::KIND`] does that by itself.
    pub fn adopt_numbers(mut self) -> Self {
        let class = self.pending.class;
        self.pending.promotions.extend([(Class::WEAK_INT, class), (Class::WEAK_FLOAT, class)]);
        self
    }

    /// Adds a loop to a ufunc with one input.
    pub fn unary<R: Element>(
        self,
        ufunc: &Ufunc,
        f: impl Fn(T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_loop(ufunc, Loop::unary(f))
    }

    /// As [`unary`](Self::unary), for a function that may fail, which ends the call.
    pub fn try_unary<R: Element>(
        self,
        ufunc: &Ufunc,
        f: impl Fn(T) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        self.add_loop(ufunc, Loop::try_map(move |(a,)| f(a)))
    }

    /// Adds a loop to a ufunc with two inputs, either of which may be of another dtype.
    ///
    /// If all three types are the same, it also serves `reduce`, `accumulate`, `reduceat` and `at`,
    /// which fold from the left.
    pub fn binary<A: Element, B: Element, R: Element>(
        self,
        ufunc: &Ufunc,
        f: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_loop(ufunc, Loop::binary(f))
    }

    /// As [`binary`](Self::binary), for a function that may fail, which ends the call.
    pub fn try_binary<A: Element, B: Element, R: Element>(
        self,
        ufunc: &Ufunc,
        f: impl Fn(A, B) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        self.add_loop(ufunc, Loop::try_map(move |(a, b)| f(a, b)))
    }

    /// As [`binary`](Self::binary), for a function whose operands may be regrouped and swapped.
    /// Reductions then use a pairwise tree, and threads.
    pub fn reorderable(self, ufunc: &Ufunc, f: impl Fn(T, T) -> T + Send + Sync + 'static) -> Self {
        self.add_loop(ufunc, Loop::binary(f).reorderable())
    }

    /// As `reorderable`, for a function that may fail. A reduction fails if any partial result does.
    pub fn try_reorderable(
        self,
        ufunc: &Ufunc,
        f: impl Fn(T, T) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        self.add_loop(ufunc, Loop::try_map(move |(a, b)| f(a, b)).reorderable())
    }
}

impl<V, F> fmt::Debug for Registration<V, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Registration({})", self.pending.class)
    }
}
