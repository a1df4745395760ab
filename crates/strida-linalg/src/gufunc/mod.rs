//! The generalised ufuncs behind the functions.
//!
//! The engine broadcasts the stacks, casts, and allocates the results. A loop copies each matrix
//! into working memory, in double precision and by columns, and calls `strida-decompose` on it.

mod loops;
mod small;
mod stacks;

use std::sync::OnceLock;

use strida_array::dtype::err;
use strida_array::ufunc::{CoreLengths, CoreSignature, Spec};
use strida_array::{Array, ArrayLike, ArrayRef, DType, Order, Result, Ufunc, c128};

use self::stacks::Body;
use crate::arguments::Precision;

/// A ufunc, which is built when it is first called.
pub(crate) struct Gufunc {
    name: &'static str,
    signature: &'static str,
    /// A letter for the dtype of each operand: `T` for that of the call, `R` and `C` for the real and
    /// complex ones of its precision, `d` for float64 and `i` for int32.
    dtypes: &'static str,
    /// The rough time of a matrix, in nanoseconds: for any, and per multiplication in `m n min(m, n)`.
    cost: [f32; 2],
    /// The loops for real and for complex matrices.
    bodies: [Body; 2],
    built: OnceLock<Result<Ufunc>>,
}

macro_rules! gufuncs {
    ($($static:ident: $name:literal, $signature:literal, $dtypes:literal, $cost:expr, $body:ident;)+) => {$(
        pub(crate) static $static: Gufunc = Gufunc {
            name: $name,
            signature: $signature,
            dtypes: $dtypes,
            cost: $cost,
            bodies: [loops::$body::<f64>, loops::$body::<c128>],
            built: OnceLock::new(),
        };
    )+};
}

// The dimension `k` is always the lesser of `m` and `n`.
gufuncs! {
    SOLVE: "solve", "(m,m),(m,p)->(m,p)", "TTT", [15.0, 0.1], solve;
    SOLVE_VECTOR: "solve", "(m,m),(m)->(m)", "TTT", [15.0, 0.1], solve;
    INV: "inv", "(m,m)->(m,m)", "TT", [15.0, 0.2], inv;
    INV_OR_NAN: "inv", "(m,m)->(m,m)", "TT", [100.0, 0.2], inv_or_nan;
    DET: "det", "(m,m)->()", "TT", [10.0, 0.1], det;
    SLOGDET: "slogdet", "(m,m)->(),()", "TTR", [20.0, 0.1], slogdet;
    CHOLESKY: "cholesky", "(m,m)->(m,m)", "TT", [80.0, 0.05], cholesky;
    QR_REDUCED: "qr", "(m,n)->(m,k),(k,n)", "TTT", [500.0, 0.2], qr;
    QR_COMPLETE: "qr", "(m,n)->(m,m),(m,n)", "TTT", [500.0, 0.2], qr;
    QR_R: "qr", "(m,n)->(k,n)", "TT", [300.0, 0.1], qr_r;
    QR_RAW: "qr", "(m,n)->(n,m),(k)", "TTT", [300.0, 0.1], qr_raw;
    EIGH: "eigh", "(m,m)->(m),(m,m)", "TRT", [1500.0, 0.6], eigh;
    EIGVALSH: "eigvalsh", "(m,m)->(m)", "TR", [800.0, 0.2], eigh;
    EIG: "eig", "(m,m)->(m),(m,m)", "TCC", [3000.0, 3.0], eig;
    EIGVALS: "eigvals", "(m,m)->(m)", "TC", [1500.0, 1.5], eig;
    SVD_FULL: "svd", "(m,n)->(k),(m,m),(n,n)", "TRTT", [2000.0, 1.0], svd;
    SVD_REDUCED: "svd", "(m,n)->(k),(m,k),(k,n)", "TRTT", [2000.0, 1.0], svd;
    SVDVALS: "svd", "(m,n)->(k)", "TR", [1000.0, 0.3], svd;
    SVDVALS_OR_NAN: "svd", "(m,n)->(k)", "TR", [1000.0, 0.3], svdvals_or_nan;
    LSTSQ: "lstsq", "(m,n),(m,p),()->(n,p),(p),(),(k)", "TTdTRiR", [3000.0, 1.0], lstsq;
}

impl Gufunc {
    /// The outputs for `inputs`, in C order.
    pub(crate) fn call<const N: usize>(&self, inputs: &[&ArrayRef]) -> Result<[Array; N]> {
        let outputs = self.run(inputs, None)?;
        outputs.try_into().map_err(|_| err!(Value, "{} does not have {N} outputs", self.name))
    }

    /// The output for `inputs`.
    pub(crate) fn single(&self, inputs: &[&ArrayRef]) -> Result<Array> {
        self.call(inputs).map(|[output]| output)
    }

    /// The transpose of the output for the transpose of `a`.
    pub(crate) fn transposed(&self, a: &ArrayRef) -> Result<Array> {
        Ok(self.run(&[a], Some([[-1, -2]; 2]))?.remove(0))
    }

    fn run(&self, inputs: &[&ArrayRef], axes: Option<[[isize; 2]; 2]>) -> Result<Vec<Array>> {
        let ufunc = self.built.get_or_init(|| self.build()).as_ref().map_err(Clone::clone)?;
        let typed = self.dtypes.bytes().take(inputs.len()).filter(|&code| code == b'T').count();
        let dtypes = self.dtypes(Precision::of(&inputs[..typed])?);
        let inputs = inputs.iter().map(|input| input.to_arg()).collect::<Result<Vec<_>>>()?;
        let call = ufunc.call(inputs).signature(dtypes).order(Order::C);
        match axes {
            Some(axes) => call.axes(axes).run_all(),
            None => call.run_all(),
        }
    }

    fn dtypes(&self, precision: Precision) -> impl Iterator<Item = DType> {
        self.dtypes.bytes().map(move |code| match code {
            b'T' => precision.dtype(),
            b'd' => DType::of::<f64>(),
            b'i' => DType::of::<i32>(),
            _ => Precision { is_complex: code == b'C', ..precision }.dtype(),
        })
    }

    fn build(&self) -> Result<Ufunc> {
        let signature: CoreSignature = self.signature.parse()?;
        let mut spec = Spec::generalized(self.name, signature.clone());
        if self.signature.contains('k') {
            let least =
                |lens: &mut CoreLengths<'_>| lens.set("k", lens.get("m")?.min(lens.get("n")?));
            spec = spec.computed_dimensions(least);
        }
        let ufunc = Ufunc::new(spec);
        for (is_complex, body) in [false, true].into_iter().zip(self.bodies) {
            for is_single in [true, false] {
                let dtypes = self.dtypes(Precision { is_single, is_complex });
                let classes: Vec<_> = dtypes.map(|dtype| dtype.class()).collect();
                // SAFETY: each of `loops` writes all its outputs at every position, or fails.
                ufunc.add_loop(unsafe {
                    stacks::new_loop(&signature, &classes, body, self.cost)
                }?)?;
            }
        }
        Ok(ufunc)
    }
}
