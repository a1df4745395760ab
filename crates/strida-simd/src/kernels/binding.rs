//! Binds the code of an [interpreter](super::interpreter) to the addresses of one block.
//!
//! The interpreter is bound by its loads, so an instruction should take as few as it can beside those
//! of its elements: one word for the opcode, and one address for each operand. To that it adds the
//! *index* of the chunk, which counts elements from the block's start with a common *pitch* between rows.
//! The address of an operand whose rows are spaced otherwise is corrected at each row.
//!
//! An operand that has one element in each row gets an opcode that reads it once or, if there is none,
//! is spread over a cell. Two common instructions of one operand each become a *pair*, which is chosen
//! as one.
//!
//! The bindings stay in the routine's room. A later block with the same strides only replaces the
//! addresses.

use core::ops::Deref;

use strida_kernel::{Block, Opcode, Routine, Strided};

use crate::packed::{Packed, read_bits};

/// An instruction, with the addresses of `x` and `y`.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// An opcode or a [`pair`] in the lowest byte. The two highest bits say whether `x` and `y` are
    /// not cells.
    word: isize,
    pub(super) addresses: [*mut u8; 2],
}

impl Bound {
    #[inline(always)]
    pub(super) fn code(self) -> u8 {
        self.word as u8
    }

    /// All ones if that operand moves with the index, and zero if it is a cell.
    #[inline(always)]
    pub(super) fn moves(self, operand: usize) -> usize {
        (self.word << operand >> (isize::BITS - 1)) as usize
    }

    /// The second instruction of a pair, whose `x` is this one's `y`.
    #[inline(always)]
    pub(super) fn second(self) -> Self {
        Self { word: self.word << 1, addresses: [self.addresses[1]; 2] }
    }
}

/// The code of two instructions in a row, if they make a pair.
pub(super) const fn pair(first: Opcode, second: Opcode) -> Option<u8> {
    const fn place(opcode: Opcode, other: Opcode) -> Option<u8> {
        match opcode {
            Opcode::Add => Some(1),
            Opcode::Subtract => Some(2),
            Opcode::SubtractFrom => Some(3),
            Opcode::Multiply => Some(4),
            Opcode::MultiplyScalar => Some(5),
            _ if opcode as u8 == other as u8 => Some(0),
            _ => None,
        }
    }
    const AFTER_OPCODES: u8 = Opcode::SubtractScaled as u8 + 1;
    match (first, second, place(first, Opcode::Load), place(second, Opcode::Store)) {
        (Opcode::Store, Opcode::Load, ..) => Some(AFTER_OPCODES + 36),
        (.., Some(first), Some(second)) => Some(AFTER_OPCODES + 6 * first + second),
        _ => None,
    }
}

/// A list in the room.
#[derive(Clone, Copy)]
struct List<T> {
    first: *mut T,
    len: usize,
}

impl<T> List<T> {
    /// Takes room for `capacity` items from `free` on.
    fn at(free: &mut *mut u8, capacity: usize) -> Self {
        let rest = free.wrapping_add(capacity * size_of::<T>());
        Self { first: core::mem::replace(free, rest).cast(), len: 0 }
    }

    /// # Safety
    /// It has room for one more.
    unsafe fn push(&mut self, item: T) {
        // SAFETY: the caller's promise.
        unsafe { self.first.add(self.len).write(item) };
        self.len += 1;
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: that many items have been pushed, and the room outlasts the list.
        unsafe { core::slice::from_raw_parts(self.first, self.len) }
    }
}

/// A place that holds the address of one of the block's operands, which had these strides.
#[derive(Clone, Copy)]
struct Use {
    address: *mut *mut u8,
    operand: usize,
    strides: [isize; 2],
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

/// It is kept at the start of the room.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Bindings {
    is_bound: bool,
    /// Whether some spread element differs from row to row.
    has_columns: bool,
    pub(super) streams: bool,
    pub(super) pitch: isize,
    code: List<Bound>,
    uses: List<Use>,
    spreads: List<Spread>,
    corrections: List<Correction>,
    /// The code's addresses that are worth prefetching from.
    leads: List<*const *mut u8>,
}

