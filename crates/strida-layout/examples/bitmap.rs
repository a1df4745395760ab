//! Crops, mirrors and splits a bitmap without moving a byte, using only `strida-layout`.
//!
//! The pixels are stored as a BMP file stores them: the bottom row first, blue before red, and
//! each row padded to a multiple of four bytes. One layout hides all three.

use strida_layout::SliceItem::{Ellipsis, Index};
use strida_layout::{Layout, Order, Region, Result, may_overlap, overlaps};

/// Three rows of three pixels. The red value of a pixel is ten times its row plus its column.
const PIXELS: [u8; 36] = [
    220, 120, 20, 221, 121, 21, 222, 122, 22, 0, 0, 0, //
    210, 110, 10, 211, 111, 11, 212, 112, 12, 0, 0, 0, //
    200, 100, 0, 201, 101, 1, 202, 102, 2, 0, 0, 0,
];

/// A layout over [`PIXELS`], with the place of its first element.
struct View {
    first: usize,
    layout: Layout,
}

impl View {
    fn new(first: usize, layout: Layout) -> Result<Self> {
        layout.check_bounds(1, first, PIXELS.len())?;
        Ok(Self { first, layout })
    }

    fn derive(&self, operation: impl Fn(&Layout) -> Result<(isize, Layout)>) -> Result<Self> {
        let (offset, layout) = operation(&self.layout)?;
        Self::new(self.first.wrapping_add_signed(offset), layout)
    }

    fn rows(&self) -> Result<Vec<Vec<u8>>> {
        let get = |at: [usize; 2]| {
            Ok(PIXELS[self.first.wrapping_add_signed(self.layout.offset_of(&at)?)])
        };
        let shape = self.layout.shape();
        (0..shape[0]).map(|row| (0..shape[1]).map(|column| get([row, column])).collect()).collect()
    }

    fn region(&self) -> Region<'_> {
        Region::new(self.first, &self.layout, 1)
    }
}

fn main() -> Result<()> {
    // Indexed by row from the top, column, and channel from red to blue.
    let image = View::new(26, Layout::new(&[3, 3, 3], &[-12, 3, -1])?)?;
    let red = image.derive(|image| image.slice(&[Ellipsis, Index(0)]))?;
    let green = image.derive(|image| image.index_axis(2, 1))?;
    println!("red plane: {}\n  {:?}", red.layout, red.rows()?);
    assert_eq!(red.rows()?, [[0, 1, 2], [10, 11, 12], [20, 21, 22]]);

    let corner = red.derive(|red| red.slice(&[(1..).into(), (..2).into()]))?;
    let mirrored = corner.derive(|corner| corner.flip(&[1]))?;
    println!("its corner, mirrored: {}\n  {:?}", mirrored.layout, mirrored.rows()?);
    assert_eq!(mirrored.rows()?, [[11, 10], [21, 20]]);

    // The planes interleave but share no byte, and neither can be flattened without a copy.
    assert!(may_overlap(red.region(), green.region()));
    assert_eq!(overlaps(red.region(), green.region(), None), Some(false));
    assert_eq!(red.layout.reshape(&[9], 1, Order::C)?, None);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
