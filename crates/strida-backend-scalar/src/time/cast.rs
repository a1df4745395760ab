//! Casts between units, and between times and numbers. Those keep the count and ignore the unit.

use alloc::boxed::Box;

use num_traits::AsPrimitive;
use strida_dtype::time::{Rescale, TimeUnit};
use strida_dtype::{Class, DType, Element, Item, Number, Result, c64, c128, err, f16};
use strida_kernel::{Block, Context, FpFlags, Loop, State, register_cast_loop};

use super::arithmetic::from_float;
use super::{class, datetime, timedelta};
use crate::BACKEND;

pub(super) fn register() -> Result<()> {
    for (time, other) in [(datetime(), timedelta()), (timedelta(), datetime())] {
        // SAFETY: both classes are stored as `i64`, which is all that `rescale` needs.
        let units = unsafe { Loop::from_raw(&[time], &[time], rescale) };
        register_cast_loop(BACKEND, units.with_prepare(prepare).with_cost(2.0))?;
        add(Loop::unary(|ticks: i64| ticks), time, other)?;
        let integers = [exact::<i8>, exact::<i16>, exact::<i32>, exact::<i64>];
        let unsigned = [exact::<u8>, exact::<u16>, exact::<u32>, exact::<u64>];
        let floats = [rounded::<f16>, rounded::<f32>, rounded::<f64>];
        let others = [rounded::<bool>, rounded::<c64>, rounded::<c128>];
        [&integers[..], &unsigned, &floats, &others]
            .concat()
            .iter()
            .try_for_each(|add| add(time))?;
    }
    Ok(())
}

fn add(kernel: Loop, from: Class, to: Class) -> Result<()> {
    register_cast_loop(BACKEND, kernel.for_classes(&[from, to])?.with_flags(FpFlags::NONE))
}

/// Integers wrap.
fn exact<T: Element + AsPrimitive<i64>>(time: Class) -> Result<()>
where
    i64: AsPrimitive<T>,
{
    add(Loop::unary::<T, i64>(T::as_), class::<T>(), time)?;
    add(Loop::unary::<i64, T>(i64::as_), time, class::<T>())
}

fn rounded<T: Element + Into<Number>>(time: Class) -> Result<()> {
    add(Loop::unary(|x: T| from_float(x.into().to_complex().re)), class::<T>(), time)?;
    add(Loop::try_map(|(ticks,): (i64,)| T::from_number(ticks.into())), time, class::<T>())
}

fn prepare(dtypes: &[DType], _: &[Option<Item<'_>>]) -> Result<State> {
    let unit = |index: usize| dtypes[index].time_unit().unwrap_or(TimeUnit::GENERIC);
    Ok(Box::new(Rescale::new(unit(0), unit(1), dtypes[0].kind())?))
}

unsafe fn rescale(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let rescale =
        *context.state::<Rescale>().ok_or_else(|| err!(Value, "the cast was not prepared"))?;
    // SAFETY: the caller's side of `LoopFn`, for two operands stored as `i64`.
    block.try_for_each(|[from, to]| unsafe {
        rescale.apply(from.cast::<i64>().read()).map(|ticks| to.cast::<i64>().write(ticks))
    })
}
