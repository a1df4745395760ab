use strida_dtype::{DType, ErrorKind, Result};
use strida_io::{Delimiter, LoadTxtOptions as Options, read_txt};
use strida_iter::Items;

use crate::{assert_fails, dtype};

/// The shape and the elements.
pub fn read(file: impl AsRef<[u8]>, options: &Options) -> Result<String> {
    let array = read_txt(file.as_ref(), options)?;
    let items: Vec<_> = Items::new(&array).map(|item| item.to_string()).collect();
    Ok(format!("{:?} {}", array.shape(), items.join(" ")))
}

#[track_caller]
pub fn check(file: impl AsRef<[u8]>, options: Options, expected: &str) {
    let shown = file.as_ref().escape_ascii().to_string();
    assert_eq!(read(file, &options).unwrap_or_else(|error| error.to_string()), expected, "{shown}");
}

pub fn of(text: &str) -> Options {
    Options::new().dtype(dtype(text))
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    const CLEAN: &str = "[2, 2] 1.5 -2.0 3.0 4000.25";
    for file in [
        "1.5 -2\n3 4000.25",
        "\u{feff}1.5,-2\r\n3,4000.25\r\n\r\n",
        "1.5;-2\r3;4000.25\r",
        "# made today\n\n  1.5 \t -2  # first\n   \n3\t4000.25#second\n",
        "a\tb\n1.5\t-2\n3\t4000.25\n",
        "1.5,\t-2\n3,\t4000.25\n",
        "\"a\", \"b, c\"\n\"1.5\", \"-2\"\n\"3\" , \"4000.25\"\n",
        "Readings of May,\n,\nx1,x2\n1.5,-2\n,\n3,4000.25\n,\n",
        "Readings\nExported: 3 May\n1.5|-2\n3|4000.25\n",
        "depth (m)  height (m)\n1.5 -2\n3 4000.25\n",
        ",value\n1.5,-2\n3,4000.25\n",
        "a,b,\n1.5,-2,\n3,4000.25,\n",
        "sep=:\na:b\n1.5:-2\n3:4000.25\n",
        "a;b\n1,5;\u{2212}2\n3;4000,25\n",
        "1,5 -2\n3 4000,25\n",
        "\"1,500\",-2\n3,\"4000,25\"\n",
        "```csv\n1.5,-2\n3,4000.25\n```\n",
        "15E-1,-2.\n+3,4.00025e+03\n",
    ] {
        check(file, Options::new(), CLEAN);
    }
    let utf16 = "\u{feff}é\tb\r\n1.5\t-2\r\n3\t4000.25".encode_utf16();
    check(Vec::from_iter(utf16.clone().flat_map(u16::to_le_bytes)), Options::new(), CLEAN);
    check(Vec::from_iter(utf16.flat_map(u16::to_be_bytes)), Options::new(), CLEAN);
    check(b"h\xf6he;b\n1.5;-2\n3;4000.25", Options::new(), CLEAN);
}

