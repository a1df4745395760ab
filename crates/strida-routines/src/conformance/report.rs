//! What the check found.

use std::fmt;

use strida_array::{DType, Error, ErrorKind, Result};

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    Passed,
    /// The dtype lacks these.
    Locked(String),
    /// The model has no answer, for this reason.
    Unchecked(String),
    Failed(String),
}

/// What [`check_dtype`](crate::check_dtype) found for a dtype that passed. Print it to read it.
///
/// ```
/// let report = strida::check_dtype([true, false, true])?;
/// assert!(report.to_string().starts_with("bool passes"));
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Conformance {
    pub(super) dtype: DType,
    pub(super) outcomes: Vec<(String, Outcome)>,
}

impl Conformance {
    /// The routines that agree with their models, and the laws that hold.
    pub fn passed(&self) -> impl Iterator<Item = &str> {
        let passed = self.outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Passed));
        passed.map(|(name, _)| &**name)
    }

    /// The routines that the dtype cannot run yet, each with all that it lacks.
    pub fn locked(&self) -> impl Iterator<Item = (&str, &str)> {
        self.outcomes.iter().filter_map(|(name, outcome)| match outcome {
            Outcome::Locked(needs) => Some((&**name, &**needs)),
            _ => None,
        })
    }

    /// The routines whose models have no answer for this sample, each with the reason, such as an
    /// overflow.
    pub fn unchecked(&self) -> impl Iterator<Item = (&str, &str)> {
        self.outcomes.iter().filter_map(|(name, outcome)| match outcome {
            Outcome::Unchecked(reason) => Some((&**name, &**reason)),
            _ => None,
        })
    }

    fn failed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.outcomes.iter().filter_map(|(name, outcome)| match outcome {
            Outcome::Failed(fault) => Some((&**name, &**fault)),
            _ => None,
        })
    }

    /// The report, as an error if anything failed.
    pub(super) fn into_result(self) -> Result<Self> {
        if self.failed().count() > 0 {
            Err(Error::new(ErrorKind::Value, self.to_string()))
        } else {
            Ok(self)
        }
    }
}

impl fmt::Display for Conformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (dtype, passed) = (&self.dtype, self.passed().count());
        match self.failed().count() {
            0 => write!(f, "{dtype} passes {passed} checks")?,
            failed => write!(f, "{dtype} fails {failed} checks, and passes {passed}")?,
        }
        self.failed().try_for_each(|(name, fault)| write!(f, "\n  {name} fails: {fault}"))?;
        write_groups(f, self.locked().collect(), |needs, names| {
            format!("{needs} would unlock: {names}")
        })?;
        write_groups(f, self.unchecked().collect(), |reason, names| {
            format!("not checked: {names} ({reason})")
        })
    }
}

/// Writes a line for each distinct note, with the names that have it.
fn write_groups(
    f: &mut fmt::Formatter<'_>,
    mut entries: Vec<(&str, &str)>,
    line: fn(&str, &str) -> String,
) -> fmt::Result {
    entries.sort_by_key(|&(_, note)| (note.len(), note));
    entries.chunk_by(|a, b| a.1 == b.1).try_for_each(|group| {
        let names: Vec<_> = group.iter().map(|&(name, _)| name).collect();
        write!(f, "\n  {}", line(group[0].1, &names.join(", ")))
    })
}
