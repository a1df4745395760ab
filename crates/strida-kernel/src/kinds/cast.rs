//! Casts: elementwise loops from one dtype to another.

use core::ops::Deref;

use strida_dtype::{CastKey, Casting, DType, Item, ItemMut, Result, err, find_cast_rule, registry};
use strida_platform::HAS_STD;

use crate::table::remembered;
use crate::{Backend, KernelKind, Key, Loop, Op, Registered, active_backend, find, register};

/// A [`Loop`] with one input and one output that converts between them.
///
/// Its context has the two dtypes of the cast; it has no say in them.
#[derive(Debug)]
pub struct Cast(Loop);

impl KernelKind for Cast {
    const NAME: &'static str = "cast";
}

impl Deref for Cast {
    type Target = Loop;

    fn deref(&self) -> &Loop {
        &self.0
    }
}

fn key_of(kernel: &Loop) -> Result<CastKey> {
    match (kernel.inputs(), kernel.outputs()) {
        (&[from], &[to]) => Ok(CastKey::Between(from, to)),
        _ => Err(err!(Value, "a cast has one input and one output, but this loop is {kernel}")),
    }
}

/// Adds a cast between the two classes of `kernel`, together with its safety.
///
/// `safety` is given the two dtypes, and returns `None` where the cast is impossible.
///
/// ```
/// # use strida_dtype::{Casting, DType, Element, StorageOf, can_cast};
/// # use strida_kernel::{Backend, Loop, register_cast};
/// #[derive(Clone, Default)]
/// struct Cents(i64);
/// # impl Element for Cents {
/// #     const NAME: &'static str = "cents";
/// #     const STORAGE: StorageOf<Self> = StorageOf::owning();
/// #     fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
/// #         write!(out, "{}", self.0)
/// #     }
/// # }
/// register_cast(Backend::USER, Loop::unary(|cents: Cents| cents.0), |_, _| Some(Casting::Safe))?;
/// assert!(can_cast(&DType::of::<Cents>(), &DType::of::<i64>(), Casting::Safe));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn register_cast(
    backend: Backend,
    kernel: Loop,
    safety: impl Fn(&DType, &DType) -> Option<Casting> + Send + Sync + 'static,
) -> Result<()> {
    registry().add_cast_rule(key_of(&kernel)?, safety)?;
    register_cast_loop(backend, kernel)
}

/// Adds a backend's loop for a cast whose safety is registered already.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_kernel::{Backend, Loop, find_cast, register_cast_loop};
/// const MINE: Backend = Backend::new("mine", 200);
/// register_cast_loop(MINE, Loop::unary(|x: f32| f64::from(x)))?;
/// assert_eq!(find_cast(&DType::of::<f32>(), &DType::of::<f64>())?.backend(), MINE);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn register_cast_loop(backend: Backend, kernel: Loop) -> Result<()> {
    // SAFETY: a loop is sound for its own classes, by the way it was made.
    unsafe { register(backend, Op::ONLY, Key::Cast(key_of(&kernel)?), Cast(kernel)) }
}

/// Adds a cast that goes element by element, and so may be [open](CastKey) on one side.
///
/// ```
/// # use strida_dtype::{CastKey, Casting, DType, Element, StorageOf, can_cast};
/// # use strida_kernel::{Backend, register_open_cast};
/// #[derive(Clone, Default)]
/// struct Cents(i64);
/// # impl Element for Cents {
/// #     const NAME: &'static str = "cents";
/// #     const STORAGE: StorageOf<Self> = StorageOf::owning();
/// #     fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
/// #         write!(out, "{}", self.0)
/// #     }
/// # }
/// let cents = DType::of::<Cents>();
/// register_open_cast(
///     Backend::USER,
///     CastKey::From(cents.class()),
///     |from, mut to| to.set_number(from.get::<Cents>()?.0.into()),
///     |_, to| to.kind().is_numeric().then_some(Casting::Unsafe),
/// )?;
/// assert!(can_cast(&cents, &DType::of::<f32>(), Casting::Unsafe));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn register_open_cast(
    backend: Backend,
    key: CastKey,
    convert: impl Fn(Item<'_>, ItemMut<'_>) -> Result<()> + Send + Sync + 'static,
    safety: impl Fn(&DType, &DType) -> Option<Casting> + Send + Sync + 'static,
) -> Result<()> {
    let class = match key {
        CastKey::Between(class, _) | CastKey::From(class) | CastKey::To(class) => class,
        _ => return Err(err!(Unsupported, "cannot register a cast {key}")),
    };
    let kernel =
        Loop::over_items(&[class], &[class], move |from, to| convert(from[0], to[0].reborrow()));
    registry().add_cast_rule(key, safety)?;
    // SAFETY: a loop over items is sound for any dtypes.
    unsafe { register_open_cast_loop(backend, key, kernel) }
}

