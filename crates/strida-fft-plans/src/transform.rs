//! What a plan computes.

/// Which side of a transform is real. The other side is then the first `len / 2 + 1` terms of a
/// sequence with Hermitian symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Neither.
    Complex,
    /// The input.
    FromReal,
    /// The output.
    ToReal,
}

/// The sign of the exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// `exp(-2πi jk / len)`.
    Forward,
    /// `exp(2πi jk / len)`.
    Inverse,
}

/// A discrete Fourier transform of one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transform {
    /// Which side is real.
    pub domain: Domain,
    /// The sign of the exponent.
    pub direction: Direction,
    /// The number of points.
    pub len: usize,
}

impl Transform {
    /// The transform of `len` points.
    ///
    /// # Panics
    /// If `len` is zero.
    pub fn new(domain: Domain, direction: Direction, len: usize) -> Self {
        assert!(len > 0, "a transform has at least one point");
        Self { domain, direction, len }
    }

    /// The number of real or complex elements that it reads.
    pub fn input_len(self) -> usize {
        if self.domain == Domain::ToReal { self.len / 2 + 1 } else { self.len }
    }

    /// The number of real or complex elements that it writes.
    pub fn output_len(self) -> usize {
        if self.domain == Domain::FromReal { self.len / 2 + 1 } else { self.len }
    }

    /// An upper bound on the complex numbers in its tables. A large prime factor is handled by a
    /// convolution of two to three times that factor, which has tables of its own.
    pub(crate) fn table_len(self) -> usize {
        let mut rest = self.len;
        for prime in [2, 3, 5, 7] {
            while rest.is_multiple_of(prime) {
                rest /= prime;
            }
        }
        self.len.saturating_mul(2).saturating_add((rest - 1).saturating_mul(6))
    }
}
