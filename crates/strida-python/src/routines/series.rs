//! Differences, integrals and filters.

use strida::{ConvolveMode, Diff, Gradient, Number, Trapezoid, Unwrap};

use super::parameter::{In, Word};
use super::{routines, with};
use crate::coerce::Value;

routines! {
    fn diff(a: In, n: isize, axis: isize, before: Option<In>, after: Option<In>) {
        with(with(Diff::new(a, axis).n(n), before, Diff::prepend), after, Diff::append).run()
    }
    fn ediff1d(a: In, begin: Option<In>, end: Option<In>) { strida::ediff1d_with(a, begin, end) }
    fn gradient(f: In, axis: isize, step: Option<Value>, x: Option<In>, edge_order: isize) {
        let gradient = Gradient::new(f, axis).edge_order(edge_order);
        with(with(gradient, step, Gradient::dx), x, Gradient::x).run()
    }
    fn trapezoid(y: In, axis: isize, step: Value, x: Option<In>) {
        with(Trapezoid::new(y, axis).dx(step), x, Trapezoid::x).run()
    }
    fn unwrap(phases: In, axis: isize, period: Number, discont: Option<f64>) {
        with(Unwrap::new(phases, axis).period(period), discont, Unwrap::discont).run()
    }
    fn convolve(a: In, v: In, mode: Word<ConvolveMode>) { strida::convolve(a, v, mode) }
    fn correlate(a: In, v: In, mode: Word<ConvolveMode>) { strida::correlate(a, v, mode) }
    fn bartlett(len: isize) { strida::bartlett(len) }
    fn blackman(len: isize) { strida::blackman(len) }
    fn hamming(len: isize) { strida::hamming(len) }
    fn hanning(len: isize) { strida::hanning(len) }
    fn kaiser(len: isize, beta: f64) { strida::kaiser(len, beta) }
}
