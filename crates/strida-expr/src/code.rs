//! Compiles runs of a program's steps into code for an [`Interpreter`].
//!
//! A *segment* is a run of steps that have opcodes for one lane. They are taken in order, and the
//! accumulator holds the value of the last one. If the next step reads that value, it finds it there.
//! A value is stored only if something else reads it: in a cell if that is in the same segment, and
//! otherwise in its register or its output. A product that is only added or subtracted joins the
//! sum in one instruction, which saves storing the accumulator meanwhile.

use alloc::vec::Vec;
use core::ops::Range;

use strida_dtype::Kind;
use strida_kernel::{Instruction, Interpreter, Opcode, Routine};

use crate::graph::{Graph, Step};
use crate::program::Program;

/// A part of a program that runs on a whole block before the next part does.
#[derive(Debug)]
pub(crate) enum Stage {
    /// One of the program's calls, by its number.
    Call(usize),
    Segment(Segment),
}

#[derive(Debug)]
pub(crate) struct Segment {
    pub(crate) interpreter: Interpreter,
    code: Vec<Instruction>,
    /// The leading instructions, which only copy the result's old elements to the backup.
    backing_up: usize,
    /// Where its part of the working memory starts.
    pub(crate) room: usize,
    pub(crate) may_raise: bool,
}

impl Segment {
    #[inline]
    pub(crate) fn code(&self, backs_up: bool) -> &[Instruction] {
        &self.code[if backs_up { 0 } else { self.backing_up }..]
    }
}

/// A program with as many of its steps in segments as can be.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) stages: Vec<Stage>,
    /// The fewest elements in a row that all the segments take.
    pub(crate) shortest_row: usize,
    /// For each slot, whether a segment reads or writes it.
    pub(crate) is_used: Vec<bool>,
    /// Whether the last stage ends with a plain store of the only result. Then it can write past the
    /// caches, or back up what it overwrites.
    pub(crate) stores_result: bool,
    /// The bytes of working memory of all the segments.
    pub(crate) room: usize,
}

impl Code {
    /// The code, unless the steps make no segment. `reads` counts the reads of each value, and
    /// `last_reader` has the last step that reads it.
    pub(crate) fn new(
        graph: &Graph<'_>,
        program: &Program,
        reads: &[usize],
        last_reader: &[usize],
    ) -> Option<Self> {
        let mut code = Self { is_used: vec![false; program.slot_count()], ..Self::default() };
        let mut next = 0;
        while next < program.calls.len() {
            let Some((interpreter, calls)) = segment_from(graph, program, next) else {
                code.stages.push(Stage::Call(next));
                next += 1;
                continue;
            };
            next = calls.end;
            let last_step = program.calls[next - 1].step;
            let compiler = Compiler { graph, program, reads, last_reader, last_step };
            code.push(program, interpreter, compiler.compile(calls));
        }
        if let (Some(Stage::Segment(last)), [_]) = (code.stages.last_mut(), &program.results[..])
            && last.code.last().is_some_and(|it| it.opcode == Opcode::Store)
        {
            let moves = [(Opcode::Load, program.inputs.len()), (Opcode::Store, program.backup())];
            let moves =
                moves.map(|(opcode, slot)| Instruction { opcode, operands: [slot as u32; 2] });
            last.code.splice(..0, moves);
            (last.backing_up, code.stores_result) = (moves.len(), true);
            code.room = last.room + Routine::room_for(last.code.len(), program.registers.len());
        }
        (code.shortest_row > 0).then_some(code)
    }

    fn push(&mut self, program: &Program, interpreter: Interpreter, mut code: Vec<Instruction>) {
        for instruction in &mut code {
            if instruction.operands[0] as usize >= program.slot_count() {
                instruction.opcode = instruction.opcode.on_cell();
            }
            for slot in instruction.operands {
                self.is_used.get_mut(slot as usize).into_iter().for_each(|it| *it = true);
            }
        }
        let (room, may_raise) = (self.room, code.iter().any(|it| it.opcode.may_raise()));
        self.shortest_row = self.shortest_row.max(interpreter.shortest_row);
        self.room += Routine::room_for(code.len(), program.registers.len());
        self.stages.push(Stage::Segment(Segment {
            interpreter,
            code,
            backing_up: 0,
            room,
            may_raise,
        }));
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Segment(segment) => Some(segment),
            Stage::Call(_) => None,
        })
    }
}

/// The longest segment that starts with the call number `first`, if that can start one.
fn segment_from(
    graph: &Graph<'_>,
    program: &Program,
    first: usize,
) -> Option<(Interpreter, Range<usize>)> {
    let mut fusables = program.calls[first..].iter().map(|call| graph.steps[call.step].fusable());
    let lane = fusables.next()??.lane?;
    let interpreter = Interpreter::find(lane.into())?;
    let more = fusables.take_while(|next| next.is_some_and(|it| it.lane.unwrap_or(lane) == lane));
    let calls = first..first + 1 + more.count();
    // Among other calls, a lone step keeps nothing in registers, and its own loop is faster.
    (calls.len() > 1 || program.calls.len() == 1).then_some((interpreter, calls))
}

