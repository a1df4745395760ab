//! Tests of the routines, which name items as programs do, through `strida`.

mod choices;
mod intermediates;
mod numpy;
mod pieces;
