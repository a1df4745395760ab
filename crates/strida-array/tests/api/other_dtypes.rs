//! Dates, strings, raw bytes, records and bfloat16.

use strida::dtype::time::{BaseUnit, NAT};
use strida::dtype::{Kind, StorageOf, bf16};
use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{ErrorKind, Number, Result, arange_time, record};

/// An operand of a fixture: a dtype and bytes in hexadecimal, or a bare number.
enum Given {
    Array(Array),
    Number(Number),
}

impl Given {
    fn new(text: &str) -> Self {
        let Some((dtype, hex)) = text.split_once(' ') else {
            let float = |_| text.parse::<f64>().unwrap().into();
            return Self::Number(text.parse::<i64>().map_or_else(float, Number::from));
        };
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
        let dtype = DType::parse_numpy(dtype).unwrap();
        Self::Array(View::from_bytes(&bytes, dtype, -1).unwrap().copy().unwrap())
    }

    fn arg(&self) -> strida::Arg<'_> {
        match self {
            Self::Array(array) => array.to_arg().unwrap(),
            Self::Number(number) => number.to_arg().unwrap(),
        }
    }
}

fn shown(mut array: Array) -> String {
    if array.dtype().kind() == Kind::Float {
        for at in 0..array.size() {
            if array.item_at(at).unwrap().is_missing() {
                array.item_at_mut(at).unwrap().set_number(f64::NAN.into()).unwrap();
            }
        }
    }
    let bytes = array.operand().as_bytes().unwrap();
    format!(
        "{} {}",
        array.dtype(),
        bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    )
}

