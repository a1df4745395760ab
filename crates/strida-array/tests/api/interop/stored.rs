//! What version 0.1.0 wrote through serde, and the places that an array can have in a document.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strida::prelude::*;
use strida::{Result, bf16, c64, f16};

/// The float32 whose shortest text, read as a float64, lies halfway between two float32s.
const NEAR_A_TIE: f32 = 7.038531e-26;

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/format-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn through_cbor<T: Serialize + DeserializeOwned>(value: &T) -> T {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).unwrap()
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[test]
fn the_first_format_opens() -> Result<()> {
    let documents: [BTreeMap<String, Array>; 3] = [
        serde_json::from_slice(&stored("arrays.json")).unwrap(),
        ciborium::from_reader(&stored("arrays.cbor")[..]).unwrap(),
        postcard::from_bytes(&stored("arrays.postcard")).unwrap(),
    ];
    let record = "[('id', '<u2'), ('at', '<M8[D]'), ('xy', '>f4', (2,)), ('tag', 'S3')]";
    let wanted: [(&str, &str, &[usize], &str); 15] = [
        ("bfloat16", "bfloat16", &[2], "1.5|-3e+38"),
        ("bool", "bool", &[2], "True|False"),
        ("bytes", "|S2", &[2], r"b'ab'|b'\xff\x01'"),
        ("complex64", "complex64", &[1], "(7.038531e-26-1.5j)"),
        ("dates", "datetime64[s]", &[2], "2020-02-29T12:30:01|NaT"),
        ("durations", "timedelta64[m]", &[2], "90 minutes|-5 minutes"),
        ("empty", "uint8", &[0, 3], ""),
        ("float16", "float16", &[2], "0.1|6.55e+04"),
        ("float32", "float32", &[4], "7.038531e-26|-0.0|nan|inf"),
        ("float64", "float64", &[], "0.1"),
        ("int64", "int64", &[2, 2], "-9223372036854775808|-1|0|9223372036854775807"),
        (
            "record",
            record,
            &[2],
            "(7, '2021-03-04', [0.5, -1.25], b'ab')|(65535, 'NaT', [3.0, 0.1], b'xyz')",
        ),
        ("swapped", ">i2", &[2], "1|-2"),
        ("uint64", "uint64", &[2], "18446744073709551615|1"),
        ("unicode", "<U5", &[2], "naïve|"),
    ];
    for arrays in documents {
        assert_eq!(arrays.len(), wanted.len());
        for (name, dtype, shape, values) in wanted {
            let array = &arrays[name];
            let texts: Vec<_> = array.items().map(|item| item.to_string()).collect();
            assert_eq!(
                (&*array.dtype().to_string(), array.shape(), &*texts.join("|")),
                (dtype, shape, values)
            );
        }
        assert_eq!(arrays["float32"].at::<f32>(0)?, NEAR_A_TIE);
    }
    Ok(())
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Inner {
    weights: Array,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Layer {
    Dense {
        #[serde(flatten)]
        inner: Inner,
    },
    DenseKernel(Array),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Either {
    Count(u32),
    Values(Array),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Spread {
    #[serde(flatten)]
    own: Array,
    #[serde(flatten)]
    inner: Inner,
}

#[test]
fn an_array_comes_back_from_inside_flatten_and_enums() -> Result<()> {
    let first: Layer = ciborium::from_reader(&stored("nested.cbor")[..]).unwrap();
    assert_eq!(first, Layer::Dense { inner: Inner { weights: array![1.5, 2.5] } });
    for array in [array![[1_u8, 2], [3, 4]], strida::arange(0, 5000, 1)?] {
        let inner = || Inner { weights: array.clone() };
        let all = (
            [Layer::Dense { inner: inner() }, Layer::DenseKernel(array.clone())],
            Either::Values(array.clone()),
            Spread { own: array.clone(), inner: inner() },
        );
        assert_eq!(through_cbor(&all), all);
        assert_eq!(through_json(&all), all);
    }
    Ok(())
}

#[test]
fn narrow_floats_come_back_from_json_to_the_bit() -> Result<()> {
    let halves = (0..=u16::MAX).step_by(7);
    let spread = (0..u32::MAX).step_by(400_009).map(f32::from_bits).filter(|x| !x.is_nan());
    let singles: Vec<_> = spread.chain([NEAR_A_TIE, -NEAR_A_TIE, f32::MAX]).collect();
    for array in [
        halves.clone().map(f16::from_bits).filter(|x| !x.is_nan()).collect::<Array>(),
        halves.map(bf16::from_bits).filter(|x| !x.is_nan()).collect(),
        singles.iter().map(|&x| c64::new(x, -x)).collect(),
        Array::from(singles.clone()).astype(">f4")?,
        Array::from(singles),
    ] {
        let back = through_json(&array);
        assert!(
            back.items().zip(array.items()).all(|(a, b)| a.bytes() == b.bytes()),
            "{}",
            array.dtype()
        );
    }
    Ok(())
}

#[test]
fn longdouble_keeps_its_digits() -> Result<()> {
    let thirds = strida::divide(strida::ones(2, "clongdouble")?, 3)?;
    for array in [thirds.real()?.copy()?, thirds] {
        assert_eq!(through_json(&array), array);
        assert_eq!(through_cbor(&array), array);
    }
    Ok(())
}
