//! The rows of the generated lists, and their registration.

use half::f16;
use strida_dtype::time::TimeUnit;
use strida_dtype::{CastKey, DType, Result, err};
use strida_kernel::{
    Backend, Cast, DenseKernel, Key, Loop, Op, Reduce, WideningReduce, find_in, register,
    register_cast_loop, register_loop,
};

use super::by_scalar::{ByScalar, WithScalar};
use super::cast::{NarrowChecked, Reformat};
use super::dense::{Dense, ScalarInRegister, Step, Streaming, sizes};
use super::fusable::fusable;
use super::gathered::Gathered;
use super::moves::{Fence, Gather, Stream};
use super::powers::Powers;
use super::reduce::{Few, GatheredGroups, GatheredRows, Groups, Onto, ReduceRows};
use super::short_rows::ShortRows;
use super::stored::Stored;
use crate::Real;
use crate::drive::{Body, Shared, Signature, Vectorized};
use crate::ops::{Lanewise, Neutral};
use crate::packed::{Integer, Packed};

pub(super) fn shared<B: Packed>() -> Shared {
    Shared {
        stream: strida_kernel::Stream { copy: B::enter::<Stream>, fence: B::enter::<Fence> },
        widen: B::enter::<Dense<Reformat<f16, f32>>>,
        narrow: B::enter::<Dense<NarrowChecked>>,
        half_lanes: B::BYTES / 4,
        gather: B::enter::<Gather<u32>>,
        gathers_alternate: B::GATHERS_ALTERNATE,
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
        Self::unrolled::<B, S, 1>(op, signature, cost)
    }

    /// As [`new`](Self::new), for a step so cheap that moving the pointers would take as long.
    pub(crate) const fn unrolled<B: Packed, S: Step, const STEPS: usize>(
        op: &'static str,
        signature: &str,
        cost: f32,
    ) -> Self {
        let (kernel, lanes) = (B::enter::<Dense<S, STEPS>>, B::BYTES / S::LANE);
        let body = Body::new(Signature::parse(signature), S::SIZES, kernel, lanes);
        assert!(STEPS * lanes <= DenseKernel::COPIES && STEPS * lanes * S::SIZES[0] <= 512);
        Self { op, body: Body { copies: STEPS * lanes, ..body }, cost }
    }

    /// An unrolled entry, with a kernel for short rows and one that makes streaming stores itself.
    /// Other loops stream from a buffer, which is slower, since the stores then do not overlap the
    /// arithmetic.
    pub(crate) const fn streaming<B: Packed, S: Step>(
        op: &'static str,
        signature: &str,
        cost: f32,
    ) -> Self {
        let entry = Self::unrolled::<B, S, 4>(op, signature, cost);
        assert!(!entry.body.halved);
        let body = Body {
            streaming: Some(B::enter::<Dense<Streaming<S>, 2>>),
            short_rows: Some(B::enter::<ShortRows<S>>),
            ..entry.body
        };
        Self { body, ..entry }
    }

    /// `power` of `T`, or of float16 by way of float32.
    pub(crate) const fn power<B: Packed, T: Real>(
        op: &'static str,
        signature: &str,
        cost: f32,
    ) -> Self {
        let (kernel, size) = (B::enter::<Powers<T>>, size_of::<T>());
        let body =
            Body::new(Signature::parse(signature), sizes(2, size, size), kernel, B::BYTES / size);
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

    /// Adds a kernel that keeps a scalar second input in a register, for a step of many loads.
    pub(crate) const fn or_scalar_in_register<B: Packed, S: Step>(self) -> Self {
        assert!(self.body.signature.has_sizes(S::SIZES) && self.body.lanes == B::BYTES / S::LANE);
        Self { body: Body { by_scalar: B::enter::<ScalarInRegister<S>>, ..self.body }, ..self }
    }

    /// Adds a kernel for when all the inputs are strided.
    pub(crate) const fn or_gathered<B: Packed, S: Step>(self) -> Self {
        assert!(self.body.signature.has_sizes(S::SIZES) && self.body.lanes == B::BYTES / S::LANE);
        Self { body: Body { gathered: Some(B::enter::<Gathered<S>>), ..self.body }, ..self }
    }

    /// Adds a kernel for whole blocks of short rows.
    pub(crate) const fn or_short_rows<B: Packed, S: Step>(self) -> Self {
        assert!(self.body.signature.has_sizes(S::SIZES) && self.body.lanes == B::BYTES / S::LANE);
        Self { body: Body { short_rows: Some(B::enter::<ShortRows<S>>), ..self.body }, ..self }
    }

    /// Makes a cast from floats that from complex numbers. Their real parts are a strided row of floats.
    pub(crate) const fn of_real_parts(self, signature: &str) -> Self {
        let (signature, [from, to, ..]) = (Signature::parse(signature), self.body.sizes);
        assert!(self.op.is_empty() && signature.has_sizes([2 * from, to, 0, 0]));
        Self { body: Body { signature, ..self.body }, ..self }
    }

    /// Has strided rows and tails of at least `count` elements go through buffers, and not to the
    /// portable loop.
    pub(crate) const fn buffered(self, count: usize) -> Self {
        Self { body: Body { buffered_from: count, ..self.body }, ..self }
    }

    /// Asks `test` about the name and the operands' letters.
    pub(super) fn passes(&self, test: fn(&str, &[u8]) -> bool) -> bool {
        self.body.signature.with_letters(|letters| test(self.op, letters))
    }

    /// The loop of `backend` for the same operation and dtypes.
    fn counterpart(&self, backend: Backend) -> Option<&'static Loop> {
        let found: Option<&Loop> = self.body.signature.with_classes(|classes| match *classes {
            [from, to] if self.op.is_empty() => {
                find_in::<Cast>(backend, Op::ONLY, Key::Cast(CastKey::Between(from, to)))
                    .map(|cast| &***cast)
            }
            _ => find_in::<Loop>(backend, Op::new(self.op), Key::Classes(classes))
                .map(|kernel| &**kernel),
        });
        found.filter(|found| found.inputs().len() == self.body.signature.inputs())
    }

    /// # Safety
    /// The processor has the instruction set of this entry and of `shared`.
    pub(super) unsafe fn register(
        &self,
        backend: Backend,
        narrower: Option<Backend>,
        portable: Backend,
        shared: Shared,
    ) -> Result<()> {
        let op = if self.op.is_empty() { Op::ONLY } else { Op::new(self.op) };
        let base = self
            .counterpart(portable)
            .ok_or_else(|| err!(NoLoop, "the backend '{portable}' lacks a loop of '{op}'"))?;
        let short = narrower.and_then(|narrower| self.counterpart(narrower));
        let fusable = self.body.signature.with_letters(|letters| fusable(self.op, letters));
        // SAFETY: the caller's promise. Both loops and the opcode are for the same classes
        // (invariant 8).
        let kernel = unsafe {
            Vectorized::replacing(base, short, self.body, shared, self.cost).with_fusable(fusable)
        };
        let kernel = narrower.into_iter().chain([portable]).fold(kernel, Loop::twin_of);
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
    is_for_times: bool,
}

impl Reduction {
    /// Fails to compile unless `T` has the size of the dtype with this `letter`.
    pub(crate) const fn new<B: Packed, T: Stored, Op: Neutral, const TREE: bool>(
        op: &'static str,
        letter: &str,
    ) -> Self {
        let signature = Signature::parse(letter);
        assert!(signature.has_sizes([T::LANE_BYTES, 0, 0, 0]));
        Self {
            op,
            signature,
            kernel: Reduce::new(B::enter::<ReduceRows<T, Op, TREE>>, B::enter::<Groups<T, Op>>)
                .with_few(B::enter::<Few<T, Op>>)
                .with_onto(B::enter::<Onto<T, Op>>),
            is_for_times: false,
        }
    }

    /// The kernels that go down columns, which need no neutral element. The same check applies.
    pub(crate) const fn of_columns<B: Packed, T: Stored, Op: Lanewise>(
        op: &'static str,
        letter: &str,
    ) -> Self {
        let signature = Signature::parse(letter);
        assert!(signature.has_sizes([T::LANE_BYTES, 0, 0, 0]));
        let mut kernel =
            Reduce::of_groups(B::enter::<Groups<T, Op>>).with_onto(B::enter::<Onto<T, Op>>);
        kernel.gathered_groups = Some(B::enter::<GatheredGroups<T, Op>>);
        Self { op, signature, kernel, is_for_times: false }
    }

    /// Adds the kernels for strided rows.
    pub(crate) const fn or_gathered<B: Packed, T: Stored, Op: Neutral>(self) -> Self {
        assert!(self.signature.has_sizes([T::LANE_BYTES, 0, 0, 0]));
        let (rows, groups) = (B::enter::<GatheredRows<T, Op>>, B::enter::<GatheredGroups<T, Op>>);
        Self { kernel: self.kernel.with_gathered(rows, groups), ..self }
    }

    /// Makes an entry for int64 serve `datetime64` and `timedelta64` in its place.
    pub(crate) const fn for_times(self) -> Self {
        assert!(self.signature.is_among(b"l"));
        Self { is_for_times: true, ..self }
    }

    /// Asks `test` about the name and the letter.
    pub(super) fn passes(&self, test: fn(&str, &[u8]) -> bool) -> bool {
        self.signature.with_letters(|letter| test(self.op, letter))
    }

    /// # Safety
    /// The processor has the instruction set of this entry.
    pub(super) unsafe fn register(&self, backend: Backend) -> Result<()> {
        let op = Op::new(self.op);
        // SAFETY: the caller's promise, and `new` checked the size (invariant 8). A kernel for bools
        // takes any byte but zero for true, as a cast does.
        self.signature.with_classes(|class| unsafe {
            if self.is_for_times {
                let times =
                    [DType::datetime, DType::timedelta].map(|it| it(TimeUnit::GENERIC).class());
                let add = |class: &[_]| register(backend, op, Key::Classes(class), self.kernel);
                return times.chunks(1).try_for_each(add);
            }
            if let Some(rows) = self.kernel.rows.filter(|_| self.signature.is_among(b"?")) {
                for byte in [DType::of::<i8>(), DType::of::<u8>()] {
                    let key = Key::Classes(&[byte.class(), class[0]]);
                    register(backend, op, key, WideningReduce(rows))?;
                }
            }
            register(backend, op, Key::Classes(class), self.kernel)
        })
    }
}
