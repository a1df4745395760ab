//! Tables with missing values, in the mode that takes the format from the file. The Python tests
//! compare the other mode with NumPy.

use std::io::BufRead;

use strida_dtype::{ErrorKind, Result, Scalar};
use strida_io::{FilledTable, Split, TableFormat, TextSource, genfromtxt};
use strida_memory::Operand;

use crate::{assert_fails, assert_same, dtype};

fn read(text: impl AsRef<[u8]>, set: impl FnOnce(&mut TableFormat<'_>)) -> Result<FilledTable> {
    let mut format = TableFormat::default();
    set(&mut format);
    genfromtxt(TextSource::stream(text.as_ref()), &format)
}

fn named(format: &mut TableFormat<'_>) {
    format.header = true;
}

fn floats(format: &mut TableFormat<'_>) {
    format.dtype = Some(dtype("float64"));
}

fn records(table: &Operand) -> Vec<String> {
    (0..table.size()).map(|row| table.item(&[row]).unwrap().to_string()).collect()
}

const CLEAN: &str = "site,count,depth,dry\nNord,12,3.5,true\nSüd,7,,false\n";

#[test]
fn each_column_gets_the_narrowest_dtype() {
    let table = read(CLEAN, named).unwrap().data;
    let wanted = "[('site', '<U4'), ('count', '<i8'), ('depth', '<f8'), ('dry', '?')]";
    assert_eq!(table.dtype().to_string(), wanted);
    assert_eq!(records(&table), ["('Nord', 12, 3.5, True)", "('Süd', 7, nan, False)"]);
    assert_eq!(read("1 2\n3 4", |_| ()).unwrap().data.as_slice::<i64>().unwrap(), [1, 2, 3, 4]);
    let odd = read("j,2021_07,1+2j,1\nj,2021_08,3,true", |_| ()).unwrap().data;
    assert_eq!(odd.dtype(), &dtype("U1,U7,complex128,U4"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes);
    let texts = [
        format!("\u{feff}{CLEAN}\n\n"),
        format!("{CLEAN},,,\n,,,\n"),
        CLEAN.replace("3.5", "３．５"),
        format!("# {CLEAN}"),
        format!("# a remark\n{CLEAN}"),
        format!("sep=,\n{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16.collect()]) {
        assert_same(&read(saved, named).unwrap().data, &read(CLEAN, named).unwrap().data);
    }
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let fails = |text: &[u8], words| assert_fails(read(text, named), ErrorKind::Format, words);
    fails(b"a,b\n1,caf\xe9\n", "line 2, column 2: \"caf\u{fffd}\" is not UTF-8");
    fails(
        b"a,b\n1,2\n3\n4,5\n",
        "line 3, column 2: the row's length is 1, but that of line 1 is 2",
    );
    fails(b"a,b\n1,\"1,234\"\n", "thousands(',')");
    fails(b"Report,\n,\na,b\nx,1\n", "line 3, column 2: \"b\" is above a column of numbers");
    fails(b"a,b\ns,m\n1,2\n", "line 2, column 1: \"s\" is above a column of numbers");
    fails(b"a,b\nx,1\nTotal,1\n", "skip_footer");
    fails(b"a,b\n1,room #2\n", "comments");
    assert_fails(read("1.5,x\n", floats), ErrorKind::Format, "line 1, column 2");
    let absent = read(CLEAN, |it| it.missing.push((Some("dept".into()), "-".into())));
    assert_fails(absent, ErrorKind::Value, "no column 'dept'");
}

#[test]
fn a_missing_integer_is_never_a_silent_number() {
    let text = "1\t2\n\t4\n";
    assert_eq!(records(&read(text, |_| ()).unwrap().data), ["(1.0, 2)", "(nan, 4)"]);
    assert_fails(read(text, |it| it.dtype = Some(dtype("int32"))), ErrorKind::Value, "set a fill");
    let gap = read("1;2\n;\n3;4\n;\n", |it| it.fills.push((None, Scalar::new(0)))).unwrap();
    assert_eq!(gap.data.as_slice::<i64>().unwrap(), [1, 2, 0, 0, 3, 4]);
    assert_fails(read("9007199254740993\t2\n\t4", |_| ()), ErrorKind::Value, "set a fill");
    let filled = read(text, |it| it.fills.push((None, Scalar::new(0_u8)))).unwrap();
    assert_eq!(filled.data.as_slice::<i64>().unwrap(), [1, 2, 0, 4]);
    let masked = read(text, |it| it.mask = true).unwrap();
    assert_eq!(masked.mask.unwrap().as_bytes().unwrap(), [0, 0, 1, 0]);
}

#[test]
fn a_listed_number_is_missing_in_any_spelling_and_only_in_its_column() {
    let table = read("-999.00 -999\n1 2\n", |it| {
        floats(it);
        it.missing.push((Some(0.into()), "-999".into()));
        it.fills = vec![(Some(0.into()), Scalar::new(0.5)), (None, Scalar::new(7.0))];
    });
    assert_eq!(table.unwrap().data.as_slice::<f64>().unwrap(), [0.5, -999.0, 1.0, 2.0]);
    let near = read("9223372036854775806", |it| it.missing.push((None, i64::MAX.to_string())));
    assert_eq!(near.unwrap().data.as_slice::<i64>().unwrap(), [i64::MAX - 1]);
}

#[test]
fn a_long_table_matches_a_naive_model() {
    let value = |row: i32, column: i32| ((row + column) % 7 > 0).then_some(row * 3 + column);
    let cell = |row, column| value(row, column).map_or(String::new(), |n| n.to_string());
    let text: String =
        (0..9000).map(|row| format!("{}|{}\n", cell(row, 0), cell(row, 1))).collect();
    let table = read(text, |it| (it.dtype, it.mask) = (Some(dtype(">i4")), true)).unwrap();
    let model = (0..9000).flat_map(|row| [value(row, 0), value(row, 1)]);
    let bytes = model.clone().flat_map(|it| it.unwrap_or(-1).to_be_bytes());
    assert!(table.data.as_bytes().unwrap().iter().copied().eq(bytes));
    let mask = table.mask.unwrap();
    assert!(mask.as_bytes().unwrap().iter().copied().eq(model.map(|it| u8::from(it.is_none()))));
}

#[test]
fn names_are_unique_and_follow_their_columns() {
    let names = |table: FilledTable| {
        Vec::from_iter(table.data.dtype().fields().unwrap().iter().map(|it| it.name().to_owned()))
    };
    assert_eq!(
        names(read("a,a,,a_1,f0\n1,2,3,4,5", named).unwrap()),
        ["a", "a_2", "f1", "a_1", "f0"]
    );
    let swapped = read("a,b\n1,2\n3,4", |it| {
        (it.header, it.columns) = (true, Some(vec![1.into(), 0.into()]))
    });
    assert_eq!(records(&swapped.as_ref().unwrap().data), ["(2, 1)", "(4, 3)"]);
    assert_eq!(names(swapped.unwrap()), ["b", "a"]);
}

#[test]
fn widths_count_characters() {
    let table =
        read("# remark\né#  1\nab 22\n\n", |it| it.split = Some(Split::Widths(vec![2, 3, 2])));
    assert_eq!(records(&table.unwrap().data), ["('é#', 1, nan)", "('ab', 22, nan)"]);
    assert_fails(read("1", |it| it.split = Some(Split::Width(0))), ErrorKind::Value, "Width(0)");
}

#[test]
fn rows_that_are_left_out_are_listed() {
    let table =
        read("1 2\n3\n4 5\n6 7 8\nend", |it| (it.skip_invalid, it.skip_footer) = (true, Some(1)));
    let table = table.unwrap();
    assert_eq!(table.data.as_slice::<i64>().unwrap(), [1, 2, 4, 5]);
    assert_eq!(table.skipped_lines, [2, 4]);
}

#[test]
fn max_rows_leaves_the_rest_unread() {
    for (numpy, mark) in [(false, ""), (false, "#"), (true, "")] {
        let mut format = TableFormat::default();
        (format.numpy, format.header, format.max_rows) = (numpy, true, Some(2));
        let text = format!("{mark}a b\n1 2\n3 4\n5 6\n");
        let (mut lines, mut stream) = (text.as_bytes().lines(), text.as_bytes());
        for source in [TextSource::lines(&mut lines), TextSource::stream(&mut stream)] {
            assert_eq!(records(&genfromtxt(source, &format).unwrap().data), ["(1, 2)", "(3, 4)"]);
        }
        assert_eq!((lines.next().unwrap().unwrap().as_str(), stream), ("5 6", &b"5 6\n"[..]));
    }
}

#[cfg(feature = "regex")]
#[test]
fn matches_become_records() {
    let find = |text: &[u8], pattern, fields: &[(&str, &str)]| {
        let record = strida_dtype::DType::record(fields.iter().map(|it| (it.0, dtype(it.1))))?;
        strida_io::fromregex(TextSource::stream(text), pattern, &record).map(|it| records(&it))
    };
    let (log, fields) = (b"\xef\xbb\xbfup 1.5\r\nnoise!\r\ndown \r\n", [("n", "f4"), ("way", "U")]);
    let by_name = find(log, r"(?m)^(?<way>\w+) (?<n>.+)?$", &fields);
    assert_eq!(by_name.unwrap(), ["(1.5, 'up')", "(nan, 'down')"]);
    assert_eq!(find(b"a1b22", r"\d+", &[("n", "u1")]).unwrap(), ["(1,)", "(22,)"]);
    assert!(find(b"", r"\d+", &[("n", "u1")]).unwrap().is_empty());
    assert_fails(find(b"1\n\n300", r"\d+", &[("n", "u1")]), ErrorKind::Overflow, "line 3");
    assert_fails(find(log, r"(\w)", &fields), ErrorKind::Value, "takes 2 groups");
    assert_fails(find(log, r"(", &fields), ErrorKind::Value, "unclosed group");
    assert_fails(find(b"1\n\xe9", r"\d", &[("n", "u1")]), ErrorKind::Format, "line 2 is not UTF-8");
}
