//! Compiles the steps that some results need into programs over registers.
//!
//! All results of one shape share a program. A small value that a larger one repeats, such as the
//! `exp(row)` of `matrix * exp(row)`, counts as a result too: an earlier program stores it, so that
//! it is computed once and not once per repeat.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strida_dtype::DType;

use crate::graph::{Graph, Node};

/// The most bytes of a value that is stored because it repeats, which bounds the memory taken.
const STORED_BYTES: usize = 1 << 20;
/// The bytes in a register of the widest dtype. Small blocks keep all the operands' streams from
/// memory going at once, which matters more than the cost of starting each loop.
const REGISTER_BYTES: usize = 2048;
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
pub(crate) struct Instruction {
    pub(crate) step: usize,
    pub(crate) operands: SmallVec<[Location; 4]>,
}

/// Computes some values of one shape from those that are stored.
#[derive(Debug, Default)]
pub(crate) struct Program<'g> {
    pub(crate) inputs: Vec<usize>,
    pub(crate) constants: Vec<usize>,
    pub(crate) registers: Vec<&'g DType>,
    pub(crate) instructions: Vec<Instruction>,
    /// Each result, and the location that holds it at the end.
    pub(crate) results: Vec<(usize, Location)>,
}

/// The programs that compute `results`, each after those that it reads from. Leaves need none.
pub(crate) fn compile<'g>(graph: &'g Graph<'_>, results: &[usize]) -> Vec<Program<'g>> {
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
            && !std::mem::replace(&mut is_needed[step], true)
        {
            pending.extend(&graph.steps[step].inputs);
        }
    }
    (0..graph.steps.len()).filter(|&step| is_needed[step]).collect()
}

impl<'g> Program<'g> {
    fn new(graph: &'g Graph<'_>, results: &[usize], stored: &[bool]) -> Self {
        let steps = needed(graph, results, stored);
        let mut last_reader = vec![0; graph.nodes.len()];
        for &step in &steps {
            graph.steps[step].inputs.iter().for_each(|&id| last_reader[id] = step);
        }
        results.iter().for_each(|&id| last_reader[id] = usize::MAX);

        let mut program = Self::default();
        let mut located: Vec<Option<Location>> = vec![None; graph.nodes.len()];
        // Equal dtypes may differ in alignment, and then cannot share a register.
        let key = |dtype: &'g DType| (dtype, dtype.alignment());
        let mut free: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for index in steps {
            let (step, mut operands) = (&graph.steps[index], SmallVec::new());
            for &id in &step.inputs {
                operands
                    .push(*located[id].get_or_insert_with(|| program.read(id, &graph.nodes[id])));
            }
            for id in step.outputs.clone() {
                let dtype = &graph.nodes[id].dtype;
                let register = free.get_mut(&key(dtype)).and_then(Vec::pop).unwrap_or_else(|| {
                    program.registers.push(dtype);
                    program.registers.len() - 1
                });
                operands.push(*located[id].insert(Location::Register(register)));
            }
            for id in step.inputs.iter().copied().chain(step.outputs.clone()) {
                if last_reader[id] <= index
                    && let Some(Location::Register(register)) = located[id].take()
                {
                    free.entry(key(program.registers[register])).or_default().push(register);
                }
            }
            program.instructions.push(Instruction { step: index, operands });
        }
        program.results = results.iter().filter_map(|&id| Some((id, located[id]?))).collect();
        program
    }

    fn read(&mut self, id: usize, node: &Node<'_>) -> Location {
        if node.layout.size() == 1 && node.place().is_aligned() {
            self.constants.push(id);
            Location::Constant(self.constants.len() - 1)
        } else {
            self.inputs.push(id);
            Location::Input(self.inputs.len() - 1)
        }
    }

    /// The elements in a block, when there are `count` in all.
    pub(crate) fn block_len(&self, graph: &Graph<'_>, count: usize) -> usize {
        let widest = self.dtypes(graph).map(DType::itemsize).fold(1, usize::max);
        let len = REGISTER_BYTES / widest;
        (if len > WHOLE_VECTORS { len - len % WHOLE_VECTORS } else { len }).min(count).max(1)
    }

    /// The dtypes that it meets and that own resources.
    pub(crate) fn owning_dtypes(&self, graph: &Graph<'_>) -> Vec<DType> {
        let constants = self.constants.iter().map(|&id| &graph.nodes[id].dtype);
        self.dtypes(graph).chain(constants).filter(|dtype| !dtype.is_plain()).cloned().collect()
    }

    /// The rough time per element, in nanoseconds.
    pub(crate) fn cost(&self, graph: &Graph<'_>) -> f32 {
        self.instructions.iter().map(|instruction| graph.steps[instruction.step].cost()).sum()
    }

    fn dtypes<'s>(&'s self, graph: &'s Graph<'_>) -> impl Iterator<Item = &'s DType> {
        self.inputs.iter().map(|&id| &graph.nodes[id].dtype).chain(self.registers.iter().copied())
    }
}
