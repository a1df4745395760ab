//! The dtypes of a numeric loop, as constants.

use strida_dtype::{Class, numeric_dtypes};
use strida_kernel::{Loop, LoopFn};
use strida_platform::Lazy;

/// NumPy's letters and the item sizes, in the order of `numeric_dtypes`.
const LETTERS: &[u8; 14] = b"?bBhHiIlLefdFD";
const SIZES: [usize; 14] = [1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16];
const HALF: u8 = 9;

/// The dtypes of a numeric loop with up to four operands, inputs first.
///
/// It is a constant, so a backend's table of loops can check each function's item sizes when it
/// is compiled.
///
/// ```
/// use strida_simd::backend::Signature;
///
/// const LESS: Signature = Signature::parse("dd->?");
/// const { assert!(LESS.inputs() == 2 && LESS.has_sizes([8, 8, 1, 0])) };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    types: [u8; 4],
    inputs: u8,
    operands: u8,
}

impl Signature {
    /// Reads NumPy's notation, such as `dd->?`.
    ///
    /// # Panics
    /// On more than four operands, or a letter that is not one of `?bBhHiIlLefdFD`.
    pub const fn parse(text: &str) -> Self {
        let mut signature = Self { types: [0; 4], inputs: 0, operands: 0 };
        let mut rest = text.as_bytes();
        while let [letter, after @ ..] = rest {
            if *letter == b'-' {
                signature.inputs = signature.operands;
            } else if *letter != b'>' {
                let index = &mut signature.types[signature.operands as usize];
                while LETTERS[*index as usize] != *letter {
                    *index += 1;
                }
                signature.operands += 1;
            }
            rest = after;
        }
        signature
    }

    /// The number of inputs.
    pub const fn inputs(self) -> usize {
        self.inputs as usize
    }

    /// The item size of an operand, or 0 past the last.
    pub const fn size(self, operand: usize) -> usize {
        if operand < self.operands as usize { SIZES[self.types[operand] as usize] } else { 0 }
    }

    /// Whether these are the item sizes, with zeros past the last operand.
    pub const fn has_sizes(self, [a, b, c, d]: [usize; 4]) -> bool {
        self.size(0) == a && self.size(1) == b && self.size(2) == c && self.size(3) == d
    }

    /// Whether an operand is float16.
    pub const fn is_half(self, operand: usize) -> bool {
        self.types[operand] == HALF
    }

    /// Whether NumPy's letter for each operand is one of `letters`.
    pub const fn is_among(self, letters: &[u8]) -> bool {
        let (mut operand, mut at) = (0, 0);
        while operand < self.operands as usize && at < letters.len() {
            let is_found = letters[at] == LETTERS[self.types[operand] as usize];
            (operand, at) = if is_found { (operand + 1, 0) } else { (operand, at + 1) };
        }
        operand == self.operands as usize
    }

    /// With float32 for every float16.
    #[must_use]
    pub const fn widened(mut self) -> Self {
        let mut operand = 0;
        while operand < 4 {
            self.types[operand] += self.is_half(operand) as u8;
            operand += 1;
        }
        self
    }

    /// Calls `then` with the operands' letters.
    pub(crate) fn with_letters<R>(self, then: impl FnOnce(&[u8]) -> R) -> R {
        then(&self.types.map(|index| LETTERS[usize::from(index)])[..self.operands.into()])
    }

    /// Calls `then` with the operands' classes.
    pub fn with_classes<R>(self, then: impl FnOnce(&[Class]) -> R) -> R {
        static CLASSES: Lazy<[Class; 14]> =
            Lazy::new(|| numeric_dtypes().map(|dtype| dtype.class()));
        then(&self.types.map(|index| CLASSES[usize::from(index)])[..self.operands.into()])
    }

    /// The loop that runs `function` on these dtypes.
    ///
    /// # Safety
    /// As for [`Loop::from_raw`].
    pub unsafe fn raw_loop(self, function: LoopFn) -> Loop {
        self.with_classes(|classes| {
            let (inputs, outputs) = classes.split_at(self.inputs());
            // SAFETY: the caller's promise.
            unsafe { Loop::from_raw(inputs, outputs, function) }
        })
    }
}
