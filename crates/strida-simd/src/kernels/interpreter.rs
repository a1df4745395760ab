//! The [`Interpreter`] of fused code.
//!
//! The accumulator is two *halves* of one to five registers each, and the code is compiled for each
//! of the five sizes. A block takes the size that covers its rows best. The second half ends where the
//! chunk does, and overlaps the first if the chunk is short. So any row of at least one register needs
//! no masks and no tail, and all loads of an element still come before its last store.
//!
//! An opcode is the operation of the ufunc's own loop, on operands from some [`Source`].

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_dtype::Result;
use strida_kernel::cache::{LINE, prefetch_near};
use strida_kernel::{Backend, Block, FpFlags, Interpreter, Key, Op, Opcode, Routine, register};

use super::binding::{Bindings, Bound, pair};
use super::cast::{IntToDouble, IntToSingle, Resize};
use super::dense::Step;
use super::stored::{Stored, load_as, shrink_masks};
use crate::ops::{Lanewise, Predicate, integer, real};
use crate::packed::{Integer, Kernel, Packed, read_bits};
use crate::{Float, Isa, Real, Vector};

/// The most registers in a half.
const MOST: usize = 5;
/// Those in a half for a long row, whose chunks are then whole lines of any operand.
const HALF: usize = 4;
/// The registers that a long row fills.
const LONG_ROW: usize = 128;
/// Choosing the instructions for a chunk takes as long as computing this many registers.
const CHUNK_COST: usize = 2;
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
        let registers = block.inner().div_ceil(B::BYTES / I::SIZE);
        let cost = |half: &usize| registers.div_ceil(2 * half) * (2 * half + CHUNK_COST);
        let best = [1, 2, 3, HALF, MOST].into_iter().min_by_key(cost);
        // SAFETY: the contract of `Interpreter`. A half that is longer than a row is never the best.
        unsafe {
            let bindings = *Bindings::of(block, I::SIZE);
            match best.filter(|_| registers < LONG_ROW).unwrap_or(HALF) {
                1 => walk::<B, F, I, 1>(isa, block, bindings),
                2 => walk::<B, F, I, 2>(isa, block, bindings),
                3 => walk::<B, F, I, 3>(isa, block, bindings),
                HALF => walk::<B, F, I, HALF>(isa, block, bindings),
                _ => walk::<B, F, I, MOST>(isa, block, bindings),
            }
        }
    }
}

/// Cuts the rows of a block into chunks, and computes each.
///
/// # Safety
/// The contract of [`Interpreter`]. The bindings are the block's, and a row fills `H` registers.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn walk<B: Packed, F: Real, I: Integer + Stored, const H: usize>(
    isa: B::Isa,
    block: &Block<'_>,
    bindings: Bindings,
) {
    let (width, whole) = (block.inner(), 2 * H * B::BYTES / I::SIZE);
    // A row's first chunk may be this much shorter, to bring the later stores to the start of a line.
    let spare = match width * I::SIZE / B::BYTES {
        LONG_ROW.. => whole / 2,
        _ => (width.next_multiple_of(whole) - width).min(whole / 2),
    };
    let (body, store) = bindings.split();
    for row in 0..block.outer() {
        // SAFETY: the rows are started in order, and each chunk lies in its row.
        unsafe {
            bindings.start_row::<B>(isa, row, 2 * H);
            let mut index = bindings.pitch.wrapping_mul(row as isize) as usize;
            let output = store.as_ref().map_or(0, |store| store.addresses[0].addr());
            let skew = output.wrapping_add(index.wrapping_mul(I::SIZE)) % LINE / I::SIZE;
            let (mut left, mut overlap) = (width, if skew <= spare { skew } else { 0 });
            while left > 0 {
                // The last chunk must fill a half too.
                let len =
                    if left <= whole { left } else { (whole - overlap).min(left - whole / 2) };
                let chunk = Chunk { index, shifted: index.wrapping_add(len).wrapping_sub(whole) };
                for first in bindings.leads() {
                    let ahead = first.wrapping_add(index.wrapping_mul(I::SIZE)).wrapping_add(AHEAD);
                    for line in 0..(2 * H * B::BYTES).div_ceil(LINE) {
                        prefetch_near(ahead.wrapping_add(line * LINE));
                    }
                }
                chunk.run::<B, F, I, H>(isa, &*body, store.as_ref(), bindings.streams);
                (index, left, overlap) = (index.wrapping_add(len), left - len, 0);
            }
        }
    }
}

