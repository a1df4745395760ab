//! Printing, against NumPy's recorded output.

use std::fmt;

use strida::dtype::{Kind, StorageOf};
use strida::prelude::*;
use strida::{Element, Error, ErrorKind, FloatMode, PrintOptions, Sign};

pub fn recorded_array(header: &str, hex: &str) -> Array {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    let data: Vec<_> = (0..hex.len()).step_by(2).map(byte).collect();
    let len = (header.len() as u16).to_le_bytes();
    let file = [b"\x93NUMPY\x01\x00", &len[..], header.as_bytes(), &data].concat();
    strida::io::read_npy(&file[..]).unwrap()
}

fn with_option(options: PrintOptions, setting: &str) -> PrintOptions {
    match setting.split_once('=').unwrap() {
        ("precision", n) => options.precision(n.parse().unwrap()),
        ("threshold", n) => options.threshold(n.parse().unwrap()),
        ("edgeitems", n) => options.edgeitems(n.parse().unwrap()),
        ("linewidth", n) => options.linewidth(n.parse().unwrap()),
        ("suppress", "True") => options.suppress(true),
        ("sign", "+") => options.sign(Sign::Plus),
        ("sign", " ") => options.sign(Sign::Space),
        ("floatmode", "fixed") => options.floatmode(FloatMode::Fixed),
        ("floatmode", "unique") => options.floatmode(FloatMode::Unique),
        ("floatmode", "maxprec_equal") => options.floatmode(FloatMode::MaxPrecEqual),
        ("nanstr", text) => options.nanstr(text),
        ("infstr", text) => options.infstr(text),
        other => panic!("{other:?}"),
    }
}

#[test]
fn prints_what_numpy_prints() {
    let mut wrong = Vec::new();
    for line in include_str!("../generated/printing.tsv").lines().skip(1) {
        let columns: Vec<_> = line.split('\t').collect();
        let array = recorded_array(columns[0], columns[1]);
        let options = columns[2].split_terminator(',').fold(PrintOptions::new(), with_option);
        let framed = options.clone().separator(" ; ").prefix("x = ").suffix(" end");
        let framed = framed.array2string(&array).unwrap();
        let ours = options.scope(|| [array.to_string(), format!("{array:?}"), framed]);
        let pairs = ours.iter().map(|text| text.replace('\n', "¶")).zip(&columns[3..6]);
        let differing = pairs.filter(|(ours, numpy)| ours != *numpy);
        wrong.extend(differing.map(|(ours, numpy)| format!("{}\n{ours}\n{numpy}", columns[2])));
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn format_strings_set_decimals_and_sign() {
    assert_eq!(format!("{:.3}", array![1.23456, 20.0]), "[ 1.235 20.000]");
    assert_eq!(format!("{:+.1?}", array![0.25_f32]), "array([+0.2], dtype=float32)");
    assert_eq!(format!("{:.2}", strida::full((), 2.0 / 3.0).unwrap()), "0.67");
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_huge_array_is_summarised_or_refused() {
    let one = array![7_i64];
    let long = one.broadcast_to([1_usize << 40]).unwrap();
    assert_eq!(format!("{long:?}"), "array([7, 7, 7, ..., 7, 7, 7], shape=(1099511627776,))");
    let deep = one.broadcast_to(&[2; 40][..]).unwrap();
    assert_eq!(PrintOptions::new().array_str(&deep).unwrap_err().kind(), ErrorKind::TooLarge);
    assert!(deep.to_string().starts_with("<cannot print"));
}

#[test]
fn options_belong_to_a_thread_and_a_scope() {
    let a = array![1.0 / 3.0];
    let outcome = std::panic::catch_unwind(|| PrintOptions::new().precision(1).scope(|| panic!()));
    assert!(outcome.is_err());
    assert_eq!(a.to_string(), "[0.33333333]");
    PrintOptions::new().precision(2).scope(|| {
        assert_eq!(a.to_string(), "[0.33]");
        let elsewhere = std::thread::scope(|threads| threads.spawn(|| a.to_string()).join());
        assert_eq!(elsewhere.unwrap(), "[0.33333333]");
    });
}

#[test]
fn a_formatter_sees_fields_and_may_decline_or_fail() {
    let rows = strida::zeros(2, "u1,f4").unwrap();
    let hex = PrintOptions::new().formatter(|item| {
        let is_integer = item.dtype().kind() == Kind::UInt;
        is_integer.then(|| Ok(format!("{:#04x}", item.get::<u8>()?))).transpose()
    });
    assert_eq!(hex.array_str(&rows).unwrap(), "[(0x00, 0.) (0x00, 0.)]");
    let failing = PrintOptions::new().formatter(|_| Err(Error::other("no")));
    assert_eq!(failing.array_str(&rows).unwrap_err().to_string(), "no");
}

#[test]
fn a_users_elements_keep_their_own_text_and_lines() {
    #[derive(Clone, Default)]
    struct Note(&'static str);

    impl Element for Note {
        const NAME: &'static str = "note";
        const STORAGE: StorageOf<Self> = StorageOf::owning();

        fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
            out.write_str(self.0)
        }
    }

    let notes = array![Note("a"), Note("long\nb"), Note("c")];
    assert_eq!(format!("{notes:?}"), "array([a, long\n          b   , c], dtype=note)");
}

#[test]
fn a_huge_sub_array_of_nothing_prints_briefly() -> strida::Result<()> {
    let nothing = DType::record::<&str>([])?;
    let nested = DType::record([("a", nothing.with_shape(&[1 << 30])?)])?;
    for block in [nothing.with_shape(&[2; 30])?, nested.with_shape(&[1 << 30])?] {
        let records = strida::zeros(2, DType::record([("n", DType::of::<u8>()), ("a", block)])?)?;
        assert_eq!(records.to_string(), "[(0, [...]) (0, [...])]");
        assert_eq!(records.operand().item(&[0])?.to_string(), "(0, [...])");
    }
    Ok(())
}
