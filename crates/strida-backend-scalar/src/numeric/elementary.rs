//! The elementary functions of floats: the vector algorithms, on one lane.

use strida_kernel::FpFlags;
use strida_simd::portable::One;
use strida_simd::{Float, backend, math};

use super::each::Flagged;

macro_rules! one_lane {
    ($($($module:ident)::+ { $($name:ident $arguments:tt)+ })+) => {$(
        one_lane!(@group [$($module)::+] $($name $arguments)+);
    )+};
    (@group $module:tt $($name:ident $arguments:tt)+) => {$(
        one_lane!(@one $module $name $arguments);
    )+};
    (@one [$($module:tt)+] $name:ident($($argument:ident),+)) => {
        #[inline]
        pub(crate) fn $name<T>($($argument: T),+) -> Flagged<T>
        where
            One<T>: Float,
        {
            let mut flags = FpFlags::NONE;
            Flagged($($module)+::$name($(One($argument),)+ &mut flags).0, flags)
        }
    };
}

one_lane! {
    math {
        exp(x) exp2(x) expm1(x) log(x) log2(x) log10(x) log1p(x) cbrt(x) hypot(x, y)
        sin(x) cos(x) tan(x) arcsin(x) arccos(x) arctan(x) arctan2(y, x)
        sinh(x) cosh(x) tanh(x) arcsinh(x) arccosh(x) arctanh(x) logaddexp(x, y) logaddexp2(x, y)
    }
    backend { power(x, y) }
}

pub(crate) use power as float_power;