#[test]
fn what_is_ambiguous_names_its_place_and_the_option_that_settles_it() {
    let new = Options::new;
    for (file, place, option, settled, expected) in [
        ("1,5\n2,25", "line 1, column 1", "decimal(',')", new().decimal(','), "[2] 1.5 2.25"),
        (
            "1,5\n2,25",
            "line 1, column 1",
            "delimiter(',')",
            new().delimiter(','),
            "[2, 2] 1.0 5.0 2.0 25.0",
        ),
        (
            "x\n1,500.5\n2,000",
            "line 2, column 1",
            "thousands(',')",
            new().thousands(','),
            "[2] 1500.5 2000.0",
        ),
        (
            "1;1,234",
            "line 1, column 2",
            "decimal(',') or thousands(',')",
            new().thousands(','),
            "[2] 1.0 1234.0",
        ),
        (
            "1,5;1.234,5",
            "line 1, column 2",
            "thousands('.')",
            new().thousands('.'),
            "[2] 1.5 1234.5",
        ),
        (
            "7;1.234",
            "line 1, column 2",
            "decimal('.') or thousands('.')",
            new().decimal('.'),
            "[2] 7.0 1.234",
        ),
        ("a;b\n-;-\n1;2", "line 2, column 1", "skip_rows(2)", new().skip_rows(2), "[2] 1.0 2.0"),
        (
            "1;1\u{a0}234",
            "line 1, column 2",
            "thousands(' ')",
            new().thousands(' '),
            "[2] 1.0 1234.0",
        ),
        (
            "1,\"2,000\"",
            "line 1, column 2",
            "thousands(',')",
            new().thousands(','),
            "[2] 1.0 2000.0",
        ),
        (
            "1,,3\n,,\n",
            "line 1, column 2",
            "fill",
            new().fill("0"),
            "[2, 3] 1.0 0.0 3.0 0.0 0.0 0.0",
        ),
        (
            "n/a\n2",
            "line 1, column 1",
            "missing",
            new().missing(["n/a"]).fill("nan"),
            "[2] nan 2.0",
        ),
        (
            "#N/A;1\n2;3",
            "line 1, column 1",
            "missing",
            new().missing(["#N/A"]).fill("nan"),
            "[2, 2] nan 1.0 2.0 3.0",
        ),
        ("id;2020\n1;2", "line 1, column 1", "header(true)", new().header(true), "[2] 1.0 2.0"),
        ("a;b\nm;kg\n1;2", "line 2, column 1", "skip_rows(2)", new().skip_rows(2), "[2] 1.0 2.0"),
        ("1;2\nTotal;2", "line 2, column 1", "skip_footer(1)", new().skip_footer(1), "[2] 1.0 2.0"),
        (
            "1 2\n\n3 4 5",
            "line 3, column 3",
            "ragged",
            new().columns([0, -1]).ragged(true),
            "[2, 2] 1.0 2.0 3.0 5.0",
        ),
        (
            "1 2 3\n4 5",
            "line 2, column 3",
            "ragged",
            new().columns([1]).ragged(true),
            "[2] 2.0 5.0",
        ),
        (
            "1 \"a\n2 b",
            "line 1, column 2",
            "quote(None)",
            new().quote(None).columns([0]),
            "[2] 1.0 2.0",
        ),
    ] {
        let error = read(file, &new()).unwrap_err().to_string();
        assert!(error.starts_with(place) && error.contains(option), "{file:?}: {error}");
        check(file, settled, expected);
    }
}

#[test]
fn no_value_is_changed_or_dropped_in_silence() {
    use ErrorKind::{Format, Overflow, Value};
    for (file, options, kind, words) in [
        ("about 12\n13", of("f8").delimiter(';'), Format, "about 12"),
        ("Run 12\n1 2 3", of("f8"), Format, "skip_rows(1)"),
        ("$1;$2\n3;4", of("f8"), Format, "$1"),
        ("1.#INF 2", of("f8"), Format, "1.#INF"),
        ("1;2\n#DIV/0!;3\n", of("f8"), Format, "#DIV/0!"),
        ("1;2\n####;3\n", of("f8"), Format, "####"),
        ("a,b\n1,1,234.5\n2,2,500.5", of("f8"), Format, "length is 3"),
        ("a;b\n1;2\nTotal;2", of("f8").columns([1]), Format, "skip_footer"),
        ("ann;\nbob;2", of("f8").columns([1]), Format, "empty"),
        ("1;2.5", of("f8").decimal(','), Format, "thousands('.')"),
        ("1;12,34", of("f8").thousands(','), Format, "groups of three"),
        ("1.5", of("i4"), Format, "float dtype"),
        ("256", of("u1"), Overflow, "wider"),
        ("70000", of("f2"), Overflow, "wider"),
        ("1\nno", of("?"), Format, "\"no\""),
        ("20200101", of("M8[D]"), Format, "year"),
        ("abcd", of("U3"), Value, "longer"),
        ("1,Flat #4", of("u1,U9"), Format, "comments"),
        ("PK\x03\x04\0\0", of("f8"), Format, "not text"),
    ] {
        assert_fails(read(file, &options), kind, words);
    }
    assert_fails(read(b"caf\xe9", &of("U")), Format, "latin1");
    check(b"caf\xe9 C#", of("U").latin1(true), "[2] café C#");
}

