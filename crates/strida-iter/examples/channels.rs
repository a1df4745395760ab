//! Unpacks and scales a stereo recording in plain Rust buffers, with no `strida` and no backend.

use strida_dtype::{Casting, DType, Result};
use strida_iter::{Broadcast, Iter, Lanes};
use strida_layout::{Layout, Order};
use strida_memory::{OperandView, OperandViewMut};

/// Each frame is a marker, and then a big-endian sample of each channel.
const FRAMES: [[u8; 5]; 4] = [
    [0x7e, 0x00, 0x01, 0x00, 0x0a],
    [0x7e, 0x01, 0x00, 0xff, 0xec],
    [0x7e, 0xff, 0xfd, 0x00, 0x1e],
    [0x7e, 0x00, 0x04, 0xff, 0xd8],
];

fn main() -> Result<()> {
    // The samples where they lie, by channel and frame: interleaved, unaligned and big-endian.
    let (shape, dtype) = ([2, FRAMES.len()], ">i2".parse::<DType>()?);
    let interleaved = Layout::new(&shape, &[2, 5])?;
    let wire = OperandView::from_bytes(FRAMES.as_flattened(), dtype, interleaved, 1)?;

    // Iterators read them in place. Each lane along axis 1 is a channel.
    let peak = |channel: OperandView<'_>| Ok(Iter::<i16>::new(&channel)?.map(i16::abs).max());
    let peaks: Vec<_> = Lanes::new(wire.clone(), 1)?.map(peak).collect::<Result<_>>()?;
    println!("peaks: {peaks:?}");
    assert_eq!(peaks, [Some(256), Some(40)]);

    // One copy parts the channels, aligns the samples and swaps their bytes.
    let mut planar = [0_i16; 8];
    let dense = Layout::contiguous(&shape, size_of::<i16>(), Order::C)?;
    let mut target = OperandViewMut::from_slice(&mut planar, dense, 0)?;
    strida_iter::copy(&mut target, &wire, Casting::Equiv)?;
    println!("planar: {planar:?}");
    assert_eq!(planar, [1, 256, -3, 4, 10, -20, 30, -40]);

    // A column of gains is broadcast along the frames.
    let column = Layout::contiguous(&[2, 1], size_of::<f32>(), Order::C)?;
    let gains = OperandView::from_slice(&[2.0_f32, 0.5], column, 0)?;
    let both = Broadcast::new(&[&wire, &gains])?;
    let pairs = both.values::<i16>(0)?.zip(both.values::<f32>(1)?);
    let scaled: Vec<_> = pairs.map(|(sample, gain)| f32::from(sample) * gain).collect();
    println!("scaled: {scaled:?}");
    assert_eq!(scaled, [2.0, 512.0, -6.0, 8.0, 5.0, -10.0, 15.0, -20.0]);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
