//! `matmul`, `vecdot`, `matvec` and `vecmat`.
//!
//! Each is a stack of matrix products in which some lengths are 1. They have a loop for every class
//! that `multiply` and `add` keep to, which uses a [`MatMul`] kernel if the class has one.

use alloc::sync::Arc;
use alloc::vec::Vec;

use strida_dtype::{Casting, Class, DType, Result, Scalar, can_cast, err};
use strida_iter::raw::{Access, Copier, OneBlock, Place, StackOperand, StackPlan};
use strida_kernel::{
    Context, CoreOperand, CoreSignature, Key, Loop, MatMul, Op, Product, Registered, Strided, find,
    fp,
};
use strida_layout::{Dims, Layout, Order};
use strida_memory::{Operand, OwnedOperand};
use strida_platform::Lazy;

use super::panels::{self, cost, in_panels};
use super::sums::Arithmetic;
use crate::builtin::{ADD, CONJUGATE, MULTIPLY};
use crate::call::is_ready;
use crate::ufunc::KernelRef;
use crate::{Input, Spec, Ufunc, reporting};

/// The matrix product, `(n?,k),(k,m?)->(n?,m?)`.
pub static MATMUL: Ufunc = Ufunc::new(Spec::for_product(Op::new("matmul"), Form::MatMul));
/// The dot product of vectors, the first of them conjugated: `(n),(n)->()`.
pub static VECDOT: Ufunc = Ufunc::new(Spec::for_product(Op::new("vecdot"), Form::VecDot));
/// The product of a matrix and a vector, `(m,n),(n)->(m)`.
pub static MATVEC: Ufunc = Ufunc::new(Spec::for_product(Op::new("matvec"), Form::MatVec));
/// The product of a conjugated vector and a matrix, `(n),(n,m)->(m)`.
pub static VECMAT: Ufunc = Ufunc::new(Spec::for_product(Op::new("vecmat"), Form::VecMat));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    MatMul,
    VecDot,
    MatVec,
    VecMat,
}

impl Form {
    pub(crate) fn signature(self) -> &'static CoreSignature {
        static ALL: Lazy<[CoreSignature; 4]> = Lazy::new(|| {
            ["(n?,k),(k,m?)->(n?,m?)", "(n),(n)->()", "(m,n),(n)->(m)", "(n),(n,m)->(m)"]
                .map(|text| text.parse().expect("the signatures are well formed"))
        });
        &ALL[self as usize]
    }

    /// The loops that follow from those of `multiply` and `add`.
    pub(crate) fn loops(self) -> Vec<KernelRef<Loop>> {
        let (adds, conjugates) = (ADD.all_loops(), CONJUGATE.all_loops());
        let keeps_to =
            |kernel: &KernelRef<Loop>, class| kernel.classes().iter().all(|&own| own == class);
        let derive = |multiply: KernelRef<Loop>| {
            let class = Some(multiply.classes()[0]).filter(|&class| keeps_to(&multiply, class))?;
            let among =
                |loops: &[KernelRef<Loop>]| loops.iter().find(|own| keeps_to(own, class)).cloned();
            let conjugate = among(&conjugates).filter(|_| self.conjugates());
            self.derive(class, Arithmetic { multiply, add: among(&adds)?, conjugate }).ok()
        };
        MULTIPLY.all_loops().into_iter().filter_map(derive).collect()
    }

    fn derive(self, class: Class, arithmetic: Arithmetic) -> Result<KernelRef<Loop>> {
        let single = DType::of::<f32>();
        let widened = class.dtype().is_some_and(|dtype| {
            dtype.is_half_size_float() && can_cast(dtype, &single, Casting::Safe)
        });
        let kernel =
            find::<MatMul>(Op::ONLY, Key::Classes(&[if widened { single.class() } else { class }]));
        let backend = kernel.map_or(arithmetic.multiply.backend(), Registered::backend);
        // SAFETY: `run` keeps the contract for this form's signature. It uses a kernel only for its
        // class, and the elementwise loops only on dtypes that they resolve.
        let mut derived =
            unsafe { Loop::from_raw_core(self.signature(), &[class; 2], &[class], run) }?;
        if arithmetic.multiply.fixed_dtypes().is_none() {
            let multiply = arithmetic.multiply.clone();
            derived =
                derived.with_resolver(move |inputs, outputs| multiply.resolve(inputs, outputs));
        }
        let recipe =
            Recipe { form: self, kernel: kernel.map(|kernel| **kernel), widened, arithmetic };
        // It has no cost for the caller to split by, since it splits its own work more finely.
        Ok(KernelRef::Own(Arc::new(Registered::new(
            backend,
            derived.with_cost(0.0).with_data(recipe),
        ))))
    }

    fn conjugates(self) -> bool {
        matches!(self, Self::VecDot | Self::VecMat)
    }

    fn has_rows_and_columns(self) -> (bool, bool) {
        (matches!(self, Self::MatMul | Self::MatVec), matches!(self, Self::MatMul | Self::VecMat))
    }

    /// The operands of a loop as matrices. The result's lengths may be zero, and so may the depth.
    fn product(self, count: usize, operands: &[CoreOperand<'_>]) -> Product {
        let (has_rows, has_columns) = self.has_rows_and_columns();
        let matrix = |operand: &CoreOperand<'_>, tall: bool, wide: bool| {
            let axis = |has, axis: usize| {
                if has { (operand.shape[axis], operand.strides[axis]) } else { (1, 0) }
            };
            let ((rows, down), (columns, across)) = (axis(tall, 0), axis(wide, usize::from(tall)));
            (Strided::new(operand.ptr, across, down), rows, columns)
        };
        let (left, rows, depth) = matrix(&operands[0], has_rows, true);
        let (right, _, columns) = matrix(&operands[1], true, has_columns);
        let (result, ..) = matrix(&operands[2], has_rows, has_columns);
        let mut product = Product::new([left, right, result], [rows, depth, columns]);
        product.steps = [0, 1, 2].map(|index| operands[index].step);
        (product.count, product.conjugate) = (count, self.conjugates());
        product
    }
}

