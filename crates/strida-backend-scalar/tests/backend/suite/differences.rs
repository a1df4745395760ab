//! Where the loops differ from NumPy on purpose. `docs/differences.md` lists them.

use strida_kernel::FpFlags;

/// Whether the processor has floating-point flags that strida reads.
const HAS_FLAGS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// One combination of inputs to a loop.
pub struct Case<'a> {
    pub name: &'a str,
    pub letters: &'a [char],
    /// The floats among the inputs.
    pub arguments: &'a [f64],
    /// Whether the function meets a bound, and is not exact.
    pub approximate: bool,
}

impl Case<'_> {
    fn is_complex(&self) -> bool {
        "FD".contains(self.letters[0])
    }

    fn any(&self, test: impl Fn(f64) -> bool) -> bool {
        self.arguments.iter().any(|&x| test(x.abs()))
    }

    /// NumPy's intermediate results overflow, or lose the angle to rounding.
    fn is_huge_complex_power(&self) -> bool {
        self.is_complex() && self.name.ends_with("power") && self.any(|x| x > 1e37 && x.is_finite())
    }

    /// Whether some errors of the loop come from the processor alone. `docs/backends.md` lists these.
    fn relies_on_flags(&self) -> bool {
        let arithmetic =
            "add subtract multiply divide square reciprocal sqrt degrees radians deg2rad rad2deg";
        match self.name {
            "cast" => "dD".contains(self.letters[0]) && "fF".contains(self.letters[1]),
            name => "efdFD".contains(self.letters[0]) && arithmetic.split(' ').any(|it| it == name),
        }
    }

    pub fn excuses_value(&self, got: &[f64], numpys: &[f64]) -> bool {
        match (self.name, self.letters[0]) {
            // NumPy goes through int64 for float16 alone.
            ("cast", 'e') => self.letters[1] == 'I' && self.any(|x| !x.is_finite()),
            // These are the special values of `exp`, less one. NumPy's plain product of `exp(x)` with
            // a sine or a cosine gives NaN, or overflows early.
            ("expm1", 'F' | 'D') => {
                numpys.iter().any(|x| !x.is_finite()) && self.any(|x| x > 88.0 || x.is_nan())
            }
            // NumPy adds 1 first, and so loses the real part near zero.
            ("log1p", 'F' | 'D') => {
                !self.any(|x| x > 0.01 || x.is_nan()) && (got[0] - numpys[0]).abs() < 1e-7
            }
            // NumPy rounds the angle to float32.
            ("exp2", 'F') => self.arguments[1].abs() >= 50.0 || self.arguments[0] >= 30.0,
            // C99 leaves these open.
            ("power" | "float_power", 'F' | 'D') if self.any(f64::is_nan) => {
                got[1].is_nan() && numpys[1].is_nan()
            }
            _ => self.is_huge_complex_power(),
        }
    }

    pub fn excuses_errors(&self, got: FpFlags, numpys: FpFlags) -> bool {
        let sum_of_powers = self.name.starts_with("logaddexp");
        let floored = ["floor_divide", "divmod"].contains(&self.name);
        let tiny = self.approximate && self.any(|x| x != 0.0 && x < 1.2e-38);
        // NumPy shows errors of intermediate results, and of comparing a NaN.
        let mut spurious = FpFlags::NONE;
        if sum_of_powers || floored || tiny || self.approximate && self.is_complex() {
            spurious |= FpFlags::UNDERFLOW;
        }
        if (sum_of_powers || self.is_complex()) && self.any(f64::is_nan)
            || floored && got.contains(FpFlags::OVERFLOW)
        {
            spurious |= FpFlags::INVALID;
        }
        // Its float16 `tanh` alone is silent about an inexact subnormal result.
        let silent = self.name == "tanh"
            && self.letters[0] == 'e'
            && got == FpFlags::UNDERFLOW
            && self.any(|x| x < 6e-5);
        // IEEE 754 lets a fused `inf * 0 + NaN` raise "invalid" or not. Arm does, and x86-64 does not.
        let fused = cfg!(target_arch = "aarch64")
            && self.name == "multiply"
            && self.is_complex()
            && got == FpFlags::INVALID
            && self.any(f64::is_nan)
            && self.any(f64::is_infinite)
            && self.any(|x| x == 0.0);
        let unseen = !HAS_FLAGS && self.relies_on_flags() && numpys.contains(got);
        let other_values = self.name == "expm1" && self.is_complex() && self.any(|x| x > 88.0);
        got == numpys
            || got == numpys.without(spurious)
            || silent
            || fused
            || unseen
            || other_values
            || self.is_huge_complex_power()
    }
}