#[test]
fn records_take_a_row_and_match_the_header_by_name() {
    let fields = [("name", "U5"), ("day", "M8[D]"), ("ok", "?")];
    let row = Options::new().dtype(DType::record(fields.map(|(n, t)| (n, dtype(t)))).unwrap());
    let expected = "[2] ('a, b', '2020-01-02', True) ('', '1999-12-31', False)";
    check("\"a, b\",2020-01-02,TRUE\n,1999-12-31,0", row.clone(), expected);
    check("OK;x;Day;Name\n1;;2020-01-02;a, b\nfalse;;1999-12-31;", row.clone(), expected);
    assert_fails(read("a,2020-01-02", &row), ErrorKind::Shape, "takes 3 columns");
    assert_fails(
        read("day,who,ok\n2020,2021,1", &row.header(true)),
        ErrorKind::Format,
        "'day' is not",
    );
    check("1,\n2,", of("u1,U2"), "[2] (1, '') (2, '')");
    check("1 2 3 (1+2j)", of("u1,(2,)>i2,c8"), "[] (1, [2, 3], (1+2j))");
}

#[test]
fn rows_columns_and_axes_can_be_chosen() {
    let (file, ints) = ("a b c\n1 2 3\n4 5 6\n7 8 9\n", || of("i2"));
    check(file, ints().columns_named(["C", "a"]).max_rows(2), "[2, 2] 3 1 6 4");
    check(file, ints().columns([-2]).ndmin(2), "[3, 1] 2 5 8");
    check(file, ints().skip_rows(3).ndmin(2), "[1, 3] 7 8 9");
    check(file, ints().skip_rows(usize::MAX), "[0] ");
    check("7", ints().ndmin(1), "[1] 7");
    check("1\t\t2 // x", ints().delimiter(Delimiter::Whitespace).comments(["//"]), "[2] 1 2");
    assert_fails(read(file, &ints().columns([3])), ErrorKind::Format, "position 3");
    assert_fails(read(file, &ints().columns_named(["d"])), ErrorKind::Key, "no column 'd'");
    let lengths = ints().converter(|column, cell, mut out| {
        Ok(column == 0 && out.set_number(cell.len().into()).map(|()| true)?)
    });
    check("abc 5\nx 6", lengths, "[2, 2] 3 5 1 6");
}

#[test]
fn quoting_agrees_with_the_csv_crate() {
    let pieces = ["a", ",", "\"", "\n", "\r\n", "é", "b c"];
    let cells: Vec<_> = pieces.iter().flat_map(|a| pieces.map(|b| format!("{a}{b}"))).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    cells.chunks(7).try_for_each(|row| writer.write_record(row)).unwrap();
    let file = writer.into_inner().unwrap();
    check(&file, of("U"), &format!("[7, 7] {}", cells.join(" ")));

    let (array, mut ours) = (read_txt(&file[..], &of("U")).unwrap(), Vec::new());
    strida_io::write_txt(&mut ours, &array, &strida_io::SaveTxtOptions::new().delimiter(","))
        .unwrap();
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(&ours[..]).into_records();
    assert_eq!(
        rows.flat_map(|row| Vec::from_iter(row.unwrap().iter().map(String::from)))
            .collect::<Vec<_>>(),
        cells
    );
}

