"""What an install changed, kept beside the hooks so that an uninstall can put it back exactly."""

import difflib
import hashlib
import re

import msgspec

# difflib is quadratic. Edits further apart than this are recorded as one.
_MOST_PIECES_TO_COMPARE = 2000


class Patch(msgspec.Struct, frozen=True):
    """Turns a file as we wrote it into the file as it was."""

    digest: str
    hunks: list[tuple[int, int, str]]
    created: bool

    @classmethod
    def between(cls, written: str, original: str | None) -> Patch:
        hunks = _hunks(_pieces(written), _pieces(original or ""))
        return cls(_digest(written), hunks, created=original is None)

    def undo(self, text: str) -> str | None:
        """The original (None: no file), or `text` itself if someone has changed it since."""
        if _digest(text) != self.digest:
            return text
        pieces = _pieces(text)
        for start, end, original in reversed(self.hunks):
            pieces[start:end] = [original]
        return None if self.created else "".join(pieces)


class Receipt(msgspec.Struct):
    """Paths are relative to the agent's directory."""

    patches: dict[str, Patch] = {}
    created_directories: list[str] = []


def _hunks(ours: list[str], theirs: list[str]) -> list[tuple[int, int, str]]:
    head = _common_start(ours, theirs)
    ours, theirs = ours[head:], theirs[head:]
    tail = _common_start(ours[::-1], theirs[::-1])
    ours, theirs = ours[: len(ours) - tail], theirs[: len(theirs) - tail]
    if len(theirs) > _MOST_PIECES_TO_COMPARE:
        return [(head, head + len(ours), "".join(theirs))]
    opcodes = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
    return [
        (head + i, head + j, "".join(theirs[k:m])) for tag, i, j, k, m in opcodes if tag != "equal"
    ]


def _common_start(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _pieces(text: str) -> list[str]:
    # Commas too, so that a hunk of a one-line JSON file does not take in its neighbours' secrets.
    return re.split(r"(?<=[\n,])", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
