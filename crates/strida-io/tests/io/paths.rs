use std::fs;

use strida_dtype::{ErrorKind, RecordBuilder};
use strida_io::{NpyHeader, load, save};
use strida_layout::Order;
use strida_memory::OwnedOperand;

use crate::{assert_fails, assert_same, dtype, patterned, to_npy};

fn sample() -> OwnedOperand {
    patterned(&[5, 7], dtype("f4"), Order::F)
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("claims.npy");
    assert_fails(load(&path), ErrorKind::Io, "claims.npy");
    assert_fails(save(path.join("below.npy"), &sample()), ErrorKind::Io, "below.npy");
    let header = NpyHeader::new(&[1 << 59], dtype("f8"), Order::C).unwrap();
    header.write(fs::File::create(&path).unwrap()).unwrap();
    assert_fails(load(&path), ErrorKind::Format, "claims.npy: the file is cut short");
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    save(&path, &sample()).unwrap();
    let union = RecordBuilder::new().field_at("a", dtype("u2"), 0).field_at("b", dtype("u1"), 0);
    let unsaveable = patterned(&[1], union.build().unwrap(), Order::C);
    assert_fails(save(&path, &unsaveable), ErrorKind::Value, "overlaps");
    assert_same(&load(&path).unwrap(), &sample());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_follows_links_keeps_permissions_and_spares_readers() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, link, plain, cycle] =
        ["real", "link", "plain", "cycle"].map(|n| folder.path().join(n));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("real", &link).unwrap();
    save(&link, &sample()).unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&real), mode(&plain));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let (reader, other) = (fs::File::open(&real).unwrap(), patterned(&[1], dtype("u1"), Order::C));
    save(&link, &other).unwrap();
    assert!(link.is_symlink() && mode(&real) == 0o640);
    assert_same(&load(&real).unwrap(), &other);
    assert_same(&strida_io::read_npy(reader).unwrap(), &sample());

    symlink("cycle", &cycle).unwrap();
    assert_fails(save(&cycle, &other), ErrorKind::Io, "cycle");
}

#[cfg(target_os = "linux")]
#[test]
fn descriptors_and_pipes_are_written_in_place() {
    use std::io::Read;
    use std::os::fd::{AsRawFd, RawFd};
    let name = |descriptor: RawFd| format!("/dev/fd/{descriptor}");
    let (reader, writer) = std::io::pipe().unwrap();
    save(name(writer.as_raw_fd()), &sample()).unwrap();
    assert_same(&load(name(reader.as_raw_fd())).unwrap(), &sample());

    let (mut redirected, mut bytes) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    save(name(redirected.as_raw_fd()), &sample()).unwrap();
    redirected.read_to_end(&mut bytes).unwrap();
    assert_eq!(bytes, to_npy(&sample()));
}

#[test]
fn an_empty_file_is_written_in_place_and_emptied_again_on_failure() {
    use std::io::Write;
    let held = tempfile::NamedTempFile::new().unwrap();
    let mut abandoned = strida_io::AtomicFile::create(&held).unwrap();
    abandoned.write_all(b"half").unwrap();
    drop(abandoned);
    assert_eq!(fs::read(&held).unwrap(), b"");
    save(&held, &sample()).unwrap();
    assert_same(&strida_io::read_npy(held.as_file()).unwrap(), &sample());
}
