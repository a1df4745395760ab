//! Compiles the steps that some results need into programs over registers.
//!
//! All results of one shape share a program. A small value that a larger one repeats, such as the
//! `exp(row)` of `matrix * exp(row)`, counts as a result too: an earlier program stores it, so that
//! it is computed once and not once per repeat.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;
use strida_dtype::DType;
use strida_platform::FxHashMap;

use crate::code::Code;
use crate::graph::{Graph, Node, Step};

/// The most bytes of a value that is stored because it repeats, which bounds the memory taken.
const STORED_BYTES: usize = 1 << 20;
/// The least and the most bytes in a block of the widest dtype, and what all registers may take.
const BLOCK_BYTES: [usize; 2] = [2 << 10, 32 << 10];
const ALL_REGISTERS_BYTES: usize = 16 << 10;
/// Operands of this many bytes come from memory. Small blocks then keep all their streams going at
/// once, which matters more than the cost of starting each loop.
const UNCACHED_BYTES: usize = 16 << 20;
/// Blocks are a multiple of this many elements where they can be, so that loops have no tails.
const WHOLE_VECTORS: usize = 64;

/// Where a step of a program finds an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// An array that the executor walks.
    Input(usize),
    /// One element that is the same throughout.
    Constant(usize),
    /// Room for one block of an intermediate value.
    Register(usize),
}

/// As `x0`, `c0` or `r0`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(index) => write!(f, "x{index}"),
            Self::Constant(index) => write!(f, "c{index}"),
            Self::Register(index) => write!(f, "r{index}"),
        }
    }
}

/// A step of the graph, and its operands: inputs first. No output is one of the inputs.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) step: usize,
    pub(crate) operands: SmallVec<[Location; 4]>,
    pub(crate) slots: SmallVec<[usize; 4]>,
}

/// Computes some values of one shape from those that are stored.
///
/// A machine numbers its *slots* in this order: the inputs, the outputs, the constants, a backup
/// of an output and the registers. A result is computed in its output, and not its register.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) inputs: Vec<usize>,
    pub(crate) constants: Vec<usize>,
    /// For each register, a value of its dtype.
    pub(crate) registers: Vec<usize>,
    pub(crate) calls: Vec<Call>,
    /// Each result, and the location that holds it at the end.
    pub(crate) results: Vec<(usize, Location)>,
    pub(crate) code: Option<Code>,
    /// The largest item size of the inputs and registers.
    widest: usize,
    /// The item sizes of the registers together.
    register_size: usize,
    /// The dtypes of the operands that the executor walks.
    pub(crate) dtypes: Vec<DType>,
    /// The dtypes that it meets and that own resources.
    pub(crate) owning: Vec<DType>,
}

/// The programs that compute `results`, each after those that it reads from. Leaves need none.
pub(crate) fn compile(graph: &Graph<'_>, results: &[usize]) -> Vec<Program> {
    let nodes = &graph.nodes;
    let mut stored: Vec<_> = nodes.iter().map(|node| node.step().is_none()).collect();
    let mut wanted = results.to_vec();
    for step in needed(graph, results, &stored).into_iter().map(|step| &graph.steps[step]) {
        let size = nodes[step.outputs.start].layout.size();
        wanted.extend(step.inputs.iter().filter(|&&id| is_worth_storing(&nodes[id], size)));
    }
    wanted.retain(|&id| !stored[id]);
    wanted.sort_unstable();
    wanted.dedup();

    // Broadcasting to another shape adds an axis, or stretches one from length 1.
    let mut by_shape: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for id in wanted {
        let shape = nodes[id].layout.shape();
        let long_axes = shape.iter().filter(|&&len| len != 1).count();
        by_shape.entry((long_axes, shape.len(), shape)).or_default().push(id);
    }
    let compile = |results: Vec<usize>| {
        let program = Program::new(graph, &results, &stored);
        results.into_iter().for_each(|id| stored[id] = true);
        program
    };
    by_shape.into_values().map(compile).collect()
}

fn is_worth_storing(node: &Node<'_>, reader_size: usize) -> bool {
    let size = node.layout.size();
    size < reader_size && size.saturating_mul(node.dtype.itemsize()) <= STORED_BYTES
}

/// The steps between the stored values and `results`, in order.
fn needed(graph: &Graph<'_>, results: &[usize], stored: &[bool]) -> Vec<usize> {
    let mut is_needed = vec![false; graph.steps.len()];
    let mut pending = results.to_vec();
    while let Some(id) = pending.pop() {
        if let Some(step) = graph.nodes[id].step().filter(|_| !stored[id])
            && !core::mem::replace(&mut is_needed[step], true)
        {
            pending.extend(&graph.steps[step].inputs);
        }
    }
    (0..graph.steps.len()).filter(|&step| is_needed[step]).collect()
}

impl Program {
    fn new<'g>(graph: &'g Graph<'_>, results: &[usize], stored: &[bool]) -> Self {
        let steps = needed(graph, results, stored);
        let (mut reads, mut last_reader) = (vec![0; graph.nodes.len()], vec![0; graph.nodes.len()]);
        let readers = steps.iter().map(|&step| (step, &graph.steps[step].inputs[..]));
        for (reader, ids) in readers.chain([(usize::MAX, results)]) {
            ids.iter().for_each(|&id| (reads[id], last_reader[id]) = (reads[id] + 1, reader));
        }

