//! How the elements of one array are written, worked out from those that are shown.

use strida_dtype::text::write_literal;
use strida_dtype::{DType, Item, Kind, Number, Result, c128, finfo, iinfo};

use super::float::FloatColumn;
use super::{PrintOptions, Sign, right_aligned, width};

pub(super) enum Style {
    /// The dtype's own text, at least this wide.
    Literal(usize),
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
        if dtype.storage().is_hollow() {
            return Ok(Self::Literal(0));
        }
        if let Some((base, _)) = dtype.sub_array() {
            let inner: Vec<_> = items.iter().flat_map(|&item| parts(item)).collect();
            return Ok(Self::Block(Box::new(Self::fit(base, &inner, false, options)?)));
        }
        if let Some(fields) = dtype.fields() {
            let styles = fields.iter().enumerate().map(|(index, field)| {
                let column: Vec<_> = items.iter().filter_map(|item| item.part(index)).collect();
                Self::fit(field.dtype(), &column, alone, options)
            });
            return styles.collect::<Result<_>>().map(Self::Record);
        }
        Ok(match dtype.kind() {
            Kind::Bool if !alone => Self::Literal("False".len()),
            Kind::Int | Kind::UInt if iinfo(dtype).is_ok() => {
                Self::for_integers(items, options.sign)?
            }
            Kind::Float | Kind::Complex => {
                Self::for_floats(dtype, items, options).unwrap_or(Self::Literal(0))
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
        let format = finfo(dtype).ok()?;
        let values =
            items.iter().map(|item| item.to_number().map(|n| n.to_complex()).map(|z| (z.re, z.im)));
        let (re, im): (Vec<_>, Vec<_>) = values.collect::<Option<_>>()?;
        let real = FloatColumn::fit(&re, format, options.sign, options);
        Some(match dtype.kind() {
            Kind::Complex => {
                Self::Complex(real, FloatColumn::fit(&im, format, Sign::Plus, options))
            }
            _ => Self::Float(real),
        })
    }

    pub(super) fn text(&self, item: Item<'_>, options: &PrintOptions) -> Result<String> {
        if let Some(formatter) = options.formatter.as_ref().filter(|_| !item.dtype().has_parts())
            && let Some(text) = formatter(item)?
        {
            return Ok(text);
        }
        let value = || item.to_number().map_or(c128::from(f64::NAN), Number::to_complex);
        Ok(match self {
            Self::Literal(columns) => right_aligned(literal(item)?, *columns),
            Self::Integer { columns, plus } => right_aligned(integer(item, *plus)?, *columns),
            Self::Float(column) => column.text(value().re, options),
            Self::Complex(re, im) => {
                let mut text = re.text(value().re, options) + &im.text(value().im, options);
                text.insert(text.trim_end().len(), 'j');
                text
            }
            Self::Record(styles) => {
                let texts = styles.iter().zip(parts(item)).map(|(s, part)| s.text(part, options));
                let texts = texts.collect::<Result<Vec<_>>>()?;
                format!("({}{})", texts.join(", "), if texts.len() == 1 { "," } else { "" })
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
        Ok(format!("[{}]", texts.collect::<Result<Vec<_>>>()?.join(", ")))
    }
}

fn parts(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    (0..).map_while(move |index| item.part(index))
}

fn widest(items: &[Item<'_>], text: impl Fn(Item<'_>) -> Result<String>) -> Result<usize> {
    items.iter().try_fold(0, |most, &item| Ok(width(&text(item)?).max(most)))
}

fn literal(item: Item<'_>) -> Result<String> {
    let mut text = String::new();
    write_literal(item, &mut text)?;
    Ok(text)
}

fn integer(item: Item<'_>, plus: bool) -> Result<String> {
    Ok(format!("{}{}", if plus && !is_negative(item) { "+" } else { "" }, literal(item)?))
}

fn is_negative(item: Item<'_>) -> bool {
    item.to_number().is_some_and(|number| number.to_complex().re < 0.0)
}
