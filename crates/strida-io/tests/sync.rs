//! When a save waits for the disk. This has a binary of its own, since it replaces C's `fsync`.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use strida_io::save;
use strida_layout::Order;
use strida_memory::OwnedOperand;

static TARGET: OnceLock<PathBuf> = OnceLock::new();
/// For each call, the contents of the file that was synced and of the target.
static SYNCED: Mutex<Vec<[Vec<u8>; 2]>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
extern "C" fn fsync(descriptor: i32) -> i32 {
    let paths = [&format!("/proc/self/fd/{descriptor}").into(), TARGET.get().unwrap()];
    SYNCED.lock().unwrap().push(paths.map(|path| fs::read(path).unwrap()));
    0
}

#[test]
fn new_contents_are_synced_before_they_replace_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    let path = TARGET.get_or_init(|| folder.path().join("a.npy"));
    let contents = [1_u8, 2].map(|value| {
        save(path, &OwnedOperand::from_vec(vec![value], &[1], Order::C).unwrap()).unwrap();
        fs::read(path).unwrap()
    });
    let [old, new] = contents;
    assert_eq!(*SYNCED.lock().unwrap(), [[new, old]]);
}
