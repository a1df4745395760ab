//! The transforms against their definition, and the laws that follow from it.

use std::f64::consts::TAU;

use strida::fft::{self, Fft, Norm};
use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{ErrorKind, Result, c128};

fn signal(shape: &[usize]) -> Result<Array> {
    let mut count = 0.0_f64;
    Array::from_fn(shape, |_| {
        count += 1.0;
        c128::new((count * count).sin(), (3.0 * count).cos())
    })
}

/// The definition along one axis, with `sign` in the exponent, of an input that is cut or padded.
fn naive(x: &ArrayRef, axis: isize, len: usize, sign: f64) -> Result<Array> {
    let lanes = x.moveaxis(axis, -1)?.slice_axis(-1, ..len)?;
    let turn = |at: &[usize]| c128::cis(sign * TAU * (at[0] * at[1] % len) as f64 / len as f64);
    let matrix = Array::from_fn([lanes.shape()[x.ndim() - 1], len], turn)?;
    lanes.matmul(&matrix)?.into_moveaxis(-1, axis)
}

#[track_caller]
fn assert_close(found: &ArrayRef, wanted: &ArrayRef, tolerance: f64) {
    assert_eq!(found.shape(), wanted.shape());
    let largest = |x: Array| x.abs()?.max(..)?.astype("f8")?.item::<f64>();
    let (error, size) =
        (largest(found - wanted).unwrap(), largest(wanted.copy().unwrap()).unwrap());
    assert!(error <= tolerance * size, "{error} in {size}, at shape {:?}", found.shape());
}

#[test]
fn every_kind_of_length_matches_the_definition() -> Result<()> {
    for len in (1..=20).chain([31, 37, 64, 74, 97, 100, 121, 167]) {
        for (real, complex, tolerance) in [("f8", "c16", 1e-14), ("f4", "c8", 2e-6)] {
            let z = signal(&[2, len])?.astype(complex)?;
            let (x, half) = (z.real()?, ..len / 2 + 1);
            assert_close(&fft::fft(&z, -1)?, &naive(&z, -1, len, -1.0)?, tolerance);
            assert_close(&(fft::ifft(&z, -1)? * len), &naive(&z, -1, len, 1.0)?, tolerance);
            let (terms, early) = (fft::rfft(&x, -1)?, fft::ihfft(&x, -1)?);
            assert_close(&terms, &naive(&x, -1, len, -1.0)?.slice_axis(-1, half)?, tolerance);
            assert_close(
                &(&early * len),
                &naive(&x, -1, len, 1.0)?.slice_axis(-1, half)?,
                tolerance,
            );
            for back in [Fft::irfft(&terms, -1), Fft::hfft(&early, -1)] {
                let back = back.n(len).run()?;
                assert_close(&back, &x, tolerance);
                assert_eq!((terms.dtype(), back.dtype()), (&complex.parse()?, &real.parse()?));
            }
        }
    }
    Ok(())
}

#[test]
fn axes_are_cut_and_padded_in_any_layout() -> Result<()> {
    let z = signal(&[4, 5, 6])?;
    let swapped = z.copy_in(Order::F)?.astype(">c16")?;
    for x in [z.view(), swapped.view(), z.slice(s![..;-1, .., ..;2])?] {
        for lens in [[4, 3], [7, 6], [2, 9], [4, 6]] {
            let wanted = naive(&naive(&x, 0, lens[0], -1.0)?, 2, lens[1], -1.0)?;
            let transform = Fft::new(&x, [0, 2]).s(lens);
            assert_close(&transform.clone().run()?, &wanted, 1e-14);
            for (dtype, tolerance) in [("c16", 1e-14), (">c16", 1e-14), ("c8", 1e-7)] {
                let mut target = strida::ones(wanted.shape(), dtype)?;
                transform.clone().run_into(&mut target.flip_mut(1)?)?;
                assert_close(&target.flip(1)?, &wanted, tolerance);
            }
        }
    }
    assert!(fft::fftn(&swapped, ..)?.flags().f_contiguous());
    assert_eq!(Fft::new(&z, ..).s([-1, 2]).run()?.shape(), [4, 5, 2]);
    assert_eq!(Fft::rfft(&strida::zeros(0, "f8")?, 0).n(4).run()?, strida::zeros(3, "c16")?);
    assert_eq!(fft::fft(strida::zeros([0, 3], "f8")?, 1)?.shape(), [0, 3]);
    Ok(())
}

#[test]
fn real_transforms_of_several_axes_halve_the_last() -> Result<()> {
    let x = signal(&[3, 5, 4])?.real()?.copy()?;
    let terms = fft::rfftn(&x, [1, 2, 0])?;
    assert_close(&terms, &fft::fftn(&x, ..)?.slice(s![..2])?, 1e-14);
    assert_close(&Fft::irfft(&terms, [1, 2, 0]).s([5, 4, 3]).run()?, &x, 1e-14);
    assert_close(&fft::irfft2(fft::rfft2(&x)?)?, &x, 1e-14);
    assert_close(&fft::ifft2(fft::fft2(&x)?)?, &x, 1e-14);
    Ok(())
}

