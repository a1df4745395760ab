//! The [`Interpreter`] of fused code.
//!
//! The accumulator is two *halves* of one to five registers each, and the code is compiled for each
//! of the five sizes. The second half ends where the chunk does, and overlaps the first if the chunk
//! is short. So any row of at least one register needs no masks and no tail, and all loads of an
//! element still come before its last store.
//!
//! An opcode is the operation of the ufunc's own loop, on operands from some [`Source`].

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_dtype::Result;
use strida_kernel::cache::{LINE, prefetch_near};
use strida_kernel::{Backend, Block, FpFlags, Interpreter, Key, Op, Opcode, Routine, register};

use super::binding::{Bindings, Bound};
use super::cast::{IntToDouble, IntToSingle, Resize};
use super::dense::Step;
use super::stored::{Stored, load_as, shrink_masks};
use crate::ops::{Lanewise, Predicate, integer, real};
use crate::packed::{Integer, Kernel, Packed, read_bits};
use crate::{Float, Isa, Real, Vector};

/// The registers in a half of a whole chunk.
const HALF: usize = 4;
/// The most in a half of a row's last chunk. A short tail joins that chunk, since choosing the
/// instructions again would take longer than its arithmetic.
const MOST: usize = 5;
/// How far ahead a prefetch reaches, in bytes.
const AHEAD: usize = 2048;

/// # Safety
/// The processor has the instruction set.
pub(super) unsafe fn register_all<B: Packed>(backend: Backend) -> Result<()> {
    let kernels: [unsafe fn(&Block<'_>); 2] =
        [B::enter::<Interpret<f32, i32>>, B::enter::<Interpret<f64, i64>>];
    [4, 8].into_iter().zip(kernels).try_for_each(|(lane, run)| {
        let kernel = Interpreter { run, shortest_row: B::BYTES / lane };
        // SAFETY: the caller's promise, and the kernel is for that lane (invariant 8).
        unsafe { register(backend, Op::ONLY, Key::Size(lane), kernel) }
    })
}

/// The kernel for lanes that are the floats `F` or the integers `I`.
struct Interpret<F, I>(PhantomData<(F, I)>);

impl<F: Real, I: Integer + Stored> Kernel for Interpret<F, I> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(2 * MOST * B::BYTES <= Routine::CELL && size_of::<F>() == I::SIZE) };
        let lanes = B::BYTES / I::SIZE;
        let (width, whole) = (block.inner(), 2 * HALF * lanes);
        // SAFETY: the contract of `Interpreter`. Each chunk lies in its row, and has at least as many
        // elements as one of its halves.
        unsafe {
            let mut bindings = Bindings::new(block, I::SIZE);
            for row in 0..block.outer() {
                let start = bindings.pitch.wrapping_mul(row as isize) as usize;
                let code = bindings.start_row::<B>(isa, row, 2 * MOST);
                // In a long row, a short first chunk brings the stores to the start of a line.
                let (last, body) = code.split_last().unwrap_unchecked();
                let code = if last.word.opcode() == Opcode::Store {
                    (body, Some(last))
                } else {
                    (code, None)
                };
                let aligns = width >= 16 * whole
                    && matches!(last.word.opcode(), Opcode::Store | Opcode::Stream);
                let output = last.addresses[0].wrapping_add(start.wrapping_mul(I::SIZE));
                let lead = output.addr().wrapping_neg() % LINE / I::SIZE;
                let mut len = if aligns && lead > 0 { lead + LINE / I::SIZE } else { whole };
                let mut column = 0;
                while column < width {
                    let left = width - column;
                    len = if left <= 2 * MOST * lanes { left } else { len };
                    let chunk = Chunk { index: start.wrapping_add(column), len };
                    match len.div_ceil(2 * lanes) {
                        HALF => {
                            // Whole chunks follow each other with nothing to decide between them.
                            let more = if len == whole {
                                left.saturating_sub(2 * MOST * lanes + 1)
                            } else {
                                0
                            };
                            let end = column + more;
                            loop {
                                Chunk { index: start.wrapping_add(column), len }
                                    .run::<B, F, I, HALF>(isa, code);
                                if column + len > end {
                                    break;
                                }
                                column += len;
                            }
                        }
                        1 => chunk.run::<B, F, I, 1>(isa, code),
                        2 => chunk.run::<B, F, I, 2>(isa, code),
                        3 => chunk.run::<B, F, I, 3>(isa, code),
                        _ => chunk.run::<B, F, I, MOST>(isa, code),
                    }
                    (column, len) = (column + len, whole);
                }
            }
        }
    }
}

