//! Elements that cannot be moved as plain bytes.

use std::fmt;
use std::sync::Arc;

use strida_dtype::{DType, Element, StorageOf};
use strida_index::Entry;
use strida_layout::Layout;
use strida_memory::{OperandView, OperandViewMut};

use crate::list;

#[derive(Clone, Default)]
struct Counted(Arc<u8>);

impl Element for Counted {
    const NAME: &'static str = "counted";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{}", self.0)
    }
}

#[test]
fn resources_are_cloned_and_dropped_once() {
    let handles = [0, 1, 2].map(|n| Counted(Arc::new(n)));
    let counts = || handles.each_ref().map(|handle| Arc::strong_count(&handle.0) - 1);
    let (mut array, mask) = (list(&handles), list(&[true, false, true]));
    let (twice, bad) = (list(&[1, 1, 0]), list(&[[2; 600].as_slice(), &[3]].concat()));

    for (index, expected) in [(&twice, [2, 3, 1]), (&mask, [2, 1, 2])] {
        let _picked = strida_index::get(&array, &[Entry::Array(index)]).unwrap();
        assert_eq!(counts(), expected);
    }
    assert!(strida_index::get(&array, &[Entry::Array(&bad)]).is_err());
    assert_eq!(counts(), [1, 1, 1]);

    strida_index::set(&mut array, &[Entry::Array(&twice)], &list(&handles)).unwrap();
    assert_eq!(counts(), [0, 1, 2]);
    strida_index::set(&mut array, &[Entry::Array(&mask)], &list(&handles[..1])).unwrap();
    assert_eq!(counts(), [2, 1, 0]);
    drop(array);
    assert_eq!(counts(), [0, 0, 0]);
}

#[test]
fn assigning_some_fields_leaves_the_others() {
    let record = DType::record(["a", "b", "c"].map(|name| (name, DType::of::<u8>()))).unwrap();
    let ends = record.select_fields(["a", "c"]).unwrap();
    let value = OperandView::from_bytes(&[7, 8, 9], ends.clone(), Layout::scalar(), 0).unwrap();
    let (last, mask) = (list(&[1]), list(&[false, true]));
    for entry in [Entry::Integer(1), Entry::Array(&last), Entry::Array(&mask)] {
        let (mut bytes, layout) = ([1, 2, 3, 4, 5, 6], Layout::new(&[2], &[3]).unwrap());
        let mut target = OperandViewMut::from_bytes(&mut bytes, ends.clone(), layout, 0).unwrap();
        strida_index::set(&mut target, &[entry], &value).unwrap();
        assert_eq!(bytes, [1, 2, 3, 7, 5, 9]);
    }
}
