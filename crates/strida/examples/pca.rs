//! A principal component analysis, which finds the plane that points in five dimensions lie near.
//!
//! `cargo run --example pca --features linalg`

use strida::linalg::{self, Svd, SvdResult};
use strida::prelude::*;
use strida::{Covariance, Result};

fn main() -> Result<()> {
    // Two hidden signals, seen through five sensors with a little noise.
    let t = strida::arange(0.0, 400.0, 1.0)?;
    let hidden = strida::sin(strida::outer(&t, [0.05, 0.31])?)? * array![3.0, 1.0];
    let mixing = array![[1.0, 2.0, 0.0, -1.0, 1.0], [0.0, 1.0, 2.0, 1.0, -1.0]];
    let noise = strida::sin(strida::outer(&t * &t, [1.1, 2.3, 3.7, 5.9, 7.3])?)?;
    let x = 10 + hidden.matmul(&mixing)? + 0.05 * noise;

    // centred = X - X.mean(0)
    let centred = &x - x.mean(0)?;
    // U, S, Vh = np.linalg.svd(centred, full_matrices=False)
    let SvdResult { s, vh, .. } = Svd::new(&centred).reduced().run()?;
    // variance = S**2 / (len(X) - 1)
    let variance = s.pow(2)? / (x.shape()[0] - 1) as f64;
    // components = Vh[:2]; scores = centred @ components.T
    let components = vh.slice(s![..2])?;
    let scores = centred.matmul(components.t())?;

    let explained = variance.cumsum(0)? / variance.sum(0)?;
    println!("components\n{components}\nshare of the variance {explained}");

    // The variances are the eigenvalues of the covariance matrix, and the scores are uncorrelated.
    let eigenvalues = linalg::eigvalsh(Covariance::new(&x).columns().cov()?)?;
    assert!(strida::allclose(eigenvalues.flip(0)?, &variance)?);
    assert!(strida::allclose(strida::corrcoef(scores.t())?, strida::eye(2, "f8")?)?);
    // Two components explain nearly everything, and they span the plane of `mixing`.
    assert!(explained.at::<f64>(1)? > 0.999);
    let outside = &mixing - mixing.matmul(components.t())?.matmul(&components)?;
    assert!(linalg::norm(outside, ..)?.item::<f64>()? < 0.02);
    Ok(())
}
