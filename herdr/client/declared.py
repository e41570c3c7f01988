"""What the clients take from the methods' declarations, which are slow to import."""

import msgspec

from herdr.client.jsonlines import Json
from herdr.protocol.catalogue import METHODS
from herdr.protocol.registry import Effect, Params, R_co


def effect_of(method: str) -> Effect:
    """A method that only a newer server knows could do anything."""
    return METHODS[method].effect if method in METHODS else "act"


def fields_of(params: Params[R_co]) -> Json:
    fields: Json = msgspec.to_builtins(params)
    return fields


def result_of(params: Params[R_co], result: Json) -> R_co:
    typed: R_co = msgspec.convert(result, params.declaration.result)
    return typed
