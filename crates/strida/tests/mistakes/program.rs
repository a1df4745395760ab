//! The commonest mistakes. `cargo xtask mistakes` checks that each gets one error, which has the text
//! after `//~`, and which names no private trait in its message.

use strida::prelude::*;

pub fn untyped(a: &Array, b: &Array) -> strida::Result<()> {
    let _ = strida::sqrt(a.sum(0)); //~ a `Result` needs a `?`
    let _ = a + b.mean(0); //~ a `Result` needs a `?`
    let _ = strida::add(a, [[1, 2], [3, 4]]); //~ arrays cannot hold `[{integer}; 2]`
    let _ = strida::exp(a.lazy() * 2); //~ an `Expr` needs `eval()?`
    let _ = a.sum(None::<i32>); //~ and all as `..`
    let _ = a.reshape([2.0, 3.0]); //~ `i32`, `i64`, `isize` or `usize`
    let _ = strida::zeros(3, 1.5); //~ does not name a dtype
    let _ = a.get((0, 1)); //~ write it with `s![..]`
    let _ = strida::concatenate(a, 0); //~ write `[&a, &b]`
    let _ = array![0.0; 3]; //~ call `strida::full`
    let _ = a.to_vec::<String>(); //~ for strings, use `Array::from_strs` and `to_strings`
    Ok(())
}

pub fn generic<T: strida::Element>(a: &Array, k: T) {
    let _ = a * k; //~ `Scalar::new(value)`
}

pub fn typed(a: &TypedArray<f32, 2>, b: &TypedArray<f64, 2>, stack: &TypedArray<f32, 3>) {
    let _ = a + b; //~ typed operators promote nothing
    let _ = a * 2_i32; //~ a typed array of `f32` cannot be combined with `i32`
    let _ = stack[[0, 1]]; //~ expected an array with a size of 3
    let _ = strida::zip([a, a]); //~ write `zip((&a, &b))`
    let _ = strida::zip((a, 2.0)); //~ a closure can capture a number
    let _ = strida::zip((a, b)).map(|x: f32, y: f32| x + y); //~ expected
}
