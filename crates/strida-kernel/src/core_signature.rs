//! The signatures of generalised ufuncs.

use alloc::borrow::ToOwned;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use strida_dtype::{Error, Result, ensure, err};

/// The most core dimensions of one operand.
const MOST_DIMENSIONS: usize = 64;

/// Which trailing axes of each operand a generalised ufunc works on, in NumPy's notation.
///
/// Axes with the same name must have the same length, and a number fixes the length. A dimension
/// marked `?` is left out everywhere if an operand has too few axes for it.
///
/// ```
/// let matmul: strida_kernel::CoreSignature = "(n?, k), (k, m?) -> (n?, m?)".parse()?;
/// assert_eq!((matmul.nin(), matmul.nout()), (2, 1));
/// assert_eq!(matmul.to_string(), "(n?,k),(k,m?)->(n?,m?)");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoreSignature(Arc<Parsed>);

#[derive(Debug, Default, PartialEq, Eq)]
struct Parsed {
    dimensions: Vec<CoreDimension>,
    operands: Vec<Vec<usize>>,
    nin: usize,
}

/// One of the distinct dimensions of a [`CoreSignature`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoreDimension {
    /// Its name, or its length in digits.
    pub name: String,
    /// Its length, if the signature gives a number.
    pub fixed: Option<usize>,
    /// Whether it is marked `?`.
    pub optional: bool,
}

impl CoreSignature {
    /// The number of inputs.
    pub fn nin(&self) -> usize {
        self.0.nin
    }

    /// The number of outputs.
    pub fn nout(&self) -> usize {
        self.0.operands.len() - self.0.nin
    }

    /// The distinct dimensions, in order of appearance.
    pub fn dimensions(&self) -> &[CoreDimension] {
        &self.0.dimensions
    }

    /// For each operand, inputs first, the positions of its dimensions in
    /// [`dimensions`](Self::dimensions).
    pub fn operands(&self) -> &[Vec<usize>] {
        &self.0.operands
    }

    /// Whether the two differ in nothing but the names of their dimensions.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        let rules = |dimension: &CoreDimension| (dimension.fixed, dimension.optional);
        (self.nin(), self.operands()) == (other.nin(), other.operands())
            && self.dimensions().iter().map(rules).eq(other.dimensions().iter().map(rules))
    }
}

impl FromStr for CoreSignature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = Parsed::new(text)
            .map_err(|error| error.context(format_args!("bad core signature {text:?}")))?;
        Ok(Self(Arc::new(parsed)))
    }
}

impl Parsed {
    fn new(text: &str) -> Result<Self> {
        let (inputs, outputs) = text
            .split_once("->")
            .ok_or_else(|| err!(Value, "expected '->', as in \"(n),(n)->()\""))?;
        let mut parsed = Self::default();
        parsed.add_operands(inputs)?;
        parsed.nin = parsed.operands.len();
        parsed.add_operands(outputs)?;
        Ok(parsed)
    }

    fn add_operands(&mut self, mut text: &str) -> Result<()> {
        loop {
            let (names, rest) = (text.trim().strip_prefix('('))
                .and_then(|inside| inside.split_once(')'))
                .ok_or_else(|| err!(Value, "expected dimensions in parentheses at {text:?}"))?;
            let listed = names.split(',').filter(|_| !names.trim().is_empty());
            let places: Vec<_> = listed.map(|name| self.place_of(name)).collect::<Result<_>>()?;
            ensure!(
                places.len() <= MOST_DIMENSIONS,
                Value,
                "an operand can have at most {MOST_DIMENSIONS} dimensions"
            );
            self.operands.push(places);
            if rest.trim().is_empty() {
                return Ok(());
            }
            text = (rest.trim().strip_prefix(','))
                .ok_or_else(|| err!(Value, "expected a comma at {rest:?}"))?;
        }
    }

    fn place_of(&mut self, text: &str) -> Result<usize> {
        let new = CoreDimension::new(text.trim())?;
        let place = self.dimensions.iter().position(|known| known.name == new.name);
        let Some(place) = place else {
            self.dimensions.push(new);
            return Ok(self.dimensions.len() - 1);
        };
        let name = &new.name;
        ensure!(self.dimensions[place] == new, Value, "{name} must have '?' everywhere or nowhere");
        Ok(place)
    }
}

impl CoreDimension {
    fn new(text: &str) -> Result<Self> {
        let (name, optional) = text.strip_suffix('?').map_or((text, false), |name| (name, true));
        let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let fixed = name.parse::<isize>().ok().filter(|&len| len > 0).map(|len| len as usize);
        ensure!(
            is_word && (fixed.is_some() || name.starts_with(|first: char| !first.is_ascii_digit())),
            Value,
            "a dimension is a name or a positive length, not {text:?}"
        );
        let name = fixed.map_or_else(|| name.to_owned(), |len| len.to_string());
        Ok(Self { name, fixed, optional })
    }
}

impl fmt::Display for CoreSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = |&place: &usize| {
            let CoreDimension { name, optional, .. } = &self.dimensions()[place];
            format!("{name}{}", if *optional { "?" } else { "" })
        };
        let operand = |places: &Vec<usize>| {
            format!("({})", places.iter().map(dimension).collect::<Vec<_>>().join(","))
        };
        let list = |side: &[Vec<usize>]| side.iter().map(operand).collect::<Vec<_>>().join(",");
        let (inputs, outputs) = self.operands().split_at(self.nin());
        write!(f, "{}->{}", list(inputs), list(outputs))
    }
}
