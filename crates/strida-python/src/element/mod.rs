//! Single elements to and from Python objects.

mod number;
mod pack;
pub mod string;
mod time;
mod unpack;

pub use number::{number_of, number_to_python, own_dtype};
pub use pack::{is_exact_text, pack, pack_any, text_len};
pub use time::time_dtype;
pub use unpack::{bytes_of, to_list, unpack};
