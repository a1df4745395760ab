//! The record of an expression: its values, and the resolved steps that compute them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use strida_dtype::{
    Casting, Class, DType, ErrorKind, Number, Result, Scalar, check_cast, ensure, err, result_type,
};
use strida_iter::raw::{Place, Transfer, result_layout};
use strida_kernel::{FpFlags, Loop, Registered};
use strida_layout::{Layout, Order, broadcast_shapes};
use strida_memory::{Operand, OwnedOperand};
use strida_ufunc::{Choice, collecting};
use strida_ufunc::{Input, Ufunc, builtin};

/// An array or a bare number in a [`Graph`]. It means nothing to any other graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) usize);

/// Elementwise operations on operands, recorded so that they can run as one.
///
/// An operation that is recorded twice is computed once, so loops must be pure functions.
#[derive(Debug, Default)]
pub struct Graph<'a> {
    pub(crate) nodes: Vec<Node<'a>>,
    /// In the order that they were recorded, so each comes after those that it reads from.
    pub(crate) steps: Vec<Step<'a>>,
    /// The first value that each recorded operation gave.
    known: FxHashMap<Memo<'a>, usize>,
}

/// Values, by their number.
pub(crate) type Ids = SmallVec<[usize; 3]>;

/// A value, with the layout and dtype that eager evaluation would give it.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) layout: Layout,
    pub(crate) dtype: DType,
}

#[derive(Debug)]
pub(crate) enum Origin<'a> {
    Operand(&'a Operand),
    /// A bare number. A step reads it as a `Scalar` of the loop's dtype.
    Number(Number),
    Scalar(Scalar),
    Step(usize),
}

#[derive(Debug)]
pub(crate) struct Step<'a> {
    /// The operation that its exceptions are reported under.
    pub(crate) name: &'a str,
    pub(crate) action: Action<'a>,
    /// The inputs, already cast to the dtypes that the action needs.
    pub(crate) inputs: Ids,
    pub(crate) outputs: Range<usize>,
    /// What converting its bare numbers raised.
    pub(crate) raised: FpFlags,
}

#[derive(Debug)]
pub(crate) enum Action<'a> {
    Loop(&'a Registered<Loop>, Vec<DType>),
    Cast(Transfer),
    /// `where` for a dtype that has no loop for it.
    Select,
}

/// Identifies an operation, so that a repeat of it can reuse the first result.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Memo<'a> {
    Operand(usize, &'a Layout, &'a DType),
    Number(Class, Option<i128>, [u64; 2]),
    Call(usize, Ids),
    /// With the alignment, in which equal dtypes may differ.
    Cast(usize, DType, usize),
}

impl<'a> Graph<'a> {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// The value of an operand. Its elements are read when the graph is evaluated.
    pub fn operand(&mut self, operand: &'a Operand) -> Value {
        let (layout, dtype) = (operand.layout(), operand.dtype());
        let key = Memo::Operand(operand.as_ptr().addr(), layout, dtype);
        self.leaf(key, Origin::Operand(operand), layout.clone(), dtype.clone())
    }

    /// The value of a bare number, which is weak in promotion.
    pub fn number(&mut self, number: Number) -> Value {
        let whole = if let Number::Int(whole) = number { Some(whole) } else { None };
        let parts = number.to_complex();
        let key = Memo::Number(number.class(), whole, [parts.re, parts.im].map(f64::to_bits));
        self.leaf(key, Origin::Number(number), Layout::scalar(), number.default_dtype())
    }

    /// The outputs of a call of `ufunc`. It fails where the call would before it reads an element.
    pub fn apply(&mut self, ufunc: &'a Ufunc, inputs: &[Value]) -> Result<Vec<Value>> {
        let inputs = self.ids(inputs)?;
        let key = Memo::Call(std::ptr::from_ref(ufunc).addr(), inputs.clone());
        let first = self.once(key, |graph| graph.call(ufunc, &inputs))?;
        Ok((first..first + ufunc.nout()).map(Value).collect())
    }

    /// `value` cast to `dtype`, as NumPy's `astype`.
    ///
    /// It is an error if the dtype leaves open what only the elements can tell, as a datetime with
    /// no unit does for text, or if it is a sub-array.
    pub fn cast(&mut self, value: Value, dtype: &DType, casting: Casting) -> Result<Value> {
        let id = self.strong(self.id(value)?)?;
        let own = &self.nodes[id].dtype;
        ensure!(
            dtype.sub_array().is_none(),
            Unsupported,
            "a cast to {dtype} adds axes, so it cannot be fused; evaluate the expression first"
        );
        ensure!(
            !dtype.depends_on_values_of(own)?,
            Unsupported,
            "the elements of {own} decide what {dtype} means, so the cast cannot be fused; give its length or unit"
        );
        let dtype = dtype.complete_for_values(own, [])?;
        check_cast(own, &dtype, casting)?;
        self.converted(id, &dtype, "cast").map(Value)
    }

