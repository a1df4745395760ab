//! The readers and writers of `strida::io`, over Python's file objects.

mod archive;
mod binary;
mod genfromtxt;
mod maps;
mod stream;
mod text;

use pyo3::prelude::*;

use crate::add_functions;
use crate::error::Result;
use crate::ndarray::NdArray;

type Nd<'py> = Bound<'py, NdArray>;

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    module.add_class::<archive::Archive>()?;
    module.add_class::<binary::Header>()?;
    module.add_class::<stream::AtomicFile>()?;
    add_functions!(module, stream::write_all, archive::write_npz);
    add_functions!(module, binary::load, binary::read_npy, binary::write_npy);
    add_functions!(module, binary::read_raw, binary::write_raw);
    add_functions!(module, maps::map_file, maps::create_map, maps::flush);
    add_functions!(module, text::read_txt, text::read_lines, text::read_separated, text::write_txt);
    add_functions!(module, genfromtxt::genfromtxt, genfromtxt::read_text, text::parse_separated);
    Ok(())
}
