//! The kernel that runs several steps of a fused expression with their values in registers.
//!
//! It interprets code for a machine with one *accumulator*, which holds a few dozen elements in
//! vector registers. An instruction combines them with one or two operands in memory, `x` and `y`.
//! The whole code runs on one such chunk before the next is loaded, so the cost of choosing an
//! instruction is shared by all the registers, and most intermediate values never reach memory.
//!
//! All elements of the accumulator have one size, its *lane*. A bool takes a whole lane there, as a
//! mask of all ones or all zeros, and is a byte in memory.

use crate::{Block, KernelKind, Key, Op, Strided, find};

/// What an [`Instruction`] does. Each gives the bits of the loop of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u8)]
#[allow(missing_docs, reason = "each comment covers the group below it")]
pub enum Opcode {
    /// The accumulator becomes `x`.
    Load,
    /// The accumulator becomes `x`, which is cast from a bool, a float32 or an integer.
    LoadBool,
    LoadFloat32,
    LoadInt32AsInt,
    LoadUint8,
    LoadInt16,
    LoadInt32,
    LoadInt64,
    /// `x` becomes the accumulator. `Stream` may write past the caches, under the caller's fence.
    Store,
    Stream,
    StoreBool,
    StoreFloat32,
    /// Starts to fetch a later part of `x`.
    Prefetch,

    /// Arithmetic on floats, with the accumulator on the left. `SubtractFrom` and `DivideInto` have
    /// it on the right.
    Add,
    Subtract,
    SubtractFrom,
    Multiply,
    Divide,
    DivideInto,
    Maximum,
    Minimum,
    Clip,
    Negative,
    Absolute,
    Square,
    Sqrt,
    /// The product of `x` and `y` is rounded, and then added or subtracted.
    AddProduct,
    SubtractProduct,
    /// Comparisons of floats.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,

    /// Arithmetic on integers, which have a sign where that matters.
    IntAdd,
    IntSubtract,
    IntSubtractFrom,
    IntMultiply,
    IntMaximum,
    IntMinimum,
    IntClip,
    And,
    Or,
    Xor,
    /// Inverts every bit, and so negates a mask.
    Invert,
    /// Comparisons of integers.
    IntLess,
    IntLessEqual,
    IntGreater,
    IntGreaterEqual,
    IntEqual,
    IntNotEqual,

    /// A mask, combined with the bools `x`.
    AndBool,
    OrBool,
    /// A mask, cast to floats.
    MaskToFloat,
    /// `where(accumulator, x, y)`, `where(x, accumulator, y)` and `where(x, y, accumulator)`.
    Select,
    SelectIf,
    SelectUnless,
}

impl Opcode {
    /// The opcode for the same operation with its input number `input` in the accumulator, and the
    /// others as `x` and `y` in their order. For a load, none is.
    pub fn holding(self, input: usize) -> Option<Self> {
        use Opcode::*;
        Some(match (self, input) {
            _ if self.is_load() => return None,
            (_, 0) => self,
            (Select, 1) => SelectIf,
            (Select, 2) => SelectUnless,
            (Subtract, 1) => SubtractFrom,
            (Divide, 1) => DivideInto,
            (IntSubtract, 1) => IntSubtractFrom,
            (Less, 1) => Greater,
            (LessEqual, 1) => GreaterEqual,
            (Greater, 1) => Less,
            (GreaterEqual, 1) => LessEqual,
            (IntLess, 1) => IntGreater,
            (IntLessEqual, 1) => IntGreaterEqual,
            (IntGreater, 1) => IntLess,
            (IntGreaterEqual, 1) => IntLessEqual,
            (Add | Multiply | Equal | NotEqual | AndBool | OrBool | And | Or | Xor, 1) => self,
            (IntAdd | IntMultiply | IntMaximum | IntMinimum | IntEqual | IntNotEqual, 1) => self,
            _ => return None,
        })
    }

    /// Whether it replaces the accumulator with `x`.
    pub fn is_load(self) -> bool {
        self as u8 <= Self::LoadInt64 as u8
    }
}

/// How an [`Interpreter`] does the work of a [`Loop`](crate::Loop).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fusable {
    /// The opcode, for the first input in the accumulator unless it is a load.
    pub opcode: Opcode,
    /// The lane, 4 or 8. An operation on bools alone has none, and suits either.
    pub lane: Option<u8>,
}

/// One step of an [`Interpreter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// The numbers of `x` and `y` among the block's operands. One that is not used is still valid.
    pub operands: [u32; 2],
}

/// Runs code over a block, for the lane that is its [size](Key::Size).
///
/// - The block's last operand is [the code](Self::code), which starts with a load and ends with a
///   store. A row has at least [`shortest_row`](Self::shortest_row) elements.
/// - Every other operand has contiguous rows of the dtype that its instructions name, or has an
///   inner stride of zero and is a *cell*: [`CELL`](Self::CELL) bytes that serve every chunk. A cell
///   holds copies of a constant, or a value that the code stores before it reads it.
/// - An operand that is stored to overlaps no other, unless it is exactly another and only the last
///   instruction stores to it.
///
/// The hardware's flags may be false ones, and do not tell which instruction raised them.
#[derive(Clone, Copy, Debug)]
pub struct Interpreter {
    /// The kernel.
    pub run: unsafe fn(&Block<'_>),
    /// The fewest elements in a row.
    pub shortest_row: usize,
}

impl Interpreter {
    /// The bytes of the largest accumulator.
    pub const CELL: usize = 512;

    /// The best backend's for lanes of `lane` bytes, if one has it.
    pub fn find(lane: usize) -> Option<Self> {
        find::<Self>(Op::ONLY, Key::Size(lane)).map(|kernel| **kernel)
    }

    /// The operand that stands for `code`: its address, and its length as the inner stride.
    #[inline]
    pub fn code(code: &[Instruction]) -> Strided {
        Strided::new(code.as_ptr().cast(), code.len() as isize, 0)
    }
}

impl KernelKind for Interpreter {
    const NAME: &'static str = "interpreter";
}
