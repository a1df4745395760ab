//! Polynomials, and the functions of `emath`.

use strida::{Polyfit, Polyint, emath};

use super::parameter::In;
use super::{routines, with};

routines! {
    fn poly(roots: In) { strida::poly(roots) }
    fn roots(p: In) { strida::roots(p) }
    fn polyval(p: In, x: In) { strida::polyval(p, x) }
    fn polyadd(a: In, b: In) { strida::polyadd(a, b) }
    fn polysub(a: In, b: In) { strida::polysub(a, b) }
    fn polymul(a: In, b: In) { strida::polymul(a, b) }
    fn polydiv(u: In, v: In) { strida::polydiv(u, v).map(|found| (found.quotient, found.remainder)) }
    fn polyder(p: In, m: isize) { strida::polyder(p, m) }
    fn polyint(p: In, m: isize, k: Option<In>) { with(Polyint::new(p, m), k, Polyint::constants).run() }
    fn polyfit(
        x: In, y: In, degree: isize, rcond: Option<f64>, w: Option<In>, is_scaled: Option<bool>
    ) {
        let fit = with(Polyfit::new(x, y, degree), rcond, Polyfit::rcond);
        let fit = with(fit, w, Polyfit::weights).run()?;
        let covariance = |is_scaled| if is_scaled { fit.covariance() } else { fit.unscaled_covariance() };
        let covariance = is_scaled.map(covariance).transpose()?;
        let arrays = vec![Some(fit.coefficients), covariance, Some(fit.residuals), Some(fit.singular_values)];
        Ok((arrays, (fit.rank, fit.rcond)))
    }
    fn emath_sqrt(x: In) { emath::sqrt(x) }
    fn emath_log(x: In) { emath::log(x) }
    fn emath_log2(x: In) { emath::log2(x) }
    fn emath_log10(x: In) { emath::log10(x) }
    fn emath_logn(n: In, x: In) { emath::logn(n, x) }
    fn emath_power(x: In, p: In) { emath::power(x, p) }
    fn emath_arccos(x: In) { emath::arccos(x) }
    fn emath_arcsin(x: In) { emath::arcsin(x) }
    fn emath_arctanh(x: In) { emath::arctanh(x) }
}
