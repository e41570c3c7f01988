"""How a declaration states its command-line form.

`@command` goes on a method's declaration, or on a function in `herdr.cli.commands` when the
command has logic of its own. Fields and parameters become options, with their types and help.
`python -m herdr.cli.generate` turns the forms into the table that the CLI reads.

Command modules load this on every call, so it imports nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal, TypedDict, TypeVar, Unpack

    Declared = TypeVar("Declared")

    class Form(TypedDict, total=False):
        # For a function: the method whose fields are options too. They arrive in `call.params`.
        method: str
        # More spellings, or better ones than `--field-name`. A key is one or more spellings, and
        # its value a field, or a (field, value) pair for a flag that takes no value.
        flags: dict[str, str | tuple[str, object]]
        # Values sent for fields that the user leaves out.
        defaults: dict[str, object]
        # The rest name fields, or flags and positionals as the usage has them, separated by spaces.
        omit: str  # fields that are not offered
        paths: str  # fields to make absolute, besides `cwd`
        literal: str  # positionals that take the next word even if it looks like a flag
        required: str  # fields that the command needs although the method does not
        current: str  # the field that `--current` fills with the calling pane
        at_most_one: str  # a comma starts another such group
        at_least_one: str
        # Field to "module:attribute": values for help and completion, which are not enforced.
        suggest: dict[str, str]
        output: Literal["json", "raw", "silent", "text"]  # "text": the function prints its own
        request_id: str
        aliases: tuple[str, ...]
        hidden: bool
        # With --machine a command runs on that machine with no stdin, unless this says otherwise.
        # "itself" is for a function that reaches the machine on its own.
        with_machine: Literal["refused", "itself", "reads_stdin"]


FORMS: list[tuple[object, str, str, Form]] = []


def command(
    path: str, positionals: str = "", **form: Unpack[Form]
) -> Callable[[Declared], Declared]:
    """Offer a method or a function as `herdr <path>`.

    `positionals` names fields in order: `pane_id`, `[pane_id]` if optional, `label...` for all
    remaining words (joined by spaces unless the field is a list), and `-- args` for what follows
    two dashes. A positional has no flag unless `flags` gives it one.
    """

    def declare(declared: Declared) -> Declared:
        FORMS.append((declared, path, positionals, form))
        return declared

    return declare
