"""The API's JSON Schema, derived from the declarations."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import msgspec

from herdr import PROTOCOL
from herdr.protocol import pushed
from herdr.protocol.catalogue import METHODS
from herdr.protocol.wire import Failure, IdempotencyKey

Schema = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
TEXT = {"type": "string"}


def api_schema() -> Schema:
    methods = sorted(METHODS.values(), key=lambda method: method.name)
    results = {result for m in methods for result in get_args(m.result) or [m.result]}
    lifecycle = sorted(pushed.Data.__subclasses__(), key=pushed.subscription_type)
    dotted = pushed.Dotted.__subclasses__()

    def requests(parts: list[Schema]) -> Schema:
        key, *params = parts
        return _one_of(
            _object(
                {"id": TEXT, "method": {"const": method.name}, "params": part},
                {"idempotency_key": key},
            )
            for method, part in zip(methods, params, strict=True)
        )

    return {
        "$schema": DIALECT,
        "title": "Herdr API",
        "protocol": PROTOCOL,
        "schema_version": 1,
        "schemas": {
            name: _document(name, types, build)
            for name, types, build in (
                ("error_response", [Failure], lambda parts: parts[0]),
                ("event", lifecycle, _lines([t.__struct_config__.tag for t in lifecycle])),
                ("request", [IdempotencyKey, *(method.params for method in methods)], requests),
                ("subscription_event", dotted, _lines([t.event for t in dotted])),
                (
                    "success_response",
                    sorted(results, key=lambda result: str(result.__name__)),
                    lambda parts: _object({"id": TEXT, "result": _one_of(parts)}, {}),
                ),
            )
        },
    }


def _document(name: str, types: Iterable[Any], build: Callable[[list[Schema]], Schema]) -> Schema:
    template = f"#/schemas/{name}/$defs/{{name}}"
    parts, definitions = msgspec.json.schema_components(types, ref_template=template)
    return {"$schema": DIALECT, "$defs": definitions, **build(list(parts))}


def _lines(names: list[Any]) -> Callable[[list[Schema]], Schema]:
    cursor = {"seq": {"type": "integer"}, "ts": {"type": "integer"}}
    return lambda parts: _one_of(
        _object({"event": {"const": name}, "data": part}, cursor)
        for name, part in zip(names, parts, strict=True)
    )


def _object(required: Schema, optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _one_of(parts: Iterable[Schema]) -> Schema:
    return {"oneOf": list(parts)}
