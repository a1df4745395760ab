//! The coarse properties of a dtype.

/// The broad family of a dtype, as NumPy's `dtype.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// True or false.
    Bool,
    /// A signed integer.
    Int,
    /// An unsigned integer.
    UInt,
    /// A real number with a fractional part.
    Float,
    /// A complex number.
    Complex,
    /// A duration.
    Timedelta,
    /// A point in time.
    Datetime,
    /// A fixed-width byte string.
    Bytes,
    /// A fixed-width Unicode string.
    Unicode,
    /// A Unicode string of any length.
    String,
    /// Raw bytes, a record or a sub-array.
    Void,
    /// A reference to a value of any type.
    Object,
    /// None of the others.
    Other,
}

impl Kind {
    /// NumPy's letter for this kind. [`Kind::Other`] appears to NumPy as raw bytes, `V`.
    pub fn code(self) -> char {
        match self {
            Self::Bool => 'b',
            Self::Int => 'i',
            Self::UInt => 'u',
            Self::Float => 'f',
            Self::Complex => 'c',
            Self::Timedelta => 'm',
            Self::Datetime => 'M',
            Self::Bytes => 'S',
            Self::Unicode => 'U',
            Self::String => 'T',
            Self::Object => 'O',
            Self::Void | Self::Other => 'V',
        }
    }

    /// Whether this is a signed or an unsigned integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::UInt)
    }

    /// Whether this is a real or complex floating-point number.
    pub fn is_inexact(self) -> bool {
        matches!(self, Self::Float | Self::Complex)
    }

    /// Whether this is a string of bytes or of characters, of any width.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Bytes | Self::Unicode | Self::String)
    }

    /// Whether this is a bool, an integer, or a real or complex float.
    pub fn is_numeric(self) -> bool {
        self.rank() <= Self::Complex.rank()
    }

    /// The order in promotion: 0 for bool, 1 for integers, 2 for floats, 3 for complex numbers and
    /// 4 for anything else. A weak number takes on a dtype whose rank is at least its own.
    pub fn rank(self) -> u8 {
        match self {
            Self::Bool => 0,
            Self::Int | Self::UInt => 1,
            Self::Float => 2,
            Self::Complex => 3,
            _ => 4,
        }
    }
}

/// The order of the bytes within a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// Least significant byte first, `<`.
    Little,
    /// Most significant byte first, `>`.
    Big,
}

impl ByteOrder {
    /// The order of this machine.
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    /// The other order.
    #[must_use]
    pub const fn swapped(self) -> Self {
        match self {
            Self::Little => Self::Big,
            Self::Big => Self::Little,
        }
    }
}
