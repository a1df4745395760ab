//! Reads the subscripts of an `einsum`, and gives every axis a label.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use strida_dtype::{ensure, err};

use crate::Result;

/// The name of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    /// One of the axes that `...` stands for. They are counted from the last, as they broadcast.
    Dotted(Reverse<usize>),
    Letter(char),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dotted(Reverse(from_end)) => write!(f, "axis -{} of '...'", from_end + 1),
            Self::Letter(letter) => write!(f, "'{letter}'"),
        }
    }
}

/// The labels of each operand, and of the result.
pub(super) struct Subscripts {
    pub(super) inputs: Vec<Vec<Label>>,
    pub(super) output: Vec<Label>,
}

impl Subscripts {
    /// Reads `text` for operands that have these numbers of axes. With `sums_dots`, an output may leave
    /// out the `...`, as it may in NumPy once an order of products is asked for.
    pub(super) fn parse(text: &str, ranks: &[usize], sums_dots: bool) -> Result<Self> {
        let text = text.replace(' ', "");
        let (terms, result) = text.split_once("->").map_or((&*text, None), |(a, b)| (a, Some(b)));
        let (count, given) = (terms.split(',').count(), ranks.len());
        ensure!(count == given, Value, "'{text}' is for {count} operands, but {given} were given");
        let inputs = terms.split(',').zip(ranks).map(|(term, &rank)| of_input(term, rank));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let mut all = inputs.concat();
        all.sort_unstable();
        let is_dotted = |label: &Label| matches!(label, Label::Dotted(_));
        let groups = all.chunk_by(PartialEq::eq);
        let Some(result) = result else {
            let kept = groups.filter(|group| group.len() == 1 || is_dotted(&group[0]));
            return Ok(Self { output: kept.map(|group| group[0]).collect(), inputs });
        };
        let dots = groups.filter(|group| is_dotted(&group[0])).count();
        let has_room = dots == 0 || sums_dots || result.contains("...");
        ensure!(has_room, Value, "the output of '{text}' needs a '...' for {dots} broadcast axes");
        let output = labels(result, dots)?;
        for (place, label) in output.iter().enumerate() {
            ensure!(all.contains(label), Value, "the output subscript {label} is in no input");
            let is_new = !output[..place].contains(label);
            ensure!(is_new, Value, "the output has the subscript {label} multiple times");
        }
        Ok(Self { inputs, output })
    }
}

fn of_input(term: &str, rank: usize) -> Result<Vec<Label>> {
    let found = labels(term, rank.saturating_sub(labels(term, 0)?.len()))?;
    ensure!(found.len() == rank, Value, "the subscripts '{term}' do not fit {rank} axes");
    Ok(found)
}

/// The labels in `term`, whose `...` stands for `dots` axes.
fn labels(term: &str, dots: usize) -> Result<Vec<Label>> {
    let letter = |letter: char| match letter.is_ascii_alphabetic() {
        true => Ok(Label::Letter(letter)),
        false => Err(err!(Value, "subscripts are letters and one '...', unlike those in '{term}'")),
    };
    let (before, after, dots) = term.split_once("...").map_or((term, "", 0), |(a, b)| (a, b, dots));
    let dotted = (0..dots).rev().map(|from_end| Ok(Label::Dotted(Reverse(from_end))));
    before.chars().map(letter).chain(dotted).chain(after.chars().map(letter)).collect()
}