    /// `x` where `condition` is true and `y` elsewhere, as NumPy's `where`, for any dtypes.
    pub fn select(&mut self, condition: Value, x: Value, y: Value) -> Result<Value> {
        let condition = self.strong(self.id(condition)?)?;
        let condition = self.as_dtype(condition, &DType::of::<bool>(), "cast")?;
        match self.apply(&builtin::WHERE, &[Value(condition), x, y]) {
            Err(error) if error.kind() == ErrorKind::NoLoop => {
                let key = Memo::Call(0, smallvec![condition, x.0, y.0]);
                self.once(key, |graph| graph.select_by_copying(condition, [x.0, y.0])).map(Value)
            }
            outputs => Ok(outputs?[0]),
        }
    }

    /// The dtype of a value. A bare number has its default one.
    pub fn dtype(&self, value: Value) -> Result<&DType> {
        Ok(&self.nodes[self.id(value)?].dtype)
    }

    /// The shape of a value.
    pub fn shape(&self, value: Value) -> Result<&[usize]> {
        Ok(self.nodes[self.id(value)?].layout.shape())
    }

    /// The bare number that a value is, if it is one.
    pub fn as_number(&self, value: Value) -> Option<Number> {
        self.nodes.get(value.0)?.number()
    }

    pub(crate) fn id(&self, Value(id): Value) -> Result<usize> {
        let known = (id < self.nodes.len()).then_some(id);
        known.ok_or_else(|| err!(Value, "the value belongs to another graph"))
    }

    pub(crate) fn ids(&self, values: &[Value]) -> Result<Ids> {
        values.iter().map(|&value| self.id(value)).collect()
    }

    fn push(&mut self, origin: Origin<'a>, layout: Layout, dtype: DType) -> usize {
        self.nodes.push(Node { origin, layout, dtype });
        self.nodes.len() - 1
    }

    fn leaf(&mut self, key: Memo<'a>, origin: Origin<'a>, layout: Layout, dtype: DType) -> Value {
        let id = *self.known.entry(key).or_insert(self.nodes.len());
        Value(if id == self.nodes.len() { self.push(origin, layout, dtype) } else { id })
    }

    fn scalar(&mut self, scalar: Scalar) -> usize {
        let dtype = scalar.dtype().clone();
        self.push(Origin::Scalar(scalar), Layout::scalar(), dtype)
    }

    fn once(
        &mut self,
        key: Memo<'a>,
        make: impl FnOnce(&mut Self) -> Result<usize>,
    ) -> Result<usize> {
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = make(self)?;
        self.known.insert(key, id);
        Ok(id)
    }

