//! Binds the code of an [interpreter](super::interpreter) to the addresses of one block.
//!
//! Each instruction then finds its operands with no table between. An operand that has one element in
//! each row gets an opcode that reads it once or, if there is none, is spread over a cell.

use strida_kernel::{Block, Opcode, Routine, Strided};

use crate::packed::{Packed, read_bits};

/// An operand or a cell.
#[derive(Clone, Copy)]
pub(super) struct Place {
    first: *mut u8,
    outer: isize,
    /// All ones, or zero for a cell, which every chunk finds at the same address.
    pub(super) moves: usize,
}

impl Place {
    fn cell(first: *mut u8) -> Self {
        Self { first, outer: 0, moves: 0 }
    }

    #[inline(always)]
    pub(super) fn row(self, row: usize) -> *mut u8 {
        self.first.wrapping_offset(row as isize * self.outer)
    }
}

/// An instruction, with the places of `x` and `y`.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Bound {
    pub(super) opcode: Opcode,
    pub(super) operands: [Place; 2],
}

/// A cell that holds copies of an operand's element.
#[derive(Clone, Copy)]
struct Spread {
    from: Strided,
    size: usize,
    cell: *mut u8,
}

pub(super) struct Bindings<'a> {
    pub(super) code: &'a [Bound],
    spreads: &'a [Spread],
    /// Whether some spread element differs from row to row.
    has_columns: bool,
}

impl<'a> Bindings<'a> {
    /// For each instruction, the room has a cell's worth for these lists, and two cells to spread over.
    /// The code's own cells follow.
    ///
    /// # Safety
    /// The contract of [`Interpreter`](strida_kernel::Interpreter), for this `lane`.
    #[inline(never)]
    pub(super) unsafe fn new(block: &Block<'a>, lane: usize) -> Self {
        const { assert!(size_of::<Bound>() + 2 * size_of::<Spread>() <= Routine::CELL) };
        // SAFETY: the caller's promise. An instruction adds at most one to `len`, and two to `count`.
        unsafe {
            let (routine, operands) = block.operands().split_last().unwrap_unchecked();
            let Routine { code, room } = routine.ptr.cast::<Routine<'_>>().read();
            let cell = |number: usize| room.add((code.len() + number) * Routine::CELL);
            let bound = room.cast::<Bound>();
            let spreads = bound.add(code.len()).cast::<Spread>();
            let (mut len, mut count, mut has_columns) = (0, 0, false);
            for instruction in code {
                let (mut opcode, mut numbers) = (instruction.opcode, instruction.operands);
                let sizes = opcode.sizes(lane);
                let inner = |number: u32| operands.get(number as usize).map(|given| given.inner);
                if opcode == Opcode::Prefetch && inner(numbers[0]) != Some(lane as isize) {
                    continue;
                }
                let (last, by_scalar) = (usize::from(sizes[1] > 0), opcode.by_scalar());
                // Of the opcodes with two operands, only products have that form.
                if by_scalar.is_some() && last == 1 && inner(numbers[0]) == Some(0) {
                    numbers.reverse();
                }
                let by_scalar = by_scalar.filter(|_| inner(numbers[last]) == Some(0));
                opcode = by_scalar.unwrap_or(opcode);
                let mut place = |side: usize| {
                    let (number, size) = (numbers[side] as usize, sizes[side]);
                    let Some(&from) = operands.get(number) else {
                        return Place::cell(cell(2 * code.len() + number - operands.len()));
                    };
                    if from.inner != 0 || size == 0 || side == last && by_scalar.is_some() {
                        return Place { first: from.ptr, outer: from.outer, moves: !0 };
                    }
                    spreads.add(count).write(Spread { from, size, cell: cell(count) });
                    (count, has_columns) = (count + 1, has_columns || from.outer != 0);
                    Place::cell(cell(count - 1))
                };
                bound.add(len).write(Bound { opcode, operands: [place(0), place(1)] });
                len += 1;
            }
            let code = std::slice::from_raw_parts(bound, len);
            Self { code, spreads: std::slice::from_raw_parts(spreads, count), has_columns }
        }
    }

    /// Fills that many `registers` of each cell that is spread over, unless they suit `row` already.
    ///
    /// # Safety
    /// The block has that row, and this was called for each one before it. A cell has the registers.
    #[inline(always)]
    pub(super) unsafe fn spread<B: Packed>(&self, isa: B::Isa, row: usize, registers: usize) {
        if row > 0 && !self.has_columns {
            return;
        }
        for &Spread { from, size, cell } in self.spreads {
            let element = from.at(row, 0);
            // SAFETY: the caller's promise.
            unsafe {
                let copies = match size {
                    1 => B::splat::<u8>(isa, read_bits::<u8>(element, 0, 0)),
                    2 => B::splat::<u16>(isa, read_bits::<u16>(element, 0, 0)),
                    4 => B::splat::<u32>(isa, read_bits::<u32>(element, 0, 0)),
                    _ => B::splat::<u64>(isa, read_bits::<u64>(element, 0, 0)),
                };
                for index in 0..registers {
                    copies.store(cell.add(index * B::BYTES));
                }
            }
        }
    }
}