#[test]
fn each_norm_divides_its_side() -> Result<()> {
    let z = signal(&[9])?;
    for (norm, by) in [(Norm::Backward, 1.0), (Norm::Ortho, 3.0), (Norm::Forward, 9.0)] {
        for x in [z.copy()?, z.astype("clongdouble")?] {
            let terms = Fft::new(&x, 0).norm(norm).run()?;
            assert_close(&(&terms * by), &naive(&z, 0, 9, -1.0)?, 1e-14);
            assert_close(&Fft::ifft(&terms, 0).norm(norm).run()?, &z, 1e-14);
        }
    }
    Ok(())
}

#[test]
fn a_sum_that_is_scaled_down_does_not_overflow() -> Result<()> {
    ErrorState::all(Action::Error).scope(|| {
        assert_eq!(fft::ifft([1e308; 2], 0)?.real()?, array![1e308, 0.0]);
        assert_eq!(fft::irfft([3e38_f32; 2], 0)?, array![3e38_f32, 0.0]);
        let error = fft::fft([1e308; 2], 0).unwrap_err();
        assert!(error.to_string().contains("overflow encountered in fft"), "{error}");
        fft::ifft([f64::NAN, 1.0, 2.0], 0).map(drop)
    })
}

#[test]
fn long_doubles_keep_their_precision() -> Result<()> {
    let has_more_bits = DType::of::<strida::LongDouble>() != DType::of::<f64>();
    let tolerance = if has_more_bits { 2e-18 } else { 1e-14 };
    for len in [7, 12, 36, 37] {
        let x = signal(&[len])?.real()?.astype("longdouble")? / 3;
        let terms = fft::rfft(&x, 0)?;
        assert_close(
            &terms,
            &naive(&x.astype("f8")?, 0, len, -1.0)?.slice(s![..len / 2 + 1])?,
            1e-14,
        );
        assert_close(&Fft::irfft(&terms, 0).n(len).run()?, &x, tolerance);
    }
    Ok(())
}

#[test]
fn threads_give_the_bits_of_each_lane_alone() -> Result<()> {
    let z = signal(&[300, 256])?.astype("c8")?;
    let all = fft::fft(&z, 0)?;
    for column in [0, 100, 255] {
        assert_eq!(all.slice(s![.., column])?, fft::fft(z.slice(s![.., column])?, 0)?);
    }
    Ok(())
}

#[test]
fn bad_input_is_an_error_that_leaves_the_target_alone() -> Result<()> {
    let (x, z) = (array![1.0, 2.0], signal(&[2])?);
    let kind = |outcome: Result<Array>| outcome.unwrap_err().kind();
    assert_eq!(kind(Fft::new(&x, 0).n(-1).run()), ErrorKind::Value);
    assert_eq!(kind(Fft::new(&x, 0).s([2, 2]).run()), ErrorKind::Value);
    assert_eq!(kind(fft::irfft([1.0], 0)), ErrorKind::Value);
    assert_eq!(kind(fft::fftfreq(0, 1.0)), ErrorKind::Value);
    assert_eq!(kind(fft::fft2(&x)), ErrorKind::Axis);
    assert_eq!(kind(fft::rfft(&z, 0)), ErrorKind::DType);
    assert_eq!(kind(fft::fft(x.astype("U3")?, 0)), ErrorKind::DType);
    assert_eq!(kind(Fft::new(&x, 0).n(isize::MAX).run()), ErrorKind::TooLarge);
    for (len, dtype, wanted) in [(3, "c16", ErrorKind::Shape), (2, "f8", ErrorKind::Cast)] {
        let mut target = strida::ones(len, dtype)?;
        assert_eq!(Fft::new(&x, 0).run_into(&mut target).unwrap_err().kind(), wanted);
        assert_eq!(target, strida::ones(len, dtype)?);
    }
    Ok(())
}

#[test]
fn shifts_put_the_frequencies_in_order() -> Result<()> {
    assert_eq!(fft::fftfreq(5, 0.1)?, array![0.0, 2.0, 4.0, -4.0, -2.0]);
    assert_eq!(fft::rfftfreq(5, 0.1)?, array![0.0, 2.0, 4.0]);
    let (natural, centred) = (array![[0, 1, 2], [3, 4, 5]], array![[5, 3, 4], [2, 0, 1]]);
    assert_eq!(fft::fftshift(&natural, ..)?, centred);
    assert_eq!(fft::ifftshift(&centred, ..)?, natural);
    assert_eq!(fft::fftshift(&natural, 1)?, array![[2, 0, 1], [5, 3, 4]]);
    Ok(())
}