#[test]
fn any_short_text_gives_an_array_or_an_error_that_can_be_printed() {
    let pieces = ["1", ",", ";", "\"", "\n", " ", "#", "é", "."];
    let options = [of("f4"), of("U").fill("0"), of("u1,U2").delimiter('é'), of("i2").columns([-1])];
    for code in 0..pieces.len().pow(4) {
        let file: String =
            (0..4).map(|n| pieces[code / pieces.len().pow(n) % pieces.len()]).collect();
        let outcome = read_txt(file.as_bytes(), &options[code % 4]);
        assert!(
            outcome.map_or_else(|error| !error.to_string().is_empty(), |array| array.size() <= 5)
        );
    }
}

#[test]
fn no_row_of_data_is_taken_for_a_comment_or_a_blank_line() {
    let filled = || Options::new().missing(["#N/A", "#n/v", "#Н/Д"]).fill("-1");
    for file in ["1,2\n#N/A,3", "1,2\n#N/A ,3", "1;2\n#n/v;3", "1 2\n#Н/Д 3", "a\tb\n1\t2\n#N/A\t3"]
    {
        check(file, filled(), "[2, 2] 1.0 2.0 -1.0 3.0");
        check(file, filled().comments(["#"]), "[2, 2] 1.0 2.0 -1.0 3.0");
    }
    for code in ["#N/A", "#N/B", "#NAME?", "#REF!"] {
        let file = format!("{code},3\n1,2");
        assert_fails(read(file, &Options::new().comments(["#"])), ErrorKind::Format, code);
    }
    for (file, options) in [
        ("1,2\n#GETTING_DATA,3", Options::new()),
        ("tint,count\n#00ff00,3", of("U7,u1")),
        ("red,1\n#ff0000,3", Options::new().columns([1])),
    ] {
        assert_fails(read(file, &options), ErrorKind::Format, "line 2, column 1: '#' could");
    }
    check("#x,y\n1,2\n#3,4\n# five,6\n#x,y\n7.5,8", Options::new(), "[2, 2] 1.0 2.0 7.5 8.0");

    check("a,b\n,\nc,d", of("U"), "[3, 2] a b   c d");
    check(",\nx,y\n,\nc,d", of("U").header(true), "[2, 2]   c d");
    let lengths = of("u1").converter(|_, cell, mut out| out.set(cell.len() as u8).map(|()| true));
    check("ab,c\n,\nd,e", lengths, "[3, 2] 2 1 0 0 1 1");
    check("a\n```b c\n", of("U").delimiter(','), "[2] a ```b c");
}

#[test]
fn an_underscore_makes_a_name_of_a_number() {
    for options in [of("f8"), of("int64"), of("c8"), Options::numpy()] {
        assert_fails(read("1\n2021_07", &options), ErrorKind::Format, "line 2, column 1");
    }
}

#[test]
fn numpys_grammar_takes_nothing_from_the_file() {
    let numpy = |text| Options::numpy().dtype(dtype(text));
    check("1\u{a0}2e999\n#N/A 3\nnan\x0c-4", numpy("<f4"), "[2, 2] 1.0 inf nan -4.0");
    check("September,\n,\nTotal, x ", numpy("U3").delimiter(','), "[3, 2] Sep    Tot  x ");
    check("\"a\r\n\"b, \"c\",\"d", numpy("U").delimiter(',').quote('"'), "[3] a\nb  \"c\" d");
    for file in ["x y\n1 2", "1,5", "1;2", "sep=;\n1", "\"1\"", "1 2\n3"] {
        assert_fails(read(file, &Options::numpy()), ErrorKind::Format, "line");
    }
}

#[test]
fn a_column_can_have_a_converter_of_its_own() {
    let with = |options: Options, at| {
        options.column_converter(at, |_, _, mut out| out.set(9.0).map(|()| true))
    };
    check("1 2 x", with(Options::new(), -1), "[3] 1.0 2.0 9.0");
    check("1 2 x", with(Options::new().columns([2, 0]), 2), "[2] 9.0 1.0");
    assert_fails(read("1 2", &with(Options::new(), 2)), ErrorKind::Value, "column 2");
}
