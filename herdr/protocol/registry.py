"""Each method is declared once. Validation, dispatch, the schema and the CLI derive from that."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple, get_args

from msgspec import Struct

# read: changes nothing, so anyone may call it again.
# change: journaled; a repeat with the same idempotency key does nothing again.
# act: has an effect that the journal does not hold, so it is never sent twice.
Effect = Literal["read", "change", "act"]


class Shape(Struct, frozen=True, omit_defaults=True):
    """A JSON object. Fields left at their default are omitted, not null."""


class Result(Shape, frozen=True, tag_field="type"):
    pass


class Ok(Result, frozen=True, tag="ok"):
    """`ignored` says why a hook's report does not count."""

    ignored: str | None = None


class Params[R: Result](Shape, frozen=True):
    """A method's parameters; the type argument is its result."""

    declaration: ClassVar[Method]


class Method(NamedTuple):
    name: str
    params: type[Params[Any]]
    result: Any
    effect: Effect

    @property
    def description(self) -> str:
        return inspect.cleandoc(self.params.__doc__ or "")


# Those of the topics that have been imported so far.
DECLARED: dict[str, Method] = {}


def method[P: Params[Any]](name: str, effect: Effect) -> Callable[[type[P]], type[P]]:
    def declare(params: type[P]) -> type[P]:
        if name in DECLARED:
            raise ValueError(f"{name} is declared twice")
        [result] = get_args(params.__orig_bases__[0])  # type: ignore[attr-defined]
        DECLARED[name] = params.declaration = Method(name, params, result, effect)
        return params

    return declare
