"""Public ids: `w1`, `w1:t2`, `w1:pA`. Their counters are written in bijective base 32."""

DIGITS = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"


def spell(number: int) -> str:
    text = ""
    while number > 0:
        number, digit = divmod(number - 1, len(DIGITS))
        text = DIGITS[digit] + text
    return text


def counter_of(public_id: str) -> int:
    """The last counter in a canonical id: 10 for `w1:pA`."""
    number = 0
    for digit in public_id.rpartition(":")[2][1:]:
        number = number * len(DIGITS) + DIGITS.index(digit) + 1
    return number


def workspace_id(number: int) -> str:
    return f"w{spell(number)}"


def tab_id(workspace: str, number: int) -> str:
    return f"{workspace}:t{spell(number)}"


def pane_id(workspace: str, number: int) -> str:
    return f"{workspace}:p{spell(number)}"


def workspace_of(tab_or_pane: str) -> str:
    return tab_or_pane.partition(":")[0]


def terminal_id(microseconds: int, counter: int) -> str:
    return f"term_{microseconds:x}{counter:x}"
