//! Installing only some of the kernels.
//!
//! The linker keeps whatever a table points to, so the choice is made at compile time: `const` code
//! copies the chosen rows of the generated lists into a table of the program's own.

use strida_dtype::Result;
use strida_kernel::{Backend, Block, Context, Op, mark_partial, omitted_kernel, register_loop};
use strida_simd::backend::Signature;

use crate::generated::numeric::{CASTS, LOOPS};
use crate::groups;
use crate::numeric::entry::{Entry, unless_duplicate};

/// Installs the scalar backend's loops for some ufuncs and dtypes, and the casts between those
/// dtypes. The linker drops the rest, if nothing else installs them.
///
/// - `dtypes` takes `bool`, `i8` to `i64`, `u8` to `u64`, `f16`, `f32`, `f64`, `c64` and `c128`. A
///   loop is installed if all its operands are among them, so comparisons need `bool`. It also
///   takes `datetime64` (with `timedelta64`), `str` (with `bytes`) and `record`, each of which
///   brings all the loops and casts of its own.
/// - `ufuncs` takes NumPy's names of elementwise ufuncs, `where`, and `sort`. Methods and routines
///   need the ufuncs that they are made of: `sum` needs `add`, and `matmul` also `multiply`.
///
/// A call gives the result that it would with everything installed, or an error of kind
/// `Unsupported` that names what is missing. Each use adds to what is installed.
///
/// ```
/// # use strida_backend_scalar::install_only;
/// install_only!(dtypes: [bool, u8, f32], ufuncs: [add, subtract, greater]);
/// ```
///
/// An unknown name does not compile:
///
/// ```compile_fail,E0080
/// # use strida_backend_scalar::install_only;
/// install_only!(dtypes: [f32], ufuncs: [substract]);
/// ```
#[macro_export]
macro_rules! install_only {
    (dtypes: [$($dtype:ident),* $(,)?], ufuncs: [$($ufunc:ident),* $(,)?] $(,)?) => {{
        const DTYPES: &[&str] = &[$(::core::stringify!($dtype)),*];
        const UFUNCS: &[&str] = &[$(::core::stringify!($ufunc)),*];
        #[allow(long_running_const_eval)]
        static SELECTION: $crate::Selection<{ $crate::Selection::<0>::new(DTYPES, UFUNCS).needed() }> =
            $crate::Selection::new(DTYPES, UFUNCS);
        SELECTION.install()
    }};
}

/// The names of the numeric dtypes, and NumPy's letters for them.
const NUMBERS: [&str; 14] = [
    "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64", "c64",
    "c128",
];
const LETTERS: &[u8; 14] = b"?bBhHiIlLefdFD";

/// The table that [`install_only!`] makes, with room for `N` kernels.
pub struct Selection<const N: usize> {
    rows: [Option<Row>; N],
    needed: usize,
}

#[derive(Clone, Copy)]
enum Row {
    Loop(Entry),
    Omitted(Op, Signature),
    Cast(Entry),
    Group(fn()),
}

impl<const N: usize> Selection<N> {
    /// The kernels for these names, as far as there is room.
    ///
    /// # Panics
    /// On a name that [`install_only!`] does not take.
    pub const fn new(mut dtypes: &[&str], mut ufuncs: &[&str]) -> Self {
        let mut selection = Self { rows: [None; N], needed: 0 };
        let mut letters = [0; LETTERS.len()];
        while let [name, rest @ ..] = dtypes {
            match position(&NUMBERS, name) {
                Some(index) => letters[index] = LETTERS[index],
                None => selection.push_group(groups::DTYPES, name),
            }
            dtypes = rest;
        }
        while let [name, rest @ ..] = ufuncs {
            if !selection.push_loops(name, &letters) {
                selection.push_group(groups::ROUTINES, name);
            }
            ufuncs = rest;
        }
        let mut casts = CASTS;
        while let [cast, rest @ ..] = casts {
            if cast.signature().is_among(&letters) {
                selection.push(Row::Cast(*cast));
            }
            casts = rest;
        }
        selection
    }

    /// The `N` that has room for all the kernels.
    pub const fn needed(&self) -> usize {
        self.needed
    }

    /// Registers the kernels that are not registered yet.
    pub fn install(&self) {
        mark_partial();
        let outcome = self.rows.iter().flatten().try_for_each(Row::register);
        outcome.expect("a built-in kernel is refused only as a duplicate");
    }

    const fn push(&mut self, row: Row) {
        if self.needed < N {
            self.rows[self.needed] = Some(row);
        }
        self.needed += 1;
    }

    /// Returns whether there is a ufunc called `name`.
    const fn push_loops(&mut self, name: &str, letters: &[u8]) -> bool {
        let (before, mut loops) = (self.needed, LOOPS);
        while let [entry, rest @ ..] = loops {
            if entry.op().name().eq_ignore_ascii_case(name) {
                self.push(match entry.signature().is_among(letters) {
                    true => Row::Loop(*entry),
                    false => Row::Omitted(entry.op(), entry.signature()),
                });
            }
            loops = rest;
        }
        self.needed > before
    }

    const fn push_group(&mut self, mut groups: &[groups::Group], name: &str) {
        while let [(known, install), rest @ ..] = groups {
            if known.eq_ignore_ascii_case(name) {
                return self.push(Row::Group(*install));
            }
            groups = rest;
        }
        unknown_dtype_or_ufunc(name)
    }
}

impl<const N: usize> core::fmt::Debug for Selection<N> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Selection").field("needed", &self.needed).finish_non_exhaustive()
    }
}

impl Row {
    fn register(&self) -> Result<()> {
        match *self {
            Self::Loop(entry) => entry.register_loop(),
            Self::Cast(entry) => entry.register_cast(),
            Self::Omitted(op, signature) => {
                // SAFETY: the loop touches no operand.
                let kernel = unsafe { signature.raw_loop(refuse) };
                unless_duplicate(register_loop(Backend::OMITTED, op, kernel))
            }
            Self::Group(install) => {
                install();
                Ok(())
            }
        }
    }
}

/// Dispatch refuses an omitted loop, so only code that reads the table itself gets here.
fn refuse(_: &Context<'_>, _: &Block<'_>) -> Result<()> {
    Err(omitted_kernel(&"a loop"))
}

/// A `const` panic can print one string, so the function's name, which the compiler shows, says the rest.
const fn unknown_dtype_or_ufunc(name: &str) -> ! {
    panic!("{}", name)
}

const fn position(names: &[&str], name: &str) -> Option<usize> {
    let mut index = 0;
    while index < names.len() && !names[index].eq_ignore_ascii_case(name) {
        index += 1;
    }
    if index < names.len() { Some(index) } else { None }
}
