//! The record of an expression: its values, and the resolved steps that compute them.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::ops::Range;

use hashbrown::HashTable;
use smallvec::{SmallVec, smallvec};
use strida_dtype::{
    Casting, Class, DType, ErrorKind, Number, Result, Scalar, check_cast, ensure, err, result_type,
};
use strida_iter::raw::{Place, Transfer, result_layout};
use strida_kernel::{FpFlags, Fusable, Loop, Registered};
use strida_layout::{Layout, Order, broadcast_shapes};
use strida_memory::Operand;
use strida_platform::{FxHashMap, Mutex};
use strida_ufunc::{Choice, InputType, Ufunc, builtin};

use crate::state::Kept;

/// An array or a bare number in a [`Graph`]. It means nothing to any other graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) usize);

/// Elementwise operations on operands, recorded so that they can run as one.
///
/// An operation that is recorded twice is computed once, so loops must be pure functions.
#[derive(Debug)]
pub struct Graph<'a> {
    pub(crate) nodes: Vec<Node<'a>>,
    /// In the order that they were recorded, so each comes after those that it reads from.
    pub(crate) steps: Vec<Step<'a>>,
    /// The operands among the values, by their address.
    operands: HashTable<usize>,
    /// The first value that each other recorded operation gave.
    known: FxHashMap<Memo, usize>,
    /// The exceptions that are worth finding the step of.
    pub(crate) watched: FpFlags,
    /// Set if the graph is [deferring](Self::deferring).
    pub(crate) kept: Option<Mutex<Kept>>,
}

/// Values, by their number.
pub(crate) type Ids = SmallVec<[usize; 3]>;

/// A value, with the layout and dtype that eager evaluation would give it.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) layout: Layout,
    pub(crate) dtype: DType,
    /// Whether no axis steps further than one before it, so that a result follows it in C order.
    is_row_major: bool,
    /// Whether a program reads it as one element, and does not walk it.
    pub(crate) is_constant: bool,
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
    Loop(&'a Registered<Loop>, Cow<'a, [DType]>),
    Cast(Box<Transfer>),
    /// `where` for a dtype that has no loop for it.
    Select,
}

/// Identifies an operation, so that a repeat of it can reuse the first result.
#[derive(Debug, PartialEq, Eq)]
enum Memo {
    Number(Class, [u64; 2]),
    Call(usize, Ids),
    /// With the alignment, in which equal dtypes may differ.
    Cast(usize, DType, usize),
}

/// Dtypes are slow to hash, and seldom all that tells two keys apart.
impl Hash for Memo {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Cast(first, ..) => state.write_usize(*first),
            Self::Number(_, words) => words.iter().for_each(|&word| state.write_u64(word)),
            Self::Call(ufunc, ids) => {
                ids.iter().chain([ufunc]).for_each(|&id| state.write_usize(id))
            }
        }
    }
}

