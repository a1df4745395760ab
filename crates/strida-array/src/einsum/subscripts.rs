//! Reads the subscripts of an `einsum`, and gives every axis a label.

use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;
use strida_dtype::ensure;

use crate::Result;

/// The name of an axis. Those that `...` stands for come first, in their order, and then the letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label(u8);

/// The labels of an array's axes.
pub(super) type Labels = SmallVec<[Label; 16]>;

impl Label {
    /// The first of the letters, which are ASCII.
    const LETTERS: u8 = 128;

    /// One of the axes that `...` stands for. They are counted from the last, as they broadcast.
    pub(super) fn dotted(from_end: usize) -> Self {
        Self(Self::LETTERS - 1 - from_end as u8)
    }

    pub(super) fn of_letter(letter: u8) -> Self {
        Self(Self::LETTERS + letter)
    }

    /// The letter, or else the number that [`dotted`](Self::dotted) took.
    pub(super) fn letter(self) -> Result<char, usize> {
        let from_end = || usize::from(Self::LETTERS - 1 - self.0);
        self.0.checked_sub(Self::LETTERS).map(char::from).ok_or_else(from_end)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.letter() {
            Ok(letter) => write!(f, "'{letter}'"),
            Err(from_end) => write!(f, "axis -{} of '...'", from_end + 1),
        }
    }
}

/// The labels of each operand, and of the result.
pub(super) struct Subscripts {
    pub(super) inputs: Vec<Labels>,
    pub(super) output: Labels,
}

impl Subscripts {
    /// Reads `text` for operands that have these numbers of axes. With `sums_dots`, an output may leave
    /// out the `...`, as it may in NumPy once an order of products is asked for.
    pub(super) fn parse(
        text: &str,
        ranks: impl ExactSizeIterator<Item = usize>,
        sums_dots: bool,
    ) -> Result<Self> {
        if text.bytes().any(|byte| byte == b' ') {
            return Self::parse(&text.replace(' ', ""), ranks, sums_dots);
        }
        let (terms, result) = around(text, "->").map_or((text, None), |(a, b)| (a, Some(b)));
        let (count, given) = (terms.bytes().filter(|&byte| byte == b',').count() + 1, ranks.len());
        ensure!(count == given, Value, "'{text}' is for {count} operands, but {given} were given");
        let (mut inputs, mut all) = (Vec::with_capacity(count), Labels::new());
        for (term, rank) in terms.split([',']).zip(ranks) {
            let own = labels(term, rank.saturating_sub(term.len().saturating_sub("...".len())))?;
            ensure!(own.len() == rank, Value, "the subscripts '{term}' do not fit {rank} axes");
            own.iter().for_each(|&label| all.push(label));
            inputs.push(own);
        }
        all.sort_unstable();
        let is_dotted = |label: &Label| label.letter().is_err();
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

/// What is before and after the first `mark`. Subscripts are too short for `split_once` to pay.
fn around<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let at = text
        .as_bytes()
        .windows(mark.len())
        .position(|bytes| bytes.iter().copied().eq(mark.bytes()))?;
    Some((&text[..at], &text[at + mark.len()..]))
}

/// The labels in `term`, whose `...` stands for `dots` axes.
fn labels(term: &str, dots: usize) -> Result<Labels> {
    let (before, after, dots) = around(term, "...").map_or((term, "", 0), |(a, b)| (a, b, dots));
    let are_letters = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_alphabetic());
    ensure!(are_letters, Value, "subscripts are letters and one '...', unlike those in '{term}'");
    let mut labels = Labels::new();
    before.bytes().for_each(|letter| labels.push(Label::of_letter(letter)));
    (0..dots).rev().for_each(|from_end| labels.push(Label::dotted(from_end)));
    after.bytes().for_each(|letter| labels.push(Label::of_letter(letter)));
    Ok(labels)
}
