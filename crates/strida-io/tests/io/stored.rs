//! Files that released versions wrote keep opening. Those in `format-1` are from commit a369b1a,
//! and are never written again.

use std::path::{Path, PathBuf};

use strida_iter::Items;
use strida_memory::Operand;

use crate::dtype;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1").join(name)
}

fn check(bfloat16: &Operand, record: &Operand) {
    let text = |array| Vec::from_iter(Items::new(array).map(|item| item.to_string())).join(" ");
    assert_eq!((bfloat16.dtype(), bfloat16.shape()), (&dtype("bfloat16"), &[3, 2][..]));
    assert!(bfloat16.flags().f_contiguous());
    assert_eq!(text(bfloat16), "1.5 3.0 -2.0 4.0 0.25 -0.5");
    assert_eq!(record.dtype().fields().unwrap()[1].dtype(), &dtype("(2,)bfloat16"));
    assert_eq!(text(record), "(7, [1.5, 2.0], '2020-02-29')");
}

#[test]
fn npy_files_of_format_1_open() {
    let [bfloat16, record] =
        ["bfloat16.npy", "record.npy"].map(|it| strida_io::load(path(it)).unwrap());
    check(&bfloat16, &record);
}

#[cfg(feature = "npz")]
#[test]
fn archives_of_format_1_open() {
    for name in ["stored.npz", "deflated.npz", "from-python-file.npz"] {
        let archive = strida_io::NpzReader::open(path(name)).unwrap();
        check(&archive.read("bfloat16").unwrap(), &archive.read("record").unwrap());
    }
}
