//! `datetime64` and `timedelta64`.

use alloc::borrow::ToOwned;
use alloc::string::{String, ToString};
use core::cmp::Ordering;
use core::fmt;

use crate::text::parse_integer;
use crate::time::{BaseUnit, CivilTime, NAT, TimeUnit, parse_datetime, write_datetime};
use crate::{
    CastKey, Casting, Class, DType, Descriptor, Element, Item, ItemMut, Kind, Number, Registry,
    Result, Storage, ensure,
};

/// A count of ticks: since 1970 if `DATE`, and otherwise a duration.
#[derive(Debug, PartialEq, Hash)]
struct Time<const DATE: bool>(TimeUnit);

type Datetime = Time<true>;
type Timedelta = Time<false>;

impl DType {
    /// `datetime64` in `unit`. Its elements are [stored as `i64`](crate::time).
    pub fn datetime(unit: impl Into<TimeUnit>) -> Self {
        Self::new(Time::<true>(unit.into()))
    }

    /// `timedelta64` in `unit`. Its elements are [stored as `i64`](crate::time).
    pub fn timedelta(unit: impl Into<TimeUnit>) -> Self {
        Self::new(Time::<false>(unit.into()))
    }

    /// The unit, if this is a `datetime64` or a `timedelta64`.
    #[inline]
    pub fn time_unit(&self) -> Option<TimeUnit> {
        match self.kind() {
            Kind::Datetime => Some(self.descriptor::<Datetime>()?.0),
            Kind::Timedelta => Some(self.descriptor::<Timedelta>()?.0),
            _ => None,
        }
    }
}

impl<const DATE: bool> Time<DATE> {
    const CODE: &str = if DATE { "M8" } else { "m8" };

    fn with_unit(&self, stem: &str) -> String {
        if self.0.is_generic() { stem.to_owned() } else { format!("{stem}[{}]", self.0) }
    }

    fn from_name(text: &str) -> Option<Result<DType>> {
        let rest =
            text.strip_prefix(Self::CODE).or_else(|| text.strip_prefix(Self::class_name()))?;
        let unit = rest.strip_prefix('[')?.strip_suffix(']')?;
        Some(unit.parse().map(|unit| DType::new(Self(unit))))
    }

    fn register(registry: &Registry) -> Result<()> {
        let class = Class::of::<Self>();
        for name in [Self::class_name(), Self::CODE, &Self::CODE[..1]] {
            registry.add_name(name, DType::new(Self(TimeUnit::GENERIC)))?;
        }
        registry.add_parser(Self::from_name);
        registry.add_cast_rule(CastKey::Between(class, class), |from, to| {
            Some(from.time_unit()?.safety(to.time_unit()?, Self::kind()))
        })?;
        for number in super::rules::numbers() {
            let safety = match number.kind() {
                Kind::UInt if !DATE && number.itemsize() == 8 => Casting::SameKind,
                Kind::Bool | Kind::Int | Kind::UInt if !DATE => Casting::Safe,
                _ => Casting::Unsafe,
            };
            let number = number.class();
            registry.add_cast_rule(CastKey::Between(number, class), move |_, _| Some(safety))?;
            registry
                .add_cast_rule(CastKey::Between(class, number), |_, _| Some(Casting::Unsafe))?;
            if safety == Casting::Safe {
                registry.add_promotion(number, class, class)?;
            }
        }
        Ok(())
    }
}

impl<const DATE: bool> Descriptor for Time<DATE> {
    fn class_name() -> &'static str {
        if DATE { "datetime64" } else { "timedelta64" }
    }

    fn kind() -> Kind {
        if DATE { Kind::Datetime } else { Kind::Timedelta }
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        let own = |dtype: &DType| DType::new(Self(dtype.time_unit().unwrap_or(TimeUnit::GENERIC)));
        Ok(DType::new(Self(TimeUnit::of_pair(&own(a), &own(b))?)))
    }

    fn name(&self) -> String {
        self.with_unit(Self::class_name())
    }

    fn storage(&self) -> Storage {
        i64::STORAGE.into()
    }

    fn type_code(&self) -> Option<String> {
        Some(self.with_unit(Self::CODE))
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        let (ticks, base) = (item.get::<i64>()?, self.0.base());
        Ok(match ticks {
            NAT => out.write_str("NaT"),
            _ if DATE => write_datetime(CivilTime::from_ticks(ticks, self.0)?, base, out),
            _ => {
                write!(out, "{} {}", i128::from(ticks) * i128::from(self.0.count()), base.plural())
            }
        }?)
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        out.set(if DATE {
            parse_datetime(text)?.map_or(Ok(NAT), |(time, _)| time.to_ticks(self.0))?
        } else if text.is_empty() || text.eq_ignore_ascii_case("nat") {
            NAT
        } else {
            parse_integer(text, Self::class_name())?
        })
    }

    fn text_width(&self) -> Option<usize> {
        // A year of 21 characters and a spare one, then three for each further part.
        let parts = match self.0.base() {
            _ if !DATE => return Some(21),
            BaseUnit::Generic => return Some(4),
            base @ (BaseUnit::Year | BaseUnit::Month | BaseUnit::Week) => 3 * (base as usize - 1),
            BaseUnit::Day => 6,
            base => 3 * (base as usize - 2) + 1 + usize::from(base > BaseUnit::Second),
        };
        Some(22 + parts)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        // Subtracting one wraps NaT from the least value to the greatest.
        Ok(a.get::<i64>()?.wrapping_sub(1).cmp(&b.get::<i64>()?.wrapping_sub(1)))
    }

    fn is_missing(&self, item: Item<'_>) -> bool {
        item.get::<i64>().is_ok_and(|ticks| ticks == NAT)
    }

    fn set_number(&self, number: Number, mut out: ItemMut<'_>) -> Result<()> {
        let whole = matches!(number, Number::Bool(_) | Number::Int(_) | Number::BigInt(_));
        ensure!(whole, Value, "cannot store {number} as {}; it counts whole ticks", self.name());
        let ticks = i64::from_number(number)?;
        let needs_unit = DATE && self.0.is_generic() && ticks != NAT;
        ensure!(
            !needs_unit,
            Value,
            "to store {number} as a datetime64, give a unit, as in 'M8[s]'"
        );
        out.set(ticks)
    }

    fn complete_for(&self, source: &DType) -> Option<DType> {
        source.time_unit().filter(|_| self.0.is_generic()).map(|unit| DType::new(Self(unit)))
    }

    fn complete_for_value(&self, item: Item<'_>) -> Option<Result<DType>> {
        (DATE && self.0.is_generic() && item.dtype().string_len().is_some()).then(|| {
            let text =
                item.byte_string().map_or_else(|| item.to_string().into(), String::from_utf8_lossy);
            Ok(DType::datetime(parse_datetime(&text)?.map_or(BaseUnit::Generic, |(_, unit)| unit)))
        })
    }
}

pub(super) fn register(registry: &Registry) -> Result<()> {
    Datetime::register(registry)?;
    Timedelta::register(registry)?;
    let (date, delta) = (Class::of::<Datetime>(), Class::of::<Timedelta>());
    for key in [CastKey::Between(date, delta), CastKey::Between(delta, date)] {
        registry.add_cast_rule(key, |_, _| Some(Casting::Unsafe))?;
    }
    registry.add_promotion(date, delta, date)
}
