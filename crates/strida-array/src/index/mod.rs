//! Indices, the `s!` macro that writes them, and the routines that use them.

mod access;
mod choose;
mod coordinates;
mod entry;
mod select;
mod take;

pub use choose::{Choose, choose, select};
pub use coordinates::{
    argwhere, flatnonzero, ix_, nonzero, ravel_multi_index, ravel_multi_index_with, unravel_index,
    unravel_index_in,
};
pub(crate) use entry::basic_items;
pub use entry::{Ellipsis, Index, IndexElement, Indices, NewAxis};
pub use select::{Compress, compress, copyto, copyto_with, place, putmask, select_where, r#where};
pub use strida_index::Mode;
pub use take::{Take, put, put_along_axis, put_with, take, take_along_axis, take_with};

/// An index, as between NumPy's square brackets. It expands to an array of [`Index`].
///
/// | NumPy | strida |
/// |---|---|
/// | `a[1, -1]` | `s![1, -1]` |
/// | `a[2:, :-1]` | `s![2.., ..-1]` |
/// | `a[::-1, 5:0:-2]` | `s![..;-1, 5..0;-2]` |
/// | `a[..., None]` | `s![Ellipsis, NewAxis]` |
/// | `a[rows, :, mask]` | `s![&rows, .., &mask]` |
/// | `a[[2, 0], True]` | `s![[2, 0], true]` |
///
/// With a negative step, the range still starts at its first bound, as in Python.
#[macro_export]
macro_rules! s {
    () => {
        [$crate::Ellipsis; 0]
    };
    ($($entry:expr $(; $step:expr)?),+ $(,)?) => {
        [$(
            #[allow(clippy::reversed_empty_ranges, clippy::double_parens, unused_parens)]
            $crate::Index::from(($entry $(, $step)?))
        ),+]
    };
}
