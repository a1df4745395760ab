//! `power` takes several registers at once where they are ordinary. One odd element anywhere among
//! them must not change a bit or an error.

use super::elements::{Random, from_f64, same, size};
use super::subject::Subject;

/// Four registers of the widest kind, and one more.
const ROW: usize = 80;

#[test]
fn ordinary_powers_with_one_odd_pair_give_the_scalar_bits_and_errors() {
    let Some(backend) = crate::backend() else { return };
    let shortcuts = [2.0, 0.5, -1.0, 1.0].map(|y| (None, Some(y)));
    let bases = [0.0, -2.0, 1e-40, 1e-310, f64::INFINITY, f64::NAN].map(|x| (Some(x), None));
    let extremes = [(3.0, 700.0), (3.0, -700.0), (2.0, -126.5), (2.0, -1022.5), (1.0, f64::NAN)];
    let odd = [&[(None, None)], &shortcuts[..], &bases, &extremes.map(|(x, y)| (Some(x), Some(y)))];
    let mut random = Random(9);
    for letter in ['f', 'd'] {
        let signature = format!("{letter}{letter}->{letter}");
        let subject = Subject::find(backend, "power", &signature).unwrap();
        let oracle = Subject::portable("power", &signature);
        for (&(x, y), place) in
            odd.concat().iter().flat_map(|pair| [0, 9, 31, 63].map(|at| (pair, at)))
        {
            let mut row = |odd: Option<f64>, least: f64| -> Vec<u8> {
                let value = |at| {
                    let ordinary =
                        least + 6.0 * (random.bits() >> 11) as f64 / (1_u64 << 53) as f64;
                    odd.filter(|_| at == place).unwrap_or(ordinary)
                };
                (0..ROW).map(value).flat_map(|value| from_f64(letter, value)).collect()
            };
            let (bases, exponents) = (row(x, 0.01), row(y, -3.0));
            let (got, errors) = subject.apply(&[&bases, &exponents], ROW).unwrap();
            let (wanted, wanted_errors) = oracle.apply(&[&bases, &exponents], ROW).unwrap();
            let mut pairs = got[0].chunks(size(letter)).zip(wanted[0].chunks(size(letter)));
            assert!(
                pairs.all(|(a, b)| same(letter, a, b)),
                "{subject} with {x:?}, {y:?} at {place}"
            );
            assert_eq!(errors, wanted_errors, "{subject} with {x:?}, {y:?} at {place}");
        }
    }
}