impl Default for Graph<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Graph<'a> {
    /// An empty graph.
    pub fn new() -> Self {
        Self {
            nodes: Vec::with_capacity(24),
            steps: Vec::with_capacity(8),
            operands: HashTable::with_capacity(7),
            known: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            watched: FpFlags::HARDWARE,
            kept: None,
        }
    }

    /// An empty graph for calls that a program has already made, and that are only computed late.
    ///
    /// A call that is recorded twice is two steps. Evaluation reports no exception, and keeps them
    /// for [`take_exceptions`](Self::take_exceptions). It may miss those that are not `watched`.
    pub fn deferring(watched: FpFlags) -> Self {
        Self { watched, kept: Some(Mutex::default()), ..Self::new() }
    }

    /// Forgets all values, and keeps the room that they took.
    pub fn clear(&mut self) {
        self.operands.clear();
        self.known.clear();
        self.steps.clear();
        self.nodes.clear();
        self.kept.iter_mut().for_each(|kept| kept.get_mut().clear());
    }

    /// The value of an operand. Its elements are read when the graph is evaluated.
    pub fn operand(&mut self, operand: &'a Operand) -> Value {
        let (first, layout, dtype) = (operand.as_ptr(), operand.layout(), operand.dtype());
        let is_same = |&id: &usize| {
            let own = self.nodes[id].place();
            core::ptr::eq(own.first, first) && own.layout == layout && own.dtype == dtype
        };
        if let Some(&id) = self.operands.find(hash_of(first), is_same) {
            return Value(id);
        }
        let is_constant = operand.size() == 1 && operand.flags().aligned();
        let is_row_major = is_row_major(layout);
        let id = append(&mut self.nodes, |_| {
            let (origin, layout, dtype) = (Origin::Operand(operand), layout.clone(), dtype.clone());
            Node { origin, layout, dtype, is_row_major, is_constant }
        });
        self.operands
            .insert_unique(hash_of(first), id, |&id| hash_of(self.nodes[id].place().first));
        Value(id)
    }

    /// The value of a bare number, which is weak in promotion.
    pub fn number(&mut self, number: Number) -> Value {
        let words = match number {
            _ if self.kept.is_some() => return Value(self.push_number(number)),
            Number::Int(whole) => [whole as u64, (whole >> 64) as u64],
            // Its class is that of the other integers, whose words it must not take.
            Number::BigInt(_) => return Value(self.push_number(number)),
            _ => [number.to_complex().re, number.to_complex().im].map(f64::to_bits),
        };
        let id = *self.known.entry(Memo::Number(number.class(), words)).or_insert(self.nodes.len());
        Value(if id == self.nodes.len() { self.push_number(number) } else { id })
    }

    /// The value of one element, which is strong in promotion.
    #[inline]
    pub fn scalar(&mut self, scalar: Scalar) -> Value {
        let dtype = scalar.dtype().clone();
        Value(self.push_element(Origin::Scalar(scalar), dtype))
    }

    /// The outputs of a call of `ufunc`. It fails where the call would before it reads an element.
    pub fn apply(&mut self, ufunc: &'a Ufunc, inputs: &[Value]) -> Result<Vec<Value>> {
        let Value(first) = self.apply_first(ufunc, inputs)?;
        Ok((first..first + ufunc.nout()).map(Value).collect())
    }

    /// As [`apply`](Self::apply), for the first output alone.
    pub fn apply_first(&mut self, ufunc: &'a Ufunc, inputs: &[Value]) -> Result<Value> {
        inputs.iter().try_for_each(|&value| self.id(value).map(drop))?;
        if self.kept.is_some() {
            return self.call(ufunc, inputs).map(Value);
        }
        let key = Memo::Call(core::ptr::from_ref(ufunc).addr(), self.ids(inputs)?);
        self.once(key, |graph| graph.call(ufunc, inputs)).map(Value)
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
        // A copy of an operand may have another layout, but that of a step's result cannot.
        if own.is(&dtype) && dtype.is_plain() && self.nodes[id].step().is_some() {
            return Ok(Value(id));
        }
        self.converted(id, &dtype, "cast").map(Value)
    }

    /// `x` where `condition` is true and `y` elsewhere, as NumPy's `where`, for any dtypes.
    pub fn select(&mut self, condition: Value, x: Value, y: Value) -> Result<Value> {
        let condition = self.strong(self.id(condition)?)?;
        let condition = self.as_dtype(condition, &DType::of::<bool>(), "cast")?;
        match self.apply_first(&builtin::WHERE, &[Value(condition), x, y]) {
            Err(error) if error.kind() == ErrorKind::NoLoop => {
                let key = Memo::Call(0, smallvec![condition, x.0, y.0]);
                self.once(key, |graph| graph.select_by_copying(condition, [x.0, y.0])).map(Value)
            }
            output => output,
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

    /// The layout that the array of a value would have.
    pub fn layout(&self, value: Value) -> Result<&Layout> {
        Ok(&self.nodes[self.id(value)?].layout)
    }

    /// The bare number that a value is, if it is one.
    pub fn as_number(&self, value: Value) -> Option<Number> {
        self.nodes.get(value.0)?.number()
    }

    #[inline]
    pub(crate) fn id(&self, Value(id): Value) -> Result<usize> {
        let known = (id < self.nodes.len()).then_some(id);
        known.ok_or_else(|| err!(Value, "the value belongs to another graph"))
    }

    #[inline(always)]
    pub(crate) fn ids(&self, values: &[Value]) -> Result<Ids> {
        let mut ids = Ids::new();
        for &value in values {
            ids.push(self.id(value)?);
        }
        Ok(ids)
    }

    /// Adds a value that has no axes.
    #[inline(always)]
    fn push_element(&mut self, origin: Origin<'a>, dtype: DType) -> usize {
        let (is_row_major, is_constant) = (true, true);
        append(&mut self.nodes, |_| Node {
            origin,
            layout: Layout::scalar(),
            dtype,
            is_row_major,
            is_constant,
        })
    }

    #[inline]
    fn push_number(&mut self, number: Number) -> usize {
        self.push_element(Origin::Number(number), number.default_dtype())
    }

    /// Adds a result of the next step.
    #[inline(always)]
    fn push_output(&mut self, layout: Layout, dtype: &DType, is_row_major: bool) -> usize {
        let (origin, is_constant) = (Origin::Step(self.steps.len()), layout.size() == 1);
        append(&mut self.nodes, |_| Node {
            origin,
            layout,
            dtype: dtype.clone(),
            is_row_major,
            is_constant,
        })
    }

    fn once(&mut self, key: Memo, make: impl FnOnce(&mut Self) -> Result<usize>) -> Result<usize> {
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = make(self)?;
        self.known.insert(key, id);
        Ok(id)
    }

    /// Records a step whose outputs are the nodes from `first` on.
    #[inline(always)]
    fn step(
        &mut self,
        (name, raised): (&'a str, FpFlags),
        action: Action<'a>,
        inputs: &[usize],
        first: usize,
    ) -> usize {
        let outputs = first..self.nodes.len();
        let step =
            append(&mut self.steps, |_| Step { name, action, inputs: Ids::new(), outputs, raised });
        let own = &mut self.steps[step].inputs;
        inputs.iter().for_each(|&id| own.push(id));
        first
    }

    /// It is compiled apart for two inputs, which unrolls all its loops.
    fn call(&mut self, ufunc: &'a Ufunc, given: &[Value]) -> Result<usize> {
        match *given {
            [a, b] => self.resolve(ufunc, &[a, b]),
            _ => self.resolve(ufunc, given),
        }
    }

    #[inline(always)]
    fn resolve(&mut self, ufunc: &'a Ufunc, given: &[Value]) -> Result<usize> {
        let (mut types, mut scalars) = (SmallVec::<[_; 3]>::new(), SmallVec::<[_; 3]>::new());
        for node in given.iter().map(|value| &self.nodes[value.0]) {
            types.push(match &node.origin {
                Origin::Number(number) => InputType::Number(number),
                _ => InputType::Array(&node.dtype),
            });
            scalars.push(None);
        }
        let Choice { kernel, dtypes, raised, .. } = ufunc.choose(&types, &mut scalars)?;
        drop(types);
        let (name, mut inputs) = (ufunc.name(), Ids::new());
        for ((&Value(id), scalar), dtype) in given.iter().zip(&mut scalars).zip(&*dtypes) {
            let id = scalar.take().map_or(id, |scalar| self.scalar(scalar).0);
            inputs.push(self.as_dtype(id, dtype, name)?);
        }
        let first =
            self.outputs(given, &dtypes[given.len()..]).map_err(|error| error.context(name))?;
        Ok(self.step((name, raised), Action::Loop(kernel, dtypes), &inputs, first))
    }

    /// Adds the results of the next step, which are computed from `inputs`, and gives the first.
    #[inline(always)]
    fn outputs(&mut self, inputs: &[Value], dtypes: &[DType]) -> Result<usize> {
        let first = self.nodes.len();
        for dtype in dtypes {
            match self.model(inputs, dtype.itemsize()) {
                Some(model) => {
                    let step = self.steps.len();
                    append(&mut self.nodes, |nodes| {
                        let Node { ref layout, is_row_major, is_constant, .. } = nodes[model];
                        let (origin, dtype) = (Origin::Step(step), dtype.clone());
                        Node { origin, layout: layout.clone(), dtype, is_row_major, is_constant }
                    })
                }
                None => self
                    .push_any_output(inputs, dtype)
                    .inspect_err(|_| self.nodes.truncate(first))?,
            };
        }
        Ok(first)
    }

    /// The shape of the inputs that have axes, if they all have one shape and are row-major.
    #[inline(always)]
    fn row_major_shape(&self, inputs: &[Value]) -> Option<&Layout> {
        let nodes = inputs.iter().map(|value| &self.nodes[value.0]);
        let mut arrays = nodes.filter(|node| node.layout.ndim() > 0);
        let first = &arrays.next().filter(|first| first.is_row_major)?.layout;
        arrays.all(|node| node.is_row_major && node.layout.has_shape_of(first)).then_some(first)
    }

    /// The last step's result, if an eager call would give its own the same layout.
    #[inline(always)]
    fn model(&self, inputs: &[Value], itemsize: usize) -> Option<usize> {
        let id = self.steps.last()?.outputs.start;
        let last = &self.nodes[id];
        let suits = last.is_row_major
            && last.dtype.itemsize() == itemsize
            && last.layout.has_shape_of(self.row_major_shape(inputs)?)
            && last.layout.shape().iter().all(|&len| len != 1);
        suits.then_some(id)
    }

    /// Adds a result with the layout that an eager call gives it.
    #[inline(never)]
    fn push_any_output(&mut self, inputs: &[Value], dtype: &DType) -> Result<usize> {
        if let Some(model) = self.row_major_shape(inputs) {
            let layout = Layout::contiguous(model.shape(), dtype.itemsize(), Order::C)?;
            return Ok(self.push_output(layout, dtype, true));
        }
        let sources: SmallVec<[_; 3]> = inputs.iter().map(|it| self.nodes[it.0].place()).collect();
        let shape = broadcast_shapes(sources.iter().map(|place| place.layout.shape()))?;
        let layout = result_layout(&shape, &sources, Order::K, dtype.itemsize())?;
        drop(sources);
        let is_row_major = is_row_major(&layout);
        Ok(self.push_output(layout, dtype, is_row_major))
    }

    /// The value itself or, for a bare number, a scalar of its default dtype.
    fn strong(&mut self, id: usize) -> Result<usize> {
        match self.nodes[id].number() {
            Some(number) => Ok(self.scalar(Scalar::from_number(number, number.default_dtype())?).0),
            None => Ok(id),
        }
    }

    /// The value as a step that needs `dtype` can read it. A packed record equals the C struct with
    /// the same fields, but is aligned for it only once it has been copied.
    #[inline(always)]
    fn as_dtype(&mut self, id: usize, dtype: &DType, name: &'a str) -> Result<usize> {
        let own = &self.nodes[id].dtype;
        let suits = own.is(dtype) || own == dtype && own.alignment() >= dtype.alignment();
        if suits { Ok(id) } else { self.converted(id, dtype, name) }
    }

    fn converted(&mut self, id: usize, dtype: &DType, name: &'a str) -> Result<usize> {
        let convert = |graph: &mut Self| {
            let Node { layout, dtype: own, .. } = &graph.nodes[id];
            let transfer = Transfer::new((own, true), (dtype, true), layout.size())?;
            let layout = layout.like(own.itemsize(), dtype.itemsize(), Order::K)?;
            let is_row_major = is_row_major(&layout);
            let output = graph.push_output(layout, dtype, is_row_major);
            Ok(graph.step((name, FpFlags::NONE), Action::Cast(transfer.into()), &[id], output))
        };
        match self.kept {
            Some(_) => convert(self),
            None => self.once(Memo::Cast(id, dtype.clone(), dtype.alignment()), convert),
        }
    }

    fn select_by_copying(&mut self, condition: usize, [x, y]: [usize; 2]) -> Result<usize> {
        let choices = [&self.nodes[x], &self.nodes[y]];
        let arrays = choices.iter().filter(|node| node.number().is_none()).map(|node| &node.dtype);
        let dtype = result_type(arrays, choices.iter().filter_map(|node| node.number()))?;
        let mut inputs: Ids = smallvec![condition];
        for id in [x, y] {
            let id = match self.nodes[id].number().map(|n| Scalar::from_number(n, dtype.clone())) {
                Some(Err(error)) if error.kind() == ErrorKind::DType => self.strong(id)?,
                Some(scalar) => self.scalar(scalar?).0,
                None => id,
            };
            inputs.push(self.as_dtype(id, &dtype, "cast")?);
        }
        let output = self.outputs(&[condition, x, y].map(Value), &[dtype])?;
        Ok(self.step(("where", FpFlags::NONE), Action::Select, &inputs, output))
    }
}

/// Appends an item that is built in its place, from those before it, and gives its number. `push` would copy it there, which
/// for a node takes longer than building it.
#[inline(always)]
fn append<T>(list: &mut Vec<T>, make: impl FnOnce(&[T]) -> T) -> usize {
    let len = list.len();
    list.reserve(1);
    // SAFETY: there is room for one more item, and it is written before it is counted.
    unsafe {
        let item = make(list);
        list.as_mut_ptr().add(len).write(item);
        list.set_len(len + 1);
    }
    len
}

fn hash_of(address: *const u8) -> u64 {
    (address.addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
}

#[inline]
fn is_row_major(layout: &Layout) -> bool {
    let (mut outer, axes) = (usize::MAX, layout.shape().iter().zip(layout.strides()));
    let mut moving = axes.filter(|&(&len, &stride)| len > 1 && stride != 0);
    moving.all(|(_, stride)| core::mem::replace(&mut outer, stride.unsigned_abs()) >= outer)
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
    #[inline]
    pub(crate) fn place(&self) -> Place<'_> {
        let first = match &self.origin {
            Origin::Operand(operand) => operand.as_ptr(),
            Origin::Scalar(scalar) => scalar.as_item().as_ptr(),
            Origin::Number(_) | Origin::Step(_) => core::ptr::null(),
        };
        Place { first: first.cast_mut(), layout: &self.layout, dtype: &self.dtype }
    }
}

impl Step<'_> {
    pub(crate) fn fusable(&self) -> Option<Fusable> {
        match &self.action {
            Action::Loop(kernel, _) => kernel.fusable(),
            Action::Cast(transfer) => transfer.fusable(),
            Action::Select => None,
        }
    }

    /// The rough time per element, in nanoseconds.
    pub(crate) fn cost(&self) -> f32 {
        match &self.action {
            Action::Loop(kernel, _) => kernel.cost(),
            Action::Cast(transfer) => transfer.cost(),
            Action::Select => 2.0,
        }
    }
}
