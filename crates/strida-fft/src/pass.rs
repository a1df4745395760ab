//! The transform of every lane along one axis, as a job of the executor.

use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use strida_array::iter::{Batch, Job};
use strida_array::{
    Array, ArrayRef, Casting, Complex, DType, Element, LongDouble, Result, c64, c128, can_cast,
};
use strida_dtype::err;
use strida_fft_plans::{Direction, Domain, Plan, Real, Transform};
use strida_ufunc::reporting;

use crate::{Norm, long_double};

/// The arithmetic that a transform is computed in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Precision {
    Single,
    Double,
    Long,
}

impl Precision {
    /// The least that holds the values of `dtype`, but no less than double for integers.
    pub(crate) fn of(dtype: &DType) -> Result<Self> {
        let all = [Self::Single, Self::Double, Self::Long];
        let mut enough = all[usize::from(!dtype.kind().is_inexact())..].iter().copied();
        let found = enough.find(|precision| can_cast(dtype, &precision.complex(), Casting::Safe));
        found.ok_or_else(|| err!(DType, "a Fourier transform needs numbers, not {dtype}"))
    }

    fn real(self) -> DType {
        match self {
            Self::Single => DType::of::<f32>(),
            Self::Double => DType::of::<f64>(),
            Self::Long => DType::of::<LongDouble>(),
        }
    }

    pub(crate) fn complex(self) -> DType {
        match self {
            Self::Single => DType::of::<c64>(),
            Self::Double => DType::of::<c128>(),
            Self::Long => DType::of::<Complex<LongDouble>>(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Pass {
    pub(crate) transform: Transform,
    pub(crate) axis: usize,
    pub(crate) precision: Precision,
    pub(crate) norm: Norm,
    /// Whether it is complex and neither cuts nor pads, so that it can work in place.
    pub(crate) keeps_shape: bool,
}

impl Pass {
    pub(crate) fn output_dtype(&self) -> DType {
        self.dtype(Domain::ToReal)
    }

    fn dtype(&self, real_if: Domain) -> DType {
        let is_real = self.transform.domain == real_if;
        if is_real { self.precision.real() } else { self.precision.complex() }
    }

    /// The shape of the result, for an input of `shape`.
    pub(crate) fn shape(&self, shape: &[usize]) -> Vec<usize> {
        let mut shape = shape.to_vec();
        shape[self.axis] = self.transform.output_len();
        shape
    }

    /// Transforms `input` into `output`, or with none transforms `output` in place.
    pub(crate) fn run(&self, input: Option<&ArrayRef>, output: &mut ArrayRef) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let is_output = |input: &ArrayRef| {
            (input.operand().as_ptr(), input.layout())
                == (output.operand().as_ptr(), output.layout())
                && [input.dtype(), output.dtype()] == [&self.output_dtype(); 2]
        };
        let used = ..self.transform.input_len().min(isize::MAX as usize);
        let input = input.filter(|input| !(self.keeps_shape && is_output(input)));
        let input = input.map(|input| input.slice_axis(self.axis, used)).transpose()?;
        match self.precision {
            Precision::Single => self.in_lanes::<f32>(input.as_deref(), output),
            Precision::Double => self.in_lanes::<f64>(input.as_deref(), output),
            Precision::Long => {
                let result = long_double::run(self, input.as_deref().unwrap_or(output))?;
                output.assign(result)
            }
        }
    }

    fn in_lanes<T: Real + Element>(
        &self,
        input: Option<&ArrayRef>,
        output: &mut ArrayRef,
    ) -> Result<()>
    where
        Complex<T>: Element,
    {
        let len = self.transform.len;
        let plan = T::plan(self.transform)
            .map_err(|_| err!(OutOfMemory, "cannot allocate the tables for {len} points"))?;
        let scale = T::from_f64(self.scale()).expect("a float converts to a float");
        let job = match input {
            Some(input) => Job::new()
                .read_as(input.operand(), self.dtype(Domain::FromReal))
                .write_as(output.operand_mut(), self.output_dtype()),
            None => Job::new().update(output.operand_mut()),
        };
        // Each thread takes a scratch array from here for a batch, and puts it back.
        let spare = Mutex::new(Vec::new());
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        let new_scratch = || Array::builder(plan.scratch_len()).dtype(DType::of::<T>()).empty();
        let cost = 0.03 * size_of::<T>() as f32 * (len.ilog2() + 2) as f32;
        reporting(self.name(), || {
            job.cost(cost).lanes(self.axis as isize, |batch| {
                let kept = spare().pop();
                let mut scratch = kept.map_or_else(new_scratch, Ok)?;
                transform_batch(&plan, batch, input.is_some(), scale, scratch.as_slice_mut()?)?;
                spare().push(scratch);
                Ok(())
            })
        })
    }

    fn scale(&self) -> f64 {
        let len = self.transform.len as f64;
        match self.norm {
            Norm::Ortho => len.sqrt().recip(),
            norm if norm.divides(self.transform.direction) => len.recip(),
            _ => 1.0,
        }
    }

    fn name(&self) -> &'static str {
        match (self.transform.domain, self.transform.direction) {
            (Domain::Complex, Direction::Forward) => "fft",
            (Domain::Complex, Direction::Inverse) => "ifft",
            (Domain::FromReal, Direction::Forward) => "rfft",
            (Domain::FromReal, Direction::Inverse) => "ihfft",
            (Domain::ToReal, Direction::Forward) => "hfft",
            (Domain::ToReal, Direction::Inverse) => "irfft",
        }
    }
}

fn transform_batch<T: Real + Element>(
    plan: &Plan<T>,
    batch: &mut Batch<'_>,
    has_input: bool,
    scale: T,
    scratch: &mut [T],
) -> Result<()>
where
    Complex<T>: Element,
{
    let (count, domain) = (batch.count(), plan.transform().domain);
    let input: Option<&[T]> = match domain {
        _ if !has_input => None,
        Domain::FromReal => Some(batch.input(0).as_slice()?),
        _ => Some(cast_slice(batch.input(0).as_slice::<Complex<T>>()?)),
    };
    let output: &mut [T] = match domain {
        Domain::ToReal => batch.output(0).as_slice_mut()?,
        _ => cast_slice_mut(batch.output(0).as_slice_mut::<Complex<T>>()?),
    };
    // The input's lanes may be empty.
    let (read, written) = (input.map_or(0, <[T]>::len) / count, output.len() / count);
    for (index, lane) in output.chunks_exact_mut(written).enumerate() {
        plan.run(input.map(|input| &input[index * read..][..read]), lane, scale, scratch);
    }
    Ok(())
}
