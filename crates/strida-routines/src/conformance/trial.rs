//! Runs one routine against its model, and keeps the outcome.

use std::cell::RefCell;

use strida_array::{Array, ArrayRef, Result, Scalar, Ufunc};
use strida_dtype::{Item, Kind, ensure};

use super::agreement::{Agreement, scale_of};
use super::needs::{Need, apply};
use super::report::{Conformance, Outcome};

/// Works out a routine's result from the elements of the sample, each a 0-d array.
type Model<'a> = &'a dyn Fn(&[Array]) -> Result<Vec<Array>>;

pub(super) struct Trial {
    /// A vector.
    pub(super) sample: Array,
    pub(super) elements: Vec<Array>,
    outcomes: RefCell<Vec<(String, Outcome)>>,
}

impl Trial {
    pub(super) fn new(sample: Array) -> Result<Self> {
        Ok(Self { elements: elements_of(&sample)?, sample, outcomes: RefCell::default() })
    }

    pub(super) fn finish(self) -> Result<Conformance> {
        Conformance { dtype: self.sample.dtype().clone(), outcomes: self.outcomes.into_inner() }
            .into_result()
    }

    /// Compares the elements that a routine has `found`, in C order, with those of its model.
    pub(super) fn compare(
        &self,
        name: &str,
        needs: &[Need],
        agreement: Agreement,
        found: Result<Array>,
        model: Model<'_>,
    ) {
        let lacking = self.lacking(needs);
        let outcome = match (found, lacking) {
            (Err(_), Some(lacking)) => Outcome::Locked(lacking),
            (Ok(_), Some(lacking)) => Outcome::Unchecked(format!("the model needs {lacking}")),
            (found, None) => match (found, model(&self.elements)) {
                (_, Err(error)) => Outcome::Unchecked(error.to_string()),
                (Err(error), _) => Outcome::Failed(error.to_string()),
                (Ok(found), Ok(expected)) => outcome_of(self.agree(agreement, &found, &expected)),
            },
        };
        self.record(name, outcome);
    }

    /// As [`compare`](Self::compare), for a routine that takes integers and bools to the wider dtype of
    /// its result before it computes.
    pub(super) fn compare_widened(
        &self,
        name: &str,
        needs: &[Need],
        found: Result<Array>,
        model: Model<'_>,
    ) {
        let is_whole = self.sample.dtype().kind().rank() <= Kind::Int.rank();
        let wide = found.as_ref().ok().filter(|_| is_whole).map(|found| found.dtype().clone());
        let Some(wide) = wide else {
            return self.compare(name, needs, Agreement::Rounded, found, model);
        };
        self.compare(name, &[], Agreement::Rounded, found, &|elements| {
            model(&each(elements, |x| x.astype(&wide))?)
        });
    }

    /// Checks a law, which fails with a counterexample.
    pub(super) fn law(&self, name: &str, needs: &[Need], law: &dyn Fn() -> Result<()>) {
        self.record(name, self.lacking(needs).map_or_else(|| outcome_of(law()), Outcome::Locked));
    }

    pub(super) fn record(&self, name: &str, outcome: Outcome) {
        self.outcomes.borrow_mut().push((name.into(), outcome));
    }

    /// Those of `needs` that the dtype does not meet, if any.
    pub(super) fn lacking(&self, needs: &[Need]) -> Option<String> {
        let unmet = needs.iter().filter(|need| !need.is_met(&self.elements[0]));
        let unmet: Vec<_> = unmet.map(Need::to_string).collect();
        (!unmet.is_empty()).then(|| unmet.join(" + "))
    }

    /// Fails at the first element that differs.
    pub(super) fn agree(
        &self,
        agreement: Agreement,
        found: &ArrayRef,
        expected: &[Array],
    ) -> Result<()> {
        let (size, wanted) = (found.size(), expected.len());
        ensure!(size == wanted, Value, "it gives {size} elements, not {wanted}");
        let scale = match agreement {
            Agreement::Rounded => scale_of(expected).max(scale_of(&self.elements)),
            _ => 0.0,
        };
        for (at, (found, expected)) in found.items().zip(expected).enumerate() {
            let holds = agreement.holds(found, expected, scale)?;
            ensure!(holds, Value, "element {at} is {found}, not {expected}");
        }
        Ok(())
    }
}

fn outcome_of(checked: Result<()>) -> Outcome {
    checked.map_or_else(|error| Outcome::Failed(error.to_string()), |()| Outcome::Passed)
}

/// Each element as a 0-d array, in C order.
pub(super) fn elements_of(array: &ArrayRef) -> Result<Vec<Array>> {
    array.items().map(|item| Array::from_scalar(&item.to_scalar()?)).collect()
}

/// The one element of a 0-d array.
pub(super) fn item(element: &ArrayRef) -> Item<'_> {
    element.items().next().expect("an element is an array of size 1")
}

pub(super) fn is_missing(element: &ArrayRef) -> bool {
    item(element).is_missing()
}

pub(super) fn each(elements: &[Array], f: impl Fn(&Array) -> Result<Array>) -> Result<Vec<Array>> {
    elements.iter().map(f).collect()
}

pub(super) fn pick(
    elements: &[Array],
    places: impl IntoIterator<Item = usize>,
) -> Result<Vec<Array>> {
    places.into_iter().map(|at| elements[at].copy()).collect()
}

/// Positions or counts, as a model's result.
pub(super) fn integers(values: impl IntoIterator<Item = usize>) -> Result<Vec<Array>> {
    values.into_iter().map(|n| Array::from_scalar(&Scalar::new(n as i64))).collect()
}

/// Bools, as a model's result.
pub(super) fn truths(values: impl IntoIterator<Item = bool>) -> Result<Vec<Array>> {
    values.into_iter().map(|truth| Array::from_scalar(&Scalar::new(truth))).collect()
}

/// The elements combined from the left.
pub(super) fn fold(ufunc: &Ufunc, elements: &[Array]) -> Result<Array> {
    ensure!(!elements.is_empty(), Value, "the sample has only missing values");
    elements[1..].iter().try_fold(elements[0].copy()?, |total, x| apply(ufunc, &total, x))
}

/// The folds of the first element, of the first two, and so on.
pub(super) fn scan(ufunc: &Ufunc, elements: &[Array]) -> Result<Vec<Array>> {
    (1..=elements.len()).map(|len| fold(ufunc, &elements[..len])).collect()
}
