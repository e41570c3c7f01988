"""JSON lines, on the C half of the standard `json` package.

Importing `json` itself pulls in `re` and `enum`, which nearly doubles Python's start-up time.
"""

import _json
lazy from typing import Any

Json = dict[str, "Any"]


class _DecoderSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} has no JSON form")


_settings: Any = _DecoderSettings
_scan = _json.make_scanner(_settings)
_encode = _json.make_encoder(
    None, _refuse, _json.encode_basestring, None, ":", ",", True, False, False
)


def dumps(value: object) -> str:
    """Compact, with keys sorted at every depth and non-ASCII text as it is."""
    return "".join(_encode(value, 0))


def encode(value: object) -> bytes:
    # A lone surrogate becomes its JSON escape, and the receiver decides what to make of it.
    return (dumps(value) + "\n").encode(errors="backslashreplace")


def decode(line: bytes) -> Json:
    """The object in `line`. Raises ValueError for anything else."""
    text = line.decode().strip()
    try:
        value, end = _scan(text, 0)
    except StopIteration, SystemError, RecursionError:
        # SystemError is how some Pythons report bad syntax while `json` is not imported.
        value, end = None, 0
    if not isinstance(value, dict) or end != len(text):
        raise ValueError(f"not a JSON object: {text[:80]!r}")
    return value


class LineBuffer:
    """Whole lines out of a stream's chunks."""

    def __init__(self) -> None:
        self._unfinished: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0] = b"".join([*self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished.append(rest)
        return lines
