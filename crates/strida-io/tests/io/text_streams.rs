//! Text is read in one pass, so what only a late row tells must reach the rows before it.

use std::io::{self, BufRead, Read};

use strida_dtype::ErrorKind;
use strida_io::{LoadTxtOptions as Options, read_lines, read_separated, read_txt};

use crate::text_in::{check, of, read};
use crate::{assert_fails, dtype};

/// More rows than are read ahead, and then `last`.
fn after_many(row: &str, last: &str) -> String {
    format!("{row}\n").repeat(500) + last
}

#[track_caller]
fn check_ends(file: String, options: Options, start: &str, end: &str) {
    let table = read(file, &options).unwrap();
    assert!(table.starts_with(start) && table.ends_with(end), "{table}");
}

#[test]
fn a_late_number_settles_the_decimal_mark() {
    let new = Options::new;
    check_ends(after_many("1;1,250", "2;0,5"), new(), "[501, 2] 1.0 1.25 ", "2.0 0.5");
    check_ends(after_many("1;1.250", "2;0.5"), new(), "[501, 2] 1.0 1.25 ", "2.0 0.5");
    for (row, last) in
        [("1;1,250", "2;0.5"), ("1;1.250", "2;0,5"), ("1;1,5", "2;0.5"), ("1;1,250", "")]
    {
        assert_fails(read(after_many(row, last), &new()), ErrorKind::Format, "line 1, column 2");
    }
    check_ends(after_many("1,5", "1.5,2"), new(), "[501, 2] 1.0 5.0 ", "1.5 2.0");
}

#[test]
fn a_late_row_can_fill_the_last_column() {
    let (file, filled) = (after_many("1,2,,", "3,4,5,"), || Options::new().fill("0"));
    check_ends(file.clone(), filled(), "[501, 3] 1.0 2.0 0.0 1.0 ", "0.0 3.0 4.0 5.0");
    check_ends(file.clone(), of("U"), "[501, 3] 1 2  1 ", "2  3 4 5");
    assert_fails(
        read(&file, &Options::new()),
        ErrorKind::Format,
        "line 1, column 3: the cell is empty",
    );
    assert_fails(read(&file, &filled().columns([-1])), ErrorKind::Format, "which is the last");
    check("1,2,\n3,4,5", filled().columns([-1]), "[2] 0.0 5.0");
}

#[test]
fn strings_grow_and_dates_get_finer() {
    let words: Vec<_> = (1..40).chain(1..3).map(|len| "é".repeat(len)).collect();
    let table = read_txt(words.join("\n").as_bytes(), &of("U")).unwrap();
    assert_eq!(table.dtype(), &dtype("U39"));
    check(words.join("\n"), of("U"), &format!("[41] {}", words.join(" ")));
    let times = "[3] NaT 2021-03-01T00:00 2021-03-04T05:06";
    check("NaT\n2021-03\n2021-03-04T05:06", of("M8").delimiter(','), times);
}

#[test]
fn max_rows_leaves_the_rest_of_a_stream() {
    for (read, rest, options) in [
        ("1\n", "2\n3\n", Options::numpy().max_rows(1)),
        ("1\n", "2\n3\n", Options::new().max_rows(1)),
        ("", "1\n", Options::new().max_rows(0)),
        (
            "x\n\n1,\"a\nb\"\r\n# note\n2,c\r\n",
            "3,d",
            of("U").delimiter(',').skip_rows(1).max_rows(2),
        ),
        ("# log\nTides\nlow;high\n\n1,5;2\n", "3;4\n", Options::new().max_rows(1)),
    ] {
        let whole = format!("{read}{rest}");
        let mut stream = whole.as_bytes();
        let table = read_txt(&mut stream, &options).unwrap();
        assert_eq!(stream, rest.as_bytes(), "{whole:?}");

        let mut lines = whole.split_inclusive('\n');
        let same = read_lines(lines.by_ref().map(Ok::<_, io::Error>), &options).unwrap();
        assert_eq!(String::from_iter(lines), rest);
        crate::assert_same(&table, &same);
    }
}

/// Gives one byte at a time, is interrupted before each, and fails at the end if `fails`.
struct Halting<'a> {
    bytes: &'a [u8],
    interrupts: bool,
    fails: bool,
}

impl Read for Halting<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.interrupts = !self.interrupts;
        match self.bytes {
            _ if self.interrupts => Err(io::ErrorKind::Interrupted.into()),
            [] if self.fails => Err(io::Error::other("the line is down")),
            _ => self.bytes.read(&mut room[..1]),
        }
    }
}

#[test]
fn a_stream_may_halt_anywhere_but_its_failure_is_no_end() {
    let text = "\u{feff}é;b\r\n1;2\r3;4\r\n";
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &utf16] {
        let halting = |fails| Halting { bytes, interrupts: false, fails };
        let table = read_txt(halting(false), &Options::new()).unwrap();
        assert_eq!(table.as_slice::<f64>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
        assert_fails(read_txt(halting(true), &Options::new()), ErrorKind::Io, "down");
    }
    check(b"\x80\xb5", of("U").latin1(true), "[] €µ");
}

#[test]
fn separated_values_stop_at_their_count() {
    let halting = Halting { bytes: b"1e-3 ,-2\n, 30 4", interrupts: false, fails: false };
    let mut stream = io::BufReader::new(halting);
    let values = read_separated(&mut stream, &dtype("f4"), ",", 3).unwrap();
    assert_eq!(values.as_slice::<f32>().unwrap(), [1e-3, -2.0, 30.0]);
    assert_eq!(stream.fill_buf().unwrap(), b"4");
    for (text, words) in [("1,,2", "value 2"), ("1 2", "should follow"), ("300", "\"300\"")] {
        let values = read_separated(text.as_bytes(), &dtype("i1"), ",", None);
        assert_fails(values, ErrorKind::Format, words);
    }
}

#[test]
fn reading_ahead_judges_the_delimiter_on_more_rows() {
    let (text, one_row) = ("1,5\n2\n30\n", || Options::new().max_rows(1));
    assert_fails(read(text, &one_row()), ErrorKind::Format, "several cells or one number");
    check(text, one_row().read_ahead(true), "[] 1.5");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    assert_eq!(strida_io::loadtxt(&file, &one_row()).unwrap().as_slice::<f64>().unwrap(), [1.5]);
    check("Title\n4,1,2", one_row().columns([1]), "[] 1.0");
}
