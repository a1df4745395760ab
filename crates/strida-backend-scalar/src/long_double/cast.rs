//! Casts to and from numbers and times. Each rounds once.
//!
//! Integers are made by the rule that [other floats](crate::numeric::cast) follow.

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use strida_dtype::time::TimeUnit;
use strida_dtype::{
    Complex, DType, Element, Extended, Item, ItemMut, Kind, Number, Result, Soft, bf16, c128, err,
    finfo, numeric_dtypes,
};
use strida_kernel::{FpFlags, Loop, fp, register_cast_loop};

use super::real::raising;
use crate::BACKEND;

pub(super) fn register([real, complex]: &[DType; 2]) -> Result<()> {
    let add = |from: &DType, to: &DType| {
        let kernel = Loop::over_items(&[from.class()], &[to.class()], |from, to| {
            write(read(from[0])?, &mut to[0])
        });
        register_cast_loop(BACKEND, kernel.with_cost(50.0).with_flags(FpFlags::NONE))
    };
    let times = [DType::datetime(TimeUnit::GENERIC), DType::timedelta(TimeUnit::GENERIC)];
    for other in numeric_dtypes().into_iter().chain([bf16::dtype()]).chain(times) {
        [real, complex].into_iter().try_for_each(|own| add(own, &other).and(add(&other, own)))?;
    }
    add(real, complex).and(add(complex, real))
}

fn read(item: Item<'_>) -> Result<Complex<Extended>> {
    let dtype = item.dtype();
    match dtype.kind() {
        Kind::Float if dtype.is_long_double() => Ok(Complex::new(item.get()?, Extended::default())),
        Kind::Complex if dtype.is_long_double() => item.get(),
        _ if dtype.time_unit().is_some() => Complex::from_number(item.get::<i64>()?.into()),
        _ => Complex::from_number(
            item.to_number().ok_or_else(|| err!(DType, "{dtype} is not a number"))?,
        ),
    }
}

fn write(z: Complex<Extended>, out: &mut ItemMut<'_>) -> Result<()> {
    let (dtype, [re, im]) = (out.dtype(), [z.re, z.im].map(|x| Soft::from_bits(x.to_bits())));
    match dtype.kind() {
        Kind::Float if dtype.is_long_double() => out.set(z.re),
        Kind::Complex if dtype.is_long_double() => out.set(z),
        Kind::Bool => out.set(!re.is_zero() || !im.is_zero()),
        Kind::Float => out.set_number(narrowed(re, dtype)?.into()),
        Kind::Complex => {
            out.set_number(c128::new(narrowed(re, dtype)?, narrowed(im, dtype)?).into())
        }
        Kind::Datetime | Kind::Timedelta if re.is_nan() => out.set(i64::MIN),
        kind => {
            let whole = truncated(re, 8 * dtype.itemsize() as u32, kind == Kind::UInt);
            if kind.is_integer() {
                out.set_number(Number::Int(whole))
            } else {
                out.set(whole as i64)
            }
        }
    }
}

/// `x`, rounded to the format of `dtype`.
fn narrowed(x: Soft, dtype: &DType) -> Result<f64> {
    let format = finfo(dtype)?;
    let mut near = x;
    if x.is_finite_non_zero() {
        let last_place = x.ilogb().max(format.minexp()) - format.nmant() as i32;
        near = x
            .scalbn(-last_place)
            .round_to_integral(Round::NearestTiesToEven)
            .value
            .scalbn(last_place);
        if near.ilogb() >= format.maxexp() {
            near = raising(Status::OVERFLOW.and(Soft::INFINITY.copy_sign(x)));
        } else if near != x && near.ilogb() < format.minexp() {
            fp::raise(FpFlags::UNDERFLOW);
        }
    }
    let exact: Double = near.convert(&mut false).value;
    Ok(if x.is_nan() { f64::NAN } else { f64::from_bits(exact.to_bits() as u64) })
}

/// The whole part of `x`, as an integer of `bits` bits.
fn truncated(x: Soft, bits: u32, unsigned: bool) -> i128 {
    let half = 1_i128 << (bits.max(32) - 1);
    let end = if unsigned && bits >= 32 { 2 * half } else { half };
    let mut whole = x.to_i128(100).value;
    if x.is_nan() || !(-half..end).contains(&whole) {
        fp::raise(FpFlags::INVALID);
        whole = if whole >= end { end } else { half };
    }
    let spare = 128 - bits;
    if unsigned { whole & ((1 << bits) - 1) } else { whole << spare >> spare }
}
