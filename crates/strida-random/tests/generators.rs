//! The Rust API, against NumPy's recorded values and against laws. The Python tests run NumPy beside
//! every branch of the samplers.

use rand::{Rng, RngExt, SeedableRng};
use strida::prelude::*;
use strida::random::{
    Algorithm, BitGenerator, Choice, Distribution, Draw, Generator, RandomIntegers, RandomState,
    SeedSequence, Stream, default_rng,
};
use strida::{ErrorKind, Number, Result};

const ALGORITHMS: [&str; 5] = ["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"];

fn call(mut stream: Stream<'_>, call: &str) -> Result<Array> {
    let mut words = call.split(' ');
    let name = words.next().unwrap();
    let reals: Vec<f64> = words.map(|word| word.parse().unwrap()).collect();
    let number = |&x: &f64| if x.fract() == 0.0 { Number::from(x as i64) } else { x.into() };
    let numbers: Vec<_> = reals.iter().map(number).collect();
    match name {
        "integers" => stream.integers(numbers[0], numbers[1], 500),
        "permutation" => stream.permutation(500, 0),
        "choice" => stream.choice(numbers[0], 500),
        "multinomial" => stream.multinomial(numbers[0], &reals[1..], 500),
        "dirichlet" => stream.dirichlet(&reals, 500),
        _ => {
            let parameters: Vec<_> = numbers.iter().map(|n| n as &dyn ArrayLike).collect();
            Draw::new(&mut stream, name.parse()?, &parameters).size(500).run()
        }
    }
}

#[test]
fn a_seed_gives_numpys_values() -> Result<()> {
    let rows: Vec<_> = include_str!("generated/streams.tsv").lines().skip(1).collect();
    assert!(rows.len() > 100);
    for row in rows {
        let [kind, algorithm, method, last, next] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let (mut bits, mut spare) = (BitGenerator::new(algorithm.parse()?, 2024), None);
        let stream = match kind {
            "Generator" => Stream::new(&mut bits),
            _ => Stream::legacy(&mut bits, &mut spare),
        };
        let ours = call(stream, method)?.astype("float64")?.ravel()?.at::<f64>(-1)?;
        let wanted: f64 = last.parse().unwrap();
        // The platform's logarithms and powers may round differently.
        assert!((ours - wanted).abs() <= 1e-13 * wanted.abs(), "{row}: {ours}");
        assert_eq!(bits.random_raw(())?.item::<u64>()?.to_string(), next, "{row}");
    }
    Ok(())
}

