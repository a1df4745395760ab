//! The loops of fixed-width strings and of raw bytes.
//!
//! A string is a slice of bytes or of code points, and counts as padded with zeros without end. So
//! operands of different lengths compare as they are, with no cast.

mod cast;

use core::slice::from_raw_parts;

use strida_dtype::text::{padded_order, unpadded};
use strida_dtype::{Class, DType, Result, ensure, err};
use strida_kernel::{Block, Context, FpFlags, Loop, LoopFn, Op, register_loop};
use strida_platform::HAS_STD;

use crate::BACKEND;
use crate::promote::{COMPARISONS, EXTREMES, claim};

/// Whether each of [`COMPARISONS`] holds, for a first operand that is less, equal and greater.
const ANSWERS: [Answers; 6] = [
    [false, true, false],
    [true, false, true],
    [true, false, false],
    [true, true, false],
    [false, false, true],
    [false, true, true],
];

type Answers = [bool; 3];

pub(crate) fn register() -> Result<()> {
    cast::register()?;
    register_strings::<1>(DType::bytes)?;
    register_strings::<4>(DType::unicode)?;
    register_raw()?;
    let is_string = |class: Class| {
        [DType::bytes(0), DType::unicode(0)].iter().flatten().any(|d| d.class() == class)
    };
    claim(&[&["add"][..], &COMPARISONS, &EXTREMES].concat(), is_string, |class| class);
    Ok(())
}

fn register_strings<const UNIT: usize>(of_len: fn(usize) -> Result<DType>) -> Result<()> {
    let (open, truth) = (of_len(0)?, DType::of::<bool>());
    let class = open.class();
    let sized = move |inputs: &[DType]| {
        let own = |given: &DType| {
            if given.class() == class { given.clone() } else { open.complete_for(given) }
        };
        [own(&inputs[0]), own(&inputs[1])]
    };
    // SAFETY: the functions go by the item sizes, and strings of this class have units of `UNIT` bytes.
    let raw = |output, function| unsafe { binary(class, output, function) };
    for (op, answers) in COMPARISONS.into_iter().zip(ANSWERS) {
        let (sized, truth) = (sized.clone(), truth.clone());
        let kernel = raw(truth.class(), compare::<UNIT>).with_data(answers);
        add(
            op,
            kernel.with_resolver(move |inputs, _| {
                Ok(sized(inputs).into_iter().chain([truth.clone()]).collect())
            }),
        )?;
    }
    add("minimum", raw(class, select::<UNIT>).with_data(ANSWERS[3]).reorderable())?;
    add("maximum", raw(class, select::<UNIT>).with_data(ANSWERS[5]).reorderable())?;
    add(
        "add",
        raw(class, join::<UNIT>).with_resolver(move |inputs, _| {
            let [a, b] = sized(inputs);
            let joined = of_len((a.itemsize() + b.itemsize()) / UNIT)?;
            Ok(vec![a, b, joined])
        }),
    )
}

fn register_raw() -> Result<()> {
    let resolve = |inputs: &[DType], _: &[Option<DType>]| {
        let (a, b) = (&inputs[0], &inputs[1]);
        ensure!(a == b, DType, "cannot compare {a} with {b}: raw bytes must be of one size");
        Ok(vec![a.clone(), b.clone(), DType::of::<bool>()])
    };
    for (op, answers) in COMPARISONS.into_iter().zip(ANSWERS).take(2) {
        // SAFETY: `compare` goes by the item sizes.
        let kernel =
            unsafe { binary(DType::void(0)?.class(), DType::of::<bool>().class(), compare::<1>) };
        add(op, kernel.with_data(answers).with_resolver(resolve))?;
    }
    Ok(())
}

/// # Safety
/// As for [`Loop::from_raw`].
unsafe fn binary(input: Class, output: Class, function: LoopFn) -> Loop {
    // SAFETY: the caller's promise.
    unsafe { Loop::from_raw(&[input; 2], &[output], function) }
}

fn add(op: &'static str, kernel: Loop) -> Result<()> {
    register_loop(BACKEND, Op::new(op), kernel.with_flags(FpFlags::NONE).with_cost(5.0))
}

/// Calls `each` with the addresses and the answer for every pair.
///
/// # Safety
/// The caller's side of [`LoopFn`], for inputs with units of `UNIT` bytes.
#[inline]
unsafe fn for_each_answer<const UNIT: usize>(
    context: &Context<'_>,
    block: &Block<'_>,
    each: impl Fn([*mut u8; 3], bool),
) -> Result<()> {
    let answers =
        context.data::<Answers>().ok_or_else(|| err!(Value, "a comparison lost its data"))?;
    let (answers, sizes) = (*answers, [0, 1].map(|input| context.dtypes()[input].itemsize()));
    let whole = |a, b| {
        // SAFETY: the caller's promise; the slices are done with before `each` writes.
        let [a, b] = unsafe { [from_raw_parts(a, sizes[0]), from_raw_parts(b, sizes[1])] };
        answers[(padded_order::<UNIT>(a, b) as isize + 1) as usize]
    };
    if !HAS_STD || sizes[0].min(sizes[1]) < 8 {
        return block.try_for_each(|[a, b, out]| {
            each([a, b, out], whole(a, b));
            Ok(())
        });
    }
    // The compiler would choose between two bools with a branch, which random strings mispredict.
    let unequal = u32::from(answers[2]) | u32::from(answers[0]) << 1;
    let unequal = core::hint::black_box(unequal);
    block.try_for_each(|[a, b, out]| {
        // SAFETY: both strings have eight bytes.
        let [left, right] = [a, b].map(|at| unsafe { at.cast::<[u8; 8]>().read() });
        // Most pairs differ at once.
        let is_less = padded_order::<UNIT>(&left, &right).is_lt();
        let early = unequal >> u32::from(is_less) & 1 != 0;
        each([a, b, out], if left == right { out_of_line(&|| whole(a, b)) } else { early });
        Ok(())
    })
}

/// Keeps a rare step from taking the registers of the loop around it.
#[inline(never)]
fn out_of_line(answer: &impl Fn() -> bool) -> bool {
    answer()
}

unsafe fn compare<const UNIT: usize>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    // SAFETY: the caller's side of `LoopFn`; the output is a bool.
    unsafe { for_each_answer::<UNIT>(context, block, |[.., out], holds| out.write(holds.into())) }
}

unsafe fn select<const UNIT: usize>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let size = context.dtypes()[2].itemsize();
    // SAFETY: the caller's side of `LoopFn`; with no resolver, all three dtypes are the same.
    unsafe {
        for_each_answer::<UNIT>(context, block, |[a, b, out], first| {
            out.copy_from(if first { a } else { b }, size);
        })
    }
}

unsafe fn join<const UNIT: usize>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let dtypes = context.dtypes();
    let (second, total) = (dtypes[1].itemsize(), dtypes[2].itemsize());
    // SAFETY: the caller's side of `LoopFn`; the resolver made room for both inputs. The output can
    // be one of them only if the other is empty, and then its bytes stay where they are.
    block.try_for_each(|[a, b, out]| unsafe {
        let first = unpadded(from_raw_parts(a, dtypes[0].itemsize())).len().next_multiple_of(UNIT);
        out.add(first).copy_from(b, second);
        out.copy_from(a, first);
        out.add(first + second).write_bytes(0, total - first - second);
        Ok(())
    })
}
