//! What a sort or a partition is asked to do.

use alloc::string::String;
use alloc::vec::Vec;

/// How to sort or partition. The default is ascending, and not stable.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::SortOptions};
/// # strida_backend_scalar::install();
/// let mut scores = OwnedOperand::from_vec(vec![1, 3, 2], &[3], Order::C)?;
/// strida_order::sort(&mut scores, 0, &SortOptions::new().descending(true))?;
/// assert_eq!(scores.as_slice::<i32>()?, [3, 2, 1]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SortOptions {
    pub(crate) stable: bool,
    descending: bool,
    pub(crate) fields: Option<Vec<String>>,
}

impl SortOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether elements that tie, such as `0.0` and `-0.0`, must keep their order.
    pub fn stable(self, stable: bool) -> Self {
        Self { stable, ..self }
    }

    /// Whether the greatest element comes first. NaN and NaT still come last.
    pub fn descending(self, descending: bool) -> Self {
        Self { descending, ..self }
    }

    /// The fields of a record to compare first, as NumPy's `order`. The others then break ties.
    pub fn fields(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { fields: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// The goal of a partition about `places`, or with `None` of a sort. Selection is neither stable
    /// nor descending, so those partitions sort in full.
    pub(crate) fn goal<'a>(&self, places: Option<&'a [usize]>) -> Goal<'a> {
        match places {
            _ if self.descending => Goal::Descending,
            Some(places) if !self.stable => Goal::Places(places),
            _ => Goal::Ascending,
        }
    }
}

/// What to do to each row.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Ascending,
    Descending,
    /// Put at these places, which ascend, what sorting would put there.
    Places(&'a [usize]),
}
