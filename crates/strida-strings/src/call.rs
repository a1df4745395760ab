//! The ufuncs behind the functions: how their operands are promoted, and how wide a result is.

use std::sync::LazyLock;

use strida_array::dtype::{Class, Kind, ensure, err};
use strida_array::ufunc::{Loop, Promoter, Spec};
use strida_array::{
    Arg, Array, ArrayLike, Casting, DType, Number, Result, Ufunc, asarray, minimum,
};

use crate::StringDType;

/// An argument that a builder keeps.
pub(crate) type Argument<'a> = Box<dyn ArrayLike + 'a>;

/// Makes a [`Ufunc`] from a closure, which is compiled once for each form of string.
macro_rules! string_ufunc {
    ($name:expr, $each:expr) => {
        $crate::call::string_ufunc!($name, $each, false, str, [u32], [u8])
    };
    ($name:expr, $each:expr, $measuring:expr, $($form:ty),+) => {
        std::sync::LazyLock::new(|| {
            let variant = $crate::kernel::Variant { measuring: $measuring, ..Default::default() };
            $crate::call::ufunc_of($name, [$($crate::kernel::kernel::<$form, _, _, _>(variant, $each)),+])
        })
    };
}
pub(crate) use string_ufunc;

/// Makes a [`Rewrite`] from a closure that fills a buffer.
macro_rules! rewrite {
    ($name:expr, $width:ident, $each:expr) => {
        $crate::call::Rewrite {
            fill: $crate::call::string_ufunc!($name, $each),
            measure: $crate::call::string_ufunc!($name, $each, true, [u32], [u8]),
            width: $crate::call::Width::$width,
        }
    };
}
pub(crate) use rewrite;

pub(crate) fn ufunc_of<const N: usize>(name: &str, loops: [Loop; N]) -> Ufunc {
    crate::install();
    let inputs = loops[0].inputs();
    let texts = inputs.iter().filter(|class| class.kind().is_text()).count();
    let ufunc = Ufunc::new(Spec::new(name, inputs.len(), 1));
    ufunc.add_promoter(Promoter::new(move |given| {
        let integers = given[texts..].iter().map(|_| DType::of::<i64>().class());
        Ok(common_form(&given[..texts])
            .map(|form| vec![form; texts].into_iter().chain(integers).collect()))
    }));
    for kernel in loops {
        ufunc.add_loop(kernel).expect("each loop is for another form");
    }
    ufunc
}

/// The class that strings are computed in: the variable-width one if any has it, and else the first's.
fn common_form(classes: &[Class]) -> Option<Class> {
    let variable = classes.iter().find(|class| class.kind() == Kind::String);
    let are_texts = classes.iter().all(|class| class.kind().is_text());
    variable.or(classes.first()).copied().filter(|_| are_texts)
}

/// The dtypes of a loop whose operands are declared as `inputs` and `output`. Strings of the loop's
/// form are read as they are.
pub(crate) fn resolve(
    inputs: &[DType],
    output: &DType,
    given: &[DType],
    wanted: Option<&DType>,
) -> Result<Vec<DType>> {
    let own = |(declared, given): (&DType, &DType)| match declared.class() == given.class() {
        true => given.clone(),
        false => declared.complete_for(given),
    };
    let mut dtypes: Vec<DType> = inputs.iter().zip(given).map(own).collect();
    let mut variable = dtypes.iter().filter(|dtype| dtype.kind() == Kind::String);
    let first = variable.next().cloned();
    let common = first
        .map(|first| variable.try_fold(first, |all, next| StringDType::class().common(&all, next)));
    dtypes.push(match (output.kind(), common.transpose()?) {
        (Kind::String, Some(common)) => common,
        (Kind::Bytes | Kind::Unicode, _) => {
            let sized = wanted.filter(|wanted| wanted.class() == output.class() && wanted.itemsize() > 0);
            let unknown = || err!(DType, "the result's width depends on the values; give `out`, or use the function in `strings`");
            sized.cloned().ok_or_else(unknown)?
        }
        _ => output.clone(),
    });
    Ok(dtypes)
}

