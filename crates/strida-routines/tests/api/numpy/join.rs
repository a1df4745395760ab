use strida::prelude::*;
use strida::*;

use super::{cases, check};

#[test]
fn joining_routines_agree_with_numpy() {
    check(
        "join",
        true,
        cases! { |a|
            "np.concatenate([a, a])" => concatenate([a, a], 0),
            "np.concatenate([a, a.copy()], -1)" => concatenate((a, a.copy()?), -1),
            "np.concatenate([a.T, a], None)" => concatenate((a.t(), a), ..),
            "np.concatenate([a, a.T])" => concatenate((a, a.t()), 0),
            "np.concatenate([a, np.ones((1, 4), 'f4')])" => concatenate((a, ones([1, 4], "f4")?), 0),
            "np.concatenate([a, a], dtype='f4')" => Join::along([a, a], 0).dtype("f4").run(),
            "np.concatenate([a], dtype='S', casting='unsafe')" => Join::along([a], 0).dtype("S").casting(Casting::Unsafe).run(),
            "np.stack([a, a])" => stack([a, a], 0),
            "np.stack([a, a, a], -1)" => stack(vec![a; 3], -1),
            "np.stack([a, a.T], 1)" => stack((a, a.t()), 1),
            "np.vstack([a, a])" => vstack([a, a]),
            "np.hstack([a, a])" => hstack([a, a]),
            "np.dstack([a, a])" => dstack([a, a]),
            "np.column_stack([a, a])" => column_stack([a, a]),
            "np.append(a, 7)" => append(a, 7, ..),
            "np.split(a, 3)" => split(a, 3, 0),
            "np.split(a, [1, -1, 9], -1)" => split(a, [1, -1, 9], -1),
            "np.array_split(a, 5, -1)" => array_split(a, 5, -1),
            "np.unstack(a[..., None, None], axis=0)" => unstack(&a.expand_dims([-1, -2])?, 0),
            "np.tile(a, 2)" => tile(a, 2),
            "np.tile(a, (1, 1))" => tile(a, [1, 1]),
            "np.tile(a, (2, 1, 3))" => tile(a, [2, 1, 3]),
            "np.tile(a, (0, 2))" => tile(a, [0, 2]),
            "np.repeat(a, 2)" => repeat(a, 2, ..),
            "np.repeat(a, 3, 0)" => repeat(a, 3, 0),
            "np.repeat(a, [1, 0, 6, 2], -1)" => repeat(a, [1, 0, 6, 2], -1),
            "np.repeat(a, [100, 0, 200], 0)" => repeat(a, [100, 0, 200], 0),
            "np.resize(a, (3, 5))" => resize(a, [3, 5]),
            "np.resize(a, 2)" => resize(a, 2),
            "np.pad(a, 1)" => pad(a, 1, PadMode::Constant),
            "np.pad(a, (1, 2), constant_values=[(1, 2), (3, 4)])" => Pad::new(a, (1, 2)).values(array![[1_i64, 2], [3, 4]]).run(),
            "np.pad(a, [(2, 0), (0, 1)], 'edge')" => pad(a, [(2, 0), (0, 1)], PadMode::Edge),
            "np.pad(a, (9, 2), 'reflect')" => pad(a, (9, 2), PadMode::Reflect),
            "np.pad(a, (1, 9), 'symmetric')" => pad(a, (1, 9), PadMode::Symmetric),
            "np.pad(a, (14, 5), 'wrap')" => pad(a, (14, 5), PadMode::Wrap),
            "np.meshgrid(a, a.T)" => meshgrid([a, &a.t()]),
            "np.meshgrid(a, [1, 2], a, indexing='ij', sparse=True)" => Meshgrid::new((a, [1_i64, 2], a)).ij().sparse().run(),
            "np.indices(a.shape, 'i2')" => indices(a.shape(), "i2"),
            "np.indices(a.shape, sparse=True)" => indices_sparse(a.shape(), "int64"),
            "np.diag(a, -1)" => diag(a, -1),
            "np.tri(a.size, 3, a.ndim - 2, a.dtype)" => tri((a.size(), 3), a.ndim() as isize - 2, a.dtype()),
            "np.tril(a, 1)" => tril(a, 1),
            "np.triu(a, -1)" => triu(a, -1),
            "np.delete(a, -2)" => delete(a, -2, ..),
            "np.delete(a, [1], -1)" => delete(a, [1], -1),
            "np.delete(a, slice(1, 3), 0)" => delete(a, 1..3, 0),
            "np.delete(a, slice(None, None, -2), -1)" => delete(a, (.., -2), -1),
            "np.delete(a, [0, -1, 0], -1)" => delete(a, [0, -1, 0], -1),
            "np.delete(a, [True, False, True], 0)" => delete(a, [true, false, true], 0),
            "np.insert(a, 1, 7)" => insert(a, 1, 7, ..),
            "np.insert(a, 1, [7, 8, 9], -1)" => insert(a, 1, [7, 8, 9], -1),
            "np.insert(a, [1], [7, 8, 9], -1)" => insert(a, [1], [7, 8, 9], -1),
            "np.insert(a, [3, -3, 3], [7, 8, 9], -1)" => insert(a, [3, -3, 3], [7, 8, 9], -1),
            "np.insert(a, slice(0, 3), 7, 0)" => insert(a, 0..3, 7, 0),
            "np.insert(a, np.array([True, False, True]), 7, 0)" => insert(a, [true, false, true], 7, 0),
        },
    );
}

#[test]
fn a_join_into_a_target_checks_before_it_writes() -> Result<()> {
    let mut target = zeros(3, "i2")?;
    let refused = Join::along(([1], [2.5, 3.5]), 0).run_into(&mut target);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Cast);
    assert_eq!(Join::along([[1]], 0).run_into(&mut target).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(target.to_vec::<i16>()?, [0, 0, 0]);
    Join::hstack(([1], 2, [3])).run_into(&mut target)?;
    assert_eq!(target.to_vec::<i16>()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn bare_numbers_are_weak_in_a_flat_concatenation() -> Result<()> {
    assert_eq!(concatenate(([1_u8], 2), ..)?.to_vec::<u8>()?, [1, 2]);
    assert_eq!(concatenate(([1_u8], 256), ..).unwrap_err().kind(), ErrorKind::Overflow);
    Ok(())
}
