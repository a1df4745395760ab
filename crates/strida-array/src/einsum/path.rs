//! The order in which an `einsum` contracts its operands, as a value.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::ensure;

use super::search::{Network, Set, Steps, all, replaced};
use super::subscripts::{Label, Labels, Subscripts};
use super::term::Lengths;
use crate::Result;

/// How an [`Einsum`](crate::Einsum) chooses the order of its products: NumPy's `optimize`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimize {
    /// No search: all the operands make one step.
    #[default]
    None,
    /// Each step takes the pair that frees the most memory. The search takes polynomial time.
    Greedy,
    /// The order with the fewest operations. The search takes factorial time in the operands.
    Optimal,
    /// These [steps](EinsumPath::steps).
    Path(Vec<Vec<usize>>),
}

/// An order of contraction, from [`einsum_path`](crate::einsum_path). It prints as NumPy's report.
#[derive(Clone, Debug)]
pub struct EinsumPath {
    steps: Steps,
    report: String,
}

impl EinsumPath {
    /// For each step, the positions of the operands that it contracts. They leave the list of
    /// operands, and their result joins it at the end.
    pub fn steps(&self) -> &[Vec<usize>] {
        &self.steps
    }
}

impl fmt::Display for EinsumPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl From<EinsumPath> for Optimize {
    fn from(path: EinsumPath) -> Self {
        Self::Path(path.steps)
    }
}

/// The operands of an `einsum`, as sets of labels.
pub(super) struct Problem<'a> {
    subscripts: &'a Subscripts,
    /// The label of each bit of a set.
    labels: Vec<Label>,
    terms: Vec<Set>,
    network: Network,
}

impl<'a> Problem<'a> {
    pub(super) fn new(subscripts: &'a Subscripts, lengths: &Lengths) -> Self {
        let labels: Vec<Label> = lengths.0.iter().map(|&(label, _)| label).collect();
        let set = |own: &Labels| {
            let bits = labels.iter().enumerate().filter(|(_, label)| own.contains(label));
            bits.fold(0, |set: Set, (bit, _)| set | 1 << bit)
        };
        let lengths = lengths.0.iter().map(|&(_, len)| len as f64).collect();
        let network = Network { lengths, output: set(&subscripts.output) };
        let terms = subscripts.inputs.iter().map(set).collect();
        Self { subscripts, labels, terms, network }
    }

    /// By default no intermediate result is larger than the largest operand or the result.
    pub(super) fn steps(&self, optimize: &Optimize, limit: Option<usize>) -> Result<Steps> {
        let Self { terms, network, .. } = self;
        let sizes = terms.iter().chain([&network.output]).map(|&set| network.size(set));
        let limit = limit.map_or_else(|| sizes.fold(0.0, f64::max), |limit| limit as f64);
        let has_choice = terms.len() > 2 && terms.iter().any(|term| term & !network.output != 0);
        Ok(match optimize {
            Optimize::Path(steps) => check(steps, terms.len()).map(|()| steps.clone())?,
            Optimize::Greedy if has_choice => network.greedy(terms.clone(), limit),
            Optimize::Optimal if has_choice => network.optimal(terms, limit),
            _ => vec![all(terms)],
        })
    }

    pub(super) fn path(&self, steps: Steps) -> EinsumPath {
        let (network, output) = (&self.network, self.spell(&self.subscripts.output));
        let mut names: Vec<_> = self.subscripts.inputs.iter().map(|own| self.spell(own)).collect();
        let whole = format!("{}->{output}", names.join(","));
        let (mut terms, mut table) = (self.terms.clone(), String::new());
        let (mut cost, mut most_labels, mut largest) = (1.0, 0, 0.0_f64);
        for (index, step) in steps.iter().enumerate() {
            let outcome = network.contract(&terms, step);
            let (scaling, is_last) = (outcome.labels.count_ones(), index + 1 == steps.len());
            let name = if is_last { output.clone() } else { self.name(outcome.result) };
            let taken = (0..names.len()).rev().filter(|at| step.contains(at));
            let current =
                format!("{}->{name}", taken.map(|at| &*names[at]).collect::<Vec<_>>().join(","));
            (terms, names) = (replaced(&terms, step, outcome.result), replaced(&names, step, name));
            let remaining = format!("{}->{output}", names.join(","));
            table += &format!("\n{scaling:4}    {current:>24} {remaining:>40}");
            (cost, most_labels) = (cost + outcome.cost, most_labels.max(scaling));
            largest = largest.max(network.size(outcome.result));
        }
        let uses: u32 = self.terms.iter().map(|term| term.count_ones()).sum();
        let naive = network.cost(Set::MAX, self.terms.len(), uses as usize > self.labels.len());
        let facts = [
            ("Complete contraction", whole),
            ("Naive scaling", self.labels.len().to_string()),
            ("Optimized scaling", most_labels.to_string()),
            ("Naive FLOP count", scientific(naive)),
            ("Optimized FLOP count", scientific(cost)),
            ("Theoretical speedup", format!("{:.3}", naive / cost)),
            ("Largest intermediate", scientific(largest) + " elements"),
        ];
        let facts = facts.map(|(name, value)| format!("{name:>22}:  {value}\n")).concat();
        let (rule, heading) =
            ("-".repeat(74), format!("scaling {:>24} {:>40}", "current", "remaining"));
        EinsumPath { steps, report: format!("{facts}{rule}\n{heading}\n{rule}{table}") }
    }

    /// The subscripts of an intermediate result, shortest axis first.
    fn name(&self, set: Set) -> String {
        let mut bits: Vec<usize> =
            (0..self.labels.len()).filter(|bit| set >> bit & 1 == 1).collect();
        bits.sort_by(|&a, &b| self.network.lengths[a].total_cmp(&self.network.lengths[b]));
        self.spell(&bits.iter().map(|&bit| self.labels[bit]).collect::<Vec<_>>())
    }

    /// The axes of `...` get letters that are not in use.
    fn spell(&self, labels: &[Label]) -> String {
        let spare = (b'A'..=b'Z').chain(b'a'..=b'z').rev();
        let spare = spare.filter(|&letter| !self.labels.contains(&Label::of_letter(letter)));
        let letter = |label: &Label| {
            label
                .letter()
                .unwrap_or_else(|from_end| spare.clone().nth(from_end).map_or('.', char::from))
        };
        labels.iter().map(letter).collect()
    }
}

fn check(steps: &Steps, mut count: usize) -> Result<()> {
    for step in steps {
        let is_new = |(index, at): (usize, &usize)| *at < count && !step[..index].contains(at);
        ensure!(
            !step.is_empty() && step.iter().enumerate().all(is_new),
            Value,
            "the step {step:?} must name some of the {count} operands that are left, each once"
        );
        count -= step.len() - 1;
    }
    ensure!(!steps.is_empty(), Value, "a path has at least one step");
    ensure!(count == 1, Value, "the path leaves {count} operands, and not one");
    Ok(())
}

/// As C's `%.3e`.
fn scientific(value: f64) -> String {
    let text = format!("{value:.3e}");
    text.split_once('e').map_or(text.clone(), |(digits, power)| format!("{digits}e+{power:0>2}"))
}
