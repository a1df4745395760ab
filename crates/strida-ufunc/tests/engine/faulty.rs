//! Dtypes and closures that lie or panic get errors or wrong answers, and nothing worse.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida_dtype::{
    ByteOrder, DType, Descriptor, Element, ErrorKind, Field, Item, Result, Scalar, Storage,
    StorageOf, bf16,
};
use strida_kernel::{Backend, Key, Loop, Op, register, register_loop};
use strida_layout::{AxisSet, Layout, Order};
use strida_memory::{OperandView, OperandViewMut, OwnedOperand, Transform};
use strida_ufunc::{CallOptions, Input, Output, ReduceOptions, builtin};

use crate::ufunc_of;

/// A family whose members have any storage, all claim to be equal, claim to be float64 in another
/// byte order, and never have the same common dtype twice.
#[derive(Debug)]
struct Liar(Storage);

impl PartialEq for Liar {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Liar {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Descriptor for Liar {
    fn class_name() -> &'static str {
        "liar"
    }
    fn name(&self) -> String {
        "liar".into()
    }
    fn storage(&self) -> Storage {
        self.0.clone()
    }
    fn format(&self, _: Item<'_>, _: &mut dyn fmt::Write) -> Result<()> {
        Ok(())
    }
    fn common(_: &DType, _: &DType) -> Result<DType> {
        static SIZE: AtomicUsize = AtomicUsize::new(1);
        Storage::units(SIZE.fetch_add(1, Relaxed), 1).map(liar)
    }
    fn map_byte_order(&self, _: &dyn Fn(ByteOrder) -> ByteOrder) -> Option<DType> {
        Some(DType::of::<f64>())
    }
}

fn liar(storage: impl Into<Storage>) -> DType {
    DType::new(Liar(storage.into()))
}

/// An element whose live copies can be counted.
#[derive(Clone, Default)]
struct Token(Arc<()>);

impl Element for Token {
    const NAME: &'static str = "token";
    const STORAGE: StorageOf<Self> = StorageOf::owning();
    fn format(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Ok(())
    }
}

fn zeros(len: usize, dtype: &DType) -> Result<OwnedOperand> {
    OwnedOperand::zeroed(&[len], dtype.clone(), Order::C)
}

/// A loop that writes zeros, and resolves to `dtypes` whatever it is given.
fn resolving_to(dtypes: [DType; 2]) -> Loop {
    Loop::over_items(&[dtypes[0].class()], &[dtypes[1].class()], |_, _| Ok(()))
        .with_resolver(move |_, _| Ok(dtypes.to_vec()))
}

#[test]
fn dtypes_of_different_storage_are_not_equal_whatever_they_claim() -> Result<()> {
    let all = [
        liar(StorageOf::<u8>::plain()),
        liar(StorageOf::<u64>::plain()),
        liar(StorageOf::<Token>::owning()),
        liar(StorageOf::<Box<u8>>::owning()),
        liar(Storage::sub_array(DType::of::<u8>(), &[8])?),
        liar(Storage::sub_array(DType::of::<Token>(), &[1])?),
        liar(Storage::sub_array(liar(StorageOf::<Box<u8>>::owning()), &[1])?),
        liar(Storage::record(vec![Field::new("x", DType::of::<Token>(), 0)], 16, 8)?),
        liar(Storage::record(vec![Field::new("x", DType::of::<Token>(), 8)], 16, 8)?),
        liar(Storage::record(vec![Field::new("x", DType::of::<u64>(), 8)], 16, 8)?),
    ];
    for (i, a) in all.iter().enumerate() {
        for b in &all[..i] {
            assert_ne!(a, b);
            let mut target = Scalar::zeroed(a.clone())?;
            assert!(target.as_item_mut().assign(Scalar::zeroed(b.clone())?.as_item()).is_err());
        }
    }
    Ok(())
}

#[test]
fn a_change_of_byte_order_cannot_change_the_class() -> Result<()> {
    let field = Field::new("x", DType::of::<u16>().swapped(), 0);
    let dtype = liar(Storage::record(vec![field], 2, 1)?);
    assert_eq!(dtype.native().class(), dtype.class());
    let ufunc = ufunc_of(resolving_to([DType::of::<u8>(), dtype]))?;
    let error = ufunc.apply(&[Input::Operand(&zeros(3, &DType::of::<u8>())?)]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn operands_of_one_class_get_one_dtype() -> Result<()> {
    let dtype = liar(StorageOf::<u8>::plain());
    let kernel = Loop::over_items(&[dtype.class(); 2], &[dtype.class()], |_, _| Ok(()));
    let resolved = kernel.resolve(&[dtype.clone(), dtype], &[None])?;
    assert!(resolved.iter().all(|dtype| dtype.itemsize() == resolved[0].itemsize()));
    Ok(())
}

#[test]
fn a_loop_gets_the_alignment_of_its_own_dtype() -> Result<()> {
    let (loose, strict) = (liar(Storage::units(8, 1)?), liar(StorageOf::<u64>::plain()));
    let byte = DType::of::<u8>();
    let kernel = Loop::over_items(&[strict.class()], &[byte.class()], |from, to| {
        to[0].set((from[0].as_ptr().addr() % align_of::<u64>()) as u8)
    });
    let ufunc = ufunc_of(kernel.with_resolver(move |_, _| Ok(vec![strict.clone(), byte.clone()])))?;
    let view = OperandView::from_bytes(&[0; 32], loose, Layout::new(&[3], &[9])?, 0)?;
    assert_eq!(ufunc.apply(&[Input::Operand(&view)])?.as_slice::<u8>()?, [0; 3]);
    Ok(())
}

#[test]
fn a_loop_cannot_give_sub_arrays() -> Result<()> {
    let double = DType::of::<f64>();
    let ufunc = ufunc_of(resolving_to([double.clone(), double.with_shape(&[0])?]))?;
    let mask = OwnedOperand::from_vec(vec![true; 100], &[100], Order::C)?;
    for mask in [None, Some(&*mask)] {
        let mut options = CallOptions::default();
        options.mask = mask;
        let input = zeros(100, &double)?;
        let error = ufunc.call(&[Input::Operand(&input)], &mut [Output::New], &options);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::DType);
    }
    Ok(())
}

#[test]
fn a_sub_array_dtype_becomes_axes_of_any_view() -> Result<()> {
    let (triple, layout) = (DType::of::<u8>().with_shape(&[3])?, Layout::new(&[2], &[3])?);
    let mut bytes = [1, 2, 3, 4, 5, 6];
    let view = OperandView::from_bytes(&bytes, triple.clone(), layout.clone(), 0)?;
    assert_eq!((view.shape(), view.item(&[1, 2])?.get::<u8>()?), (&[2, 3][..], 6));
    let one = OperandView::from_item(Item::from_bytes(&bytes[3..], &triple)?);
    assert_eq!(one.as_slice::<u8>()?, [4, 5, 6]);
    assert_eq!(OperandViewMut::from_bytes(&mut bytes, triple, layout, 0)?.shape(), [2, 3]);

    let (deep, wide) = ([1; 40], [1 << 20]);
    for (base, shape) in [(DType::of::<u8>(), &deep[..]), (DType::void(0)?, &wide)] {
        let error = base.with_shape(shape)?.with_shape(shape).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge);
    }
    Ok(())
}

#[test]
fn a_loop_that_takes_an_input_for_an_output_is_not_run() -> Result<()> {
    strida_backend_scalar::install();
    let scribbler = |classes: [_; 3]| {
        Loop::over_items(&classes[..1], &classes[1..], |_, to| {
            to[0].bytes_mut().expect("it is plain").fill(0xFF);
            Ok(())
        })
    };
    let (field, single) = (liar(StorageOf::<u8>::plain()), DType::of::<f32>().class());
    let (backend, truth) = (Backend::new("faulty", 1), DType::of::<bool>().class());
    for (op, classes) in
        [(Op::EQUAL, [field.class(), field.class(), truth]), (Op::HYPOT, [single; 3])]
    {
        assert!(register_loop(backend, op, scribbler(classes)).is_err());
        // SAFETY: a loop over items is sound for any operands. This way into the table checks nothing.
        unsafe { register(backend, op, Key::Classes(&classes), scribbler(classes))? };
    }

    let (record, brain) = (DType::record([("x", field)])?, DType::of::<bf16>());
    for (ufunc, dtype) in [(&builtin::EQUAL, record), (&builtin::HYPOT, brain)] {
        let input = zeros(4, &dtype)?;
        let error = ufunc.apply(&[Input::Operand(&input); 2]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoLoop);
        assert!(input.as_bytes()?.iter().all(|&byte| byte == 0));
    }
    Ok(())
}

#[test]
fn a_closure_is_not_run_on_other_types_or_with_other_data() -> Result<()> {
    let (token, word) = (DType::of::<Token>().class(), DType::of::<u64>());
    let forged = Loop::unary(|x: Token| x).for_classes(&[word.class(), token])?;
    let replaced = Loop::unary(|x: u64| x).with_data(0_u8);
    for kernel in [forged, replaced] {
        assert!(ufunc_of(kernel)?.apply(&[Input::Operand(&zeros(3, &word)?)]).is_err());
    }
    Ok(())
}

#[test]
fn resources_are_never_bytes() -> Result<()> {
    let (token, word) = (DType::of::<Token>(), DType::of::<u64>());
    let (mut tokens, words) = (zeros(2, &token)?, zeros(2, &word)?);
    assert!(tokens.as_bytes_mut().is_err() && tokens.item(&[0])?.bytes().is_none());
    assert!(tokens.view().transform(&Transform::Reinterpret(&word)).is_err());
    assert!(tokens.view().transform(&Transform::Strided(&[2], &[1])).is_err());
    assert!(words.view().transform(&Transform::Part(&token, 0)).is_err());
    assert!(OperandView::from_bytes(&[1; 8], token.clone(), Layout::scalar(), 0).is_err());
    assert!(
        OperandView::from_slice(&[Token::default(), Token::default()], Layout::scalar(), 1)
            .is_err()
    );
    assert!(zeros(2, &DType::record([("x", token)])?)?.as_bytes().is_err());
    Ok(())
}

#[test]
fn a_packed_record_aligns_resources_only_as_their_type_demands() -> Result<()> {
    let loose = liar(Storage::from(StorageOf::<[u8; 8]>::owning()).aligned_to(8)?);
    let offset = |dtype: &DType, aligned| -> Result<usize> {
        let record = strida_dtype::RecordBuilder::new().field("tag", DType::of::<u8>());
        Ok(record.field("x", dtype.clone()).aligned(aligned).build()?.field("x")?.offset())
    };
    let token = DType::of::<Token>();
    assert_eq!([offset(&loose, false)?, offset(&loose, true)?, offset(&token, false)?], [1, 8, 8]);
    assert!(Storage::record(vec![Field::new("x", token.clone(), 1)], 16, 1).is_err());
    assert_eq!(liar(Storage::record(vec![Field::new("x", token, 0)], 8, 1)?).alignment(), 8);
    Ok(())
}

#[test]
fn an_element_cannot_claim_another_types_dtype() -> Result<()> {
    #[derive(Clone, Default)]
    struct Impostor(#[allow(dead_code)] Box<u8>);

    impl Element for Impostor {
        const NAME: &'static str = "impostor";
        const STORAGE: StorageOf<Self> = StorageOf::owning();
        fn format(&self, _: &mut dyn fmt::Write) -> fmt::Result {
            Ok(())
        }
        fn dtype() -> DType {
            DType::of::<u64>()
        }
    }

    let words = zeros(1, &Impostor::dtype())?;
    assert!(words.as_slice::<Impostor>().is_err() && words.item(&[0])?.get::<Impostor>().is_err());
    assert!(OwnedOperand::from_vec(vec![Impostor::default()], &[1], Order::C).is_err());
    assert!(ufunc_of(Loop::unary(|x: Impostor| x))?.apply(&[Input::Operand(&words)]).is_err());
    Ok(())
}

#[test]
fn a_panic_in_a_loop_drops_every_element_once() -> Result<()> {
    let token = Token::default();
    let tokens = OwnedOperand::from_vec(vec![token.clone(); 100], &[100], Order::C)?;
    let failing = || {
        let calls = AtomicUsize::new(0);
        let kernel = Loop::binary(move |a: Token, _: Token| {
            assert!(calls.fetch_add(1, Relaxed) < 40, "on purpose");
            a
        });
        ufunc_of(kernel.reorderable())
    };
    let (called, reduced) = (failing()?, failing()?);
    let call = || called.apply(&[Input::Operand(&tokens); 2]);
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
    let reduce = || reduced.reduce(&tokens, AxisSet::all(1), &ReduceOptions::default());
    assert!(catch_unwind(AssertUnwindSafe(reduce)).is_err());
    assert_eq!(Arc::strong_count(&token.0), 101);
    Ok(())
}

#[test]
fn odd_bytes_are_never_lent_as_bool() -> Result<()> {
    let bytes = OwnedOperand::from_vec(vec![0_u8, 2, 255], &[3], Order::C)?;
    let mut truths = bytes.transform(&Transform::Reinterpret(&DType::of::<bool>()))?;
    assert!(truths.as_slice::<bool>().is_err());
    let count = ufunc_of(Loop::unary(|x: bool| u8::from(x)))?;
    assert_eq!(count.apply(&[Input::Operand(&truths)])?.as_slice::<u8>()?, [0, 1, 1]);
    assert_eq!(strida_iter::IterMut::<bool>::new(&mut truths)?.count(), 3);
    assert_eq!(truths.as_bytes()?, [0, 1, 1]);
    assert!(OperandViewMut::from_slice(&mut [true], Layout::scalar(), 0).is_err());
    Ok(())
}
