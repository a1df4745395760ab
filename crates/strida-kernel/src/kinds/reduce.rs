//! Kernels that speed up the reductions of a reorderable loop.

use crate::{Block, KernelKind};

/// Faster ways to run the reduction tree of a [reorderable](crate::Loop::reorderable) loop whose
/// three operands are of one plain class. It is keyed on that class, once.
///
/// The engine can run the same tree with the elementwise loop alone, and uses that loop to merge
/// partial results. So a kernel must give the very bits that the tree does:
///
/// - `pairs(x)` combines neighbours, `x[0] ∘ x[1], x[2] ∘ x[3], ...`, passes an odd last one up
///   unchanged, and repeats until one is left.
/// - `row(x)` is `pairs(x)` for fewer than [`LANES`](Self::LANES) elements. Otherwise the whole
///   groups of `LANES` elements are combined by `pairs`, lane by lane, into `p`; each element of
///   the tail joins its lane, `p[i] = p[i] ∘ tail[i]`; and the lanes fold by halves,
///   `p[i] = p[i] ∘ p[i + 8]`, then by 4, 2 and 1.
///
/// The hardware flags that count are those of the elementwise loop.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reduce {
    /// Along the inner axis. The operands are `[input, output]`, and each of the `outer` rows gives
    /// `output.at(r, 0) = row(input[r, 0..inner])`. `inner` is at least 1, the input's rows are
    /// contiguous, and the output does not overlap them.
    pub rows: Option<unsafe fn(&Block<'_>)>,
    /// Along the outer axis. The operands are `[input, output]`, both with contiguous rows of
    /// `inner` elements, and `outer` counts the output's rows:
    /// `output[g, j] = pairs(input[GROUP * g..GROUP * (g + 1), j])`. The output may start where the
    /// input does, with the same steps; otherwise they do not overlap.
    pub groups: unsafe fn(&Block<'_>),
    /// Along a short outer axis, in one pass. The operands are `[input, output]`, which do not
    /// overlap and have contiguous rows of at least [`NARROWEST`](Self::NARROWEST) bytes. `outer` is
    /// at least 1 and below `LANES`, and `output[0, j] = pairs(input[0..outer, j])`.
    pub few: Option<unsafe fn(&Block<'_>)>,
    /// One group, merged into a stack of partial rows in the same pass. The operands are
    /// `[input, stack]`, which are as for [`few`](Self::few). With `k` for `outer`, which may be 0,
    /// `stack[0, j] = stack[0, j] ∘ (... ∘ (stack[k - 1, j] ∘ pairs(input[0..GROUP, j])))`.
    pub onto: Option<unsafe fn(&Block<'_>)>,
    /// As [`rows`](Self::rows), for input rows of any stride and at least `LANES` elements.
    pub gathered: Option<unsafe fn(&Block<'_>)>,
    /// As [`groups`](Self::groups), for such rows, which lie apart from the output.
    pub gathered_groups: Option<unsafe fn(&Block<'_>)>,
}

impl Reduce {
    /// The number of lanes in a row's tree, whatever the width of the vectors.
    pub const LANES: usize = 16;
    /// The number of rows that [`groups`](Self::groups) combines into one.
    pub const GROUP: usize = 8;
    /// The fewest bytes in a row of [`few`](Self::few) or [`onto`](Self::onto).
    pub const NARROWEST: usize = 64;

    /// A kernel for both axes.
    pub const fn new(rows: unsafe fn(&Block<'_>), groups: unsafe fn(&Block<'_>)) -> Self {
        Self { rows: Some(rows), ..Self::of_groups(groups) }
    }

    /// A kernel for the outer axis alone. The engine folds a long row into groups for it.
    pub const fn of_groups(groups: unsafe fn(&Block<'_>)) -> Self {
        Self { rows: None, groups, few: None, onto: None, gathered: None, gathered_groups: None }
    }

    /// Adds [`few`](Self::few).
    #[must_use]
    pub const fn with_few(self, few: unsafe fn(&Block<'_>)) -> Self {
        Self { few: Some(few), ..self }
    }

    /// Adds [`onto`](Self::onto).
    #[must_use]
    pub const fn with_onto(self, onto: unsafe fn(&Block<'_>)) -> Self {
        Self { onto: Some(onto), ..self }
    }

    /// Adds [`gathered`](Self::gathered) and [`gathered_groups`](Self::gathered_groups).
    #[must_use]
    pub const fn with_gathered(
        self,
        rows: unsafe fn(&Block<'_>),
        groups: unsafe fn(&Block<'_>),
    ) -> Self {
        Self { gathered: Some(rows), gathered_groups: Some(groups), ..self }
    }
}

impl KernelKind for Reduce {
    const NAME: &'static str = "reduce";
}

/// As [`Reduce::rows`], for an input of a narrower dtype than the loop's, which it casts as it reads.
/// It is keyed on the input's class and then the loop's, and must give what casting first would.
///
/// Rows are aligned and in native order, and have at least [`SHORTEST`](Self::SHORTEST) elements.
#[derive(Clone, Copy, Debug)]
pub struct WideningReduce(pub unsafe fn(&Block<'_>));

impl WideningReduce {
    /// The fewest elements in a row.
    pub const SHORTEST: usize = 8;
}

impl KernelKind for WideningReduce {
    const NAME: &'static str = "widening reduce";
}
