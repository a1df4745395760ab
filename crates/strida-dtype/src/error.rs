//! The one error type of the engine.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;

/// The result of anything in strida that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// What went wrong, for callers that treat some failures specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A shape is not the one that the operation needs.
    Shape,
    /// Shapes do not broadcast together.
    Broadcast,
    /// An axis is out of range.
    Axis,
    /// An index is out of range or malformed.
    Index,
    /// A record has no field of that name, or an archive no such member.
    Key,
    /// A dtype is unknown, or wrong for the operation.
    DType,
    /// A cast is impossible, or forbidden at the chosen casting level.
    Cast,
    /// An operation has no loop for these dtypes.
    NoLoop,
    /// A value is not acceptable.
    Value,
    /// A number does not fit its dtype.
    Overflow,
    /// The array cannot be written to.
    ReadOnly,
    /// A size is past a stated limit.
    TooLarge,
    /// The memory could not be had.
    OutOfMemory,
    /// An arithmetic exception that the error state turns into an error.
    FloatingPoint,
    /// Something of that name or signature is registered already.
    Duplicate,
    /// The operating system or a stream failed.
    Io,
    /// A file is cut short or malformed.
    Format,
    /// The input is well formed, but strida does not handle it.
    Unsupported,
    /// A failure in a user's loop or dtype; see [`core::error::Error::source`].
    Other,
}

type Source = Box<dyn core::error::Error + Send + Sync>;

/// An error: a [kind](ErrorKind), a message that names what was at fault, and perhaps a cause.
///
/// It is one pointer wide, so that a `Result` costs little on the path that succeeds.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn core::error::Error + Send + Sync>>,
}

impl Error {
    /// An error of `kind`. The message should say what was given and what would work.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), source: None }))
    }

    /// Wraps a foreign error, which stays available as the source.
    #[cold]
    pub fn other(source: impl Into<Source>) -> Self {
        let source = source.into();
        Self::new(ErrorKind::Other, source.to_string()).with_source(source)
    }

    /// Records the error that caused this one.
    #[must_use]
    pub fn with_source(mut self, source: impl Into<Source>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    /// Puts `context` and a colon before the message.
    #[cold]
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// The class of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `main() -> Result<()>` and `unwrap` print this form, so it is kept readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string()).with_source(error)
    }
}

impl From<fmt::Error> for Error {
    fn from(error: fmt::Error) -> Self {
        Self::other(error)
    }
}

impl From<core::convert::Infallible> for Error {
    fn from(never: core::convert::Infallible) -> Self {
        match never {}
    }
}

#[cfg(feature = "layout")]
impl From<strida_layout::LayoutError> for Error {
    #[cold]
    fn from(error: strida_layout::LayoutError) -> Self {
        use strida_layout::LayoutErrorKind as Layout;
        let kind = match error.kind() {
            Layout::Shape => ErrorKind::Shape,
            Layout::Broadcast => ErrorKind::Broadcast,
            Layout::Axis => ErrorKind::Axis,
            Layout::Index => ErrorKind::Index,
            Layout::TooLarge => ErrorKind::TooLarge,
            _ => ErrorKind::Value,
        };
        Self::new(kind, error.to_string()).with_source(error)
    }
}

/// Builds an [`Error`] from the name of an [`ErrorKind`] and the arguments of `format!`.
///
/// ```
/// use strida_dtype::{ErrorKind, err};
///
/// let window = 0;
/// let error = err!(Value, "the window must be at least 1, not {window}");
/// assert_eq!(error.kind(), ErrorKind::Value);
/// ```
#[macro_export]
macro_rules! err {
    ($kind:ident, $($message:tt)+) => {{
        extern crate alloc as strida_alloc;
        $crate::Error::new($crate::ErrorKind::$kind, strida_alloc::format!($($message)+))
    }};
}

/// Returns an [`Error`] from the enclosing function unless a condition holds. The arguments after
/// the condition are those of [`err!`], and are evaluated only on failure.
///
/// ```
/// fn half(len: usize) -> strida_dtype::Result<usize> {
///     strida_dtype::ensure!(len % 2 == 0, Shape, "the length must be even, not {len}");
///     Ok(len / 2)
/// }
///
/// assert_eq!(half(3).unwrap_err().to_string(), "the length must be even, not 3");
/// ```
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return ::core::result::Result::Err($crate::err!($($error)+).into());
        }
    };
}
