//! The program that every release must compile and pass as it stands.

use strida::prelude::*;

/// WASI has files, but `std::env::temp_dir` panics there.
#[cfg(target_os = "wasi")]
mod std {
    pub mod env {
        pub fn temp_dir() -> ::std::path::PathBuf {
            "/tmp".into()
        }
    }
}

fn centred(x: &ArrayRef) -> strida::Result<Array> {
    Ok(x - x.sum(0)? / x.shape()[0] as f64)
}

#[rustfmt::skip]
fn main() -> strida::Result<()> {
    let a = array![[1, 2, 3], [4, 5, 6]];                    // int32, from the element type
    let b = Array::from_vec(vec![0.5_f64, 1.5, 2.5], [3])?;  // takes the Vec, no copy

    let c = strida::add(&a, &b)?;                            // promoted, broadcast, SIMD
    assert_eq!(c.dtype().to_string(), "float64");
    assert_eq!(c.shape(), [2, 3]);

    let d = &a * 2 + 1;                                      // bare numbers are weak scalars
    assert_eq!(d.to_vec::<i32>()?, [3, 5, 7, 9, 11, 13]);

    let v = a.slice(s![..;-1, 1..])?;                        // a view; slices mean what they do in NumPy
    assert_eq!(v.strides(), [-12, 4]);
    assert_eq!(v.sum(..)?.item::<i64>()?, 16);
    assert_eq!(centred(&v)?.to_vec::<f64>()?, [1.5, 1.5, -1.5, -1.5]);

    let path = std::env::temp_dir().join("strida-contract.npy");
    strida::save(&path, &c.astype(DType::of::<f32>())?)?;
    let e = strida::load(&path)?;                            // the dtype is known only at run time
    assert_eq!(e.to_string(), "[[1.5 3.5 5.5]\n [4.5 6.5 8.5]]");
    assert!(strida::add(&a, array![1, 2]).is_err());
    Ok(())
}
