//! Shows what two dtypes promote to, and how safely each casts to the other.
//!
//! `cargo run -p strida-dtype --example promote -- int32 '>f4'`

use strida_dtype::{DType, Result, cast_safety, promote_types};

fn compare(a: &str, b: &str) -> Result<[String; 3]> {
    let (a, b): (DType, DType) = (a.parse()?, b.parse()?);
    let cast = |from, to| match cast_safety(from, to) {
        Some(level) => format!("{from} casts to {to} under the rule '{level}'"),
        None => format!("{from} does not cast to {to}"),
    };
    Ok([cast(&a, &b), cast(&b, &a), format!("together they give {}", promote_types(&a, &b)?)])
}

fn main() -> Result<()> {
    let name = |place, default: &str| std::env::args().nth(place).unwrap_or(default.into());
    println!("{}", compare(&name(1, "int32"), &name(2, "float32"))?.join("\n"));
    Ok(())
}

#[test]
fn neither_int32_nor_float32_holds_the_other() -> Result<()> {
    let expected = [
        "int32 casts to float32 under the rule 'same_kind'",
        "float32 casts to int32 under the rule 'unsafe'",
        "together they give float64",
    ];
    assert_eq!(compare("i4", "f4")?, expected);
    Ok(())
}
