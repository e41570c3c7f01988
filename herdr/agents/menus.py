"""Telling, by shape alone, that the bottom of a screen waits for an answer and not for a prompt."""

import re
from collections.abc import Sequence

MENU_ROWS = 14

_BORDER = re.compile(r"^\s*[│┃║]|[│┃║]\s*$")
_FRAME = re.compile(r"[\s─-▟]*")
_POINTER = "[❯›>▶▸►→➤➜●◉]"
_EMPTY_PROMPT = re.compile(r"[\s│┃]*(?:[❯›>❭]|>>>|[a-z]+ ?[❯›>])[\s│┃]*")
_NUMBERED = re.compile(
    rf"\s*(?P<pointer>{_POINTER})?\s*[\[(]?(?P<number>\d\d?)[.)\]:]\s+(?P<text>.+)"
)
_TYPED = re.compile(r"[\s│┃]*[❯›>❭]\s(.*)")
_POINTED = re.compile(rf"\s*{_POINTER}\s+(?=\S)")
_RADIO = re.compile(rf"\s*{_POINTER}?\s*(?:\([ *•●○x]\)|[◉◯○])\s+\S")
_ANSWER = re.compile(
    r"(?i)(?:yes|no|ok|allow|deny|approve|reject|accept|decline|cancel|abort)(?:$|[,.: ])"
)
_QUESTION = re.compile(
    r"""(?ix)
    [\[(]\s*(?:y|yes)\s*[/|]\s*(?:n|no)\b[^\])]*[\])]
    | \b(?:y/n|yes\s*/\s*no)\s*[?:>]?\s*$
    | [\[(<]\s*(?:y|yes|ok)\s*[\])>].*[\[(<]\s*(?:n|no|cancel)\s*[\])>]
    | ^\W*yes\W{2,}no\W*$
    | [\[(]y[\])]es\b | \bpress\s+\W?y\b | \by\s*[=:].*\bn\s*[=:]
    """
)
_ASKS_FOR_NUMBER = re.compile(r"(?i)\b(?:choice|choose|select|option|pick|number)\b.*[?:>]\s*$")
_KEY_HINT = re.compile(
    r"""(?ix)
    (?:\benter|\breturn|↵|⏎):?\s+(?:to\s+)?(?:confirm|select|choose|continue|accept|approve)\b
    | (?:↑\s*/?\s*↓|\barrow\s+keys)\W*(?:to\s+)?(?:navigate|select|move|choose)
    | \benter\s+(?:to\s+)?submit\b.*\besc\s+(?:to\s+)?(?:cancel|dismiss)
    | \bpress\s+any\s+key\b
    """
)


def is_empty_prompt(row: str) -> bool:
    return _EMPTY_PROMPT.fullmatch(row) is not None


def ends_at_prompt(rows: Sequence[str]) -> bool:
    return any(map(is_empty_prompt, rows[-1:]))


def looks_like_menu(rows: Sequence[str]) -> bool:
    """Whether Enter might answer something. In doubt, it says yes."""
    live = _live_rows(rows)
    return (
        offers_choices(rows)
        or any(_KEY_HINT.search(row) for row in live[-3:])
        or _ends_in_pointed_list(_after_prompt(rows)[-MENU_ROWS:])
    )


def offers_choices(rows: Sequence[str]) -> bool:
    """Whether the rows end in a yes-or-no question or a list to pick from."""
    live = _live_rows(rows)
    numbered = list(filter(None, map(_NUMBERED.fullmatch, live)))
    if len({option["number"] for option in numbered}) > 1 and (
        any(option["pointer"] or _ANSWER.match(option["text"]) for option in numbered)
        or _ASKS_FOR_NUMBER.search(live[-1])
    ):
        return True
    answers = [row for row in live[-6:] if _ANSWER.match(_POINTED.sub("", row, count=1).strip())]
    return (
        any(_QUESTION.search(row) for row in live[-2:])
        or sum(bool(_RADIO.match(row)) for row in live) > 1
        or (len(answers) > 1 and any(map(_POINTED.match, answers)))
    )


def draft_at_cursor(before_cursor: str) -> str:
    """What has been typed after a prompt sign, on a row that ends at the cursor."""
    match = _TYPED.fullmatch(before_cursor)
    return match[1].strip() if match else ""


def echo_at_cursor(before_cursor: str, typed: str) -> str:
    """`typed`, if a row that ends at the cursor ends in it, or holds the part that has wrapped."""
    shown, typed = before_cursor.strip(), typed.strip()
    # The key that answered a dialog may also be the last letter of a word.
    whole = shown.endswith(typed) and (len(typed) > 1 or not shown[-2:-1].isalnum())
    return typed if shown and (whole or typed.endswith(shown)) else ""


def _after_prompt(rows: Sequence[str]) -> list[str]:
    """What is above an empty prompt is past. Borders are taken off, and frames left blank."""
    start = max((index + 1 for index, row in enumerate(rows) if is_empty_prompt(row)), default=0)
    return ["" if _FRAME.fullmatch(row) else _BORDER.sub("", row).rstrip() for row in rows[start:]]


def _live_rows(rows: Sequence[str]) -> list[str]:
    return list(filter(None, _after_prompt(rows)))[-MENU_ROWS:]


def _ends_in_pointed_list(rows: Sequence[str]) -> bool:
    """Whether the last row with a pointer has a neighbour whose text starts in the same column."""
    for index in reversed(range(len(rows))):
        if (pointer := _POINTED.match(rows[index])) and "●" not in pointer[0]:  # Often a bullet.
            neighbours = rows[max(0, index - 1) : index + 2]
            return any(len(row) - len(row.lstrip()) == pointer.end() for row in neighbours)
    return False