/// An argument that must be integers, under the name that the user knows it by.
pub(crate) fn integers<'a>(name: &str, value: &'a dyn ArrayLike) -> Result<Arg<'a>> {
    let given = value.to_arg()?;
    if matches!(given.number(), Some(Number::Int(bare)) if i64::try_from(bare).is_ok()) {
        return Ok(given);
    }
    let array = asarray(&given)?;
    let dtype = array.dtype();
    ensure!(
        dtype.kind().is_integer(),
        DType,
        "unsupported type {dtype} for operand '{name}', which takes integers"
    );
    if dtype.native().holds::<u64>() {
        return Arg::owned(&minimum(&array, i64::MAX)?);
    }
    drop(array);
    Ok(given)
}

fn args_of<'a>(operands: &[&'a dyn ArrayLike]) -> Result<Vec<Arg<'a>>> {
    operands.iter().map(|&operand| operand.to_arg()).collect()
}

/// Calls a ufunc of this crate. Bytes and characters may be mixed if they are ASCII.
pub(crate) fn call(ufunc: &Ufunc, operands: &[&dyn ArrayLike]) -> Result<Array> {
    ufunc.call(args_of(operands)?).casting(Casting::Unsafe).run()
}

/// How wide a fixed-width result is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Width {
    /// As wide as the input, which is always enough.
    Same,
    /// As wide as its longest string.
    Longest,
    /// As wide as the input, unless a string has grown beyond that.
    AtLeastSame,
}

/// A function that gives strings. Fixed-width ones are measured first.
pub(crate) struct Rewrite {
    pub(crate) fill: LazyLock<Ufunc>,
    pub(crate) measure: LazyLock<Ufunc>,
    pub(crate) width: Width,
}

impl Rewrite {
    pub(crate) fn run(&self, operands: &[&dyn ArrayLike]) -> Result<Array> {
        match padded_form(operands)? {
            Some((kind, own)) => self.run_padded(operands, kind, own),
            None => call(&self.fill, operands),
        }
    }

    /// Runs it for a result of a fixed-width `kind`, from an input of the width `own`.
    pub(crate) fn run_padded(
        &self,
        operands: &[&dyn ArrayLike],
        kind: Kind,
        own: usize,
    ) -> Result<Array> {
        let least = if self.width == Width::Longest { 0 } else { own };
        let dtype = match self.width {
            Width::Same => padded_dtype(kind, own),
            _ => padded_dtype(kind, longest(&call(&self.measure, operands)?)?.max(least)),
        };
        self.run_as(operands, dtype?)
    }

    /// Runs it for a result of a fixed-width `dtype` that is wide enough.
    pub(crate) fn run_as(&self, operands: &[&dyn ArrayLike], dtype: DType) -> Result<Array> {
        self.fill.call(args_of(operands)?).casting(Casting::Unsafe).dtype(dtype).run()
    }
}

/// The kind and the width of the first operand, if the result has a fixed width.
pub(crate) fn padded_form(operands: &[&dyn ArrayLike]) -> Result<Option<(Kind, usize)>> {
    let args = args_of(operands)?;
    let is_variable = args.iter().filter_map(Arg::dtype).any(|dtype| dtype.kind() == Kind::String);
    let own = args[0].dtype().and_then(|dtype| Some((dtype.kind(), dtype.string_len()?)));
    Ok(own.filter(|_| !is_variable))
}

pub(crate) fn padded_dtype(kind: Kind, width: usize) -> Result<DType> {
    (if kind == Kind::Bytes { DType::bytes } else { DType::unicode })(width.max(1))
}

pub(crate) fn longest(lengths: &Array) -> Result<usize> {
    strida_array::ufuncs::MAXIMUM.reduce(lengths).axes(..).initial(0).run()?.item()
}

/// Defines public functions of one array, each with a summary and an example.
macro_rules! unary_functions {
    ($($(#[$doc:meta])+ $name:ident, $example:literal => $expected:literal, |$a:ident| $body:expr;)+) => {$(
        $(#[$doc])+
        ///
        /// ```
        /// # use strida::strings;
        #[doc = concat!("let a = strings::array(", $example, ")?;")]
        #[doc = concat!("assert_eq!(strings::", stringify!($name), "(&a)?.to_string(), \"", $expected, "\");")]
        /// # Ok::<(), strida::Error>(())
        /// ```
        pub fn $name($a: impl strida_array::ArrayLike) -> strida_array::Result<strida_array::Array> {
            $body
        }
    )+};
}
pub(crate) use unary_functions;
