//! Owners make views and arrays of a few axes by a short path. It agrees with the general one.

use strida_dtype::{DType, Result};
use strida_layout::{Layout, Order, Slice, SliceItem};
use strida_memory::{Operand, OwnedOperand, SharedOperand, Transform};

const SHAPES: &[&[usize]] =
    &[&[], &[1], &[6], &[0, 3], &[1, 6], &[2, 3], &[3, 1, 2], &[2, 2, 1, 3], &[2, 1, 3, 1, 2]];

/// All that a header says, but for the right to write.
fn facts(operand: &Operand) -> impl PartialEq + std::fmt::Debug + use<> {
    let flags = operand.flags();
    let order = (flags.c_contiguous(), flags.f_contiguous(), flags.aligned());
    (operand.as_ptr(), operand.layout().clone(), operand.size(), order)
}

/// Operands in each order, and a field whose strides are no multiple of its alignment.
fn sources() -> Result<Vec<SharedOperand>> {
    let mut all = Vec::new();
    for shape in SHAPES {
        for order in [Order::C, Order::F] {
            all.push(OwnedOperand::zeroed(shape, DType::of::<f32>(), order)?.into());
        }
        let records = OwnedOperand::zeroed(shape, DType::void(6)?, Order::C)?;
        all.push(records.transform(&Transform::Part(&DType::of::<f32>(), 0))?.into());
    }
    Ok(all)
}

#[test]
fn transforms_agree_with_those_of_views() -> Result<()> {
    let slice = |start, stop, step| SliceItem::Slice(Slice::new(start, stop, step));
    let items = [
        SliceItem::Index(0),
        SliceItem::Index(-1),
        SliceItem::Index(2),
        SliceItem::NewAxis,
        slice(None, None, 1),
        slice(Some(1), None, 1),
        slice(None, Some(1), 1),
        slice(None, None, -2),
        slice(None, None, isize::MAX),
        slice(None, None, 0),
    ];
    let pairs: Vec<_> = items.iter().flat_map(|&a| items.map(|b| [a, b])).collect();
    let slices = items.chunks(1).chain(pairs.iter().map(|pair| &pair[..])).map(Transform::Slice);
    let reshapes = SHAPES.iter().map(|shape| Transform::Reshape(shape, Order::C));
    let transforms: Vec<_> = slices.chain(reshapes).chain([Transform::Transpose]).collect();
    for source in sources()? {
        for transform in &transforms {
            let mut owner = source.clone();
            match (owner.transform_in_place(transform), source.view().transform(transform)) {
                (Ok(()), Ok(view)) => assert_eq!(facts(&owner), facts(&view), "{transform:?}"),
                (Err(ours), Err(theirs)) => {
                    assert_eq!(ours.to_string(), theirs.to_string());
                    assert_eq!(facts(&owner), facts(&source));
                }
                _ => panic!("only one of the two can apply {transform:?} to {}", source.layout()),
            }
            assert!(owner.flags().writeable() && owner.flags().owns_data());
        }
    }
    Ok(())
}

#[test]
fn new_operands_have_the_contiguous_layout_and_its_flags() -> Result<()> {
    for shape in SHAPES {
        // Memory that is used again must be cleared too.
        drop(OwnedOperand::from_vec(vec![-1_i16; shape.iter().product()], shape, Order::C)?);
        let made = OwnedOperand::zeroed(shape, DType::of::<i16>(), Order::C)?;
        assert_eq!(made.layout(), &Layout::contiguous(shape, 2, Order::C)?);
        assert_eq!(facts(&made), facts(&made.view().transform(&Transform::Slice(&[]))?));
        assert!(made.as_slice::<i16>()?.iter().all(|&value| value == 0));
    }
    assert!(OwnedOperand::zeroed(&[usize::MAX / 4, 2], DType::of::<i16>(), Order::C).is_err());
    Ok(())
}

#[test]
fn clone_from_takes_over_the_memory_and_the_layout() -> Result<()> {
    let new =
        || OwnedOperand::zeroed(&[2, 3], DType::of::<u8>(), Order::C).map(SharedOperand::from);
    let (first, second, mut clone) = (new()?, new()?, new()?);
    let row = first.transform(&Transform::IndexAxis(0, 1))?;
    for (source, counts) in [(&second, (2, 2)), (&first, (3, 1)), (&row, (3, 1))] {
        clone.clone_from(source);
        assert_eq!(
            (facts(&clone), (first.ref_count(), second.ref_count())),
            (facts(source), counts)
        );
    }
    Ok(())
}
