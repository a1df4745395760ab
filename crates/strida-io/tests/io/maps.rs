use strida_dtype::ErrorKind;
use strida_io::{MapMode, NpyHeader, create_npy, load, map_npy, map_raw, save};
use strida_layout::Order;

use crate::{assert_fails, assert_same, dtype, patterned};

#[test]
fn writes_reach_the_file_in_one_mode_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, array) = (folder.path().join("a.npy"), patterned(&[3, 5], dtype(">i2"), Order::F));
    for mode in [MapMode::ReadOnly, MapMode::CopyOnWrite, MapMode::ReadWrite] {
        save(&path, &array).unwrap();
        // SAFETY: nothing else writes to this file.
        let mut mapped = unsafe { map_npy(&path, mode) }.unwrap();
        assert_same(&mapped, &array);
        assert_eq!(mapped.set_writeable(true).is_err(), mode == MapMode::ReadOnly);
        assert_eq!(
            mapped.as_bytes_mut().map(|bytes| bytes.fill(9)).is_err(),
            mode == MapMode::ReadOnly
        );
        strida_io::flush(&mapped).unwrap();
        assert_same(
            &load(&path).unwrap(),
            if mode == MapMode::ReadWrite { &mapped } else { &array },
        );
    }
}

#[cfg(unix)]
#[test]
fn a_created_map_can_be_saved_over_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    for shape in [[0, 3], [1000, 3]] {
        let header = NpyHeader::new(&shape, dtype("u1"), Order::C).unwrap();
        // SAFETY: the file is only ever replaced.
        let mut mapped = unsafe { create_npy(&path, &header) }.unwrap();
        mapped.as_bytes_mut().unwrap().iter_mut().for_each(|byte| *byte += 7);
        save(&path, &mapped).unwrap();
        assert_eq!(load(&path).unwrap().as_slice::<u8>().unwrap(), vec![7; shape[0] * 3]);
    }
}

#[test]
fn a_map_never_reaches_past_its_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [9, 1, 0, 2, 0]).unwrap();
    let header = NpyHeader::new(&[2], dtype("<u2"), Order::C).unwrap();
    // SAFETY: nothing writes to this file.
    let map = |offset| unsafe { map_raw(&file, offset, &header, MapMode::ReadOnly) };
    assert_eq!(map(1).unwrap().item(&[1]).unwrap().get::<u16>().unwrap(), 2);
    assert_fails(map(2), ErrorKind::Format, "cut short");
    assert_fails(map(u64::MAX), ErrorKind::Format, "cut short");
}

#[cfg(unix)]
#[test]
fn a_file_is_not_replaced_while_it_is_mapped_for_writing() {
    let folder = tempfile::tempdir().unwrap();
    let [path, link] = ["a.npy", "link.npy"].map(|name| folder.path().join(name));
    let [old, new] = [[4], [5]].map(|shape| patterned(&shape, dtype("u1"), Order::C));
    save(&path, &old).unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    // SAFETY: nothing else writes to this file.
    let mut mapped = unsafe { map_npy(&path, "readwrite".parse().unwrap()) }.unwrap();
    for name in [&path, &link] {
        assert_fails(save(name, &new), ErrorKind::Io, "mapped for writing");
    }
    save(&path, &old).unwrap();
    mapped.as_bytes_mut().unwrap().fill(7);
    assert_same(&load(&path).unwrap(), &mapped);
    drop(mapped);
    save(&path, &new).unwrap();
    assert_same(&load(&path).unwrap(), &new);
}

#[test]
fn a_short_file_is_extended_only_on_request() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [9]).unwrap();
    let header = NpyHeader::new(&[3], dtype("u1"), Order::C).unwrap();
    // SAFETY: nothing else writes to this file.
    let map = |mode| unsafe { map_raw(&file, 0, &header, mode) };
    assert_fails(map(MapMode::ReadWrite), ErrorKind::Format, "cut short");
    assert_eq!(std::fs::read(&file).unwrap(), [9]);
    assert_eq!(map(MapMode::Extend).unwrap().as_slice::<u8>().unwrap(), [9, 0, 0]);
    assert_fails("w".parse::<MapMode>(), ErrorKind::Value, "'w'");
}
