"""Matching many lines at once finds what matching each line does."""

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from herdr.agents.patterns import compile_pattern
from herdr.protocol.shapes import RegexMatch
from herdr.server import matching
from herdr.terminal.emulator import Terminal

ATOMS = [
    *("a", "b", " ", ".", "^", "$", r"\A", r"\z", r"\b", r"\B", r"\s", r"\n", "a*", "[^a]+", "|"),
    *("(?i)", "(?s)", "(?m)", "(?-m)", "(?-m:^)", "(?i:A$)", r"\b{end-half}"),
]
PIECES = ["a", "b", "A", " ", "é", "語", "\t", "\x1b[31m", "\x1b[m", "\r\n", "\r\n", "\r\n"]


@given(
    source=st.lists(st.sampled_from(ATOMS), max_size=4).map("".join),
    output=st.lists(st.sampled_from(PIECES), max_size=60).map("".join),
    at_once=st.integers(1, 20),
    limit=st.integers(1, 30),
)
def test_a_search_of_history_finds_what_a_search_of_each_line_does(source, output, at_once, limit):
    terminal = Terminal(10, 4)
    terminal.feed(output.encode())
    pattern = compile_pattern(source)
    expected = [hit for hit in enumerate(terminal.lines_since(), 1) if pattern.search(hit[1])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "LINES_AT_ONCE", at_once)
        patch.setattr(matching, "BYTES_AT_ONCE", at_once)
        matcher = matching.Matcher(RegexMatch(source))
        assert trio.run(matcher.newest, terminal.ansi_since(), limit) == expected[::-1][:limit]


def test_a_pattern_that_is_slow_only_across_lines_still_matches():
    lines = ["a" * 12] * 200 + ["a!"]
    matcher = matching.Matcher(RegexMatch(r"^(a|\s|a\s|aa)*[!?]$"))
    assert trio.run(matcher.find, lines, 5) == [200]
