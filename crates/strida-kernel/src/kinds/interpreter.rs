//! The kernel that runs several steps of a fused expression with their values in registers.
//!
//! It interprets code for a machine with one *accumulator*, which holds a few dozen elements in
//! vector registers. An instruction combines them with one or two operands in memory, `x` and `y`.
//! The whole code runs on one such chunk before the next is loaded, so the cost of choosing an
//! instruction is shared by all the registers, and most intermediate values never reach memory.
//!
//! All elements of the accumulator have one size, its *lane*. A bool takes a whole lane there, as a
//! mask of all ones or all zeros, and is a byte in an operand.

use core::ptr;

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
    /// `x` becomes the accumulator.
    Store,
    StoreBool,
    StoreFloat32,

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
    Rint,
    Floor,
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
    /// The last two, where `x` is a cell that holds a mask.
    SelectIfMask,
    SelectUnlessMask,

    /// The forms that read `x`, or of a product `y`, once for the whole accumulator. Code does not have
    /// them: a kernel [chooses](Self::by_scalar) one when it sees the strides.
    LoadScalar,
    AddScalar,
    SubtractScalar,
    SubtractFromScalar,
    MultiplyScalar,
    AddScaled,
    SubtractScaled,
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

    /// The opcode for when `x` is a cell, in which a bool stays a mask.
    pub fn on_cell(self) -> Self {
        use Opcode::*;
        match self {
            LoadBool => Load,
            StoreBool => Store,
            AndBool => And,
            OrBool => Or,
            SelectIf => SelectIfMask,
            SelectUnless => SelectUnlessMask,
            _ => self,
        }
    }

    /// The opcode for when the last operand has one element in each row, if there is one.
    #[inline]
    pub fn by_scalar(self) -> Option<Self> {
        use Opcode::*;
        Some(match self {
            Load => LoadScalar,
            Add => AddScalar,
            Subtract => SubtractScalar,
            SubtractFrom => SubtractFromScalar,
            Multiply => MultiplyScalar,
            AddProduct => AddScaled,
            SubtractProduct => SubtractScaled,
            _ => return None,
        })
    }

    /// The bytes in an element of `x` and of `y`, or 0 for one that is not used.
    #[inline]
    pub fn sizes(self, lane: usize) -> [usize; 2] {
        use Opcode::*;
        match self {
            Negative | Absolute | Square | Sqrt | Rint | Floor | Invert | MaskToFloat => [0, 0],
            LoadBool | LoadUint8 | StoreBool | AndBool | OrBool => [1, 0],
            LoadInt16 => [2, 0],
            LoadFloat32 | LoadInt32AsInt | LoadInt32 | StoreFloat32 => [4, 0],
            SelectIf | SelectUnless => [1, lane],
            Clip | IntClip | Select | SelectIfMask | SelectUnlessMask => [lane; 2],
            AddProduct | SubtractProduct | AddScaled | SubtractScaled => [lane; 2],
            _ => [lane, 0],
        }
    }

    /// Whether it can meet a floating-point exception. Any flag that another opcode sets is false.
    pub fn may_raise(self) -> bool {
        use Opcode::*;
        matches!(self, LoadFloat32 | StoreFloat32 | Square | Sqrt | AddProduct | SubtractProduct)
            || matches!(self, Add | Subtract | SubtractFrom | Multiply | Divide | DivideInto)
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
    /// The numbers of `x` and `y` among the block's operands. That of the block's last operand, and
    /// those after it, are cells. One that is not used is still valid.
    pub operands: [u32; 2],
}

/// What an [`Interpreter`] runs.
#[derive(Clone, Copy, Debug)]
pub struct Routine<'a> {
    /// It starts with a load and ends with a store to an operand.
    pub code: &'a [Instruction],
    /// The kernel's working memory, of [`room_for`](Self::room_for) bytes, aligned to 64. Its
    /// first byte is zero, unless all of it is as the kernel left it after running the same code.
    pub room: *mut u8,
    /// How many of the first operands are too large for the nearer caches, and worth prefetching.
    pub uncached: usize,
    /// Whether a `Store` that ends the code may write past the caches, under the caller's fence.
    pub streams: bool,
}

impl Routine<'_> {
    /// The bytes of the largest accumulator, and so of a *cell*: a place for a value that the code
    /// stores before it reads it.
    pub const CELL: usize = 640;

    /// The bytes of working memory for this many instructions and cells.
    pub const fn room_for(instructions: usize, cells: usize) -> usize {
        (3 * instructions + cells) * Self::CELL
    }

    /// The operand that stands for it in a block.
    #[inline]
    pub fn as_operand(&self) -> Strided {
        Strided::new(ptr::from_ref(self).cast(), 0, 0)
    }
}

/// Runs code over a block, for the lane that is its [size](Key::Size).
///
/// - The block's last operand is a [`Routine`]. A row has at least
///   [`shortest_row`](Self::shortest_row) elements.
/// - Every other operand is aligned, and has the dtype that its instructions name. Its rows are contiguous
///   or, if it is only read, may have an inner stride of zero.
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
    /// The best backend's for lanes of `lane` bytes, if one has it.
    pub fn find(lane: usize) -> Option<Self> {
        find::<Self>(Op::ONLY, Key::Size(lane)).map(|kernel| **kernel)
    }
}

impl KernelKind for Interpreter {
    const NAME: &'static str = "interpreter";
}
