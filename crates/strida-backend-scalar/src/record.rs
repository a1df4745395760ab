//! Equality of records: each field by the `equal` loop of its own dtype, for a run of records at a
//! time.

use alloc::vec::Vec;

use strida_dtype::{DType, Item, Result, ensure, err, promote_types};
use strida_kernel::{Block, Context, FpFlags, Key, Loop, Op, Strided, find, register_loop};

use crate::BACKEND;

/// The most records in a run, and the bytes that a run of large ones aims for.
const RUN: usize = 1024;
const RUN_BYTES: usize = 32 << 10;

pub(crate) fn register() -> Result<()> {
    let record = DType::record::<&str>([])?.class();
    let truth = DType::of::<bool>().class();
    for (op, function) in [("equal", compare::<true> as _), ("not_equal", compare::<false> as _)] {
        // SAFETY: `resolve` gives both inputs one dtype, which is what `compare` goes by.
        let kernel = unsafe { Loop::from_raw(&[record; 2], &[truth], function) };
        let kernel = kernel.with_resolver(resolve).with_flags(FpFlags::NONE).with_cost(5.0);
        register_loop(BACKEND, Op::new(op), kernel)?;
    }
    Ok(())
}

fn resolve(inputs: &[DType], _: &[Option<DType>]) -> Result<Vec<DType>> {
    let (a, b) = (&inputs[0], &inputs[1]);
    let common = if a == b { a.clone() } else { promote_types(a, b)? };
    Ok(vec![common.clone(), common, DType::of::<bool>()])
}

unsafe fn compare<const EQUAL: bool>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let (dtype, [a, b, out]) = (&context.dtypes()[0], block.split());
    let most = (RUN_BYTES / dtype.itemsize().max(1)).clamp(1, RUN);
    let mut run = Run::default();
    for row in 0..block.outer() {
        for start in (0..block.inner()).step_by(most) {
            run.equal.clear();
            run.equal.resize(most.min(block.inner() - start), 1);
            // SAFETY: the caller's side of `LoopFn`; the run lies within a row.
            unsafe {
                run.narrow(dtype, [a, b].map(|input| input.offset(row, start)))?;
                for (at, &equal) in run.equal.iter().enumerate() {
                    out.at(row, start + at).write(equal ^ u8::from(!EQUAL));
                }
            }
        }
    }
    Ok(())
}

/// Whether each pair of records is equal so far, and room to work in.
#[derive(Default)]
struct Run {
    equal: Vec<u8>,
    field_equal: Vec<u8>,
    aligned: [Vec<u8>; 2],
}

impl Run {
    /// Clears the answers of the pairs that differ in this part.
    ///
    /// # Safety
    /// Both inputs have as many initialised, native elements of `part` as there are answers.
    unsafe fn narrow(&mut self, part: &DType, inputs: [Strided; 2]) -> Result<()> {
        let shifted = |by| inputs.map(|input| Strided { ptr: input.ptr.wrapping_add(by), ..input });
        // SAFETY: the caller's promise, and a dtype's parts lie inside it.
        unsafe {
            match (part.fields(), part.sub_array()) {
                (Some(fields), _) => {
                    fields.iter().try_for_each(|f| self.narrow(f.dtype(), shifted(f.offset())))
                }
                (_, Some((base, _))) => (0..part.itemsize())
                    .step_by(base.itemsize().max(1))
                    .try_for_each(|offset| self.narrow(base, shifted(offset))),
                _ => self.narrow_by_loop(part, inputs),
            }
        }
    }

    /// # Safety
    /// As for [`narrow`](Self::narrow).
    unsafe fn narrow_by_loop(&mut self, dtype: &DType, [a, b]: [Strided; 2]) -> Result<()> {
        let dtypes = [dtype.clone(), dtype.clone(), DType::of::<bool>()];
        let kernel =
            find::<Loop>(Op::new("equal"), Key::Classes(&dtypes.each_ref().map(DType::class)))
                .filter(|kernel| kernel.inputs().len() == 2)
                .ok_or_else(|| {
                    err!(NoLoop, "cannot compare records, since {dtype} has no 'equal' loop")
                })?;
        let direct = kernel.resolve(&dtypes[..2], &[None])? == dtypes;
        ensure!(direct, NoLoop, "cannot compare records, since 'equal' must cast their {dtype}");

        let count = self.equal.len();
        self.field_equal.resize(count, 0);
        let [room_a, room_b] = &mut self.aligned;
        let out = Strided::dense(self.field_equal.as_mut_ptr(), 1, count);
        let context = Context::new(kernel, &dtypes, &[])?;
        // SAFETY: the caller's promise; the loop resolved these dtypes, and gets aligned elements.
        unsafe {
            if dtype.is_plain() {
                let operands =
                    [aligned(a, dtype, count, room_a), aligned(b, dtype, count, room_b), out];
                context.run(&Block::new(&operands, count, 1))?;
            } else {
                // Resources cannot be aligned by moving their bytes, so they are cloned.
                for at in (0..count).filter(|&at| self.equal[at] != 0) {
                    let [a, b] = [a, b].map(|input| Item::from_raw(input.at(0, at), dtype));
                    let pair = [a.to_scalar()?, b.to_scalar()?];
                    let [a, b] = pair
                        .each_ref()
                        .map(|one| Strided::new(one.as_item().as_ptr().cast_mut(), 0, 0));
                    context.run(&Block::new(&[a, b, out.offset(0, at)], 1, 1))?;
                }
            }
        }
        self.equal.iter_mut().zip(&self.field_equal).for_each(|(all, field)| *all &= field);
        Ok(())
    }
}

/// `input` itself if it is aligned, and otherwise a copy in `room`.
///
/// # Safety
/// `input` has `count` elements of the plain `dtype`.
unsafe fn aligned(input: Strided, dtype: &DType, count: usize, room: &mut Vec<u8>) -> Strided {
    let (size, align) = (dtype.itemsize(), dtype.alignment());
    if (input.ptr.addr() | input.inner.unsigned_abs()).is_multiple_of(align) {
        return input;
    }
    room.resize(count * size + align, 0);
    let first = room.as_mut_ptr().map_addr(|address| address.next_multiple_of(align));
    let copy = Strided::dense(first, size, count);
    for at in 0..count {
        // SAFETY: the caller's promise, and `room` has space for the elements once aligned.
        unsafe { copy.at(0, at).copy_from_nonoverlapping(input.at(0, at), size) };
    }
    copy
}