impl Bindings {
    /// # Safety
    /// The contract of [`Interpreter`](strida_kernel::Interpreter), for this `lane`.
    #[inline(never)]
    pub(super) unsafe fn of<'a>(block: &Block<'a>, lane: usize) -> &'a Self {
        // SAFETY: the caller's promise, so the room starts with a zero or with bindings of this code.
        unsafe {
            let (routine, operands) = block.operands().split_last().unwrap_unchecked();
            let routine = &*routine.ptr.cast::<Routine<'_>>();
            let kept = routine.room.cast::<Self>();
            let rebind = |&Use { address, operand, strides }: &Use| {
                let given = operands[operand];
                address.write(given.ptr);
                [given.inner, given.outer] == strides
            };
            let suits = routine.room.read() != 0
                && (*kept).streams == routine.streams
                && (*kept).uses.iter().all(rebind);
            if !suits {
                kept.write(Self::new(routine, operands, lane));
            }
            &*kept
        }
    }

    /// For each instruction, the room has a cell's worth for the lists, and two cells to spread over.
    /// The code's own cells follow.
    ///
    /// # Safety
    /// As for [`of`](Self::of).
    unsafe fn new(routine: &Routine<'_>, operands: &[Strided], lane: usize) -> Self {
        type Items = (Bound, [(Use, Spread, Correction, usize); 2]);
        const { assert!(size_of::<(Self, Items)>() <= Routine::CELL) };
        let &Routine { code, room, streams, uncached } = routine;
        let (count, free) = (code.len(), &mut room.wrapping_add(size_of::<Self>()));
        let cell = |number: usize| room.wrapping_add((count + number) * Routine::CELL);
        let mut this = Self {
            is_bound: true,
            has_columns: false,
            streams,
            pitch: operands[0].outer / lane as isize,
            code: List::at(free, count),
            uses: List::at(free, 2 * count),
            spreads: List::at(free, 2 * count),
            corrections: List::at(free, 2 * count),
            leads: List::at(free, 2 * count),
        };
        let mut unpaired = None;
        for (position, instruction) in code.iter().enumerate() {
            let (opcode, numbers, sizes) = for_strides(instruction, operands, lane);
            let is_last = position + 1 == count;
            let paired = unpaired.filter(|_| !is_last).and_then(|first| pair(first, opcode));
            unpaired = paired.is_none().then_some(opcode);
            // SAFETY: an instruction adds at most one item to the code, and two to each other list.
            unsafe {
                if paired.is_none() {
                    this.code.push(Bound { word: 0, addresses: [room; 2] });
                }
                let bound = this.code.first.add(this.code.len - 1);
                (*bound).word = (*bound).word & !0xff | isize::from(paired.unwrap_or(opcode as u8));
                for (side, size) in sizes.into_iter().flatten().enumerate() {
                    let (number, side) = (numbers[side], side + usize::from(paired.is_some()));
                    let address = (&raw mut (*bound).addresses).cast::<*mut u8>().add(side);
                    match operands.get(number) {
                        None => address.write(cell(2 * count + number - operands.len())),
                        Some(&from) if from.inner == 0 && size > 0 => {
                            let cell = cell(this.spreads.len);
                            address.write(cell);
                            this.spread(Spread { from, size, cell }, number);
                        }
                        Some(&given) => {
                            if leads(operands, uncached, number, lane)
                                && !(streams && is_last)
                                && this.uses.iter().all(|it| it.operand != number)
                            {
                                this.leads.push(address);
                            }
                            this.follow(address, given, number, size);
                            (*bound).word |= 1 << (isize::BITS as usize - 1 - side);
                        }
                    }
                }
            }
        }
        this
    }

    /// # Safety
    /// The lists have room.
    unsafe fn spread(&mut self, spread: Spread, operand: usize) {
        let Strided { inner, outer, .. } = spread.from;
        self.has_columns |= outer != 0;
        // SAFETY: the caller's promise.
        unsafe {
            let address = &raw mut (*self.spreads.first.add(self.spreads.len)).from.ptr;
            self.spreads.push(spread);
            self.uses.push(Use { address, operand, strides: [inner, outer] });
        }
    }

    /// Has `address` follow the rows of an operand whose elements take `size` bytes.
    ///
    /// # Safety
    /// The lists have room, and `address` is in the code.
    unsafe fn follow(
        &mut self,
        address: *mut *mut u8,
        given: Strided,
        operand: usize,
        size: usize,
    ) {
        let step = given.outer.wrapping_sub(self.pitch.wrapping_mul(size as isize));
        // SAFETY: the caller's promise.
        unsafe {
            address.write(given.ptr);
            self.uses.push(Use { address, operand, strides: [given.inner, given.outer] });
            if step != 0 {
                self.corrections.push(Correction { address, step });
            }
        }
    }

    /// The code, and apart from it the plain store that ends it, or null. That store needs no choosing.
    /// Starting a row changes both.
    #[inline(always)]
    pub(super) fn split(&self) -> (*const [Bound], *const Bound) {
        let stores = self.code.last().is_some_and(|last| last.code() == Opcode::Store as u8);
        let (first, len) = (self.code.first.cast_const(), self.code.len - usize::from(stores));
        let store = if stores { first.wrapping_add(len) } else { core::ptr::null() };
        (core::ptr::slice_from_raw_parts(first, len), store)
    }

    /// The addresses at index 0 of the operands to prefetch, whose elements are lanes.
    #[inline(always)]
    pub(super) fn leads(&self) -> impl Iterator<Item = *mut u8> {
        // SAFETY: each is in the code.
        self.leads.iter().map(|&address| unsafe { address.read() })
    }

    /// Readies the code for `row`. That many `registers` of each cell that is spread over are filled.
    ///
    /// # Safety
    /// The block has that row, and this was called once for each one before it. A cell has the
    /// registers, and the code is not borrowed.
    #[inline(always)]
    pub(super) unsafe fn start_row<B: Packed>(&self, isa: B::Isa, row: usize, registers: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if row > 0 {
                for &Correction { address, step } in self.corrections.iter() {
                    *address = (*address).wrapping_offset(step);
                }
            }
            if row == 0 || self.has_columns {
                for &Spread { from, size, cell } in self.spreads.iter() {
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
        }
    }
}

