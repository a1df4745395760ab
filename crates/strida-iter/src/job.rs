//! The safe way to run an algorithm of your own on the executor.

use smallvec::SmallVec;
use strida_dtype::{Casting, DType, Result, check_cast, ensure};
use strida_kernel::CoreOperand;
use strida_layout::{Dims, Layout, Order, Shape, broadcast_shapes, normalize_axis};
use strida_memory::{Operand, OperandView, OperandViewMut};

use crate::overlap::separate;
use crate::place::Place;
use crate::schedule::Schedule;
use crate::stacks::{Access, StackOperand, StackPlan};

/// An algorithm's operands and its cost, ready to run over elements, lanes or sub-arrays.
///
/// The operands may have any strides, alignment and byte order, and may overlap. The algorithm is a
/// closure that gets them in [`Batch`]es of dense, native elements. The executor broadcasts, chooses
/// the order, casts through buffers, and shares the batches among threads if the cost pays for that.
///
/// ```
/// use strida_dtype::DType;
/// use strida_iter::Job;
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// // The range of each column.
/// let matrix = OwnedOperand::from_vec(vec![1, 9, 4, 7, 2, 5_i32], &[3, 2], Order::C)?;
/// let mut ranges = OwnedOperand::zeroed(&[1, 2], DType::of::<i32>(), Order::C)?;
/// Job::new().read(&matrix).write(&mut ranges).lanes(0, |batch| {
///     let lanes = batch.input(0).as_slice::<i32>()?.chunks(3);
///     for (lane, range) in lanes.zip(batch.output(0).as_slice_mut::<i32>()?) {
///         *range = lane.iter().max().unwrap() - lane.iter().min().unwrap();
///     }
///     Ok(())
/// })?;
/// assert_eq!(ranges.as_slice::<i32>()?, [3, 4]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    operands: SmallVec<[Declared<'a>; 3]>,
    cost: f32,
    casting: Casting,
}

/// An operand that is written came as a `&mut`, so the job is the only way to its elements.
#[derive(Debug)]
struct Declared<'a> {
    operand: &'a Operand,
    dtype: DType,
    access: Access,
}

/// Gives the layout of the operand with this number with its core axes last, and how many they are.
type Arrange<'a> = dyn Fn(usize, &Layout) -> Result<(Layout, usize)> + 'a;

impl Default for Job<'_> {
    fn default() -> Self {
        Self { operands: SmallVec::new(), cost: 1.0, casting: Casting::SameKind }
    }
}

impl<'a> Job<'a> {
    /// A job with no operands yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an input, which the algorithm sees in its own dtype, in native byte order.
    pub fn read(self, input: &'a Operand) -> Self {
        self.read_as(input, input.dtype().clone())
    }

    /// Adds an input, which the algorithm sees cast to `dtype`.
    pub fn read_as(self, input: &'a Operand, dtype: DType) -> Self {
        self.with(input, dtype, Access::Read)
    }

    /// Adds an output. The algorithm sets every element; what it finds there is unspecified.
    pub fn write(self, output: &'a mut Operand) -> Self {
        let dtype = output.dtype().clone();
        self.write_as(output, dtype)
    }

    /// Adds an output that the algorithm writes as `dtype`, and that is cast from that.
    pub fn write_as(self, output: &'a mut Operand, dtype: DType) -> Self {
        self.with(output, dtype, Access::Write)
    }

    /// Adds an output that holds its present values when the algorithm gets it.
    pub fn update(self, output: &'a mut Operand) -> Self {
        let dtype = output.dtype().clone();
        self.with(output, dtype, Access::Update)
    }

    fn with(mut self, operand: &'a Operand, dtype: DType, access: Access) -> Self {
        let dtype = if dtype.is_native() { dtype } else { dtype.native() };
        self.operands.push(Declared { operand, dtype, access });
        self
    }

    /// Sets the rough time for each element of the largest lane or sub-array, in nanoseconds. By
    /// default it is 1. A vector add is about 0.2. With 0, the job stays on the caller's thread.
    pub fn cost(mut self, nanoseconds: f32) -> Self {
        self.cost = nanoseconds;
        self
    }

    /// Limits the casts to and from the algorithm's dtypes. By default they stay within a kind.
    pub fn casting(mut self, casting: Casting) -> Self {
        self.casting = casting;
        self
    }

