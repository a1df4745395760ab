//! The table of ufuncs: one row for each.

use super::table::Promotion::{Common, Compare, Ldexp, Logical, TrueDivide, Where};
use super::table::{Identity, Ufunc};

const ALL: &str = "?bBhHiIlLefdFD";
const NUMBERS: &str = "bBhHiIlLefdFD";
const ORDERED: &str = "?bBhHiIlLefd";
const REALS: &str = "bBhHiIlLefd";
const BITS: &str = "?bBhHiIlL";
const INTEGERS: &str = "bBhHiIlL";
const FLOATS: &str = "efd";
const INEXACT: &str = "efdFD";

const fn unary(name: &'static str, types: &'static str, doc: &'static str) -> Ufunc {
    Ufunc::new(name, "T->T", types, doc)
}

const fn binary(name: &'static str, types: &'static str, doc: &'static str) -> Ufunc {
    Ufunc::new(name, "TT->T", types, doc)
}

const fn test(name: &'static str, types: &'static str, doc: &'static str) -> Ufunc {
    Ufunc::new(name, "T->?", types, doc)
}

const fn comparison(name: &'static str, doc: &'static str) -> Ufunc {
    Ufunc::new(name, "TT->?", ALL, doc).also(&["lL->?", "Ll->?"]).by(Compare)
}

const fn logical(name: &'static str, identity: Identity, doc: &'static str) -> Ufunc {
    Ufunc::new(name, "TT->?", ALL, doc).reduces(identity).by(Logical)
}

const fn extremum(name: &'static str, doc: &'static str) -> Ufunc {
    binary(name, ALL, doc).reduces(Identity::None).by(Common)
}

