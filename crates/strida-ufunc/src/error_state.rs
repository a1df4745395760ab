//! What happens on a floating-point exception.

use alloc::string::ToString;
use alloc::sync::Arc;
use core::cell::{Cell, RefCell};
use core::fmt;

use strida_dtype::{Result, err};
use strida_kernel::fp::{FpFlags, Watch};
use strida_platform::thread_local;

/// An arithmetic exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FpException {
    /// A float was divided by zero, or a pole was hit, as in `log(0)`.
    Divide,
    /// An integer was divided by zero. The element's result is 0.
    IntegerDivide,
    /// A result was too large.
    Overflow,
    /// A result was too small to keep its precision.
    Underflow,
    /// A result has no meaning, as in `sqrt(-1)`.
    Invalid,
}

const EXCEPTIONS: [(FpException, FpFlags); 5] = [
    (FpException::Divide, FpFlags::DIVIDE),
    (FpException::IntegerDivide, FpFlags::INTEGER_DIVIDE),
    (FpException::Overflow, FpFlags::OVERFLOW),
    (FpException::Underflow, FpFlags::UNDERFLOW),
    (FpException::Invalid, FpFlags::INVALID),
];

impl fmt::Display for FpException {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Divide | Self::IntegerDivide => "divide by zero",
            Self::Overflow => "overflow",
            Self::Underflow => "underflow",
            Self::Invalid => "invalid value",
        })
    }
}

/// An exception, and the operation that met it. It prints as NumPy's warning does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FpReport<'a> {
    /// The exception.
    pub exception: FpException,
    /// The name of the ufunc, or `cast` or `reduce`.
    pub operation: &'a str,
    /// All that the operation met, this exception included.
    pub flags: FpFlags,
}

impl fmt::Display for FpReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} encountered in {}", self.exception, self.operation)
    }
}

type Callback = Arc<dyn Fn(&FpReport<'_>) -> Result<()> + Send + Sync>;

/// What to do about an exception.
#[derive(Clone)]
#[non_exhaustive]
pub enum Action {
    /// Nothing.
    Ignore,
    /// Write a line to standard error. Without `std` there is none, so use [`Action::call`].
    Log,
    /// Return an `Err` of kind `FloatingPoint`.
    Error,
    /// Call a function, and return its error if it fails. See [`Action::call`].
    Call(Callback),
}

impl Action {
    /// The action that calls `callback`.
    pub fn call(callback: impl Fn(&FpReport<'_>) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::Call(Arc::new(callback))
    }
}

impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ignore => "Ignore",
            Self::Log => "Log",
            Self::Error => "Error",
            Self::Call(_) => "Call",
        })
    }
}

/// An [`Action`] for each exception. Each thread has its own state.
///
/// By default integer division by zero is an error and the rest are ignored, in which case the
/// hardware's flags are not even read. An exception is reported once per call, after the whole
/// output is written.
///
/// ```
/// # use strida_kernel::{FpFlags, fp};
/// # use strida_ufunc::{Action, ErrorState, reporting};
/// let overflow = || reporting("scale", || Ok(fp::raise(FpFlags::OVERFLOW)));
/// assert!(overflow().is_ok());
/// let error = ErrorState::current().overflow(Action::Error).scope(overflow).unwrap_err();
/// assert!(error.to_string().contains("overflow encountered in scale"));
/// ```
#[derive(Clone, Debug)]
pub struct ErrorState([Action; 5]);

thread_local! {
    static CURRENT: RefCell<ErrorState> = const { RefCell::new(ErrorState::DEFAULT) };
    /// Whether the current state needs the hardware's flags: a copy that is cheap to read.
    static WATCHES: Cell<bool> = const { Cell::new(false) };
}

impl ErrorState {
    const DEFAULT: Self =
        Self([Action::Ignore, Action::Error, Action::Ignore, Action::Ignore, Action::Ignore]);

    /// This thread's state.
    pub fn current() -> Self {
        CURRENT.try_with(|state| state.borrow().clone()).unwrap_or(Self::DEFAULT)
    }

    /// The state that does `action` for every exception.
    pub fn all(action: Action) -> Self {
        Self(core::array::from_fn(|_| action.clone()))
    }

    /// Sets the action for one exception.
    #[must_use]
    pub fn on(mut self, exception: FpException, action: Action) -> Self {
        self.0[exception as usize] = action;
        self
    }

