//! Casts to and from strings and raw bytes. The other side may be any dtype with a text form.
//!
//! Each element is read into a buffer first, since the output may be the input's very memory.

use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::text::{NotAscii, unpadded};
use strida_dtype::{CastKey, Class, DType, Item, ItemMut, Kind, Result, Scalar, ensure, err};
use strida_kernel::{Block, Context, FpFlags, Loop, LoopFn, register_open_cast_loop};

use crate::BACKEND;

pub(super) fn register() -> Result<()> {
    let raw = DType::void(0)?.class();
    add(CastKey::To(raw), raw, copy_bytes)?;
    add(CastKey::From(raw), raw, from_string)?;
    for class in [DType::bytes(0)?.class(), DType::unicode(0)?.class()] {
        add(CastKey::To(class), class, to_string)?;
        add(CastKey::From(class), class, from_string)?;
    }
    Ok(())
}

fn add(key: CastKey, class: Class, function: LoopFn) -> Result<()> {
    // SAFETY: these functions go by the context's dtypes, and the rule for raw bytes admits only
    // plain sources.
    unsafe {
        let kernel = Loop::from_raw(&[class], &[class], function);
        register_open_cast_loop(BACKEND, key, kernel.with_flags(FpFlags::OVERFLOW).with_cost(50.0))
    }
}

/// Cuts each element short, or pads it with zeros.
unsafe fn copy_bytes(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let room = context.dtypes()[1].itemsize();
    let kept = context.dtypes()[0].itemsize().min(room);
    // SAFETY: the caller's side of `LoopFn`, for two plain dtypes.
    block.try_for_each(|[from, to]| unsafe {
        to.copy_from(from, kept);
        to.add(kept).write_bytes(0, room - kept);
        Ok(())
    })
}

unsafe fn to_string(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let (from, to) = (&context.dtypes()[0], &context.dtypes()[1]);
    let room = to.string_len().unwrap_or(0);
    let format = |item: Item<'_>, text: &mut String| {
        text.clear();
        item.format(text)?;
        // Part of a date is another date, so it may not be cut short.
        let fits = from.kind() != Kind::Datetime || text.len() <= room;
        ensure!(
            fits,
            Value,
            "the datetime {text} takes {} characters, too many for {to}",
            text.len()
        );
        Ok(())
    };
    // SAFETY: the caller's side of `LoopFn`; strings are plain.
    unsafe {
        match from.string_len() {
            Some(_) if from.class() == to.class() => copy_bytes(context, block),
            Some(_) => convert(context, block, read_codes, |codes, mut out| {
                out.set_code_points(codes.iter().copied())
            }),
            None => convert(context, block, format, |text, mut out| out.parse(text)),
        }
    }
}

unsafe fn from_string(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    // SAFETY: the caller's side of `LoopFn`; strings and raw bytes are plain.
    unsafe {
        match context.dtypes()[1].kind() {
            Kind::Bytes if context.dtypes()[1].is_plain() => copy_bytes(context, block),
            Kind::Bool
                if context.dtypes()[1].holds::<bool>() && context.dtypes()[0].kind().is_text() =>
            {
                let size = context.dtypes()[0].itemsize();
                block.try_for_each(|[from, to]| {
                    let string = core::slice::from_raw_parts(from, size);
                    to.write(string.iter().any(|&byte| byte != 0).into());
                    Ok(())
                })
            }
            _ => convert(context, block, read_text, |text, mut out| out.parse(text)),
        }
    }
}

fn read_codes(item: Item<'_>, codes: &mut Vec<u32>) -> Result<()> {
    codes.clear();
    codes.extend(item.code_points().into_iter().flatten());
    for &byte in item.byte_string().unwrap_or_default() {
        if !byte.is_ascii() {
            let error =
                err!(Value, "{item} is not ASCII, so it has no one reading; decode it first");
            return Err(error.with_source(NotAscii::Byte(byte)));
        }
        codes.push(byte.into());
    }
    Ok(())
}

fn read_text(item: Item<'_>, text: &mut String) -> Result<()> {
    text.clear();
    if item.dtype().kind() == Kind::Unicode {
        return item.format(text);
    }
    text.push_str(&String::from_utf8_lossy(unpadded(item.bytes().unwrap_or_default())));
    Ok(())
}

/// # Safety
/// The caller's side of [`LoopFn`].
unsafe fn convert<B: Default>(
    context: &Context<'_>,
    block: &Block<'_>,
    read: impl Fn(Item<'_>, &mut B) -> Result<()>,
    write: impl Fn(&B, ItemMut<'_>) -> Result<()>,
) -> Result<()> {
    let (source, target) = (&context.dtypes()[0], &context.dtypes()[1]);
    let (mut buffer, mut result) = (B::default(), Scalar::zeroed(target.clone())?);
    // SAFETY: the caller's promise. The element is made aside, so that one which fails leaves the
    // output as it was.
    block.try_for_each(|[from, to]| unsafe {
        read(Item::from_raw(from, source), &mut buffer)?;
        write(&buffer, result.as_item_mut())?;
        target.storage().assign(result.as_item().as_ptr(), to);
        Ok(())
    })
}
