//! An image pipeline in uint8: a blur, histogram equalisation, a palette lookup and masks.

use strida::prelude::*;
use strida::{PadMode, Result};

fn main() -> Result<()> {
    // A dim ramp, with a brighter disc on it.
    let [x, y] = strida::meshgrid([strida::arange(0, 96, 1)?, strida::arange(0, 64, 1)?])?;
    let disc = strida::hypot(&x - 48, &y - 32)?.less(15)?;
    let mut grey = (x / 4 + 80).astype("uint8")?;
    grey.set(s![&disc], 140)?;

    // blurred = sliding_window_view(np.pad(grey, 1, "edge"), (3, 3)).mean((2, 3)).astype("uint8")
    let padded = strida::pad(&grey, 1, PadMode::Edge)?;
    let blurred = padded.sliding_window_view([3, 3], ..)?.mean([2, 3])?.astype("uint8")?;

    // levels = (np.bincount(blurred.ravel()).cumsum() * 255 / blurred.size).astype("uint8")
    let below = strida::bincount(blurred.ravel()?)?.cumsum(0)?;
    let levels = (below * 255 / blurred.size()).astype("uint8")?;
    let even = levels.get(s![&blurred])?;

    // rgb = palette[even >> 6]
    let palette = array![[0_u8, 0, 80], [0, 120, 120], [120, 200, 0], [255, 255, 200]];
    let mut rgb = palette.get(s![&even >> 6])?;

    // rgb[(blurred > 110) & (blurred < 135)] = [255, 0, 0]
    let rim = blurred.greater(110)? & blurred.less(135)?;
    rgb.set(s![&rim], [255, 0, 0])?;

    let red = rgb.equal([255, 0, 0])?.all(-1)?;
    println!("{:?} of {}, with {} red pixels", rgb.shape(), rgb.dtype(), red.sum(..)?);

    assert_eq!((rgb.shape(), rgb.dtype()), (&[64, 96, 3][..], &DType::of::<u8>()));
    assert!(strida::ptp(&even, ..)?.item::<u8>()? > 4 * strida::ptp(&grey, ..)?.item::<u8>()?);
    assert!(strida::array_equal(rgb.slice(s![32, 48])?, palette.slice(s![-1])?)?);
    assert!(strida::array_equal(&red, rim)?);
    // The red pixels are those on the circle.
    let radii = strida::hypot(strida::arange(-48, 48, 1)?, y - 32)?.get(s![&red])?;
    assert!(radii.size() > 90 && (radii - 15).abs()?.less(1.5)?.all(..)?.item()?);
    Ok(())
}
