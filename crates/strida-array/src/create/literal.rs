//! The `array!` macro.

use alloc::vec::Vec;

use strida_layout::Shape;

use crate::{Array, Element};

/// An array from nested brackets. The dtype is that of the element type.
///
/// ```
/// use strida::prelude::*;
///
/// assert_eq!(array![[1, 2, 3], [4, 5, 6]].shape(), [2, 3]);
/// assert_eq!(array![0.5_f32, 1.0].dtype().to_string(), "float32");
/// ```
///
/// # Panics
/// If the rows differ in shape. [`Array::from_vec`] returns an error instead.
#[macro_export]
macro_rules! array {
    (@nested $([$($row:tt)*]),+ $(,)?) => {{
        extern crate alloc as strida_alloc;
        $crate::Nested::stack(strida_alloc::vec![$($crate::array!(@nested $($row)*)),+])
    }};
    (@nested $($value:expr),* $(,)?) => {{
        extern crate alloc as strida_alloc;
        $crate::Nested::row(strida_alloc::vec![$($value),*])
    }};
    (@nested $($other:tt)*) => {
        ::core::compile_error!("array! takes lists in brackets; to repeat a value, call `strida::full`")
    };
    ($($content:tt)*) => {
        $crate::array!(@nested $($content)*).finish()
    };
}

/// The elements and shape of one pair of brackets.
#[derive(Debug)]
pub struct Nested<T> {
    data: Vec<T>,
    shape: Vec<usize>,
}

impl<T: Element> Nested<T> {
    /// The innermost brackets.
    pub fn row(data: Vec<T>) -> Self {
        Self { shape: vec![data.len()], data }
    }

    /// Brackets around one or more others.
    #[track_caller]
    pub fn stack(rows: Vec<Self>) -> Self {
        let first = &rows[0].shape;
        if let Some(odd) = rows.iter().find(|row| row.shape != *first) {
            panic!(
                "array! has rows of shapes {} and {}",
                Shape::from(&first[..]),
                Shape::from(&odd.shape[..])
            );
        }
        let shape = [&[rows.len()], &first[..]].concat();
        Self { data: rows.into_iter().flat_map(|row| row.data).collect(), shape }
    }

    /// The array.
    #[track_caller]
    pub fn finish(self) -> Array {
        crate::operators::unwrap(Array::from_vec(self.data, self.shape))
    }
}
