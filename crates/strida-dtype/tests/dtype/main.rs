//! Dtypes against NumPy's recorded answers.

mod number_text;
mod records;
mod rules;
mod times;

use std::fmt::Display;

use strida_dtype::{DType, ErrorKind, Result};

/// Keeps `text` for good, where the leak checker can see that it is kept.
fn kept(text: String) -> &'static str {
    static TEXTS: std::sync::Mutex<Vec<&str>> = std::sync::Mutex::new(Vec::new());
    let text = &*text.leak();
    TEXTS.lock().unwrap().push(text);
    text
}

/// The rows of a fixture, split into columns.
fn fixture(name: &str) -> Vec<Vec<&'static str>> {
    let path = format!("{}/tests/generated/{name}.tsv", env!("CARGO_MANIFEST_DIR"));
    let text = kept(std::fs::read_to_string(path).unwrap());
    let rows: Vec<_> = text.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    rows
}

fn dtype(text: &str) -> DType {
    DType::parse_numpy(text).unwrap()
}

/// A result as fixtures spell it.
fn outcome(result: Result<impl Display>) -> String {
    match result.map_err(|error| error.kind()) {
        Ok(value) => value.to_string(),
        Err(ErrorKind::DType | ErrorKind::Cast) => "!TypeError".into(),
        Err(kind) => format!("!{kind:?}Error"),
    }
}

/// Fails with every case whose answer is not NumPy's.
fn assert_all<'a>(cases: impl IntoIterator<Item = (String, String, &'a str)>) {
    let wrong = cases.into_iter().filter(|(_, ours, numpy)| ours != numpy);
    let report: Vec<_> =
        wrong.map(|(case, ours, numpy)| format!("{case}: {ours:?}, not {numpy:?}")).collect();
    assert!(report.is_empty(), "{} differ:\n{}", report.len(), report.join("\n"));
}
