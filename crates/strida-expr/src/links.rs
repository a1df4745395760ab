//! Turns a program into the links of a chain.

use smallvec::SmallVec;
use strida_iter::fusion::{Links, Slot};

use crate::graph::{Action, Graph};
use crate::program::{Location, Program};

impl Program<'_> {
    /// The links, if every step is a dense kernel and the last one computes the only result.
    ///
    /// The chain is given the inputs, the output and the constants, in that order.
    pub(crate) fn links(&self, graph: &Graph<'_>) -> Option<Links> {
        let (last, output) = (self.instructions.last()?, self.inputs.len());
        let [(result, at)] = self.results[..] else { return None };
        let itemsize = |id: usize| graph.nodes[id].dtype.itemsize();
        let slot = |location: &Location| match *location {
            Location::Input(index) => Slot::Given(index, itemsize(self.inputs[index])),
            Location::Constant(index) => {
                Slot::Given(output + 1 + index, itemsize(self.constants[index]))
            }
            Location::Register(index) => Slot::Register(index, self.registers[index].itemsize()),
        };
        let mut links = Links::new(self.registers.len());
        for instruction in &self.instructions {
            let mut slots: SmallVec<[_; 4]> = instruction.operands.iter().map(slot).collect();
            if std::ptr::eq(instruction, last) {
                (instruction.operands.last() == Some(&at)).then_some(())?;
                *slots.last_mut()? = Slot::Given(output, itemsize(result));
            }
            match &graph.steps[instruction.step].action {
                Action::Loop(kernel, _) => links.push(kernel.dense()?, slots),
                Action::Cast(transfer) => transfer.link(&mut links, slots[0], slots[1])?,
                Action::Select => return None,
            }
        }
        Some(links)
    }
}
