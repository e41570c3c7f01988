"""Finding the lines that match a client's pattern, without holding up other tasks."""

import contextlib
import re
import time
from collections.abc import Sequence

import trio

from herdr.agents.patterns import InvalidPattern, Pattern, PatternTooSlow, compile_pattern
from herdr.model import Refused
from herdr.protocol.shapes import OutputMatch, RegexMatch
from herdr.terminal import markup

SLICE_SECONDS = 0.001
LINES_AT_ONCE = 64
BYTES_AT_ONCE = 64 * 1024
# Whatever could tie a pattern to an end of the text even with the `m` flag.
_TEXT_ANCHOR = re.compile(r"\\[Az]|\(\?[a-zA-Z]*-")


def _sieve_for(source: str) -> Pattern | None:
    """A pattern that matches any text in which `source` matches one of the lines."""
    with contextlib.suppress(InvalidPattern):
        return None if _TEXT_ANCHOR.search(source) else compile_pattern("(?m)" + source)
    return None


class Matcher:
    def __init__(self, match: OutputMatch) -> None:
        self._substring = match.value
        try:
            self._pattern = compile_pattern(match.value) if isinstance(match, RegexMatch) else None
        except InvalidPattern as error:
            raise Refused("invalid_regex", str(error)) from None
        self._sieve = _sieve_for(match.value) if self._pattern else None
        self._pause_at = 0.0

    async def find(self, lines: Sequence[str], limit: int = 1) -> list[int]:
        """The indexes of the first lines that match."""
        if self._pattern is None:
            return [index for index, line in enumerate(lines) if self._substring in line][:limit]
        found: list[int] = []
        self._pause_at = time.perf_counter() + SLICE_SECONDS
        for start in range(0, len(lines), LINES_AT_ONCE):
            some = lines[start : start + LINES_AT_ONCE]
            if self._may_match(some):
                found += await self._try_each(self._pattern, some, start)
            if len(found) >= limit:
                break
            await self._take_turns()
        return found[:limit]

    def _may_match(self, lines: Sequence[str]) -> bool:
        """A search costs more to begin than to run, so one search rules out many lines."""
        if self._sieve is None:
            return True
        began = time.thread_time()
        with contextlib.suppress(PatternTooSlow):
            found = self._sieve.search("\n".join(lines))
            if time.thread_time() - began < SLICE_SECONDS:
                return bool(found)
        # It runs on across line ends, at a cost that can be quadratic.
        self._sieve = None
        return True

    async def _try_each(self, pattern: Pattern, lines: Sequence[str], start: int) -> list[int]:
        found = []
        try:
            for index, line in enumerate(lines, start):
                if pattern.search(line):
                    found.append(index)
                if time.perf_counter() > self._pause_at:
                    await self._take_turns()
        except PatternTooSlow:
            raise Refused("invalid_regex", "the pattern takes too long on one line") from None
        return found

    async def _take_turns(self) -> None:
        if time.perf_counter() > self._pause_at:
            await trio.lowlevel.checkpoint()
            self._pause_at = time.perf_counter() + SLICE_SECONDS

    async def first(self, lines: Sequence[str]) -> str | None:
        return next((lines[index] for index in await self.find(lines)), None)

    async def newest(self, history: bytes, limit: int) -> list[tuple[int, str]]:
        """The last lines of a pane's markup that match, newest first, each with its number."""
        hits: list[tuple[int, str]] = []
        end = len(history) - history.endswith(b"\n")
        number = history.count(b"\n", 0, end) + 1
        while end > 0 and len(hits) < limit:
            start = history.rfind(b"\n", 0, max(0, end - BYTES_AT_ONCE)) + 1
            text = markup.plain_text(history[start : end + 1]).removesuffix("\n")
            lines = [line.rstrip(" ") for line in reversed(text.split("\n"))]
            hits += [(number - at, lines[at]) for at in await self.find(lines, limit - len(hits))]
            end, number = start - 1, number - len(lines)
            await trio.lowlevel.checkpoint()
        return hits
