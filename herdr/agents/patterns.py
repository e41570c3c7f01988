"""Regular expressions that users write, in the dialect of Rust's `regex` crate.

They run on the `regex` package, which backtracks, so every search has a time limit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import regex

MAX_LENGTH = 8192
MAX_NESTING = 50
# Counted repetitions are unrolled when compiled: this bounds the result, in atoms.
MAX_EXPANSION = 20_000
SECONDS_PER_SEARCH = 0.05
SECONDS_PER_CHARACTER = 1e-6

_CODE_POINT = r"\\[xuU]\{(?P<code_point>[0-9A-Fa-f]{1,8})\}"
_ESCAPE = r"(?P<escape>\\(?:[pP]\{[^}]*\}|b\{[a-z-]+\}|.))"
_TOKEN = regex.compile(
    rf"""{_CODE_POINT} | {_ESCAPE}
    | \(\?(?P<flags>[a-zA-Z]*(?:-[a-zA-Z]+)?)[:)]
    | (?P<group>\((?!\?)|\(\?P?<\w+>)
    | (?P<repeat>[*+?]|\{{(?P<count>\d{{1,9}})(?:,\d{{0,9}})?\}})(?P<lazy>\?)?
    | \[\^?\]? | .""",
    regex.VERBOSE | regex.DOTALL,
)
_CLASS_TOKEN = regex.compile(
    rf"{_CODE_POINT}|{_ESCAPE}|\[:(?P<negated>\^?)(?P<posix>[a-z]+):\]|\[\^?\]?|.", regex.DOTALL
)
_ESCAPES = {
    r"\z": r"\Z",
    r"\<": r"\m",
    r"\>": r"\M",
    r"\b{start}": r"\m",
    r"\b{end}": r"\M",
    r"\b{start-half}": r"(?<!\w)",
    r"\b{end-half}": r"(?!\w)",
}
_SHARED_ESCAPE_LETTERS = frozenset("aAbBdDfnpPrsStuUvwWx")
# Rust's POSIX classes are ASCII only; those of `regex` are not.
_POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t\x20",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": r"\x21-\x7e",
    "lower": "a-z",
    "print": r"\x20-\x7e",
    "punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "space": r"\t-\r\x20",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}


class InvalidPattern(ValueError):
    """The text is not a pattern of the dialect, or is too large."""


class PatternTooSlow(Exception):
    """A search ran out of time."""


class Pattern:
    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return _compile(self.source)

    def search(self, text: str) -> regex.Match[str] | None:
        """Find the first match anywhere in `text`. Raises PatternTooSlow."""
        return self._in_time(self.compiled.search, text)

    def blank_out(self, text: str) -> str:
        """Replace each match with a space. Raises PatternTooSlow."""
        return self._in_time(partial(self.compiled.sub, " "), text)

    def _in_time[T](self, scan: Callable[..., T], text: str) -> T:
        try:
            return scan(text, timeout=SECONDS_PER_SEARCH + len(text) * SECONDS_PER_CHARACTER)
        except TimeoutError:
            raise PatternTooSlow(f"the pattern {self.source!r} takes too long to match") from None


def compile_pattern(source: str) -> Pattern:
    """Compile a Rust-dialect pattern. Raises InvalidPattern, naming the cause."""
    _compile(source)
    return Pattern(source)


@lru_cache(maxsize=512)
def _compile(source: str) -> regex.Pattern[str]:
    if len(source) > MAX_LENGTH:
        raise InvalidPattern(f"a pattern may have at most {MAX_LENGTH} characters")
    try:
        # Version 1 has set operations and scoped flags; -f keeps case folding simple, as Rust's is.
        return regex.compile("(?V1-f)" + _Translator(source).translate())
    except (regex.error, InvalidPattern) as error:
        cause = getattr(error, "msg", error)  # without its position, which is in the translation
        raise InvalidPattern(f"invalid pattern {source!r}: {cause}") from None


@dataclass(slots=True)
class _Group:
    flags: frozenset[str]
    size: int = 0
    last_atom: int = 0

    def add(self, atom: int) -> None:
        self.size += atom
        self.last_atom = atom


class _Translator:
    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self._groups = [_Group(frozenset())]

    def translate(self) -> str:
        parts = []
        while token := self._take(_TOKEN):
            parts.append(self._token(token))
            self._check_nesting(len(self._groups))
            if self._groups[-1].size > MAX_EXPANSION:
                raise InvalidPattern("its repetitions are too large")
        return "".join(parts)

    def _take(self, tokens: regex.Pattern[str]) -> regex.Match[str] | None:
        if token := tokens.match(self._source, self._position):
            self._position = token.end()
        return token

    @staticmethod
    def _check_nesting(depth: int) -> None:
        if depth > MAX_NESTING:
            raise InvalidPattern(f"it is nested more than {MAX_NESTING} deep")

    def _token(self, token: regex.Match[str]) -> str:
        text, group = token[0], self._groups[-1]
        if token["flags"] is not None:
            return self._set_flags(token["flags"], opens_group=text.endswith(":"))
        if token["repeat"]:
            times = max(1, int(token["count"] or 1))
            group.size += group.last_atom * (times - 1)
            group.last_atom *= times
            lazy = bool(token["lazy"]) != ("U" in group.flags)
            return token["repeat"] + "?" * lazy
        if token["group"]:
            self._groups.append(_Group(group.flags))
            return text
        if text == ")" and len(self._groups) > 1:
            self._groups.pop()
            self._groups[-1].add(max(1, group.size))
            return text
        if text == "(":
            raise InvalidPattern("look-around and other (?...) extensions are not supported")
        if text == "{":
            raise InvalidPattern(r"{ must start a repetition; write \{ for the character")
        if text == "#" and "x" in group.flags:
            line_end = self._source.find("\n", self._position)
            self._position = len(self._source) if line_end < 0 else line_end
            return ""
        if text.isspace() and "x" in group.flags:
            return ""
        group.add(1)
        if text.startswith("["):
            return self._character_class(text)
        if text == "$" and "m" not in group.flags:
            return r"\Z"
        return _literal(token)

    def _set_flags(self, flags: str, *, opens_group: bool) -> str:
        on, _, off = flags.partition("-")
        if unknown := set(on + off) - set("imsxUuR"):
            raise InvalidPattern(f"unknown flag {min(unknown)}")
        active = (self._groups[-1].flags | set(on)) - set(off)
        if opens_group:
            self._groups.append(_Group(active))
        else:
            self._groups[-1].flags = active
        on = "".join(flag for flag in "ims" if flag in active)
        off = "".join(flag for flag in "ims" if flag not in active)
        return f"(?{on}-f{off}{':' if opens_group else ')'}"

    def _character_class(self, opening: str) -> str:
        parts, depth = [opening], 1
        while depth:
            if not (token := self._take(_CLASS_TOKEN)):
                raise InvalidPattern("a character class is not closed")
            text = token[0]
            if token["posix"] in _POSIX:
                parts.append(f"[{token['negated']}{_POSIX[token['posix']]}]")
            elif token["posix"]:
                raise InvalidPattern(f"unknown class {text}")
            else:
                depth += text.startswith("[") - (text == "]")
                self._check_nesting(depth)
                parts.append(r"\|" if text == "|" else _literal(token))  # || is a union in `regex`
        return "".join(parts)


def _literal(token: regex.Match[str]) -> str:
    text = token[0]
    if token["code_point"]:
        if (code_point := int(token["code_point"], 16)) > 0x10FFFF:
            raise InvalidPattern(f"{text} is not a character")
        return rf"\U{code_point:08x}"
    if text in _ESCAPES:
        return _ESCAPES[text]
    if token["escape"] and text[1].isdigit():
        raise InvalidPattern("backreferences are not supported")
    unknown_letter = token["escape"] and text[1].isalpha() and text[1] not in _SHARED_ESCAPE_LETTERS
    if unknown_letter or text.startswith(r"\b{"):
        raise InvalidPattern(f"unknown escape {text}")
    return text
