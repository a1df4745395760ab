//! Tests of indexing over operands. No backend is installed, so they run the portable code.

mod allocation;
mod elements;
mod model;
mod overlap;
mod random;

use strida_dtype::Element;
use strida_layout::Order;
use strida_memory::OwnedOperand;

fn list<T: Element>(items: &[T]) -> OwnedOperand {
    OwnedOperand::from_vec(items.to_vec(), &[items.len()], Order::C).unwrap()
}
