//! Binds the code of an [interpreter](super::interpreter) to the addresses of one block.
//!
//! The interpreter is bound by its loads, so an instruction should take as few as it can beside those
//! of its elements: one word for the opcode, and one address for each operand. To that it adds the
//! *index* of the chunk, which counts elements from the block's start with a common *pitch* between rows.
//! The address of an operand whose rows are spaced otherwise is corrected at each row.
//!
//! An operand that has one element in each row gets an opcode that reads it once or, if there is none,
//! is spread over a cell.

use strida_kernel::{Block, Opcode, Routine, Strided};

use crate::packed::{Packed, read_bits};

/// An instruction, with the addresses of `x` and `y`.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// The opcode in the lowest byte. The two highest bits say whether `x` and `y` are not cells.
    pub(super) word: Word,
    pub(super) addresses: [*mut u8; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Word(isize);

impl Word {
    fn new(opcode: Opcode, [x, y]: [bool; 2]) -> Self {
        Self(opcode as isize | (isize::from(x) << 1 | isize::from(y)) << (isize::BITS - 2))
    }

    #[inline(always)]
    pub(super) fn opcode(self) -> Opcode {
        // SAFETY: `new` put an opcode there.
        unsafe { core::mem::transmute(self.0 as u8) }
    }

    /// All ones if that operand moves with the index, and zero if it is a cell.
    #[inline(always)]
    pub(super) fn moves(self, operand: usize) -> usize {
        (self.0 << operand >> (isize::BITS - 1)) as usize
    }
}

/// A cell that holds copies of an operand's element.
#[derive(Clone, Copy)]
struct Spread {
    from: Strided,
    size: usize,
    cell: *mut u8,
}

/// The bytes that one of the code's addresses moves by at each row.
#[derive(Clone, Copy)]
struct Correction {
    address: *mut *mut u8,
    step: isize,
}

pub(super) struct Bindings<'a> {
    code: *const [Bound],
    spreads: &'a [Spread],
    corrections: &'a [Correction],
    /// Whether some spread element differs from row to row.
    has_columns: bool,
    pub(super) pitch: isize,
}

impl<'a> Bindings<'a> {
    /// For each instruction, the room has a cell's worth for the three lists, and two cells to spread
    /// over. The code's own cells follow.
    ///
    /// # Safety
    /// The contract of [`Interpreter`](strida_kernel::Interpreter), for this `lane`.
    #[inline(always)]
    pub(super) unsafe fn new(block: &Block<'a>, lane: usize) -> Self {
        const { assert!(size_of::<(Bound, [Spread; 2], [Correction; 2])>() <= Routine::CELL) };
        // SAFETY: the caller's promise. An instruction adds at most two items to each list.
        unsafe {
            let (routine, operands) = block.operands().split_last().unwrap_unchecked();
            let Routine { code, room } = routine.ptr.cast::<Routine<'_>>().read();
            let cell = |number: usize| room.add((code.len() + number) * Routine::CELL);
            let bound = room.cast::<Bound>();
            let spreads = bound.add(code.len()).cast::<Spread>();
            let corrections = spreads.add(2 * code.len()).cast::<Correction>();
            let pitch = operands[0].outer / lane as isize;
            let (mut len, mut spread, mut corrected, mut has_columns) = (0, 0, 0, false);
            for instruction in code {
                let (mut opcode, mut numbers) = (instruction.opcode, instruction.operands);
                let mut sizes = opcode.sizes(lane);
                let inner = |number: u32| operands.get(number as usize).map(|given| given.inner);
                if opcode == Opcode::Prefetch && !leads(operands, numbers[0] as usize, lane) {
                    continue;
                }
                let (last, mut moves) = (usize::from(sizes[1] > 0), [false; 2]);
                let used = last + usize::from(sizes[0] > 0);
                if let Some(by_scalar) = opcode.by_scalar() {
                    // Of the opcodes with two operands, only products have that form.
                    if last == 1 && inner(numbers[0]) == Some(0) {
                        numbers.reverse();
                    }
                    if inner(numbers[last]) == Some(0) {
                        (opcode, sizes[last]) = (by_scalar, 0);
                    }
                }
                let addresses = (&raw mut (*bound.add(len)).addresses).cast::<*mut u8>();
                addresses.cast::<[*mut u8; 2]>().write([room; 2]);
                for side in 0..used {
                    let (number, size, address) =
                        (numbers[side] as usize, sizes[side], addresses.add(side));
                    match operands.get(number) {
                        None => address.write(cell(2 * code.len() + number - operands.len())),
                        Some(&from) if from.inner == 0 && size > 0 => {
                            address.write(cell(spread));
                            spreads.add(spread).write(Spread { from, size, cell: cell(spread) });
                            (spread, has_columns) = (spread + 1, has_columns || from.outer != 0);
                        }
                        Some(given) => {
                            let step = given.outer.wrapping_sub(pitch.wrapping_mul(size as isize));
                            address.write(given.ptr);
                            corrections.add(corrected).write(Correction { address, step });
                            (corrected, moves[side]) = (corrected + usize::from(step != 0), true);
                        }
                    }
                }
                (&raw mut (*bound.add(len)).word).write(Word::new(opcode, moves));
                len += 1;
            }
            Self {
                code: core::ptr::slice_from_raw_parts(bound, len),
                spreads: core::slice::from_raw_parts(spreads, spread),
                corrections: core::slice::from_raw_parts(corrections, corrected),
                has_columns,
                pitch,
            }
        }
    }

    /// The code for `row`. That many `registers` of each cell that is spread over are filled.
    ///
    /// # Safety
    /// The block has that row, and this was called once for each one before it. A cell has the registers.
    #[inline(always)]
    pub(super) unsafe fn start_row<B: Packed>(
        &mut self,
        isa: B::Isa,
        row: usize,
        registers: usize,
    ) -> &[Bound] {
        // SAFETY: the caller's promise, and the code of the last row is no longer borrowed.
        unsafe {
            if row > 0 {
                for &Correction { address, step } in self.corrections {
                    *address = (*address).wrapping_offset(step);
                }
            }
            if row == 0 || self.has_columns {
                for &Spread { from, size, cell } in self.spreads {
                    let element = from.at(row, 0);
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
            &*self.code
        }
    }
}

/// Whether an operand is worth prefetching. It is not if another reads the same memory shortly before
/// it does, as the neighbours of a stencil do.
fn leads(operands: &[Strided], number: usize, lane: usize) -> bool {
    const SHORTLY: usize = 256 << 10;
    let is_dense = |operand: &&Strided| operand.inner == lane as isize;
    operands.get(number).filter(is_dense).is_some_and(|own| {
        let mut ahead =
            operands.iter().filter(is_dense).map(|it| it.ptr.addr().wrapping_sub(own.ptr.addr()));
        !ahead.any(|bytes| (1..=SHORTLY).contains(&bytes))
    })
}
