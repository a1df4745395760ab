//! Compress, expand and nonzero, against a filter, with every operand ending at a guard page.

use strida_kernel::{Compress, Expand, Key, Nonzero, Op, find_in};

use super::arena::{Arena, Grid, Place};
use super::elements::Random;

/// Masks of every length and several densities, each with its true positions and some room: just
/// enough, too little, as after the mask has changed, or as much as it could need.
fn cases() -> impl Iterator<Item = (Vec<u8>, Vec<usize>, usize)> {
    let mut random = Random(7);
    let masks = (0..=130).chain([333]).flat_map(|len| [0, 1, 16, 31, 32].map(|share| (len, share)));
    masks.flat_map(move |(len, share)| {
        let mut byte = || (random.bits() % 32 < share).then(|| 1 << (random.bits() % 8));
        let mask: Vec<u8> = (0..len).map(|_| byte().unwrap_or(0)).collect();
        let chosen: Vec<usize> = (0..len).filter(|&i| mask[i] != 0).collect();
        [chosen.len(), chosen.len() * 2 / 3, len]
            .map(|room| (mask.clone(), chosen[..room.min(chosen.len())].to_vec(), room))
    })
}

fn last(size: usize, count: usize) -> Grid {
    Grid::row(size, count, Place::Last)
}

fn stored(arena: &mut Arena, size: usize, bytes: &[u8]) -> *const u8 {
    arena.put(last(size, bytes.len() / size), bytes);
    arena.operand(last(size, bytes.len() / size)).ptr
}

#[test]
fn compress_packs_the_chosen_elements_and_stays_in_its_room() {
    let Some(backend) = crate::backend().filter(|backend| backend.priority() > 0) else { return };
    let [mut masks, mut sources, mut results] = [Arena::new(), Arena::new(), Arena::new()];
    let mut random = Random(1);
    let bytes: Vec<u8> = (0..333 * 16).map(|_| random.bits() as u8).collect();
    for (mask, chosen, room) in cases() {
        for size in [1, 2, 4, 8, 16] {
            let compress = find_in::<Compress>(backend, Op::ONLY, Key::Size(size)).unwrap();
            let from = stored(&mut sources, size, &bytes[..mask.len() * size]);
            let to = results.operand(last(size, room)).ptr;
            // SAFETY: the operands have these lengths, in separate arenas.
            let count =
                unsafe { (compress.0)(stored(&mut masks, 1, &mask), mask.len(), from, to, room) };
            let expected: Vec<_> = chosen.iter().map(|i| &bytes[i * size..][..size]).collect();
            let packed = &results.take(last(size, room))[..count * size];
            assert_eq!(packed, expected.concat(), "size {size}, room {room}, {mask:?}");
        }
    }
}

#[test]
fn expand_writes_the_chosen_elements_and_no_other() {
    let Some(backend) = crate::backend().filter(|backend| backend.priority() > 0) else { return };
    let [mut masks, mut sources, mut results] = [Arena::new(), Arena::new(), Arena::new()];
    let mut random = Random(2);
    let bytes: Vec<u8> = (0..800 * 16).map(|_| random.bits() as u8).collect();
    for (number, (mask, chosen, room)) in cases().enumerate() {
        for size in [1, 2, 4, 8, 16] {
            let expand = find_in::<Expand>(backend, Op::ONLY, Key::Size(size)).unwrap();
            let step = (number + size) % 3 * size;
            let from = stored(&mut sources, size, &bytes[..room.saturating_sub(1) * step + size]);
            let mut expected = vec![7; mask.len() * size];
            let (at, to) = (stored(&mut masks, 1, &mask), stored(&mut results, size, &expected));
            // SAFETY: the operands have these lengths, in separate arenas.
            let count =
                unsafe { (expand.0)(at, mask.len(), from, step as isize, to.cast_mut(), room) };
            for (slot, i) in chosen.iter().enumerate() {
                expected[i * size..][..size].copy_from_slice(&bytes[slot * step..][..size]);
            }
            assert_eq!(count, chosen.len());
            assert_eq!(
                results.take(last(size, mask.len())),
                expected,
                "size {size}, step {step}, {mask:?}"
            );
        }
    }
}

#[test]
fn nonzero_lists_the_true_positions_and_stays_in_its_room() {
    const FIRST: i64 = (1 << 32) - 70;
    let Some(backend) = crate::backend().filter(|backend| backend.priority() > 0) else { return };
    let nonzero = find_in::<Nonzero>(backend, Op::ONLY, Key::Size(8)).unwrap();
    let [mut masks, mut results] = [Arena::new(), Arena::new()];
    for (mask, chosen, room) in cases() {
        let to = results.operand(last(8, room)).ptr.cast();
        // SAFETY: the operands have these lengths, in separate arenas.
        let count =
            unsafe { (nonzero.0)(stored(&mut masks, 1, &mask), mask.len(), FIRST, to, room) };
        let expected: Vec<_> = chosen.iter().map(|&i| (FIRST + i as i64).to_ne_bytes()).collect();
        let listed = &results.take(last(8, room))[..count * 8];
        assert_eq!(listed, expected.concat(), "room {room}, {mask:?}");
    }
}
