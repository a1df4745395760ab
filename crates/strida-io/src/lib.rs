//! Arrays to and from files.
//!
//! [`load`] and [`save`] handle NumPy's `.npy` format at a path, and [`read_npy`] and
//! [`write_npy`] on any stream. What they write is byte for byte what NumPy writes.
//!
//! ```
//! use strida_layout::Order;
//! use strida_memory::OwnedOperand;
//!
//! let matrix = OwnedOperand::from_vec(vec![1, 2, 3, 4, 5, 6_i16], &[2, 3], Order::C)?;
//! let mut file = Vec::new();
//! strida_io::write_npy(&mut file, &matrix)?;
//!
//! let back = strida_io::read_npy(&file[..])?;
//! assert_eq!((back.shape(), back.as_slice::<i16>()?), (&[2, 3][..], &[1, 2, 3, 4, 5, 6][..]));
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! Files are not trusted. One that is cut short or malformed is an error of kind
//! [`Format`](strida_dtype::ErrorKind::Format), one that is pickled is
//! [`Unsupported`](strida_dtype::ErrorKind::Unsupported), and what a header claims is not
//! allocated before the data is known to be there.
//!
//! [`read_raw`] and [`write_raw`] handle elements with no header. The features `npz`, `mmap` and
//! `text` add archives, memory maps and text, and `regex` adds records found by a pattern.

mod atomic;
mod growing;
#[cfg(feature = "mmap")]
mod map;
mod mappings;
mod npy;
#[cfg(feature = "npz")]
mod npz;
mod path;
mod raw;
#[cfg(feature = "text")]
mod text;

pub use atomic::AtomicFile;
#[cfg(feature = "mmap")]
pub use map::{MapMode, create_npy, create_raw, flush, map_file, map_npy, map_raw};
pub use npy::descr::{dtype_from_text, dtype_to_text};
pub use npy::{NpyHeader, load, read_npy, save, write_npy};
#[cfg(feature = "npz")]
pub use npz::{NpzReader, NpzWriter, savez, savez_compressed, stream_npz};
pub use raw::{read_raw, write_raw};
#[cfg(feature = "regex")]
pub use text::fromregex;
#[cfg(feature = "text")]
pub use text::{
    ColumnKey, Delimiter, FilledTable, LoadTxtOptions, SaveTxtOptions, Split, TableFormat,
    TextSource, genfromtxt, loadtxt, read_lines, read_separated, read_txt, savetxt, write_txt,
};
