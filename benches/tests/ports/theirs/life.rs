use ndarray::{Zip, prelude::*};

/// The game of life, within a dead border.
pub fn life(board: &mut ArrayRef2<u8>, steps: usize) {
    for _ in 0..steps {
        let near = Zip::from(board.windows((3, 3))).map_collect(|window| window.sum());
        Zip::from(board.slice_mut(s![1..-1, 1..-1]))
            .and(&near)
            .for_each(|cell, &n| *cell = u8::from(n == 3 || n == 4 && *cell == 1));
    }
}
