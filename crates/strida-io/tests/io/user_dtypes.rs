use std::fmt;

use strida_dtype::{DType, Descriptor, Element, ErrorKind, Item, Result, Storage, StorageOf};
use strida_io::{read_npy, write_npy};
use strida_layout::Order;
use strida_memory::OwnedOperand;

use crate::{assert_fails, assert_same, dtype, patterned, to_npy};

/// A name and a size.
#[derive(Debug, PartialEq, Hash)]
struct Opaque(&'static str, usize);

impl Descriptor for Opaque {
    fn class_name() -> &'static str {
        "opaque"
    }

    fn name(&self) -> String {
        self.0.into()
    }

    fn storage(&self) -> Storage {
        Storage::units(1, self.1).unwrap()
    }

    fn format(&self, _: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(out.write_str(self.0)?)
    }
}

#[test]
fn a_dtype_is_raw_bytes_until_it_is_registered() {
    let own = DType::new(Opaque("q[16, 16]", 4));
    let array = patterned(&[3], own.with_byte_order(strida_dtype::ByteOrder::Big), Order::C);
    let file = to_npy(&array);
    let unknown = read_npy(&file[..]).unwrap();
    assert_eq!(unknown.dtype().to_string(), "[('strida:>q[16, 16]', 'V4')]");
    assert_eq!(to_npy(&unknown), file);

    let later = to_npy(&patterned(&[3], DType::new(Opaque("q[16, 16]", 2)), Order::C));
    strida_dtype::registry().add_name(&own.name(), own).unwrap();
    assert_same(&read_npy(&file[..]).unwrap(), &array);
    assert_fails(read_npy(&later[..]), ErrorKind::DType, "2 plain bytes");
}

#[test]
fn dtypes_that_numpy_lacks_survive_inside_records() {
    let array = patterned(&[2], dtype("u1,(2,)bfloat16,>bfloat16"), Order::C);
    assert_same(&read_npy(&to_npy(&array)[..]).unwrap(), &array);
}

#[test]
fn what_would_not_load_is_not_saved() {
    #[derive(Clone, Default)]
    struct Label(String);

    impl Element for Label {
        const NAME: &'static str = "label";
        const STORAGE: StorageOf<Self> = StorageOf::owning();

        fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
            out.write_str(&self.0)
        }
    }

    let labels = OwnedOperand::zeroed(&[1], DType::of::<Label>(), Order::C).unwrap();
    assert_fails(write_npy(Vec::new(), &labels), ErrorKind::Unsupported, "own resources");
    let impostor = patterned(&[1], DType::new(Opaque("float32", 4)), Order::C);
    assert_fails(write_npy(Vec::new(), &impostor), ErrorKind::DType, "another dtype");
}
