import pytest

from herdr.agents.input_box import InputBox, InputLayout, draft_in, shows_end_of, shows_part_of
from herdr.agents.menus import echo_at_cursor, looks_like_menu
from herdr.agents.stitching import extend_upwards, find_overlap
from tests.recordings import NAMES, Recording

LAYOUT = InputLayout()


@pytest.mark.parametrize(
    "screen",
    [
        "Reticulate?\n❯ 1. Certainly\n  2. Never",
        "│ Reticulate? │\n│ 1) Yes │\n│ 2) No  │\n╰──╯",
        "Reticulate?\n  [1] Splines\n  [2] Curves\nYour choice:",
        "Reticulate?\n  Later\n▸ At once\n\nsome hint",
        "Reticulate? [y/N]",
        "Reticulate? y = go on, n = stop",
        "Reticulate? (Y)es, (N)ever",
        "Reticulate? (yes/no/always):",
        "Reticulate?\n  [ Yes ]   [ No ]",
        "Reticulate?\n  ● Yes / ○ No",
        "(•) Splines\n( ) Curves",
        "Splines\nCurves\n↑/↓ to move · ⏎ select",
        "Update installed. Press Enter to continue",
    ],
)
def test_menus_are_known_by_their_shape(screen):
    assert looks_like_menu(screen.split("\n"))


@pytest.mark.parametrize(
    "screen",
    [
        "Steps:\n1. Read the file\n2. Change it\n\nDone.",
        "It asked:\n❯ 1. Yes\n  2. No\nContinue? [y/N]\n>",
        "❯ fix it\n  Fixed.\n────\n❯ Type a message\n────\n  enter to send",
        "● Ran the tests\n  ⎿ all passed",
        "",
    ],
)
def test_conversation_is_no_menu(screen):
    assert not looks_like_menu(screen.split("\n"))


def test_the_real_dialogs_would_get_no_enter_even_with_no_rule_for_them():
    dialogs = [
        (name, marker)
        for name in NAMES
        if name.endswith(("approve", "first-run"))
        for marker in Recording(name).markers
        if marker["label"].startswith("blocked")
    ]
    assert len(dialogs) > 15
    assert [(name, it["label"]) for name, it in dialogs if not looks_like_menu(it["rows"])] == []


@pytest.mark.parametrize(
    ("shown", "whole", "part"),
    [
        ("fix the\nbug in café.py", True, True),
        ("in café.py", True, True),
        ("fix the", False, True),
        ("[Pasted text #1 +4 lines]", True, False),
        ("oops fix the bug in café.py", False, False),
        ("oops [Pasted text #1]", False, False),
        ("", False, False),
    ],
)
def test_a_paste_has_landed_when_the_box_shows_its_end_and_nothing_else(shown, whole, part):
    box, typed = InputBox(0, 1, shown), "fix the bug in cafe\u0301.py"
    assert (shows_end_of(LAYOUT, box, typed), shows_part_of(LAYOUT, box, typed)) == (whole, part)


@pytest.mark.parametrize(
    ("row", "typed", "draft"),
    [
        ("You: half ty", "half ty", "half ty"),
        ("ped ", "half typed ", "half typed"),
        ("You: y", "y", "y"),
        ("ready", "y", ""),
        ("You: ", "", ""),
        ("", "unseen", ""),
    ],
)
def test_keys_that_show_before_the_cursor_are_a_draft(row, typed, draft):
    assert echo_at_cursor(row, typed) == draft


def test_a_faint_suggestion_is_no_draft_but_a_faint_paste_mark_is():
    assert draft_in(LAYOUT, InputBox(0, 1, "run the tests"), ["un the tests"]) == ""
    assert draft_in(LAYOUT, InputBox(0, 1, "run the tests"), ["tests"]) == "run the tests"
    assert draft_in(LAYOUT, InputBox(0, 1, "[Pasted text]"), ["[Pasted text]"]) == "[Pasted text]"


def test_scrolled_screens_are_joined_past_headers_footers_and_repeated_rows():
    lines = [f"line {number}" if number % 3 else "}" for number in range(40)]

    def screen(top):
        return [f"pinned at {top}", *lines[top : top + 12], "────", "❯"]

    known = screen(28)
    for earlier, later in [(28, 25), (25, 16), (16, 9), (9, 1), (1, 0)]:
        known = extend_upwards(known, screen(later), find_overlap(screen(earlier), screen(later)))
    assert known == ["pinned at 0", *lines, "────", "❯"]
    assert find_overlap(screen(0), screen(0)) is None
