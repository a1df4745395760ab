//! Stacks of small real systems, which are solved many at a time, one in each lane of the vectors.

use std::ops::Range;

use strida_decompose::{Determinant, Failure, Result, SmallSystems};

use super::stacks::Stacks;

const MANY: usize = SmallSystems::MANY;

/// What to do with the matrices of operand 0.
#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    /// Solve for the right-hand sides of operand 1, into operand 2.
    Solve,
    /// Invert them, into operand 1.
    Invert,
    /// Write their Cholesky factors to operand 1.
    Cholesky,
    /// Pass on a first position, and the determinants from there.
    Determinants(&'a dyn Fn(usize, &[Determinant])),
}

/// Whether matrices of this order, with so many right-hand sides, are small.
pub(super) fn suits(order: usize, sides: usize) -> bool {
    order.max(sides) <= SmallSystems::MAX_ORDER
}

pub(super) fn run(stacks: &Stacks<'_>, task: Task<'_>) -> Result<()> {
    let Range { start, end } = stacks.positions();
    let middle = end - (end - start) % MANY;
    in_groups(stacks, task, start..middle, SmallSystems::<MANY>::solve)?;
    in_groups(stacks, task, middle..end, SmallSystems::<1>::solve)
}

fn in_groups<const LANES: usize>(
    stacks: &Stacks<'_>,
    task: Task<'_>,
    positions: Range<usize>,
    solve: fn(&mut SmallSystems<LANES>),
) -> Result<()> {
    if positions.is_empty() {
        return Ok(());
    }
    let order = stacks.shape(0).0;
    let (a, b) = (stacks.operand::<f64>(0), stacks.operand::<f64>(1));
    let last = stacks.operand::<f64>(stacks.count() - 1);
    // The right-hand sides, and the columns that hold the result.
    let (sides, results) = match (task, stacks.shape(1).1) {
        (Task::Determinants(_), _) => (0, 0..0),
        (Task::Cholesky, _) => (0, 0..order),
        (_, sides) => (sides, order..order + sides),
    };
    let mut systems = SmallSystems::new(order, sides);
    for first in positions.step_by(LANES) {
        for i in 0..order {
            (0..order).for_each(|j| a.read_line([first, i, j], 0, systems.at(i, j)));
            for j in 0..sides {
                match task {
                    Task::Solve => b.read_line([first, i, j], 0, systems.at(i, order + j)),
                    _ => *systems.at(i, order + j) = [f64::from(i == j); LANES],
                }
            }
        }
        match task {
            Task::Cholesky => systems.cholesky()?,
            _ => solve(&mut systems),
        }
        match task {
            Task::Determinants(take) => take(first, &systems.determinants()),
            Task::Solve | Task::Invert if systems.has_singular() => return Err(Failure::Singular),
            _ => {}
        }
        for i in 0..order {
            for (j, column) in results.clone().enumerate() {
                let solved = systems.at(i, column);
                last.write_line([first, i, j], (0, LANES), |lane| solved[lane]);
            }
        }
    }
    Ok(())
}
