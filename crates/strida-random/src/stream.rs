//! What a sampler draws from.

use strida_array::Result;
use strida_memory::try_vec;

use crate::BitGenerator;

/// A borrowed generator of either kind. It is what the builders draw from.
///
/// `&mut Generator` and `&mut RandomState` convert into one, so a function that takes
/// `impl Into<Stream>` serves both. It has the methods that they share.
///
/// ```
/// use strida::prelude::*;
/// use strida::random::{RandomState, Stream, default_rng};
///
/// fn walk<'a>(rng: impl Into<Stream<'a>>, steps: usize) -> strida::Result<Array> {
///     rng.into().standard_normal(steps)?.cumsum(0)
/// }
///
/// assert_ne!(walk(&mut default_rng(1), 9)?, walk(&mut RandomState::new(1), 9)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream<'a> {
    pub(crate) bits: &'a mut BitGenerator,
    /// Only the legacy algorithms have this. They make normals in pairs, and keep the second here.
    pub(crate) spare_normal: Option<&'a mut Option<f64>>,
}

impl<'a> Stream<'a> {
    /// Draws from `bits` as a [`Generator`](crate::Generator) does.
    pub fn new(bits: &'a mut BitGenerator) -> Self {
        Self { bits, spare_normal: None }
    }

    /// Draws from `bits` as a [`RandomState`](crate::RandomState) does. That makes normal values in
    /// pairs, and keeps an unused one in `spare_normal`.
    pub fn legacy(bits: &'a mut BitGenerator, spare_normal: &'a mut Option<f64>) -> Self {
        Self { bits, spare_normal: Some(spare_normal) }
    }

    #[inline(always)]
    pub(crate) fn is_legacy(&self) -> bool {
        self.spare_normal.is_some()
    }

    /// A uniform value in `[0, 1)`.
    #[inline]
    pub(crate) fn unit(&mut self) -> f64 {
        let word = self.bits.u64();
        self.bits.to_f64(word)
    }

    pub(crate) fn byte_vec(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = try_vec(length)?;
        bytes.resize(length, 0);
        // NumPy draws a word even for no bytes.
        if length == 0 {
            self.bits.u32();
        }
        self.bits.fill_u8(&mut bytes);
        Ok(bytes)
    }
}

impl<'a> From<&'a mut Stream<'_>> for Stream<'a> {
    #[inline]
    fn from(stream: &'a mut Stream<'_>) -> Self {
        Self { bits: stream.bits, spare_normal: stream.spare_normal.as_deref_mut() }
    }
}