/// The elements of a row that the accumulator holds.
#[derive(Clone, Copy)]
struct Chunk {
    /// That of its first element, as [`Bindings`] count.
    index: usize,
    len: usize,
}

impl Chunk {
    /// # Safety
    /// The contract of [`Interpreter`], and the chunk has `H` to `2 * H` registers of elements. A plain
    /// store at the end of the code is given apart, which saves choosing it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run<B: Packed, F: Real, I: Integer + Stored, const H: usize>(
        self,
        isa: B::Isa,
        (body, store): (&[Bound], Option<&Bound>),
    ) {
        let mut held = [[B::splat::<u8>(isa, 0); H]; 2];
        let machine = |instruction: &Bound| Machine::<B, I, H> {
            isa,
            chunk: self,
            instruction: *instruction,
            lane: PhantomData,
        };
        for instruction in body {
            let step = machine(instruction);
            macro_rules! apply {
                ($op:ty) => {
                    apply!($op, Plain)
                };
                ($op:ty, $x:ty) => {
                    apply!($op, $x, Plain)
                };
                ($op:ty, $x:ty, $y:ty) => {
                    step.apply::<$op, $x, $y>(&mut held)
                };
            }
            // SAFETY: the caller's promise. An opcode's operands are as its source or sink needs.
            unsafe {
                match instruction.word.opcode() {
                    Opcode::Load => apply!(Replace),
                    Opcode::LoadBool => apply!(Replace, Truth),
                    Opcode::LoadFloat32 => apply!(Replace, Single),
                    Opcode::LoadInt32AsInt => apply!(Replace, Cast<Resize<i32, I>>),
                    Opcode::LoadUint8 => apply!(Replace, AsFloat<u8>),
                    Opcode::LoadInt16 => apply!(Replace, AsFloat<i16>),
                    Opcode::LoadInt32 => apply!(Replace, AsFloat<i32>),
                    Opcode::LoadInt64 if const { I::SIZE == 8 } => apply!(Replace, AsFloat<i64>),
                    Opcode::Store => step.store::<Plain>(&held),
                    Opcode::Stream => step.stream(&held),
                    Opcode::StoreBool => step.store_bools(&held),
                    Opcode::StoreFloat32 => step.store::<Single>(&held),
                    Opcode::Prefetch => step.prefetch(),

                    Opcode::Add => apply!(real::Add<F>),
                    Opcode::Subtract => apply!(real::Subtract<F>),
                    Opcode::SubtractFrom => apply!(Swapped<real::Subtract<F>>),
                    Opcode::Multiply => apply!(real::Multiply<F>),
                    Opcode::Divide => apply!(real::Divide<F>),
                    Opcode::DivideInto => apply!(Swapped<real::Divide<F>>),
                    Opcode::Maximum => apply!(real::Maximum<F>),
                    Opcode::Minimum => apply!(real::Minimum<F>),
                    Opcode::Clip => apply!(real::Clip<F>),
                    Opcode::Negative => apply!(real::Negative<F>),
                    Opcode::Absolute => apply!(real::Absolute<F>),
                    Opcode::Square => apply!(real::Square<F>),
                    Opcode::Sqrt => apply!(real::Sqrt<F>),
                    Opcode::AddProduct => apply!(OfProduct<real::Add<F>, F>),
                    Opcode::SubtractProduct => apply!(OfProduct<real::Subtract<F>, F>),
                    Opcode::Less => apply!(Test<real::Less<F>, I>),
                    Opcode::LessEqual => apply!(Test<real::LessEqual<F>, I>),
                    Opcode::Greater => apply!(Test<real::Greater<F>, I>),
                    Opcode::GreaterEqual => apply!(Test<real::GreaterEqual<F>, I>),
                    Opcode::Equal => apply!(Test<real::Equal<F>, I>),
                    Opcode::NotEqual => apply!(Test<real::NotEqual<F>, I>),

                    Opcode::IntAdd => apply!(integer::Add<I>),
                    Opcode::IntSubtract => apply!(integer::Subtract<I>),
                    Opcode::IntSubtractFrom => apply!(Swapped<integer::Subtract<I>>),
                    Opcode::IntMultiply => apply!(integer::Multiply<I>),
                    Opcode::IntMaximum => apply!(integer::Maximum<I>),
                    Opcode::IntMinimum => apply!(integer::Minimum<I>),
                    Opcode::IntClip => apply!(integer::Clip<I>),
                    Opcode::And => apply!(integer::BitwiseAnd<I>),
                    Opcode::Or => apply!(integer::BitwiseOr<I>),
                    Opcode::Xor => apply!(integer::BitwiseXor<I>),
                    Opcode::Invert => apply!(integer::Invert<I>),
                    Opcode::IntLess => apply!(Test<integer::Less<I>, I>),
                    Opcode::IntLessEqual => apply!(Test<integer::LessEqual<I>, I>),
                    Opcode::IntGreater => apply!(Test<integer::Greater<I>, I>),
                    Opcode::IntGreaterEqual => apply!(Test<integer::GreaterEqual<I>, I>),
                    Opcode::IntEqual => apply!(Test<integer::Equal<I>, I>),
                    Opcode::IntNotEqual => apply!(Test<integer::NotEqual<I>, I>),

                    Opcode::AndBool => apply!(integer::BitwiseAnd<I>, Truth),
                    Opcode::OrBool => apply!(integer::BitwiseOr<I>, Truth),
                    Opcode::MaskToFloat => apply!(OneWhereSet<F>),
                    Opcode::Select => apply!(Where<0>),
                    Opcode::SelectIf => apply!(Where<1>, Truth),
                    Opcode::SelectUnless => apply!(Where<2>, Truth),
                    Opcode::SelectIfMask => apply!(Where<1>),
                    Opcode::SelectUnlessMask => apply!(Where<2>),

                    Opcode::LoadScalar => apply!(Replace, Scalar),
                    Opcode::AddScalar => apply!(real::Add<F>, Scalar),
                    Opcode::SubtractScalar => apply!(real::Subtract<F>, Scalar),
                    Opcode::SubtractFromScalar => apply!(Swapped<real::Subtract<F>>, Scalar),
                    Opcode::MultiplyScalar => apply!(real::Multiply<F>, Scalar),
                    Opcode::AddScaled => apply!(OfProduct<real::Add<F>, F>, Plain, Scalar),
                    Opcode::SubtractScaled => {
                        apply!(OfProduct<real::Subtract<F>, F>, Plain, Scalar)
                    }
                    // A call here would make the compiler keep the accumulator in memory.
                    _ => debug_assert!(
                        false,
                        "no loop of this lane has {:?}",
                        instruction.word.opcode()
                    ),
                }
            }
        }
        if let Some(store) = store {
            // SAFETY: the caller's promise.
            unsafe { machine(store).store::<Plain>(&held) };
        }
    }
}

