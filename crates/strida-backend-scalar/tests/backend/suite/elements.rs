//! Elements of the numeric dtypes as bytes, named by NumPy's letters.

use strida_dtype::{DType, f16};

pub const LETTERS: &str = "?bBhHiIlLefdFD";

pub fn dtype(letter: char) -> DType {
    letter.to_string().parse().unwrap()
}

pub fn size(letter: char) -> usize {
    match letter {
        '?' | 'b' | 'B' => 1,
        'h' | 'H' | 'e' => 2,
        'i' | 'I' | 'f' => 4,
        'D' => 16,
        _ => 8,
    }
}

/// The letter of a float, or of a complex number's parts.
pub fn real(letter: char) -> Option<char> {
    "efdFD".contains(letter).then(|| letter.to_ascii_lowercase())
}

pub fn from_f64(letter: char, value: f64) -> Vec<u8> {
    match letter {
        'e' => f16::from_f64(value).to_ne_bytes().to_vec(),
        'f' => (value as f32).to_ne_bytes().to_vec(),
        _ => value.to_ne_bytes().to_vec(),
    }
}

pub fn from_integer(letter: char, value: i128) -> Vec<u8> {
    value.to_le_bytes()[..size(letter)].to_vec()
}

/// The floats in an element; an integer has none.
pub fn parts(letter: char, bytes: &[u8]) -> Vec<f64> {
    let Some(real) = real(letter) else { return Vec::new() };
    let part = |bytes: &[u8]| match real {
        'e' => f16::from_ne_bytes(bytes.try_into().unwrap()).to_f64(),
        'f' => f32::from_ne_bytes(bytes.try_into().unwrap()).into(),
        _ => f64::from_ne_bytes(bytes.try_into().unwrap()),
    };
    bytes.chunks(size(real)).map(part).collect()
}

pub fn parse(letter: char, text: &str) -> Vec<u8> {
    match real(letter) {
        Some(real) => {
            text.split(',').flat_map(|part| from_f64(real, part.parse().unwrap())).collect()
        }
        None => from_integer(letter, text.parse().unwrap()),
    }
}

pub fn show(letter: char, bytes: &[u8]) -> String {
    match real(letter) {
        Some(_) => format!("{:?}", parts(letter, bytes)),
        None => format!("{bytes:02x?}"),
    }
}

/// Whether two elements have the same bits, counting all NaNs as one.
pub fn same(letter: char, a: &[u8], b: &[u8]) -> bool {
    let alike = |(x, y): (f64, f64)| x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan();
    a == b
        || real(letter).is_some() && parts(letter, a).into_iter().zip(parts(letter, b)).all(alike)
}

/// A seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    /// An ordinary element: an integer of any length, or a float within a few binades of 1. True
    /// bools are any byte but zero.
    pub fn element(&mut self, letter: char) -> Vec<u8> {
        match real(letter) {
            Some(real) => (0..size(letter) / size(real))
                .flat_map(|_| {
                    from_f64(
                        real,
                        self.bits() as i64 as f64 / (1_u64 << (58 + self.below(6))) as f64,
                    )
                })
                .collect(),
            None if letter == '?' => vec![self.bits() as u8 * self.below(2) as u8],
            None => {
                let shift = 64 - 1 - self.below(8 * size(letter));
                from_integer(letter, (self.bits() as i64 >> shift).into())
            }
        }
    }
}
