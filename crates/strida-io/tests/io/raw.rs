use strida_dtype::ErrorKind;
use strida_io::{read_raw, write_raw};
use strida_layout::Order;

use crate::{assert_fails, assert_same, dtype, patterned};

#[test]
fn raw_elements_are_read_up_to_a_count_or_the_last_whole_one() {
    let (array, mut file) = (patterned(&[50_000, 2], dtype(">i4"), Order::C), Vec::new());
    write_raw(&mut file, &array).unwrap();
    file.extend([1; 7]);
    for count in [None, Some(50_000), Some(60_000)] {
        assert_same(&read_raw(&file[..], &dtype("(2,)>i4"), count).unwrap(), &array);
    }
    let mut stream = &file[..];
    assert_eq!(read_raw(&mut stream, &dtype("u2"), 3).unwrap().shape(), [3]);
    assert_eq!(stream.len(), file.len() - 6);
    assert_fails(read_raw(stream, &dtype("S0"), None), ErrorKind::Value, "no size");
}
