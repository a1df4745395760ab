//! Keeps compiled programs, by the structure and dtypes of the graphs that they were made for.
//!
//! A program refers to steps and values by their numbers alone, so it serves any graph with the same
//! key. The key lists all that the compiler looks at.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use strida_dtype::epoch;
use strida_platform::{FxHashMap, thread_cache};

use crate::graph::{Graph, Step};
use crate::program::{Program, compile};

/// A thread keeps the programs of this many graphs.
const MOST_GRAPHS: usize = 256;
/// The numbers of the values of such a graph have this many bits.
const VALUE_BITS: usize = 10;

#[derive(Default)]
struct Cache {
    programs: FxHashMap<Box<[u64]>, Rc<[Program]>>,
    /// Room for the key that is being looked up.
    key: Vec<u64>,
}

thread_cache! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// The programs that compute `results`, each after those that it reads from. Leaves need none.
pub(crate) fn programs(graph: &Graph<'_>, results: &[usize]) -> Rc<[Program]> {
    let cached = |cache: &RefCell<Cache>| {
        let Cache { programs, key } = &mut *cache.try_borrow_mut().ok()?;
        describe(graph, results, key)?;
        if let Some(known) = programs.get(&key[..]) {
            return Some(known.clone());
        }
        if programs.len() == MOST_GRAPHS {
            programs.clear();
        }
        Some(programs.entry(key[..].into()).or_insert(compile(graph, results).into()).clone())
    };
    CACHE.try_with(cached).ok().flatten().unwrap_or_else(|| compile(graph, results).into())
}

/// Writes the key, if the graph is small, each of its dtypes is a singleton, and no
/// step has more than three inputs or outputs.
fn describe(graph: &Graph<'_>, results: &[usize], key: &mut Vec<u64>) -> Option<()> {
    (graph.nodes.len() + results.len() < 1 << VALUE_BITS).then_some(())?;
    key.clear();
    key.push(epoch());
    let counts = [graph.nodes.len(), graph.steps.len(), results.len()];
    key.push(counts.iter().fold(0, |word, &count| word << VALUE_BITS | count as u64));
    key.extend(results.iter().map(|&id| id as u64));
    for node in &graph.nodes {
        node.dtype.is_singleton().then_some(())?;
        // The address of a class is even.
        key.push(node.dtype.class().address() as u64 | u64::from(node.is_constant));
    }
    let layout_of = |step: &Step<'_>| &graph.nodes[step.outputs.start].layout;
    let mut are_alike = true;
    for step in &graph.steps {
        (step.inputs.len().max(step.outputs.len()) <= 3).then_some(())?;
        let fusable = step
            .fusable()
            .map(|it| (it.opcode as usize + 1) << 4 | usize::from(it.lane.unwrap_or(0)));
        let ids = step
            .inputs
            .iter()
            .fold(step.outputs.start as u64, |ids, &id| ids << VALUE_BITS | id as u64);
        key.push(
            ids << 16
                | (fusable.unwrap_or(0) << 4 | step.outputs.len() << 2 | step.inputs.len()) as u64,
        );
        are_alike &= layout_of(step).has_shape_of(layout_of(&graph.steps[0]));
    }
    // If all steps have one shape, it does not matter which.
    for shape in graph.steps.iter().filter(|_| !are_alike).map(|step| layout_of(step).shape()) {
        key.extend([shape.len()].iter().chain(shape).map(|&len| len as u64));
    }
    Some(())
}