/// Matches a [`Bound::code`] with the opcodes and the pairs. Those that can be in a pair come first.
macro_rules! choose {
    (
        $step:ident, $held:ident;
        first $first:ident, second $second:ident, either $($either:ident)+;
        $($opcode:ident $(if $guard:expr)? => $body:expr,)+
    ) => {
        choose!(@firsts $step, $held; [$first $($either)+] [$second $($either)+] [$second $first];
            [$first $second $($either)+]; $($opcode $(if $guard)? => $body,)+)
    };
    (@firsts $step:ident, $held:ident; [$first:ident $($firsts:ident)*] [$($seconds:ident)+]
        [$($pairs:ident)+]; $($rest:tt)+) => {
        choose!(@firsts $step, $held; [$($firsts)*] [$($seconds)+] [$($pairs)+ $($first $seconds)+];
            $($rest)+)
    };
    (@firsts $step:ident, $held:ident; [] $seconds:tt [$($first:ident $second:ident)+];
        [$($single:ident)+]; $($opcode:ident $(if $guard:expr)? => $body:expr,)+) => {
        match $step.instruction.code() {
            $(Code::<{ Opcode::$single as u8 }>::CODE => $step.plain::<F, { Opcode::$single as u8 }>($held),)+
            $(Code::<{ pair(Opcode::$first, Opcode::$second).unwrap() }>::CODE => {
                $step.plain::<F, { Opcode::$first as u8 }>($held);
                let instruction = $step.instruction.second();
                Machine { instruction, ..$step }.plain::<F, { Opcode::$second as u8 }>($held);
            })+
            $(Code::<{ Opcode::$opcode as u8 }>::CODE $(if $guard)? => $body,)+
            // A call here would make the compiler keep the accumulator in memory.
            code => debug_assert!(false, "no loop of this lane has the opcode {code}"),
        }
    };
}

/// Makes a pattern of a constant expression.
struct Code<const CODE: u8>;

impl<const CODE: u8> Code<CODE> {
    const CODE: u8 = CODE;
}

/// The elements of a row that the accumulator holds.
#[derive(Clone, Copy)]
struct Chunk {
    /// That of its first element, as [`Bindings`] count.
    index: usize,
    /// That of the second half's first element, less the length of a half. It is `index` in a whole
    /// chunk.
    shifted: usize,
}

