//! What the ufuncs do to one vector.

pub mod power;
