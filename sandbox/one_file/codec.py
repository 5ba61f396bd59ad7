"""Plain values as bytes, keeping their types.

A value is a tag byte, an argument and `;`, then any contents. JSON would lose tuples, sets,
integer keys, bytes and huge integers; pickle and marshal can't be trusted with a child's bytes.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Python's parser reads no literal deeper than this, so no expected value is.
MAX_DEPTH = 200
MAX_BYTES = 4 << 20

_COLLECTIONS: dict[bytes, Any] = {b"l": list, b"t": tuple, b"e": set, b"z": frozenset}
_CONSTANTS = {b"N": None, b"T": True, b"F": False}


class CodecError(ValueError):
    """A value that can't be written, or bytes that aren't a value."""


class Opaque:
    """Stands for an object that isn't plain data. It equals nothing, not even itself."""

    def __init__(self, type_name: str, truth: bool) -> None:
        self.type_name = type_name
        self.truth = truth

    def __eq__(self, other: object) -> bool:
        return False

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return self.truth

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


def encode(value: object) -> bytes:
    out = bytearray()
    _write(value, out, MAX_DEPTH)
    return bytes(out)


def _write(value: Any, out: bytearray, depth: int) -> None:
    # The base types' own methods are used, so that a subclass counts as its base value.
    kind = type(value)
    if kind is int:
        out += b"i%x;" % value
    elif kind is list and depth:
        out += b"l%x;" % len(value)
        for item in value:
            _write(item, out, depth - 1)
    elif value is None:
        out += b"N;"
    elif kind is bool:
        out += b"T;" if value else b"F;"
    elif issubclass(kind, int):
        out += b"i%x;" % value
    elif issubclass(kind, str):
        text = str.encode(value, "utf-8", "surrogatepass")
        out += b"s%x;%b" % (len(text), text)
    elif issubclass(kind, float):
        out += b"f%b;" % float.hex(value).encode()
    elif issubclass(kind, complex):
        out += b"c%b;" % complex.__repr__(value).encode()
    elif issubclass(kind, (bytes, bytearray)):
        data = memoryview(value).tobytes()
        out += b"b%x;%b" % (len(data), data)
    elif depth == 0:
        raise CodecError(f"the result contains itself or is over {MAX_DEPTH} levels deep")
    elif issubclass(kind, dict):
        out += b"d%x;" % dict.__len__(value)
        for key, item in dict.items(value):
            _write(key, out, depth - 1)
            _write(item, out, depth - 1)
    else:
        _write_other(value, out, depth)
    if len(out) > MAX_BYTES:
        raise CodecError(f"the result is larger than {MAX_BYTES >> 20} MiB")


def _write_other(value: Any, out: bytearray, depth: int) -> None:
    for tag, base in _COLLECTIONS.items():
        if issubclass(type(value), base):
            out += b"%b%x;" % (tag, base.__len__(value))
            for item in base.__iter__(value):
                _write(item, out, depth - 1)
            return
    name = type(value).__name__.encode("utf-8", "replace")[:60]
    out += b"%b%x;%b" % (b"O" if value else b"o", len(name), name)


def decode(data: bytes, *, plain_only: bool = False) -> Any:
    """The value in `data`, which may be anything at all. Raises only CodecError."""
    try:
        value, end = _read(data, 0, MAX_DEPTH, plain_only)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise CodecError(f"not a plain value: {error}") from None
    if end != len(data):
        raise CodecError("not a plain value: its length is wrong")
    return value


def _read(data: bytes, start: int, depth: int, plain_only: bool) -> tuple[Any, int]:
    at = data.index(b";", start) + 1
    tag, argument = data[start : start + 1], data[start + 1 : at - 1]
    if tag in _CONSTANTS:
        return _CONSTANTS[tag], at
    if tag == b"f":
        return float.fromhex(argument.decode()), at
    if tag == b"c":
        return complex(argument.decode()), at
    number = int(argument, 16)
    if tag == b"i":
        return number, at
    if not 0 <= number <= len(data) - at:
        raise ValueError("a length is out of range")
    end = at + number
    if tag == b"s":
        return data[at:end].decode("utf-8", "surrogatepass"), end
    if tag == b"b":
        return data[at:end], end
    if tag in (b"O", b"o") and not plain_only:
        return Opaque(data[at:end].decode("utf-8", "replace"), tag == b"O"), end
    if depth == 0 or (tag != b"d" and tag not in _COLLECTIONS):
        raise ValueError("too deep, or of another type")
    items = []
    for _ in range(2 * number if tag == b"d" else number):
        item, at = _read(data, at, depth - 1, plain_only)
        items.append(item)
    return (dict(zip(items[::2], items[1::2])) if tag == b"d" else _COLLECTIONS[tag](items)), at
