//! How the elements of one array are written, worked out from those that are shown.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::text::{Decoded, write_literal};
use strida_dtype::{DType, Item, Kind, Result, ensure, finfo, iinfo};

use super::float::FloatColumn;
use super::text::{bracketed, try_collect, written};
use super::{FloatMode, PrintOptions, Sign, right_aligned, width};

/// More decimals than any float has, longdouble included.
const MAX_PRECISION: usize = 20_000;

pub(super) enum Style {
    /// The dtype's own text, at least this wide.
    Literal(usize),
    /// The dtype's own text, with so many decimals if it can round.
    Rounded(usize),
    Integer {
        columns: usize,
        plus: bool,
    },
    Float(FloatColumn),
    Complex(FloatColumn, FloatColumn),
    Record(Vec<Style>),
    /// A sub-array, with the style of its elements.
    Block(Box<Style>),
}

impl Style {
    /// A style for `items`. They are `alone` if they make up a 0-d array.
    pub(super) fn fit(
        dtype: &DType,
        items: &[Item<'_>],
        alone: bool,
        options: &PrintOptions,
    ) -> Result<Self> {
        if dtype.has_too_many_empty_parts() {
            return Ok(Self::Literal(0));
        }
        if let Some((base, _)) = dtype.sub_array() {
            let inner = try_collect(items.iter().flat_map(|&item| parts(item)).map(Ok))?;
            return Ok(Self::Block(Box::new(Self::fit(base, &inner, false, options)?)));
        }
        if let Some(fields) = dtype.fields() {
            let styles = fields.iter().enumerate().map(|(index, field)| {
                let column = try_collect(items.iter().filter_map(|item| item.part(index)).map(Ok))?;
                Self::fit(field.dtype(), &column, alone, options)
            });
            return styles.collect::<Result<_>>().map(Self::Record);
        }
        Ok(match dtype.kind() {
            Kind::Bool if !alone => Self::Literal("False".len()),
            Kind::Int | Kind::UInt if iinfo(dtype).is_ok() => {
                Self::for_integers(items, options.sign)?
            }
            Kind::Float | Kind::Complex | Kind::Other => {
                let is_fixed = options.floatmode == FloatMode::Fixed;
                ensure!(
                    !is_fixed || options.precision <= MAX_PRECISION,
                    TooLarge,
                    "cannot print {} decimals; the most is {MAX_PRECISION}",
                    options.precision
                );
                let own =
                    if is_fixed { Self::Rounded(options.precision) } else { Self::Literal(0) };
                Self::for_floats(dtype, items, options).unwrap_or(own)
            }
            Kind::Datetime | Kind::Timedelta => Self::Literal(widest(items, literal)?),
            _ => Self::Literal(0),
        })
    }

    fn for_integers(items: &[Item<'_>], sign: Sign) -> Result<Self> {
        let plus = sign == Sign::Plus;
        let spaced = sign == Sign::Space && !items.iter().any(|&item| is_negative(item));
        let columns = widest(items, |item| integer(item, plus))? + usize::from(spaced);
        Ok(Self::Integer { columns, plus })
    }

    /// `None` for a user's dtype that does not state its format or give its values as numbers.
    fn for_floats(dtype: &DType, items: &[Item<'_>], options: &PrintOptions) -> Option<Self> {
        let format = finfo(dtype).ok().filter(|_| dtype.kind().is_inexact())?;
        items.iter().all(|&item| Decoded::parts(item).is_some()).then_some(())?;
        let column = |part: usize, sign| {
            FloatColumn::fit(items.iter().map(|&item| decoded(item)[part]), format, sign, options)
        };
        let real = column(0, options.sign);
        Some(match dtype.kind() {
            Kind::Complex => Self::Complex(real, column(1, Sign::Plus)),
            _ => Self::Float(real),
        })
    }

    pub(super) fn text(&self, item: Item<'_>, options: &PrintOptions) -> Result<String> {
        if let Some(formatter) = options.formatter.as_ref().filter(|_| !item.dtype().has_parts())
            && let Some(text) = formatter(item)?
        {
            return Ok(text);
        }
        Ok(match self {
            Self::Literal(columns) => right_aligned(literal(item)?, *columns),
            Self::Rounded(decimals) => written(|text| item.format_rounded(*decimals, text))?,
            Self::Integer { columns, plus } => right_aligned(integer(item, *plus)?, *columns),
            Self::Float(column) => column.text(decoded(item)[0], options),
            Self::Complex(re, im) => {
                let [x, y] = decoded(item);
                let mut text = re.text(x, options) + &im.text(y, options);
                text.insert(text.trim_end().len(), 'j');
                text
            }
            Self::Record(styles) => {
                let texts = styles.iter().zip(parts(item)).map(|(s, part)| s.text(part, options));
                bracketed(["(", if styles.len() == 1 { ",)" } else { ")" }], texts)?
            }
            Self::Block(style) => style.nested(item, 0, 0, options)?,
        })
    }

    /// The part of the sub-array `block` at the C-order `position` of its axes before `axis`.
    fn nested(
        &self,
        block: Item<'_>,
        axis: usize,
        position: usize,
        options: &PrintOptions,
    ) -> Result<String> {
        let shape = block.dtype().sub_array().map_or(&[][..], |(_, shape)| shape);
        let Some(&len) = shape.get(axis) else {
            return block.part(position).map_or(Ok(String::new()), |item| self.text(item, options));
        };
        let texts = options.shown(len, shape.iter().product()).map(|index| match index {
            Some(index) => self.nested(block, axis + 1, position * len + index, options),
            None => Ok("...".into()),
        });
        bracketed(["[", "]"], texts)
    }
}

fn parts(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    (0..).map_while(move |index| item.part(index))
}

fn widest(items: &[Item<'_>], text: impl Fn(Item<'_>) -> Result<String>) -> Result<usize> {
    items.iter().try_fold(0, |most, &item| Ok(width(&text(item)?).max(most)))
}

fn literal(item: Item<'_>) -> Result<String> {
    written(|text| write_literal(item, text))
}

fn decoded(item: Item<'_>) -> [Decoded; 2] {
    Decoded::parts(item).unwrap_or_else(|| [f64::NAN.into(); 2])
}

fn integer(item: Item<'_>, plus: bool) -> Result<String> {
    Ok(format!("{}{}", if plus && !is_negative(item) { "+" } else { "" }, literal(item)?))
}

fn is_negative(item: Item<'_>) -> bool {
    item.to_number().is_some_and(|number| number.to_complex().re < 0.0)
}
