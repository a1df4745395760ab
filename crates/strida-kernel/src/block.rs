//! The two-dimensional piece of work that a kernel is given.

/// One operand of a [`Block`]: its first element, and the byte steps along both dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Strided {
    /// The first element. Kernels never write through an input's pointer.
    pub ptr: *mut u8,
    /// The step to the next element of a row.
    pub inner: isize,
    /// The step to the next row.
    pub outer: isize,
}

impl Strided {
    /// An operand that starts at `ptr`.
    #[inline]
    pub const fn new(ptr: *const u8, inner: isize, outer: isize) -> Self {
        Self { ptr: ptr.cast_mut(), inner, outer }
    }

    /// Rows of `width` elements of `itemsize` bytes, with no gaps.
    #[inline]
    pub const fn dense(ptr: *const u8, itemsize: usize, width: usize) -> Self {
        Self::new(ptr, itemsize as isize, (itemsize * width) as isize)
    }

    /// The address of an element.
    #[inline(always)]
    pub const fn at(self, row: usize, column: usize) -> *mut u8 {
        let down = (row as isize).wrapping_mul(self.outer);
        self.ptr.wrapping_offset(down.wrapping_add((column as isize).wrapping_mul(self.inner)))
    }

    /// The same steps, starting from another element.
    #[inline(always)]
    #[must_use]
    pub const fn offset(self, row: usize, column: usize) -> Self {
        Self { ptr: self.at(row, column), ..self }
    }

    /// Whether rows of `width` elements join up into one long row.
    #[inline]
    pub fn is_flat(self, width: usize) -> bool {
        self.inner.checked_mul(width as isize) == Some(self.outer)
    }

    /// The same elements, with rows and columns exchanged.
    #[inline]
    #[must_use]
    pub const fn transposed(self) -> Self {
        Self { ptr: self.ptr, inner: self.outer, outer: self.inner }
    }
}

/// `outer` rows of `inner` elements of each operand, inputs first.
///
/// The second dimension is what keeps short rows fast: one call covers many of them.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    operands: &'a [Strided],
    inner: usize,
    outer: usize,
}

impl<'a> Block<'a> {
    /// A block of `outer` rows of `inner` elements. Either may be zero.
    #[inline]
    pub const fn new(operands: &'a [Strided], inner: usize, outer: usize) -> Self {
        Self { operands, inner, outer }
    }

    /// The operands.
    #[inline]
    pub const fn operands(&self) -> &'a [Strided] {
        self.operands
    }

    /// The operands of a kernel that takes exactly `N`.
    ///
    /// # Panics
    /// If there are not `N` of them.
    #[inline(always)]
    pub fn split<const N: usize>(&self) -> [Strided; N] {
        match self.operands.try_into() {
            Ok(operands) => operands,
            Err(_) => wrong_count(self.operands.len(), N),
        }
    }

    /// The number of elements in a row.
    #[inline]
    pub const fn inner(&self) -> usize {
        self.inner
    }

    /// The number of rows.
    #[inline]
    pub const fn outer(&self) -> usize {
        self.outer
    }

    /// Calls `each` with the operands' addresses at every position, row by row, until it fails.
    #[inline(always)]
    pub fn try_for_each<const N: usize, E>(
        &self,
        mut each: impl FnMut([*mut u8; N]) -> Result<(), E>,
    ) -> Result<(), E> {
        let operands = self.split::<N>();
        for row in 0..self.outer {
            for column in 0..self.inner {
                each(core::array::from_fn(|i| operands[i].at(row, column)))?;
            }
        }
        Ok(())
    }
}

#[cold]
fn wrong_count(given: usize, wanted: usize) -> ! {
    panic!("a kernel for {wanted} operands was given {given}")
}
