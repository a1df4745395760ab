//! Matches the shapes of a call's operands with a core signature.

use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{Result, ensure, err};
use strida_iter::raw::{Place, axes_in_memory_order};
use strida_kernel::CoreSignature;
use strida_layout::{
    Dims, Layout, MAX_DIMS, Order, Shape, broadcast_shapes, checked_size, normalize_axis,
};

use super::CoreOptions;
use crate::spec::ComputeDimensions;

/// The shapes of a call that agrees with its signature.
pub(super) struct Shapes {
    signature: CoreSignature,
    /// The length of each dimension of the signature, or `None` for an optional one that is absent.
    lens: Dims<Option<usize>>,
    operands: SmallVec<[Axes; 3]>,
    /// The shape that the operands' other axes broadcast to.
    pub(super) stack: Shape,
}

/// The axes of one operand.
struct Axes {
    shape: Dims<usize>,
    /// Those of its core dimensions that are present or, with `keepdims`, those that it keeps.
    core: Dims<usize>,
}

impl Axes {
    fn stacked(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(|axis| !self.core.contains(axis))
    }

    fn stack(&self) -> Dims<usize> {
        self.stacked().map(|axis| self.shape[axis]).collect()
    }
}

/// The lengths of a generalised ufunc's core dimensions in one call, for the function that
/// [computes](crate::Spec::computed_dimensions) some from the others.
#[derive(Debug)]
pub struct CoreLengths<'a> {
    signature: &'a CoreSignature,
    lens: &'a mut [Option<usize>],
    absent: &'a [bool],
}

impl CoreLengths<'_> {
    fn position(&self, name: &str) -> Result<usize> {
        let position =
            self.signature.dimensions().iter().position(|dimension| dimension.name == name);
        position.ok_or_else(|| err!(Value, "the signature has no core dimension {name}"))
    }

    /// The length of the dimension `name`. An optional one that is absent has length 1.
    pub fn get(&self, name: &str) -> Result<usize> {
        let position = self.position(name)?;
        let len = if self.absent[position] { Some(1) } else { self.lens[position] };
        len.ok_or_else(|| err!(Value, "no operand has given the core dimension {name} a length"))
    }

    /// Sets the length of the dimension `name`. It fails if an operand has given it another.
    pub fn set(&mut self, name: &str, len: usize) -> Result<()> {
        let position = self.position(name)?;
        let known = if self.absent[position] { 1 } else { *self.lens[position].get_or_insert(len) };
        ensure!(
            known == len,
            Shape,
            "the core dimension {name} has length {known}, but must have {len}"
        );
        Ok(())
    }
}

impl Shapes {
    /// `given` has the shape of each input, and of each output that the caller gave.
    pub(super) fn new(
        signature: &CoreSignature,
        given: &[Option<&[usize]>],
        options: &CoreOptions,
        compute: Option<&ComputeDimensions>,
    ) -> Result<Self> {
        check_options(signature, options)?;
        let rules = Rules { signature, options, absent: absent_dimensions(signature, given) };
        let mut lens: Dims<_> =
            signature.dimensions().iter().map(|dimension| dimension.fixed).collect();
        let known = given.iter().enumerate().map(|(index, shape)| {
            shape.map(|shape| rules.given(index, shape, &mut lens)).transpose()
        });
        let known: SmallVec<[_; 3]> = known.collect::<Result<_>>()?;
        if let Some(ComputeDimensions(compute)) = compute {
            compute(&mut CoreLengths { signature, lens: &mut lens, absent: &rules.absent })?;
        }
        let stacks: SmallVec<[_; 3]> = known.iter().flatten().map(Axes::stack).collect();
        let stack = broadcast_shapes(stacks.iter().map(|stack| &stack[..]))?;
        let size = checked_size(&stack)?;
        for output in known[signature.nin()..].iter().flatten().map(Axes::stack) {
            ensure!(
                stack.ends_with(&output) && output.iter().product::<usize>() == size,
                Broadcast,
                "an output has a stack of shape {}, but the result has {stack}",
                Shape::from(&output[..])
            );
        }
        let operands = known
            .into_iter()
            .enumerate()
            .map(|(index, axes)| axes.map_or_else(|| rules.new_output(index, &stack, &lens), Ok));
        let operands = operands.collect::<Result<_>>()?;
        let lens =
            lens.iter().zip(&rules.absent).map(|(len, absent)| len.filter(|_| !absent)).collect();
        Ok(Self { signature: signature.clone(), lens, operands, stack })
    }

