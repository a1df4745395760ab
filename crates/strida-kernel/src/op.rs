//! The names of operations, and which loops they take.

use core::fmt;
use core::hash::{Hash, Hasher};

use strida_dtype::{Result, ensure, err};

use crate::generated::ops::ELEMENTWISE;
use crate::{Loop, find_all};

/// The built-in generalised ufuncs, which all have two inputs and one output.
const PRODUCTS: [&str; 4] = ["matmul", "vecdot", "matvec", "vecmat"];

/// The name of an operation. Each built-in elementwise ufunc has a constant, such as [`Op::ADD`].
///
/// ```
/// # use strida_kernel::{Backend, Loop, Op, register_loop};
/// let add = |op| register_loop(Backend::USER, op, Loop::binary(f64::hypot));
/// assert!(add(Op::HYPOT).is_ok());
/// assert!(add(Op::new("hypto")).unwrap_err().to_string().contains("Op::HYPOT"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Op {
    name: &'static str,
    is_custom: bool,
}

impl Op {
    /// The operation of kinds that have only one, such as casts and transposes.
    pub const ONLY: Self = Self::new("only");

    /// The operation called `name`. Equal names are the same operation.
    pub const fn new(name: &'static str) -> Self {
        Self { name, is_custom: false }
    }

    /// As [`new`](Self::new), for an operation of your own whose name
    /// [`register_loop`](crate::register_loop) would take for a misspelt built-in one.
    pub const fn custom(name: &'static str) -> Self {
        Self { name, is_custom: true }
    }

    /// The name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// Fails if no ufunc of this operation would ever run `kernel`.
    pub(crate) fn check(self, kernel: &Loop) -> Result<()> {
        let counts = |kernel: &Loop| (kernel.inputs().len(), kernel.outputs().len());
        let is_generalized = |kernel: &Loop| kernel.core_signature().is_some();
        let ((nin, nout), generalized) = match ELEMENTWISE.iter().find(|row| row.0 == self) {
            Some(&(_, nin, nout, _)) => ((nin, nout), false),
            None if PRODUCTS.contains(&self.name) => ((2, 1), true),
            None => {
                self.check_spelling(counts(kernel))?;
                let first = find_all::<Loop>(self).first().map_or(kernel, |first| first);
                (counts(first), is_generalized(first))
            }
        };
        ensure!(
            counts(kernel) == (nin, nout),
            Value,
            "{self} has {nin} inputs and {nout} outputs, unlike the loop {kernel}"
        );
        ensure!(
            is_generalized(kernel) == generalized,
            Value,
            "{self} and the loop {kernel} differ in their core signatures"
        );
        let is_weak = kernel.classes().iter().any(|class| class.is_weak());
        ensure!(
            !is_weak,
            Value,
            "the loop {kernel} of {self} takes a bare number, which has no dtype"
        );
        Ok(())
    }

    fn check_spelling(self, counts: (usize, usize)) -> Result<()> {
        let meant = ELEMENTWISE.iter().find(|&&(op, nin, nout, aliases)| {
            (nin, nout) == counts && (aliases.contains(&self.name) || is_typo(self.name, op.name))
        });
        match meant.filter(|_| !self.is_custom) {
            Some((op, ..)) => Err(err!(
                Value,
                "no built-in operation is called '{self}'; for '{op}' write Op::{}, and for one of \
                 your own Op::custom(\"{self}\")",
                op.name.to_ascii_uppercase()
            )),
            None => Ok(()),
        }
    }
}

/// Whether `given` is `name` in other case, or with one letter dropped, added, changed or swapped.
/// Short names lie close together, as `cos` and `cot` do, so there a new letter makes a new name.
fn is_typo(given: &str, name: &str) -> bool {
    const LONG: usize = 5;
    let given = given.to_ascii_lowercase();
    let shared = given.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    let is_long = name.len() >= LONG;
    match (&given.as_bytes()[shared..], &name.as_bytes()[shared..]) {
        ([], []) => true,
        (given, [_, rest @ ..]) if given == rest => true,
        ([a, b, given @ ..], [x, y, rest @ ..]) if (a, b, given) == (y, x, rest) => true,
        ([_, given @ ..], rest) => is_long && (given == rest || Some(given) == rest.get(1..)),
        _ => false,
    }
}

impl PartialEq for Op {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Op {}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
