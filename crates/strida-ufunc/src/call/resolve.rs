//! From a call's arguments to its loop, dtypes and shape, with every check that needs no data.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{
    Casting, Class, DType, ErrorKind, Item, ItemMut, Kind, Number, Result, Scalar, check_cast,
    ensure,
};
use strida_iter::raw::Place;
use strida_kernel::fp::{self, FpFlags};
use strida_layout::{Layout, Shape, broadcast_shapes};
use strida_memory::{Operand, OwnedOperand};

use super::{CallOptions, Input, Output};
use crate::dispatch::Dispatch;
use crate::{Promotion, Ufunc};

/// An input, with a bare number turned into an element.
pub(crate) enum Arg<'a> {
    Borrowed(&'a Operand),
    /// A copy that was made because the input overlaps an output.
    Copied(Box<OwnedOperand>),
    Scalar(Scalar),
}

impl Arg<'_> {
    /// The array that the caller gave, if that is what this is.
    pub(crate) fn operand(&self) -> Option<&Operand> {
        if let Self::Borrowed(operand) = self { Some(operand) } else { None }
    }

    pub(crate) fn place(&self) -> Place<'_> {
        static SCALAR: Layout = Layout::scalar();
        match self {
            Self::Borrowed(operand) => (*operand).into(),
            Self::Copied(operand) => Place::from(&***operand),
            Self::Scalar(scalar) => Place {
                first: scalar.as_item().as_ptr().cast_mut(),
                layout: &SCALAR,
                dtype: scalar.dtype(),
            },
        }
    }
}