    /// The number of combinations of positions along the core dimensions.
    pub(super) fn work(&self) -> f32 {
        self.lens.iter().flatten().map(|&len| len as f32).product()
    }

    /// The `layout` of an operand, with its stack first and then the core dimensions as the loop sees
    /// them.
    pub(super) fn core_last(&self, operand: usize, layout: &Layout) -> Result<Layout> {
        let (axes, steps) = (&self.operands[operand], layout.strides());
        let mut present = axes.core.iter();
        let core = self.signature.operands()[operand].iter().map(|&dimension| {
            self.lens[dimension]
                .and_then(|len| Some((len, steps[*present.next()?])))
                .unwrap_or((1, 0))
        });
        let stack = axes.stacked().map(|axis| (axes.shape[axis], steps[axis]));
        let (shape, strides): (Dims<_>, Dims<_>) = stack.chain(core).unzip();
        Ok(Layout::new(&shape, &strides)?)
    }

    /// The layout of a new output. By default its sub-arrays are in C order, and its stack follows
    /// those of the inputs.
    pub(super) fn new_layout(
        &self,
        operand: usize,
        inputs: &[Place<'_>],
        order: Order,
        itemsize: usize,
    ) -> Result<Layout> {
        let axes = &self.operands[operand];
        let fortran = |input: &Place<'_>| input.layout.is_f_contiguous(input.dtype.itemsize());
        let order = match order {
            Order::A if inputs.iter().all(fortran) => Order::F,
            Order::A => Order::C,
            order => order,
        };
        if order != Order::K {
            return Ok(Layout::contiguous(&axes.shape, itemsize, order)?);
        }
        let mut outermost_first: Dims<usize> = axes.stacked().collect();
        if outermost_first.len() > 1 {
            let stack_of = |(input, axes): (&Place<'_>, &Axes)| {
                let strides: Dims<isize> =
                    axes.stacked().map(|axis| input.layout.strides()[axis]).collect();
                Layout::new(&axes.stack(), &strides)
            };
            let layouts: Vec<_> =
                inputs.iter().zip(&self.operands).map(stack_of).collect::<Result<_, _>>()?;
            let stacks: Vec<_> = inputs
                .iter()
                .zip(&layouts)
                .map(|(input, layout)| Place { layout, ..*input })
                .collect();
            let order = axes_in_memory_order(self.stack.len(), &stacks);
            outermost_first = order.iter().map(|&place| outermost_first[place]).collect();
        }
        outermost_first.extend_from_slice(&axes.core);
        Ok(Layout::permuted(&axes.shape, itemsize, &outermost_first)?)
    }
}

fn check_options(signature: &CoreSignature, options: &CoreOptions) -> Result<()> {
    let (inputs, outputs) = signature.operands().split_at(signature.nin());
    let scalar_outputs = outputs.iter().all(Vec::is_empty);
    ensure!(options.axes.is_none() || options.axis.is_none(), DType, "give axis or axes, not both");
    let single =
        signature.dimensions().len() == 1 && signature.operands().iter().all(|own| own.len() <= 1);
    ensure!(
        options.axis.is_none() || single,
        DType,
        "axis needs a single shared core dimension; use axes"
    );
    ensure!(
        !options.keepdims
            || (scalar_outputs && inputs.iter().all(|own| own.len() == inputs[0].len())),
        DType,
        "keepdims needs inputs with equally many core dimensions, and outputs with none"
    );
    let (all, listed) = (signature.operands().len(), options.axes.as_ref().map(Vec::len));
    ensure!(
        listed.is_none_or(|listed| listed == all || (listed == inputs.len() && scalar_outputs)),
        Value,
        "axes needs an entry for all {all} operands; outputs may be left out only if none has core dimensions"
    );
    Ok(())
}

/// Which dimensions are left out: an operand with too few axes drops its optional ones, in order.
fn absent_dimensions(signature: &CoreSignature, given: &[Option<&[usize]>]) -> Dims<bool> {
    let mut absent = Dims::from_elem(false, signature.dimensions().len());
    for (own, shape) in signature.operands().iter().zip(given) {
        for &dimension in
            own.iter().filter(|&&dimension| signature.dimensions()[dimension].optional)
        {
            let needed = own.iter().filter(|&&dimension| !absent[dimension]).count();
            absent[dimension] |= shape.is_some_and(|shape| shape.len() < needed);
        }
    }
    absent
}

/// What says where the core dimensions of each operand are.
struct Rules<'a> {
    signature: &'a CoreSignature,
    options: &'a CoreOptions,
    absent: Dims<bool>,
}

