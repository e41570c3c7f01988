"""How a declaration states its command-line form.

`@command` goes on a method's declaration, or on a function in `herdr.cli.commands` when the
command has logic of its own. Fields and parameters become options, with their types and help.
`python -m herdr.cli.generate` turns the forms into the table that the CLI reads.

Command modules load this on every call, so its imports are lazy.
"""

lazy from collections.abc import Callable
lazy from typing import Unpack

lazy from herdr.protocol.form import Form

FORMS: list[tuple[object, str, str, Form]] = []


def command[Declared](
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
