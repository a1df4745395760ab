//! Which loops the [interpreter](super::interpreter) can stand in for.

use strida_kernel::Fusable;
use strida_kernel::Opcode::*;

/// How the interpreter does the loop of `op` for the dtypes with these letters, inputs first. A cast
/// has no name.
pub(super) fn fusable(op: &str, letters: &[u8]) -> Option<Fusable> {
    // The condition of `where` says nothing about its lane, and nor does the narrow side of a cast.
    let letter = match (op, letters) {
        ("", b"df") => b'd',
        ("" | "where", [.., last]) => *last,
        _ if letters[..letters.len() - 1].iter().all(|&letter| letter == letters[0]) => letters[0],
        _ => return None,
    };
    let lane = match letter {
        b'f' | b'i' | b'I' => Some(4),
        b'd' | b'l' | b'L' => Some(8),
        b'?' => None,
        _ => return None,
    };
    let opcode = match (op, letter) {
        ("", _) => match letters {
            b"fd" => LoadFloat32,
            b"df" => StoreFloat32,
            b"il" => LoadInt32AsInt,
            b"ld" => LoadInt64,
            [b'?', b'f' | b'd'] => MaskToFloat,
            [b'B', b'f' | b'd'] => LoadUint8,
            [b'h', b'f' | b'd'] => LoadInt16,
            [b'i', b'f' | b'd'] => LoadInt32,
            _ => return None,
        },
        ("logical_and" | "bitwise_and", b'?') => AndBool,
        ("logical_or" | "bitwise_or", b'?') => OrBool,
        ("logical_not" | "invert", b'?') => Invert,
        (_, b'?') => return None,
        ("where", _) => Select,

        ("add", b'f' | b'd') => Add,
        ("subtract", b'f' | b'd') => Subtract,
        ("multiply", b'f' | b'd') => Multiply,
        ("divide", b'f' | b'd') => Divide,
        ("maximum", b'f' | b'd') => Maximum,
        ("minimum", b'f' | b'd') => Minimum,
        ("clip", b'f' | b'd') => Clip,
        ("negative", b'f' | b'd') => Negative,
        ("absolute" | "fabs", b'f' | b'd') => Absolute,
        ("square", b'f' | b'd') => Square,
        ("sqrt", b'f' | b'd') => Sqrt,
        ("rint", b'f' | b'd') => Rint,
        ("floor", b'f' | b'd') => Floor,
        ("less", b'f' | b'd') => Less,
        ("less_equal", b'f' | b'd') => LessEqual,
        ("greater", b'f' | b'd') => Greater,
        ("greater_equal", b'f' | b'd') => GreaterEqual,
        ("equal", b'f' | b'd') => Equal,
        ("not_equal", b'f' | b'd') => NotEqual,
        (_, b'f' | b'd') => return None,

        ("add", _) => IntAdd,
        ("subtract", _) => IntSubtract,
        ("multiply", _) => IntMultiply,
        ("bitwise_and", _) => And,
        ("bitwise_or", _) => Or,
        ("bitwise_xor", _) => Xor,
        ("invert", _) => Invert,
        ("equal", _) => IntEqual,
        ("not_equal", _) => IntNotEqual,
        (_, b'I' | b'L') => return None,

        ("maximum", _) => IntMaximum,
        ("minimum", _) => IntMinimum,
        ("clip", _) => IntClip,
        ("less", _) => IntLess,
        ("less_equal", _) => IntLessEqual,
        ("greater", _) => IntGreater,
        ("greater_equal", _) => IntGreaterEqual,
        _ => return None,
    };
    Some(Fusable { opcode, lane })
}
