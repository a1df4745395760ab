//! Loops from safe closures that borrow their inputs, so that nothing which owns resources is cloned.

use alloc::boxed::Box;

use strida_dtype::{Class, DType, Element, Result, assign_element, ensure, err, read_element};

use crate::{Block, Context, Loop};

impl Loop {
    /// A loop that lends each element to `f`, which may fail.
    ///
    /// ```
    /// # use strida_dtype::{Element, StorageOf};
    /// # use strida_kernel::Loop;
    /// #[derive(Clone, Default)]
    /// struct Path(Vec<[f64; 2]>);
    /// # impl Element for Path {
    /// #     const NAME: &'static str = "path";
    /// #     const STORAGE: StorageOf<Self> = StorageOf::owning();
    /// #     fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
    /// #         write!(out, "{:?}", self.0)
    /// #     }
    /// # }
    /// let corners = Loop::borrowing_unary(|path: &Path| Ok(path.0.len() as i64));
    /// assert_eq!(corners.to_string(), "path -> int64");
    /// ```
    pub fn borrowing_unary<A: Element, R: Element>(
        f: impl Fn(&A) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        Self::borrowing::<A, A, R, _>(&[A::dtype().class()], move |a, _| f(a))
    }

    /// A loop that lends each pair of elements to `f`, which may fail.
    pub fn borrowing_binary<A: Element, B: Element, R: Element>(
        f: impl Fn(&A, &B) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        Self::borrowing(&[A::dtype().class(), B::dtype().class()], f)
    }

    /// A lone input is given to `f` twice.
    fn borrowing<A: Element, B: Element, R: Element, F>(inputs: &[Class], f: F) -> Self
    where
        F: Fn(&A, &B) -> Result<R> + Send + Sync + 'static,
    {
        // SAFETY: `run` checks the dtypes and its data.
        let kernel =
            unsafe { Self::checked(inputs, &[R::dtype().class()], run::<A, B, R, F>, Box::new(f)) };
        kernel.with_cost(10.0)
    }
}

/// # Safety
/// As for [`read_element`], and nothing writes to the element meanwhile.
#[inline(always)]
unsafe fn lend<T: Element, R>(at: *const u8, dtype: &DType, to: impl FnOnce(&T) -> R) -> R {
    // SAFETY: the caller's promise. A plain element may be misaligned, or be a bool of any byte.
    unsafe {
        match const { T::STORAGE.is_plain() } || dtype.is_plain() {
            true => to(&read_element(at)),
            false => to(&*at.cast::<T>()),
        }
    }
}

unsafe fn run<A: Element, B: Element, R: Element, F>(
    context: &Context<'_>,
    block: &Block<'_>,
) -> Result<()>
where
    F: Fn(&A, &B) -> Result<R> + 'static,
{
    let (dtypes, operands, kernel) = (context.dtypes(), block.operands(), context.kernel());
    let f: &F = context.data().ok_or_else(|| err!(Value, "the loop {kernel} lost its closure"))?;
    ensure!(matches!(dtypes.len(), 2 | 3), Value, "the loop {kernel} got the wrong operands");
    let (second, last) = (dtypes.len() - 2, dtypes.len() - 1);
    dtypes[0].check_holds::<A>()?;
    dtypes[second].check_holds::<B>()?;
    dtypes[last].check_holds::<R>()?;
    let operands = [operands[0], operands[second], operands[last]];
    Block::new(&operands, block.inner(), block.outer()).try_for_each(|[a, b, out]| {
        // SAFETY: the dtypes hold these types, and the caller's side of `LoopFn` covers the block. The
        // output, which may be an input, is written once the inputs have been given back.
        unsafe {
            let value = lend(a, &dtypes[0], |a| lend(b, &dtypes[second], |b| f(a, b)))?;
            assign_element(out, value);
        }
        Ok(())
    })
}
