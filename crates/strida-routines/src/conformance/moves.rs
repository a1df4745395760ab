//! Routines that only move elements, and the ways out of an array and back: text, files and casts.

use strida_array::io::{read_npy, write_npy};
use strida_array::ufuncs::ADD;
use strida_array::{
    Array, Casting, DType, Result, Scalar, add, can_cast, ones, repeat, s, take, tile, r#where,
};
use strida_dtype::{ensure, numeric_dtypes};

use super::agreement::Agreement::{Exact, Tie};
use super::needs::Need::{Loop, Order, Text};
use super::report::Outcome;
use super::trial::{Trial, each, is_missing, item, pick};
use crate::{concatenate, roll, stack};

pub(super) fn check(trial: &Trial) -> Result<()> {
    rearrangements(trial)?;
    text(trial);
    files(trial);
    casts(trial);
    Ok(())
}

fn rearrangements(trial: &Trial) -> Result<()> {
    let (a, n) = (&trial.sample, trial.sample.size());
    let moves = |name, found, places: Vec<usize>| {
        trial.compare(name, &[], Exact, found, &|all| pick(all, places.iter().copied()));
    };
    let all = |len: usize, place: &dyn Fn(usize) -> usize| (0..len).map(place).collect();
    let (back, even) = (a.flip(0)?, Array::from_vec((0..n).map(|at| at % 2 == 0).collect(), -1)?);
    let mixed = |at: usize| if at.is_multiple_of(2) { at } else { n - 1 - at };
    let assigned = || {
        let mut copy = back.copy()?;
        copy.set(s![&even], a.get(s![&even])?).map(|()| copy)
    };
    moves("copy", back.copy(), all(n, &|at| n - 1 - at));
    moves("take", take(a, vec![2_usize, 0, 2], 0), vec![2, 0, 2]);
    moves("indexing by a mask", a.get(s![&even]), all(n.div_ceil(2), &|at| 2 * at));
    moves("assignment", assigned(), all(n, &mixed));
    moves("where", r#where(&even, a, &back), all(n, &mixed));
    moves("concatenate", concatenate((a, a), 0), all(2 * n, &|at| at % n));
    moves("stack", stack((a, a), 1), all(2 * n, &|at| at / 2));
    moves("repeat", repeat(a, 3, 0), all(3 * n, &|at| at / 3));
    moves("roll", roll(a, 1, 0), all(n, &|at| (at + n - 1) % n));
    moves(
        "transpose",
        tile(a, [40, 1]).and_then(|rows| rows.t().copy()),
        all(40 * n, &|at| at / 40),
    );
    let swapped = a.astype(a.dtype().swapped()).and_then(|swapped| swapped.into_astype(a.dtype()));
    moves("byte order", swapped, all(n, &|at| at));
    Ok(())
}

fn text(trial: &Trial) {
    let (a, dtype) = (&trial.sample, trial.sample.dtype());
    trial.law("printing", &[], &|| {
        strida_array::PrintOptions::new().array_repr(a, "array").map(drop)
    });
    // The text of a byte string or of a duration is not meant to be read back.
    if dtype.string_len().is_some()
        || dtype.time_unit().is_some()
        || dtype.kind() == strida_dtype::Kind::Void
    {
        return;
    }
    trial.law("parse reads what format writes", &[Text], &|| {
        trial.elements.iter().filter(|x| !is_missing(x)).try_for_each(|x| {
            let read = Array::from_scalar(&Scalar::parse(&item(x).to_string(), dtype.clone())?)?;
            // Any text is a true bool in NumPy.
            if dtype.holds::<bool>() {
                Ok(())
            } else {
                trial.agree(Exact, &read, std::slice::from_ref(x))
            }
        })
    });
}

fn files(trial: &Trial) {
    let (a, mut file) = (&trial.sample, Vec::new());
    let name = "save and load";
    match write_npy(&mut file, a).map(|()| read_npy(&file[..])) {
        Err(_) if !a.dtype().is_plain() => {
            trial.record(name, Outcome::Locked("a saved form".into()))
        }
        Ok(Ok(read)) if read.dtype().class() != a.dtype().class() => {
            trial.record(name, Outcome::Locked("a registered name".into()));
        }
        read => trial.law(name, &[], &|| {
            let read = read.clone()??;
            ensure!(read.dtype() == a.dtype(), Value, "it comes back as {}", read.dtype());
            trial.agree(Exact, &read, &trial.elements)
        }),
    }
}

fn casts(trial: &Trial) {
    let (a, dtype) = (&trial.sample, trial.sample.dtype());
    for number in numeric_dtypes().into_iter().filter(|number| number.class() != dtype.class()) {
        if can_cast(dtype, &number, Casting::Safe) {
            let name = format!("cast to {number}");
            trial.compare(&name, &[], Exact, a.astype(&number), &|all| {
                each(all, |x| x.astype(&number))
            });
            trial.law(&format!("the safe {name} keeps values"), &[], &|| {
                keeps_values(trial, &number)
            });
        }
        if can_cast(&number, dtype, Casting::Safe)
            && trial.lacking(&[Loop(&ADD)]).is_none()
            && !dtype.kind().is_text()
        {
            let one = || ones((), &number);
            let found = ones(a.size(), &number).and_then(|ones| add(a, ones));
            trial.compare(&format!("add of {number}"), &[], Exact, found, &|all| {
                each(all, |x| add(x, one()?.astype(dtype)?))
            });
        }
    }
}

/// Elements that the order tells apart stay apart, and a cast back restores them.
fn keeps_values(trial: &Trial, number: &DType) -> Result<()> {
    let (dtype, all) = (trial.sample.dtype(), &trial.elements);
    let cast = trial.sample.astype(number)?;
    let is_ordered = trial.lacking(&[Order]).is_none();
    for (i, j) in (0..all.len()).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|_| is_ordered) {
        let merges = item(&all[i]).compare(item(&all[j]))?.is_ne()
            && cast.item_at(i)?.compare(cast.item_at(j)?)?.is_eq();
        ensure!(!merges, Value, "{} and {} both become {}", all[i], all[j], cast.item_at(i)?);
    }
    if can_cast(number, dtype, Casting::Unsafe) {
        let present: Vec<_> = (0..all.len()).filter(|&at| !is_missing(&all[at])).collect();
        trial.agree(Tie, &take(&cast, &present, 0)?.astype(dtype)?, &pick(all, present)?)?;
    }
    Ok(())
}