#[test]
fn a_fill_is_the_same_as_single_draws() -> Result<()> {
    type Sample = fn(Stream<'_>, usize) -> Result<Array>;
    let samples: [Sample; 5] = [
        |mut rng, n| rng.random(n),
        |mut rng, n| rng.normal(1.0, 2.0, n),
        |mut rng, n| rng.integers(0, 3_000_000_000_i64, n),
        |mut rng, n| rng.integers(i64::MIN, 1, n),
        |rng, n| Draw::new(rng, Distribution::StandardExponential, &[]).dtype("f4").size(n).run(),
    ];
    for (algorithm, sample) in ALGORITHMS.iter().flat_map(|name| samples.map(|one| (name, one))) {
        let mut whole = BitGenerator::new(algorithm.parse()?, 5);
        let mut single = whole.clone();
        let all = sample(Stream::new(&mut whole), 400)?;
        for value in all.axis_iter(0)? {
            assert_eq!(sample(Stream::new(&mut single), 1)?.to_scalar()?, value.to_scalar()?);
        }
        assert_eq!(whole, single);
    }
    let (mut whole, mut single) = (default_rng(5), default_rng(5));
    assert_eq!(whole.random(())?.item::<f64>()?, single.next_random());
    assert_eq!(whole.standard_normal(())?.item::<f64>()?, single.next_standard_normal());
    Ok(())
}

#[test]
fn advancing_is_the_same_as_drawing() -> Result<()> {
    for (name, words) in [("PCG64", 1), ("PCG64DXSM", 1), ("Philox", 4)] {
        let mut skipped = BitGenerator::new(name.parse()?, 1);
        let mut drawn = skipped.clone();
        skipped.advance(1000)?;
        drawn.random_raw(1000 * words)?;
        assert_eq!(skipped.next_u64(), drawn.next_u64());
    }
    let mut chaotic = BitGenerator::new(Algorithm::Sfc64, 1);
    assert_eq!(chaotic.advance(1).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(chaotic.jumped(1).unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn a_state_restores_a_generator_in_the_middle_of_a_word() -> Result<()> {
    for name in ALGORITHMS {
        let mut bits = BitGenerator::new(name.parse()?, [1, 2, 3]);
        bits.next_u32();
        assert_eq!(BitGenerator::from_state(bits.algorithm(), &bits.state())?, bits);
        assert!(BitGenerator::from_state(bits.algorithm(), &bits.state()[1..]).is_err());
    }
    Ok(())
}

#[test]
fn the_twister_has_its_published_outputs() -> Result<()> {
    // The C++ standard fixes the ten thousandth, and the authors' own test the first.
    assert_eq!(BitGenerator::legacy(5489).random_raw(10_000)?.at::<u64>(-1)?, 4_123_659_995);
    let mut bits = BitGenerator::legacy_from_words(&[0x123, 0x234, 0x345, 0x456])?;
    assert_eq!(bits.next_u32(), 1_067_595_299);
    Ok(())
}

#[test]
fn children_are_numbered_on_from_those_spawned_before() -> Result<()> {
    let mut parent = default_rng(8);
    parent.spawn(2)?;
    let third = SeedSequence::from_parts(vec![8], vec![2], 4, 0)?;
    assert_eq!(parent.spawn(1)?, [default_rng(third)]);
    assert!(Generator::from(BitGenerator::legacy(8)).spawn(1).is_err());
    assert_ne!(SeedSequence::from_os()?, SeedSequence::from_os()?);
    Ok(())
}

#[test]
fn the_rand_crate_draws_from_the_same_stream() -> Result<()> {
    let mut rng = Generator::seed_from_u64(42);
    assert_eq!(RngExt::random::<f64>(&mut rng), default_rng(42).random(())?.item::<f64>()?);
    let (mut legacy, mut bytes) = (RandomState::new(3), [0; 1031]);
    legacy.clone().fill_bytes(&mut bytes);
    assert_eq!(legacy.bytes(1031)?, bytes);
    Ok(())
}

#[test]
fn a_shuffle_does_not_depend_on_the_layout() -> Result<()> {
    let table = strida::arange(0, 120, 1)?.into_reshape([40, 3])?;
    let wanted = table.take(&default_rng(6).permutation(40, 0)?, 0)?;
    for mut x in [table.copy()?, table.copy_in(strida::Order::F)?, table.astype(">i2")?] {
        default_rng(6).shuffle(&mut x, 0)?;
        assert_eq!(x, wanted);
    }
    let columns = default_rng(6).permuted(&table, 0)?;
    assert_eq!(columns.t(), default_rng(6).permuted(table.t().copy()?, 1)?);
    assert_eq!(strida::sort(&columns, 0)?, table);
    assert_ne!(columns, table);
    Ok(())
}

#[cfg(feature = "linalg")]
#[test]
fn normal_vectors_have_the_covariance_that_was_asked_for() -> Result<()> {
    use strida::random::{Factorization, MultivariateNormal};
    let cov = array![[4.0, -1.0, 0.5], [-1.0, 2.0, 0.0], [0.5, 0.0, 1.0]];
    for method in [Factorization::Svd, Factorization::Eigh, Factorization::Cholesky] {
        let normal = MultivariateNormal::new([1, 2, 3], &cov, method)?;
        let centred = normal.sample(&mut default_rng(0), 10_000)? - array![1, 2, 3];
        let error = centred.t().matmul(&centred)? / 10_000 - &cov;
        // The standard error of the largest entry is 0.057.
        assert!(error.abs()?.max(..)?.item::<f64>()? < 0.25);
    }
    assert!(default_rng(0).multivariate_normal([0, 0], array![[1, 2], [2, 1]], ()).is_err());
    Ok(())
}

#[test]
fn bad_input_is_an_error_that_uses_no_bits() {
    use ErrorKind::{Axis, Broadcast, DType, Overflow, Value};
    let mut rng = default_rng(0);
    let outcomes = [
        (rng.normal(0.0, [1.0, -1.0], ()), Value, "scale must be at least 0, not -1"),
        (rng.normal([0.0, 1.0], 1.0, 3), Broadcast, "(2,)"),
        (rng.uniform(0.0, f64::INFINITY, ()), Overflow, "not finite"),
        (rng.binomial(2.5, 0.5, ()), DType, "n must be an integer"),
        (rng.poisson("3", ()), DType, "lam must be real"),
        (rng.integers(5, [9, 5], ()), Value, "from 5 up to 5"),
        (rng.permutation([1, 2], 1), Axis, "axis 1"),
        (rng.multinomial(3, [0.6, 0.6, 0.0], ()), Value, "1.2"),
        (rng.multivariate_hypergeometric([1, 2], 4, ()), Value, "not 4"),
        (RandomIntegers::new(&mut rng, 0, 257).dtype("u1").run(), Value, "257"),
        (Choice::new(&mut rng, 3).size(4).replace(false).run(), Value, "4 of 3"),
        (Draw::new(&mut rng, Distribution::Beta, &[&1]).run(), Value, "takes 2 parameters"),
        (Draw::new(&mut rng, Distribution::Zipf, &[&2]).dtype("f4").run(), DType, "gives int64"),
    ];
    for (outcome, kind, words) in outcomes {
        let error = outcome.unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    }
    assert!(rng.random([1 << 30, 1 << 30]).is_err() && rng.permutation(i64::MAX, 0).is_err());
    assert_eq!(rng, default_rng(0));
}
