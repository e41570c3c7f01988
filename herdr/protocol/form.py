"""The options of `@command`."""

from typing import Literal, TypedDict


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
