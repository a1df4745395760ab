//! Tests of the routines, which name items as programs do, through `strida`.

mod busday;
mod choices;
mod intermediates;
mod numpy;
mod pieces;
mod records;