impl Rules<'_> {
    fn present(&self, operand: usize) -> impl Iterator<Item = usize> {
        self.signature.operands()[operand]
            .iter()
            .copied()
            .filter(|&dimension| !self.absent[dimension])
    }

    fn keeps(&self, operand: usize) -> bool {
        self.options.keepdims && operand >= self.signature.nin()
    }

    /// The number of an operand's axes that are not part of the stack.
    fn count(&self, operand: usize) -> usize {
        self.present(if self.keeps(operand) { 0 } else { operand }).count()
    }

    fn core_axes(&self, operand: usize, ndim: usize) -> Result<Dims<usize>> {
        let count = self.count(operand);
        ensure!(
            ndim >= count,
            Shape,
            "operand {operand} has {ndim} dimensions, but needs at least {count}"
        );
        let listed = match (&self.options.axes, &self.options.axis) {
            (Some(axes), _) if operand < axes.len() => &axes[operand][..],
            (_, Some(axis)) if count == 1 => core::slice::from_ref(axis),
            _ => return Ok((ndim - count..ndim).collect()),
        };
        ensure!(
            listed.len() == count,
            Axis,
            "operand {operand} has {count} core dimensions, but its axes are {listed:?}"
        );
        let mut axes = Dims::new();
        for &axis in listed {
            let axis = normalize_axis(axis, ndim)?;
            ensure!(
                !axes.contains(&axis),
                Value,
                "the axes {listed:?} of operand {operand} repeat one"
            );
            axes.push(axis);
        }
        Ok(axes)
    }

    /// Checks the shape of an operand against `lens`, and adds the lengths that it settles.
    fn given(&self, operand: usize, shape: &[usize], lens: &mut [Option<usize>]) -> Result<Axes> {
        let core = self.core_axes(operand, shape.len())?;
        let own = || Shape::from(shape);
        for (dimension, &axis) in self.present(operand).zip(&core) {
            let (name, len) = (&self.signature.dimensions()[dimension].name, shape[axis]);
            let known = *lens[dimension].get_or_insert(len);
            ensure!(
                len == known,
                Shape,
                "operand {operand}, of shape {}, has length {len} for the core dimension {name}, which must be {known}",
                own()
            );
        }
        ensure!(
            !self.keeps(operand) || core.iter().all(|&axis| shape[axis] == 1),
            Shape,
            "with keepdims, the core axes of an output have length 1, unlike those of shape {}",
            own()
        );
        Ok(Axes { shape: shape.into(), core })
    }

    fn new_output(&self, operand: usize, stack: &[usize], lens: &[Option<usize>]) -> Result<Axes> {
        let ndim = stack.len() + self.count(operand);
        ensure!(
            ndim <= MAX_DIMS,
            Value,
            "an output would have {ndim} dimensions, but the most is {MAX_DIMS}"
        );
        let core = self.core_axes(operand, ndim)?;
        let mut shape = Dims::from_elem(1, ndim);
        for (axis, &len) in (0..ndim).filter(|axis| !core.contains(axis)).zip(stack) {
            shape[axis] = len;
        }
        for (dimension, &axis) in self.present(operand).zip(&core) {
            let name = &self.signature.dimensions()[dimension].name;
            shape[axis] = lens[dimension].ok_or_else(|| {
                err!(Value, "no input has the core dimension {name}, so the output must be given")
            })?;
        }
        Ok(Axes { shape, core })
    }
}
