"""Reads bytecode, to tell which results the same statement hands on to another array operation.

One pass follows the interpreter's stack through the instructions that are understood. These are
*quiet*: they load, index or compute, and on arrays they write nothing. Any other instruction makes
the pass forget the results on the stack, which are then computed at once.

The answers are hints. A function is known only by its name, and an operand's class not at all.
"""

import dis
from types import CodeType
from typing import Any, NamedTuple

from ._strida import _ufuncs

# The bits of a hint. `deferred/sites.rs` says what they mean. The upper four are a count.
CONSUMED, INSIDE, QUIET_UNTIL_RETURN, CALL = 1, 2, 4, 8

_NOTHING = {"NOP", "EXTENDED_ARG", "NOT_TAKEN", "KW_NAMES", "PRECALL"}
_LOADS = {"PUSH_NULL"} | {
    name
    for name in dis.opmap
    if name.startswith(("LOAD_FAST", "LOAD_CONST", "LOAD_SMALL", "LOAD_COMMON"))
    or name in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF")
}
_OPERATORS = {"BINARY_OP": 2, "COMPARE_OP": 2, "UNARY_NEGATIVE": 1, "UNARY_INVERT": 1}
_READS = {"BINARY_SUBSCR", "BINARY_SLICE", "BUILD_SLICE", "BUILD_TUPLE", "BUILD_LIST", "BUILD_MAP"}
_READS |= {"BUILD_CONST_KEY_MAP"}
# The most positional arguments that leave out `out`.
_ELEMENTWISE = {name: f.nin for name, f in _ufuncs.items() if not f.signature and f.nout == 1}
_ELEMENTWISE |= {"abs": 1, "where": 3, "clip": 3, "astype": 1, "outer": 2}
_REDUCTIONS = dict.fromkeys(("sum", "mean", "prod", "min", "max", "amin", "amax"), 2)
_SCALARS = dict.fromkeys(("len", "int", "float"), 1)


class _Item(NamedTuple):
    """What is known of a value on the stack."""

    # The first and last offsets of the operation that made it, if that may be deferred.
    made: tuple[int, int] | None = None
    name: str | None = None
    constant: Any = None
    has_slice: bool = False
    # The offsets of the deferred operations that it was made from.
    sources: tuple[tuple[int, int], ...] = ()


def _is_slice(constant: Any) -> bool:
    if type(constant) is tuple:
        return any(map(_is_slice, constant))
    return constant is ... or type(constant) is slice


class _Reader:
    def __init__(self, code: CodeType) -> None:
        self.code, self.hints = code, bytearray(len(code.co_code) // 2)
        self.stack: list[_Item] = []
        self.keywords: tuple[str, ...] = ()
        # Where the current operation starts: Python 3.11 may make a call at its PRECALL.
        self.start: int | None = None

    def pop(self, count: int) -> list[_Item]:
        return [self.stack.pop() if self.stack else _Item() for _ in range(count)][::-1]

    def consume(
        self, items: list[_Item], offset: int, reduces: bool = False
    ) -> tuple[tuple[int, int], ...]:
        """Marks the operations behind `items` as deferred, and returns them."""
        sources = tuple(made for item in items if item.made for made in (*item.sources, item.made))
        for first, last in (item.made for item in items if item.made):
            for at in range(first, offset + 1, 2):
                self.hints[at // 2] |= INSIDE | CONSUMED * (at <= last)
        for at in (end // 2 for made in sources[-15:] for end in made):
            self.hints[at] = self.hints[at] & 15 | min(len(sources) - reduces, 15) << 4
        return sources[-15:]

    def read(self, step: dis.Instruction) -> bool:
        """Follows an instruction, and says whether it is quiet."""
        name, offset = step.opname, step.offset
        if name == "KW_NAMES":
            self.keywords = self.code.co_consts[step.arg or 0]
        elif name == "PRECALL":
            self.start = offset
        if name in _NOTHING:
            return True
        if name in ("CALL", "CALL_KW"):
            return self.call(step)
        if name in _LOADS:
            is_named = name in ("LOAD_NAME", "LOAD_GLOBAL")
            constant = step.argval if name.startswith("LOAD_CONST") else None
            item = _Item(None, step.argval if is_named else None, constant, _is_slice(constant))
            self.stack += [item] * dis.stack_effect(step.opcode, step.arg)
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            # A method stands for its receiver until it is called.
            (owner,), count = self.pop(1), 1 + dis.stack_effect(step.opcode, step.arg)
            self.stack += [owner._replace(name=step.argval)] if count == 2 else []
            self.stack.append(_Item(name=step.argval))
        elif name in _READS or step.argrepr == "[]":
            items = self.pop(1 - dis.stack_effect(step.opcode, step.arg))
            has_slice = name == "BUILD_TUPLE" and any(item.has_slice for item in items)
            self.stack.append(_Item(has_slice=has_slice or name == "BUILD_SLICE"))
        elif name in _OPERATORS:
            return self.operate(step)
        else:
            if name == "STORE_SLICE":
                self.consume(self.pop(4)[:1], offset)
            elif name == "STORE_SUBSCR" and (items := self.pop(3))[2].has_slice:
                self.consume(items[:1], offset)
            self.stack.clear()
            return name.startswith("STORE_FAST")
        return True

    def operate(self, step: dis.Instruction) -> bool:
        items = self.pop(_OPERATORS[step.opname])
        writes = step.opname == "BINARY_OP" and step.argrepr.endswith("=")
        sources = () if step.argrepr.startswith("@") else self.consume(items, step.offset)
        is_elementwise = not writes and step.argrepr != "@"
        self.stack.append(_Item((step.offset,) * 2 if is_elementwise else None, sources=sources))
        return not writes

    def call(self, step: dis.Instruction) -> bool:
        keywords = (self.pop(1)[0].constant or ()) if step.opname == "CALL_KW" else self.keywords
        start, self.start, self.keywords = self.start or step.offset, None, ()
        items, positional = self.pop((step.arg or 0) + 2), (step.arg or 0) - len(keywords)
        self.hints[start // 2] |= CALL
        self.hints[step.offset // 2] |= CALL
        # The function comes after a null up to Python 3.12, and before one since.
        name = items[1].name or items[0].name or ""
        is_elementwise = not keywords and positional <= _ELEMENTWISE.get(name, -1)
        reduces = set(keywords) <= {"axis", "keepdims"} and positional <= _REDUCTIONS.get(name, -1)
        sources = self.consume(items, step.offset, reduces) if is_elementwise or reduces else ()
        self.stack.append(_Item((start, step.offset) if is_elementwise else None, sources=sources))
        return is_elementwise or reduces or positional <= _SCALARS.get(name, -1)


def hints(code: CodeType) -> bytes:
    """The hint of each two bytes of `code`."""
    reader, quiet_from, previous = _Reader(code), 0, 0
    for step in dis.get_instructions(code):
        # Up to Python 3.12, a frame that has called a Python function is at the call's last cache.
        reader.hints[max(step.offset // 2 - 1, 0)] |= reader.hints[previous // 2] & INSIDE
        previous = step.offset
        if step.is_jump_target:
            reader.stack.clear()
        if step.opname.startswith("RETURN_") and not code.co_exceptiontable:
            for at in range(quiet_from, step.offset, 2):
                reader.hints[at // 2] |= QUIET_UNTIL_RETURN
        if not reader.read(step):
            reader.stack = [item._replace(made=None) for item in reader.stack]
            # What an in-place operator does to a deferred array is recorded, like any other step.
            quiet_from = step.offset + (0 if step.opname == "BINARY_OP" else 2)
    return bytes(reader.hints)
