use std::io::Read;

use strida_dtype::{DType, ErrorKind};
use strida_io::{NpyHeader, read_npy};
use strida_layout::{Order, Slice};
use strida_memory::{OwnedOperand, Transform};

use crate::{assert_fails, assert_same, dtype, patterned, to_npy, unhex, with_header};

fn read(descr: &str, shape: &str) -> strida_dtype::Result<OwnedOperand> {
    let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
    read_npy(&with_header(&text, &[0; 64])[..])
}

#[test]
fn reads_numpys_files_and_writes_the_same_bytes() {
    for line in include_str!("../generated/npy.tsv").lines().skip(1) {
        let [spelling, shape, order, hex] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let file = unhex(hex);
        let array = read_npy(&file[..]).unwrap();
        assert_eq!(array.dtype().to_string(), spelling);
        assert_eq!(format!("{:?}", array.shape()), shape);
        let order = if order == "F" { Order::F } else { Order::C };
        let made = patterned(array.shape(), array.dtype().clone(), order);
        assert_eq!(array.as_bytes().unwrap(), made.as_bytes().unwrap());
        assert!(array.flags().f_contiguous() || order == Order::C);
        assert_eq!(to_npy(&made).escape_ascii().to_string(), file.escape_ascii().to_string());
    }
}

#[test]
fn a_long_header_takes_version_two() {
    let wide = DType::record((0..4000).map(|n| (format!("field{n}"), dtype("u1")))).unwrap();
    let array = patterned(&[1], wide, Order::C);
    let file = to_npy(&array);
    assert_eq!((file[6], (file.len() - 4000) % 64), (2, 0));
    assert_same(&read_npy(&file[..]).unwrap(), &array);
}

#[test]
fn headers_are_read_as_other_writers_spell_them() {
    for text in [
        "{'shape':(2L,3L),'fortran_order':False,'descr':'<i2'}",
        "{ \"descr\" : \"<i2\",\n\t\"fortran_order\" : false, \"shape\" : [2, 3] }\r\n",
        " {u'descr': u'<i2', u'fortran_order': 0, u'shape': (2, 3, ), } # made by hand\n\0\0",
        "{'descr': ('<i2', (3,)), 'fortran_order': False, 'shape': (2,)}",
    ] {
        let expected = patterned(&[2, 3], dtype("<i2"), Order::C);
        let file = with_header(text, expected.as_bytes().unwrap());
        assert_same(&read_npy(&file[..]).unwrap(), &expected);
    }
    let titled = read("[(('Height', 'h'), '<f4', 2)]", "()").unwrap();
    assert_eq!(titled.dtype().to_string(), "[(('Height', 'h'), '<f4', (2,))]");
}

#[test]
fn every_cut_and_every_damaged_header_byte_is_survived() {
    let file = to_npy(&patterned(&[2], dtype("u1,(2,)>f4"), Order::C));
    for len in 1..file.len() {
        assert_fails(read_npy(&file[..len]), ErrorKind::Format, "cut short");
    }
    for at in 0..128 {
        for byte in *b"\0\xff9-'\\([" {
            let mut damaged = file.clone();
            damaged[at] = byte;
            if let Ok(array) = read_npy(&damaged[..]) {
                assert!(array.as_bytes().unwrap().len() <= 18);
            }
        }
    }
}

#[test]
fn faults_are_named() {
    use ErrorKind::{DType, Format, TooLarge, Unsupported};
    assert_fails(read("'|O'", "(1,)"), Unsupported, "pickled");
    assert_fails(read("[('a', '<i4'), ('b', '|O')]", "(1,)"), Unsupported, "pickled");
    assert_fails(read("'<f12'", "(1,)"), Unsupported, "longdouble");
    assert_fails(read("'<q9'", "(1,)"), DType, "<q9");
    assert_fails(read("'<f8'", "(-1,)"), Format, "negative");
    assert_fails(read("'<f8'", "(1.5,)"), Format, "character");
    assert_fails(read("'<f8'", "(), 'shape': ()"), Format, "once");
    assert_fails(read("'<f8'", "(3)"), Format, "must be a tuple");
    assert_fails(read("'<f8'", "(4294967296, 4294967296)"), TooLarge, "");
    assert_fails(read(&"[".repeat(100_000), "()"), TooLarge, "nests");
    assert_fails(read_npy(&with_header("{}", b"")[..]), Format, "'descr'");
    assert_fails(read_npy(&b""[..]), Format, "empty");
    assert_fails(read_npy(&b"1,2,3\n4,5,6"[..]), Format, "not a .npy");
    assert_fails(read_npy(&b"PK\x03\x04...."[..]), Format, "zip");
    assert_fails(read_npy(&b"\x80\x04\x95....."[..]), Unsupported, "pickle");
    assert_fails(read_npy(&b"\x93NUMPY\x04\x00"[..]), Unsupported, "4.0");
    assert_fails(read_npy(&b"\x93NUMPY\x02\x00\xff\xff\xff\xff"[..]), TooLarge, "limit");
}

#[test]
fn a_stream_is_not_trusted_with_what_it_claims() {
    let mut file = Vec::new();
    NpyHeader::new(&[1 << 59], dtype("f8"), Order::C).unwrap().write(&mut file).unwrap();
    let stream = file.chain(std::io::repeat(1).take(3_000_001));
    assert_fails(read_npy(stream), ErrorKind::Format, "only 3000001 are there");
}

#[test]
fn arrays_follow_each_other_in_a_stream() {
    let large = patterned(&[3, 200_001], dtype(">i4"), Order::F);
    let small = patterned(&[], dtype("c16"), Order::C);
    let file = [to_npy(&large), to_npy(&small)].concat();
    let mut stream = file[..77].chain(&file[77..]);
    let first = read_npy(&mut stream).unwrap();
    assert!(first.flags().aligned() && first.flags().writeable() && first.flags().owns_data());
    assert_same(&first, &large);
    assert_same(&read_npy(&mut stream).unwrap(), &small);
}

#[test]
fn strided_arrays_are_written_in_c_order() {
    for shape in [[4, 6], [2, 3000], [70, 50]] {
        let whole = patterned(&shape, dtype("S1000"), Order::F);
        let every_other = Transform::SliceAxis(1, Slice::new(None, None, -2));
        let view = whole.view().transform(&every_other).unwrap();
        let dense = strida_iter::duplicate(&view, Order::C).unwrap();
        assert!(to_npy(&view) == to_npy(&dense));
    }
}

#[test]
fn the_text_of_a_sub_array_reads_back() -> strida_dtype::Result<()> {
    let (one, pairs) = ("1float64".parse::<DType>()?, "i4,f8".parse::<DType>()?.with_shape(&[2])?);
    for dtype in [one.with_shape(&[3])?, one, pairs] {
        assert_eq!(strida_io::dtype_from_text(&strida_io::dtype_to_text(&dtype)?)?, dtype);
    }
    assert_eq!(strida_io::dtype_from_text("(2,)i4")?, DType::of::<i32>().with_shape(&[2])?);
    Ok(())
}