/// How the loop of one class multiplies.
pub(super) struct Recipe {
    form: Form,
    kernel: Option<MatMul>,
    /// Whether the kernel is that of float32, for a smaller float whose own sums would stall.
    widened: bool,
    arithmetic: Arithmetic,
}

impl Recipe {
    /// # Safety
    /// The product keeps the contract of [`MatMul`] for `dtypes`, which the loop resolved, except that
    /// lengths may be zero. Results that own resources are valid.
    pub(super) unsafe fn multiply(&self, product: &Product, dtypes: &[DType]) -> Result<()> {
        // SAFETY: the caller's promise, and no length is zero after the first two arms.
        unsafe {
            match self.kernel {
                _ if [product.count, product.rows, product.columns].contains(&0) => Ok(()),
                _ if product.depth == 0 => fill_with_zeros(product, &dtypes[2]),
                Some(kernel) if self.widened => through_single(kernel, product, &dtypes[0]),
                Some(kernel) => panels::multiply(kernel, product, &dtypes[0]),
                None => self.arithmetic.multiply_matrices(product, dtypes),
            }
        }
    }
}

unsafe fn run(context: &Context<'_>, count: usize, operands: &[CoreOperand<'_>]) -> Result<()> {
    let recipe = context.data::<Recipe>().ok_or_else(|| err!(NoLoop, "the loop lost its data"))?;
    // SAFETY: the caller's side of `CoreFn` covers the product.
    unsafe { recipe.multiply(&recipe.form.product(count, operands), context.dtypes()) }
}

impl Form {
    /// Calls `ufunc`, which has this form, into a new result. One small product whose kernel can read
    /// the factors in place is one block, and is also one panel.
    pub(crate) fn apply(
        self,
        ufunc: &Ufunc,
        left: &Operand,
        right: &Operand,
        casting: Casting,
    ) -> Result<OwnedOperand> {
        let planned =
            || ufunc.apply_planned(&[Input::Operand(left), Input::Operand(right)], casting);
        let Some((mut product, is_matrix)) = self.unstacked(left, right) else {
            return self.apply_stacked(ufunc, left, right).unwrap_or_else(planned);
        };
        let Product { rows, depth, columns, .. } = product;
        if let Some(dispatch) =
            ufunc.try_dispatch(&[Some(left.dtype().class()), Some(right.dtype().class())])
            && let Some(dtypes @ [a, b, dtype]) = dispatch.dtypes.as_deref()
            && OneBlock::admits(
                rows.saturating_mul(depth).saturating_mul(columns),
                cost(1, dtype.itemsize()),
            )
            && is_ready(left, a)
            && is_ready(right, b)
            && !dispatch.kernel.prepares()
            && let Some(&Recipe { kernel: Some(MatMul(kernel)), widened: false, form, .. }) =
                Context::new(&dispatch.kernel, dtypes, &[])?.data()
            && form == self
            && !panels::gathers_vector(&product, dtype.itemsize())
        {
            let shape = match is_matrix {
                [true, true] => &[rows, columns][..],
                [false, false] => &[],
                _ => &[rows * columns],
            };
            // SAFETY: the factors are of the kernel's dtype, and no length is zero. The kernel writes
            // every element of the new result.
            return unsafe {
                OwnedOperand::filled(
                    shape,
                    dtype,
                    Order::C,
                    #[inline(always)]
                    |first| {
                        product.matrices[2] = Strided::dense(first, dtype.itemsize(), columns);
                        reporting(
                            ufunc,
                            #[inline(always)]
                            || {
                                fp::counting(dispatch.kernel.flags(), || kernel(&product));
                                Ok(())
                            },
                        )
                    },
                )
            };
        }
        planned()
    }

