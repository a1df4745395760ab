//! NumPy's recorded answers, which also list every loop that there is.

use std::sync::LazyLock;

use super::elements::parse;

const TEXT: &str = include_str!("../../generated/loops.tsv");

/// One loop's answers, for every combination of edge values with the last input changing fastest.
pub struct Recorded {
    pub name: &'static str,
    pub signature: &'static str,
    /// A hexadecimal digit of errors for each combination, or `!` where NumPy raises.
    pub errors: &'static str,
    /// The text of each output's results.
    pub results: Vec<&'static str>,
}

fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    TEXT.lines().skip(1).map(|line| line.split('\t').collect())
}

pub fn loops() -> impl Iterator<Item = Recorded> {
    rows().filter(|row| row[0] != "values").map(|row| Recorded {
        name: row[0],
        signature: row[1],
        errors: row[2],
        results: row[3..].to_vec(),
    })
}

/// The edge values of a dtype, for loops with that many inputs.
pub fn edges(letter: char, inputs: usize) -> Vec<Vec<u8>> {
    static VALUES: LazyLock<Vec<Vec<&str>>> =
        LazyLock::new(|| rows().take_while(|row| row[0] == "values").collect());
    let key = letter.to_string().repeat(inputs);
    let row = VALUES.iter().find(|row| row[1] == key).unwrap();
    row[2].split(' ').map(|text| parse(letter, text)).collect()
}
