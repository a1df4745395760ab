//! A fused loop gets its operands aligned for its own dtype.

use strida::backend::{Block, Context};
use strida::prelude::*;
use strida::ufunc::Loop;
use strida::{Error, ErrorKind, Result, Ufunc};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Span {
    start: f64,
    end: f64,
}
strida::record!(Span { start, end });

unsafe fn length(_: &Context<'_>, block: &Block<'_>) -> Result<()> {
    block.try_for_each(|[from, to]| {
        if !from.cast::<Span>().is_aligned() {
            return Err(Error::new(ErrorKind::Value, "misaligned"));
        }
        // SAFETY: the operands are a `Span`, which was just found aligned, and an `f64`.
        unsafe {
            let span = from.cast::<Span>().read();
            to.cast::<f64>().write(span.end - span.start);
        }
        Ok(())
    })
}

#[test]
fn a_packed_view_is_aligned_for_a_loop_over_the_struct() -> Result<()> {
    let dtypes = vec![DType::of::<Span>(), DType::of::<f64>()];
    // SAFETY: the resolver gives the dtypes that `length` reads and writes.
    let kernel = unsafe { Loop::from_raw(&[dtypes[0].class()], &[dtypes[1].class()], length) };
    let length = Ufunc::from_loop("length", kernel.with_resolver(move |_, _| Ok(dtypes.clone())))?;
    let packed = DType::record([("start", DType::of::<f64>()), ("end", DType::of::<f64>())])?;
    for len in [1, 3, 1000] {
        let mut rows =
            strida::zeros(len, DType::record([("tag", "u1".parse()?), ("span", packed.clone())])?)?;
        rows.field_mut("span")?.field_mut("end")?.assign(2.5)?;
        let (spans, wanted) = (rows.field("span")?, strida::full(len, 2.5)?);
        assert_eq!(length.call(&spans).run()?, wanted);
        assert_eq!(Expr::apply(&length, &spans).eval()?, wanted);
        assert_eq!(Expr::apply(&length, &spans).sum(..)?, wanted.sum(..)?);
    }
    Ok(())
}
