//! Every loop gives NumPy's values and errors on edge values.

use strida_dtype::ErrorKind;
use strida_kernel::FpFlags;

use super::Extent;
use super::differences::Case;
use super::elements::{parse, parts, real, same, show, size};
use super::fixture::{self, Recorded};
use super::subject::Subject;

/// The functions that meet a bound, and do not copy the last bit of the platform's library.
fn is_approximate(subject: &Subject) -> bool {
    let (name, complex) = (subject.name, "FD".contains(subject.letters[0]));
    let families = ["exp", "sin", "cos", "tan", "arc", "log1", "log2", "loga", "hypot", "cbrt"];
    real(subject.letters[0]).is_some()
        && (families.iter().any(|family| name.starts_with(family))
            || ["log", "power", "float_power"].contains(&name)
            || complex && ["sqrt", "absolute", "sign"].contains(&name))
}

/// Infinities, NaN and the signs of zeros are exact. A complex number's error is measured against
/// its larger part.
fn is_close(letter: char, got: &[u8], wanted: &[u8]) -> bool {
    let (relative, least) = match real(letter) {
        Some('e') => (1e-3, 6e-8),
        Some('f') => (5e-7, 3e-45),
        _ => (1e-12, 1e-323),
    };
    let (got, wanted) = (parts(letter, got), parts(letter, wanted));
    let scale = wanted.iter().filter(|x| x.is_finite()).fold(0.0, |scale, x| x.abs().max(scale));
    got.iter().zip(&wanted).all(|(&x, &y)| match (x, y) {
        (0.0, 0.0) => x.to_bits() == y.to_bits(),
        _ => x == y || x.is_nan() && y.is_nan() || (x - y).abs() <= relative * scale + least,
    })
}

fn mismatches(subject: &Subject, recorded: &Recorded, copies: usize) -> Vec<String> {
    let (inputs, outputs) = subject.letters.split_at(subject.inputs);
    let edges: Vec<_> = inputs.iter().map(|&letter| fixture::edges(letter, inputs.len())).collect();
    assert_eq!(recorded.errors.len(), edges.iter().map(Vec::len).product::<usize>());
    let mut results: Vec<_> = recorded.results.iter().map(|text| text.split(' ')).collect();
    let mut found = Vec::new();
    for (index, digit) in recorded.errors.chars().enumerate() {
        let below = |input: usize| edges[input + 1..].iter().map(Vec::len).product::<usize>();
        let case: Vec<_> = edges
            .iter()
            .enumerate()
            .map(|(input, values)| &values[index / below(input) % values.len()])
            .collect();
        let wanted: Vec<_> = results
            .iter_mut()
            .zip(outputs)
            .map(|(texts, &letter)| parse(letter, texts.next().unwrap()))
            .collect();
        let rows: Vec<_> = case.iter().map(|value| value.repeat(copies)).collect();
        let answer = subject.apply(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), copies);
        let Some(errors) = digit.to_digit(16) else {
            assert_eq!(answer.unwrap_err().kind(), ErrorKind::Value);
            continue;
        };
        let (got, flags) = answer.unwrap();
        let mut report = |what: String| {
            let case: Vec<_> =
                case.iter().zip(inputs).map(|(value, &letter)| show(letter, value)).collect();
            found.push(format!(
                "{} {} of {}: {what}",
                subject.name,
                recorded.signature,
                case.join(" ")
            ));
        };
        let arguments: Vec<f64> =
            case.iter().zip(inputs).flat_map(|(value, &letter)| parts(letter, value)).collect();
        let known = Case {
            approximate: is_approximate(subject),
            name: subject.name,
            letters: &subject.letters,
            arguments: &arguments,
        };
        for ((got, wanted), &letter) in got.iter().zip(&wanted).zip(outputs) {
            let agrees = |got: &[u8]| {
                same(letter, got, wanted)
                    || is_approximate(subject) && is_close(letter, got, wanted)
                    || known.excuses_value(&parts(letter, got), &parts(letter, wanted))
            };
            let ends = [&got[..size(letter)], &got[got.len() - size(letter)..]];
            if let Some(got) = ends.into_iter().find(|got| !agrees(got)) {
                report(format!("{}, not {}", show(letter, got), show(letter, wanted)));
            }
        }
        // NumPy has one flag for both kinds of division by zero.
        let divide =
            if flags.contains(FpFlags::INTEGER_DIVIDE) { FpFlags::DIVIDE } else { FpFlags::NONE };
        let (flags, errors) =
            (flags & FpFlags::HARDWARE | divide, FpFlags::from_bits(errors as u8));
        if !known.excuses_errors(flags, errors) {
            report(format!("{flags:?}, not {errors:?}"));
        }
    }
    found
}

#[test]
fn values_and_errors_are_numpys() {
    let Some(backend) = crate::backend() else { return };
    // A whole step of every vector loop, and a tail if the backend takes it.
    let copies = match crate::EXTENT {
        Extent::Scalar => 1,
        Extent::Vector(bytes) => bytes.max(32) + 1,
        Extent::Wide => 64,
    };
    let mut found = Vec::new();
    for recorded in fixture::loops() {
        let portable = Subject::portable(recorded.name, recorded.signature);
        if let Some(subject) = Subject::find(backend, recorded.name, recorded.signature) {
            assert_eq!(subject.kernel.is_reorderable(), portable.kernel.is_reorderable());
            found.extend(mismatches(&subject, &recorded, copies));
        }
    }
    assert!(found.is_empty(), "{} answers differ:\n{}", found.len(), found.join("\n"));
}