    /// As [`apply`](Self::apply), if the factors are stacks along one axis, of the same length, that the
    /// loop can read in place. They are then one call of it.
    #[inline(never)]
    fn apply_stacked(
        self,
        ufunc: &Ufunc,
        left: &Operand,
        right: &Operand,
    ) -> Option<Result<OwnedOperand>> {
        let (has_rows, has_columns) = self.has_rows_and_columns();
        let ranks = [2 + usize::from(has_rows), 2 + usize::from(has_columns)];
        let (a, b) = (left.shape(), right.shape());
        ([a.len(), b.len()] == ranks && a[0] > 1 && a[0] == b[0] && a[a.len() - 1] == b[1])
            .then_some(())?;
        let dispatch =
            ufunc.try_dispatch(&[Some(left.dtype().class()), Some(right.dtype().class())])?;
        let dtypes = dispatch.dtypes.as_deref()?;
        let shape: Dims<_> = a[..a.len() - 1].iter().chain(&b[2..]).copied().collect();
        let is_block = OneBlock::admits(left.size().max(right.size()), 0.0)
            && is_ready(left, &dtypes[0])
            && is_ready(right, &dtypes[1])
            && dtypes[2].is_plain()
            && !shape.contains(&0)
            && !dispatch.kernel.prepares();
        let context = Context::new(&dispatch.kernel, dtypes, &[]).ok().filter(|_| is_block)?;
        context.data::<Recipe>().filter(|recipe| recipe.form == self)?;
        // SAFETY: the shapes agree with this form's signature, and the loop takes these dtypes. It
        // writes every element of the new, dense result, or fails and that is dropped unread.
        let run = || unsafe {
            let layout = Layout::contiguous(&shape, dtypes[2].itemsize(), Order::C)?;
            let result = OwnedOperand::uninit(layout, dtypes[2].clone())?;
            let operands = [left, right, &result].map(|it| {
                CoreOperand::new(
                    it.as_ptr().cast_mut(),
                    it.strides()[0],
                    &it.shape()[1..],
                    &it.strides()[1..],
                )
            });
            reporting(ufunc, || context.run_core(shape[0], &operands))?;
            Ok(result)
        };
        Some(run())
    }

    /// The product of factors that have no stack and agree in length, still without its result, and
    /// whether each is a matrix.
    #[inline(always)]
    fn unstacked(self, left: &Operand, right: &Operand) -> Option<(Product, [bool; 2])> {
        let (rows, depth, first) = match (left.shape(), left.strides()) {
            (&[depth], &[along]) => (1, depth, Strided::new(left.as_ptr(), along, 0)),
            (&[rows, depth], &[down, along]) => {
                (rows, depth, Strided::new(left.as_ptr(), along, down))
            }
            _ => return None,
        };
        let (len, columns, second) = match (right.shape(), right.strides()) {
            (&[len], &[down]) => (len, 1, Strided::new(right.as_ptr(), 0, down)),
            (&[len, columns], &[down, across]) => {
                (len, columns, Strided::new(right.as_ptr(), across, down))
            }
            _ => return None,
        };
        let is_matrix = [left.ndim() == 2, right.ndim() == 2];
        let suits =
            self == Self::MatMul || is_matrix == [self == Self::MatVec, self == Self::VecMat];
        let mut product = Product::new([first, second, first], [rows, depth, columns]);
        product.conjugate = self.conjugates();
        (suits && len == depth).then_some((product, is_matrix))
    }
}

/// # Safety
/// The product's results may be written, and are of `dtype`.
unsafe fn fill_with_zeros(product: &Product, dtype: &DType) -> Result<()> {
    let zero = ADD.identity_as(dtype).map_or_else(|| Scalar::zeroed(dtype.clone()), Ok)?;
    let (from, copier) = (Strided::new(zero.as_item().as_ptr(), 0, 0), Copier::of(dtype));
    for index in 0..product.count {
        // SAFETY: the caller's promise.
        unsafe { copier.run(from, product.at(index)[2], product.columns, product.rows) };
    }
    Ok(())
}

/// # Safety
/// The product keeps the contract of [`MatMul`] for `dtype`, and `kernel` is for float32.
unsafe fn through_single(kernel: MatMul, product: &Product, dtype: &DType) -> Result<()> {
    let (Product { count, rows, depth, columns, .. }, single) = (*product, DType::of::<f32>());
    let layout = |index: usize| {
        let (step, matrix) = (product.steps[index], product.matrices[index]);
        let [tall, wide] = [[rows, depth], [depth, columns], [rows, columns]][index];
        Layout::new(
            &[if step == 0 { 1 } else { count }, tall, wide],
            &[step, matrix.outer, matrix.inner],
        )
    };
    let layouts = [layout(0)?, layout(1)?, layout(2)?];
    let operands = [0, 1, 2].map(|index| {
        let place = Place { first: product.matrices[index].ptr, layout: &layouts[index], dtype };
        match index {
            2 => StackOperand::new(place, 2, &single, Access::Write).dense(),
            _ => StackOperand::new(place, 2, &single, Access::Read),
        }
    });
    // SAFETY: the caller's promise covers those layouts, and the plan gives them as float32.
    unsafe {
        StackPlan::new(&[count], &operands, 0.0)?.run(&|count, operands| {
            let mut wide = Form::MatMul.product(count, operands);
            wide.conjugate = product.conjugate;
            in_panels(kernel, &wide, single.itemsize())
        })
    }
}
