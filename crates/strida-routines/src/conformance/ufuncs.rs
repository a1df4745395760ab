//! Each loop that a built-in ufunc has for the dtype: on whole arrays as on single elements.

use strida_array::ufuncs::{ALL, FMAX, FMIN, MAXIMUM, MINIMUM};
use strida_array::{Array, ArrayRef, Casting, Expr, Result, Ufunc, can_cast, s, take};
use strida_dtype::{Class, DType};

use super::agreement::Agreement::{Exact, Rounded, Tie};
use super::needs::{apply, call, is_unsupported};
use super::trial::{Trial, elements_of, fold, pick, scan};

/// Enough elements for the vector loops, and a rest.
const LONG: usize = 75;

pub(super) fn check(trial: &Trial) -> Result<()> {
    let own = trial.sample.dtype().class();
    for &ufunc in ALL {
        for (classes, _) in ufunc.loops() {
            let inputs = &classes[..ufunc.nin()];
            let operands =
                inputs.iter().enumerate().map(|(place, &class)| operand(trial, class, place));
            if inputs.contains(&own)
                && let Some(operands) = operands.collect::<Option<Vec<_>>>()
            {
                let names: Vec<_> = inputs.iter().map(|class| class.name()).collect();
                calls(trial, &format!("{}({})", ufunc.name(), names.join(", ")), ufunc, &operands)?;
            }
            if classes == [own; 3] && ufunc.nin() == 2 {
                methods(trial, ufunc);
            }
        }
    }
    Ok(())
}

/// As many elements as the sample has, for the input at `place`: the sample, turned so that the inputs
/// differ, or small numbers of another class.
fn operand(trial: &Trial, class: Class, place: usize) -> Option<Array> {
    let (a, n) = (&trial.sample, trial.sample.size());
    if class == a.dtype().class() {
        return take(a, (0..n).map(|at| (at + place) % n).collect::<Vec<_>>(), 0).ok();
    }
    let dtype =
        class.dtype().filter(|dtype| can_cast(&DType::of::<u8>(), dtype, Casting::Unsafe))?;
    Array::from_vec((0..n).map(|at| 1 + at as u8 % 3).collect(), -1).ok()?.into_astype(dtype).ok()
}

fn calls(trial: &Trial, name: &str, ufunc: &Ufunc, operands: &[Array]) -> Result<()> {
    let single = |at: usize| {
        let elements = operands.iter().map(|x| x.index_axis(0, at)).collect::<Result<Vec<_>>>()?;
        call(ufunc, &elements.iter().map(|x| &**x).collect::<Vec<_>>())
    };
    // A loop may refuse some elements, such as a divisor of zero, or this member of a family.
    let (places, results): (Vec<usize>, Vec<_>) =
        (0..trial.sample.size()).filter_map(|at| Some((at, single(at).ok()?))).unzip();
    if places.is_empty() {
        return Ok(());
    }
    let cycled: Vec<usize> = (0..2 * LONG).map(|at| places[at % places.len()]).collect();
    let long = operands.iter().map(|x| take(x, &cycled, 0)).collect::<Result<Vec<_>>>()?;
    trial.law(name, &[], &|| {
        for step in [1, 2] {
            let views =
                long.iter().map(|x| x.slice(s![..LONG * step;step])).collect::<Result<Vec<_>>>()?;
            let inputs: Vec<&ArrayRef> = views.iter().map(|x| &**x).collect();
            let fused =
                Expr::apply_many(ufunc, inputs.iter().map(|x| x.lazy()).collect::<Vec<_>>());
            for outputs in [call(ufunc, &inputs)?, Expr::eval_many(&fused)?] {
                for (nth, found) in outputs.iter().enumerate() {
                    let expected =
                        (0..LONG).map(|at| results[at * step % places.len()][nth].copy());
                    trial.agree(Exact, found, &expected.collect::<Result<Vec<_>>>()?)?;
                }
            }
        }
        Ok(())
    });
    Ok(())
}

/// The methods of a loop that keeps the dtype, and its call in place with a scalar.
fn methods(trial: &Trial, ufunc: &Ufunc) {
    let (a, all) = (&trial.sample, &trial.elements);
    match apply(ufunc, &all[0], &all[1]) {
        Ok(result) if result.dtype() != a.dtype() => return,
        Err(error) if is_unsupported(&error) => return,
        _ => {}
    }
    let picks_one = [&MAXIMUM, &MINIMUM, &FMAX, &FMIN].iter().any(|it| it.name() == ufunc.name());
    let regrouped = if picks_one { Tie } else { Rounded };
    let name = |method| format!("{}.{method}", ufunc.name());

    let reduced = ufunc.reduce(a).dtype(a.dtype()).run();
    trial.compare(&name("reduce"), &[], regrouped, reduced, &|all| Ok(vec![fold(ufunc, all)?]));
    let running = ufunc.accumulate(a).dtype(a.dtype()).run();
    trial.compare(&name("accumulate"), &[], regrouped, running, &|all| scan(ufunc, all));
    let segments = ufunc.reduceat(a, [0, 2]).dtype(a.dtype()).run();
    trial.compare(&name("reduceat"), &[], regrouped, segments, &|all| {
        Ok(vec![fold(ufunc, &all[..2])?, fold(ufunc, &all[2..])?])
    });
    let twice = a.copy().and_then(|mut target| {
        ufunc.at(&mut target, s![&vec![1_usize, 1]], &all[0]).map(|()| target)
    });
    trial.compare(&name("at"), &[], Exact, twice, &|all| {
        let mut expected = pick(all, 0..all.len())?;
        expected[1] = fold(ufunc, &pick(all, [1, 0, 0])?)?;
        Ok(expected)
    });
    let cycled = || take(a, (0..LONG).map(|at| at % all.len()).collect::<Vec<_>>(), 0);
    let updated =
        cycled().and_then(|mut target| ufunc.update(&mut target, &all[0]).map(|()| target));
    trial.compare(&name("update"), &[], Exact, updated, &|all| {
        elements_of(&cycled()?)?.iter().map(|x| apply(ufunc, x, &all[0])).collect()
    });
}
