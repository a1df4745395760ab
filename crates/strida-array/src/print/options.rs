//! The options for printing.

use alloc::string::String;
use alloc::sync::Arc;
use core::cell::RefCell;
use core::fmt;

use strida_dtype::{Item, Result};
use strida_platform::thread_local;

type Formatter = Arc<dyn Fn(Item<'_>) -> Result<Option<String>> + Send + Sync>;

/// The largest precision, which exceeds the 1074 decimals that a float64 can have.
const MAX_PRECISION: usize = 10_000;

thread_local! {
    static CURRENT: RefCell<PrintOptions> = RefCell::default();
}

/// What stands before a number that is not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sign {
    /// Nothing (NumPy's `'-'`).
    #[default]
    Minus,
    /// A plus (`'+'`).
    Plus,
    /// A space (`' '`).
    Space,
}

/// How the [precision](PrintOptions::precision) applies to floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatMode {
    /// Exactly that many decimals.
    Fixed,
    /// As many as identify each value, whatever the precision.
    Unique,
    /// As many as identify each value, but no more than the precision.
    #[default]
    MaxPrec,
    /// As [`MaxPrec`](Self::MaxPrec), with the same number for every element.
    MaxPrecEqual,
}

/// How arrays are printed. The options and their defaults are NumPy's.
///
/// ```
/// use strida::{PrintOptions, array};
///
/// let a = array![0.12345, 2.5, 1e-9];
/// let brief = PrintOptions::new().precision(2).suppress(true);
/// assert_eq!(brief.clone().separator("; ").array2string(&a)?, "[0.12; 2.5 ; 0.  ]");
/// assert_eq!(brief.scope(|| format!("{a:?}")), "array([0.12, 2.5 , 0.  ])");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct PrintOptions {
    pub(super) precision: usize,
    pub(super) threshold: usize,
    pub(super) edgeitems: usize,
    pub(super) linewidth: usize,
    pub(super) suppress: bool,
    pub(super) sign: Sign,
    pub(super) floatmode: FloatMode,
    pub(super) nanstr: String,
    pub(super) infstr: String,
    pub(super) separator: String,
    pub(super) prefix_width: usize,
    pub(super) suffix_width: usize,
    pub(super) formatter: Option<Formatter>,
    pub(super) legacy: bool,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self {
            precision: 8,
            threshold: 1000,
            edgeitems: 3,
            linewidth: 75,
            suppress: false,
            sign: Sign::Minus,
            floatmode: FloatMode::MaxPrec,
            nanstr: "nan".into(),
            infstr: "inf".into(),
            separator: " ".into(),
            prefix_width: 0,
            suffix_width: 0,
            formatter: None,
            legacy: false,
        }
    }
}

impl PrintOptions {
    /// NumPy's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The options that `Display` and `Debug` use on this thread.
    pub fn current() -> Self {
        CURRENT.try_with(|current| current.borrow().clone()).unwrap_or_default()
    }

    /// Makes these the [current](Self::current) options of this thread.
    pub fn set_current(self) {
        // This fails only while the thread's locals are being destroyed.
        let _ = CURRENT.try_with(|current| current.replace(self));
    }

    /// Runs `body` with these as the [current](Self::current) options, and then restores the
    /// earlier ones, even on a panic.
    pub fn scope<T>(self, body: impl FnOnce() -> T) -> T {
        struct Restore(PrintOptions);
        impl Drop for Restore {
            fn drop(&mut self) {
                core::mem::take(&mut self.0).set_current();
            }
        }
        let _restore = Restore(Self::current());
        self.set_current();
        body()
    }

    /// The number of decimals of a float, up to 10,000. The default is 8.
    pub fn precision(self, precision: usize) -> Self {
        Self { precision: precision.min(MAX_PRECISION), ..self }
    }

    /// An array with more elements than this is summarised. The default is 1000.
    pub fn threshold(self, threshold: usize) -> Self {
        Self { threshold, ..self }
    }

    /// How many entries a summary shows at each end of an axis. The default is 3.
    pub fn edgeitems(self, edgeitems: usize) -> Self {
        Self { edgeitems, ..self }
    }

    /// The number of characters at which lines wrap. The default is 75.
    pub fn linewidth(self, linewidth: usize) -> Self {
        Self { linewidth, ..self }
    }

    /// Whether small floats are rounded to zero instead of forcing scientific notation.
    pub fn suppress(self, suppress: bool) -> Self {
        Self { suppress, ..self }
    }

    /// What stands before a number that is not negative.
    pub fn sign(self, sign: Sign) -> Self {
        Self { sign, ..self }
    }

    /// How the precision applies.
    pub fn floatmode(self, floatmode: FloatMode) -> Self {
        Self { floatmode, ..self }
    }

    /// The text of a NaN.
    pub fn nanstr(self, nanstr: impl Into<String>) -> Self {
        Self { nanstr: nanstr.into(), ..self }
    }

    /// The text of infinity.
    pub fn infstr(self, infstr: impl Into<String>) -> Self {
        Self { infstr: infstr.into(), ..self }
    }

    /// What [`array2string`](Self::array2string) puts between elements. The default is a space.
    pub fn separator(self, separator: impl Into<String>) -> Self {
        Self { separator: separator.into(), ..self }
    }

    /// What the caller will put before the result of [`array2string`](Self::array2string). It is
    /// not written, but later lines are indented to match.
    pub fn prefix(self, prefix: &str) -> Self {
        Self { prefix_width: super::width(prefix), ..self }
    }

    /// What the caller will put after the result of [`array2string`](Self::array2string). It is
    /// not written, but lines leave room for it.
    pub fn suffix(self, suffix: &str) -> Self {
        Self { suffix_width: super::width(suffix), ..self }
    }

    /// Gives the text of each element, or `None` to have it printed as usual. A record is not
    /// passed as a whole; its fields are.
    pub fn formatter(
        self,
        formatter: impl Fn(Item<'_>) -> Result<Option<String>> + Send + Sync + 'static,
    ) -> Self {
        Self { formatter: Some(Arc::new(formatter)), ..self }
    }

    /// Whether to print as NumPy did from 1.14 to 2.1: NumPy's `legacy="2.1"`.
    pub fn legacy(self, legacy: bool) -> Self {
        Self { legacy, ..self }
    }

    /// The positions to show along an axis of length `len`, in an array of `size` elements. `None`
    /// stands for those left out.
    pub(super) fn shown(
        &self,
        len: usize,
        size: usize,
    ) -> impl Iterator<Item = Option<usize>> + Clone + use<> {
        let cut = size > self.threshold && len > self.edgeitems.saturating_mul(2);
        let (head, tail) = if cut { (self.edgeitems, self.edgeitems.max(1)) } else { (len, 0) };
        (0..head).map(Some).chain(cut.then_some(None)).chain((len - tail..len).map(Some))
    }
}

impl fmt::Debug for PrintOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrintOptions")
            .field("precision", &self.precision)
            .field("threshold", &self.threshold)
            .field("edgeitems", &self.edgeitems)
            .field("linewidth", &self.linewidth)
            .field("suppress", &self.suppress)
            .field("sign", &self.sign)
            .field("floatmode", &self.floatmode)
            .finish_non_exhaustive()
    }
}
