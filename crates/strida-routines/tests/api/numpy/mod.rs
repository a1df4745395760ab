//! The routines against NumPy's recorded answers.
//!
//! Each case is a NumPy expression and its translation, and runs on every recorded input.
//! `cargo xtask fixtures routines` reads the expressions from these files.

mod join;
mod limits;
mod shape;
mod statistics;

use strida::dtype::{Kind, finfo};
use strida::prelude::*;
use strida::raw::Layout;
use strida::{ErrorKind, Result, Scalar, c128};

/// What a case gives: one array or several.
trait Answer {
    fn arrays(&self) -> Vec<CowArray<'_>>;
}

macro_rules! answers {
    ($($ty:ty),+ => |$this:ident| $arrays:expr) => {$(
        impl Answer for $ty {
            fn arrays(&self) -> Vec<CowArray<'_>> {
                let $this = self;
                $arrays
            }
        }
    )+};
}

answers!(Array, View<'_>, CowArray<'_> => |one| vec![one.view().into()]);
answers!(Vec<Array>, Vec<View<'_>>, [Array; 2] => |all| all.iter().map(|a| a.view().into()).collect());
answers!((Array, Array) => |pair| vec![pair.0.view().into(), pair.1.view().into()]);
answers!(bool => |truth| vec![Array::from_scalar(&Scalar::new(*truth)).unwrap().into()]);

/// What must match exactly, the sum of what must be close, and how close.
#[derive(Debug, Default)]
struct Description {
    texts: Vec<String>,
    total: f64,
    tolerance: f64,
}

impl Description {
    fn new(answer: &dyn Answer, source: &ArrayRef, exact: bool) -> Result<Self> {
        let mut all = Self::default();
        answer.arrays().iter().try_for_each(|array| all.add(array, source, exact))?;
        Ok(all)
    }

    fn add(&mut self, array: &ArrayRef, source: &ArrayRef, exact: bool) -> Result<()> {
        let mut text = format!("{} {:?} ", array.dtype(), array.shape());
        if exact && !array.is_empty() {
            let axes = array.strides().iter().zip(array.shape()).filter(|&(_, &len)| len > 1);
            let held = if strida::may_share_memory(array, source) { "view" } else { "copy" };
            text += &format!("{:?} {held} ", axes.map(|(step, _)| step).collect::<Vec<_>>());
        }
        if exact || !matches!(array.dtype().kind(), Kind::Float | Kind::Complex) {
            text.extend(array.to_bytes()?.iter().map(|byte| format!("{byte:02x}")));
        } else {
            let eps = |array: &ArrayRef| finfo(array.dtype()).map_or(0.0, |info| info.eps());
            let relative = (2.0 * eps(array).max(eps(source))).max(1e-12);
            let values = array.astype("c16")?.to_vec::<c128>()?;
            for (weight, x) in (1..).zip(values.iter().flat_map(|z| [z.re, z.im])) {
                if x.abs() < 1e30 {
                    self.total += x * f64::from(weight).sqrt();
                    self.tolerance += relative * x.abs() * f64::from(weight).sqrt();
                }
                text.push(class(x));
            }
        }
        self.texts.push(text);
        Ok(())
    }

    fn matches(&self, recorded: &str) -> bool {
        let (digest, total) = recorded.split_once(' ').unwrap_or((recorded, "0"));
        let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let ours = self.texts.join("; ").bytes().fold(0x811c_9dc5, mix);
        format!("{:x}", ours >> 8) == digest
            && (self.total - total.parse::<f64>().unwrap()).abs() <= self.tolerance
    }
}

fn class(x: f64) -> char {
    match x {
        1e30.. => '+',
        ..=-1e30 => '-',
        _ if x.is_nan() => 'n',
        _ => '.',
    }
}

/// The initial of the Python exception that stands for `kind`.
fn exception(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::DType | ErrorKind::Cast | ErrorKind::NoLoop => "!T",
        ErrorKind::Index => "!I",
        ErrorKind::Overflow => "!O",
        ErrorKind::FloatingPoint => "!Z",
        _ => "!V",
    }
}

fn fixture(name: &str) -> String {
    let path = format!("{}/tests/generated/routine_{name}.tsv", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

fn unhex(text: &str) -> Vec<u8> {
    (0..text.len() / 2).map(|at| u8::from_str_radix(&text[2 * at..][..2], 16).unwrap()).collect()
}

fn input<'a>(row: &[&str], bytes: &'a [u8]) -> View<'a> {
    fn numbers<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> Vec<T> {
        text.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }
    let layout = Layout::new(&numbers(row[1]), &numbers(row[2])).unwrap();
    View::from_bytes_with(bytes, row[0], layout, row[3].parse().unwrap()).unwrap()
}

/// Where NumPy ignores an argument or drops data, and strida deliberately gives an error.
fn is_refused(expression: &str, input: &ArrayRef) -> bool {
    let kind = input.dtype().kind();

    (expression.contains("dtype='f4'") && kind == Kind::Timedelta)
        || ((expression.contains("period=") || expression.contains("histogram"))
            && matches!(kind, Kind::Complex | Kind::Unicode))
        || (expression.contains("period=") && matches!(kind, Kind::Datetime | Kind::Timedelta))
}

/// Where strida has an answer and NumPy has none: padding with a statistic of text or durations.
fn is_added(expression: &str, input: &ArrayRef) -> bool {
    let by_statistic = expression.starts_with("np.pad") && expression.contains(", 'm");
    by_statistic && matches!(input.dtype().kind(), Kind::Unicode | Kind::Timedelta)
}

type Case = (&'static str, fn(&ArrayRef, bool) -> Result<Description>);

/// Fails with every case whose answer is not NumPy's.
fn check(suite: &str, exact: bool, cases: &[Case]) {
    let texts = ["inputs", suite].map(fixture);
    let ([inputs, rows], mut wrong) = (texts.each_ref().map(|text| rows(text)), Vec::new());
    let bytes: Vec<_> = inputs.iter().map(|row| unhex(row[4])).collect();
    let inputs: Vec<_> = inputs.iter().zip(&bytes).map(|(row, bytes)| input(row, bytes)).collect();
    assert!(rows.iter().map(|row| row[0]).eq(cases.iter().map(|case| case.0)), "stale fixture");
    for (row, (expression, case)) in rows.iter().zip(cases) {
        assert_eq!(row.len(), 1 + inputs.len());
        for (index, (input, &numpy)) in inputs.iter().zip(&row[1..]).enumerate() {
            match case(input, exact) {
                Ok(ours) if ours.matches(numpy) => {}
                Err(error) if exception(error.kind()) == numpy => {}
                // NumPy's `AxisError` is both a `ValueError` and an `IndexError`.
                Err(error) if error.kind() == ErrorKind::Axis && numpy == "!I" => {}
                Err(_) if is_refused(expression, input) => {}
                Ok(_) if numpy == "!T" && is_added(expression, input) => {}
                ours => wrong.push(format!("{expression} | input {index} | {numpy} | {ours:?}")),
            }
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}

/// The cases of a suite. `|a|` names the input.
macro_rules! cases {
    (|$a:ident| $($numpy:literal => $ours:expr,)+) => {
        &[$((
            $numpy,
            #[allow(unused_variables)]
            |$a, exact| super::Description::new(&$ours?, $a, exact),
        )),+]
    };
}
use cases;
