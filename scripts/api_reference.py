"""Write docs/methods.md from the declarations: `python -m scripts.api_reference`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import inspect

from herdr.protocol.catalogue import METHODS
from herdr.protocol.registry import Method

PAGE = Path(__file__).parent.parent / "docs/methods.md"
INTRODUCTION = """\
# Method reference

<!-- Written by `make generate`. Change the declarations, not this page. -->

[The socket API](api.md) explains requests, errors and the three effects. `herdr api schema --json`
has every nested shape.
"""
PLAIN = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "map",
    inspect.StructType: "object",
}


def type_name(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata(type=inner):
            return type_name(inner)
        case inspect.UnionType(types=options):
            names = [type_name(each) for each in options if not isinstance(each, inspect.NoneType)]
            return " or ".join(dict.fromkeys(names))
        case inspect.LiteralType(values=values):
            return ", ".join(f"`{value}`" for value in values)
        case inspect.CollectionType(item_type=item):
            return f"list of {type_name(item)}"
    return PLAIN.get(type(kind), "any")


def field_row(field: inspect.Field) -> str:
    extra = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
    meaning = (extra or {}).get("description", "").replace("|", "\\|")
    default = "required" if field.required else ""
    if field.default not in (msgspec.NODEFAULT, None):
        default = f"`{msgspec.json.encode(field.default).decode()}`"
    return f"| `{field.encode_name}` | {type_name(field.type)} | {default} | {meaning} |"


def section(method: Method) -> Iterator[str]:
    results = get_args(method.result) or [method.result]
    answers = " or ".join(f"`{result.__struct_config__.tag}`" for result in results)
    yield f"### {method.name}\n\n{method.description}\n"
    yield f"Effect: {method.effect}. Result: {answers}.\n"
    params = inspect.type_info(method.params)
    assert isinstance(params, inspect.StructType)
    if params.fields:
        yield "| Parameter | Type | Default | Meaning |\n| --- | --- | --- | --- |"
        yield "\n".join(map(field_row, params.fields)) + "\n"


def page() -> str:
    def group_of(method: Method) -> str:
        return method.name.partition(".")[0]

    parts = [INTRODUCTION]
    ordered = [METHODS[name] for name in sorted(METHODS)]
    for group, methods in itertools.groupby(ordered, group_of):
        parts += [f"## {group}\n", *itertools.chain.from_iterable(map(section, methods))]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
