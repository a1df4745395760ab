"""Dtypes to and from the format strings of the buffer protocol (PEP 3118)."""

import functools
import re
import struct
from typing import Any

from . import _strida
from ._strida import dtype

_CODES = {"F": "Zf", "D": "Zd", "G": "Zg"}
_SIZED = {"S": "s", "U": "w", "V": "x"}
_TOKEN = re.compile(r"\s*([@=<>^!])?(?:\(([\d, ]+)\))?([@=<>^!])?(\d*)(T\{|Z?[^\s}])")
_NAME = re.compile(r":([^:]*):")


@functools.lru_cache(maxsize=256)
def format_of(own: Any, grain: int) -> str:
    """The format of an element, in an array whose addresses are all multiples of `grain`."""
    writer = _Writer(grain)
    writer.write(own, 0)
    return writer.text


class _Writer:
    def __init__(self, grain: int) -> None:
        # A mark of byte order holds until the next one, across records too.
        self.grain, self.text, self.order = grain, "", "@"

    def write(self, own: Any, offset: int) -> None:
        if own.subdtype is not None:
            # The format has no sub-array of sub-arrays, so their shapes are joined.
            shape: tuple[int, ...] = ()
            while own.subdtype is not None:
                own, shape = own.base, shape + own.shape
            self.text += f"({','.join(map(str, shape))})"
            self.write(own, offset)
        elif own.names is not None:
            self.record(own, offset)
        else:
            self.simple(own, offset)

    def simple(self, own: Any, offset: int) -> None:
        if own.kind in "mM" or own.char == "E":
            raise ValueError(f"cannot include dtype '{own.char}' in a buffer")
        is_aligned = (self.grain | offset) % own.alignment == 0
        order = {"|": self.order, "=": "@" if is_aligned else "="}.get(own.byteorder, own.byteorder)
        if own.char in "gG":
            # A long double has no standard size, so only the native marks can go with it.
            if not own.isnative:
                raise ValueError(f"cannot include dtype '{own}' in a buffer: it is byte-swapped")
            order = order.replace("=", "^")
        self.text += order * (order != self.order)
        self.order = order
        if own.kind in _SIZED:
            self.text += f"{own.itemsize // own.alignment}{_SIZED[own.kind]}"
        elif own.char in "lL" and struct.calcsize(order + "l") != 8:
            self.text += "q" if own.char == "l" else "Q"
        else:
            self.text += _CODES.get(own.char, own.char)

    def record(self, record: Any, start: int) -> None:
        self.text += "T{"
        # A reader pads a record to the alignment of its aligned fields, so its size counts too.
        self.grain |= record.itemsize
        end, fields = 0, record.fields
        for name in record.names:
            kind, offset = fields[name][:2]
            if offset < end or ":" in name:
                raise ValueError(
                    "a buffer cannot have overlapping or out-of-order fields, nor ':' in names"
                )
            self.text += "x" * (offset - end)
            self.grain |= start
            self.write(kind, offset)
            self.text += f":{name}:"
            end = offset + kind.itemsize
        self.text += "x" * (record.itemsize - end) + "}"


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.order = text, 0, "@"

    def simple(self, code: str, count: int) -> Any:
        order = {"!": ">", "@": "=", "^": "="}.get(self.order, self.order)
        for kind, letter in _SIZED.items():
            if code == letter:
                return dtype(f"{order}{kind}{count}")
        if code in "bBhHiIlLqQnN":
            size = struct.calcsize(code if self.order in "@^" else "=" + code)
            code = f"{'i' if code.islower() else 'u'}{size}"
        elif code not in ("?", "c", "e", "f", "d", "g", "Zf", "Zd", "Zg", "F", "D", "G"):
            raise ValueError(f"'{self.text}' is not a buffer format that strida can read")
        one = dtype(order + (code[1].upper() if code[0] == "Z" else code))
        return one if count == 1 else dtype((one, (count,)))

    def record(self) -> tuple[list[tuple[str, Any, int]], int, int]:
        """The fields up to a closing brace, their size and their alignment."""
        fields, end, widest = [], 0, 1
        while token := _TOKEN.match(self.text, self.at):
            before, shape, after, count, code = token.groups()
            self.at, self.order = token.end(), after or before or self.order
            if code == "T{":
                inner, size, alignment = self.record()
                kind, self.at = _record(inner, size), self.at + 1
                kind = kind if count in ("", "1") else dtype((kind, (int(count),)))
            else:
                kind = self.simple(code, int(count or 1))
                alignment = kind.alignment
            if shape:
                kind = dtype((kind, tuple(map(int, shape.split(",")))))
            if self.order == "@":
                end, widest = end + -end % alignment, max(widest, alignment)
            name = _NAME.match(self.text, self.at)
            self.at = name.end() if name else self.at
            if name or code != "x":
                fields.append((name[1] if name else "", kind, end))
            end += kind.itemsize
        return fields, end + (-end % widest if self.order == "@" else 0), widest


def _record(fields: list[tuple[str, Any, int]], size: int) -> Any:
    named = [(name or f"f{i}", kind, offset) for i, (name, kind, offset) in enumerate(fields)]
    return _strida._record(named, size, False)


@functools.lru_cache(maxsize=256)
def dtype_of(text: str) -> Any:
    """The dtype that a format describes."""
    fields, size, _ = _Reader(text).record()
    if len(fields) == 1 and not fields[0][0] and fields[0][1].itemsize == size:
        return fields[0][1]
    return _record(fields, size) if fields else dtype(f"V{size}")