/// A call that is known to be valid.
pub(crate) struct Resolved<'u, 'a> {
    pub(crate) ufunc: &'u Ufunc,
    pub(crate) dispatch: &'u Dispatch,
    pub(crate) cache_hit: bool,
    pub(super) classes: SmallVec<[Option<Class>; 6]>,
    pub(crate) dtypes: Cow<'u, [DType]>,
    pub(crate) inputs: SmallVec<[Arg<'a>; 3]>,
    pub(crate) outputs: SmallVec<[Option<&'a Operand>; 2]>,
    pub(crate) options: &'a CallOptions<'a>,
    pub(super) shape: Shape,
}

impl<'a> Resolved<'_, 'a> {
    /// Checks the casts, converts bare numbers, and finds the shape.
    fn take_operands(&mut self, inputs: &[Input<'a>]) -> Result<()> {
        for (index, (input, dtype)) in inputs.iter().zip(&*self.dtypes).enumerate() {
            let casting = self.ufunc.casting_of(index, dtype, self.options.casting);
            self.inputs.push(match *input {
                Input::Operand(operand) => {
                    check_cast(operand.dtype(), dtype, casting).map(|()| Arg::Borrowed(operand))?
                }
                Input::Number(number) => Arg::Scalar(weak_scalar(number, dtype, casting)?),
                Input::Output(_) => unreachable!("in-place inputs have been replaced"),
            });
        }
        for (output, dtype) in self.outputs.iter().zip(&self.dtypes[inputs.len()..]) {
            output.map_or(Ok(()), |output| check_output(output, dtype, self.options.casting))?;
        }
        // A generalised ufunc matches the shapes with its signature as it runs.
        if self.ufunc.core_signature().is_none() {
            let core = &self.options.core;
            ensure!(core.is_none(), DType, "only a generalised ufunc takes axes, axis or keepdims");
            self.shape = common_shape(&self.inputs, &self.outputs, self.options.mask)?;
        }
        Ok(())
    }
}

impl Ufunc {
    /// Resolves a call, and hands it to `then`: it is too large to be worth moving.
    pub(super) fn resolve_call<'u, 'a, R>(
        &'u self,
        given: &'a [Input<'a>],
        outputs: &'a [Output<'_>],
        options: &'a CallOptions<'a>,
        then: impl FnOnce(&mut Resolved<'u, 'a>) -> Result<R>,
    ) -> Result<R> {
        self.check_counts(given.len(), outputs.len())?;
        let mut inputs = SmallVec::<[Input<'a>; 3]>::from_slice(given);
        for (input, given) in inputs.iter_mut().zip(given) {
            if let Input::Output(_) = given {
                *input = Input::Operand(given.operand(outputs)?);
            }
        }
        let stand_in = self.compare_beyond_range(&mut inputs);
        let mut classes = SmallVec::new();
        for input in &inputs {
            classes.push(Some(input.class(outputs)?));
        }
        if let Some(index) = stand_in {
            classes[index] = Some(DType::of::<f64>().class());
        }
        self.append_signature(&mut classes, options)?;
        let (dispatch, cache_hit) = self.dispatch(&classes)?;
        let outputs: SmallVec<[_; 2]> = outputs.iter().map(Output::given).collect();
        let dtypes = match &dispatch.dtypes {
            Some(fixed) => Cow::Borrowed(&fixed[..]),
            None => Cow::Owned(self.resolve_parameters(dispatch, &inputs, &outputs, options)?),
        };
        let (args, shape) = (SmallVec::new(), Shape::from([]));
        let mut call = Resolved {
            ufunc: self,
            dispatch,
            cache_hit,
            classes,
            dtypes,
            inputs: args,
            outputs,
            options,
            shape,
        };
        call.take_operands(&inputs).map_err(|error| error.context(self.name()))?;
        then(&mut call)
    }

    /// An integer beyond an array's range is above or below all of it, just as an infinity is. This
    /// makes it one, and returns its place. Two bare integers become the sign of their difference.
    fn compare_beyond_range(&self, inputs: &mut [Input<'_>]) -> Option<usize> {
        let (Promotion::Compare, [a, b]) = (self.spec.promotion, &mut *inputs) else {
            return None;
        };
        let whole = |input: &Input<'_>| match *input {
            Input::Number(Number::Int(n)) => Some((n, n as f64)),
            Input::Number(Number::BigInt(x)) => Some((x as i128, x)),
            _ => None,
        };
        let (index, number, operand) = match (*a, *b) {
            (Input::Operand(operand), Input::Number(number)) if whole(b).is_some() => {
                (1, number, operand)
            }
            (Input::Number(number), Input::Operand(operand)) if whole(a).is_some() => {
                (0, number, operand)
            }
            _ => {
                let order = whole(a)?.partial_cmp(&whole(b)?)?;
                (*a, *b) = (Input::Number((order as i8).into()), Input::Number(0.into()));
                return None;
            }
        };
        let range = operand.dtype().kind().is_integer().then(|| operand.dtype().clone())?;
        Scalar::from_number(number, range)
            .err()
            .filter(|error| error.kind() == ErrorKind::Overflow)?;
        inputs[index] = Input::Number(f64::INFINITY.copysign(number.to_f64()?).into());
        Some(index)
    }

    fn append_signature(
        &self,
        classes: &mut SmallVec<[Option<Class>; 6]>,
        options: &CallOptions<'_>,
    ) -> Result<()> {
        let (name, given, wanted) =
            (self.name(), options.signature.len(), self.nin() + self.nout());
        if let Some(dtype) = &options.dtype {
            ensure!(given == 0, DType, "{name}: give a dtype or a signature, not both");
            classes.extend((0..wanted).map(|i| (i >= self.nin()).then(|| dtype.class())));
        }
        ensure!(
            given == 0 || given == wanted,
            Value,
            "{name} has {wanted} operands, but the signature has {given}"
        );
        classes.extend(options.signature.iter().map(|dtype| dtype.as_ref().map(DType::class)));
        Ok(())
    }

    fn resolve_parameters(
        &self,
        dispatch: &Dispatch,
        inputs: &[Input<'_>],
        outputs: &[Option<&Operand>],
        options: &CallOptions<'_>,
    ) -> Result<Vec<DType>> {
        let dtype_of = |input: &Input<'_>| match input {
            Input::Number(number) => Ok(number.default_dtype()),
            _ => Ok(input.operand(&[])?.dtype().native()),
        };
        let inputs: Vec<_> = inputs.iter().map(dtype_of).collect::<Result<_>>()?;
        let outputs: Vec<_> = outputs
            .iter()
            .map(|output| output.map(Operand::dtype).or(options.dtype.as_ref()).map(DType::native))
            .collect();
        dispatch.kernel.resolve(&inputs, &outputs).map_err(|error| error.context(self.name()))
    }

    /// Anything has a truth value, so the casting level does not apply to a condition.
    pub(super) fn casting_of(&self, input: usize, dtype: &DType, asked: Casting) -> Casting {
        match self.spec.promotion {
            Promotion::Logical if dtype.kind() == Kind::Bool => Casting::Unsafe,
            Promotion::Where if input == 0 => Casting::Unsafe,
            _ => asked,
        }
    }
}

/// Whether a weak number may become a `dtype` whatever the casting level.
#[inline(always)]
fn adopts(number: Number, dtype: &DType) -> bool {
    number.class().kind().rank() <= dtype.kind().rank()
}

/// Room on the stack for one number of any built-in dtype.
#[derive(Debug, Default)]
#[repr(align(16))]
pub struct ElementBuffer([u8; 32]);

impl ElementBuffer {
    /// The first byte.
    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    /// Stores a weak number as an element of `dtype`, if that fits here and takes no error and no
    /// report. Returns its address.
    #[inline(always)]
    pub fn store(&mut self, number: Number, dtype: &DType) -> Option<*const u8> {
        let fits = dtype.is_plain()
            && dtype.itemsize() <= size_of::<Self>()
            && dtype.alignment() <= align_of::<Self>();
        (fits && adopts(number, dtype)).then_some(())?;
        // SAFETY: any bytes are a plain element, and there is room for one.
        let mut item = unsafe { ItemMut::from_raw(self.as_mut_ptr(), dtype) };
        item.set_number(number).ok()?;
        (!overflowed(number, item.as_item())).then(|| item.as_mut_ptr().cast_const())
    }
}

#[inline]
fn overflowed(number: Number, kept: Item<'_>) -> bool {
    let narrow = kept.dtype().kind().is_inexact() && !kept.dtype().storage().is_type::<f64>();
    narrow && became_infinite(number, kept)
}

#[inline(never)]
fn became_infinite(number: Number, kept: Item<'_>) -> bool {
    number.to_complex().is_finite()
        && kept.to_number().is_some_and(|kept| !kept.to_complex().is_finite())
}

/// A weak number as an element of `dtype` or, failing that, of a dtype that may be cast to it.
fn weak_scalar(number: Number, dtype: &DType, casting: Casting) -> Result<Scalar> {
    if adopts(number, dtype) || (dtype.kind() == Kind::Bool && casting == Casting::Unsafe) {
        match Scalar::from_number(number, dtype.clone()) {
            Err(error) if error.kind() == ErrorKind::DType => {}
            Ok(scalar) if overflowed(number, scalar.as_item()) => {
                fp::raise(FpFlags::OVERFLOW);
                return Ok(scalar);
            }
            outcome => return outcome,
        }
    }
    let own = number.default_dtype();
    check_cast(&own, dtype, casting)?;
    Scalar::from_number(number, own)
}

fn check_output(output: &Operand, computed: &DType, casting: Casting) -> Result<()> {
    output
        .check_writeable()
        .and_then(|()| check_cast(computed, output.dtype(), casting))
        .map_err(|error| error.context("output"))
}

/// The shape of the whole call. Outputs take part in broadcasting, but are not broadcast.
fn common_shape(
    inputs: &[Arg<'_>],
    outputs: &[Option<&Operand>],
    mask: Option<&Operand>,
) -> Result<Shape> {
    if let Some(mask) = mask {
        ensure!(
            mask.dtype().holds::<bool>(),
            DType,
            "the mask must be of dtype bool, not {}",
            mask.dtype()
        );
    }
    let others = outputs.iter().flatten().copied().chain(mask).map(Operand::shape);
    let shape =
        broadcast_shapes(inputs.iter().map(|input| input.place().layout.shape()).chain(others))?;
    for own in outputs.iter().flatten().map(|output| output.shape()) {
        ensure!(
            own == &*shape,
            Broadcast,
            "the output has shape {}, but the result has {shape}",
            Shape::from(own)
        );
    }
    Ok(shape)
}
