//! The cast to bool of a dtype that has none of its own: an element is true unless it equals zero.
//!
//! `any`, `nonzero`, `where` and the logical ufuncs all cast to bool, so an `equal` loop and a zero are
//! all that they need.

use strida_dtype::{
    CastKey, Casting, DType, Result, Scalar, err, find_cast_rule, numeric_dtypes, registry,
};
use strida_kernel::{
    Block, Context, FpFlags, Key, Loop, Op, Strided, find, find_cast, register_open_cast_loop,
};

use crate::BACKEND;

pub(crate) fn register() -> Result<()> {
    let class = DType::of::<bool>().class();
    registry().add_cast_rule(CastKey::To(class), |from, _| {
        (!from.has_parts() && equality(from).is_some() && zero(from).is_some())
            .then_some(Casting::Unsafe)
    })?;
    // SAFETY: `differs_from_zero` runs only loops that take the context's dtype, whatever that is.
    unsafe {
        let kernel = Loop::from_raw(&[class], &[class], differs_from_zero);
        let kernel = kernel.with_flags(FpFlags::NONE).with_cost(1.0);
        register_open_cast_loop(BACKEND, CastKey::To(class), kernel)
    }
}

/// The `equal` loop that takes `dtype` as it is, and its dtypes.
fn equality(dtype: &DType) -> Option<(&'static Loop, [DType; 3])> {
    let dtypes = [dtype.clone(), dtype.clone(), DType::of::<bool>()];
    let kernel = find::<Loop>(Op::EQUAL, Key::Classes(&dtypes.each_ref().map(DType::class)))?;
    let is_direct =
        kernel.inputs().len() == 2 && kernel.resolve(&dtypes[..2], &[None]).ok()? == dtypes;
    is_direct.then_some((&**kernel, dtypes))
}

/// The number 0, stored or else cast from a built-in number.
fn zero(dtype: &DType) -> Option<Scalar> {
    Scalar::from_number(0, dtype.clone()).ok().or_else(|| {
        let source =
            numeric_dtypes().into_iter().find(|from| find_cast_rule(from, dtype).is_some())?;
        cast(&Scalar::zeroed(source).ok()?, dtype).ok()
    })
}

fn cast(value: &Scalar, dtype: &DType) -> Result<Scalar> {
    let (dtypes, mut result) =
        ([value.dtype().clone(), dtype.clone()], Scalar::zeroed(dtype.clone())?);
    let ends = [value.as_item().as_ptr(), result.as_item_mut().as_mut_ptr().cast_const()];
    let context = Context::new(find_cast(&dtypes[0], dtype)?, &dtypes, &[])?;
    // SAFETY: the cast's rule allows these dtypes, and scalars are aligned and initialised.
    unsafe { context.run(&Block::new(&ends.map(|end| Strided::new(end, 0, 0)), 1, 1))? };
    Ok(result)
}

unsafe fn differs_from_zero(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let dtype = &context.dtypes()[0];
    let ((kernel, dtypes), zero) = equality(dtype)
        .zip(zero(dtype))
        .ok_or_else(|| err!(Cast, "there is no cast from {dtype} to bool"))?;
    let [values, truths] = block.split();
    let operands = [values, Strided::new(zero.as_item().as_ptr(), 0, 0), truths];
    let equal = Context::new(kernel, &dtypes, &[])?;
    // SAFETY: the caller's side of `LoopFn`, and the loop resolved these dtypes. It writes every bool.
    unsafe {
        equal.run(&Block::new(&operands, block.inner(), block.outer()))?;
        block.try_for_each(|[_, truth]| {
            truth.write(u8::from(truth.read() == 0));
            Ok(())
        })
    }
}
