use strida_dtype::ErrorKind;
use strida_io::{LoadTxtOptions, SaveTxtOptions as Options, read_npy, read_txt, write_txt};
use strida_layout::Order;
use strida_memory::Operand;

use crate::{assert_fails, assert_same, dtype, patterned, unhex};

fn written(array: &Operand, options: &Options) -> strida_dtype::Result<String> {
    let mut text = Vec::new();
    write_txt(&mut text, array, options).map(|()| String::from_utf8(text).unwrap())
}

#[test]
fn writes_what_numpy_writes() {
    let mut array = None;
    for line in include_str!("../generated/savetxt.tsv").lines().skip(1) {
        let Some((format, expected)) = line.split_once('\t') else {
            array = Some(read_npy(&unhex(line)[..]).unwrap());
            continue;
        };
        let options =
            Options::new().formats(format.split('|')).delimiter(";").header("a\nb").footer("z");
        let text = written(array.as_ref().unwrap(), &options).unwrap();
        assert_eq!(text.replace('\n', "¶"), expected, "{format}");
    }
}

#[test]
fn the_default_format_reads_back_exactly() {
    for text in ["f2", "f4", "f8", "c16", "int64", "uint64", "bfloat16", "M8[ns]", "u1,(2,)f4"] {
        let shape = if text.contains(',') { &[3][..] } else { &[2, 3] };
        let array = patterned(shape, dtype(text), Order::C);
        let file = written(&array, &Options::new()).unwrap();
        assert_same(
            &read_txt(file.as_bytes(), &LoadTxtOptions::new().dtype(dtype(text))).unwrap(),
            &array,
        );
    }
    for text in ["U5", "S5"] {
        let (file, options) =
            ("\"\" \"a b\"\n\"#\"\"\" c\n", LoadTxtOptions::new().dtype(dtype(text)));
        assert_eq!(
            written(&read_txt(file.as_bytes(), &options).unwrap(), &Options::new()).unwrap(),
            file
        );
    }
}

#[test]
fn formats_that_do_not_fit_are_refused() {
    let (table, with) = (patterned(&[2, 3], dtype("f4"), Order::C), |f| Options::new().format(f));
    assert_fails(written(&table, &with("%d %d")), ErrorKind::Value, "takes 3");
    assert_fails(written(&table, &with("%q")), ErrorKind::Value, "%q");
    assert_fails(written(&table, &with("%.99999999999f")), ErrorKind::Value, "up to");
    assert_fails(
        written(&table, &Options::new().formats(["%d", "%d"])),
        ErrorKind::Value,
        "2 formats",
    );
    assert_fails(
        written(&patterned(&[1], dtype("S1"), Order::C), &with("%f")),
        ErrorKind::DType,
        "%s",
    );
    assert_fails(
        written(&patterned(&[], dtype("f4"), Order::C), &with("%f")),
        ErrorKind::Shape,
        "()",
    );
}
