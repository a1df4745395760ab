//! One transform of one lane.

use std::fmt;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use realfft::{
    ComplexToReal, ComplexToRealEven, ComplexToRealOdd, RealToComplex, RealToComplexEven,
    RealToComplexOdd,
};
use rustfft::{Fft, FftPlanner};

use crate::{Direction, Domain, Real, Transform};

const FITS: &str = "the slices have the lengths of the plan";

/// The tables for a [`Transform`], which [`Real::plan`] makes.
pub struct Plan<T> {
    transform: Transform,
    algorithm: Algorithm<T>,
}

/// Each of the real ones has a fixed direction. For the other, the complex side is conjugated.
enum Algorithm<T> {
    Complex(Arc<dyn Fft<T>>),
    FromReal(Box<dyn RealToComplex<T>>),
    ToReal(Box<dyn ComplexToReal<T>>),
}

impl<T: Real> Plan<T> {
    pub(crate) fn new(transform: Transform) -> Self {
        // A planner keeps all that it has made, so none is kept.
        let (Transform { domain, direction, len }, planner) = (transform, &mut FftPlanner::new());
        let algorithm = match (domain, len.is_multiple_of(2)) {
            (Domain::Complex, _) => Algorithm::Complex(match direction {
                Direction::Forward => planner.plan_fft_forward(len),
                Direction::Inverse => planner.plan_fft_inverse(len),
            }),
            (Domain::FromReal, true) => {
                Algorithm::FromReal(Box::new(RealToComplexEven::new(len, planner)))
            }
            (Domain::FromReal, false) => {
                Algorithm::FromReal(Box::new(RealToComplexOdd::new(len, planner)))
            }
            (Domain::ToReal, true) => {
                Algorithm::ToReal(Box::new(ComplexToRealEven::new(len, planner)))
            }
            (Domain::ToReal, false) => {
                Algorithm::ToReal(Box::new(ComplexToRealOdd::new(len, planner)))
            }
        };
        Self { transform, algorithm }
    }

    /// What the plan computes.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// The length of the scratch slice that [`run`](Self::run) needs.
    pub fn scratch_len(&self) -> usize {
        let len = self.transform.input_len();
        match &self.algorithm {
            Algorithm::Complex(fft) => 2 * fft.get_inplace_scratch_len(),
            Algorithm::FromReal(fft) => 2 * fft.get_scratch_len() + len,
            Algorithm::ToReal(fft) => 2 * (fft.get_scratch_len() + len),
        }
    }

    /// Writes the transform of `input`, times `scale`, which is at most 1. Complex numbers are pairs
    /// of reals. A short input is padded with zeros. With none, a complex transform works in place.
    ///
    /// # Panics
    /// If the input is too long, the output has another length than the transform's, or the scratch
    /// is too short.
    pub fn run(&self, input: Option<&[T]>, output: &mut [T], scale: T, scratch: &mut [T]) {
        let Transform { direction, len, .. } = self.transform;
        let scratch = &mut scratch[..self.scratch_len()];
        let remaining = match &self.algorithm {
            Algorithm::Complex(fft) => {
                assert_eq!(output.len(), 2 * len, "{FITS}");
                let remaining = load(input, output, scale);
                fft.process_with_scratch(cast_slice_mut(output), cast_slice_mut(scratch));
                remaining
            }
            Algorithm::FromReal(fft) => {
                let (scratch, signal) = scratch.split_at_mut(2 * fft.get_scratch_len());
                let remaining = load(Some(input.unwrap_or(&[])), signal, scale);
                fft.process_with_scratch(signal, cast_slice_mut(output), cast_slice_mut(scratch))
                    .expect(FITS);
                if direction == Direction::Inverse {
                    conjugate(output);
                }
                remaining
            }
            Algorithm::ToReal(fft) => {
                let (scratch, terms) = scratch.split_at_mut(2 * fft.get_scratch_len());
                let remaining = load(Some(input.unwrap_or(&[])), terms, scale);
                if direction == Direction::Forward {
                    conjugate(terms);
                }
                // These terms are their own mirror images, so they are taken as real.
                terms[1] = T::zero();
                if len.is_multiple_of(2) {
                    terms[len + 1] = T::zero();
                }
                fft.process_with_scratch(cast_slice_mut(terms), output, cast_slice_mut(scratch))
                    .expect(FITS);
                remaining
            }
        };
        if let Some(scale) = remaining {
            multiply(output, scale);
        }
    }
}

/// Fills `lane`, and returns the scale that is left for after the transform. Huge values are scaled
/// first, since their sum may overflow although the result would not.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn load<T: Real>(input: Option<&[T]>, lane: &mut [T], scale: T) -> Option<T> {
    if let Some(input) = input {
        let (head, padding) = lane.split_at_mut(input.len());
        head.copy_from_slice(input);
        padding.fill(T::zero());
    }
    if scale.is_one() {
        None
    } else if T::any_is_huge(lane) {
        multiply(lane, scale);
        None
    } else {
        Some(scale)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn multiply<T: Real>(values: &mut [T], factor: T) {
    values.iter_mut().for_each(|value| *value = *value * factor);
}

fn conjugate<T: Real>(pairs: &mut [T]) {
    pairs.chunks_exact_mut(2).for_each(|pair| pair[1] = -pair[1]);
}

impl<T> fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plan").field(&self.transform).finish()
    }
}