/// Checks that `answer` gives the column `expected` of every row.
fn check(fixture: &str, expected: usize, answer: impl Fn(&[&str]) -> Result<Vec<Array>>) {
    let rows: Vec<Vec<_>> =
        fixture.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let wrong = rows.iter().filter_map(|row| {
        let ours = match answer(row).map_err(|error| error.kind()) {
            Ok(arrays) => arrays.into_iter().map(shown).collect::<Vec<_>>().join(" and "),
            Err(ErrorKind::DType | ErrorKind::Cast | ErrorKind::NoLoop) => "!TypeError".into(),
            Err(kind) => format!("!{kind:?}Error"),
        };
        (ours != row[expected]).then(|| format!("{row:?} gave {ours}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(!rows.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn casts_match_numpy() {
    check(include_str!("../generated/other_casts.tsv"), 2, |row| {
        Ok(vec![Given::new(row[0]).arg().to_array()?.astype(DType::parse_numpy(row[1])?)?])
    });
}

#[test]
fn ufuncs_match_numpy() {
    check(include_str!("../generated/other_ufuncs.tsv"), 1, |row| {
        let ufunc = strida::ufuncs::ALL.iter().find(|ufunc| ufunc.name() == row[0]).unwrap();
        let operands: Vec<_> = row[2..].iter().map(|text| Given::new(text)).collect();
        ErrorState::all(Action::Ignore).scope(|| match &operands[..] {
            [a] => ufunc.call((a.arg(),)).run_all(),
            [a, b] => ufunc.call((a.arg(), b.arg())).run_all(),
            _ => unreachable!(),
        })
    });
}

fn read(texts: &[&str], dtype: &str) -> Array {
    Array::from_strs(texts, -1).unwrap().astype(dtype).unwrap()
}

fn texts(result: Result<Array>) -> Vec<String> {
    result.unwrap().to_strings().unwrap()
}

#[test]
fn extremes_of_many_times_see_a_nat_in_any_place() -> Result<()> {
    let (least, greatest) = (NAT + 1, i64::MAX);
    for (dtype, place) in [("M8[s]", 0), ("m8[D]", 1), ("M8[s]", 150), ("m8[D]", 299)] {
        for step in [1, 2] {
            let mut counts: Vec<i64> = (0..300 * step).map(|at| 50 - at as i64).collect();
            (counts[9 * step], counts[290 * step]) = (least, greatest);
            for (count, expected) in [(0, [least, greatest]), (NAT, [NAT, NAT])] {
                counts[place * step] = count;
                let all = Array::from_vec(counts.clone(), -1)?.into_view_as(dtype)?;
                let times = all.slice(s![..;step])?;
                // The same times as equal columns are reduced by other kernels.
                let columns = strida::repeat(times.expand_dims(1)?, 9, 1)?;
                for a in [&*times, &*columns] {
                    let of = |found: Result<Array>| found?.view_as("int64")?.max(..)?.item::<i64>();
                    assert_eq!([of(a.min(0))?, of(a.max(0))?], expected);
                    assert_eq!(
                        [of(FMIN.reduce(a).run())?, of(FMAX.reduce(a).run())?],
                        [least, greatest]
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn times_reduce_with_nat_as_nan() -> Result<()> {
    let dates = read(&["2001-05-06", "NaT", "1950-01-01"], "M8");
    assert_eq!(texts(dates.min(..)), ["NaT"]);
    assert_eq!(texts(FMIN.reduce(&dates).run()), ["1950-01-01"]);
    assert_eq!(texts(FMAX.reduce(&dates).run()), ["2001-05-06"]);
    assert!(dates.sum(..).is_err());

    let waits = Array::from_vec((1..=600_i64).collect(), [2, 300])?.into_view_as("m8[s]")?;
    assert_eq!(texts(waits.sum(..)), ["180300 seconds"]);
    assert_eq!(texts(waits.mean(1)), ["150 seconds", "450 seconds"]);
    assert_eq!(texts(waits.slice(s![.., ..0])?.sum(..)), ["0 seconds"]);
    Ok(())
}

#[test]
fn time_ranges_find_their_unit() -> Result<()> {
    let hours = Scalar::with_dtype(12_i64, DType::timedelta(BaseUnit::Hour))?;
    assert_eq!(
        texts(arange_time("2020", "2020-01-02", &hours, "M8")),
        ["2020-01-01T00", "2020-01-01T12"]
    );
    assert_eq!(texts(arange_time("1970-01-02", -3, -2, "M8")), ["1970-01-02", "1969-12-31"]);
    assert_eq!(texts(arange_time("2020-01-31", "2020-03", 1, ">M8[M]")), ["2020-01", "2020-02"]);
    assert_eq!(texts(arange_time(0, &hours, 7, "m8")), ["0 hours", "7 hours"]);

    let month = Scalar::with_dtype(1_i64, "m8[M]".parse()?)?;
    let kind = |result: Result<Array>| result.unwrap_err().kind();
    assert_eq!(kind(arange_time("2020-01-01", "2021", month, "M8")), ErrorKind::DType);
    assert_eq!(kind(arange_time("2020", NAT, 1, "M8")), ErrorKind::Value);
    assert_eq!(kind(arange_time("2020", "2021", 0, "M8")), ErrorKind::Value);
    Ok(())
}

#[test]
fn strings_go_in_and_come_out() -> Result<()> {
    let mut names = Array::from_strs(&["ab", "\u{1F600}", "", "b"], [2, 2])?;
    assert_eq!(names.itemsize(), 8);
    assert_eq!(strida::equal(&names, "b")?.to_vec::<bool>()?, [false, false, false, true]);
    assert_eq!(texts(strida::add(names.t(), "!")), ["ab!", "!", "\u{1F600}!", "b!"]);
    assert_eq!(texts(names.max(0)), ["ab", "\u{1F600}"]);
    assert!(names.sum(..).is_err());
    names.slice_mut(s![0])?.assign("é中z")?;
    assert_eq!(names.to_strings()?, ["é中", "é中", "", "b"]);

    let bytes = Array::from_byte_strings(&[&b"a\0b"[..], b"\xff\0"], -1)?;
    assert_eq!(bytes.as_byte_strings()?, [&b"a\0b"[..], b"\xff"]);
    assert!(names.as_byte_strings().is_err());
    Ok(())
}

#[derive(Clone, Default)]
struct Stars(usize);

impl strida::Element for Stars {
    const NAME: &'static str = "stars";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
        out.write_str(&"★".repeat(self.0))
    }

    fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.chars().count()))
    }
}

#[test]
fn any_dtype_with_a_text_form_casts_to_strings_and_back() -> Result<()> {
    let text = Array::from(vec![Stars(2), Stars(70)]).astype("U")?;
    assert_eq!(text.dtype(), &DType::unicode(70)?);
    let back = text.astype(DType::of::<Stars>())?;
    assert_eq!(back.map(|stars: Stars| stars.0 as u8)?.to_vec::<u8>()?, [2, 70]);
    Ok(())
}

#[test]
fn a_date_is_never_cut_short() {
    assert_eq!(read(&["2020-01-01"], "M8").astype("U9").unwrap_err().kind(), ErrorKind::Value);
}

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Particle {
    id: u32,
    position: [f32; 3],
    mass: f64,
}
record!(Particle { id, position, mass });

fn particles(count: u32) -> Array {
    (0..count).map(|id| Particle { id, position: [id as f32, 0.5, -1.0], mass: 2.0 }).collect()
}

#[test]
fn fields_are_views() -> Result<()> {
    let mut all = particles(3);
    assert_eq!(all.field("position")?.shape(), [3, 3]);
    assert_eq!(all.field("position")?.strides(), [24, 4]);
    *all.field_mut("mass")? *= array![1.0, 2.0, 3.0];
    assert_eq!(all.at::<Particle>(2)?, Particle { id: 2, position: [2.0, 0.5, -1.0], mass: 6.0 });
    assert_eq!(all.field("charge").unwrap_err().kind(), ErrorKind::Key);
    assert_eq!(all.into_field("id")?.to_vec::<u32>()?, [0, 1, 2]);
    Ok(())
}

#[test]
fn writing_some_fields_spares_the_others() -> Result<()> {
    let mut all = particles(2);
    all.fields_mut(&["mass", "id"])?.assign(7)?;
    assert_eq!(all.at::<Particle>(1)?, Particle { id: 7, position: [1.0, 0.5, -1.0], mass: 7.0 });
    let same_dtype = strida::zeros(2, all.fields(&["id"])?.dtype())?;
    all.fields_mut(&["id"])?.assign(same_dtype)?;
    assert_eq!(all.at::<Particle>(1)?, Particle { id: 0, position: [1.0, 0.5, -1.0], mass: 7.0 });
    Ok(())
}

#[test]
fn long_runs_of_misaligned_records_cast_and_compare() -> Result<()> {
    let all = particles(3000).into_reshape([3, 1000])?;
    let mut packed = all.astype(">u2,3>f8,i1")?;
    assert_eq!(packed.astype(all.dtype())?.to_vec::<Particle>()?, all.to_vec::<Particle>()?);

    let before = packed.copy()?;
    packed.field_mut("f1")?.set_at([2, 500, 1], f64::NAN)?;
    let differs = strida::not_equal(packed.t(), before.t())?;
    assert_eq!((differs.sum(..)?.item::<i64>()?, differs.at::<bool>([500, 2])?), (1, true));
    Ok(())
}

#[test]
fn bfloat16_works_across_pieces_and_rounds_integers_once() -> Result<()> {
    let counts = strida::arange(0, 1200, 1)?.astype("bfloat16")?;
    let odd = counts.slice(s![1..;2])?;
    let expected = odd.map(|x: bf16| bf16::from_f32(x.to_f32().sqrt()))?;
    assert_eq!(strida::sqrt(&odd)?.to_vec::<bf16>()?, expected.to_vec::<bf16>()?);
    assert_eq!(texts(odd.max(..)), ["1.2e+03"]);

    let above_a_tie = array![(1_i64 << 60) + (1 << 52) + 1].astype("bfloat16")?;
    assert_eq!(above_a_tie.astype("int64")?.item::<i64>()?, (1 << 60) + (1 << 53));
    Ok(())
}
