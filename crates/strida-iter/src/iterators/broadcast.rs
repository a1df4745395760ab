//! Iteration over several operands, broadcast together.

use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::ops::Deref;

use smallvec::SmallVec;
use strida_dtype::{Element, Item, Result, err};
use strida_layout::{Shape, broadcast_shapes};
use strida_memory::Operand;

use super::{Items, Iter};

/// Yields one element of each operand at every position of their broadcast shape.
#[derive(Clone, Debug)]
pub struct Broadcast<'a> {
    shape: Shape,
    left: usize,
    operands: Vec<Items<'a>>,
}

/// One element of each operand of a [`Broadcast`], as a slice.
#[derive(Clone, Debug)]
pub struct Elements<'a>(SmallVec<[Item<'a>; 4]>);

impl<'a> Deref for Elements<'a> {
    type Target = [Item<'a>];

    fn deref(&self) -> &[Item<'a>] {
        &self.0
    }
}

impl<'a> Broadcast<'a> {
    /// Broadcasts `operands` together.
    pub fn new(operands: &[&'a Operand]) -> Result<Self> {
        let shape = broadcast_shapes(operands.iter().map(|operand| operand.shape()))?;
        let left = strida_layout::checked_size(&shape)?;
        let operands = operands.iter().map(|operand| Items::broadcast(operand, &shape)).collect();
        Ok(Self { shape, left, operands })
    }

    /// The broadcast shape.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The remaining values of one operand, as the Rust type `T`. Zip these for a typed loop.
    pub fn values<T: Element>(&self, operand: usize) -> Result<Iter<'a, T>> {
        let count = self.operands.len();
        let items = self
            .operands
            .get(operand)
            .ok_or_else(|| err!(Index, "there is no operand {operand} among {count}"))?;
        Iter::from_items(items.clone())
    }
}

impl<'a> Iterator for Broadcast<'a> {
    type Item = Elements<'a>;

    fn next(&mut self) -> Option<Elements<'a>> {
        self.left = self.left.checked_sub(1)?;
        self.operands.iter_mut().map(Iterator::next).collect::<Option<_>>().map(Elements)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Broadcast<'_> {}
impl FusedIterator for Broadcast<'_> {}
