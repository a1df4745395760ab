//! Searches for a cheap order of contraction. A term is here only the set of its labels.
//!
//! Costs are counted as NumPy counts them, so that the same paths are found: the size of the space of
//! a step's labels, times its multiplications and its addition.

use alloc::vec::Vec;

/// A set of labels, as bits. There are at most 52 letters and 64 broadcast axes.
pub(super) type Set = u128;

/// The positions of the terms that each step takes. It appends its result to those that are left.
pub(super) type Steps = Vec<Vec<usize>>;

pub(super) struct Network {
    pub(super) lengths: Vec<f64>,
    pub(super) output: Set,
}

/// What contracting some terms gives and costs.
pub(super) struct Outcome {
    pub(super) result: Set,
    pub(super) labels: Set,
    pub(super) cost: f64,
}

impl Network {
    pub(super) fn size(&self, set: Set) -> f64 {
        let own = self.lengths.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
        own.map(|(_, len)| len).product()
    }

    pub(super) fn cost(&self, labels: Set, terms: usize, sums: bool) -> f64 {
        self.size(labels) * (terms.max(2) - 1 + usize::from(sums)) as f64
    }

    pub(super) fn contract(&self, terms: &[Set], step: &[usize]) -> Outcome {
        let (mut labels, mut needed) = (0, self.output);
        for (at, term) in terms.iter().enumerate() {
            *(if step.contains(&at) { &mut labels } else { &mut needed }) |= term;
        }
        let cost = self.cost(labels, step.len(), labels & !needed != 0);
        Outcome { result: labels & needed, labels, cost }
    }

    /// Always takes the pair that frees the most memory, and of those the cheapest. Outer products
    /// are offered only once there is no other pair. No result has more than `limit` elements, nor costs more than one loop over all.
    pub(super) fn greedy(&self, mut terms: Vec<Set>, limit: f64) -> Steps {
        let (mut steps, mut budget) = (Steps::new(), self.contract(&terms, &all(&terms)).cost);
        // Among equals, the pair that has been on offer longest goes first.
        let (mut ages, mut outer_below) = (vec![0; terms.len()], 0);
        while terms.len() > 1 {
            let offers = pairs(terms.len()).filter_map(|pair @ [left, right]| {
                let outcome = self.contract(&terms, &pair);
                let size = self.size(outcome.result);
                let growth = size - self.size(terms[left]) - self.size(terms[right]);
                let is_held_back = terms[left] & terms[right] == 0 && ages[right] >= outer_below;
                let rank = (is_held_back, growth, outcome.cost, ages[right]);
                (size <= limit && outcome.cost <= budget).then_some((rank, pair, outcome))
            });
            let best = offers.reduce(|best, offer| if offer.0 < best.0 { offer } else { best });
            let Some(((was_held_back, ..), pair, outcome)) = best else { break };
            if was_held_back {
                outer_below = steps.len() + 1;
            }
            budget -= outcome.cost;
            steps.push(pair.to_vec());
            terms = replaced(&terms, &pair, outcome.result);
            ages = replaced(&ages, &pair, steps.len());
        }
        steps.extend((terms.len() > 1).then(|| all(&terms)));
        steps
    }

    /// The cheapest of the longest sequences of pairs whose results have at most `limit` elements.
    pub(super) fn optimal(&self, terms: &[Set], limit: f64) -> Steps {
        let mut best = (terms.len(), 0.0, Steps::new());
        self.extend(terms, limit, (&mut Steps::new(), 0.0), &mut best);
        let (left, _, mut steps) = best;
        steps.extend((left > 1).then(|| (0..left).collect()));
        steps
    }

    /// Tries every way to go on from `steps`. `best` has the terms left, the cost and the steps.
    fn extend(
        &self,
        terms: &[Set],
        limit: f64,
        (steps, cost): (&mut Steps, f64),
        best: &mut (usize, f64, Steps),
    ) {
        if (terms.len(), cost) < (best.0, best.1) {
            *best = (terms.len(), cost, steps.clone());
        }
        for pair in pairs(terms.len()) {
            let outcome = self.contract(terms, &pair);
            let total = cost + outcome.cost;
            if self.size(outcome.result) <= limit && (best.0 > 1 || total < best.1) {
                steps.push(pair.to_vec());
                self.extend(&replaced(terms, &pair, outcome.result), limit, (steps, total), best);
                steps.pop();
            }
        }
    }
}

pub(super) fn all<T>(terms: &[T]) -> Vec<usize> {
    (0..terms.len()).collect()
}

fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |left| (left + 1..count).map(move |right| [left, right]))
}

/// `terms` without those of `step`, and with `result` at the end.
pub(super) fn replaced<T: Clone>(terms: &[T], step: &[usize], result: T) -> Vec<T> {
    let kept = terms.iter().enumerate().filter(|(at, _)| !step.contains(at));
    kept.map(|(_, term)| term.clone()).chain([result]).collect()
}
