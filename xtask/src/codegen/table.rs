//! The table of ufuncs: what a row says. The rows are in [`UFUNCS`].

use std::fmt;

pub use super::table_rows::UFUNCS;

/// One elementwise ufunc.
#[derive(Clone, Copy, Debug)]
pub struct Ufunc {
    /// NumPy's name, which is also the name of the operation in the kernel table.
    pub name: &'static str,
    /// NumPy's other names for the same ufunc.
    pub aliases: &'static [&'static str],
    /// One sentence.
    pub doc: &'static str,
    pub identity: Identity,
    /// Whether several axes may be reduced at once.
    pub reorderable: bool,
    /// Whether reductions of bools and small integers run in 64 bits.
    pub widens: bool,
    pub promotion: Promotion,
    /// The operands' letters, as in `TT->?`. `T` is each of `types` in turn, and `R` its real type.
    pattern: &'static str,
    types: &'static str,
    /// Whole signatures that do not fit the pattern.
    extra: &'static [&'static str],
}

/// What a reduction over nothing gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    None,
    Zero,
    One,
    MinusOne,
    False,
    True,
    MinusInfinity,
}

/// How a loop is picked when none matches the inputs exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promotion {
    /// The first loop that all inputs cast to safely.
    Safe,
    /// The loop of the inputs' common dtype, or none.
    Common,
    /// As `Safe`, but bools and integers alone give float64.
    TrueDivide,
    /// As `Common`, but signed integers and uint64 compare exactly.
    Compare,
    /// The bool loop, whatever the inputs.
    Logical,
    /// The first input picks the float; the second becomes int32 or int64.
    Ldexp,
    /// The first input becomes bool, and the others their common dtype.
    Where,
}

impl Ufunc {
    pub(super) const fn new(
        name: &'static str,
        pattern: &'static str,
        types: &'static str,
        doc: &'static str,
    ) -> Self {
        let (identity, promotion) = (Identity::None, Promotion::Safe);
        let (reorderable, widens) = (false, false);
        Self {
            name,
            aliases: &[],
            doc,
            identity,
            reorderable,
            widens,
            promotion,
            pattern,
            types,
            extra: &[],
        }
    }

    pub(super) const fn alias(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Makes the ufunc reorderable, with this identity.
    pub(super) const fn reduces(self, identity: Identity) -> Self {
        Self { identity, reorderable: true, ..self }
    }

    pub(super) const fn widening(self) -> Self {
        Self { widens: true, ..self }
    }

    pub(super) const fn by(self, promotion: Promotion) -> Self {
        Self { promotion, ..self }
    }

    pub(super) const fn also(self, extra: &'static [&'static str]) -> Self {
        Self { extra, ..self }
    }

    /// Whether its function and its method of `Expr` are written by hand, since they take more than
    /// the ufunc does: any dtype, or bounds out of range.
    pub fn has_own_functions(&self) -> bool {
        among(self.name, "clip where")
    }

    /// The number of inputs.
    pub fn nin(&self) -> usize {
        self.pattern.find("->").expect("a pattern has an arrow")
    }

    /// The number of outputs.
    pub fn nout(&self) -> usize {
        self.pattern.len() - self.nin() - "->".len()
    }

    /// The numeric loops, in the order in which `Safe` tries them.
    pub fn loops(&self) -> Vec<Signature> {
        let regular = self.types.chars().map(|letter| {
            let real = letter.to_ascii_lowercase();
            let real = if Type::of(letter).kind == Kind::Complex { real } else { letter };
            self.pattern.replace('T', &letter.to_string()).replace('R', &real.to_string())
        });
        let texts = regular.chain(self.extra.iter().map(|&text| text.to_owned()));
        let mut loops: Vec<_> = texts.map(|text| Signature::parse(&text)).collect();
        loops.sort_by_key(|signature| TYPES.iter().position(|ty| *ty == signature.inputs[0]));
        loops
    }
}

/// A name of a ufunc as Rust must spell it.
pub fn identifier(name: &str) -> &str {
    if name == "mod" { "r#mod" } else { name }
}

/// The dtypes of one loop. It prints as NumPy's `types` do: `dd->d`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub inputs: Vec<Type>,
    pub outputs: Vec<Type>,
}

impl Signature {
    fn parse(text: &str) -> Self {
        let (inputs, outputs) = text.split_once("->").expect("a signature has an arrow");
        let types = |letters: &str| letters.chars().map(Type::of).collect();
        Self { inputs: types(inputs), outputs: types(outputs) }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |types: &[Type]| types.iter().map(|ty| ty.letter).collect::<String>();
        write!(f, "{}->{}", letters(&self.inputs), letters(&self.outputs))
    }
}

/// A numeric dtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// NumPy's letter on a 64-bit Unix.
    pub letter: char,
    /// The Rust type, as `strida-dtype` exports it.
    pub rust: &'static str,
    pub kind: Kind,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// Every numeric dtype, in the order of promotion.
pub const TYPES: [Type; 14] = [
    Type::new('?', "bool", Kind::Bool, 1),
    Type::new('b', "i8", Kind::Signed, 1),
    Type::new('B', "u8", Kind::Unsigned, 1),
    Type::new('h', "i16", Kind::Signed, 2),
    Type::new('H', "u16", Kind::Unsigned, 2),
    Type::new('i', "i32", Kind::Signed, 4),
    Type::new('I', "u32", Kind::Unsigned, 4),
    Type::new('l', "i64", Kind::Signed, 8),
    Type::new('L', "u64", Kind::Unsigned, 8),
    Type::new('e', "f16", Kind::Float, 2),
    Type::new('f', "f32", Kind::Float, 4),
    Type::new('d', "f64", Kind::Float, 8),
    Type::new('F', "c64", Kind::Complex, 8),
    Type::new('D', "c128", Kind::Complex, 16),
];

impl Type {
    const fn new(letter: char, rust: &'static str, kind: Kind, size: usize) -> Self {
        Self { letter, rust, kind, size }
    }

    pub fn of(letter: char) -> Self {
        *TYPES.iter().find(|ty| ty.letter == letter).expect("the letter of a numeric dtype")
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    /// The unsigned type with the same bits, if this is an integer.
    pub fn unsigned(self) -> Self {
        if self.is_integer() { Self::of(self.letter.to_ascii_uppercase()) } else { self }
    }
}

/// Whether `name` is one of the words of `list`.
pub fn among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}
