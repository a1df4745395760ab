//! The files that this process has mapped for writing.
//!
//! strida keeps a list of its own maps. Linux also lists those of every other library.

use std::io;
use std::path::Path;

/// Whether writes to some memory of this process go to the file at `path`.
pub(crate) fn is_mapped_for_writing(path: &Path) -> bool {
    #[cfg(feature = "mmap")]
    if own::contains(path) {
        return true;
    }
    cfg!(target_os = "linux") && is_in_proc_maps(path).unwrap_or(false)
}

pub(crate) fn refusal() -> io::Error {
    io::Error::new(
        io::ErrorKind::ResourceBusy,
        "this process has the file mapped for writing, and later writes to the map would be lost; \
         write through the map, or drop it and its views first",
    )
}

/// A line of the list is `addresses permissions offset device inode path`.
fn is_in_proc_maps(path: &Path) -> io::Result<bool> {
    let (path, list) = (path.canonicalize()?, std::fs::read("/proc/self/maps")?);
    Ok(list.split(|&byte| byte == b'\n').any(|line| {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        matches!(fields.nth(1), Some([_, b'w', _, b's']))
            && fields.nth(3).map(<[u8]>::trim_ascii_start)
                == Some(path.as_os_str().as_encoded_bytes())
    }))
}

#[cfg(feature = "mmap")]
pub(crate) mod own {
    use std::fs::Metadata;
    use std::path::Path;
    use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

    use memmap2::MmapRaw;

    /// The device and the inode. Windows gives none, but itself refuses to replace a mapped file.
    type FileId = Option<(u64, u64)>;
    type Maps = Vec<(FileId, Weak<MmapRaw>)>;

    fn live_maps() -> MutexGuard<'static, Maps> {
        static MAPS: Mutex<Maps> = Mutex::new(Vec::new());
        let mut maps = MAPS.lock().unwrap_or_else(PoisonError::into_inner);
        maps.retain(|(_, pages)| pages.strong_count() > 0);
        maps
    }

    #[cfg(unix)]
    fn id_of(file: &Metadata) -> FileId {
        use std::os::unix::fs::MetadataExt;
        Some((file.dev(), file.ino()))
    }

    #[cfg(not(unix))]
    fn id_of(_: &Metadata) -> FileId {
        None
    }

    /// Lists `pages` as a writable map of `file` for as long as they live.
    pub(crate) fn insert(file: &Metadata, pages: &Arc<MmapRaw>) {
        live_maps().push((id_of(file), Arc::downgrade(pages)));
    }

    pub(super) fn contains(path: &Path) -> bool {
        let id = path.metadata().ok().and_then(|file| id_of(&file));
        id.is_some() && live_maps().iter().any(|(mapped, _)| *mapped == id)
    }

    /// The writable map that `address` lies in, and how far into it.
    pub(crate) fn find(address: usize) -> Option<(Arc<MmapRaw>, usize)> {
        live_maps().iter().filter_map(|(_, pages)| pages.upgrade()).find_map(|pages| {
            let offset = address.checked_sub(pages.as_ptr().addr())?;
            (offset < pages.len()).then_some((pages, offset))
        })
    }
}