        let mut program = Self::default();
        let mut located: Vec<Option<Location>> = vec![None; graph.nodes.len()];
        // Equal dtypes may differ in alignment, and then cannot share a register.
        let key = |id: usize| (&graph.nodes[id].dtype, graph.nodes[id].dtype.alignment());
        let mut free: FxHashMap<(&'g DType, usize), Vec<usize>> = FxHashMap::default();
        for index in steps {
            let (step, mut operands) = (&graph.steps[index], SmallVec::new());
            for &id in &step.inputs {
                operands
                    .push(*located[id].get_or_insert_with(|| program.read(id, &graph.nodes[id])));
            }
            for id in step.outputs.clone() {
                let register = free.get_mut(&key(id)).and_then(Vec::pop).unwrap_or_else(|| {
                    program.registers.push(id);
                    program.registers.len() - 1
                });
                operands.push(*located[id].insert(Location::Register(register)));
            }
            for id in step.inputs.iter().copied().chain(step.outputs.clone()) {
                if last_reader[id] <= index
                    && let Some(Location::Register(register)) = located[id].take()
                {
                    free.entry(key(id)).or_default().push(register);
                }
            }
            program.calls.push(Call { step: index, operands, slots: SmallVec::new() });
        }
        program.results = results.iter().filter_map(|&id| Some((id, located[id]?))).collect();
        let sizes = program.inputs.iter().chain(&program.registers);
        program.widest = sizes.map(|&id| graph.nodes[id].dtype.itemsize()).fold(1, usize::max);
        program.register_size =
            program.registers.iter().map(|&id| graph.nodes[id].dtype.itemsize()).sum();
        let met = program.inputs.iter().chain(&program.registers).chain(&program.constants);
        let dtype = |id: usize| graph.nodes[id].dtype.clone();
        program.owning = met.copied().map(dtype).filter(|dtype| !dtype.is_plain()).collect();
        let planned = program.inputs.iter().copied().chain(program.results.iter().map(|it| it.0));
        program.dtypes = planned.map(dtype).collect();
        program.number_slots(graph);
        program.code = Code::new(graph, &program, &reads, &last_reader);
        program
    }

    fn read(&mut self, id: usize, node: &Node<'_>) -> Location {
        if node.is_constant {
            self.constants.push(id);
            Location::Constant(self.constants.len() - 1)
        } else {
            self.inputs.push(id);
            Location::Input(self.inputs.len() - 1)
        }
    }

    fn number_slots(&mut self, graph: &Graph<'_>) {
        let (inputs, planned, registers) =
            (self.inputs.len(), self.planned(), self.first_register());
        for call in &mut self.calls {
            let step = &graph.steps[call.step];
            let slot = |(id, location): (usize, &Location)| match *location {
                Location::Input(index) => index,
                Location::Constant(index) => planned + index,
                Location::Register(index) => (self.results.binary_search_by_key(&id, |it| it.0))
                    .map_or(registers + index, |output| inputs + output),
            };
            let ids = step.inputs.iter().copied().chain(step.outputs.clone());
            call.slots = ids.zip(&call.operands).map(slot).collect();
        }
    }

    /// The number of operands that the executor walks.
    pub(crate) fn planned(&self) -> usize {
        self.inputs.len() + self.results.len()
    }

    pub(crate) fn backup(&self) -> usize {
        self.planned() + self.constants.len()
    }

    pub(crate) fn first_register(&self) -> usize {
        self.backup() + 1
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.first_register() + self.registers.len()
    }

    /// An interpreter's number for the cell that goes with a slot, if that is a register's.
    pub(crate) fn cell_of(&self, slot: usize) -> Option<usize> {
        (slot >= self.first_register()).then(|| slot + self.registers.len())
    }

    /// The most bytes that `count` elements of one operand take.
    pub(crate) fn bytes(&self, count: usize) -> usize {
        count.saturating_mul(self.widest)
    }

    /// The elements in a block, when there are `count` in all.
    pub(crate) fn block_len(&self, count: usize) -> usize {
        let [least, most] = BLOCK_BYTES;
        // With no registers, the blocks are those of staged operands, of which two are allowed for.
        let each = if self.registers.is_empty() { 2 * self.widest } else { self.register_size };
        let bytes = match self.bytes(count) {
            UNCACHED_BYTES.. => least,
            _ => self.bytes(ALL_REGISTERS_BYTES / each.max(1)).clamp(least, most),
        };
        let len = bytes / self.widest;
        (if len > WHOLE_VECTORS { len - len % WHOLE_VECTORS } else { len }).min(count).max(1)
    }

    /// The rough time per element, in nanoseconds. A step in a segment spends none on memory.
    pub(crate) fn cost(&self, graph: &Graph<'_>) -> f32 {
        let steps = self.calls.iter().map(|call| &graph.steps[call.step]);
        let saved = |step: &Step<'_>| if step.fusable().is_some() { 0.15 } else { 0.0 };
        0.1 * self.inputs.len() as f32 + steps.map(|step| step.cost() - saved(step)).sum::<f32>()
    }
}
