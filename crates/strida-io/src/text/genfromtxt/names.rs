//! The names of columns, as those of the fields of a record.

use std::collections::{HashMap, HashSet};

use strida_dtype::{Result, ensure};

use super::TableFormat;

/// Renames `given` as the format says, names those that are empty, and numbers those that repeat.
pub(super) fn field_names(
    given: &[impl AsRef<str>],
    format: &TableFormat<'_>,
) -> Result<Vec<String>> {
    let rename = |name: &str| format.rename.as_ref().map_or(Ok(name.into()), |rename| rename(name));
    let mut names: Vec<String> =
        given.iter().map(|name| rename(name.as_ref().trim())).collect::<Result<_>>()?;
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let (mut unnamed, mut repeats) = (0, HashMap::new());
    for name in &mut names {
        if name.is_empty() {
            let default = |n| format.default_name.as_ref().map_or(Ok(format!("f{n}")), |it| it(n));
            *name = first_free(&mut unnamed, &mut taken, default)?;
        } else if let Some(next) = repeats.get_mut(name) {
            *name = first_free(next, &mut taken, |n| Ok(format!("{name}_{n}")))?;
        } else {
            repeats.insert(name.clone(), 1);
        }
    }
    Ok(names)
}

/// Takes the first name from number `next` on that is not taken.
fn first_free(
    next: &mut usize,
    taken: &mut HashSet<String>,
    numbered: impl Fn(usize) -> Result<String>,
) -> Result<String> {
    let limit = *next + taken.len();
    loop {
        let name = numbered(*next)?;
        *next += 1;
        if taken.insert(name.clone()) {
            return Ok(name);
        }
        ensure!(*next <= limit, Value, "the default name {name:?} does not change with its number");
    }
}
