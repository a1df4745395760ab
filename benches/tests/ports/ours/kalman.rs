use strida::{Result, linalg, prelude::*};

/// The last position and velocity of a point in the plane, from noisy positions.
pub fn kalman(measured: &TypedRef<f64, 2>) -> Result<TypedArray<f64, 1>> {
    let (eye, mut f) = (TypedArray::eye(4), TypedArray::eye(4));
    (f[[0, 2]], f[[1, 3]]) = (1.0, 1.0);
    let (h, q, r) = (eye.section(s![..2, ..]), &eye * 0.01, TypedArray::eye(2) * 0.5);
    let (mut x, mut p) = (TypedArray::zeros([4]), &eye * 1e3);
    for z in measured.rows() {
        (x, p) = (f.dot(&x), f.dot(&p).dot(&f.t()) + &q);
        let s = h.dot(&p).dot(&h.t()) + &r;
        let k = p.dot(&h.t()).dot(&linalg::inv(s)?.typed::<_, 2>()?);
        x += k.dot(&(z - h.dot(&x)));
        p = (&eye - k.dot(&h)).dot(&p);
    }
    Ok(x)
}