impl Chunk {
    /// # Safety
    /// The contract of [`Interpreter`], and the chunk has `H` to `2 * H` registers of elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run<B: Packed, F: Real, I: Integer + Stored, const H: usize>(
        self,
        isa: B::Isa,
        body: &[Bound],
        store: Option<&Bound>,
        streams: bool,
    ) {
        let held = &mut [[B::splat::<u8>(isa, 0); H]; 2];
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
                    step.apply::<$op, $x, $y>(held)
                };
            }
            // SAFETY: the caller's promise. An opcode's operands are as its source or sink needs.
            unsafe {
                choose! {
                    step, held;
                    first Load, second Store, either Add Subtract SubtractFrom Multiply MultiplyScalar;
                    LoadBool => apply!(Replace, Truth),
                    LoadFloat32 => apply!(Replace, Single),
                    LoadInt32AsInt => apply!(Replace, Cast<Resize<i32, I>>),
                    LoadUint8 => apply!(Replace, AsFloat<u8>),
                    LoadInt16 => apply!(Replace, AsFloat<i16>),
                    LoadInt32 => apply!(Replace, AsFloat<i32>),
                    LoadInt64 if const { I::SIZE == 8 } => apply!(Replace, AsFloat<i64>),
                    StoreBool => step.store_bools(held),
                    StoreFloat32 => step.store::<Single>(held),

                    Divide => apply!(real::Divide<F>),
                    DivideInto => apply!(Swapped<real::Divide<F>>),
                    Maximum => apply!(real::Maximum<F>),
                    Minimum => apply!(real::Minimum<F>),
                    Clip => apply!(real::Clip<F>),
                    Negative => apply!(real::Negative<F>),
                    Absolute => apply!(real::Absolute<F>),
                    Square => apply!(real::Square<F>),
                    Sqrt => apply!(real::Sqrt<F>),
                    Rint => apply!(real::Rint<F>),
                    Floor => apply!(real::Floor<F>),
                    AddProduct => apply!(OfProduct<real::Add<F>, F>),
                    SubtractProduct => apply!(OfProduct<real::Subtract<F>, F>),
                    Less => apply!(Test<real::Less<F>, I>),
                    LessEqual => apply!(Test<real::LessEqual<F>, I>),
                    Greater => apply!(Test<real::Greater<F>, I>),
                    GreaterEqual => apply!(Test<real::GreaterEqual<F>, I>),
                    Equal => apply!(Test<real::Equal<F>, I>),
                    NotEqual => apply!(Test<real::NotEqual<F>, I>),

                    IntAdd => apply!(integer::Add<I>),
                    IntSubtract => apply!(integer::Subtract<I>),
                    IntSubtractFrom => apply!(Swapped<integer::Subtract<I>>),
                    IntMultiply => apply!(integer::Multiply<I>),
                    IntMaximum => apply!(integer::Maximum<I>),
                    IntMinimum => apply!(integer::Minimum<I>),
                    IntClip => apply!(integer::Clip<I>),
                    And => apply!(integer::BitwiseAnd<I>),
                    Or => apply!(integer::BitwiseOr<I>),
                    Xor => apply!(integer::BitwiseXor<I>),
                    Invert => apply!(integer::Invert<I>),
                    IntLess => apply!(Test<integer::Less<I>, I>),
                    IntLessEqual => apply!(Test<integer::LessEqual<I>, I>),
                    IntGreater => apply!(Test<integer::Greater<I>, I>),
                    IntGreaterEqual => apply!(Test<integer::GreaterEqual<I>, I>),
                    IntEqual => apply!(Test<integer::Equal<I>, I>),
                    IntNotEqual => apply!(Test<integer::NotEqual<I>, I>),

                    AndBool => apply!(integer::BitwiseAnd<I>, Truth),
                    OrBool => apply!(integer::BitwiseOr<I>, Truth),
                    MaskToFloat => apply!(OneWhereSet<F>),
                    Select => apply!(Where<0>),
                    SelectIf => apply!(Where<1>, Truth),
                    SelectUnless => apply!(Where<2>, Truth),
                    SelectIfMask => apply!(Where<1>),
                    SelectUnlessMask => apply!(Where<2>),

                    LoadScalar => apply!(Replace, Scalar),
                    AddScalar => apply!(real::Add<F>, Scalar),
                    SubtractScalar => apply!(real::Subtract<F>, Scalar),
                    SubtractFromScalar => apply!(Swapped<real::Subtract<F>>, Scalar),
                    AddScaled => apply!(OfProduct<real::Add<F>, F>, Run, Scalar),
                    SubtractScaled => apply!(OfProduct<real::Subtract<F>, F>, Run, Scalar),
                }
            }
        }
        if let Some(store) = store {
            // SAFETY: the caller's promise.
            unsafe { machine(store).finish(held, streams) };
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

    /// Where each half of an operand starts, if its elements have `size` bytes. Those of a cell follow
    /// each other.
    #[inline(always)]
    fn halves(self, operand: usize, size: usize) -> [*mut u8; 2] {
        let (Chunk { index, shifted }, moves) = (self.chunk, self.instruction.moves(operand));
        let at = |index: usize| {
            self.instruction.addresses[operand].wrapping_add((index & moves).wrapping_mul(size))
        };
        [at(index), at(shifted).wrapping_add(H * Self::LANES * size)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn apply<Op: Lanewise, X: Source, Y: Source>(self, held: &mut [[B; H]; 2]) {
        // SAFETY: the caller's promise.
        unsafe {
            let (xs, ys) = (self.halves(0, X::size::<I>()), self.halves(1, Y::size::<I>()));
            for half in 0..2 {
                let a = held[half];
                let x = if Op::INPUTS > 1 { X::half::<B, I, H>(self.isa, xs[half]) } else { a };
                let y = if Op::INPUTS > 2 { Y::half::<B, I, H>(self.isa, ys[half]) } else { a };
                for index in 0..H {
                    held[half][index] =
                        Op::apply([a[index], x[index], y[index]], &mut { FpFlags::NONE });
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

    /// One of the instructions that can be in a pair.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn plain<F: Real, const OPCODE: u8>(self, held: &mut [[B; H]; 2]) {
        // SAFETY: the caller's promise.
        unsafe {
            if const { OPCODE == Opcode::Load as u8 } {
                self.apply::<Replace, Run, Plain>(held);
            } else if const { OPCODE == Opcode::Add as u8 } {
                self.apply::<real::Add<F>, Run, Plain>(held);
            } else if const { OPCODE == Opcode::Subtract as u8 } {
                self.apply::<real::Subtract<F>, Run, Plain>(held);
            } else if const { OPCODE == Opcode::SubtractFrom as u8 } {
                self.apply::<Swapped<real::Subtract<F>>, Run, Plain>(held);
            } else if const { OPCODE == Opcode::Multiply as u8 } {
                self.apply::<real::Multiply<F>, Run, Plain>(held);
            } else if const { OPCODE == Opcode::MultiplyScalar as u8 } {
                self.apply::<real::Multiply<F>, Scalar, Plain>(held);
            } else {
                self.store::<Plain>(held);
            }
        }
    }

    /// The plain store that ends the code.
    #[inline(always)]
    unsafe fn finish(self, held: &[[B; H]; 2], streams: bool) {
        // SAFETY: the caller's promise, and only whole lines are streamed.
        unsafe {
            let is_whole = const { H >= HALF && (2 * H * B::BYTES).is_multiple_of(LINE) }
                && self.chunk.shifted == self.chunk.index;
            match streams && is_whole && self.halves(0, I::SIZE)[0].addr().is_multiple_of(LINE) {
                true => self.store::<Streamed>(held),
                false => self.store::<Plain>(held),
            }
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

    /// # Safety
    /// The elements of `H` registers start at `row`.
    #[inline(always)]
    unsafe fn half<B: Packed, I: Integer + Stored, const H: usize>(
        isa: B::Isa,
        row: *mut u8,
    ) -> [B; H] {
        let mut half = [B::splat::<u8>(isa, 0); H];
        for (index, register) in half.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *register = unsafe { Self::load::<B, I>(isa, row, index * B::BYTES / I::SIZE) };
        }
        half
    }
}

/// As [`Plain`], for the common instructions, which are worth longer code.
struct Run;

impl Source for Run {
    #[inline(always)]
    fn size<I: Integer>() -> usize {
        I::SIZE
    }

    #[inline(always)]
    unsafe fn load<B: Packed, I: Integer + Stored>(isa: B::Isa, row: *mut u8, at: usize) -> B {
        // SAFETY: the caller's promise.
        unsafe { Plain::load::<B, I>(isa, row, at) }
    }

    #[inline(always)]
    unsafe fn half<B: Packed, I: Integer + Stored, const H: usize>(
        isa: B::Isa,
        row: *mut u8,
    ) -> [B; H] {
        // SAFETY: the caller's promise, and lanes have four or eight bytes.
        unsafe { B::load_run(isa, row) }
    }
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
