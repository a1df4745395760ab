//! A row of the generated list, and the loop that it stands for.

use strida_dtype::{ErrorKind, Result};
use strida_kernel::{FpFlags, Loop, Op, register_cast_loop, register_loop};
use strida_platform::HAS_STD;
use strida_simd::backend::Signature;

use super::each::Function;
use super::via_float32::ViaFloat32;
use crate::BACKEND;

/// Above this cost, starting a loop is a small part of the time for one element.
const SLOW: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    op: Op,
    signature: Signature,
    function: Function,
    cost: f32,
    counted: FpFlags,
    reorderable: bool,
}

impl Entry {
    /// Fails to compile unless `function` works on elements of the sizes in `signature`.
    pub(crate) const fn new(
        op: &'static str,
        signature: &str,
        mut function: Function,
        cost: f32,
    ) -> Self {
        let signature = Signature::parse(signature);
        let sizes = if function.halved { signature.widened() } else { signature };
        assert!(sizes.has_sizes(function.sizes));
        // A function that no entry refers to is not compiled.
        let has_one_output = signature.size(signature.inputs() + 1) == 0;
        // A single value's power is mostly a small whole one, which is quick.
        let is_slow = cost > SLOW && !matches!(op.as_bytes(), b"power");
        function.element = match function.halved {
            _ if signature.inputs() > 2 || !has_one_output || is_slow => None,
            true if HAS_STD && signature.is_among(b"e") => function.half_element,
            true => None,
            false => function.element,
        };
        function.half_element = None;
        Self {
            op: Op::new(op),
            signature,
            function,
            cost,
            counted: FpFlags::HARDWARE,
            reorderable: false,
        }
    }

    pub(crate) const fn counting(self, counted: FpFlags) -> Self {
        Self { counted, ..self }
    }

    pub(crate) const fn reorderable(self) -> Self {
        Self { reorderable: true, ..self }
    }

    pub(crate) const fn op(&self) -> Op {
        self.op
    }

    pub(crate) const fn signature(&self) -> Signature {
        self.signature
    }

    pub(crate) fn register_loop(&self) -> Result<()> {
        unless_duplicate(register_loop(BACKEND, self.op, self.to_loop()))
    }

    pub(crate) fn register_cast(&self) -> Result<()> {
        unless_duplicate(register_cast_loop(BACKEND, self.to_loop()))
    }

    fn to_loop(self) -> Loop {
        // SAFETY: `new` checked the sizes, and every bit pattern is a valid element.
        let kernel = unsafe {
            if self.function.halved {
                ViaFloat32::around(self.signature, self.function.run, self.function.element)
            } else {
                self.signature.raw_loop(self.function.run).with_element(self.function.element)
            }
        };
        let kernel = kernel.with_cost(self.cost).with_flags(self.counted);
        if self.reorderable { kernel.reorderable() } else { kernel }
    }
}

/// Passes over a kernel that an earlier selection has installed.
pub(crate) fn unless_duplicate(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::Duplicate { Ok(()) } else { Err(error) })
}
