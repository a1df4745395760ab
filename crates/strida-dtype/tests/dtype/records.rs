use strida_dtype::{DType, ErrorKind, RecordBuilder, Scalar, bf16, record};

use crate::dtype;

#[test]
fn layouts_are_spelled_as_in_numpy() {
    let padded = DType::parse_aligned("u1,<i4").unwrap();
    assert_eq!(padded.repr(), "dtype([('f0', 'u1'), ('f1', '<i4')], align=True)");
    assert_eq!(
        padded.to_string(),
        "{'names': ['f0', 'f1'], 'formats': ['u1', '<i4'], 'offsets': [0, 4], 'itemsize': 8, 'aligned': True}"
    );
    let nested = DType::record([
        ("a", padded.with_shape(&[2]).unwrap()),
        ("b'", dtype("2<i2").with_shape(&[3]).unwrap()),
    ]);
    assert_eq!(
        nested.unwrap().descr().unwrap(),
        r#"[('a', [('f0', '|u1'), ('', '|V3'), ('f1', '<i4')], (2,)), ("b'", ('<i2', (2,)), (3,))]"#
    );
    let picked = dtype("u1,<i4,<i2").select_fields(["f2", "f0"]).unwrap();
    assert_eq!(
        picked.to_string(),
        "{'names': ['f2', 'f0'], 'formats': ['<i2', 'u1'], 'offsets': [5, 0], 'itemsize': 7}"
    );
    assert_eq!(picked.descr().unwrap_err().kind(), ErrorKind::Value);
}

#[test]
fn bad_layouts_are_errors() {
    let one = || RecordBuilder::new().field("a", dtype("i4"));
    let bad = [
        one().field("a", dtype("i1")),
        one().itemsize(3),
        one().aligned(true).itemsize(6),
        one().aligned(true).field_at("b", dtype("i4"), 5),
        one().field_at("b", dtype("i4"), usize::MAX).field("c", dtype("int64")),
    ];
    assert!(bad.into_iter().all(|record| record.build().is_err()));
    for text in
        [",i4", "i4,,i4", "2<3i4", "(2,i4", "99999999999i4", "U999999999", "S99999999999999999999"]
    {
        assert!(text.parse::<DType>().is_err(), "{text}");
    }
    assert!((0..40).try_fold(dtype("i1"), |inner, _| DType::record([("x", inner)])).is_err());
    assert_eq!(dtype("i4,").field("zz").unwrap_err().kind(), ErrorKind::Key);
}

#[test]
fn records_print_and_sort_by_their_fields() {
    let row = |text| Scalar::parse(text, dtype(">f4,S2,>U2,m8[s],(2,1)i2")).unwrap();
    assert_eq!(row("12").to_string(), "(12.0, b'12', '12', 12, [[12], [12]])");
    assert!(row("9").as_item().compare(row("12").as_item()).unwrap().is_lt());
    assert!(row("+9").as_item().compare(row("9").as_item()).unwrap().is_lt());
}

#[test]
fn strings_keep_lone_surrogates_and_inner_zeros() {
    for spelling in ["<U5", ">U5"] {
        let codes = [0xd800, 0, 0x27, 0x100];
        let mut scalar = Scalar::zeroed(dtype(spelling)).unwrap();
        scalar.as_item_mut().set_code_points(codes).unwrap();
        assert!(scalar.as_item().code_points().unwrap().eq(codes));
        let mut text = String::new();
        strida_dtype::text::write_literal(scalar.as_item(), &mut text).unwrap();
        assert_eq!(text, r#""\ud800\x00'Ā""#);
    }
    assert_eq!(Scalar::parse("é", dtype("S2")).unwrap_err().kind(), ErrorKind::Value);
}

#[test]
fn bfloat16_rounds_once() {
    let rounded =
        |x: f64| Scalar::from_number(x, dtype("bfloat16")).unwrap().item::<bf16>().unwrap();
    let cases =
        [(257.0, 256.0), (257.000_000_001, 258.0), (258.999_999_999, 258.0), (1e39, f64::INFINITY)];
    for (x, nearest) in cases {
        assert_eq!((rounded(x).to_f64(), rounded(-x).to_f64()), (nearest, -nearest));
    }
    assert_eq!(Scalar::new(rounded(0.1)).to_string(), "0.1");
}

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Reading {
    kind: u16,
    padding: [u8; 2],
    grid: [[f32; 2]; 1],
}
record!(Reading { kind, grid });

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
struct Packed {
    tag: [u8; 3],
    inner: Reading,
}
record!(Packed { tag: "S3", inner });

#[test]
fn structs_map_to_the_records_that_files_have() {
    let from_file = RecordBuilder::new().field("kind", dtype("u2")).field("grid", dtype("(1,2)f4"));
    let from_file = from_file.aligned(true).build().unwrap();
    assert_eq!(DType::of::<Reading>(), from_file);
    assert!(from_file.holds::<Reading>());

    let inner = Reading { kind: 7, padding: [0; 2], grid: [[0.5, 1.0]] };
    let packed = Scalar::new(Packed { tag: *b"ab\0", inner });
    assert_eq!(packed.to_string(), "(b'ab', (7, [[0.5, 1.0]]))");
    assert_eq!(packed.as_item().part(1).unwrap().get::<Reading>().unwrap(), inner);
    assert!(Scalar::with_dtype(inner, DType::of::<Reading>().swapped()).is_err());
}
