//! The table of distributions: their names, their parameters, and what values those may take.

use std::str::FromStr;

use strida_array::{Arg, Array, ArrayLike, Error, Integers, Number, Result};
use strida_dtype::{ensure, err};

use crate::parameter::{check_kind, check_rows, real, whole};
use crate::variates::poisson;
use crate::{Draw, Generator, RandomState, Stream};

/// The values that a parameter may take. As in NumPy, the first three let NaN through.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Domain {
    Any,
    /// It excludes -0.0.
    NonNegative,
    Positive,
    Probability,
    AboveZeroToOne,
    ZeroToBelowOne,
    AboveOne,
    PoissonMean,
    Count,
}

impl Domain {
    #[inline(always)]
    fn holds(self, value: Number) -> bool {
        let x = real(value);
        match self {
            Self::Any => true,
            Self::NonNegative => x.is_sign_positive() || x.is_nan(),
            Self::Positive => x > 0.0 || x.is_nan(),
            Self::Probability => (0.0..=1.0).contains(&x),
            Self::AboveZeroToOne => x > 0.0 && x <= 1.0,
            Self::ZeroToBelowOne => (0.0..1.0).contains(&x),
            Self::AboveOne => x > 1.0,
            Self::PoissonMean => (0.0..=poisson::MOST).contains(&x),
            Self::Count => whole(value).is_some_and(|n| (0..=i64::MAX.into()).contains(&n)),
        }
    }

    #[inline(always)]
    pub fn check(self, name: &str, value: Number) -> Result<()> {
        if self.holds(value) { Ok(()) } else { Err(self.refusal(name, value)) }
    }

    #[cold]
    fn refusal(self, name: &str, value: Number) -> Error {
        let wanted = match self {
            Self::Any | Self::NonNegative => "at least 0",
            Self::Positive => "above 0",
            Self::Probability => "from 0 to 1",
            Self::AboveZeroToOne => "above 0 and at most 1",
            Self::ZeroToBelowOne => "at least 0 and below 1",
            Self::AboveOne => "above 1",
            Self::PoissonMean => "from 0 to about 9.22e18",
            Self::Count if real(value) > 0.0 => {
                return err!(Overflow, "{name} must fit in int64, which {value} does not");
            }
            Self::Count => "at least 0",
        };
        err!(Value, "{name} must be {wanted}, not {value}")
    }

    /// Checks the dtype and every value of a parameter.
    pub fn check_all(self, name: &str, parameter: &Arg<'_>) -> Result<()> {
        check_kind(name, parameter, self == Self::Count)?;
        if self == Self::Any {
            return Ok(());
        }
        check_rows(std::slice::from_ref(parameter), |[value]| self.check(name, value))
    }
}

/// The count that a checked parameter holds.
#[inline(always)]
pub(crate) fn count(number: Number) -> i64 {
    whole(number).unwrap_or(0).clamp(0, i64::MAX.into()) as i64
}

