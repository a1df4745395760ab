//! Colours an indexed image and edits it, in plain Rust buffers, with no `strida` and no backend.

use strida_dtype::Result;
use strida_index::{Entry, Prepared};
use strida_layout::{Layout, Order};
use strida_memory::{OperandView, OperandViewMut};

fn main() -> Result<()> {
    let dense = |shape: &[usize]| Layout::contiguous(shape, 1, Order::C);
    let palette = OperandView::from_slice(&[0, 0, 0, 255, 0, 0, 0, 0, 255_u8], dense(&[3, 3])?, 0)?;
    let image = OperandView::from_slice(&[1, 0, 0, 2_u8], dense(&[2, 2])?, 0)?;

    // pixels = palette[image]
    let lookup = Prepared::new(palette.layout(), &[Entry::Array(&image)])?;
    println!("palette[image] has shape {} and takes {:?}", lookup.shape()?, lookup.path());
    let mut pixels = lookup.get(&palette)?.into_owned()?.as_slice::<u8>()?.to_vec();

    // pixels[background] = 9
    let background = OperandView::from_slice(&[false, true, true, false], dense(&[2, 2])?, 0)?;
    let grey = OperandView::from_slice(&[9_u8], Layout::scalar(), 0)?;
    let mut canvas = OperandViewMut::from_slice(&mut pixels, dense(&[2, 2, 3])?, 0)?;
    strida_index::set(&mut canvas, &[Entry::Array(&background)], &grey)?;

    println!("{pixels:?}");
    assert_eq!(pixels, [255, 0, 0, 9, 9, 9, 9, 9, 9, 0, 0, 255]);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