    /// Records a step, and gives its first output.
    fn step(
        &mut self,
        (name, raised): (&'a str, FpFlags),
        action: Action<'a>,
        inputs: Ids,
        outputs: Vec<(Layout, DType)>,
    ) -> usize {
        let first = self.nodes.len();
        for (layout, dtype) in outputs {
            self.push(Origin::Step(self.steps.len()), layout, dtype);
        }
        self.steps.push(Step { name, action, inputs, outputs: first..self.nodes.len(), raised });
        first
    }

    fn call(&mut self, ufunc: &'a Ufunc, inputs: &[usize]) -> Result<usize> {
        let (Choice { kernel, dtypes, scalars, .. }, raised) =
            collecting(|| self.choose(ufunc, inputs))?;
        let name = ufunc.name();
        let outputs = self.outputs(inputs, &dtypes[inputs.len()..]);
        let outputs = outputs.map_err(|error| error.context(name))?;
        let convert = |((&id, scalar), dtype): ((_, Option<_>), _)| {
            let id = scalar.map_or(id, |scalar| self.scalar(scalar));
            self.as_dtype(id, dtype, name)
        };
        let inputs = inputs.iter().zip(scalars).zip(&dtypes).map(convert).collect::<Result<_>>()?;
        Ok(self.step((name, raised), Action::Loop(kernel, dtypes), inputs, outputs))
    }

    /// Resolution looks at dtypes and bare numbers alone, so empty operands stand in for the arrays.
    fn choose(&self, ufunc: &'a Ufunc, inputs: &[usize]) -> Result<Choice<'a>> {
        let nodes = || inputs.iter().map(|&id| &self.nodes[id]);
        let empty = |node: &Node<'_>| OwnedOperand::zeroed(&[0], node.dtype.clone(), Order::C);
        let stand_ins: SmallVec<[_; 2]> = nodes().map(empty).collect::<Result<_>>()?;
        let inputs = nodes()
            .zip(&stand_ins)
            .map(|(node, stand_in)| node.number().map_or(Input::Operand(stand_in), Input::Number));
        ufunc.choose(&inputs.collect::<SmallVec<[_; 3]>>())
    }

    /// The layout and dtype of each result that is computed from `inputs`.
    fn outputs(&self, inputs: &[usize], dtypes: &[DType]) -> Result<Vec<(Layout, DType)>> {
        let sources: SmallVec<[_; 3]> = inputs.iter().map(|&id| self.nodes[id].place()).collect();
        let shape = broadcast_shapes(sources.iter().map(|place| place.layout.shape()))?;
        let layout = |dtype: &DType| result_layout(&shape, &sources, Order::K, dtype.itemsize());
        dtypes.iter().map(|dtype| Ok((layout(dtype)?, dtype.clone()))).collect()
    }

    /// The value itself or, for a bare number, a scalar of its default dtype.
    fn strong(&mut self, id: usize) -> Result<usize> {
        match self.nodes[id].number() {
            Some(number) => Ok(self.scalar(Scalar::from_number(number, number.default_dtype())?)),
            None => Ok(id),
        }
    }

    /// The value as a step that needs `dtype` can read it. A packed record equals the C struct with
    /// the same fields, but is aligned for it only once it has been copied.
    fn as_dtype(&mut self, id: usize, dtype: &DType, name: &'a str) -> Result<usize> {
        let own = &self.nodes[id].dtype;
        let suits = own == dtype && own.alignment() >= dtype.alignment();
        if suits { Ok(id) } else { self.converted(id, dtype, name) }
    }

    fn converted(&mut self, id: usize, dtype: &DType, name: &'a str) -> Result<usize> {
        self.once(Memo::Cast(id, dtype.clone(), dtype.alignment()), |graph| {
            let Node { layout, dtype: own, .. } = &graph.nodes[id];
            let action = Action::Cast(Transfer::new((own, true), (dtype, true), layout.size())?);
            let output = (layout.like(own.itemsize(), dtype.itemsize(), Order::K)?, dtype.clone());
            Ok(graph.step((name, FpFlags::NONE), action, smallvec![id], vec![output]))
        })
    }

    fn select_by_copying(&mut self, condition: usize, [x, y]: [usize; 2]) -> Result<usize> {
        let choices = [&self.nodes[x], &self.nodes[y]];
        let arrays = choices.iter().filter(|node| node.number().is_none()).map(|node| &node.dtype);
        let dtype = result_type(arrays, choices.iter().filter_map(|node| node.number()))?;
        let outputs = self.outputs(&[condition, x, y], std::slice::from_ref(&dtype))?;
        let mut inputs: Ids = smallvec![condition];
        for id in [x, y] {
            let id = match self.nodes[id].number().map(|n| Scalar::from_number(n, dtype.clone())) {
                Some(Err(error)) if error.kind() == ErrorKind::DType => self.strong(id)?,
                Some(scalar) => self.scalar(scalar?),
                None => id,
            };
            inputs.push(self.as_dtype(id, &dtype, "cast")?);
        }
        Ok(self.step(("where", FpFlags::NONE), Action::Select, inputs, outputs))
    }
}

impl Node<'_> {
    pub(crate) fn number(&self) -> Option<Number> {
        if let Origin::Number(number) = self.origin { Some(number) } else { None }
    }

    /// The step that computes it, unless it is a leaf.
    pub(crate) fn step(&self) -> Option<usize> {
        if let Origin::Step(step) = self.origin { Some(step) } else { None }
    }

    /// The node's address, layout and dtype. The address is null unless the node is stored.
    pub(crate) fn place(&self) -> Place<'_> {
        let first = match &self.origin {
            Origin::Operand(operand) => operand.as_ptr(),
            Origin::Scalar(scalar) => scalar.as_item().as_ptr(),
            Origin::Number(_) | Origin::Step(_) => std::ptr::null(),
        };
        Place { first: first.cast_mut(), layout: &self.layout, dtype: &self.dtype }
    }
}

impl Step<'_> {
    /// The rough time per element, in nanoseconds.
    pub(crate) fn cost(&self) -> f32 {
        match &self.action {
            Action::Loop(kernel, _) => kernel.cost(),
            Action::Cast(transfer) => transfer.cost(),
            Action::Select => 2.0,
        }
    }
}
