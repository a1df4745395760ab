//! A loop, readied for one call.

use core::any::Any;
use core::fmt;

use strida_dtype::{DType, Item, Result};

use crate::{Block, Loop, State, fp};

/// What a [`Loop`] is told besides its [`Block`]: the dtypes, its own data, and hints.
pub struct Context<'a> {
    kernel: &'a Loop,
    dtypes: &'a [DType],
    state: Option<State>,
    streaming: bool,
}

impl<'a> Context<'a> {
    /// Readies `kernel` for operands of `dtypes`. `constants` has the inputs that hold one value
    /// throughout the call, as far as the caller knows them; it may be empty.
    #[inline(always)]
    pub fn new(
        kernel: &'a Loop,
        dtypes: &'a [DType],
        constants: &[Option<Item<'_>>],
    ) -> Result<Self> {
        let state = kernel.prepare.map(|prepare| prepare(dtypes, constants)).transpose()?;
        Ok(Self { kernel, dtypes, state, streaming: false })
    }

    /// Sets the hint that [`is_streaming`](Self::is_streaming) gives.
    #[inline]
    #[must_use]
    pub fn streaming(mut self, streaming: bool) -> Self {
        self.streaming = streaming;
        self
    }

    /// Runs the loop over `block`.
    ///
    /// # Safety
    /// The dtypes are ones that the loop [resolved](Loop::resolve) or, for a cast, that its rule
    /// allows; and the block keeps the caller's side of [`LoopFn`](crate::LoopFn).
    #[inline(always)]
    pub unsafe fn run(&self, block: &Block<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        fp::counting(self.kernel.flags(), || unsafe { (self.kernel.function)(self, block) })
    }

    /// The loop.
    #[inline]
    pub fn kernel(&self) -> &'a Loop {
        self.kernel
    }

    /// The operands' dtypes, inputs first.
    #[inline]
    pub fn dtypes(&self) -> &'a [DType] {
        self.dtypes
    }

    /// What was given to [`Loop::with_data`], if it is a `T`.
    #[inline]
    pub fn data<T: Any>(&self) -> Option<&'a T> {
        self.kernel.data()
    }

    /// What the loop [prepared](Loop::with_prepare) for this call, if it is a `T`.
    #[inline]
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.state.as_deref()?.downcast_ref()
    }

    /// Whether the output is too large for the caches and its pages are mapped already, so that
    /// non-temporal stores pay. A loop that uses them must fence before it returns.
    #[inline]
    pub fn is_streaming(&self) -> bool {
        self.streaming
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("dtypes", &self.dtypes).finish_non_exhaustive()
    }
}