    /// Runs `work` over the elements. The inputs broadcast to the shape of the outputs, and each
    /// operand of a batch has the shape `[count]`.
    pub fn elements(self, work: impl Fn(&mut Batch<'_>) -> Result<()> + Sync) -> Result<()> {
        self.run(&|_, layout| Ok((layout.clone(), 0)), &work)
    }

    /// Runs `work` over the lanes along `axis`, which each operand counts among its own axes. Their
    /// lengths along it may differ, and the other axes broadcast. Each operand of a batch has the
    /// shape `[count, len]`.
    pub fn lanes(
        self,
        axis: isize,
        work: impl Fn(&mut Batch<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        self.run(&|_, layout| Ok((with_axis_last(layout, axis)?, 1)), &work)
    }

    /// Runs `work` over sub-arrays. `cores` has a number for each operand, in the order in which they
    /// were added: so many of its last axes make a sub-array, and the others broadcast. Each operand
    /// of a batch has the shape `[count, ...]`.
    pub fn stacks(
        self,
        cores: &[usize],
        work: impl Fn(&mut Batch<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let (given, wanted) = (cores.len(), self.operands.len());
        ensure!(
            given == wanted,
            Value,
            "the job has {wanted} operands, but {given} numbers of core axes"
        );
        self.run(&|index, layout| Ok((layout.clone(), cores[index])), &work)
    }

    fn run(
        &self,
        arrange: &Arrange<'_>,
        work: &(dyn Fn(&mut Batch<'_>) -> Result<()> + Sync),
    ) -> Result<()> {
        self.check_casts()?;
        let copies = separate(self.operands.iter().map(|it| (it.operand, it.access)))?;
        let operand = |index: usize| {
            let copy = copies.iter().find(|(own, _)| *own == index);
            copy.map_or(self.operands[index].operand, |(_, copy)| &**copy)
        };
        let arranged =
            (0..self.operands.len()).map(|index| arrange(index, operand(index).layout()));
        let arranged: SmallVec<[_; 3]> = arranged.collect::<Result<_>>()?;
        let (mut operands, mut largest) = (SmallVec::<[StackOperand<'_>; 3]>::new(), 1);
        for (index, ((layout, core), declared)) in arranged.iter().zip(&self.operands).enumerate() {
            let ndim = layout.ndim();
            ensure!(
                *core <= ndim,
                Shape,
                "operand {index} has {ndim} dimensions, but needs at least {core}"
            );
            largest = layout.shape()[ndim - core..].iter().product::<usize>().max(largest);
            let place = Place { layout, ..Place::from(operand(index)) };
            operands
                .push(StackOperand::new(place, *core, &declared.dtype, declared.access).dense());
        }
        let stack = broadcast_shapes(operands.iter().map(StackOperand::stack))?;
        for (operand, declared) in operands.iter().zip(&self.operands) {
            ensure!(
                declared.access == Access::Read || *operand.stack() == *stack,
                Broadcast,
                "an output has a stack of shape {}, but the job has {stack}",
                Shape::from(operand.stack())
            );
        }
        let plan = StackPlan::new(&stack, &operands, self.cost * largest as f32)?;
        let schedule = plan.inner_schedule();
        // SAFETY: outputs are borrowed mutably, writeable, and apart from the other operands. They and
        // their buffers hold valid elements from the start, so `work` may leave some unwritten.
        unsafe { plan.run(&|count, chunk| self.lend(count, chunk, schedule, work)) }
    }

    fn check_casts(&self) -> Result<()> {
        self.operands.iter().try_for_each(|Declared { operand, dtype, access }| {
            let complete =
                dtype.sub_array().is_none() && dtype.complete_for(operand.dtype()) == *dtype;
            ensure!(complete, DType, "an algorithm cannot see its elements as {dtype}");
            match access {
                Access::Read => check_cast(operand.dtype(), dtype, self.casting),
                _ => check_cast(dtype, operand.dtype(), self.casting),
            }
        })
    }

    /// # Safety
    /// `chunk` has `count` dense and valid sub-arrays of each operand, which no other thread writes.
    unsafe fn lend(
        &self,
        count: usize,
        chunk: &[CoreOperand<'_>],
        schedule: Schedule,
        work: &dyn Fn(&mut Batch<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut inputs, mut outputs) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        for (operand, Declared { dtype, access, .. }) in chunk.iter().zip(&self.operands) {
            let shape: Dims<usize> = [count].iter().chain(operand.shape).copied().collect();
            let (layout, dtype) =
                (Layout::contiguous(&shape, dtype.itemsize(), Order::C)?, dtype.clone());
            // SAFETY: the caller's promise. Outputs overlap nothing (invariants 1 to 4).
            unsafe {
                match access {
                    Access::Read => {
                        inputs.push(OperandView::from_raw_parts(operand.ptr, layout, dtype))
                    }
                    _ => outputs.push(OperandViewMut::from_raw_parts(
                        operand.ptr,
                        layout,
                        dtype,
                        true,
                    )),
                }
            }
        }
        let outputs = outputs.iter_mut().map(|output| &mut **output).collect();
        work(&mut Batch { count, inputs: &inputs, outputs, schedule })
    }
}

fn with_axis_last(layout: &Layout, axis: isize) -> Result<Layout> {
    let axis = normalize_axis(axis, layout.ndim())?;
    let (mut shape, mut strides) =
        (Dims::from_slice(layout.shape()), Dims::from_slice(layout.strides()));
    shape[axis..].rotate_left(1);
    strides[axis..].rotate_left(1);
    Ok(Layout::new(&shape, &strides)?)
}

/// Some elements, lanes or sub-arrays of each operand of a [`Job`]: at least one, and the same ones
/// of each. They are C-contiguous, aligned, and of the algorithm's dtypes.
///
/// Which ones make a batch, and the order of the batches, depend on the layouts and on the number of
/// threads. An algorithm gives reproducible results if it treats each one alone.
#[derive(Debug)]
pub struct Batch<'a> {
    count: usize,
    inputs: &'a [OperandView<'a>],
    outputs: SmallVec<[&'a mut Operand; 2]>,
    schedule: Schedule,
}

impl<'a> Batch<'a> {
    /// The number of elements, lanes or sub-arrays: the length of each operand's first axis.
    pub fn count(&self) -> usize {
        self.count
    }

    /// An input, by its number among the inputs.
    ///
    /// # Panics
    /// If the job has no such input.
    pub fn input(&self, index: usize) -> &'a Operand {
        &self.inputs[index]
    }

    /// An output, by its number among the outputs.
    ///
    /// # Panics
    /// If the job has no such output.
    pub fn output(&mut self, index: usize) -> &mut Operand {
        self.outputs[index]
    }

    /// All the outputs, to write several at once.
    pub fn outputs(&mut self) -> &mut [&'a mut Operand] {
        &mut self.outputs
    }

    /// The threads that the algorithm may use within this batch. There are several only if the job
    /// has too few batches to share out, as when it sorts one long lane.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }
}
