//! Gives another library's tensor type NumPy's ufuncs, with no `strida` and no copy: every call
//! reads and writes the tensors' own memory.

use strida_dtype::Result;
use strida_layout::{AxisSet, Layout};
use strida_memory::{OperandView, OperandViewMut, Transform};
use strida_ufunc::builtin::{ADD, DIVIDE, MATMUL, MAXIMUM};
use strida_ufunc::{CallOptions, Input, Output, ReduceOptions, Ufunc};

/// The other library's type, which counts its strides in elements.
struct Tensor {
    data: Vec<f32>,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

impl Tensor {
    fn matrix<const N: usize>(rows: &[[f32; N]]) -> Self {
        Self { data: rows.concat(), shape: vec![rows.len(), N], strides: vec![N as isize, 1] }
    }

    fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// All the glue that it takes. Making a view checks the layout against the slice.
impl Tensor {
    fn layout(&self) -> Result<Layout> {
        let bytes: Vec<_> = self.strides.iter().map(|n| n * size_of::<f32>() as isize).collect();
        Ok(Layout::new(&self.shape, &bytes)?)
    }

    fn view(&self) -> Result<OperandView<'_>> {
        OperandView::from_slice(&self.data, self.layout()?, 0)
    }

    fn view_mut(&mut self) -> Result<OperandViewMut<'_>> {
        let layout = self.layout()?;
        OperandViewMut::from_slice(&mut self.data, layout, 0)
    }

    /// `self = ufunc(inputs)`, where `Input::Output(0)` stands for `self`.
    fn assign(&mut self, ufunc: &Ufunc, inputs: &[Input<'_>]) -> Result<()> {
        let mut output = self.view_mut()?;
        ufunc.call(inputs, &mut [Output::Given(&mut output)], &CallOptions::default())
    }
}

fn main() -> Result<()> {
    // The `install` of strida-backend-avx2, -avx512 or -neon would give the same results, sooner.
    strida_backend_scalar::install();

    let x = Tensor::matrix(&[[1.0, 2.0], [3.0, -1.0]]);
    let weights = Tensor::matrix(&[[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]]).transposed();
    let bias = Tensor::matrix(&[[1.0, 0.0, -1.0]]);
    let (x, weights, bias) = (x.view()?, weights.view()?, bias.view()?);

    // y = maximum(x @ weights + bias, 0)
    let mut y = Tensor::matrix(&[[0.0; 3]; 2]);
    y.assign(&MATMUL, &[Input::Operand(&x), Input::Operand(&weights)])?;
    y.assign(&ADD, &[Input::Output(0), Input::Operand(&bias)])?;
    y.assign(&MAXIMUM, &[Input::Output(0), Input::Number(0.into())])?;
    println!("activations: {:?}", y.data);
    assert_eq!(y.data, [2.0, 4.0, 2.0, 4.0, 0.0, 1.0]);

    // y /= y.sum(axis=1)[:, None]
    let rows = y.view()?;
    let sums = ADD.reduce(&rows, AxisSet::single(1), &ReduceOptions::default())?;
    let column = sums.transform(&Transform::ExpandDims(&[1]))?;
    y.assign(&DIVIDE, &[Input::Output(0), Input::Operand(&column)])?;
    println!("shares: {:?}", y.data);
    assert_eq!(y.data, [0.25, 0.5, 0.25, 0.8, 0.0, 0.2]);

    // A mistake is an error that names the shapes.
    let error = y.assign(&ADD, &[Input::Output(0), Input::Operand(&x)]).unwrap_err();
    println!("y + x: {error}");
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
