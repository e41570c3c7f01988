import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdr.terminal import cells
from herdr.terminal.emulator import Terminal
from tests.property.terminal.laws import LAWS
from tests.property.terminal.streams import CLUSTERS, WORDS


@pytest.mark.parametrize("law", LAWS)
@given(rng=st.randoms(use_true_random=False))
def test_law(law, rng):
    law(rng)


@given(
    st.lists(st.characters(codec="utf-8", min_codepoint=0xA0) | st.sampled_from(WORDS + CLUSTERS)),
    st.integers(2, 12),
)
def test_counting_rows_agrees_with_laying_them_out(pieces, cols):
    text = "".join(pieces)
    assert cells.height(text, cols) == len(cells.row_starts(cells.cells_of(text), cols))


counts = st.sampled_from(["", "0", "1", "2", "3", "7", "40"])
# pyte mishandles margins, wide cells, a pending wrap and DL, so these stay clear of them.
agreed = st.one_of(
    st.sampled_from(["\r\n", "\r", "\b", "\t", "\x1bM", "\x1bD", "\x1bH", "\x1b[4h", "\x1b[4l"]),
    st.sampled_from(["\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[3g"]),
    st.builds("\x1b[{}{}".format, counts, st.sampled_from("ABCDEFGLXade")),
    st.builds("\x1b[{};{}H".format, counts, counts),
    st.builds("{}\b".format, st.text("abc é", min_size=1, max_size=30)),
)


@given(st.lists(agreed, max_size=30).map("".join))
def test_we_agree_with_pyte_where_it_is_right(output):
    theirs = pyte.Screen(12, 5)
    pyte.Stream(theirs).feed(output)
    terminal = Terminal(12, 5)
    terminal.feed(output.encode())
    assert terminal.device.display == theirs.display
    assert terminal.cursor_state()[:2] == (theirs.cursor.x, theirs.cursor.y)