struct Compiler<'c> {
    graph: &'c Graph<'c>,
    program: &'c Program,
    reads: &'c [usize],
    last_reader: &'c [usize],
    last_step: usize,
}

/// A value, and the slot where a segment finds it.
#[derive(Clone, Copy, PartialEq)]
struct Located {
    id: usize,
    slot: u32,
}

impl Compiler<'_> {
    fn compile(&self, mut calls: Range<usize>) -> Vec<Instruction> {
        let (mut code, mut held) = (Vec::new(), None::<Located>);
        let first_step = self.program.calls[calls.start].step;
        while let Some(mut call) = calls.next() {
            let mut inputs = self.operands(call, first_step);
            let mut output = inputs.pop().expect("a step has an output");
            let mut opcode = self.opcode(call);
            if let Some(next) = calls.clone().next()
                && !inputs.iter().any(|&input| Some(input) == held)
                && let Some((joined, other)) = self.joined(call, next)
            {
                let sum = self.operands(next, first_step);
                (opcode, call, output) = (joined, next, sum[2]);
                inputs.insert(0, sum[other]);
                calls.next();
            }
            let found = (0..inputs.len())
                .filter(|&input| Some(inputs[input]) == held)
                .find_map(|input| Some((input, opcode.holding(input)?)));
            if let Some(held) =
                held.filter(|held| self.reads[held.id] > usize::from(found.is_some()))
            {
                code.push(self.moving(held, Opcode::Store, Opcode::StoreBool));
            }
            match found {
                Some((input, holding)) => (opcode, _) = (holding, inputs.remove(input)),
                None if opcode.is_load() => {}
                None => {
                    // A constant is better left as an operand, which is read only once.
                    let is_constant = self.graph.nodes[inputs[0].id].is_constant;
                    let swapped = opcode.holding(1).filter(|_| is_constant && inputs.len() == 2);
                    let loaded = inputs.remove(usize::from(swapped.is_some()));
                    opcode = swapped.unwrap_or(opcode);
                    code.push(self.moving(loaded, Opcode::Load, Opcode::LoadBool));
                }
            }
            // An operand that the opcode ignores must still be one of the block's.
            let slots = match inputs[..] {
                _ if opcode == Opcode::StoreFloat32 => [output.slot; 2],
                [] => code.last().map_or([0; 2], |last| last.operands),
                [x] => [x.slot; 2],
                [x, y, ..] => [x.slot, y.slot],
            };
            code.push(Instruction { opcode, operands: slots });
            held = (self.opcode(call) != Opcode::StoreFloat32).then_some(output);
        }
        code.extend(held.map(|held| self.moving(held, Opcode::Store, Opcode::StoreBool)));
        code
    }

    fn step(&self, call: usize) -> &Step<'_> {
        &self.graph.steps[self.program.calls[call].step]
    }

    fn opcode(&self, call: usize) -> Opcode {
        self.step(call).fusable().expect("the steps of a segment have opcodes").opcode
    }

    /// The inputs and the output of a call. A value that lives only in this segment has a cell.
    fn operands(&self, call: usize, first_step: usize) -> Vec<Located> {
        let step = self.step(call);
        let ids = step.inputs.iter().copied().chain(step.outputs.clone());
        let locate = |(id, &slot): (usize, &usize)| {
            let is_local = self.graph.nodes[id].step().is_some_and(|step| step >= first_step)
                && self.last_reader[id] <= self.last_step;
            let cell = self.program.cell_of(slot).filter(|_| is_local);
            Located { id, slot: cell.unwrap_or(slot) as u32 }
        };
        ids.zip(&self.program.calls[call].slots).map(locate).collect()
    }

    /// The opcode for both calls and the number of the second's other input, if the first is a product
    /// that only the second adds or subtracts.
    fn joined(&self, call: usize, next: usize) -> Option<(Opcode, usize)> {
        let product = self.step(call).outputs.start;
        (self.opcode(call) == Opcode::Multiply && self.reads[product] == 1).then_some(())?;
        match (self.opcode(next), self.step(next).inputs.iter().position(|&id| id == product)?) {
            (Opcode::Add, input) => Some((Opcode::AddProduct, 1 - input)),
            (Opcode::Subtract, 1) => Some((Opcode::SubtractProduct, 0)),
            _ => None,
        }
    }

    fn moving(&self, value: Located, of_lanes: Opcode, of_bools: Opcode) -> Instruction {
        let is_bool = self.graph.nodes[value.id].dtype.kind() == Kind::Bool;
        Instruction { opcode: if is_bool { of_bools } else { of_lanes }, operands: [value.slot; 2] }
    }
}
