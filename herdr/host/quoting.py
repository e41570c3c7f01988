"""Quoting text, so that a shell or a terminal takes none of it for an instruction."""

import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w@+:,./-]+", re.ASCII)


def visible(text: str) -> str:
    """`text` with its control characters spelled out, as in `\\x1b`."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quote_words(words: Iterable[str]) -> str:
    """A command line that sh, bash, zsh and fish all read back as `words`."""
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    # Unlike shlex.quote, this also steps out for a backslash, which fish reads inside quotes.
    return "'" + re.sub(r"['\\]", r"'\\\g<0>'", word) + "'"