/// The elementwise ufuncs of NumPy's main namespace, and `clip` and `where`.
pub const UFUNCS: &[Ufunc] = &[
    // Arithmetic
    binary("add", ALL, "The sum.").reduces(Identity::Zero).widening().by(Common),
    binary("subtract", NUMBERS, "The difference.").by(Common),
    binary("multiply", ALL, "The product.").reduces(Identity::One).widening().by(Common),
    binary("divide", INEXACT, "The quotient, as a float.").alias(&["true_divide"]).by(TrueDivide),
    binary("floor_divide", REALS, "The quotient, rounded down."),
    binary("remainder", REALS, "The remainder, with the sign of the divisor.").alias(&["mod"]),
    binary("fmod", REALS, "The remainder, with the sign of the dividend."),
    Ufunc::new("divmod", "TT->TT", REALS, "The quotient rounded down, and the remainder."),
    binary("power", NUMBERS, "The first input raised to the second.").alias(&["pow"]),
    binary("float_power", "dD", "The first input raised to the second, in double precision."),
    unary("negative", NUMBERS, "The value with its sign changed.").by(Common),
    unary("positive", NUMBERS, "The value unchanged.").by(Common),
    Ufunc::new("absolute", "T->R", ALL, "The distance from zero.").alias(&["abs"]),
    unary("fabs", FLOATS, "The distance from zero, as a float."),
    unary("sign", NUMBERS, "The value scaled to a magnitude of one, or zero.").by(Common),
    binary("heaviside", FLOATS, "0 below zero, 1 above it, and the second input at zero."),
    unary("conjugate", NUMBERS, "The complex conjugate.").alias(&["conj"]),
    unary("square", NUMBERS, "The value times itself."),
    unary("reciprocal", NUMBERS, "One divided by the value, in the value's own dtype."),
    unary("sqrt", INEXACT, "The principal square root."),
    unary("cbrt", FLOATS, "The real cube root."),
    binary("gcd", INTEGERS, "The greatest common divisor.").reduces(Identity::Zero).by(Common),
    binary("lcm", INTEGERS, "The least common multiple.").by(Common),
    // Exponentials and logarithms
    unary("exp", INEXACT, "e raised to the value."),
    unary("exp2", INEXACT, "2 raised to the value."),
    unary("expm1", INEXACT, "`exp(x) - 1`, accurate near zero."),
    unary("log", INEXACT, "The natural logarithm."),
    unary("log2", INEXACT, "The logarithm to base 2."),
    unary("log10", INEXACT, "The logarithm to base 10."),
    unary("log1p", INEXACT, "`log(1 + x)`, accurate near zero."),
    binary("logaddexp", FLOATS, "`log(exp(a) + exp(b))`, without overflow.")
        .reduces(Identity::MinusInfinity),
    binary("logaddexp2", FLOATS, "`log2(exp2(a) + exp2(b))`, without overflow.")
        .reduces(Identity::MinusInfinity),
    // Angles
    unary("sin", INEXACT, "The sine of an angle in radians."),
    unary("cos", INEXACT, "The cosine of an angle in radians."),
    unary("tan", INEXACT, "The tangent of an angle in radians."),
    unary("arcsin", INEXACT, "The inverse sine, in radians.").alias(&["asin"]),
    unary("arccos", INEXACT, "The inverse cosine, in radians.").alias(&["acos"]),
    unary("arctan", INEXACT, "The inverse tangent, in radians.").alias(&["atan"]),
    binary("arctan2", FLOATS, "The angle of the point `(x, y)`, given `y` first.")
        .alias(&["atan2"]),
    binary("hypot", FLOATS, "`sqrt(a * a + b * b)`, without overflow.").reduces(Identity::Zero),
    unary("sinh", INEXACT, "The hyperbolic sine."),
    unary("cosh", INEXACT, "The hyperbolic cosine."),
    unary("tanh", INEXACT, "The hyperbolic tangent."),
    unary("arcsinh", INEXACT, "The inverse hyperbolic sine.").alias(&["asinh"]),
    unary("arccosh", INEXACT, "The inverse hyperbolic cosine.").alias(&["acosh"]),
    unary("arctanh", INEXACT, "The inverse hyperbolic tangent.").alias(&["atanh"]),
    unary("degrees", FLOATS, "An angle in radians, as degrees."),
    unary("radians", FLOATS, "An angle in degrees, as radians."),
    unary("rad2deg", FLOATS, "An angle in radians, as degrees."),
    unary("deg2rad", FLOATS, "An angle in degrees, as radians."),
    // Bits
    binary("bitwise_and", BITS, "The bits set in both inputs.").reduces(Identity::MinusOne),
    binary("bitwise_or", BITS, "The bits set in either input.").reduces(Identity::Zero),
    binary("bitwise_xor", BITS, "The bits set in exactly one input.").reduces(Identity::Zero),
    unary("invert", BITS, "The value with every bit flipped.")
        .alias(&["bitwise_invert", "bitwise_not"]),
    binary("left_shift", INTEGERS, "The bits moved up, with zeros coming in.")
        .alias(&["bitwise_left_shift"]),
    binary("right_shift", INTEGERS, "The bits moved down, keeping the sign.")
        .alias(&["bitwise_right_shift"]),
    Ufunc::new("bitwise_count", "T->B", INTEGERS, "The number of bits set in the magnitude."),
    // Comparisons and logic
    comparison("equal", "Whether the inputs are equal."),
    comparison("not_equal", "Whether the inputs differ."),
    comparison("less", "Whether the first input is below the second."),
    comparison("less_equal", "Whether the first input is at most the second."),
    comparison("greater", "Whether the first input is above the second."),
    comparison("greater_equal", "Whether the first input is at least the second."),
    logical("logical_and", Identity::True, "Whether both inputs are non-zero."),
    logical("logical_or", Identity::False, "Whether either input is non-zero."),
    logical("logical_xor", Identity::False, "Whether exactly one input is non-zero."),
    test("logical_not", ALL, "Whether the value is zero.").by(Logical),
    extremum("maximum", "The larger input, or NaN if either is."),
    extremum("minimum", "The smaller input, or NaN if either is."),
    extremum("fmax", "The larger input, passing over NaN."),
    extremum("fmin", "The smaller input, passing over NaN."),
    Ufunc::new("clip", "TTT->T", ALL, "The value held between a lower and an upper bound.")
        .by(Common),
    Ufunc::new("where", "?TT->T", ALL, "The second input where the first is true, else the third.")
        .by(Where),
    // The parts of floats
    test("isfinite", ALL, "Whether the value is neither infinite nor NaN."),
    test("isinf", ALL, "Whether the value is infinite."),
    test("isnan", ALL, "Whether the value is NaN."),
    test("isnat", "", "Whether a date or a duration is NaT.").by(Common),
    test("signbit", FLOATS, "Whether the sign bit is set, as it is in -0.0."),
    binary("copysign", FLOATS, "The first input with the sign of the second."),
    binary("nextafter", FLOATS, "The float next to the first input, towards the second."),
    unary("spacing", FLOATS, "The step to the next float away from zero."),
    Ufunc::new("modf", "T->TT", FLOATS, "The fractional part and the whole part."),
    Ufunc::new(
        "frexp",
        "T->Ti",
        FLOATS,
        "The mantissa, from 0.5 up to 1, and the exponent of two.",
    ),
    Ufunc::new("ldexp", "Ti->T", FLOATS, "The first input times 2 raised to the second.")
        .also(&["el->e", "fl->f", "dl->d"])
        .by(Ldexp),
    unary("floor", ORDERED, "The value rounded down."),
    unary("ceil", ORDERED, "The value rounded up."),
    unary("trunc", ORDERED, "The value rounded towards zero."),
    unary("rint", INEXACT, "The nearest whole number, with ties going to the even one."),
];
