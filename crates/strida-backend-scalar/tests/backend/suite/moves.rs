//! Byte swaps and transposes, against copying one element at a time.

use strida_kernel::{Block, Key, Op, Strided, Swap, Transpose, find_in};

use super::arena::{Arena, Grid, Place};
use super::elements::Random;

/// Runs `kernel` from one grid to another, and returns what went in and what came out.
fn moved(
    kernel: unsafe fn(&Block<'_>),
    arenas: &mut [Arena; 2],
    from: Grid,
    to: Grid,
) -> (Vec<u8>, Vec<u8>) {
    let mut random = Random(from.columns as u64);
    let source: Vec<u8> =
        (0..from.size * from.columns * from.rows).map(|_| random.bits() as u8).collect();
    arenas[0].put(from, &source);
    // SAFETY: the grids have one shape, lie in separate arenas, and have the kernel's steps.
    unsafe {
        kernel(&Block::new(&[arenas[0].operand(from), arenas[1].operand(to)], to.columns, to.rows))
    };
    assert_eq!(arenas[0].take(from), source);
    (source, arenas[1].take(to))
}

fn places(index: usize) -> [Place; 2] {
    [Place::Last, Place::After(index % 32)]
}

#[test]
fn swaps_reverse_the_bytes_of_each_element() {
    let Some(backend) = super::complete_vector_backend() else { return };
    let mut arenas = [Arena::new(), Arena::new()];
    for size in [2, 4, 8] {
        let swap = find_in::<Swap>(backend, Op::ONLY, Key::Size(size)).unwrap();
        for (columns, place) in
            (0..=130).flat_map(|columns| places(columns).map(|place| (columns, place)))
        {
            let grid =
                Grid { rows: 2, outer: columns as isize + 1, ..Grid::row(size, columns, place) };
            let (mut wanted, got) = moved(swap.0, &mut arenas, grid, grid);
            wanted.chunks_mut(size).for_each(<[u8]>::reverse);
            assert_eq!(got, wanted, "{grid:?}");
        }
    }
}

#[test]
fn transposes_copy_every_element() {
    let Some(backend) = super::complete_vector_backend() else { return };
    let mut arenas = [Arena::new(), Arena::new()];
    let lengths = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 70];
    for size in [1, 2, 4, 8] {
        let transpose = find_in::<Transpose>(backend, Op::ONLY, Key::Size(size)).unwrap();
        for (columns, rows) in
            lengths.into_iter().flat_map(|columns| lengths.map(|rows| (columns, rows)))
        {
            let (place, sign) =
                (places(rows)[(rows + columns) % 2], if columns % 3 == 0 { -1 } else { 1 });
            let from =
                Grid { size, columns, rows, inner: sign * (rows as isize + 2), outer: 1, place };
            let to = Grid { inner: 1, outer: columns as isize + 1, ..from };
            let (wanted, got) = moved(transpose.0, &mut arenas, from, to);
            assert_eq!(got, wanted, "{from:?}");
        }
    }
}

#[test]
fn streaming_transposes_copy_every_element_wherever_the_lines_start() {
    let Some(backend) = super::complete_vector_backend() else { return };
    for size in [1, 2, 4, 8] {
        let transpose =
            find_in::<Transpose>(backend, Transpose::STREAMING, Key::Size(size)).unwrap();
        for (rows, bytes, start, pitch) in [
            (37, 256, 0, 320),
            (16, 200, 8, 320),
            (3, 136, 40, 192),
            (21, 200, 3, 256),
            (19, 200, 0, 208),
        ] {
            let columns = bytes / size;
            let source: Vec<u8> = (0..rows * bytes).map(|i| (i % 251 + 1) as u8).collect();
            let mut got = vec![0_u8; rows * pitch + 128];
            let (mut wanted, first) = (got.clone(), got.as_ptr().align_offset(64) + start);
            for (row, byte) in (0..rows).flat_map(|row| (0..bytes).map(move |byte| (row, byte))) {
                wanted[first + row * pitch + byte] =
                    source[(byte / size * rows + row) * size + byte % size];
            }
            let from = Strided::dense(source.as_ptr(), size, rows).transposed();
            let to = Strided::new(got[first..].as_mut_ptr(), size as isize, pitch as isize);
            // SAFETY: both operands have `rows` rows of `columns` elements, in separate vectors.
            unsafe { transpose.0(&Block::new(&[from, to], columns, rows)) };
            assert_eq!(got, wanted, "{rows} rows of {columns} x {size} bytes from {start}");
        }
    }
}
