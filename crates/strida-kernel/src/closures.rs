//! Loops from safe closures.
//!
//! Each checks its dtypes once per block, so it stays sound whatever it is registered for.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use smallvec::SmallVec;
use strida_dtype::{
    Class, DType, Descriptor, Element, Item, ItemMut, Result, Scalar, ensure, err, read_element,
};

use crate::map::{is_lane, map};
use crate::{Block, Context, Loop};

impl Loop {
    /// A loop that applies `f` to each element.
    pub fn unary<A: Element, R: Element>(f: impl Fn(A) -> R + Send + Sync + 'static) -> Self {
        Self::try_map(move |(a,)| Ok(f(a)))
    }

    /// A loop that applies `f` to each pair of elements.
    pub fn binary<A: Element, B: Element, R: Element>(
        f: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::try_map(move |(a, b)| Ok(f(a, b)))
    }

    /// A loop over a tuple of one to four inputs that may fail, which ends the call.
    pub fn try_map<I: Inputs, R: Element, F>(f: F) -> Self
    where
        F: Fn(I) -> Result<R> + Send + Sync + 'static,
    {
        // SAFETY: `typed` checks the dtypes and its data.
        unsafe {
            Self::checked(&I::classes(), &[R::dtype().class()], typed::<I, R, F>, Box::new(f))
        }
    }

    /// As [`try_map`](Self::try_map), for a function that also sees the parameters of all `N`
    /// operands, inputs first. Give the loop its classes with [`for_classes`](Self::for_classes).
    ///
    /// An operand from outside the family `D` counts as `outsider`, or else as the first member.
    pub fn parametric<D: Descriptor, I: Inputs, R: Element, F, const N: usize>(
        outsider: Option<DType>,
        f: F,
    ) -> Self
    where
        F: Fn(I, [&D; N]) -> Result<R> + Send + Sync + 'static,
    {
        const { assert!(N == I::SIZES.len() + 1, "the function takes one member for each operand") };
        let (function, data) = (with_members::<D, I, R, F, N>, Box::new((outsider, f)));
        // SAFETY: `with_members` checks the dtypes and its data.
        unsafe { Self::checked(&I::classes(), &[R::dtype().class()], function, data) }
    }

    /// A loop with any number of inputs and outputs, of any classes, that sees untyped elements.
    /// The outputs start as zero bytes, or as the default value.
    ///
    /// The elements may lie in buffers, so they cannot be kept beyond the call.
    ///
    /// ```compile_fail,E0521
    /// fn keep(_: strida_dtype::Item<'static>) {}
    /// strida_kernel::Loop::over_items(&[], &[], |inputs, _| {
    ///     keep(inputs[0]);
    ///     Ok(())
    /// });
    /// ```
    pub fn over_items<F>(inputs: &[Class], outputs: &[Class], f: F) -> Self
    where
        F: Fn(&[Item<'_>], &mut [ItemMut<'_>]) -> Result<()> + Send + Sync + 'static,
    {
        let f: ItemFn = Box::new(f);
        // SAFETY: `untyped` goes by the context's dtypes alone.
        unsafe { Self::checked(inputs, outputs, untyped, Box::new(f)).with_cost(20.0) }
    }
}

/// A tuple of one to four [`Element`] types.
pub trait Inputs: Sized + 'static {
    const SIZES: &'static [usize];
    /// Whether all are plain and fit a vector.
    const ARE_LANES: bool;
    fn classes() -> Vec<Class>;
    fn check(dtypes: &[DType]) -> Result<()>;
    /// # Safety
    /// `address(i)` points to an element of the `i`th type.
    unsafe fn read(address: impl Fn(usize) -> *const u8) -> Self;
}

macro_rules! inputs {
    ($($ty:ident $index:tt),+) => {
        impl<$($ty: Element),+> Inputs for ($($ty,)+) {
            const SIZES: &'static [usize] = &[$(size_of::<$ty>()),+];
            const ARE_LANES: bool = $(is_lane::<$ty>())&&+;

            fn classes() -> Vec<Class> {
                vec![$($ty::dtype().class()),+]
            }

            fn check(dtypes: &[DType]) -> Result<()> {
                $(dtypes[$index].check_holds::<$ty>()?;)+
                Ok(())
            }

            #[inline(always)]
            unsafe fn read(address: impl Fn(usize) -> *const u8) -> Self {
                // SAFETY: the caller's promise.
                unsafe { ($(read_element::<$ty>(address($index)),)+) }
            }
        }
    };
}

