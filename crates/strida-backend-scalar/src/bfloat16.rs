//! bfloat16: casts, and every float32 loop, run on widened elements and rounded once.

use alloc::vec::Vec;

use strida_dtype::{Class, Complex, DType, Element, Number, Result, bf16, bf16_from_f64, err, f16};
use strida_kernel::{
    Block, Context, FpFlags, Key, Loop, Op, Strided, find, find_all, fp, register_cast_loop,
    register_loop,
};

use crate::BACKEND;
use crate::numeric::cast::Target;

/// The elements that are widened at a time, and the most operands that a float32 loop has.
const PIECE: usize = 256;
const OPERANDS: usize = 4;

/// Registers the casts, and a loop for each float32 loop of `ops`.
pub(crate) fn register(ops: impl Iterator<Item = Op>) -> Result<()> {
    let integers = [casts::<i8>, casts::<i16>, casts::<i32>, casts::<i64>];
    let unsigned = [casts::<u8>, casts::<u16>, casts::<u32>, casts::<u64>];
    let inexact =
        [casts::<f16>, casts::<f32>, casts::<f64>, casts::<Complex<f32>>, casts::<Complex<f64>>];
    [&integers[..], &unsigned, &inexact].concat().iter().try_for_each(|register| register())?;
    register_cast_loop(BACKEND, Loop::unary(|x: bool| bf16::from(u8::from(x))))?;
    register_cast_loop(BACKEND, Loop::unary(|x: bf16| x != bf16::ZERO))?;

    let mut seen = Vec::new();
    for op in ops {
        if !seen.contains(&op) {
            seen.push(op);
            register_op(op)?;
        }
    }
    Ok(())
}

fn casts<T: Element + Target + Into<Number>>() -> Result<()> {
    register_cast_loop(BACKEND, Loop::unary(|x: T| narrow(x.into())))?;
    register_cast_loop(
        BACKEND,
        Loop::unary(|x: bf16| {
            let converted = T::from_real(x.to_f32().into());
            fp::raise(converted.1);
            converted.0
        }),
    )
}

#[inline]
fn narrow(number: Number) -> bf16 {
    let Number::Int(n) = number else { return bf16_from_f64(number.to_complex().re) };
    // Bits that `f64` would round away are folded into one, so that there is a single rounding.
    let (size, low) = (n.unsigned_abs() as u64, (1 << 12) - 1);
    let folded = if size >> 53 == 0 { size } else { (size | ((size & low) + low)) & !low };
    bf16_from_f64(if n < 0 { -(folded as f64) } else { folded as f64 })
}

fn register_op(op: Op) -> Result<()> {
    match op.name() {
        "nextafter" => {
            return register_loop(BACKEND, op, Loop::binary(next_after).with_flags(FpFlags::NONE));
        }
        "spacing" => return register_loop(BACKEND, op, Loop::unary(spacing)),
        _ => {}
    }
    let (single, brain) = (f32::dtype().class(), bf16::dtype().class());
    let swap = |classes: &[Class]| -> Vec<Class> {
        classes.iter().map(|&class| if class == single { brain } else { class }).collect()
    };
    for model in find_all::<Loop>(op) {
        let dtypes = model.fixed_dtypes().filter(|dtypes| dtypes.len() <= OPERANDS);
        let Some(dtypes) = dtypes.filter(|_| model.inputs().contains(&single)) else { continue };
        // SAFETY: `through_single` passes on all operands but the bfloat16 ones, which it converts.
        let kernel = unsafe {
            Loop::from_raw(&swap(model.inputs()), &swap(model.outputs()), through_single)
        };
        let kernel = kernel.with_cost(model.cost() + 1.0).with_flags(model.flags());
        let kernel = kernel.with_data(Single { op, classes: model.classes().to_vec(), dtypes });
        register_loop(
            BACKEND,
            op,
            if model.is_reorderable() { kernel.reorderable() } else { kernel },
        )?;
    }
    Ok(())
}

fn next_after(from: bf16, towards: bf16) -> bf16 {
    match from.partial_cmp(&towards) {
        None => bf16::NAN,
        Some(order) if order.is_eq() => towards,
        Some(_) if from == bf16::ZERO => bf16::MIN_POSITIVE_SUBNORMAL.copysign(towards),
        Some(order) if order.is_lt() == from.is_sign_positive() => {
            bf16::from_bits(from.to_bits() + 1)
        }
        Some(_) => bf16::from_bits(from.to_bits() - 1),
    }
}

fn spacing(x: bf16) -> bf16 {
    next_after(x, bf16::INFINITY.copysign(x)) - x
}

/// Names the float32 loop. It is looked up when it is needed, so that the best backend's runs.
struct Single {
    op: Op,
    classes: Vec<Class>,
    dtypes: Vec<DType>,
}

unsafe fn through_single(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let lost = || err!(NoLoop, "the loop {} has no float32 counterpart", context.kernel());
    let single = context.data::<Single>().ok_or_else(lost)?;
    let kernel = find::<Loop>(single.op, Key::Classes(&single.classes));
    let inputs = context.kernel().inputs().len();
    let kernel = kernel.filter(|kernel| kernel.inputs().len() == inputs);
    let kernel = kernel.filter(|kernel| kernel.fixed_dtypes().is_some()).ok_or_else(lost)?;
    let inner = Context::new(kernel, &single.dtypes, &[])?;
    let mut buffers = [[0.0; PIECE]; OPERANDS];
    for row in 0..block.outer() {
        for start in (0..block.inner()).step_by(PIECE) {
            let given = |index: usize| block.operands()[index].offset(row, start);
            // SAFETY: the piece is part of a row of the block.
            unsafe { piece(&inner, given, PIECE.min(block.inner() - start), &mut buffers) }?;
        }
    }
    Ok(())
}

/// # Safety
/// Each operand has `count` elements of the dtype in `single`, or of bfloat16 where that is float32.
unsafe fn piece(
    single: &Context<'_>,
    given: impl Fn(usize) -> Strided,
    count: usize,
    buffers: &mut [[f32; PIECE]; OPERANDS],
) -> Result<()> {
    let (dtypes, inputs) = (single.dtypes(), single.kernel().inputs().len());
    let float = f32::dtype();
    let widened = (0..dtypes.len()).filter(|&index| dtypes[index].is(&float));
    let mut operands: [_; OPERANDS] =
        core::array::from_fn(|index| given(index.min(dtypes.len() - 1)));
    let first = buffers.as_mut_ptr();
    // SAFETY: the caller's promise, and a buffer has room for `count` elements.
    unsafe {
        for index in widened.clone() {
            let (narrow, wide) = (given(index), first.add(index).cast::<f32>());
            for at in 0..if index < inputs { count } else { 0 } {
                wide.add(at).write(narrow.at(0, at).cast::<bf16>().read().to_f32());
            }
            operands[index] = Strided::dense(wide.cast(), size_of::<f32>(), count);
        }
        single.run(&Block::new(&operands[..dtypes.len()], count, 1))?;
        for index in widened.filter(|&index| index >= inputs) {
            let (narrow, wide) = (given(index), first.add(index).cast::<f32>());
            for at in 0..count {
                narrow.at(0, at).cast::<bf16>().write(bf16::from_f32(wide.add(at).read()));
            }
        }
    }
    Ok(())
}
