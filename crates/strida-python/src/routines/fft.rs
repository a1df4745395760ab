//! Discrete Fourier transforms.

use strida::fft::{self, Fft, Norm};
use strida::{ArrayRef, Axes};

use super::parameter::{In, Ints, Out, Word, run};
use super::{routines, with};
use crate::coerce::Value;

/// The transform that has this name in one dimension.
fn named<'a>(name: &str, a: &'a ArrayRef, axes: Axes) -> Fft<'a> {
    match name {
        "ifft" => Fft::ifft(a, axes),
        "rfft" => Fft::rfft(a, axes),
        "irfft" => Fft::irfft(a, axes),
        "hfft" => Fft::hfft(a, axes),
        "ihfft" => Fft::ihfft(a, axes),
        _ => Fft::new(a, axes),
    }
}

routines! {
    fn fft(
        name: String, a: In, n: Option<isize>, s: Option<Ints>, axes: Axes, norm: Option<Word<Norm>>,
        out: Option<Out>
    ) {
        let transform = with(with(named(&name, a, axes), n, Fft::n), s, Fft::s);
        run(with(transform, norm, Fft::norm), out.as_mut(), Fft::run, Fft::run_into)
    }
    fn fftfreq(n: isize, d: Value) { fft::fftfreq(n, d) }
    fn rfftfreq(n: isize, d: Value) { fft::rfftfreq(n, d) }
    fn fftshift(x: In, axes: Axes) { fft::fftshift(x, axes) }
    fn ifftshift(x: In, axes: Axes) { fft::ifftshift(x, axes) }
}
