//! Bytes to text.

use strida_dtype::{Result, ensure, err};

pub(super) struct Decoded {
    pub(super) text: String,
    /// Whether some bytes were not UTF-8. That matters only if they are in a cell that is read.
    pub(super) lossy: bool,
}

pub(super) fn decode(bytes: Vec<u8>, latin1: bool) -> Result<Decoded> {
    let (text, lossy) = match &bytes[..] {
        [0xff, 0xfe, ..] => (utf16(&bytes, u16::from_le_bytes)?, false),
        [0xfe, 0xff, ..] => (utf16(&bytes, u16::from_be_bytes)?, false),
        _ if latin1 && !bytes.starts_with("\u{feff}".as_bytes()) => {
            (bytes.into_iter().map(char::from).collect(), false)
        }
        _ => match String::from_utf8(bytes) {
            Ok(text) => (text, false),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), true),
        },
    };
    ensure!(
        !text.bytes().take(1024).any(|byte| byte == 0),
        Format,
        "this is not text, or it is UTF-16 with no byte-order mark; save it as CSV in UTF-8"
    );
    Ok(Decoded { text, lossy })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    let whole = text.ok().filter(|_| rest.is_empty());
    whole.ok_or_else(|| err!(Format, "the file starts as UTF-16, but is cut short or damaged"))
}
