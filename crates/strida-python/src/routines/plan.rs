//! The order in which an `nditer` visits its operands.

use pyo3::prelude::*;
use strida::iter::IterPlan;
use strida::{ArrayRef, Order};

use super::Any;
use crate::capi::Get;
use crate::dtype::dtype_of;
use crate::error::Result;
use crate::ndarray::NdArray;
use crate::{add_functions, args};

type Nd<'py> = Bound<'py, NdArray>;

fn arrays<'a>(operands: &'a [Nd<'_>]) -> Vec<&'a ArrayRef> {
    operands.iter().map(|operand| operand.get().array()).collect()
}

/// See [`IterPlan`].
#[pyclass(module = "strida", frozen)]
struct Plan(IterPlan);

#[pymethods]
impl Plan {
    #[new]
    fn new(operands: Vec<Nd<'_>>, shape: &Any<'_>, order: &Any<'_>) -> Result<Self> {
        let (shape, order) = (args::integers(shape)?, args::order(Some(order), Order::K)?);
        Ok(Self(IterPlan::new(&arrays(&operands), shape, order)?))
    }

    fn shape(&self) -> Vec<usize> {
        self.0.shape().to_vec()
    }

    fn axes(&self) -> Vec<usize> {
        self.0.axes().to_vec()
    }

    fn follow_directions(&self, operands: Vec<Nd<'_>>) -> Result<Self> {
        Ok(Self(self.0.clone().follow_directions(&arrays(&operands))?))
    }

    fn without_axis(&self, axis: usize) -> Result<Self> {
        Ok(Self(self.0.clone().without_axis(axis)?))
    }

    fn views<'py>(&self, operands: Vec<Nd<'py>>) -> Result<Vec<Nd<'py>>> {
        let views = self.0.views(&arrays(&operands))?;
        operands.iter().zip(views).map(|(a, view)| NdArray::derive(a, |_| Ok(view))).collect()
    }

    fn zeros<'py>(&self, axes: Vec<Option<usize>>, dtype: &Any<'py>) -> Result<Nd<'py>> {
        NdArray::own(dtype.py(), self.0.zeros(&axes, dtype_of(dtype)?)?)
    }

    fn index_at(&self, position: usize) -> Result<Vec<usize>> {
        Ok(self.0.index_at(position)?)
    }

    fn position_of(&self, index: Vec<isize>) -> Result<usize> {
        let index: Vec<_> = index.into_iter().map(isize::cast_unsigned).collect();
        Ok(self.0.position_of(&index)?)
    }
}

#[pyfunction]
fn map_axes<'py>(a: &Nd<'py>, axes: Vec<Option<usize>>) -> Result<Nd<'py>> {
    NdArray::derive(a, |a| strida::iter::map_axes(a, &axes))
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, map_axes);
    Ok(module.add_class::<Plan>()?)
}
