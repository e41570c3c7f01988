"""What panes print in the benchmarks. Seeded, and no two lines alike."""

import itertools
import random
from collections.abc import Callable, Iterator

SIZE = 12_000_000
WORDS = ["request", "worker", "cache", "commit", "session", "flush", "retry", "parse", "compile"]
WORDS += ["link", "module", "socket", "timeout", "handler", "index", "queue", "snapshot", "token"]
WIDE_WORDS = ["接続", "完了", "エラー", "데이터", "处理中", "缓存", "設定ファイル"]
WIDE_WORDS += ["🚀", "✅", "🔥", "📦", "⚠️", "café"]
LEVELS = [("32", "INFO"), ("33", "WARN"), ("1;31", "ERROR"), ("36", "DEBUG")]

Workload = Callable[[random.Random, int], str]


def _words(rng: random.Random, most: int, words: list[str] = WORDS) -> str:
    return " ".join(rng.choices(words, k=rng.randint(most // 3, most)))


def _clock(number: int) -> str:
    return f"12:{number // 60000 % 60:02}:{number // 1000 % 60:02}.{number % 1000:03}"


def plain_log(rng: random.Random, number: int) -> str:
    return f"{_clock(number)} {rng.choice(LEVELS)[1]} {_words(rng, 14)} id={number}\n"


def coloured_log(rng: random.Random, number: int) -> str:
    colour, level = rng.choice(LEVELS)
    return (
        f"\x1b[2m{_clock(number)}\x1b[0m \x1b[{colour}m{level}\x1b[0m "
        f"\x1b[38;5;{rng.randrange(256)}m{rng.choice(WORDS)}\x1b[0m {_words(rng, 12)} id={number}\n"
    )


def wide_log(rng: random.Random, number: int) -> str:
    return f"{_clock(number)} {_words(rng, 14, WIDE_WORDS + WORDS[:6])} id={number}\n"


def inline_redraw(rng: random.Random, number: int) -> str:
    """Erase a status box and paint it again, now and then under a new line of the answer."""
    edge = "\x1b[38;2;136;136;136m{}\x1b[39m".format
    spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"[number % 10]
    box = [
        f"\x1b[38;5;208m{spinner}\x1b[39m \x1b[1mWorking\x1b[22m ({number} tokens)",
        edge(f"╭{'─' * 98}╮"),
        *(f"{edge('│')} {_words(rng, 9):96} {edge('│')}" for _ in range(3)),
        edge(f"╰{'─' * 98}╯"),
        "  \x1b[2mesc to interrupt\x1b[22m",
    ]
    answer = [f"● {_words(rng, 12)}"] * (number % 10 == 0)
    return "\x1b[2K\x1b[1A" * len(box) + "\x1b[2K\x1b[G" + "\n".join(answer + box) + "\n"


def cursor_addressed(rng: random.Random, number: int) -> str:
    place = f"\x1b[{rng.randint(1, 40)};{rng.randint(1, 110)}H"
    return f"{place}\x1b[38;5;{rng.randrange(256)}m{rng.choice(WORDS)} {number % 1000:3}\x1b[0m"


def pieces(workload: Workload) -> Iterator[bytes]:
    rng = random.Random(0)
    return (workload(rng, number).encode() for number in itertools.count())


def generate(workload: Workload, size: int = SIZE) -> bytes:
    data = bytearray()
    for piece in pieces(workload):
        if len(data) >= size:
            break
        data += piece
    return bytes(data)
