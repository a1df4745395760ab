//! The bodies of the loops. Operands are numbered as in the signatures, inputs first.

use strida_array::backend::{FpFlags, fp};
use strida_array::c128;
use strida_array::iter::Schedule;
use strida_decompose::{Decompose, Determinant, Failure, Matrix, Result, Threads, Vectors};

use super::small::{self, Task};
use super::stacks::{Stacks, Value};

/// The executor's threads, for the tiles of one matrix.
const THREADS: Threads = Threads::new(|nanoseconds, count, work| {
    // The tasks cannot fail, so neither can the schedule.
    let _ = Schedule::new(nanoseconds).run(count, &|tasks| {
        work(tasks);
        Ok(())
    });
});

/// A real or complex double.
pub(super) trait Number: Value + Decompose {
    const IS_REAL: bool;

    /// `z`, of which a real type keeps the real part.
    fn from_complex(z: c128) -> Self;
    fn conjugated(self) -> Self;
}

impl Number for f64 {
    const IS_REAL: bool = true;

    fn from_complex(z: c128) -> Self {
        z.re
    }

    fn conjugated(self) -> Self {
        self
    }
}

impl Number for c128 {
    const IS_REAL: bool = false;

    fn from_complex(z: c128) -> Self {
        z
    }

    fn conjugated(self) -> Self {
        self.conj()
    }
}

/// Calls `work` with each position, and a copy of the first operand's matrix there.
fn each<T: Number>(
    stacks: &Stacks<'_>,
    work: &dyn Fn(usize, Matrix<T>) -> Result<()>,
) -> Result<()> {
    let matrices = stacks.operand::<T>(0);
    stacks.positions().try_for_each(|at| work(at, matrices.read(at)?))
}

pub(super) fn solve<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    let (order, sides) = stacks.shape(1);
    if T::IS_REAL && small::suits(order, sides) {
        return small::run(stacks, Task::Solve);
    }
    each::<T>(stacks, &|at, a| {
        let mut b = stacks.operand(1).read(at)?;
        T::solve(a, &mut b, THREADS).map(|()| stacks.operand(2).copy(at, &b))
    })
}

fn invert<T: Number>(stacks: &Stacks<'_>, at: usize, a: Matrix<T>) -> Result<()> {
    let order = a.shape().0;
    let mut b = Matrix::zeros(order, order)?;
    (0..order).for_each(|i| b[(i, i)] = T::from_complex(c128::ONE));
    T::solve(a, &mut b, THREADS).map(|()| stacks.operand(1).copy(at, &b))
}

pub(super) fn inv<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    if T::IS_REAL && small::suits(stacks.shape(0).0, 0) {
        return small::run(stacks, Task::Invert);
    }
    each::<T>(stacks, &|at, a| invert(stacks, at, a))
}

/// Fills operand 1 with NaN where `outcome` is the failure that is `expected`.
fn or_nan<T: Number>(
    (stacks, at): (&Stacks<'_>, usize),
    outcome: Result<()>,
    expected: Failure,
) -> Result<()> {
    if outcome != Err(expected) {
        return outcome;
    }
    stacks.operand(1).write(at, |_, _| T::from_complex(f64::NAN.into()));
    Ok(())
}

pub(super) fn inv_or_nan<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| or_nan::<T>((stacks, at), invert(stacks, at, a), Failure::Singular))
}

fn determinants<T: Number>(
    stacks: &Stacks<'_>,
    take: &dyn Fn(usize, &[Determinant]),
) -> Result<()> {
    if T::IS_REAL && small::suits(stacks.shape(0).0, 0) {
        return small::run(stacks, Task::Determinants(take));
    }
    each::<T>(stacks, &|at, a| T::determinant(a, THREADS).map(|found| take(at, &[found])))
}

pub(super) fn det<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    let output = stacks.operand::<T>(1);
    determinants::<T>(stacks, &|first, found| {
        output.write_line([first, 0, 0], (0, found.len()), |i| {
            let value = found[i].value();
            if value.is_nan() {
                fp::raise(FpFlags::INVALID);
            } else if !value.is_finite() && found[i].is_finite() {
                fp::raise(FpFlags::OVERFLOW);
            }
            T::from_complex(value)
        });
    })
}

