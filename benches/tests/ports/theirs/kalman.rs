use ndarray::prelude::*;

/// The last position and velocity of a point in the plane, from noisy positions.
pub fn kalman(measured: &ArrayRef2<f64>) -> Array1<f64> {
    let (eye, mut f) = (Array2::<f64>::eye(4), Array2::eye(4));
    (f[[0, 2]], f[[1, 3]]) = (1.0, 1.0);
    let (h, q, r) = (eye.slice(s![..2, ..]), &eye * 0.01, Array2::<f64>::eye(2) * 0.5);
    let (mut x, mut p) = (Array1::zeros(4), &eye * 1e3);
    for z in measured.rows() {
        (x, p) = (f.dot(&x), f.dot(&p).dot(&f.t()) + &q);
        let s = h.dot(&p).dot(&h.t()) + &r;
        let [a, b, c, d] = [s[[0, 0]], s[[0, 1]], s[[1, 0]], s[[1, 1]]];
        let k = p.dot(&h.t()).dot(&(array![[d, -b], [-c, a]] / (a * d - b * c)));
        x += &k.dot(&(&z - h.dot(&x)));
        p = (&eye - k.dot(&h)).dot(&p);
    }
    x
}