/// The opcode that suits the operands' strides, their numbers, and the step of each that is used.
fn for_strides(
    instruction: &strida_kernel::Instruction,
    operands: &[Strided],
    lane: usize,
) -> (Opcode, [usize; 2], [Option<usize>; 2]) {
    let (opcode, mut numbers) = (instruction.opcode, instruction.operands.map(|it| it as usize));
    let mut sizes = opcode.sizes(lane).map(|size| (size > 0).then_some(size));
    let is_scalar = |number: usize| operands.get(number).is_some_and(|given| given.inner == 0);
    let Some(by_scalar) = opcode.by_scalar() else { return (opcode, numbers, sizes) };
    // Of the opcodes with two operands, only products have that form.
    let last = usize::from(sizes[1].is_some());
    if last == 1 && is_scalar(numbers[0]) {
        numbers.reverse();
    }
    if !is_scalar(numbers[last]) {
        return (opcode, numbers, sizes);
    }
    sizes[last] = Some(0);
    (by_scalar, numbers, sizes)
}

/// Whether an operand is worth prefetching, given that the first `uncached` are large. It is not if
/// another reads the same memory shortly before it does, as the neighbours of a stencil do.
fn leads(operands: &[Strided], uncached: usize, number: usize, lane: usize) -> bool {
    const SHORTLY: usize = 256 << 10;
    let (operands, is_dense) = (&operands[..uncached], |it: &&Strided| it.inner == lane as isize);
    operands.get(number).filter(is_dense).is_some_and(|own| {
        let mut ahead =
            operands.iter().filter(is_dense).map(|it| it.ptr.addr().wrapping_sub(own.ptr.addr()));
        !ahead.any(|bytes| (1..=SHORTLY).contains(&bytes))
    })
}