pub(super) fn slogdet<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    let (signs, logarithms) = (stacks.operand::<T>(1), stacks.operand::<f64>(2));
    determinants::<T>(stacks, &|first, found| {
        for (at, determinant) in (first..).zip(found) {
            let (sign, logarithm) = determinant.sign_and_logarithm();
            if logarithm.is_nan() {
                fp::raise(FpFlags::INVALID);
            }
            signs.write(at, |_, _| T::from_complex(sign));
            logarithms.write(at, |_, _| logarithm);
        }
    })
}

pub(super) fn cholesky<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    if T::IS_REAL && small::suits(stacks.shape(0).0, 0) {
        return small::run(stacks, Task::Cholesky);
    }
    each::<T>(stacks, &|at, mut a| {
        T::cholesky(&mut a, THREADS).map(|()| stacks.operand(1).copy(at, &a))
    })
}

pub(super) fn qr<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| {
        let factors = T::qr(a, THREADS)?;
        stacks.operand(1).copy(at, &T::q(&factors, stacks.shape(1).1, THREADS)?);
        let r = factors.r();
        stacks.operand(2).write(at, |i, j| if i <= j { r[(i, j)] } else { T::default() });
        Ok(())
    })
}

pub(super) fn qr_r<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| T::qr(a, THREADS).map(|qr| stacks.operand(1).copy(at, qr.r())))
}

pub(super) fn qr_raw<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| {
        let factors = T::qr(a, THREADS)?;
        stacks.operand(1).write(at, |column, row| factors.compact(row, column));
        stacks.operand(2).write(at, |column, _| factors.tau(column));
        Ok(())
    })
}

fn write_vector<T: Value>(stacks: &Stacks<'_>, operand: usize, at: usize, values: &[T]) {
    stacks.operand(operand).write(at, |i, _| values[i]);
}

pub(super) fn eigh<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    let has_vectors = stacks.count() == 3;
    each::<T>(stacks, &|at, a| {
        let eigen = T::eigh(a, has_vectors, THREADS)?;
        write_vector(stacks, 1, at, &eigen.values);
        if has_vectors {
            stacks.operand(2).copy(at, &eigen.vectors);
        }
        Ok(())
    })
}

pub(super) fn eig<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    let has_vectors = stacks.count() == 3;
    each::<T>(stacks, &|at, a| {
        let eigen = T::eig(a, has_vectors)?;
        write_vector(stacks, 1, at, &eigen.values);
        if has_vectors {
            stacks.operand(2).copy(at, &eigen.vectors);
        }
        Ok(())
    })
}

fn decompose<T: Number>(stacks: &Stacks<'_>, at: usize, a: Matrix<T>) -> Result<()> {
    let (m, n) = a.shape();
    let vectors = match stacks.count() {
        2 => Vectors::None,
        _ if (stacks.shape(2).1, stacks.shape(3).0) == (m, n) => Vectors::Full,
        _ => Vectors::Thin,
    };
    let svd = T::svd(a, vectors, THREADS)?;
    write_vector(stacks, 1, at, &svd.values);
    if vectors != Vectors::None {
        stacks.operand(2).copy(at, &svd.u);
        stacks.operand(3).write(at, |i, j| svd.v[(j, i)].conjugated());
    }
    Ok(())
}

pub(super) fn svd<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| decompose(stacks, at, a))
}

pub(super) fn svdvals_or_nan<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| {
        or_nan::<f64>((stacks, at), decompose(stacks, at, a), Failure::NotFinite)
    })
}

pub(super) fn lstsq<T: Number>(stacks: &Stacks<'_>) -> Result<()> {
    each::<T>(stacks, &|at, a| {
        let rcond = stacks.operand::<f64>(2).read(at)?[(0, 0)];
        let fit = T::lstsq(a, stacks.operand(1).read(at)?, rcond, THREADS)?;
        stacks.operand(3).copy(at, &fit.x);
        write_vector(stacks, 4, at, &fit.residuals);
        write_vector(stacks, 5, at, &[i32::try_from(fit.rank).unwrap_or(i32::MAX)]);
        write_vector(stacks, 6, at, &fit.values);
        Ok(())
    })
}
