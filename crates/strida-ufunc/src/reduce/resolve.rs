//! The loop for `reduce` and its kin, where the output feeds back into the first input.

use alloc::borrow::Cow;

use strida_dtype::{Class, DType, Kind, Result, Scalar, ensure};
use strida_iter::raw::copy_as;
use strida_kernel::{KernelKind, Key, Op, Reduce, Registered, WideningReduce, find_in};
use strida_layout::Order;
use strida_memory::OperandView;

use crate::Ufunc;
use crate::dispatch::Dispatch;

/// A binary loop whose first input has the dtype of its output.
pub(crate) struct Reducer<'a> {
    pub(crate) dispatch: &'a Dispatch,
    pub(crate) cache_hit: bool,
    /// The accumulator, the element, and the accumulator again.
    pub(crate) dtypes: Cow<'a, [DType]>,
    /// The dtype of the result, if the accumulator is wider.
    pub(crate) narrowed: Option<DType>,
    op: Option<Op>,
}

impl Reducer<'_> {
    pub(crate) fn accumulator(&self) -> &DType {
        &self.dtypes[0]
    }

    pub(crate) fn is_reorderable(&self) -> bool {
        self.dispatch.kernel.is_reorderable() && self.dtypes[0] == self.dtypes[1]
    }

    /// A kernel that does what repeating the loop would.
    pub(crate) fn kernel<K: KernelKind>(&self) -> Option<&'static Registered<K>> {
        let uniform = self.dtypes[0] == self.dtypes[1];
        self.dispatch.companion(self.op.filter(|_| uniform), &self.dtypes[0])
    }

    /// The kernel that reads `input` for the loop, from the backend that has its other kernel.
    pub(crate) fn widening(&self, input: &DType) -> Option<WideningReduce> {
        let (backend, classes) =
            (self.kernel::<Reduce>()?.backend(), [input.class(), self.accumulator().class()]);
        find_in::<WideningReduce>(backend, self.op?, Key::Classes(&classes)).map(|kernel| **kernel)
    }
}

impl Ufunc {
    /// The loop for the method called `method` on elements of `input`, into an `output` if one is
    /// given, and in `dtype` if the caller asks for one.
    pub(crate) fn reducer(
        &self,
        method: &str,
        input: &DType,
        output: Option<&DType>,
        dtype: Option<&DType>,
    ) -> Result<Reducer<'_>> {
        let name = self.name();
        self.check_elementwise(method)?;
        ensure!(
            (self.nin(), self.nout()) == (2, 1),
            Value,
            "{method} needs a ufunc with two inputs and one output, unlike {name}"
        );
        let forced =
            dtype.map(DType::class).or_else(|| self.widened(input).filter(|_| output.is_none()));
        let first = dtype.or(output).unwrap_or(input);
        let lookup = |forced: Option<Class>| match forced {
            Some(_) => self.dispatch(&[forced, Some(input.class()), forced, None, forced]),
            None => self.dispatch(&[Some(first.class()), Some(input.class())]),
        };
        // A dtype that was asked for is that of the elements too, if no loop takes them as they are.
        // As in NumPy, that does not make numbers of text or times for a sum.
        let uniform = |error| match (dtype, input.kind()) {
            (_, Kind::Bytes | Kind::Unicode | Kind::String | Kind::Datetime | Kind::Timedelta)
                if self.spec.widens =>
            {
                Err(error)
            }
            (Some(_), _) => self.dispatch(&[forced; 5]).map_err(|_| error),
            (None, _) => Err(error),
        };
        let (mut dispatch, mut cache_hit) = lookup(forced).or_else(uniform)?;
        if let &[accumulator, _, result] = dispatch.kernel.classes()
            && accumulator != result
        {
            (dispatch, cache_hit) = lookup(Some(result))?;
        }
        let dtypes = match &dispatch.dtypes {
            Some(fixed) => Cow::Borrowed(&fixed[..]),
            None => {
                // A dtype that leaves its parameters open takes them from the input.
                let first = first.complete_for(input).native();
                let resolved =
                    dispatch.kernel.resolve(&[first, input.native()], &[output.map(DType::native)]);
                Cow::Owned(resolved.map_err(|error| error.context(name))?)
            }
        };
        let (a, b, result) = (&dtypes[0], &dtypes[1], &dtypes[2]);
        ensure!(
            a == result,
            DType,
            "{name} of {a} and {b} gives {result}, so it cannot {method}: the dtype would keep changing"
        );
        Ok(Reducer { dispatch, cache_hit, dtypes, narrowed: None, op: self.spec.op })
    }

    /// As [`reducer`](Self::reducer), but a sum or product of half-size floats runs in float32,
    /// where it does not stall after a few thousand terms.
    pub(crate) fn wide_reducer(
        &self,
        method: &str,
        input: &DType,
        output: Option<&DType>,
        dtype: Option<&DType>,
    ) -> Result<Reducer<'_>> {
        let reducer = self.reducer(method, input, output, dtype)?;
        let (narrow, single) = (reducer.accumulator(), DType::of::<f32>());
        let small = self.spec.widens && narrow.is_half_size_float();
        if !(small && strida_dtype::can_cast(narrow, &single, strida_dtype::Casting::Safe)) {
            return Ok(reducer);
        }
        Ok(Reducer {
            narrowed: Some(narrow.clone()),
            ..self.reducer(method, input, None, Some(&single))?
        })
    }

    fn widened(&self, input: &DType) -> Option<Class> {
        let wide = match input.kind() {
            _ if !self.spec.widens || input.itemsize() >= size_of::<i64>() => return None,
            Kind::Bool | Kind::Int => DType::of::<i64>(),
            Kind::UInt => DType::of::<u64>(),
            _ => return None,
        };
        // A chain of casts does not count: a dtype with its own `add` keeps it unless it asks not to.
        let (_, level) = strida_dtype::find_cast_rule(&input.native(), &wide)?;
        (level <= strida_dtype::Casting::Safe).then(|| wide.class())
    }

    /// The identity as an element of `dtype`, if it has such an element.
    pub(crate) fn identity_as(&self, dtype: &DType) -> Option<Scalar> {
        let identity = self.spec.identity.filter(|_| !dtype.kind().is_text())?;
        Scalar::from_number(identity, dtype.clone()).ok().or_else(|| {
            // A cast turns -1 into all ones, and serves dtypes that have one but no `from_number`.
            let plain = Scalar::from_number(identity, identity.default_dtype()).ok()?;
            let cast = copy_as(&OperandView::from_item(plain.as_item()), dtype, Order::C).ok()?;
            cast.item(&[]).ok()?.to_scalar().ok()
        })
    }
}
