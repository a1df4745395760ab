//! The ufunc object.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::Class;
use strida_kernel::Backend;
use strida_ufunc::{CallOptions, Input, Output, Ufunc as Engine};

use super::{Loop, Promoter, Spec};
use crate::{Arg, Array, ArrayLike, ArrayRef, Element, Number, Result, backend};

/// A function that applies element by element, with broadcasting, promotion and casting.
///
/// The built-in ones are in [`ufuncs`](crate::ufuncs). Your own get all that they have:
///
/// ```
/// use strida::prelude::*;
///
/// let midpoint = strida::Ufunc::binary("midpoint", f64::midpoint);
/// let halfway = midpoint.call((array![0, 10], 4)).run()?;
/// assert_eq!(halfway.to_vec::<f64>()?, [2.0, 7.0]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone)]
pub struct Ufunc(Storage);

#[derive(Clone)]
enum Storage {
    Static(&'static Engine),
    Shared(Arc<Engine>),
}

impl Ufunc {
    pub(crate) const fn builtin(engine: &'static Engine) -> Self {
        Self(Storage::Static(engine))
    }

    /// A ufunc with no loops yet.
    pub fn new(spec: Spec) -> Self {
        Self(Storage::Shared(Arc::new(Engine::new(spec))))
    }

    /// A ufunc with one loop, and as many inputs and outputs as that has.
    pub fn from_loop(name: &str, kernel: Loop) -> Result<Self> {
        let ufunc = Self::new(match kernel.core_signature() {
            Some(signature) => Spec::generalized(name, signature.clone()),
            None => Spec::new(name, kernel.inputs().len(), kernel.outputs().len()),
        });
        ufunc.add_loop(kernel)?;
        Ok(ufunc)
    }

    /// A ufunc that applies `f` to each element.
    pub fn unary<A: Element, R: Element>(
        name: &str,
        f: impl Fn(A) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::from_loop(name, Loop::unary(f))
            .expect("a closure's loop has an output, and is the first")
    }

    /// A ufunc that applies `f` to each pair of elements.
    pub fn binary<A: Element, B: Element, R: Element>(
        name: &str,
        f: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::from_loop(name, Loop::binary(f))
            .expect("a closure's loop has an output, and is the first")
    }

    /// The engine's form of this ufunc. The backends are installed by the time it returns.
    #[inline]
    pub fn engine(&self) -> &Engine {
        backend::prepare();
        match &self.0 {
            Storage::Static(engine) => engine,
            Storage::Shared(engine) => engine,
        }
    }

    /// The name.
    pub fn name(&self) -> &str {
        self.engine().name()
    }

    /// The number of inputs.
    pub fn nin(&self) -> usize {
        self.engine().nin()
    }

    /// The number of outputs.
    pub fn nout(&self) -> usize {
        self.engine().nout()
    }

    /// The value that reductions start from, if there is one.
    pub fn identity(&self) -> Option<Number> {
        self.engine().identity()
    }

    /// The classes of each loop, inputs first, with the backend that would run it.
    pub fn loops(&self) -> Vec<(Vec<Class>, Backend)> {
        self.engine().loops()
    }

    /// Adds a loop for classes that have none yet. It takes effect at once, on every thread.
    pub fn add_loop(&self, kernel: Loop) -> Result<()> {
        self.engine().add_loop(kernel)
    }

    /// Adds a promoter, which is asked when no loop takes the inputs as they are.
    pub fn add_promoter(&self, promoter: Promoter) {
        self.engine().add_promoter(promoter);
    }

    /// Computes `target = self(target, other)` in place: what `+=` and its kin do, as a `Result`.
    #[inline]
    pub fn update(&self, target: &mut ArrayRef, other: impl ArrayLike) -> Result<()> {
        self.write_over(target, &[Input::Output(0), other.to_arg()?.input()])
    }

    /// Computes `target = self(target)` in place.
    pub fn update_unary(&self, target: &mut ArrayRef) -> Result<()> {
        self.write_over(target, &[Input::Output(0)])
    }

    fn write_over(&self, target: &mut ArrayRef, inputs: &[Input<'_>]) -> Result<()> {
        self.engine().call(
            inputs,
            &mut [Output::Given(target.operand_mut())],
            &CallOptions::default(),
        )
    }

    #[inline(always)]
    pub(crate) fn apply_unary(&self, x: impl ArrayLike) -> Result<Array> {
        match x.try_into_array() {
            Ok(x) => self.apply_reusing(x, 0, None),
            Err(x) => self.apply_args([x.to_arg()?]),
        }
    }

    #[inline(always)]
    pub(crate) fn apply_binary(&self, a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
        match (a.try_into_array(), b.try_into_array()) {
            (Ok(a), Ok(b)) if b.nbytes() > a.nbytes() => {
                self.apply_reusing(b, 1, Some(&a.to_arg()?))
            }
            (Ok(a), Ok(b)) => self.apply_reusing(a, 0, Some(&b.to_arg()?)),
            (Ok(a), Err(b)) => self.apply_reusing(a, 0, Some(&b.to_arg()?)),
            (Err(a), Ok(b)) => self.apply_reusing(b, 1, Some(&a.to_arg()?)),
            (Err(a), Err(b)) => match (a.to_arg()?.into_borrowed(), b.to_arg()?.into_borrowed()) {
                (Ok(a), Ok(b)) => self
                    .engine()
                    .apply(&[Input::Operand(a.operand()), Input::Operand(b.operand())])
                    .map(Array),
                (a, b) => self.apply_args([
                    a.map_or_else(Ok, ArrayRef::to_arg)?,
                    b.map_or_else(Ok, ArrayRef::to_arg)?,
                ]),
            },
        }
    }

    #[inline(always)]
    fn apply_args<const N: usize>(&self, args: [Arg<'_>; N]) -> Result<Array> {
        if crate::args::are_typed_numbers(&args) {
            return self.call(args.to_vec()).run();
        }
        // `array::map` is often not inlined.
        let mut inputs = [Input::Output(0); N];
        for (input, arg) in inputs.iter_mut().zip(&args) {
            *input = arg.input();
        }
        self.engine().apply(&inputs).map(Array)
    }

    /// Calls the ufunc with `donor` as the input at `place`, writing over it if the result fits.
    fn apply_reusing(
        &self,
        mut donor: Array,
        place: usize,
        other: Option<&Arg<'_>>,
    ) -> Result<Array> {
        let mut inputs = [other.map_or(Input::Output(0), Arg::input); 2];
        let inputs = &mut inputs[..1 + usize::from(other.is_some())];
        inputs[place] = Input::Output(0);
        if self.engine().can_reuse(inputs, donor.operand()) {
            return self.write_over(&mut donor, inputs).map(|()| donor);
        }
        let mut inputs = [inputs[0], inputs[inputs.len() - 1]];
        inputs[place] = Input::Operand(donor.operand());
        self.engine().apply(&inputs[..1 + usize::from(other.is_some())]).map(Array)
    }
}

impl fmt::Debug for Ufunc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.engine().fmt(f)
    }
}
