//! bfloat16: the range of float32 with eight bits of precision. NumPy gets it from `ml_dtypes`.

use core::cmp::Ordering;
use core::fmt;

use half::bf16;

use crate::text::{parse_float, write_float};
use crate::{
    CastKey, Casting, DType, Element, FloatInfo, Kind, Number, Registry, Result, StorageOf,
};

const FORMAT: FloatInfo = FloatInfo::ieee::<8, 7>();

impl Element for bf16 {
    const NAME: &'static str = "bfloat16";
    const STORAGE: StorageOf<Self> = StorageOf::numbers::<Self>();
    const KIND: Kind = Kind::Float;
    const FLOAT_INFO: Option<FloatInfo> = Some(FORMAT);
    const TEXT_WIDTH: Option<usize> = f32::TEXT_WIDTH;

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write_float(self.to_f64().into(), FORMAT, out)
    }

    fn parse(text: &str) -> Result<Self> {
        parse_float(text, Self::NAME).map(bf16_from_f64)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        self.to_f32().compare(&other.to_f32())
    }

    fn is_missing(&self) -> bool {
        self.is_nan()
    }

    fn to_number(&self) -> Option<Number> {
        Some(self.to_f64().into())
    }

    fn from_number(number: Number) -> Result<Self> {
        f64::from_number(number).map(bf16_from_f64)
    }
}

/// The nearest bfloat16, ties to even, with no double rounding.
///
/// ```
/// use strida_dtype::{bf16, bf16_from_f64};
///
/// let above_a_tie = 1.0 + 2_f64.powi(-8) + 2_f64.powi(-40);
/// assert_eq!(bf16_from_f64(above_a_tie), bf16::ONE + bf16::EPSILON);
/// ```
#[inline]
pub fn bf16_from_f64(x: f64) -> bf16 {
    // The step to `f32` rounds to odd: its last bit records whether anything was dropped.
    let near = x as f32;
    let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > x.abs());
    bf16::from_f32(f32::from_bits(toward_zero | u32::from(f64::from(near) != x)))
}

pub(super) fn register(registry: &Registry) -> Result<()> {
    let (own, dtypes) = (DType::of::<bf16>(), super::rules::numbers());
    registry.add_name(bf16::NAME, own.clone())?;
    // Beside other dtypes it stands where float16 does, but neither of the two holds the other.
    let half = DType::of::<half::f16>();
    let safety = |from: &DType, to: &DType| {
        if from == to { Casting::SameKind } else { super::rules::safety(from, to) }
    };
    for other in &dtypes {
        let (inward, outward) = (safety(other, &half), safety(&half, other));
        let (a, b) = (other.class(), own.class());
        registry.add_cast_rule(CastKey::Between(a, b), move |_, _| Some(inward))?;
        registry.add_cast_rule(CastKey::Between(b, a), move |_, _| Some(outward))?;
        let wider = super::rules::common(other, &DType::of::<f32>());
        registry.add_promotion(a, b, if inward == Casting::Safe { b } else { wider })?;
    }
    Ok(())
}
