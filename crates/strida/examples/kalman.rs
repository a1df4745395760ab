//! Tracks a point in the plane from noisy positions, with a Kalman filter.
//!
//! `cargo run --example kalman --features linalg`

use strida::prelude::*;
use strida::{Result, linalg};

const STEPS: usize = 150;

fn main() -> Result<()> {
    // The state is (x, y, vx, vy). It moves by `f`, and `h` is the part that is measured.
    let f = array![
        [1.0, 0.0, 1.0, 0.0],
        [0.0, 1.0, 0.0, 1.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0]
    ];
    let h = strida::eye_offset((2, 4), 0, "f8")?;
    let (r, identity) = (0.5 * strida::eye(2, "f8")?, strida::eye(4, "f8")?);

    let t = strida::arange(1.0, STEPS as f64 + 1.0, 1.0)?;
    let track = array![3.0, -2.0] + strida::outer(&t, [0.5, 0.25])?;
    let measured = &track + strida::sin(strida::outer(&t * &t, [12.9898, 78.233])?)?;

    let (mut x, mut p) = (strida::zeros(4, "f8")?, 1e6 * &identity);
    for z in measured.axis_iter(0)? {
        // x, P = F @ x, F @ P @ F.T
        (x, p) = (f.matmul(&x)?, f.matmul(&p)?.matmul(f.t())?);
        // K = np.linalg.solve(H @ P @ H.T + R, H @ P).T
        let k = linalg::solve(h.matmul(&p)?.matmul(h.t())? + &r, h.matmul(&p)?)?.into_t();
        // x, P = x + K @ (z - H @ x), (I - K @ H) @ P
        (x, p) = (&x + k.matmul(z - h.matmul(&x)?)?, (&identity - k.matmul(&h)?).matmul(&p)?);
    }
    println!(
        "position and velocity {x}\nstandard deviations {}",
        strida::sqrt(linalg::diagonal(&p, 0)?)?
    );

    // With no noise in the motion and a vague start, the filter ends on the least-squares line.
    let line = strida::polyfit(&t, &measured, 1)?;
    assert!(strida::allclose(x.slice(s![..2])?, strida::polyval(&line, STEPS as f64)?)?);
    assert!(strida::allclose(x.slice(s![2..])?, line.slice(s![0])?)?);
    // That is nearer to the truth than a measurement usually is.
    assert!(linalg::norm(x.slice(s![..2])? - track.slice(s![-1])?, ..)?.item::<f64>()? < 0.4);
    Ok(())
}
