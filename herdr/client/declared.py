"""What the clients take from the methods' declarations, which are slow to import."""

import msgspec

from herdr.client.jsonlines import Json
from herdr.protocol.catalogue import METHODS
from herdr.protocol.registry import Effect, Params, Result


def effect_of(method: str) -> Effect:
    """A method that only a newer server knows could do anything."""
    return METHODS[method].effect if method in METHODS else "act"


def fields_of[R: Result](params: Params[R]) -> Json:
    fields: Json = msgspec.to_builtins(params)
    return fields


def result_of[R: Result](params: Params[R], result: Json) -> R:
    typed: R = msgspec.convert(result, params.declaration.result)
    return typed
