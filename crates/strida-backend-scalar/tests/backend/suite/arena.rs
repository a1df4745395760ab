//! Memory between two pages that fault, filled with a byte that no kernel may change.

use strida_kernel::Strided;

const CANARY: u8 = 0xa5;
/// A multiple of every page size.
const PAGE: usize = 1 << 16;
const SIZE: usize = 8 * PAGE;
static CLEAN: [u8; SIZE] = [CANARY; SIZE];

pub struct Arena(&'static mut [u8]);

/// Where an operand lies in its arena.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// This many bytes after the first guard page.
    After(usize),
    /// Right before the second.
    Last,
}

/// The elements of a block's operand, in an arena.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: usize,
    pub columns: usize,
    pub rows: usize,
    /// The steps, in elements.
    pub inner: isize,
    pub outer: isize,
    pub place: Place,
}

impl Grid {
    pub fn row(size: usize, columns: usize, place: Place) -> Self {
        Self { size, columns, rows: 1, inner: 1, outer: 0, place }
    }

    /// The bytes from the lowest element to the highest, and the offset of the first.
    fn extent(&self) -> (std::ops::Range<usize>, usize) {
        let reach = |count: usize, step: isize| {
            count.saturating_sub(1) as isize * step * self.size as isize
        };
        let (across, down) = (reach(self.columns, self.inner), reach(self.rows, self.outer));
        let last = if self.columns * self.rows == 0 { 0 } else { self.size };
        let length = across.unsigned_abs() + down.unsigned_abs() + last;
        let start = match self.place {
            Place::After(bytes) => bytes,
            Place::Last => SIZE - length,
        };
        (start..start + length, start + (across.min(0) + down.min(0)).unsigned_abs())
    }

    /// The runs of adjacent elements, row by row.
    fn runs(self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let (run, first) = (if self.inner == 1 { self.columns.max(1) } else { 1 }, self.extent().1);
        (0..self.rows as isize).flat_map(move |row| {
            (0..self.columns as isize).step_by(run).map(move |column| {
                let at = first.strict_add_signed(
                    (row * self.outer + column * self.inner) * self.size as isize,
                );
                at..at + run * self.size
            })
        })
    }
}

impl Arena {
    /// The memory is never freed.
    pub fn new() -> Self {
        let bytes = guarded();
        bytes.copy_from_slice(&CLEAN);
        Self(bytes)
    }

    pub fn operand(&mut self, grid: Grid) -> Strided {
        let (size, first) = (grid.size as isize, grid.extent().1);
        Strided::new(self.0.as_mut_ptr().wrapping_add(first), grid.inner * size, grid.outer * size)
    }

    /// Stores the first of `elements`, row by row.
    pub fn put(&mut self, grid: Grid, mut elements: &[u8]) {
        for run in grid.runs() {
            self.0[run.clone()].copy_from_slice(elements.split_off(..run.len()).unwrap());
        }
    }

    /// Takes the elements out, and checks that nothing around or between them was written.
    pub fn take(&mut self, grid: Grid) -> Vec<u8> {
        let mut elements = Vec::new();
        grid.runs().for_each(|run| elements.extend_from_slice(&self.0[run]));
        self.put(grid, &CLEAN);
        let extent = grid.extent().0;
        let around = extent.start.saturating_sub(256)..SIZE.min(extent.end + 256);
        assert!(self.0[around.clone()] == CLEAN[around], "a kernel wrote outside {grid:?}");
        elements
    }
}

#[cfg(unix)]
fn guarded() -> &'static mut [u8] {
    // SAFETY: this maps fresh memory, and opens all of it but the two ends.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start =
            libc::mmap(std::ptr::null_mut(), SIZE + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        let open = start.byte_add(PAGE);
        assert_eq!(libc::mprotect(open, SIZE, libc::PROT_READ | libc::PROT_WRITE), 0);
        std::slice::from_raw_parts_mut(open.cast(), SIZE)
    }
}

#[cfg(not(unix))]
fn guarded() -> &'static mut [u8] {
    bytemuck::cast_slice_mut(vec![0_u128; SIZE / 16].leak())
}
