//! How safe casts of records and sub-arrays are. Fields pair up by position, not by name.

use super::Record;
use super::sub_array::SubArray;
use crate::{CastKey, Casting, Class, DType, Kind, Registry, Result, cast_safety};

pub(in crate::builtin) fn register(registry: &Registry) -> Result<()> {
    for class in [Class::of::<Record>(), Class::of::<SubArray>()] {
        registry.add_cast_rule(CastKey::From(class), safety)?;
        registry.add_cast_rule(CastKey::To(class), safety)?;
    }
    Ok(())
}

fn safety(from: &DType, to: &DType) -> Option<Casting> {
    let at_least = |level: Casting, from, to| Some(cast_safety(from, to)?.max(level));
    match (from.fields(), to.fields()) {
        // An object takes a record whole, by a rule of its own.
        _ if to.kind() == Kind::Object => None,
        (Some(ours), Some(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).try_fold(Casting::Equiv, |level, (a, b)| {
                let renamed = if a.is_called_as(b) { Casting::Equiv } else { Casting::Safe };
                at_least(level.max(renamed), a.dtype(), b.dtype())
            })
        }
        (Some([only]), None) => at_least(Casting::Unsafe, only.dtype(), to),
        (Some(_), _) => None,
        (None, Some(fields)) => {
            fields.iter().try_fold(Casting::Unsafe, |level, f| at_least(level, from, f.dtype()))
        }
        (None, None) => match (from.sub_array(), to.sub_array()) {
            (Some((a, shape)), Some((b, other))) if shape == other => {
                at_least(Casting::Equiv, a, b)
            }
            (Some((a, _)), Some((b, _))) => at_least(Casting::Unsafe, a, b),
            (Some((a, _)), None) => at_least(Casting::Unsafe, a, to),
            (None, Some((b, _))) => at_least(Casting::Safe, from, b),
            (None, None) => None,
        },
    }
}
