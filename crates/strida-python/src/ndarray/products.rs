//! `dot`, as a method and as a function.

use pyo3::prelude::*;
use strida::Array;

use super::NdArray;
use crate::capi::{Exact, Get, Member, members};
use crate::coerce::any_array;
use crate::error::Result;
use crate::gil::{attach, compute_inline, product_work};
use crate::glue::glue;
use crate::ufunc::is_ordinary;

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;

pub const MEMBERS: &[Member] = members! {
    /// The sum of products over this array's last axis and the last but one of `b`.
    def unattached "dot($self, b, out=None)" => dot,
};

pub const FUNCTIONS: &[Member] = members! {
    /// The sum of products over the last axis of `a` and the last but one of `b`.
    def unattached "dot(a, b, out=None)" => dot,
};

#[inline(never)]
fn dot<'py>(a: &Any<'py>, b: &Any<'py>, out: Option<&Any<'py>>) -> Result<Any<'py>> {
    let is_plain = |array: &Nd<'_>| array.get().array().dtype().is_plain();
    match (a.exact(), b.exact(), out) {
        (Some(a), Some(b), None) if is_plain(a) && is_plain(b) => {
            let (py, a, b) = (a.py(), a.get().array(), b.get().array());
            let product = || strida::dot(a, b).map(Array::into_operand);
            NdArray::from_result(py, compute_inline(py, product_work(a, b), product))
        }
        _ => attach(|_| {
            if out.is_none() && is_ordinary(a) && is_ordinary(b) {
                let (a, b) = (any_array(a)?, any_array(b)?);
                if [&a, &b].iter().all(|x| x.is_exact_instance_of::<NdArray>() && is_plain(x)) {
                    return dot(&a, &b, None);
                }
            }
            Ok(glue!(a.py(), _methods.dot_of_any)?.call1((a, b, out))?)
        }),
    }
}
