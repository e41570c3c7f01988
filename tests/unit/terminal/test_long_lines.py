"""A log of very long lines, such as minified JSON, is stored without being emulated."""

import pytest

from tests.property.terminal.laws import emulated_in_full, fed, observe


@pytest.mark.parametrize("word", ["data", "─│", "語 ", "\x1b[32mok\x1b[m"])
def test_long_lines_are_skipped_and_end_up_as_if_emulated(word):
    data = "".join(f"{number}{word * 400}\r\n" for number in range(20)).encode()
    terminal = fed((33, 40), [data[at : at + 4096] for at in range(0, len(data), 4096)])
    assert observe(terminal) == observe(emulated_in_full((33, 40), data))
    assert terminal.emulated == 0
