use serde_test::{Configure, Token};
use strida::Result;
use strida::prelude::*;

fn npy(array: &ArrayRef) -> Vec<u8> {
    let mut file = Vec::new();
    strida::io::write_npy(&mut file, array).unwrap();
    file
}

#[test]
fn json_is_readable() -> Result<()> {
    let a = array![[0.1_f32, f32::NAN], [2.0, f32::NEG_INFINITY]].astype("<f4")?;
    let json = r#"{"dtype":"<f4","shape":[2,2],"data":[0.1,2.0,"nan","-inf"]}"#;
    assert_eq!(serde_json::to_string(&a.t()).unwrap(), json);
    let any_order = r#"{"data":[[1,"2020-01-02"]],"shape":[],"dtype":"u1,M8[D]"}"#;
    assert_eq!(serde_json::from_str::<Array>(any_order).unwrap().to_string(), "(1, '2020-01-02')");
    Ok(())
}

#[test]
fn any_bytes_of_any_plain_dtype_survive_json() -> Result<()> {
    let dtypes = "i1 >i4 uint64 f2 f4 c8 >c16 bfloat16 S4 U2 V3 M8[ns] M8[Y] m8[s] u1,(2,)>i2,S2";
    for dtype in dtypes.split(' ') {
        let size = dtype.parse::<DType>()?.itemsize();
        let bytes: Vec<u8> = (0..6 * size)
            .map(|n| if n < size { 0 } else { (n * 37 % 0xf0) as u8 & 0xbf })
            .collect();
        let array = View::from_bytes(&bytes, dtype, [2, 3])?;
        let back: Array = serde_json::from_value(serde_json::to_value(&array).unwrap()).unwrap();
        assert_eq!(npy(&back), npy(&array), "{dtype}");
    }
    Ok(())
}

#[test]
fn data_that_does_not_fit_is_refused() {
    for (dtype, shape, data) in [
        ("f8", "1000000000000", "1"),
        ("i4", "1", "1.5"),
        ("u1", "1", "256"),
        ("?", "1", "\"false\""),
        ("U1", "1", "\"ab\""),
        ("u1,u1", "1", "[1]"),
        ("u1,u1", "1", "[1,2,3]"),
        ("V2", "1", "[1]"),
        ("O", "1", "1"),
        ("f8", "1", "null"),
    ] {
        let json = format!(r#"{{"dtype":"{dtype}","shape":[{shape}],"data":[{data}]}}"#);
        assert!(serde_json::from_str::<Array>(&json).is_err(), "{json}");
    }
}

#[test]
fn binary_formats_get_a_npy_file() {
    #[derive(Debug, serde::Serialize, serde::Deserialize)]
    #[serde(transparent)]
    struct Compared(Array);

    impl PartialEq for Compared {
        fn eq(&self, other: &Self) -> bool {
            npy(&self.0) == npy(&other.0)
        }
    }

    static FILE: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();
    let a = array![[1, 2], [3, 4]];
    let tokens = [Token::Bytes(FILE.get_or_init(|| npy(&a)))];
    serde_test::assert_tokens(&Compared(a).compact(), &tokens);
}

#[test]
fn every_float64_comes_back_from_json() -> Result<()> {
    let array = Array::from_iter((1..2000).map(|n| f64::from(n).recip()));
    let back: Array = serde_json::from_str(&serde_json::to_string(&array).unwrap()).unwrap();
    assert_eq!(back.to_vec::<f64>()?, array.to_vec::<f64>()?);
    Ok(())
}
