//! A million words of 4 to 12 letters, as variable-width strings and as `U12`.

use strida::dtype::Kind;
use strida::{Array, Result, strings};

use crate::data::Data;
use crate::row::{Outcome, Row};

const COUNT: usize = 1_000_000;

/// A result that is checked as `U`, since NumPy saves its variable-width strings only by pickling.
struct Words(Array);

impl Outcome for Words {
    fn into_array(self, _: &[Array]) -> Result<Array> {
        if self.0.dtype().kind() == Kind::String { self.0.astype("U") } else { Ok(self.0) }
    }
}

/// Words that are drawn from a vocabulary of so many.
fn words(data: &mut Data, vocabulary: f64, is_fixed: bool) -> Result<Array> {
    let spelled = |draw: f64| {
        let mut state = draw as u64;
        let mut next = |bound: u64| {
            state = (state ^ state >> 29).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (state >> 33) % bound
        };
        (0..4 + next(9)).map(|_| char::from(b'a' + next(26) as u8)).collect::<String>()
    };
    let words =
        strings::array(data.between(0.0, vocabulary, &[COUNT], "f8")?.iter::<f64>()?.map(spelled))?;
    if is_fixed { words.astype("U12") } else { Ok(words) }
}

pub(super) fn rows() -> Vec<Row> {
    type Work = fn(&[Array]) -> Result<Array>;
    let all: [(&str, f64, &str, Work); 8] = [
        ("add", 1e9, "np.add(a, b)", |x| strida::add(&x[0], &x[1])),
        ("find", 1e9, "np.strings.find(a, 'ab')", |x| strings::find(&x[0], "ab")),
        ("replace", 1e9, "np.strings.replace(a, 'e', 'EE')", |x| {
            strings::replace(&x[0], "e", "EE")
        }),
        ("equal", 1e3, "a == b", |x| x[0].equal(&x[1])),
        ("less", 1e9, "a < b", |x| x[0].less(&x[1])),
        ("sort", 1e9, "np.sort(a)", |x| strida::sort(&x[0], 0)),
        ("unique, most distinct", 1e9, "np.unique(a)", |x| strida::unique(&x[0])),
        ("unique, 1000 distinct", 1e3, "np.unique(a)", |x| strida::unique(&x[0])),
    ];
    let rows_of = |(form, is_fixed): (&'static str, bool)| {
        all.map(|(name, vocabulary, numpy, work)| {
            let inputs = move |data: &mut Data| {
                Ok(vec![words(data, vocabulary, is_fixed)?, words(data, vocabulary, is_fixed)?])
            };
            Row::new(("strings", format!("{name}, 1e6 {form}")), inputs, numpy, move |x| {
                work(x).map(Words)
            })
            .target(1.5)
        })
    };
    [("StringDType", false), ("U12", true)].into_iter().flat_map(rows_of).collect()
}
