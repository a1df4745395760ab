//! The example in the docs of each ufunc's function. They run as doc tests.

use super::table::Ufunc;

/// A call and its result: `==` one that is exact, and `~` one that is rounded. Two results stand in
/// parentheses.
const EXAMPLES: &str = "
    add([1, 2], 10) == [11, 12]
    subtract([1, 2], [3, 1]) == [-2, 1]
    multiply([1, 2], 0.5) == [0.5, 1.0]
    divide([1, 2], 4) == [0.25, 0.5]
    floor_divide([7, -7], 2) == [3, -4]
    remainder([7, -7], 3) == [1, 2]
    fmod([7, -7], 3) == [1, -1]
    divmod([7, -7], 3) == (array![2, -3], array![1, 2])
    power([2, 3], 3) == [8, 27]
    float_power([2, 4], -1) == [0.5, 0.25]
    negative([1, -2]) == [-1, 2]
    positive([1, -2]) == [1, -2]
    absolute([1, -2]) == [1, 2]
    fabs([1, -2]) == [1.0, 2.0]
    sign([-3, 0, 8]) == [-1, 0, 1]
    heaviside([-3.0, 0.0, 8.0], 0.5) == [0.0, 0.5, 1.0]
    conjugate([strida::c128::new(1.0, 2.0)]) == [strida::c128::new(1.0, -2.0)]
    square([3, -4]) == [9, 16]
    reciprocal([2.0, 0.25]) == [0.5, 4.0]
    sqrt([4, 9]) == [2.0, 3.0]
    cbrt([8, -27]) ~ [2.0, -3.0]
    gcd([12, 7], 18) == [6, 1]
    lcm([4, 7], 6) == [12, 42]
    exp([0, 2]) ~ [1.0, 7.389056]
    exp2([-1, 10]) == [0.5, 1024.0]
    expm1([1e-20]) == [1e-20]
    log([1, 100]) ~ [0.0, 4.605170]
    log2([0.5, 1024.0]) == [-1.0, 10.0]
    log10([0.1, 1000.0]) ~ [-1.0, 3.0]
    log1p([1e-20]) == [1e-20]
    logaddexp([1000.0], [1000.0]) ~ [1000.693147]
    logaddexp2([3.0], [3.0]) == [4.0]
    sin([0, 1]) ~ [0.0, 0.841471]
    cos([0, 1]) ~ [1.0, 0.540302]
    tan([0, 1]) ~ [0.0, 1.557408]
    arcsin([0.0, 0.25]) ~ [0.0, 0.252680]
    arccos([1.0, 0.25]) ~ [0.0, 1.318116]
    arctan([0, 2]) ~ [0.0, 1.107149]
    arctan2([1, 1], [2, -2]) ~ [0.463648, 2.677945]
    hypot([3, 5], [4, 12]) == [5.0, 13.0]
    sinh([0, 1]) ~ [0.0, 1.175201]
    cosh([0, 1]) ~ [1.0, 1.543081]
    tanh([0, 1]) ~ [0.0, 0.761594]
    arcsinh([0, 1]) ~ [0.0, 0.881374]
    arccosh([1, 2]) ~ [0.0, 1.316958]
    arctanh([0.0, 0.5]) ~ [0.0, 0.549306]
    degrees([std::f64::consts::PI]) == [180.0]
    radians([180]) == [std::f64::consts::PI]
    rad2deg([std::f64::consts::PI]) == [180.0]
    deg2rad([180]) == [std::f64::consts::PI]
    bitwise_and([0b1100], 0b1010) == [0b1000]
    bitwise_or([0b1100], 0b1010) == [0b1110]
    bitwise_xor([0b1100], 0b1010) == [0b0110]
    invert([0_u8, 15]) == [255, 240]
    left_shift([1, 3], 2) == [4, 12]
    right_shift([8, -8], 2) == [2, -2]
    bitwise_count([7, 256]) == [3, 1]
    equal([1, 2, 3], 2) == [false, true, false]
    not_equal([1, 2, 3], 2) == [true, false, true]
    less([1, 2, 3], 2) == [true, false, false]
    less_equal([1, 2, 3], 2) == [true, true, false]
    greater([1, 2, 3], 2) == [false, false, true]
    greater_equal([1, 2, 3], 2) == [false, true, true]
    logical_and([0, 5, 5], [1, 0, 2]) == [false, false, true]
    logical_or([0, 5, 0], [0, 0, 2]) == [false, true, true]
    logical_xor([0, 5, 5], [0, 0, 2]) == [false, true, false]
    logical_not([0, 5]) == [true, false]
    maximum([-1, 4], 0) == [0, 4]
    minimum([-1, 4], 0) == [-1, 0]
    fmax([f64::NAN, 4.0], 1) == [1.0, 4.0]
    fmin([f64::NAN, -4.0], 1) == [1.0, -4.0]
    isfinite([1.0, f64::INFINITY, f64::NAN]) == [true, false, false]
    isinf([1.0, f64::INFINITY, f64::NAN]) == [false, true, false]
    isnan([1.0, f64::INFINITY, f64::NAN]) == [false, false, true]
    isnat(Array::from_strs(&[\"2026-01\", \"NaT\"], 2)?.astype(\"M8[M]\")?) == [false, true]
    signbit([-0.0, 0.0]) == [true, false]
    copysign([2.0, 3.0], -1) == [-2.0, -3.0]
    nextafter([1.0], 2.0) == [1.0 + f64::EPSILON]
    spacing([1.0]) == [f64::EPSILON]
    modf([2.5, -1.25]) == (array![0.5, -0.25], array![2.0, -1.0])
    frexp([12.0]) == (array![0.75], array![4])
    ldexp([0.75], [4]) == [12.0]
    floor([1.5, -1.5]) == [1.0, -2.0]
    ceil([1.5, -1.5]) == [2.0, -1.0]
    trunc([1.5, -1.5]) == [1.0, -1.0]
    rint([0.5, 1.5, 2.5]) == [0.0, 2.0, 2.0]
";

/// The example of `ufunc`, as lines of a doc comment.
pub fn example(Ufunc { name, .. }: &Ufunc) -> String {
    let mut rows = EXAMPLES.lines().map(str::trim);
    let row = rows.find(|row| row.split('(').next() == Some(name));
    let row = row.unwrap_or_else(|| panic!("{name} needs an example"));
    let check = match (row.split_once(" == "), row.split_once(" ~ ")) {
        (Some((call, pair)), _) if pair.starts_with('(') => {
            format!("assert_eq!(strida::{call}?, {pair});")
        }
        (Some((call, list)), _) => format!("assert_eq!(strida::{call}?, array!{list});"),
        (_, Some((call, list))) => {
            format!("assert!(strida::allclose(strida::{call}?, array!{list})?);")
        }
        _ => panic!("the example of {name} has no result"),
    };
    format!(
        "/// ```\n/// # use strida::prelude::*;\n/// {check}\n/// # Ok::<(), strida::Error>(())\n/// ```\n"
    )
}