macro_rules! distributions {
    ($($(#[$doc:meta])* $variant:ident $name:ident($($parameter:ident: $domain:ident),*);)+) => {
        /// The distributions of one variable, for [`Draw`]. Each parses from the name of its method.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Distribution {
            $(#[doc = concat!("See [`Generator::", stringify!($name), "`].")] $variant,)+
        }

        impl Distribution {
            fn signature(self) -> (&'static str, &'static [(&'static str, Domain)]) {
                match self {$(
                    Self::$variant => {
                        (stringify!($name), &[$((stringify!($parameter), Domain::$domain)),*])
                    }
                )+}
            }
        }

        impl FromStr for Distribution {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                match name {
                    $(stringify!($name) => Ok(Self::$variant),)+
                    _ => Err(err!(Value, "there is no distribution '{name}'")),
                }
            }
        }

        distributions!(@methods [Generator, RandomState, Stream<'_>] {$(
            $(#[$doc])*
            pub fn $name(
                &mut self,
                $($parameter: impl ArrayLike,)*
                size: impl Integers,
            ) -> Result<Array> {
                let draw = Draw::new(self, Distribution::$variant, &[$(&$parameter),*]);
                draw.run_sized(&size.to_shape()?)
            }
        )+});
    };
    (@methods [$($owner:ty),+] $methods:tt) => {
        $(/// The distributions of one variable. Parameters broadcast to `size`, and `()` means their
          /// own shape. Continuous values are float64, and counts int64; [`Draw`] has more choices.
          impl $owner $methods)+
    };
}

distributions! {
    /// Uniform values from 0 up to, but not including, 1.
    Random random();
    /// Uniform values from `low` up to `high`.
    Uniform uniform(low: Any, high: Any);
    /// Normal values with mean 0 and standard deviation 1.
    StandardNormal standard_normal();
    /// Normal values with mean `loc` and standard deviation `scale`.
    Normal normal(loc: Any, scale: NonNegative);
    /// Values whose logarithm is normal, with this `mean` and standard deviation `sigma`.
    Lognormal lognormal(mean: Any, sigma: NonNegative);
    /// Exponential values with mean 1.
    StandardExponential standard_exponential();
    /// Exponential values with mean `scale`.
    Exponential exponential(scale: NonNegative);
    /// Gamma values with scale 1.
    StandardGamma standard_gamma(shape: NonNegative);
    /// Gamma values, whose mean is `shape * scale`.
    Gamma gamma(shape: NonNegative, scale: NonNegative);
    /// Beta values, between 0 and 1 with mean `a / (a + b)`.
    Beta beta(a: Positive, b: Positive);
    /// Chi-square values with `df` degrees of freedom.
    Chisquare chisquare(df: Positive);
    /// Sums of `df` squared normals, whose squared means add up to `nonc`.
    NoncentralChisquare noncentral_chisquare(df: Positive, nonc: NonNegative);
    /// Fisher's F: ratios of two chi-square values, each over its degrees of freedom.
    F f(dfnum: Positive, dfden: Positive);
    /// Fisher's F with a noncentral numerator.
    NoncentralF noncentral_f(dfnum: Positive, dfden: Positive, nonc: NonNegative);
    /// Cauchy values with median 0 and quartiles ±1.
    StandardCauchy standard_cauchy();
    /// Student's t with `df` degrees of freedom.
    StandardT standard_t(df: Positive);
    /// Angles from -π to π, gathered around `mu` with concentration `kappa`.
    Vonmises vonmises(mu: Any, kappa: NonNegative);
    /// Pareto values of the second kind (Lomax), which start at 0.
    Pareto pareto(a: Positive);
    /// Weibull values with shape `a` and scale 1.
    Weibull weibull(a: NonNegative);
    /// Values between 0 and 1 with density `a * x^(a - 1)`.
    Power power(a: Positive);
    /// Laplace values, which fall off exponentially on both sides of `loc`.
    Laplace laplace(loc: Any, scale: NonNegative);
    /// Gumbel values, the limit of the largest of many, with mode `loc`.
    Gumbel gumbel(loc: Any, scale: NonNegative);
    /// Logistic values with mean `loc`.
    Logistic logistic(loc: Any, scale: NonNegative);
    /// Rayleigh values with mode `scale`.
    Rayleigh rayleigh(scale: NonNegative);
    /// Wald's, or inverse Gaussian, values.
    Wald wald(mean: Positive, scale: Positive);
    /// Values whose density rises in a line from `left` to `mode`, and falls to `right`.
    Triangular triangular(left: Any, mode: Any, right: Any);
    /// The successes in `n` trials of chance `p`.
    Binomial binomial(n: Count, p: Probability);
    /// The failures before `n` successes of chance `p`.
    NegativeBinomial negative_binomial(n: Positive, p: Probability);
    /// Poisson counts with mean `lam`.
    Poisson poisson(lam: PoissonMean);
    /// Ranks `k` from 1 up, with chances in proportion to `k^-a`.
    Zipf zipf(a: AboveOne);
    /// The trials up to and including the first success of chance `p`.
    Geometric geometric(p: AboveZeroToOne);
    /// The good items among `nsample` that are drawn without replacement.
    Hypergeometric hypergeometric(ngood: Count, nbad: Count, nsample: Count);
    /// Counts `k` from 1 up, with chances in proportion to `p^k / k`.
    Logseries logseries(p: ZeroToBelowOne);
}

/// From here on, `Generator`'s hypergeometric samplers would lose too much precision.
pub(crate) const TOO_MANY_ITEMS: i64 = 1_000_000_000;

impl Distribution {
    pub(crate) fn name(self) -> &'static str {
        self.signature().0
    }

    /// Checks the number of the parameters, each one's values, and the conditions between them.
    pub(crate) fn check(self, parameters: &[Arg<'_>], is_legacy: bool) -> Result<()> {
        let (name, wanted) = self.signature();
        let (given, needed) = (parameters.len(), wanted.len());
        ensure!(given == needed, Value, "{name} takes {needed} parameters, not {given}");
        for (parameter, (name, domain)) in parameters.iter().zip(wanted) {
            domain.check_all(name, parameter)?;
        }
        match self {
            Self::Uniform => check_rows(parameters, |row| {
                let [low, high] = row.map(real);
                let width = high - low;
                ensure!(width.is_finite(), Overflow, "the range {low:?} to {high:?} is not finite");
                if is_legacy {
                    Ok(())
                } else {
                    Domain::NonNegative.check("high - low", width.into())
                }
            }),
            Self::Triangular => check_rows(parameters, |row| {
                let [left, mode, right] = row.map(real);
                ensure!(
                    !(left > mode || mode > right || left == right),
                    Value,
                    "left <= mode <= right and left < right must hold, not {left}, {mode}, {right}"
                );
                Ok(())
            }),
            Self::NegativeBinomial if !is_legacy => check_rows(parameters, |row| {
                let [n, p] = row.map(real);
                let far_out = (1.0 - p) / p * (n + 10.0 * n.sqrt());
                ensure!(
                    far_out <= poisson::MOST,
                    Value,
                    "n = {n:?} and p = {p:?} do not give counts that fit in int64"
                );
                Ok(())
            }),
            Self::Hypergeometric => check_rows(parameters, |row| {
                let [good, bad, sample] = row.map(count);
                let (most, least) = if is_legacy { (i64::MAX / 2, 1) } else { (TOO_MANY_ITEMS, 0) };
                ensure!(
                    good.max(bad) < most,
                    Value,
                    "ngood and nbad must be below {most}, not {good} and {bad}"
                );
                let total = good + bad;
                ensure!(
                    (least..=total).contains(&sample),
                    Value,
                    "nsample must be from {least} to ngood + nbad = {total}, not {sample}"
                );
                Ok(())
            }),
            _ => Ok(()),
        }
    }
}