    /// Sets the action for division by zero, of floats and of integers.
    #[must_use]
    pub fn divide(self, action: Action) -> Self {
        self.on(FpException::Divide, action.clone()).on(FpException::IntegerDivide, action)
    }

    /// Sets the action for overflow.
    #[must_use]
    pub fn overflow(self, action: Action) -> Self {
        self.on(FpException::Overflow, action)
    }

    /// Sets the action for underflow.
    #[must_use]
    pub fn underflow(self, action: Action) -> Self {
        self.on(FpException::Underflow, action)
    }

    /// Sets the action for invalid operations.
    #[must_use]
    pub fn invalid(self, action: Action) -> Self {
        self.on(FpException::Invalid, action)
    }

    /// The action for one exception.
    pub fn action(&self, exception: FpException) -> &Action {
        &self.0[exception as usize]
    }

    /// Makes this the thread's state, and returns the one that it replaces.
    pub fn install(self) -> Self {
        let matters = |&(exception, flag): &(FpException, FpFlags)| {
            FpFlags::HARDWARE.contains(flag) && !matches!(self.action(exception), Action::Ignore)
        };
        WATCHES.set(EXCEPTIONS.iter().any(matters));
        CURRENT.try_with(|state| state.replace(self)).unwrap_or(Self::DEFAULT)
    }

    /// Runs `work` under this state, and then restores the old one, even on a panic.
    pub fn scope<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(ErrorState);
        impl Drop for Restore {
            fn drop(&mut self) {
                core::mem::take(&mut self.0).install();
            }
        }
        let _restore = Restore(self.install());
        work()
    }

    /// Whether this thread's state ignores every exception that the hardware raises, so that float
    /// arithmetic has nothing to [report](reporting).
    #[inline(always)]
    pub fn ignores_floats() -> bool {
        !watches()
    }

    /// Acts on `flags` as this state says, in NumPy's order, as if `operation` had met them.
    #[cold]
    pub fn report(&self, operation: &str, flags: FpFlags) -> Result<()> {
        for (exception, _) in EXCEPTIONS.into_iter().filter(|&(_, flag)| flags.contains(flag)) {
            let report = FpReport { exception, operation, flags };
            match self.action(exception) {
                Action::Ignore => {}
                Action::Log => strida_platform::log(format_args!("strida: {report}")),
                Action::Error => return Err(err!(FloatingPoint, "{report}")),
                Action::Call(callback) => callback(&report)?,
            }
        }
        Ok(())
    }
}

impl Default for ErrorState {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Runs `work`, and then reports the exceptions that it met under the name `operation`, as this
/// thread's [`ErrorState`] says. It gives an algorithm of your own the error handling of a ufunc.
///
/// ```
/// use strida_kernel::{FpFlags, fp};
///
/// let outcome = strida_ufunc::reporting("ratio", || Ok(fp::raise(FpFlags::INTEGER_DIVIDE)));
/// assert!(outcome.unwrap_err().to_string().contains("divide by zero encountered in ratio"));
/// ```
#[inline(always)]
pub fn reporting<R>(operation: impl fmt::Display, work: impl FnOnce() -> Result<R>) -> Result<R> {
    reporting_kernel(operation, FpFlags::HARDWARE, work)
}

/// As [`reporting`], for work that only runs a kernel, whose hardware flags in `counted` count.
#[inline(always)]
pub(crate) fn reporting_kernel<R>(
    operation: impl fmt::Display,
    counted: FpFlags,
    work: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let watch = Watch::counting(watches(), counted);
    let (result, flags) = (work()?, watch.finish());
    if !flags.is_empty() {
        report(&operation, flags)?;
    }
    Ok(result)
}

#[inline(always)]
fn watches() -> bool {
    WATCHES.try_with(|watches| watches.get()) == Ok(true)
}

/// Runs `work`, and gives those of its exceptions that the error state may care about, for the
/// caller to [report](ErrorState::report) later.
#[inline(always)]
pub fn collecting<R>(work: impl FnOnce() -> Result<R>) -> Result<(R, FpFlags)> {
    let watch = Watch::start(watches());
    let result = work()?;
    Ok((result, watch.finish()))
}

#[cold]
fn report(operation: &dyn fmt::Display, flags: FpFlags) -> Result<()> {
    ErrorState::current().report(&operation.to_string(), flags)
}
