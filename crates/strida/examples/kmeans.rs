//! Clusters points with Lloyd's algorithm: broadcasting, `argmin` and masks.

use strida::Result;
use strida::prelude::*;

/// The centres of `k` clusters of the rows of `points`, and the cluster of each row.
fn kmeans(points: &ArrayRef, k: usize) -> Result<(Array, Array)> {
    let mut centres = points.slice(s![..k])?.copy()?;
    loop {
        // labels = ((points[:, None] - centres) ** 2).sum(-1).argmin(1)
        let labels = (points.slice(s![.., NewAxis])? - &centres).pow(2)?.sum(-1)?.argmin(1)?;

        // moved = np.stack([points[labels == j].mean(0) for j in range(k)])
        let means = (0..k).map(|j| points.get(s![labels.equal(j)?])?.mean(0));
        let moved = strida::stack(means.collect::<Result<Vec<_>>>()?, 0)?;

        if strida::allclose(&moved, &centres)? {
            return Ok((moved, labels));
        }
        centres = moved;
    }
}

fn main() -> Result<()> {
    // Three spirals of 200 points, which take turns in the rows.
    let truth = array![[0.0, 0.0], [5.0, 1.0], [2.0, 6.0]];
    let turn = strida::arange(0, 600, 1)? * 2.4;
    let around = strida::column_stack([strida::cos(&turn)?, strida::sin(&turn)?])?;
    let radius = strida::linspace(1.5, 0, 600)?.into_slice(s![.., NewAxis])?;
    let points = strida::tile(&truth, [200, 1])? + around * radius;

    let (centres, labels) = kmeans(&points, 3)?;
    let sizes = strida::bincount(&labels)?;
    println!("centres\n{centres}\nsizes {sizes}");

    assert!((centres - truth).abs()?.max(..)?.item::<f64>()? < 0.05);
    assert!(strida::array_equal(sizes, [200, 200, 200])?);
    Ok(())
}
