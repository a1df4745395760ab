//! Arrays and floats as text, and the parameters of float formats.

use pyo3::prelude::*;
use pyo3::types::PyString;
use strida::{DateFormat, FloatMode, PrintOptions, Sign};
use strida_dtype::text::{Decoded, FloatStyle, Trim};
use strida_dtype::time::TimeUnit;
use strida_dtype::{FloatInfo, Kind};

use super::{Any, when, with};
use crate::capi::Get;
use crate::dtype::dtype_of;
use crate::error::Result;
use crate::gil::{call_back, compute};
use crate::ndarray::NdArray;
use crate::{add_functions, scalar};

/// NumPy's print options, which the Python side has checked.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    precision: Option<usize>,
    threshold: usize,
    edgeitems: usize,
    linewidth: usize,
    suppress: bool,
    sign: char,
    floatmode: String,
    nanstr: String,
    infstr: String,
    legacy: bool,
    /// Takes an element and whether it is an object, and gives its text or `None`.
    formatter: Option<Py<PyAny>>,
}

impl From<Options> for PrintOptions {
    fn from(given: Options) -> Self {
        let sign = match given.sign {
            '+' => Sign::Plus,
            ' ' => Sign::Space,
            _ => Sign::Minus,
        };
        let floatmode = match &*given.floatmode {
            "fixed" => FloatMode::Fixed,
            "unique" => FloatMode::Unique,
            "maxprec_equal" => FloatMode::MaxPrecEqual,
            _ => FloatMode::MaxPrec,
        };
        let options = Self::new()
            .precision(given.precision.unwrap_or(usize::MAX))
            .threshold(given.threshold)
            .edgeitems(given.edgeitems)
            .linewidth(given.linewidth)
            .suppress(given.suppress)
            .sign(sign)
            .floatmode(floatmode)
            .nanstr(given.nanstr)
            .infstr(given.infstr)
            .legacy(given.legacy);
        with(options, given.formatter, |options, formatter| {
            options.formatter(move |item| {
                call_back(|py| {
                    let kind = item.dtype().kind().code();
                    Ok(formatter.bind(py).call1((scalar::from_item(py, item)?, kind))?.extract()?)
                })
            })
        })
    }
}

type Text<'py> = Bound<'py, PyString>;

/// Raises `MemoryError` where `PyString::new` would panic.
fn to_python<'py>(py: Python<'py>, text: &str) -> Result<Text<'py>> {
    Ok(PyString::from_bytes(py, text.as_bytes())?)
}

#[pyfunction]
fn array2string<'py>(
    py: Python<'py>,
    a: &Bound<'_, NdArray>,
    options: Options,
    frame: [String; 3],
) -> Result<Text<'py>> {
    let [separator, prefix, suffix] = frame;
    let options = PrintOptions::from(options).separator(separator).prefix(&prefix).suffix(&suffix);
    to_python(py, &options.array2string(a.get().array())?)
}

#[pyfunction]
fn array_repr<'py>(
    py: Python<'py>,
    a: &Bound<'_, NdArray>,
    options: Options,
    name: &str,
) -> Result<Text<'py>> {
    to_python(py, &PrintOptions::from(options).array_repr(a.get().array(), name)?)
}

#[pyfunction]
fn array_str<'py>(py: Python<'py>, a: &Bound<'_, NdArray>, options: Options) -> Result<Text<'py>> {
    to_python(py, &PrintOptions::from(options).array_str(a.get().array())?)
}

/// `unit` may be "auto". `offsets` are those of a local time zone, in minutes.
#[pyfunction]
fn datetime_as_string<'py>(
    py: Python<'py>,
    dates: &Bound<'_, NdArray>,
    unit: Option<&str>,
    utc: bool,
    offsets: Option<Vec<i16>>,
) -> Result<Bound<'py, NdArray>> {
    let format = match unit {
        None => DateFormat::new(),
        Some("auto") => DateFormat::new().shortest(),
        Some(unit) => DateFormat::new().unit(unit.parse::<TimeUnit>()?.base()),
    };
    let format = with(when(format, utc, DateFormat::utc), offsets, DateFormat::offsets);
    let dates = dates.get().array();
    NdArray::own(py, compute(py, &[dates], || format.apply(dates))?)
}

fn format_of(dtype: &Any<'_>) -> Result<FloatInfo> {
    Ok(strida_dtype::finfo(&dtype_of(dtype)?)?)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Style {
    precision: Option<usize>,
    unique: bool,
    fractional: bool,
    min_digits: Option<usize>,
    trim: char,
    sign: bool,
    pad_left: Option<usize>,
    pad_right: Option<usize>,
    exp_digits: Option<usize>,
}

#[pyfunction]
fn format_float(x: &Any<'_>, dtype: &Any<'_>, scientific: bool, style: Style) -> Result<String> {
    let Style { precision, unique, fractional, min_digits, sign, pad_right, .. } = style;
    let trim = match style.trim {
        '.' => Trim::Zeros,
        '0' => Trim::LeaveOneZero,
        '-' => Trim::Point,
        _ => Trim::Keep,
    };
    let mut digits = FloatStyle::default();
    digits.precision = precision;
    digits.unique = unique;
    digits.fractional = fractional;
    digits.min_digits = min_digits;
    digits.trim = trim;
    digits.sign = sign;
    digits.pad_left = style.pad_left.unwrap_or(0);
    digits.pad_right = pad_right;
    digits.exp_digits = style.exp_digits.unwrap_or(2);
    let format = format_of(dtype)?;
    let own = scalar::item_of(x).filter(|item| item.dtype().kind() == Kind::Float);
    let x = match own.and_then(Decoded::parts) {
        Some([real, _]) => real,
        None => x.extract::<f64>()?.into(),
    };
    Ok(if scientific { digits.scientific(x, format) } else { digits.positional(x, format) })
}

/// The counts and the exponents that `finfo` shows.
#[pyfunction]
fn float_limits(dtype: &Any<'_>) -> Result<([u32; 4], [i32; 2])> {
    let f = format_of(dtype)?;
    Ok(([f.bits(), f.nexp(), f.nmant(), f.precision()], [f.minexp(), f.maxexp()]))
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, array2string, array_repr, array_str, format_float, float_limits);
    add_functions!(module, datetime_as_string);
    Ok(())
}
