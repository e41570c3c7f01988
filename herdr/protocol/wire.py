"""The JSON lines of the API socket: one request in, a reply and perhaps events out."""

import difflib
import itertools
import json
import re
from typing import Annotated, Any, NamedTuple

import msgspec

from herdr.model import Refused
from herdr.protocol.catalogue import METHODS
from herdr.protocol.registry import Params, Result, Shape

MAX_REQUEST_BYTES = 1024 * 1024
MAX_DEPTH = 512
"""The decoder takes whatever fits the C stack, which is far more than Python code can walk."""

IdempotencyKey = Annotated[str, msgspec.Meta(min_length=1, max_length=256)]


class Request(NamedTuple):
    id: str
    params: Params[Any]
    idempotency_key: str | None


class BadRequest(Refused):
    def __init__(self, line: bytes, message: str) -> None:
        super().__init__("invalid_request", message)
        self.id = readable_id(line)


class Success(Shape, frozen=True):
    id: str
    result: Any


class ErrorBody(Shape, frozen=True):
    code: str
    message: str


class Failure(Shape, frozen=True):
    id: str
    error: ErrorBody


class _Envelope(msgspec.Struct):
    id: str
    method: str
    params: msgspec.Raw = msgspec.Raw(b"{}")
    idempotency_key: IdempotencyKey | None = None


class _OnlyId(msgspec.Struct):
    id: str


_ENVELOPE = msgspec.json.Decoder(_Envelope)
_ENCODER = msgspec.json.Encoder()
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_TOO_DEEP = f"the request is nested too deeply: the limit is {MAX_DEPTH} levels"
_ID = re.compile(rb'"id"\s{0,16}:\s{0,16}("(?:[^"\\]|\\.){0,512}")')
_NOT_A_BRACKET = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"|[^][{}"]++)++')
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_request(line: bytes) -> Request:
    """Raises BadRequest."""
    try:
        envelope = _ENVELOPE.decode(line)
    except _UNREADABLE as error:
        raise BadRequest(line, _explain(line, error)) from None
    if is_too_deep(line):
        raise BadRequest(line, _TOO_DEEP)
    declared = METHODS.get(envelope.method)
    if declared is None:
        name = envelope.method[:80]
        hint = "".join(f"; did you mean {m}?" for m in difflib.get_close_matches(name, METHODS, 1))
        raise BadRequest(line, f"unknown method {name}{hint}")
    raw = b"{}" if envelope.params == msgspec.Raw(b"null") else envelope.params
    try:
        params = msgspec.json.decode(raw, type=declared.params)
    except _UNREADABLE as error:
        raise BadRequest(line, f"bad params for {declared.name}: {_explain(line, error)}") from None
    return Request(envelope.id, params, envelope.idempotency_key)


def is_too_deep(valid_json: bytes) -> bool:
    if valid_json.count(b"{") + valid_json.count(b"[") <= MAX_DEPTH:
        return False
    steps = (1 if bracket in b"[{" else -1 for bracket in _NOT_A_BRACKET.sub(b"", valid_json))
    return any(depth > MAX_DEPTH for depth in itertools.accumulate(steps))


def _explain(line: bytes, error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if isinstance(error, UnicodeDecodeError):
        return "the request is not UTF-8"
    if not isinstance(error, msgspec.ValidationError) and re.search(rb"\\u[dD][89a-fA-F]", line):
        return f"{error}; is there a lone surrogate?"
    return str(error)[:500]


def readable_id(line: bytes) -> str:
    """The caller's id, even from a request that is broken or cut short; else ""."""
    try:
        return msgspec.json.decode(line, type=_OnlyId).id
    except msgspec.ValidationError:
        return ""
    except _UNREADABLE:
        match = _ID.search(line)
    try:
        return msgspec.json.decode(match[1], type=str) if match else ""
    except _UNREADABLE:
        return ""


def encode_line(message: Shape) -> bytes:
    try:
        return _ENCODER.encode(message) + b"\n"
    except UnicodeEncodeError:
        # A file name that is not UTF-8. Strict parsers reject the surrogates that stand for it.
        text = json.dumps(msgspec.to_builtins(message), ensure_ascii=False, separators=(",", ":"))
        return _SURROGATE.sub("\ufffd", text).encode() + b"\n"


def success_line(request_id: str, result: Result) -> bytes:
    return encode_line(Success(request_id, result))


def error_line(request_id: str, refusal: Refused) -> bytes:
    return encode_line(Failure(request_id, ErrorBody(refusal.code, refusal.message)))