inputs!(A 0);
inputs!(A 0, B 1);
inputs!(A 0, B 1, C 2);
inputs!(A 0, B 1, C 2, D 3);

fn closure<'a, F: Any>(context: &Context<'a>) -> Result<&'a F> {
    context.data().ok_or_else(|| {
        err!(Value, "the closure of the loop {} was replaced by other data", context.kernel())
    })
}

unsafe fn typed<I: Inputs, R: Element, F>(context: &Context<'_>, block: &Block<'_>) -> Result<()>
where
    F: Fn(I) -> Result<R> + 'static,
{
    check_dtypes::<I, R>(context)?;
    // SAFETY: the dtypes hold these types, and the caller's side of `LoopFn` covers the block.
    unsafe { map(context, block, closure::<F>(context)?) }
}

unsafe fn with_members<D: Descriptor, I: Inputs, R: Element, F, const N: usize>(
    context: &Context<'_>,
    block: &Block<'_>,
) -> Result<()>
where
    F: Fn(I, [&D; N]) -> Result<R> + 'static,
{
    check_dtypes::<I, R>(context)?;
    let ((outsider, f), dtypes) = (closure::<(Option<DType>, F)>(context)?, context.dtypes());
    let outsider =
        outsider.iter().chain(dtypes).find_map(DType::descriptor::<D>).ok_or_else(|| {
            err!(DType, "the loop {} got no {} dtype", context.kernel(), D::class_name())
        })?;
    let members = core::array::from_fn(|i| dtypes[i].descriptor().unwrap_or(outsider));
    // SAFETY: as in `typed`.
    unsafe { map(context, block, &|inputs: I| f(inputs, members)) }
}

fn check_dtypes<I: Inputs, R: Element>(context: &Context<'_>) -> Result<()> {
    let nin = I::SIZES.len();
    ensure!(
        context.dtypes().len() == nin + 1,
        Value,
        "the loop {} got the wrong operands",
        context.kernel()
    );
    I::check(context.dtypes())?;
    context.dtypes()[nin].check_holds::<R>()
}

type ItemFn = Box<dyn Fn(&[Item<'_>], &mut [ItemMut<'_>]) -> Result<()> + Send + Sync>;

unsafe fn untyped(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let (f, nin) = (closure::<ItemFn>(context)?, context.kernel().inputs().len());
    let (input_dtypes, output_dtypes) = context.dtypes().split_at(nin);
    let (inputs, outputs) = block.operands().split_at(nin);
    // An output may be uninitialised, or be an input, so the closure writes to scratch elements.
    let mut results: SmallVec<[Scalar; 2]> =
        output_dtypes.iter().map(|dtype| Scalar::zeroed(dtype.clone())).collect::<Result<_>>()?;
    let blanks = results.clone();
    let mut items = SmallVec::<[Item<'_>; 4]>::new();
    for (row, at) in (0..block.outer()).flat_map(|row| (0..block.inner()).map(move |at| (row, at)))
    {
        items.clear();
        for (input, dtype) in core::iter::zip(inputs, input_dtypes) {
            // SAFETY: inputs are initialised, and not written while the closure runs.
            items.push(unsafe { Item::from_raw(input.at(row, at), dtype) });
        }
        match &mut results[..] {
            [only] => f(&items, &mut [only.as_item_mut()])?,
            all => f(
                &items,
                &mut all.iter_mut().map(Scalar::as_item_mut).collect::<SmallVec<[_; 2]>>(),
            )?,
        }
        for ((result, blank), output) in results.iter_mut().zip(&blanks).zip(outputs) {
            let (storage, scratch) = (blank.dtype().storage(), result.as_item_mut().as_mut_ptr());
            // SAFETY: all three are of one dtype. The output is writable, and initialised if it must be.
            unsafe {
                storage.assign(scratch, output.at(row, at));
                storage.assign(blank.as_item().as_ptr(), scratch);
            }
        }
    }
    Ok(())
}
