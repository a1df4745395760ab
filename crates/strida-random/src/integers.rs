//! Arrays of uniform integers.

use strida_array::{
    Arg, Array, ArrayLike, DType, Element, Integers, IntoDType, Number, Result, Shape,
};
use strida_dtype::{Kind, ensure, err};

use crate::Stream;
use crate::parameter::{check_rows, constants, result_shape, shapes, whole, with_rows};
use crate::variates::bounded::{self, Pieces};

/// The options of [`Generator::integers`](crate::Generator::integers).
///
/// ```
/// use strida::random::{RandomIntegers, default_rng};
///
/// let mut rng = default_rng(3);
/// let pixels = RandomIntegers::new(&mut rng, 0, 255).endpoint().dtype("uint8").size([64, 64]).run()?;
/// assert_eq!(pixels.max(..)?.item::<u8>()?, 255);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct RandomIntegers<'a, Low, High> {
    low: Low,
    high: High,
    options: Options<'a>,
}

#[derive(Debug)]
struct Options<'a> {
    stream: Stream<'a>,
    size: Option<Result<Shape>>,
    dtype: Result<DType>,
    endpoint: bool,
}

impl<'a, Low: ArrayLike, High: ArrayLike> RandomIntegers<'a, Low, High> {
    /// Integers from `low` up to, but not including, `high`. Floats lose their fractions.
    pub fn new(rng: impl Into<Stream<'a>>, low: Low, high: High) -> Self {
        let dtype = Ok(DType::of::<i64>());
        Self {
            low,
            high,
            options: Options { stream: rng.into(), size: None, dtype, endpoint: false },
        }
    }

    /// Sets the shape, to which the bounds must broadcast. By default it is their own.
    pub fn size(mut self, size: impl Integers) -> Self {
        self.options.size = Some(size.to_shape());
        self
    }

    /// Sets the dtype, an integer one or bool. It is int64 by default. Those of under 32 bits take
    /// fewer random bits, and so give other values.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.options.dtype = dtype.into_dtype();
        self
    }

    /// Includes `high`.
    pub fn endpoint(mut self) -> Self {
        self.options.endpoint = true;
        self
    }

    /// Draws the integers.
    pub fn run(self) -> Result<Array> {
        self.options.run(&[self.low.to_arg()?, self.high.to_arg()?])
    }
}

impl Options<'_> {
    fn run(mut self, bounds: &[Arg<'_>; 2]) -> Result<Array> {
        let (dtype, size) = (self.dtype.clone()?, self.size.take().transpose()?);
        let width = 8 * dtype.itemsize() as u32;
        let limits = match (dtype.kind(), width) {
            (Kind::Bool, _) => [0, 1],
            (Kind::Int, 8 | 16 | 32 | 64) => [-1 << (width - 1), (1 << (width - 1)) - 1],
            (Kind::UInt, 8 | 16 | 32 | 64) => [0, (1 << width) - 1],
            _ => return Err(err!(DType, "random integers cannot be of {dtype}")),
        };
        ensure!(dtype.is_native(), Value, "the dtype must be in native byte order, not {dtype}");
        // As in NumPy, no bounds are wrong for no values.
        if let Some(size) = size.as_ref().filter(|size| size.contains(&0)) {
            return Array::builder(size).dtype(dtype).empty();
        }
        check_rows(bounds, |row| self.check(row, limits, &dtype))?;
        let shape = result_shape(size.as_deref(), shapes(bounds))?;
        let mut array = Array::builder(&shape).dtype(&dtype).empty()?;
        // Sums wrap alike with and without a sign.
        macro_rules! fill_as {
            ($unsigned:ty, $width:literal) => {{
                let mut out = array.view_as_mut(DType::of::<$unsigned>())?;
                self.fill::<_, $width>(bounds, &shape, out.as_slice_mut()?, |n| n as $unsigned)
            }};
        }
        match width {
            _ if dtype.kind() == Kind::Bool => fill_as!(u8, 1),
            8 => fill_as!(u8, 8),
            16 => fill_as!(u16, 16),
            32 => fill_as!(u32, 32),
            _ => fill_as!(u64, 64),
        }?;
        Ok(array)
    }

    /// The least and the greatest value.
    #[inline(always)]
    fn range(endpoint: bool, [low, high]: [Number; 2]) -> Option<[i128; 2]> {
        Some([whole(low)?, whole(high)?.saturating_sub((!endpoint).into())])
    }

    #[inline(always)]
    fn check(&self, row: [Number; 2], [least, most]: [i128; 2], dtype: &DType) -> Result<()> {
        let [low, high] = row;
        let Some([first, last]) = Self::range(self.endpoint, row) else {
            return Err(err!(Value, "low and high must be real numbers, not {low} and {high}"));
        };
        ensure!(first >= least, Value, "low is out of bounds for {dtype}: {low} is below {least}");
        ensure!(
            last <= most,
            Value,
            "high is out of bounds for {dtype}: {high} reaches past {most}"
        );
        let fault = match (first, self.endpoint) {
            (0, true) => "high < 0",
            (0, false) => "high <= 0",
            (_, true) => "low > high",
            (_, false) => "low >= high",
        };
        ensure!(first <= last, Value, "{fault}: there are no integers from {low} up to {high}");
        Ok(())
    }

    fn fill<T: Element + Copy, const WIDTH: u32>(
        mut self,
        bounds: &[Arg<'_>],
        shape: &[usize],
        out: &mut [T],
        narrow: impl Fn(u64) -> T + Copy,
    ) -> Result<()> {
        let start_and_span = |row| {
            let [first, last] = Self::range(self.endpoint, row).unwrap_or_default();
            (first as u64, (last as u64).wrapping_sub(first as u64) & (u64::MAX >> (64 - WIDTH)))
        };
        let stream = &mut self.stream;
        if let Some((start, span)) = constants(bounds).map(start_and_span) {
            bounded::fill::<T, WIDTH>(stream, span, out, move |n| narrow(start.wrapping_add(n)));
            return Ok(());
        }
        let (mut pieces, by_mask) = (Pieces::new(WIDTH), stream.is_legacy());
        with_rows(bounds, shape, |rows| {
            out.fill_with(|| {
                let (start, span) = start_and_span(rows.next());
                narrow(start.wrapping_add(pieces.draw(stream.bits, span, by_mask)))
            });
        })
    }
}
