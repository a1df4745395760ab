//! The rows of the generated lists, and their registration.

use half::f16;
use strida_dtype::{CastKey, Result, err};
use strida_kernel::{
    Backend, Cast, Key, Loop, Op, Reduce, find_in, register, register_cast_loop, register_loop,
};

use super::by_scalar::{ByScalar, WithScalar};
use super::cast::{NarrowChecked, Reformat};
use super::dense::{Dense, Step, sizes};
use super::moves::{Fence, Stream};
use super::reduce::{Groups, Rows};
use super::stored::Stored;
use crate::drive::{Body, Shared, Signature, Vectorized};
use crate::ops::Neutral;
use crate::packed::{Integer, Packed};

pub(super) fn shared<B: Packed>() -> Shared {
    Shared {
        stream: B::enter::<Stream>,
        fence: B::enter::<Fence>,
        widen: B::enter::<Dense<Reformat<f16, f32>>>,
        narrow: B::enter::<Dense<NarrowChecked>>,
        half_lanes: B::BYTES / 4,
    }
}

/// An elementwise loop, or a cast if its operation has no name.
pub(crate) struct Entry {
    op: &'static str,
    body: Body,
    cost: f32,
}

impl Entry {
    /// Fails to compile unless `S` works on elements of the sizes in `signature`, or on float32
    /// where that has float16.
    pub(crate) const fn new<B: Packed, S: Step>(
        op: &'static str,
        signature: &str,
        cost: f32,
    ) -> Self {
        let body = Body::new(
            Signature::parse(signature),
            S::SIZES,
            B::enter::<Dense<S>>,
            B::BYTES / S::LANE,
        );
        Self { op, body, cost }
    }

    /// A division, which leaves all but scalar divisors to the portable loop.
    pub(crate) const fn dividing<B: Packed, Op: WithScalar>(
        op: &'static str,
        signature: &str,
        cost: f32,
    ) -> Self {
        let (kernel, size) = (B::enter::<ByScalar<Op>>, Op::Lane::SIZE);
        let body =
            Body::new(Signature::parse(signature), sizes(2, size, size), kernel, B::BYTES / size);
        Self { op, body: Body { divides: true, ..body }, cost }
    }

    /// Adds a kernel for when the second input is a scalar.
    pub(crate) const fn or_by_scalar<B: Packed, Op: WithScalar>(self) -> Self {
        let size = Op::Lane::SIZE;
        assert!(
            self.body.signature.has_sizes(sizes(2, size, size))
                && self.body.lanes == B::BYTES / size
        );
        Self { body: Body { by_scalar: B::enter::<ByScalar<Op>>, ..self.body }, ..self }
    }

    /// Has strided rows and tails of at least `count` elements go through buffers, and not to the
    /// portable loop.
    pub(crate) const fn buffered(self, count: usize) -> Self {
        Self { body: Body { buffered_from: count, ..self.body }, ..self }
    }

    /// # Safety
    /// The processor has the instruction set of this entry and of `shared`.
    pub(super) unsafe fn register(
        &self,
        backend: Backend,
        portable: Backend,
        shared: Shared,
    ) -> Result<()> {
        let op = if self.op.is_empty() { Op::ONLY } else { Op::new(self.op) };
        let base: Option<&Loop> = self.body.signature.with_classes(|classes| match *classes {
            [from, to] if op == Op::ONLY => {
                find_in::<Cast>(portable, op, Key::Cast(CastKey::Between(from, to)))
                    .map(|cast| &***cast)
            }
            _ => find_in::<Loop>(portable, op, Key::Classes(classes)).map(|kernel| &**kernel),
        });
        let base = base.filter(|base| base.inputs().len() == self.body.signature.inputs());
        let base =
            base.ok_or_else(|| err!(NoLoop, "the backend '{portable}' lacks a loop of '{op}'"))?;
        // SAFETY: the caller's promise, and `base` is for the same classes (invariant 8).
        let kernel = unsafe { Vectorized::replacing(base, self.body, shared) }
            .with_cost(self.cost)
            .twin_of(portable);
        if op == Op::ONLY {
            register_cast_loop(backend, kernel)
        } else {
            register_loop(backend, op, kernel)
        }
    }
}

pub(crate) struct Reduction {
    op: &'static str,
    signature: Signature,
    kernel: Reduce,
}

impl Reduction {
    /// Fails to compile unless `T` has the size of the dtype with this `letter`.
    pub(crate) const fn new<B: Packed, T: Stored, Op: Neutral, const TREE: bool>(
        op: &'static str,
        letter: &str,
    ) -> Self {
        let signature = Signature::parse(letter);
        assert!(signature.has_sizes([T::HELD, 0, 0, 0]));
        Self {
            op,
            signature,
            kernel: Reduce::new(B::enter::<Rows<T, Op, TREE>>, B::enter::<Groups<T, Op>>),
        }
    }

    /// # Safety
    /// The processor has the instruction set of this entry.
    pub(super) unsafe fn register(&self, backend: Backend) -> Result<()> {
        // SAFETY: the caller's promise, and `new` checked the size (invariant 8).
        self.signature.with_classes(|class| unsafe {
            register(backend, Op::new(self.op), Key::Classes(class), self.kernel)
        })
    }
}
