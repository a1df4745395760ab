use std::io::Cursor;

use strida_dtype::ErrorKind;
use strida_io::{NpzReader, NpzWriter, savez, savez_compressed};
use strida_layout::Order;

use crate::{assert_fails, assert_same, dtype, patterned, unhex};

fn recorded(name: &str) -> Vec<u8> {
    let mut lines = include_str!("../generated/npz.tsv").lines();
    unhex(lines.find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')).unwrap())
}

fn open(bytes: Vec<u8>) -> NpzReader<Cursor<Vec<u8>>> {
    NpzReader::new(Cursor::new(bytes)).unwrap()
}

#[test]
fn numpys_archives_load_but_for_their_bad_members() {
    for name in ["stored", "deflated"] {
        let archive = open(recorded(name));
        assert!(archive.names().eq(["pickled", "wide", "claims", "température", "notes.txt"]));
        assert_fails(archive.read("pickled"), ErrorKind::Unsupported, "member 'pickled'");
        assert_fails(archive.read("wide"), ErrorKind::Unsupported, "longdouble");
        assert_fails(archive.read("claims"), ErrorKind::Format, "cut short");
        assert_fails(archive.read("notes.txt"), ErrorKind::Format, "not a .npy");
        assert_fails(archive.read("absent"), ErrorKind::Key, "\"wide\"");
        assert_eq!(archive.header("claims").unwrap().shape(), [1 << 50]);
        for name in ["température", "température.npy"] {
            assert_same(&archive.read(name).unwrap(), &patterned(&[2, 3], dtype("<i2"), Order::C));
        }
        let mut notes = Vec::new();
        archive.extract("notes.txt", &mut notes).unwrap();
        assert_eq!(notes, b"no array");
    }
}

#[test]
fn damage_is_found_or_harmless() {
    let array = patterned(&[40], dtype("u1"), Order::C);
    for compressed in [false, true] {
        let mut writer = NpzWriter::new(Cursor::new(Vec::new())).compressed(compressed);
        writer.add("a", &array).unwrap();
        assert_fails(writer.add("a", &array), ErrorKind::Duplicate, "'a'");
        let whole = writer.finish().unwrap().into_inner();
        for at in 0..whole.len() {
            assert_fails(NpzReader::new(Cursor::new(&whole[..at])), ErrorKind::Format, "cut short");
            let mut damaged = whole.clone();
            damaged[at] ^= 0x55;
            match NpzReader::new(Cursor::new(damaged)).and_then(|archive| archive.read("a")) {
                Ok(read) => assert_same(&read, &array),
                Err(error) => assert_ne!(error.kind(), ErrorKind::Io, "{error}"),
            }
        }
    }
}

#[test]
fn archives_are_saved_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let (path, large) =
        (folder.path().join("a.npz"), patterned(&[400, 400], dtype("f8"), Order::F));
    savez_compressed(&path, [("large", &*large)]).unwrap();
    assert!(path.metadata().unwrap().len() < 100_000);
    assert_fails(savez(&path, [("x", &*large), ("x", &*large)]), ErrorKind::Duplicate, "a.npz");
    let archive = NpzReader::open(&path).unwrap();
    assert_same(&archive.read("large").unwrap(), &large);
    assert_fails(archive.read("x"), ErrorKind::Key, "a.npz");
}
