//! Three programs, each in strida (`ours`) and in ndarray (`theirs`). They agree, and ours are no longer.

mod ours {
    pub mod kalman;
    pub mod life;
    pub mod transformer;
}

#[allow(clippy::reversed_empty_ranges, reason = "in ndarray's `s!`, -1 is the last position")]
mod theirs {
    pub mod kalman;
    pub mod life;
    pub mod transformer;
}

use ndarray::Array2;
use strida::prelude::*;
use strida::{Element, Result, Tolerance};
use strida_benches::data::Data;

fn noise<T: Element>(data: &mut Data, shape: [usize; 2]) -> TypedArray<T, 2> {
    data.between(-0.5, 0.5, &shape, T::NAME).and_then(Array::into_typed).unwrap()
}

fn for_ndarray<T: Element>(matrix: &TypedArray<T, 2>) -> Array2<T> {
    Array2::from_shape_vec(matrix.shape(), matrix.to_vec()).unwrap()
}

#[test]
fn the_games_of_life_agree() -> Result<()> {
    let mut board = TypedArray::zeros([20, 30]);
    let cells = noise::<f32>(&mut Data::default(), [18, 28]).greater(0.1)?;
    board.section_mut(s![1..-1, 1..-1]).assign(cells)?;
    let (start, mut other) = (board.clone(), for_ndarray(&board));
    ours::life::life(&mut board, 15)?;
    theirs::life::life(&mut other, 15);
    assert!(board.iter().eq(&other) && board != start && board.iter().any(|&cell| cell == 1));
    Ok(())
}

#[test]
fn the_kalman_filters_agree() -> Result<()> {
    let track = TypedArray::from_fn([100, 2], |[t, axis]| t as f64 * [0.5, -2.0][axis]);
    let measured = track + noise::<f64>(&mut Data::default(), [100, 2]);
    let state = ours::kalman::kalman(&measured)?;
    assert!(strida::allclose(&state, theirs::kalman::kalman(&for_ndarray(&measured)).to_vec())?);
    assert!((state[2] - 0.5).abs() < 0.2 && (state[3] + 2.0).abs() < 0.2, "{state}");
    Ok(())
}

#[test]
fn the_transformers_agree() -> Result<()> {
    let (mut data, tokens) = (Data::default(), [3, 1, 4, 1, 5, 9, 2, 6]);
    let table = noise(&mut data, [10, 32]);
    let shapes = [[32, 32], [32, 32], [32, 32], [32, 32], [32, 64], [64, 32]];
    let blocks = [(); 2].map(|()| shapes.map(|shape| noise(&mut data, shape)));
    let scores = ours::transformer::forward(&tokens, &table, &blocks)?;
    let blocks = blocks.map(|block| block.each_ref().map(for_ndarray));
    let other = theirs::transformer::forward(&tokens, &for_ndarray(&table), &blocks);
    let other = Array::from_vec(other.iter().copied().collect(), other.shape())?;
    assert!(Tolerance::new().atol(1e-4).allclose(scores, other)?);
    Ok(())
}

#[test]
fn ours_are_no_longer() {
    let programs = [
        (include_str!("ours/life.rs"), include_str!("theirs/life.rs")),
        (include_str!("ours/kalman.rs"), include_str!("theirs/kalman.rs")),
        (include_str!("ours/transformer.rs"), include_str!("theirs/transformer.rs")),
    ];
    for (ours, theirs) in programs {
        assert!(ours.lines().count() <= theirs.lines().count(), "{ours}");
    }
}
