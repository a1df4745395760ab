use strida::{Result, prelude::*, zip};

/// The game of life, within a dead border.
pub fn life(board: &mut TypedRef<u8, 2>, steps: usize) -> Result<()> {
    for _ in 0..steps {
        let near = board.sliding_window_view([3, 3], ..)?.sum([2, 3])?;
        zip((board.section_mut(s![1..-1, 1..-1]), near))
            .for_each(|cell, n: u64| *cell = u8::from(n == 3 || n == 4 && *cell == 1))?;
    }
    Ok(())
}
