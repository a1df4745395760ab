//! Requests beyond the limits, or beyond memory, are errors. This has a binary of its own, since it
//! caps the address space of its process.

use strida::prelude::*;
use strida::{ErrorKind, PadMode, Result, Slice};

/// Elements that a layout can count, but that no machine holds.
const VAST: usize = 1 << 50;

/// Caps the address space at 4 GiB, and says whether that took. An emulator ignores the cap, and a
/// sanitizer cannot live under it.
#[cfg(target_os = "linux")]
fn cap_address_space() -> bool {
    let cap = libc::rlimit { rlim_cur: 4 << 30, rlim_max: 4 << 30 };
    // SAFETY: the call only reads `cap`.
    let set = || unsafe { libc::setrlimit(libc::RLIMIT_AS, &cap) } == 0;
    std::env::var_os("STRIDA_SANITIZED").is_none()
        && set()
        && Vec::<u8>::new().try_reserve_exact(4 << 30).is_err()
}

#[cfg(not(target_os = "linux"))]
fn cap_address_space() -> bool {
    false
}

/// Checks that each expression is an error of one of the kinds, and names all that are not.
macro_rules! refused {
    ($kinds:pat, $($request:expr),+ $(,)?) => {{
        let outcomes = [$((stringify!($request), $request.err().map(|error| error.kind()))),+];
        let wrong: Vec<_> = outcomes.iter().filter(|it| !matches!(it.1, Some($kinds))).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }};
}

/// Asks for `len` elements of 8 bytes in every way that a small input can.
fn assert_too_many(len: usize) -> Result<()> {
    let (one, pair) = (array![1_i64], array![1_i64, 2]);
    let (column, rows) = (one.broadcast_to([len, 1])?, pair.broadcast_to([len, 2])?);
    refused!(
        ErrorKind::OutOfMemory | ErrorKind::TooLarge,
        strida::zeros(len, "f8"),
        strida::full(len, 1.5),
        strida::eye(len, "f8"),
        strida::arange(0, len as i64, 1),
        strida::arange(0.0, 1.0, 1.0 / len as f64),
        strida::linspace(0.0, 1.0, len),
        strida::indices([len], "int64"),
        strida::tri((len, 1), 0, "f8"),
        strida::repeat(&pair, len as i64, 0),
        strida::repeat(&pair, array![1, len as i64], 0),
        strida::tile(&pair, len),
        strida::resize(&pair, len),
        strida::pad(&pair, len, PadMode::Constant),
        strida::pad(&pair, (0, len), PadMode::Reflect),
        strida::bincount(array![0, len as i64]),
        Array::from_fn(len, |_| 0.0),
        column.copy(),
        column.astype("f8"),
        column.to_vec::<i64>(),
        strida::add(&column, &pair),
        strida::concatenate([&column, &column], 0),
        strida::sort(&column, 0),
        strida::roll(&column, 1, 0),
        strida::take(&pair, &column, 0),
        (column.lazy() + &pair).eval(),
        rows.sum(1),
        rows.get(s![.., [0]]),
    );
    Ok(())
}

#[test]
fn results_beyond_any_memory_are_errors() -> Result<()> {
    cap_address_space();
    [VAST, isize::MAX as usize / 4].into_iter().try_for_each(assert_too_many)
}

#[test]
fn results_beyond_the_cap_are_errors() -> Result<()> {
    if !cap_address_space() {
        eprintln!("skipped: the address space cannot be capped here");
        return Ok(());
    }
    assert_too_many(1 << 30)?;
    refused!(ErrorKind::OutOfMemory, strida::zeros(3, DType::void(i32::MAX as usize)?));
    Ok(())
}

#[test]
fn sizes_that_overflow_are_errors() -> Result<()> {
    cap_address_space();
    let (pair, most) = (array![1_u8, 2], isize::MAX as usize);
    let (column, long) = (pair.broadcast_to([VAST, 1, 2])?, pair.broadcast_to([most / 2, 2])?);
    refused!(
        ErrorKind::TooLarge,
        strida::zeros([1_usize << 32; 2], "u1"),
        strida::zeros([0, most, most], "u1"),
        strida::zeros(most, "f8"),
        pair.broadcast_to([VAST, VAST, 2]),
        strida::add(&column, pair.broadcast_to([VAST, 2])?),
        strida::tile(&pair, [most, most]),
        strida::repeat(&pair, i64::MAX, 0),
        strida::repeat(array![1, 2, 3], array![i64::MAX, i64::MAX, 3], 0),
        strida::pad(&pair, most, PadMode::Edge),
        strida::bincount(array![i64::MAX]),
        strida::arange(i64::MIN, i64::MAX, 1),
        strida::concatenate([&long; 5], 0),
        DType::unicode(1 << 30),
        (0..33).try_fold(DType::of::<u8>(), |inner, _| DType::record([("x", inner)])),
    );
    refused!(ErrorKind::Shape, strida::zeros([1; 65], "u1"));
    Ok(())
}

#[test]
fn the_least_integer_is_no_index_or_axis() -> Result<()> {
    let (mut a, least) = (array![[1, 2, 3], [4, 5, 6]], isize::MIN);
    refused!(
        ErrorKind::Index,
        a.at::<i32>([0, least]),
        a.slice(s![least]),
        a.get(s![[i64::MIN]]),
        a.set(s![.., [i64::MIN]], 0),
        strida::take(&a, [i64::MIN], 1),
    );
    refused!(
        ErrorKind::Axis,
        a.sum(least),
        a.axis_iter(least),
        strida::sort(&a, least),
        strida::diff(&a, least),
        strida::repeat(&a, 2, least),
        strida::concatenate([&a, &a], least),
    );
    assert!(a.reshape([least, 2]).is_err() && strida::partition(&a, least, 1).is_err());
    Ok(())
}

#[test]
fn the_least_integer_is_a_step_bound_and_shift_like_any_other() -> Result<()> {
    let (a, least) = (array![1, 2, 3], isize::MIN);
    let sliced = |slice: Slice| a.slice(s![slice])?.to_vec::<i32>();
    assert_eq!(sliced(Slice::new(None, None, least))?, [3]);
    assert_eq!(sliced(Slice::new(Some(least), None, 1))?, [1, 2, 3]);
    assert_eq!(sliced(Slice::new(None, Some(least), -1))?, [3, 2, 1]);
    assert_eq!(strida::roll(&a, least, 0)?.to_vec::<i32>()?, [3, 1, 2]);
    assert_eq!(strida::arange(0, -1, i64::MIN)?.to_vec::<i64>()?, [0]);
    Ok(())
}

#[test]
fn a_header_that_claims_terabytes_is_malformed() -> Result<()> {
    cap_address_space();
    let mut file = Vec::new();
    strida::io::NpyHeader::new(&[1 << 40], DType::of::<f64>(), Order::C)?.write(&mut file)?;
    file.extend([0; 4096]);
    let on_disk = tempfile::NamedTempFile::new()?;
    std::fs::write(&on_disk, &file)?;
    refused!(ErrorKind::Format, strida::io::read_npy(&file[..]), strida::load(&on_disk));
    assert!(strida::io::read_npy(&b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF{"[..]).is_err());
    Ok(())
}
