//! A summary of how an array lies in memory.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use strida_layout::Shape;

use crate::ArrayRef;

/// Prints an array's shape, strides, item size, dtype, flags and address. See [`ArrayRef::info`].
#[derive(Clone, Copy, Debug)]
pub struct Info<'a>(&'a ArrayRef);

impl ArrayRef {
    /// How the array lies in memory, for printing.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let text = array![[1, 2, 3], [4, 5, 6]].t().info().to_string();
    /// assert!(text.starts_with("shape:    (3, 2)\nstrides:  (4, 12)\n"));
    /// assert!(text.contains("flags:    F_CONTIGUOUS ALIGNED\n"));
    /// ```
    pub fn info(&self) -> Info<'_> {
        Info(self)
    }
}

impl fmt::Display for Info<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (array, flags) = (self.0, self.0.flags());
        let named = [
            ("C_CONTIGUOUS", flags.c_contiguous()),
            ("F_CONTIGUOUS", flags.f_contiguous()),
            ("OWNDATA", flags.owns_data()),
            ("WRITEABLE", flags.writeable()),
            ("ALIGNED", flags.aligned()),
        ];
        let set: Vec<_> = named.iter().filter(|(_, set)| *set).map(|(name, _)| *name).collect();
        let strides: Vec<_> = array.strides().iter().map(isize::to_string).collect();
        writeln!(f, "shape:    {}", Shape::from(array.shape()))?;
        writeln!(
            f,
            "strides:  ({}{})",
            strides.join(", "),
            if strides.len() == 1 { "," } else { "" }
        )?;
        writeln!(f, "itemsize: {}", array.itemsize())?;
        writeln!(f, "dtype:    {} ({})", array.dtype().name(), array.dtype().type_str())?;
        writeln!(f, "flags:    {}", if set.is_empty() { "none".into() } else { set.join(" ") })?;
        write!(f, "data:     {:p}", array.as_ptr())
    }
}
