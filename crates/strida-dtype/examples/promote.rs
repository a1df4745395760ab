//! Shows what two dtypes promote to, and how safely each casts to the other.
//!
//! `cargo run -p strida-dtype --example promote -- int32 '>f4'`

use strida_dtype::{DType, Result, cast_safety, promote_types};

fn main() -> Result<()> {
    let mut names = std::env::args().skip(1);
    let a: DType = names.next().as_deref().unwrap_or("int32").parse()?;
    let b: DType = names.next().as_deref().unwrap_or("float32").parse()?;
    for (from, to) in [(&a, &b), (&b, &a)] {
        match cast_safety(from, to) {
            Some(level) => println!("{from} casts to {to} under the rule '{level}'"),
            None => println!("{from} does not cast to {to}"),
        }
    }
    println!("together they give {}", promote_types(&a, &b)?);
    Ok(())
}