/// Adds a backend's loop for an [open](CastKey) cast whose safety is registered already.
///
/// ```
/// # use strida_dtype::{CastKey, Casting, DType, Element, StorageOf, registry};
/// # use strida_kernel::{Backend, Loop, find_cast, register_open_cast_loop};
/// #[derive(Clone, Default)]
/// struct Cents(i64);
/// # impl Element for Cents {
/// #     const NAME: &'static str = "cents";
/// #     const STORAGE: StorageOf<Self> = StorageOf::owning();
/// #     fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
/// #         write!(out, "{}", self.0)
/// #     }
/// # }
/// let cents = DType::of::<Cents>();
/// let (class, key) = (cents.class(), CastKey::From(cents.class()));
/// registry().add_cast_rule(key, |_, to| to.kind().is_numeric().then_some(Casting::Unsafe))?;
/// let kernel = Loop::over_items(&[class], &[class], |from, to| {
///     to[0].set_number(from[0].get::<Cents>()?.0.into())
/// });
/// // SAFETY: a loop over items is sound for any dtypes.
/// unsafe { register_open_cast_loop(Backend::USER, key, kernel)? };
/// assert_eq!(find_cast(&cents, &DType::of::<f32>())?.backend(), Backend::USER);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
///
/// # Safety
/// `kernel` is sound for every pair of dtypes that the rule for `key` allows, whatever its classes.
pub unsafe fn register_open_cast_loop(backend: Backend, key: CastKey, kernel: Loop) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { register(backend, Op::ONLY, Key::Cast(key), Cast(kernel)) }
}

/// The best loop for a cast between two dtypes in native byte order.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_kernel::{Backend, Loop, find_cast, register_cast_loop};
/// register_cast_loop(Backend::USER, Loop::unary(|n: u8| f32::from(n)))?;
/// assert_eq!(find_cast(&DType::of::<u8>(), &DType::of::<f32>())?.to_string(), "uint8 -> float32");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn find_cast(from: &DType, to: &DType) -> Result<&'static Registered<Cast>> {
    // Only a dtype with parameters can differ from others of its class in the rule that it gets.
    let known = (HAS_STD && from.is_singleton() && to.is_singleton()).then(|| {
        let look_up = || Some(look_up_cast(from, to).ok()? as _);
        remembered([0, from.class().address(), to.class().address()], &look_up)
    });
    known.flatten().map_or_else(|| look_up_cast(from, to), Ok)
}

fn look_up_cast(from: &DType, to: &DType) -> Result<&'static Registered<Cast>> {
    let (key, _) = find_cast_rule(from, to)
        .ok_or_else(|| err!(Cast, "there is no cast from {from} to {to}"))?;
    find(Op::ONLY, Key::Cast(key)).ok_or_else(|| {
        let missing = format!("there is no loop for the cast from {from} to {to}");
        let error = active_backend()
            .map_or_else(|error| error.context(&missing), |_| err!(NoLoop, "{missing}"));
        crate::missing_kernel(format_args!("the cast from {from} to {to}"), error)
    })
}