/// One instruction, on halves of `H` registers with lanes of `I`'s size.
#[derive(Clone, Copy)]
struct Machine<B: Packed, I, const H: usize> {
    isa: B::Isa,
    chunk: Chunk,
    instruction: Bound,
    lane: PhantomData<I>,
}

/// Each method needs what [`Chunk::run`] does, and operands that suit its source or sink.
#[allow(clippy::needless_range_loop, reason = "counted loops are sure to be unrolled")]
impl<B: Packed, I: Integer + Stored, const H: usize> Machine<B, I, H> {
    const LANES: usize = B::BYTES / I::SIZE;

    /// Where each half of an operand starts, if its elements have `size` bytes. Those of a cell are
    /// at its start and after the largest half.
    #[inline(always)]
    fn halves(self, operand: usize, size: usize) -> [*mut u8; 2] {
        let (Chunk { index, len }, moves) = (self.chunk, self.instruction.word.moves(operand));
        let second = index.wrapping_add(len - H * Self::LANES).wrapping_sub(MOST * Self::LANES);
        let second = (second & moves).wrapping_add(MOST * Self::LANES);
        let at = |index: usize| {
            self.instruction.addresses[operand].wrapping_add(index.wrapping_mul(size))
        };
        [at(index & moves), at(second)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn apply<Op: Lanewise, X: Source, Y: Source>(self, held: &mut [[B; H]; 2]) {
        // SAFETY: the caller's promise.
        unsafe {
            let (xs, ys) = (self.halves(0, X::size::<I>()), self.halves(1, Y::size::<I>()));
            for half in 0..2 {
                for index in 0..H {
                    let a = held[half][index];
                    let at = index * Self::LANES;
                    let x =
                        if Op::INPUTS > 1 { X::load::<B, I>(self.isa, xs[half], at) } else { a };
                    let y =
                        if Op::INPUTS > 2 { Y::load::<B, I>(self.isa, ys[half], at) } else { a };
                    held[half][index] = Op::apply([a, x, y], &mut { FpFlags::NONE });
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn store<X: Sink>(self, held: &[[B; H]; 2]) {
        // SAFETY: the caller's promise.
        unsafe {
            let xs = self.halves(0, X::size::<I>());
            for half in 0..2 {
                for index in 0..H {
                    X::store::<B, I>(held[half][index], xs[half], index * Self::LANES);
                }
            }
        }
    }

    /// One register of bools comes from as many of the accumulator's as a lane has bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn store_bools(self, held: &[[B; H]; 2]) {
        let (held, mut bools) = (held.as_flattened(), [held[0][0]; 3]);
        for group in 0..(2 * H).div_ceil(I::SIZE) {
            let unset = shrink_masks::<I, B>(
                #[inline(always)]
                |index| held[(group * I::SIZE + index).min(2 * H - 1)].is_zero::<I>(),
            );
            bools[group] = B::from_mask::<u8>(self.isa, !unset) & B::splat::<u8>(self.isa, 1);
        }
        let (xs, len) = (self.halves(0, 1), H * Self::LANES);
        for half in 0..2 {
            // SAFETY: the caller's promise, and those groups have the bools of both halves.
            unsafe {
                xs[half].copy_from_nonoverlapping(bools.as_ptr().cast::<u8>().add(half * len), len)
            };
        }
    }

    #[inline(always)]
    unsafe fn stream(self, held: &[[B; H]; 2]) {
        // SAFETY: the caller's promise, and only whole lines are streamed.
        unsafe {
            let is_whole = H == HALF && self.chunk.len == 2 * H * Self::LANES;
            match is_whole && self.halves(0, I::SIZE)[0].addr().is_multiple_of(LINE) {
                true => self.store::<Streamed>(held),
                false => self.store::<Plain>(held),
            }
        }
    }

    #[inline(always)]
    fn prefetch(self) {
        let first = self.halves(0, I::SIZE)[0];
        for line in 0..(2 * H * B::BYTES).div_ceil(LINE) {
            prefetch_near(first.wrapping_add(AHEAD + line * LINE));
        }
    }
}

/// A way for elements to get from memory into lanes.
trait Source {
    /// The bytes from one element to the next.
    fn size<I: Integer>() -> usize;

    /// # Safety
    /// A register's elements start at number `at` of `row`.
    unsafe fn load<B: Packed, I: Integer + Stored>(isa: B::Isa, row: *mut u8, at: usize) -> B;
}

/// A way for lanes to get to memory.
trait Sink {
    /// The bytes in an element.
    fn size<I: Integer>() -> usize;

    /// # Safety
    /// As for [`Source::load`].
    unsafe fn store<B: Packed, I: Integer>(lanes: B, row: *mut u8, at: usize);
}

/// Elements of the lane's size.
struct Plain;
/// One such element, for all the lanes.
struct Scalar;
/// Elements of the lane's size, written past the caches.
struct Streamed;
/// Bools, which are masks in a register.
struct Truth;
/// Float32, which is float64 in a register.
struct Single;
/// Integers, which are floats in a register.
struct AsFloat<T>(PhantomData<T>);
/// The input of a cast whose step writes one register.
struct Cast<S>(PhantomData<S>);

macro_rules! sources {
    ($([$($generics:tt)*] $type:ty, $size:expr => |$isa:ident, $row:ident, $at:pat_param| $body:expr;)+) => {$(
        impl<$($generics)*> Source for $type {
            #[inline(always)]
            fn size<I: Integer>() -> usize {
                $size
            }

            #[inline(always)]
            unsafe fn load<B: Packed, I: Integer + Stored>($isa: B::Isa, $row: *mut u8, $at: usize) -> B {
                // SAFETY: the caller's promise.
                unsafe { $body }
            }
        }
    )+};
}

sources! {
    [] Plain, I::SIZE => |isa, row, at| B::load(isa, row.add(at * I::SIZE));
    [] Scalar, 0 => |isa, row, _| B::splat::<I>(isa, read_bits::<I>(row, 0, 0));
    [] Truth, 1 => |isa, row, at| {
        B::from_mask::<I>(isa, !load_as::<u8, I, B>(isa, row.add(at), 0).is_zero::<I>())
    };
    [] Single, 4 => |isa, row, at| B::of(isa.load_f32(row.cast::<f32>().add(at)));
    [T: Integer + Stored] AsFloat<T>, T::SIZE => |isa, row, at| match const { I::SIZE } {
        4 => Cast::<IntToSingle<T, f32>>::load::<B, I>(isa, row, at),
        _ => Cast::<IntToDouble<T, f64>>::load::<B, I>(isa, row, at),
    };
    [S: Step] Cast<S>, S::SIZES[0] => |isa, row, at| {
        let (input, mut lanes) = (row.add(at * S::SIZES[0]), MaybeUninit::<B>::uninit());
        S::step::<B>(isa, [input; 3], lanes.as_mut_ptr().cast(), &mut { FpFlags::NONE });
        lanes.assume_init()
    };
}

macro_rules! sinks {
    ($($type:ty, $size:expr => |$lanes:ident, $row:ident, $at:ident| $body:expr;)+) => {$(
        impl Sink for $type {
            #[inline(always)]
            fn size<I: Integer>() -> usize {
                $size
            }

            #[inline(always)]
            unsafe fn store<B: Packed, I: Integer>($lanes: B, $row: *mut u8, $at: usize) {
                // SAFETY: the caller's promise.
                unsafe { $body }
            }
        }
    )+};
}

sinks! {
    Plain, I::SIZE => |lanes, row, at| lanes.store(row.add(at * I::SIZE));
    Streamed, I::SIZE => |lanes, row, at| lanes.floats::<f32>().stream(row.add(at * I::SIZE).cast());
    Single, 4 => |lanes, row, at| lanes.isa().store_f32(row.cast::<f32>().add(at), lanes.as_vector());
}

macro_rules! operations {
    ($([$($generics:tt)*] $type:ty, $inputs:literal = |$lanes:pat_param, $flags:pat_param| $body:expr;)+) => {$(
        impl<$($generics)*> Lanewise for $type {
            const INPUTS: usize = $inputs;

            #[inline(always)]
            fn apply<B: Packed>($lanes: [B; 3], $flags: &mut FpFlags) -> B {
                $body
            }
        }
    )+};
}

struct Replace;
struct Swapped<Op>(PhantomData<Op>);
struct OfProduct<Op, F>(PhantomData<(Op, F)>);
struct Test<Op, I>(PhantomData<(Op, I)>);
struct OneWhereSet<F>(PhantomData<F>);
/// `where`, with its input number `HELD` first.
struct Where<const HELD: usize>;

operations! {
    [] Replace, 2 = |[_, x, _], _| x;
    [Op: Lanewise] Swapped<Op>, 2 = |[a, x, y], flags| Op::apply([x, a, y], flags);
    [Op: Lanewise, F: Real] OfProduct<Op, F>, 3 = |[a, x, y], flags| {
        Op::apply([a, B::of(x.floats::<F>() * y.floats::<F>()), y], flags)
    };
    [Op: Predicate, I] Test<Op, I>, 2 = |[a, x, _], _| B::from_mask::<I>(a.isa(), Op::test([a, x]));
    [F: Real] OneWhereSet<F>, 1 = |[a, ..], _| a & B::of(a.floats::<F>().constant(1.0));
    [const HELD: usize] Where<HELD>, 3 = |[a, x, y], _| {
        let [mask, yes, no] = match HELD { 0 => [a, x, y], 1 => [x, a, y], _ => [x, y, a] };
        (mask & yes) | (!mask & no)
    };
}
