"""What an install changed, kept beside the hooks so that an uninstall can put it back exactly."""

import difflib
import hashlib
import re

import msgspec


class Patch(msgspec.Struct, frozen=True):
    """Turns a file as we wrote it into the file as it was. Holds none of the unchanged text."""

    digest: str
    hunks: list[tuple[int, int, str]]
    created: bool

    @classmethod
    def between(cls, written: str, original: str | None) -> "Patch":
        ours, theirs = _pieces(written), _pieces(original or "")
        opcodes = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
        hunks = [(i, j, "".join(theirs[k:m])) for tag, i, j, k, m in opcodes if tag != "equal"]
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


def _pieces(text: str) -> list[str]:
    # Commas too, so that a hunk of a one-line JSON file does not take in its neighbours' secrets.
    return re.split(r"(?<=[\n,])", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
