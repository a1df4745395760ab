//! The names of operations.

use core::fmt;

/// The name of an operation. The built-in ufuncs use NumPy's names, such as `Op::new("add")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(&'static str);

impl Op {
    /// The operation of kinds that have only one, such as casts and transposes.
    pub const ONLY: Self = Self("only");

    /// The operation called `name`. Equal names are the same operation.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// The name.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}
